/* Finds dominators afresh, and checks flow order and the cached analysis against them. */
#include "recompiler/ir/validator.h"

static void rank_blocks(validator *v)
{
    const ir_function *fn = v->fn;
    uint8_t *edges_taken = NEW_ZEROED(v->space, uint8_t, fn->blocks.count);
    word_list stack = {0};
    word_list postorder = {0};
    LIST_ADD(v->space, stack) = 0;
    v->blocks[0].rank = 1;
    while (stack.count) {
        uint32_t top = LIST_LAST(stack);
        const ir_block *block = ir_block_at(fn, top);
        if (edges_taken[top] == ir_successor_count(block)) {
            LIST_ADD(v->space, postorder) = top;
            stack.count--;
            continue;
        }
        uint32_t next = block->next[edges_taken[top]++];
        if (!v->blocks[next].rank) {
            v->blocks[next].rank = 1;
            LIST_ADD(v->space, stack) = next;
        }
    }
    while (postorder.count) {
        uint32_t block = LIST_POP(postorder);
        LIST_ADD(v->space, v->ranked) = block;
        v->blocks[block].rank = v->ranked.count;
    }
}

static uint32_t meet(const validator *v, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t *deeper = v->blocks[a].rank > v->blocks[b].rank ? &a : &b;
        *deeper = v->blocks[*deeper].dominator;
    }
    return a;
}

/* One sweep of Cooper, Harvey and Kennedy's iteration. Returns whether it changed anything. */
static bool refine_dominators(validator *v)
{
    bool changed = false;
    for (uint32_t i = 1; i < v->ranked.count; i++) {
        const ir_block *block = ir_block_at(v->fn, v->ranked.items[i]);
        uint32_t dominator = IR_NO_BLOCK;
        for (uint32_t j = 0; j < block->predecessor_count; j++) {
            uint32_t from = ir_predecessors(v->fn, block)[j];
            if (v->blocks[from].dominator != IR_NO_BLOCK)
                dominator = dominator == IR_NO_BLOCK ? from : meet(v, dominator, from);
        }
        changed |= dominator != v->blocks[v->ranked.items[i]].dominator;
        v->blocks[v->ranked.items[i]].dominator = dominator;
    }
    return changed;
}

static void number_tree(validator *v)
{
    uint32_t *placed = NEW_ZEROED(v->space, uint32_t, v->fn->blocks.count);
    for (uint32_t i = v->ranked.count; i-- > 0;) {
        validator_block *block = &v->blocks[v->ranked.items[i]];
        block->size++;
        if (i > 0)
            v->blocks[block->dominator].size += block->size;
    }
    for (uint32_t i = 1; i < v->ranked.count; i++) {
        validator_block *block = &v->blocks[v->ranked.items[i]];
        block->first = v->blocks[block->dominator].first + 1 + placed[block->dominator];
        placed[block->dominator] += block->size;
    }
}

void validator_find_dominators(validator *v)
{
    v->blocks = NEW_ZEROED(v->space, validator_block, v->fn->blocks.count);
    if (v->shape == IR_SHAPE_UNORDERED)
        return;
    for (uint32_t b = 1; b < v->fn->blocks.count; b++)
        v->blocks[b].dominator = IR_NO_BLOCK;
    rank_blocks(v);
    while (refine_dominators(v)) {
    }
    number_tree(v);
}

/* Returns the block that the back edge comes from, if this is a loop's header. */
static uint32_t check_back_edge(const validator *v)
{
    const ir_block *block = ir_block_at(v->fn, v->block);
    const uint32_t *predecessors = ir_predecessors(v->fn, block);
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        if (predecessors[i] < v->block)
            continue;
        VALIDATOR_REQUIRE(v, i == 1 && block->predecessor_count == 2,
                          "a loop's header must have one entry, and then one back edge");
        return predecessors[i];
    }
    return IR_NO_BLOCK;
}

static void check_loops(validator *v)
{
    const ir_function *fn = v->fn;
    word_list open = {0};
    LIST_ADD(v->space, open) = IR_NO_BLOCK;
    for (v->block = 0; v->block < fn->blocks.count; v->block++) {
        const ir_block *block = ir_block_at(fn, v->block);
        while (open.count > 1 && ir_block_at(fn, LIST_LAST(open))->loop_end < v->block)
            open.count--;
        uint32_t around = LIST_LAST(open);
        VALIDATOR_REQUIRE(v, around == IR_NO_BLOCK || validator_dominates(v, around, v->block),
                          "a loop is entered past its header");
        uint32_t end = check_back_edge(v);
        if (end != IR_NO_BLOCK) {
            VALIDATOR_REQUIRE(v, around == IR_NO_BLOCK || end <= ir_block_at(fn, around)->loop_end,
                              "two loops overlap");
            VALIDATOR_REQUIRE(v, block->loop_end == end && block->outer_loop == around,
                              "the cached loop is stale");
            LIST_ADD(v->space, open) = v->block;
        }
        VALIDATOR_REQUIRE(v, block->loop == LIST_LAST(open), "the cached loop is stale");
    }
}

/* Intervals of the right sizes, each starting at a place of its own inside its parent's, can only
 * be a preorder of the tree. */
static void check_cached_dominators(validator *v)
{
    const ir_function *fn = v->fn;
    bool *taken = NEW_ZEROED(v->space, bool, fn->blocks.count);
    for (v->block = 0; v->block < fn->blocks.count; v->block++) {
        const ir_block *block = ir_block_at(fn, v->block);
        const validator_block *found = &v->blocks[v->block];
        const ir_block *parent = ir_block_at(fn, found->dominator);
        uint32_t first = block->dominance_first;
        VALIDATOR_REQUIRE(v, block->dominator == found->dominator, "the cached dominator is stale");
        VALIDATOR_REQUIRE(v,
                          first < fn->blocks.count && !taken[first] &&
                              block->dominance_last == first + found->size - 1 &&
                              first >= parent->dominance_first &&
                              block->dominance_last <= parent->dominance_last,
                          "the cached dominance interval is stale");
        taken[first] = true;
    }
}

void validator_check_flow_order(validator *v)
{
    for (v->block = 0; v->block < v->fn->blocks.count; v->block++)
        VALIDATOR_REQUIRE(v, v->blocks[v->block].rank, "the block is unreachable");
    check_loops(v);
    check_cached_dominators(v);
}
