/* gcnspv's companion library: profiles a Vulkan device, and maps reflection to Vulkan's structs.
 *
 * It links no loader and creates no Vulkan object. It queries a physical device and records
 * commands through the vkGet*ProcAddr that it is given: volk's, the loader's or any other. With
 * volk, include <volk.h> first.
 *
 * The rules for structs are those of <gcnspv/gcnspv.h>, and here too there is no global state. */
#ifndef GCNSPV_VULKAN_H
#define GCNSPV_VULKAN_H

#include <gcnspv/descriptors.h>
#include <gcnspv/gcnspv.h>
#include <gcnspv/geometry.h>
#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices ---- */

/* Extras: features that never change a module, but that formats, samplers and pipelines need. */
#define GCNSPV_VULKAN_BLOCK_COMPRESSION (1ull << 0) /* textureCompressionBC */
#define GCNSPV_VULKAN_ANISOTROPY (1ull << 1)
#define GCNSPV_VULKAN_MIRROR_ONCE (1ull << 2)         /* VK_KHR_sampler_mirror_clamp_to_edge */
#define GCNSPV_VULKAN_MIN_MAX_FILTERS (1ull << 3)     /* VK_EXT_sampler_filter_minmax */
#define GCNSPV_VULKAN_CUSTOM_BORDERS (1ull << 4)      /* with customBorderColorWithoutFormat */
#define GCNSPV_VULKAN_CUBE_SEAMS (1ull << 5)          /* VK_EXT_non_seamless_cube_map */
#define GCNSPV_VULKAN_STORAGE_FORMATS (1ull << 6)     /* shaderStorageImageExtendedFormats */
#define GCNSPV_VULKAN_GEOMETRY_POINT_SIZE (1ull << 7) /* shaderTessellationAndGeometryPointSize */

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
    uint64_t excluded_extras; /* GCNSPV_VULKAN_* bits, likewise */
} gcnspv_vulkan_profile_info;

/* What gcnspv can use of a physical device, and what to enable for that. */
typedef struct gcnspv_vulkan_profile gcnspv_vulkan_profile;

/* GCNSPV_ERROR_MISSING_FEATURE means that the instance or the device is older than Vulkan 1.1. */
GCNSPV_API gcnspv_status gcnspv_vulkan_profile_create(const gcnspv_vulkan_profile_info *info,
                                                      gcnspv_vulkan_profile **profile);
GCNSPV_API void gcnspv_vulkan_profile_destroy(gcnspv_vulkan_profile *profile);

/* Holds for a VkDevice that was created with the profile's extensions and features. */
GCNSPV_API const gcnspv_host *gcnspv_vulkan_profile_host(const gcnspv_vulkan_profile *profile);

/* The GCNSPV_VULKAN_* bits that such a device has. */
GCNSPV_API uint64_t gcnspv_vulkan_profile_extras(const gcnspv_vulkan_profile *profile);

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

/* `host` is the one that the module was emitted for. Where the module needs a subgroup size,
 * this asks for full subgroups, and if the host can pin a size it fills `size` and links it in. */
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

/* Likewise, for a binding that is a texel buffer. */
GCNSPV_API VkBufferViewCreateInfo gcnspv_vulkan_buffer_view_info(const gcnspv_resource *resource,
                                                                 const gcnspv_binding *binding,
                                                                 VkBuffer buffer,
                                                                 VkDeviceSize offset);

/* ---- The general route of geometry and tessellation ---- */

#define GCNSPV_VULKAN_WORK_USAGE                                                \
    (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | \
     VK_BUFFER_USAGE_TRANSFER_DST_BIT)

/* The functions that recording calls. Load them once for a device. */
typedef struct gcnspv_vulkan_commands {
    uint32_t struct_size;
    PFN_vkCmdUpdateBuffer update_buffer;
    PFN_vkCmdCopyBuffer copy_buffer;
    PFN_vkCmdPipelineBarrier pipeline_barrier;
    PFN_vkCmdDispatch dispatch;
    PFN_vkCmdDispatchIndirect dispatch_indirect;
    PFN_vkCmdDrawIndirect draw_indirect;
} gcnspv_vulkan_commands;

GCNSPV_API gcnspv_status gcnspv_vulkan_load_commands(PFN_vkGetDeviceProcAddr get_device_proc_addr,
                                                     VkDevice device,
                                                     gcnspv_vulkan_commands *commands);

/* Binds the pipeline, descriptors and push constants of the result's module of that index, as for
 * any compute shader. */
