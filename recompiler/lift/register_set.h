/* Sets of scalar registers. A lane mask goes by its first. */
#ifndef GCNSPV_LIFT_REGISTER_SET_H
#define GCNSPV_LIFT_REGISTER_SET_H

#include "recompiler/support/bits.h"

typedef struct register_set {
    uint64_t words[2];
} register_set;

static inline register_set registers_from(uint32_t first, uint32_t count)
{
    uint64_t run = low_bits(count);
    return first < 64 ? (register_set){{run << first, run >> 1 >> (63 - first)}}
                      : (register_set){{0, run << (first - 64)}};
}

static inline register_set registers_or(register_set x, register_set y)
{
    return (register_set){{x.words[0] | y.words[0], x.words[1] | y.words[1]}};
}

static inline register_set registers_and(register_set x, register_set y)
{
    return (register_set){{x.words[0] & y.words[0], x.words[1] & y.words[1]}};
}

static inline register_set registers_without(register_set x, register_set y)
{
    return (register_set){{x.words[0] & ~y.words[0], x.words[1] & ~y.words[1]}};
}

static inline bool registers_any(register_set x)
{
    return x.words[0] | x.words[1];
}

static inline bool registers_have(const register_set *x, uint32_t number)
{
    return x->words[number / 64] >> number % 64 & 1;
}

static inline void registers_add(register_set *x, uint32_t number)
{
    x->words[number / 64] |= (uint64_t)1 << number % 64;
}

/* Two loops in one, so `break` would leave only the inner. The set is read as it goes. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define REGISTERS_FOR_EACH(set, number)                                                          \
    for (uint32_t number##_word = 0, number = 0; number##_word < 2; number##_word++)             \
        for (uint64_t number##_left = (set).words[number##_word];                                \
             number##_left && ((number) = 64 * number##_word + lowest_bit(number##_left), true); \
             number##_left &= number##_left - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The masks that have a part in these registers. */
static inline register_set registers_as_masks(register_set x, uint32_t wave_size)
{
    const uint64_t even = 0x5555555555555555;
    if (wave_size == 32)
        return x;
    return (register_set){
        {(x.words[0] | x.words[0] >> 1) & even, (x.words[1] | x.words[1] >> 1) & even}};
}

#endif
