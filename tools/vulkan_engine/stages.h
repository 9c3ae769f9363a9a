/* The modules of one pipeline, with what each runs on. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_STAGES_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_STAGES_H

#include <gcnspv/geometry.h>

#define VULKAN_MAX_STAGES (GCNSPV_MAX_PASSES + 4)

typedef struct vulkan_stage {
    const gcnspv_module *module;
    gcnspv_state *state;  /* NULL for a generated stage */
    uint64_t data_offset; /* of the module's own buffers, from vulkan_memory's */
} vulkan_stage;

typedef struct vulkan_stages {
    vulkan_stage list[VULKAN_MAX_STAGES];
    uint32_t count;
} vulkan_stages;

#endif
