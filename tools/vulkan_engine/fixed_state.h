/* The state of a graphics pipeline that is no shader, from the guest's registers and reflection. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_FIXED_STATE_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_FIXED_STATE_H

#include "tools/vulkan_engine/pipeline.h"

#define MAX_VIEWPORTS 16

/* It points into itself, so don't move it. */
typedef struct fixed_state {
    VkViewport viewports[MAX_VIEWPORTS];
    VkRect2D scissors[MAX_VIEWPORTS];
    VkPipelineColorBlendAttachmentState attachments[CASE_COLOR_TARGETS];
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkPipelineTessellationStateCreateInfo tessellation;
    VkPipelineViewportStateCreateInfo viewport;
    VkPipelineRasterizationStateCreateInfo rasterization;
    VkPipelineMultisampleStateCreateInfo multisample;
    VkPipelineDepthStencilStateCreateInfo depth_stencil;
    VkPipelineColorBlendStateCreateInfo blend;
} fixed_state;

/* Fails where the registers ask for something that Vulkan or the device lacks. */
bool vulkan_fixed_state(const vulkan_pipeline *pipeline, uint32_t color_count, fixed_state *state);

/* Whether an index of all ones ends a strip. */
bool vulkan_restarts_primitives(const guest_case *guest);

#endif
