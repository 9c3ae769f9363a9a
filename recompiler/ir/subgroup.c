#include "recompiler/ir/subgroup.h"

ir_ref ir_fixed_shuffle(ir_builder *b, ir_shuffle_kind kind, ir_ref value, uint32_t constant)
{
    if ((kind == IR_SHUFFLE_BY_XOR && !constant) || ir_is_const(b->fn, value))
        return value;
    ir_inst shuffle = {.op = IR_OP_SUBGROUP_SHUFFLE,
                       .type = (uint8_t)ir_type_of(b, value),
                       .imm = kind,
                       .arg = {value, ir_u32(b, constant)}};
    return ir_build_in_place(b, &shuffle);
}

ir_ref ir_subgroup_combine(ir_builder *b, ir_atomic kind, ir_span span, ir_ref value)
{
    ir_inst combine = {.op = IR_OP_SUBGROUP_COMBINE,
                       .type = IR_B32,
                       .flags = (uint8_t)(kind << IR_ATOMIC_SHIFT),
                       .imm = span,
                       .arg = {value}};
    return ir_build_in_place(b, &combine);
}

/* Between a float and a signed integer that has its place in the order, either way. */
static ir_ref flip_negative(ir_builder *b, ir_ref bits)
{
    return ir_xor(b, bits, ir_binary_u32(b, IR_OP_SHR, ir_binary_u32(b, IR_OP_SAR, bits, 31), 1));
}

ir_ref ir_subgroup_reduce(ir_builder *b, ir_atomic kind, const ir_ref *values, uint32_t count)
{
    const ir_combiner *how = &ir_combiners[kind];
    ir_ref own = values[0];
    for (uint32_t i = 1; i < count; i++)
        own = ir_binary(b, how->op, own, values[i]);
    if (!how->is_float)
        return ir_subgroup_combine(b, kind, IR_OVER_ALL_LANES, own);

    /* SPIR-V leaves the minimum of nothing but NaNs undefined. These identities stand for NaNs. */
    kind = kind == IR_ATOMIC_FMIN ? IR_ATOMIC_SMIN : IR_ATOMIC_SMAX;
    ir_ref is_number = ir_binary(b, IR_OP_FEQ, own, own);
    ir_ref rank = flip_negative(b, own);
    rank = ir_select(b, is_number, rank, ir_u32(b, ir_combiners[kind].identity));
    ir_ref extreme = flip_negative(b, ir_subgroup_combine(b, kind, IR_OVER_ALL_LANES, rank));
    return ir_binary(b, how->op, extreme, extreme); /* which flushes a denormal, as each step did */
}
