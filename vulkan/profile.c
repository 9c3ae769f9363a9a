/* Fills a gcnspv_host from a physical device. */
#include "vulkan/profile.h"

#include <string.h>

#include "portable/malloc_functions.h"
#include "portable/struct_size.h"

/* Features that a device has if it has their extension and their switches. */
#define SWITCHED_FEATURES                                                                         \
    (GCNSPV_FEATURE_INT64 | GCNSPV_FEATURE_FLOAT64 | GCNSPV_FEATURE_FLOAT16 |                     \
     GCNSPV_FEATURE_STORAGE_8BIT | GCNSPV_FEATURE_STORAGE_16BIT |                                 \
     GCNSPV_FEATURE_BUFFER_ATOMICS_64 | GCNSPV_FEATURE_FUSED_FMA_32 |                             \
     GCNSPV_FEATURE_FUSED_FMA_64 | GCNSPV_FEATURE_DEVICE_ADDRESS | GCNSPV_FEATURE_BUFFER_ARRAYS | \
     GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS | GCNSPV_FEATURE_FLOAT_CONTROLS_2 |                 \
     GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE | GCNSPV_FEATURE_SUBGROUP_UNIFORM_FLOW |                \
     GCNSPV_FEATURE_FULL_SUBGROUPS | IMAGE_AND_DRAW_FEATURES)
/* Every bit from ROBUST_IMAGES to FRAGMENT_STORES, and every bit up to the last extra. */
#define IMAGE_AND_DRAW_FEATURES (2 * GCNSPV_FEATURE_FRAGMENT_STORES - GCNSPV_FEATURE_ROBUST_IMAGES)
#define ALL_EXTRAS (2 * GCNSPV_VULKAN_GEOMETRY_POINT_SIZE - 1)

enum { VENDOR_AMD = 0x1002, VENDOR_GOOGLE = 0x1ae0 };

#define FIRST_INFO_SIZE (offsetof(gcnspv_vulkan_profile_info, allocator_user) + sizeof(void *))

typedef struct device_query {
    gcnspv_vulkan_profile_info info;
    PFN_vkGetPhysicalDeviceProperties get_properties;
    PFN_vkGetPhysicalDeviceProperties2 get_properties2;
    PFN_vkGetPhysicalDeviceFeatures2 get_features2;
    PFN_vkEnumerateDeviceExtensionProperties get_extensions;
    uint32_t api_version; /* the lower of the instance's and the device's */
    feature_set absent;   /* features that the device has no extension for */
    VkPhysicalDeviceProperties2 properties;
    VkPhysicalDeviceSubgroupProperties subgroup;
    VkPhysicalDeviceFloatControlsProperties floats;
    VkPhysicalDeviceSubgroupSizeControlProperties sizes;
    VkPhysicalDeviceRobustness2PropertiesEXT robustness;
} device_query;

static bool read_info(const gcnspv_vulkan_profile_info *given, gcnspv_vulkan_profile_info *info)
{
    if (struct_size_of(given) < FIRST_INFO_SIZE || !read_struct(given, info, sizeof *info))
        return false;
    if (!info->api_version)
        info->api_version = VK_API_VERSION_1_1;
    if (!info->allocate && !info->release) {
        info->allocate = allocate_with_malloc;
        info->release = release_with_free;
    }
    return info->allocate && info->release && info->get_instance_proc_addr && info->instance &&
           info->physical_device;
}

#define LOAD(info, name) ((PFN_##name)(info)->get_instance_proc_addr((info)->instance, #name))

static gcnspv_status query_version(device_query *query)
{
    const gcnspv_vulkan_profile_info *info = &query->info;
    query->get_properties = LOAD(info, vkGetPhysicalDeviceProperties);
    query->get_properties2 = LOAD(info, vkGetPhysicalDeviceProperties2);
    query->get_features2 = LOAD(info, vkGetPhysicalDeviceFeatures2);
    query->get_extensions = LOAD(info, vkEnumerateDeviceExtensionProperties);
    if (!query->get_properties || !query->get_properties2 || !query->get_features2 ||
        !query->get_extensions)
        return GCNSPV_ERROR_MISSING_FEATURE;

    query->get_properties(info->physical_device, &query->properties.properties);
    uint32_t device_version = query->properties.properties.apiVersion;
    query->api_version = device_version < info->api_version ? device_version : info->api_version;
    return query->api_version < VK_API_VERSION_1_1 ? GCNSPV_ERROR_MISSING_FEATURE : GCNSPV_OK;
}

