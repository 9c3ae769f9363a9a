/* What a module asks of its host, and what the host doesn't promise. */
#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/support/bits.h"

typedef struct need_info {
    uint32_t capability; /* 0 for none */
    uint64_t feature;    /* 0 when every host has it, or when it depends on a width */
    const char *cause;
} need_info;

#define FEATURE(name, cause) GCNSPV_FEATURE_##name, cause " need GCNSPV_FEATURE_" #name
static const need_info needs[SPIRV_NEED_COUNT] = {
    [SPIRV_NEED_INT64] = {SpvCapabilityInt64, FEATURE(INT64, "64-bit integers")},
    [SPIRV_NEED_FLOAT64] = {SpvCapabilityFloat64, FEATURE(FLOAT64, "64-bit floats")},
    [SPIRV_NEED_FLOAT16] = {SpvCapabilityFloat16, FEATURE(FLOAT16, "16-bit floats")},
    [SPIRV_NEED_STORAGE_8BIT] = {SpvCapabilityStorageBuffer8BitAccess,
                                 FEATURE(STORAGE_8BIT, "byte accesses")},
    [SPIRV_NEED_STORAGE_16BIT] = {SpvCapabilityStorageBuffer16BitAccess,
                                  FEATURE(STORAGE_16BIT, "16-bit accesses")},
    [SPIRV_NEED_ATOMICS_64] = {SpvCapabilityInt64Atomics,
                               FEATURE(BUFFER_ATOMICS_64, "64-bit atomics")},
    [SPIRV_NEED_DEVICE_ADDRESS] = {SpvCapabilityPhysicalStorageBufferAddresses,
                                   FEATURE(DEVICE_ADDRESS,
                                           "addresses that only the GPU can compute")},
    [SPIRV_NEED_BUFFER_ARRAYS] = {SpvCapabilityStorageBufferArrayDynamicIndexing,
                                  FEATURE(BUFFER_ARRAYS, "arrays of buffers")},
    [SPIRV_NEED_NON_UNIFORM] = {SpvCapabilityShaderNonUniform, 0, NULL},
    [SPIRV_NEED_NON_UNIFORM_BUFFER_ARRAYS] = {SpvCapabilityStorageBufferArrayNonUniformIndexing,
                                              FEATURE(NON_UNIFORM_BUFFER_ARRAYS,
                                                      "varying elements")},
    [SPIRV_NEED_SUBGROUP] = {SpvCapabilityGroupNonUniform, 0, NULL},
    [SPIRV_NEED_BALLOT] = {SpvCapabilityGroupNonUniformBallot, FEATURE(SUBGROUP_BALLOT, "ballots")},
    [SPIRV_NEED_VOTE] = {SpvCapabilityGroupNonUniformVote, FEATURE(SUBGROUP_BALLOT, "votes")},
    [SPIRV_NEED_SHUFFLE] = {SpvCapabilityGroupNonUniformShuffle,
                            FEATURE(SUBGROUP_SHUFFLE, "reads of another lane")},
    [SPIRV_NEED_ARITHMETIC] = {SpvCapabilityGroupNonUniformArithmetic,
                               FEATURE(SUBGROUP_ARITHMETIC, "reductions")},
    [SPIRV_NEED_FMA] = {SPIRV_CAPABILITY_FMA_KHR, 0, NULL},
    [SPIRV_NEED_SPECIALS] = {SpvCapabilitySignedZeroInfNanPreserve, 0, NULL},
    [SPIRV_NEED_KEEP_DENORMALS] = {SpvCapabilityDenormPreserve, 0, NULL},
    [SPIRV_NEED_FLUSH_DENORMALS] = {SpvCapabilityDenormFlushToZero, 0, NULL},
    [SPIRV_NEED_ROUND_NEAREST] = {SpvCapabilityRoundingModeRTE, 0, NULL},
    [SPIRV_NEED_ROUND_TO_ZERO] = {SpvCapabilityRoundingModeRTZ, 0, NULL},
    [SPIRV_NEED_FLOAT_CONTROLS_2] = {SPIRV_CAPABILITY_FLOAT_CONTROLS_2,
                                     GCNSPV_FEATURE_FLOAT_CONTROLS_2, NULL},
    [SPIRV_NEED_QUAD] = {SpvCapabilityGroupNonUniformQuad,
                         FEATURE(SUBGROUP_QUAD, "reads within a quad")},
    [SPIRV_NEED_SAMPLED_1D] = {SpvCapabilitySampled1D, 0, NULL},
    [SPIRV_NEED_STORAGE_1D] = {SpvCapabilityImage1D, 0, NULL},
    [SPIRV_NEED_UNIFORM_TEXELS] = {SpvCapabilitySampledBuffer, 0, NULL},
    [SPIRV_NEED_STORAGE_TEXELS] = {SpvCapabilityImageBuffer, 0, NULL},
    [SPIRV_NEED_IMAGE_QUERY] = {SpvCapabilityImageQuery, 0, NULL},
    [SPIRV_NEED_EXTENDED_FORMATS] = {SpvCapabilityStorageImageExtendedFormats, 0, NULL},
    [SPIRV_NEED_CUBE_ARRAYS] = {SpvCapabilitySampledCubeArray,
                                FEATURE(CUBE_ARRAYS, "arrays of cubes")},
    [SPIRV_NEED_STORAGE_MULTISAMPLE] = {SpvCapabilityStorageImageMultisample,
                                        FEATURE(STORAGE_MULTISAMPLE,
                                                "stores to multisampled images")},
    [SPIRV_NEED_MULTISAMPLE_ARRAY] = {SpvCapabilityImageMSArray, 0, NULL},
    [SPIRV_NEED_READ_WITHOUT_FORMAT] = {SpvCapabilityStorageImageReadWithoutFormat,
                                        FEATURE(READ_WITHOUT_FORMAT,
                                                "loads from a storage image of unknown format")},
    [SPIRV_NEED_WRITE_WITHOUT_FORMAT] = {SpvCapabilityStorageImageWriteWithoutFormat,
                                         FEATURE(WRITE_WITHOUT_FORMAT,
                                                 "stores to an image of unknown format")},
    [SPIRV_NEED_MIN_LOD] = {SpvCapabilityMinLod, FEATURE(MIN_LOD, "samples with a minimum LOD")},
    [SPIRV_NEED_IMAGES_64] = {SpvCapabilityInt64ImageEXT,
                              FEATURE(IMAGE_ATOMICS_64, "64-bit image atomics")},
    [SPIRV_NEED_SAMPLED_ARRAYS] = {SpvCapabilitySampledImageArrayDynamicIndexing,
                                   FEATURE(IMAGE_ARRAYS, "arrays of images")},
    [SPIRV_NEED_STORAGE_ARRAYS] = {SpvCapabilityStorageImageArrayDynamicIndexing,
                                   FEATURE(IMAGE_ARRAYS, "arrays of images")},
    [SPIRV_NEED_NON_UNIFORM_SAMPLED_ARRAYS] = {SpvCapabilitySampledImageArrayNonUniformIndexing,
                                               FEATURE(NON_UNIFORM_IMAGE_ARRAYS,
                                                       "varying elements")},
    [SPIRV_NEED_NON_UNIFORM_STORAGE_ARRAYS] = {SpvCapabilityStorageImageArrayNonUniformIndexing,
                                               FEATURE(NON_UNIFORM_IMAGE_ARRAYS,
                                                       "varying elements")},
    [SPIRV_NEED_DERIVATIVES] = {SpvCapabilityDerivativeControl, 0, NULL},
    [SPIRV_NEED_INTERPOLATION] = {SpvCapabilityInterpolationFunction,
                                  FEATURE(SAMPLE_SHADING, "barycentrics away from the centre")},
    [SPIRV_NEED_SAMPLE_SHADING] = {SpvCapabilitySampleRateShading,
                                   FEATURE(SAMPLE_SHADING, "inputs at each sample")},
    [SPIRV_NEED_BARYCENTRICS] = {SpvCapabilityFragmentBarycentricKHR,
                                 FEATURE(BARYCENTRICS, "reads of each vertex's value")},
    [SPIRV_NEED_CLIP_DISTANCE] = {SpvCapabilityClipDistance,
                                  FEATURE(CLIP_DISTANCE, "clip distances")},
    [SPIRV_NEED_CULL_DISTANCE] = {SpvCapabilityCullDistance,
                                  FEATURE(CULL_DISTANCE, "cull distances")},
    [SPIRV_NEED_GEOMETRY] = {SpvCapabilityGeometry, FEATURE(GEOMETRY, "reads of a pixel's layer")},
    [SPIRV_NEED_VERTEX_LAYER] = {SpvCapabilityShaderViewportIndexLayerEXT,
                                 FEATURE(VERTEX_LAYER, "a vertex's layer and viewport")},
    [SPIRV_NEED_VIEWPORTS] = {SpvCapabilityMultiViewport, FEATURE(VIEWPORTS, "several viewports")},
    [SPIRV_NEED_DRAW_PARAMETERS] = {SpvCapabilityDrawParameters,
                                    FEATURE(DRAW_PARAMETERS, "a draw's bases and index")},
    [SPIRV_NEED_STENCIL_EXPORT] = {SpvCapabilityStencilExportEXT,
                                   FEATURE(STENCIL_EXPORT, "stencil exports")},
    [SPIRV_NEED_DEMOTE] = {SpvCapabilityDemoteToHelperInvocation, 0, NULL},
    [SPIRV_NEED_DUAL_SOURCE] = {0, FEATURE(DUAL_SOURCE, "two sources of blending")},
    [SPIRV_NEED_VERTEX_STORES] = {0, FEATURE(VERTEX_STORES, "stores in a vertex shader")},
    [SPIRV_NEED_TESSELLATION] = {SpvCapabilityTessellation, FEATURE(TESSELLATION, "patches")},
    [SPIRV_NEED_FRAGMENT_STORES] = {0, FEATURE(FRAGMENT_STORES, "stores in a pixel shader")},
};
#undef FEATURE

