#include "recompiler/ir/conflicts.h"

#include <string.h>

#include "recompiler/ir/liveness.h"
#include "recompiler/ir/meeting.h"
#include "recompiler/ir/notable.h"
#include "recompiler/support/bits.h"

/* More accesses than this are not compared in pairs, and a bit stands for all of one kind. */
enum { MAX_COMPARED = 256, MAX_SKIP = 1 << 24, RECENT_REACHES = 4, LONG_RUN = 8 };

/* What accesses share that differ only by a constant. */
typedef struct ir_reach {
    uint32_t zero_axes;
    ir_footprint footprints[];
} ir_reach;

typedef struct finder {
    workspace *space;
    const ir_function *fn;
    const uint32_t *group_size;
    ir_access *accesses;
    uint32_t count;
    const bool *used; /* by value, once it is needed */
    bool knows_live;
} finder;

/* Returns the regions that are written. */
static uint64_t collect(const finder *f, ir_place_fn find_place, void *user, ir_conflicts *found)
{
    const ir_function *fn = f->fn;
    uint64_t written = 0;
    found->barriers = NEW_ZEROED(f->space, uint32_t, fn->blocks.count);
    uint32_t *sure = NEW_SCRATCH(f->space, uint32_t, fn->blocks.count), latest = 0, begun = 0;
    const word_list listed = ir_list_accesses(f->space, fn);
    IR_FOR_EACH_IN (listed, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        if (inst->op < IR_OP_LOAD || inst->op == IR_OP_LOAD_INVARIANT)
            continue;
        const uint32_t b = inst->block;
        for (; begun <= b; begun++)
            sure[begun] = begun ? sure[ir_block_at(fn, begun)->dominator] : 0;
        if (inst->op == IR_OP_BARRIER && !(inst->imm & IR_ORDER_WITHOUT_WAITING)) {
            found->barriers[b]++;
            sure[b] = ir_block_at(fn, b)->loop == IR_NO_BLOCK ? ++latest : sure[b];
        }
        ir_place place;
        if (!ir_has(inst, IR_MEMORY) || !find_place(user, ref, &place))
            continue;
        bool writes = inst->op != IR_OP_LOAD;
        LIST_ADD(f->space, found->accesses) = (ir_access){.inst = ref,
                                                          .block = b,
                                                          .barriers = found->barriers[b],
                                                          .latest_barrier = latest,
                                                          .sure_barrier = sure[b],
                                                          .writes = writes,
                                                          .place = place};
        written |= writes ? place.regions : 0;
    }
    return written;
}

/* ---- Places ---- */

/* Takes the constants out of the terms, and returns their sum. */
static int32_t take_constants(const ir_function *fn, ir_place *place)
{
    uint32_t skip = 0;
    for (ir_term *term = place->terms; place->size && term != place->terms + place->count; term++) {
        const ir_inst *inst = ir_at(fn, term->value);
        const ir_inst *constant = inst->op == IR_OP_IADD ? ir_at(fn, inst->arg[1]) : inst;
        uint32_t sum = skip + term->factor * constant->arg[0];
        if (constant->op == IR_OP_CONST && sum + MAX_SKIP < 2 * MAX_SKIP) {
            skip = sum;
            term->value = inst == constant ? IR_ZERO : inst->arg[0];
        }
    }
    return (int32_t)skip;
}

static bool have_one_reach(const ir_function *fn, const ir_access *x, const ir_access *y)
{
    return x->block == y->block && ir_at(fn, x->inst)->arg[0] == ir_at(fn, y->inst)->arg[0] &&
           x->place.count == y->place.count && !x->place.size == !y->place.size &&
           !memcmp(x->place.terms, y->place.terms, x->place.count * sizeof(ir_term));
}

