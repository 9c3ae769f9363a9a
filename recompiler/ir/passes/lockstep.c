/* Puts back the barriers that a wave doesn't need and a host does.
 *
 * A wave finishes one instruction in all its lanes before it starts the next, so its lanes may talk
 * through memory with no s_barrier. A forward dataflow finds the conflicts that no barrier
 * separates. In the per-lane form a barrier goes where the whole workgroup gets to. If there is no
 * such place, a group of one wave may still be brought to it: see gather_lanes.c.
 *
 * In a group of several waves, the compiler kept the barriers that the source had. Such a group is
 * taken to rely on lockstep only if a read may follow another lane's write with none between. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/guest_memory.h"
#include "recompiler/ir/lost_order.h"
#include "recompiler/ir/notable.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/uniformity.h"
#include "recompiler/support/bits.h"

typedef struct block_state {
    uint64_t pending; /* the accesses since the last barrier, at its end */
    uint32_t first;   /* of its accesses */
    uint32_t count;
    bool ends_in_barrier; /* one of ours */
} block_state;

typedef struct analysis {
    workspace *space;
    const ir_function *fn;
    const ir_function *wave; /* that the proof made it of, or NULL */
    ir_conflicts found;
    block_state *blocks;
    uint8_t *barriers; /* by access: the imm of one of ours that goes before it, or 0 */
    ir_group_control control;
    bool may_gather;
    bool places_barriers;
    bool has_placed;
    bool has_gathered;
    uint32_t first_conflict; /* origins */
    uint32_t first_exchange;
    uint32_t unplaced;
} analysis;

static uint8_t usual_barrier(const ir_function *fn)
{
    return (fn->is_per_lane ? 0 : IR_ORDER_SUBGROUP_ONLY) | IR_ORDER_SHARED | IR_ORDER_BUFFERS;
}

static bool whole_group_reaches(analysis *a, uint32_t block)
{
    return !a->fn->is_per_lane || ir_whole_group_reaches(&a->control, block);
}

/* Returns the block from which the sweep must start again, or IR_NO_BLOCK. */
static uint32_t separate(analysis *a, uint32_t index, uint64_t pending)
{
    const ir_access *later = &a->found.accesses.items[index];
    uint32_t origin = ir_at(a->fn, later->inst)->origin;
    a->first_conflict = min_u32(a->first_conflict, origin);
    if (pending & later->reads_from)
        a->first_exchange = min_u32(a->first_exchange, origin);
    if (!a->places_barriers)
        return IR_NO_BLOCK;
    if (whole_group_reaches(a, later->block)) {
        a->barriers[index] = usual_barrier(a->fn);
        a->has_placed = true;
        return IR_NO_BLOCK;
    }

    uint32_t above = later->block;
    while (above && !whole_group_reaches(a, above))
        above = ir_block_at(a->fn, above)->dominator;
    if (whole_group_reaches(a, above) && a->blocks[above].pending & later->conflicts) {
        a->blocks[above].ends_in_barrier = a->has_placed = true;
        return above;
    }
    if (a->may_gather) {
        a->barriers[index] = IR_GATHERING_BARRIER;
        a->has_placed = a->has_gathered = true;
    } else {
        a->unplaced = min_u32(a->unplaced, origin);
    }
    return IR_NO_BLOCK;
}

/* Returns the next block to sweep. */
static uint32_t sweep_block(analysis *a, uint32_t index)
{
    const ir_block *block = ir_block_at(a->fn, index);
    uint64_t pending = 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        pending |= a->blocks[ir_predecessors(a->fn, block)[i]].pending;
    block_state *own = &a->blocks[index];
    uint32_t barriers = 0;
    for (uint32_t next = own->first; next < own->first + own->count; next++) {
        const ir_access *here = &a->found.accesses.items[next];
        pending = here->barriers != barriers ? 0 : pending;
        barriers = here->barriers;
        uint32_t again = !a->barriers[next] && pending & here->conflicts
                             ? separate(a, next, pending)
                             : IR_NO_BLOCK;
        if (again != IR_NO_BLOCK)
            return again;
        pending = (a->barriers[next] ? 0 : pending) | here->bit;
    }
    pending = a->found.barriers[index] != barriers ? 0 : pending;

    /* What goes round a loop only grows, so that this ends. */
    uint64_t before = own->pending;
    bool is_latch = ir_loop_ended_by(a->fn, index) != IR_NO_BLOCK;
    own->pending = own->ends_in_barrier ? 0 : pending | (is_latch ? before : 0);
    return is_latch && own->pending & ~before ? block->loop : index + 1;
}

