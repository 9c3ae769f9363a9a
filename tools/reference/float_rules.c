#include "tools/reference/float_rules.h"

#include <math.h>

#include "portable/fused.h"

#define QUIET_BIT 51

static uint64_t double_bits(double value)
{
    return float_encode(FLOAT64, value, ROUND_NEAREST_EVEN);
}

float_rules rules_for(const wave *w, gcn_type type)
{
    unsigned width = type_width(type);
    /* gfx7 has halves only in conversions, which round as singles do and keep denormals. */
    bool gfx7_half = width == 16 && is_gfx7_op(w);
    unsigned shift = width == 32 || gfx7_half ? 0 : 2;
    float_format other = width == 16 ? FLOAT16 : FLOAT64;
    return (float_rules){.format = width == 32 ? FLOAT32 : other,
                         .rounding = (float_rounding)field(w->mode, MODE_ROUND + shift, 2),
                         .flush_inputs = !gfx7_half && !bit(w->mode, MODE_DENORM + shift),
                         .flush_outputs = !gfx7_half && !bit(w->mode, MODE_DENORM + shift + 1),
                         .ieee = bit(w->mode, MODE_IEEE),
                         .clamp_overflow = width == 16 && bit(w->mode, MODE_FP16_OVERFLOW)};
}

static uint64_t flush_denormal(float_format format, uint64_t bits)
{
    unsigned fraction_bits = (unsigned)format.fraction_bits;
    bool denormal = field(bits, fraction_bits, (unsigned)format.exponent_bits) == 0;
    return denormal ? bits & ~low_mask(fraction_bits) : bits;
}

double float_input(const float_rules *rules, uint64_t bits)
{
    return float_decode(rules->format,
                        rules->flush_inputs ? flush_denormal(rules->format, bits) : bits);
}

uint64_t float_output(const float_rules *rules, double value)
{
    if (rules->clamp_overflow && isfinite(value) && fabs(value) > float_largest(rules->format))
        value = copysign(float_largest(rules->format), value);
    uint64_t bits = float_encode(rules->format, value, rules->rounding);
    return rules->flush_outputs ? flush_denormal(rules->format, bits) : bits;
}

double float_round(const float_rules *rules, double value)
{
    return float_decode(rules->format, float_output(rules, value));
}

bool is_signalling(double value)
{
    return isnan(value) && !bit(double_bits(value), QUIET_BIT);
}

double quiet(double nan)
{
    return float_decode(FLOAT64, double_bits(nan) | 1ull << QUIET_BIT);
}

double default_nan(void)
{
    return quiet(-INFINITY);
}

static bool is_double(const float_rules *rules)
{
    return rules->format.fraction_bits == FLOAT64.fraction_bits;
}

double float_add(const float_rules *rules, double a, double b)
{
    double sum = a + b;
    if (is_double(rules) || !isfinite(sum))
        return sum;
    if (sum == 0 && rules->rounding == ROUND_DOWN)
        return signbit(a) || signbit(b) ? -0.0 : 0.0;
    /* Knuth's two-sum gives what the addition lost. */
    double b_part = sum - a;
    double lost = (a - (sum - b_part)) + (b - b_part);
    if (lost != 0 && !bit(double_bits(sum), 0))
        return nextafter(sum, copysign(INFINITY, lost));
    return sum;
}

double float_fma(const float_rules *rules, double a, double b, double c)
{
    /* A double holds the product of two singles exactly. */
    return is_double(rules) ? fused_64(a, b, c) : float_add(rules, a * b, c);
}

static double pick(const float_rules *rules, double a, double b, bool first_is_better)
{
    if (rules->ieee && is_signalling(a))
        return quiet(a);
    if (rules->ieee && is_signalling(b))
        return quiet(b);
    if (isnan(a))
        return b;
    return isnan(b) || first_is_better ? a : b;
}

static bool is_below(double a, double b)
{
    return a < b || (a == b && signbit(a) && !signbit(b));
}

double float_minimum(const float_rules *rules, double a, double b)
{
    return pick(rules, a, b, is_below(a, b));
}

double float_maximum(const float_rules *rules, double a, double b)
{
    return pick(rules, a, b, is_below(b, a));
}

int64_t float_to_integer(double value, unsigned width, bool is_signed)
{
    if (isnan(value))
        return 0;
    return saturate((int64_t)fmax(fmin(value, 0x1p40), -0x1p40), width, is_signed);
}

int64_t float_to_normalized(double value, unsigned width, bool is_signed)
{
    if (isnan(value))
        return 0;
    double one = (double)(low_mask(width) >> is_signed);
    return (int64_t)rint(fmax(fmin(value, 1), is_signed ? -1 : 0) * one);
}
