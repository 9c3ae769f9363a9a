#include "tools/vulkan_engine/dispatch.h"

#include "tools/vulkan_engine/bindings.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_SETS 32
#define TIMEOUT_NANOSECONDS 100000000000ull

typedef struct dispatch {
    vulkan_device *device;
    const vulkan_memory *memory;
    const gcnspv_module *module;
    gcnspv_state *state;
    case_error *error;

    uint8_t *data;
    VkDescriptorSetLayoutBinding *layout_bindings;
    VkSpecializationMapEntry *constant_entries;
    uint32_t *constant_values;

    uint32_t set; /* a stage's bindings share one */
    VkDescriptorSetLayout set_layout;
    VkDescriptorSetLayout empty_layout; /* for the sets below it */
    VkPipelineLayout layout;
    VkShaderModule shader;
    VkPipeline pipeline;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet descriptors;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkFence fence;
} dispatch;

#define DEVICE_CALL(d, function, ...) \
    VULKAN_CALL((d)->error, function, (d)->device->handle, __VA_ARGS__)

static bool within(const dispatch *d, uint64_t needed, uint64_t limit, const char *what)
{
    return needed <= limit ||
           case_fail(d->error, "the case needs %" PRIu64 " %s, and the device allows %" PRIu64,
                     needed, what, limit);
}

static uint32_t descriptor_count(const gcnspv_module *module)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->binding_count; i++)
        count += gcnspv_module_binding(module, i)->descriptor_count;
    return count;
}

static bool check_limits(const dispatch *d)
{
    const VkPhysicalDeviceLimits *limits = &d->device->properties.limits;
    const gcnspv_module *module = d->module;
    uint32_t sets = limits->maxBoundDescriptorSets;
    for (int axis = 0; axis < 3; axis++)
        if (!within(d, d->memory->guest->dispatch[axis], limits->maxComputeWorkGroupCount[axis],
                    "workgroups along an axis"))
            return false;
    return within(d, d->set + 1ull, sets < MAX_SETS ? sets : MAX_SETS, "descriptor sets") &&
           within(d, descriptor_count(module), limits->maxPerStageDescriptorStorageBuffers,
                  "storage buffers") &&
           within(d, (uint64_t)module->push_constant_offset + module->push_constant_size,
                  limits->maxPushConstantsSize, "bytes of push constants");
}

/* Each has a spare element, since calloc may give NULL for none. */
static bool allocate_arrays(dispatch *d)
{
    d->data = calloc(d->module->data_size + 1, 1);
    d->layout_bindings = calloc(d->module->binding_count + 1, sizeof *d->layout_bindings);
    d->constant_entries = calloc(d->module->constant_count + 1, sizeof *d->constant_entries);
    d->constant_values = calloc(d->module->constant_count + 1, sizeof *d->constant_values);
    if (d->data && d->layout_bindings && d->constant_entries && d->constant_values)
        return true;
    case_fail(d->error, "out of memory");
    return false;
}

static bool create_set_layout(const dispatch *d, uint32_t binding_count,
                              VkDescriptorSetLayout *layout)
{
    const VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = binding_count,
        .pBindings = d->layout_bindings,
    };
    return DEVICE_CALL(d, vkCreateDescriptorSetLayout, &info, NULL, layout);
}

static bool create_layouts(dispatch *d)
{
    for (uint32_t i = 0; i < d->module->binding_count; i++)
        d->layout_bindings[i] =
            gcnspv_vulkan_layout_binding(d->module, gcnspv_module_binding(d->module, i));
    if (!create_set_layout(d, d->module->binding_count, &d->set_layout) ||
        !create_set_layout(d, 0, &d->empty_layout))
        return false;

    VkDescriptorSetLayout sets[MAX_SETS];
    for (uint32_t i = 0; i < MAX_SETS; i++)
        sets[i] = i == d->set ? d->set_layout : d->empty_layout;
    const VkPushConstantRange range = gcnspv_vulkan_push_constant_range(d->module);
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = d->set + 1,
        .pSetLayouts = sets,
        .pushConstantRangeCount = range.size ? 1 : 0,
        .pPushConstantRanges = &range,
    };
    return DEVICE_CALL(d, vkCreatePipelineLayout, &info, NULL, &d->layout);
}

/* A driver may crash on what the layers have rejected, so we ask them before each next step. */
static bool is_valid(const dispatch *d)
{
    return vulkan_instance_is_valid(d->device->instance, d->error);
}

static bool create_pipeline(dispatch *d)
{
    const VkShaderModuleCreateInfo code = gcnspv_vulkan_module_info(d->module);
    if (!DEVICE_CALL(d, vkCreateShaderModule, &code, NULL, &d->shader) || !is_valid(d))
        return false;

    const gcnspv_host *host = gcnspv_vulkan_profile_host(d->device->profile);
    const VkSpecializationInfo constants = gcnspv_vulkan_specialization_info(
        d->module, d->state, d->constant_entries, d->constant_values);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup_size;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = gcnspv_vulkan_stage_info(d->module, host, d->shader, &subgroup_size),
        .layout = d->layout,
    };
    if (constants.mapEntryCount)
        info.stage.pSpecializationInfo = &constants;
    return DEVICE_CALL(d, vkCreateComputePipelines, VK_NULL_HANDLE, 1, &info, NULL, &d->pipeline) &&
           is_valid(d);
}

