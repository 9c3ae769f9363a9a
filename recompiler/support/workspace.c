#include "recompiler/support/workspace.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "recompiler/support/limits.h"

enum { FIRST_LASTING = 24 * 1024, FIRST_SCRATCH = 32 * 1024, FIRST_CHUNK = 168 * 1024 };
enum { FIRST_CAPACITY = 32 };

void workspace_init(workspace *space, allocator source)
{
    space->heap = (heap){.allocator = source};
    space->lasting = space->scratch = (arena){.heap = &space->heap};
    space->first_pages = NULL;
    space->limits = (gcnspv_limits){.struct_size = sizeof(gcnspv_limits)};
    limits_complete(&space->limits);
    space->status = GCNSPV_OK;
    space->origin = GCNSPV_NO_OFFSET;
    space->reason[0] = '\0';
}

bool workspace_reserve(workspace *space)
{
    if (HEAP_IS_FUZZED)
        return true;
    const allocator *source = &space->heap.allocator;
    char *pages = source->allocate(source->user, FIRST_LASTING + FIRST_SCRATCH);
    if (!pages)
        return false;
    space->first_pages = pages;
    space->lasting.empty = (arena_level){.next = pages, .left = FIRST_LASTING};
    space->scratch.empty = (arena_level){.next = pages + FIRST_LASTING, .left = FIRST_SCRATCH};
    return heap_reserve(&space->heap, FIRST_CHUNK);
}

void workspace_reset(workspace *space)
{
    arena_reset(&space->lasting);
    arena_reset(&space->scratch);
    heap_start_over(&space->heap);
}

void workspace_release(workspace *space)
{
    workspace_reset(space);
    heap_release(&space->heap);
    if (space->first_pages)
        space->heap.allocator.release(space->heap.allocator.user, space->first_pages);
}

_Noreturn void workspace_fail(workspace *space, gcnspv_status status, uint32_t origin,
                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(space->reason, sizeof(space->reason), format, arguments);
    va_end(arguments);
    space->status = status;
    space->origin = origin;
    longjmp(space->escape, 1);
}

_Noreturn void workspace_exceed(workspace *space, uint32_t origin, const char *limit, uint32_t most,
                                const char *what)
{
    workspace_fail(space, GCNSPV_ERROR_LIMIT, origin,
                   "the shader has more than %lu %s (gcnspv_limits.%s)", (unsigned long)most, what,
                   limit);
}

void *workspace_allocate_slowly(workspace *space, arena *pool, uint64_t bytes)
{
    uint64_t in_use = space->heap.in_use + bytes;
    REQUIRE_WITHIN(space, working_memory_mib, (in_use + (1 << 20) - 1) >> 20, GCNSPV_NO_OFFSET,
                   "MiB of working memory in use");
    void *memory = bytes <= SIZE_MAX / 2 ? arena_try_allocate(pool, (size_t)bytes) : NULL;
    if (!memory)
        workspace_fail(space, GCNSPV_ERROR_OUT_OF_MEMORY, GCNSPV_NO_OFFSET, "out of memory");
    return memory;
}

NOT_INLINED static void *grow_further(workspace *space, arena *pool, const void *items,
                                      uint32_t *capacity, size_t size)
{
    uint32_t old_capacity = *capacity;
    if (old_capacity > UINT32_MAX / 8)
        workspace_fail(space, GCNSPV_ERROR_LIMIT, GCNSPV_NO_OFFSET, "the shader is too large");
    *capacity = old_capacity < FIRST_CAPACITY / 2
                    ? FIRST_CAPACITY
                    : old_capacity + old_capacity / (old_capacity < 256 ? 1 : 2);
    void *grown = workspace_allocate(space, pool, *capacity, size);
    if (pool == &space->lasting)
        arena_hand_over(pool, items, &space->scratch);
    return memcpy(grown, items, old_capacity * size);
}

void *workspace_grow(workspace *space, arena *pool, const void *items, uint32_t *capacity,
                     size_t size)
{
    if (*capacity)
        return grow_further(space, pool, items, capacity, size);
    *capacity = FIRST_CAPACITY;
    return workspace_allocate(space, pool, FIRST_CAPACITY, size);
}
