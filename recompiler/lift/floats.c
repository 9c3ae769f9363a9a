#include "recompiler/lift/floats.h"

#include <float.h>
#include <string.h>

ir_ref float_constant(ir_builder *b, ir_ref like, double value)
{
    if (float_is_double(b, like)) {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        return ir_constant(b, IR_B64, bits);
    }
    float single = (float)value;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    return ir_u32(b, bits);
}

bool float_match(const ir_builder *b, ir_ref x, float *value)
{
    uint32_t bits;
    if (!ir_match_u32(b, x, &bits) || (bits & INT32_MAX) > 0x7f800000)
        return false;
    memcpy(value, &bits, sizeof bits);
    return true;
}

ir_ref float_top_word(ir_builder *b, ir_ref x)
{
    return float_is_double(b, x) ? ir_high(b, x) : x;
}

ir_ref float_with_top_word(ir_builder *b, ir_ref x, ir_ref word)
{
    return float_is_double(b, x) ? ir_pack(b, ir_low(b, x), word) : word;
}

ir_ref float_exponent_field(ir_builder *b, ir_ref x)
{
    float_layout layout = float_layout_like(b, x);
    return ir_field(b, IR_OP_UBFE, float_top_word(b, x), layout.exponent_shift,
                    layout.exponent_bits);
}

ir_ref float_clamp(ir_builder *b, ir_ref x, double low, double high)
{
    ir_ref floor = float_constant(b, x, low);
    return ir_ternary(b, IR_OP_FCLAMP, x, floor, float_constant(b, x, high));
}

ir_ref float_flush_below(ir_builder *b, ir_ref x, double smallest)
{
    ir_ref magnitude = int_mask(b, x, INT32_MAX);
    ir_ref tiny = float_with(b, IR_OP_ULT, magnitude, smallest);
    return ir_select(b, tiny, int_mask(b, x, 0x80000000), x);
}

ir_ref float_either_is_nan(ir_builder *b, ir_ref x, ir_ref y)
{
    ir_ref first = float_is_nan(b, x);
    return ir_or(b, first, float_is_nan(b, y));
}

/* The exponent must be that of a normal number. */
static ir_ref power_of_two(ir_builder *b, ir_ref like, ir_ref exponent)
{
    float_layout layout = float_layout_like(b, like);
    ir_ref field = ir_binary_u32(b, IR_OP_IADD, exponent, layout.bias);
    ir_ref word = ir_binary_u32(b, IR_OP_SHL, field, layout.exponent_shift);
    return float_is_double(b, like) ? ir_pack(b, IR_ZERO, word) : word;
}

static bool is_normal_exponent(const ir_builder *b, ir_ref exponent, uint32_t bias)
{
    uint32_t known;
    if (ir_match_u32(b, exponent, &known))
        return known + bias - 1 < 2 * bias;
    return ir_at(b->fn, exponent)->max <= bias;
}

/* 2^exponent where one float is known to hold it, or else IR_NONE. */
static ir_ref single_factor(ir_builder *b, ir_ref like, ir_ref exponent)
{
    uint32_t bias = float_layout_like(b, like).bias;
    if (is_normal_exponent(b, exponent, bias))
        return power_of_two(b, like, exponent);

    ir_inst choice = *ir_at(b->fn, exponent);
    if (choice.op != IR_OP_SELECT || !is_normal_exponent(b, choice.arg[1], bias) ||
        !is_normal_exponent(b, choice.arg[2], bias))
        return IR_NONE;
    ir_ref if_true = power_of_two(b, like, choice.arg[1]);
    return ir_select(b, choice.arg[0], if_true, power_of_two(b, like, choice.arg[2]));
}

/* SPIR-V's Ldexp is undefined for large exponents and on overflow. Three factors span any result.
 * The largest step comes last, so that an earlier one rounds only what ends up as zero. */
ir_ref float_scale(ir_builder *b, gcn_type type, ir_ref x, ir_ref exponent)
{
    ir_ref factors[3] = {single_factor(b, x, exponent)};
    if (factors[0] != IR_NONE)
        return ir_binary(b, IR_OP_FMUL, x, factors[0]);

    int32_t bias = (int32_t)float_layout_like(b, x).bias;
    unsigned count = type == GCN_TYPE_F16 ? 1 : 3;
    for (unsigned i = 0; i < count; i++) {
        ir_ref step = int_clamp(b, exponent, 1 - bias, bias);
        factors[i] = power_of_two(b, x, step);
        exponent = ir_sub(b, exponent, step);
    }
    while (count > 0)
        x = ir_binary(b, IR_OP_FMUL, x, factors[--count]);
    return x;
}

enum { DENORMAL_SHIFT = 64 };

/* Shifts a denormal into the normal range. `shifted` says whether it did. */
static ir_ref normalize(ir_builder *b, ir_ref x, bool keeps_denormals, ir_ref *shifted)
{
    *shifted = IR_FALSE;
    if (!keeps_denormals)
        return x;
    *shifted = float_with(b, IR_OP_FLT, float_abs(b, x), float_is_double(b, x) ? DBL_MIN : FLT_MIN);
    return ir_select(b, *shifted, float_with(b, IR_OP_FMUL, x, 0x1p64), x);
}

static ir_ref is_normal(ir_builder *b, ir_ref x)
{
    ir_ref above_zero = ir_binary_u32(b, IR_OP_ISUB, float_exponent_field(b, x), 1);
    return ir_binary_u32(b, IR_OP_ULT, above_zero, 2 * float_layout_like(b, x).bias);
}

ir_ref float_mantissa(ir_builder *b, ir_ref x, bool keeps_denormals)
{
    float_layout layout = float_layout_like(b, x);
    ir_ref shifted;
    x = normalize(b, x, keeps_denormals, &shifted);
    ir_ref word = float_top_word(b, x);
    ir_ref mantissa = ir_insert_field(b, word, ir_u32(b, layout.bias - 1), layout.exponent_shift,
                                      layout.exponent_bits);
    return float_with_top_word(b, x, ir_select(b, is_normal(b, x), mantissa, word));
}

ir_ref float_exponent(ir_builder *b, ir_ref x, bool keeps_denormals)
{
    uint32_t of_half = float_layout_like(b, x).bias - 1;
    ir_ref shifted;
    x = normalize(b, x, keeps_denormals, &shifted);
    ir_ref excess = int_constant_if(b, shifted, of_half + DENORMAL_SHIFT, ir_u32(b, of_half));
    ir_ref exponent = ir_sub(b, float_exponent_field(b, x), excess);
    return ir_select(b, is_normal(b, x), exponent, IR_ZERO);
}
