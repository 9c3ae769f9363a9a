/* A *notable* value does more than compute or move bits: it asks other lanes, belongs to a stage,
 * is an address, or touches memory. Few are, and many passes look for nothing else. */
#ifndef GCNSPV_IR_NOTABLE_H
#define GCNSPV_IR_NOTABLE_H

#include "recompiler/ir/ir.h"

/* In the order of the array, dead ones too, and perhaps some that have been redefined since. The
 * list is the function's own or in the scratch arena. */
word_list ir_list_notable(workspace *space, const ir_function *fn);

/* Likewise, and the function keeps the list, to which the builder and ir_insert add. */
word_list ir_keep_notable(workspace *space, ir_function *fn);

/* Has an empty function keep its list from the start, which spares the search. */
void ir_begin_notable(workspace *space, ir_function *fn, uint32_t room);

/* A list in which the accesses to memory and the barriers come in flow order, among others. */
word_list ir_list_accesses(workspace *space, const ir_function *fn);

#endif
