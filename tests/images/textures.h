/* Textures and samplers as a game would describe them, and their descriptors. */
#ifndef GCNSPV_TESTS_IMAGES_TEXTURES_H
#define GCNSPV_TESTS_IMAGES_TEXTURES_H

#include "decoder/decoder.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef enum number { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT = 7, SRGB = 9 } number;

typedef struct format {
    const char *name;
    unsigned data; /* gfx7's DATA_FORMAT */
    number number;
    unsigned unified; /* gfx10's FORMAT */
    unsigned bytes;   /* of a texel, or of a block */
    unsigned block_side;
    unsigned narrowest; /* the bits of its narrowest channel */
} format;

extern const format formats[];
extern const size_t format_count;

const format *format_named(const char *name);

static inline bool has_integers(const format *f)
{
    return f->number == UINT || f->number == SINT;
}

/* In the order of gfx10's DIM. */
typedef enum shape { LINE, PLANE, VOLUME, CUBE, LINES, PLANES, MSAA, MSAA_PLANES } shape;

/* Zero gives each field its plainest value. */
typedef struct texture {
    const char *format; /* NULL for a T# of zeros */
    shape shape;
    unsigned size[3]; /* the last is the depth, or counts the layers */
    unsigned levels;
    unsigned samples;
    /* The view. */
    unsigned first_level;
    unsigned hidden_last_levels;
    unsigned first_layer;
    unsigned hidden_last_layers;
    const char *selects; /* four of "01xyzw" */
    unsigned border_swizzle;
    float min_lod;
    /* Set by add_texture. */
    uint64_t address;
    uint8_t *bytes;
} texture;

unsigned axes_of(shape s);
bool has_layers(shape s);

/* Both are of the view. Axis 2 is the depth, or counts the layers. */
unsigned view_levels(const texture *t);
unsigned view_size(const texture *t, unsigned level, unsigned axis);

size_t texture_bytes(const texture *t);

/* Random texels. Floats lie in 0..1. */
void fill_texture(const texture *t, uint8_t *bytes);
void encode_texture(gcnspv_isa isa, const texture *t, uint32_t words[8]);

typedef enum clamp {
    WRAP,
    MIRROR,
    EDGE,
    MIRROR_ONCE_EDGE,
    HALF_BORDER,
    MIRROR_ONCE_HALF_BORDER,
    BORDER,
    MIRROR_ONCE_BORDER
} clamp;

typedef enum mip_filter { MIP_POINT, MIP_LINEAR, MIP_NONE } mip_filter;
typedef enum border { TRANSPARENT, BLACK, WHITE, FROM_TABLE } border;
typedef enum reduction { BLEND, LEAST, GREATEST } reduction;

typedef struct sampler {
    clamp clamps[3];
    bool magnifies_linearly;
    bool minifies_linearly;
    mip_filter mips;
    gcn_condition compare;
    reduction reduction;
    float min_lod;
    float max_lod; /* 0 for none */
    float bias;
    border border;
    unsigned border_index;
    bool unnormalized;
    bool forces_degamma;
    bool has_seams;
} sampler;

#define BILINEAR .magnifies_linearly = true, .minifies_linearly = true

void encode_sampler(const sampler *s, uint32_t words[4]);

/* One sequence, so that every run tests the same. */
void seed_random(uint64_t seed);
uint32_t random_below(uint32_t limit);
uint32_t random_word(void);

uint32_t float_bits(double value);
uint32_t half_bits(double value);

#endif
