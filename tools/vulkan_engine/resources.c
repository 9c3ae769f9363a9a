#include "tools/vulkan_engine/resources.h"

#include "tools/vulkan_engine/surface.h"

#include <string.h>

enum { MAX_WORDS = 8, BUFFER_WORDS = 4 };

static size_t descriptor_size(const gcnspv_resource *resource)
{
    return sizeof(uint32_t) *
           (resource->kind == GCNSPV_RESOURCE_TABLE ? BUFFER_WORDS : resource->descriptor_words);
}

/* A case doesn't say how long a table is, so it has every entry that is mapped. */
static uint32_t entry_count(const vulkan_memory *memory, const gcnspv_resource *table)
{
    uint64_t before = (uint64_t)table->model_entry * table->stride;
    uint64_t mapped = before + vulkan_memory_mapped_size(memory, table->address + before);
    size_t size = descriptor_size(table);
    if (mapped < size)
        return 0;
    return table->stride ? (uint32_t)((mapped - size) / table->stride + 1) : 1;
}

void vulkan_read_descriptor(const guest_case *guest, const gcnspv_resource *resource,
                            uint32_t entry, uint32_t words[8])
{
    bool is_table = resource->kind == GCNSPV_RESOURCE_IMAGE_TABLE ||
                    resource->kind == GCNSPV_RESOURCE_SAMPLER_TABLE;
    uint64_t address = resource->address + (uint64_t)entry * resource->stride;
    memset(words, 0, MAX_WORDS * sizeof *words);
    if (!is_table)
        memcpy(words, resource->descriptor, descriptor_size(resource));
    else if (!case_read((void *)guest, address, words, descriptor_size(resource)))
        memset(words, 0, MAX_WORDS * sizeof *words);
}

gcnspv_image vulkan_read_image(const guest_case *guest, const gcnspv_resource *resource,
                               uint32_t entry)
{
    uint32_t words[MAX_WORDS];
    gcnspv_image image = {.struct_size = sizeof image};
    vulkan_read_descriptor(guest, resource, entry, words);
    gcnspv_decode_image(guest->isa, words, &image);
    return image;
}

uint64_t vulkan_level_bytes(const gcnspv_image *image, uint32_t level, uint32_t layers)
{
    uint64_t bytes =
        (uint64_t)image->block_bytes * image->samples * layers * level_size(image->size[2], level);
    for (int axis = 0; axis < 2; axis++)
        bytes *= (level_size(image->size[axis], level) - 1) / image->block_size[axis] + 1;
    return bytes;
}

bool vulkan_is_real_image(const vulkan_memory *memory, const gcnspv_image *image)
{
    return image->type != GCNSPV_IMAGE_NULL &&
           vulkan_level_bytes(image, 0, image->total_layers) <=
               vulkan_memory_mapped_size(memory, image->address);
}

uint32_t vulkan_image_table_length(const vulkan_memory *memory, const gcnspv_state *state)
{
    uint32_t length = 0;
    const gcnspv_resource *table;
    for (uint32_t i = 0; (table = gcnspv_state_resource(state, i)); i++) {
        if (table->kind != GCNSPV_RESOURCE_IMAGE_TABLE)
            continue;
        for (uint32_t end = entry_count(memory, table); end > length; end--) {
            gcnspv_image image = vulkan_read_image(memory->guest, table, end - 1);
            if (vulkan_is_real_image(memory, &image))
                length = end;
        }
    }
    return length;
}

static gcnspv_status describe_image(const guest_case *guest, gcnspv_state *state, uint32_t index,
                                    uint64_t address)
{
    const case_image_note note = case_image_at(guest, address);
    gcnspv_status status = note.is_color ? gcnspv_state_set_color_image(state, index) : GCNSPV_OK;
    if (status == GCNSPV_OK && note.scale[0] != 0)
        status = gcnspv_state_set_image_scale(state, index, note.scale[0], note.scale[1]);
    return status;
}

/* The model is the first entry that is an image, from the one that resolve took. */
static gcnspv_status choose_model(const vulkan_memory *memory, gcnspv_state *state, uint32_t index)
{
    const gcnspv_resource *table = gcnspv_state_resource(state, index);
    uint32_t count = entry_count(memory, table);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t entry = (table->model_entry + i) % count;
        gcnspv_image image = vulkan_read_image(memory->guest, table, entry);
        if (!vulkan_is_real_image(memory, &image))
            continue;
        uint32_t words[MAX_WORDS];
        vulkan_read_descriptor(memory->guest, table, entry, words);
        gcnspv_status status = gcnspv_state_set_table_model(state, index, words);
        return status == GCNSPV_OK ? describe_image(memory->guest, state, index, image.address)
                                   : status;
    }
    return GCNSPV_OK;
}

static gcnspv_status place_resource(const vulkan_memory *memory, gcnspv_state *state,
                                    uint32_t index)
{
    const gcnspv_resource *resource = gcnspv_state_resource(state, index);
    gcnspv_status status;
    switch (resource->kind) {
    case GCNSPV_RESOURCE_SAMPLER: return GCNSPV_OK;
    case GCNSPV_RESOURCE_IMAGE:
        return describe_image(memory->guest, state, index,
                              vulkan_read_image(memory->guest, resource, 0).address);
    case GCNSPV_RESOURCE_IMAGE_TABLE:
    case GCNSPV_RESOURCE_SAMPLER_TABLE:
    case GCNSPV_RESOURCE_TABLE:
        status = gcnspv_state_set_table_size(state, index, entry_count(memory, resource));
        if (status == GCNSPV_OK && resource->kind == GCNSPV_RESOURCE_IMAGE_TABLE)
            status = choose_model(memory, state, index);
        return status;
    default: /* The host buffer keeps the guest's alignment, so only the size needs to change. */
        return gcnspv_state_place_buffer(state, index, resource->host_offset,
                                         vulkan_memory_mapped_size(memory, resource->address));
    }
}

gcnspv_status vulkan_place_resources(const vulkan_memory *memory, gcnspv_state *state)
{
    gcnspv_status status = GCNSPV_OK;
    for (uint32_t i = 0; status == GCNSPV_OK && gcnspv_state_resource(state, i); i++)
        status = place_resource(memory, state, i);
    return status;
}
