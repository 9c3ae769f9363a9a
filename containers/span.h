/* Bytes that may hold anything. A read outside them gives 0, so that a parser reads as a plain list
 * of fields, and checks a range only where it has something to say about it. */
#ifndef GCNSPV_CONTAINERS_SPAN_H
#define GCNSPV_CONTAINERS_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct span {
    const uint8_t *bytes;
    size_t size;
} span;

/* An offset that has wrapped below 0 is outside too. */
static inline bool span_holds(span s, uint64_t at, uint64_t size)
{
    return at <= s.size && size <= s.size - at;
}

static inline uint64_t span_number(span s, uint64_t at, unsigned size)
{
    uint64_t value = 0;
    if (span_holds(s, at, size))
        for (unsigned i = 0; i < size; i++)
            value |= (uint64_t)s.bytes[at + i] << 8 * i;
    return value;
}

static inline uint8_t u8_at(span s, uint64_t at)
{
    return (uint8_t)span_number(s, at, 1);
}

static inline uint16_t u16_at(span s, uint64_t at)
{
    return (uint16_t)span_number(s, at, 2);
}

static inline uint32_t u32_at(span s, uint64_t at)
{
    return (uint32_t)span_number(s, at, 4);
}

static inline uint64_t u64_at(span s, uint64_t at)
{
    return span_number(s, at, 8);
}

static inline bool span_equals(span s, uint64_t at, const char *text, size_t size)
{
    return span_holds(s, at, size) && memcmp(s.bytes + at, text, size) == 0;
}

#define HAS_TEXT(s, at, literal) span_equals(s, at, literal, sizeof(literal) - 1)

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

#endif
