/* Vulkan can't copy between a buffer and a multisampled image, so a compute shader does it. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_SAMPLE_COPY_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_SAMPLE_COPY_H

#include "tools/vulkan_engine/surface.h"

bool vulkan_write_samples(vulkan_job *job, const vulkan_surface *surface, const surface_part *part,
                          const uint8_t *bytes);
bool vulkan_read_samples(vulkan_job *job, const vulkan_surface *surface, const surface_part *part,
                         uint8_t *bytes);

#endif
