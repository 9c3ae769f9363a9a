/* Puts back the barriers that a wave doesn't need and a host does.
 *
 * A wave finishes one instruction in all its lanes before it starts the next, so its lanes may talk
 * through memory with no s_barrier. Two accesses *conflict* if one writes, and they may touch the
 * same bytes from different lanes. A forward dataflow finds the conflicts that no barrier
 * separates. In the per-lane form a barrier can only go where the whole workgroup gets to.
 *
 * In a group of several waves, the compiler kept the barriers that the source had. Such a group is
 * taken to rely on lockstep only if a read may follow another lane's write with none between. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/uniformity.h"
#include "recompiler/support/bits.h"

/* A set of accesses is a word. With more than this, a bit stands for all those of one kind. */
enum { MAX_DISTINCT = 64 };

enum { READS = 1, WRITES = 2, IN_LDS = 4, KINDS = 8 };

typedef struct access {
    ir_ref inst;
    ir_ref buffer; /* its descriptor or pointer, or IR_NONE in LDS */
    ir_ref base;   /* the offset less its constant part, or IR_NONE */
    uint32_t offset;
    uint32_t size;
    uint32_t lane_stride; /* if not 0, each lane's base is a different multiple of this */
    uint32_t kind;
    uint64_t conflicts;
    uint64_t reads_from;  /* the conflicts in which it reads what the other wrote */
    bool follows_barrier; /* one of the guest's lies between the block's last access and this */
    bool has_barrier;
} access;

typedef struct block_accesses {
    uint32_t first; /* in analysis.accesses */
    uint32_t count;
    bool has_late_barrier; /* one of the guest's, after the last of them */
    bool ends_in_barrier;  /* one of ours */
} block_accesses;

typedef struct analysis {
    workspace *space;
    ir_function *fn;
    const uint32_t *group_size;
    LIST(access) accesses;
    uint64_t *pending; /* by block: the accesses since the last barrier, at its end */
    block_accesses *blocks;
    ir_uniformity uniformity; /* only in the per-lane form */
    bool places_barriers;
    uint32_t first_conflict; /* origins */
    uint32_t first_exchange;
    uint32_t unplaced;  /* in LDS */
    uint32_t unordered; /* in a buffer */
} analysis;

/* The constant c if the value is the thread's index times c, else 0. */
static uint32_t thread_stride(const analysis *a, ir_ref value)
{
    const ir_inst *inst = ir_at(a->fn, value);
    uint32_t stride = 1;
    if (inst->max <= INT32_MAX && ir_match_scaled(a->fn, inst, &stride))
        inst = ir_at(a->fn, inst->arg[0]);
    bool is_row = a->group_size[1] * a->group_size[2] == 1;
    bool is_thread = inst->imm == IR_INPUT_LANE || (inst->imm == IR_INPUT_LOCAL_ID && is_row);
    return inst->op == IR_OP_INPUT && is_thread ? stride : 0;
}

static access describe(const analysis *a, ir_ref ref, const ir_inst *address)
{
    const ir_inst *inst = ir_at(a->fn, ref);
    bool in_lds = address->op == IR_OP_LDS_ADDRESS;
    ir_type type = (ir_type)(inst->op == IR_OP_STORE ? ir_at(a->fn, inst->arg[2]) : inst)->type;
    access result = {.inst = ref, .buffer = in_lds ? IR_NONE : address->arg[0]};
    result.size = inst->flags & IR_ACCESS_BYTE    ? 1
                  : inst->flags & IR_ACCESS_SHORT ? 2
                                                  : 4 * ir_type_words(type);
    result.kind = (inst->op == IR_OP_STORE ? 0 : READS) | (inst->op == IR_OP_LOAD ? 0 : WRITES) |
                  (in_lds ? IN_LDS : 0);
    if (!in_lds)
        return result;

    result.base = address->arg[0];
    const ir_inst *sum = ir_at(a->fn, result.base);
    const ir_inst *constant = sum->op == IR_OP_IADD ? ir_at(a->fn, sum->arg[1]) : sum;
    if (constant->op == IR_OP_CONST && constant->arg[0] <= INT32_MAX) {
        result.offset = constant->arg[0];
        result.base = sum == constant ? IR_ZERO : sum->arg[0];
    }
    result.lane_stride = thread_stride(a, result.base);
    return result;
}

