/* The blocks that handles live in. */
#include <string.h>

#include "recompiler/api/objects.h"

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
