/* Walks the blocks in flow order, and hands each instruction to its family. */
#include "recompiler/lift/graph.h"
#include "recompiler/lift/refusals.h"
#include "recompiler/lift/stages.h"
#include "recompiler/lift/wave_state.h"

_Noreturn void lift_refuse(lifter *l, const char *reason)
{
    workspace_fail(l->b->space, GCNSPV_ERROR_UNSUPPORTED, l->inst->offset, "%s", reason);
}

NOT_INLINED void lift_by_family(lifter *l)
{
    switch (l->inst->encoding) {
    case GCN_ENC_SOP1:
    case GCN_ENC_SOP2:
    case GCN_ENC_SOPK:
    case GCN_ENC_SOPC:
        if (!lift_scalar_mask(l) && !lift_control(l) && !lift_relative_move(l))
            lift_scalar_alu(l);
        break;
    case GCN_ENC_SOPP:
        if (!lift_control(l))
            lift_refuse_opcode(l);
        break;
    case GCN_ENC_VOP1:
    case GCN_ENC_VOP2:
    case GCN_ENC_VOPC:
    case GCN_ENC_VOP3:
    case GCN_ENC_VOP3P:
    case GCN_ENC_VINTRP:
        if (!l->inst->is_plain && gcn_info((gcn_op)l->inst->op)->flags & GCN_INTERPOLATES)
            lift_interpolation(l);
        else if (l->first_indexed_vgpr == GCN_NONE || !lift_relative_move(l))
            lift_vector_alu(l);
        break;
    case GCN_ENC_SMEM: lift_scalar_memory(l); break;
    case GCN_ENC_MUBUF:
    case GCN_ENC_MTBUF: lift_buffer_memory(l); break;
    case GCN_ENC_FLAT:
    case GCN_ENC_GLOBAL:
    case GCN_ENC_SCRATCH: lift_flat_memory(l); break;
    case GCN_ENC_DS: lift_data_share(l); break;
    case GCN_ENC_MIMG: lift_image(l); break;
    default: lift_export(l); break;
    }
}

static ir_ref jumps_to(lifter *l, uint32_t offset)
{
    return ir_binary_u32(l->b, IR_OP_IEQ, lift_variable(l, LIFT_VARIABLE_JUMP), offset);
}

static ir_ref lift_indirect_jump(lifter *l, uint32_t index)
{
    const gcn_inst *inst = l->inst;
    const lift_jump *jump = &l->known->jumps.items[index];
    if (inst->op == GCN_OP_S_RFE_B64)
        lift_refuse_opcode(l);
    bool splits = inst->op != GCN_OP_S_SETPC_B64 && inst->op != GCN_OP_S_SWAPPC_B64;
    ir_ref address = splits ? lift_split_jump(l, index) : lift_read(l, inst->src[0]);
    if (inst->op == GCN_OP_S_SWAPPC_B64) {
        ir_ref words[2];
        lift_read_pair(l, inst->src[0], words);
        lift_ask(l, LIFT_ASKS_HIGH_WORD, index, words[1]);
    }
    if (!splits)
        lift_ask(l, LIFT_ASKS_JUMP_TARGET, index, address);
    if (inst->op == GCN_OP_S_SWAPPC_B64)
        lift_save_next_address(l);
    if (jump->loads_attributes)
        lift_vertex_attributes(l);
    if (jump->targets.count < 2)
        return IR_NONE;
    lift_set_variable(l, LIFT_VARIABLE_JUMP,
                      ir_sub(l->b, address, ir_read_input(l->b, IR_INPUT_CODE_ADDRESS, ~0u)));
    return jumps_to(l, jump->targets.items[0]);
}

static void lift_end(lifter *l)
{
    if (l->shader->stage != GCNSPV_STAGE_COMPUTE)
        lift_end_exports(l);
    if (l->known->has_uneven_barriers) {
        lift_count_as_ended(l);
        lift_set_variable(l, LIFT_VARIABLE_RESUME, IR_ZERO);
    }
}

