#include "recompiler/ir/soft_float.h"

#include "recompiler/support/bits.h"

typedef struct layout {
    uint32_t words;
    uint32_t exponent_bits;
    uint32_t exponent_shift; /* in the top word */
    uint32_t bias;
} layout;

static const layout layouts[] = {[SOFT_HALF] = {1, 5, 10, 15},
                                 [SOFT_SINGLE] = {1, 8, 23, 127},
                                 [SOFT_DOUBLE] = {2, 11, 20, 1023}};

/* Below that of any number, so that a zero never outweighs one. */
static const uint32_t exponent_of_zero = 0xffff0000;

static ir_ref *top_word(wide_integer *x)
{
    return &x->words[x->count - 1];
}

static ir_ref is_zero(ir_builder *b, ir_ref x)
{
    return ir_binary(b, IR_OP_IEQ, x, IR_ZERO);
}

static ir_ref rounds(const soft_unit *u, uint32_t direction)
{
    return ir_binary_u32(u->b, IR_OP_IEQ, u->rounding, direction);
}

soft_number soft_unpack(const soft_unit *u, ir_ref x)
{
    ir_builder *b = u->b;
    const layout *format = &layouts[soft_format_of(b, x)];
    wide_integer bits = wide_split(b, x);
    ir_ref top = *top_word(&bits);
    ir_ref field = ir_field(b, IR_OP_UBFE, top, format->exponent_shift, format->exponent_bits);
    ir_ref is_denormal = is_zero(b, field);
    *top_word(&bits) = ir_binary_u32(b, IR_OP_AND, top, low_bits(format->exponent_shift));

    soft_number n = {.is_negative = ir_binary(b, IR_OP_SLT, top, IR_ZERO)};
    n.is_infinite = ir_binary_u32(b, IR_OP_IEQ, field, low_bits(format->exponent_bits));
    n.is_nan = ir_and(b, n.is_infinite, ir_not(b, wide_is_zero(b, bits)));
    n.exponent = ir_binary_u32(b, IR_OP_ISUB, ir_binary_u32(b, IR_OP_UMAX, field, 1), format->bias);
    if (u->flushes_inputs)
        bits = wide_select(b, is_denormal, wide_constant(b, bits.count, 0), bits);
    n.digits = wide_shift_left(b, bits, ir_u32(b, format->exponent_bits));
    *top_word(&n.digits) =
        ir_or(b, *top_word(&n.digits), ir_bit_as_word(b, ir_not(b, is_denormal), 1u << 31));
    return n;
}

soft_number soft_of_integer(ir_builder *b, ir_ref x, bool is_signed)
{
    ir_ref is_negative = is_signed ? ir_binary(b, IR_OP_SLT, x, IR_ZERO) : IR_FALSE;
    ir_ref magnitude = ir_select(b, is_negative, ir_sub(b, IR_ZERO, x), x);
    return (soft_number){is_negative, IR_FALSE, IR_FALSE, ir_u32(b, 31), {1, {magnitude}}};
}

soft_number soft_normalize(ir_builder *b, soft_number x)
{
    /* The highest word that has a 1, and the number of its highest bit. */
    ir_ref word = x.digits.words[0];
    ir_ref last_bit = ir_u32(b, 32 * x.digits.count - 1);
    for (uint32_t i = 1; i < x.digits.count; i++) {
        ir_ref is_empty = is_zero(b, x.digits.words[i]);
        word = ir_select(b, is_empty, word, x.digits.words[i]);
        last_bit = ir_select(b, is_empty, last_bit, ir_u32(b, 32 * (x.digits.count - i) - 1));
    }
    ir_ref zeros = ir_sub(b, last_bit, ir_unary(b, IR_OP_FIND_UMSB, word));
    ir_ref exponent = ir_sub(b, x.exponent, zeros);
    ir_ref has_no_digits = is_zero(b, word);
    x.exponent = ir_select(b, has_no_digits, ir_u32(b, exponent_of_zero), exponent);
    x.digits = wide_shift_left(b, x.digits, zeros);
    return x;
}

