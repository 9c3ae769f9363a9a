#include "recompiler/ir/skips.h"

enum { MAX_STEPS = 256, MAX_DEPTH = 4 };

typedef struct finder {
    const ir_function *fn;
    const ir_uniformity *u;
    const bool *live;
    ir_skip *skips;
} finder;

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static bool lies_within(const ir_function *fn, ir_ref on, ir_ref mask, uint32_t depth)
{
    const ir_inst *inst = ir_at(fn, on);
    return on == mask || (inst->op == IR_OP_AND && depth < MAX_DEPTH &&
                          (lies_within(fn, inst->arg[0], mask, depth + 1) ||
                           lies_within(fn, inst->arg[1], mask, depth + 1)));
}

/* Lanes have parted ways after `head`, so a vote from there on must not be needed. */
static bool is_inner_vote(const finder *f, ir_ref value, uint32_t head)
{
    return ir_at(f->fn, value)->op == IR_OP_ANY && ir_at(f->fn, value)->block > head;
}

static bool is_private(const finder *f, ir_inst *inst, uint32_t head, ir_ref mask)
{
    uint32_t count = 0;
    for (const ir_ref *operand = ir_operands(f->fn, inst, &count); count--; operand++)
        if (is_inner_vote(f, *operand, head))
            return false;
    if (ir_has(inst, IR_EFFECT))
        return ir_has(inst, IR_MEMORY) && lies_within(f->fn, inst->arg[0], mask, 0);
    if (ir_has(inst, IR_MEMORY))
        return !(inst->flags & IR_ACCESS_COHERENT); /* the wave may have to agree on it */
    return !ir_has(inst, IR_CROSSES_LANES) || inst->op == IR_OP_ANY;
}

static bool is_private_block(const finder *f, uint32_t index, uint32_t head, ir_ref mask,
                             uint32_t *steps)
{
    uint32_t join = ir_block_at(f->fn, head)->next[1];
    const ir_block *block = ir_block_at(f->fn, index);
    for (uint32_t i = 0; i < 2; i++)
        if (block->next[i] <= index || (block->next[i] > join && (!i || block->condition)))
            return false;
    IR_FOR_EACH_INST (f->fn, index, ref)
        if (++*steps > MAX_STEPS || (f->live[ref] && !is_private(f, ir_at(f->fn, ref), head, mask)))
            return false;
    return ++*steps <= MAX_STEPS &&
           (f->skips[index].own_mask || (f->u->values[block->condition] != IR_VARIES &&
                                         !is_inner_vote(f, block->condition, head)));
}

/* Whether a lane that is off has in `after` what it had in `before`. */
static bool is_masked_write(const ir_function *fn, ir_ref after, ir_ref before, ir_ref mask)
{
    for (uint32_t depth = 0; after != before && depth < MAX_DEPTH; depth++) {
        const ir_inst *write = ir_at(fn, after);
        if (write->op != IR_OP_SELECT || !lies_within(fn, write->arg[0], mask, 0))
            return before == IR_FALSE && lies_within(fn, after, mask, 0);
        after = write->arg[2];
    }
    return after == before;
}

/* For the edge from `last` to the join. */
static bool leaves_off_lanes_alone(const finder *f, uint32_t head, uint32_t last, ir_ref mask,
                                   uint32_t *steps)
{
    uint32_t join = ir_block_at(f->fn, head)->next[1];
    uint32_t around = ir_edge_index(f->fn, head, join), through = ir_edge_index(f->fn, last, join);
    IR_FOR_EACH_INST (f->fn, join, ref) {
        const ir_inst *phi = ir_at(f->fn, ref);
        if (phi->op != IR_OP_PHI)
            break;
        const ir_ref *operands = ir_phi_operands(f->fn, phi);
        if (++*steps > MAX_STEPS ||
            (f->live[ref] && !is_masked_write(f->fn, operands[through], operands[around], mask)))
            return false;
    }
    return true;
}

static void judge(finder *f, uint32_t head)
{
    const ir_block *block = ir_block_at(f->fn, head);
    ir_ref mask = ir_at(f->fn, block->condition)->arg[0];
    uint32_t join = block->next[1], steps = 0;
    if (block->next[0] != head + 1 || join <= head ||
        ir_block_at(f->fn, head + 1)->predecessor_count != 1)
        return;
    for (uint32_t b = head + 1; b < join; b++) {
        const uint32_t *next = ir_block_at(f->fn, b)->next;
        if (!ir_dominates(f->fn, head + 1, b) || !is_private_block(f, b, head, mask, &steps) ||
            ((next[0] == join || next[1] == join) &&
             !leaves_off_lanes_alone(f, head, b, mask, &steps)))
            return;
    }
    f->skips[head].own_mask = mask;
    for (uint32_t b = head + 1; b < join; b++)
        f->skips[b].is_on = f->skips[b].is_on ? f->skips[b].is_on : mask;
}

const ir_skip *ir_find_private_skips(workspace *space, const ir_uniformity *u, const bool *live)
{
    finder f = {u->fn, u, live, NEW_ZEROED(space, ir_skip, u->fn->blocks.count)};
    for (uint32_t b = f.fn->blocks.count; b--;)
        if (ir_at(f.fn, ir_block_at(f.fn, b)->condition)->op == IR_OP_ANY)
            judge(&f, b);
    return f.skips;
}
