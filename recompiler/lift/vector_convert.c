/* Conversions to, from and between floats. One to an integer saturates, and takes NaN to 0. */
#include "recompiler/ir/float_range.h"
#include "recompiler/lift/vector_alu.h"

static ir_ref convert(ir_builder *b, ir_op op, ir_type type, ir_ref x)
{
    return ir_typed(b, op, type, x, IR_NONE, IR_NONE);
}

/* A double holds every source exactly. */
static ir_ref to_float(vector_op *v, ir_op op, ir_type type, ir_ref x)
{
    if (!v->l->rounds_in_software || type == IR_B64)
        return convert(v->b, op, type, x);
    return vector_round_by_mode(v, op, type, (ir_ref[]){x, IR_NONE, IR_NONE});
}

static ir_ref nan_to_zero(ir_builder *b, ir_ref x, ir_ref converted)
{
    if (!float_is_double(b, x) && !float_range_of(b->fn, x).may_be_nan)
        return converted;
    return ir_select(b, float_is_nan(b, x), IR_ZERO, converted);
}

/* For limits that the float holds exactly. */
static ir_ref to_unsigned(ir_builder *b, ir_ref x, double high)
{
    return convert(b, IR_OP_F_TO_U, IR_B32, float_clamp(b, x, 0, high));
}

static ir_ref to_signed(ir_builder *b, ir_ref x, double low, double high)
{
    return nan_to_zero(b, x, convert(b, IR_OP_F_TO_S, IR_B32, float_clamp(b, x, low, high)));
}

/* Checks only the limits that x can reach. No f32 holds the upper one of a word. */
static ir_ref single_to_word(ir_builder *b, ir_op op, ir_ref x, double low, uint32_t high)
{
    float_range range = float_range_of(b->fn, x);
    bool is_unsigned = op == IR_OP_F_TO_U;
    ir_ref raised = x;
    if (range.low < low || (range.may_be_nan && is_unsigned))
        raised = float_with(b, IR_OP_FMAX, x, low);
    if (range.high < high && (is_unsigned || (range.low >= 0 && !range.may_be_nan)))
        return ir_with_imm(b, IR_OP_F_TO_U, IR_B32, raised,
                           range.high < 1 ? 1 : (uint32_t)range.high);
    ir_ref result = convert(b, op, IR_B32, raised);
    if (range.high >= high) {
        ir_ref too_large = ir_binary(b, IR_OP_FLE, float_constant(b, x, high + 1.0), x);
        result = int_constant_if(b, too_large, high, result);
    }
    return is_unsigned || !range.may_be_nan ? result
                                            : ir_select(b, float_is_nan(b, x), IR_ZERO, result);
}

/* These two take NaN to the limit on its sign's side. */
static ir_ref floor_to_signed(ir_builder *b, ir_ref x, bool rounds_half_up)
{
    ir_ref floor = ir_unary(b, IR_OP_FFLOOR, x);
    ir_ref result = convert(b, IR_OP_F_TO_S, IR_B32, floor);
    if (rounds_half_up) { /* x + 0.5 would be rounded */
        ir_ref down = float_with(b, IR_OP_FLT, ir_binary(b, IR_OP_FSUB, x, floor), 0.5);
        result = ir_select(b, down, result, ir_binary_u32(b, IR_OP_IADD, result, 1));
    }
    ir_ref fits = float_with(b, IR_OP_FLT, float_abs(b, x), 0x1p31);
    return ir_select(b, fits, result, int_limit_like(b, x));
}

/* The nearest integer to x * (2^bits - 1), for x from -1 to 1. The product would be rounded, so
 * this takes x * 2^bits, which is exact, and looks at what subtracting x does to its fraction. */
static ir_ref scale_and_round(ir_builder *b, ir_ref x, double power_of_two)
{
    ir_ref scaled = float_with(b, IR_OP_FMUL, x, power_of_two);
    ir_ref whole = ir_unary(b, IR_OP_FROUND_EVEN, scaled);
    ir_ref rest = ir_binary(b, IR_OP_FSUB, ir_binary(b, IR_OP_FSUB, scaled, whole), x);
    return ir_binary(b, IR_OP_FADD, whole, ir_unary(b, IR_OP_FROUND_EVEN, rest));
}

static ir_ref to_unorm16(ir_builder *b, ir_ref x)
{
    return convert(b, IR_OP_F_TO_U, IR_B32, scale_and_round(b, float_clamp(b, x, 0, 1), 0x1p16));
}

static ir_ref to_snorm16(ir_builder *b, ir_ref x)
{
    ir_ref rounded = scale_and_round(b, float_clamp(b, x, -1, 1), 0x1p15);
    return nan_to_zero(b, x, convert(b, IR_OP_F_TO_S, IR_B32, rounded));
}

static ir_ref pack_each(vector_op *v, ir_ref (*conversion)(ir_builder *, ir_ref))
{
    ir_ref low = conversion(v->b, v->src[0]);
    return ir_insert_field(v->b, low, conversion(v->b, v->src[1]), 16, 16);
}

static ir_ref replace_byte(ir_builder *b, ir_ref x, ir_ref index, ir_ref word)
{
    ir_ref byte = to_unsigned(b, ir_unary(b, IR_OP_FROUND_EVEN, x), UINT8_MAX);
    ir_ref first = ir_binary_u32(b, IR_OP_SHL, int_mask(b, index, 3), 3);
    return ir_insert_bits(b, word, byte, first, ir_u32(b, 8));
}

