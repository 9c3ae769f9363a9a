#include "tools/vulkan_engine/targets.h"

#include <math.h>
#include <stdlib.h>

#define MAX_TARGET_BYTES (1ull << 30)

static VkImageAspectFlags aspect_of(const case_draw *draw, uint32_t target)
{
    if (!draw->targets[target].format.channels)
        return 0;
    if (target == CASE_STENCIL)
        return VK_IMAGE_ASPECT_STENCIL_BIT;
    return target == CASE_DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

static vulkan_surface describe_attachment(const case_draw *draw, uint32_t index)
{
    const target_format *format = &draw->targets[index].format;
    const gcnspv_image like = {.data_format = format->data_format,
                               .number_format = format->number_format};
    vulkan_surface surface = {
        .info =
            {
                .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                .imageType = VK_IMAGE_TYPE_2D,
                .format = gcnspv_vulkan_format(&like, index == CASE_DEPTH ? GCNSPV_VIEW_DEPTH : 0),
                .extent = {case_scaled(draw->size[0], draw->scale[0]),
                           case_scaled(draw->size[1], draw->scale[1]), 1},
                .mipLevels = 1,
                .arrayLayers = draw->layers,
                .samples = (VkSampleCountFlagBits)draw->samples,
                .usage = index == CASE_DEPTH ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                             : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
            },
        .aspects = aspect_of(draw, index),
    };
    if (index == CASE_DEPTH && aspect_of(draw, CASE_STENCIL)) {
        surface.info.format = VK_FORMAT_D32_SFLOAT_S8_UINT;
        surface.aspects = VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
    }
    return surface;
}

static VkClearValue clear_value(const case_draw *draw, uint32_t index)
{
    const case_target *target = &draw->targets[index];
    VkClearValue value;
    if (index == CASE_DEPTH)
        return (VkClearValue){.depthStencil = {(float)target->clear[0],
                                               (uint32_t)draw->targets[CASE_STENCIL].clear[0]}};
    for (int i = 0; i < 4; i++) {
        if (target->format.number_format == GCNSPV_NUMBER_UINT)
            value.color.uint32[i] = (uint32_t)fmin(fmax(target->clear[i], 0), UINT32_MAX);
        else if (target->format.number_format == GCNSPV_NUMBER_SINT)
            value.color.int32[i] = (int32_t)fmin(fmax(target->clear[i], INT32_MIN), INT32_MAX);
        else
            value.color.float32[i] = (float)target->clear[i];
    }
    return value;
}

static bool create_render_pass(vulkan_job *job, vulkan_targets *targets)
{
    VkAttachmentDescription attachments[ATTACHMENTS];
    VkAttachmentReference references[ATTACHMENTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < ATTACHMENTS; i++) {
        const vulkan_surface *surface = &targets->surfaces[i];
        references[i] = (VkAttachmentReference){surface->aspects ? count : VK_ATTACHMENT_UNUSED,
                                                VK_IMAGE_LAYOUT_GENERAL};
        if (surface->aspects)
            attachments[count++] = (VkAttachmentDescription){
                .format = surface->info.format,
                .samples = surface->info.samples,
                .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
            };
    }
    const VkSubpassDescription subpass = {
        .colorAttachmentCount = targets->color_count,
        .pColorAttachments = references,
        .pDepthStencilAttachment = &references[CASE_DEPTH],
    };
    const VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = count,
        .pAttachments = attachments,
        .subpassCount = 1,
        .pSubpasses = &subpass,
    };
    return job_create_RenderPass(job, &info, &targets->pass.renderPass);
}

static bool check_limits(const vulkan_job *job, const case_draw *draw, VkExtent2D size)
{
    const VkPhysicalDeviceLimits *limits = &job->device->properties.limits;
    for (uint32_t i = 0; i < CASE_TARGETS; i++)
        if (case_target_size(draw, i) > MAX_TARGET_BYTES)
            return case_fail(job->error, "a target is larger than %llu bytes", MAX_TARGET_BYTES);
    if (!(limits->framebufferColorSampleCounts & draw->samples))
        return case_fail(job->error, "the device can't draw with %u samples", draw->samples);
    return job_within(job, size.width, limits->maxFramebufferWidth, "pixels in a row") &&
           job_within(job, size.height, limits->maxFramebufferHeight, "rows") &&
           job_within(job, draw->layers, limits->maxFramebufferLayers, "layers");
}

bool vulkan_targets_create(vulkan_job *job, const case_draw *draw, vulkan_targets *targets)
{
    const VkExtent2D size = {case_scaled(draw->size[0], draw->scale[0]),
                             case_scaled(draw->size[1], draw->scale[1])};
    VkImageView views[ATTACHMENTS];
    uint32_t count = 0;
    if (!check_limits(job, draw, size))
        return false;
    for (uint32_t i = 0; i < ATTACHMENTS; i++) {
        vulkan_surface *surface = &targets->surfaces[i];
        *surface = describe_attachment(draw, i);
        VkImageUsageFlags usage = surface->info.usage;
        if (!surface->aspects)
            continue;
        if (!vulkan_surface_create(job, surface) ||
            !vulkan_surface_view(job, surface, surface->info.format, surface->aspects, usage,
                                 &views[count]))
            return false;
        targets->clears[count++] = clear_value(draw, i);
        if (i < CASE_COLOR_TARGETS)
            targets->color_count = i + 1;
    }
    targets->pass = (VkRenderPassBeginInfo){
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderArea.extent = size,
        .clearValueCount = count,
        .pClearValues = targets->clears,
    };
    if (!create_render_pass(job, targets))
        return false;
    const VkFramebufferCreateInfo framebuffer = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = targets->pass.renderPass,
        .attachmentCount = count,
        .pAttachments = views,
        .width = size.width,
        .height = size.height,
        .layers = draw->layers,
    };
    return job_create_Framebuffer(job, &framebuffer, &targets->pass.framebuffer);
}

bool vulkan_targets_download(vulkan_job *job, const vulkan_targets *targets, case_draw *draw)
{
    for (uint32_t i = 0; i < CASE_TARGETS; i++) {
        case_target *target = &draw->targets[i];
        const surface_part part = {aspect_of(draw, i), 0, target_format_bytes(&target->format),
                                   case_target_size(draw, i)};
        if (!part.aspect)
            continue;
        free(target->bytes);
        target->bytes = calloc(part.size, 1);
        if (!target->bytes)
            return case_fail(job->error, "out of memory");
        if (!vulkan_surface_read(job, &targets->surfaces[i == CASE_STENCIL ? CASE_DEPTH : i], &part,
                                 target->bytes))
            return false;
    }
    return true;
}
