/* Dominators and loops. In flow order one sweep finds both, since a back edge changes neither. */
#include "recompiler/ir/ir.h"

/* A block that an earlier walk for this join has passed lies under `so_far` already. Until the
 * intervals are made, dominance_first says for which join that was. */
static uint32_t common_dominator(ir_block *blocks, uint32_t join, uint32_t so_far, uint32_t b)
{
    while (so_far != b) {
        if (so_far > b) {
            so_far = blocks[so_far].dominator;
        } else {
            if (blocks[b].dominance_first == join)
                break;
            blocks[b].dominance_first = join;
            b = blocks[b].dominator;
        }
    }
    return so_far;
}

static void find_dominators_and_loops(ir_function *fn)
{
    ir_block *blocks = fn->blocks.items;
    uint32_t loop = IR_NO_BLOCK;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_block *block = &blocks[b];
        const uint32_t *predecessors = ir_predecessors(fn, block);
        while (loop != IR_NO_BLOCK && blocks[loop].loop_end < b)
            loop = blocks[loop].outer_loop;
        block->outer_loop = block->loop_end = IR_NO_BLOCK;
        block->dominator = block->predecessor_count ? predecessors[0] : 0;
        for (uint32_t i = 1; i < block->predecessor_count; i++) {
            if (predecessors[i] >= b) {
                block->outer_loop = loop;
                block->loop_end = predecessors[i];
                loop = b;
            } else {
                block->dominator = common_dominator(blocks, b, block->dominator, predecessors[i]);
            }
        }
        block->loop = loop;
        block->dominance_first = 0;
        block->dominance_last = 1;
    }
}

void ir_analyze_flow(ir_function *fn)
{
    find_dominators_and_loops(fn);

    /* dominance_last first counts a subtree's blocks, and then grows as its children are placed. */
    ir_block *blocks = fn->blocks.items;
    for (uint32_t b = fn->blocks.count - 1; b > 0; b--)
        blocks[blocks[b].dominator].dominance_last += blocks[b].dominance_last;
    blocks[0].dominance_first = blocks[0].dominance_last = 0;
    for (uint32_t b = 1; b < fn->blocks.count; b++) {
        ir_block *parent = &blocks[blocks[b].dominator];
        uint32_t size = blocks[b].dominance_last;
        blocks[b].dominance_first = blocks[b].dominance_last = parent->dominance_last + 1;
        parent->dominance_last += size;
    }
}
