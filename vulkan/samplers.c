/* An S# as a sampler. */
#include "vulkan/profile.h"

#include <string.h>

/* The S#'s enumerations. An odd clamp mirrors, and an odd filter is linear. */
enum { CLAMP_WRAP, CLAMP_MIRROR, CLAMP_EDGE, CLAMP_HALF_BORDER = 4, CLAMP_BORDER = 6 };
enum { FILTER_LINEAR = 1, FILTER_ANISOTROPIC = 2 };
enum { STEP_NONE, STEP_POINT, STEP_LINEAR }; /* between levels or slices */
enum { REDUCE_BLEND, REDUCE_MIN, REDUCE_MAX };
enum { BORDER_FROM_TABLE = 3, FIXED_BORDERS = 3 };

/* Up to this LOD the nearest level is the first, and minifying still differs from magnifying. */
#define WITHIN_FIRST_LEVEL 0.25f
#define FLOAT_ONE 0x3f800000u
#define FIRST_SAMPLER_SIZE \
    (offsetof(gcnspv_vulkan_sampler, border) + sizeof(VkSamplerCustomBorderColorCreateInfoEXT))

static float smaller(float a, float b)
{
    return a < b ? a : b;
}

/* Whether the device has the extra. If not, that part is marked inexact. */
static bool uses(const gcnspv_vulkan_profile *profile, uint64_t extra, uint32_t part,
                 gcnspv_vulkan_sampler *out)
{
    if (!(profile->extras & extra))
        out->inexact |= part;
    return profile->extras & extra;
}

static void set_filters(const gcnspv_vulkan_profile *profile, const gcnspv_sampler *sampler,
                        const gcnspv_binding *binding, gcnspv_vulkan_sampler *out)
{
    VkSamplerCreateInfo *info = &out->info;
    /* Vulkan can't filter integers. */
    if ((binding->flags & GCNSPV_SAMPLER_NEAREST) || binding->type != GCNSPV_SCALAR_FLOAT)
        return;
    info->magFilter = sampler->mag_filter & FILTER_LINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    info->minFilter = sampler->min_filter & FILTER_LINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    VkFilter z_filter = sampler->z_filter == STEP_POINT ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    if (sampler->z_filter != STEP_NONE &&
        (z_filter != info->magFilter || z_filter != info->minFilter))
        out->inexact |= GCNSPV_VULKAN_INEXACT_Z_FILTER;

    bool is_anisotropic = ((sampler->mag_filter | sampler->min_filter) & FILTER_ANISOTROPIC) &&
                          sampler->max_anisotropy > 1 &&
                          !(binding->flags & GCNSPV_SAMPLER_ONE_LEVEL);
    if (is_anisotropic &&
        uses(profile, GCNSPV_VULKAN_ANISOTROPY, GCNSPV_VULKAN_INEXACT_FILTER, out)) {
        info->anisotropyEnable = VK_TRUE;
        info->maxAnisotropy = smaller((float)sampler->max_anisotropy, profile->max_anisotropy);
        if (info->maxAnisotropy < (float)sampler->max_anisotropy)
            out->inexact |= GCNSPV_VULKAN_INEXACT_FILTER;
    }
}

static void set_levels(const gcnspv_vulkan_profile *profile, const gcnspv_sampler *sampler,
                       const gcnspv_binding *binding, gcnspv_vulkan_sampler *out)
{
    VkSamplerCreateInfo *info = &out->info;
    info->maxLod = VK_LOD_CLAMP_NONE;
    if (binding->flags & GCNSPV_SAMPLER_ONE_LEVEL)
        return;
    if (sampler->mip_filter >= STEP_LINEAR && binding->type == GCNSPV_SCALAR_FLOAT)
        info->mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR;
    info->maxLod = sampler->mip_filter == STEP_NONE ? smaller(sampler->max_lod, WITHIN_FIRST_LEVEL)
                                                    : sampler->max_lod;
    info->minLod = smaller(sampler->min_lod, info->maxLod);
    info->mipLodBias = sampler->lod_bias < 0 ? -smaller(-sampler->lod_bias, profile->max_lod_bias)
                                             : smaller(sampler->lod_bias, profile->max_lod_bias);
    if (info->mipLodBias != sampler->lod_bias)
        out->inexact |= GCNSPV_VULKAN_INEXACT_FILTER;
}

static void set_reduction(const gcnspv_vulkan_profile *profile, const gcnspv_sampler *sampler,
                          gcnspv_vulkan_sampler *out)
{
    if (sampler->reduction != REDUCE_MIN && sampler->reduction != REDUCE_MAX)
        return;
    if (out->info.compareEnable) { /* Vulkan forbids the two together */
        out->inexact |= GCNSPV_VULKAN_INEXACT_FILTER;
    } else if (uses(profile, GCNSPV_VULKAN_MIN_MAX_FILTERS, GCNSPV_VULKAN_INEXACT_FILTER, out)) {
        out->reduction = (VkSamplerReductionModeCreateInfo){
            .sType = VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO,
            .pNext = out->info.pNext,
            .reductionMode = sampler->reduction == REDUCE_MIN ? VK_SAMPLER_REDUCTION_MODE_MIN
                                                              : VK_SAMPLER_REDUCTION_MODE_MAX,
        };
        out->info.pNext = &out->reduction;
    }
}

