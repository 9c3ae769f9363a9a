#ifndef GCNSPV_VULKAN_FORMATS_H
#define GCNSPV_VULKAN_FORMATS_H

#include <gcnspv/vulkan.h>

/* Which component of the format's Vulkan twin holds a channel, counted from the lowest. */
VkComponentSwizzle gcnspv_vulkan_channel(uint32_t data_format, uint32_t channel);

#endif
