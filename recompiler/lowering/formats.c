#include "recompiler/lowering/formats.h"

#include "recompiler/descriptors/descriptor.h"
#include "recompiler/support/bits.h"

enum {
    SIGNED = 1 << GCNSPV_NUMBER_SNORM | 1 << GCNSPV_NUMBER_SSCALED | 1 << GCNSPV_NUMBER_SINT |
             1 << GCNSPV_NUMBER_SNORM_OGL,
    INTEGER = 1 << GCNSPV_NUMBER_UINT | 1 << GCNSPV_NUMBER_SINT,
    NORMALIZED = 1 << GCNSPV_NUMBER_UNORM | 1 << GCNSPV_NUMBER_SNORM | 1 << GCNSPV_NUMBER_SNORM_OGL
};

/* Of f32. The smaller floats all have 5 bits of exponent, and only a half has a sign. */
enum { MANTISSA_BITS = 23, BIAS = 127, SMALL_EXPONENT_BITS = 5, SMALL_BIAS = 15 };
#define FLOAT_HALF 0x3f000000u
#define FLOAT_ONE 0x3f800000u
#define FLOAT_MINUS_ONE 0xbf800000u
#define FLOAT_INFINITY 0x7f800000u
#define HALF_ONE 0x3c00u

static ir_ref is_among(ir_builder *b, const channel_format *format, uint32_t numbers)
{
    uint32_t number = 0;
    if (ir_match_u32(b, format->number, &number))
        return numbers >> number & 1 ? IR_TRUE : IR_FALSE;
    ir_ref bit = ir_binary(b, IR_OP_SHR, ir_u32(b, numbers), format->number);
    return ir_binary_u32(b, IR_OP_IEQ, ir_binary_u32(b, IR_OP_AND, bit, 1), 1);
}

static ir_ref has_width(ir_builder *b, const channel_format *format, uint32_t width)
{
    return ir_binary_u32(b, IR_OP_IEQ, format->width, width);
}

static ir_ref subtract_from(ir_builder *b, uint32_t constant, ir_ref x)
{
    return ir_sub(b, ir_u32(b, constant), x);
}

static ir_ref shifted(ir_builder *b, uint32_t constant, ir_ref count)
{
    return ir_binary(b, IR_OP_SHL, ir_u32(b, constant), count);
}

static ir_ref ones(ir_builder *b, ir_ref count)
{
    return ir_ternary(b, IR_OP_UBFE, ir_u32(b, UINT32_MAX), IR_ZERO, count);
}

/* The bits below the sign. */
static ir_ref magnitude_bits(ir_builder *b, const channel_format *format, ir_ref is_signed)
{
    return ir_sub(b, format->width, ir_bit_as_word(b, is_signed, 1));
}

static ir_ref small_mantissa_bits(ir_builder *b, ir_ref width)
{
    ir_ref bits = ir_binary_u32(b, IR_OP_UMIN, width, 15);
    bits = ir_binary_u32(b, IR_OP_UMAX, bits, SMALL_EXPONENT_BITS + 1);
    return ir_binary_u32(b, IR_OP_ISUB, bits, SMALL_EXPONENT_BITS);
}

