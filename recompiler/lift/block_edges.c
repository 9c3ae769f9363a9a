/* Carries the variables' definitions along the edges. Blocks come in flow order, so all that leads
 * to a join is known, but for a loop's back edge. What a loop writes is read off its instructions'
 * operands beforehand, and checked at its end. */
#include <string.h>

#include "recompiler/lift/graph.h"
#include "recompiler/lift/lifter.h"
#include "recompiler/support/bits.h"

struct lift_block_end {
    lift_set changed; /* what may differ between the ends of its dominator and itself */
    lift_state *state;
    uint32_t readers;    /* the edges that have yet to take the state */
    uint32_t added_to;   /* the last join that took `changed` */
    uint32_t first_join; /* of a header: its records */
    uint32_t join_count;
};

static inline void add_all(lift_set *into, const lift_set *more)
{
    for (uint32_t i = 0; i < LIFT_SET_WORDS; i++)
        into->words[i] |= more->words[i];
}

void lift_add_destinations(const lifter *l, uint32_t first_inst, uint32_t count, lift_set *set)
{
    const code_inst *inst = l->code->insts.items + first_inst;
    uint32_t flags = 0;
    for (const code_inst *end = inst + count; inst != end; inst++) {
        const gcn_inst *decoded = &inst->decoded;
        if (decoded->is_wordwise && decoded->sdst == GCN_NONE) {
            lift_set_add(set, decoded->dst);
            continue;
        }
        flags |= gcn_info((gcn_op)decoded->op)->flags;
        for (uint32_t i = 0; decoded->dst != GCN_NONE && i < decoded->dst_dwords; i++)
            lift_set_add(set, decoded->dst + i);
        if (decoded->sdst != GCN_NONE) {
            lift_set_add(set, decoded->sdst);
            lift_set_add(set, decoded->sdst | (l->shader->wave_size == 64));
        }
    }
    if (flags & GCN_WRITES_EXEC)
        lift_set_add(set, GCN_EXEC_LO);
}

/* Leaves each loop's guess in its header's `changed`. */
static void guess_loop_writes(lifter *l, const lift_graph *graph)
{
    const ir_function *fn = graph->fn;
    for (uint32_t b = fn->blocks.count; b-- > 0;) {
        const ir_block *block = ir_block_at(fn, b);
        if (block->loop == IR_NO_BLOCK)
            continue;
        lift_set *set = &l->ends[block->loop].changed;
        const lift_block *plan = &graph->blocks[b];
        if (graph->steps)
            lift_add_step_writes(l, graph->steps, plan->first_step, set);
        else
            lift_add_destinations(l, plan->first_inst, plan->inst_count, set);
        if (block->loop == b && block->outer_loop != IR_NO_BLOCK)
            add_all(&l->ends[block->outer_loop].changed, set);
    }
}

void lift_begin_blocks(lifter *l, const lift_graph *graph)
{
    workspace *space = l->b->space;
    l->ends = NEW_SCRATCH(space, lift_block_end, graph->fn->blocks.count);
    for (uint32_t b = 0; b < graph->fn->blocks.count; b++) {
        l->ends[b].added_to = 0;
        if (ir_is_loop_header(graph->fn, b))
            l->ends[b].changed = l->known->hidden_loop_writes;
    }
    guess_loop_writes(l, graph);
    l->spare_states.count = l->spare_states.capacity = 0;
    l->state = NEW_SCRATCH(space, lift_state, 1);
    *l->state = (lift_state){{IR_NONE}};
    l->written = (lift_set){{0}};
    l->first_own_record = LIFT_RECORD;
    ir_builder_enter(l->b, 0);
}

static void spare_state(lifter *l, lift_state *state)
{
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the list holds pointers */
    LIST_ADD(l->b->space, l->spare_states) = state;
}

static void release_state(lifter *l, lift_block_end *end)
{
    if (!--end->readers)
        spare_state(l, end->state);
}

static lift_state *take_state(lifter *l, lift_block_end *end)
{
    if (!--end->readers)
        return end->state;
    lift_state *copy =
        l->spare_states.count ? LIST_POP(l->spare_states) : NEW_SCRATCH(l->b->space, lift_state, 1);
    return memcpy(copy, end->state, sizeof(*copy));
}

/* Adds what may change from the end of `above` to the end of `from`, which it dominates. */
static void add_changes_between(lifter *l, uint32_t join, uint32_t above, uint32_t from,
                                lift_set *into)
{
    for (; from != above && l->ends[from].added_to != join;
         from = ir_block_at(l->b->fn, from)->dominator) {
        l->ends[from].added_to = join;
        add_all(into, &l->ends[from].changed);
    }
}

static lift_def *reserve_incoming(lifter *l, uint32_t count)
{
    word_list *list = &l->definitions.incoming;
    while (list->capacity - list->count < count)
        list->items = workspace_grow(l->b->space, &l->b->space->scratch, list->items,
                                     &list->capacity, sizeof(lift_def));
    return list->items + list->count;
}

/* Takes the definitions that were just put after the end of `incoming`. */
static inline lift_record *add_join(lifter *l, uint32_t variable, uint32_t count, lift_def *def)
{
    lift_definitions *d = &l->definitions;
    lift_record *join = lift_add_record(d, LIFT_JOINED, variable, def);
    join->joined.incoming = d->incoming.count;
    join->joined.bit = join->joined.high = IR_NONE;
    d->incoming.count += count;
    return join;
}

