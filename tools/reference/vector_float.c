/* Floating-point operations. One case serves every width. Approximations, such as v_rcp and v_sin,
 * give the host's correctly rounded or nearly so value. */
#include "tools/reference/vector.h"

#include <math.h>

#define TWO_PI 6.283185307179586

denormal_habit denormal_habit_of(const wave *w, gcn_type type)
{
    switch ((gcn_op)w->inst.op) {
    case GCN_OP_V_MAD_MIX_F32:
    case GCN_OP_V_MAD_MIXLO_F16:
    case GCN_OP_V_MAD_MIXHI_F16:
        return type == GCN_TYPE_F32 ? DENORMALS_FLUSHED : DENORMALS_BY_MODE;
    case GCN_OP_V_MAD_F16:
    case GCN_OP_V_MAD_F32:
    case GCN_OP_V_MAC_F32:
    case GCN_OP_V_MADMK_F32:
    case GCN_OP_V_MADAK_F32:
    case GCN_OP_V_MAD_LEGACY_F32:
    case GCN_OP_V_MAC_LEGACY_F32:
    case GCN_OP_V_EXP_F32:
    case GCN_OP_V_EXP_LEGACY_F32:
    case GCN_OP_V_LOG_F32:
    case GCN_OP_V_LOG_CLAMP_F32:
    case GCN_OP_V_LOG_LEGACY_F32:
    case GCN_OP_V_RCP_F32:
    case GCN_OP_V_RCP_IFLAG_F32:
    case GCN_OP_V_RCP_CLAMP_F32:
    case GCN_OP_V_RCP_LEGACY_F32:
    case GCN_OP_V_RSQ_F32:
    case GCN_OP_V_RSQ_CLAMP_F32:
    case GCN_OP_V_RSQ_LEGACY_F32:
    case GCN_OP_V_SQRT_F32: return DENORMALS_FLUSHED;
    case GCN_OP_V_MIN_F32:
    case GCN_OP_V_MAX_F32:
    case GCN_OP_V_MIN_F64:
    case GCN_OP_V_MAX_F64:
    case GCN_OP_V_MIN3_F32:
    case GCN_OP_V_MAX3_F32:
    case GCN_OP_V_MED3_F32: return is_gfx7(w) ? DENORMALS_KEPT : DENORMALS_BY_MODE;
    default: return DENORMALS_BY_MODE;
    }
}

static double legacy_product(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static bool unfused_add(operation *o, double product)
{
    return give_computed(o, float_add(&o->rules, float_round(&o->rules, product), o->src[2].real));
}

static bool multiply_for_lighting(operation *o, double a, double b, double c)
{
    double lowest = -float_largest(FLOAT32);
    return give_computed(o, b > lowest && c > 0 ? legacy_product(a, b) : lowest);
}

/* A single's fused multiply-add, whatever the widths of the operands. */
static bool mixed_fma(operation *o, double a, double b, double c)
{
    float_rules single = rules_for(o->w, GCN_TYPE_F32);
    return give_computed(o, float_round(&single, float_fma(&single, a, b, c)));
}

static bool mixed_mad(operation *o, double a, double b, double c)
{
    float_rules single = rules_for(o->w, GCN_TYPE_F32);
    single.flush_outputs = true;
    return give_computed(o,
                         float_round(&single, float_add(&single, float_round(&single, a * b), c)));
}

static bool arithmetic(operation *o)
{
    const float_rules *rules = &o->rules;
    double a = o->src[0].real;
    double b = o->src[1].real;
    double c = o->src[2].real;
    switch (o->op) {
    case GCN_OP_V_ADD_F16:
    case GCN_OP_V_PK_ADD_F16:
    case GCN_OP_V_ADD_F32:
    case GCN_OP_V_ADD_F64: return give_computed(o, float_add(rules, a, b));
    case GCN_OP_V_SUB_F16:
    case GCN_OP_V_SUB_F32: return give_computed(o, float_add(rules, a, -b));
    case GCN_OP_V_SUBREV_F16:
    case GCN_OP_V_SUBREV_F32: return give_computed(o, float_add(rules, b, -a));
    case GCN_OP_V_MUL_F16:
    case GCN_OP_V_PK_MUL_F16:
    case GCN_OP_V_MUL_F32:
    case GCN_OP_V_MUL_F64: return give_computed(o, a * b);
    case GCN_OP_V_MUL_LEGACY_F32: return give_computed(o, legacy_product(a, b));
    case GCN_OP_V_MULLIT_F32: return multiply_for_lighting(o, a, b, c);
    case GCN_OP_V_MAD_MIX_F32:
    case GCN_OP_V_MAD_MIXLO_F16:
    case GCN_OP_V_MAD_MIXHI_F16: return mixed_mad(o, a, b, c);
    case GCN_OP_V_MAD_F16:
    case GCN_OP_V_MAD_F32:
    case GCN_OP_V_MAC_F32:
    case GCN_OP_V_MADMK_F32:
    case GCN_OP_V_MADAK_F32: return unfused_add(o, a * b);
    case GCN_OP_V_MAD_LEGACY_F32:
    case GCN_OP_V_MAC_LEGACY_F32: return unfused_add(o, legacy_product(a, b));
    case GCN_OP_V_FMA_LEGACY_F32:
    case GCN_OP_V_FMAC_LEGACY_F32:
        return give_computed(o, float_add(rules, legacy_product(a, b), c));
    case GCN_OP_V_FMA_F16:
    case GCN_OP_V_FMAC_F16:
    case GCN_OP_V_FMAMK_F16:
    case GCN_OP_V_FMAAK_F16:
    case GCN_OP_V_PK_FMA_F16:
    case GCN_OP_V_PK_FMAC_F16:
    case GCN_OP_V_FMA_F32:
    case GCN_OP_V_FMAC_F32:
    case GCN_OP_V_FMAMK_F32:
    case GCN_OP_V_FMAAK_F32:
    case GCN_OP_V_FMA_F64: return give_computed(o, float_fma(rules, a, b, c));
    case GCN_OP_V_FMA_MIX_F32:
    case GCN_OP_V_FMA_MIXLO_F16:
    case GCN_OP_V_FMA_MIXHI_F16: return mixed_fma(o, a, b, c);
    case GCN_OP_V_DOT2_F32_F16:
    case GCN_OP_V_DOT2C_F32_F16:
        return give_computed(
            o, float_add(rules, float_fma(rules, a, b, o->high[0].real * o->high[1].real), c));
    default: return false;
    }
}

static double minimum3(const float_rules *rules, double a, double b, double c)
{
    return float_minimum(rules, float_minimum(rules, a, b), c);
}

static double maximum3(const float_rules *rules, double a, double b, double c)
{
    return float_maximum(rules, float_maximum(rules, a, b), c);
}

static double median(const float_rules *rules, double a, double b, double c)
{
    if (isnan(a) || isnan(b) || isnan(c))
        return minimum3(rules, a, b, c);
    double largest = maximum3(rules, a, b, c);
    if (largest == a)
        return float_maximum(rules, b, c);
    return float_maximum(rules, a, largest == b ? c : b);
}

typedef struct cube_face {
    double id, s, t, major;
} cube_face;

static cube_face face_of(double x, double y, double z)
{
    if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y))
        return z < 0 ? (cube_face){5, -x, -y, z} : (cube_face){4, x, -y, z};
    if (fabs(y) >= fabs(x))
        return y < 0 ? (cube_face){3, x, -z, y} : (cube_face){2, x, z, y};
    return x < 0 ? (cube_face){1, z, -y, x} : (cube_face){0, -z, -y, x};
}