/* With no layer named, listing extensions can fail only for lack of memory. */
static gcnspv_status query_extensions(device_query *query)
{
    const gcnspv_vulkan_profile_info *info = &query->info;
    uint32_t count = 0;
    if (query->get_extensions(info->physical_device, NULL, &count, NULL) < 0)
        return GCNSPV_ERROR_OUT_OF_MEMORY;
    VkExtensionProperties *offered =
        info->allocate(info->allocator_user, ((size_t)count + 1) * sizeof *offered);
    if (!offered)
        return GCNSPV_ERROR_OUT_OF_MEMORY;
    bool listed = query->get_extensions(info->physical_device, NULL, &count, offered) >= 0;
    if (listed)
        query->absent = gcnspv_vulkan_features_absent(query->api_version, offered, count);
    info->release(info->allocator_user, offered);
    return listed ? GCNSPV_OK : GCNSPV_ERROR_OUT_OF_MEMORY;
}

#define LINK(query, member, TYPE)                                      \
    ((query)->member.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, \
     (query)->member.pNext = (query)->properties.pNext,                \
     (query)->properties.pNext = &(query)->member)

static void query_properties(device_query *query)
{
    query->properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    LINK(query, subgroup, SUBGROUP_PROPERTIES);
    if (!(query->absent.shader & FLOAT_CONTROL_FEATURES))
        LINK(query, floats, FLOAT_CONTROLS_PROPERTIES);
    if (!(query->absent.shader & GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL))
        LINK(query, sizes, SUBGROUP_SIZE_CONTROL_PROPERTIES);
    if (!(query->absent.shader & GCNSPV_FEATURE_ROBUST_BUFFERS))
        LINK(query, robustness, ROBUSTNESS_2_PROPERTIES_EXT);
    query->get_properties2(query->info.physical_device, &query->properties);
}

static uint64_t when(bool condition, uint64_t feature)
{
    return condition ? feature : 0;
}

/* Where widths must agree, this keeps the modes that guests use most: either for f32, and denormals
 * kept in the others. */
static uint64_t denormal_features(const VkPhysicalDeviceFloatControlsProperties *floats)
{
    VkShaderFloatControlsIndependence independence = floats->denormBehaviorIndependence;
    uint64_t singles =
        when(floats->shaderDenormPreserveFloat32, GCNSPV_FEATURE_PRESERVE_DENORMALS_32) |
        when(floats->shaderDenormFlushToZeroFloat32, GCNSPV_FEATURE_FLUSH_DENORMALS_32);
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
        return singles;
    return singles |
           when(floats->shaderDenormPreserveFloat16, GCNSPV_FEATURE_PRESERVE_DENORMALS_16) |
           when(floats->shaderDenormPreserveFloat64, GCNSPV_FEATURE_PRESERVE_DENORMALS_64) |
           when(floats->shaderDenormFlushToZeroFloat64 &&
                    independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
                GCNSPV_FEATURE_FLUSH_DENORMALS_64);
}

