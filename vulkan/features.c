#include "vulkan/features.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_CORE UINT32_MAX

/* clang-format off */
#define SHADER(bits) {.shader = (bits)}
#define EXTRA(bits) {.extras = (bits)}
/* clang-format on */

typedef struct extension {
    feature_set features;
    uint32_t core_version;
    const char *name;
} extension;

static const extension extensions[] = {
    {SHADER(GCNSPV_FEATURE_FLOAT16), VK_API_VERSION_1_2, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_STORAGE_8BIT), VK_API_VERSION_1_2, VK_KHR_8BIT_STORAGE_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_BUFFER_ATOMICS_64), VK_API_VERSION_1_2,
     VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME},
    {SHADER(FLOAT_CONTROL_FEATURES | GCNSPV_FEATURE_FLOAT_CONTROLS_2), VK_API_VERSION_1_2,
     VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL | GCNSPV_FEATURE_FULL_SUBGROUPS),
     VK_API_VERSION_1_3, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_DEVICE_ADDRESS), VK_API_VERSION_1_2,
     VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS | GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS),
     VK_API_VERSION_1_2, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_ROBUST_BUFFERS | GCNSPV_FEATURE_ROBUST_IMAGES), NEVER_CORE,
     VK_EXT_ROBUSTNESS_2_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_FUSED_FMA_32 | GCNSPV_FEATURE_FUSED_FMA_64), NEVER_CORE,
     "VK_KHR_shader_fma"},
    {SHADER(GCNSPV_FEATURE_FLOAT_CONTROLS_2), VK_MAKE_API_VERSION(0, 1, 4, 0),
     "VK_KHR_shader_float_controls2"},
    {SHADER(GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE), NEVER_CORE,
     "VK_KHR_shader_maximal_reconvergence"},
    {SHADER(GCNSPV_FEATURE_SUBGROUP_UNIFORM_FLOW), NEVER_CORE,
     VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_IMAGE_ATOMICS_64), NEVER_CORE,
     VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_BARYCENTRICS), NEVER_CORE, "VK_KHR_fragment_shader_barycentric"},
    {SHADER(GCNSPV_FEATURE_VERTEX_LAYER), NEVER_CORE,
     VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_STENCIL_EXPORT), NEVER_CORE,
     VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME},
    {SHADER(GCNSPV_FEATURE_DEMOTE), VK_API_VERSION_1_3,
     VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME},
    {EXTRA(GCNSPV_VULKAN_MIRROR_ONCE), NEVER_CORE,
     VK_KHR_SAMPLER_MIRROR_CLAMP_TO_EDGE_EXTENSION_NAME},
    {EXTRA(GCNSPV_VULKAN_MIN_MAX_FILTERS), NEVER_CORE, VK_EXT_SAMPLER_FILTER_MINMAX_EXTENSION_NAME},
    {EXTRA(GCNSPV_VULKAN_CUSTOM_BORDERS), NEVER_CORE, VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME},
    {EXTRA(GCNSPV_VULKAN_CUBE_SEAMS), NEVER_CORE, "VK_EXT_non_seamless_cube_map"},
};
_Static_assert(COUNT(extensions) <= MAX_FEATURE_EXTENSIONS, "no room for every extension");

/* A VkBool32 in a struct of a feature chain. */
typedef struct place {
    VkStructureType type;
    size_t offset; /* 0 for no place */
} place;

/* Vulkan forbids a chain to have both a feature's own struct and the struct of the version that
 * took the feature in, so a switch has two possible places. */
typedef struct feature_switch {
    feature_set feature;
    place own;
    place versioned;
} feature_switch;

