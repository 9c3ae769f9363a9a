#include "recompiler/lift/integers.h"

word_pair int_read_pair(lifter *l, gcn_operand operand, gcn_type type)
{
    ir_ref words[2];
    lift_read_pair(l, operand, words);
    if (operand == GCN_LITERAL && type == GCN_TYPE_F64)
        return (word_pair){IR_ZERO, words[0]};
    if (operand == GCN_LITERAL && type == GCN_TYPE_I64)
        return int_widen(l->b, words[0], true);
    return (word_pair){words[0], words[1]};
}

void int_write_pair(lifter *l, gcn_operand operand, word_pair value)
{
    const ir_ref words[2] = {value.low, value.high};
    lift_write_pair(l, operand, words);
}

static lift_def carried(lifter *l, ir_op op, ir_ref x, ir_ref y, ir_ref result)
{
    return op == IR_OP_IADD ? lift_defer(l, IR_OP_ULT, result, x) : lift_defer(l, IR_OP_ULT, x, y);
}

ir_ref int_with_carry(lifter *l, ir_op op, ir_ref x, ir_ref y, lift_def *carry)
{
    ir_builder *b = l->b;
    ir_ref carry_in = lift_force(l, *carry);
    ir_ref partial = ir_binary(b, op, x, y);
    *carry = carried(l, op, x, y, partial);
    if (carry_in == IR_FALSE)
        return partial;
    ir_ref one = int_constant_if(b, carry_in, 1, IR_ZERO);
    ir_ref result = ir_binary(b, op, partial, one);
    *carry = lift_defer(l, IR_OP_OR, *carry, carried(l, op, partial, one, result));
    return result;
}

word_pair int_add_pairs(lifter *l, word_pair x, word_pair y, lift_def *carry)
{
    *carry = IR_FALSE;
    x.low = int_with_carry(l, IR_OP_IADD, x.low, y.low, carry);
    x.high = int_with_carry(l, IR_OP_IADD, x.high, y.high, carry);
    return x;
}

lift_def int_overflowed(lifter *l, ir_op op, ir_ref x, ir_ref y, ir_ref result)
{
    lift_def went_backwards = op == IR_OP_IADD ? lift_defer(l, IR_OP_SLT, result, x)
                                               : lift_defer(l, IR_OP_SLT, x, result);
    return lift_defer(l, IR_OP_XOR, went_backwards, lift_defer(l, IR_OP_SLT, y, IR_ZERO));
}

word_pair int_widen(ir_builder *b, ir_ref x, bool is_signed)
{
    return (word_pair){x, is_signed ? ir_binary_u32(b, IR_OP_SAR, x, 31) : IR_ZERO};
}

word_pair int_full_product(ir_builder *b, ir_ref x, ir_ref y, bool is_signed)
{
    ir_ref low = ir_binary(b, IR_OP_IMUL, x, y);
    return (word_pair){low, ir_binary(b, is_signed ? IR_OP_SMUL_HIGH : IR_OP_UMUL_HIGH, x, y)};
}

ir_ref int_limit_like(ir_builder *b, ir_ref x)
{
    return ir_binary_u32(b, IR_OP_XOR, ir_binary_u32(b, IR_OP_SAR, x, 31), INT32_MAX);
}

ir_ref int_clamp(ir_builder *b, ir_ref x, int32_t low, int32_t high)
{
    x = ir_binary_u32(b, IR_OP_SMAX, x, (uint32_t)low);
    return ir_binary_u32(b, IR_OP_SMIN, x, (uint32_t)high);
}

ir_ref int_shift(ir_builder *b, ir_op op, ir_ref x, ir_ref count)
{
    return ir_binary(b, op, x, ir_at(b->fn, count)->max < 32 ? count : int_mask(b, count, 31));
}

/* x shifted by 32 less a count below 32, which takes two steps where the count may be 0. */
static ir_ref spilled_bits(ir_builder *b, ir_op op, ir_ref x, ir_ref count)
{
    uint32_t known;
    if (ir_match_u32(b, count, &known))
        return known == 0 ? IR_ZERO : ir_binary_u32(b, op, x, 32 - known);
    x = ir_binary_u32(b, op, x, 1);
    return ir_binary(b, op, x, ir_binary_u32(b, IR_OP_XOR, count, 31));
}

