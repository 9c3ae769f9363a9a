/* Reads vector sources: constants of each width, SDWA, op_sel, abs and neg. */
#include "recompiler/ir/match.h"
#include "recompiler/lift/vector_alu.h"

/* An inline float is an f16 only in an f16 operand. A 16-bit integer sees the f32's bits. */
static ir_ref read_bits(vector_op *v, unsigned source, gcn_type type)
{
    static const uint16_t halves[] = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000,
                                      0xc000, 0x4400, 0xc400, 0x3118};
    gcn_operand operand = v->inst->src[source];
    if (source == 0 && v->moved != IR_NONE)
        return v->moved;
    if (operand >= GCN_FLOAT_HALF && operand <= GCN_FLOAT_INV_2PI &&
        (type == GCN_TYPE_F16 || v->inst->op == GCN_OP_V_LDEXP_F16) && !vector_is_gfx7(v))
        return ir_u32(v->b, halves[operand - GCN_FLOAT_HALF]);
    return lift_read(v->l, operand);
}

static gcn_select selection(const vector_op *v, unsigned source)
{
    if (vector_bit(v->inst->op_sel, source))
        return GCN_SEL_WORD_1;
    return source < 2 ? (gcn_select)v->inst->sdwa.src_sel[source] : GCN_SEL_DWORD;
}

static ir_ref select_part(vector_op *v, unsigned source, ir_ref bits, gcn_select part)
{
    ir_op op = int_field_op(vector_bit(v->inst->sdwa.sext, source));
    if (part <= GCN_SEL_BYTE_3)
        return ir_field(v->b, op, bits, 8 * (uint32_t)part, 8);
    if (part <= GCN_SEL_WORD_1)
        return ir_field(v->b, op, bits, part == GCN_SEL_WORD_1 ? 16 : 0, 16);
    return bits;
}

/* Whether the bits above a 16-bit source can't reach the 16-bit result. */
static bool ignores_high_bits(const vector_op *v, unsigned source)
{
    switch (v->inst->op) {
    case GCN_OP_V_ADD_NC_U16:
    case GCN_OP_V_ADD_NC_I16:
    case GCN_OP_V_SUB_NC_U16:
    case GCN_OP_V_SUB_NC_I16:
    case GCN_OP_V_MUL_LO_U16:
    case GCN_OP_V_MAD_U16:
    case GCN_OP_V_MAD_I16:
    case GCN_OP_V_PK_ADD_U16:
    case GCN_OP_V_PK_ADD_I16:
    case GCN_OP_V_PK_SUB_U16:
    case GCN_OP_V_PK_SUB_I16:
    case GCN_OP_V_PK_MUL_LO_U16:
    case GCN_OP_V_PK_MAD_U16:
    case GCN_OP_V_PK_MAD_I16: return !v->inst->clamp;
    case GCN_OP_V_LSHLREV_B16:
    case GCN_OP_V_PK_LSHLREV_B16: return true;
    case GCN_OP_V_LSHRREV_B16:
    case GCN_OP_V_ASHRREV_I16:
    case GCN_OP_V_PK_LSHRREV_B16:
    case GCN_OP_V_PK_ASHRREV_I16: return source == 0;
    default: return false;
    }
}

/* gfx7 converts denormal halves in any mode. */
static bool flushes_halves(const vector_op *v)
{
    return !v->l->shader->keeps_input_denormals[1] && !vector_is_gfx7(v);
}

static ir_ref widen_half(vector_op *v, unsigned source, gcn_type type, ir_ref bits, bool high)
{
    ir_builder *b = v->b;
    if (type == GCN_TYPE_F16) {
        ir_ref x = ir_with_imm(b, IR_OP_UNPACK_HALF, IR_B32, bits, high);
        return flushes_halves(v) ? float_flush_below(b, x, 0x1p-14) : x;
    }
    if (!high && ignores_high_bits(v, source))
        return bits;
    return ir_field(b, int_field_op(int_is_signed(type)), bits, high ? 16 : 0, 16);
}

ir_ref vector_read_half(vector_op *v, unsigned source, gcn_type type, bool high)
{
    return widen_half(v, source, type, read_bits(v, source, type), high);
}