/* clang-format off */
#define AT(TYPE, Type, member) \
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, offsetof(VkPhysicalDevice##Type, member)}
#define CORE(member) .own = AT(FEATURES_2, Features2, features.member)
#define PROMOTED(TYPE, Type, minor, member) \
    AT(TYPE, Type, member), AT(VULKAN_1_##minor##_FEATURES, Vulkan1##minor##Features, member)
/* The extension has no switch, but Vulkan 1.2's struct must agree with it where a chain has one. */
#define WITH_EXTENSION(member) .versioned = AT(VULKAN_1_2_FEATURES, Vulkan12Features, member)
#define NEWER(TYPE, index) {TYPE##_FEATURES_TYPE, offsetof(newer_features, switches[index])}
/* clang-format on */

static const feature_switch switches[] = {
    {SHADER(GCNSPV_FEATURE_INT64), CORE(shaderInt64)},
    {SHADER(GCNSPV_FEATURE_FLOAT64), CORE(shaderFloat64)},
    {SHADER(GCNSPV_FEATURE_FLOAT16),
     PROMOTED(SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features, 2, shaderFloat16)},
    {SHADER(GCNSPV_FEATURE_ROBUST_BUFFERS), CORE(robustBufferAccess)},
    {SHADER(GCNSPV_FEATURE_ROBUST_BUFFERS),
     .own = AT(ROBUSTNESS_2_FEATURES_EXT, Robustness2FeaturesEXT, robustBufferAccess2)},
    {SHADER(GCNSPV_FEATURE_STORAGE_8BIT),
     PROMOTED(8BIT_STORAGE_FEATURES, 8BitStorageFeatures, 2, storageBuffer8BitAccess)},
    {SHADER(GCNSPV_FEATURE_STORAGE_16BIT),
     PROMOTED(16BIT_STORAGE_FEATURES, 16BitStorageFeatures, 1, storageBuffer16BitAccess)},
    {SHADER(GCNSPV_FEATURE_BUFFER_ATOMICS_64),
     PROMOTED(SHADER_ATOMIC_INT64_FEATURES, ShaderAtomicInt64Features, 2,
              shaderBufferInt64Atomics)},
    {SHADER(GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL),
     PROMOTED(SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures, 3, subgroupSizeControl)},
    {SHADER(GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL | GCNSPV_FEATURE_FULL_SUBGROUPS),
     PROMOTED(SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures, 3,
              computeFullSubgroups)},
    {SHADER(GCNSPV_FEATURE_DEVICE_ADDRESS),
     PROMOTED(BUFFER_DEVICE_ADDRESS_FEATURES, BufferDeviceAddressFeatures, 2, bufferDeviceAddress)},
    {SHADER(GCNSPV_FEATURE_BUFFER_ARRAYS), CORE(shaderStorageBufferArrayDynamicIndexing)},
    {SHADER(GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS),
     PROMOTED(DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, 2,
              shaderStorageBufferArrayNonUniformIndexing)},
    {SHADER(GCNSPV_FEATURE_FUSED_FMA_32), .own = NEWER(FMA, FMA_32_SWITCH)},
    {SHADER(GCNSPV_FEATURE_FUSED_FMA_64), .own = NEWER(FMA, FMA_64_SWITCH)},
    {SHADER(GCNSPV_FEATURE_FLOAT_CONTROLS_2), NEWER(FLOAT_CONTROLS_2, 0),
     NEWER(VULKAN_1_4, VULKAN_1_4_FLOAT_CONTROLS_2_SWITCH)},
    {SHADER(GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE), .own = NEWER(MAXIMAL_RECONVERGENCE, 0)},
    {SHADER(GCNSPV_FEATURE_SUBGROUP_UNIFORM_FLOW),
     .own = AT(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
               ShaderSubgroupUniformControlFlowFeaturesKHR, shaderSubgroupUniformControlFlow)},
    {SHADER(GCNSPV_FEATURE_IMAGE_ARRAYS), CORE(shaderSampledImageArrayDynamicIndexing)},
    {SHADER(GCNSPV_FEATURE_IMAGE_ARRAYS), CORE(shaderStorageImageArrayDynamicIndexing)},
    {SHADER(GCNSPV_FEATURE_READ_WITHOUT_FORMAT), CORE(shaderStorageImageReadWithoutFormat)},
    {SHADER(GCNSPV_FEATURE_WRITE_WITHOUT_FORMAT), CORE(shaderStorageImageWriteWithoutFormat)},
    {SHADER(GCNSPV_FEATURE_CUBE_ARRAYS), CORE(imageCubeArray)},
    {SHADER(GCNSPV_FEATURE_STORAGE_MULTISAMPLE), CORE(shaderStorageImageMultisample)},
    {SHADER(GCNSPV_FEATURE_MIN_LOD), CORE(shaderResourceMinLod)},
    {SHADER(GCNSPV_FEATURE_GEOMETRY), CORE(geometryShader)},
    {SHADER(GCNSPV_FEATURE_TESSELLATION), CORE(tessellationShader)},
    {SHADER(GCNSPV_FEATURE_SAMPLE_SHADING), CORE(sampleRateShading)},
    {SHADER(GCNSPV_FEATURE_DUAL_SOURCE), CORE(dualSrcBlend)},
    {SHADER(GCNSPV_FEATURE_CLIP_DISTANCE), CORE(shaderClipDistance)},
    {SHADER(GCNSPV_FEATURE_CULL_DISTANCE), CORE(shaderCullDistance)},
    {SHADER(GCNSPV_FEATURE_VIEWPORTS), CORE(multiViewport)},
    {SHADER(GCNSPV_FEATURE_VERTEX_STORES), CORE(vertexPipelineStoresAndAtomics)},
    {SHADER(GCNSPV_FEATURE_FRAGMENT_STORES), CORE(fragmentStoresAndAtomics)},
    {SHADER(GCNSPV_FEATURE_ROBUST_IMAGES),
     .own = AT(ROBUSTNESS_2_FEATURES_EXT, Robustness2FeaturesEXT, robustImageAccess2)},
    {SHADER(GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS),
     PROMOTED(DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, 2,
              shaderSampledImageArrayNonUniformIndexing)},
    {SHADER(GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS),
     PROMOTED(DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, 2,
              shaderStorageImageArrayNonUniformIndexing)},
    {SHADER(GCNSPV_FEATURE_IMAGE_ATOMICS_64),
     .own = AT(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, ShaderImageAtomicInt64FeaturesEXT,
               shaderImageInt64Atomics)},
    {SHADER(GCNSPV_FEATURE_BARYCENTRICS), .own = NEWER(BARYCENTRICS, 0)},
    {SHADER(GCNSPV_FEATURE_DRAW_PARAMETERS),
     PROMOTED(SHADER_DRAW_PARAMETERS_FEATURES, ShaderDrawParametersFeatures, 1,
              shaderDrawParameters)},
    {SHADER(GCNSPV_FEATURE_DEMOTE),
     PROMOTED(SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES, ShaderDemoteToHelperInvocationFeatures,
              3, shaderDemoteToHelperInvocation)},
    {SHADER(GCNSPV_FEATURE_VERTEX_LAYER), WITH_EXTENSION(shaderOutputLayer)},
    {SHADER(GCNSPV_FEATURE_VERTEX_LAYER), WITH_EXTENSION(shaderOutputViewportIndex)},
    {EXTRA(GCNSPV_VULKAN_MIRROR_ONCE), WITH_EXTENSION(samplerMirrorClampToEdge)},
    {EXTRA(GCNSPV_VULKAN_MIN_MAX_FILTERS), WITH_EXTENSION(samplerFilterMinmax)},
    {EXTRA(GCNSPV_VULKAN_CUSTOM_BORDERS),
     .own = AT(CUSTOM_BORDER_COLOR_FEATURES_EXT, CustomBorderColorFeaturesEXT, customBorderColors)},
    {EXTRA(GCNSPV_VULKAN_CUSTOM_BORDERS),
     .own = AT(CUSTOM_BORDER_COLOR_FEATURES_EXT, CustomBorderColorFeaturesEXT,
               customBorderColorWithoutFormat)},
    {EXTRA(GCNSPV_VULKAN_CUBE_SEAMS), .own = NEWER(CUBE_SEAMS, 0)},
    {EXTRA(GCNSPV_VULKAN_BLOCK_COMPRESSION), CORE(textureCompressionBC)},
    {EXTRA(GCNSPV_VULKAN_ANISOTROPY), CORE(samplerAnisotropy)},
    {EXTRA(GCNSPV_VULKAN_STORAGE_FORMATS), CORE(shaderStorageImageExtendedFormats)},
    {EXTRA(GCNSPV_VULKAN_GEOMETRY_POINT_SIZE), CORE(shaderTessellationAndGeometryPointSize)},
};
_Static_assert(COUNT(switches) <= MAX_FEATURE_SWITCHES, "no room for every switch");

static bool overlap(feature_set a, feature_set b)
{
    return (a.shader & b.shader) || (a.extras & b.extras);
}

static bool is_offered(const char *name, const VkExtensionProperties *offered, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(offered[i].extensionName, name) == 0)
            return true;
    return false;
}

feature_set gcnspv_vulkan_features_absent(uint32_t api_version,
                                          const VkExtensionProperties *offered,
                                          uint32_t offered_count)
{
    feature_set absent = {0};
    for (size_t i = 0; i < COUNT(extensions); i++)
        if (api_version < extensions[i].core_version &&
            !is_offered(extensions[i].name, offered, offered_count)) {
            absent.shader |= extensions[i].features.shader;
            absent.extras |= extensions[i].features.extras;
        }
    /* MoltenVK reports barycentrics, and then fails to translate PerVertexKHR to Metal. */
    if (is_offered("VK_KHR_portability_subset", offered, offered_count))
        absent.shader |= GCNSPV_FEATURE_BARYCENTRICS;
    return absent;
}

uint32_t gcnspv_vulkan_features_extensions(feature_set features, uint32_t api_version,
                                           const char *names[MAX_FEATURE_EXTENSIONS])
{
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT(extensions); i++)
        if (overlap(features, extensions[i].features) && api_version < extensions[i].core_version)
            names[count++] = extensions[i].name;
    return count;
}

