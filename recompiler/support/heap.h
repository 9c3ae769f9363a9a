/* The memory that arenas share. What one pass gives back, the next can take, in any size.
 *
 * Chunks from the allocator stay until the end. Each call opens them in the order in which they
 * were made, so a compile that has run once finds all that it needs. */
#ifndef GCNSPV_SUPPORT_HEAP_H
#define GCNSPV_SUPPORT_HEAP_H

#include <gcnspv/gcnspv.h>

/* For fuzzing, each span is an allocation of its own, so that ASan sees its ends. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { HEAP_IS_FUZZED = 1 };
#else
enum { HEAP_IS_FUZZED = 0 };
#endif

typedef struct allocator {
    gcnspv_allocate_fn allocate;
    gcnspv_release_fn release;
    void *user;
} allocator;

/* malloc and free. */
allocator allocator_default(void);

typedef struct heap_span {
    struct heap_span *next; /* its holder's */
    uint64_t size;          /* with this header */
    uint64_t memory[];
} heap_span;

typedef struct heap {
    allocator allocator;
    struct heap_chunk *chunks;
    heap_span *holes; /* by address */
    uint64_t opened;
    uint64_t in_use;
} heap;

/* Makes a chunk before it is needed. False if out of memory. */
bool heap_reserve(heap *h, size_t size);

/* NULL when the allocator fails. */
heap_span *heap_take(heap *h, size_t size);
void heap_give_back(heap *h, heap_span *taken);

/* These two are for when every span is back. */
void heap_start_over(heap *h);
void heap_release(heap *h);

#endif
