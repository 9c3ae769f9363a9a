/* Packed arithmetic, dot products and the mixed-precision multiply-add. */
#include "recompiler/lift/vector_alu.h"

static gcn_type half_type(gcn_type packed)
{
    if (packed == GCN_TYPE_PK_F16)
        return GCN_TYPE_F16;
    return packed == GCN_TYPE_PK_I16 ? GCN_TYPE_I16 : GCN_TYPE_U16;
}

/* The VOP2 forms have no op_sel, and take each half from its own place. */
static ir_ref read_element(vector_op *v, unsigned source, bool high)
{
    const gcn_inst *inst = v->inst;
    bool from_high = high;
    if (inst->encoding == GCN_ENC_VOP3P)
        from_high = vector_bit(high ? inst->op_sel_hi : inst->op_sel, source);
    ir_ref x = vector_read_half(v, source, half_type((gcn_type)v->info->src[source]), from_high);
    return vector_bit(high ? inst->neg_hi : inst->neg, source) ? float_negate(v->b, x) : x;
}

static ir_ref on_each_half(vector_op *v)
{
    bool is_float = v->info->dst == GCN_TYPE_PK_F16;
    ir_ref halves[2];
    for (unsigned half = 0; half < 2; half++) {
        for (unsigned i = 0; i < 3 && v->info->src[i] != GCN_TYPE_NONE; i++)
            v->src[i] = read_element(v, i, half);
        halves[half] =
            is_float ? vector_finish_float(v, GCN_TYPE_F16, vector_float(v)) : vector_integer(v);
    }
    return is_float ? ir_binary(v->b, IR_OP_PACK_HALF, halves[0], halves[1])
                    : ir_insert_field(v->b, halves[0], halves[1], 16, 16);
}

static ir_ref float_dot(vector_op *v)
{
    ir_builder *b = v->b;
    ir_ref products[2];
    for (unsigned half = 0; half < 2; half++) {
        ir_ref x = read_element(v, 0, half);
        products[half] = float_undocumented_product(b, x, read_element(v, 1, half));
    }
    ir_ref addend = vector_modify_float(v, 2, lift_read(v->l, v->inst->src[2]));
    return vector_rounded(v, IR_OP_FADD, vector_rounded(v, IR_OP_FADD, products[0], products[1]),
                          addend);
}

static ir_ref integer_element(vector_op *v, unsigned source, uint32_t first, uint32_t bits)
{
    if (bits == 16)
        return read_element(v, source, first != 0);
    ir_op field = int_field_op(int_is_signed((gcn_type)v->info->dst));
    return ir_field(v->b, field, v->src[source], first, bits);
}

/* A clamp applies once, to the exact sum. */
static ir_ref integer_dot(vector_op *v, uint32_t bits)
{
    ir_builder *b = v->b;
    bool is_signed = int_is_signed((gcn_type)v->info->dst);
    if (bits != 16)
        vector_read_sources(v);
    word_pair sum = int_widen(b, lift_read(v->l, v->inst->src[2]), is_signed);
    for (uint32_t first = 0; first < 32; first += bits) {
        ir_ref x = integer_element(v, 0, first, bits);
        ir_ref product = ir_binary(b, IR_OP_IMUL, x, integer_element(v, 1, first, bits));
        lift_def carry;
        if (v->inst->clamp)
            sum = int_add_pairs(v->l, sum, int_widen(b, product, is_signed), &carry);
        else
            sum.low = ir_add(b, sum.low, product);
    }
    return v->inst->clamp ? vector_narrow(v, sum) : sum.low;
}

/* op_sel_hi marks the sources that are halves. */
static void mixed_fma(vector_op *v)
{
    const gcn_inst *inst = v->inst;
    for (unsigned i = 0; i < 3; i++) {
        ir_ref x = vector_bit(inst->op_sel_hi, i)
                       ? vector_read_half(v, i, GCN_TYPE_F16, vector_bit(inst->op_sel, i))
                       : lift_read(v->l, inst->src[i]);
        v->src[i] = vector_modify_float(v, i, x);
    }
    ir_ref result = vector_float(v);
    if (inst->op != GCN_OP_V_FMA_MIXHI_F16 && inst->op != GCN_OP_V_MAD_MIXHI_F16) {
        vector_write_result(v, result);
        return;
    }
    result = vector_finish_float(v, GCN_TYPE_F16, result);
    vector_write_half(v, ir_binary(v->b, IR_OP_PACK_HALF, result, IR_ZERO), true);
}

static ir_ref packed_result(vector_op *v)
{
    switch (v->inst->op) {
    case GCN_OP_V_DOT2_F32_F16:
    case GCN_OP_V_DOT2C_F32_F16: return float_dot(v);
    case GCN_OP_V_DOT2_I32_I16:
    case GCN_OP_V_DOT2_U32_U16: return integer_dot(v, 16);
    case GCN_OP_V_DOT4_I32_I8:
    case GCN_OP_V_DOT4C_I32_I8:
    case GCN_OP_V_DOT4_U32_U8: return integer_dot(v, 8);
    case GCN_OP_V_DOT8_I32_I4:
    case GCN_OP_V_DOT8_U32_U4: return integer_dot(v, 4);
    default: return on_each_half(v);
    }
}

void vector_packed(vector_op *v)
{
    const gcn_inst *inst = v->inst;
    if (v->info->flags & GCN_MIX) {
        mixed_fma(v);
        return;
    }
    bool takes_neg = v->info->src[0] == GCN_TYPE_PK_F16 && inst->encoding == GCN_ENC_VOP3P;
    if (!takes_neg && (inst->abs | inst->neg | inst->neg_hi) != 0)
        lift_refuse(v->l, "abs and neg have no defined meaning for these packed sources");
    if (v->info->src[0] == GCN_TYPE_B32 && inst->op_sel != 0)
        lift_refuse(v->l, "op_sel has no defined meaning for packed bytes and nibbles");
    vector_write_result(v, packed_result(v));
}
