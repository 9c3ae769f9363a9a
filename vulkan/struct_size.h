/* The rule of <gcnspv/gcnspv.h> for a struct that the caller fills. */
#ifndef GCNSPV_VULKAN_STRUCT_SIZE_H
#define GCNSPV_VULKAN_STRUCT_SIZE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False for NULL, for a struct_size that can't be right, and for a field that is set but newer than
 * we are. `least` is the struct's size in the first header that had it. */
static inline bool is_known_struct(const void *given, size_t least, size_t known)
{
    enum { MAX_STRUCT_SIZE = 4096 };
    uint32_t size = given ? *(const uint32_t *)given : 0;
    if (size < least || size % 4 || size > MAX_STRUCT_SIZE)
        return false;
    for (size_t i = known; i < size; i++)
        if (((const char *)given)[i])
            return false;
    return true;
}

#endif
