/* The memory of one call, and its way out.
 *
 * A failure unwinds with longjmp to the public function, which releases the arenas. */
#ifndef GCNSPV_SPECIALIZER_WORK_H
#define GCNSPV_SPECIALIZER_WORK_H

#include <gcnspv/specializer.h>

#include <setjmp.h>

#include "portable/compiler.h"

#define SP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct sp_allocator {
    gcnspv_allocate_fn allocate;
    gcnspv_release_fn release;
    void *user;
} sp_allocator;

typedef struct sp_arena {
    struct sp_chunk *chunks;
    char *next;
    size_t left;
} sp_arena;

typedef struct sp_work {
    sp_allocator allocator;
    sp_arena lasting; /* what a specializer keeps */
    sp_arena scratch; /* until the call returns */
    sp_arena *code;   /* the one that new blocks and their nodes go into */
    jmp_buf escape;
    gcnspv_status status;
    gcnspv_specializer_error *error; /* may be NULL */
} sp_work;

_Noreturn void sp_fail(sp_work *work, gcnspv_status status, uint32_t offset, const char *format,
                       ...) PRINTF_LIKE(4, 5);

/* Memory straight from the allocator. */
void *sp_allocate_apart(sp_work *work, uint64_t size);
void *sp_allocate_slowly(sp_work *work, sp_arena *arena, uint64_t size);
void sp_release(const sp_allocator *allocator, sp_arena *arena);

static inline void *sp_allocate(sp_work *work, sp_arena *arena, uint64_t size)
{
    size = (size + 7) & ~(uint64_t)7;
    if (size >= arena->left)
        return sp_allocate_slowly(work, arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->left -= (size_t)size;
    return memory;
}

void *sp_allocate_zeroed(sp_work *work, uint64_t size);

#define SP_NEW(work, arena, type, count) \
    ((type *)sp_allocate(work, arena, (uint64_t)(count) * sizeof(type)))
#define SP_SCRATCH(work, type, count) SP_NEW(work, &(work)->scratch, type, count)
#define SP_ZEROED(work, type, count) \
    ((type *)sp_allocate_zeroed(work, (uint64_t)(count) * sizeof(type)))

/* Returns a larger copy of `items`, in scratch memory. */
void *sp_grow(sp_work *work, const void *items, uint32_t *capacity, size_t size);

/* A growing array, which starts zeroed. SP_ADD is its new last element. */
#define SP_LIST(type)      \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }
#define SP_ADD(work, list)                                                                       \
    (*((list).count == (list).capacity                                                           \
           ? (void)((list).items =                                                               \
                        sp_grow(work, (list).items, &(list).capacity,                            \
                                sizeof(*(list).items) /* NOLINT(bugprone-sizeof-expression) */)) \
           : (void)0,                                                                            \
       &(list).items[(list).count++]))
#define SP_POP(list) ((list).items[--(list).count])
#define SP_LAST(list) ((list).items[(list).count - 1])

#endif
