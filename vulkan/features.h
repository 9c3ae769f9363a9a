/* What each GCNSPV_FEATURE_* bit and each extra is in Vulkan: its extension and its switches. */
#ifndef GCNSPV_VULKAN_FEATURES_H
#define GCNSPV_VULKAN_FEATURES_H

#include "vulkan/newer_extensions.h"

#include <gcnspv/vulkan.h>

#define FLOAT_CONTROL_FEATURES                                                     \
    (GCNSPV_FEATURE_PRESERVE_SPECIALS_32 | GCNSPV_FEATURE_PRESERVE_SPECIALS_64 |   \
     GCNSPV_FEATURE_PRESERVE_DENORMALS_32 | GCNSPV_FEATURE_PRESERVE_DENORMALS_64 | \
     GCNSPV_FEATURE_FLUSH_DENORMALS_32 | GCNSPV_FEATURE_FLUSH_DENORMALS_64 |       \
     GCNSPV_FEATURE_PRESERVE_DENORMALS_16 | GCNSPV_FEATURE_ROUND_NEAREST_32 |      \
     GCNSPV_FEATURE_ROUND_NEAREST_64 | GCNSPV_FEATURE_ROUND_TO_ZERO_32 |           \
     GCNSPV_FEATURE_ROUND_TO_ZERO_64 | GCNSPV_FEATURE_ROUND_NEAREST_16 |           \
     GCNSPV_FEATURE_ROUND_TO_ZERO_16)

#define MAX_FEATURE_EXTENSIONS 32
#define MAX_FEATURE_SWITCHES 64

typedef struct feature_set {
    uint64_t shader; /* GCNSPV_FEATURE_* */
    uint64_t extras; /* GCNSPV_VULKAN_* */
} feature_set;

typedef union feature_struct {
    VkBaseOutStructure base;
    VkPhysicalDevice16BitStorageFeatures storage_16bit;
    VkPhysicalDevice8BitStorageFeatures storage_8bit;
    VkPhysicalDeviceShaderFloat16Int8Features float16;
    VkPhysicalDeviceShaderAtomicInt64Features atomics_64;
    VkPhysicalDeviceSubgroupSizeControlFeatures size_control;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness;
    VkPhysicalDeviceBufferDeviceAddressFeatures device_address;
    VkPhysicalDeviceDescriptorIndexingFeatures indexing;
    VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_flow;
    VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT image_atomics_64;
    VkPhysicalDeviceShaderDrawParametersFeatures draw_parameters;
    VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures demote;
    VkPhysicalDeviceCustomBorderColorFeaturesEXT custom_borders;
    newer_features newer;
} feature_struct;

/* Room for the structs that a chain lacks. */
typedef struct feature_storage {
    feature_struct structs[MAX_FEATURE_SWITCHES];
} feature_storage;

/* The features that are neither core in this version nor in one of these extensions. */
feature_set gcnspv_vulkan_features_absent(uint32_t api_version,
                                          const VkExtensionProperties *offered,
                                          uint32_t offered_count);

/* Returns how many extensions these features need in this version. */
uint32_t gcnspv_vulkan_features_extensions(feature_set features, uint32_t api_version,
                                           const char *names[MAX_FEATURE_EXTENSIONS]);

/* Sets every switch of these features, and links in structs from `storage` where it must. */
void gcnspv_vulkan_features_enable(feature_set features, VkPhysicalDeviceFeatures2 *chain,
                                   feature_storage *storage);

/* Those of `features` that have no switch off in the chain. */
feature_set gcnspv_vulkan_features_enabled(feature_set features, VkPhysicalDeviceFeatures2 *chain);

#endif
