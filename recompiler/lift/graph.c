/* Follows the guest's flow, with its calls inlined, and makes an empty block for each run. */
#include "recompiler/lift/graph.h"

#include "recompiler/ir/notable.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/lift/wave_state.h"

/* Keeping their SGPRs apart takes memory in the square of their number. */
enum { MAX_SEPARATE_RESUMES = 32 };

/* A guest block in one frame. */
typedef struct node {
    uint32_t inst;
    uint32_t frame;
    uint32_t block;
    uint32_t next; /* with the same hash, counted from 1 */
} node;

typedef struct explorer {
    workspace *space;
    const shader_info *shader;
    const guest_code *code;
    lift_knowledge *known;
    ir_function *fn;
    LIST(lift_block) blocks;
    uint32_t *first_node; /* by a hash of the instruction's index */
    uint32_t hash_shift;
    LIST(node) nodes;
    uint32_t block;  /* the one being laid out */
    uint32_t origin; /* of its last instruction */
    uint32_t inst_count;
    bool may_skip_vectors;
    uint32_t ending;   /* the block that exports, where the shader has several ends */
    uint32_t meeting;  /* with uneven barriers: the block where waves meet */
    word_list resumed; /* and those that they go on in */
} explorer;

static uint32_t add_block(explorer *e)
{
    REQUIRE_WITHIN(e->space, blocks, e->fn->blocks.count + 1, e->origin, "blocks");
    LIST_ADD_LASTING(e->space, e->blocks) = (lift_block){0};
    return ir_add_block(e->space, e->fn);
}

static uint32_t block_for(explorer *e, uint32_t offset, uint32_t frame)
{
    uint32_t inst = code_index_of(e->code, offset);
    uint32_t *first = &e->first_node[inst * 0x9e3779b1u >> e->hash_shift];
    for (uint32_t n = *first; n; n = e->nodes.items[n - 1].next)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): first_node starts zeroed */
        if (e->nodes.items[n - 1].inst == inst && e->nodes.items[n - 1].frame == frame)
            return e->nodes.items[n - 1].block;
    uint32_t block = add_block(e);
    LIST_ADD(e->space, e->nodes) = (node){inst, frame, block, *first};
    *first = e->nodes.count;
    return block;
}

/* The lifter replaces the condition. */
static void end_block(explorer *e, uint32_t exit, uint32_t value, uint32_t taken, uint32_t other)
{
    ir_block *block = ir_block_at(e->fn, e->block);
    bool branches = other != IR_NO_BLOCK && taken != other;
    block->condition = branches ? IR_TRUE : IR_NONE;
    block->next[0] = taken;
    block->next[1] = branches ? other : IR_NO_BLOCK;
    block->origin = e->origin;
    e->blocks.items[e->block].exit = exit;
    e->blocks.items[e->block].value = value;
}

static void go_on_in(explorer *e, uint32_t block)
{
    end_block(e, 0, 0, block, IR_NO_BLOCK);
}

static uint32_t frame_of_call(explorer *e, uint32_t caller, const gcn_inst *call)
{
    lift_knowledge *known = e->known;
    lift_frame wanted = {caller, call->offset + call->size};
    for (uint32_t i = 0; i < known->frames.count; i++)
        if (known->frames.items[i].caller == caller &&
            known->frames.items[i].return_offset == wanted.return_offset)
            return i + 1;

    uint32_t depth = 0;
    for (uint32_t frame = caller; frame; frame = known->frames.items[frame - 1].caller)
        depth++;
    REQUIRE_WITHIN(e->space, call_depth, depth + 1, call->offset, "nested calls");
    REQUIRE_WITHIN(e->space, inlined_calls, known->frames.count + 1, call->offset,
                   "calls to inline");
    LIST_ADD_LASTING(e->space, known->frames) = wanted;
    return known->frames.count;
}

/* A jump to where a call in progress returns ends that call. Any other stays in `otherwise`. */
static uint32_t frame_after_jump(const explorer *e, uint32_t frame, uint32_t target,
                                 uint32_t otherwise)
{
    for (; frame; frame = e->known->frames.items[frame - 1].caller)
        if (e->known->frames.items[frame - 1].return_offset == target)
            return e->known->frames.items[frame - 1].caller;
    return otherwise;
}

static uint32_t jump_index(explorer *e, uint32_t offset, uint32_t frame)
{
    lift_knowledge *known = e->known;
    for (uint32_t i = 0; i < known->jumps.count; i++)
        if (known->jumps.items[i].offset == offset && known->jumps.items[i].frame == frame)
            return i;
    LIST_ADD_LASTING(e->space, known->jumps) = (lift_jump){.offset = offset, .frame = frame};
    return known->jumps.count - 1;
}

