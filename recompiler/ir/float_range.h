/* What an f32 can be, from the few instructions that made it. */
#ifndef GCNSPV_IR_FLOAT_RANGE_H
#define GCNSPV_IR_FLOAT_RANGE_H

#include "recompiler/ir/ir.h"

typedef struct float_range {
    double low; /* of the numbers, in any rounding mode. Either may be infinite */
    double high;
    bool may_be_nan;
} float_range;

float_range float_range_of(const ir_function *fn, ir_ref x);

/* Whether an f16 holds it exactly. */
bool float_is_half(const ir_function *fn, ir_ref x);

/* Whether the integer of a U_TO_F or an S_TO_F has at most that many digits. */
bool float_has_few_digits(const ir_function *fn, const ir_inst *conversion, uint32_t digits);

#endif
