/* Finds, from the guest's code, the blocks that one lane goes through and what its bit of each mask
 * is there. Lifted along those, a shader is per-lane at once: see docs/waves.md.
 *
 *   events.c    what each of the wave's blocks does to lane masks, with counts.c and live_masks.c
 *   bits.c      what is known of one lane's bits
 *   detours.c   where a lane that is off gets to, whichever way the wave goes
 *   strands.c   the lane's blocks, and what the lifter is told in them
 *   sweep.c     takes the lane through the wave's blocks, with the files that sweeper.h names
 *   steps.c     lifts what that laid out, with parting.c */
#ifndef GCNSPV_LIFT_LANE_FLOW_LANE_FLOW_H
#define GCNSPV_LIFT_LANE_FLOW_LANE_FLOW_H

#include "recompiler/lift/graph.h"
#include "recompiler/lift/register_set.h"

/* News of registers whose instructions the lane has not run, and then instructions that it runs. */
struct lift_step {
    register_set stale;    /* nothing is known of these registers. GCN_NULL stands for SCC */
    register_set known[2]; /* the masks in which the lane's bit is off, and on */
    register_set kept;     /* the masks in which only other lanes' bits may have changed */
    uint32_t first_inst;
    uint32_t inst_count;
    uint32_t next;    /* in its block, or 0 */
    bool opens_count; /* it is the first of a row that is in a count */
    bool is_in_count; /* it counts lanes, or reads others */
    bool is_passed;   /* of such a row: some lanes may be on a detour */
    bool may_vote;    /* it asks whether any lane is on, and none on a detour is */
    /* Of a step with no instructions: see idle_pixels.c. */
    uint8_t parting_mask; /* it is off in idle pixels */
    uint8_t discard;      /* an ir_discard for those, or 0 for none */
    bool parts;           /* they don't matter from here on */
    /* Later detours may yet change `is_passed` and `may_vote`, so the sweep only notes where they
     * are found. */
    const bool *passed_flag;
    const bool *disturbed_flag;
};

/* Replaces the wave's blocks with a lane's, whose steps are in the lasting arena. Returns false,
 * having changed nothing, where that is not possible or gains nothing. */
bool lift_find_lane_flow(workspace *space, const shader_info *shader, const guest_code *code,
                         lift_graph *graph);

#endif
