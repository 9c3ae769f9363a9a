/* Gives an aggregated atomic back to its lanes, so that they need not cross for it.
 *
 * Memory ends the same, but passes through values that the guest's never had. So nothing may be
 * able to look at it in between: whatever another wave may do there at that time must commute. */
#include "recompiler/ir/aggregate.h"
#include "recompiler/ir/edit.h"
#include "recompiler/ir/guest_memory.h"
#include "recompiler/ir/liveness.h"
#include "recompiler/ir/notable.h"
#include "recompiler/ir/passes/passes.h"

enum { MAX_AGGREGATES = 32, MAX_SWEEPS = 8, DESCRIPTOR_DEPTH = 5 };

/* A *phase* lasts from the entry or a barrier to the next barrier. A set of them is a word, in
 * which several may share a bit. */
typedef struct access {
    ir_ref inst;
    uint64_t phase; /* 0 if its block starts in it */
} access;

typedef struct spreader {
    workspace *space;
    ir_function *fn;
    bool has_one_wave;
    bool invalidates_caches;
    bool knows_combinations;
    const bool *used; /* by value, once it is needed */
    LIST(access) accesses;
    uint64_t *last_phase;   /* by block: the one that its last barrier starts, or 0 */
    uint64_t *first_phases; /* by block */
    LIST(ir_aggregate) aggregates;
    ir_combinations combinations;
} spreader;

static void collect_accesses(spreader *s)
{
    uint32_t barriers = 0;
    s->last_phase = NEW_ZEROED(s->space, uint64_t, s->fn->blocks.count);
    const word_list listed = ir_list_accesses(s->space, s->fn);
    IR_FOR_EACH_IN (listed, ref) {
        const ir_inst *inst = ir_at(s->fn, ref);
        if (ir_has(inst, IR_MEMORY))
            LIST_ADD(s->space, s->accesses) = (access){ref, s->last_phase[inst->block]};
        else if (inst->op == IR_OP_BARRIER && inst->imm & IR_ORDER_WITHOUT_WAITING)
            s->invalidates_caches = true;
        else if (inst->op == IR_OP_BARRIER)
            s->last_phase[inst->block] = (uint64_t)1 << ++barriers % 64;
    }
}

static bool is_used(spreader *s, ir_ref atomic)
{
    if (ir_is_known_unread(ir_at(s->fn, atomic)))
        return false;
    s->used = s->used ? s->used : ir_find_used(s->space, s->fn, NULL);
    return s->used[atomic];
}

/* Returns false if loops nest too deeply. */
static bool find_phases(spreader *s)
{
    s->first_phases = NEW_ZEROED(s->space, uint64_t, s->fn->blocks.count);
    s->first_phases[0] = 1;
    for (uint32_t sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        bool goes_round = false;
        for (uint32_t b = 0; b < s->fn->blocks.count; b++) {
            const ir_block *block = ir_block_at(s->fn, b);
            uint64_t phases = s->last_phase[b] ? s->last_phase[b] : s->first_phases[b];
            IR_FOR_EACH_EDGE (block, i) {
                goes_round |= block->next[i] <= b && phases & ~s->first_phases[block->next[i]];
                s->first_phases[block->next[i]] |= phases;
            }
        }
        if (!goes_round)
            return true;
    }
    return false;
}

static uint64_t phases_of(const spreader *s, const access *at)
{
    return at->phase ? at->phase : s->first_phases[ir_at(s->fn, at->inst)->block];
}

/* Whether two values are one, in all waves and at all times. Compilers load a descriptor again in
 * each branch. */
/* NOLINTNEXTLINE(misc-no-recursion): at most DESCRIPTOR_DEPTH deep */
static bool are_one_constant(const ir_function *fn, ir_ref x, ir_ref y, uint32_t depth)
{
    const ir_inst *first = ir_at(fn, x), *second = ir_at(fn, y);
    if (!x || ir_has(first, IR_HAS_NO_BLOCK))
        return x == y && (first->op != IR_OP_INPUT || first->imm >= IR_INPUT_USER_SGPR);
    bool holds = depth && ir_has(first, IR_PURE) && first->op == second->op &&
                 first->type == second->type && first->flags == second->flags &&
                 first->imm == second->imm;
    for (uint32_t i = 0; holds && i < IR_MAX_OPERANDS; i++)
        holds = are_one_constant(fn, first->arg[i], second->arg[i], depth - 1);
    return holds;
}

static bool lie_apart(const ir_function *fn, const ir_inst *x, const ir_inst *y)
{
    const ir_inst *first = ir_at(fn, x->arg[1]), *second = ir_at(fn, y->arg[1]);
    if (first->op != second->op || first->op == IR_OP_TEXEL_ADDRESS)
        return false;
    for (uint32_t i = 0; first->op != IR_OP_LDS_ADDRESS && i < 2; i++)
        if (!are_one_constant(fn, first->arg[i], second->arg[i], DESCRIPTOR_DEPTH))
            return false;
    return !ir_ranges_overlap(ir_bytes_reached(fn, x), ir_bytes_reached(fn, y));
}

static ir_op memory_of(const ir_function *fn, const ir_inst *inst)
{
    ir_op op = (ir_op)ir_at(fn, inst->arg[1])->op;
    return op == IR_OP_POINTER_ADDRESS ? IR_OP_BUFFER_ADDRESS : op;
}

/* Outside LDS, a plain access that meets an atomic of another wave is a data race on the host, in
 * any form of the module. */