/* Rounds to nearest even in integers, since a host may round its own halves either way. */
static ir_ref to_small_float(ir_builder *b, ir_ref value, ir_ref width)
{
    ir_ref mantissa = small_mantissa_bits(b, width);
    ir_ref dropped = subtract_from(b, MANTISSA_BITS, mantissa);
    ir_ref size = ir_binary_u32(b, IR_OP_AND, value, INT32_MAX);
    ir_ref rebased = ir_binary_u32(b, IR_OP_ISUB, size, (BIAS - SMALL_BIAS) << MANTISSA_BITS);
    ir_ref odd = ir_ternary(b, IR_OP_UBFE, rebased, dropped, ir_u32(b, 1));
    ir_ref bits = ir_add(b, rebased, ones(b, ir_binary_u32(b, IR_OP_ISUB, dropped, 1)));
    ir_ref infinity = shifted(b, 31, mantissa);
    bits =
        ir_binary(b, IR_OP_UMIN, ir_binary(b, IR_OP_SHR, ir_add(b, bits, odd), dropped), infinity);

    /* Adding a power of two whose last place is the smallest denormal rounds to that. */
    ir_ref exponent = ir_binary_u32(b, IR_OP_IADD, dropped, BIAS - SMALL_BIAS + 1);
    ir_ref power = ir_binary_u32(b, IR_OP_SHL, exponent, MANTISSA_BITS);
    ir_ref denormal = ir_sub(b, ir_binary(b, IR_OP_FADD, size, power), power);
    ir_ref is_tiny = ir_binary_u32(b, IR_OP_ULT, size, (BIAS - SMALL_BIAS + 1) << MANTISSA_BITS);
    bits = ir_select(b, is_tiny, denormal, bits);

    ir_ref has_sign = ir_binary_u32(b, IR_OP_IEQ, width, 16);
    ir_ref is_negative = ir_binary(b, IR_OP_SLT, value, IR_ZERO);
    bits = ir_select(b, ir_and(b, is_negative, ir_not(b, has_sign)), IR_ZERO, bits);
    ir_ref quiet = ir_or(b, infinity, ir_binary_u32(b, IR_OP_SHR, infinity, 1));
    ir_ref is_nan = ir_binary(b, IR_OP_ULT, ir_u32(b, FLOAT_INFINITY), size);
    bits = ir_select(b, is_nan, quiet, bits);
    ir_ref sign = ir_binary_u32(b, IR_OP_AND, ir_binary_u32(b, IR_OP_SHR, value, 16), 0x8000);
    return ir_or(b, bits, ir_select(b, has_sign, sign, IR_ZERO));
}

static ir_ref from_half(ir_builder *b, ir_ref half)
{
    return ir_with_imm(b, IR_OP_UNPACK_HALF, IR_B32, half, 0);
}

/* By n, two floats: x times the first is exact, and that times the second rounds as x / (2^n - 1)
 * should, for every x up to 2^n. Their product is not too small, so the largest x gives 1 where
 * floats are truncated too. A search found them, and none for 15 or 16 bits. */
static const struct step_factors {
    uint32_t exact;
    uint32_t rounding;
} step_factors[] = {[1] = {FLOAT_ONE, 0x3f800000u},   [2] = {FLOAT_ONE, 0x3eaaaaabu},
                    [3] = {0x40400000u, 0x3d430c31u}, [4] = {0x40400000u, 0x3cb60b61u},
                    [5] = {0x43470000u, 0x3929f99cu}, [6] = {0x40a00000u, 0x3b500d01u},
                    [7] = {0x44a16000u, 0x36cca763u}, [8] = {0x40400000u, 0x3aab5601u},
                    [9] = {0x4496e000u, 0x35d99c87u}, [10] = {0x465d2400u, 0x33945272u},
                    [11] = {0x45900800u, 0x33e39e09u}};

static ir_ref times(ir_builder *b, ir_ref x, uint32_t factor)
{
    return factor == FLOAT_ONE ? x : ir_binary_u32(b, IR_OP_FMUL, x, factor);
}

static ir_ref divide_by_known_steps(ir_builder *b, ir_ref x, uint32_t n)
{
    if (n < COUNT_OF(step_factors))
        return times(b, times(b, x, step_factors[n].exact), step_factors[n].rounding);
    uint32_t steps = low_bits(n);
    uint32_t small =
        ((BIAS - 2 * n) << MANTISSA_BITS) + (steps / 2 + (1u << MANTISSA_BITS)) / steps;
    ir_ref first = times(b, x, (BIAS - n) << MANTISSA_BITS);
    return ir_fadd(b, first, times(b, x, small));
}

