/* Memory that crosses the API: the blocks that handles live in, and the caller's structs. */
#include <string.h>

#include "recompiler/api/objects.h"

enum { ALIGNMENT = 8, MAX_STRUCT_SIZE = 4096 };

void *block_add(block_writer *block, const void *items, size_t count, size_t size)
{
    char *place = block->memory ? block->memory + block->size : NULL;
    block->size += (count * size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    return place && items ? memcpy(place, items, count * size) : place;
}

void block_add_texts(block_writer *block, gcnspv_caveat *kept, const gcnspv_caveat *caveats,
                     uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const char *text = block_add(block, caveats[i].text, strlen(caveats[i].text) + 1, 1);
        if (kept)
            kept[i].text = text;
    }
}

void block_allocate(gcnspv_context *context, block_writer *block)
{
    block->memory = context->allocator.allocate(context->allocator.user, block->size);
    block->size = 0;
    if (!block->memory)
        fail_for_memory(context);
}

bool read_struct(const void *given, void *ours, size_t size)
{
    uint32_t given_size = given ? *(const uint32_t *)given : 0;
    if (given_size < sizeof(uint32_t) || given_size % 4 || given_size > MAX_STRUCT_SIZE)
        return false;
    if (given_size < size)
        memset(ours, 0, size);
    memcpy(ours, given, given_size < size ? given_size : size);
    for (size_t i = size; i < given_size; i++)
        if (((const char *)given)[i])
            return false;
    return true;
}
