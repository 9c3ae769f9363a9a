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

/* The smallest that will do, so that a warm arena gives each request the chunk made for it. */
static arena_chunk **find_chunk(arena_chunk **link, size_t size)
{
    arena_chunk **best = NULL;
    for (; *link && !(best && (*best)->size == SMALLEST_CHUNK); link = &(*link)->next)
        if ((*link)->size >= size && (!best || (*link)->size < (*best)->size))
            best = link;
    return best ? best : link;
}

/* Moves to an unused chunk that holds `size` bytes. Those that are too small stay for later. */
static bool take_chunk(arena *pool, size_t size)
{
    arena_chunk **unused = pool->current ? &pool->current->next : &pool->chunks;
    arena_chunk **link = find_chunk(unused, size);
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
    return true;
}

void *arena_try_allocate(arena *pool, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    if (size < pool->left)
        return arena_take(pool, size);
    size_t rounded = (size | (ARENA_ALIGNMENT - 1)) + 1;
    if (!take_chunk(pool, rounded))
        return NULL;
    /* Small requests go on in whichever chunk has more left. */
    char *memory = (char *)pool->current->memory;
    size_t left = (size_t)pool->current->size - rounded;
    if (left > pool->left) {
        pool->next = memory + rounded;
        pool->left = left;
    }
    return memory;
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
