#ifndef GCNSPV_IR_REBUILD_H
#define GCNSPV_IR_REBUILD_H

#include "recompiler/ir/builder.h"
#include "recompiler/ir/liveness.h"

/* Builds the value of one instruction, whose operands are already those of the new function.
 * It may change `inst`. Leaves come first, in the entry block, and arithmetic, constants,
 * vectors, their words and phis don't come at all. */
typedef ir_ref (*ir_lower_fn)(void *user, ir_builder *b, ir_inst *inst);

/* Makes a rebuild hand over arithmetic that has no imm. */
static inline void ir_mark(ir_inst *inst)
{
    inst->imm = inst->op;
    inst->op = IR_OP_MARKED;
}

/* Returns whether it was marked. */
static inline bool ir_unmark(ir_inst *inst)
{
    if (inst->op != IR_OP_MARKED)
        return false;
    inst->op = (uint8_t)inst->imm;
    inst->imm = 0;
    return true;
}

/* For a lowering that looks into the old function. */
typedef struct ir_rebuild_view {
    const ir_liveness *liveness; /* NULL, or else its own choice of what is live */
    ir_ref current;              /* the old value that it is given */
    const ir_ref *map; /* from the old values before that, if they are live, to the new ones */
} ir_rebuild_view;

ir_function *ir_rebuild_in_view(workspace *space, const ir_function *old, ir_lower_fn lower,
                                void *user, ir_rebuild_view *view, bool *unfinished);

/* Copies what is live and reachable through the builder, into a compact function in flow order.
 * That propagates constants and copies, applies the rules and numbers values. On the way it drops
 * dead edges and empty blocks, and turns a branch that skips nothing into selects. `lower` may be
 * NULL. `unfinished` says whether another rebuild would simplify the flow or the phis further. */
static inline ir_function *ir_rebuild(workspace *space, const ir_function *old, ir_lower_fn lower,
                                      void *user, bool *unfinished)
{
    ir_rebuild_view view = {.liveness = NULL};
    return ir_rebuild_in_view(space, old, lower, user, &view, unfinished);
}

#endif
