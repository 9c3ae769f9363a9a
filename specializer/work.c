#include "specializer/work.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Below the size at which malloc maps new pages for each request. */
enum { CHUNK_SIZE = 60 * 1024 };

typedef struct sp_chunk {
    struct sp_chunk *next;
    uint64_t memory[];
} sp_chunk;

void sp_fail(sp_work *work, gcnspv_status status, uint32_t offset, const char *format, ...)
{
    gcnspv_specializer_error *error = work->error;
    if (error) {
        size_t used = 0;
        if (offset != GCNSPV_NO_OFFSET)
            used = (size_t)snprintf(error->text, sizeof error->text, "word %u: ", offset);
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->text + used, sizeof error->text - used, format, arguments);
        va_end(arguments);
        error->word = offset;
    }
    work->status = status;
    longjmp(work->escape, 1);
}

void *sp_allocate_apart(sp_work *work, uint64_t size)
{
    void *memory =
        size < SIZE_MAX / 2 ? work->allocator.allocate(work->allocator.user, (size_t)size) : NULL;
    if (!memory)
        sp_fail(work, GCNSPV_ERROR_OUT_OF_MEMORY, GCNSPV_NO_OFFSET, "out of memory");
    return memory;
}

void *sp_allocate_slowly(sp_work *work, sp_arena *arena, uint64_t size)
{
#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
    bool is_alone = true; /* so that an overrun is seen */
#else
    bool is_alone = size > CHUNK_SIZE / 4;
#endif
    sp_chunk *chunk = sp_allocate_apart(work, sizeof *chunk + (is_alone ? size : CHUNK_SIZE));
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    if (!is_alone) {
        arena->next = (char *)chunk->memory + size;
        arena->left = CHUNK_SIZE - (size_t)size;
    }
    return chunk->memory;
}

void sp_release(const sp_allocator *allocator, sp_arena *arena)
{
    for (sp_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        allocator->release(allocator->user, chunk);
    }
    *arena = (sp_arena){0};
}

void *sp_allocate_zeroed(sp_work *work, uint64_t size)
{
    return memset(sp_allocate(work, &work->scratch, size), 0, (size_t)size);
}

void *sp_grow(sp_work *work, const void *items, uint32_t *capacity, size_t size)
{
    if (*capacity > UINT32_MAX / 4)
        sp_fail(work, GCNSPV_ERROR_LIMIT, GCNSPV_NO_OFFSET, "the module is too large");
    uint32_t larger = *capacity * 2 + 32;
    void *memory = sp_allocate(work, &work->scratch, (uint64_t)larger * size);
    if (items)
        memcpy(memory, items, *capacity * size);
    *capacity = larger;
    return memory;
}
