/* A Vulkan pipeline, from the modules of a cache entry. */
#ifndef EMULATOR_PIPELINE_H
#define EMULATOR_PIPELINE_H

#include "device.h"

#include <gcnspv/cache.h>

/* By gcnspv's default layouts, a pixel shader has set 1 and any other stage set 0. */
enum { SETS = 2, MOST_MODULES = 5, MOST_BINDINGS = 32 };

/* What a pipeline depends on besides its modules. The cache saves it, as an attachment. */
typedef struct fixed_state {
    uint32_t blend_control;
} fixed_state;

typedef struct pipeline {
    gcnspv_entry *entry;
    fixed_state fixed;
    struct pipeline *next; /* in the worker's queue */
    bool is_ready;         /* under the worker's lock */
    const gcnspv_result *result;
    VkDescriptorSetLayout set_layouts[SETS];
    VkPipelineLayout layout;
    VkPipeline handle;
} pipeline;

/* Fills all that follows is_ready. This is the slow part, so the worker does it. */
void pipeline_build(pipeline *p, const device *d, gcnspv_context *context);
void pipeline_destroy(pipeline *p, const device *d);

#endif