/* A buffer's reader sees another lane's write only if it asks for coherence, or the wave is packed
 * and the barrier is cheap. */
static bool takes_part(const ir_function *fn, const ir_inst *inst, const ir_inst *address)
{
    if (address->op == IR_OP_LDS_ADDRESS)
        return !address->imm || address->imm & IR_LDS_ORDERED;
    return address->op != IR_OP_SCRATCH_ADDRESS && inst->op != IR_OP_LOAD_INVARIANT &&
           (inst->op != IR_OP_LOAD || inst->flags & IR_ACCESS_COHERENT || !fn->is_per_lane);
}

/* Returns whether some access writes what another reads or, in LDS, writes. */
static bool collect_accesses(analysis *a)
{
    uint32_t kinds[2] = {0, 0};
    const ir_inst *insts = a->fn->insts.items;
    a->blocks = NEW_ZEROED(a->space, block_accesses, a->fn->blocks.count);
    for (const ir_inst *inst = insts, *end = insts + a->fn->insts.count; inst != end; inst++) {
        if (!ir_has(inst, IR_MEMORY | IR_EFFECT))
            continue;
        block_accesses *block = &a->blocks[inst->block];
        block->has_late_barrier |=
            inst->op == IR_OP_BARRIER && !(inst->imm & IR_ORDER_WITHOUT_WAITING);
        if (!ir_has(inst, IR_MEMORY) || !takes_part(a->fn, inst, &insts[inst->arg[1]]))
            continue;
        access *found = &LIST_ADD(a->space, a->accesses);
        *found = describe(a, (ir_ref)(inst - insts), &insts[inst->arg[1]]);
        found->follows_barrier = block->has_late_barrier;
        block->has_late_barrier = false;
        block->first = a->accesses.count - ++block->count;
        kinds[(found->kind & IN_LDS) != 0] |= found->kind;
    }
    return kinds[1] & WRITES || kinds[0] == (READS | WRITES) || (kinds[0] && !a->fn->is_per_lane);
}

/* Offsets are taken not to wrap below their constant part. */
static bool ends_before(const ir_function *fn, const access *x, const access *y)
{
    return (uint64_t)ir_at(fn, x->base)->max + x->offset + x->size <= y->offset;
}

/* Whether x and y, from the same base, can only meet within one lane. */
static bool stay_in_lane(const access *x, const access *y)
{
    const access *low = x->offset < y->offset ? x : y;
    const access *high = low == x ? y : x;
    uint32_t gap = high->offset - low->offset;
    if (!x->lane_stride || x->base != y->base)
        return false;
    bool same_element = gap + high->size <= x->lane_stride && low->size <= x->lane_stride;
    gap %= x->lane_stride;
    return same_element || (gap >= low->size && gap + high->size <= x->lane_stride);
}

static bool kinds_conflict(uint32_t earlier, uint32_t later)
{
    return (earlier & IN_LDS) == (later & IN_LDS) && (earlier | later) & WRITES;
}

/* Of two accesses whose kinds conflict, in LDS or in the per-lane form. */
static bool conflict(const analysis *a, const access *earlier, const access *later)
{
    const ir_inst *x = ir_at(a->fn, earlier->inst);
    const ir_inst *y = ir_at(a->fn, later->inst);
    if (!(later->kind & IN_LDS))
        return earlier->buffer == later->buffer && y->op == IR_OP_LOAD && x->arg[1] != y->arg[1];
    return ir_at(a->fn, x->arg[1])->imm == ir_at(a->fn, y->arg[1])->imm &&
           !ends_before(a->fn, earlier, later) && !ends_before(a->fn, later, earlier) &&
           !stay_in_lane(earlier, later);
}