ir_ref int_window(ir_builder *b, word_pair x, ir_ref first)
{
    first = int_mask(b, first, 31);
    ir_ref low = ir_binary(b, IR_OP_SHR, x.low, first);
    return ir_or(b, low, spilled_bits(b, IR_OP_SHL, x.high, first));
}

word_pair int_shift_pair(ir_builder *b, ir_op op, word_pair x, ir_ref count)
{
    ir_ref within_word = int_is_zero(b, int_mask(b, count, 32));
    count = int_mask(b, count, 31);
    word_pair result;
    if (op == IR_OP_SHL) {
        ir_ref low = ir_binary(b, op, x.low, count);
        ir_ref high = ir_binary(b, op, x.high, count);
        high = ir_or(b, high, spilled_bits(b, IR_OP_SHR, x.low, count));
        result.low = ir_select(b, within_word, low, IR_ZERO);
        result.high = ir_select(b, within_word, high, low);
    } else {
        ir_ref high = ir_binary(b, op, x.high, count);
        result.low = ir_select(b, within_word, int_window(b, x, count), high);
        result.high = ir_select(b, within_word, high, int_widen(b, x.high, op == IR_OP_SAR).high);
    }
    return result;
}

ir_ref int_field(ir_builder *b, ir_op op, ir_ref x, ir_ref first, ir_ref count)
{
    first = int_mask(b, first, 31);
    if ((uint64_t)ir_at(b->fn, first)->max + ir_at(b->fn, count)->max <= 32)
        return ir_ternary(b, op, x, first, count);
    x = ir_binary(b, op == IR_OP_SBFE ? IR_OP_SAR : IR_OP_SHR, x, first);
    return ir_ternary(b, op, x, IR_ZERO, count);
}

ir_ref int_bit_mask(ir_builder *b, ir_ref count, ir_ref first)
{
    ir_ref above = int_shift(b, IR_OP_SHL, ir_u32(b, UINT32_MAX), count);
    return int_shift(b, IR_OP_SHL, ir_not(b, above), first);
}

ir_ref int_find_from_top(ir_builder *b, ir_op op, ir_ref x)
{
    ir_ref index = ir_unary(b, op, x);
    ir_ref none = int_is_negative(b, index);
    return ir_select(b, none, index, int_subtract_from(b, 31, index));
}

static ir_ref pair_less(ir_builder *b, ir_op less, word_pair x, word_pair y)
{
    ir_ref high_less = ir_binary(b, less, x.high, y.high);
    if (x.low == IR_NONE)
        return high_less;
    ir_ref low_decides = ir_binary(b, IR_OP_IEQ, x.high, y.high);
    return ir_select(b, low_decides, ir_binary(b, IR_OP_ULT, x.low, y.low), high_less);
}

static ir_ref pair_equal(ir_builder *b, word_pair x, word_pair y)
{
    if (x.low == IR_NONE)
        return ir_binary(b, IR_OP_IEQ, x.high, y.high);
    ir_ref low = ir_xor(b, x.low, y.low);
    return int_is_zero(b, ir_or(b, low, ir_xor(b, x.high, y.high)));
}

ir_ref int_compare_pairs(ir_builder *b, gcn_condition condition, gcn_type type, word_pair x,
                         word_pair y)
{
    ir_op less = int_is_signed(type) ? IR_OP_SLT : IR_OP_ULT;
    switch (condition) {
    case GCN_COND_LT: return pair_less(b, less, x, y);
    case GCN_COND_GT: return pair_less(b, less, y, x);
    case GCN_COND_EQ: return pair_equal(b, x, y);
    case GCN_COND_GE: return ir_not(b, pair_less(b, less, x, y));
    case GCN_COND_LE: return ir_not(b, pair_less(b, less, y, x));
    case GCN_COND_LG: return ir_not(b, pair_equal(b, x, y));
    default: return condition == GCN_COND_F ? IR_FALSE : IR_TRUE;
    }
}

/* A word compares as a pair that has no low half. */
ir_ref int_compare(ir_builder *b, gcn_condition condition, gcn_type type, ir_ref x, ir_ref y)
{
    return int_compare_pairs(b, condition, type, (word_pair){IR_NONE, x}, (word_pair){IR_NONE, y});
}
