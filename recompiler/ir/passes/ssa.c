/* SSA construction after Braun et al., "Simple and Efficient Construction of Static Single
 * Assignment Form" (CC 2013).
 *
 * A GET looks its variable up through the predecessors, and leaves a phi at each join on the way.
 * A loop's header is unsealed until its last block is filled, and its phis stay incomplete until
 * then. A phi waits for its operands on a list and not on the C stack, and trivial phis are removed
 * at the end, along with those that this makes trivial.
 *
 * A lookup jumps over a sealed join to its dominator if no block between them sets the variable,
 * which keeps most trivial phis from being built.
 *
 * This is for the variables of the code that we make ourselves. The guest's registers never become
 * any: see lift/definitions.c. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/liveness.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/phis.h"
#include "recompiler/support/pair_map.h"

/* A longer lookup leaves its answer on the way, so that a run of them is not quadratic. */
enum { LONG_LOOKUP = 8 };

/* The sets of variables that each block has. */
enum {
    SET_HERE,
    SET_ON_THE_WAY, /* between its dominator and itself; for a header, anywhere in the loop */
    KNOWN_ON_ENTRY,
    SETS_PER_BLOCK
};

typedef struct open_phi {
    ir_ref phi;
    uint32_t variable;
} open_phi;

typedef LIST(open_phi) open_phi_list;

typedef struct ssa_builder {
    workspace *space;
    ir_function *fn;
    uint64_t *sets;
    uint32_t set_words;
    uint32_t *added_to; /* by block: the last join that took its sets */
    pair_map on_exit;   /* (block, variable) to value */
    pair_map on_entry;
    uint32_t filled;           /* blocks below this are */
    open_phi_list *incomplete; /* by header */
    open_phi_list waiting;     /* in sealed blocks */
    word_list phis;
    ir_ref undefined[IR_TYPE_COUNT];
} ssa_builder;

static uint64_t *set_of(const ssa_builder *s, uint32_t block, uint32_t which)
{
    return s->sets + ((size_t)block * SETS_PER_BLOCK + which) * s->set_words;
}

static bool holds(const ssa_builder *s, uint32_t block, uint32_t which, uint32_t variable)
{
    return set_of(s, block, which)[variable / 64] >> variable % 64 & 1;
}

static void record(ssa_builder *s, uint32_t block, uint32_t which, uint32_t variable, ir_ref value)
{
    set_of(s, block, which)[variable / 64] |= (uint64_t)1 << variable % 64;
    pair_map_put(which == SET_HERE ? &s->on_exit : &s->on_entry, block, variable, value);
}

static bool is_sealed(const ssa_builder *s, uint32_t block)
{
    return !ir_is_loop_header(s->fn, block) || ir_block_at(s->fn, block)->loop_end < s->filled;
}

static ir_ref add_phi(ssa_builder *s, uint32_t block, uint32_t variable, ir_type type)
{
    ir_ref phi = ir_insert_phi(s->space, s->fn, block, type);
    open_phi_list *list = is_sealed(s, block) ? &s->waiting : &s->incomplete[block];
    LIST_ADD(s->space, *list) = (open_phi){phi, variable};
    LIST_ADD(s->space, s->phis) = phi;
    record(s, block, KNOWN_ON_ENTRY, variable, phi);
    return phi;
}

static ir_ref undefined(ssa_builder *s, ir_type type)
{
    if (!s->undefined[type])
        s->undefined[type] = ir_add_undef(s->space, s->fn, type);
    return s->undefined[type];
}

static ir_ref value_on_entry(ssa_builder *s, uint32_t start, uint32_t variable, ir_type type)
{
    ir_ref value = IR_NONE;
    uint32_t steps = 0;
    for (uint32_t block = start; !value; steps++) {
        if (holds(s, block, KNOWN_ON_ENTRY, variable)) {
            value = pair_map_get(&s->on_entry, block, variable);
        } else if (block == 0) {
            value = undefined(s, type);
        } else if (holds(s, block, SET_ON_THE_WAY, variable) || !is_sealed(s, block)) {
            value = add_phi(s, block, variable, type);
        } else {
            block = ir_block_at(s->fn, block)->dominator;
            if (holds(s, block, SET_HERE, variable))
                value = pair_map_get(&s->on_exit, block, variable);
        }
    }
    for (uint32_t step = 1; steps > LONG_LOOKUP && step < steps - 1; step++) {
        start = ir_block_at(s->fn, start)->dominator;
        if (step % LONG_LOOKUP == 1)
            record(s, start, KNOWN_ON_ENTRY, variable, value);
    }
    return value;
}

