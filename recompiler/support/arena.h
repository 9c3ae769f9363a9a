/* Bump allocation for memory that is released all at once. */
#ifndef GCNSPV_SUPPORT_ARENA_H
#define GCNSPV_SUPPORT_ARENA_H

#include "recompiler/support/heap.h"

/* How far an arena is filled. */
typedef struct arena_level {
    char *next;
    size_t left;
    heap_span *pages;  /* each holds many allocations */
    heap_span *arrays; /* each holds one, which fitted no page */
} arena_level;

/* Starts zeroed but for its heap. */
typedef struct arena {
    arena_level level;
    heap *heap;
    arena_level empty; /* may have a first page, which its owner provides */
} arena;

/* Returns uninitialized memory aligned to 8 bytes, or NULL when the allocator does. */
void *arena_try_allocate(arena *pool, size_t size);

enum { ARENA_ALIGNMENT = 8 };

/* Needs size < left, which is a multiple of the alignment. Never gives the same twice. */
static inline void *arena_take(arena *pool, size_t size)
{
    void *memory = pool->level.next;
    size = (size + ARENA_ALIGNMENT) & ~(size_t)(ARENA_ALIGNMENT - 1);
    pool->level.next += size;
    pool->level.left -= size;
    return memory;
}

/* These two act only on an allocation that has a span to itself, and ignore any other memory. */
void arena_recycle(arena *pool, const void *memory);
void arena_hand_over(arena *pool, const void *memory, arena *new_owner);

/* Likewise, for the allocation that holds `part`. Returns whether it acted. */
bool arena_hand_over_around(arena *pool, const void *part, arena *new_owner);

/* For arena_rewind. */
void arena_give_back_spans(arena *pool, const arena_level *level);

/* Frees what was allocated since the arena had that level. Nothing older may have left it. */
static inline void arena_rewind(arena *pool, const arena_level *level)
{
    if (pool->level.pages != level->pages || pool->level.arrays != level->arrays)
        arena_give_back_spans(pool, level);
    pool->level = *level;
}

static inline void arena_reset(arena *pool)
{
    arena_rewind(pool, &pool->empty);
}

#endif
