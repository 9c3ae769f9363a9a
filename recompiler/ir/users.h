/* The users of a few values, which a function keeps no lists of. */
#ifndef GCNSPV_IR_USERS_H
#define GCNSPV_IR_USERS_H

#include "recompiler/ir/ir.h"

/* Both take values in the order of the array, of a function that passes ir_validate_sweep_order.
 * They cost nothing for what comes before the first. */

/* ir_forward_copies, for these alone. */
void ir_forward_listed_copies(workspace *space, ir_function *fn, const word_list *copies);

/* True only if no effect or branch depends on any of them. */
bool ir_are_plainly_dead(workspace *space, const ir_function *fn, const word_list *values);

#endif
