/* What dispatches and draws share: shader stages, layouts and descriptors, all from reflection. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_PIPELINE_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_PIPELINE_H

#include "tools/vulkan_engine/textures.h"

#define VULKAN_MAX_SETS 32

/* Start from one with only its first four fields set. It points into itself, so don't move it. */
typedef struct vulkan_pipeline {
    const vulkan_memory *memory;
    vulkan_stages stages;
    const vulkan_textures *textures;
    bool specialize; /* as in vulkan_run_options */

    VkPipelineLayout layout;
    VkDescriptorSet sets[VULKAN_MAX_SETS];
    uint32_t set_count;
    uint8_t *data[VULKAN_MAX_STAGES];
    VkPipelineShaderStageCreateInfo stage_infos[VULKAN_MAX_STAGES];
    VkSpecializationInfo constants[VULKAN_MAX_STAGES];
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup_sizes[VULKAN_MAX_STAGES];
} vulkan_pipeline;

/* Makes everything but the VkPipeline. The memory and the textures must be uploaded. */
bool vulkan_pipeline_prepare(vulkan_pipeline *pipeline);

/* Records the pipeline, its descriptors and its push constants. */
void vulkan_pipeline_bind(const vulkan_pipeline *pipeline, VkPipelineBindPoint point,
                          VkPipeline handle);

struct vulkan_passes;

/* Each runs a prepared pipeline, and waits. A draw leaves what it rendered in `draw`'s targets.
 * `passes` is NULL unless it takes the general route. */
bool vulkan_dispatch(const vulkan_pipeline *pipeline);
bool vulkan_draw(const vulkan_pipeline *pipeline, struct vulkan_passes *passes, case_draw *draw);

#endif
