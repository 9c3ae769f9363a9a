/* Which lanes are sure to agree on each value, and to reach each block together. */
#ifndef GCNSPV_IR_UNIFORMITY_H
#define GCNSPV_IR_UNIFORMITY_H

#include "recompiler/ir/ir.h"

/* Among the lanes that compute it in the same round of each loop, how a value may vary. The
 * wider of two is their OR. */
typedef enum ir_spread { IR_SAME_IN_GROUP = 0, IR_SAME_IN_WAVE = 1, IR_VARIES = 3 } ir_spread;

typedef struct ir_block_spread {
    uint8_t control; /* of whether the block is reached */
    uint8_t rounds;  /* of a header: of the round in which its loop is left */
    uint8_t branch;  /* of its condition, as far as the above reflect it */
} ir_block_spread;

typedef struct ir_uniformity {
    const ir_function *fn;
    const uint32_t *private_words;
    uint8_t *values; /* ir_spread */
    ir_block_spread *blocks;
} ir_uniformity;

/* Needs flow order. The result is in the scratch arena. Once memory is lowered, `private_words` is
 * nonzero for each memory that every lane has its own of. Without it, any may be such. */
void ir_find_uniformity(workspace *space, const ir_function *fn, const uint32_t *private_words,
                        ir_uniformity *u);

/* For ir_whole_group_reaches, which fills it in as far as needed. It starts zeroed but for the
 * first two. */
typedef struct ir_group_control {
    workspace *space;
    const ir_function *fn;
    const bool *is_conditional;
    ir_uniformity all;
} ir_group_control;

/* Whether all of a workgroup's lanes get to the block together. The cost doesn't grow with the
 * depth of nesting. */
bool ir_whole_group_reaches(ir_group_control *control, uint32_t block);

/* The spread of a value as a use in `block` sees it, which may be after the value's loop. */
ir_spread ir_spread_in(const ir_uniformity *u, ir_ref value, uint32_t block);

/* In a per-lane function: whether lanes that run it together, on equal operands, get one value. */
bool ir_only_operands_vary(const ir_function *fn, const ir_inst *inst);

typedef enum ir_guess { IR_PLAINLY_SAME, IR_PLAINLY_VARIES, IR_NOT_PLAIN } ir_guess;

/* Within a wave, by a short search, which needs none of the blocks after the value's. With
 * `ignores_guards`, a lane that is off is taken to load what the others do. */
ir_guess ir_guess_spread(const ir_function *fn, ir_ref value, bool ignores_guards);

/* For a few questions about a function with the wave's control flow. It starts zeroed but for the
 * first two. */
typedef struct ir_lazy_uniformity {
    workspace *space;
    const ir_function *fn;
    uint32_t guess_count;
    ir_uniformity all; /* once short searches have not been enough */
} ir_lazy_uniformity;

bool ir_is_same_in_wave(ir_lazy_uniformity *u, ir_ref value);

#endif
