/* Finds a vector instruction's family, which its types nearly always give away. */
#include "recompiler/lift/vector_alu.h"

static bool is_packed(const gcn_op_info *info)
{
    return info->encoding == GCN_ENC_VOP3P || info->src[0] == GCN_TYPE_PK_F16 ||
           info == gcn_info(GCN_OP_V_DOT4C_I32_I8);
}

static inline ir_ref compute(vector_op *v)
{
    gcn_type from = (gcn_type)v->info->src[0];
    gcn_type to = (gcn_type)v->info->dst;
    if (gcn_type_is_float(from))
        return from == to ? vector_float(v) : vector_convert(v);
    return gcn_type_is_float(to) ? vector_convert(v) : vector_integer(v);
}

static void lift_plain(vector_op *v)
{
    const gcn_inst *inst = v->inst;
    v->src[0] = lift_read(v->l, inst->src[0]);
    if (inst->src[1] != GCN_NONE)
        v->src[1] = lift_read(v->l, inst->src[1]);
    if (inst->src[2] != GCN_NONE)
        v->src[2] = lift_read(v->l, inst->src[2]);
    lift_write(v->l, inst->dst, compute(v));
    if (v->carry != IR_NONE)
        vector_write_mask(v, v->carry);
}

/* The PS4 Pro has it for any operand of 16 bits, and gfx10 only in the ops that the manuals list.
 */
static bool takes_op_sel(const vector_op *v)
{
    const gcn_op_info *info = v->info;
    if (info->flags & GCN_OP_SEL || info->encoding == GCN_ENC_VOP3P)
        return true;
    for (unsigned i = 0; i < 4; i++)
        if (vector_bit(v->inst->op_sel, i) && (i < 3 ? info->src[i] : info->dst) > GCN_TYPE_F16)
            return false;
    return v->l->shader->isa == GCNSPV_ISA_GFX7;
}

ir_ref vector_modified_move(lifter *l, ir_ref source, ir_ref old)
{
    gcn_inst move = *l->inst;
    move.op = GCN_OP_V_MOV_B32;
    vector_op v = {.l = l,
                   .b = l->b,
                   .inst = &move,
                   .info = gcn_info(GCN_OP_V_MOV_B32),
                   .moved = source,
                   .enabled = IR_TRUE,
                   .indexed = old};
    if (move.op_sel)
        lift_refuse(l, "op_sel has no defined meaning for this instruction");
    if (move.extension >= GCN_EXT_DPP16)
        vector_fetch_dpp(&v);
    vector_read_sources(&v);
    vector_write_result(&v, v.src[0]);
    return v.indexed;
}

void lift_vector_alu(lifter *l)
{
    const gcn_inst *inst = l->inst;
    const gcn_op_info *info = gcn_info((gcn_op)inst->op);
    vector_op v = {.l = l, .b = l->b, .inst = inst, .info = info, .enabled = IR_TRUE};

    if (inst->is_plain) {
        lift_plain(&v);
        return;
    }
    if (inst->op_sel != 0 && !takes_op_sel(&v))
        lift_refuse(l, "op_sel has no defined meaning for this instruction");
    if (inst->extension >= GCN_EXT_DPP16)
        vector_fetch_dpp(&v);

    if (info->kind != GCN_KIND_OTHER) {
        vector_compare(&v);
    } else if (info->flags & (GCN_SCALAR_DST | GCN_LANE_SELECT)) {
        vector_lane_move(&v);
    } else if (is_packed(info)) {
        vector_packed(&v);
    } else if (info->dst >= GCN_TYPE_B64 && info->dst != GCN_TYPE_F64) {
        vector_wide(&v);
    } else if (info->dst != GCN_TYPE_NONE) { /* v_nop, v_clrexcp and v_pipeflush change nothing */
        vector_read_sources(&v);
        vector_write_result(&v, compute(&v));
    }
}
