/* A pixel shader's reads of its neighbours, which need only the quad and not the whole wave.
 *
 * The hardware may launch a wave of one quad. In such a wave "any lane" is "any lane of the quad",
 * so a branch that decides whether a derivative is taken can ask that, and keep the quad together.
 * The per-lane proof then has only the other branches left. */
#include "recompiler/ir/conditions.h"
#include "recompiler/ir/edit.h"
#include "recompiler/ir/lane_pattern.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/shared_loads.h"
#include "recompiler/ir/stage.h"
#include "recompiler/ir/uniformity.h"
#include "recompiler/ir/waiting.h"

enum { UNSEEN = 0, LEAVES_QUAD = 0x100, PATTERN = 0x200 };

static uint16_t find_pattern(const ir_function *fn, ir_ref source)
{
    ir_lane_values from;
    if (!ir_evaluate_for_lanes(fn, source, &from))
        return LEAVES_QUAD;
    uint32_t differences = (from.of[0] | from.of[1] | from.of[2] | from.of[3]) & ~3u;
    for (uint32_t lane = 4; lane < fn->wave_size; lane++)
        differences |= from.of[lane] - from.of[lane - 4] - 4;
    if (differences)
        return LEAVES_QUAD;
    uint32_t pattern = from.of[0] | from.of[1] << 2 | from.of[2] << 4 | from.of[3] << 6;
    return (uint16_t)(PATTERN | pattern);
}

void ir_find_quad_reads(workspace *space, ir_function *fn)
{
    if (!ir_may_have(fn, IR_OP_SHUFFLE))
        return;
    uint16_t *patterns = NEW_ZEROED(space, uint16_t, fn->insts.count);
    IR_FOR_EACH_WITH (fn, IR_OP_SHUFFLE, ref) {
        ir_inst *inst = ir_at(fn, ref);
        if (inst->type != IR_B32)
            continue;
        uint16_t *pattern = &patterns[inst->arg[1]];
        *pattern = *pattern == UNSEEN ? find_pattern(fn, inst->arg[1]) : *pattern;
        if (*pattern & PATTERN) {
            ir_redefine(fn, ref, IR_OP_QUAD_READ, inst->arg[0]);
            inst->imm = *pattern & 0xff;
        }
    }
}

/* The first after `ref` that may end its invocation while the shader goes on, or IR_NONE. Where
 * there are any, and the quad is read, the function is compact. */
static ir_ref next_kill(const ir_function *fn, ir_ref ref)
{
    do
        ref = ir_next_with(fn, IR_OP_DISCARD, ref);
    while (ref && ir_at(fn, ref)->imm != IR_DISCARD_ONLY && ir_at(fn, ref)->imm != IR_DISCARD_LATE);
    return ref;
}

void ir_find_derivatives(ir_function *fn)
{
    static const uint8_t operands[][2] = {[0] = {0xf5, 0xa0},
                                          [IR_DERIVATIVE_Y] = {0xee, 0x44},
                                          [IR_DERIVATIVE_COARSE] = {0x55, 0x00},
                                          [IR_DERIVATIVE_COARSE | IR_DERIVATIVE_Y] = {0xaa, 0x00}};
    if (!ir_may_have(fn, IR_OP_QUAD_READ))
        return;
    ir_ref last_kill = IR_NONE, coming_kill = next_kill(fn, IR_ZERO);
    IR_FOR_EACH_WITH (fn, IR_OP_FSUB, ref) {
        for (; coming_kill && coming_kill < ref; coming_kill = next_kill(fn, coming_kill))
            last_kill = coming_kill;
        ir_inst *inst = ir_at(fn, ref);
        const ir_inst *to = ir_at(fn, inst->arg[0]);
        const ir_inst *from = ir_at(fn, inst->arg[1]);
        /* Elsewhere the quad may have parted since it read its neighbours. */
        if (to->op != IR_OP_QUAD_READ || from->op != IR_OP_QUAD_READ ||
            to->arg[0] != from->arg[0] ||
            (to->block != inst->block && from->block != inst->block) ||
            (inst->arg[0] < last_kill && inst->arg[1] < last_kill))
            continue;
        for (uint32_t kind = 0; kind < COUNT_OF(operands); kind++) {
            if (to->imm == operands[kind][0] && from->imm == operands[kind][1]) {
                ir_redefine(fn, ref, IR_OP_DERIVATIVE, to->arg[0]);
                inst->imm = kind;
            }
        }
    }
}

