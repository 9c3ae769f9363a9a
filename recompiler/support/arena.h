/* Bump allocation for memory that is released all at once. */
#ifndef GCNSPV_SUPPORT_ARENA_H
#define GCNSPV_SUPPORT_ARENA_H

#include <gcnspv/gcnspv.h>

typedef struct allocator {
    gcnspv_allocate_fn allocate;
    gcnspv_release_fn release;
    void *user;
} allocator;

typedef struct arena_chunk arena_chunk;

typedef struct arena {
    allocator allocator;
    arena_chunk *chunks;
    arena_chunk *current;
    char *next;
    size_t left;
    size_t granted; /* what is in use, and what is left */
} arena;

/* malloc and free. */
allocator allocator_default(void);

/* Returns uninitialized memory aligned to 8 bytes, or NULL when the allocator does. */
void *arena_try_allocate(arena *pool, size_t size);

enum { ARENA_ALIGNMENT = 8 };

/* Needs size < pool->left, which is a multiple of the alignment. Never gives the same twice. */
static inline void *arena_take(arena *pool, size_t size)
{
    void *memory = pool->next;
    size = (size + ARENA_ALIGNMENT) & ~(size_t)(ARENA_ALIGNMENT - 1);
    pool->next += size;
    pool->left -= size;
    return memory;
}

static inline uint64_t arena_in_use(const arena *pool)
{
    return pool->granted - pool->left;
}

/* Forgets every allocation but keeps the chunks, so that a warm arena allocates nothing. */
void arena_reset(arena *pool);
void arena_release(arena *pool);

#endif