static ir_ref read_selected_half(vector_op *v, unsigned source, gcn_type type)
{
    gcn_select part = selection(v, source);
    ir_ref bits = read_bits(v, source, type);
    if (part <= GCN_SEL_BYTE_3)
        bits = select_part(v, source, bits, part);
    return widen_half(v, source, type, bits, part == GCN_SEL_WORD_1);
}

ir_ref vector_modify_float(vector_op *v, unsigned source, ir_ref x)
{
    if (vector_bit(v->inst->abs, source))
        x = float_abs(v->b, x);
    return vector_bit(v->inst->neg, source) ? float_negate(v->b, x) : x;
}

/* For bits that must not pass through the host's floats, which may flush them or change a NaN. */
static ir_ref modify_sign_bit(vector_op *v, unsigned source, ir_ref bits, uint32_t sign)
{
    if (vector_bit(v->inst->abs, source))
        bits = int_mask(v->b, bits, ~sign);
    return vector_bit(v->inst->neg, source) ? ir_binary_u32(v->b, IR_OP_XOR, bits, sign) : bits;
}

word_pair vector_read_float_bits(vector_op *v, unsigned source)
{
    gcn_type type = (gcn_type)v->info->src[source];
    word_pair bits = {IR_ZERO, IR_ZERO};
    if (type == GCN_TYPE_F64)
        bits = int_read_pair(v->l, v->inst->src[source], type);
    else
        bits.high = select_part(v, source, read_bits(v, source, type), selection(v, source));
    bits.high = modify_sign_bit(v, source, bits.high, type == GCN_TYPE_F16 ? 0x8000 : 0x80000000);
    return bits;
}

/* Compilers change a double's sign in its high word, where a modifier would do the same. */
static ir_ref as_double(ir_builder *b, word_pair words)
{
    ir_ref negated = without_constant(b, words.high, IR_OP_XOR, 0x80000000);
    ir_ref high = negated ? negated : words.high;
    ir_ref signed_high = without_constant(b, high, IR_OP_AND, INT32_MAX);
    ir_ref x = ir_pack(b, words.low, signed_high ? signed_high : high);
    x = signed_high ? float_abs(b, x) : x;
    return negated ? float_negate(b, x) : x;
}

static ir_ref read_unmodified(vector_op *v, unsigned source, gcn_type type)
{
    if (type <= GCN_TYPE_F16)
        return read_selected_half(v, source, type);
    if (type < GCN_TYPE_B64)
        return select_part(v, source, read_bits(v, source, type), selection(v, source));
    if (type == GCN_TYPE_MASK)
        return lift_read_active_mask(v->l, v->inst->src[source]);
    if (type == GCN_TYPE_B128) /* its one user reads it word by word */
        return IR_NONE;

    word_pair words = int_read_pair(v->l, v->inst->src[source], type);
    v->high[source] = words.high;
    return type == GCN_TYPE_F64 ? as_double(v->b, words) : words.low;
}

static ir_ref read_source(vector_op *v, unsigned source, gcn_type type)
{
    ir_ref x = read_unmodified(v, source, type);
    if (!vector_bit(v->inst->abs | v->inst->neg, source))
        return x;
    if (gcn_type_is_float(type))
        return vector_modify_float(v, source, x);
    if (v->inst->op != GCN_OP_V_CNDMASK_B32 && v->inst->op != GCN_OP_V_MOV_B32)
        lift_refuse(v->l, "abs and neg have no defined meaning for an integer source");
    /* What arithmetic has just made has been through the host's floats anyway. */
    uint8_t made_by = ir_at(v->b->fn, x)->op;
    if (made_by >= IR_OP_FADD && made_by <= IR_OP_FMA)
        return vector_modify_float(v, source, x);
    return modify_sign_bit(v, source, x, 0x80000000);
}

void vector_read_sources(vector_op *v)
{
    const gcn_inst *inst = v->inst;
    bool plain = (inst->extension | inst->abs | inst->neg | inst->op_sel) == 0;
    for (unsigned i = 0; i < 3 && v->info->src[i] != GCN_TYPE_NONE; i++) {
        gcn_type type = (gcn_type)v->info->src[i];
        if (plain && type >= GCN_TYPE_B32 && type <= GCN_TYPE_F32)
            v->src[i] = lift_read(v->l, inst->src[i]);
        else
            v->src[i] = read_source(v, i, type);
    }
}
