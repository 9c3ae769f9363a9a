/* A helper or a discarded pixel is *idle*: it is there only for its quad to read. After the last
 * such read it would still follow the wave with EXEC off, which keeps every mask and stale register
 * alive, and a uniform loop that LLVM ends by a vote would never end for it.
 *
 * So a branch goes there that asks whether any pixel is left. That is known to be so, and the wave
 * never takes the other edge. But each idle lane does, if the per-lane proof agrees. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/harmless.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/support/bits.h"

static uint32_t find_last_quad_read(const ir_function *fn)
{
    for (uint32_t b = fn->blocks.count; b-- > 0;)
        IR_FOR_EACH_INST (fn, b, ref)
            if (ir_has(ir_at(fn, ref), IR_READS_QUAD))
                return b;
    return IR_NO_BLOCK;
}

static ir_ref find_live_input(const ir_function *fn)
{
    IR_FOR_EACH_WITH (fn, IR_OP_INPUT, ref)
        if (ir_is_input(ir_at(fn, ref), IR_INPUT_LIVE))
            return ref;
    return IR_NONE;
}

/* By block: whether it leads straight to where the shader's ends meet. */
static const bool *find_endings(workspace *space, const ir_function *fn, bool has_several_ends)
{
    bool *is_ending = NEW_ZEROED(space, bool, fn->blocks.count);
    for (uint32_t b = fn->blocks.count; has_several_ends && b-- > 0;) {
        const ir_block *block = ir_block_at(fn, b);
        is_ending[b] =
            !ir_successor_count(block) || (!block->condition && is_ending[block->next[0]]);
    }
    return is_ending;
}

/* The first block from `first` on that lies in no loop, and that a wave only misses by ending. */
static uint32_t find_parting(const ir_function *fn, const bool *is_ending, uint32_t first)
{
    for (uint32_t b = 0, furthest = 0; b < fn->blocks.count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        if (b >= first && furthest <= b && block->loop == IR_NO_BLOCK && !is_ending[b])
            return b;
        IR_FOR_EACH_EDGE (block, i)
            furthest = is_ending[block->next[i]] ? furthest : max_u32(furthest, block->next[i]);
    }
    return IR_NO_BLOCK;
}

/* If the block ends a wave that has no pixel left, the mask of those pixels. */
static ir_ref surviving_mask(const ir_function *fn, const bool *is_ending, uint32_t index)
{
    const ir_block *block = ir_block_at(fn, index);
    const ir_inst *vote = ir_at(fn, block->condition);
    bool asks = vote->op == IR_OP_ANY || vote->op == IR_OP_QUAD_ANY;
    return asks && is_ending[block->next[1]] ? vote->arg[0] : IR_NONE;
}

/* Straight code gains nothing, and a discard's own branch parts the lanes already. */
static bool is_worth_it(const ir_function *fn, const bool *is_ending, uint32_t from)
{
    for (uint32_t b = from; b < fn->blocks.count; b++)
        if (ir_block_at(fn, b)->condition)
            return !surviving_mask(fn, is_ending, b) || ir_block_at(fn, b)->loop != IR_NO_BLOCK;
    return false;
}

static bool joins_masks(const ir_function *fn, const ir_inst *phi, const ir_ref *at_end)
{
    const ir_block *join = ir_block_at(fn, phi->block);
    for (uint32_t i = 0; i < join->predecessor_count; i++)
        if (ir_phi_operands(fn, phi)[i] != at_end[ir_predecessors(fn, join)[i]])
            return false;
    return true;
}

static ir_ref mask_on_entry(const ir_function *fn, uint32_t index, const ir_ref *at_end)
{
    const ir_block *block = ir_block_at(fn, index);
    if (block->predecessor_count > 1 && !ir_is_loop_header(fn, index)) {
        IR_FOR_EACH_INST (fn, index, ref)
            if (ir_at(fn, ref)->op == IR_OP_PHI && joins_masks(fn, ir_at(fn, ref), at_end))
                return ref;
    }
    return at_end[block->dominator];
}

/* A mask that is not empty in the block: the live pixels, less what has surely been discarded. */
static ir_ref find_pixels_left(workspace *space, const ir_function *fn, const bool *is_ending,
                               ir_ref live, uint32_t block)
{
    ir_ref *at_end = NEW_SCRATCH(space, ir_ref, block + 1);
    for (uint32_t b = 0;; b++) {
        ir_ref mask = b ? mask_on_entry(fn, b, at_end) : live;
        if (b == block)
            return mask;
        ir_ref surviving = surviving_mask(fn, is_ending, b);
        at_end[b] = surviving ? surviving : mask;
    }
}

/* The lanes that take it export nothing, and are no valid pixels. */
static void add_edge_to_end(workspace *space, ir_function *fn, uint32_t from)
{
    uint32_t end = fn->blocks.count - 1;
    ir_add_false_edge(space, fn, from, end);
    uint32_t edge = ir_block_at(fn, end)->predecessor_count - 1;
    IR_FOR_EACH_INST (fn, end, ref)
        if (ir_at(fn, ref)->op == IR_OP_PHI && ir_at(fn, ref)->type == IR_BOOL)
            ir_phi_operands(fn, ir_at(fn, ref))[edge] = IR_FALSE;
}

ir_function *ir_part_idle_pixels(workspace *space, const ir_function *old, bool has_several_ends)
{
    ir_ref live = old->blocks.count > 1 ? find_live_input(old) : IR_NONE;
    if (!live)
        return NULL;
    const bool *is_ending = find_endings(space, old, has_several_ends);
    uint32_t at = find_parting(old, is_ending, find_last_quad_read(old));
    if (at == IR_NO_BLOCK || !is_worth_it(old, is_ending, at))
        return NULL;
    uint32_t end = old->blocks.count - 1, above_end = ir_block_at(old, end)->dominator;
    bool may_skip_to_end = is_ending[end] && above_end < at && ir_dominates(old, above_end, at);
    ir_ref left = may_skip_to_end ? find_pixels_left(space, old, is_ending, live, at) : live;

    ir_function *fn = ir_function_copy(space, old);
    ir_split_off_exit(space, fn, at);
    ir_inst vote = {.op = IR_OP_ANY, .type = IR_BOOL, .arg = {left}};
    ir_block_at(fn, at)->condition = ir_append_to(space, fn, at, vote);
    if (left == live)
        ir_add_return(space, fn, at);
    else
        add_edge_to_end(space, fn, at);
    ir_analyze_flow(fn);
    fn->compact = false;
    return fn;
}

void ir_keep_helpers_going(ir_function *fn)
{
    for (uint32_t b = ir_find_harmless_tail(fn); b < fn->blocks.count; b++) {
        ir_block *block = ir_block_at(fn, b);
        if (ir_is_input(ir_at(fn, block->condition), IR_INPUT_LIVE) &&
            ir_is_bare_return(fn, block->next[1]))
            block->condition = IR_TRUE;
    }
}
