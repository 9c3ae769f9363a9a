/* Runs a job on lavapipe, which has one type of memory that the host can map. */
#include "bench/driver/job.h"

#include <string.h>

enum { DESCRIPTOR_TYPES = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1 };

static VkDeviceMemory allocate(const driver *d, VkMemoryRequirements needs)
{
    const VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(d->device, &info, NULL, &memory));
    return memory;
}

static void create_buffer(const driver *d, resource *r)
{
    const VkBufferUsageFlags up_to_vertices = 2 * VK_BUFFER_USAGE_VERTEX_BUFFER_BIT - 1;
    const VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = r->size,
                                     .usage = up_to_vertices};
    CHECK(vkCreateBuffer(d->device, &info, NULL, &r->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(d->device, r->buffer, &needs);
    VkDeviceMemory memory = allocate(d, needs);
    CHECK(vkBindBufferMemory(d->device, r->buffer, memory, 0));
    CHECK(vkMapMemory(d->device, memory, 0, VK_WHOLE_SIZE, 0, &r->mapped));
}

static void wait_for_writes(const job *j)
{
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkMemoryBarrier barrier = {
        TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(j->commands, all, all, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static VkImageAspectFlags aspect_of(const resource *r)
{
    return r->format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT
                                             : VK_IMAGE_ASPECT_COLOR_BIT;
}

static uint32_t halved(uint32_t length)
{
    return length > 1 ? length / 2 : 1;
}

static void copy_levels(const job *j, const resource *r, bool to_image)
{
    const VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
    VkBufferImageCopy copy = {.imageExtent = r->extent};
    for (uint32_t level = 0; level < r->levels; level++) {
        copy.imageSubresource = (VkImageSubresourceLayers){aspect_of(r), level, 0, r->layers};
        if (to_image)
            vkCmdCopyBufferToImage(j->commands, r->buffer, r->image, layout, 1, &copy);
        else
            vkCmdCopyImageToBuffer(j->commands, r->image, layout, r->buffer, 1, &copy);
        VkExtent3D size = copy.imageExtent;
        copy.bufferOffset +=
            (VkDeviceSize)size.width * size.height * size.depth * r->layers * r->texel_size;
        copy.imageExtent =
            (VkExtent3D){halved(size.width), halved(size.height), halved(size.depth)};
    }
}

static VkImageType image_type(VkImageViewType view_type)
{
    if (view_type == VK_IMAGE_VIEW_TYPE_1D || view_type == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
        return VK_IMAGE_TYPE_1D;
    return view_type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

static VkImageView create_image(const driver *d, const job *j, resource *r, VkImageUsageFlags usage)
{
    bool is_cube =
        r->view_type == VK_IMAGE_VIEW_TYPE_CUBE || r->view_type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    const VkImageCreateInfo info = {
        TYPE(IMAGE_CREATE_INFO),
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = image_type(r->view_type),
        .format = r->format,
        .extent = r->extent,
        .mipLevels = r->levels,
        .arrayLayers = r->layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    CHECK(vkCreateImage(d->device, &info, NULL, &r->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(d->device, r->image, &needs);
    CHECK(vkBindImageMemory(d->device, r->image, allocate(d, needs), 0));

    const VkImageSubresourceRange whole = {aspect_of(r), 0, r->levels, 0, r->layers};
    const VkImageMemoryBarrier barrier = {TYPE(IMAGE_MEMORY_BARRIER),
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = r->image,
                                          .subresourceRange = whole};
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(j->commands, all, all, 0, 0, NULL, 0, NULL, 1, &barrier);
    copy_levels(j, r, true);
    const VkImageViewCreateInfo view_info = {TYPE(IMAGE_VIEW_CREATE_INFO), .image = r->image,
                                             .viewType = r->view_type, .format = r->format,
                                             .subresourceRange = whole};
    VkImageView view;
    CHECK(vkCreateImageView(d->device, &view_info, NULL, &view));
    return view;
}

static void write_descriptor(const driver *d, const job *j, resource *r, VkDescriptorSet set)
{
    const VkDescriptorBufferInfo range = {r->buffer, 0, VK_WHOLE_SIZE};
    const VkBufferViewCreateInfo view_info = {TYPE(BUFFER_VIEW_CREATE_INFO), .buffer = r->buffer,
                                              .format = r->format, .range = VK_WHOLE_SIZE};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView view = VK_NULL_HANDLE;
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set,
                                  .dstBinding = r->binding,   .dstArrayElement = r->element,
                                  .descriptorCount = 1,       .pImageInfo = &image,
                                  .pBufferInfo = &range,      .pTexelBufferView = &view};
    for (uint32_t i = 0; i < j->binding_count; i++)
        if (j->bindings[i].binding == r->binding)
            write.descriptorType = j->bindings[i].descriptorType;
    bool is_stored = write.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    if (r->kind == BUFFER && r->format)
        CHECK(vkCreateBufferView(d->device, &view_info, NULL, &view));
    if (r->kind == IMAGE)
        image.imageView = create_image(
            d, j, r, is_stored ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT);
    if (r->sampler.sType)
        CHECK(vkCreateSampler(d->device, &r->sampler, NULL, &image.sampler));
    vkUpdateDescriptorSets(d->device, 1, &write, 0, NULL);
}

static VkDescriptorSet allocate_set(const driver *d, const job *j)
{
    VkDescriptorPoolSize sizes[DESCRIPTOR_TYPES];
    for (uint32_t type = 0; type < DESCRIPTOR_TYPES; type++)
        sizes[type] = (VkDescriptorPoolSize){type, MOST};
    const VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                             .poolSizeCount = DESCRIPTOR_TYPES,
                                             .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo allocation = {
        TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1, .pSetLayouts = &j->set_layout};
    VkDescriptorSet set;
    CHECK(vkCreateDescriptorPool(d->device, &pool, NULL, &allocation.descriptorPool));
    CHECK(vkAllocateDescriptorSets(d->device, &allocation, &set));
    return set;
}

static void record_launch(const driver *d, job *j)
{
    VkDescriptorSet set = allocate_set(d, j);
    VkRenderingAttachmentInfo targets[CASE_COLOR_TARGETS];
    VkRenderingInfo rendering = {TYPE(RENDERING_INFO), .renderArea = j->area, .layerCount = 1,
                                 .pColorAttachments = targets};
    for (resource *r = j->resources; r < j->resources + j->resource_count; r++) {
        if (r->kind == TARGET) {
            r->extent = (VkExtent3D){j->area.extent.width, j->area.extent.height, 1};
            r->size = (size_t)r->extent.width * r->extent.height * r->texel_size;
        }
        if (r->kind != SAMPLER)
            create_buffer(d, r);
        if (r->kind == TARGET)
            targets[rendering.colorAttachmentCount++] = (VkRenderingAttachmentInfo){
                TYPE(RENDERING_ATTACHMENT_INFO), .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                .imageView = create_image(d, j, r, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)};
        else if (r->kind == ATTRIBUTE)
            vkCmdBindVertexBuffers(j->commands, r->binding, 1, &r->buffer, &(VkDeviceSize){0});
        else
            write_descriptor(d, j, r, set);
    }
    wait_for_writes(j);
    VkPipelineBindPoint point =
        is_dispatch(j) ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
    vkCmdBindPipeline(j->commands, point, create_pipeline(d, j, VK_NULL_HANDLE));
    vkCmdBindDescriptorSets(j->commands, point, j->layout, 0, 1, &set, 0, NULL);
    vkCmdPushConstants(j->commands, j->layout, VK_SHADER_STAGE_ALL, 0, PUSH_BYTES, j->push);
    if (is_dispatch(j)) {
        vkCmdDispatch(j->commands, j->counts[0], j->counts[1], j->counts[2]);
    } else {
        vkCmdBeginRendering(j->commands, &rendering);
        for (uint32_t i = 0; i <= j->repeats; i++)
            vkCmdDraw(j->commands, j->counts[0], j->counts[1], 0, 0);
        vkCmdEndRendering(j->commands);
    }
    wait_for_writes(j);
}

static void record(const driver *d, job *j)
{
    const VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO)};
    VkCommandBufferAllocateInfo allocation = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                              .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    CHECK(vkCreateCommandPool(d->device, &pool, NULL, &allocation.commandPool));
    CHECK(vkAllocateCommandBuffers(d->device, &allocation, &j->commands));
    CHECK(vkBeginCommandBuffer(j->commands, &begin));
    record_launch(d, j);
    for (const resource *r = j->resources; r < j->resources + j->resource_count; r++)
        if (r->image && r->saved_as)
            copy_levels(j, r, false);
    CHECK(vkEndCommandBuffer(j->commands));
}

void prepare_run(const driver *d, job *j)
{
    if (!j->commands)
        record(d, j);
    for (const resource *r = j->resources; r < j->resources + j->resource_count; r++) {
        if (r->contents)
            memcpy(r->mapped, r->contents, r->size);
        else if (r->mapped)
            memset(r->mapped, 0, r->size);
    }
}

void run(const driver *d, const job *j)
{
    VkQueue queue;
    vkGetDeviceQueue(d->device, 0, 0, &queue);
    const VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                                 .pCommandBuffers = &j->commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
}
