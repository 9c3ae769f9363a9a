/* The immediates of the IR's guest images. The plan gives an IMAGE or a SAMPLER a route in its
 * flags, as it does a buffer's address: ROUTE_RESOURCE, ROUTE_CHOICE, or ROUTE_TABLE with the
 * entry's offset as its first operand. */
#ifndef GCNSPV_IR_GUEST_IMAGE_H
#define GCNSPV_IR_GUEST_IMAGE_H

#include "recompiler/ir/guest_memory.h"

/* The imm of a TEXEL_ADDRESS, a SAMPLE or a SAMPLE_IN_QUAD. Their coordinates and gradients are
 * the instruction's own words, since on gfx7 only the T# says what each of them is. A texel is a
 * b32x4 with a word for each channel, but for an atomic's. */
enum {
    IMAGE_DIM = 7, /* gfx10's */
    IMAGE_HAS_DIM = 1 << 3,
    IMAGE_ARRAYED = 1 << 4, /* gfx7's DA */
    IMAGE_A16 = 1 << 5,
    IMAGE_G16 = 1 << 6,
    IMAGE_D16 = 1 << 7, /* each channel has 16 bits, in the low half of its word */
    IMAGE_UNNORMALIZED = 1 << 8,

    IMAGE_OFFSET = 1 << 9,
    IMAGE_BIAS = 1 << 10,
    IMAGE_COMPARE = 1 << 11,
    IMAGE_GRADIENTS = 1 << 12,
    IMAGE_FULL_GRADIENTS = 1 << 13, /* with that: three words each way, whatever the T# is */
    IMAGE_LOD = 1 << 14,            /* or a texel's level. A SAMPLE with none of these is at 0 */
    IMAGE_CLAMP = 1 << 15,

    IMAGE_GATHERS = 1 << 16,
    IMAGE_GATHERS_ROW = 1 << 17, /* with that: four texels in a row */
    IMAGE_ASKS_LOD = 1 << 18,
    IMAGE_PACKED = 1 << 19, /* the texel's own words */
    IMAGE_SIGNED = 1 << 20,
    IMAGE_FOUR_SAMPLES = 1 << 21, /* the first channel of four samples in a row */
    IMAGE_CHANNEL_SHIFT = 22      /* 2 bits: the one that is gathered */
};

/* The words of a SAMPLE's third operand. */
enum { IMAGE_EXTRA_OFFSET, IMAGE_EXTRA_BIAS, IMAGE_EXTRA_REFERENCE };

enum { IMAGE_MAX_BODY_WORDS = 4, IMAGE_MAX_ADDRESS_WORDS = 6 + IMAGE_MAX_BODY_WORDS };

#endif
