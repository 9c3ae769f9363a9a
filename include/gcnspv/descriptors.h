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

/* Both fill the first struct_size bytes. A T# of four words has zeros for the rest. */
GCNSPV_API gcnspv_status gcnspv_decode_image(gcnspv_isa isa, const uint32_t descriptor[8],
                                             gcnspv_image *image);
GCNSPV_API gcnspv_status gcnspv_decode_sampler(gcnspv_isa isa, const uint32_t descriptor[4],
                                               gcnspv_sampler *sampler);

#ifdef __cplusplus
}
#endif

#endif
