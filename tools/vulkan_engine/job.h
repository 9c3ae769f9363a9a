/* The Vulkan objects and the memory of one run, which are all released together, and its commands.
 */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_JOB_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_JOB_H

#include "tools/vulkan_engine/device.h"

/* Start from one with only the first two fields set. */
typedef struct vulkan_job {
    vulkan_device *device;
    case_error *error;
    struct job_object *objects; /* the latest first */
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    uint32_t timed_draws; /* as in vulkan_run_options */
    uint64_t nanoseconds;
} vulkan_job;

/* clang-format off */
#define JOB_OBJECT_TYPES(X) \
    X(Buffer) X(BufferView) X(CommandPool) X(DescriptorPool) X(DescriptorSetLayout) X(Fence) \
    X(Framebuffer) X(Image) X(ImageView) X(PipelineLayout) X(RenderPass) X(Sampler) X(ShaderModule)
/* clang-format on */

/* job_create_Buffer and so on. Each also fails if the validation layers object, since a driver may
 * crash on the next use of what they have rejected. */
#define JOB_DECLARE_CREATE(Type) \
    bool job_create_##Type(vulkan_job *job, const Vk##Type##CreateInfo *info, Vk##Type *handle);
JOB_OBJECT_TYPES(JOB_DECLARE_CREATE)

bool job_create_compute_pipeline(vulkan_job *job, const VkComputePipelineCreateInfo *info,
                                 VkPipeline *handle);
bool job_create_graphics_pipeline(vulkan_job *job, const VkGraphicsPipelineCreateInfo *info,
                                  VkPipeline *handle);

/* A set with room for these bindings, in a pool of its own. */
bool job_create_set(vulkan_job *job, const VkDescriptorSetLayoutBinding *bindings, uint32_t count,
                    VkDescriptorSetLayout *layout, VkDescriptorSet *set);

bool job_allocate_device_memory(vulkan_job *job, const VkMemoryRequirements *needs,
                                VkMemoryPropertyFlags wanted, VkMemoryAllocateFlags flags,
                                VkDeviceMemory *memory);

/* Coherent with the host. Returns its bytes, or NULL. */
uint8_t *job_create_mapped_buffer(vulkan_job *job, VkDeviceSize size, VkBufferUsageFlags usage,
                                  VkBuffer *buffer);

/* Zeros, or NULL with the error set. */
void *job_allocate(vulkan_job *job, size_t count, size_t size);

bool job_is_valid(const vulkan_job *job);

/* Fails with a message where the case needs more of something than the device allows. */
bool job_within(const vulkan_job *job, uint64_t needed, uint64_t limit, const char *what);

/* Record into job->commands between these two. The second runs the commands, waits, and makes what
 * they wrote visible to the host and to later ones. */
bool job_begin(vulkan_job *job);
bool job_submit(vulkan_job *job);

/* Runs the submitted commands a few more times, and keeps the least CPU time that they took. */
bool job_time(vulkan_job *job);

void job_release(vulkan_job *job);

#endif
