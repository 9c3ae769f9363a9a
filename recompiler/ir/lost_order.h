/* The per-lane form drops the edges that no lane takes, as from an `if` to its `else`, or round a
 * waterfall loop. The wave does take them, so they may be all that orders two accesses. */
#ifndef GCNSPV_IR_LOST_ORDER_H
#define GCNSPV_IR_LOST_ORDER_H

#include "recompiler/ir/conflicts.h"

/* Origins, or GCNSPV_NO_OFFSET. */
typedef struct ir_lost_order {
    uint32_t conflict;
    uint32_t exchange; /* a conflict that seems meant to read another lane's write */
} ir_lost_order;

/* Finds those of `alone`'s conflicts that have a path with no barrier in `wave`, and none in
 * `alone`. Both need flow order. */
ir_lost_order ir_find_lost_order(workspace *space, const ir_function *wave,
                                 const ir_function *alone, const ir_conflicts *conflicts);

#endif
