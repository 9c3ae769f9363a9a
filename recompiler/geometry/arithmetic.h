/* Short names for the integer arithmetic of generated code. Those that end in _by or _to take a
 * constant. */
#ifndef GCNSPV_GEOMETRY_ARITHMETIC_H
#define GCNSPV_GEOMETRY_ARITHMETIC_H

#include "recompiler/ir/builder.h"

#define DEFINE_OPERATION(name, of_constant, op)                                  \
    static inline ir_ref name(ir_builder *b, ir_ref x, ir_ref y)                 \
    {                                                                            \
        return ir_binary(b, op, x, y);                                           \
    }                                                                            \
    static inline ir_ref of_constant(ir_builder *b, ir_ref x, uint32_t constant) \
    {                                                                            \
        return ir_binary_u32(b, op, x, constant);                                \
    }
DEFINE_OPERATION(multiply, multiply_by, IR_OP_IMUL)
DEFINE_OPERATION(divide, divide_by, IR_OP_UDIV)
DEFINE_OPERATION(modulo, modulo_by, IR_OP_UMOD)
DEFINE_OPERATION(limit, limit_to, IR_OP_UMIN)
DEFINE_OPERATION(is_below, is_below_constant, IR_OP_ULT)
DEFINE_OPERATION(is_equal, is_equal_to, IR_OP_IEQ)
#undef DEFINE_OPERATION

static inline ir_ref increase_by(ir_builder *b, ir_ref x, uint32_t constant)
{
    return ir_binary_u32(b, IR_OP_IADD, x, constant);
}

static inline ir_ref decrease_by(ir_builder *b, ir_ref x, uint32_t constant)
{
    return increase_by(b, x, 0 - constant);
}

/* x * factor + addend */
static inline ir_ref scale_and_add(ir_builder *b, ir_ref x, uint32_t factor, ir_ref addend)
{
    return ir_add(b, multiply_by(b, x, factor), addend);
}

static inline ir_ref one_if(ir_builder *b, ir_ref condition)
{
    return ir_bit_as_word(b, condition, 1);
}

/* The last value stands for every index past it. */
static inline ir_ref pick(ir_builder *b, ir_ref index, const ir_ref *values, uint32_t count)
{
    ir_ref value = values[count - 1];
    for (uint32_t i = count - 1; i-- > 0;)
        value = ir_select(b, is_equal_to(b, index, i), values[i], value);
    return value;
}

#endif
