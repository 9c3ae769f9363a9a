/* What the structurizer needs done before and after it reshapes the graph. */
#ifndef GCNSPV_IR_PASSES_STRUCTURE_VALUES_H
#define GCNSPV_IR_PASSES_STRUCTURE_VALUES_H

#include "recompiler/ir/ir.h"

/* Leaves no COPY in any block, so that each block's phis come first. */
void ir_unlink_copies(ir_function *fn);

/* Fills fn->order: each construct's blocks, then its continue block, then its merge. */
void ir_order_structured_blocks(workspace *space, ir_function *fn);

/* A merge that several targets share may leave a definition no longer dominating its uses. This
 * passes such values through variables. It renumbers the blocks. */
void ir_carry_values_in_variables(workspace *space, ir_function *fn);

#endif
