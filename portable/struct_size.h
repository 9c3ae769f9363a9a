/* The rule of <gcnspv/gcnspv.h> for a struct that the caller fills. */
#ifndef GCNSPV_PORTABLE_STRUCT_SIZE_H
#define GCNSPV_PORTABLE_STRUCT_SIZE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* 0 for NULL, and for a struct_size that can't be right. */
static inline uint32_t struct_size_of(const void *given)
{
    enum { MAX_STRUCT_SIZE = 4096 };
    uint32_t size = given ? *(const uint32_t *)given : 0;
    return size % 4 || size > MAX_STRUCT_SIZE ? 0 : size;
}

/* Also false for a field that is set but newer than we are. `least` is the struct's size in the
 * first header that had it. */
static inline bool is_known_struct(const void *given, size_t least, size_t known)
{
    uint32_t size = struct_size_of(given);
    for (size_t i = known; i < size; i++)
        if (((const char *)given)[i])
            return false;
    return size >= least;
}

/* Copies a known struct, of any version, into ours. Fields that it lacks are 0. */
static inline bool read_struct(const void *given, void *ours, size_t size)
{
    if (!is_known_struct(given, sizeof(uint32_t), size))
        return false;
    uint32_t given_size = struct_size_of(given);
    if (given_size < size)
        memset(ours, 0, size);
    memcpy(ours, given, given_size < size ? given_size : size);
    return true;
}

#endif
