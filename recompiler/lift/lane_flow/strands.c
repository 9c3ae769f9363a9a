#include "recompiler/lift/lane_flow/strands.h"

enum { MOST_FORKS_TRACED = 16 };

static uint32_t add_block(lane_layout *l)
{
    LIST_ADD(l->space, l->blocks) = (lane_block){
        .next = {IR_NO_BLOCK, IR_NO_BLOCK}, .origin = l->at->origin, .loop = l->at->loop};
    return l->blocks.count - 1;
}

static strand *new_strand(lane_layout *l)
{
    strand *s = l->spare;
    if (s) {
        l->spare = s->next;
        return s;
    }
    s = NEW_SCRATCH(l->space, strand, 1);
    lane_init_bits(&s->bits);
    return s;
}

strand *lane_first_strand(lane_layout *l, const mask_event *first)
{
    strand *s = new_strand(l);
    s->next = NULL;
    s->untold = s->kept = (register_set){{0}};
    s->block = add_block(l);
    s->edge = STRAND_IN_BLOCK;
    s->past = (access_times){0};
    s->fork = s->relieved_at = 0;
    s->spared = l->namer.live;
    s->is_chosen = s->has_discarded = false;
    lane_forget_bits(&s->bits, first->live);
    s->bits.of[GCN_EXEC_LO] = l->namer.live;
    return s;
}

strand *lane_copy_strand(lane_layout *l, const strand *s, register_set live)
{
    strand *copy = new_strand(l);
    memcpy(copy, s, offsetof(strand, bits));
    copy->next = NULL;
    lane_copy_bits(&copy->bits, &s->bits, live);
    return copy;
}

void lane_drop_strands(lane_layout *l, strand *list)
{
    while (list) {
        strand *s = list;
        list = s->next;
        s->next = l->spare;
        l->spare = s;
    }
}

static void lead_to(const lane_layout *l, strand *s, uint32_t block)
{
    l->blocks.items[s->block].next[s->edge == 1] = block;
    s->block = block;
    s->edge = STRAND_IN_BLOCK;
}

void lane_begin_block(lane_layout *l, strand *s)
{
    lead_to(l, s, add_block(l));
}

static register_set untold_masks(const lane_layout *l, const strand *s, register_set live)
{
    return registers_and(registers_as_masks(s->untold, l->wave_size), live);
}

lift_step *lane_add_step(lane_layout *l, strand *s, register_set live)
{
    if (s->edge != STRAND_IN_BLOCK)
        lane_begin_block(l, s);
    lane_block *block = &l->blocks.items[s->block];
    *(block->last_step ? &l->steps.items[block->last_step].next : &block->plan.first_step) =
        l->steps.count;
    block->last_step = l->steps.count;
    lift_step *step = &LIST_ADD_LASTING(l->space, l->steps);
    *step = (lift_step){.stale = s->untold};
    const register_set masks = untold_masks(l, s, live);
    REGISTERS_FOR_EACH (masks, mask) {
        if (lane_is_decided(s->bits.of[mask]))
            registers_add(&step->known[s->bits.of[mask]], mask);
        else if (registers_have(&s->kept, mask))
            registers_add(&step->kept, mask);
        else
            continue;
        step->stale = registers_without(step->stale, registers_from(mask, l->wave_size / 32));
    }
    s->untold = s->kept = (register_set){{0}};
    return step;
}

void lane_tell_lifter(lane_layout *l, strand *s, register_set live)
{
    if (registers_any(s->untold) || s->edge != STRAND_IN_BLOCK)
        lane_add_step(l, s, live);
}

static bool goes_on_with(const lift_step *step, const mask_event *event)
{
    return step->first_inst + step->inst_count == event->first_inst && step->inst_count &&
           !step->disturbed_flag && !step->passed_flag;
}

void lane_lift_event(lane_layout *l, strand *s, const mask_event *event)
{
    lift_step *step = &l->steps.items[l->blocks.items[s->block].last_step];
    if (s->edge != STRAND_IN_BLOCK || registers_any(s->untold) || !goes_on_with(step, event)) {
        step = lane_add_step(l, s, event->live);
        step->first_inst = event->first_inst;
    }
    step->inst_count += event->inst_count;
}

void lane_fork(const lane_layout *l, strand *taken, strand *other)
{
    l->blocks.items[taken->block].fork = taken->fork;
    other->block = taken->block;
    taken->edge = 0;
    other->edge = 1;
    taken->fork = 2 * (taken->block + 1);
    other->fork = taken->fork + 1;
}

/* Goes back until both are edges of one block. Far apart, they both become none. */
static void trace_back(const lane_layout *l, uint32_t *x, uint32_t *y)
{
    for (uint32_t steps = 0; *x / 2 != *y / 2; steps++) {
        uint32_t *later = *x > *y ? x : y;
        *later = steps < MOST_FORKS_TRACED ? l->blocks.items[*later / 2 - 1].fork : 0;
    }
}

uint32_t lane_where_they_forked(const lane_layout *l, const strand *x, const strand *y)
{
    uint32_t first = x->fork, second = y->fork;
    trace_back(l, &first, &second);
    return first == second ? IR_NO_BLOCK : first / 2 - 1;
}

static uint32_t shared_fork(const lane_layout *l, uint32_t x, uint32_t y)
{
    trace_back(l, &x, &y);
    return x == y ? x : l->blocks.items[x / 2 - 1].fork;
}

/* Whether it knows a bit that the joined strand won't. */
static bool has_own_news(const lane_layout *l, const strand *s, register_set live,
                         register_set differing)
{
    const register_set masks = untold_masks(l, s, live);
    REGISTERS_FOR_EACH (masks, mask) {
        if (lane_is_decided(s->bits.of[mask]) ? registers_have(&differing, mask)
                                              : registers_have(&s->kept, mask))
            return true;
    }
    return false;
}

strand *lane_join_strands(lane_layout *l, strand *list, register_set live)
{
    register_set differing = {{0}};
    for (const strand *s = list->next; s; s = s->next)
        differing = registers_or(differing, lane_find_differences(&s->bits, &list->bits, live));
    uint32_t stamp = l->blocks.count;
    for (strand *s = list; s; s = s->next) {
        /* A branch needs two targets. */
        if (has_own_news(l, s, live, differing) || l->blocks.items[s->block].joins_at == stamp)
            lane_tell_lifter(l, s, live);
        l->blocks.items[s->block].joins_at = stamp;
    }
    lane_begin_block(l, list);
    for (strand *s = list->next; s; s = s->next) {
        lead_to(l, s, list->block);
        lane_join_bits(&l->namer, &list->bits, &s->bits, differing);
        list->untold = registers_or(list->untold, s->untold);
        list->relieved_at = min_u32(list->relieved_at, s->relieved_at);
        l->has_mixed_idle |= list->spared != s->spared;
        list->fork = shared_fork(l, list->fork, s->fork);
        lane_add_past(l, list, s);
    }
    list->kept = (register_set){{0}};
    lane_drop_strands(l, list->next);
    list->next = NULL;
    return list;
}
