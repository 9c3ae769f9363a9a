/* Checks a structured function against SPIR-V's rules for selections and loops. */
#include "recompiler/ir/validator.h"

/* A construct is twice its header's index for a loop, and one more for a selection. */
#define NO_CONSTRUCT UINT32_MAX

typedef struct nesting {
    uint32_t place;     /* in `order`, counted from 1 */
    uint32_t merges;    /* the construct that ends at this block */
    uint32_t continues; /* the header whose continue target this is */
    uint32_t outside;   /* the innermost construct that holds it, its own aside */
    uint32_t loop;      /* the header of the innermost loop that holds it, its own included */
    bool has_back_edge;
} nesting;

static void check_order(validator *v, nesting *blocks)
{
    const word_list *order = &v->fn->order;
    v->block = IR_NO_BLOCK;
    VALIDATOR_REQUIRE(v, order->count > 0 && order->items[0] == 0,
                      "`order` doesn't start at the entry");
    for (uint32_t i = 0; i < order->count; i++) {
        v->block = order->items[i];
        VALIDATOR_REQUIRE(v, v->block < v->fn->blocks.count && !blocks[v->block].place,
                          "`order` lists no block, or one twice");
        blocks[v->block].place = i + 1;
    }
    for (v->block = 1; v->block < v->fn->blocks.count; v->block++) {
        const validator_block *found = &v->blocks[v->block];
        const ir_block *block = ir_block_at(v->fn, v->block);
        VALIDATOR_REQUIRE(
            v, blocks[v->block].place || (!block->predecessor_count && !ir_successor_count(block)),
            "`order` lacks the block");
        VALIDATOR_REQUIRE(v,
                          !found->rank || blocks[found->dominator].place < blocks[v->block].place,
                          "`order` has the block before its dominator");
    }
}

static void check_named_block(const validator *v, const nesting *blocks, uint32_t named)
{
    VALIDATOR_REQUIRE(v, named < v->fn->blocks.count && blocks[named].place,
                      "a merge or a continue target is not in `order`");
    VALIDATOR_REQUIRE(v, !v->blocks[named].rank || validator_dominates(v, v->block, named),
                      "the header doesn't dominate its merge or its continue target");
    VALIDATOR_REQUIRE(
        v, blocks[named].merges == NO_CONSTRUCT && blocks[named].continues == IR_NO_BLOCK,
        "a block ends two constructs");
}

static void note_merge(const validator *v, nesting *blocks, uint32_t merge, uint32_t construct)
{
    check_named_block(v, blocks, merge);
    VALIDATOR_REQUIRE(v, merge != v->block, "the header is its own merge");
    blocks[merge].merges = construct;
}

static void note_constructs(const validator *v, nesting *blocks)
{
    const ir_block *block = ir_block_at(v->fn, v->block);
    VALIDATOR_REQUIRE(v,
                      (block->loop_merge == IR_NO_BLOCK) == (block->loop_continue == IR_NO_BLOCK),
                      "a loop needs both a merge and a continue target");
    if (block->loop_merge != IR_NO_BLOCK) {
        note_merge(v, blocks, block->loop_merge, 2 * v->block);
        if (block->loop_continue != v->block) {
            check_named_block(v, blocks, block->loop_continue);
            blocks[block->loop_continue].continues = v->block;
        }
    }
    if (block->selection_merge != IR_NO_BLOCK) {
        VALIDATOR_REQUIRE(v, block->condition != IR_NONE, "a selection has no branch");
        note_merge(v, blocks, block->selection_merge, 2 * v->block + 1);
    }
}

/* The innermost construct that holds the end of the block, with or without its own selection. */
static uint32_t innermost(const validator *v, const nesting *blocks, uint32_t index,
                          bool with_selection)
{
    const ir_block *block = ir_block_at(v->fn, index);
    if (with_selection && block->selection_merge != IR_NO_BLOCK)
        return 2 * index + 1;
    return block->loop_merge != IR_NO_BLOCK ? 2 * index : blocks[index].outside;
}

static void nest(const validator *v, nesting *blocks)
{
    nesting *block = &blocks[v->block];
    uint32_t header = block->merges / 2;
    if (block->merges != NO_CONSTRUCT)
        block->outside =
            block->merges % 2 ? innermost(v, blocks, header, false) : blocks[header].outside;
    else if (block->continues != IR_NO_BLOCK)
        block->outside = 2 * block->continues;
    else if (v->block != 0)
        block->outside = innermost(v, blocks, v->blocks[v->block].dominator, true);

    if (ir_block_at(v->fn, v->block)->loop_merge != IR_NO_BLOCK)
        block->loop = v->block;
    else if (block->outside != NO_CONSTRUCT)
        block->loop = blocks[block->outside / 2].loop;
}

/* Returns whether the edge leaves its construct, in one of the ways that SPIR-V allows. */
static bool check_edge(const validator *v, nesting *blocks, uint32_t to)
{
    uint32_t header = blocks[v->block].loop;
    const ir_block *loop = header == IR_NO_BLOCK ? NULL : ir_block_at(v->fn, header);
    if (v->blocks[to].rank <= v->blocks[v->block].rank) {
        VALIDATOR_REQUIRE(v,
                          loop && to == header && !blocks[to].has_back_edge &&
                              validator_dominates(v, loop->loop_continue, v->block),
                          "an edge goes back, but is not its loop's one back edge");
        blocks[to].has_back_edge = true;
        return true;
    }
    uint32_t construct = innermost(v, blocks, v->block, true);
    if (loop && (to == loop->loop_merge || to == loop->loop_continue))
        return true;
    if (blocks[to].merges != NO_CONSTRUCT && blocks[to].merges == construct)
        return true;
    VALIDATOR_REQUIRE(v, blocks[to].outside == construct && blocks[to].merges == NO_CONSTRUCT,
                      "an edge leaves or enters a construct in a way that SPIR-V forbids");
    return false;
}

static void check_edges(const validator *v, nesting *blocks)
{
    const ir_block *block = ir_block_at(v->fn, v->block);
    uint32_t inner_edges = 0;
    IR_FOR_EACH_EDGE (block, i)
        inner_edges += !check_edge(v, blocks, block->next[i]);
    VALIDATOR_REQUIRE(v, inner_edges < 2 || block->selection_merge != IR_NO_BLOCK,
                      "a branch is no break, and has no merge");
}

void validator_check_structure(validator *v)
{
    nesting *blocks = NEW_SCRATCH(v->space, nesting, v->fn->blocks.count);
    for (uint32_t b = 0; b < v->fn->blocks.count; b++)
        blocks[b] = (nesting){0, NO_CONSTRUCT, IR_NO_BLOCK, NO_CONSTRUCT, IR_NO_BLOCK, false};
    check_order(v, blocks);
    static void (*const steps[])(const validator *, nesting *) = {note_constructs, nest,
                                                                  check_edges};
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        for (uint32_t i = 0; i < v->ranked.count; i++) {
            v->block = v->ranked.items[i];
            steps[step](v, blocks);
        }
    }
}
