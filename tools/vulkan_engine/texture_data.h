/* Moves one texture's texels between guest memory and the device, where it may be scaled. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_TEXTURE_DATA_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_TEXTURE_DATA_H

#include "tools/vulkan_engine/surface.h"

#define MAX_LEVELS 16

typedef struct texture {
    struct texture *next;
    gcnspv_image image; /* one of the T#s that share it */
    bool is_stand_in;
    bool is_written;
    uint32_t guest_layers;  /* a cube may need more on the device */
    vulkan_surface surface; /* of the guest's size until it is uploaded */
    uint8_t *uploaded[MAX_LEVELS];
} texture;

bool vulkan_texture_upload(vulkan_job *job, const guest_case *guest, texture *t);
bool vulkan_texture_download(vulkan_job *job, const guest_case *guest, const texture *t);

#endif