static uint32_t where_they_meet(const uint32_t *meeting, uint32_t x, uint32_t y)
{
    if (x == IR_NO_BLOCK)
        return y;
    while (x != y) {
        if (x < y)
            x = meeting[x];
        else
            y = meeting[y];
    }
    return x;
}

/* By block: the first one after it that all its ways lead to. A back edge stands for every exit of
 * its loop, and the block count for the function's end. */
static const uint32_t *find_meetings(workspace *space, const ir_function *fn)
{
    uint32_t end = fn->blocks.count;
    uint32_t *meeting = NEW_SCRATCH(space, uint32_t, end);
    for (uint32_t b = end; b-- > 0;) {
        uint32_t loop = ir_loop_ended_by(fn, b);
        uint32_t found = IR_NO_BLOCK;
        for (uint32_t from = loop == IR_NO_BLOCK ? b : loop; from <= b; from++) {
            const ir_block *block = ir_block_at(fn, from);
            IR_FOR_EACH_EDGE (block, i)
                if (block->next[i] > b)
                    found = where_they_meet(meeting, found, block->next[i]);
        }
        meeting[b] = found == IR_NO_BLOCK ? end : found;
    }
    return meeting;
}

/* What a vote or a read gives if that value is uniform, or IR_NONE. */
static ir_ref value_asked_for(const ir_function *fn, const ir_inst *inst, ir_ref filled)
{
    const ir_inst *operand = ir_at(fn, inst->arg[0]);
    if (inst->op == IR_OP_READ_FIRST) {
        const ir_inst *mask = ir_at(fn, inst->arg[1]);
        bool is_negated = mask->op == IR_OP_NOT;
        bool is_own_write = operand->op == IR_OP_SELECT &&
                            operand->arg[0] == (is_negated ? mask->arg[0] : inst->arg[1]);
        return is_own_write && ir_has_a_lane(fn, inst->arg[1], filled)
                   ? operand->arg[1 + is_negated]
                   : IR_NONE;
    }
    if (ir_has_a_lane(fn, inst->arg[0], filled))
        return IR_TRUE;
    for (uint32_t i = 0; operand->op == IR_OP_AND && i < 2; i++)
        if (ir_has_a_lane(fn, operand->arg[i], filled))
            return operand->arg[1 - i];
    return IR_NONE;
}

/* A pixel that is off may still follow its quad, and then needs the answer too. Where some lane is
 * sure to be on, the answer about a uniform value is that value. */
static void settle_uniform_votes(workspace *space, ir_function *fn)
{
    ir_lazy_uniformity u = {.space = space, .fn = fn};
    word_list answers = {0};
    ir_ref *filled = NEW_ZEROED(space, ir_ref, fn->blocks.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_ref mask = ir_mask_that_led_to(fn, b);
        filled[b] = mask || !b ? mask : filled[ir_block_at(fn, b)->dominator];
        IR_FOR_EACH_INST (fn, b, ref) {
            const ir_inst *inst = ir_at(fn, ref);
            bool asks = inst->op == IR_OP_ANY || inst->op == IR_OP_READ_FIRST;
            ir_ref value = asks ? value_asked_for(fn, inst, filled[b]) : IR_NONE;
            if (value && ir_is_same_in_wave(&u, value)) {
                ir_replace(fn, ref, value);
                LIST_ADD(space, answers) = value;
            }
        }
    }
    if (!answers.count)
        return;
    fn->compact = false;
    ir_forward_copies(fn);
    ir_share_loads(fn, &u, answers, true);
}

/* After a discard, the branch and the guest's own s_wqm ask the same. As one value, it is known to
 * be true past the branch. */
