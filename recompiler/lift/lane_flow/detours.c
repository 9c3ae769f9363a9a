/* Runs the lowest block that a way has reached, which finishes loops before their exits. */
#include "recompiler/lift/lane_flow/detours.h"

/* Only a loop's exits take long: each runs the loop, in which the usual detours are one step. */
enum { STEPS_PER_EVENT = 64 };

typedef struct place {
    lane_bits *bits; /* of the ways that wait there. A header keeps those of all rounds so far */
    uint32_t run;
    bool is_waiting;
    detour usual;
} place;

struct detour_finder {
    workspace *space;
    shader_events *events;
    bit_namer *namer;
    place *places;
    LIST(lane_bits *) made;
    LIST(lane_bits *) spare;
    int64_t steps_left;

    /* Of one run. */
    uint32_t run;
    uint32_t used;      /* of `made` */
    word_list frontier; /* the lowest last */
    uint32_t first_meeting;
    uint32_t last_header; /* that a way may not go back to */
    uint32_t forbidden;   /* traits */
    uint32_t only_off;    /* those of the runs in which the lane must be off */
    bdd lanes;            /* what else is known of it */
    LIST(bool *) marks;   /* set if it succeeds */
    detour found;
    register_set changed;

    register_set named;
    lane_bits any; /* a name of its own for each bit, in those masks */
};

static lane_bits *copy_of(detour_finder *f, const lane_bits *bits, register_set live)
{
    if (!f->spare.count && f->used == f->made.count) {
        /* NOLINTNEXTLINE(bugprone-sizeof-expression): the list holds pointers */
        lane_init_bits(LIST_ADD(f->space, f->made) = NEW_SCRATCH(f->space, lane_bits, 1));
    }
    lane_bits *copy = f->spare.count ? LIST_POP(f->spare) : f->made.items[f->used++];
    lane_copy_bits(copy, bits, live);
    return copy;
}

static void add_to_frontier(detour_finder *f, uint32_t block)
{
    f->places[block].is_waiting = true;
    LIST_ADD(f->space, f->frontier) = block;
    uint32_t *at = &LIST_LAST(f->frontier);
    for (; at != f->frontier.items && at[-1] < block; at--)
        *at = at[-1];
    *at = block;
}

/* Returns whether less is known. */
static bool meet(lane_bits *bits, const lane_bits *other, register_set masks)
{
    bool has_news = false;
    REGISTERS_FOR_EACH (masks, mask) {
        if (bits->of[mask] != other->of[mask] && bits->of[mask] != LANE_UNKNOWN) {
            bits->of[mask] = LANE_UNKNOWN;
            has_news = true;
        }
    }
    return has_news;
}

static bool is_header(const detour_finder *f, uint32_t block)
{
    const ir_function *wave = f->events->wave;
    return block < wave->blocks.count && ir_is_loop_header(wave, block);
}

static void go_to(detour_finder *f, uint32_t block, lane_bits *bits)
{
    place *there = &f->places[block];
    if (there->run != f->run || (!there->is_waiting && !is_header(f, block))) {
        there->run = f->run;
        there->bits = bits;
        add_to_frontier(f, block);
        return;
    }
    if (meet(there->bits, bits, registers_and(lane_live_at(f->events, block), f->changed)) &&
        !there->is_waiting)
        add_to_frontier(f, block);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the list holds pointers */
    LIST_ADD(f->space, f->spare) = bits;
}

/* The lanes that go on by themselves are in the same round as the wave, so none may meet it in a
 * loop that has gone round without it. */
static void meet_after_loop(detour_finder *f, uint32_t header)
{
    f->first_meeting =
        max_u32(f->first_meeting, ir_block_at(f->events->wave, header)->loop_end + 1);
}

static bool take_edge(detour_finder *f, uint32_t from, uint32_t edge, lane_bits *bits)
{
    uint32_t to = ir_block_at(f->events->wave, from)->next[edge];
    if (to <= from)
        meet_after_loop(f, to);
    go_to(f, to == IR_NO_BLOCK ? f->events->wave->blocks.count : to, bits);
    return to > f->last_header;
}

static bool take_both_edges(detour_finder *f, uint32_t from, lane_bits *bits)
{
    lane_bits *copy = copy_of(f, bits, f->events->blocks[from].exit->live);
    return take_edge(f, from, 0, copy) && take_edge(f, from, 1, bits);
}