/* The operands' lowest digits are 0, which leaves room for a carry and for the sticky bit. */
soft_number soft_sum(const soft_unit *u, soft_number x, soft_number y)
{
    ir_builder *b = u->b;
    uint32_t count = max_u32(x.digits.count, y.digits.count);
    x.digits = wide_resize(b, x.digits, count);
    y.digits = wide_resize(b, y.digits, count);
    ir_ref y_leads = ir_binary(b, IR_OP_SLT, x.exponent, y.exponent);
    ir_ref subtracts = ir_xor(b, x.is_negative, y.is_negative);

    soft_number sum = {.is_infinite = ir_or(b, x.is_infinite, y.is_infinite)};
    sum.exponent = ir_binary_u32(b, IR_OP_IADD, ir_select(b, y_leads, y.exponent, x.exponent), 1);
    ir_ref gap = ir_sub(b, sum.exponent, ir_select(b, y_leads, x.exponent, y.exponent));
    wide_integer first = wide_select(b, y_leads, y.digits, x.digits);
    first = wide_shift_sticky(b, first, ir_u32(b, 1));
    wide_integer second = wide_shift_sticky(b, wide_select(b, y_leads, x.digits, y.digits), gap);
    ir_ref flips = wide_is_below(b, first, second);
    wide_integer larger = wide_select(b, flips, second, first);
    wide_integer smaller = wide_select(b, flips, first, second);
    wide_integer difference = wide_add(b, IR_OP_ISUB, larger, smaller);
    sum.digits = wide_select(b, subtracts, difference, wide_add(b, IR_OP_IADD, larger, smaller));

    ir_ref sign = ir_select(b, ir_xor(b, y_leads, flips), y.is_negative, x.is_negative);
    ir_ref cancels = ir_and(b, subtracts, wide_is_zero(b, difference));
    sign = ir_select(b, cancels, rounds(u, SOFT_ROUND_DOWN), sign);
    sign = ir_select(b, y.is_infinite, y.is_negative, sign);
    sum.is_negative = ir_select(b, x.is_infinite, x.is_negative, sign);
    sum.is_nan = ir_and(b, subtracts, ir_and(b, x.is_infinite, y.is_infinite));
    sum.is_nan = ir_or(b, sum.is_nan, ir_or(b, x.is_nan, y.is_nan));
    return sum;
}

/* An infinity has the digits of 1, so only a zero factor leaves none. */
soft_number soft_product(ir_builder *b, soft_number x, soft_number y)
{
    soft_number product = {.digits = wide_product(b, x.digits, y.digits)};
    product.is_negative = ir_xor(b, x.is_negative, y.is_negative);
    product.is_infinite = ir_or(b, x.is_infinite, y.is_infinite);
    product.is_nan = ir_and(b, product.is_infinite, wide_is_zero(b, product.digits));
    product.is_nan = ir_or(b, product.is_nan, ir_or(b, x.is_nan, y.is_nan));
    product.exponent = ir_binary_u32(b, IR_OP_IADD, ir_add(b, x.exponent, y.exponent), 1);
    return product;
}

/* The digits that the format keeps, rounded. `lost` more are dropped for a denormal. */
static wide_integer round_digits(const soft_unit *u, wide_integer digits, const layout *format,
                                 ir_ref lost, ir_ref goes_outwards)
{
    enum { ROUNDING_BITS = 2 };
    ir_builder *b = u->b;
    ir_ref count = ir_binary_u32(b, IR_OP_IADD, lost, 31 - format->exponent_shift - ROUNDING_BITS);
    digits = wide_shift_sticky(b, wide_resize(b, digits, format->words), count);
    /* What carries exactly when the two bits below the last digit call for it. */
    ir_ref is_odd = ir_field(b, IR_OP_UBFE, digits.words[0], ROUNDING_BITS, 1);
    ir_ref to_nearest = ir_binary_u32(b, IR_OP_IADD, is_odd, 1);
    ir_ref directed = ir_bit_as_word(b, goes_outwards, 3);
    wide_integer bias = wide_constant(b, digits.count, 0);
    bias.words[0] = ir_select(b, rounds(u, SOFT_ROUND_NEAREST), to_nearest, directed);
    digits = wide_add(b, IR_OP_IADD, digits, bias);
    digits.words[0] = ir_binary_u32(b, IR_OP_AND, digits.words[0], ~low_bits(ROUNDING_BITS));
    return wide_shift_sticky(b, digits, ir_u32(b, ROUNDING_BITS));
}