lift_def lift_add_join(lifter *l, uint32_t block, uint32_t variable)
{
    uint32_t count = ir_block_at(l->b->fn, block)->predecessor_count;
    lift_def def = IR_NONE;
    memset(reserve_incoming(l, count), 0, count * sizeof(lift_def));
    add_join(l, variable, count, &def)->block = block;
    return def;
}

/* Whether some are lane masks, and the others no more than all lanes or none. */
static bool are_masks(const lifter *l, const lift_def *defs, uint32_t count)
{
    bool has_mask = false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = 0;
        if (defs[i] & LIFT_MASK ||
            (defs[i] & LIFT_RECORD && lift_record_of(&l->definitions, defs[i])->is_mask))
            has_mask = true;
        else if (defs[i] & LIFT_RECORD ||
                 (defs[i] && (!ir_match_u32(l->b, defs[i], &word) || word + 1 > 1)))
            return false;
    }
    return has_mask;
}

static void join_variable(lifter *l, uint32_t variable, const uint32_t *from, uint32_t count)
{
    lift_def *incoming = reserve_incoming(l, count);
    lift_def first = incoming[0] = l->state->of[variable];
    lift_def differences = 0;
    for (uint32_t i = 1; i < count; i++)
        differences |= first ^ (incoming[i] = l->ends[from[i]].state->of[variable]);
    if (differences)
        add_join(l, variable, count, &l->state->of[variable])->is_mask =
            variable < GCN_SCALAR_COUNT && are_masks(l, incoming, count);
}

static void begin_join(lifter *l, uint32_t index, const ir_block *block)
{
    const uint32_t *from = ir_predecessors(l->b->fn, block);
    uint32_t count = block->predecessor_count;
    for (uint32_t i = 0; i < count; i++)
        add_changes_between(l, index, block->dominator, from[i], &l->written);
    for (uint32_t word = 0; word < LIFT_SET_WORDS; word++)
        for (uint64_t left = l->written.words[word]; left; left &= left - 1)
            join_variable(l, word * 64 + lowest_bit(left), from, count);
    for (uint32_t i = 1; i < count; i++)
        release_state(l, &l->ends[from[i]]);
}

static void begin_loop(lifter *l, lift_block_end *header)
{
    lift_set *written = &l->written;
    *written = header->changed;
    lift_set_add(written, LIFT_VARIABLE_SCC);
    if (written->words[GCN_EXEC_LO / 64] >> GCN_EXEC_LO % 64)
        lift_set_add(written, LIFT_VARIABLE_EXEC);
    header->first_join = l->definitions.records.count;
    for (uint32_t word = 0; word < LIFT_SET_WORDS; word++) {
        for (uint64_t left = written->words[word]; left; left &= left - 1) {
            uint32_t variable = word * 64 + lowest_bit(left);
            *reserve_incoming(l, 2) = l->state->of[variable];
            add_join(l, variable, 2, &l->state->of[variable]);
        }
    }
    header->join_count = l->definitions.records.count - header->first_join;
}

void lift_begin_block(lifter *l, uint32_t index)
{
    const ir_block *block = ir_block_at(l->b->fn, index);
    ir_builder_enter(l->b, index);
    l->state = take_state(l, &l->ends[ir_predecessors(l->b->fn, block)[0]]);
    l->written = (lift_set){{0}};
    if (block->loop == index)
        begin_loop(l, &l->ends[index]);
    else if (block->predecessor_count > 1)
        begin_join(l, index, block);
    l->first_own_record = LIFT_RECORD | l->definitions.records.count;
    lift_def exec = l->state->of[LIFT_VARIABLE_EXEC];
    l->exec = lift_is_value(exec) ? exec : IR_NONE;
}

/* Returns whether the loop wrote only what it was guessed to. */
static bool close_loop(lifter *l, uint32_t header, uint32_t latch)
{
    const lift_definitions *d = &l->definitions;
    const lift_record *join = d->records.items + l->ends[header].first_join;
    lift_set unforeseen = {{0}};
    add_changes_between(l, header, ir_block_at(l->b->fn, header)->dominator, latch, &unforeseen);
    for (const lift_record *end = join + l->ends[header].join_count; join != end; join++) {
        d->incoming.items[join->joined.incoming + 1] = l->state->of[join->subject];
        unforeseen.words[join->subject / 64] &= ~((uint64_t)1 << join->subject % 64);
    }
    release_state(l, &l->ends[latch]);
    add_all(&l->known->hidden_loop_writes, &unforeseen);
    return !memcmp(&unforeseen, &(lift_set){{0}}, sizeof(unforeseen));
}

bool lift_end_block(lifter *l)
{
    uint32_t index = l->b->block;
    lift_block_end *end = &l->ends[index];
    end->changed = l->written;
    end->state = l->state;
    end->readers = ir_successor_count(ir_block_at(l->b->fn, index));
    if (!end->readers)
        spare_state(l, l->state);
    uint32_t loop = ir_loop_ended_by(l->b->fn, index);
    return loop == IR_NO_BLOCK || close_loop(l, loop, index);
}
