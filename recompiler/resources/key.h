/* A resource's part of the variant key: all that lowering may know of it. A field that the
 * program's code does not depend on is 0. */
#ifndef GCNSPV_RESOURCES_KEY_H
#define GCNSPV_RESOURCES_KEY_H

#include <stdint.h>

/* Sums of offsets stay simple while no binding ends above this. */
#define MAX_SMALL_RANGE 0x7fff0000u
/* A uniform buffer has 64 KiB, and its last row must be out of range. */
#define MAX_CONSTANTS_RANGE 0xfff0u

enum {
    KEY_NULL = 1 << 0,
    KEY_SCRATCH = 1 << 1,
    KEY_UNBOUND = 1 << 2, /* null to vector instructions alone */
    KEY_SWIZZLES = 1 << 3,
    KEY_ADDS_LANE = 1 << 4,
    KEY_CHECK = 5,          /* 2 bits: a range_check */
    KEY_INDEX_SHIFT = 7,    /* 3 bits */
    KEY_ELEMENT_SHIFT = 10, /* 3 bits */
    KEY_FORMAT = 13,        /* 7 bits */
    KEY_DESCRIPTOR_BITS = 20,

    /* The rest says where the caller has placed it. */
    KEY_ALIGNMENT = 20, /* 3 bits: log2 of what divides its host offset and its size */
    KEY_HAS_OFFSET = 1 << 23,
    KEY_LARGE = 1 << 24,     /* its binding ends above MAX_SMALL_RANGE */
    KEY_FITS = 1 << 25,      /* it ends with the V#'s records, so that one check serves for both */
    KEY_ALIASED = 1 << 26,   /* it overlaps another, and one of the two is written */
    KEY_CONSTANTS = 1 << 27, /* see may_hold_constants. It ends within MAX_CONSTANTS_RANGE */
    /* With KEY_NULL: a pointer into unmapped memory. Its offsets may lead to what is mapped. */
    KEY_ADRIFT = 1 << 28,

    KEY_STRIDE = 0, /* in `layout`, 14 bits */
    KEY_SELECTS = 14
};

/* The same two words for a T#, beside KEY_NULL. */
enum {
    KEY_IMAGE_TYPE = 1,  /* 3 bits: the low ones of a gcnspv_image_type */
    KEY_SCALAR_TYPE = 4, /* 2 bits */
    KEY_CUBE_ARRAY = 1 << 6,
    KEY_FMASK = 1 << 7,
    KEY_COLOR = 1 << 8, /* it is compared, and the host can't do that */
    KEY_HAS_LEVELS = 1 << 9,
    KEY_SCALED = 1 << 10,
    KEY_STORED = 1 << 11,        /* the shader stores to its memory */
    KEY_UNKNOWN_IMAGE = 1 << 12, /* no T# is known, so the instruction's view of it is assumed */
    KEY_SAMPLES = 13,            /* 3 bits: log2 */
    KEY_LAST_LEVEL = 16,         /* 4 bits: of a storage image whose level is chosen */
    KEY_CONVERTS = 1 << 20,      /* hosts lack its format, so loads fetch plain bits */
    KEY_NO_ALPHA = 1 << 21,      /* a select names alpha, which its format lacks */

    KEY_NUMBER_FORMAT = 8, /* in `layout`, above the data format */
    KEY_IMAGE_SELECTS = 12
};

/* And for an S#. */
enum { KEY_UNNORMALIZED = 1 << 1, KEY_DEGAMMA = 1 << 2, KEY_LEAVES_LEVEL_0 = 1 << 3 };

/* A compute shader's key ends with a word of these. */
enum { DISPATCH_FEW_GROUPS = 1 << 0 /* each group id is below FEW_GROUPS */ };
enum { FEW_GROUPS = 0x10000 };

typedef struct resource_key {
    uint32_t facts;
    uint32_t layout;
} resource_key;

#endif
