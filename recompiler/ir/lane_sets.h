#ifndef GCNSPV_IR_LANE_SETS_H
#define GCNSPV_IR_LANE_SETS_H

#include "recompiler/ir/ir.h"

/* Of a boolean: a bit for each lane in which it may be false, and then true. */
typedef struct ir_lane_set {
    uint64_t may_be[2];
} ir_lane_set;

/* By value, in the scratch arena, or NULL if loops nest too deeply. Needs a compact function. */
const ir_lane_set *ir_find_lane_sets(workspace *space, const ir_function *fn);

/* Answers questions about the masks of a compact function. It starts zeroed but for these two. */
typedef struct ir_mask_judge {
    workspace *space;
    const ir_function *fn;
    ir_lane_set *sets;
    uint32_t *listed_for; /* by value: the last question whose mask it was a part of */
    uint32_t question;
    word_list parts;
    int64_t steps_left;
} ir_mask_judge;

/* IR_TRUE or IR_FALSE if the bit is that in all lanes of the mask, else IR_NONE. Both must dominate
 * the place that asks. */
ir_ref ir_bit_under_mask(ir_mask_judge *judge, ir_ref bit, ir_ref mask);

#endif
