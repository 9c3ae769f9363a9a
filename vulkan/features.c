#include "vulkan/features.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_CORE UINT32_MAX

typedef struct extension {
    uint64_t features;
    uint32_t core_version;
    const char *name;
} extension;

static const extension extensions[] = {
    {GCNSPV_FEATURE_FLOAT16, VK_API_VERSION_1_2, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME},
    {GCNSPV_FEATURE_STORAGE_8BIT, VK_API_VERSION_1_2, VK_KHR_8BIT_STORAGE_EXTENSION_NAME},
    {GCNSPV_FEATURE_BUFFER_ATOMICS_64, VK_API_VERSION_1_2,
     VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME},
    {FLOAT_CONTROL_FEATURES | GCNSPV_FEATURE_FLOAT_CONTROLS_2, VK_API_VERSION_1_2,
     VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME},
    {GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL, VK_API_VERSION_1_3,
     VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME},
    {GCNSPV_FEATURE_DEVICE_ADDRESS, VK_API_VERSION_1_2,
     VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME},
    {GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS, VK_API_VERSION_1_2,
     VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME},
    {GCNSPV_FEATURE_ROBUST_BUFFERS, NEVER_CORE, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME},
    {GCNSPV_FEATURE_FUSED_FMA_32 | GCNSPV_FEATURE_FUSED_FMA_64, NEVER_CORE, "VK_KHR_shader_fma"},
    {GCNSPV_FEATURE_FLOAT_CONTROLS_2, VK_MAKE_API_VERSION(0, 1, 4, 0),
     "VK_KHR_shader_float_controls2"},
    {GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE, NEVER_CORE, "VK_KHR_shader_maximal_reconvergence"},
    {GCNSPV_FEATURE_SUBGROUP_UNIFORM_FLOW, NEVER_CORE,
     VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME},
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
    uint64_t feature;
    place own;
    place versioned;
} feature_switch;

/* clang-format off */
#define AT(TYPE, Type, member) \
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, offsetof(VkPhysicalDevice##Type, member)}
#define CORE(member) .own = AT(FEATURES_2, Features2, features.member)
#define PROMOTED(TYPE, Type, minor, member) \
    AT(TYPE, Type, member), AT(VULKAN_1_##minor##_FEATURES, Vulkan1##minor##Features, member)
#define NEWER(TYPE, index) {TYPE##_FEATURES_TYPE, offsetof(newer_features, switches[index])}
/* clang-format on */

static const feature_switch switches[] = {
    {GCNSPV_FEATURE_INT64, CORE(shaderInt64)},
    {GCNSPV_FEATURE_FLOAT64, CORE(shaderFloat64)},
    {GCNSPV_FEATURE_FLOAT16,
     PROMOTED(SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features, 2, shaderFloat16)},
    {GCNSPV_FEATURE_ROBUST_BUFFERS, CORE(robustBufferAccess)},
    {GCNSPV_FEATURE_ROBUST_BUFFERS,
     .own = AT(ROBUSTNESS_2_FEATURES_EXT, Robustness2FeaturesEXT, robustBufferAccess2)},
    {GCNSPV_FEATURE_STORAGE_8BIT,
     PROMOTED(8BIT_STORAGE_FEATURES, 8BitStorageFeatures, 2, storageBuffer8BitAccess)},
    {GCNSPV_FEATURE_STORAGE_16BIT,
     PROMOTED(16BIT_STORAGE_FEATURES, 16BitStorageFeatures, 1, storageBuffer16BitAccess)},
    {GCNSPV_FEATURE_BUFFER_ATOMICS_64,
     PROMOTED(SHADER_ATOMIC_INT64_FEATURES, ShaderAtomicInt64Features, 2,
              shaderBufferInt64Atomics)},
    {GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL,
     PROMOTED(SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures, 3, subgroupSizeControl)},
    {GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL,
     PROMOTED(SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures, 3,
              computeFullSubgroups)},
    {GCNSPV_FEATURE_DEVICE_ADDRESS,
     PROMOTED(BUFFER_DEVICE_ADDRESS_FEATURES, BufferDeviceAddressFeatures, 2, bufferDeviceAddress)},
    {GCNSPV_FEATURE_BUFFER_ARRAYS, CORE(shaderStorageBufferArrayDynamicIndexing)},
    {GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS,
     PROMOTED(DESCRIPTOR_INDEXING_FEATURES, DescriptorIndexingFeatures, 2,
              shaderStorageBufferArrayNonUniformIndexing)},
    {GCNSPV_FEATURE_FUSED_FMA_32, .own = NEWER(FMA, FMA_32_SWITCH)},
    {GCNSPV_FEATURE_FUSED_FMA_64, .own = NEWER(FMA, FMA_64_SWITCH)},
    {GCNSPV_FEATURE_FLOAT_CONTROLS_2, NEWER(FLOAT_CONTROLS_2, 0),
     NEWER(VULKAN_1_4, VULKAN_1_4_FLOAT_CONTROLS_2_SWITCH)},
    {GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE, .own = NEWER(MAXIMAL_RECONVERGENCE, 0)},
    {GCNSPV_FEATURE_SUBGROUP_UNIFORM_FLOW,
     .own = AT(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
               ShaderSubgroupUniformControlFlowFeaturesKHR, shaderSubgroupUniformControlFlow)},
};
_Static_assert(COUNT(switches) <= MAX_FEATURE_SWITCHES, "no room for every switch");

static bool is_offered(const char *name, const VkExtensionProperties *offered, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(offered[i].extensionName, name) == 0)
            return true;
    return false;
}

uint64_t gcnspv_vulkan_features_absent(uint32_t api_version, const VkExtensionProperties *offered,
                                       uint32_t offered_count)
{
    uint64_t absent = 0;
    for (size_t i = 0; i < COUNT(extensions); i++)
        if (api_version < extensions[i].core_version &&
            !is_offered(extensions[i].name, offered, offered_count))
            absent |= extensions[i].features;
    return absent;
}

uint32_t gcnspv_vulkan_features_extensions(uint64_t features, uint32_t api_version,
                                           const char *names[MAX_FEATURE_EXTENSIONS])
{
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT(extensions); i++)
        if ((features & extensions[i].features) && api_version < extensions[i].core_version)
            names[count++] = extensions[i].name;
    return count;
}

/* The structs' types are known only at run time, so their headers are read as bytes. */
static VkBool32 *find_switch(VkPhysicalDeviceFeatures2 *chain, const feature_switch *wanted)
{
    VkBaseOutStructure header;
    for (char *link = (char *)chain; link; link = (char *)header.pNext) {
        memcpy(&header, link, sizeof header);
        if (header.sType == wanted->own.type)
            return (VkBool32 *)(link + wanted->own.offset);
        if (wanted->versioned.offset && header.sType == wanted->versioned.type)
            return (VkBool32 *)(link + wanted->versioned.offset);
    }
    return NULL;
}

void gcnspv_vulkan_features_enable(uint64_t features, VkPhysicalDeviceFeatures2 *chain,
                                   feature_storage *storage)
{
    for (size_t i = 0; i < COUNT(switches); i++) {
        if (!(features & switches[i].feature))
            continue;
        VkBool32 *value = find_switch(chain, &switches[i]);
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

uint64_t gcnspv_vulkan_features_enabled(uint64_t features, VkPhysicalDeviceFeatures2 *chain)
{
    for (size_t i = 0; i < COUNT(switches); i++) {
        const VkBool32 *value = find_switch(chain, &switches[i]);
        if (!value || !*value)
            features &= ~switches[i].feature;
    }
    return features;
}
