/* Walks the guest's blocks, and hands each instruction to its family. */
#include "recompiler/lift/lift.h"

#include "recompiler/lift/refusals.h"
#include "recompiler/lift/stages.h"
#include "recompiler/lift/wave_state.h"

/* A guest block in one frame. */
typedef struct node {
    uint32_t inst;
    uint32_t frame;
    uint32_t block;
    uint32_t next_at_inst; /* counted from 1 */
} node;

typedef struct walker {
    workspace *space;
    guest_code *code;
    lift_knowledge *known;
    lifter *l;
    ir_builder b;
    uint32_t *first_node; /* by instruction */
    LIST(node) nodes;
    uint32_t lifted_count;
    uint32_t ending;   /* the block that exports, where the shader has several ends */
    uint32_t meeting;  /* with uneven barriers: the block where waves meet */
    word_list resumed; /* and those that they go on in */
} walker;

_Noreturn void lift_refuse(lifter *l, const char *reason)
{
    workspace_fail(l->b->space, GCNSPV_ERROR_UNSUPPORTED, l->inst->offset, "%s", reason);
}

static void lift_instruction(lifter *l)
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

/* The flow is not known yet, so a value is reused only in its own block and those that continue it.
 */
static uint32_t add_block(walker *w)
{
    REQUIRE_WITHIN(w->space, blocks, w->b.fn->blocks.count + 1, w->b.origin, "blocks");
    uint32_t index = ir_add_block(w->space, w->b.fn);
    ir_block *block = ir_block_at(w->b.fn, index);
    block->dominance_first = block->dominance_last = index;
    return index;
}

static uint32_t block_for(walker *w, uint32_t offset, uint32_t frame)
{
    uint32_t inst = code_index_of(w->code, offset);
    for (uint32_t n = w->first_node[inst]; n; n = w->nodes.items[n - 1].next_at_inst)
        if (w->nodes.items[n - 1].frame == frame)
            return w->nodes.items[n - 1].block;
    uint32_t block = add_block(w);
    LIST_ADD(w->space, w->nodes) = (node){inst, frame, block, w->first_node[inst]};
    w->first_node[inst] = w->nodes.count;
    return block;
}

static void end_block(walker *w, ir_ref condition, uint32_t taken, uint32_t other)
{
    lift_end_block(w->l);
    ir_block *block = ir_block_at(w->b.fn, w->b.block);
    bool branches = condition && taken != other;
    block->condition = branches ? condition : IR_NONE;
    block->next[0] = taken;
    block->next[1] = branches ? other : IR_NO_BLOCK;
    block->origin = w->b.origin;
}

static uint32_t frame_of_call(walker *w, uint32_t caller, const gcn_inst *call)
{
    lift_knowledge *known = w->known;
    lift_frame wanted = {caller, call->offset + call->size};
    for (uint32_t i = 0; i < known->frames.count; i++)
        if (known->frames.items[i].caller == caller &&
            known->frames.items[i].return_offset == wanted.return_offset)
            return i + 1;

    uint32_t depth = 0;
    for (uint32_t frame = caller; frame; frame = known->frames.items[frame - 1].caller)
        depth++;
    REQUIRE_WITHIN(w->space, call_depth, depth + 1, call->offset, "nested calls");
    REQUIRE_WITHIN(w->space, inlined_calls, known->frames.count + 1, call->offset,
                   "calls to inline");
    LIST_ADD_LASTING(w->space, known->frames) = wanted;
    return known->frames.count;
}

/* A jump to where a call in progress returns ends that call. Any other stays in `otherwise`. */
static uint32_t frame_after_jump(const walker *w, uint32_t frame, uint32_t target,
                                 uint32_t otherwise)
{
    for (; frame; frame = w->known->frames.items[frame - 1].caller)
        if (w->known->frames.items[frame - 1].return_offset == target)
            return w->known->frames.items[frame - 1].caller;
    return otherwise;
}

static uint32_t jump_index(walker *w, uint32_t offset, uint32_t frame)
{
    lift_knowledge *known = w->known;
    for (uint32_t i = 0; i < known->jumps.count; i++)
        if (known->jumps.items[i].offset == offset && known->jumps.items[i].frame == frame)
            return i;
    LIST_ADD_LASTING(w->space, known->jumps) = (lift_jump){.offset = offset, .frame = frame};
    return known->jumps.count - 1;
}