static ir_ref value_on_exit(ssa_builder *s, uint32_t block, uint32_t variable, ir_type type)
{
    if (holds(s, block, SET_HERE, variable))
        return pair_map_get(&s->on_exit, block, variable);
    return value_on_entry(s, block, variable, type);
}

static void complete_waiting_phis(ssa_builder *s)
{
    ir_function *fn = s->fn;
    while (s->waiting.count) {
        open_phi open = LIST_POP(s->waiting);
        const ir_inst phi = *ir_at(fn, open.phi);
        const ir_block *block = ir_block_at(fn, phi.block);
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            ir_ref value =
                value_on_exit(s, ir_predecessors(fn, block)[i], open.variable, (ir_type)phi.type);
            ir_phi_operands(fn, &phi)[i] = value;
        }
    }
}

/* Adds what is set on the way from the exit of `above` to the exit of `from`, which it dominates.
 */
static void add_sets_between(ssa_builder *s, uint32_t join, uint32_t above, uint32_t from)
{
    uint64_t *into = set_of(s, join, SET_ON_THE_WAY);
    for (; from != above && s->added_to[from] != join; from = ir_block_at(s->fn, from)->dominator) {
        s->added_to[from] = join;
        const uint64_t *here = set_of(s, from, SET_HERE);
        const uint64_t *before = set_of(s, from, SET_ON_THE_WAY);
        for (uint32_t i = 0; i < s->set_words; i++)
            into[i] |= here[i] | before[i];
    }
}

static void seal(ssa_builder *s, uint32_t index)
{
    const ir_block *block = ir_block_at(s->fn, index);
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        add_sets_between(s, index, block->dominator, ir_predecessors(s->fn, block)[i]);
    const open_phi_list *incomplete = &s->incomplete[index];
    for (uint32_t i = 0; i < incomplete->count; i++)
        LIST_ADD(s->space, s->waiting) = incomplete->items[i];
    complete_waiting_phis(s);
}

static void fill(ssa_builder *s, uint32_t block)
{
    IR_FOR_EACH_INST (s->fn, block, ref) {
        ir_inst *inst = ir_at(s->fn, ref);
        if (inst->op == IR_OP_SET) {
            record(s, block, SET_HERE, inst->imm, inst->arg[0]);
            inst->op = IR_OP_NONE; /* no longer an effect, so it is unlinked with the dead */
        } else if (inst->op == IR_OP_GET) {
            ir_replace(s->fn, ref, value_on_exit(s, block, inst->imm, (ir_type)inst->type));
            complete_waiting_phis(s);
        }
    }
    s->filled = block + 1;
}

static void unlink_dead(ir_function *fn, const bool *live)
{
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_block *block = ir_block_at(fn, b);
        ir_ref *link = &block->first;
        block->last = IR_NONE;
        for (ir_ref ref = block->first; ref; ref = ir_at(fn, ref)->next) {
            if (live[ref]) {
                *link = block->last = ref;
                link = &ir_at(fn, ref)->next;
            } else {
                ir_at(fn, ref)->op = IR_OP_NONE;
            }
        }
        *link = IR_NONE;
    }
}

void ir_build_ssa(workspace *space, ir_function *fn)
{
    uint32_t count = fn->blocks.count;
    fn->variable_count =
        ir_may_have(fn, IR_OP_GET) || ir_may_have(fn, IR_OP_SET) ? fn->variable_count : 0;
    if (!fn->variable_count)
        return;
    ssa_builder s = {.space = space, .fn = fn, .set_words = (fn->variable_count + 63) / 64};
    s.sets = NEW_ZEROED(space, uint64_t, (size_t)count * SETS_PER_BLOCK * s.set_words);
    s.added_to = NEW_ZEROED(space, uint32_t, count);
    s.incomplete = NEW_ZEROED(space, open_phi_list, count);
    pair_map_init(&s.on_exit, space, count * 4 + 8);
    pair_map_init(&s.on_entry, space, count);

    for (uint32_t b = 0; b < count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        if (block->predecessor_count > 1 && !ir_is_loop_header(fn, b))
            seal(&s, b);
        fill(&s, b);
        if (ir_loop_ended_by(fn, b) != IR_NO_BLOCK)
            seal(&s, block->loop);
    }
    const bool *live = ir_find_live(space, fn);

    word_list live_phis = {s.phis.items, 0, 0};
    for (uint32_t i = 0; i < s.phis.count; i++)
        if (live[s.phis.items[i]])
            live_phis.items[live_phis.count++] = s.phis.items[i];
    ir_remove_trivial_phis(space, fn, &live_phis);
    unlink_dead(fn, live);
    fn->variable_count = 0;
}
