/* Registers indexed by M0.
 *
 * The VGPRs that v_movrel can reach live in a private array. SGPRs stay values, because masks and
 * descriptors must stay visible among them: s_movrel is a select for each SGPR from its base up,
 * and only those that are both written and read survive. */
#include "recompiler/lift/vector_alu.h"

/* The offsets that the instruction adds to its source and to its destination, or IR_NONE. */
typedef struct offsets {
    ir_ref source;
    ir_ref target;
} offsets;

static offsets offsets_of(lifter *l)
{
    ir_ref m0 = lift_read(l, GCN_M0);
    switch (l->inst->op) {
    case GCN_OP_S_MOVRELS_B32:
    case GCN_OP_S_MOVRELS_B64:
    case GCN_OP_V_MOVRELS_B32: return (offsets){m0, IR_NONE};
    case GCN_OP_S_MOVRELD_B32:
    case GCN_OP_S_MOVRELD_B64:
    case GCN_OP_V_MOVRELD_B32: return (offsets){IR_NONE, m0};
    case GCN_OP_V_MOVRELSD_B32: return (offsets){m0, m0};
    default: {
        ir_ref source = ir_field(l->b, IR_OP_UBFE, m0, 0, 10);
        return (offsets){source, ir_field(l->b, IR_OP_UBFE, m0, 16, 10)};
    }
    }
}

static gcn_operand sgpr_end(lifter *l, gcn_operand base)
{
    if (base >= GCN_SGPR_COUNT)
        lift_refuse(l, "s_movrel may index only the SGPRs");
    return l->shader->isa == GCNSPV_ISA_GFX7 ? GCN_FLAT_SCRATCH_LO : GCN_SGPR_COUNT;
}

/* Out of range, the hardware reads s0. */
static ir_ref read_sgpr_at(lifter *l, gcn_operand base, ir_ref offset)
{
    ir_ref value = lift_read(l, GCN_SGPR0);
    for (gcn_operand sgpr = base; sgpr < sgpr_end(l, base); sgpr++) {
        ir_ref is_chosen = ir_binary_u32(l->b, IR_OP_IEQ, offset, (uint32_t)(sgpr - base));
        value = ir_select(l->b, is_chosen, lift_read(l, sgpr), value);
    }
    return value;
}

static void write_sgpr_at(lifter *l, gcn_operand base, ir_ref offset, ir_ref value)
{
    for (gcn_operand sgpr = base; sgpr < sgpr_end(l, base); sgpr++) {
        ir_ref is_chosen = ir_binary_u32(l->b, IR_OP_IEQ, offset, (uint32_t)(sgpr - base));
        lift_write(l, sgpr, ir_select(l->b, is_chosen, value, lift_read(l, sgpr)));
    }
}

static void move_sgprs(lifter *l)
{
    const gcn_inst *inst = l->inst;
    offsets by = offsets_of(l);
    uint32_t count = gcn_info((gcn_op)inst->op)->dst == GCN_TYPE_B64 ? 2 : 1;
    ir_ref words[2] = {IR_NONE, IR_NONE};
    if (by.source) {
        for (uint32_t i = 0; i < count; i++)
            words[i] = read_sgpr_at(l, (gcn_operand)(inst->src[0] + i), by.source);
    } else if (count == 2) {
        lift_read_pair(l, inst->src[0], words);
    } else {
        words[0] = lift_read(l, inst->src[0]);
    }

    if (by.target) {
        for (uint32_t i = 0; i < count; i++)
            write_sgpr_at(l, (gcn_operand)(inst->dst + i), by.target, words[i]);
    } else if (count == 2) {
        lift_write_pair(l, inst->dst, words);
    } else {
        lift_write(l, inst->dst, words[0]);
    }
}

/* Where base + offset lies in the array, or one past its end. */
static ir_ref vgpr_index(lifter *l, gcn_operand base, ir_ref offset)
{
    if (!gcn_is_vgpr(base))
        lift_refuse(l, "v_movrel may index only the VGPRs");
    lift_ask(l, LIFT_ASKS_VGPR_INDEX, (uint32_t)base - GCN_VGPR0, offset);
    uint32_t first = base - l->first_indexed_vgpr;
    uint32_t room = l->indexed_vgpr_count > first ? l->indexed_vgpr_count - first : 0;
    return ir_binary_u32(l->b, IR_OP_IADD, ir_binary_u32(l->b, IR_OP_UMIN, offset, room), first);
}

/* Out of range, the hardware reads v0 and drops a write. */
static ir_ref read_vgpr_at(lifter *l, ir_ref index)
{
    ir_ref first_vgpr = lift_read(l, GCN_VGPR0);
    if (!l->indexed_vgpr_count)
        return first_vgpr;
    ir_ref is_inside = ir_binary_u32(l->b, IR_OP_ULT, index, l->indexed_vgpr_count);
    return ir_select(l->b, is_inside, lift_read_indexed(l, index), first_vgpr);
}

static void write_vgpr_at(lifter *l, ir_ref index, ir_ref value)
{
    if (l->indexed_vgpr_count)
        lift_write_indexed(l, lift_exec(l), index, value);
}

static void move_vgprs(lifter *l)
{
    const gcn_inst *inst = l->inst;
    bool is_modified = inst->extension != GCN_EXT_NONE || inst->abs || inst->neg || inst->op_sel;
    offsets by = offsets_of(l);
    ir_ref source = by.source ? vgpr_index(l, inst->src[0], by.source) : IR_NONE;
    ir_ref target = by.target ? vgpr_index(l, inst->dst, by.target) : IR_NONE;
    ir_ref value = source ? read_vgpr_at(l, source) : lift_read(l, inst->src[0]);
    if (is_modified) {
        value = source ? value : lift_read_all_lanes(l, inst->src[0]);
        value = vector_modified_move(l, value,
                                     target ? read_vgpr_at(l, target) : lift_read(l, inst->dst));
    }
    if (inst->op == GCN_OP_V_SWAPREL_B32)
        write_vgpr_at(l, source, read_vgpr_at(l, target));
    if (target)
        write_vgpr_at(l, target, value);
    else
        lift_write(l, inst->dst, value);
}

bool lift_relative_move(lifter *l)
{
    switch (l->inst->op) {
    case GCN_OP_S_MOVRELS_B32:
    case GCN_OP_S_MOVRELS_B64:
    case GCN_OP_S_MOVRELD_B32:
    case GCN_OP_S_MOVRELD_B64:
    case GCN_OP_S_MOVRELSD_2_B32: move_sgprs(l); return true;
    case GCN_OP_V_MOVRELS_B32:
    case GCN_OP_V_MOVRELD_B32:
    case GCN_OP_V_MOVRELSD_B32:
    case GCN_OP_V_MOVRELSD_2_B32:
    case GCN_OP_V_SWAPREL_B32: move_vgprs(l); return true;
    default: return false;
    }
}
