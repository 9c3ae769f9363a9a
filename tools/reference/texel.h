/* The formats of images: from bytes to the values that a shader sees, and back. */
#ifndef GCNSPV_TOOLS_REFERENCE_TEXEL_H
#define GCNSPV_TOOLS_REFERENCE_TEXEL_H

#include "tools/reference/descriptor.h"

typedef enum texel_coding {
    CODING_CHANNELS, /* each channel has bits of its own */
    CODING_SHARED_EXPONENT,
    CODING_GREEN_LAST, /* two texels share red and blue, and each has a green byte after those */
    CODING_GREEN_FIRST,
    CODING_FMASK,
    CODING_BC1,
    CODING_BC2,
    CODING_BC3,
    CODING_BC4,
    CODING_BC5
} texel_coding;

typedef struct texel_format {
    buffer_format layout; /* `size` is a block's. An invalid format has no channels */
    texel_coding coding;
    unsigned block_size[2];
    bool is_srgb;
    bool clamps_reference; /* of a depth comparison, to 0..1 */
    const char *refusal;   /* the name of a format that the engine can't read, or NULL */
} texel_format;

/* Four floats or four integers. */
typedef struct texel {
    uint32_t channels[4];
} texel;

static inline bool has_integers(const texel_format *format)
{
    return format->layout.number == NUMBER_UINT || format->layout.number == NUMBER_SINT;
}

/* ---- texel_formats.c ---- */

/* From word 1 of a T#. */
texel_format image_format(const wave *w, uint32_t word);
bool has_srgb_twin(const texel_format *format);

/* ---- texel.c ---- */

uint32_t single_bits(double value);
double single_value(uint32_t bits);

/* Gives the channels that the format lacks their defaults: 0, and 1 for the fourth. */
texel fill_missing_channels(const texel_format *format, texel value);

/* The texel at (x, y) of a block. A NULL block has channels of 0. */
texel read_texel(const texel_format *format, const uint8_t *block, unsigned x, unsigned y);

/* Only for CODING_CHANNELS and CODING_SHARED_EXPONENT. With `d16`, the values have 16 bits. */
void write_texel(const texel_format *format, uint8_t *place, texel value, bool d16);

/* ---- texel_blocks.c ---- */

/* Sets the channels that the block has, for the texel with this number in row order. */
void decompress_texel(const texel_format *format, const uint8_t *block, unsigned index,
                      double channels[4]);

#endif