ir_ref soft_round(const soft_unit *u, soft_number x, soft_format to)
{
    ir_builder *b = u->b;
    const layout *format = &layouts[to];
    uint32_t top_field = low_bits(format->exponent_bits);
    uint64_t smallest = (uint64_t)1 << (format->exponent_shift + 32 * (format->words - 1));
    uint64_t infinity = top_field * smallest;
    x = soft_normalize(b, x);
    ir_ref goes_outwards = rounds(u, SOFT_ROUND_UP);
    goes_outwards = ir_select(b, x.is_negative, rounds(u, SOFT_ROUND_DOWN), goes_outwards);

    /* One less than the field, since the leading digit adds to it. */
    ir_ref field = ir_binary_u32(b, IR_OP_IADD, x.exponent, format->bias - 1);
    ir_ref lost = ir_binary(b, IR_OP_SMAX, ir_sub(b, IR_ZERO, field), IR_ZERO);
    field = ir_binary_u32(b, IR_OP_UMIN, ir_binary(b, IR_OP_SMAX, field, IR_ZERO), top_field);
    wide_integer bits = round_digits(u, x.digits, format, lost, goes_outwards);
    *top_word(&bits) =
        ir_add(b, *top_word(&bits), ir_binary_u32(b, IR_OP_SHL, field, format->exponent_shift));

    wide_integer limit = wide_constant(b, bits.count, infinity);
    ir_ref fits = ir_binary(b, IR_OP_ULT, *top_word(&bits), *top_word(&limit));
    fits = ir_and(b, fits, ir_not(b, x.is_infinite));
    ir_ref is_unbounded = ir_or(b, goes_outwards, rounds(u, SOFT_ROUND_NEAREST));
    is_unbounded = ir_or(b, is_unbounded, x.is_infinite);
    limit = wide_select(b, is_unbounded, limit, wide_constant(b, bits.count, infinity - 1));
    bits = wide_select(b, fits, bits, limit);
    if (u->flushes_outputs) {
        ir_ref is_denormal =
            ir_binary_u32(b, IR_OP_ULT, *top_word(&bits), 1u << format->exponent_shift);
        bits = wide_select(b, is_denormal, wide_constant(b, bits.count, 0), bits);
    }
    *top_word(&bits) = ir_or(
        b, *top_word(&bits),
        ir_bit_as_word(b, x.is_negative, 1u << (format->exponent_shift + format->exponent_bits)));
    return wide_join(
        b, wide_select(b, x.is_nan, wide_constant(b, bits.count, infinity + smallest / 2), bits));
}

static soft_number exact_result(const soft_unit *u, ir_op op, const ir_ref *operands)
{
    ir_builder *b = u->b;
    if (op == IR_OP_U_TO_F || op == IR_OP_S_TO_F)
        return soft_of_integer(b, operands[0], op == IR_OP_S_TO_F);
    soft_number x = soft_unpack(u, operands[0]);
    if (op == IR_OP_F_TO_F)
        return x;
    soft_number y = soft_unpack(u, operands[1]);
    if (op == IR_OP_FSUB)
        y.is_negative = ir_not(b, y.is_negative);
    if (op == IR_OP_FADD || op == IR_OP_FSUB)
        return soft_sum(u, x, y);
    x = soft_product(b, x, y);
    if (op == IR_OP_FMUL)
        return x;
    x = soft_normalize(b, x);
    return soft_sum(u, x, soft_unpack(u, operands[2]));
}

ir_ref soft_operation(const soft_unit *u, ir_op op, ir_type type, const ir_ref *operands)
{
    return soft_round(u, exact_result(u, op, operands), type == IR_B64 ? SOFT_DOUBLE : SOFT_SINGLE);
}
