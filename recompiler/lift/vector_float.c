/* Vector instructions whose sources and result are floats of one width. */
#include "recompiler/ir/stage.h"
#include "recompiler/lift/vector_alu.h"

#include <float.h>

/* Some f32 instructions flush denormals even in a mode that keeps them. */
static inline ir_ref flushed(vector_op *v, ir_ref x)
{
    const shader_info *shader = v->l->shader;
    bool keeps = shader->keeps_input_denormals[0] || shader->keeps_output_denormals[0];
    return keeps && v->info->src[0] == GCN_TYPE_F32 ? float_flush_below(v->b, x, FLT_MIN) : x;
}

static ir_ref approximate(vector_op *v, ir_op op)
{
    ir_ref result = ir_unary(v->b, op, flushed(v, v->src[0]));
    return op == IR_OP_FEXP2 ? flushed(v, result) : result; /* no other gives a denormal */
}

static ir_ref reciprocal(vector_op *v)
{
    const ir_inst *source = ir_at(v->b->fn, v->src[0]);
    if (source->op == IR_OP_STAGE_INPUT && source->imm == IR_STAGE_POSITION + 3)
        return ir_with_imm(v->b, IR_OP_STAGE_INPUT, IR_B32, IR_NONE, IR_STAGE_INVERSE_W);
    ir_ref x = flushed(v, v->src[0]);
    return flushed(v, ir_binary(v->b, IR_OP_FDIV, float_constant(v->b, x, 1), x));
}

static ir_ref either_is_zero(ir_builder *b, ir_ref x, ir_ref y)
{
    ir_ref first = ir_binary(b, IR_OP_FEQ, x, IR_ZERO);
    return ir_or(b, first, ir_binary(b, IR_OP_FEQ, y, IR_ZERO));
}

/* Zero times anything is +0. */
static ir_ref legacy_product(vector_op *v, ir_ref x, ir_ref y)
{
    ir_ref zero = either_is_zero(v->b, x, y);
    return ir_select(v->b, zero, IR_ZERO, vector_rounded(v, IR_OP_FMUL, x, y));
}

static ir_ref legacy_fma(vector_op *v, ir_ref x, ir_ref y, ir_ref z)
{
    ir_builder *b = v->b;
    ir_ref zero = either_is_zero(b, x, y);
    x = ir_select(b, zero, IR_ZERO, x);
    return vector_fma(v, x, ir_select(b, zero, IR_ZERO, y), z);
}

static ir_ref fma_of_halves(vector_op *v, ir_ref x, ir_ref y, ir_ref z)
{
    if (v->l->rounds_in_software)
        return vector_fma(v, x, y, z);
    ir_ref product = float_marked(v->b, IR_OP_FMUL, IR_FLOAT_OF_HALVES, x, y);
    return float_marked(v->b, IR_OP_FADD, IR_FLOAT_OF_HALVES, product, z);
}

static ir_ref unfused_multiply_add(vector_op *v, bool legacy)
{
    ir_builder *b = v->b;
    /* Nearest even is symmetric, so a negated factor only makes the sum a difference. */
    bool subtracts = false;
    ir_ref factors[2];
    for (unsigned i = 0; i < 2; i++) {
        const ir_inst *factor = ir_at(b->fn, v->src[i]);
        bool is_negated = factor->op == IR_OP_FNEG && !legacy && !v->l->rounds_in_software;
        subtracts ^= is_negated;
        factors[i] = flushed(v, is_negated ? factor->arg[0] : v->src[i]);
    }
    ir_ref product = flushed(v, legacy ? legacy_product(v, factors[0], factors[1])
                                : v->l->rounds_in_software
                                    ? vector_rounded(v, IR_OP_FMUL, factors[0], factors[1])
                                    : ir_binary(b, IR_OP_FMUL, factors[0], factors[1]));
    ir_op op = subtracts ? IR_OP_FSUB : IR_OP_FADD;
    return flushed(v, vector_rounded(v, op, flushed(v, v->src[2]), product));
}

