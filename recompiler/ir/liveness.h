#ifndef GCNSPV_IR_LIVENESS_H
#define GCNSPV_IR_LIVENESS_H

#include "recompiler/ir/ir.h"

/* A walk from the effects and branches to all that they use. Counting uses would not do: a dead
 * cycle through a phi uses itself. Its arrays are in the scratch arena. */
typedef struct ir_liveness {
    bool *live; /* by value */
    word_list leaves;
} ir_liveness;

/* For a walk that knows better than the default. */
typedef struct ir_liveness_hooks {
    /* Gives a bit for each word of an EXPORT that is needed. Where that is a VECTOR, only those
     * words are live, and the vector itself is not. */
    uint32_t (*exported_words)(void *user, const ir_inst *export);
    void *user;
} ir_liveness_hooks;

/* `hooks` may be NULL. */
ir_liveness ir_walk_live(workspace *space, const ir_function *fn, const ir_liveness_hooks *hooks);

static inline const bool *ir_find_live(workspace *space, const ir_function *fn)
{
    return ir_walk_live(space, fn, NULL).live;
}

/* By value: whether a branch or a live value has it as an operand. Without `live`, any value. */
const bool *ir_find_used(workspace *space, const ir_function *fn, const bool *live);

#endif
