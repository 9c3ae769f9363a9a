/* A helper or a discarded pixel is *idle*: it is there only for its quad to read. Until the last
 * such read it follows the wave. Then it is *parted* from the others, whose masks become constants.
 */
#include "recompiler/lift/lane_flow/sweeper.h"

static uint32_t ahead_of(const sweeper *w, const mask_event *event)
{
    return w->ahead[event - w->events.blocks[0].first];
}

void lane_look_ahead(sweeper *w)
{
    const ir_function *wave = w->events.wave;
    const mask_event *first = w->events.blocks[0].first;
    w->ahead = NEW_SCRATCH(w->layout.space, uint32_t, w->events.count);
    for (uint32_t b = wave->blocks.count; b-- > 0;) {
        const ir_block *block = ir_block_at(wave, b);
        const event_block *own = &w->events.blocks[b];
        uint32_t traits = block->next[0] == IR_NO_BLOCK ? MAY_STAY_VALID : 0;
        traits |= (block->condition ? BRANCHES : 0) | (block->loop != IR_NO_BLOCK ? LOOPS : 0);
        IR_FOR_EACH_EDGE (block, i)
            traits |= block->next[i] > b ? ahead_of(w, w->events.blocks[block->next[i]].first) : 0;
        for (const mask_event *event = own->exit + 1; event-- != own->first;) {
            traits &= event->traits & SETS_VALID ? ~(uint32_t)MAY_STAY_VALID : ~0u;
            w->ahead[event - first] = traits |= event->traits;
        }
        if (block->loop != b || block->outer_loop != IR_NO_BLOCK)
            continue;
        for (const mask_event *in = own->first; in <= w->events.blocks[block->loop_end].exit; in++)
            w->ahead[in - first] |= traits;
    }
}

static bool implies(sweeper *w, bdd x, bdd y)
{
    return x == y || !bdd_overlap(&w->layout.namer.store, x, bdd_not(y), LANE_BIT_BUDGET);
}

static bool stay_off(sweeper *w, const strand *s, const mask_event *from, idle_lanes idle)
{
    return idle.lanes == BDD_FALSE || lane_follow_idle(w->detours, w->index, from, &s->bits, idle);
}

/* Whether the lanes whose bit is off do nothing from the event on, and end as no pixels. The host
 * drops what a helper stores or exports. Those that leave must not be missed by the others. */
static bool are_idle(sweeper *w, const strand *s, const mask_event *from, bdd bit)
{
    bdd_store *store = &w->layout.namer.store;
    bdd live = s->spared == BDD_TRUE ? BDD_TRUE : w->layout.namer.live;
    bdd pixels = bdd_and(store, live, bdd_not(bit), LANE_BIT_BUDGET);
    bdd helpers = bdd_and(store, bdd_not(live), bdd_not(bit), LANE_BIT_BUDGET);
    if (pixels == BDD_TOO_LARGE || helpers == BDD_TOO_LARGE ||
        (pixels != BDD_FALSE && ahead_of(w, from) & MAY_STAY_VALID))
        return false;
    bool leave = !(ahead_of(w, from) & READS_QUAD);
    return stay_off(w, s, from, (idle_lanes){pixels, WRITES_MEMORY | EXPORTS, leave}) &&
           (!leave || stay_off(w, s, from, (idle_lanes){helpers, 0, true}));
}

static void add_discard(sweeper *w, strand *s, register_set live, uint32_t mask, ir_discard kind)
{
    lift_step *step = lane_add_step(&w->layout, s, live);
    step->parting_mask = (uint8_t)mask;
    step->discard = (uint8_t)kind;
}

void lane_end_idle(sweeper *w, strand *s, uint32_t loop)
{
    if (loop != IR_NO_BLOCK) {
        lane_send_within(w, loop, s, LANE_ENDS_IDLE);
        return;
    }
    lane_begin_block(&w->layout, s);
    s->untold = (register_set){{0}};
    if (s->discard)
        add_discard(w, s, (register_set){{0}}, MASK_OF_NONE, (ir_discard)s->discard);
    s->next = NULL;
    lane_drop_strands(&w->layout, s);
}

static void go_on_without_idle(sweeper *w, strand *s, register_set live, uint32_t mask)
{
    lift_step *step = lane_add_step(&w->layout, s, live);
    step->parting_mask = (uint8_t)mask;
    step->parts = true;
    register_set open = {{0}};
    REGISTERS_FOR_EACH (live, other) {
        if (!lane_is_decided(s->bits.of[other]))
            registers_add(&open, other);
    }
    lane_assume(&w->layout.namer, &s->bits, open, s->bits.of[mask]);
    REGISTERS_FOR_EACH (open, other) {
        if (lane_is_decided(s->bits.of[other]))
            registers_add(&s->untold, other);
    }
    s->spared = BDD_TRUE;
    s->has_discarded = false;
}

/* Idle lanes may run on as if they were not, unless a loop could keep them for ever. Returns false
 * if the strand has no other lanes. */
