/* Where the lanes of a wave go with one offset. */
#ifndef GCNSPV_IR_FOOTPRINT_H
#define GCNSPV_IR_FOOTPRINT_H

#include "recompiler/ir/conditions.h"

enum { IR_MAX_FIXED_TERMS = 4, IR_ALL_AXES = 7 };

/* Within this, no sum of two offsets wraps. */
#define IR_NEAR ((int64_t)1 << 30)

typedef struct ir_term {
    ir_ref value;
    uint32_t factor; /* signed */
} ir_term;

/* The offset is constant + stride * the lane's place + the fixed terms + a multiple of period +
 * at most spread. That sum is taken not to overflow, with each value read as signed. */
typedef struct ir_footprint {
    int64_t first; /* signed bounds of the offset, or far from any if it has none */
    int64_t last;
    int64_t likely_first; /* if no index is negative */
    uint32_t constant;
    int32_t stride;
    uint32_t spread;
    uint32_t period;       /* 0 for none */
    uint32_t fixed_period; /* divides each fixed term */
    uint32_t places;       /* how many the lanes of a wave have, in a row */
    uint8_t axes;          /* of the local id: those that the place stands for */
    uint8_t fixed_count;
    uint32_t wave_factor;              /* as a fixed term, of the wave's index */
    ir_term fixed[IR_MAX_FIXED_TERMS]; /* the same in every lane, at all times */
} ir_footprint;

/* Of the sum of a few terms. */
void ir_find_footprint(const ir_conditions *where, const uint32_t group_size[3],
                       const ir_term *terms, uint32_t count, ir_footprint *found);

/* The axes of the local id on which all the lanes that come there have 0. */
uint32_t ir_zero_axes(const ir_conditions *where, const uint32_t group_size[3]);

#endif
