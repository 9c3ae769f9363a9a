/* malloc and free in the form of the API's allocator, for each library's default. */
#ifndef GCNSPV_PORTABLE_MALLOC_FUNCTIONS_H
#define GCNSPV_PORTABLE_MALLOC_FUNCTIONS_H

#include <stdlib.h>

static inline void *allocate_with_malloc(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static inline void release_with_free(void *user, void *memory)
{
    (void)user;
    free(memory);
}

#endif
