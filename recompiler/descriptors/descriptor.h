/* The fields of a V#, in one form for every generation. */
#ifndef GCNSPV_DESCRIPTORS_DESCRIPTOR_H
#define GCNSPV_DESCRIPTORS_DESCRIPTOR_H

#include <gcnspv/descriptors.h>

/* Where the fields lie: in word 1, then in word 3. */
enum {
    V_STRIDE = 16,
    V_STRIDE_BITS = 14,
    V_SWIZZLE = 31,

    V_SELECT_BITS = 12,
    V_FORMAT = 12, /* on gfx7 the number format, and above it the data format */
    V_FORMAT_BITS = 7,
    V_ELEMENT_SIZE = 19, /* gfx7 */
    V_INDEX_STRIDE = 21,
    V_ADD_LANE = 23,
    V_MODE_SWIZZLE = 27, /* unused by the hardware: GCNSPV_DATA_BUFFER_MODE has V_SWIZZLE here */
    V_CHECK = 28,        /* gfx10 */
    V_TYPE = 30
};

/* What a vector access must satisfy, numbered as gfx10's OOB_SELECT. */
typedef enum range_check {
    CHECK_RECORD, /* index < records, and offset < stride: on gfx7 only if it has an index */
    CHECK_INDEX,  /* index < records */
    CHECK_NONE,   /* records != 0 */
    CHECK_BYTES   /* offset + scalar offset < records */
} range_check;

/* A format is a layout times 8, plus a GCNSPV_NUMBER_* below 8, as in gfx7's V#. With gfx7's
 * SNORM_OGL the whole range maps to -1..1, and nothing to 0. */
enum { LAYOUT_COUNT = 15, GFX10_FORMAT_COUNT = 78 };

/* The bits of each channel, a byte for each from the lowest. Layout 0 is the invalid one. */
extern const uint32_t layout_widths[LAYOUT_COUNT];
extern const uint8_t gfx10_formats[GFX10_FORMAT_COUNT];

enum { MAX_FORMAT_BYTES = 16 };

static inline uint32_t format_bytes(uint32_t format)
{
    return (layout_widths[format / 8] * 0x01010101u >> 24) / 8; /* the top byte sums all four */
}

/* Like layout_widths, for any of a T#'s data formats, or 0 unless its texels are channels side by
 * side. */
uint32_t texel_widths(uint32_t data_format);

/* Both give 0 for an invalid format. */
uint32_t format_of_descriptor(gcnspv_isa isa, uint32_t field);
uint32_t format_of_instruction(gcnspv_isa isa, uint32_t field);

typedef struct buffer_descriptor {
    uint32_t stride;
    uint32_t records;
    uint32_t format; /* 0 if vector instructions see no buffer */
    uint32_t selects;
    range_check check;
    bool swizzles;
    bool adds_lane;
    uint32_t index_shift;   /* of a swizzle: log2 of the indices that are interleaved */
    uint32_t element_shift; /* and of the bytes that each has in a row */
} buffer_descriptor;

buffer_descriptor read_descriptor(gcnspv_isa isa, const uint32_t words[4]);

/* Whether it gives each lane bytes of its own. */
static inline bool is_scratch_descriptor(const buffer_descriptor *buffer)
{
    return buffer->swizzles && buffer->adds_lane && !buffer->stride;
}

/* The bytes that a scalar load may read. */
static inline uint64_t scalar_extent(uint32_t stride, uint32_t records)
{
    return (uint64_t)records * (stride ? stride : 1);
}

#endif
