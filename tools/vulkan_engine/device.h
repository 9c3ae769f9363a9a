/* The best device of an instance, with what gcnspv can use of it enabled. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_DEVICE_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_DEVICE_H

#include "tools/vulkan_engine/instance.h"

typedef struct vulkan_device {
    vulkan_instance *instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features; /* those that are enabled */
    gcnspv_vulkan_profile *profile;
    VkDevice handle;
    uint32_t queue_family;
    VkQueueFlags queue_flags;
    VkQueue queue;
    /* A submission never finished. What it uses can't be destroyed, and nothing more can run. */
    bool is_stuck;
} vulkan_device;

bool vulkan_device_create(vulkan_device *device, vulkan_instance *instance,
                          uint64_t hidden_features, case_error *error);
void vulkan_device_destroy(vulkan_device *device);

#endif