/* Becomes a test for each known target but the last. With none known yet, the shader ends here. */
static void follow_indirect_jump(explorer *e, const gcn_inst *inst, uint32_t frame)
{
    uint32_t index = jump_index(e, inst->offset, frame);
    lift_jump *jump = &e->known->jumps.items[index];
    if (jump->loads_attributes) {
        end_block(e, LIFT_EXIT_INDIRECT, index, block_for(e, inst->offset + inst->size, frame),
                  IR_NO_BLOCK);
        return;
    }
    /* A fetch shader is expected to return, which saves a round. The question checks that. */
    if (!jump->targets.count && frame && fetch_holds(e->known->fetch, inst->offset) &&
        !e->known->frames.items[frame - 1].caller)
        LIST_ADD_LASTING(e->space, jump->targets) = e->known->frames.items[frame - 1].return_offset;
    uint32_t callee = inst->op == GCN_OP_S_SWAPPC_B64 ? frame_of_call(e, frame, inst) : frame;

    const word_list targets = jump->targets;
    if (!targets.count)
        end_block(e, LIFT_EXIT_INDIRECT, index, IR_NO_BLOCK, IR_NO_BLOCK);
    for (uint32_t i = 0; i < targets.count; i++) {
        uint32_t offset = targets.items[i];
        uint32_t target = block_for(e, offset, frame_after_jump(e, frame, offset, callee));
        uint32_t next_test = i + 1 == targets.count ? IR_NO_BLOCK : add_block(e);
        end_block(e, i ? LIFT_EXIT_JUMP_TEST : LIFT_EXIT_INDIRECT, i ? offset : index, target,
                  next_test);
        e->block = next_test;
    }
}

static uint32_t meeting_block(explorer *e)
{
    return e->meeting = e->meeting ? e->meeting : add_block(e);
}

/* Goes on in block `resume` once the other waves have come. */
static void go_to_meeting(explorer *e, uint32_t resume)
{
    LIST_ADD(e->space, e->resumed) = resume;
    end_block(e, LIFT_EXIT_TO_MEETING, resume, meeting_block(e), IR_NO_BLOCK);
}

static void lay_out_meeting(explorer *e)
{
    uint32_t exit = LIFT_EXIT_MEETING;
    uint32_t value = 0;
    uint32_t target = add_block(e);
    uint32_t test = e->meeting;
    for (uint32_t i = 0; i < e->resumed.count; i++) {
        e->block = test;
        test = add_block(e);
        end_block(e, exit, value, target, test);
        exit = LIFT_EXIT_RESUME_TEST;
        target = value = e->resumed.items[i];
        if (e->resumed.count <= MAX_SEPARATE_RESUMES) {
            target = e->block = add_block(e);
            end_block(e, LIFT_EXIT_RESUMED, value, value, IR_NO_BLOCK);
        }
    }
    e->block = test;
    end_block(e, exit, value, target, e->meeting);
}

static void end_shader(explorer *e, bool is_last)
{
    if (e->shader->stage != GCNSPV_STAGE_COMPUTE && !is_last) {
        e->ending = e->ending ? e->ending : add_block(e);
        go_on_in(e, e->ending);
        return;
    }
    end_block(e, LIFT_EXIT_END, 0, e->known->has_uneven_barriers ? meeting_block(e) : IR_NO_BLOCK,
              IR_NO_BLOCK);
}

static const code_inst *inst_at(const explorer *e, uint32_t offset)
{
    return &e->code->insts.items[code_index_of(e->code, offset)];
}

static const code_inst *inst_after(const explorer *e, const code_inst *inst)
{
    return inst_at(e, inst->decoded.offset + inst->decoded.size);
}

/* Returns whether the next instruction has a new block, because nothing else leads to it. */
static bool follow_branch(explorer *e, const code_inst *inst, uint32_t frame)
{
    const code_inst *next = inst_after(e, inst);
    uint32_t taken = block_for(e, (uint32_t)gcn_branch_target(&inst->decoded), frame);
    uint32_t other = next->is_target ? block_for(e, next->decoded.offset, frame) : add_block(e);
    end_block(e, LIFT_EXIT_BRANCH, 0, taken, other);
    e->block = other;
    return !next->is_target;
}

static void follow_jump(explorer *e, const gcn_inst *inst, uint32_t frame)
{
    uint32_t target = (uint32_t)gcn_branch_target(inst);
    switch (gcn_inst_flow(inst)) {
    case GCN_FLOW_CALL:
        end_block(e, LIFT_EXIT_CALL, 0, block_for(e, target, frame_of_call(e, frame, inst)),
                  IR_NO_BLOCK);
        break;
    case GCN_FLOW_JUMP: go_on_in(e, block_for(e, target, frame)); break;
    case GCN_FLOW_END:
        if (inst->op == GCN_OP_S_CODE_END)
            workspace_fail(e->space, GCNSPV_ERROR_INVALID_CODE, inst->offset,
                           "the shader runs into the padding after its code");
        end_shader(e, e->code->end_count == 1);
        break;
    default: follow_indirect_jump(e, inst, frame); break;
    }
}

