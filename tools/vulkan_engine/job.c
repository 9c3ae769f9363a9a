#include "tools/vulkan_engine/job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define TIMEOUT_NANOSECONDS 100000000000ull

#define DEVICE_CALL(job, function, ...) \
    VULKAN_CALL((job)->error, function, (job)->device->handle, __VA_ARGS__)

#define MEMBER(Type) Vk##Type Type;
typedef struct job_object {
    struct job_object *next;
    void (*destroy)(VkDevice device, const struct job_object *object); /* NULL until it exists */
    union {
        JOB_OBJECT_TYPES(MEMBER)
        VkPipeline pipeline;
        VkDeviceMemory memory;
    };
    max_align_t bytes[]; /* for job_allocate */
} job_object;

static job_object *add_object(vulkan_job *job, size_t size)
{
    job_object *object = calloc(1, sizeof *object + size);
    if (!object) {
        case_fail(job->error, "out of memory");
        return NULL;
    }
    object->next = job->objects;
    job->objects = object;
    return object;
}

void *job_allocate(vulkan_job *job, size_t count, size_t size)
{
    job_object *object = add_object(job, count * size);
    return object ? object->bytes : NULL;
}

bool job_is_valid(const vulkan_job *job)
{
    return vulkan_instance_is_valid(job->device->instance, job->error);
}

bool job_within(const vulkan_job *job, uint64_t needed, uint64_t limit, const char *what)
{
    return needed <= limit ||
           case_fail(job->error, "the case needs %" PRIu64 " %s, and the device allows %" PRIu64,
                     needed, what, limit);
}

#define DEFINE_CREATE(Type)                                                                     \
    static void destroy_##Type(VkDevice device, const job_object *object)                       \
    {                                                                                           \
        vkDestroy##Type(device, object->Type, NULL);                                            \
    }                                                                                           \
    bool job_create_##Type(vulkan_job *job, const Vk##Type##CreateInfo *info, Vk##Type *handle) \
    {                                                                                           \
        job_object *object = add_object(job, 0);                                                \
        if (!object ||                                                                          \
            !vulkan_succeeded(vkCreate##Type(job->device->handle, info, NULL, &object->Type),   \
                              "vkCreate" #Type, job->error))                                    \
            return false;                                                                       \
        object->destroy = destroy_##Type;                                                       \
        *handle = object->Type;                                                                 \
        return job_is_valid(job);                                                               \
    }
JOB_OBJECT_TYPES(DEFINE_CREATE)

static void destroy_pipeline(VkDevice device, const job_object *object)
{
    vkDestroyPipeline(device, object->pipeline, NULL);
}

static bool keep_pipeline(vulkan_job *job, job_object *object, VkPipeline *handle)
{
    object->destroy = destroy_pipeline;
    *handle = object->pipeline;
    return job_is_valid(job);
}

bool job_create_compute_pipeline(vulkan_job *job, const VkComputePipelineCreateInfo *info,
                                 VkPipeline *handle)
{
    job_object *object = add_object(job, 0);
    return object &&
           DEVICE_CALL(job, vkCreateComputePipelines, VK_NULL_HANDLE, 1, info, NULL,
                       &object->pipeline) &&
           keep_pipeline(job, object, handle);
}

bool job_create_graphics_pipeline(vulkan_job *job, const VkGraphicsPipelineCreateInfo *info,
                                  VkPipeline *handle)
{
    job_object *object = add_object(job, 0);
    return object &&
           DEVICE_CALL(job, vkCreateGraphicsPipelines, VK_NULL_HANDLE, 1, info, NULL,
                       &object->pipeline) &&
           keep_pipeline(job, object, handle);
}

bool job_create_set(vulkan_job *job, const VkDescriptorSetLayoutBinding *bindings, uint32_t count,
                    VkDescriptorSetLayout *layout, VkDescriptorSet *set)
{
    VkDescriptorPoolSize *sizes = job_allocate(job, count + 1, sizeof *sizes);
    if (!sizes)
        return false;
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = (VkDescriptorPoolSize){bindings[i].descriptorType, bindings[i].descriptorCount};
    sizes[count] =
        (VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}; /* a pool can't be empty */
    const VkDescriptorSetLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings,
    };
    const VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = count + 1,
        .pPoolSizes = sizes,
    };
    VkDescriptorSetAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorSetCount = 1,
        .pSetLayouts = layout,
    };
    return job_create_DescriptorSetLayout(job, &layout_info, layout) &&
           job_create_DescriptorPool(job, &pool, &allocation.descriptorPool) &&
           DEVICE_CALL(job, vkAllocateDescriptorSets, &allocation, set);
}