static uint64_t bit_of(const analysis *a, uint32_t index)
{
    return (uint64_t)1 << (a->accesses.count > MAX_DISTINCT ? a->accesses.items[index].kind
                                                            : index);
}

/* Atomics are how waves talk without barriers, so two of them show nothing. */
static bool may_read_from(uint32_t earlier, uint32_t later)
{
    return earlier & WRITES && later & READS && !(earlier & READS && later & WRITES);
}

/* Leaves those of the candidates that a closer look confirms. */
static uint64_t confirm_conflicts(const analysis *a, const access *later, uint64_t candidates)
{
    if (!a->fn->is_per_lane && !(later->kind & IN_LDS))
        return candidates;
    if (a->accesses.count > MAX_DISTINCT)
        return later->kind & IN_LDS || later->kind == READS ? candidates : 0;
    for (uint64_t left = candidates; left; left &= left - 1)
        if (!conflict(a, &a->accesses.items[trailing_zeros_64(left)], later))
            candidates ^= left & (0 - left);
    return candidates;
}

/* Returns whether there is any. */
static bool find_conflicts(analysis *a)
{
    uint64_t of_kind[KINDS] = {0};
    for (uint32_t i = 0; i < a->accesses.count; i++)
        of_kind[a->accesses.items[i].kind] |= bit_of(a, i);
    uint64_t candidates[KINDS] = {0};
    uint64_t sources[KINDS] = {0};
    for (uint32_t later = 0; later < KINDS; later++) {
        for (uint32_t earlier = 0; of_kind[later] && earlier < KINDS; earlier++) {
            candidates[later] |= kinds_conflict(earlier, later) ? of_kind[earlier] : 0;
            sources[later] |= may_read_from(earlier, later) ? of_kind[earlier] : 0;
        }
    }
    uint64_t found = 0;
    for (uint32_t i = 0; i < a->accesses.count; i++) {
        access *later = &a->accesses.items[i];
        found |= later->conflicts = confirm_conflicts(a, later, candidates[later->kind]);
        later->reads_from = later->conflicts & sources[later->kind];
    }
    return found != 0;
}

static bool whole_group_reaches(const analysis *a, uint32_t block)
{
    return !a->fn->is_per_lane || a->uniformity.blocks[block].control == IR_SAME_IN_GROUP;
}

/* Returns the block from which the sweep must start again, or IR_NO_BLOCK. */
static uint32_t separate(analysis *a, access *later, uint64_t pending)
{
    const ir_inst *inst = ir_at(a->fn, later->inst);
    a->first_conflict = min_u32(a->first_conflict, inst->origin);
    if (pending & later->reads_from)
        a->first_exchange = min_u32(a->first_exchange, inst->origin);
    if (!a->places_barriers)
        return IR_NO_BLOCK;
    later->has_barrier = whole_group_reaches(a, inst->block);
    if (later->has_barrier)
        return IR_NO_BLOCK;

    uint32_t above = inst->block;
    while (above && !whole_group_reaches(a, above))
        above = ir_block_at(a->fn, above)->dominator;
    if (whole_group_reaches(a, above) && a->pending[above] & later->conflicts) {
        a->blocks[above].ends_in_barrier = true;
        return above;
    }
    uint32_t *first = later->kind & IN_LDS ? &a->unplaced : &a->unordered;
    *first = min_u32(*first, inst->origin);
    return IR_NO_BLOCK;
}

