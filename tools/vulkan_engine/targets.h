/* A draw's targets on the device, and the render pass that clears them. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_TARGETS_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_TARGETS_H

#include "tools/vulkan_engine/surface.h"

/* Depth and stencil share the one at CASE_DEPTH. */
enum { ATTACHMENTS = CASE_DEPTH + 1 };

/* Start from a zeroed one. It points into itself, so don't move it. */
typedef struct vulkan_targets {
    vulkan_surface surfaces[ATTACHMENTS];
    uint32_t color_count; /* up to the last colour target, with any gaps */
    VkClearValue clears[ATTACHMENTS];
    VkRenderPassBeginInfo pass;
} vulkan_targets;

bool vulkan_targets_create(vulkan_job *job, const case_draw *draw, vulkan_targets *targets);
bool vulkan_targets_download(vulkan_job *job, const vulkan_targets *targets, case_draw *draw);

#endif
