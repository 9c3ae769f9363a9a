/* The memory of one compile, and its way out.
 *
 * A failure unwinds with longjmp to the public function that started the compile. Everything that
 * a compile holds is in its two arenas, so nothing leaks, and no caller checks for NULL. */
#ifndef GCNSPV_SUPPORT_WORKSPACE_H
#define GCNSPV_SUPPORT_WORKSPACE_H

#include <setjmp.h>
#include <string.h>

#include "portable/compiler.h"
#include "recompiler/support/arena.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct workspace {
    arena lasting; /* until the public call returns */
    arena scratch; /* until the running pass returns */
    heap heap;
    void *first_pages;
    gcnspv_limits limits;
    jmp_buf escape;
    gcnspv_status status;
    uint32_t origin; /* the guest instruction at fault, or GCNSPV_NO_OFFSET */
    char reason[384];
} workspace;

void workspace_init(workspace *space, allocator source);

/* Takes all that a small shader needs. False if out of memory. */
bool workspace_reserve(workspace *space);

/* Frees both arenas, and keeps their memory. */
void workspace_reset(workspace *space);
void workspace_release(workspace *space);

/* The message needs no offset or disassembly: the public function adds those from `origin`. */
_Noreturn void workspace_fail(workspace *space, gcnspv_status status, uint32_t origin,
                              const char *format, ...) PRINTF_LIKE(4, 5);

_Noreturn void workspace_exceed(workspace *space, uint32_t origin, const char *limit, uint32_t most,
                                const char *what);

/* Fails if there are more of `what` than that field of gcnspv_limits allows. */
#define REQUIRE_WITHIN(space, limit, count, origin, what)                       \
    ((count) > (space)->limits.limit                                            \
         ? workspace_exceed(space, origin, #limit, (space)->limits.limit, what) \
         : (void)0)

NOT_INLINED void *workspace_allocate_slowly(workspace *space, arena *pool, uint64_t bytes);

/* A count is at most 32 bits, and a size far less. */
static inline void *workspace_allocate(workspace *space, arena *pool, size_t count, size_t size)
{
    uint64_t bytes = (uint64_t)count * size;
    return USUALLY(bytes < pool->level.left) ? arena_take(pool, (size_t)bytes)
                                             : workspace_allocate_slowly(space, pool, bytes);
}

static inline void *workspace_allocate_zeroed(workspace *space, arena *pool, size_t count,
                                              size_t size)
{
    return memset(workspace_allocate(space, pool, count, size), 0, count * size);
}

/* Returns a copy of `items` with more capacity. The old memory stays readable during the pass. */
NOT_INLINED void *workspace_grow(workspace *space, arena *pool, const void *items,
                                 uint32_t *capacity, size_t size);

#define NEW_LASTING(space, type, count) \
    ((type *)workspace_allocate(space, &(space)->lasting, count, sizeof(type)))
#define NEW_SCRATCH(space, type, count) \
    ((type *)workspace_allocate(space, &(space)->scratch, count, sizeof(type)))
#define NEW_ZEROED(space, type, count) \
    ((type *)workspace_allocate_zeroed(space, &(space)->scratch, count, sizeof(type)))

/* A growing array, which starts zeroed. LIST_ADD is the new, uninitialized last element. */
#define LIST(type)         \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }
#define LIST_ADD_IN(space, pool, list)                                                         \
    (*(SELDOM((list).count == (list).capacity)                                                 \
           ? (void)((list).items = workspace_grow(space, pool, (list).items, &(list).capacity, \
                                                  sizeof(*(list).items)))                      \
           : (void)0,                                                                          \
       &(list).items[(list).count++]))
#define LIST_ADD(space, list) LIST_ADD_IN(space, &(space)->scratch, list)
#define LIST_ADD_LASTING(space, list) LIST_ADD_IN(space, &(space)->lasting, list)
#define LIST_POP(list) ((list).items[--(list).count])
#define LIST_LAST(list) ((list).items[(list).count - 1])

typedef LIST(uint32_t) word_list;

#endif
