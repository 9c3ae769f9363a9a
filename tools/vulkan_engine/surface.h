/* An image on the device, always in the general layout, and copies between it and packed texels. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_SURFACE_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_SURFACE_H

#include "tools/vulkan_engine/job.h"

typedef struct vulkan_surface {
    VkImageCreateInfo info;
    VkImageAspectFlags aspects;
    VkImage handle;
} vulkan_surface;

/* One aspect of one level. Its texels are packed as rows, then slices, with a texel's samples side
 * by side. */
typedef struct surface_part {
    VkImageAspectFlags aspect;
    uint32_t level;
    uint32_t block_bytes;
    size_t size; /* in bytes */
} surface_part;

static inline uint32_t level_size(uint32_t size, uint32_t level)
{
    return size >> level ? size >> level : 1;
}

/* Makes the handle from the other two fields. It adds the usages that reading needs. To be written,
 * a multisampled surface must have storage usage. */
bool vulkan_surface_create(vulkan_job *job, vulkan_surface *surface);

bool vulkan_surface_write(vulkan_job *job, const vulkan_surface *surface, const surface_part *part,
                          const uint8_t *bytes);
bool vulkan_surface_read(vulkan_job *job, const vulkan_surface *surface, const surface_part *part,
                         uint8_t *bytes);

/* A view of every layer of a 2D surface with one level. */
bool vulkan_surface_view(vulkan_job *job, const vulkan_surface *surface, VkFormat format,
                         VkImageAspectFlags aspects, VkImageUsageFlags usage, VkImageView *view);

#endif
