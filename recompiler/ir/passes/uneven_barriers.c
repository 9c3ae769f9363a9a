/* s_barrier waits for the waves that have not ended, at whichever barrier each of them is. A host's
 * barrier must be one that all invocations reach. This finds where the two may differ. */
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/uniformity.h"
#include "recompiler/support/bits.h"

/* By block: whether some run of the shader may go through it other than once. */
static const bool *find_conditional_blocks(workspace *space, const ir_function *fn)
{
    bool *is_conditional = NEW_SCRATCH(space, bool, fn->blocks.count);
    uint32_t furthest = 0;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        is_conditional[b] = furthest > b || block->loop != IR_NO_BLOCK;
        furthest = max_u32(furthest, block->next[0]);
        furthest = block->condition ? max_u32(furthest, block->next[1]) : furthest;
    }
    return is_conditional;
}

bool ir_has_uneven_barrier(workspace *space, const ir_function *fn)
{
    if (!fn->may_have[IR_OP_BARRIER] || fn->blocks.count == 1)
        return false;
    const bool *is_conditional = find_conditional_blocks(space, fn);
    const ir_block_spread *spreads = NULL;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        if (inst->op != IR_OP_BARRIER || !is_conditional[inst->block] ||
            inst->imm & (IR_ORDER_SUBGROUP_ONLY | IR_ORDER_WITHOUT_WAITING))
            continue;
        spreads = spreads ? spreads : ir_find_group_control(space, fn);
        if (spreads[inst->block].control != IR_SAME_IN_GROUP)
            return true;
    }
    return false;
}