static void mark(detour_finder *f, bool *flag)
{
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the list holds pointers */
    LIST_ADD(f->space, f->marks) = flag;
}

static void note_writes(detour_finder *f, register_set written, uint32_t traits)
{
    f->found.written = registers_or(f->found.written, written);
    f->found.traits |= traits;
    f->changed = registers_as_masks(f->found.written, f->events->wave->wave_size);
}

static bool run_exit(detour_finder *f, uint32_t index, lane_bits *bits)
{
    mask_event *exit = f->events->blocks[index].exit;
    if (exit->kind == EVENT_GO_ON)
        return take_edge(f, index, 0, bits);
    bdd bit = exit->kind == EVENT_BRANCH ? BDD_FALSE : bits->of[exit->x];
    if (bit != BDD_FALSE)
        mark(f, &exit->is_disturbed);
    if (bit == BDD_TRUE)
        return take_edge(f, index, exit->way_on, bits);
    const detour *usual = &f->places[index].usual;
    if (bit != BDD_FALSE || !usual->meeting)
        return take_both_edges(f, index, bits);
    note_writes(f, usual->written, usual->traits);
    go_to(f, usual->meeting, bits);
    return true;
}

static bool may_be_on(const detour_finder *f, const lane_bits *bits)
{
    bdd exec = bits->of[GCN_EXEC_LO];
    return exec == LANE_UNKNOWN || bdd_overlap(&f->namer->store, exec, f->lanes, LANE_BIT_BUDGET);
}

static inline bool run_events(detour_finder *f, uint32_t index, mask_event *first, lane_bits *bits)
{
    event_block *block = &f->events->blocks[index];
    register_set written = {{0}};
    for (mask_event *event = first; event != block->exit; event++) {
        written = registers_or(written, event->written);
        if (event->kind == EVENT_RUN) {
            if (bits->of[GCN_EXEC_LO] != BDD_FALSE && event->traits & f->only_off &&
                may_be_on(f, bits))
                return false;
            lane_apply_run(f->namer, bits, event);
        } else if (lane_apply_logic(f->namer, bits, event) && event->traits & VOTES) {
            mark(f, &event->is_disturbed);
        }
    }
    note_writes(f, written, block->traits);
    return run_exit(f, index, bits);
}

static bool run_block(detour_finder *f, uint32_t index)
{
    event_block *block = &f->events->blocks[index];
    lane_bits *bits = f->places[index].bits;
    f->places[index].is_waiting = false;
    f->steps_left -= block->exit - block->first + 1;
    if (block->traits & f->forbidden || f->steps_left < 0)
        return false;
    if (ir_is_loop_header(f->events->wave, index)) {
        bits = copy_of(f, bits, block->first->live);
        meet_after_loop(f, index);
    }
    if (block->traits & COUNTS_LANES)
        mark(f, &block->is_passed);
    return run_events(f, index, block->first, bits);
}

static void begin_run(detour_finder *f, uint32_t last_header)
{
    f->run++;
    f->used = f->spare.count = f->frontier.count = f->marks.count = f->first_meeting = 0;
    f->last_header = last_header;
    f->forbidden = HAS_BARRIER | READS_ANY_LANE | READS_QUAD | EXPORTS;
    f->only_off = HAS_VECTOR;
    f->lanes = BDD_TRUE;
    f->found = (detour){0};
    f->changed = (register_set){{0}};
}

/* Returns the bits at the meeting, or NULL. */
static const lane_bits *run_until_ways_meet(detour_finder *f)
{
    while (f->frontier.count > 1 || (f->frontier.count && f->frontier.items[0] < f->first_meeting))
        if (!run_block(f, LIST_POP(f->frontier)))
            return NULL;
    if (!f->frontier.count)
        return NULL;
    f->found.meeting = f->frontier.items[0];
    return f->places[f->found.meeting].bits;
}

static bool follow(detour_finder *f, uint32_t block, const lane_bits *bits)
{
    lane_bits *copy = copy_of(f, bits, f->events->blocks[block].exit->live);
    f->found.bits = take_both_edges(f, block, copy) ? run_until_ways_meet(f) : NULL;
    f->found.changed = registers_and(f->changed, lane_live_at(f->events, f->found.meeting));
    return f->found.bits;
}

static void set_marks(const detour_finder *f)
{
    for (uint32_t i = 0; i < f->marks.count; i++)
        *f->marks.items[i] = true;
}

