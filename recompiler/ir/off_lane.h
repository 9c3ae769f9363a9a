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

/* A place where lanes may part: a block's branch on ANY, or with `value` an ANY or a READ_FIRST. */
typedef struct ir_parting {
    uint32_t block;
    ir_ref value;
} ir_parting;

/* A value, for the lanes in `lanes`, that the proof of one detour depends on. */
typedef struct ir_claim {
    ir_ref value;
    bdd lanes;
    bool after_loop; /* it is only about the uses outside the value's loop */
    ir_parting detour;
} ir_claim;

/* A lane on this detour may be on at `at`, and so count in the wave's answer there. */
typedef struct ir_disturbance {
    ir_parting detour; /* its block is IR_NO_BLOCK for the lanes that were never launched */
    ir_parting at;
} ir_disturbance;

typedef LIST(ir_claim) ir_claim_list;

/* What a proof that failed has shown, for a more costly one. */
typedef struct ir_proof_hints {
    bool *is_hard;  /* by block: its branch on ANY was not proved */
    bool *is_stale; /* by value: it may differ after a detour, and something needed it */
} ir_proof_hints;

typedef struct ir_off_lanes {
    const ir_proof_hints *hints; /* or NULL */
    ir_claim_list unneeded;      /* these may differ, so no lane may need them */
    ir_claim_list trusted;       /* the proofs used the facts about these, so they are needed */
    LIST(ir_disturbance) disturbances;
    bool *is_unproved;  /* by block: its branch on ANY */
    bool *is_waterfall; /* by value: a READ_FIRST that the lane may answer with its own value */
    /* Where a lane that was never launched may have an effect, or GCNSPV_NO_OFFSET. */
    uint32_t unlaunched_effect;
} ir_off_lanes;

void ir_follow_off_lanes(workspace *space, ir_facts *facts, const ir_proof_hints *hints,
                         ir_off_lanes *result);

#endif
