/* The shader's blocks and edges, which are laid out before anything is lifted into them. */
#ifndef GCNSPV_LIFT_GRAPH_H
#define GCNSPV_LIFT_GRAPH_H

#include "recompiler/lift/lift.h"

/* What a block does after its body. The first four lift the instruction that follows it. */
typedef enum lift_exit {
    LIFT_EXIT_BRANCH = 1,
    LIFT_EXIT_CALL,
    LIFT_EXIT_INDIRECT,   /* `value` is the lift_jump. Tests for its first target, if it branches */
    LIFT_EXIT_SKIP_TEST,  /* branches if VSKIP is set */
    LIFT_EXIT_JUMP_TEST,  /* branches if the latest indirect jump goes to offset `value` */
    LIFT_EXIT_END,        /* of the shader, with its exports */
    LIFT_EXIT_TO_MEETING, /* at an uneven barrier. `value` names the place to go on from */
    LIFT_EXIT_MEETING,    /* branches if all waves have ended */
    LIFT_EXIT_RESUME_TEST, /* branches if the wave goes on from the place that `value` names */
    LIFT_EXIT_RESUMED,     /* the wave does go on from there */
    LIFT_EXIT_OWN_BIT,     /* branches if the lane's bit of the mask `value` is on */
    LIFT_EXIT_AGREED,      /* likewise, but all lanes must have the same */
} lift_exit;

struct lift_block {
    uint32_t first_inst;
    uint32_t inst_count;
    uint32_t exit; /* a lift_exit, or 0 for one that only goes on */
    uint32_t value;
    uint32_t first_step; /* of a lane's block, which has steps for a body; or 0 */
};

#endif
