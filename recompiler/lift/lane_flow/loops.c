/* A loop's masks are first taken to be on every round what they are on entry. Where the back edge
 * says otherwise, the loop is laid out again. */
#include "recompiler/lift/lane_flow/sweeper.h"

static register_set assumed_in_loop(const sweeper *w, uint32_t header)
{
    return registers_and(w->events.blocks[header].changed, lane_live_at(&w->events, header));
}

void lane_enter_loop(sweeper *w, strand *s)
{
    lane_layout *l = &w->layout;
    const ir_block *header = l->at;
    register_set live = lane_live_at(&w->events, w->index);
    /* The way in is no part of the loop. */
    ir_block outside = {.origin = header->origin, .loop = header->outer_loop};
    l->at = &outside;
    s = lane_gather(w, s, live);
    if (registers_any(s->untold))
        lane_add_step(l, s, live);
    l->at = header;
    lane_begin_block(l, s);
    w->loops[w->index].start = s;
    w->loops[w->index].step_count = l->steps.count;
    w->loops[w->index].undisturbed_count = w->undisturbed.count;
    w->loops[w->index].leaps = w->leaps;
}

strand *lane_begin_round(sweeper *w)
{
    open_loop *loop = &w->loops[w->index];
    strand *s = loop->start;
    loop->returning = loop->leaving = NULL;
    w->undisturbed.count = loop->undisturbed_count;
    w->leaps = loop->leaps;
    s->untold = (register_set){{0}};
    const register_set masks = assumed_in_loop(w, w->index);
    REGISTERS_FOR_EACH (masks, mask) {
        if (lane_is_decided(s->bits.of[mask]) && !registers_have(&loop->varying, mask))
            registers_add(&s->untold, mask);
        else
            s->bits.of[mask] = LANE_UNKNOWN;
    }
    return lane_copy_strand(&w->layout, s, lane_live_at(&w->events, w->index));
}

static bool keeps_assumptions(open_loop *loop)
{
    bool holds = true;
    const register_set masks = loop->start->untold;
    REGISTERS_FOR_EACH (masks, mask) {
        for (const strand *s = loop->returning; s; s = s->next) {
            if (s->bits.of[mask] != loop->start->bits.of[mask]) {
                registers_add(&loop->varying, mask);
                holds = false;
            }
        }
    }
    return holds;
}

static void undo_loop(lane_layout *l, const open_loop *loop)
{
    lane_drop_strands(l, loop->returning);
    lane_drop_strands(l, loop->leaving);
    l->steps.count = loop->step_count;
    l->blocks.count = loop->start->block + 1;
    lane_block *header = &LIST_LAST(l->blocks);
    *header = (lane_block){
        .next = {IR_NO_BLOCK, IR_NO_BLOCK}, .origin = header->origin, .loop = header->loop};
}

static void lay_back_edge(sweeper *w, uint32_t header)
{
    lane_layout *l = &w->layout;
    register_set live = lane_live_at(&w->events, header);
    strand *s = lane_gather(w, w->loops[header].returning, live);
    if (s->block != l->blocks.count - 1)
        lane_begin_block(l, s);
    lane_tell_lifter(l, s, live);
    l->blocks.items[s->block].next[0] = w->loops[header].start->block;
    lane_drop_strands(l, s);
}

bool lane_close_loop(sweeper *w, uint32_t header)
{
    open_loop *loop = &w->loops[header];
    if (!keeps_assumptions(loop)) {
        undo_loop(&w->layout, loop);
        return false;
    }
    for (strand *s = loop->leaving; s; s = s->next)
        if (s->target != LANE_ENDS_IDLE)
            lane_count_rounds(w, s, header);
    if (loop->returning)
        lay_back_edge(w, header);
    uint32_t outer = ir_block_at(w->events.wave, header)->outer_loop;
    for (strand *s = loop->leaving, *next = NULL; s; s = next) {
        next = s->next;
        if (s->target == LANE_ENDS_IDLE)
            lane_end_idle(w, s, outer);
        else
            lane_send_within(w, outer, s, s->target);
    }
    lane_drop_strands(&w->layout, loop->start);
    loop->start = NULL;
    return true;
}
