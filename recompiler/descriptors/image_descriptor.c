/* Decodes T#s and S#s. */
#include <gcnspv/descriptors.h>
#include <string.h>

#include "recompiler/descriptors/descriptor.h"
#include "recompiler/support/bits.h"

enum { DATA_FORMAT_COUNT = 64, CUBE_FACES = 6, GFX10_FIRST_IMAGE_FORMAT = 128 };

/* Sets of number formats. */
#define ONLY(number) (1u << GCNSPV_NUMBER_##number)
enum {
    FIXED = 0x3c7f, /* all but FLOAT and SRGB */
    WHOLE_WORDS = ONLY(UINT) | ONLY(SINT) | ONLY(FLOAT),
    ANY = FIXED | ONLY(FLOAT) | ONLY(SRGB)
};

typedef struct texel_block {
    uint8_t bytes, width, height;
    uint16_t numbers;
} texel_block;

/* clang-format off */
static const texel_block blocks[DATA_FORMAT_COUNT] = {
    [GCNSPV_FORMAT_8]           = {1, 1, 1, FIXED | ONLY(SRGB)},
    [GCNSPV_FORMAT_16]          = {2, 1, 1, FIXED | ONLY(FLOAT)},
    [GCNSPV_FORMAT_8_8]         = {2, 1, 1, FIXED | ONLY(SRGB)},
    [GCNSPV_FORMAT_32]          = {4, 1, 1, FIXED | ONLY(FLOAT)},
    [GCNSPV_FORMAT_16_16]       = {4, 1, 1, FIXED | ONLY(FLOAT)},
    [GCNSPV_FORMAT_10_11_11]    = {4, 1, 1, FIXED | ONLY(FLOAT)},
    [GCNSPV_FORMAT_11_11_10]    = {4, 1, 1, FIXED | ONLY(FLOAT)},
    [GCNSPV_FORMAT_10_10_10_2]  = {4, 1, 1, FIXED},
    [GCNSPV_FORMAT_2_10_10_10]  = {4, 1, 1, FIXED},
    [GCNSPV_FORMAT_8_8_8_8]     = {4, 1, 1, FIXED | ONLY(SRGB)},
    [GCNSPV_FORMAT_32_32]       = {8, 1, 1, FIXED | ONLY(FLOAT)},
    [GCNSPV_FORMAT_16_16_16_16] = {8, 1, 1, FIXED | ONLY(FLOAT)},
    [GCNSPV_FORMAT_32_32_32]    = {12, 1, 1, FIXED | ONLY(FLOAT)},
    [GCNSPV_FORMAT_32_32_32_32] = {16, 1, 1, FIXED | ONLY(FLOAT)},
    [GCNSPV_FORMAT_5_6_5]       = {2, 1, 1, FIXED},
    [GCNSPV_FORMAT_1_5_5_5]     = {2, 1, 1, FIXED},
    [GCNSPV_FORMAT_5_5_5_1]     = {2, 1, 1, FIXED},
    [GCNSPV_FORMAT_4_4_4_4]     = {2, 1, 1, FIXED},
    [GCNSPV_FORMAT_8_24]        = {4, 1, 1, FIXED},
    [GCNSPV_FORMAT_24_8]        = {4, 1, 1, FIXED},
    [GCNSPV_FORMAT_X24_8_32]    = {8, 1, 1, WHOLE_WORDS},
    [GCNSPV_FORMAT_GB_GR]       = {4, 2, 1, FIXED | ONLY(SRGB)},
    [GCNSPV_FORMAT_BG_RG]       = {4, 2, 1, FIXED | ONLY(SRGB)},
    [GCNSPV_FORMAT_5_9_9_9]     = {4, 1, 1, ONLY(FLOAT)},
    [GCNSPV_FORMAT_BC1]         = {8, 4, 4, FIXED | ONLY(SRGB)},
    [GCNSPV_FORMAT_BC2]         = {16, 4, 4, FIXED | ONLY(SRGB)},
    [GCNSPV_FORMAT_BC3]         = {16, 4, 4, FIXED | ONLY(SRGB)},
    [GCNSPV_FORMAT_BC4]         = {8, 4, 4, FIXED},
    [GCNSPV_FORMAT_BC5]         = {16, 4, 4, FIXED},
    [GCNSPV_FORMAT_BC6]         = {16, 4, 4, FIXED | ONLY(FLOAT)},
    [GCNSPV_FORMAT_BC7]         = {16, 4, 4, FIXED | ONLY(SRGB)},
    [GCNSPV_FORMAT_FIRST_FMASK] = {1, 1, 1, ANY}, {1, 1, 1, ANY}, {1, 1, 1, ANY}, {1, 1, 1, ANY},
                                  {1, 1, 1, ANY}, {1, 1, 1, ANY}, {2, 1, 1, ANY}, {2, 1, 1, ANY},
                                  {4, 1, 1, ANY}, {4, 1, 1, ANY}, {4, 1, 1, ANY}, {8, 1, 1, ANY},
    [GCNSPV_FORMAT_LAST_FMASK]  = {8, 1, 1, ANY},
    [GCNSPV_FORMAT_4_4]         = {1, 1, 1, FIXED},
    [GCNSPV_FORMAT_6_5_5]       = {2, 1, 1, FIXED},
    [GCNSPV_FORMAT_1]           = {1, 8, 1, FIXED},
    [GCNSPV_FORMAT_1_REVERSED]  = {1, 8, 1, FIXED},
    [GCNSPV_FORMAT_32_AS_8]     = {4, 1, 1, ANY},
    [GCNSPV_FORMAT_32_AS_8_8]   = {4, 1, 1, ANY},
    [GCNSPV_FORMAT_32_AS_32_32_32_32] = {4, 1, 1, ANY},
};