NOT_INLINED static void find_reach(const finder *f, ir_access *access)
{
    const ir_place *place = &access->place;
    access->skip = take_constants(f->fn, &access->place);
    for (const ir_access *other = access;
         other != f->accesses && access - other < RECENT_REACHES;) {
        if ((--other)->reach && have_one_reach(f->fn, access, other)) {
            access->reach = other->reach;
            return;
        }
    }
    uint32_t count = place->size ? 1 : place->count;
    ir_reach *reach = access->reach = (ir_reach *)(void *)NEW_SCRATCH(
        f->space, uint64_t, (sizeof(ir_reach) + count * sizeof(ir_footprint)) / sizeof(uint64_t));
    ir_conditions where;
    ir_find_conditions(f->fn, access->block, ir_at(f->fn, access->inst)->arg[0], &where);
    reach->zero_axes = ir_zero_axes(&where, f->group_size);
    for (uint32_t i = 0; i < count; i++)
        ir_find_footprint(&where, f->group_size, &place->terms[i], place->size ? place->count : 1,
                          &reach->footprints[i]);
}

static ir_extent extent_of(const ir_access *access, uint32_t part)
{
    return (ir_extent){&access->reach->footprints[part], access->skip,
                       max_u32(access->place.size, 1)};
}

static bool are_comparable(const ir_access *x, const ir_access *y)
{
    return x->place.frame && x->place.frame == y->place.frame;
}

static bool lanes_may_meet(const finder *f, ir_access *x, ir_access *y)
{
    if (!x->place.count || !y->place.count)
        return true;
    if (!x->reach)
        find_reach(f, x);
    if (!y->reach)
        find_reach(f, y);
    uint32_t axes = x->reach->zero_axes & y->reach->zero_axes;
    uint32_t parts = x->place.size ? 1 : min_u32(x->place.count, y->place.count);
    for (uint32_t i = 0; i < parts && axes != IR_ALL_AXES && are_comparable(x, y); i++)
        axes |= ir_axes_of_meeting(extent_of(x, i), extent_of(y, i));
    return axes != IR_ALL_AXES;
}

/* ---- Atomics ---- */

/* Most atomics have no user at all, which spares the search for the live ones. */
static bool is_used(finder *f, ir_ref atomic)
{
    if (ir_is_known_unread(ir_at(f->fn, atomic)))
        return false;
    f->used = f->used ? f->used : ir_find_used(f->space, f->fn, NULL);
    if (f->used[atomic] && !f->knows_live) {
        f->used = ir_find_used(f->space, f->fn, ir_find_live(f->space, f->fn));
        f->knows_live = true;
    }
    return f->used[atomic];
}

/* Whether their order leaves no trace. In the packed form a barrier is cheaper than finding out. */
static bool commute(finder *f, const ir_access *first, const ir_access *second)
{
    const ir_inst *x = ir_at(f->fn, first->inst);
    const ir_inst *y = ir_at(f->fn, second->inst);
    uint32_t kind = x->flags >> IR_ATOMIC_SHIFT;
    if (!f->fn->is_per_lane || x->op != IR_OP_ATOMIC || y->op != IR_OP_ATOMIC ||
        x->type != y->type || kind != y->flags >> IR_ATOMIC_SHIFT || kind < IR_ATOMIC_ADD ||
        kind > IR_ATOMIC_XOR)
        return false;
    return !is_used(f, first->inst) && !is_used(f, second->inst);
}

/* ---- Pairs ---- */

static bool is_in_lds(const ir_function *fn, const ir_inst *access)
{
    return ir_at(fn, access->arg[1])->op == IR_OP_LDS_ADDRESS;
}

/* Atomics are how waves talk without barriers, so two of them show nothing. Outside LDS, compilers
 * mark a load of what others write. */
static bool seems_to_read(const ir_function *fn, const ir_inst *earlier, const ir_inst *later)
{
    if (earlier->op == IR_OP_LOAD || later->op == IR_OP_STORE)
        return false;
    if (!is_in_lds(fn, later))
        return later->op == IR_OP_LOAD && later->flags & IR_ACCESS_COHERENT;
    return earlier->op != IR_OP_ATOMIC || later->op != IR_OP_ATOMIC;
}

