/* The host, the layouts and the flags that emit is given: their defaults and their checks. */
#include <string.h>

#include "recompiler/api/objects.h"
#include "recompiler/support/bits.h"

#define FIRST_SPIRV_VERSION 0x00010300u
#define LAST_SPIRV_VERSION 0x00010600u
#define LAST_VERSION_OF_FIXED_SUBGROUPS 0x00010500u /* later ones let the driver choose a size */
enum { DEFAULT_PUSH_CONSTANT_SIZE = 128, MAX_LAYOUT_NUMBER = 1 << 30 };

void gcnspv_host_default(gcnspv_host *host)
{
    enum { ALL_CLASSIC_STAGES = 0x3f };
    gcnspv_host desktop = {
        .spirv_version = 0x00010600,
        .features = GCNSPV_FEATURE_INT64 | GCNSPV_FEATURE_FLOAT64 | GCNSPV_FEATURE_FLOAT16 |
                    GCNSPV_FEATURE_ROBUST_BUFFERS | GCNSPV_FEATURE_STORAGE_8BIT |
                    GCNSPV_FEATURE_STORAGE_16BIT | GCNSPV_FEATURE_BUFFER_ATOMICS_64 |
                    GCNSPV_FEATURE_SUBGROUP_BALLOT | GCNSPV_FEATURE_SUBGROUP_SHUFFLE |
                    GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL | GCNSPV_FEATURE_PRESERVE_SPECIALS_32 |
                    GCNSPV_FEATURE_PRESERVE_SPECIALS_64 | GCNSPV_FEATURE_DEVICE_ADDRESS |
                    GCNSPV_FEATURE_BUFFER_ARRAYS | GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS |
                    GCNSPV_FEATURE_ROUND_NEAREST_32 | GCNSPV_FEATURE_ROUND_NEAREST_64 |
                    GCNSPV_FEATURE_ROUND_TO_ZERO_32 | GCNSPV_FEATURE_ROUND_TO_ZERO_64 |
                    GCNSPV_FEATURE_SUBGROUP_UNIFORM_FLOW | GCNSPV_FEATURE_ROBUST_IMAGES |
                    GCNSPV_FEATURE_IMAGE_ARRAYS | GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS |
                    GCNSPV_FEATURE_READ_WITHOUT_FORMAT | GCNSPV_FEATURE_WRITE_WITHOUT_FORMAT |
                    GCNSPV_FEATURE_CUBE_ARRAYS | GCNSPV_FEATURE_STORAGE_MULTISAMPLE |
                    GCNSPV_FEATURE_MIN_LOD | GCNSPV_FEATURE_IMAGE_ATOMICS_64 |
                    GCNSPV_FEATURE_GEOMETRY | GCNSPV_FEATURE_TESSELLATION |
                    GCNSPV_FEATURE_BARYCENTRICS | GCNSPV_FEATURE_SAMPLE_SHADING |
                    GCNSPV_FEATURE_DUAL_SOURCE | GCNSPV_FEATURE_CLIP_DISTANCE |
                    GCNSPV_FEATURE_CULL_DISTANCE | GCNSPV_FEATURE_VERTEX_LAYER |
                    GCNSPV_FEATURE_VIEWPORTS | GCNSPV_FEATURE_DRAW_PARAMETERS |
                    GCNSPV_FEATURE_STENCIL_EXPORT | GCNSPV_FEATURE_DEMOTE |
                    GCNSPV_FEATURE_VERTEX_STORES | GCNSPV_FEATURE_FRAGMENT_STORES |
                    GCNSPV_FEATURE_SUBGROUP_QUAD | GCNSPV_FEATURE_TEXEL_BUFFERS |
                    GCNSPV_FEATURE_SUBGROUP_ARITHMETIC | GCNSPV_FEATURE_ROUND_NEAREST_16 |
                    GCNSPV_FEATURE_ROUND_TO_ZERO_16,
        .subgroup_size = 32,
        .min_subgroup_size = 32,
        .max_subgroup_size = 32,
        .subgroup_stages = ALL_CLASSIC_STAGES,
        .max_workgroup_invocations = 1024,
        .max_workgroup_size = {1024, 1024, 64},
        .max_shared_memory = 49152,
        .storage_buffer_alignment = 16,
    };
    if (!host)
        return;
    desktop.struct_size = host->struct_size;
    memcpy(host, &desktop, min_u32(desktop.struct_size, sizeof(desktop)));
}

