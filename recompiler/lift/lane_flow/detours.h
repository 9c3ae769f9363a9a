/* Where a lane's bit is off at a vote, the wave may go either way. That is a *detour* if, on all
 * ways until they meet, the lane is off at every vector instruction and nothing waits for it or
 * reads it. The lane may then go straight to that meeting, but can't know what was written on the
 * way. */
#ifndef GCNSPV_LIFT_LANE_FLOW_DETOURS_H
#define GCNSPV_LIFT_LANE_FLOW_DETOURS_H

#include "recompiler/lift/lane_flow/bits.h"

typedef struct detour {
    register_set written;
    register_set changed;  /* the masks among those that are live at the meeting */
    const lane_bits *bits; /* there, until the next is followed. NULL if all are as they were */
    uint32_t meeting;      /* a later block, or their count for the shader's end. 0 is no detour */
    uint32_t traits;
} detour;

typedef struct detour_finder detour_finder;

detour_finder *lane_begin_detours(workspace *space, shader_events *events, bit_namer *namer);

/* From the block's vote. It only names the `bits` that have no name. */
detour lane_follow_detour(detour_finder *f, uint32_t block, lane_bits *bits);

/* Whether a lane that starts off stays so. */
bool lane_follow_unlaunched(detour_finder *f);

typedef struct idle_lanes {
    bdd lanes;
    uint32_t only_off; /* the traits of the runs in which they must be off */
    bool leave;        /* so they may be no first lane either, and may disturb votes */
} idle_lanes;

/* From the block's event to the shader's end, whichever way the wave goes. */
bool lane_follow_idle(detour_finder *f, uint32_t block, const mask_event *from,
                      const lane_bits *bits, idle_lanes idle);

#endif
