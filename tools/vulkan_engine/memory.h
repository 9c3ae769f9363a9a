/* A case's memory in one host buffer.
 *
 * Each run of adjacent segments is one region of the buffer, at an offset that keeps the guest's
 * place in its page. So V#s that overlap in the guest overlap here too. Guard bytes lie between the
 * regions, so that a stray read gives a wrong result and a stray write is caught. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_MEMORY_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_MEMORY_H

#include "tools/vulkan_engine/job.h"

/* The largest minStorageBufferOffsetAlignment that Vulkan allows, and the least size of a guard. */
#define BUFFER_ALIGNMENT 256u
#define PAGE_BYTES (1u << GCNSPV_PAGE_BITS)

static inline VkDeviceSize round_up(VkDeviceSize size, VkDeviceSize unit)
{
    return (size + unit - 1) / unit * unit;
}

typedef struct memory_region {
    uint64_t address;
    uint64_t size;
    VkDeviceSize offset;
} memory_region;

typedef struct vulkan_memory {
    vulkan_job *job; /* owns all of it */
    const guest_case *guest;
    memory_region *regions; /* by address */
    size_t region_count;
    VkDeviceSize data_offset; /* of the modules' own buffers, which follow the regions */
    VkBuffer buffer;
    uint8_t *bytes;
    VkDeviceAddress device_address; /* 0 without GCNSPV_FEATURE_DEVICE_ADDRESS */
    VkDescriptorBufferInfo work;    /* of a draw that takes the general route */
} vulkan_memory;

/* Decides where everything goes. */
bool vulkan_memory_plan(vulkan_memory *memory, vulkan_job *job, const guest_case *guest);

/* How many bytes are mapped from `address` on. */
uint64_t vulkan_memory_mapped_size(const vulkan_memory *memory, uint64_t address);

/* Where a mapped address lies in the buffer. */
VkDeviceSize vulkan_memory_offset(const vulkan_memory *memory, uint64_t address);

/* Where a resource lies. A generic module binds null ones too, and they get guard bytes. */
VkDescriptorBufferInfo vulkan_memory_locate(const vulkan_memory *memory,
                                            const gcnspv_resource *resource);

/* Creates the buffer and copies the segments in, with room for `data_size` more bytes. */
bool vulkan_memory_upload(vulkan_memory *memory, size_t data_size);

/* Copies the segments back, unless a guard byte has changed. */
bool vulkan_memory_download(const vulkan_memory *memory);

#endif
