#ifndef GCNSPV_SUPPORT_BITS_H
#define GCNSPV_SUPPORT_BITS_H

#include <stdbool.h>
#include <stdint.h>

/* 32 for 0. */
static inline uint32_t trailing_zeros(uint32_t x)
{
#if defined(__GNUC__)
    return x ? (uint32_t)__builtin_ctz(x) : 32;
#else
    uint32_t count = 0;
    while (count < 32 && !(x >> count & 1))
        count++;
    return count;
#endif
}

/* The same for a mask that isn't empty. */
static inline uint32_t lowest_bit(uint64_t x)
{
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(x);
#else
    return (uint32_t)x ? trailing_zeros((uint32_t)x) : 32 + trailing_zeros((uint32_t)(x >> 32));
#endif
}

/* Sets every bit below the highest one that is set. */
static inline uint32_t fill_below(uint32_t x)
{
#if defined(__GNUC__)
    return x ? UINT32_MAX >> __builtin_clz(x) : 0;
#else
    for (uint32_t shift = 1; shift < 32; shift *= 2)
        x |= x >> shift;
    return x;
#endif
}

/* The lowest `count` bits, up to 32. */
static inline uint32_t low_bits(uint32_t count)
{
    return (uint32_t)(((uint64_t)1 << count) - 1);
}

static inline uint32_t bit_field(uint32_t x, uint32_t first, uint32_t count)
{
    return x >> first & low_bits(count);
}

static inline bool is_power_of_two(uint32_t x)
{
    return x && !(x & (x - 1));
}

/* Of a signed value. */
static inline uint32_t magnitude(uint32_t value)
{
    return value > INT32_MAX ? 0 - value : value;
}

static inline uint32_t common_divisor(uint32_t x, uint32_t y)
{
    while (y) {
        uint32_t rest = x % y;
        x = y;
        y = rest;
    }
    return x;
}

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

#endif
