/* The compute passes and the work buffer of a draw that takes the general route. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_PASSES_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_PASSES_H

#include "tools/vulkan_engine/pipeline.h"

typedef struct vulkan_passes {
    gcnspv_work work;
    const uint8_t *bytes; /* of the work buffer */
    gcnspv_vulkan_commands commands;
    gcnspv_vulkan_work_info info;
    vulkan_pipeline pipelines[GCNSPV_MAX_PASSES];
    VkPipeline handles[GCNSPV_MAX_PASSES];
} vulkan_passes;

/* Gives the memory its work buffer, and takes the passes out of the draw's stages. They belong to
 * the job. NULL on failure. */
vulkan_passes *vulkan_passes_create(vulkan_memory *memory, const gcnspv_result *result,
                                    vulkan_pipeline *draw);

bool vulkan_passes_record(vulkan_passes *passes, const vulkan_memory *memory, VkBuffer indices);

/* After the draw: fails if it dropped primitives. */
bool vulkan_passes_check(const vulkan_passes *passes, case_error *error);

#endif