static void note_conflict(const finder *f, const ir_access *earlier, ir_access *later)
{
    later->conflicts |= earlier->bit;
    if (f->fn->is_per_lane &&
        seems_to_read(f->fn, ir_at(f->fn, earlier->inst), ir_at(f->fn, later->inst)) &&
        !(are_comparable(earlier, later) && later->place.size &&
          ir_are_likely_apart(extent_of(earlier, 0), extent_of(later, 0))))
        later->reads_from |= earlier->bit;
}

static uint32_t outermost_loop(const ir_function *fn, uint32_t block)
{
    uint32_t loop = ir_block_at(fn, block)->loop;
    while (loop != IR_NO_BLOCK && ir_block_at(fn, loop)->outer_loop != IR_NO_BLOCK)
        loop = ir_block_at(fn, loop)->outer_loop;
    return loop;
}

static bool conflict(finder *f, ir_access *earlier, ir_access *later)
{
    return earlier->place.regions & later->place.regions && (earlier->writes || later->writes) &&
           lanes_may_meet(f, earlier, later) && !commute(f, earlier, later);
}

/* Then a barrier must go right before it, and older accesses make no difference. */
static bool overwrites_the_last(finder *f, ir_access *later)
{
    ir_access *last = later - 1;
    return ir_at(f->fn, later->inst)->op == IR_OP_STORE && last->block == later->block &&
           last->barriers == later->barriers && conflict(f, last, later);
}

static bool compare_pairs(finder *f)
{
    uint64_t found = 0;
    for (uint32_t i = 0; i < f->count; i++) {
        ir_access *later = &f->accesses[i];
        later->bit = (uint64_t)1 << i % 64;
        uint32_t loop = outermost_loop(f->fn, later->block);
        if (i > LONG_RUN && loop == IR_NO_BLOCK && overwrites_the_last(f, later)) {
            found = later->conflicts = UINT64_MAX;
            continue;
        }
        for (ir_access *earlier = f->accesses; earlier != later + (loop != IR_NO_BLOCK);
             earlier++) {
            if (earlier->latest_barrier < later->sure_barrier || !conflict(f, earlier, later))
                continue;
            note_conflict(f, earlier, later);
            if (earlier->block >= loop)
                note_conflict(f, later, earlier);
        }
        found |= later->conflicts;
    }
    return found != 0;
}

static void compare_kinds(const finder *f)
{
    enum { LOADS = 1, STORES = 2, ATOMICS = 4, LDS_SHIFT = 3 };
    for (ir_access *access = f->accesses; access != f->accesses + f->count; access++) {
        const ir_inst *inst = ir_at(f->fn, access->inst);
        bool in_lds = is_in_lds(f->fn, inst);
        uint32_t shift = in_lds ? LDS_SHIFT : 0;
        uint64_t kind = !access->writes ? LOADS : inst->op == IR_OP_STORE ? STORES : ATOMICS;
        access->bit = kind << shift;
        access->conflicts = (uint64_t)(STORES | ATOMICS | (access->writes ? LOADS : 0)) << shift;
        if (seems_to_read(f->fn, &(ir_inst){.op = IR_OP_STORE}, inst))
            access->reads_from = (uint64_t)(STORES | (access->writes ? 0 : ATOMICS)) << shift;
    }
}

bool ir_find_conflicts(workspace *space, const ir_function *fn, const uint32_t group_size[3],
                       ir_place_fn find_place, void *user, ir_conflicts *found)
{
    finder f = {.space = space, .fn = fn, .group_size = group_size};
    *found = (ir_conflicts){0};
    uint64_t written = collect(&f, find_place, user, found);
    f.accesses = found->accesses.items;
    for (uint32_t i = 0; i < found->accesses.count; i++)
        if (f.accesses[i].place.regions & written)
            f.accesses[f.count++] = f.accesses[i];
    found->accesses.count = f.count;
    if (f.count <= MAX_COMPARED)
        return compare_pairs(&f);
    compare_kinds(&f);
    return true;
}
