/* Buffer descriptors (V#) and their formats. */
#ifndef GCNSPV_TOOLS_REFERENCE_DESCRIPTOR_H
#define GCNSPV_TOOLS_REFERENCE_DESCRIPTOR_H

#include "tools/reference/wave.h"

/* In the order of gfx7's NUM_FORMAT field. */
typedef enum number_format {
    NUMBER_UNORM,
    NUMBER_SNORM,
    NUMBER_USCALED,
    NUMBER_SSCALED,
    NUMBER_UINT,
    NUMBER_SINT,
    NUMBER_SNORM_OGL,
    NUMBER_FLOAT
} number_format;

typedef struct buffer_format {
    unsigned channels; /* 0 for an invalid format */
    unsigned size;
    uint8_t widths[4]; /* from the lowest bits up */
    number_format number;
} buffer_format;

enum { SELECT_ZERO = 0, SELECT_ONE = 1, SELECT_X = 4 };

/* gfx10's OOB_SELECT. */
typedef enum range_check { CHECK_STRUCTURED, CHECK_INDEX, CHECK_EMPTY, CHECK_RAW } range_check;

typedef struct descriptor {
    uint64_t base;
    uint32_t stride;
    uint32_t records;
    uint32_t swizzle_element; /* bytes that stay together, or 0 without swizzling */
    uint32_t index_stride;
    bool add_lane;
    bool is_buffer;
    range_check check;
    uint8_t selects[4];
    buffer_format format;
} descriptor;

/* The running instruction's. */
descriptor fetch_descriptor(const wave *w);

/* `code` is as in gcn_memory.format. */
buffer_format decode_format(const wave *w, uint32_t code);

/* Between a channel's bits in memory and its value in a register: 32 bits, or 16 if `d16`. */
uint32_t unpack_texel_channel(number_format number, unsigned width, uint32_t bits, bool d16);
uint32_t pack_texel_channel(number_format number, unsigned width, uint32_t value, bool d16);
uint32_t texel_channel_one(number_format number, bool d16);

#endif