static const struct {
    uint64_t needs;
    uint32_t in_core_from;
    const char *name;
} extensions[] = {
    {SPIRV_NEED_BIT(STORAGE_8BIT), SPIRV_1_5, "SPV_KHR_8bit_storage"},
    {SPIRV_NEED_BIT(DEVICE_ADDRESS), SPIRV_1_5, "SPV_KHR_physical_storage_buffer"},
    {SPIRV_NEED_BIT(NON_UNIFORM), SPIRV_1_5, "SPV_EXT_descriptor_indexing"},
    {SPIRV_NEED_BIT(FMA), UINT32_MAX, "SPV_KHR_fma"},
    {SPIRV_NEED_BIT(SPECIALS) | SPIRV_NEED_BIT(KEEP_DENORMALS) | SPIRV_NEED_BIT(FLUSH_DENORMALS) |
         SPIRV_NEED_BIT(ROUND_NEAREST) | SPIRV_NEED_BIT(ROUND_TO_ZERO),
     SPIRV_1_4, "SPV_KHR_float_controls"},
    {SPIRV_NEED_BIT(FLOAT_CONTROLS_2), UINT32_MAX, "SPV_KHR_float_controls2"},
    {SPIRV_NEED_BIT(MAXIMAL_RECONVERGENCE), UINT32_MAX, "SPV_KHR_maximal_reconvergence"},
    {SPIRV_NEED_BIT(UNIFORM_FLOW), UINT32_MAX, "SPV_KHR_subgroup_uniform_control_flow"},
    {SPIRV_NEED_BIT(IMAGES_64), UINT32_MAX, "SPV_EXT_shader_image_int64"},
    {SPIRV_NEED_BIT(BARYCENTRICS), UINT32_MAX, "SPV_KHR_fragment_shader_barycentric"},
    {SPIRV_NEED_BIT(VERTEX_LAYER), UINT32_MAX, "SPV_EXT_shader_viewport_index_layer"},
    {SPIRV_NEED_BIT(STENCIL_EXPORT), UINT32_MAX, "SPV_EXT_shader_stencil_export"},
    {SPIRV_NEED_BIT(DEMOTE), SPIRV_1_6, "SPV_EXT_demote_to_helper_invocation"},
};

