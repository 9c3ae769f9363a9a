/* Unsigned integers of one, two or four b32 words. Two operands have the same count. */
#ifndef GCNSPV_IR_WIDE_INTEGER_H
#define GCNSPV_IR_WIDE_INTEGER_H

#include "recompiler/ir/builder.h"

typedef struct wide_integer {
    uint32_t count;
    ir_ref words[4]; /* the lowest first */
} wide_integer;

/* Between these and a b32 or a b64. */
wide_integer wide_split(ir_builder *b, ir_ref x);
ir_ref wide_join(ir_builder *b, wide_integer x);

wide_integer wide_constant(ir_builder *b, uint32_t count, uint64_t value);
wide_integer wide_select(ir_builder *b, ir_ref condition, wide_integer x, wide_integer y);
wide_integer wide_bitwise(ir_builder *b, ir_op op, wide_integer x, wide_integer y);
ir_ref wide_is_zero(ir_builder *b, wide_integer x);
ir_ref wide_is_below(ir_builder *b, wide_integer x, wide_integer y);

/* IADD or ISUB. */
wide_integer wide_add(ir_builder *b, ir_op op, wide_integer x, wide_integer y);

/* Has twice the words. */
wide_integer wide_product(ir_builder *b, wide_integer x, wide_integer y);

/* The count is below the width. */
wide_integer wide_shift_left(ir_builder *b, wide_integer x, ir_ref count);

/* By any count. These two set the lowest bit if a 1 was lost, which is all that rounding needs. */
wide_integer wide_shift_sticky(ir_builder *b, wide_integer x, ir_ref count);
/* Adds or drops low words. */
wide_integer wide_resize(ir_builder *b, wide_integer x, uint32_t count);

#endif