static bool part(sweeper *w, strand *s, const mask_event *at, uint32_t mask)
{
    bdd bit = s->bits.of[mask];
    ir_discard kind = !implies(w, s->spared, bit) ? IR_DISCARD_ONLY
                      : s->has_discarded          ? IR_DISCARD_LATE
                                                  : IR_DISCARD_AT_END;
    s->discard = (uint8_t)kind;
    if (bit == BDD_FALSE) {
        lane_end_idle(w, s, w->layout.at->loop);
        return false;
    }
    if (ahead_of(w, at) & LOOPS) {
        lane_tell_lifter(&w->layout, s, at->live);
        strand *idle = lane_copy_strand(&w->layout, s, (register_set){{0}});
        lane_branch(w, s, idle, &(mask_event){.x = (uint8_t)mask}, LIFT_EXIT_OWN_BIT);
        lane_end_idle(w, idle, w->layout.at->loop);
    } else if (kind) {
        add_discard(w, s, at->live, mask, kind);
    }
    go_on_without_idle(w, s, at->live, mask);
    return true;
}

/* Before the last read of the quad, a discard changes nothing for the lane's way. */
static bool discard_among_readers(sweeper *w, strand *s, const mask_event *exit)
{
    bdd bit = s->bits.of[exit->x];
    for (uint32_t word = 0; word <= w->events.wave->blocks.count / 64; word++)
        if (w->awaited[word])
            return false;
    if (w->layout.at->loop != IR_NO_BLOCK || bit == BDD_FALSE)
        return false;
    add_discard(w, s, exit->live, exit->x, IR_DISCARD_EARLY);
    s->spared = bdd_and(&w->layout.namer.store, s->spared, bit, LANE_BIT_BUDGET);
    s->has_discarded = true;
    return s->spared != BDD_TOO_LARGE;
}

/* Compilers skip to an export once all pixels have been discarded, and some to another end. */
static bool may_end_in_discard(const sweeper *w)
{
    const mask_event *exit = w->events.blocks[w->index].exit;
    if (exit->kind != EVENT_SCC_VOTE && (exit->kind != EVENT_EXEC_VOTE || !w->has_several_ends))
        return false;
    uint32_t rest = ahead_of(w, w->events.blocks[w->layout.at->next[!exit->way_on]].first);
    return !(rest & (BRANCHES | READS_QUAD | WRITES_MEMORY | MAY_STAY_VALID));
}

bool lane_is_discard(sweeper *w, strand *s, const mask_event *exit)
{
    return may_end_in_discard(w) && s->bits.of[exit->x] != BDD_TRUE &&
           are_idle(w, s, exit, lane_name_bit(&w->layout.namer, &s->bits, exit->x));
}

bool lane_run_discard(sweeper *w, strand *s, const mask_event *exit)
{
    if (!(ahead_of(w, exit) & READS_QUAD)) {
        if (!part(w, s, exit, exit->x))
            return true;
    } else if (!discard_among_readers(w, s, exit)) {
        return false;
    }
    lane_send(w, s, w->layout.at->next[exit->way_on]);
    return true;
}

static void part_if_off(sweeper *w, strand *s, const mask_event *event)
{
    bdd exec = s->bits.of[GCN_EXEC_LO];
    if (!registers_have(&event->live, GCN_EXEC_LO) || lane_is_decided(exec) ||
        exec == LANE_UNKNOWN || exec == w->exec_not_parted)
        return;
    if (implies(w, exec, s->spared) && are_idle(w, s, event, exec))
        part(w, s, event, GCN_EXEC_LO);
    else
        w->exec_not_parted = exec;
}

static void part_even_if_on(sweeper *w, strand *s, const mask_event *event)
{
    REGISTERS_FOR_EACH (event->live, mask) {
        if (s->spared != BDD_TRUE && s->bits.of[mask] == s->spared &&
            are_idle(w, s, event, s->spared))
            part(w, s, event, mask);
    }
}

void lane_part_if_due(sweeper *w, strand *list, const mask_event *event)
{
    uint32_t ahead = ahead_of(w, event);
    if (ahead & READS_QUAD)
        return;
    bool have_same_idle = true;
    for (const strand *s = list->next; s; s = s->next)
        have_same_idle &= s->spared == list->spared;
    for (strand *s = list; !have_same_idle && s; s = s->next)
        part_even_if_on(w, s, event);
    /* A discard that follows parts them all at once. */
    if (list->next || list->spared == BDD_TRUE || !(list->has_discarded || ahead & BRANCHES) ||
        may_end_in_discard(w))
        return;
    part_if_off(w, list, event);
    if (list->has_discarded && ahead & LOOPS)
        part_even_if_on(w, list, event);
}

bool lane_leaves_idle_off(sweeper *w, const strand *list, register_set live)
{
    bit_namer *namer = &w->layout.namer;
    bdd exec = list->bits.of[GCN_EXEC_LO];
    if (!registers_have(&live, GCN_EXEC_LO) || lane_is_decided(exec) || exec == LANE_UNKNOWN)
        return false;
    if (namer->live != BDD_TRUE && implies(w, exec, namer->live))
        return true;
    return list->has_discarded &&
           implies(w, exec, bdd_given(&namer->store, list->spared, namer->live, LANE_BIT_BUDGET));
}
