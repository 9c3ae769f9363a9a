/* Scalar shifts, bit fields, bit counts and bit searches. */
#include "recompiler/lift/scalar_alu.h"

static word_pair tested_pair(lifter *l, word_pair result)
{
    scalar_tested(l, ir_or(l->b, result.low, result.high));
    return result;
}

static word_pair each_word(ir_builder *b, ir_ref (*function)(ir_builder *, ir_ref), word_pair x)
{
    x.low = function(b, x.low);
    x.high = function(b, x.high);
    return x;
}

static ir_ref reversed(ir_builder *b, ir_ref x)
{
    return ir_unary(b, IR_OP_BIT_REVERSE, x);
}

static ir_ref count_ones(ir_builder *b, ir_ref x)
{
    return ir_unary(b, IR_OP_BIT_COUNT, x);
}

static ir_ref count_pair(ir_builder *b, word_pair x)
{
    x = each_word(b, count_ones, x);
    return ir_add(b, x.low, x.high);
}

/* Joins the searches of two words. -1 for "none" survives the OR, and loses to any index. */
static ir_ref first_found(ir_builder *b, ir_ref first, ir_ref second)
{
    return ir_binary(b, IR_OP_UMIN, first, ir_binary_u32(b, IR_OP_OR, second, 32));
}

static ir_ref lowest_one(ir_builder *b, word_pair x)
{
    ir_ref low = ir_unary(b, IR_OP_FIND_LSB, x.low);
    return first_found(b, low, ir_unary(b, IR_OP_FIND_LSB, x.high));
}

static ir_ref leading_zeros(ir_builder *b, word_pair x)
{
    ir_ref high = int_find_from_top(b, IR_OP_FIND_UMSB, x.high);
    return first_found(b, high, int_find_from_top(b, IR_OP_FIND_UMSB, x.low));
}

static ir_ref leading_signs(ir_builder *b, word_pair x)
{
    ir_ref sign = int_widen(b, x.high, true).high;
    x.low = ir_xor(b, x.low, sign);
    x.high = ir_xor(b, x.high, sign);
    return leading_zeros(b, x);
}

static ir_ref field_width(ir_builder *b, ir_ref control, uint32_t limit)
{
    return ir_binary_u32(b, IR_OP_UMIN, ir_field(b, IR_OP_UBFE, control, 16, 7), limit);
}

static word_pair field_of_pair(ir_builder *b, bool is_signed, word_pair x, ir_ref control)
{
    ir_op op = int_field_op(is_signed);
    x = int_shift_pair(b, is_signed ? IR_OP_SAR : IR_OP_SHR, x, control);
    ir_ref low_width = field_width(b, control, 32);
    ir_ref high_width = ir_sub(b, field_width(b, control, 64), low_width);
    word_pair result = int_widen(b, ir_ternary(b, op, x.low, IR_ZERO, low_width), is_signed);
    ir_ref high = ir_ternary(b, op, x.high, IR_ZERO, high_width);
    result.high = is_signed ? ir_select(b, int_is_zero(b, high_width), result.high, high) : high;
    return result;
}

static word_pair bit_mask_pair(ir_builder *b, ir_ref count, ir_ref first)
{
    ir_ref ones = ir_u32(b, UINT32_MAX);
    word_pair above = int_shift_pair(b, IR_OP_SHL, (word_pair){ones, ones}, count);
    return int_shift_pair(b, IR_OP_SHL, each_word(b, ir_not, above), first);
}

static ir_ref change_bits(ir_builder *b, ir_ref old, ir_ref bits, bool sets)
{
    return sets ? ir_or(b, old, bits) : ir_and(b, old, ir_not(b, bits));
}

static ir_ref change_bit(lifter *l, ir_ref index, bool sets)
{
    ir_ref bit = int_shift(l->b, IR_OP_SHL, ir_u32(l->b, 1), index);
    return change_bits(l->b, lift_read(l, l->inst->dst), bit, sets);
}

