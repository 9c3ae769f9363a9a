/* Takes strands out of a block: by their own bit where there is a detour, or else as the wave goes.
 */
#include "recompiler/lift/lane_flow/sweeper.h"

void lane_branch(const sweeper *w, strand *taken, strand *other, const mask_event *exit,
                 lift_exit kind)
{
    lane_block *block = &w->layout.blocks.items[taken->block];
    block->origin = w->layout.at->origin;
    block->plan.exit = kind;
    block->plan.first_inst = exit->first_inst;
    block->plan.value = exit->x;
    lane_fork(&w->layout, taken, other);
}

static void require_undisturbed(sweeper *w, const mask_event *exit)
{
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the list holds pointers */
    LIST_ADD(w->layout.space, w->undisturbed) = &exit->is_disturbed;
}

static void allow_vote(sweeper *w, strand *s, const mask_event *exit)
{
    lane_add_step(&w->layout, s, exit->live)->disturbed_flag = &exit->is_disturbed;
    require_undisturbed(w, exit);
    w->asks_others = true;
}

static void branch_as_the_wave(sweeper *w, strand *s, const mask_event *exit)
{
    if (exit->kind == EVENT_BRANCH || exit->kind == EVENT_SCC_VOTE)
        lane_tell_lifter(&w->layout, s, exit->live);
    else
        allow_vote(w, s, exit);
    strand *taken = lane_copy_strand(&w->layout, s, exit->live);
    lane_branch(w, taken, s, exit, LIFT_EXIT_BRANCH);
    lane_send(w, taken, w->layout.at->next[0]);
    lane_send(w, s, w->layout.at->next[1]);
}

static void assume(sweeper *w, strand *s, const mask_event *exit, bdd bit)
{
    bool was_open =
        registers_have(&exit->live, GCN_EXEC_LO) && !lane_is_decided(s->bits.of[GCN_EXEC_LO]);
    lane_assume(&w->layout.namer, &s->bits, exit->live, bit);
    if (was_open && lane_is_decided(s->bits.of[GCN_EXEC_LO]))
        registers_add(&s->untold, GCN_EXEC_LO);
}

/* ACO copies masks on the way that only a wave with no lane on takes. */
static void copy_masks_on_own_way(sweeper *w, strand *s, const mask_event *exit, uint32_t meeting)
{
    uint32_t own = w->layout.at->next[!exit->way_on];
    const event_block *block = &w->events.blocks[own];
    if (own == meeting || block->traits & (IS_WORK | HAS_VECTOR) ||
        block->exit->kind != EVENT_GO_ON || ir_block_at(w->events.wave, own)->next[0] != meeting)
        return;
    for (const mask_event *event = block->first; event != block->exit; event++)
        lane_run_event(w, s, event);
}

/* The masks in which the lifter has the bit that the lane has after the detour. */
static register_set find_kept(sweeper *w, strand *s, const mask_event *exit, const detour *way)
{
    register_set kept = way->changed;
    if (way->bits) {
        lane_forget_bits(&s->bits, registers_without(kept, exit->live));
        copy_masks_on_own_way(w, s, exit, way->meeting);
        kept = registers_without(kept, lane_find_differences(way->bits, &s->bits, kept));
        REGISTERS_FOR_EACH (way->changed, mask) {
            if ((s->bits.of[mask] = way->bits->of[mask]) == LANE_UNKNOWN)
                kept = registers_without(kept, registers_from(mask, 1));
        }
    }
    register_set untold = registers_as_masks(s->untold, w->layout.wave_size);
    return registers_without(kept, registers_without(untold, s->kept));
}

static void take_detour(sweeper *w, strand *s, const mask_event *exit, const detour *way)
{
    register_set kept = find_kept(w, s, exit, way);
    lane_hide_writes(&w->layout, s, way->written);
    registers_add(&s->untold, GCN_NULL);
    s->kept = registers_or(s->kept, kept);
    if (!lane_is_relieved(w, s))
        lane_note_leap(w, s, way->meeting, way->traits);
    lane_send(w, s, way->meeting);
}

/* Returns false if there is no detour, so that the lanes must agree. */
static bool branch_on_own_bit(sweeper *w, strand *off, const mask_event *exit)
{
    lane_layout *l = &w->layout;
    bdd bit = lane_name_bit(&l->namer, &off->bits, exit->x);
    lane_tell_lifter(l, off, exit->live);
    strand *on = lane_copy_strand(l, off, exit->live);
    assume(w, off, exit, bdd_not(bit));
    detour way = lane_follow_detour(w->detours, w->index, &off->bits);
    if (!way.meeting && exit->kind != EVENT_EXEC_VOTE) {
        lane_drop_strands(l, off);
        branch_as_the_wave(w, on, exit);
        return false;
    }
    if (!way.meeting)
        allow_vote(w, on, exit);
    lane_branch(w, on, off, exit, way.meeting ? LIFT_EXIT_OWN_BIT : LIFT_EXIT_AGREED);
    assume(w, on, exit, bit);
    lane_send(w, on, l->at->next[exit->way_on]);
    if (!way.meeting) {
        lane_send(w, off, l->at->next[!exit->way_on]);
        return false;
    }
    off->relieved_at = lane_is_relieved(w, off) ? off->relieved_at : w->index + 1;
    take_detour(w, off, exit, &way);
    return true;
}