/* The structs' types are known only at run time, so their headers are read as bytes. */
static VkBool32 *find_switch(VkPhysicalDeviceFeatures2 *chain, const feature_switch *wanted)
{
    VkBaseOutStructure header;
    for (char *link = (char *)chain; link; link = (char *)header.pNext) {
        memcpy(&header, link, sizeof header);
        if (wanted->own.offset && header.sType == wanted->own.type)
            return (VkBool32 *)(link + wanted->own.offset);
        if (wanted->versioned.offset && header.sType == wanted->versioned.type)
            return (VkBool32 *)(link + wanted->versioned.offset);
    }
    return NULL;
}

void gcnspv_vulkan_features_enable(feature_set features, VkPhysicalDeviceFeatures2 *chain,
                                   feature_storage *storage)
{
    for (size_t i = 0; i < COUNT(switches); i++) {
        if (!overlap(features, switches[i].feature))
            continue;
        VkBool32 *value = find_switch(chain, &switches[i]);
        if (!value && !switches[i].own.offset)
            continue;
        if (!value) {
            feature_struct *added = &storage->structs[i];
            memset(added, 0, sizeof *added);
            added->base.sType = switches[i].own.type;
            added->base.pNext = chain->pNext;
            chain->pNext = added;
            value = (VkBool32 *)((char *)added + switches[i].own.offset);
        }
        *value = VK_TRUE;
    }
}

feature_set gcnspv_vulkan_features_enabled(feature_set features, VkPhysicalDeviceFeatures2 *chain)
{
    for (size_t i = 0; i < COUNT(switches); i++) {
        const VkBool32 *value = find_switch(chain, &switches[i]);
        if (value ? !*value : switches[i].own.offset != 0) {
            features.shader &= ~switches[i].feature.shader;
            features.extras &= ~switches[i].feature.extras;
        }
    }
    return features;
}
