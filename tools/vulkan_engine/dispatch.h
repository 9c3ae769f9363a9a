#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_DISPATCH_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_DISPATCH_H

#include "tools/vulkan_engine/memory.h"

/* Builds a compute module's pipeline from its reflection, runs it on uploaded memory, and waits. */
bool vulkan_dispatch(vulkan_device *device, const vulkan_memory *memory,
                     const gcnspv_module *module, gcnspv_state *state, case_error *error);

#endif
