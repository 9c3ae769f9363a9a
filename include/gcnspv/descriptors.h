/* The fields of a T# and an S#, in one form for every generation. <gcnspv/vulkan.h> turns these
 * into Vulkan's structs. The rules for structs are those of <gcnspv/gcnspv.h>. */
#ifndef GCNSPV_DESCRIPTORS_H
#define GCNSPV_DESCRIPTORS_H

#include <gcnspv/gcnspv.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gcnspv_image_type {
    GCNSPV_IMAGE_NULL = 0, /* the T#'s type or format is invalid */
    GCNSPV_IMAGE_1D = 8,
    GCNSPV_IMAGE_2D = 9,
    GCNSPV_IMAGE_3D = 10,
    GCNSPV_IMAGE_CUBE = 11,
    GCNSPV_IMAGE_1D_ARRAY = 12,
    GCNSPV_IMAGE_2D_ARRAY = 13,
    GCNSPV_IMAGE_2D_MSAA = 14,
    GCNSPV_IMAGE_2D_MSAA_ARRAY = 15,
    GCNSPV_IMAGE_TYPE_MAX_ENUM = 0x7fffffff
} gcnspv_image_type;

/* Values of data_format. A name lists the channels' bits from the highest. */
enum {
    GCNSPV_FORMAT_8 = 1,
    GCNSPV_FORMAT_16 = 2,
    GCNSPV_FORMAT_8_8 = 3,
    GCNSPV_FORMAT_32 = 4,
    GCNSPV_FORMAT_16_16 = 5,
    GCNSPV_FORMAT_10_11_11 = 6,
    GCNSPV_FORMAT_11_11_10 = 7,
    GCNSPV_FORMAT_10_10_10_2 = 8,
    GCNSPV_FORMAT_2_10_10_10 = 9,
    GCNSPV_FORMAT_8_8_8_8 = 10,
    GCNSPV_FORMAT_32_32 = 11,
    GCNSPV_FORMAT_16_16_16_16 = 12,
    GCNSPV_FORMAT_32_32_32 = 13,
    GCNSPV_FORMAT_32_32_32_32 = 14,
    GCNSPV_FORMAT_5_6_5 = 16,
    GCNSPV_FORMAT_1_5_5_5 = 17,
    GCNSPV_FORMAT_5_5_5_1 = 18,
    GCNSPV_FORMAT_4_4_4_4 = 19,
    GCNSPV_FORMAT_8_24 = 20,
    GCNSPV_FORMAT_24_8 = 21,
    GCNSPV_FORMAT_X24_8_32 = 22,
    GCNSPV_FORMAT_GB_GR = 32,
    GCNSPV_FORMAT_BG_RG = 33,
    GCNSPV_FORMAT_5_9_9_9 = 34,
    GCNSPV_FORMAT_BC1 = 35,
    GCNSPV_FORMAT_BC2 = 36,
    GCNSPV_FORMAT_BC3 = 37,
    GCNSPV_FORMAT_BC4 = 38,
    GCNSPV_FORMAT_BC5 = 39,
    GCNSPV_FORMAT_BC6 = 40,
    GCNSPV_FORMAT_BC7 = 41,
    GCNSPV_FORMAT_FIRST_FMASK = 44,
    GCNSPV_FORMAT_LAST_FMASK = 56,
    GCNSPV_FORMAT_4_4 = 57,
    GCNSPV_FORMAT_6_5_5 = 58,
    GCNSPV_FORMAT_1 = 59,
    GCNSPV_FORMAT_1_REVERSED = 60,
    GCNSPV_FORMAT_32_AS_8 = 61,
    GCNSPV_FORMAT_32_AS_8_8 = 62,
    GCNSPV_FORMAT_32_AS_32_32_32_32 = 63
};

/* Values of number_format. */
enum {
    GCNSPV_NUMBER_UNORM = 0,
    GCNSPV_NUMBER_SNORM = 1,
    GCNSPV_NUMBER_USCALED = 2,
    GCNSPV_NUMBER_SSCALED = 3,
    GCNSPV_NUMBER_UINT = 4,
    GCNSPV_NUMBER_SINT = 5,
    GCNSPV_NUMBER_SNORM_OGL = 6,
    GCNSPV_NUMBER_FLOAT = 7,
    GCNSPV_NUMBER_SRGB = 9,
    GCNSPV_NUMBER_UBNORM = 10,
    GCNSPV_NUMBER_UBNORM_OGL = 11,
    GCNSPV_NUMBER_UBINT = 12,
    GCNSPV_NUMBER_UBSCALED = 13
};

typedef struct gcnspv_image {
    uint32_t struct_size;
    gcnspv_image_type type;
    uint64_t address;
    /* As gfx7's DATA_FORMAT and NUM_FORMAT number them, on gfx10 too. */
    uint32_t data_format;
    uint32_t number_format;
    uint32_t block_bytes; /* of a texel, or of a block of a compressed format */
    uint32_t block_size[2];
    uint32_t size[3];    /* of level 0, in texels. Only a 3D image has a depth above 1 */
    uint32_t base_level; /* the view's levels and layers. A cube has a layer for each face */
    uint32_t level_count;
    uint32_t base_layer;
    uint32_t layer_count;
    uint32_t samples;
    uint32_t selects[4]; /* 0 and 1 are those constants, and 4 to 7 the channels from the lowest */
    float min_lod;
    uint32_t tiling; /* gfx7's TILING_INDEX, or gfx10's SW_MODE */
    uint32_t pitch;  /* in texels, or 0 where the T# has none */
    bool is_fmask;
    /* The layers that lie at `address`, as far as the T# tells: at least those up to the view's
     * last. */
    uint32_t total_layers;
} gcnspv_image;

/* Enumerations have the hardware's numbers. */
typedef struct gcnspv_sampler {
    uint32_t struct_size;
    uint32_t clamp[3];
    uint32_t mag_filter;
    uint32_t min_filter;
    uint32_t z_filter;
    uint32_t mip_filter;
    uint32_t reduction;      /* FILTER_MODE */
    uint32_t compare;        /* numbered as VkCompareOp is */
    uint32_t max_anisotropy; /* 1 to 16 */
    uint32_t border_type;
    uint32_t border_index; /* in the table, when border_type is 3 */
    float min_lod;
    float max_lod;
    float lod_bias;
    bool unnormalized;
    bool forces_degamma;
    bool seamless_cubes;
} gcnspv_sampler;

/* Both fill the first struct_size bytes. A T# of four words has zeros for the rest. The other
 * fields of a GCNSPV_IMAGE_NULL are 0. Every size and count of any other image is at least 1. */
GCNSPV_API gcnspv_status gcnspv_decode_image(gcnspv_isa isa, const uint32_t descriptor[8],
                                             gcnspv_image *image);
GCNSPV_API gcnspv_status gcnspv_decode_sampler(gcnspv_isa isa, const uint32_t descriptor[4],
                                               gcnspv_sampler *sampler);

#ifdef __cplusplus
}
#endif

#endif