/* Returns the condition, or IR_NONE for an exit that has none. */
static ir_ref lift_block_exit(lifter *l, const lift_block *block, bool *is_negated)
{
    switch ((lift_exit)block->exit) {
    case LIFT_EXIT_BRANCH: return lift_branch_condition(l, is_negated);
    case LIFT_EXIT_CALL: lift_save_next_address(l); break;
    case LIFT_EXIT_INDIRECT: return lift_indirect_jump(l, block->value);
    case LIFT_EXIT_SKIP_TEST: return lift_changing_mode_bit(l, MODE_VSKIP);
    case LIFT_EXIT_JUMP_TEST: return jumps_to(l, block->value);
    case LIFT_EXIT_END: lift_end(l); break;
    case LIFT_EXIT_TO_MEETING:
        lift_set_variable(l, LIFT_VARIABLE_RESUME, ir_u32(l->b, block->value));
        break;
    case LIFT_EXIT_RESUMED: lift_resume(l, block->value); break;
    case LIFT_EXIT_MEETING: return lift_meet_other_waves(l);
    case LIFT_EXIT_RESUME_TEST:
        return ir_binary_u32(l->b, IR_OP_IEQ, lift_variable(l, LIFT_VARIABLE_RESUME), block->value);
    case LIFT_EXIT_OWN_BIT: return lift_read_mask(l, (gcn_operand)block->value);
    case LIFT_EXIT_AGREED:
        if (!l->may_vote)
            return lift_stale_value(l->b, IR_BOOL);
        ir_ref bit = lift_read_mask(l, (gcn_operand)block->value);
        ir_unary(l->b, IR_OP_UNIFORM, bit);
        return bit;
    }
    return IR_NONE;
}

/* The per-lane proof looks for a vote itself, and not for its opposite. */
static void set_condition(ir_function *fn, ir_block *block, ir_ref condition, bool is_negated)
{
    bool is_not = ir_at(fn, condition)->op == IR_OP_NOT;
    block->condition = is_not ? ir_at(fn, condition)->arg[0] : condition;
    if (is_not != is_negated) {
        uint32_t taken = block->next[1];
        block->next[1] = block->next[0];
        block->next[0] = taken;
    }
}

static void lift_block_at(lifter *l, const lift_graph *graph, uint32_t index)
{
    const lift_block *plan = &graph->blocks[index];
    ir_block *block = ir_block_at(graph->fn, index);
    const code_inst *first = l->code->insts.items + plan->first_inst;
    if (graph->steps)
        lift_steps(l, graph->steps, plan->first_step);
    else
        lift_instructions(l, first, first + plan->inst_count);
    if (plan->exit && plan->exit <= LIFT_EXIT_SKIP_TEST)
        l->inst = &first[plan->inst_count].decoded;
    l->b->origin = block->origin;
    bool is_negated = false;
    ir_ref condition = lift_block_exit(l, plan, &is_negated);
    if (!condition || !block->condition)
        return;
    set_condition(l->b->fn, block, condition, is_negated);
    l->known->has_decided_branch |= condition <= IR_TRUE;
}

bool lift_shader(workspace *space, const shader_info *shader, const guest_code *code,
                 lift_knowledge *known, const lift_graph *graph)
{
    ir_builder b;
    ir_builder_init(&b, space, graph->fn);
    lifter *l = lift_create(&b, shader, code, known);
    l->is_live = graph->has_only_live_lanes;
    lift_begin_blocks(l, graph);
    lift_begin_mode(l);
    lift_find_usual_forms(l);
    lift_launch(l);
    if (known->has_uneven_barriers)
        lift_reset_ended_count(l);
    bool is_sound = true;
    for (uint32_t index = 0; index < graph->fn->blocks.count; index++) {
        if (index)
            lift_begin_block(l, index);
        lift_block_at(l, graph, index);
        is_sound &= lift_end_block(l);
    }
    lift_complete_resumes(l, graph);
    lift_complete_loop_phis(&l->definitions);
    graph->fn->has_accesses_in_order = true;
    return is_sound;
}
