/* The images that a pipeline's bindings name: their copies on the device, and their views.
 *
 * T#s of one address, size and texel size share an image. A null T#, and an entry of a table that
 * is no image or is unlike the binding, gets a stand-in that holds zeros. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_TEXTURES_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_TEXTURES_H

#include "tools/vulkan_engine/memory.h"
#include "tools/vulkan_engine/stages.h"

/* Start from one with only `memory` set. All of it belongs to the job. */
typedef struct vulkan_textures {
    const vulkan_memory *memory;
    struct texture *textures;
    struct texture_view *views;
} vulkan_textures;

bool vulkan_textures_upload(vulkan_textures *textures, const vulkan_stages *stages);

VkImageView vulkan_textures_view(const vulkan_textures *textures, const gcnspv_binding *binding,
                                 uint32_t element);

/* Puts the texels that have changed in the case's segments. */
bool vulkan_textures_download(const vulkan_textures *textures);

#endif
