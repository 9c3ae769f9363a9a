/* The twins of the guest's image formats. */
#include "vulkan/formats.h"

enum { DATA_FORMATS = GCNSPV_FORMAT_4_4 + 1, NUMBER_FORMATS = GCNSPV_NUMBER_SRGB + 1 };

/* clang-format off */
#define TWIN(number, format) [GCNSPV_NUMBER_##number] = VK_FORMAT_##format
#define INTEGERS(name, pack) TWIN(UINT, name##_UINT##pack), TWIN(SINT, name##_SINT##pack)
#define FIXED(name, pack) \
    TWIN(UNORM, name##_UNORM##pack), TWIN(SNORM, name##_SNORM##pack), \
    TWIN(USCALED, name##_USCALED##pack), TWIN(SSCALED, name##_SSCALED##pack), INTEGERS(name, pack)
#define BYTES(name) FIXED(name, ), TWIN(SRGB, name##_SRGB)
#define HALVES(name) FIXED(name, ), TWIN(FLOAT, name##_SFLOAT)
#define WORDS(name) INTEGERS(name, ), TWIN(FLOAT, name##_SFLOAT)
#define COLOR_BLOCKS(name) TWIN(UNORM, name##_UNORM_BLOCK), TWIN(SRGB, name##_SRGB_BLOCK)
#define DATA_BLOCKS(name) TWIN(UNORM, name##_UNORM_BLOCK), TWIN(SNORM, name##_SNORM_BLOCK)

static const VkFormat twins[DATA_FORMATS][NUMBER_FORMATS] = {
    [GCNSPV_FORMAT_8]           = {BYTES(R8)},
    [GCNSPV_FORMAT_8_8]         = {BYTES(R8G8)},
    [GCNSPV_FORMAT_8_8_8_8]     = {BYTES(R8G8B8A8)},
    [GCNSPV_FORMAT_16]          = {HALVES(R16)},
    [GCNSPV_FORMAT_16_16]       = {HALVES(R16G16)},
    [GCNSPV_FORMAT_16_16_16_16] = {HALVES(R16G16B16A16)},
    [GCNSPV_FORMAT_32]          = {WORDS(R32)},
    [GCNSPV_FORMAT_32_32]       = {WORDS(R32G32)},
    [GCNSPV_FORMAT_32_32_32]    = {WORDS(R32G32B32)},
    [GCNSPV_FORMAT_32_32_32_32] = {WORDS(R32G32B32A32)},
    [GCNSPV_FORMAT_2_10_10_10]  = {FIXED(A2B10G10R10, _PACK32)},
    [GCNSPV_FORMAT_10_11_11]    = {TWIN(FLOAT, B10G11R11_UFLOAT_PACK32)},
    [GCNSPV_FORMAT_5_9_9_9]     = {TWIN(FLOAT, E5B9G9R9_UFLOAT_PACK32)},
    [GCNSPV_FORMAT_5_6_5]       = {TWIN(UNORM, B5G6R5_UNORM_PACK16)},
    [GCNSPV_FORMAT_1_5_5_5]     = {TWIN(UNORM, A1R5G5B5_UNORM_PACK16)},
    [GCNSPV_FORMAT_5_5_5_1]     = {TWIN(UNORM, R5G5B5A1_UNORM_PACK16)},
    [GCNSPV_FORMAT_4_4_4_4]     = {TWIN(UNORM, B4G4R4A4_UNORM_PACK16)},
    [GCNSPV_FORMAT_4_4]         = {TWIN(UNORM, R4G4_UNORM_PACK8)},
    [GCNSPV_FORMAT_BC1]         = {COLOR_BLOCKS(BC1_RGBA)},
    [GCNSPV_FORMAT_BC2]         = {COLOR_BLOCKS(BC2)},
    [GCNSPV_FORMAT_BC3]         = {COLOR_BLOCKS(BC3)},
    [GCNSPV_FORMAT_BC4]         = {DATA_BLOCKS(BC4)},
    [GCNSPV_FORMAT_BC5]         = {DATA_BLOCKS(BC5)},
    [GCNSPV_FORMAT_BC6]         = {TWIN(UNORM, BC6H_UFLOAT_BLOCK), TWIN(SNORM, BC6H_SFLOAT_BLOCK)},
    [GCNSPV_FORMAT_BC7]         = {COLOR_BLOCKS(BC7)},
};

#define ORDER(x, y, z, w) ((const VkComponentSwizzle[]){VK_COMPONENT_SWIZZLE_##x, \
    VK_COMPONENT_SWIZZLE_##y, VK_COMPONENT_SWIZZLE_##z, VK_COMPONENT_SWIZZLE_##w})
/* clang-format on */

VkComponentSwizzle gcnspv_vulkan_channel(uint32_t data_format, uint32_t channel)
{
    switch (data_format) {
    case GCNSPV_FORMAT_1_5_5_5: return ORDER(B, G, R, A)[channel];
    case GCNSPV_FORMAT_5_5_5_1: return ORDER(A, B, G, R)[channel];
    case GCNSPV_FORMAT_4_4_4_4: return ORDER(A, R, G, B)[channel];
    case GCNSPV_FORMAT_4_4: return ORDER(G, R, B, A)[channel];
    default: return ORDER(R, G, B, A)[channel];
    }
}

static VkFormat raw_format(uint32_t bytes)
{
    switch (bytes) {
    case 1: return VK_FORMAT_R8_UINT;
    case 2: return VK_FORMAT_R16_UINT;
    case 4: return VK_FORMAT_R32_UINT;
    case 8: return VK_FORMAT_R32G32_UINT;
    case 12: return VK_FORMAT_R32G32B32_UINT;
    case 16: return VK_FORMAT_R32G32B32A32_UINT;
    default: return VK_FORMAT_UNDEFINED;
    }
}

VkFormat gcnspv_vulkan_format(const gcnspv_image *image, uint32_t view_flags)
{
    if (view_flags & GCNSPV_VIEW_64_BITS)
        return image->block_bytes == 8 ? VK_FORMAT_R64_UINT : VK_FORMAT_UNDEFINED;
    if (view_flags & GCNSPV_VIEW_RAW)
        return raw_format(image->block_bytes);
    if (image->data_format >= DATA_FORMATS || image->number_format >= NUMBER_FORMATS)
        return VK_FORMAT_UNDEFINED;

    const VkFormat *family = twins[image->data_format];
    VkFormat format = family[image->number_format];
    if (view_flags & GCNSPV_VIEW_DEPTH) {
        if (format == VK_FORMAT_R32_SFLOAT)
            return VK_FORMAT_D32_SFLOAT;
        return format == VK_FORMAT_R16_UNORM ? VK_FORMAT_D16_UNORM : VK_FORMAT_UNDEFINED;
    }
    bool degammas = (view_flags & GCNSPV_VIEW_SRGB) && image->number_format == GCNSPV_NUMBER_UNORM;
    return degammas && family[GCNSPV_NUMBER_SRGB] ? family[GCNSPV_NUMBER_SRGB] : format;
}
