#include "tools/vulkan_engine/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define GUARD_BYTE 0xcd

static int compare_addresses(const void *a, const void *b)
{
    uint64_t first = ((const memory_region *)a)->address;
    uint64_t second = ((const memory_region *)b)->address;
    return (first > second) - (first < second);
}

static size_t merge_adjacent(memory_region *regions, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && regions[kept - 1].address + regions[kept - 1].size == regions[i].address)
            regions[kept - 1].size += regions[i].size;
        else
            regions[kept++] = regions[i];
    }
    return kept;
}

bool vulkan_memory_plan(vulkan_memory *memory, vulkan_job *job, const guest_case *guest)
{
    memory_region *regions = job_allocate(job, guest->segment_count, sizeof *regions);
    *memory = (vulkan_memory){.job = job, .guest = guest, .regions = regions};
    if (!regions)
        return false;
    for (size_t i = 0; i < guest->segment_count; i++)
        regions[i] = (memory_region){guest->segments[i].address, guest->segments[i].size, 0};
    qsort(regions, guest->segment_count, sizeof *regions, compare_addresses);
    memory->region_count = merge_adjacent(regions, guest->segment_count);

    /* The page table maps whole pages, so regions that share one keep their distance. */
    VkDeviceSize next = PAGE_BYTES;
    for (size_t i = 0; i < memory->region_count; i++) {
        memory_region *region = &regions[i];
        const memory_region *before = i ? region - 1 : NULL;
        if (before &&
            (before->address + before->size - 1) / PAGE_BYTES == region->address / PAGE_BYTES)
            region->offset = before->offset + (region->address - before->address);
        else
            region->offset = next + region->address % PAGE_BYTES;
        next = round_up(region->offset + region->size + BUFFER_ALIGNMENT, PAGE_BYTES);
    }
    memory->data_offset = next;
    return true;
}

/* The rest of the region that holds `address`. Its size is 0 if there is none. */
static memory_region region_from(const vulkan_memory *memory, uint64_t address)
{
    address &= CASE_ADDRESS_MASK;
    for (size_t i = 0; i < memory->region_count; i++) {
        const memory_region *region = &memory->regions[i];
        uint64_t skipped = address - region->address;
        if (skipped < region->size)
            return (memory_region){address, region->size - skipped, region->offset + skipped};
    }
    return (memory_region){0};
}

uint64_t vulkan_memory_mapped_size(const vulkan_memory *memory, uint64_t address)
{
    return region_from(memory, address).size;
}

VkDeviceSize vulkan_memory_offset(const vulkan_memory *memory, uint64_t address)
{
    return region_from(memory, address).offset;
}

VkDescriptorBufferInfo vulkan_memory_locate(const vulkan_memory *memory,
                                            const gcnspv_resource *resource)
{
    if ((resource->flags & GCNSPV_RESOURCE_NULL) || resource->kind == GCNSPV_RESOURCE_SCRATCH)
        return (VkDescriptorBufferInfo){memory->buffer, 0, sizeof(uint32_t)};
    return gcnspv_vulkan_buffer_info(resource, memory->buffer,
                                     vulkan_memory_offset(memory, resource->address));
}

static VkDeviceAddress find_device_address(const vulkan_memory *memory)
{
    const VkBufferDeviceAddressInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
        .buffer = memory->buffer,
    };
    bool is_core = memory->job->device->properties.apiVersion >= VK_API_VERSION_1_2;
    return (is_core ? vkGetBufferDeviceAddress
                    : vkGetBufferDeviceAddressKHR)(memory->job->device->handle, &info);
}

static bool create_buffer(vulkan_memory *memory, VkDeviceSize size)
{
    bool has_address = gcnspv_vulkan_profile_host(memory->job->device->profile)->features &
                       GCNSPV_FEATURE_DEVICE_ADDRESS;
    VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
        VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
        VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
        (has_address ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0u);
    memory->bytes = job_create_mapped_buffer(memory->job, size, usage, &memory->buffer);
    if (memory->bytes && has_address)
        memory->device_address = find_device_address(memory);
    return memory->bytes != NULL;
}

/* Modules work on whole words, so the words that hold a region's ends belong to it. */
static VkDeviceSize first_word(const memory_region *region)
{
    return region->offset / 4 * 4;
}

static VkDeviceSize past_last_word(const memory_region *region)
{
    return round_up(region->offset + region->size, 4);
}

static uint8_t *host_copy(const vulkan_memory *memory, const case_segment *segment)
{
    return memory->bytes + vulkan_memory_offset(memory, segment->address);
}

bool vulkan_memory_upload(vulkan_memory *memory, size_t data_size)
{
    if (!create_buffer(memory, memory->data_offset + data_size))
        return false;
    memset(memory->bytes, GUARD_BYTE, memory->data_offset);
    for (size_t i = 0; i < memory->region_count; i++) {
        const memory_region *region = &memory->regions[i];
        memset(memory->bytes + first_word(region), 0, 4);
        memset(memory->bytes + past_last_word(region) - 4, 0, 4);
    }
    for (size_t i = 0; i < memory->guest->segment_count; i++) {
        const case_segment *segment = &memory->guest->segments[i];
        memcpy(host_copy(memory, segment), segment->bytes, segment->size);
    }
    return true;
}

static bool is_guard(const vulkan_memory *memory, VkDeviceSize start, VkDeviceSize end)
{
    while (start < end && memory->bytes[start] == GUARD_BYTE)
        start++;
    return start >= end;
}

static bool check_guards(const vulkan_memory *memory, case_error *error)
{
    VkDeviceSize start = 0;
    for (size_t i = 0; i < memory->region_count; i++) {
        const memory_region *region = &memory->regions[i];
        if (!is_guard(memory, start, first_word(region)))
            return case_fail(error, "the module wrote to unmapped memory below 0x%" PRIx64,
                             region->address);
        start = past_last_word(region);
    }
    return is_guard(memory, start, memory->data_offset) ||
           case_fail(error, "the module wrote to unmapped memory above the last segment");
}

bool vulkan_memory_download(const vulkan_memory *memory)
{
    if (!check_guards(memory, memory->job->error))
        return false;
    for (size_t i = 0; i < memory->guest->segment_count; i++) {
        const case_segment *segment = &memory->guest->segments[i];
        memcpy(segment->bytes, host_copy(memory, segment), segment->size);
    }
    return true;
}