static word_pair change_bit_of_pair(lifter *l, ir_ref index, bool sets)
{
    word_pair bit = int_shift_pair(l->b, IR_OP_SHL, (word_pair){ir_u32(l->b, 1), IR_ZERO}, index);
    word_pair value = int_read_pair(l, l->inst->dst, GCN_TYPE_B64);
    value.low = change_bits(l->b, value.low, bit.low, sets);
    value.high = change_bits(l->b, value.high, bit.high, sets);
    return value;
}

static ir_ref test_bit(lifter *l, ir_ref shifted, bool expected)
{
    ir_ref clear = int_is_zero(l->b, int_mask(l->b, shifted, 1));
    lift_set_scc(l, expected ? ir_not(l->b, clear) : clear);
    return IR_NONE;
}

static ir_ref smear(ir_builder *b, ir_op op, ir_ref x, uint32_t distance)
{
    return ir_or(b, x, ir_binary_u32(b, op, x, distance));
}

/* The lowest bit of each group of four says whether any of them is set. */
static ir_ref any_in_quad(ir_builder *b, ir_ref x)
{
    return int_mask(b, smear(b, IR_OP_SHR, smear(b, IR_OP_SHR, x, 1), 2), 0x11111111);
}

static ir_ref whole_quads(ir_builder *b, ir_ref x)
{
    return ir_binary_u32(b, IR_OP_IMUL, any_in_quad(b, x), 15);
}

static ir_ref bit_per_quad(ir_builder *b, ir_ref x)
{
    x = int_mask(b, smear(b, IR_OP_SHR, any_in_quad(b, x), 3), 0x03030303);
    x = int_mask(b, smear(b, IR_OP_SHR, x, 6), 0x000f000f);
    return int_mask(b, smear(b, IR_OP_SHR, x, 12), 0xff);
}

static word_pair bit_per_quad_of_pair(ir_builder *b, word_pair x)
{
    x = each_word(b, bit_per_quad, x);
    return (word_pair){ir_insert_field(b, x.low, x.high, 8, 8), IR_ZERO};
}

/* Of a 16-bit value. */
static ir_ref double_each_bit(ir_builder *b, ir_ref x)
{
    static const uint32_t kept[] = {0x00ff00ff, 0x0f0f0f0f, 0x33333333, 0x55555555};
    for (unsigned step = 0; step < 4; step++)
        x = int_mask(b, smear(b, IR_OP_SHL, x, 8u >> step), kept[step]);
    return ir_binary_u32(b, IR_OP_IMUL, x, 3);
}

static ir_ref high_half(ir_builder *b, ir_ref x)
{
    return ir_binary_u32(b, IR_OP_SHR, x, 16);
}

static word_pair replicate_bits(ir_builder *b, ir_ref x)
{
    ir_ref low = int_mask(b, x, 0xffff);
    return each_word(b, double_each_bit, (word_pair){low, high_half(b, x)});
}