/* It rounds its product, and flushes denormals in any mode. */
static ir_ref multiply_add_halves(vector_op *v)
{
    ir_ref terms[3];
    for (unsigned i = 0; i < 3; i++)
        terms[i] = float_flush_below(v->b, v->src[i], 0x1p-14);
    ir_ref product = vector_round_to_half(v, ir_binary(v->b, IR_OP_FMUL, terms[0], terms[1]));
    return vector_rounded(v, IR_OP_FADD, float_flush_below(v->b, product, 0x1p-14), terms[2]);
}

static ir_ref lighting_product(vector_op *v, ir_ref x, ir_ref y, ir_ref z)
{
    ir_builder *b = v->b;
    ir_ref lit = float_is_above(b, z, 0);
    lit = ir_and(b, lit, float_is_above(b, y, -FLT_MAX));
    ir_ref product = legacy_product(v, x, y);
    return ir_select(b, lit, product, float_constant(b, x, -FLT_MAX));
}

static ir_ref is_signaling(ir_builder *b, ir_ref x)
{
    uint32_t quiet_bit = 1u << (float_layout_like(b, x).exponent_shift - 1);
    ir_ref loud = int_is_zero(b, int_mask(b, float_top_word(b, x), quiet_bit));
    return ir_and(b, loud, float_is_nan(b, x));
}

/* FMIN or FMAX. In IEEE mode a signaling NaN wins, and the sum is a quiet one. */
static ir_ref extreme(vector_op *v, ir_op op, ir_ref x, ir_ref y)
{
    ir_builder *b = v->b;
    ir_ref result = ir_binary(b, op, x, y);
    ir_ref is_ieee = vector_is_ieee(v);
    if (is_ieee == IR_FALSE)
        return result;
    ir_ref signals = is_signaling(b, x);
    signals = ir_and(b, ir_or(b, signals, is_signaling(b, y)), is_ieee);
    return ir_select(b, signals, ir_binary(b, IR_OP_FADD, x, y), result);
}

static ir_ref extreme_of_three(vector_op *v, ir_op op)
{
    return extreme(v, op, extreme(v, op, v->src[0], v->src[1]), v->src[2]);
}

/* With a NaN among the sources it is their minimum, which a clamp of the NaN gives too. */
static ir_ref median(vector_op *v)
{
    ir_builder *b = v->b;
    const ir_ref *src = v->src;
    bool ieee = vector_is_ieee(v) != IR_FALSE;
    for (unsigned i = 0; i < 3 && !ieee; i++) {
        float first;
        float second;
        if (float_match(b, src[(i + 1) % 3], &first) && float_match(b, src[(i + 2) % 3], &second))
            return first <= second ? float_clamp(b, src[i], first, second)
                                   : float_clamp(b, src[i], second, first);
    }
    ir_ref low = ir_binary(b, IR_OP_FMIN, src[0], src[1]);
    ir_ref high = ir_binary(b, IR_OP_FMAX, src[0], src[1]);
    ir_ref middle = ir_ternary(b, IR_OP_FCLAMP, src[2], low, high);
    ir_ref unordered = float_either_is_nan(b, src[0], src[1]);
    if (ieee)
        unordered = ir_or(b, unordered, float_is_nan(b, src[2]));
    return ir_select(b, unordered, extreme_of_three(v, IR_OP_FMIN), middle);
}

/* Mesa 22's lavapipe leaves a double above 2^24 as it is in Trunc and RoundEven. */
static ir_ref round_double(ir_builder *b, ir_ref x, ir_ref upwards)
{
    ir_ref floor = ir_unary(b, IR_OP_FFLOOR, x);
    return ir_select(b, upwards, ir_unary(b, IR_OP_FCEIL, x), floor);
}