static const struct {
    gcnspv_caveat_kind kind;
    const char *text;
} caveats[SPIRV_CAVEAT_COUNT] = {
#define FLOAT(name, text) [SPIRV_CAVEAT_##name] = {GCNSPV_CAVEAT_FLOAT, text}
    FLOAT(UNFUSED, "the host may round the product of a fused multiply-add"),
    FLOAT(CONTRACTED, "contraction is allowed, so the host may fuse or reorder float arithmetic"),
    FLOAT(DENORMALS, "the host may not keep or flush denormals as the guest does"),
    FLOAT(SPECIALS, "the host may not preserve signed zeros, infinities and NaNs"),
    FLOAT(
        HALF_ROUNDING,
        "16-bit results are computed in 32 bits, and may be rounded twice or as the host chooses"),
    FLOAT(APPROXIMATE, "reciprocals, roots and transcendental functions have the host's precision"),
    FLOAT(ROUNDING, "the host can't be told to round to nearest even"),
    FLOAT(HALF_DENORMALS, "the host may flush denormal 16-bit floats"),
    FLOAT(UNDOCUMENTED, "the manuals don't settle how this instruction scales and rounds"),
    FLOAT(COARSE, "the host may take a coarse derivative in another row or column of the quad"),
#undef FLOAT
    [SPIRV_CAVEAT_NAN_BITS] = {GCNSPV_CAVEAT_NAN_BITS,
                               "a NaN result has the host's sign and payload"},
    [SPIRV_CAVEAT_RECONVERGENCE] =
        {GCNSPV_CAVEAT_RECONVERGENCE,
         "the host has neither maximal reconvergence nor subgroup-uniform control flow"},
    [SPIRV_CAVEAT_PROGRESS] = {GCNSPV_CAVEAT_PROGRESS,
                               "a loop may wait on this memory, and Vulkan doesn't promise that "
                               "other waves run meanwhile"},
};