static void set_body(explorer *e, const code_inst *first, const code_inst *end)
{
    lift_block *block = &e->blocks.items[e->block];
    block->first_inst = (uint32_t)(first - e->code->insts.items);
    block->inst_count = (uint32_t)(end - first);
}

/* For a shader that may set VSKIP, under which vector instructions do nothing. */
static void make_skippable(explorer *e, const code_inst *inst)
{
    uint32_t body = add_block(e);
    uint32_t after = add_block(e);
    end_block(e, LIFT_EXIT_SKIP_TEST, 0, after, body);
    e->block = body;
    set_body(e, inst, inst + 1);
    go_on_in(e, after);
    e->block = after;
}

static bool needs_own_edges(const explorer *e, const gcn_inst *inst)
{
    return (inst->op == GCN_OP_S_BARRIER && e->known->has_uneven_barriers) ||
           (e->may_skip_vectors && inst->encoding > GCN_ENC_SMEM);
}

/* The first instruction that changes the flow, or that is followed by another way in. */
static const code_inst *last_of_run(const explorer *e, const code_inst *inst)
{
    if (!e->known->has_uneven_barriers && !e->may_skip_vectors) {
        while (!inst->ends_run)
            inst++;
        return inst;
    }
    while (!inst->ends_run && !needs_own_edges(e, &inst->decoded))
        inst++;
    return inst;
}

static void explore_from(explorer *e, const code_inst *first, uint32_t frame)
{
    for (const code_inst *last = NULL;; first = last + 1) {
        last = last_of_run(e, first);
        const gcn_inst *inst = &last->decoded;
        e->origin = inst->offset;
        e->inst_count += (uint32_t)(last - first) + 1;
        REQUIRE_WITHIN(e->space, instructions, e->inst_count, e->origin,
                       "instructions with its calls inlined");
        set_body(e, first, last);
        if (gcn_inst_flow(inst) == GCN_FLOW_BRANCH) {
            if (follow_branch(e, last, frame))
                continue;
            return;
        }
        if (gcn_inst_flow(inst) != GCN_FLOW_NEXT) {
            follow_jump(e, inst, frame);
            return;
        }
        const code_inst *next = inst_after(e, last);
        if (!needs_own_edges(e, inst)) {
            set_body(e, first, last + 1);
        } else if (inst->op == GCN_OP_S_BARRIER) {
            go_to_meeting(e, block_for(e, next->decoded.offset, frame));
            return;
        } else {
            make_skippable(e, last);
        }
        if (next->is_target) {
            go_on_in(e, block_for(e, next->decoded.offset, frame));
            return;
        }
    }
}

static void explore(explorer *e)
{
    e->block = add_block(e);
    /* Starting there makes the meeting the header of the one outermost loop. */
    if (e->known->has_uneven_barriers)
        go_to_meeting(e, block_for(e, 0, 0));
    else if (inst_at(e, 0)->has_many_ways_in)
        go_on_in(e, block_for(e, 0, 0));
    else
        explore_from(e, inst_at(e, 0), 0);
    for (uint32_t i = 0; i < e->nodes.count; i++) {
        node at = e->nodes.items[i];
        e->block = at.block;
        explore_from(e, &e->code->insts.items[at.inst], at.frame);
    }
    if (e->ending) {
        e->block = e->ending;
        end_shader(e, true);
    }
    if (e->known->has_uneven_barriers)
        lay_out_meeting(e);
}

lift_graph lift_find_graph(workspace *space, const shader_info *shader, const guest_code *code,
                           lift_knowledge *known)
{
    uint32_t room = code->branch_count * 2 + 2;
    ir_function *fn = ir_function_create(space, shader->wave_size,
                                         code->insts.count * 2 + code->branch_count * 8 + 96, room);
    ir_begin_notable(space, fn, code->insts.count / 4 + 32);
    fn->buffers_may_be_private = shader->scratch_size != 0;
    fn->hides_absent_lanes = shader->stage != GCNSPV_STAGE_COMPUTE && !known->has_absent_lanes;
    explorer e = {.space = space,
                  .shader = shader,
                  .code = code,
                  .known = known,
                  .fn = fn,
                  .blocks = {NEW_LASTING(space, lift_block, room), 0, room},
                  .origin = GCNSPV_NO_OFFSET,
                  .may_skip_vectors = lift_changing_mode(shader, code) >> MODE_VSKIP & 1};
    uint32_t hashes = fill_below(known->has_uneven_barriers ? code->insts.count : room) + 1;
    e.first_node = NEW_ZEROED(space, uint32_t, hashes);
    e.hash_shift = 32 - lowest_bit(hashes);
    explore(&e);
    ir_link_predecessors(space, fn);

    const uint32_t *place = ir_order_blocks(space, fn);
    lift_block *ordered = NEW_LASTING(space, lift_block, fn->blocks.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        ordered[place[b]] = b < e.blocks.count ? e.blocks.items[b] : (lift_block){0};
    arena_recycle(&space->lasting, e.blocks.items);
    return (lift_graph){fn, ordered, NULL, false};
}
