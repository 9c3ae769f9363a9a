#include "recompiler/support/arena.h"

enum { PAGE_SIZE = 8 * 1024 };

static void attach(arena *pool, heap_span *array)
{
    array->next = pool->level.arrays;
    pool->level.arrays = array;
}

void *arena_try_allocate(arena *pool, size_t size)
{
    if (size < pool->level.left)
        return arena_take(pool, size);
    bool is_array = size > PAGE_SIZE / 4 || HEAP_IS_FUZZED;
    heap_span *taken = heap_take(pool->heap, is_array ? size : PAGE_SIZE);
    if (!taken)
        return NULL;
    if (is_array) {
        attach(pool, taken);
        return taken->memory;
    }
    taken->next = pool->level.pages;
    pool->level = (arena_level){(char *)taken->memory, PAGE_SIZE, taken, pool->level.arrays};
    return arena_take(pool, size);
}

static heap_span *detach(arena *pool, const void *memory)
{
    heap_span **link = &pool->level.arrays;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    heap_span *found = *link;
    if (found)
        *link = found->next;
    return found;
}

void arena_recycle(arena *pool, const void *memory)
{
    heap_span *array = detach(pool, memory);
    if (array)
        heap_give_back(pool->heap, array);
}

void arena_hand_over(arena *pool, const void *memory, arena *new_owner)
{
    heap_span *array = detach(pool, memory);
    if (array)
        attach(new_owner, array);
}

bool arena_hand_over_around(arena *pool, const void *part, arena *new_owner)
{
    const heap_span *array = pool->level.arrays;
    while (array && (uintptr_t)part - (uintptr_t)array >= array->size)
        array = array->next;
    if (array)
        arena_hand_over(pool, array->memory, new_owner);
    return array;
}

static void give_back_until(heap *h, heap_span *newest, const heap_span *kept)
{
    while (newest != kept) {
        heap_span *older = newest->next;
        heap_give_back(h, newest);
        newest = older;
    }
}

void arena_give_back_spans(arena *pool, const arena_level *level)
{
    give_back_until(pool->heap, pool->level.pages, level->pages);
    give_back_until(pool->heap, pool->level.arrays, level->arrays);
}