/* x / (2^n - 1) as x / 2^n + x / (2^n * (2^n - 1)). The first term is exact and the second is
 * small, so this rounds as a division should, which Vulkan's need not. */
static ir_ref divide_by_steps(ir_builder *b, ir_ref x, ir_ref n)
{
    uint32_t known = 0;
    n = ir_binary_u32(b, IR_OP_UMAX, ir_binary_u32(b, IR_OP_UMIN, n, 16), 1);
    if (ir_match_u32(b, n, &known))
        return divide_by_known_steps(b, x, known);
    ir_ref steps = ones(b, n);
    ir_ref exponent = subtract_from(b, BIAS, n);
    ir_ref large = ir_binary_u32(b, IR_OP_SHL, exponent, MANTISSA_BITS);
    ir_ref small = ir_binary_u32(b, IR_OP_SHL, ir_sub(b, exponent, n), MANTISSA_BITS);
    ir_ref half = ir_binary_u32(b, IR_OP_SHR, steps, 1);
    ir_ref rounded = ir_binary_u32(b, IR_OP_IADD, half, 1u << MANTISSA_BITS);
    small = ir_add(b, small, ir_binary(b, IR_OP_UDIV, rounded, steps));
    ir_ref first = ir_binary(b, IR_OP_FMUL, x, large);
    return ir_binary(b, IR_OP_FADD, first, ir_binary(b, IR_OP_FMUL, x, small));
}

static ir_ref fixed_to_float(ir_builder *b, const channel_format *format, ir_ref integer)
{
    ir_ref is_snorm = is_among(b, format, 1 << GCNSPV_NUMBER_SNORM);
    ir_ref is_odd = is_among(b, format, 1 << GCNSPV_NUMBER_SNORM_OGL);
    if (is_odd != IR_FALSE) {
        ir_ref odd = ir_binary_u32(b, IR_OP_OR, ir_binary_u32(b, IR_OP_SHL, integer, 1), 1);
        integer = ir_select(b, is_odd, odd, integer);
    }
    ir_ref value = ir_unary(b, IR_OP_S_TO_F, integer);
    ir_ref is_normalized = is_among(b, format, NORMALIZED);
    if (is_normalized == IR_FALSE)
        return value;
    ir_ref fraction = divide_by_steps(b, value, magnitude_bits(b, format, is_snorm));
    if (is_snorm != IR_FALSE)
        fraction = ir_select(b, is_snorm, ir_binary_u32(b, IR_OP_FMAX, fraction, FLOAT_MINUS_ONE),
                             fraction);
    return ir_select(b, is_normalized, fraction, value);
}

/* A channel of 32 bits is converted only to or from a half. */
ir_ref unpack_channel(ir_builder *b, const channel_format *format, ir_ref bits)
{
    ir_ref is_whole = has_width(b, format, 32);
    if (is_whole == IR_TRUE && !format->d16)
        return bits;
    ir_ref is_signed = is_among(b, format, SIGNED);
    ir_ref integer = bits;
    if (is_signed != IR_FALSE)
        integer =
            ir_select(b, is_signed, ir_ternary(b, IR_OP_SBFE, bits, IR_ZERO, format->width), bits);
    ir_ref is_integer = is_among(b, format, INTEGER);
    if (is_integer == IR_TRUE)
        return integer;

    ir_ref is_float = is_among(b, format, 1 << GCNSPV_NUMBER_FLOAT);
    ir_ref value = is_float == IR_TRUE ? bits : fixed_to_float(b, format, integer);
    if (is_float != IR_FALSE) {
        ir_ref missing = subtract_from(b, 10, small_mantissa_bits(b, format->width));
        value = ir_select(b, is_float, from_half(b, ir_binary(b, IR_OP_SHL, bits, missing)), value);
    }
    value = ir_select(b, is_whole, bits, value);
    if (format->d16) {
        ir_ref is_half = ir_and(b, is_float, has_width(b, format, 16));
        value = ir_select(b, is_half, bits, to_small_float(b, value, ir_u32(b, 16)));
    }
    return ir_select(b, is_integer, integer, value);
}