/* A tie goes up from an odd floor. */
static ir_ref is_nearer_to_ceiling(ir_builder *b, ir_ref x)
{
    ir_ref floor = ir_unary(b, IR_OP_FFLOOR, x);
    ir_ref excess = ir_binary(b, IR_OP_FSUB, x, floor);
    ir_ref half = float_with(b, IR_OP_FMUL, floor, 0.5);
    ir_ref is_even = ir_binary(b, IR_OP_FEQ, half, ir_unary(b, IR_OP_FFLOOR, half));
    ir_ref most = float_constant_if(b, is_even, 0.5, float_constant(b, x, 0.5 - 0x1p-54));
    return ir_binary(b, IR_OP_FLT, most, excess);
}

/* Stays below 1. FMIN would lose a NaN. */
static ir_ref fraction(vector_op *v, ir_ref x, double limit)
{
    ir_builder *b = v->b;
    ir_ref result = v->l->rounds_in_software
                        ? vector_rounded(v, IR_OP_FSUB, x, ir_unary(b, IR_OP_FFLOOR, x))
                        : ir_unary(b, IR_OP_FFRACT, x);
    return float_constant_if(b, float_is_above(b, result, limit), limit, result);
}

static bool is_fraction(const ir_builder *b, ir_ref x)
{
    const ir_inst *inst = ir_at(b->fn, x);
    return inst->op == IR_OP_SELECT && ir_is_const(b->fn, inst->arg[1]) &&
           ir_at(b->fn, inst->arg[1])->arg[0] == 0x3f7fffff &&
           ir_at(b->fn, inst->arg[2])->op == IR_OP_FFRACT;
}

/* The angle is in turns. Dropping the whole ones is exact, and leaves the range in which Vulkan
 * bounds the error. gfx7 takes an angle beyond 256 turns as 0. */
static ir_ref trigonometry(vector_op *v, ir_op op)
{
    ir_builder *b = v->b;
    ir_ref turns = v->src[0];
    bool is_reduced = is_fraction(b, turns);
    if (is_reduced)
        turns = ir_at(b->fn, ir_at(b->fn, turns)->arg[2])->arg[0];
    bool has_limit = v->l->shader->isa == GCNSPV_ISA_GFX7 && !is_reduced;
    ir_ref whole = ir_unary(b, IR_OP_FROUND_EVEN, turns);
    if (has_limit)
        whole = ir_select(b, float_is_above(b, float_abs(b, turns), 256), turns, whole);
    turns = float_marked(b, IR_OP_FSUB, has_limit ? 0 : IR_FLOAT_INTERMEDIATE, turns, whole);
    return ir_unary(b, op, float_with(b, IR_OP_FMUL, turns, 0x1.921fb6p2));
}

/* An infinity becomes that magnitude, with the same sign. */
static ir_ref instead_of_infinity(ir_builder *b, ir_ref x, double magnitude)
{
    ir_ref result = float_constant_if(b, float_with(b, IR_OP_FEQ, x, INFINITY), magnitude, x);
    return float_constant_if(b, float_with(b, IR_OP_FEQ, x, -INFINITY), -magnitude, result);
}

