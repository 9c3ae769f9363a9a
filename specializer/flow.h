/* The analyses of a function's control flow. */
#ifndef GCNSPV_SPECIALIZER_FLOW_H
#define GCNSPV_SPECIALIZER_FLOW_H

#include "specializer/ir.h"

/* Sorts the blocks, makes stubs of the unreachable ones that a header names, drops the other
 * unreachable ones, and links the rest. A dropped block's order is SP_NO_ORDER. */
void sp_sort_blocks(sp_job *job, sp_function *function);
#define SP_NO_ORDER UINT32_MAX

/* Sets the orders and the predecessors of blocks that are sorted. */
void sp_link_blocks(sp_job *job, sp_function *function);

/* Finds each block's place among the constructs, and fails unless the flow is structured. Returns
 * how deep they nest. */
uint32_t sp_nest_blocks(sp_job *job, sp_function *function);

void sp_find_dominators(sp_function *function);

/* Sets a block's dominator and depth from its predecessors, of which a back edge is ignored. */
void sp_set_dominator(sp_block *block);

#endif
