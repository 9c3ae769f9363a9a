#ifndef GCNSPV_IR_LANE_PATTERN_H
#define GCNSPV_IR_LANE_PATTERN_H

#include "recompiler/ir/ir.h"

/* Computes a value that depends on nothing but the lane's number, as those of DPP and swizzles do.
 * Returns false for any other. */
bool ir_evaluate_for_lane(const ir_function *fn, ir_ref value, uint32_t lane, uint64_t *result);

#endif
