/* gcnspv's companion library: profiles a Vulkan device, and maps reflection to Vulkan's structs.
 *
 * It links no loader and creates no Vulkan object. Its only calls are queries of a physical device,
 * through the vkGetInstanceProcAddr that it is given: volk's, the loader's or any other. With volk,
 * include <volk.h> first.
 *
 * The rules for structs are those of <gcnspv/gcnspv.h>, and here too there is no global state. */
#ifndef GCNSPV_VULKAN_H
#define GCNSPV_VULKAN_H

#include <gcnspv/gcnspv.h>
#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices ---- */

typedef struct gcnspv_vulkan_profile_info {
    uint32_t struct_size;
    uint32_t api_version; /* the instance's VkApplicationInfo.apiVersion; the default is 1.1 */
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    uint64_t excluded_features; /* GCNSPV_FEATURE_* bits that the device will be created without */
    /* Both or neither; the default is malloc and free. */
    gcnspv_allocate_fn allocate;
    gcnspv_release_fn release;
    void *allocator_user;
} gcnspv_vulkan_profile_info;

/* What gcnspv can use of a physical device, and what to enable for that. */
typedef struct gcnspv_vulkan_profile gcnspv_vulkan_profile;

/* GCNSPV_ERROR_MISSING_FEATURE means that the instance or the device is older than Vulkan 1.1. */
GCNSPV_API gcnspv_status gcnspv_vulkan_profile_create(const gcnspv_vulkan_profile_info *info,
                                                      gcnspv_vulkan_profile **profile);
GCNSPV_API void gcnspv_vulkan_profile_destroy(gcnspv_vulkan_profile *profile);

/* Holds for a VkDevice that was created with the profile's extensions and features. */
GCNSPV_API const gcnspv_host *gcnspv_vulkan_profile_host(const gcnspv_vulkan_profile *profile);

/* The device extensions to enable. */
GCNSPV_API const char *const *gcnspv_vulkan_profile_extensions(const gcnspv_vulkan_profile *profile,
                                                               uint32_t *count);

/* Switches the profile's features on in the chain that starts at `features`, and switches none off.
 * It uses the structs that are there, VkPhysicalDeviceVulkan12Features and its like included, and
 * links in others that the profile owns. Those hold until the profile is destroyed or is used on
 * another chain. */
GCNSPV_API void gcnspv_vulkan_profile_enable(gcnspv_vulkan_profile *profile,
                                             VkPhysicalDeviceFeatures2 *features);

/* ---- Pipelines ---- */

/* Points into the module. */
GCNSPV_API VkShaderModuleCreateInfo gcnspv_vulkan_module_info(const gcnspv_module *module);

/* Belongs in the layout of set binding->set. */
GCNSPV_API VkDescriptorSetLayoutBinding gcnspv_vulkan_layout_binding(const gcnspv_module *module,
                                                                     const gcnspv_binding *binding);

/* A range of size 0 must be left out of the pipeline layout. */
GCNSPV_API VkPushConstantRange gcnspv_vulkan_push_constant_range(const gcnspv_module *module);

/* `host` is the one that the module was emitted for. Where the module needs a subgroup size and
 * the host can pin one, this asks for full subgroups, fills `size` and links it in. */
GCNSPV_API VkPipelineShaderStageCreateInfo gcnspv_vulkan_stage_info(
    const gcnspv_module *module, const gcnspv_host *host, VkShaderModule handle,
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT *size);

/* Specializes a generic module for a state. Fills module->constant_count elements of both arrays,
 * and points into them. */
GCNSPV_API VkSpecializationInfo gcnspv_vulkan_specialization_info(const gcnspv_module *module,
                                                                  const gcnspv_state *state,
                                                                  VkSpecializationMapEntry *entries,
                                                                  uint32_t *values);

/* ---- Descriptors ---- */

/* For a resource that isn't null, and whose guest `address` lies `offset` bytes into `buffer`. */
GCNSPV_API VkDescriptorBufferInfo gcnspv_vulkan_buffer_info(const gcnspv_resource *resource,
                                                            VkBuffer buffer, VkDeviceSize offset);

#ifdef __cplusplus
}
#endif

#endif
