/* Takes strands through the instructions of one of the wave's blocks. */
#include "recompiler/lift/lane_flow/sweeper.h"

static void lift_event(sweeper *w, strand *s, const mask_event *event)
{
    if (!(event->traits & (VOTES | IN_COUNT))) {
        lane_lift_event(&w->layout, s, event);
        return;
    }
    lift_step *step = lane_add_step(&w->layout, s, event->live);
    step->first_inst = event->first_inst;
    step->inst_count = event->inst_count;
    step->opens_count = event->traits & OPENS_COUNT;
    if (step->opens_count)
        w->is_passed = &w->events.blocks[w->index].is_passed;
    step->passed_flag = event->traits & IN_COUNT ? w->is_passed : NULL;
    step->disturbed_flag = event->traits & VOTES ? &event->is_disturbed : NULL;
}

/* A move of a number is lifted even so, for its words. */
static bool may_skip_if_decided(const strand *s, const mask_event *event)
{
    if (event->traits & IS_WORK)
        return false;
    return event->kind == EVENT_LOGIC || event->dst == GCN_EXEC_LO || event->x == GCN_EXEC_LO ||
           (event->x < GCN_SCALAR_COUNT && registers_have(&s->untold, event->x));
}

/* A quad that has no pixel left may as well run on: it is parted before any loop. */
static bool fills_spared_quads(const strand *s, const mask_event *event)
{
    return s->has_discarded && event->logic.op == IR_OP_QUAD_ANY && !(event->traits & VOTES) &&
           s->bits.of[event->x] == s->spared;
}

static void run_logic(sweeper *w, strand *s, const mask_event *event)
{
    lane_layout *l = &w->layout;
    bdd *bits = s->bits.of;
    const bdd dst = bits[event->dst], exec = bits[GCN_EXEC_LO];
    if (fills_spared_quads(s, event)) {
        bits[event->dst] = BDD_TRUE;
        lane_hide_writes(l, s, event->written);
        registers_add(&s->untold, GCN_NULL);
        return;
    }
    bdd result = lane_apply_logic(&l->namer, &s->bits, event);
    if (lane_is_decided(result) && lane_is_decided(bits[event->dst]) &&
        may_skip_if_decided(s, event)) {
        lane_hide_writes(l, s, event->written);
        if (event->kind == EVENT_LOGIC)
            registers_add(&s->untold, GCN_NULL);
        return;
    }
    /* The lifter is told of the bits as they were. */
    const bdd new_dst = bits[event->dst], new_exec = bits[GCN_EXEC_LO];
    bits[event->dst] = dst;
    bits[GCN_EXEC_LO] = exec;
    lift_event(w, s, event);
    bits[event->dst] = new_dst;
    bits[GCN_EXEC_LO] = new_exec;
}

void lane_run_event(sweeper *w, strand *s, const mask_event *event)
{
    if (event->kind != EVENT_RUN) {
        run_logic(w, s, event);
        return;
    }
    lift_event(w, s, event);
    lane_apply_run(&w->layout.namer, &s->bits, event);
    if (!(event->traits & (READS_MEMORY | WRITES_MEMORY)))
        return;
    uint32_t now = ++w->layout.clock;
    s->relieved_at = 0;
    s->past.read = event->traits & READS_MEMORY ? now : s->past.read;
    s->past.write = event->traits & WRITES_MEMORY ? now : s->past.write;
}

/* Moves the strands that are off, for which the run does nothing, to a list of their own. */
static strand *pass_those_off(sweeper *w, strand **list, const mask_event *run)
{
    if ((run->traits & (HAS_VECTOR | HAS_SCALAR | IN_COUNT | READS_QUAD | EXPORTS)) != HAS_VECTOR ||
        (run->traits & IS_WORK && lane_has_several_on(*list)))
        return NULL;
    for (strand *s = *list; s; s = s->next)
        s->is_chosen = s->bits.of[GCN_EXEC_LO] == BDD_FALSE &&
                       !(run->traits & lane_find_unskippable(w, s, *list));
    strand *off = lane_take_chosen(list);
    for (strand *s = off; s; s = s->next) {
        lane_apply_run(&w->layout.namer, &s->bits, run);
        lane_hide_writes(&w->layout, s, run->written);
    }
    return off;
}

strand *lane_run_events(sweeper *w, strand *list, const event_block *block)
{
    for (const mask_event *event = block->first;; event++) {
        if (w->ahead)
            lane_part_if_due(w, list, event);
        if (event == block->exit)
            return list;
        strand *off = pass_those_off(w, &list, event);
        if (list && event->traits & IS_WORK)
            list = lane_gather(w, list, event->live);
        strand **end = &list;
        for (; *end; end = &(*end)->next)
            lane_run_event(w, *end, event);
        *end = off;
    }
}