/* gfx10's formats that no buffer can have, from GFX10_FIRST_IMAGE_FORMAT on. */
#define F(data, number) {GCNSPV_FORMAT_##data, GCNSPV_NUMBER_##number}
#define FMASK(index) {GCNSPV_FORMAT_FIRST_FMASK + (index), GCNSPV_NUMBER_UINT}
static const struct { uint8_t data, number; } gfx10_image_formats[] = {
    F(8, SRGB), F(8_8, SRGB), F(8_8_8_8, SRGB), {0, 0} /* 6E4 */, F(5_9_9_9, FLOAT),
    F(5_6_5, UNORM), F(1_5_5_5, UNORM), F(5_5_5_1, UNORM), F(4_4_4_4, UNORM), F(4_4, UNORM),
    F(1, UNORM), F(1_REVERSED, UNORM), F(32, FLOAT) /* with a clamped depth reference */,
    F(8_24, UNORM), F(8_24, UINT), F(24_8, UNORM), F(24_8, UINT),
    F(X24_8_32, UINT), F(X24_8_32, FLOAT),
    F(GB_GR, UNORM), F(GB_GR, SNORM), F(GB_GR, UINT), F(GB_GR, SRGB),
    F(BG_RG, UNORM), F(BG_RG, SNORM), F(BG_RG, UINT), F(BG_RG, SRGB), {0, 0},
    FMASK(0), FMASK(1), FMASK(2), FMASK(3), FMASK(4), FMASK(5), FMASK(6), FMASK(7), FMASK(8),
    FMASK(9), FMASK(10), FMASK(11), FMASK(12),
    F(BC1, UNORM), F(BC1, SRGB), F(BC2, UNORM), F(BC2, SRGB), F(BC3, UNORM), F(BC3, SRGB),
    F(BC4, UNORM), F(BC4, SNORM), F(BC5, UNORM), F(BC5, SNORM), F(BC6, UNORM), F(BC6, SNORM),
    F(BC7, UNORM), F(BC7, SRGB),
};
/* clang-format on */

uint32_t texel_widths(uint32_t data_format)
{
    switch (data_format) {
    case GCNSPV_FORMAT_5_6_5: return 0x00050605;
    case GCNSPV_FORMAT_1_5_5_5: return 0x01050505;
    case GCNSPV_FORMAT_5_5_5_1: return 0x05050501;
    case GCNSPV_FORMAT_4_4_4_4: return 0x04040404;
    case GCNSPV_FORMAT_4_4: return 0x00000404;
    case GCNSPV_FORMAT_6_5_5: return 0x00060505;
    default: return data_format < LAYOUT_COUNT ? layout_widths[data_format] : 0;
    }
}

