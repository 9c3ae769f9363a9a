/* Plain Vulkan 1.3: a device, one buffer for all guest memory, and one colour target. */
#ifndef EMULATOR_DEVICE_H
#define EMULATOR_DEVICE_H

#include <volk.h>

#include "guest.h"

#include <gcnspv/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) require((call) == VK_SUCCESS, #call " failed")

#define TARGET_FORMAT VK_FORMAT_R8G8B8A8_UNORM
enum { TARGET_SIDE = 256 };

typedef struct device {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice handle;
    uint32_t queue_family;
    gcnspv_vulkan_profile *profile;
    const gcnspv_host *host;

    VkBuffer buffer; /* guest memory, and after it the finished frame */
    uint8_t *mapped;
    VkImage target;
    VkImageView target_view;
    VkDeviceMemory buffer_memory, target_memory;

    VkDescriptorPool descriptors;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
} device;

void device_open(device *d);
void device_close(device *d);

/* Clears the target. */
void device_begin_frame(device *d);
void device_barrier(const device *d);
/* Runs the frame's commands, and returns its pixels. */
const uint8_t *device_end_frame(device *d);

#endif
