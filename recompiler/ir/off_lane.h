/* Follows a lane that is off through code that the wave runs for the sake of other lanes.
 *
 * At a branch on ANY(bit), a lane whose bit is false goes wherever the wave goes. In the per-lane
 * form it takes the false edge at once. This runs both ways symbolically until they meet, and
 * checks that neither has an effect. A value that may differ where they meet is no failure yet,
 * but a claim that the lane doesn't need it.
 *
 * A round of a waterfall loop that serves other lanes is such a detour too. It must bring the lane
 * back to the loop's header as it was. */
#ifndef GCNSPV_IR_OFF_LANE_H
#define GCNSPV_IR_OFF_LANE_H

#include "recompiler/ir/facts.h"

/* A value, for the lanes in `lanes`, that the proof of one branch depends on. */
typedef struct ir_claim {
    ir_ref value;
    bdd lanes;
    uint32_t block;  /* of the branch */
    bool after_loop; /* it is only about the uses outside the value's loop */
    ir_ref read;     /* the READ_FIRST, if the proof is a waterfall's and not the branch's */
} ir_claim;

typedef LIST(ir_claim) ir_claim_list;

typedef struct ir_off_lanes {
    ir_claim_list unneeded; /* these may differ, so no lane may need them */
    ir_claim_list trusted;  /* the proofs used the facts about these, so they are needed */
    bool *is_unproved;      /* by block: its branch on ANY */
    /* A lane that is only carried along may be on here, and so count in the wave's answer. */
    bool *branch_is_disturbed; /* by block */
    bool *is_disturbed;        /* by value: an ANY or a READ_FIRST */
    bool *is_waterfall; /* by value: a READ_FIRST that the lane may answer with its own value */
    /* Where a lane that was never launched may have an effect, or GCNSPV_NO_OFFSET. */
    uint32_t unlaunched_effect;
} ir_off_lanes;

void ir_follow_off_lanes(workspace *space, ir_facts *facts, ir_off_lanes *result);

#endif
