/* A multiply and add with one rounding. MinGW's fma and fmaf for x86 round more than once. */
#ifndef GCNSPV_PORTABLE_FUSED_H
#define GCNSPV_PORTABLE_FUSED_H

#include <math.h>

#if defined(__MINGW32__) && defined(__SIZEOF_FLOAT128__)
#include <stdint.h>
#include <string.h>

/* The product is exact in the wider type. An inexact sum moves to its odd neighbour, which the
 * last rounding can't take for a tie. The low word comes first in memory. */
#define DEFINE_FUSED(name, type, wide, words)                                \
    static inline type name(type x, type y, type z)                          \
    {                                                                        \
        wide product = (wide)x * y, sum = product + z, part = sum - product; \
        wide error = (product - (sum - part)) + (z - part);                  \
        uint64_t bits[words];                                                \
        memcpy(bits, &sum, sizeof(sum));                                     \
        if (error < 0 || error > 0) {                                        \
            if ((error < 0) != (sum < 0) && !bits[0]--)                      \
                bits[(words)-1]--;                                           \
            bits[0] |= 1;                                                    \
        }                                                                    \
        memcpy(&sum, bits, sizeof(sum));                                     \
        return (type)sum;                                                    \
    }

DEFINE_FUSED(fused_32, float, double, 1)
DEFINE_FUSED(fused_64, double, __float128, 2)
#else
#define fused_32 fmaf
#define fused_64 fma
#endif

#endif
