/* Most such values are a few steps from the user data, so a search back from them comes first. It
 * takes each value that it meets to be the same until it finds one that may not be. */
#include "recompiler/ir/agreement.h"

static bool stays_in_its_loop(const ir_function *fn, uint32_t from, uint32_t to)
{
    uint32_t loop = ir_block_at(fn, from)->loop;
    return loop == IR_NO_BLOCK || ir_loop_holds(fn, loop, to);
}

/* Returns false if the lanes may have left the value's loop in different rounds. */
static bool meet(ir_agreement *a, ir_ref value, uint32_t user)
{
    if (!a->is_same[value]) {
        a->is_same[value] = true;
        LIST_ADD(a->space, a->pending) = value;
    }
    return stays_in_its_loop(a->fn, ir_at(a->fn, value)->block, user);
}

static bool meet_phi(ir_agreement *a, const ir_inst *phi)
{
    const ir_block *join = ir_block_at(a->fn, phi->block);
    bool holds = true;
    for (uint32_t i = 0; i < join->predecessor_count; i++)
        holds &= meet(a, ir_phi_operands(a->fn, phi)[i], phi->block);
    if (ir_is_loop_header(a->fn, phi->block))
        return holds;
    holds &= stays_in_its_loop(a->fn, join->dominator, phi->block);
    for (uint32_t b = join->dominator; holds && b < phi->block; b++) {
        if (!a->is_even[b])
            holds = meet(a, ir_block_at(a->fn, b)->condition, b);
        a->is_even[b] = true;
    }
    return holds;
}

static bool meet_operands(ir_agreement *a, const ir_inst *inst)
{
    if (inst->op == IR_OP_PHI)
        return meet_phi(a, inst);
    bool holds = ir_only_operands_vary(a->fn, inst);
    for (uint32_t i = 0; holds && i < ir_operand_count(inst); i++)
        holds = meet(a, inst->arg[i], inst->block);
    return holds;
}

static bool search(ir_agreement *a, ir_ref value, uint32_t block)
{
    if (!a->is_same) {
        a->is_same = NEW_ZEROED(a->space, bool, a->fn->insts.count);
        a->is_even = NEW_ZEROED(a->space, bool, a->fn->blocks.count);
        a->is_same[IR_NONE] = true;
    }
    a->pending.count = 0;
    bool holds = meet(a, value, block);
    for (uint32_t i = 0; holds && i < a->pending.count; i++)
        holds = meet_operands(a, ir_at(a->fn, a->pending.items[i]));
    return holds;
}

bool ir_lanes_agree(ir_agreement *a, ir_ref value, uint32_t block)
{
    if (!a->has_given_up && search(a, value, block))
        return true;
    a->has_given_up = true;
    if (!a->all.fn && ir_guess_spread(a->fn, value, false) == IR_PLAINLY_VARIES)
        return false;
    if (!a->all.fn)
        ir_find_uniformity(a->space, a->fn, NULL, &a->all);
    return ir_spread_in(&a->all, value, block) != IR_VARIES;
}
