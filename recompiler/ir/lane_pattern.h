#ifndef GCNSPV_IR_LANE_PATTERN_H
#define GCNSPV_IR_LANE_PATTERN_H

#include "recompiler/ir/ir.h"

enum { IR_MAX_LANES = 64 };

/* In wave32 the second half repeats the first. */
typedef struct ir_lane_values {
    uint32_t of[IR_MAX_LANES];
} ir_lane_values;

/* Evaluates a small integer expression of nothing but the lane's index. False for any other. */
bool ir_evaluate_for_lanes(const ir_function *fn, ir_ref value, ir_lane_values *result);

/* If the boolean is a lane's bit of the mask 1 << index % wave size, that index. Else IR_NONE. */
ir_ref ir_index_of_one_lane(const ir_function *fn, ir_ref ref);

#endif