/* Returns the next block to sweep. */
static uint32_t sweep_block(analysis *a, uint32_t index)
{
    const ir_block *block = ir_block_at(a->fn, index);
    uint64_t pending = 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        pending |= a->pending[ir_predecessors(a->fn, block)[i]];
    const block_accesses *own = &a->blocks[index];
    for (uint32_t next = own->first; next < own->first + own->count; next++) {
        access *here = &a->accesses.items[next];
        pending = here->follows_barrier ? 0 : pending;
        uint32_t again = !here->has_barrier && pending & here->conflicts
                             ? separate(a, here, pending)
                             : IR_NO_BLOCK;
        if (again != IR_NO_BLOCK)
            return again;
        pending = (here->has_barrier ? 0 : pending) | bit_of(a, next);
    }
    pending = own->has_late_barrier ? 0 : pending;

    /* What goes round a loop only grows, so that this ends. */
    uint64_t before = a->pending[index];
    bool is_latch = ir_loop_ended_by(a->fn, index) != IR_NO_BLOCK;
    a->pending[index] = own->ends_in_barrier ? 0 : pending | (is_latch ? before : 0);
    return is_latch && a->pending[index] & ~before ? block->loop : index + 1;
}

static void sweep(analysis *a)
{
    a->pending = NEW_ZEROED(a->space, uint64_t, a->fn->blocks.count);
    for (uint32_t b = 0; b < a->fn->blocks.count;)
        b = sweep_block(a, b);
}

static void insert_barriers(const analysis *a)
{
    ir_function *fn = a->fn;
    uint32_t scope = fn->is_per_lane ? 0 : IR_ORDER_SUBGROUP_ONLY;
    ir_inst barrier = {.op = IR_OP_BARRIER, .imm = scope | IR_ORDER_SHARED | IR_ORDER_BUFFERS};
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        const access *here = a->accesses.items + a->blocks[b].first;
        ir_ref previous = IR_NONE;
        for (const access *end = here + a->blocks[b].count; here != end; here++) {
            if (!here->has_barrier)
                continue;
            for (ir_ref ref = previous ? previous : ir_block_at(fn, b)->first; ref != here->inst;
                 ref = ir_at(fn, ref)->next)
                previous = ref;
            barrier.origin = ir_at(fn, here->inst)->origin;
            ir_insert(a->space, fn, b, previous, barrier);
            previous = here->inst;
        }
        if (a->blocks[b].ends_in_barrier)
            ir_append_to(a->space, fn, b, barrier);
    }
}

ir_lockstep ir_keep_lockstep(workspace *space, ir_function *fn, const uint32_t group_size[3],
                             uint32_t *origin)
{
    analysis a = {.space = space, .fn = fn, .group_size = group_size};
    a.first_conflict = a.first_exchange = a.unplaced = a.unordered = GCNSPV_NO_OFFSET;
    uint32_t threads = group_size[0] * group_size[1] * group_size[2];
    if ((threads == 1 && fn->is_per_lane) || !collect_accesses(&a))
        return IR_LOCKSTEP_KEPT;
    if (!find_conflicts(&a))
        return IR_LOCKSTEP_KEPT;
    a.places_barriers = !fn->is_per_lane;
    sweep(&a);
    *origin = a.first_conflict;
    if (a.first_conflict == GCNSPV_NO_OFFSET)
        return IR_LOCKSTEP_KEPT;
    if (fn->is_per_lane && threads > fn->wave_size && a.first_exchange == GCNSPV_NO_OFFSET)
        return IR_LOCKSTEP_ASSUMED;

    if (!a.places_barriers) {
        ir_find_uniformity(space, fn, NULL, &a.uniformity);
        a.places_barriers = true;
        sweep(&a);
    }
    *origin = a.unplaced;
    if (a.unplaced != GCNSPV_NO_OFFSET)
        return IR_LOCKSTEP_LOST;
    insert_barriers(&a);
    *origin = a.unordered;
    return a.unordered == GCNSPV_NO_OFFSET ? IR_LOCKSTEP_KEPT : IR_LOCKSTEP_ASSUMED;
}
