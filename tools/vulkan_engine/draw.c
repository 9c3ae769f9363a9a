#include "tools/vulkan_engine/fixed_state.h"
#include "tools/vulkan_engine/passes.h"
#include "tools/vulkan_engine/targets.h"

#include <string.h>

static bool check_support(const vulkan_pipeline *pipeline, const case_draw *draw)
{
    const vulkan_job *job = pipeline->memory->job;
    const vulkan_device *device = job->device;
    if (!(device->queue_flags & VK_QUEUE_GRAPHICS_BIT))
        return case_fail(job->error, "the device can't draw");
    if (pipeline->stages.list[0].module->vulkan_stage != VK_SHADER_STAGE_VERTEX_BIT)
        return case_fail(job->error, "the draw has no vertex or primitive stage");
    return job_within(
        job, draw->indirect_count,
        device->features.multiDrawIndirect ? device->properties.limits.maxDrawIndirectCount : 1,
        "indirect draws");
}

typedef struct vertex_layout {
    VkVertexInputBindingDescription buffers[CASE_MAX_ATTRIBUTES];
    VkVertexInputAttributeDescription attributes[CASE_MAX_ATTRIBUTES];
} vertex_layout;

/* Each attribute has a buffer of its own. */
static VkPipelineVertexInputStateCreateInfo describe_attributes(const case_draw *draw,
                                                                vertex_layout *layout)
{
    for (uint32_t i = 0; i < draw->attribute_count; i++) {
        const case_attribute *attribute = &draw->attributes[i];
        const gcnspv_image like = {.data_format = attribute->format.data_format,
                                   .number_format = attribute->format.number_format};
        layout->buffers[i] = (VkVertexInputBindingDescription){
            i, attribute->stride,
            attribute->is_instanced ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX};
        layout->attributes[i] =
            (VkVertexInputAttributeDescription){i, i, gcnspv_vulkan_format(&like, 0), 0};
    }
    return (VkPipelineVertexInputStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = draw->attribute_count,
        .pVertexBindingDescriptions = layout->buffers,
        .vertexAttributeDescriptionCount = draw->attribute_count,
        .pVertexAttributeDescriptions = layout->attributes,
    };
}

static bool create_pipeline(const vulkan_pipeline *pipeline, const vulkan_targets *targets,
                            VkPipeline *handle)
{
    fixed_state state;
    if (!vulkan_fixed_state(pipeline, targets->color_count, &state))
        return false;
    vertex_layout layout;
    const VkPipelineVertexInputStateCreateInfo attributes =
        describe_attributes(&pipeline->memory->guest->draw, &layout);
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = pipeline->stages.count,
        .pStages = pipeline->stage_infos,
        .pVertexInputState = &attributes,
        .pInputAssemblyState = &state.assembly,
        .pTessellationState = state.tessellation.patchControlPoints ? &state.tessellation : NULL,
        .pViewportState = &state.viewport,
        .pRasterizationState = &state.rasterization,
        .pMultisampleState = &state.multisample,
        .pDepthStencilState = &state.depth_stencil,
        .pColorBlendState = &state.blend,
        .layout = pipeline->layout,
        .renderPass = targets->pass.renderPass,
    };
    return job_create_graphics_pipeline(pipeline->memory->job, &info, handle);
}

/* In a buffer of their own, since lavapipe of Mesa 22.3 ignores the offset in an indirect draw. */
static bool upload_indices(const vulkan_memory *memory, const case_draw *draw, VkBuffer *buffer)
{
    uint64_t size = vulkan_memory_mapped_size(memory, draw->index_address);
    uint8_t *bytes = job_create_mapped_buffer(
        memory->job, round_up(size + 1, sizeof(uint32_t)),
        VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT, buffer);
    if (bytes)
        memcpy(bytes, memory->bytes + vulkan_memory_offset(memory, draw->index_address), size);
    return bytes;
}

static void record_draw(const vulkan_memory *memory, const case_draw *draw, VkBuffer indices)
{
    VkCommandBuffer commands = memory->job->commands;
    for (uint32_t i = 0; i < draw->attribute_count; i++) {
        VkDeviceSize offset = vulkan_memory_offset(memory, draw->attributes[i].address);
        vkCmdBindVertexBuffers(commands, i, 1, &memory->buffer, &offset);
    }
    if (draw->index_size)
        vkCmdBindIndexBuffer(commands, indices, 0,
                             draw->index_size == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
    if (draw->indirect_count)
        (draw->index_size ? vkCmdDrawIndexedIndirect : vkCmdDrawIndirect)(
            commands, memory->buffer, vulkan_memory_offset(memory, draw->indirect_address),
            draw->indirect_count, draw->indirect_stride);
    else if (draw->index_size)
        vkCmdDrawIndexed(commands, draw->vertices, draw->instances, 0, (int32_t)draw->base_vertex,
                         draw->base_instance);
    else
        vkCmdDraw(commands, draw->vertices, draw->instances, draw->base_vertex,
                  draw->base_instance);
}

bool vulkan_draw(const vulkan_pipeline *pipeline, vulkan_passes *passes, case_draw *draw)
{
    vulkan_job *job = pipeline->memory->job;
    vulkan_targets targets = {0};
    VkPipeline handle;
    VkBuffer indices = VK_NULL_HANDLE;
    if (!check_support(pipeline, draw) || !vulkan_targets_create(job, draw, &targets) ||
        !create_pipeline(pipeline, &targets, &handle) ||
        (draw->index_size && !upload_indices(pipeline->memory, draw, &indices)) || !job_begin(job))
        return false;
    uint32_t count = job->timed_draws ? job->timed_draws : 1;
    for (uint32_t i = 0; passes && i < count; i++)
        if (!vulkan_passes_record(passes, pipeline->memory, indices))
            return false;
    vkCmdBeginRenderPass(job->commands, &targets.pass, VK_SUBPASS_CONTENTS_INLINE);
    vulkan_pipeline_bind(pipeline, VK_PIPELINE_BIND_POINT_GRAPHICS, handle);
    for (uint32_t i = 0; i < count; i++) {
        if (passes)
            gcnspv_vulkan_record_draw(&passes->info);
        else
            record_draw(pipeline->memory, draw, indices);
    }
    vkCmdEndRenderPass(job->commands);
    return job_submit(job) && (!job->timed_draws || job_time(job)) &&
           (!passes || vulkan_passes_check(passes, job->error)) &&
           vulkan_targets_download(job, &targets, draw);
}
