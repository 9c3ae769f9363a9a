#include "recompiler/support/arena.h"

#include <stdlib.h>

enum { SMALLEST_CHUNK = 112 * 1024 };

struct arena_chunk {
    arena_chunk *next;
    uint64_t size;
    uint64_t memory[];
};

static void *allocate_with_malloc(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void release_with_free(void *user, void *memory)
{
    (void)user;
    free(memory);
}

allocator allocator_default(void)
{
    return (allocator){allocate_with_malloc, release_with_free, NULL};
}

/* Moves to an unused chunk that holds `size` bytes. Those that are too small stay for later. */
static bool take_chunk(arena *pool, size_t size)
{
    arena_chunk **unused = pool->current ? &pool->current->next : &pool->chunks;
    arena_chunk **link = unused;
    while (*link && (*link)->size < size)
        link = &(*link)->next;

    arena_chunk *chunk = *link;
    if (chunk) {
        *link = chunk->next;
    } else {
        size_t capacity = size < SMALLEST_CHUNK ? SMALLEST_CHUNK : size;
        chunk = pool->allocator.allocate(pool->allocator.user, sizeof(*chunk) + capacity);
        if (!chunk)
            return false;
        chunk->size = capacity;
    }
    chunk->next = *unused;
    *unused = chunk;
    pool->current = chunk;
    pool->next = (char *)chunk->memory;
    pool->left = (size_t)chunk->size;
    return true;
}

void *arena_try_allocate(arena *pool, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    if (size >= pool->left && !take_chunk(pool, (size | (ARENA_ALIGNMENT - 1)) + 1))
        return NULL;
    return arena_take(pool, size);
}

void arena_reset(arena *pool)
{
    pool->current = NULL;
    pool->next = NULL;
    pool->left = 0;
}

void arena_release(arena *pool)
{
    while (pool->chunks) {
        arena_chunk *chunk = pool->chunks;
        pool->chunks = chunk->next;
        pool->allocator.release(pool->allocator.user, chunk);
    }
    arena_reset(pool);
}