static ir_ref pack_towards_zero(vector_op *v)
{
    ir_ref halves[2];
    for (unsigned i = 0; i < 2; i++)
        halves[i] =
            ir_unary(v->b, IR_OP_FTRUNC_HALF, vector_finish_float(v, GCN_TYPE_F16, v->src[i]));
    return ir_binary(v->b, IR_OP_PACK_HALF, halves[0], halves[1]);
}

/* Moves the bits, unless the mode flushes denormals. */
static ir_ref pack_halves(vector_op *v)
{
    const shader_info *shader = v->l->shader;
    if (shader->keeps_input_denormals[1] && shader->keeps_output_denormals[1] && !v->inst->clamp) {
        ir_ref low = vector_read_float_bits(v, 0).high;
        return ir_insert_field(v->b, low, vector_read_float_bits(v, 1).high, 16, 16);
    }
    ir_ref low = vector_finish_float(v, GCN_TYPE_F16, v->src[0]);
    return ir_binary(v->b, IR_OP_PACK_HALF, low, vector_finish_float(v, GCN_TYPE_F16, v->src[1]));
}

static ir_ref byte_to_float(ir_builder *b, ir_ref x, uint32_t byte)
{
    return ir_unary(b, IR_OP_U_TO_F, ir_field(b, IR_OP_UBFE, x, 8 * byte, 8));
}

ir_ref vector_convert(vector_op *v)
{
    ir_builder *b = v->b;
    ir_ref x = v->src[0];
    ir_type float_type = v->info->dst == GCN_TYPE_F64 ? IR_B64 : IR_B32;
    switch (v->inst->op) {
    case GCN_OP_V_CVT_F16_F32:
    case GCN_OP_V_CVT_F32_F16: return x;
    case GCN_OP_V_CVT_F32_F64:
    case GCN_OP_V_CVT_F64_F32: return to_float(v, IR_OP_F_TO_F, float_type, x);
    case GCN_OP_V_CVT_PKRTZ_F16_F32: return pack_towards_zero(v);
    case GCN_OP_V_PACK_B32_F16: return pack_halves(v);

    case GCN_OP_V_CVT_F16_U16:
    case GCN_OP_V_CVT_F32_U32:
    case GCN_OP_V_CVT_F64_U32: return to_float(v, IR_OP_U_TO_F, float_type, x);
    case GCN_OP_V_CVT_F16_I16:
    case GCN_OP_V_CVT_F32_I32:
    case GCN_OP_V_CVT_F64_I32: return to_float(v, IR_OP_S_TO_F, float_type, x);
    case GCN_OP_V_CVT_F32_UBYTE0: return byte_to_float(b, x, 0);
    case GCN_OP_V_CVT_F32_UBYTE1: return byte_to_float(b, x, 1);
    case GCN_OP_V_CVT_F32_UBYTE2: return byte_to_float(b, x, 2);
    case GCN_OP_V_CVT_F32_UBYTE3: return byte_to_float(b, x, 3);
    case GCN_OP_V_CVT_OFF_F32_I4:
        x = ir_unary(b, IR_OP_S_TO_F, ir_field(b, IR_OP_SBFE, x, 0, 4));
        return float_with(b, IR_OP_FMUL, x, 0x1p-4);

    case GCN_OP_V_CVT_U16_F16: return to_unsigned(b, x, UINT16_MAX);
    case GCN_OP_V_CVT_I16_F16: return to_signed(b, x, INT16_MIN, INT16_MAX);
    case GCN_OP_V_CVT_U32_F64: return to_unsigned(b, x, UINT32_MAX);
    case GCN_OP_V_CVT_I32_F64: return to_signed(b, x, INT32_MIN, INT32_MAX);
    case GCN_OP_V_CVT_U32_F32: return single_to_word(b, IR_OP_F_TO_U, x, 0, UINT32_MAX);
    case GCN_OP_V_CVT_I32_F32: return single_to_word(b, IR_OP_F_TO_S, x, INT32_MIN, INT32_MAX);
    case GCN_OP_V_CVT_FLR_I32_F32: return floor_to_signed(b, x, false);
    case GCN_OP_V_CVT_RPI_I32_F32: return floor_to_signed(b, x, true);
    case GCN_OP_V_CVT_PK_U8_F32:
    case GCN_OP_V_CVT_PKACCUM_U8_F32: return replace_byte(b, x, v->src[1], v->src[2]);

    case GCN_OP_V_CVT_NORM_U16_F16: return to_unorm16(b, x);
    case GCN_OP_V_CVT_NORM_I16_F16: return to_snorm16(b, x);
    case GCN_OP_V_CVT_PKNORM_U16_F16:
    case GCN_OP_V_CVT_PKNORM_U16_F32: return pack_each(v, to_unorm16);
    case GCN_OP_V_CVT_PKNORM_I16_F16:
    case GCN_OP_V_CVT_PKNORM_I16_F32: return pack_each(v, to_snorm16);

    case GCN_OP_V_FREXP_EXP_I16_F16:
    case GCN_OP_V_FREXP_EXP_I32_F32:
    case GCN_OP_V_FREXP_EXP_I32_F64:
        return float_exponent(b, x, vector_keeps_denormals(v, (gcn_type)v->info->src[0]));
    default: lift_refuse(v->l, "this conversion is not supported");
    }
}