/* Vulkan promises every buffer a type that is both visible and coherent, and every image a local
 * one. */
static uint32_t memory_type(const vulkan_device *device, uint32_t allowed_types,
                            VkMemoryPropertyFlags wanted)
{
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(device->physical, &properties);
    uint32_t type = 0;
    while (type + 1 < properties.memoryTypeCount &&
           !((allowed_types >> type & 1) &&
             (properties.memoryTypes[type].propertyFlags & wanted) == wanted))
        type++;
    return type;
}

static void free_memory(VkDevice device, const job_object *object)
{
    vkFreeMemory(device, object->memory, NULL);
}

bool job_allocate_device_memory(vulkan_job *job, const VkMemoryRequirements *needs,
                                VkMemoryPropertyFlags wanted, VkMemoryAllocateFlags flags,
                                VkDeviceMemory *memory)
{
    const VkMemoryAllocateFlagsInfo more = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = flags,
    };
    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &more,
        .allocationSize = needs->size,
        .memoryTypeIndex = memory_type(job->device, needs->memoryTypeBits, wanted),
    };
    job_object *object = add_object(job, 0);
    if (!object || !DEVICE_CALL(job, vkAllocateMemory, &info, NULL, &object->memory))
        return false;
    object->destroy = free_memory;
    *memory = object->memory;
    return true;
}

uint8_t *job_create_mapped_buffer(vulkan_job *job, VkDeviceSize size, VkBufferUsageFlags usage,
                                  VkBuffer *buffer)
{
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = usage,
    };
    if (!job_create_Buffer(job, &info, buffer))
        return NULL;
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    void *bytes;
    vkGetBufferMemoryRequirements(job->device->handle, *buffer, &needs);
    bool has_address = usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    bool is_mapped =
        job_allocate_device_memory(
            job, &needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
            has_address ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0u, &memory) &&
        DEVICE_CALL(job, vkBindBufferMemory, *buffer, memory, 0) &&
        DEVICE_CALL(job, vkMapMemory, memory, 0, VK_WHOLE_SIZE, 0, &bytes);
    return is_mapped ? bytes : NULL;
}

bool job_begin(vulkan_job *job)
{
    const VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = job->device->queue_family,
    };
    if (!job->command_pool && !job_create_CommandPool(job, &pool, &job->command_pool))
        return false;
    const VkCommandBufferAllocateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = job->command_pool,
        .commandBufferCount = 1,
    };
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    return DEVICE_CALL(job, vkAllocateCommandBuffers, &buffer, &job->commands) &&
           VULKAN_CALL(job->error, vkBeginCommandBuffer, job->commands, &begin);
}

static bool run_commands(vulkan_job *job)
{
    const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &job->commands,
    };
    VkFence fence;
    if (!job_create_Fence(job, &fence_info, &fence) ||
        !VULKAN_CALL(job->error, vkQueueSubmit, job->device->queue, 1, &submit, fence))
        return false;
    job->device->is_stuck =
        !DEVICE_CALL(job, vkWaitForFences, 1, &fence, VK_TRUE, TIMEOUT_NANOSECONDS);
    return !job->device->is_stuck && job_is_valid(job);
}

bool job_submit(vulkan_job *job)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask =
            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    vkCmdPipelineBarrier(job->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
    return VULKAN_CALL(job->error, vkEndCommandBuffer, job->commands) && run_commands(job);
}

bool job_time(vulkan_job *job)
{
    enum { ROUNDS = 5 };
    job->nanoseconds = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        clock_t start = clock();
        if (!run_commands(job))
            return false;
        uint64_t time = (uint64_t)(clock() - start) * 1000000000u / CLOCKS_PER_SEC;
        job->nanoseconds = time < job->nanoseconds ? time : job->nanoseconds;
    }
    return true;
}

void job_release(vulkan_job *job)
{
    while (job->objects) {
        job_object *object = job->objects;
        job->objects = object->next;
        if (object->destroy && !job->device->is_stuck)
            object->destroy(job->device->handle, object);
        free(object);
    }
    job->command_pool = VK_NULL_HANDLE;
}
