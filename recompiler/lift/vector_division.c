/* The steps around a Newton-Raphson division. v_div_scale keeps its terms in the normal range,
 * v_div_fmas undoes what that did to the quotient, and v_div_fixup settles the special cases.
 *
 * The manuals' formulas can't give a quotient in three places, and we do what does: v_div_fmas
 * scales either way, by as much as v_div_scale did; a huge denominator is scaled down; and
 * overflow shows in the quotient, not in the denominator. */
#include "recompiler/lift/vector_alu.h"

typedef struct division_limits {
    double scale;
    double largest_invertible; /* the reciprocal of a larger number is denormal */
    uint32_t huge_gap;         /* between the exponents of the numerator and the denominator */
    uint32_t vanishing_gap;
    uint32_t tiny_exponent;
} division_limits;

static const division_limits *limits_of(const vector_op *v)
{
    static const division_limits singles = {0x1p64, 0x1p126, 96, 150, 23};
    static const division_limits doubles = {0x1p128, 0x1p1022, 768, 1075, 53};
    return v->info->dst == GCN_TYPE_F64 ? &doubles : &singles;
}

static ir_ref exponent_exceeds(ir_builder *b, ir_ref x, ir_ref y, uint32_t gap)
{
    ir_ref threshold = ir_binary_u32(b, IR_OP_IADD, float_exponent_field(b, y), gap);
    return ir_binary(b, IR_OP_ULT, threshold, float_exponent_field(b, x));
}

static ir_ref is_zero(ir_builder *b, ir_ref x)
{
    return float_with(b, IR_OP_FEQ, x, 0);
}

static ir_ref equals(ir_builder *b, ir_ref x, ir_ref y)
{
    return x == y ? IR_TRUE : ir_binary(b, IR_OP_FEQ, x, y);
}

static ir_ref quotient_is_denormal(vector_op *v)
{
    ir_builder *b = v->b;
    double smallest = 1 / limits_of(v)->largest_invertible;
    ir_ref threshold = float_with(b, IR_OP_FMUL, float_abs(b, v->src[1]), smallest);
    return ir_binary(b, IR_OP_FLT, float_abs(b, v->src[2]), threshold);
}

static ir_ref prescale(vector_op *v)
{
    ir_builder *b = v->b;
    const division_limits *limits = limits_of(v);
    ir_ref x = v->src[0];
    ir_ref denominator = v->src[1];
    ir_ref numerator = v->src[2];
    ir_ref is_denominator = equals(b, x, denominator);
    ir_ref huge = exponent_exceeds(b, numerator, denominator, limits->huge_gap - 1);
    ir_ref tiny = quotient_is_denormal(v);
    ir_ref huge_denominator =
        float_is_above(b, float_abs(b, denominator), limits->largest_invertible);

    /* From the case that yields to all others, to the one that yields to none. */
    ir_ref up =
        ir_binary_u32(b, IR_OP_ULT, float_exponent_field(b, numerator), limits->tiny_exponent + 1);
    up = ir_select(b, tiny, equals(b, x, numerator), up);
    up = ir_and(b, up, ir_not(b, huge_denominator));
    up = ir_or(b, up, int_is_zero(b, float_exponent_field(b, denominator)));
    up = ir_select(b, huge, is_denominator, up);
    ir_ref down = ir_and(b, huge_denominator, ir_or(b, is_denominator, ir_not(b, tiny)));

    ir_ref zero = is_zero(b, numerator);
    zero = ir_or(b, zero, is_zero(b, denominator));
    ir_ref rescaled = ir_or(b, huge, tiny);
    v->carry = ir_and(b, rescaled, ir_not(b, zero));

    ir_ref factor = float_constant_if(b, down, 1 / limits->scale, float_constant(b, x, 1));
    factor = float_constant_if(b, up, limits->scale, factor);
    return float_constant_if(b, zero, NAN, float_undocumented_product(b, x, factor));
}

/* A quotient that was scaled down is still above 1, and one that was scaled up is far below. */
static ir_ref fma_and_rescale(vector_op *v)
{
    ir_builder *b = v->b;
    double scale = limits_of(v)->scale;
    ir_ref quotient = v->src[2];
    ir_ref small = float_with(b, IR_OP_FLT, float_abs(b, quotient), 2);
    ir_ref factor = float_constant_if(b, small, 1 / scale, float_constant(b, quotient, scale));
    ir_ref result = vector_fma(v, v->src[0], v->src[1], quotient);
    ir_ref rescaled = float_undocumented_product(b, result, factor);
    return ir_select(b, lift_read_mask(v->l, GCN_VCC_LO), rescaled, result);
}

static ir_ref is_ordinary(ir_builder *b, ir_ref magnitude)
{
    ir_ref finite = float_with(b, IR_OP_FLT, magnitude, INFINITY);
    return ir_and(b, finite, float_is_above(b, magnitude, 0));
}

/* Where an operand is 0, infinite or NaN, a product gives the quotient exactly. */
static ir_ref special_quotient(ir_builder *b, ir_ref numerator, ir_ref denominator)
{
    ir_ref factor = float_constant_if(b, is_zero(b, denominator), INFINITY, denominator);
    factor = float_constant_if(b, float_with(b, IR_OP_FEQ, denominator, INFINITY), 0, factor);
    return float_undocumented_product(b, numerator, factor);
}

static ir_ref fix_up(vector_op *v)
{
    ir_builder *b = v->b;
    ir_ref quotient = float_abs(b, v->src[0]);
    ir_ref denominator = float_abs(b, v->src[1]);
    ir_ref numerator = float_abs(b, v->src[2]);
    if (v->info->dst != GCN_TYPE_F16) {
        /* An overflow during the iteration leaves a NaN. */
        quotient = float_with(b, IR_OP_FMIN, quotient, INFINITY);
        ir_ref vanishes = exponent_exceeds(b, v->src[1], v->src[2], limits_of(v)->vanishing_gap);
        quotient = float_constant_if(b, vanishes, 0, quotient);
    }
    ir_ref ordinary = is_ordinary(b, numerator);
    ordinary = ir_and(b, ordinary, is_ordinary(b, denominator));
    quotient = ir_select(b, ordinary, quotient, special_quotient(b, numerator, denominator));

    ir_ref signs = float_top_word(b, v->src[1]);
    signs = ir_xor(b, signs, float_top_word(b, v->src[2]));
    return float_negate_if(b, int_is_negative(b, signs), quotient);
}

ir_ref vector_division_step(vector_op *v)
{
    switch (v->inst->op) {
    case GCN_OP_V_DIV_SCALE_F32:
    case GCN_OP_V_DIV_SCALE_F64: return prescale(v);
    case GCN_OP_V_DIV_FMAS_F32:
    case GCN_OP_V_DIV_FMAS_F64: return fma_and_rescale(v);
    case GCN_OP_V_DIV_FIXUP_F16:
    case GCN_OP_V_DIV_FIXUP_F32:
    case GCN_OP_V_DIV_FIXUP_F64: return fix_up(v);
    default: lift_refuse(v->l, "this float instruction is not supported");
    }
}