static void join_quad_votes(workspace *space, ir_function *fn)
{
    bool has_copies = false;
    ir_ref *votes = NEW_ZEROED(space, ir_ref, fn->insts.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        IR_FOR_EACH_INST (fn, b, ref) {
            if (ir_at(fn, ref)->op != IR_OP_QUAD_ANY)
                continue;
            ir_ref *earlier = &votes[ir_at(fn, ref)->arg[0]];
            if (*earlier && ir_dominates(fn, ir_at(fn, *earlier)->block, b)) {
                ir_replace(fn, ref, *earlier);
                has_copies = true;
            } else {
                *earlier = ref;
            }
        }
    }
    if (has_copies)
        ir_forward_copies(fn);
}

void ir_keep_quads_together(workspace *space, ir_function *fn)
{
    uint32_t count = fn->blocks.count;
    uint32_t *reads_before = NEW_ZEROED(space, uint32_t, count + 1);
    for (uint32_t b = 0; count > 1 && b < count; b++) {
        reads_before[b + 1] = reads_before[b];
        IR_FOR_EACH_INST (fn, b, ref)
            reads_before[b + 1] += ir_has(ir_at(fn, ref), IR_READS_QUAD);
    }
    if (!reads_before[count])
        return;
    settle_uniform_votes(space, fn);
    const uint32_t *meeting = find_meetings(space, fn);
    for (uint32_t b = 0; b < count; b++) {
        const ir_inst *test = ir_at(fn, ir_block_at(fn, b)->condition);
        uint32_t first = b + 1;
        for (uint32_t loop = ir_block_at(fn, b)->loop;
             loop != IR_NO_BLOCK && !ir_loop_holds(fn, loop, meeting[b]);
             loop = ir_block_at(fn, loop)->outer_loop)
            first = loop;
        if (test->op != IR_OP_ANY || reads_before[meeting[b]] == reads_before[first])
            continue;
        ir_inst any = {.op = IR_OP_QUAD_ANY, .type = IR_BOOL, .arg = {test->arg[0]}};
        ir_block_at(fn, b)->condition = ir_append_to(space, fn, b, any);
        fn->compact = false;
    }
    if (ir_may_have(fn, IR_OP_QUAD_ANY))
        join_quad_votes(space, fn);
}

ir_function *ir_without_helpers(workspace *space, const ir_function *fn)
{
    /* A helper invocation's writes are dropped, so it could wait on memory for ever. */
    if (fn->blocks.count == 1 || ir_find_memory_loops(space, fn).any)
        return NULL;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (ir_has(ir_at(fn, ref), IR_READS_QUAD))
            return NULL;
    ir_function *copy = ir_function_copy(space, fn);
    IR_FOR_EACH_WITH (copy, IR_OP_INPUT, ref) {
        ir_inst *inst = ir_at(copy, ref);
        if (ir_is_input(inst, IR_INPUT_LIVE))
            inst->imm = IR_INPUT_LAUNCHED;
    }
    return copy;
}

ir_function *ir_end_empty_quads(workspace *space, const ir_function *old)
{
    ir_function *fn = ir_function_copy(space, old);
    uint32_t end = ir_add_block(space, fn);
    uint32_t test = ir_add_block(space, fn);
    ir_ref bit = ir_append_to(space, fn, test, ir_port_read(IR_PORT_HELPER, 0, IR_PLACE_CENTER));
    bit = ir_append_to(space, fn, test, (ir_inst){.op = IR_OP_NOT, .type = IR_BOOL, .arg = {bit}});
    ir_inst any = {.op = IR_OP_QUAD_ANY, .type = IR_BOOL, .arg = {bit}};
    ir_block *block = ir_block_at(fn, test);
    block->condition = ir_append_to(space, fn, test, any);
    block->next[0] = 0;
    block->next[1] = end;
    ir_block *const entered[] = {ir_block_at(fn, 0), ir_block_at(fn, end)};
    uint32_t predecessors = ir_reserve_pool(space, fn, COUNT_OF(entered));
    for (uint32_t i = 0; i < COUNT_OF(entered); i++) {
        entered[i]->predecessors = predecessors + i;
        entered[i]->predecessor_count = 1;
        fn->pool.items[predecessors + i] = test;
    }
    uint32_t *place = NEW_SCRATCH(space, uint32_t, fn->blocks.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        place[b] = b == test ? 0 : b + 1;
    ir_move_blocks(space, fn, place);
    ir_analyze_flow(fn);
    return ir_simplify(space, fn);
}