/* Becomes a test for each known target but the last. With none known yet, the shader ends here. */
static void lift_indirect_jump(walker *w, uint32_t frame)
{
    lifter *l = w->l;
    const gcn_inst *inst = l->inst;
    if (inst->op == GCN_OP_S_RFE_B64)
        lift_refuse_opcode(l);
    uint32_t index = jump_index(w, inst->offset, frame);
    bool splits = inst->op != GCN_OP_S_SETPC_B64 && inst->op != GCN_OP_S_SWAPPC_B64;
    ir_ref address = splits ? lift_split_jump(l, index) : lift_read(l, inst->src[0]);
    lift_jump *jump = &w->known->jumps.items[index];
    if (inst->op == GCN_OP_S_SWAPPC_B64) {
        ir_ref words[2];
        lift_read_pair(l, inst->src[0], words);
        lift_ask(l, LIFT_ASKS_HIGH_WORD, index, words[1]);
    }
    if (!splits)
        lift_ask(l, LIFT_ASKS_JUMP_TARGET, index, address);
    if (jump->loads_attributes) {
        lift_save_next_address(l);
        lift_vertex_attributes(l);
        end_block(w, IR_NONE, block_for(w, inst->offset + inst->size, frame), IR_NO_BLOCK);
        return;
    }
    /* A fetch shader is expected to return, which saves a round. The question checks that. */
    if (!jump->targets.count && frame && is_in_fetch_shader(l) &&
        !w->known->frames.items[frame - 1].caller)
        LIST_ADD_LASTING(w->space, jump->targets) = w->known->frames.items[frame - 1].return_offset;
    lift_set_variable(l, LIFT_VARIABLE_JUMP,
                      ir_sub(l->b, address, ir_read_input(l->b, IR_INPUT_CODE_ADDRESS, ~0u)));
    uint32_t callee = frame;
    if (inst->op == GCN_OP_S_SWAPPC_B64) {
        lift_save_next_address(l);
        callee = frame_of_call(w, frame, inst);
    }

    const word_list targets = jump->targets;
    for (uint32_t i = 0; i < targets.count; i++) {
        uint32_t offset = targets.items[i];
        uint32_t target = block_for(w, offset, frame_after_jump(w, frame, offset, callee));
        if (i + 1 == targets.count) {
            end_block(w, IR_NONE, target, IR_NO_BLOCK);
            return;
        }
        uint32_t next_test = add_block(w);
        ir_ref goal = lift_variable(l, LIFT_VARIABLE_JUMP);
        end_block(w, ir_binary_u32(l->b, IR_OP_IEQ, goal, offset), target, next_test);
        lift_begin_block(l, next_test);
    }
    end_block(w, IR_NONE, IR_NO_BLOCK, IR_NO_BLOCK);
}

/* Goes on in block `resume` once the other waves have come, or for 0 never. */
static void go_to_meeting(walker *w, uint32_t resume)
{
    if (resume)
        LIST_ADD(w->space, w->resumed) = resume;
    else
        lift_count_as_ended(w->l);
    lift_set_variable(w->l, LIFT_VARIABLE_RESUME, ir_u32(&w->b, resume));
    w->meeting = w->meeting ? w->meeting : add_block(w);
    end_block(w, IR_NONE, w->meeting, IR_NO_BLOCK);
}

static void lift_meeting(walker *w)
{
    lift_begin_block(w->l, w->meeting);
    ir_ref condition = lift_meet_other_waves(w->l);
    uint32_t target = add_block(w);
    for (uint32_t i = 0; i < w->resumed.count; i++) {
        uint32_t test = add_block(w);
        end_block(w, condition, target, test);
        lift_begin_block(w->l, test);
        target = w->resumed.items[i];
        condition =
            ir_binary_u32(&w->b, IR_OP_IEQ, lift_variable(w->l, LIFT_VARIABLE_RESUME), target);
    }
    end_block(w, condition, target, w->meeting);
}

static const code_inst *inst_at(const walker *w, uint32_t offset)
{
    return &w->code->insts.items[code_index_of(w->code, offset)];
}

/* Returns whether lifting goes straight on, because nothing else leads to the next instruction. */
static bool lift_branch(walker *w, uint32_t frame, uint32_t target)
{
    uint32_t next = w->l->inst->offset + w->l->inst->size;
    ir_ref condition = lift_branch_condition(w->l);
    uint32_t taken = block_for(w, target, frame);
    bool goes_on = !inst_at(w, next)->is_target;
    uint32_t other = goes_on ? add_block(w) : block_for(w, next, frame);
    end_block(w, condition, taken, other);
    if (goes_on)
        lift_continue_in_block(w->l, other);
    return goes_on;
}

static void lift_end(walker *w, bool is_last)
{
    bool exports = w->l->shader->stage != GCNSPV_STAGE_COMPUTE;
    if (exports && !is_last) {
        w->ending = w->ending ? w->ending : add_block(w);
        end_block(w, IR_NONE, w->ending, IR_NO_BLOCK);
        return;
    }
    if (exports)
        lift_end_exports(w->l);
    w->l->written_count = 0; /* no one will read them */
    if (w->known->has_uneven_barriers)
        go_to_meeting(w, 0);
    else
        end_block(w, IR_NONE, IR_NO_BLOCK, IR_NO_BLOCK);
}