static bool is_gcn(gcnspv_isa isa)
{
    return isa == GCNSPV_ISA_GFX7 || isa == GCNSPV_ISA_GFX7_PRO;
}

static bool is_isa(gcnspv_isa isa)
{
    return isa >= GCNSPV_ISA_GFX7 && isa <= GCNSPV_ISA_GFX7_PRO;
}

/* Levels of detail have 8 bits of fraction. */
static float lod_of(int32_t fixed)
{
    return (float)fixed / 256;
}

static void read_format(gcnspv_isa isa, uint32_t word, gcnspv_image *image)
{
    uint32_t unified = bit_field(word, 20, 9);
    uint32_t late = unified - GFX10_FIRST_IMAGE_FORMAT;
    if (is_gcn(isa)) {
        image->data_format = bit_field(word, 20, 6);
        image->number_format = bit_field(word, 26, 4);
    } else if (unified < GFX10_FORMAT_COUNT) {
        image->data_format = gfx10_formats[unified] / 8u;
        image->number_format = gfx10_formats[unified] % 8u;
    } else if (late < sizeof gfx10_image_formats / sizeof *gfx10_image_formats) {
        image->data_format = gfx10_image_formats[late].data;
        image->number_format = gfx10_image_formats[late].number;
    }
}

static void read_layers(gcnspv_isa isa, const uint32_t words[8], gcnspv_image *image)
{
    gcnspv_image_type type = image->type;
    uint32_t depth = bit_field(words[4], 0, 13) + 1;
    bool is_array = type == GCNSPV_IMAGE_CUBE || type == GCNSPV_IMAGE_1D_ARRAY ||
                    type == GCNSPV_IMAGE_2D_ARRAY || type == GCNSPV_IMAGE_2D_MSAA_ARRAY;
    image->size[2] = type == GCNSPV_IMAGE_3D ? depth : 1;
    image->layer_count = image->total_layers = 1;
    if (type == GCNSPV_IMAGE_3D)
        return;

    uint32_t end = depth;
    if (is_gcn(isa)) {
        image->base_layer = bit_field(words[5], 0, 13);
        end = bit_field(words[5], 13, 13) + 1;
        depth *= type == GCNSPV_IMAGE_CUBE ? CUBE_FACES : 1;
    } else {
        image->base_layer = bit_field(words[4], 16, 13);
    }
    if (isa == GCNSPV_ISA_GFX10_3 && !is_array) {
        /* Here the field holds a pitch in place of the depth. */
        uint32_t pitch = bit_field(words[4], 0, 14) + 1;
        image->pitch = pitch > image->size[0] ? pitch : 0;
        depth = 1;
    }
    if (is_array && end > image->base_layer)
        image->layer_count = end - image->base_layer;
    image->total_layers = max_u32(depth, image->base_layer + image->layer_count);
}

static void read_levels(uint32_t word, gcnspv_image *image)
{
    uint32_t last = bit_field(word, 16, 4);
    image->samples = image->level_count = 1;
    if (image->type >= GCNSPV_IMAGE_2D_MSAA) {
        image->samples = 1u << min_u32(last, 4);
        return;
    }
    image->base_level = bit_field(word, 12, 4);
    if (last > image->base_level)
        image->level_count = last - image->base_level + 1;
}

