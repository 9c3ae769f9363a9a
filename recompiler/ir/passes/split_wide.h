#ifndef GCNSPV_IR_PASSES_SPLIT_WIDE_H
#define GCNSPV_IR_PASSES_SPLIT_WIDE_H

#include "recompiler/ir/ir.h"

typedef struct ir_splitting {
    bool splits_integers;
    bool splits_doubles;
    bool flushes_inputs; /* that are denormal doubles */
    bool flushes_outputs;
} ir_splitting;

/* For a host without 64-bit integers or doubles. Returns the function itself if it has no such
 * arithmetic, and otherwise a new one. */
ir_function *ir_split_wide(workspace *space, ir_function *fn, const ir_splitting *what);

#endif