static bool may_go_apart(sweeper *w, strand *off, const strand *list)
{
    uint32_t unskippable = lane_find_unskippable(w, off, list) & w->events.traits;
    return !unskippable ||
           !(lane_follow_detour(w->detours, w->index, &off->bits).traits & unskippable);
}

/* The strands that know which way they go stay apart. */
static strand *gather_for_vote(sweeper *w, strand *list, const mask_event *exit)
{
    if (!list->next || exit->kind != EVENT_EXEC_VOTE ||
        (lane_has_several_on(list) && !lane_leaves_loop(w->events.wave, w->layout.at)))
        return lane_gather(w, list, exit->live);
    bool keeps_order = false;
    for (strand *s = list; s; s = s->next) {
        s->is_chosen = s->bits.of[GCN_EXEC_LO] == BDD_FALSE && !may_go_apart(w, s, list);
        keeps_order |= s->is_chosen;
    }
    for (strand *s = list; s; s = s->next) {
        bdd bit = s->bits.of[GCN_EXEC_LO];
        s->is_chosen |= keeps_order ? bit != BDD_FALSE : !lane_is_decided(bit);
    }
    strand *chosen = lane_take_chosen(&list);
    if (chosen)
        lane_push(&list, chosen->next ? lane_join_strands(&w->layout, chosen, exit->live) : chosen);
    return list;
}

/* Whether a branch of the whole wave parted them in this round, so that one has no lanes. */
static bool exclude_each_other(const sweeper *w, const strand *x, const strand *y)
{
    uint32_t index = lane_where_they_forked(&w->layout, x, y);
    if (index == IR_NO_BLOCK)
        return false;
    const lane_block *block = &w->layout.blocks.items[index];
    return block->plan.exit != LIFT_EXIT_OWN_BIT &&
           (block->loop == IR_NO_BLOCK || ir_loop_holds(w->events.wave, block->loop, w->index));
}

/* LLVM notes in a mask which way a uniform branch went, and then votes on it. */
static bool each_knows_the_result(const sweeper *w, const strand *list, const mask_event *exit)
{
    if (!list->next || exit->kind != EVENT_VCC_VOTE)
        return false;
    for (const strand *s = list; s; s = s->next) {
        if (!lane_is_decided(s->bits.of[exit->x]))
            return false;
        for (const strand *other = s->next; other; other = other->next)
            if (other->bits.of[exit->x] != s->bits.of[exit->x] && !exclude_each_other(w, s, other))
                return false;
    }
    return true;
}

static void follow_known_result(sweeper *w, strand *list, const mask_event *exit)
{
    require_undisturbed(w, exit);
    for (strand *next = NULL; list; list = next) {
        next = list->next;
        lane_send(w, list,
                  w->layout.at->next[list->bits.of[exit->x] ? exit->way_on : !exit->way_on]);
    }
}

/* Returns false if a strand can neither take a detour nor be sure that all are with it. */
static bool run_vote(sweeper *w, strand *list, const mask_event *exit)
{
    if (each_knows_the_result(w, list, exit)) {
        follow_known_result(w, list, exit);
        return true;
    }
    list = gather_for_vote(w, list, exit);
    /* Round a read of the quad, it is the quad that must agree, which only the proof knows of. */
    bool may_agree = !list->next && (exit->kind != EVENT_EXEC_VOTE ||
                                     !(w->events.traits & (READS_QUAD | EXPORTS)));
    bool is_sound = true;
    for (strand *s = list, *next = NULL; s && is_sound; s = next) {
        next = s->next;
        s->next = NULL;
        bdd bit = s->bits.of[exit->x];
        detour way = {0};
        if (bit == BDD_TRUE)
            lane_send(w, s, w->layout.at->next[exit->way_on]);
        else if (bit != BDD_FALSE)
            is_sound = branch_on_own_bit(w, lane_gather(w, s, exit->live), exit) || may_agree;
        else if ((way = lane_follow_detour(w->detours, w->index, &s->bits)).meeting)
            take_detour(w, s, exit, &way);
        else if (may_agree)
            branch_as_the_wave(w, lane_gather(w, s, exit->live), exit);
        else
            is_sound = false;
    }
    return is_sound;
}

bool lane_run_exit(sweeper *w, strand *list, const mask_event *exit)
{
    if (w->ahead && !list->next && lane_is_discard(w, list, exit))
        return lane_run_discard(w, lane_gather(w, list, exit->live), exit);
    if (w->ahead && exit->kind != EVENT_GO_ON && lane_leaves_idle_off(w, list, exit->live))
        return false;
    if (exit->kind >= EVENT_SCC_VOTE)
        return run_vote(w, list, exit);
    if (exit->kind != EVENT_GO_ON) {
        branch_as_the_wave(w, lane_gather(w, list, exit->live), exit);
        return true;
    }
    for (strand *next = NULL; list; list = next) {
        next = list->next;
        lane_send(w, list, w->layout.at->next[0]);
    }
    return true;
}