static bool allocate_descriptors(dispatch *d)
{
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       descriptor_count(d->module) + 1};
    const VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &size,
    };
    if (!DEVICE_CALL(d, vkCreateDescriptorPool, &pool, NULL, &d->descriptor_pool))
        return false;
    const VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = d->descriptor_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &d->set_layout,
    };
    return DEVICE_CALL(d, vkAllocateDescriptorSets, &set, &d->descriptors);
}

static bool write_descriptor(const dispatch *d, uint32_t index, uint32_t element)
{
    const VkDescriptorBufferInfo buffer =
        vulkan_bind(d->memory, d->module, d->state, index, element, d->data);
    if (!within(d, buffer.range, d->device->properties.limits.maxStorageBufferRange,
                "bytes in one buffer"))
        return false;
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = d->descriptors,
        .dstBinding = d->layout_bindings[index].binding,
        .dstArrayElement = element,
        .descriptorCount = 1,
        .descriptorType = d->layout_bindings[index].descriptorType,
        .pBufferInfo = &buffer,
    };
    vkUpdateDescriptorSets(d->device->handle, 1, &write, 0, NULL);
    return true;
}

static bool write_descriptors(const dispatch *d)
{
    gcnspv_module_write_data(d->module, d->state, d->data);
    for (uint32_t i = 0; i < d->module->binding_count; i++)
        for (uint32_t element = 0; element < d->layout_bindings[i].descriptorCount; element++)
            if (!write_descriptor(d, i, element))
                return false;
    return is_valid(d);
}

static bool begin_commands(dispatch *d)
{
    const VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = d->device->queue_family,
    };
    if (!DEVICE_CALL(d, vkCreateCommandPool, &pool, NULL, &d->command_pool))
        return false;
    const VkCommandBufferAllocateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = d->command_pool,
        .commandBufferCount = 1,
    };
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    return DEVICE_CALL(d, vkAllocateCommandBuffers, &buffer, &d->commands) &&
           VULKAN_CALL(d->error, vkBeginCommandBuffer, d->commands, &begin);
}

static bool record_commands(const dispatch *d)
{
    const VkPushConstantRange range = gcnspv_vulkan_push_constant_range(d->module);
    const uint32_t *groups = d->memory->guest->dispatch;
    const VkMemoryBarrier to_host = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
    };
    vkCmdBindPipeline(d->commands, VK_PIPELINE_BIND_POINT_COMPUTE, d->pipeline);
    vkCmdBindDescriptorSets(d->commands, VK_PIPELINE_BIND_POINT_COMPUTE, d->layout, d->set, 1,
                            &d->descriptors, 0, NULL);
    if (range.size)
        vkCmdPushConstants(d->commands, d->layout, range.stageFlags, range.offset, range.size,
                           d->data);
    vkCmdDispatch(d->commands, groups[0], groups[1], groups[2]);
    vkCmdPipelineBarrier(d->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
    return VULKAN_CALL(d->error, vkEndCommandBuffer, d->commands) && is_valid(d);
}

static bool submit_and_wait(dispatch *d)
{
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &d->commands,
    };
    if (!DEVICE_CALL(d, vkCreateFence, &fence, NULL, &d->fence) ||
        !VULKAN_CALL(d->error, vkQueueSubmit, d->device->queue, 1, &submit, d->fence))
        return false;
    d->device->is_stuck =
        !DEVICE_CALL(d, vkWaitForFences, 1, &d->fence, VK_TRUE, TIMEOUT_NANOSECONDS);
    return !d->device->is_stuck;
}

static void release(dispatch *d)
{
    VkDevice device = d->device->handle;
    if (!d->device->is_stuck) {
        vkDestroyFence(device, d->fence, NULL);
        vkDestroyCommandPool(device, d->command_pool, NULL);
        vkDestroyDescriptorPool(device, d->descriptor_pool, NULL);
        vkDestroyPipeline(device, d->pipeline, NULL);
        vkDestroyShaderModule(device, d->shader, NULL);
        vkDestroyPipelineLayout(device, d->layout, NULL);
        vkDestroyDescriptorSetLayout(device, d->empty_layout, NULL);
        vkDestroyDescriptorSetLayout(device, d->set_layout, NULL);
    }
    free(d->constant_values);
    free(d->constant_entries);
    free(d->layout_bindings);
    free(d->data);
}

bool vulkan_dispatch(vulkan_device *device, const vulkan_memory *memory,
                     const gcnspv_module *module, gcnspv_state *state, case_error *error)
{
    dispatch d = {
        .device = device,
        .memory = memory,
        .module = module,
        .state = state,
        .error = error,
        .set = module->binding_count ? gcnspv_module_binding(module, 0)->set : 0,
    };
    bool ran = check_limits(&d) && allocate_arrays(&d) && create_layouts(&d) &&
               create_pipeline(&d) && allocate_descriptors(&d) && write_descriptors(&d) &&
               begin_commands(&d) && record_commands(&d) && submit_and_wait(&d);
    release(&d);
    return ran && is_valid(&d);
}