static ir_ref rare_operation(vector_op *v)
{
    ir_builder *b = v->b;
    ir_ref x = v->src[0];
    ir_ref y = v->src[1];
    gcn_type type = (gcn_type)v->info->dst;
    double largest = type == GCN_TYPE_F64 ? DBL_MAX : FLT_MAX;
    switch (v->inst->op) {
    case GCN_OP_V_MIN_LEGACY_F32: return ir_select(b, ir_binary(b, IR_OP_FLT, x, y), x, y);
    case GCN_OP_V_MAX_LEGACY_F32: return ir_select(b, ir_binary(b, IR_OP_FLE, y, x), x, y);
    case GCN_OP_V_MUL_LEGACY_F32: return legacy_product(v, x, y);
    case GCN_OP_V_MAD_LEGACY_F32:
    case GCN_OP_V_MAC_LEGACY_F32: return unfused_multiply_add(v, true);
    case GCN_OP_V_MAD_MIX_F32:
    case GCN_OP_V_MAD_MIXLO_F16:
    case GCN_OP_V_MAD_MIXHI_F16: return unfused_multiply_add(v, false);
    case GCN_OP_V_MAD_F16: return multiply_add_halves(v);
    case GCN_OP_V_FMA_LEGACY_F32:
    case GCN_OP_V_FMAC_LEGACY_F32: return legacy_fma(v, x, y, v->src[2]);
    case GCN_OP_V_MULLIT_F32: return lighting_product(v, x, y, v->src[2]);

    case GCN_OP_V_RCP_CLAMP_F32:
    case GCN_OP_V_RCP_CLAMP_F64: return instead_of_infinity(b, reciprocal(v), largest);
    case GCN_OP_V_RSQ_CLAMP_F32:
    case GCN_OP_V_RSQ_CLAMP_F64: return instead_of_infinity(b, approximate(v, IR_OP_FRSQ), largest);
    case GCN_OP_V_LOG_CLAMP_F32:
        return instead_of_infinity(b, approximate(v, IR_OP_FLOG2), largest);
    case GCN_OP_V_RCP_LEGACY_F32: return instead_of_infinity(b, reciprocal(v), 0);
    case GCN_OP_V_RSQ_LEGACY_F32: return instead_of_infinity(b, approximate(v, IR_OP_FRSQ), 0);

    case GCN_OP_V_LDEXP_F16:
    case GCN_OP_V_LDEXP_F32:
    case GCN_OP_V_LDEXP_F64: return vector_scale(v, x, y);
    case GCN_OP_V_FREXP_MANT_F16:
    case GCN_OP_V_FREXP_MANT_F32:
    case GCN_OP_V_FREXP_MANT_F64: return float_mantissa(b, x, vector_keeps_denormals(v, type));

    case GCN_OP_V_CUBEID_F32:
    case GCN_OP_V_CUBESC_F32:
    case GCN_OP_V_CUBETC_F32:
    case GCN_OP_V_CUBEMA_F32: return vector_cube(v);
    case GCN_OP_V_TRIG_PREOP_F64: return vector_two_over_pi(v);
    default: return vector_division_step(v);
    }
}

