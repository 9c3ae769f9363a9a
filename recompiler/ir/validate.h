#ifndef GCNSPV_IR_VALIDATE_H
#define GCNSPV_IR_VALIDATE_H

#include "recompiler/ir/ir.h"

/* What is promised of a function, beyond sound lists, edges and types. */
typedef enum ir_shape {
    IR_SHAPE_UNORDERED, /* what ir_order_blocks takes: no phis, and no value is used past a join */
    IR_SHAPE_ORDERED,   /* flow order with its analysis, and definitions dominate their uses */
    IR_SHAPE_STRUCTURED /* `order` and the merges are set, and definitions dominate their uses */
} ir_shape;

/* Fails with GCNSPV_ERROR_INTERNAL, naming the pass, the instruction and the fault. */
void ir_validate(workspace *space, const ir_function *fn, ir_shape shape, const char *after_pass);

/* Likewise, unless a sweep of the array meets each operand first, but for those of a loop's phi. */
void ir_validate_sweep_order(workspace *space, const ir_function *fn, const char *after_pass);

#endif
