#ifndef GCNSPV_IR_PHIS_H
#define GCNSPV_IR_PHIS_H

#include "recompiler/ir/ir.h"

/* The one value that a complete phi merges, besides itself, or IR_NONE if it merges several. */
ir_ref ir_only_phi_operand(const ir_function *fn, ir_ref phi);

/* Replaces each of these phis that is trivial, and then those of them that this makes trivial.
 * Returns whether there was one. */
bool ir_remove_trivial_phis(workspace *space, ir_function *fn, const word_list *phis);

#endif
