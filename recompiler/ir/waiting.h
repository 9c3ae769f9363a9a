/* Finds the loops that go round until memory changes. */
#ifndef GCNSPV_IR_WAITING_H
#define GCNSPV_IR_WAITING_H

#include "recompiler/ir/ir.h"

/* The first access of each kind that decides whether its loop is left, or IR_NONE. */
typedef struct ir_memory_loops {
    ir_ref any;
    ir_ref waiting; /* its loop may end only if another wave runs */
} ir_memory_loops;

/* Needs flow order, and guest memory that is not yet lowered. */
ir_memory_loops ir_find_memory_loops(workspace *space, const ir_function *fn);

#endif