ir_ref vector_float(vector_op *v)
{
    ir_builder *b = v->b;
    ir_ref x = v->src[0];
    ir_ref y = v->src[1];
    switch (v->inst->op) {
    case GCN_OP_V_ADD_F16:
    case GCN_OP_V_ADD_F32:
    case GCN_OP_V_ADD_F64:
    case GCN_OP_V_PK_ADD_F16: return vector_rounded(v, IR_OP_FADD, x, y);
    case GCN_OP_V_SUB_F16:
    case GCN_OP_V_SUB_F32: return vector_rounded(v, IR_OP_FSUB, x, y);
    case GCN_OP_V_SUBREV_F16:
    case GCN_OP_V_SUBREV_F32: return vector_rounded(v, IR_OP_FSUB, y, x);
    case GCN_OP_V_MUL_F16:
    case GCN_OP_V_MUL_F32:
    case GCN_OP_V_MUL_F64:
    case GCN_OP_V_PK_MUL_F16: return vector_rounded(v, IR_OP_FMUL, x, y);
    case GCN_OP_V_MAD_F32:
    case GCN_OP_V_MAC_F32:
    case GCN_OP_V_MADMK_F32:
    case GCN_OP_V_MADAK_F32: return unfused_multiply_add(v, false);
    case GCN_OP_V_FMA_F32:
    case GCN_OP_V_FMA_F64:
    case GCN_OP_V_FMAC_F32:
    case GCN_OP_V_FMAMK_F32:
    case GCN_OP_V_FMAAK_F32:
    case GCN_OP_V_FMA_MIX_F32:
    case GCN_OP_V_FMA_MIXLO_F16:
    case GCN_OP_V_FMA_MIXHI_F16: return vector_fma(v, x, y, v->src[2]);
    case GCN_OP_V_FMA_F16:
    case GCN_OP_V_FMAC_F16:
    case GCN_OP_V_FMAMK_F16:
    case GCN_OP_V_FMAAK_F16:
    case GCN_OP_V_PK_FMA_F16:
    case GCN_OP_V_PK_FMAC_F16: return fma_of_halves(v, x, y, v->src[2]);

    case GCN_OP_V_MIN_F16:
    case GCN_OP_V_MIN_F32:
    case GCN_OP_V_MIN_F64:
    case GCN_OP_V_PK_MIN_F16: return extreme(v, IR_OP_FMIN, x, y);
    case GCN_OP_V_MAX_F16:
    case GCN_OP_V_MAX_F32:
    case GCN_OP_V_MAX_F64:
    case GCN_OP_V_PK_MAX_F16: return extreme(v, IR_OP_FMAX, x, y);
    case GCN_OP_V_MIN3_F16:
    case GCN_OP_V_MIN3_F32: return extreme_of_three(v, IR_OP_FMIN);
    case GCN_OP_V_MAX3_F16:
    case GCN_OP_V_MAX3_F32: return extreme_of_three(v, IR_OP_FMAX);
    case GCN_OP_V_MED3_F16:
    case GCN_OP_V_MED3_F32: return median(v);

    case GCN_OP_V_FLOOR_F16:
    case GCN_OP_V_FLOOR_F32:
    case GCN_OP_V_FLOOR_F64: return ir_unary(b, IR_OP_FFLOOR, x);
    case GCN_OP_V_CEIL_F16:
    case GCN_OP_V_CEIL_F32:
    case GCN_OP_V_CEIL_F64: return ir_unary(b, IR_OP_FCEIL, x);
    case GCN_OP_V_TRUNC_F16:
    case GCN_OP_V_TRUNC_F32: return ir_unary(b, IR_OP_FTRUNC, x);
    case GCN_OP_V_TRUNC_F64: return round_double(b, x, float_with(b, IR_OP_FLT, x, 0));
    case GCN_OP_V_RNDNE_F16:
    case GCN_OP_V_RNDNE_F32: return ir_unary(b, IR_OP_FROUND_EVEN, x);
    case GCN_OP_V_RNDNE_F64: return round_double(b, x, is_nearer_to_ceiling(b, x));
    case GCN_OP_V_FRACT_F16: return fraction(v, x, 1 - 0x1p-11);
    case GCN_OP_V_FRACT_F32: return fraction(v, x, 1 - 0x1p-24);
    case GCN_OP_V_FRACT_F64: return fraction(v, x, 1 - 0x1p-53);

    case GCN_OP_V_RCP_F16:
    case GCN_OP_V_RCP_F32:
    case GCN_OP_V_RCP_F64:
    case GCN_OP_V_RCP_IFLAG_F32: return reciprocal(v);
    case GCN_OP_V_SQRT_F16:
    case GCN_OP_V_SQRT_F32:
    case GCN_OP_V_SQRT_F64: return approximate(v, IR_OP_FSQRT);
    case GCN_OP_V_RSQ_F16:
    case GCN_OP_V_RSQ_F32:
    case GCN_OP_V_RSQ_F64: return approximate(v, IR_OP_FRSQ);
    case GCN_OP_V_EXP_F16:
    case GCN_OP_V_EXP_F32:
    case GCN_OP_V_EXP_LEGACY_F32: return approximate(v, IR_OP_FEXP2);
    case GCN_OP_V_LOG_F16:
    case GCN_OP_V_LOG_F32:
    case GCN_OP_V_LOG_LEGACY_F32: return approximate(v, IR_OP_FLOG2);
    case GCN_OP_V_SIN_F16:
    case GCN_OP_V_SIN_F32: return trigonometry(v, IR_OP_FSIN);
    case GCN_OP_V_COS_F16:
    case GCN_OP_V_COS_F32: return trigonometry(v, IR_OP_FCOS);
    default: return rare_operation(v);
    }
}
