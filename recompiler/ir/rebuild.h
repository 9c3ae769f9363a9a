#ifndef GCNSPV_IR_REBUILD_H
#define GCNSPV_IR_REBUILD_H

#include "recompiler/ir/builder.h"

/* Builds the value of one instruction, whose operands are already those of the new function.
 * It may change `inst`. Leaves come first, in the entry block, and arithmetic, constants and
 * phis don't come at all. */
typedef ir_ref (*ir_lower_fn)(void *user, ir_builder *b, ir_inst *inst);

/* Copies what is live and reachable through the builder, into a compact function in flow order.
 * That propagates constants and copies, applies the rules and numbers values. On the way it drops
 * dead edges and empty blocks, and turns a branch that skips nothing into selects. `lower` may be
 * NULL. `unfinished` says whether another rebuild would simplify the flow or the phis further. */
ir_function *ir_rebuild(workspace *space, const ir_function *old, ir_lower_fn lower, void *user,
                        bool *unfinished);

#endif
