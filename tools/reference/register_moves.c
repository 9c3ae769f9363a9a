/* Moves between registers that M0 chooses, and swaps. */
#include "tools/reference/wave.h"

/* GCN_NONE if the index leaves the register's own range. */
static gcn_operand indexed(const wave *w, gcn_operand operand, uint32_t index)
{
    uint64_t end = operand + 1u;
    if (gcn_is_vgpr(operand))
        end = (uint64_t)smaller(GCN_VGPR0 + w->machine->vgpr_count + w->machine->shared_vgpr_count,
                                GCN_NONE);
    else if (operand < GCN_M0)
        end = operand < GCN_TTMP0 ? GCN_TTMP0 : GCN_M0;
    return index == 0 || (uint64_t)operand + index < end ? (gcn_operand)(operand + index)
                                                         : GCN_NONE;
}

/* A source out of range reads register 0, and a destination out of range takes nothing. */
static void apply_indices(wave *w, uint32_t source_index, uint32_t destination_index)
{
    gcn_inst *inst = &w->inst;
    gcn_operand fallback = gcn_is_vgpr(inst->dst) ? GCN_VGPR0 : GCN_SGPR0;
    gcn_operand source = indexed(w, inst->src[0], source_index);
    inst->src[0] = source == GCN_NONE ? fallback : source;
    inst->dst = indexed(w, inst->dst, destination_index);
}

/* The instruction becomes the plain move that it stands for, with its modifiers. */
static void move(wave *w, uint32_t source_index, uint32_t destination_index)
{
    bool vector = gcn_is_vgpr(w->inst.dst);
    apply_indices(w, source_index, destination_index);
    if (w->inst.dst == GCN_NONE)
        return;
    if (vector) {
        w->inst.op = GCN_OP_V_MOV_B32;
        run_vector_alu(w);
    } else {
        w->inst.op = op_info(w)->dst == GCN_TYPE_B64 ? GCN_OP_S_MOV_B64 : GCN_OP_S_MOV_B32;
        run_scalar_alu(w);
    }
}

static void swap(wave *w, uint32_t source_index, uint32_t destination_index)
{
    bool in_range = indexed(w, w->inst.src[0], source_index) != GCN_NONE;
    apply_indices(w, source_index, destination_index);
    if (!in_range || w->inst.dst == GCN_NONE)
        return;
    for (unsigned lane = 0; find_lane(exec_mask(w), &lane); lane++) {
        uint32_t old = *vgpr(w, w->inst.dst, lane);
        *vgpr(w, w->inst.dst, lane) = *vgpr(w, w->inst.src[0], lane);
        *vgpr(w, w->inst.src[0], lane) = old;
    }
}

bool run_register_move(wave *w)
{
    uint32_t m0 = w->scalars[GCN_M0];
    switch ((gcn_op)w->inst.op) {
    case GCN_OP_S_MOVRELS_B32:
    case GCN_OP_S_MOVRELS_B64:
    case GCN_OP_V_MOVRELS_B32: move(w, m0, 0); break;
    case GCN_OP_S_MOVRELD_B32:
    case GCN_OP_S_MOVRELD_B64:
    case GCN_OP_V_MOVRELD_B32: move(w, 0, m0); break;
    case GCN_OP_V_MOVRELSD_B32: move(w, m0, m0); break;
    case GCN_OP_S_MOVRELSD_2_B32:
    case GCN_OP_V_MOVRELSD_2_B32: move(w, field(m0, 0, 10), field(m0, 16, 10)); break;
    case GCN_OP_V_SWAP_B32: swap(w, 0, 0); break;
    case GCN_OP_V_SWAPREL_B32: swap(w, field(m0, 0, 10), field(m0, 16, 10)); break;
    default: return false;
    }
    return true;
}
