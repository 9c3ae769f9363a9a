/* Branch conditions, barriers, the PC, and the hints that change no value. */
#include "recompiler/lift/no_ops.h"
#include "recompiler/lift/stages.h"
#include "recompiler/lift/wave_state.h"

static ir_ref vote(lifter *l, gcn_operand mask)
{
    return l->may_vote ? lift_ask_lanes(l->b, IR_OP_ANY, lift_read_mask(l, mask), IR_NONE)
                       : lift_stale_value(l->b, IR_BOOL);
}

ir_ref lift_branch_condition(lifter *l, bool *is_negated)
{
    gcn_op op = (gcn_op)l->inst->op;
    *is_negated =
        op == GCN_OP_S_CBRANCH_SCC0 || op == GCN_OP_S_CBRANCH_VCCZ || op == GCN_OP_S_CBRANCH_EXECZ;
    switch (op) {
    case GCN_OP_S_CBRANCH_SCC0:
    case GCN_OP_S_CBRANCH_SCC1: return lift_scc(l);
    case GCN_OP_S_CBRANCH_VCCZ:
    case GCN_OP_S_CBRANCH_VCCNZ: return vote(l, GCN_VCC_LO);
    case GCN_OP_S_CBRANCH_EXECZ:
    case GCN_OP_S_CBRANCH_EXECNZ: return vote(l, GCN_EXEC_LO);
    case GCN_OP_S_CBRANCH_CDBGSYS: /* no debugger is attached */
    case GCN_OP_S_CBRANCH_CDBGUSER:
    case GCN_OP_S_CBRANCH_CDBGSYS_OR_USER:
    case GCN_OP_S_CBRANCH_CDBGSYS_AND_USER: return IR_FALSE;
    default: return lift_split_branch(l);
    }
}

void lift_save_next_address(lifter *l)
{
    ir_builder *b = l->b;
    ir_ref words[2];
    ir_ref low = ir_read_input(b, IR_INPUT_CODE_ADDRESS, UINT32_MAX);
    ir_ref high = ir_read_input(b, IR_INPUT_CODE_ADDRESS + 1, UINT32_MAX);
    words[0] = ir_binary_u32(b, IR_OP_IADD, low, l->inst->offset + l->inst->size);
    ir_ref carries = ir_binary(b, IR_OP_ULT, words[0], low);
    words[1] = ir_add(b, high, ir_bit_as_word(b, carries, 1));
    lift_write_pair(l, l->inst->dst, words);
}

/* Returns false for anything but a pixel shader's lane mask, which is then mere bits. */
static bool lift_whole_quads(lifter *l)
{
    const gcn_inst *inst = l->inst;
    uint32_t width = inst->op == GCN_OP_S_WQM_B64 ? 64 : 32;
    if (l->shader->stage != GCNSPV_STAGE_PIXEL || width != l->shader->wave_size)
        return false;
    ir_ref quads = ir_unary(l->b, IR_OP_QUAD_ANY, lift_read_mask(l, inst->src[0]));
    lift_write_mask(l, inst->dst, quads);
    lift_set_scc(l, lift_any(l, quads));
    return true;
}

bool lift_control(lifter *l)
{
    switch (l->inst->op) {
    case GCN_OP_S_BARRIER:
        /* Elsewhere a group is one wave. */
        if (l->shader->stage == GCNSPV_STAGE_COMPUTE || l->shader->parts)
            ir_with_imm(l->b, IR_OP_BARRIER, IR_VOID, IR_NONE, IR_ORDER_SHARED | IR_ORDER_BUFFERS);
        return true;
    case GCN_OP_S_SENDMSG: lift_send_message(l); return true;
    case GCN_OP_S_WQM_B32:
    case GCN_OP_S_WQM_B64: return lift_whole_quads(l);
    case GCN_OP_S_GETPC_B64:
        if (fetch_holds(l->known->fetch, l->inst->offset))
            lift_refuse(l, "a fetch shader can't use its own address");
        lift_save_next_address(l);
        return true;
    case GCN_OP_S_GETREG_B32:
    case GCN_OP_S_SETREG_B32:
    case GCN_OP_S_SETREG_IMM32_B32:
    case GCN_OP_S_SETVSKIP:
    case GCN_OP_S_ROUND_MODE:
    case GCN_OP_S_DENORM_MODE: lift_hardware_register(l); return true;
    default: return lift_does_nothing((gcn_op)l->inst->op);
    }
}
