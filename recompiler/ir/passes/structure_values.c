#include "recompiler/ir/passes/structure_values.h"

#include "recompiler/ir/edit.h"

void ir_unlink_copies(ir_function *fn)
{
    if (!ir_may_have(fn, IR_OP_COPY))
        return;
    ir_forward_copies(fn);
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_block *block = ir_block_at(fn, b);
        ir_ref *link = &block->first;
        block->last = IR_NONE;
        while (*link) {
            if (ir_at(fn, *link)->op == IR_OP_COPY) {
                *link = ir_at(fn, *link)->next;
            } else {
                block->last = *link;
                link = &ir_at(fn, *link)->next;
            }
        }
    }
}

/* A reverse postorder in which a header's merges are visited before its successors. */
void ir_order_structured_blocks(workspace *space, ir_function *fn)
{
    uint32_t count = fn->blocks.count;
    uint32_t *order = NEW_LASTING(space, uint32_t, count);
    uint32_t *path = NEW_SCRATCH(space, uint32_t, count);
    bool *is_seen = NEW_ZEROED(space, bool, count);
    uint32_t start = count;
    uint32_t depth = 1;
    path[0] = 0;
    while (depth) {
        const ir_block *block = ir_block_at(fn, path[depth - 1]);
        const uint32_t after[] = {block->loop_merge, block->loop_continue, block->selection_merge,
                                  block->next[1], block->next[0]};
        uint32_t i = 0;
        while (i < COUNT_OF(after) && (after[i] == IR_NO_BLOCK || is_seen[after[i]]))
            i++;
        if (i == COUNT_OF(after)) {
            order[--start] = path[--depth];
        } else {
            is_seen[after[i]] = true;
            path[depth++] = after[i];
        }
    }
    fn->order = (word_list){order + start, count - start, count - start};
    /* A return that every edge has left. */
    for (uint32_t b = 1; b < count; b++)
        if (!is_seen[b])
            ir_block_at(fn, b)->predecessor_count = 0;
}

typedef struct carrier {
    workspace *space;
    ir_function *fn;
    uint32_t *variables; /* by value, or 0 */
} carrier;

/* The value as `block` can use it. A new GET goes right after the block's phis. */
static ir_ref available_in(void *user, ir_ref value, uint32_t block)
{
    carrier *c = user;
    ir_function *fn = c->fn;
    const ir_inst definition = *ir_at(fn, value);
    if (ir_dominates(fn, definition.block, block))
        return value;
    if (!c->variables[value]) {
        c->variables[value] = fn->variable_count++;
        ir_append_set(c->space, fn, definition.block, c->variables[value], value);
    }
    ir_ref anchor = IR_NONE;
    for (ir_ref ref = ir_block_at(fn, block)->first; ir_at(fn, ref)->op == IR_OP_PHI;
         ref = ir_at(fn, ref)->next)
        anchor = ref;
    ir_inst get = {.op = IR_OP_GET,
                   .type = definition.type,
                   .imm = c->variables[value],
                   .origin = definition.origin};
    return ir_insert(c->space, fn, block, anchor, get);
}

static inline bool is_seen_from(const ir_function *fn, ir_ref value, uint32_t block)
{
    uint32_t home = ir_at(fn, value)->block;
    return home == block || !home || ir_dominates(fn, home, block);
}

static bool sees_all_operands(const ir_function *fn, uint32_t index)
{
    const ir_block *block = ir_block_at(fn, index);
    IR_FOR_EACH_INST (fn, index, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        for (uint32_t i = 0; inst->op == IR_OP_PHI && i < block->predecessor_count; i++)
            if (!is_seen_from(fn, ir_phi_operands(fn, inst)[i], ir_predecessors(fn, block)[i]))
                return false;
        const ir_ref *arg = inst->arg;
        if (!is_seen_from(fn, arg[0], index) || !is_seen_from(fn, arg[1], index) ||
            (ir_has_later_operands(inst) &&
             !(is_seen_from(fn, arg[2], index) && is_seen_from(fn, arg[3], index))))
            return false;
    }
    return is_seen_from(fn, block->condition, index);
}

void ir_carry_values_in_variables(workspace *space, ir_function *fn)
{
    uint32_t *place = NEW_ZEROED(space, uint32_t, fn->blocks.count);
    uint32_t placed = 0;
    while (placed < fn->order.count) {
        place[fn->order.items[placed]] = placed;
        placed++;
    }
    for (uint32_t b = 1; b < fn->blocks.count; b++)
        place[b] = place[b] ? place[b] : placed++;
    ir_move_blocks(space, fn, place);
    ir_analyze_flow(fn);

    carrier c = {space, fn, NEW_ZEROED(space, uint32_t, fn->insts.count)};
    for (uint32_t b = 0; b < fn->order.count; b++)
        if (!sees_all_operands(fn, b))
            ir_rewrite_uses(fn, b, available_in, &c);
}
