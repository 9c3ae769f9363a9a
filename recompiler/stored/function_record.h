/* A function as it is stored: half its size, and without the fields that its order implies.
 *
 * The parts are the promises, the blocks, the pool, the leaves, the shapes, the values, and the
 * high halves of the values' indices if any needs them. Values come by block, in a preorder of the
 * dominator tree, and a block's `first` says how many it has, and its `last` how many are phis and
 * the copies among them. */
#ifndef GCNSPV_STORED_FUNCTION_RECORD_H
#define GCNSPV_STORED_FUNCTION_RECORD_H

#include "recompiler/api/objects.h"
#include "recompiler/stored/records.h"

/* The booleans that say what is known of a function. */
#define PROMISES offsetof(ir_function, compact)
#define PROMISE_COUNT (offsetof(ir_function, may_have) - PROMISES)

/* An instruction's fields before its operands. Those that share a shape have the same operand types
 * too, so thawing asks the operation's rules only once for them all. */
typedef uint64_t stored_shape;

_Static_assert(sizeof(stored_shape) == offsetof(ir_inst, arg) && sizeof(ir_inst) == 40,
               "a new field of ir_inst belongs in a stored_value or a stored_shape");

/* A block's fields before its analysis, which thawing makes again. */
typedef struct stored_block {
    uint32_t words[offsetof(ir_block, unused) / sizeof(uint32_t)];
} stored_block;

typedef struct stored_leaf {
    stored_shape shape;
    uint32_t bits[2];
    uint32_t max;
    uint32_t origin;
    uint64_t ref;
} stored_leaf;

typedef struct stored_indices {
    uint16_t arg[IR_MAX_OPERANDS];
    uint16_t ref;
    uint16_t shape;
} stored_indices;

typedef struct stored_value {
    stored_indices low;
    uint32_t max;
    uint32_t origin;
} stored_value;

_Static_assert(offsetof(ir_inst, origin) == offsetof(ir_inst, max) + sizeof(uint32_t),
               "a thaw copies the two as one");

typedef struct stored_function {
    ir_function frame; /* it has counts of instructions and blocks, and not their arrays */
    const stored_block *blocks;
    const stored_leaf *leaves;
    const stored_shape *shapes;
    const stored_value *values;
    const stored_indices *high; /* or NULL */
    uint32_t leaf_count;
    uint32_t shape_count;
    uint32_t value_count;
} stored_function;

/* Writes only what is live. */
void write_function(writer *w, const ir_function *fn);

/* What is read points into the parts, and is not checked yet. */
void read_function(workspace *space, stored_bytes *parts, uint32_t wave_size, stored_function *out);

/* Fills the instructions and blocks of program->fn, a copy of the frame, and checks the whole. */
void thaw_function(workspace *space, const stored_function *stored, gcnspv_program *program);

#endif