static void name_all(detour_finder *f, lane_bits *bits, register_set masks)
{
    REGISTERS_FOR_EACH (masks, mask)
        lane_name_bit(f->namer, bits, mask);
}

static void try_as_usual(detour_finder *f, uint32_t block, uint32_t last_header)
{
    register_set live = f->events->blocks[block].exit->live;
    register_set more = registers_without(live, f->named);
    f->named = registers_or(f->named, more);
    lane_forget_bits(&f->any, more);
    f->any.of[GCN_EXEC_LO] = BDD_FALSE;
    name_all(f, &f->any, more);
    begin_run(f, last_header);
    if (!follow(f, block, &f->any) || registers_any(registers_without(f->found.changed, live)) ||
        registers_any(lane_find_differences(f->found.bits, &f->any, f->found.changed)))
        return;
    f->found.bits = NULL;
    f->places[block].usual = f->found;
    set_marks(f);
}

/* Inner ones first, so that the outer ones need not look into them. A loop's exits wait for its
 * header. */
static void find_usual_detours(detour_finder *f)
{
    const ir_function *wave = f->events->wave;
    word_list exits = {0};
    for (uint32_t b = wave->blocks.count; b-- > 0;) {
        const ir_block *block = ir_block_at(wave, b);
        if (f->events->blocks[b].exit->kind == EVENT_EXEC_VOTE && lane_leaves_loop(wave, block))
            LIST_ADD(f->space, exits) = b;
        else if (f->events->blocks[b].exit->kind == EVENT_EXEC_VOTE)
            try_as_usual(f, b, b);
        while (block->loop == b && exits.count && LIST_LAST(exits) <= block->loop_end)
            try_as_usual(f, LIST_POP(exits), b - 1);
    }
}

detour_finder *lane_begin_detours(workspace *space, shader_events *events, bit_namer *namer)
{
    detour_finder *f = NEW_SCRATCH(space, detour_finder, 1);
    uint32_t count = events->wave->blocks.count + 1;
    memset(f, 0, offsetof(detour_finder, any));
    f->space = space;
    f->events = events;
    f->namer = namer;
    f->places = NEW_SCRATCH(space, place, count);
    f->steps_left = (int64_t)events->count * STEPS_PER_EVENT;
    for (uint32_t b = 0; b < count; b++)
        f->places[b].run = f->places[b].usual.meeting = 0;
    find_usual_detours(f);
    return f;
}

detour lane_follow_detour(detour_finder *f, uint32_t block, lane_bits *bits)
{
    if (f->places[block].usual.meeting)
        return f->places[block].usual;
    name_all(f, bits, f->events->blocks[block].exit->live);
    begin_run(f, 0);
    bool is_on_exec = f->events->blocks[block].exit->kind == EVENT_EXEC_VOTE;
    /* Round scalar code alone, another vote is more likely one on which all lanes agree. */
    if (!follow(f, block, bits) || (!is_on_exec && !(f->found.traits & HAS_VECTOR)))
        return (detour){0};
    set_marks(f);
    return f->found;
}

bool lane_follow_unlaunched(detour_finder *f)
{
    lane_bits start;
    lane_forget_bits(&start, lane_live_at(f->events, 0));
    start.of[GCN_EXEC_LO] = BDD_FALSE;
    begin_run(f, 0);
    f->forbidden = READS_ANY_LANE; /* no barrier waits for them, and their exports are not used */
    f->first_meeting = f->events->wave->blocks.count;
    go_to(f, 0, copy_of(f, &start, lane_live_at(f->events, 0)));
    if (!run_until_ways_meet(f))
        return false;
    set_marks(f);
    return true;
}

bool lane_follow_idle(detour_finder *f, uint32_t block, const mask_event *from,
                      const lane_bits *bits, idle_lanes idle)
{
    event_block *own = &f->events->blocks[block];
    begin_run(f, 0);
    f->forbidden = 0;
    f->only_off = idle.only_off | (idle.leave ? READS_FIRST_LANE : 0);
    f->lanes = idle.lanes;
    f->first_meeting = f->events->wave->blocks.count;
    f->steps_left -= own->exit - from + 1;
    mask_event *first = own->first + (from - own->first);
    lane_bits *start = copy_of(f, bits, from->live);
    lane_assume(f->namer, start, from->live, idle.lanes);
    if (!run_events(f, block, first, start) || !run_until_ways_meet(f))
        return false;
    if (idle.leave)
        set_marks(f);
    return true;
}
