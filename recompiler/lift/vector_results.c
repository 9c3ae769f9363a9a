/* Writes vector results: omod, clamp, SDWA and the halves of a register. */
#include "recompiler/lift/vector_alu.h"

/* gfx7 has no mode for halves: its conversions follow that of f32, and keep denormals. */
static bool is_half_with_mode(const vector_op *v, gcn_type type)
{
    return type == GCN_TYPE_F16 && !vector_is_gfx7(v);
}

static ir_ref direct_half(vector_op *v, ir_ref x)
{
    bool truncates = v->inst->op == GCN_OP_V_CVT_PKRTZ_F16_F32;
    ir_ref is_bounded = lift_mode_bit(v->l, MODE_FP16_OVERFLOW, v->l->shader->fp16_overflow_clamps);
    if (is_bounded != IR_FALSE) {
        ir_ref is_finite = float_with(v->b, IR_OP_FLT, float_abs(v->b, x), INFINITY);
        ir_ref bounded = float_clamp(v->b, x, -65504, 65504);
        x = ir_select(v->b, ir_and(v->b, is_bounded, is_finite), bounded, x);
    }
    return v->l->rounds_in_software && !truncates ? vector_direct_half(v, x) : x;
}

ir_ref vector_round_to_half(vector_op *v, ir_ref x)
{
    ir_ref bits = ir_binary(v->b, IR_OP_PACK_HALF, direct_half(v, x), IR_ZERO);
    return ir_with_imm(v->b, IR_OP_UNPACK_HALF, IR_B32, bits, 0);
}

/* Scales the rounded result, and turns -0 and denormals into +0. It is ignored in IEEE mode, and
 * where denormals are kept. */
static ir_ref apply_omod(vector_op *v, gcn_type type, ir_ref x)
{
    static const double factors[] = {1, 2, 4, 0.5};
    ir_builder *b = v->b;
    ir_ref is_ieee = vector_is_ieee(v);
    bool keeps =
        v->l->shader->keeps_output_denormals[type == GCN_TYPE_F64 || is_half_with_mode(v, type)];
    if (is_ieee == IR_TRUE || (keeps && v->inst->op != GCN_OP_V_MAD_F16))
        return x;
    ir_ref scaled = v->info->dst == GCN_TYPE_F16 ? vector_round_to_half(v, x) : x;
    scaled = vector_rounded(v, IR_OP_FMUL, scaled, float_constant(b, x, factors[v->inst->omod]));
    if (type == GCN_TYPE_F16)
        scaled = float_flush_below(b, direct_half(v, scaled), 0x1p-14 - 0x1p-25);
    /* An integer's zero is +0. */
    if (ir_at(b->fn, x)->op != IR_OP_U_TO_F && ir_at(b->fn, x)->op != IR_OP_S_TO_F)
        scaled = float_constant_if(b, float_with(b, IR_OP_FEQ, scaled, 0), 0, scaled);
    return ir_select(b, is_ieee, x, scaled);
}

/* What rounds up to the smallest normal half is no denormal. */
static ir_ref flush_half(vector_op *v, ir_ref x)
{
    bool truncates = v->inst->op == GCN_OP_V_CVT_PKRTZ_F16_F32;
    return float_flush_below(v->b, x, truncates ? 0x1p-14 : 0x1p-14 - 0x1p-25);
}

ir_ref vector_finish_float(vector_op *v, gcn_type type, ir_ref x)
{
    const shader_info *shader = v->l->shader;
    ir_builder *b = v->b;
    if (type == GCN_TYPE_F16)
        x = direct_half(v, x);
    if (is_half_with_mode(v, type) &&
        (!shader->keeps_output_denormals[1] || v->inst->op == GCN_OP_V_MAD_F16))
        x = flush_half(v, x);
    if (v->inst->omod)
        x = apply_omod(v, type, x);
    if (!v->inst->clamp)
        return x;
    ir_ref clamped = float_clamp(b, x, 0, 1);
    ir_ref clamps_nan = lift_mode_bit(v->l, MODE_DX10_CLAMP, shader->dx10_clamp);
    if (clamps_nan == IR_TRUE)
        return clamped;
    return ir_select(b, clamps_nan, clamped, ir_select(b, float_is_nan(b, x), x, clamped));
}

