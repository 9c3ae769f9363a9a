#include "tools/vulkan_engine/surface.h"

#include "tools/vulkan_engine/sample_copy.h"

#include <string.h>

static bool check_support(const vulkan_job *job, const VkImageCreateInfo *info)
{
    VkImageFormatProperties limits;
    /* With extended usage, a driver may accept a format that it can do nothing with. */
    VkFormatProperties format;
    vkGetPhysicalDeviceFormatProperties(job->device->physical, info->format, &format);
    if (!(format.optimalTilingFeatures & VK_FORMAT_FEATURE_TRANSFER_DST_BIT) ||
        vkGetPhysicalDeviceImageFormatProperties(job->device->physical, info->format,
                                                 info->imageType, info->tiling, info->usage,
                                                 info->flags, &limits) != VK_SUCCESS)
        return case_fail(job->error, "the device has no %dD image of VkFormat %d with usage 0x%x",
                         (int)info->imageType + 1, (int)info->format, info->usage);
    if (!(limits.sampleCounts & info->samples))
        return case_fail(job->error, "the device has no image of VkFormat %d with %d samples",
                         (int)info->format, (int)info->samples);
    return job_within(job, info->extent.width, limits.maxExtent.width, "texels in a row") &&
           job_within(job, info->extent.height, limits.maxExtent.height, "rows in an image") &&
           job_within(job, info->extent.depth, limits.maxExtent.depth, "slices in an image") &&
           job_within(job, info->arrayLayers, limits.maxArrayLayers, "layers in an image");
}

bool vulkan_surface_create(vulkan_job *job, vulkan_surface *surface)
{
    VkImageCreateInfo *info = &surface->info;
    info->usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (info->samples > VK_SAMPLE_COUNT_1_BIT) {
        info->usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
        if (surface->aspects == VK_IMAGE_ASPECT_COLOR_BIT)
            info->flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    }
    if (!check_support(job, info) || !job_create_Image(job, info, &surface->handle))
        return false;

    VkDevice device = job->device->handle;
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    vkGetImageMemoryRequirements(device, surface->handle, &needs);
    if (!job_allocate_device_memory(job, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0, &memory) ||
        !VULKAN_CALL(job->error, vkBindImageMemory, device, surface->handle, memory, 0) ||
        !job_begin(job))
        return false;
    const VkImageMemoryBarrier to_general = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = surface->handle,
        .subresourceRange = {surface->aspects, 0, info->mipLevels, 0, info->arrayLayers},
    };
    vkCmdPipelineBarrier(job->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &to_general);
    return job_submit(job);
}

static VkBufferImageCopy whole_level(const vulkan_surface *surface, const surface_part *part)
{
    const VkExtent3D *extent = &surface->info.extent;
    return (VkBufferImageCopy){
        .imageSubresource = {part->aspect, part->level, 0, surface->info.arrayLayers},
        .imageExtent = {level_size(extent->width, part->level),
                        level_size(extent->height, part->level),
                        level_size(extent->depth, part->level)},
    };
}

bool vulkan_surface_write(vulkan_job *job, const vulkan_surface *surface, const surface_part *part,
                          const uint8_t *bytes)
{
    if (surface->info.samples > VK_SAMPLE_COUNT_1_BIT)
        return vulkan_write_samples(job, surface, part, bytes);
    VkBuffer buffer;
    uint8_t *staged =
        job_create_mapped_buffer(job, part->size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, &buffer);
    if (!staged || !job_begin(job))
        return false;
    memcpy(staged, bytes, part->size);
    const VkBufferImageCopy copy = whole_level(surface, part);
    vkCmdCopyBufferToImage(job->commands, buffer, surface->handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                           &copy);
    return job_submit(job);
}

bool vulkan_surface_read(vulkan_job *job, const vulkan_surface *surface, const surface_part *part,
                         uint8_t *bytes)
{
    if (surface->info.samples > VK_SAMPLE_COUNT_1_BIT)
        return vulkan_read_samples(job, surface, part, bytes);
    VkBuffer buffer;
    const uint8_t *staged =
        job_create_mapped_buffer(job, part->size, VK_BUFFER_USAGE_TRANSFER_DST_BIT, &buffer);
    if (!staged || !job_begin(job))
        return false;
    const VkBufferImageCopy copy = whole_level(surface, part);
    vkCmdCopyImageToBuffer(job->commands, surface->handle, VK_IMAGE_LAYOUT_GENERAL, buffer, 1,
                           &copy);
    if (!job_submit(job))
        return false;
    memcpy(bytes, staged, part->size);
    return true;
}

bool vulkan_surface_view(vulkan_job *job, const vulkan_surface *surface, VkFormat format,
                         VkImageAspectFlags aspects, VkImageUsageFlags usage, VkImageView *view)
{
    const VkImageViewUsageCreateInfo only = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
        .usage = usage,
    };
    const VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext = &only,
        .image = surface->handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .format = format,
        .subresourceRange = {aspects, 0, 1, 0, surface->info.arrayLayers},
    };
    return job_create_ImageView(job, &info, view);
}