typedef void (*gcnspv_vulkan_bind_fn)(void *user, VkCommandBuffer command_buffer, uint32_t pass);

typedef struct gcnspv_vulkan_work_info {
    uint32_t struct_size;
    const gcnspv_vulkan_commands *commands;
    VkCommandBuffer command_buffer;
    const gcnspv_work *work;
    /* work->size bytes, which every GCNSPV_BINDING_WORK of the result holds. They may have anything
     * in them, and serve another draw once this one is recorded. */
    VkBuffer work_buffer;
    VkDeviceSize work_offset;
    /* Where the draw has them: as vkCmdBindIndexBuffer and vkCmdDrawIndirect would take them. Both
     * are read by a transfer, and need VK_BUFFER_USAGE_TRANSFER_SRC_BIT. */
    VkBuffer index_buffer;
    VkDeviceSize index_offset;
    VkBuffer indirect_buffer;
    VkDeviceSize indirect_offset;
    gcnspv_vulkan_bind_fn bind_pass;
    void *user;
} gcnspv_vulkan_work_info;

/* Outside a render pass: fills the work buffer, and records each pass with its barriers. The
 * guest's resources must be ready for compute shaders. */
GCNSPV_API gcnspv_status gcnspv_vulkan_record_passes(const gcnspv_vulkan_work_info *info);

/* After that, with the draw's pipeline bound: stands for the guest's own draw command. */
GCNSPV_API gcnspv_status gcnspv_vulkan_record_draw(const gcnspv_vulkan_work_info *info);

/* ---- Images and samplers ----
 *
 * A T# or an S# comes from <gcnspv/descriptors.h>. None of these asks the device which formats it
 * supports. */

/* The format of a view with these GCNSPV_VIEW_* flags, or VK_FORMAT_UNDEFINED where Vulkan has no
 * twin. A few formats have their channels in another order, which a view's mapping corrects. */
GCNSPV_API VkFormat gcnspv_vulkan_format(const gcnspv_image *image, uint32_t view_flags);

/* The smallest image that holds the T#'s levels and layers, and allows the binding's views. With a
 * NULL binding it is for sampling. The caller adds its own usages. GCNSPV_ERROR_UNSUPPORTED means
 * that Vulkan has no such image. */
GCNSPV_API gcnspv_status gcnspv_vulkan_image_info(const gcnspv_image *image,
                                                  const gcnspv_binding *binding,
                                                  VkImageCreateInfo *info);

/* The view for one element of the binding. It fills `usage` and links it in.
 * GCNSPV_ERROR_ARGUMENT means that the T# is null, or not of the binding's dimension, samples or
 * type, as may happen in a table or a generic module. */
GCNSPV_API gcnspv_status gcnspv_vulkan_view_info(const gcnspv_image *image,
                                                 const gcnspv_binding *binding, uint32_t element,
                                                 VkImage handle, VkImageViewCreateInfo *info,
                                                 VkImageViewUsageCreateInfo *usage);

/* The parts of an S# that a sampler only comes near to. */
#define GCNSPV_VULKAN_INEXACT_CLAMP 0x1u
#define GCNSPV_VULKAN_INEXACT_BORDER 0x2u
#define GCNSPV_VULKAN_INEXACT_FILTER 0x4u   /* anisotropy, the reduction or the bias */
#define GCNSPV_VULKAN_INEXACT_Z_FILTER 0x8u /* it matters only to a 3D image */
#define GCNSPV_VULKAN_INEXACT_CUBE_SEAMS 0x10u

/* `info` points into this struct, so don't move it. */
typedef struct gcnspv_vulkan_sampler {
    uint32_t struct_size;
    uint32_t inexact; /* GCNSPV_VULKAN_INEXACT_* */
    VkSamplerCreateInfo info;
    VkSamplerReductionModeCreateInfo reduction;
    VkSamplerCustomBorderColorCreateInfoEXT border;
} gcnspv_vulkan_sampler;

/* The sampler for a binding, within what the profile's device has. `border_color` is the S#'s entry
 * in the border colour table, as a gcnspv_resource gives it, or NULL for zeros. */
GCNSPV_API gcnspv_status gcnspv_vulkan_sampler_info(const gcnspv_vulkan_profile *profile,
                                                    const gcnspv_sampler *sampler,
                                                    const gcnspv_binding *binding,
                                                    const uint32_t border_color[4],
                                                    gcnspv_vulkan_sampler *out);

#ifdef __cplusplus
}
#endif

#endif
