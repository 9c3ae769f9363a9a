#include "recompiler/support/heap.h"

#include <string.h>

#include "portable/malloc_functions.h"

enum { SMALLEST_CHUNK = 32 * 1024, SMALLEST_HOLE = 256 };

/* Its header keeps the holes of two chunks from ever touching. */
typedef struct heap_chunk {
    struct heap_chunk *next;
    size_t size;
    bool is_open;
    uint64_t memory[];
} heap_chunk;

allocator allocator_default(void)
{
    return (allocator){allocate_with_malloc, release_with_free, NULL};
}

static heap_chunk *closed_chunk(heap *h, size_t size, size_t size_if_new)
{
    heap_chunk **link = &h->chunks;
    while (*link && ((*link)->is_open || (*link)->size < size))
        link = &(*link)->next;
    if (*link)
        return *link;
    *link = h->allocator.allocate(h->allocator.user, sizeof(heap_chunk) + size_if_new);
    if (*link)
        **link = (heap_chunk){.size = size_if_new};
    return *link;
}

bool heap_reserve(heap *h, size_t size)
{
    return HEAP_IS_FUZZED || closed_chunk(h, size, size);
}

static heap_span *end_of(heap_span *s)
{
    return (heap_span *)(void *)((char *)s + s->size);
}

static void add_hole(heap *h, heap_span *hole)
{
    heap_span *before = NULL;
    heap_span *after = h->holes;
    for (; after && (uintptr_t)after < (uintptr_t)hole; after = after->next)
        before = after;
    hole->next = after;
    if (after && end_of(hole) == after)
        *hole = (heap_span){after->next, hole->size + after->size};
    if (before && end_of(before) == hole)
        *before = (heap_span){hole->next, before->size + hole->size};
    else
        *(before ? &before->next : &h->holes) = hole;
}

static heap_span **smallest_hole(heap *h, size_t size)
{
    heap_span **best = NULL;
    for (heap_span **link = &h->holes; *link; link = &(*link)->next)
        if ((*link)->size >= size && (!best || (*link)->size < (*best)->size))
            best = link;
    return best;
}

/* New chunks grow with the heap, so that its lists stay short. */
static bool open_chunk(heap *h, size_t size)
{
    size_t least = SMALLEST_CHUNK + (size_t)(h->opened / 256 * sizeof(uint64_t));
    heap_chunk *chunk = closed_chunk(h, size, size < least ? least : size);
    if (!chunk)
        return false;
    heap_span *hole = (heap_span *)(void *)chunk->memory;
    chunk->is_open = true;
    h->opened += hole->size = chunk->size;
    add_hole(h, hole);
    return true;
}

static heap_span *cut_from_hole(heap *h, size_t size)
{
    heap_span **link = smallest_hole(h, size);
    if (!link && open_chunk(h, size))
        link = smallest_hole(h, size);
    if (!link)
        return NULL;
    heap_span *taken = *link;
    heap_span rest = {taken->next, taken->size - size};
    *link = taken->next;
    if (rest.size >= SMALLEST_HOLE) {
        taken->size = size;
        *(*link = end_of(taken)) = rest;
    }
    return taken;
}

heap_span *heap_take(heap *h, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size += sizeof(heap_span);
    heap_span *taken = HEAP_IS_FUZZED ? h->allocator.allocate(h->allocator.user, size)
                                      : cut_from_hole(h, (size + 7) & ~(size_t)7);
    if (taken && HEAP_IS_FUZZED)
        taken->size = size;
    h->in_use += taken ? taken->size : 0;
    return taken;
}

void heap_give_back(heap *h, heap_span *taken)
{
    h->in_use -= taken->size;
#ifndef NDEBUG
    memset(taken->memory, 0xdb, (size_t)taken->size - sizeof(*taken)); /* so a stale use shows */
#endif
    if (HEAP_IS_FUZZED)
        h->allocator.release(h->allocator.user, taken);
    else
        add_hole(h, taken);
}

void heap_start_over(heap *h)
{
    for (heap_chunk *chunk = h->opened ? h->chunks : NULL; chunk; chunk = chunk->next)
        chunk->is_open = false;
    h->holes = NULL;
    h->opened = 0;
}

void heap_release(heap *h)
{
    while (h->chunks) {
        heap_chunk *chunk = h->chunks;
        h->chunks = chunk->next;
        h->allocator.release(h->allocator.user, chunk);
    }
    heap_start_over(h);
}