static void sweep(analysis *a)
{
    for (uint32_t b = 0; b < a->fn->blocks.count; b++)
        a->blocks[b].pending = 0;
    for (uint32_t b = 0; b < a->fn->blocks.count;)
        b = sweep_block(a, b);
}

/* `fn` is the analysed function, or a copy of it. */
static void insert_barriers(const analysis *a, ir_function *fn)
{
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        const block_state *own = &a->blocks[b];
        ir_ref previous = IR_NONE;
        for (uint32_t i = own->first; i < own->first + own->count; i++) {
            ir_ref access = a->found.accesses.items[i].inst;
            if (!a->barriers[i])
                continue;
            for (ir_ref ref = previous ? previous : ir_block_at(fn, b)->first; ref != access;
                 ref = ir_at(fn, ref)->next)
                previous = ref;
            ir_inst barrier = {
                .op = IR_OP_BARRIER, .imm = a->barriers[i], .origin = ir_at(fn, access)->origin};
            ir_insert(a->space, fn, b, previous, barrier);
            previous = access;
        }
        if (own->ends_in_barrier)
            ir_append_to(a->space, fn, b, (ir_inst){.op = IR_OP_BARRIER, .imm = usual_barrier(fn)});
    }
}

/* No barrier can stand for such an order. */
static void add_lost_order(analysis *a)
{
    if (!a->wave || a->wave == a->fn || a->wave->blocks.count == 1)
        return;
    ir_lost_order lost = ir_find_lost_order(a->space, a->wave, a->fn, &a->found);
    a->unplaced = a->first_conflict = lost.conflict;
    a->first_exchange = lost.exchange;
}

static ir_lockstep place_barriers(analysis *a, const uint32_t group_size[3], ir_place_fn find_place,
                                  void *user, uint32_t *origin)
{
    const ir_function *fn = a->fn;
    uint32_t threads = group_size[0] * group_size[1] * group_size[2];
    if ((threads == 1 && fn->is_per_lane) ||
        !ir_find_conflicts(a->space, fn, group_size, find_place, user, &a->found))
        return IR_LOCKSTEP_KEPT;
    a->first_conflict = a->first_exchange = a->unplaced = GCNSPV_NO_OFFSET;
    a->blocks = NEW_ZEROED(a->space, block_state, fn->blocks.count);
    a->barriers = NEW_ZEROED(a->space, uint8_t, a->found.accesses.count);
    for (uint32_t i = 0; i < a->found.accesses.count; i++) {
        block_state *block = &a->blocks[a->found.accesses.items[i].block];
        block->first = i - block->count++;
    }
    add_lost_order(a);
    if (fn->is_per_lane && threads > fn->wave_size) {
        sweep(a);
        *origin = a->first_conflict;
        if (a->first_conflict == GCNSPV_NO_OFFSET)
            return IR_LOCKSTEP_KEPT;
        if (a->first_exchange == GCNSPV_NO_OFFSET)
            return IR_LOCKSTEP_ASSUMED;
        a->may_gather = false;
    }

    a->control = (ir_group_control){.space = a->space, .fn = fn};
    a->places_barriers = true;
    sweep(a);
    *origin = fn->is_per_lane ? a->unplaced : a->first_conflict;
    return a->unplaced == GCNSPV_NO_OFFSET ? IR_LOCKSTEP_KEPT : IR_LOCKSTEP_LOST;
}

/* ---- Lanes that leave one loop straight for the next are together in no block ---- */

static bool is_entered_from_a_loop(const ir_function *fn, uint32_t index)
{
    if (!ir_is_loop_header(fn, index))
        return false;
    const ir_block *header = ir_block_at(fn, index);
    return ir_block_at(fn, header->dominator)->loop != header->outer_loop;
}

static bool has_adjacent_loops(const ir_function *fn)
{
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        if (is_entered_from_a_loop(fn, b))
            return true;
    return false;
}