static ir_ref saturate(ir_builder *b, const channel_format *format, ir_ref value, ir_ref is_signed)
{
    ir_ref top = ones(b, magnitude_bits(b, format, is_signed));
    ir_ref extended = format->d16 ? ir_field(b, IR_OP_SBFE, value, 0, 16) : value;
    ir_ref below = ir_binary(b, IR_OP_SMIN, extended, top);
    ir_ref within = ir_binary(b, IR_OP_SMAX, below, ir_not(b, top));
    return ir_select(b, is_signed, within, ir_binary(b, IR_OP_UMIN, value, top));
}

static ir_ref count_if(ir_builder *b, ir_ref condition)
{
    return ir_bit_as_word(b, condition, 1);
}

/* x * (2^n - 1), for x within -1..1, rounded once. x * 2^n is exact, and so is how far that lies
 * from its nearest integer, which tells whether taking x away leads to the next one. */
static ir_ref multiply_by_steps(ir_builder *b, ir_ref x, ir_ref n, ir_ref is_signed)
{
    ir_ref power =
        ir_binary_u32(b, IR_OP_SHL, ir_binary_u32(b, IR_OP_IADD, n, BIAS), MANTISSA_BITS);
    ir_ref scaled = ir_binary(b, IR_OP_FMUL, x, power);
    ir_ref nearest = ir_unary(b, IR_OP_FROUND_EVEN, scaled);
    ir_ref rest = ir_binary(b, IR_OP_FSUB, scaled, nearest);
    ir_ref falls = ir_binary(b, IR_OP_FLT, ir_binary_u32(b, IR_OP_FADD, rest, FLOAT_HALF), x);
    ir_ref rises = ir_binary(b, IR_OP_FLT, x, ir_binary_u32(b, IR_OP_FSUB, rest, FLOAT_HALF));
    ir_ref result = ir_unary(b, IR_OP_F_TO_S, nearest);
    result = ir_sub(b, result, count_if(b, falls));
    return ir_add(b, result, count_if(b, ir_and(b, is_signed, rises)));
}

static ir_ref float_to_fixed(ir_builder *b, const channel_format *format, ir_ref value,
                             ir_ref is_signed)
{
    ir_ref is_normalized = is_among(b, format, NORMALIZED);
    ir_ref bits = magnitude_bits(b, format, is_signed);
    ir_ref steps = ones(b, bits);
    ir_ref highest = ir_select(b, is_normalized, ir_u32(b, 1), steps);
    ir_ref lowest = ir_not(b, ir_select(b, is_normalized, IR_ZERO, steps));
    lowest = ir_unary(b, IR_OP_S_TO_F, ir_select(b, is_signed, lowest, IR_ZERO));
    /* FMAX turns NaN into the lowest value, which is right only where that is 0. */
    value = ir_select(b, ir_and(b, is_signed, ir_unary(b, IR_OP_FIS_NAN, value)), IR_ZERO, value);
    value = ir_binary(b, IR_OP_FMAX, value, lowest);
    value = ir_binary(b, IR_OP_FMIN, value, ir_unary(b, IR_OP_S_TO_F, highest));
    ir_ref rounded = ir_unary(b, IR_OP_F_TO_S, ir_unary(b, IR_OP_FROUND_EVEN, value));
    ir_ref is_unscaled = ir_binary(b, IR_OP_IEQ, highest, steps);
    return ir_select(b, is_unscaled, rounded, multiply_by_steps(b, value, bits, is_signed));
}

