/* Most of what a block leaves in registers is never read again. So its SETs wait until every block
 * is lifted, when the GETs say which variables are live at its end. */
#include "recompiler/lift/lifter.h"

void lift_note_exit(lifter *l, uint32_t variable, const lift_register *reg)
{
    lift_block_summary *summary = &l->summaries.items[l->b->block];
    LIST_ADD(l->b->space, l->exits) = (lift_exit){variable, *reg};
    summary->exit_count++;
    if (reg->value)
        lift_set_add(&summary->replaced, variable);
}

static lift_set live_on_exit(const lifter *l, const ir_block *block)
{
    lift_set live = {{0}};
    for (uint32_t i = 0; i < ir_successor_count(block); i++) {
        const lift_set *needed = &l->summaries.items[block->next[i]].needed;
        for (uint32_t word = 0; word < LIFT_SET_WORDS; word++)
            live.words[word] |= needed->words[word];
    }
    return live;
}

/* Returns whether the block now needs more than it did. */
static bool pass_needs_through(lifter *l, uint32_t block)
{
    lift_block_summary *summary = &l->summaries.items[block];
    lift_set live = live_on_exit(l, ir_block_at(l->b->fn, block));
    uint64_t added = 0;
    for (uint32_t word = 0; word < LIFT_SET_WORDS; word++) {
        uint64_t passing = live.words[word] & ~summary->replaced.words[word];
        added |= passing & ~summary->needed.words[word];
        summary->needed.words[word] |= passing;
    }
    return added != 0;
}

/* Lists the blocks so that, loops apart, each comes before its successors. */
static uint32_t *reverse_postorder(lifter *l)
{
    const ir_function *fn = l->b->fn;
    uint32_t left = fn->blocks.count;
    uint32_t *order = NEW_SCRATCH(l->b->space, uint32_t, left);
    bool *is_seen = NEW_ZEROED(l->b->space, bool, left);
    /* The path grows from the front of the same array, as the order does from its back. */
    for (uint32_t root = 0; left; root++) {
        uint32_t depth = !is_seen[root];
        is_seen[root] = true;
        order[0] = root;
        while (depth) {
            const uint32_t *next = ir_block_at(fn, order[depth - 1])->next;
            uint32_t to = next[next[0] == IR_NO_BLOCK || is_seen[next[0]]];
            if (to == IR_NO_BLOCK || is_seen[to])
                order[--left] = order[--depth];
            else
                is_seen[order[depth++] = to] = true;
        }
    }
    return order;
}

static void find_needs(lifter *l)
{
    const ir_function *fn = l->b->fn;
    uint32_t count = fn->blocks.count;
    uint32_t *pending = reverse_postorder(l);
    while (count) {
        uint32_t index = pending[--count];
        l->summaries.items[index].is_solved = true;
        if (!pass_needs_through(l, index))
            continue;
        const ir_block *block = ir_block_at(fn, index);
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            uint32_t from = ir_predecessors(fn, block)[i];
            if (l->summaries.items[from].is_solved)
                pending[count++] = from;
            l->summaries.items[from].is_solved = false;
        }
    }
}

/* Nothing here is folded or numbered, since later blocks have been built already. */
static ir_ref value_on_exit(lifter *l, const lift_exit *left)
{
    ir_builder *b = l->b;
    const lift_register *reg = &left->reg;
    if (left->variable < GCN_SCALAR_COUNT && ir_type_of(b, reg->value) == IR_BOOL) {
        ir_inst ballot = lift_mask_word(l, left->variable, reg->value);
        return ir_append(b, &ballot);
    }
    if (!reg->latest)
        return reg->value;
    ir_inst select = {.op = IR_OP_SELECT, .type = IR_B32, .arg = {reg->latest_exec, reg->latest}};
    ir_inst get = {
        .op = IR_OP_GET, .type = IR_B32, .flags = IR_GET_RARELY_NEEDED, .imm = left->variable};
    select.arg[2] = reg->value ? reg->value : ir_append(b, &get);
    return ir_append(b, &select);
}

void lift_add_sets(lifter *l)
{
    ir_builder *b = l->b;
    find_needs(l);
    for (uint32_t index = 0; index < b->fn->blocks.count; index++) {
        const lift_block_summary *summary = &l->summaries.items[index];
        const ir_block *block = ir_block_at(b->fn, index);
        lift_set live = live_on_exit(l, block);
        ir_builder_enter(b, index);
        b->origin = block->origin;
        for (uint32_t i = 0; i < summary->exit_count; i++) {
            const lift_exit *left = &l->exits.items[summary->first_exit + i];
            if (!lift_set_has(&live, left->variable))
                continue;
            ir_inst set = {.op = IR_OP_SET, .imm = left->variable, .arg = {value_on_exit(l, left)}};
            ir_append(b, &set);
        }
    }
}