static void part_adjacent_loops(workspace *space, ir_function *fn)
{
    uint32_t count = fn->blocks.count;
    uint32_t *place = NEW_SCRATCH(space, uint32_t, 2 * (size_t)count);
    for (uint32_t b = 0, placed = 0; b < count; place[b++] = placed++) {
        if (!is_entered_from_a_loop(fn, b))
            continue;
        uint32_t index = fn->blocks.count, entry = *ir_predecessors(fn, ir_block_at(fn, b));
        ir_add_block_from(space, fn, entry)->next[0] = b;
        ir_redirect(ir_block_at(fn, entry), b, index);
        *ir_predecessors(fn, ir_block_at(fn, b)) = index;
        place[index] = placed++;
    }
    ir_move_blocks(space, fn, place);
    ir_analyze_flow(fn);
}

/* ---- The passes ---- */

static bool place_in_lds(void *user, ir_ref ref, ir_place *place)
{
    const ir_function *fn = user;
    const ir_inst *access = ir_at(fn, ref);
    const ir_inst *address = ir_at(fn, access->arg[1]);
    if (address->op != IR_OP_LDS_ADDRESS)
        return false;
    *place = (ir_place){.regions = (uint64_t)2 << address->imm % 63,
                        .frame = 1 + (uint64_t)address->imm,
                        .size = access_bytes(access, access_type(fn, access)),
                        .count = 1,
                        .terms = {{address->arg[0], 1}}};
    return !address->imm || address->imm & IR_LDS_ORDERED;
}

ir_lockstep ir_keep_lockstep(workspace *space, ir_function *fn, const uint32_t group_size[3],
                             const ir_function *wave, bool may_gather, uint32_t *origin)
{
    if (!ir_may_have(fn, IR_OP_LDS_ADDRESS))
        return IR_LOCKSTEP_KEPT;
    ir_keep_notable(space, fn);
    analysis a = {.space = space, .fn = fn, .wave = wave, .may_gather = may_gather};
    ir_lockstep answer = place_barriers(&a, group_size, place_in_lds, fn, origin);
    if ((answer == IR_LOCKSTEP_LOST || a.has_gathered) && has_adjacent_loops(fn)) {
        part_adjacent_loops(space, fn);
        a = (analysis){.space = space, .fn = fn, .wave = wave, .may_gather = may_gather};
        answer = place_barriers(&a, group_size, place_in_lds, fn, origin);
    }
    if (a.has_placed && answer == IR_LOCKSTEP_KEPT)
        insert_barriers(&a, fn);
    return answer;
}

static bool place_anywhere_else(void *user, ir_ref ref, ir_place *place)
{
    const ir_function *fn = user;
    ir_op space = (ir_op)ir_at(fn, ir_at(fn, ref)->arg[1])->op;
    *place = (ir_place){.regions = 1};
    return space != IR_OP_LDS_ADDRESS && space != IR_OP_SCRATCH_ADDRESS;
}

uint32_t ir_find_lost_exchange(workspace *space, const ir_function *wave, ir_function *alone,
                               const uint32_t group_size[3])
{
    if (wave == alone || wave->blocks.count == 1)
        return GCNSPV_NO_OFFSET;
    bool is_marked = false;
    const word_list notable = ir_keep_notable(space, alone);
    IR_FOR_EACH_IN (notable, ref)
        is_marked |=
            ir_at(alone, ref)->op == IR_OP_LOAD && ir_at(alone, ref)->flags & IR_ACCESS_COHERENT;
    ir_conflicts found;
    if (!is_marked ||
        !ir_find_conflicts(space, alone, group_size, place_anywhere_else, alone, &found))
        return GCNSPV_NO_OFFSET;
    return ir_find_lost_order(space, wave, alone, &found).exchange;
}

ir_function *ir_order_places(workspace *space, const ir_function *fn, const uint32_t group_size[3],
                             ir_place_fn find_place, void *user, uint32_t *unordered)
{
    analysis a = {.space = space, .fn = fn};
    ir_function *ordered = NULL;
    ir_lockstep answer = place_barriers(&a, group_size, find_place, user, unordered);
    if (answer == IR_LOCKSTEP_LOST && has_adjacent_loops(fn)) {
        ordered = ir_function_copy(space, fn);
        part_adjacent_loops(space, ordered);
        a = (analysis){.space = space, .fn = ordered};
        answer = place_barriers(&a, group_size, find_place, user, unordered);
    }
    if (answer == IR_LOCKSTEP_KEPT)
        *unordered = GCNSPV_NO_OFFSET;
    if (a.has_placed) {
        ordered = ordered ? ordered : ir_function_copy(space, fn);
        insert_barriers(&a, ordered);
    }
    return ordered;
}