static bool may_watch(spreader *s, const access *watcher, const access *aggregate)
{
    const ir_inst *inst = ir_at(s->fn, watcher->inst), *atomic = ir_at(s->fn, aggregate->inst);
    bool is_atomic = inst->op == IR_OP_ATOMIC;
    if (memory_of(s->fn, inst) != memory_of(s->fn, atomic) ||
        (is_atomic && inst->flags == atomic->flags && inst->type == atomic->type &&
         !is_used(s, watcher->inst)))
        return false;
    bool may_meet = memory_of(s->fn, inst) == IR_OP_LDS_ADDRESS
                        ? !s->has_one_wave && phases_of(s, watcher) & phases_of(s, aggregate)
                        : is_atomic || inst->flags & IR_ACCESS_COHERENT || s->invalidates_caches;
    return may_meet && !lie_apart(s->fn, inst, atomic);
}

static bool may_spread(spreader *s, const access *at)
{
    if (is_used(s, at->inst) || memory_of(s->fn, ir_at(s->fn, at->inst)) == IR_OP_GDS_ADDRESS)
        return false;
    for (uint32_t i = 0; i < s->accesses.count; i++)
        if (may_watch(s, &s->accesses.items[i], at))
            return false;
    return true;
}

/* What only the elected lane has loaded, the others must be able to load too. */
static bool may_share_loads(const spreader *s, ir_lazy_uniformity *u, const ir_aggregate *found)
{
    ir_ref on = ir_at(s->fn, found->atomic)->arg[0];
    for (uint32_t i = 0; i < s->accesses.count; i++) {
        ir_ref ref = s->accesses.items[i].inst;
        const ir_inst *load = ir_at(s->fn, ref);
        if (load->op == IR_OP_LOAD &&
            (load->arg[0] == on ? !ir_is_same_in_wave(u, ref) || load->flags & IR_ACCESS_COHERENT
                                : load->arg[0] == found->election))
            return false;
    }
    return true;
}

static const ir_combinations *combinations_of(spreader *s)
{
    if (!s->knows_combinations)
        s->combinations = ir_find_combinations(s->space, s->fn);
    s->knows_combinations = true;
    return &s->combinations;
}

/* Returns false unless all of them may be spread. A fixed lane crosses none by itself. */
static bool find_aggregates(spreader *s, bool *is_step)
{
    ir_lazy_uniformity uniformity = {.space = s->space, .fn = s->fn};
    for (const access *at = s->accesses.items; at != s->accesses.items + s->accesses.count; at++) {
        ir_aggregate found;
        if (ir_at(s->fn, at->inst)->op != IR_OP_ATOMIC ||
            !ir_match_election(s->fn, at->inst, &found))
            continue;
        if (!s->first_phases && !find_phases(s))
            return false;
        if (s->aggregates.count < MAX_AGGREGATES && may_spread(s, at) &&
            may_share_loads(s, &uniformity, &found) &&
            ir_match_share(&uniformity, combinations_of(s), &found, is_step))
            LIST_ADD(s->space, s->aggregates) = found;
        else if (found.lanes != IR_TRUE)
            return false;
    }
    return s->aggregates.count;
}

static void widen(ir_inst *inst, ir_ref on, ir_ref lanes)
{
    if (inst->arg[0] != on)
        return;
    inst->arg[0] = lanes;
    inst->is_settled = false;
}

/* A branch on whether the elected lane is on asks whether any of the others is. */
static void widen_votes_and_loads(const spreader *s, ir_ref on, ir_ref lanes)
{
    for (uint32_t b = 0; b < s->fn->blocks.count; b++)
        if (ir_at(s->fn, ir_block_at(s->fn, b)->condition)->op == IR_OP_ANY)
            widen(ir_at(s->fn, ir_block_at(s->fn, b)->condition), on, lanes);
    for (uint32_t i = 0; i < s->accesses.count; i++)
        if (ir_at(s->fn, s->accesses.items[i].inst)->op == IR_OP_LOAD)
            widen(ir_at(s->fn, s->accesses.items[i].inst), on, lanes);
}

static void spread(const spreader *s, const ir_aggregate *found)
{
    ir_ref share = found->share ? found->share : ir_add_u32(s->space, s->fn, found->constant);
    ir_inst *atomic = ir_at(s->fn, found->atomic);
    widen_votes_and_loads(s, atomic->arg[0], found->lanes);
    widen(atomic, atomic->arg[0], found->lanes);
    atomic->arg[2] = share;
    if (ir_at(s->fn, atomic->arg[1])->op == IR_OP_BUFFER_ADDRESS)
        ir_at(s->fn, atomic->arg[1])->flags |= IR_ADDRESS_ONE_PLACE;
}

bool ir_spread_atomics(workspace *space, ir_function *fn, bool has_one_wave)
{
    const ir_ref *has = fn->last_of;
    if (!has[IR_OP_ATOMIC] || !(has[IR_OP_SHUFFLE] || has[IR_OP_BALLOT]))
        return false;
    if (has[IR_OP_COPY])
        ir_forward_copies(fn);
    ir_keep_notable(space, fn);
    spreader s = {.space = space, .fn = fn, .has_one_wave = has_one_wave};
    bool *is_step = NEW_ZEROED(space, bool, fn->insts.count);
    collect_accesses(&s);
    if (!find_aggregates(&s, is_step) ||
        ir_find_sure_crossing(space, fn, true, is_step) != GCNSPV_NO_OFFSET)
        return false;
    for (uint32_t i = 0; i < s.aggregates.count; i++)
        spread(&s, &s.aggregates.items[i]);
    return true;
}