static void or_default(uint32_t *field, uint32_t value)
{
    *field = *field ? *field : value;
}

static void fill_host_defaults(gcnspv_host *host, const gcnspv_host *usual)
{
    or_default(&host->spirv_version, usual->spirv_version);
    or_default(&host->subgroup_size, usual->subgroup_size);
    or_default(&host->min_subgroup_size, host->subgroup_size);
    or_default(&host->max_subgroup_size, host->subgroup_size);
    or_default(&host->max_workgroup_invocations, usual->max_workgroup_invocations);
    for (uint32_t axis = 0; axis < 3; axis++)
        or_default(&host->max_workgroup_size[axis], usual->max_workgroup_size[axis]);
    or_default(&host->max_shared_memory, usual->max_shared_memory);
    or_default(&host->storage_buffer_alignment, usual->storage_buffer_alignment);
}

gcnspv_host read_host(gcnspv_context *context, const gcnspv_host *given)
{
    gcnspv_host usual = {.struct_size = sizeof(usual)};
    gcnspv_host_default(&usual);
    if (!given)
        return usual;
    gcnspv_host host;
    REQUIRE_STRUCT(context, gcnspv_host, given, &host);
    fill_host_defaults(&host, &usual);
    if (host.spirv_version < FIRST_SPIRV_VERSION)
        reject(context, "the host's spirv_version must be 0x00010300 or later");
    if (!is_power_of_two(host.subgroup_size) || !is_power_of_two(host.min_subgroup_size) ||
        !is_power_of_two(host.max_subgroup_size) || !is_power_of_two(host.storage_buffer_alignment))
        reject(context, "the host's subgroup sizes and buffer alignment must be powers of two");
    host.spirv_version = min_u32(host.spirv_version, LAST_SPIRV_VERSION);
    if (!(host.features & GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL) &&
        host.min_subgroup_size != host.max_subgroup_size)
        host.spirv_version = min_u32(host.spirv_version, LAST_VERSION_OF_FIXED_SUBGROUPS);
    return host;
}

gcnspv_layout read_layout(gcnspv_context *context, const gcnspv_layout *given, gcnspv_stage stage)
{
    gcnspv_layout layout = {.push_constant_size = DEFAULT_PUSH_CONSTANT_SIZE};
    if (stage != GCNSPV_STAGE_COMPUTE)
        layout.push_constant_size /= 2;
    if (stage == GCNSPV_STAGE_PIXEL) {
        layout.set = 1;
        layout.push_constant_offset = layout.push_constant_size;
    }
    if (given)
        REQUIRE_STRUCT(context, gcnspv_layout, given, &layout);
    if ((layout.push_constant_offset | layout.push_constant_size) % 4)
        reject(context, "the layout's push constant offset and size must be multiples of 4");
    if (layout.first_binding > MAX_LAYOUT_NUMBER || layout.push_constant_offset > MAX_LAYOUT_NUMBER)
        reject(context, "the layout's first binding and push constant offset must not exceed 2^30");
    return layout;
}

void check_emit_flags(gcnspv_context *context, uint32_t flags)
{
    if (flags & ~(GCNSPV_EMIT_RELAXED_FLOATS | GCNSPV_EMIT_STRICT | GCNSPV_EMIT_GENERAL_ROUTE |
                  GCNSPV_EMIT_DEBUG_INFO))
        reject(context, "the flags hold a bit that is no GCNSPV_EMIT_* flag");
}
