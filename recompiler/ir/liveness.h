#ifndef GCNSPV_IR_LIVENESS_H
#define GCNSPV_IR_LIVENESS_H

#include "recompiler/ir/ir.h"

/* A walk from the effects and branches to all that they use. Counting uses would not do: a dead
 * cycle through a phi uses itself. */
typedef struct ir_liveness {
    const ir_function *fn;
    bool *live; /* by value */
    ir_ref *pending;
    uint32_t pending_count;
    uint32_t capacity;
} ir_liveness;

/* Starts a walk with the roots pending. */
void ir_liveness_begin(workspace *space, const ir_function *fn, ir_liveness *walk);

/* For a walk during which the function gains instructions. */
void ir_liveness_make_room(workspace *space, ir_liveness *walk);

static inline void ir_mark_live(ir_liveness *walk, ir_ref ref)
{
    if (!walk->live[ref]) {
        walk->live[ref] = true;
        walk->pending[walk->pending_count++] = ref;
    }
}

static inline void ir_mark_operands_live(ir_liveness *walk, ir_inst *inst)
{
    uint32_t count = 0;
    const ir_ref *operands = ir_operands(walk->fn, inst, &count);
    for (uint32_t i = 0; i < count; i++)
        ir_mark_live(walk, operands[i]);
}

/* The whole walk. The answer, by value, is in the scratch arena. */
const bool *ir_find_live(workspace *space, const ir_function *fn);

#endif
