#include "tools/vulkan_engine/bindings.h"

#include <string.h>

#define DIRECTORY_SIZE (sizeof(uint32_t) << GCNSPV_PAGE_DIRECTORY_BITS)
#define LEAF_SIZE (sizeof(uint64_t) << GCNSPV_PAGE_LEAF_BITS)
#define LEAF_SHIFT (GCNSPV_PAGE_BITS + GCNSPV_PAGE_LEAF_BITS)
#define FAULT_SLOTS (1u << GCNSPV_FAULT_SLOT_BITS)

static size_t leaf_count(const vulkan_memory *memory)
{
    size_t count = 0;
    uint64_t next = 0;
    for (size_t i = 0; i < memory->region_count; i++) {
        const memory_region *region = &memory->regions[i];
        uint64_t first = region->address >> LEAF_SHIFT;
        uint64_t end = ((region->address + region->size - 1) >> LEAF_SHIFT) + 1;
        count += end - (first > next ? first : next);
        next = end;
    }
    return count;
}

static void write_page_table(const vulkan_memory *memory, uint8_t *table, size_t size)
{
    uint32_t *directory = memset(table, 0, size);
    uint64_t *entries = (void *)table;
    size_t used = DIRECTORY_SIZE;
    for (size_t i = 0; i < memory->region_count; i++) {
        const memory_region *region = &memory->regions[i];
        uint64_t page = region->address / PAGE_BYTES * PAGE_BYTES;
        for (; page < region->address + region->size; page += PAGE_BYTES) {
            uint32_t *leaf = &directory[(page & CASE_ADDRESS_MASK) >> LEAF_SHIFT];
            if (!*leaf) {
                *leaf = (uint32_t)(used / sizeof *entries);
                used += LEAF_SIZE;
            }
            entries[*leaf + page / PAGE_BYTES % (1u << GCNSPV_PAGE_LEAF_BITS)] =
                memory->device_address + region->offset + (page - region->address);
        }
    }
}

static size_t own_size(const vulkan_memory *memory, const gcnspv_module *module, uint32_t index)
{
    const uint32_t *groups = memory->guest->dispatch;
    size_t group_count = (size_t)groups[0] * groups[1] * groups[2];
    switch (gcnspv_module_binding(module, index)->kind) {
    case GCNSPV_BINDING_DATA: return module->data_size - module->push_constant_size;
    case GCNSPV_BINDING_PAGE_TABLE: return DIRECTORY_SIZE + leaf_count(memory) * LEAF_SIZE;
    case GCNSPV_BINDING_FAULTS: return FAULT_SLOTS * sizeof(uint32_t);
    case GCNSPV_BINDING_GDS: return GCNSPV_GDS_SIZE;
    case GCNSPV_BINDING_LDS: return module->lds_buffer_size * (group_count ? group_count : 1);
    case GCNSPV_BINDING_BUFFER_ARRAY: return sizeof(uint32_t); /* zeros, for unmapped entries */
    default: return 0;
    }
}

static size_t size_before(const vulkan_memory *memory, const gcnspv_module *module, uint32_t index)
{
    size_t size = 0;
    for (uint32_t i = 0; i < index; i++)
        size += round_up(own_size(memory, module, i), BUFFER_ALIGNMENT);
    return size;
}

static VkDeviceSize own_offset(const vulkan_memory *memory, const vulkan_stage *stage,
                               uint32_t index)
{
    return memory->data_offset + stage->data_offset + size_before(memory, stage->module, index);
}

size_t vulkan_bindings_size(const vulkan_memory *memory, const gcnspv_module *module)
{
    return size_before(memory, module, module->binding_count);
}

static VkDescriptorBufferInfo locate_entry(const vulkan_memory *memory, gcnspv_state *state,
                                           uint32_t index, uint32_t entry,
                                           VkDescriptorBufferInfo zeros)
{
    const gcnspv_resource *table = gcnspv_state_resource(state, index);
    uint32_t descriptor[4];
    if (!case_read((void *)memory->guest, table->address + (uint64_t)entry * table->stride,
                   descriptor, sizeof descriptor))
        return zeros;
    const gcnspv_resource *buffer = gcnspv_state_table_entry(state, index, descriptor);
    uint64_t mapped = vulkan_memory_mapped_size(memory, buffer->address);
    if (!mapped || !buffer->size)
        return zeros;
    VkDescriptorBufferInfo info = vulkan_memory_locate(memory, buffer);
    if (mapped < buffer->size)
        info.range = round_up(buffer->host_offset + mapped, sizeof(uint32_t));
    return info;
}

VkDescriptorBufferInfo vulkan_bind(const vulkan_memory *memory, const vulkan_stage *stage,
                                   uint32_t binding_index, uint32_t element, const uint8_t *data)
{
    const gcnspv_module *module = stage->module;
    gcnspv_state *state = stage->state;
    const gcnspv_binding *binding = gcnspv_module_binding(module, binding_index);
    if (binding->kind == GCNSPV_BINDING_STORAGE_BUFFER ||
        binding->kind == GCNSPV_BINDING_UNIFORM_BUFFER)
        return vulkan_memory_locate(memory, gcnspv_state_resource(state, binding->resource));
    if (binding->kind == GCNSPV_BINDING_WORK)
        return memory->work;

    const VkDescriptorBufferInfo own = {memory->buffer, own_offset(memory, stage, binding_index),
                                        own_size(memory, module, binding_index)};
    uint8_t *bytes = memory->bytes + own.offset;
    if (binding->kind == GCNSPV_BINDING_DATA)
        memcpy(bytes, data + module->push_constant_size, own.range);
    else if (binding->kind == GCNSPV_BINDING_PAGE_TABLE)
        write_page_table(memory, bytes, own.range);
    else
        memset(bytes, 0, own.range);
    if (binding->kind == GCNSPV_BINDING_BUFFER_ARRAY)
        return locate_entry(memory, state, binding->resource, element, own);
    return own;
}

uint32_t vulkan_count_faults(const vulkan_memory *memory, const vulkan_stage *stage,
                             uint64_t *address)
{
    const gcnspv_module *module = stage->module;
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->binding_count; i++) {
        if (gcnspv_module_binding(module, i)->kind != GCNSPV_BINDING_FAULTS)
            continue;
        const uint32_t *slots = (const void *)(memory->bytes + own_offset(memory, stage, i));
        for (uint32_t slot = 0; slot < FAULT_SLOTS; slot++)
            if (slots[slot] && !count++)
                *address =
                    ((uint64_t)(slots[slot] - 1) << GCNSPV_FAULT_SLOT_BITS | slot) * PAGE_BYTES;
    }
    return count;
}