ir_ref pack_channel(ir_builder *b, const channel_format *format, ir_ref value)
{
    ir_ref is_whole = has_width(b, format, 32);
    if (is_whole == IR_TRUE && !format->d16)
        return value;
    ir_ref is_signed = is_among(b, format, SIGNED);
    ir_ref is_integer = is_among(b, format, INTEGER);
    ir_ref integer = is_integer == IR_FALSE ? value : saturate(b, format, value, is_signed);
    if (is_integer == IR_TRUE)
        return integer;

    ir_ref real = format->d16 ? from_half(b, value) : value;
    ir_ref is_float = is_among(b, format, 1 << GCNSPV_NUMBER_FLOAT);
    ir_ref bits = is_float == IR_TRUE ? value : float_to_fixed(b, format, real, is_signed);
    if (is_float != IR_FALSE) {
        ir_ref is_half = format->d16 ? has_width(b, format, 16) : IR_FALSE;
        ir_ref small = ir_select(b, is_half, value, to_small_float(b, real, format->width));
        bits = ir_select(b, is_float, small, bits);
    }
    return ir_select(b, is_integer, integer, ir_select(b, is_whole, real, bits));
}

ir_ref channel_one(ir_builder *b, const channel_format *format)
{
    ir_ref is_integer = is_among(b, format, INTEGER);
    ir_ref one = ir_u32(b, 1);
    return ir_select(b, is_integer, one, ir_u32(b, format->d16 ? HALF_ONE : FLOAT_ONE));
}

static channel_format as_values(ir_builder *b, known_channel format)
{
    ir_ref number = ir_u32(b, format.number);
    return (channel_format){number, ir_u32(b, format.width), format.d16};
}

static bool is_known_among(known_channel format, uint32_t numbers)
{
    return numbers >> format.number & 1;
}

static ir_ref known_field(ir_builder *b, ir_ref word, uint32_t first, uint32_t width,
                          bool is_signed)
{
    if (first + width == 32)
        return first ? ir_binary_u32(b, is_signed ? IR_OP_SAR : IR_OP_SHR, word, first) : word;
    if (!first && !is_signed)
        return ir_binary_u32(b, IR_OP_AND, word, low_bits(width));
    return ir_field(b, is_signed ? IR_OP_SBFE : IR_OP_UBFE, word, first, width);
}

ir_ref unpack_known(ir_builder *b, known_channel format, ir_ref word, uint32_t first_bit)
{
    bool is_float = format.number == GCNSPV_NUMBER_FLOAT;
    if (format.width == 32 && !format.d16)
        return word;
    if (is_float && format.width == 16 && !format.d16)
        return ir_with_imm(b, IR_OP_UNPACK_HALF, IR_B32, word, first_bit / 16);
    if (is_float || format.d16 || format.number == GCNSPV_NUMBER_SNORM_OGL) {
        channel_format values = as_values(b, format);
        return unpack_channel(b, &values, known_field(b, word, first_bit, format.width, false));
    }
    bool is_signed = is_known_among(format, SIGNED);
    ir_ref value = known_field(b, word, first_bit, format.width, is_signed);
    if (is_known_among(format, INTEGER))
        return value;
    value = ir_unary(b, IR_OP_S_TO_F, value);
    if (!is_known_among(format, NORMALIZED))
        return value;
    value = divide_by_known_steps(b, value, format.width - is_signed);
    return is_signed ? ir_binary_u32(b, IR_OP_FMAX, value, FLOAT_MINUS_ONE) : value;
}

ir_ref pack_known(ir_builder *b, known_channel format, ir_ref value)
{
    if (format.width == 32 && !format.d16)
        return value;
    if (format.number == GCNSPV_NUMBER_UINT)
        return ir_binary_u32(b, IR_OP_UMIN, value, low_bits(format.width));
    channel_format values = as_values(b, format);
    return pack_channel(b, &values, value);
}

ir_ref known_one(ir_builder *b, known_channel format)
{
    return ir_u32(b, is_known_among(format, INTEGER) ? 1 : format.d16 ? HALF_ONE : FLOAT_ONE);
}
