#include "recompiler/support/arena.h"

#include <stdlib.h>

enum { SMALLEST_CHUNK = 112 * 1024 };

/* For fuzzing: each allocation is a chunk that a reset releases, so that ASan sees its ends. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { IS_FUZZED = 1 };
#else
enum { IS_FUZZED = 0 };
#endif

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
        size_t capacity = size < SMALLEST_CHUNK && !IS_FUZZED ? SMALLEST_CHUNK : size;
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
    size_t rounded = IS_FUZZED ? size : (size | (ARENA_ALIGNMENT - 1)) + 1;
    if (!take_chunk(pool, rounded))
        return NULL;
    /* Small requests go on in whichever chunk has more left. */
    char *memory = (char *)pool->current->memory;
    size_t left = (size_t)pool->current->size - rounded;
    pool->granted += rounded;
    if (left > pool->left) {
        pool->granted += left - pool->left;
        pool->next = memory + rounded;
        pool->left = left;
    }
    return memory;
}

static void release_chunks(arena *pool)
{
    while (pool->chunks) {
        arena_chunk *chunk = pool->chunks;
        pool->chunks = chunk->next;
        pool->allocator.release(pool->allocator.user, chunk);
    }
}

void arena_reset(arena *pool)
{
    if (IS_FUZZED)
        release_chunks(pool);
    pool->current = NULL;
    pool->next = NULL;
    pool->left = pool->granted = 0;
}

void arena_release(arena *pool)
{
    release_chunks(pool);
    arena_reset(pool);
}
