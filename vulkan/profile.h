#ifndef GCNSPV_VULKAN_PROFILE_H
#define GCNSPV_VULKAN_PROFILE_H

#include "vulkan/features.h"

struct gcnspv_vulkan_profile {
    gcnspv_host host;
    uint64_t extras;
    float max_anisotropy;
    float max_lod_bias;
    const char *extensions[MAX_FEATURE_EXTENSIONS];
    uint32_t extension_count;
    feature_storage storage;
    gcnspv_release_fn release;
    void *allocator_user;
};

#endif