/* No module rounds f16 and f64 differently, so each is free wherever f32 is. */
static uint64_t rounding_features(const VkPhysicalDeviceFloatControlsProperties *floats)
{
    bool keeps_specials = floats->shaderSignedZeroInfNanPreserveFloat16;
    uint64_t nearest = when(floats->shaderRoundingModeRTEFloat16 && keeps_specials,
                            GCNSPV_FEATURE_ROUND_NEAREST_16) |
                       when(floats->shaderRoundingModeRTEFloat32, GCNSPV_FEATURE_ROUND_NEAREST_32) |
                       when(floats->shaderRoundingModeRTEFloat64, GCNSPV_FEATURE_ROUND_NEAREST_64);
    if (floats->roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
        return nearest;
    return nearest |
           when(floats->shaderRoundingModeRTZFloat16 && keeps_specials,
                GCNSPV_FEATURE_ROUND_TO_ZERO_16) |
           when(floats->shaderRoundingModeRTZFloat32, GCNSPV_FEATURE_ROUND_TO_ZERO_32) |
           when(floats->shaderRoundingModeRTZFloat64, GCNSPV_FEATURE_ROUND_TO_ZERO_64);
}

static uint64_t float_features(const VkPhysicalDeviceFloatControlsProperties *floats)
{
    return denormal_features(floats) | rounding_features(floats) |
           when(floats->shaderSignedZeroInfNanPreserveFloat32,
                GCNSPV_FEATURE_PRESERVE_SPECIALS_32) |
           when(floats->shaderSignedZeroInfNanPreserveFloat64, GCNSPV_FEATURE_PRESERVE_SPECIALS_64);
}

static uint64_t subgroup_features(const device_query *query)
{
    const VkSubgroupFeatureFlags ballot = VK_SUBGROUP_FEATURE_BASIC_BIT |
                                          VK_SUBGROUP_FEATURE_VOTE_BIT |
                                          VK_SUBGROUP_FEATURE_BALLOT_BIT;
    VkSubgroupFeatureFlags operations = query->subgroup.supportedOperations;
    return when((operations & ballot) == ballot, GCNSPV_FEATURE_SUBGROUP_BALLOT) |
           when(operations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT, GCNSPV_FEATURE_SUBGROUP_SHUFFLE) |
           when(operations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT,
                GCNSPV_FEATURE_SUBGROUP_ARITHMETIC) |
           when((operations & VK_SUBGROUP_FEATURE_QUAD_BIT) &&
                    (query->subgroup.supportedStages & VK_SHADER_STAGE_FRAGMENT_BIT),
                GCNSPV_FEATURE_SUBGROUP_QUAD) |
           when(query->sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT,
                GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL);
}

/* AMD's GPUs have the guest's formats and convert them alike. Others may differ in the last bit. */
static bool has_guest_texel_buffers(const VkPhysicalDeviceProperties *device)
{
    const VkPhysicalDeviceLimits *limits = &device->limits;
    return device->vendorID == VENDOR_AMD && limits->maxTexelBufferElements >= INT32_MAX &&
           limits->minTexelBufferOffsetAlignment <= limits->minStorageBufferOffsetAlignment;
}

static bool has_plain_uniform_buffers(const device_query *query)
{
    const VkPhysicalDeviceLimits *limits = &query->properties.properties.limits;
    return limits->maxUniformBufferRange > UINT16_MAX &&
           limits->minUniformBufferOffsetAlignment <= limits->minStorageBufferOffsetAlignment &&
           query->robustness.robustUniformBufferAccessSizeAlignment <= 4;
}

static feature_set query_features(const device_query *query)
{
    uint64_t shader =
        SWITCHED_FEATURES | float_features(&query->floats) | subgroup_features(query) |
        when(has_guest_texel_buffers(&query->properties.properties), GCNSPV_FEATURE_TEXEL_BUFFERS) |
        when(has_plain_uniform_buffers(query), GCNSPV_FEATURE_UNIFORM_BUFFERS) |
        when(query->robustness.robustStorageBufferAccessSizeAlignment <= 4,
             GCNSPV_FEATURE_ROBUST_BUFFERS);
    feature_set features = {shader & ~(query->absent.shader | query->info.excluded_features),
                            ALL_EXTRAS & ~(query->absent.extras | query->info.excluded_extras)};

    /* The chain that would enable these features is also the one that asks for them. */
    VkPhysicalDeviceFeatures2 chain = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    feature_storage storage;
    gcnspv_vulkan_features_enable(features, &chain, &storage);
    query->get_features2(query->info.physical_device, &chain);
    features = gcnspv_vulkan_features_enabled(features, &chain);

    if (!(features.shader & GCNSPV_FEATURE_INT64))
        features.shader &= ~(GCNSPV_FEATURE_BUFFER_ATOMICS_64 | GCNSPV_FEATURE_IMAGE_ATOMICS_64);
    return features;
}

static uint32_t spirv_version(uint32_t api_version)
{
    if (api_version >= VK_API_VERSION_1_3)
        return 0x00010600;
    return api_version >= VK_API_VERSION_1_2 ? 0x00010500 : 0x00010300;
}

static uint64_t workarounds(const VkPhysicalDeviceProperties *device)
{
    bool is_lavapipe =
        device->vendorID == VK_VENDOR_ID_MESA && device->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    bool is_swiftshader =
        device->vendorID == VENDOR_GOOGLE && device->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    bool is_old = device->apiVersion < VK_MAKE_API_VERSION(0, 1, 4, 0);
    return when(is_lavapipe, GCNSPV_WORKAROUND_VALUES_AFTER_LOOPS |
                                 GCNSPV_WORKAROUND_SUBGROUP_BARRIERS |
                                 GCNSPV_WORKAROUND_COARSE_DERIVATIVES |
                                 GCNSPV_WORKAROUND_HELPER_VOTES | GCNSPV_WORKAROUND_HIGH_HALVES) |
           when(is_lavapipe && is_old, GCNSPV_WORKAROUND_MEMORY_BARRIERS |
                                           GCNSPV_WORKAROUND_HELPER_LOADS |
                                           GCNSPV_WORKAROUND_INLINED_UNIFORMS) |
           when(is_lavapipe && !is_old, GCNSPV_WORKAROUND_UNIFORM_POINTERS) |
           when(is_swiftshader, GCNSPV_WORKAROUND_VALUES_AFTER_LOOPS |
                                    GCNSPV_WORKAROUND_HALF_OVERFLOW | GCNSPV_WORKAROUND_FRACT |
                                    GCNSPV_WORKAROUND_LARGE_MODULES |
                                    GCNSPV_WORKAROUND_IMAGE_SIZES);
}

static gcnspv_host describe_host(const device_query *query, uint64_t features)
{
    const VkPhysicalDeviceLimits *limits = &query->properties.properties.limits;
    uint32_t subgroup_size = query->subgroup.subgroupSize;
    bool knows_sizes = query->sizes.minSubgroupSize != 0;
    VkDeviceSize alignment = limits->minStorageBufferOffsetAlignment;
    gcnspv_host host = {
        .struct_size = sizeof host,
        .spirv_version = spirv_version(query->api_version),
        .features = features,
        .subgroup_size = subgroup_size,
        .min_subgroup_size = knows_sizes ? query->sizes.minSubgroupSize : subgroup_size,
        .max_subgroup_size = knows_sizes ? query->sizes.maxSubgroupSize : subgroup_size,
        .subgroup_stages = query->subgroup.supportedStages,
        .max_workgroup_invocations = limits->maxComputeWorkGroupInvocations,
        .max_shared_memory = limits->maxComputeSharedMemorySize,
        /* Modules see buffers as arrays of words. */
        .storage_buffer_alignment = alignment < 4 ? 4 : (uint32_t)alignment,
        .workarounds = workarounds(&query->properties.properties),
    };
    memcpy(host.max_workgroup_size, limits->maxComputeWorkGroupSize,
           sizeof host.max_workgroup_size);
    return host;
}

gcnspv_status gcnspv_vulkan_profile_create(const gcnspv_vulkan_profile_info *info,
                                           gcnspv_vulkan_profile **profile)
{
    if (!profile)
        return GCNSPV_ERROR_ARGUMENT;
    *profile = NULL;
    device_query query = {0};
    if (!read_info(info, &query.info))
        return GCNSPV_ERROR_ARGUMENT;
    gcnspv_status status = query_version(&query);
    if (status == GCNSPV_OK)
        status = query_extensions(&query);
    if (status != GCNSPV_OK)
        return status;
    query_properties(&query);

    gcnspv_vulkan_profile *made = query.info.allocate(query.info.allocator_user, sizeof *made);
    if (!made)
        return GCNSPV_ERROR_OUT_OF_MEMORY;
    feature_set features = query_features(&query);
    *made = (gcnspv_vulkan_profile){
        .host = describe_host(&query, features.shader),
        .extras = features.extras,
        .max_anisotropy = query.properties.properties.limits.maxSamplerAnisotropy,
        .max_lod_bias = query.properties.properties.limits.maxSamplerLodBias,
        .release = query.info.release,
        .allocator_user = query.info.allocator_user,
    };
    made->extension_count =
        gcnspv_vulkan_features_extensions(features, query.api_version, made->extensions);
    *profile = made;
    return GCNSPV_OK;
}

void gcnspv_vulkan_profile_destroy(gcnspv_vulkan_profile *profile)
{
    if (profile)
        profile->release(profile->allocator_user, profile);
}

const gcnspv_host *gcnspv_vulkan_profile_host(const gcnspv_vulkan_profile *profile)
{
    return &profile->host;
}

uint64_t gcnspv_vulkan_profile_extras(const gcnspv_vulkan_profile *profile)
{
    return profile->extras;
}

const char *const *gcnspv_vulkan_profile_extensions(const gcnspv_vulkan_profile *profile,
                                                    uint32_t *count)
{
    *count = profile->extension_count;
    return profile->extensions;
}

void gcnspv_vulkan_profile_enable(gcnspv_vulkan_profile *profile,
                                  VkPhysicalDeviceFeatures2 *features)
{
    gcnspv_vulkan_features_enable((feature_set){profile->host.features, profile->extras}, features,
                                  &profile->storage);
}
