/* What the parts of the sweep share. Strands come in lists. */
#ifndef GCNSPV_LIFT_LANE_FLOW_SWEEPER_H
#define GCNSPV_LIFT_LANE_FLOW_SWEEPER_H

#include "recompiler/lift/lane_flow/detours.h"
#include "recompiler/lift/lane_flow/strands.h"

/* Of the detours by strands that were not relieved: the last start, and the last meeting. */
typedef struct leaps {
    uint32_t last;
    uint32_t end;
} leaps;

typedef struct leap {
    access_times past;
    uint32_t meeting;
    uint32_t traits; /* of what it skips */
} leap;

typedef struct open_loop {
    strand *start; /* a copy of the strand in the header, or NULL if the loop is not reached */
    uint32_t step_count;
    uint32_t undisturbed_count;
    leaps leaps;
    strand *returning;
    strand *leaving;
    register_set varying;
} open_loop;

typedef struct sweeper {
    lane_layout layout;
    shader_events events;
    detour_finder *detours;
    strand **arrivals; /* by the wave's block, and for the end */
    open_loop *loops;  /* by header */
    uint32_t index;    /* of the wave's block */
    const bool *is_passed;
    bool asks_others;
    LIST(const bool *) undisturbed; /* the flags of votes that must stay so */
    leaps leaps;
    LIST(leap) new_leaps;
    uint64_t *awaited; /* a bit for each block that has arrivals */
    int64_t comparisons_left;
    /* By event: the traits of all that may follow, and its own. NULL if no pixel can be idle. */
    uint32_t *ahead;
    bdd exec_not_parted; /* the latest that was tried */
    bool has_several_ends;
} sweeper;

/* The target of a strand of idle pixels, until it has left all loops. */
#define LANE_ENDS_IDLE IR_NO_BLOCK

static inline void lane_push(strand **list, strand *s)
{
    s->next = *list;
    *list = s;
}

static inline void lane_send_within(const sweeper *w, uint32_t loop, strand *s, uint32_t target)
{
    s->target = target;
    if (loop != IR_NO_BLOCK && target == loop) {
        lane_push(&w->loops[loop].returning, s);
    } else if (loop != IR_NO_BLOCK && !ir_loop_holds(w->events.wave, loop, target)) {
        lane_push(&w->loops[loop].leaving, s);
    } else {
        lane_push(&w->arrivals[target], s);
        w->awaited[target / 64] |= (uint64_t)1 << target % 64;
    }
}

static inline void lane_send(const sweeper *w, strand *s, uint32_t target)
{
    lane_send_within(w, w->layout.at->loop, s, min_u32(target, w->events.wave->blocks.count));
}

/* ---- lists.c ---- */

/* Leaves one strand, in no block of a loop that has ended. */
strand *lane_gather(sweeper *w, strand *list, register_set live);

/* Takes the strands that are chosen out of a list. */
strand *lane_take_chosen(strand **list);

/* Code that several ways lead into, while others go round it, is no nest of selections. */
bool lane_has_several_on(const strand *list);

/* ---- order.c ---- */

/* Whether another strand, which has made the same accesses, may still come to this block. */
bool lane_is_relieved(const sweeper *w, const strand *s);

/* The traits that a strand which is off may not skip, while the list goes through them. */
uint32_t lane_find_unskippable(const sweeper *w, const strand *off, const strand *list);

/* For a strand that is not relieved, and skips code with those traits. */
void lane_note_leap(sweeper *w, const strand *s, uint32_t meeting, uint32_t traits);

/* Compares the new leaps with the strands that wait in the code which they skip. */
bool lane_leaps_keep_order(sweeper *w);

/* A strand that leaves may have gone round before, and one that goes round relieves none outside.
 */
void lane_count_rounds(sweeper *w, strand *leaving, uint32_t header);

/* ---- bodies.c ---- */

void lane_run_event(sweeper *w, strand *s, const mask_event *event);

/* All but the exit. Returns the strands that come to that. */
strand *lane_run_events(sweeper *w, strand *list, const event_block *block);

/* ---- exits.c ---- */

/* Ends the block in a branch, as lane_fork does. */
void lane_branch(const sweeper *w, strand *taken, strand *other, const mask_event *exit,
                 lift_exit kind);

/* Sends the strands on. Returns false if one has no way of its own. */
bool lane_run_exit(sweeper *w, strand *list, const mask_event *exit);

/* ---- idle_pixels.c ---- */

void lane_look_ahead(sweeper *w);

/* For strands that are about to run the event. */
void lane_part_if_due(sweeper *w, strand *list, const mask_event *event);

/* Whether the block's exit ends a wave that has no pixel left. */
bool lane_is_discard(sweeper *w, strand *s, const mask_event *exit);

/* For such an exit. Returns false if the lane can't follow it. */
bool lane_run_discard(sweeper *w, strand *s, const mask_event *exit);

/* Such a strand returns, once it has left `loop` and those around. */
void lane_end_idle(sweeper *w, strand *s, uint32_t loop);

/* What only the others write would be a select at each join, which only the proof removes. */
bool lane_leaves_idle_off(sweeper *w, const strand *list, register_set live);

/* ---- loops.c ---- */

void lane_enter_loop(sweeper *w, strand *s);

/* Returns the strand in the header. */
strand *lane_begin_round(sweeper *w);

/* Returns false if the loop must be laid out again. */
bool lane_close_loop(sweeper *w, uint32_t header);

#endif
