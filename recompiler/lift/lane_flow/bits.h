/* What is known of one lane's bit in each mask, as a function of bits that are not known. Only the
 * live masks have a meaning. */
#ifndef GCNSPV_LIFT_LANE_FLOW_BITS_H
#define GCNSPV_LIFT_LANE_FLOW_BITS_H

#include "recompiler/ir/bdd.h"
#include "recompiler/lift/lane_flow/events.h"

/* A bit that has no name yet, and so is not even known to equal itself. */
#define LANE_UNKNOWN BDD_TOO_LARGE

/* A bit that takes more steps than this is data, and is not worth knowing. */
enum { LANE_BIT_BUDGET = 8 };

typedef struct lane_bits {
    bdd of[MASK_OF_ALL + 1];
} lane_bits;

typedef struct bit_namer {
    bdd_store store;
    uint32_t count;
    bdd live; /* whether a pixel is no helper, or true where that is taken for granted */
} bit_namer;

static inline bool lane_is_decided(bdd bit)
{
    return bit <= BDD_TRUE;
}

static inline bdd lane_new_bit(bit_namer *namer)
{
    return bdd_variable(&namer->store, ++namer->count);
}

static inline bdd lane_name_bit(bit_namer *namer, lane_bits *bits, uint32_t mask)
{
    return bits->of[mask] != LANE_UNKNOWN ? bits->of[mask] : (bits->of[mask] = lane_new_bit(namer));
}

static inline void lane_copy_bits(lane_bits *to, const lane_bits *from, register_set masks)
{
    REGISTERS_FOR_EACH (masks, mask) {
        to->of[mask] = from->of[mask];
    }
}

static inline register_set lane_find_differences(const lane_bits *x, const lane_bits *y,
                                                 register_set masks)
{
    register_set differing = {{0}};
    REGISTERS_FOR_EACH (masks, mask) {
        if (x->of[mask] != y->of[mask])
            registers_add(&differing, mask);
    }
    return differing;
}

/* For memory that has held none. */
static inline void lane_init_bits(lane_bits *bits)
{
    bits->of[MASK_OF_NONE] = BDD_FALSE;
    bits->of[MASK_OF_ALL] = BDD_TRUE;
}

void lane_forget_bits(lane_bits *bits, register_set masks);

/* For a move or logic. Returns the bit that it computes. */
bdd lane_apply_logic(bit_namer *namer, lane_bits *bits, const mask_event *event);
void lane_apply_run(bit_namer *namer, lane_bits *bits, const mask_event *run);

/* Notes that `bit` is true. */
void lane_assume(bit_namer *namer, lane_bits *bits, register_set live, bdd bit);

/* Keeps what holds in both. Masks that are equal or opposite in both stay so. */
void lane_join_bits(bit_namer *namer, lane_bits *bits, const lane_bits *other, register_set masks);

#endif