/* Returns whether lifting goes on with the next instruction. */
static bool lift_block_end(walker *w, uint32_t frame)
{
    const gcn_inst *inst = w->l->inst;
    uint32_t target = (uint32_t)gcn_branch_target(inst);
    switch (gcn_inst_flow(inst)) {
    case GCN_FLOW_CALL:
        lift_save_next_address(w->l);
        end_block(w, IR_NONE, block_for(w, target, frame_of_call(w, frame, inst)), IR_NO_BLOCK);
        break;
    case GCN_FLOW_JUMP: end_block(w, IR_NONE, block_for(w, target, frame), IR_NO_BLOCK); break;
    case GCN_FLOW_BRANCH: return lift_branch(w, frame, target);
    case GCN_FLOW_END:
        if (inst->op == GCN_OP_S_CODE_END)
            workspace_fail(w->space, GCNSPV_ERROR_INVALID_CODE, inst->offset,
                           "the shader runs into the padding after its code");
        lift_end(w, w->code->end_count == 1);
        break;
    default: lift_indirect_jump(w, frame); break;
    }
    return false;
}

/* For a shader that may set VSKIP, under which vector instructions do nothing. Returns the block
 * that follows the instruction, having begun the one that holds it. */
static uint32_t begin_skippable(walker *w)
{
    ir_ref skips = lift_changing_mode_bit(w->l, MODE_VSKIP);
    uint32_t body = add_block(w);
    uint32_t after = add_block(w);
    end_block(w, skips, after, body);
    lift_continue_in_block(w->l, body);
    return after;
}

static void lift_from(walker *w, const code_inst *inst, uint32_t frame)
{
    lifter *l = w->l;
    for (;; inst++) {
        l->inst = &inst->decoded;
        w->b.origin = l->inst->offset;
        w->lifted_count++;
        REQUIRE_WITHIN(w->space, instructions, w->lifted_count, w->b.origin,
                       "instructions with its calls inlined");
        if (gcn_inst_flow(l->inst) != GCN_FLOW_NEXT) {
            if (lift_block_end(w, frame))
                continue;
            return;
        }
        uint32_t next = l->inst->offset + l->inst->size;
        if (l->inst->op == GCN_OP_S_BARRIER && w->known->has_uneven_barriers) {
            go_to_meeting(w, block_for(w, next, frame));
            return;
        }
        bool may_skip = l->changing_mode >> MODE_VSKIP & 1 && l->inst->encoding > GCN_ENC_SMEM;
        uint32_t after = may_skip ? begin_skippable(w) : 0;
        lift_instruction(l);
        if (may_skip) {
            end_block(w, IR_NONE, after, IR_NO_BLOCK);
            lift_begin_block(l, after);
        }
        if (inst_at(w, next)->is_target) {
            end_block(w, IR_NONE, block_for(w, next, frame), IR_NO_BLOCK);
            return;
        }
    }
}

ir_function *lift_shader(workspace *space, const shader_info *shader, guest_code *code,
                         lift_knowledge *known)
{
    ir_function *fn = ir_function_create(space, shader->wave_size,
                                         code->insts.count * 3 + code->branch_count * 16 + 96,
                                         code->branch_count * 2 + 2);
    fn->variable_count = LIFT_VARIABLES;
    fn->buffers_may_be_private = shader->scratch_size != 0;
    fn->hides_absent_lanes = shader->stage != GCNSPV_STAGE_COMPUTE && !known->has_absent_lanes;
    walker w = {.space = space, .code = code, .known = known};
    w.first_node = NEW_ZEROED(space, uint32_t, code->insts.count);
    ir_builder_init(&w.b, space, fn);
    w.l = lift_create(&w.b, shader, code, known);

    lift_begin_block(w.l, add_block(&w));
    lift_begin_mode(w.l);
    lift_launch(w.l);
    if (known->has_uneven_barriers) {
        /* Starting there makes the meeting the header of the one outermost loop. */
        lift_reset_ended_count(w.l);
        go_to_meeting(&w, block_for(&w, 0, 0));
    } else if (inst_at(&w, 0)->has_many_ways_in) {
        end_block(&w, IR_NONE, block_for(&w, 0, 0), IR_NO_BLOCK);
    } else {
        lift_from(&w, inst_at(&w, 0), 0);
    }
    for (uint32_t i = 0; i < w.nodes.count; i++) {
        node at = w.nodes.items[i];
        lift_begin_block(w.l, at.block);
        lift_from(&w, &code->insts.items[at.inst], at.frame);
    }
    if (w.ending) {
        lift_begin_block(w.l, w.ending);
        lift_end(&w, true);
    }
    if (known->has_uneven_barriers)
        lift_meeting(&w);
    ir_link_predecessors(space, fn);
    lift_add_sets(w.l);
    return fn;
}
