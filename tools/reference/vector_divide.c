/* The helpers of exact division and of range reduction.
 *
 * The manuals' pseudocode for division doesn't give a quotient when it is taken literally. Each
 * departure from it is one that the compilers' sequence needs to divide as IEEE 754 does. */
#include "tools/reference/vector.h"

#include <math.h>

static int exponent_field(float_format format, const source *value)
{
    return (int)field(value->bits, (unsigned)format.fraction_bits, (unsigned)format.exponent_bits);
}

static int exponent_gap(const operation *o)
{
    return exponent_field(o->rules.format, &o->src[2]) -
           exponent_field(o->rules.format, &o->src[1]);
}

static int scale_step(const operation *o)
{
    return o->width == 64 ? 128 : 64;
}

/* The power of two that v_div_scale applies. The flag says that only one of the numerator and the
 * denominator is scaled, so that the quotient is too. */
static int choose_scale(operation *o, double value, double denominator, double numerator)
{
    float_format format = o->rules.format;
    double normal = float_smallest_normal(format);
    int step = scale_step(o);
    bool tiny_quotient = fabs(numerator / denominator) < normal;
    if (exponent_gap(o) >= (o->width == 64 ? 768 : 96)) {
        o->flag = true;
        return value == denominator ? step : 0;
    }
    if (fabs(denominator) < normal)
        return step;
    o->flag = tiny_quotient;
    /* The manuals scale this denominator up, which would overflow. */
    if (fabs(1 / denominator) < normal)
        return !tiny_quotient || value == denominator ? -step : 0;
    if (tiny_quotient)
        return value == numerator ? step : 0;
    return exponent_field(format, &o->src[2]) <= (o->width == 64 ? 53 : 23) ? step : 0;
}

static bool scale_for_division(operation *o)
{
    double value = o->src[0].real;
    double denominator = o->src[1].real;
    double numerator = o->src[2].real;
    if (numerator == 0 || denominator == 0)
        return give_real(o, default_nan());
    return give_computed(o, ldexp(value, choose_scale(o, value, denominator, numerator)));
}

/* Undoes v_div_scale. The manuals always scale up, by half the step, but the quotient in src[2] was
 * made smaller only if it is large. */
static bool fma_and_scale(operation *o)
{
    double a = o->src[0].real;
    double b = o->src[1].real;
    double c = o->src[2].real;
    if (!bit(read_operand(o->w, GCN_VCC_LO, GCN_TYPE_MASK, 0), o->lane))
        return give_computed(o, float_fma(&o->rules, a, b, c));
    int power = fabs(c) >= 2 ? scale_step(o) : -scale_step(o);
    if (o->width == 64)
        return give_computed(o, (double)ldexpl(fmal(a, b, c), power));
    return give_computed(o, ldexp(float_fma(&o->rules, a, b, c), power));
}

static double fix_up(const operation *o)
{
    double quotient = o->src[0].real;
    double denominator = o->src[1].real;
    double numerator = o->src[2].real;
    if (isnan(numerator) || isnan(denominator))
        return quiet(isnan(numerator) ? numerator : denominator);
    if ((numerator == 0 && denominator == 0) || (isinf(numerator) && isinf(denominator)))
        return default_nan();
    double sign = !signbit(numerator) == !signbit(denominator) ? 1 : -1;
    if (denominator == 0 || isinf(numerator))
        return copysign(INFINITY, sign);
    if (numerator == 0 || isinf(denominator) || exponent_gap(o) < (o->width == 64 ? -1075 : -150))
        return copysign(0, sign);
    /* The manuals test the denominator for this overflow, which can't be infinite here. */
    if (isnan(quotient) && o->width != 16)
        return copysign(INFINITY, sign);
    return copysign(quotient, sign);
}

/* The first 1201 bits of 2/pi. */
static const uint64_t two_over_pi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

static double segment_of_two_over_pi(const operation *o)
{
    int exponent = exponent_field(FLOAT64, &o->src[0]);
    int shift = 53 * (int)(o->src[1].bits % 32) + (exponent > 1077 ? exponent - 1077 : 0);
    int power = -53 - shift + (exponent >= 1968 ? 128 : 0);
    uint64_t segment = 0;
    for (unsigned at = (unsigned)shift; at < (unsigned)shift + 53; at++) {
        bool known = at / 64 < sizeof two_over_pi / sizeof *two_over_pi;
        segment = segment << 1 | (known && bit(two_over_pi[at / 64], 63 - at % 64));
    }
    /* Drops the bits below the smallest denormal, since the rounding is towards zero. */
    segment &= ~low_mask((unsigned)larger(-1074 - power, 0));
    return ldexp((double)segment, power);
}

bool division_operation(operation *o)
{
    switch (o->op) {
    case GCN_OP_V_DIV_SCALE_F32:
    case GCN_OP_V_DIV_SCALE_F64: return scale_for_division(o);
    case GCN_OP_V_DIV_FMAS_F32:
    case GCN_OP_V_DIV_FMAS_F64: return fma_and_scale(o);
    case GCN_OP_V_DIV_FIXUP_F16:
    case GCN_OP_V_DIV_FIXUP_F32:
    case GCN_OP_V_DIV_FIXUP_F64: return give_real(o, fix_up(o));
    case GCN_OP_V_TRIG_PREOP_F64: return give_real(o, segment_of_two_over_pi(o));
    default: return false;
    }
}
