#include "recompiler/ir/wide_integer.h"

#include "recompiler/support/bits.h"

wide_integer wide_split(ir_builder *b, ir_ref x)
{
    if (ir_type_of(b, x) != IR_B64)
        return (wide_integer){1, {x}};
    ir_ref low = ir_low(b, x);
    return (wide_integer){2, {low, ir_high(b, x)}};
}

ir_ref wide_join(ir_builder *b, wide_integer x)
{
    return x.count == 1 ? x.words[0] : ir_pack(b, x.words[0], x.words[1]);
}

wide_integer wide_constant(ir_builder *b, uint32_t count, uint64_t value)
{
    wide_integer x = {.count = count};
    for (uint32_t i = 0; i < count; i++, value >>= 32)
        x.words[i] = ir_u32(b, (uint32_t)value);
    return x;
}

wide_integer wide_select(ir_builder *b, ir_ref condition, wide_integer x, wide_integer y)
{
    for (uint32_t i = 0; i < x.count; i++)
        x.words[i] = ir_select(b, condition, x.words[i], y.words[i]);
    return x;
}

wide_integer wide_bitwise(ir_builder *b, ir_op op, wide_integer x, wide_integer y)
{
    for (uint32_t i = 0; i < x.count; i++)
        x.words[i] = ir_binary(b, op, x.words[i], y.words[i]);
    return x;
}

static ir_ref any_bits(ir_builder *b, const ir_ref *words, uint32_t count)
{
    ir_ref bits = IR_ZERO;
    for (uint32_t i = 0; i < count; i++)
        bits = ir_or(b, bits, words[i]);
    return bits;
}

ir_ref wide_is_zero(ir_builder *b, wide_integer x)
{
    return ir_binary(b, IR_OP_IEQ, any_bits(b, x.words, x.count), IR_ZERO);
}

ir_ref wide_is_below(ir_builder *b, wide_integer x, wide_integer y)
{
    ir_ref is_below = ir_binary(b, IR_OP_ULT, x.words[0], y.words[0]);
    for (uint32_t i = 1; i < x.count; i++) {
        ir_ref is_tied = ir_binary(b, IR_OP_IEQ, x.words[i], y.words[i]);
        is_below = ir_select(b, is_tied, is_below, ir_binary(b, IR_OP_ULT, x.words[i], y.words[i]));
    }
    return is_below;
}

static ir_ref wrapped(ir_builder *b, ir_op op, ir_ref before, ir_ref after)
{
    return op == IR_OP_IADD ? ir_binary(b, IR_OP_ULT, after, before)
                            : ir_binary(b, IR_OP_ULT, before, after);
}

wide_integer wide_add(ir_builder *b, ir_op op, wide_integer x, wide_integer y)
{
    ir_ref carry = IR_FALSE;
    for (uint32_t i = 0; i < x.count; i++) {
        ir_ref partial = ir_binary(b, op, x.words[i], y.words[i]);
        ir_ref whole = ir_binary(b, op, partial, ir_bit_as_word(b, carry, 1));
        carry = wrapped(b, op, x.words[i], partial);
        carry = ir_or(b, carry, wrapped(b, op, partial, whole));
        x.words[i] = whole;
    }
    return x;
}

wide_integer wide_product(ir_builder *b, wide_integer x, wide_integer y)
{
    wide_integer product = wide_constant(b, 2 * x.count, 0);
    for (uint32_t i = 0; i < x.count * y.count; i++) {
        ir_ref first = x.words[i / y.count];
        ir_ref second = y.words[i % y.count];
        uint32_t place = i / y.count + i % y.count;
        wide_integer term = wide_constant(b, product.count, 0);
        term.words[place] = ir_binary(b, IR_OP_IMUL, first, second);
        term.words[place + 1] = ir_binary(b, IR_OP_UMUL_HIGH, first, second);
        product = wide_add(b, IR_OP_IADD, product, term);
    }
    return product;
}

/* x shifted by 32 less the count, in two steps since the count may be 0. */
static ir_ref spilled(ir_builder *b, ir_op op, ir_ref x, ir_ref count)
{
    x = ir_binary_u32(b, op, x, 1);
    return ir_binary(b, op, x, ir_binary_u32(b, IR_OP_XOR, count, 31));
}

wide_integer wide_shift_left(ir_builder *b, wide_integer x, ir_ref count)
{
    for (uint32_t step = x.count / 2; step; step /= 2) {
        ir_ref moves = ir_has_bit(b, count, trailing_zeros(32 * step));
        for (uint32_t i = x.count; i-- > 0;)
            x.words[i] = ir_select(b, moves, i >= step ? x.words[i - step] : IR_ZERO, x.words[i]);
    }
    count = ir_binary_u32(b, IR_OP_AND, count, 31);
    for (uint32_t i = x.count; i-- > 0;) {
        ir_ref below = i ? spilled(b, IR_OP_SHR, x.words[i - 1], count) : IR_ZERO;
        x.words[i] = ir_or(b, ir_binary(b, IR_OP_SHL, x.words[i], count), below);
    }
    return x;
}

static wide_integer with_sticky_bit(ir_builder *b, wide_integer x, ir_ref lost)
{
    x.words[0] = ir_or(b, x.words[0], ir_binary_u32(b, IR_OP_UMIN, lost, 1));
    return x;
}

wide_integer wide_shift_sticky(ir_builder *b, wide_integer x, ir_ref count)
{
    ir_ref lost = IR_ZERO;
    count = ir_binary_u32(b, IR_OP_UMIN, count, 32 * x.count - 1);
    for (uint32_t step = x.count / 2; step; step /= 2) {
        ir_ref moves = ir_has_bit(b, count, trailing_zeros(32 * step));
        lost = ir_or(b, lost, ir_select(b, moves, any_bits(b, x.words, step), IR_ZERO));
        for (uint32_t i = 0; i < x.count; i++)
            x.words[i] =
                ir_select(b, moves, i + step < x.count ? x.words[i + step] : IR_ZERO, x.words[i]);
    }
    count = ir_binary_u32(b, IR_OP_AND, count, 31);
    lost = ir_or(b, lost, spilled(b, IR_OP_SHL, x.words[0], count));
    for (uint32_t i = 0; i < x.count; i++) {
        ir_ref above = i + 1 < x.count ? spilled(b, IR_OP_SHL, x.words[i + 1], count) : IR_ZERO;
        x.words[i] = ir_or(b, ir_binary(b, IR_OP_SHR, x.words[i], count), above);
    }
    return with_sticky_bit(b, x, lost);
}

wide_integer wide_resize(ir_builder *b, wide_integer x, uint32_t count)
{
    wide_integer resized = {.count = count};
    for (uint32_t i = 0; i < count; i++)
        resized.words[i] = i + x.count >= count ? x.words[i + x.count - count] : IR_ZERO;
    return x.count > count ? with_sticky_bit(b, resized, any_bits(b, x.words, x.count - count))
                           : resized;
}
