/* Bit operations that scalar and vector instructions share. A width is from 0 to 64. */
#ifndef GCNSPV_TOOLS_REFERENCE_BITS_H
#define GCNSPV_TOOLS_REFERENCE_BITS_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t low_mask(unsigned width)
{
    return width >= 64 ? UINT64_MAX : (1ull << width) - 1;
}

static inline uint32_t field(uint64_t value, unsigned at, unsigned width)
{
    return (uint32_t)(value >> at & low_mask(width));
}

static inline bool bit(uint64_t value, unsigned at)
{
    return value >> at & 1;
}

static inline uint64_t with_field(uint64_t old, unsigned at, unsigned width, uint64_t value)
{
    uint64_t mask = low_mask(width) << at;
    return (old & ~mask) | (value << at & mask);
}

static inline int64_t sign_extend(uint64_t value, unsigned width)
{
    uint64_t mask = low_mask(width);
    return (int64_t)(value & mask & ~(mask >> 1) ? value | ~mask : value & mask);
}

static inline unsigned count_ones(uint64_t value)
{
    unsigned count = 0;
    for (; value; value &= value - 1)
        count++;
    return count;
}

/* Both searches give -1 for 0. */
static inline int first_one(uint64_t value)
{
    return value ? (int)count_ones(~value & (value - 1)) : -1;
}

static inline int leading_zeros(uint64_t value, unsigned width)
{
    for (unsigned zeros = 0; zeros < width; zeros++)
        if (bit(value, width - 1 - zeros))
            return (int)zeros;
    return -1;
}

static inline int leading_sign_bits(uint64_t value, unsigned width)
{
    return leading_zeros(sign_extend(value, width) < 0 ? ~value : value, width);
}

static inline uint64_t reverse_bits(uint64_t value, unsigned width)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < width; i++)
        reversed = reversed << 1 | bit(value, i);
    return reversed;
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Limits a value to what an integer of at most 32 bits can hold. */
static inline int64_t saturate(int64_t value, unsigned width, bool is_signed)
{
    int64_t largest = (int64_t)(low_mask(width) >> is_signed);
    return larger(smaller(value, largest), is_signed ? -largest - 1 : 0);
}

#endif