static bool read_image(gcnspv_isa isa, const uint32_t words[8], gcnspv_image *image)
{
    read_format(isa, words[1], image);
    const texel_block *block = &blocks[image->data_format];
    image->type = (gcnspv_image_type)bit_field(words[3], 28, 4);
    if (image->type < GCNSPV_IMAGE_1D || !(block->numbers >> image->number_format & 1))
        return false;

    bool is_1d = image->type == GCNSPV_IMAGE_1D || image->type == GCNSPV_IMAGE_1D_ARRAY;
    image->address = ((uint64_t)bit_field(words[1], 0, 8) << 32 | words[0]) << 8;
    image->block_bytes = block->bytes;
    image->block_size[0] = block->width;
    image->block_size[1] = block->height;
    image->is_fmask = image->data_format >= GCNSPV_FORMAT_FIRST_FMASK &&
                      image->data_format <= GCNSPV_FORMAT_LAST_FMASK;
    image->min_lod = lod_of((int32_t)bit_field(words[1], 8, 12));
    image->tiling = bit_field(words[3], 20, 5);
    image->size[1] = is_1d ? 1 : bit_field(words[2], 14, 14) + 1;
    if (is_gcn(isa)) {
        image->size[0] = bit_field(words[2], 0, 14) + 1;
        image->pitch = bit_field(words[4], 13, 14) + 1;
    } else {
        image->size[0] = (bit_field(words[2], 0, 12) << 2 | bit_field(words[1], 30, 2)) + 1;
    }
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t select = bit_field(words[3], 3 * i, 3);
        image->selects[i] = select == 2 || select == 3 ? 0 : select; /* these two are reserved */
    }
    read_levels(words[3], image);
    read_layers(isa, words, image);
    return true;
}

/* Both structs start with their size, which stays the caller's. */
static gcnspv_status write_struct(void *out, uint32_t out_size, const void *ours, uint32_t size)
{
    const size_t start = sizeof out_size;
    if (out_size < start)
        return GCNSPV_ERROR_ARGUMENT;
    memcpy((char *)out + start, (const char *)ours + start, min_u32(out_size, size) - start);
    if (out_size > size)
        memset((char *)out + size, 0, out_size - size);
    return GCNSPV_OK;
}

gcnspv_status gcnspv_decode_image(gcnspv_isa isa, const uint32_t descriptor[8], gcnspv_image *image)
{
    if (!is_isa(isa) || !descriptor || !image)
        return GCNSPV_ERROR_ARGUMENT;
    gcnspv_image decoded;
    memset(&decoded, 0, sizeof decoded);
    if (!read_image(isa, descriptor, &decoded))
        memset(&decoded, 0, sizeof decoded);
    return write_struct(image, image->struct_size, &decoded, sizeof decoded);
}

gcnspv_status gcnspv_decode_sampler(gcnspv_isa isa, const uint32_t descriptor[4],
                                    gcnspv_sampler *sampler)
{
    if (!is_isa(isa) || !descriptor || !sampler)
        return GCNSPV_ERROR_ARGUMENT;
    const uint32_t *words = descriptor;
    gcnspv_sampler decoded;
    memset(&decoded, 0, sizeof decoded);
    for (uint32_t axis = 0; axis < 3; axis++)
        decoded.clamp[axis] = bit_field(words[0], 3 * axis, 3);
    decoded.max_anisotropy = 1u << min_u32(bit_field(words[0], 9, 3), 4);
    decoded.compare = bit_field(words[0], 12, 3);
    decoded.unnormalized = bit_field(words[0], 15, 1);
    decoded.forces_degamma = bit_field(words[0], 20, 1);
    decoded.seamless_cubes = !bit_field(words[0], 28, 1);
    decoded.reduction = bit_field(words[0], 29, 2);
    decoded.min_lod = lod_of((int32_t)bit_field(words[1], 0, 12));
    decoded.max_lod = lod_of((int32_t)bit_field(words[1], 12, 12));
    decoded.lod_bias = lod_of((int32_t)(bit_field(words[2], 0, 14) ^ 0x2000) - 0x2000);
    decoded.mag_filter = bit_field(words[2], 20, 2);
    decoded.min_filter = bit_field(words[2], 22, 2);
    decoded.z_filter = bit_field(words[2], 24, 2);
    decoded.mip_filter = bit_field(words[2], 26, 2);
    decoded.border_index = bit_field(words[3], 0, 12);
    decoded.border_type = bit_field(words[3], 30, 2);
    return write_struct(sampler, sampler->struct_size, &decoded, sizeof decoded);
}