static bool selection(operation *o)
{
    const float_rules *rules = &o->rules;
    double a = o->src[0].real;
    double b = o->src[1].real;
    double c = o->src[2].real;
    switch (o->op) {
    case GCN_OP_V_MIN_F16:
    case GCN_OP_V_PK_MIN_F16:
    case GCN_OP_V_MIN_F32:
    case GCN_OP_V_MIN_F64: return give_real(o, float_minimum(rules, a, b));
    case GCN_OP_V_MAX_F16:
    case GCN_OP_V_PK_MAX_F16:
    case GCN_OP_V_MAX_F32:
    case GCN_OP_V_MAX_F64: return give_real(o, float_maximum(rules, a, b));
    case GCN_OP_V_MIN_LEGACY_F32: return give_real(o, a < b ? a : b);
    case GCN_OP_V_MAX_LEGACY_F32: return give_real(o, a >= b ? a : b);
    case GCN_OP_V_MIN3_F16:
    case GCN_OP_V_MIN3_F32: return give_real(o, minimum3(rules, a, b, c));
    case GCN_OP_V_MAX3_F16:
    case GCN_OP_V_MAX3_F32: return give_real(o, maximum3(rules, a, b, c));
    case GCN_OP_V_MED3_F16:
    case GCN_OP_V_MED3_F32: return give_real(o, median(rules, a, b, c));
    case GCN_OP_V_CUBEID_F32: return give_real(o, face_of(a, b, c).id);
    case GCN_OP_V_CUBESC_F32: return give_real(o, face_of(a, b, c).s);
    case GCN_OP_V_CUBETC_F32: return give_real(o, face_of(a, b, c).t);
    case GCN_OP_V_CUBEMA_F32: return give_real(o, 2 * face_of(a, b, c).major);
    default: return false;
    }
}

/* Whatever the host's rounding mode is. */
static double round_to_even(double value)
{
    double away = round(value);
    return fabs(away - value) == 0.5 ? 2 * round(value / 2) : away;
}

static double fraction(const float_rules *rules, double value)
{
    double below_one = 1 - ldexp(1, -rules->format.fraction_bits - 1);
    double rest = float_add(rules, value, -floor(value));
    return rest > below_one ? below_one : rest;
}

/* Past these limits a half or a single is zero or infinite anyway, and within them it is exact. */
static double scale(const operation *o)
{
    int64_t limit = o->width == 64 ? 4000 : 400;
    return ldexp(o->src[0].real, (int)larger(smaller(o->src[1].integer, limit), -limit));
}