/* A half border holds the coordinate at the image's edge, where a linear filter blends the last
 * texel with the border, and a point filter takes that texel. */
static VkSamplerAddressMode address_mode(const gcnspv_vulkan_profile *profile, uint32_t clamp,
                                         gcnspv_vulkan_sampler *out)
{
    if (clamp < CLAMP_EDGE)
        return clamp == CLAMP_WRAP ? VK_SAMPLER_ADDRESS_MODE_REPEAT
                                   : VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    bool blends =
        out->info.magFilter == VK_FILTER_LINEAR || out->info.minFilter == VK_FILTER_LINEAR;
    bool reads_border = clamp >= CLAMP_BORDER || (clamp >= CLAMP_HALF_BORDER && blends);
    if (reads_border && clamp != CLAMP_BORDER)
        out->inexact |= GCNSPV_VULKAN_INEXACT_CLAMP;
    if (clamp & CLAMP_MIRROR)
        return uses(profile, GCNSPV_VULKAN_MIRROR_ONCE, GCNSPV_VULKAN_INEXACT_CLAMP, out)
                   ? VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE
                   : VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    return reads_border ? VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER
                        : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
}

/* Which fixed border differs from the colour in the fewest channels, and in how many. */
static uint32_t nearest_border(const uint32_t color[4], uint32_t one, uint32_t *fewest)
{
    const uint32_t borders[FIXED_BORDERS][4] = {{0, 0, 0, 0}, {0, 0, 0, one}, {one, one, one, one}};
    uint32_t nearest = 0;
    *fewest = UINT32_MAX;
    for (uint32_t i = 0; i < FIXED_BORDERS; i++) {
        uint32_t differing = 0;
        for (int channel = 0; channel < 4; channel++)
            differing += color[channel] != borders[i][channel];
        if (differing < *fewest) {
            *fewest = differing;
            nearest = i;
        }
    }
    return nearest;
}

static void set_border(const gcnspv_vulkan_profile *profile, uint32_t type, bool is_integer,
                       const uint32_t color[4], gcnspv_vulkan_sampler *out)
{
    static const VkBorderColor fixed[FIXED_BORDERS][2] = {
        {VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK_BORDER_COLOR_INT_TRANSPARENT_BLACK},
        {VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK, VK_BORDER_COLOR_INT_OPAQUE_BLACK},
        {VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE, VK_BORDER_COLOR_INT_OPAQUE_WHITE}};
    VkSamplerCreateInfo *info = &out->info;
    uint32_t differing = 0;
    if (type >= BORDER_FROM_TABLE)
        type = color ? nearest_border(color, is_integer ? 1 : FLOAT_ONE, &differing) : 0;
    info->borderColor = fixed[type][is_integer];

    /* A device has few samplers with a colour of their own, so none is spent without need. */
    bool is_read = info->addressModeU == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER ||
                   info->addressModeV == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER ||
                   info->addressModeW == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    if (!differing || !is_read ||
        !uses(profile, GCNSPV_VULKAN_CUSTOM_BORDERS, GCNSPV_VULKAN_INEXACT_BORDER, out))
        return;
    out->border.sType = VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT;
    out->border.pNext = info->pNext;
    memcpy(&out->border.customBorderColor, color, sizeof out->border.customBorderColor);
    info->pNext = &out->border;
    info->borderColor =
        is_integer ? VK_BORDER_COLOR_INT_CUSTOM_EXT : VK_BORDER_COLOR_FLOAT_CUSTOM_EXT;
}

gcnspv_status gcnspv_vulkan_sampler_info(const gcnspv_vulkan_profile *profile,
                                         const gcnspv_sampler *sampler,
                                         const gcnspv_binding *binding,
                                         const uint32_t border_color[4], gcnspv_vulkan_sampler *out)
{
    if (!profile || !sampler || !binding || !out || out->struct_size < FIRST_SAMPLER_SIZE)
        return GCNSPV_ERROR_ARGUMENT;
    *out = (gcnspv_vulkan_sampler){.struct_size = out->struct_size,
                                   .info.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    VkSamplerCreateInfo *info = &out->info;
    if (binding->flags & GCNSPV_SAMPLER_COMPARES) {
        info->compareEnable = VK_TRUE;
        info->compareOp = (VkCompareOp)sampler->compare;
    }
    if (!sampler->seamless_cubes &&
        uses(profile, GCNSPV_VULKAN_CUBE_SEAMS, GCNSPV_VULKAN_INEXACT_CUBE_SEAMS, out))
        info->flags = CUBE_SEAMS_SAMPLER_FLAG;
    set_filters(profile, sampler, binding, out);
    set_levels(profile, sampler, binding, out);
    set_reduction(profile, sampler, out);
    info->addressModeU = address_mode(profile, sampler->clamp[0], out);
    info->addressModeV = address_mode(profile, sampler->clamp[1], out);
    info->addressModeW = address_mode(profile, sampler->clamp[2], out);
    set_border(profile, sampler->border_type, binding->type != GCNSPV_SCALAR_FLOAT, border_color,
               out);
    return GCNSPV_OK;
}
