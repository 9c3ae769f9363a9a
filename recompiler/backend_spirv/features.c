/* What a module asks of its host, and what the host doesn't promise. */
#include "recompiler/backend_spirv/emitter.h"

typedef struct need_info {
    uint32_t capability; /* 0 for none */
    uint64_t feature;    /* 0 when every host has it, or when it depends on a width */
    const char *cause;
} need_info;

static const need_info needs[SPIRV_NEED_COUNT] = {
    [SPIRV_NEED_INT64] = {SpvCapabilityInt64, GCNSPV_FEATURE_INT64,
                          "64-bit integers need GCNSPV_FEATURE_INT64"},
    [SPIRV_NEED_FLOAT64] = {SpvCapabilityFloat64, GCNSPV_FEATURE_FLOAT64,
                            "64-bit floats need GCNSPV_FEATURE_FLOAT64"},
    [SPIRV_NEED_STORAGE_8BIT] = {SpvCapabilityStorageBuffer8BitAccess, GCNSPV_FEATURE_STORAGE_8BIT,
                                 "byte accesses need GCNSPV_FEATURE_STORAGE_8BIT"},
    [SPIRV_NEED_STORAGE_16BIT] = {SpvCapabilityStorageBuffer16BitAccess,
                                  GCNSPV_FEATURE_STORAGE_16BIT,
                                  "16-bit accesses need GCNSPV_FEATURE_STORAGE_16BIT"},
    [SPIRV_NEED_ATOMICS_64] = {SpvCapabilityInt64Atomics, GCNSPV_FEATURE_BUFFER_ATOMICS_64,
                               "64-bit atomics need GCNSPV_FEATURE_BUFFER_ATOMICS_64"},
    [SPIRV_NEED_DEVICE_ADDRESS] =
        {SpvCapabilityPhysicalStorageBufferAddresses, GCNSPV_FEATURE_DEVICE_ADDRESS,
         "addresses that only the GPU can compute need GCNSPV_FEATURE_DEVICE_ADDRESS"},
    [SPIRV_NEED_BUFFER_ARRAYS] = {SpvCapabilityStorageBufferArrayDynamicIndexing,
                                  GCNSPV_FEATURE_BUFFER_ARRAYS,
                                  "arrays of buffers need GCNSPV_FEATURE_BUFFER_ARRAYS"},
    [SPIRV_NEED_NON_UNIFORM] = {SpvCapabilityShaderNonUniform, 0, NULL},
    [SPIRV_NEED_NON_UNIFORM_BUFFER_ARRAYS] =
        {SpvCapabilityStorageBufferArrayNonUniformIndexing,
         GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS,
         "varying elements need GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS"},
    [SPIRV_NEED_SUBGROUP] = {SpvCapabilityGroupNonUniform, 0, NULL},
    [SPIRV_NEED_BALLOT] = {SpvCapabilityGroupNonUniformBallot, GCNSPV_FEATURE_SUBGROUP_BALLOT,
                           "ballots need GCNSPV_FEATURE_SUBGROUP_BALLOT"},
    [SPIRV_NEED_VOTE] = {SpvCapabilityGroupNonUniformVote, GCNSPV_FEATURE_SUBGROUP_BALLOT,
                         "votes need GCNSPV_FEATURE_SUBGROUP_BALLOT"},
    [SPIRV_NEED_SHUFFLE] = {SpvCapabilityGroupNonUniformShuffle, GCNSPV_FEATURE_SUBGROUP_SHUFFLE,
                            "reads of another lane need GCNSPV_FEATURE_SUBGROUP_SHUFFLE"},
    [SPIRV_NEED_FMA] = {SPIRV_CAPABILITY_FMA_KHR, 0, NULL},
    [SPIRV_NEED_SPECIALS] = {SpvCapabilitySignedZeroInfNanPreserve, 0, NULL},
    [SPIRV_NEED_KEEP_DENORMALS] = {SpvCapabilityDenormPreserve, 0, NULL},
    [SPIRV_NEED_FLUSH_DENORMALS] = {SpvCapabilityDenormFlushToZero, 0, NULL},
    [SPIRV_NEED_ROUND_NEAREST] = {SpvCapabilityRoundingModeRTE, 0, NULL},
    [SPIRV_NEED_ROUND_TO_ZERO] = {SpvCapabilityRoundingModeRTZ, 0, NULL},
    [SPIRV_NEED_FLOAT_CONTROLS_2] = {SPIRV_CAPABILITY_FLOAT_CONTROLS_2,
                                     GCNSPV_FEATURE_FLOAT_CONTROLS_2, NULL},
};

static const struct {
    uint32_t needs;
    uint32_t in_core_from;
    const char *name;
} extensions[] = {
    {1U << SPIRV_NEED_STORAGE_8BIT, SPIRV_1_5, "SPV_KHR_8bit_storage"},
    {1U << SPIRV_NEED_DEVICE_ADDRESS, SPIRV_1_5, "SPV_KHR_physical_storage_buffer"},
    {1U << SPIRV_NEED_NON_UNIFORM, SPIRV_1_5, "SPV_EXT_descriptor_indexing"},
    {1U << SPIRV_NEED_FMA, UINT32_MAX, "SPV_KHR_fma"},
    {1U << SPIRV_NEED_SPECIALS | 1U << SPIRV_NEED_KEEP_DENORMALS |
         1U << SPIRV_NEED_FLUSH_DENORMALS | 1U << SPIRV_NEED_ROUND_NEAREST |
         1U << SPIRV_NEED_ROUND_TO_ZERO,
     SPIRV_1_4, "SPV_KHR_float_controls"},
    {1U << SPIRV_NEED_FLOAT_CONTROLS_2, UINT32_MAX, "SPV_KHR_float_controls2"},
    {1U << SPIRV_NEED_MAXIMAL_RECONVERGENCE, UINT32_MAX, "SPV_KHR_maximal_reconvergence"},
    {1U << SPIRV_NEED_UNIFORM_FLOW, UINT32_MAX, "SPV_KHR_subgroup_uniform_control_flow"},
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
    FLOAT(HALF_ROUNDING, "16-bit results are computed in 32 bits, and rounded as the host chooses"),
    FLOAT(APPROXIMATE, "reciprocals, roots and transcendental functions have the host's precision"),
    FLOAT(ROUNDING, "the host can't be told to round to nearest even"),
    FLOAT(HALF_DENORMALS, "the host may flush denormal 16-bit floats"),
    FLOAT(UNDOCUMENTED, "the manuals don't settle how this instruction scales and rounds"),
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

_Noreturn void spirv_fail(spirv_emitter *e, const char *what)
{
    workspace_fail(e->space, GCNSPV_ERROR_INTERNAL, e->origin, "the SPIR-V back end was given %s",
                   what);
}

bool spirv_use_if_present(spirv_emitter *e, spirv_need need, uint64_t feature)
{
    if ((e->target->host->features & feature) != feature)
        return false;
    e->needs |= 1U << need;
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
    for (uint32_t need = 0; e->needs >> need; need++) {
        if (e->needs >> need & 1 && needs[need].capability)
            spirv_put(e, section, SpvOpCapability, SPIRV_WORDS(needs[need].capability));
    }
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if ((e->needs & extensions[i].needs) && e->version < extensions[i].in_core_from)
            spirv_put_string(e, section, SpvOpExtension, 0, extensions[i].name, 0);
    }
}
