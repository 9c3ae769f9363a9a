/* A function as it is stored: most values in a fifth of their size.
 *
 * The parts are the promises, the blocks, the pool, the leaves, the shapes, the values and the
 * extra words. Leaves are numbered first, and then the values of each block in turn. A block's
 * `first` says how many values it has, and its `last` how many are phis and the copies among them.
 * Its phis' operands follow its predecessors in the pool, so that phis can share a shape. */
#ifndef GCNSPV_STORED_FUNCTION_RECORD_H
#define GCNSPV_STORED_FUNCTION_RECORD_H

#include "recompiler/api/objects.h"
#include "recompiler/stored/records.h"

/* The booleans that say what is known of a function. */
#define PROMISES offsetof(ir_function, compact)
#define PROMISE_COUNT (offsetof(ir_function, hides_absent_lanes) + 1 - PROMISES)

/* An instruction's fields before its operands. */
typedef uint64_t stored_head;

_Static_assert(sizeof(stored_head) == offsetof(ir_inst, arg) && sizeof(ir_inst) == 40,
               "a new field of ir_inst belongs in a stored_value or a stored_shape");

/* What many values share, so that thawing asks the operation's rules only once for them all. */
typedef struct stored_shape {
    stored_head head;
    uint32_t max;
    uint8_t types[IR_MAX_OPERANDS]; /* of the operands */
} stored_shape;

/* A block's fields before its analysis, which thawing makes again. */
typedef struct stored_block {
    uint32_t words[offsetof(ir_block, unused) / sizeof(uint32_t)];
} stored_block;

typedef struct stored_leaf {
    stored_head head;
    uint32_t bits[2];
    uint32_t max;
    uint32_t origin;
} stored_leaf;

/* One mask makes the first two operands of an ir_inst from it. */
typedef struct stored_value {
    uint16_t first;
    uint16_t shape; /* where it starts, in bytes */
    uint16_t second;
    uint16_t origin; /* in words */
} stored_value;

/* A value that doesn't fit has the shape LONG_VALUE, and takes four extra words: its shape, its
 * origin and two operands. A third and a fourth operand each take one. Blocks take their extra
 * words in a preorder of the dominator tree. */
enum { LONG_VALUE = UINT16_MAX / sizeof(stored_shape) };

typedef struct stored_function {
    ir_function frame; /* it has counts of instructions and blocks, and not their arrays */
    const stored_block *blocks;
    const stored_leaf *leaves;
    const stored_shape *shapes;
    const stored_value *values;
    const uint32_t *extra_words;
    uint32_t leaf_count;
    uint32_t shape_count;
    uint32_t value_count;
    uint32_t extra_count;
} stored_function;

/* Writes only what is live. */
void write_function(writer *w, const ir_function *fn);

/* What is read points into the parts, and is not checked yet. */
void read_function(workspace *space, stored_bytes *parts, uint32_t wave_size, stored_function *out);

/* Fills the instructions and blocks of program->fn, a copy of the frame, and checks the whole. */
void thaw_function(workspace *space, const stored_function *stored, gcnspv_program *program);

#endif