static ir_ref old_bits(vector_op *v)
{
    return v->indexed ? v->indexed : lift_read(v->l, v->inst->dst);
}

void vector_write_bits(vector_op *v, ir_ref bits)
{
    if (v->enabled != IR_TRUE)
        bits = ir_select(v->b, v->enabled, bits, old_bits(v));
    if (v->indexed)
        v->indexed = bits;
    else
        lift_write(v->l, v->inst->dst, bits);
}

static void replace_field(vector_op *v, ir_ref bits, uint32_t first, uint32_t count)
{
    vector_write_bits(v, ir_insert_field(v->b, old_bits(v), bits, first, count));
}

void vector_write_half(vector_op *v, ir_ref bits, bool high)
{
    replace_field(v, bits, high ? 16 : 0, 16);
}

static void write_sdwa(vector_op *v, ir_ref bits)
{
    const gcn_sdwa *sdwa = &v->inst->sdwa;
    uint32_t count = sdwa->dst_sel <= GCN_SEL_BYTE_3 ? 8 : 16;
    uint32_t first = count * (sdwa->dst_sel & 3u);
    if (sdwa->dst_unused == GCN_UNUSED_PRESERVE) {
        replace_field(v, bits, first, count);
        return;
    }
    if (first + count < 32)
        bits = ir_field(v->b, int_field_op(sdwa->dst_unused == GCN_UNUSED_SEXT), bits, 0, count);
    vector_write_bits(v, ir_binary_u32(v->b, IR_OP_SHL, bits, first));
}

/* gfx10 keeps the other half of the register, and gfx7 clears it. */
static bool keeps_other_half(const vector_op *v)
{
    return (!vector_is_gfx7(v) || vector_bit(v->inst->op_sel, 3)) &&
           v->inst->extension != GCN_EXT_SDWA && v->inst->op != GCN_OP_V_SAT_PK_U8_I16;
}

static void write_word(vector_op *v, gcn_type type, ir_ref bits)
{
    if (v->inst->sdwa.dst_sel != GCN_SEL_DWORD)
        write_sdwa(v, bits);
    else if (type > GCN_TYPE_F16)
        vector_write_bits(v, bits);
    else if (keeps_other_half(v))
        vector_write_half(v, bits, vector_bit(v->inst->op_sel, 3));
    else
        vector_write_bits(v, type == GCN_TYPE_F16 ? bits : int_mask(v->b, bits, 0xffff));
}

void vector_write_mask(vector_op *v, lift_def bit)
{
    if (v->enabled != IR_TRUE)
        bit = ir_and(v->b, lift_force(v->l, bit), v->enabled);
    bit = lift_in_active_lanes(v->l, bit);
    lift_write_mask(v->l, v->inst->sdst, bit);
    if (v->info->flags & GCN_WRITES_EXEC)
        lift_write_mask(v->l, GCN_EXEC_LO, bit);
}

void vector_write_result(vector_op *v, ir_ref result)
{
    ir_builder *b = v->b;
    gcn_type type = (gcn_type)v->info->dst;
    if (type == GCN_TYPE_F16) {
        result = ir_binary(b, IR_OP_PACK_HALF, vector_finish_float(v, type, result), IR_ZERO);
    } else if ((v->inst->omod || v->inst->clamp) &&
               (type == GCN_TYPE_F32 || type == GCN_TYPE_F64)) {
        result = vector_finish_float(v, type, result);
    }

    if (type == GCN_TYPE_F64) {
        ir_ref low = ir_low(b, result);
        int_write_pair(v->l, v->inst->dst, (word_pair){low, ir_high(b, result)});
    } else {
        write_word(v, type, result);
    }
    if (v->carry != IR_NONE)
        vector_write_mask(v, v->carry);
}
