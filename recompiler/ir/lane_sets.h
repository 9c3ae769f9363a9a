#ifndef GCNSPV_IR_LANE_SETS_H
#define GCNSPV_IR_LANE_SETS_H

#include "recompiler/ir/ir.h"

/* Of a boolean: a bit for each lane in which it may be false, and then true. */
typedef struct ir_lane_set {
    uint64_t may_be[2];
} ir_lane_set;

/* By value, in the scratch arena, or NULL if loops nest too deeply. Needs a compact function. */
const ir_lane_set *ir_find_lane_sets(workspace *space, const ir_function *fn);

#endif