static bool parts_of_numbers(operation *o)
{
    double a = o->src[0].real;
    int exponent = 0;
    switch (o->op) {
    case GCN_OP_V_TRUNC_F16:
    case GCN_OP_V_TRUNC_F32:
    case GCN_OP_V_TRUNC_F64: return give_computed(o, trunc(a));
    case GCN_OP_V_CEIL_F16:
    case GCN_OP_V_CEIL_F32:
    case GCN_OP_V_CEIL_F64: return give_computed(o, ceil(a));
    case GCN_OP_V_FLOOR_F16:
    case GCN_OP_V_FLOOR_F32:
    case GCN_OP_V_FLOOR_F64: return give_computed(o, floor(a));
    case GCN_OP_V_RNDNE_F16:
    case GCN_OP_V_RNDNE_F32:
    case GCN_OP_V_RNDNE_F64: return give_computed(o, round_to_even(a));
    case GCN_OP_V_FRACT_F16:
    case GCN_OP_V_FRACT_F32:
    case GCN_OP_V_FRACT_F64: return give_computed(o, fraction(&o->rules, a));
    case GCN_OP_V_LDEXP_F16:
    case GCN_OP_V_LDEXP_F32:
    case GCN_OP_V_LDEXP_F64: return give_computed(o, scale(o));
    case GCN_OP_V_FREXP_MANT_F16:
    case GCN_OP_V_FREXP_MANT_F32:
    case GCN_OP_V_FREXP_MANT_F64: return give_computed(o, frexp(a, &exponent));
    case GCN_OP_V_FREXP_EXP_I16_F16:
    case GCN_OP_V_FREXP_EXP_I32_F32:
    case GCN_OP_V_FREXP_EXP_I32_F64:
        return give_integer(o, isfinite(a) && a != 0 ? ilogb(a) + 1 : 0);
    default: return false;
    }
}

/* The angle is in turns, and is reduced first so that quarter turns are exact. gfx7 takes an angle
 * past 256 turns for 0. */
static double reduce_angle(const operation *o, double turns)
{
    if (turns == 0)
        return turns;
    return is_gfx7(o->w) && isfinite(turns) && fabs(turns) > 256 ? 0 : turns - round(turns);
}

static double sine(double turns)
{
    return sin(TWO_PI * (fabs(turns) > 0.25 ? copysign(0.5, turns) - turns : turns));
}

/* gfx7's clamp and legacy forms put another magnitude in the place of infinity. */
static bool give_finite(operation *o, double value, double magnitude)
{
    return give_computed(o, isinf(value) ? copysign(magnitude, value) : value);
}

static bool approximation(operation *o)
{
    double a = o->src[0].real;
    double largest = float_largest(o->rules.format);
    switch (o->op) {
    case GCN_OP_V_RCP_F16:
    case GCN_OP_V_RCP_F32:
    case GCN_OP_V_RCP_IFLAG_F32:
    case GCN_OP_V_RCP_F64: return give_computed(o, 1 / a);
    case GCN_OP_V_RCP_CLAMP_F32:
    case GCN_OP_V_RCP_CLAMP_F64: return give_finite(o, 1 / a, largest);
    case GCN_OP_V_RCP_LEGACY_F32: return give_finite(o, 1 / a, 0);
    case GCN_OP_V_RSQ_F16:
    case GCN_OP_V_RSQ_F32:
    case GCN_OP_V_RSQ_F64: return give_computed(o, 1 / sqrt(a));
    case GCN_OP_V_RSQ_CLAMP_F32:
    case GCN_OP_V_RSQ_CLAMP_F64: return give_finite(o, 1 / sqrt(a), largest);
    case GCN_OP_V_RSQ_LEGACY_F32: return give_finite(o, 1 / sqrt(a), 0);
    case GCN_OP_V_SQRT_F16:
    case GCN_OP_V_SQRT_F32:
    case GCN_OP_V_SQRT_F64: return give_computed(o, sqrt(a));
    case GCN_OP_V_EXP_F16:
    case GCN_OP_V_EXP_F32:
    case GCN_OP_V_EXP_LEGACY_F32: return give_computed(o, exp2(a));
    case GCN_OP_V_LOG_F16:
    case GCN_OP_V_LOG_F32:
    case GCN_OP_V_LOG_LEGACY_F32: return give_computed(o, log2(a));
    case GCN_OP_V_LOG_CLAMP_F32: return give_computed(o, a == 0 ? -largest : log2(a));
    case GCN_OP_V_SIN_F16:
    case GCN_OP_V_SIN_F32: return give_computed(o, sine(reduce_angle(o, a)));
    case GCN_OP_V_COS_F16:
    case GCN_OP_V_COS_F32: return give_computed(o, sine(0.25 - fabs(reduce_angle(o, a))));
    default: return false;
    }
}

bool float_operation(operation *o)
{
    return arithmetic(o) || selection(o) || parts_of_numbers(o) || approximation(o);
}