static ir_ref word_result(lifter *l, word_pair pair, ir_ref y)
{
    ir_builder *b = l->b;
    ir_ref x = pair.low;
    switch (l->inst->op) {
    case GCN_OP_S_LSHL_B32: return scalar_tested(l, int_shift(b, IR_OP_SHL, x, y));
    case GCN_OP_S_LSHR_B32: return scalar_tested(l, int_shift(b, IR_OP_SHR, x, y));
    case GCN_OP_S_ASHR_I32: return scalar_tested(l, int_shift(b, IR_OP_SAR, x, y));
    case GCN_OP_S_BFE_U32:
        return scalar_tested(l, int_field(b, IR_OP_UBFE, x, y, field_width(b, y, 32)));
    case GCN_OP_S_BFE_I32:
        return scalar_tested(l, int_field(b, IR_OP_SBFE, x, y, field_width(b, y, 32)));
    case GCN_OP_S_BFM_B32: return int_bit_mask(b, x, y);
    case GCN_OP_S_SEXT_I32_I8: return ir_field(b, IR_OP_SBFE, x, 0, 8);
    case GCN_OP_S_SEXT_I32_I16: return ir_field(b, IR_OP_SBFE, x, 0, 16);
    case GCN_OP_S_PACK_LL_B32_B16: return ir_insert_field(b, x, y, 16, 16);
    case GCN_OP_S_PACK_LH_B32_B16: return ir_insert_field(b, y, x, 0, 16);
    case GCN_OP_S_PACK_HH_B32_B16: return ir_insert_field(b, y, high_half(b, x), 0, 16);
    case GCN_OP_S_BREV_B32: return reversed(b, x);
    case GCN_OP_S_WQM_B32: return scalar_tested(l, whole_quads(b, x));
    case GCN_OP_S_QUADMASK_B32: return scalar_tested(l, bit_per_quad(b, x));
    case GCN_OP_S_BITSET0_B32: return change_bit(l, x, false);
    case GCN_OP_S_BITSET1_B32: return change_bit(l, x, true);

    case GCN_OP_S_BCNT0_I32_B32: return scalar_tested(l, count_ones(b, ir_not(b, x)));
    case GCN_OP_S_BCNT1_I32_B32: return scalar_tested(l, count_ones(b, x));
    case GCN_OP_S_BCNT0_I32_B64: return scalar_tested(l, count_pair(b, each_word(b, ir_not, pair)));
    case GCN_OP_S_BCNT1_I32_B64: return scalar_tested(l, count_pair(b, pair));
    case GCN_OP_S_FF0_I32_B32: return ir_unary(b, IR_OP_FIND_LSB, ir_not(b, x));
    case GCN_OP_S_FF1_I32_B32: return ir_unary(b, IR_OP_FIND_LSB, x);
    case GCN_OP_S_FF0_I32_B64: return lowest_one(b, each_word(b, ir_not, pair));
    case GCN_OP_S_FF1_I32_B64: return lowest_one(b, pair);
    case GCN_OP_S_FLBIT_I32_B32: return int_find_from_top(b, IR_OP_FIND_UMSB, x);
    case GCN_OP_S_FLBIT_I32: return int_find_from_top(b, IR_OP_FIND_SMSB, x);
    case GCN_OP_S_FLBIT_I32_B64: return leading_zeros(b, pair);
    case GCN_OP_S_FLBIT_I32_I64: return leading_signs(b, pair);

    case GCN_OP_S_BITCMP0_B32: return test_bit(l, int_shift(b, IR_OP_SHR, x, y), false);
    case GCN_OP_S_BITCMP1_B32: return test_bit(l, int_shift(b, IR_OP_SHR, x, y), true);
    case GCN_OP_S_BITCMP0_B64: return test_bit(l, int_shift_pair(b, IR_OP_SHR, pair, y).low, false);
    case GCN_OP_S_BITCMP1_B64: return test_bit(l, int_shift_pair(b, IR_OP_SHR, pair, y).low, true);

    default: lift_refuse(l, "this scalar instruction is not supported");
    }
}

word_pair scalar_bits(lifter *l, word_pair x, ir_ref y)
{
    ir_builder *b = l->b;
    switch (l->inst->op) {
    case GCN_OP_S_LSHL_B64: return tested_pair(l, int_shift_pair(b, IR_OP_SHL, x, y));
    case GCN_OP_S_LSHR_B64: return tested_pair(l, int_shift_pair(b, IR_OP_SHR, x, y));
    case GCN_OP_S_ASHR_I64: return tested_pair(l, int_shift_pair(b, IR_OP_SAR, x, y));
    case GCN_OP_S_BFE_U64: return tested_pair(l, field_of_pair(b, false, x, y));
    case GCN_OP_S_BFE_I64: return tested_pair(l, field_of_pair(b, true, x, y));
    case GCN_OP_S_BFM_B64: return bit_mask_pair(b, x.low, y);
    case GCN_OP_S_BREV_B64: return each_word(b, reversed, (word_pair){x.high, x.low});
    case GCN_OP_S_WQM_B64: return tested_pair(l, each_word(b, whole_quads, x));
    case GCN_OP_S_QUADMASK_B64: return tested_pair(l, bit_per_quad_of_pair(b, x));
    case GCN_OP_S_BITSET0_B64: return change_bit_of_pair(l, x.low, false);
    case GCN_OP_S_BITSET1_B64: return change_bit_of_pair(l, x.low, true);
    case GCN_OP_S_BITREPLICATE_B64_B32: return replicate_bits(b, x.low);
    default: return (word_pair){word_result(l, x, y), IR_ZERO};
    }
}