_Static_assert((int)SPIRV_CAVEAT_COUNT <= (int)SPIRV_MAX_CAVEATS, "each caveat needs a place");

_Static_assert(SPIRV_NEED_COUNT < 64, "each need has a bit");

_Noreturn void spirv_fail(spirv_emitter *e, const char *what)
{
    workspace_fail(e->space, GCNSPV_ERROR_INTERNAL, e->origin, "the SPIR-V back end was given %s",
                   what);
}

bool spirv_use_if_present(spirv_emitter *e, spirv_need need, uint64_t feature)
{
    if ((e->target->host->features & feature) != feature)
        return false;
    e->needs |= (uint64_t)1 << need;
    e->module->required_features |= feature;
    return true;
}

void spirv_require(spirv_emitter *e, spirv_need need)
{
    if (!spirv_use_if_present(e, need, needs[need].feature))
        workspace_fail(e->space, GCNSPV_ERROR_MISSING_FEATURE, e->origin,
                       "%s, which the host lacks", needs[need].cause);
}

void spirv_add_caveat(spirv_emitter *e, spirv_caveat caveat)
{
    if (e->caveats & 1U << caveat)
        return;
    e->caveats |= 1U << caveat;
    e->module->caveats[e->module->caveat_count++] =
        (gcnspv_caveat){caveats[caveat].kind, e->origin, caveats[caveat].text};
}

void spirv_write_capabilities(spirv_emitter *e, word_list *section)
{
    spirv_put(e, section, SpvOpCapability, SPIRV_WORDS(SpvCapabilityShader));
    for (uint64_t left = e->needs; left; left &= left - 1) {
        uint32_t need = lowest_bit(left);
        if (needs[need].capability)
            spirv_put(e, section, SpvOpCapability, SPIRV_WORDS(needs[need].capability));
    }
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if ((e->needs & extensions[i].needs) && e->version < extensions[i].in_core_from)
            spirv_put_string(e, section, SpvOpExtension, 0, extensions[i].name, 0);
    }
}
