#include "recompiler/stored/hash.h"

#include <string.h>

#define PRIME_1 0x9e3779b185ebca87u
#define PRIME_2 0xc2b2ae3d27d4eb4fu
#define PRIME_3 0x165667b19e3779f9u
#define PRIME_4 0x85ebca77c2b2ae63u
#define PRIME_5 0x27d4eb2f165667c5u
enum { STRIPE = 32 };

static uint64_t rotate(uint64_t x, unsigned count)
{
    return x << count | x >> (64 - count);
}

static uint64_t word_at(const uint8_t *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof(word));
    return word;
}

static uint64_t absorb(uint64_t lane, uint64_t word)
{
    return rotate(lane + word * PRIME_2, 31) * PRIME_1;
}

static uint64_t merge(uint64_t hash, uint64_t lane)
{
    return (hash ^ absorb(0, lane)) * PRIME_1 + PRIME_4;
}

static uint64_t hash_stripes(const uint8_t *at, const uint8_t *end, uint64_t seed)
{
    uint64_t a = seed + PRIME_1 + PRIME_2, b = seed + PRIME_2, c = seed, d = seed - PRIME_1;
    for (; at != end; at += STRIPE) {
        a = absorb(a, word_at(at));
        b = absorb(b, word_at(at + 8));
        c = absorb(c, word_at(at + 16));
        d = absorb(d, word_at(at + 24));
    }
    uint64_t hash = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18);
    return merge(merge(merge(merge(hash, a), b), c), d);
}

static uint64_t avalanche(uint64_t hash)
{
    hash = (hash ^ hash >> 33) * PRIME_2;
    hash = (hash ^ hash >> 29) * PRIME_3;
    return hash ^ hash >> 32;
}

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
    const uint8_t *data = bytes;
    size_t done = size - size % STRIPE;
    uint64_t hash = (done ? hash_stripes(data, data + done, seed) : seed + PRIME_5) + size;
    for (; size - done >= 8; done += 8)
        hash = rotate(hash ^ absorb(0, word_at(data + done)), 27) * PRIME_1 + PRIME_4;
    if (size - done >= 4) {
        uint32_t half = 0;
        memcpy(&half, data + done, sizeof(half));
        hash = rotate(hash ^ half * PRIME_1, 23) * PRIME_2 + PRIME_3;
        done += 4;
    }
    for (; done < size; done++)
        hash = rotate(hash ^ data[done] * PRIME_5, 11) * PRIME_1;
    return avalanche(hash);
}

/* It is one to one in each argument, so no change within one word goes unseen. */
static uint64_t step(uint64_t lane, uint64_t word)
{
    return rotate((lane + word) * PRIME_1, 31);
}

/* Of whole words. */
static uint64_t hash_quickly(const uint8_t *at, size_t size)
{
    const uint8_t *end = at + size - size % 8;
    uint64_t a = PRIME_2, b = PRIME_3, c = PRIME_4, d = PRIME_5;
    for (const uint8_t *last = at + size - size % (2 * STRIPE); at != last; at += 2 * STRIPE) {
        a = step(step(a, word_at(at)), word_at(at + 32));
        b = step(step(b, word_at(at + 8)), word_at(at + 40));
        c = step(step(c, word_at(at + 16)), word_at(at + 48));
        d = step(step(d, word_at(at + 24)), word_at(at + 56));
    }
    uint64_t hash = step(step(step(step(size, a), b), c), d);
    for (; at != end; at += 8)
        hash = step(hash, word_at(at));
    return avalanche(hash);
}

uint64_t hash_record_body(const void *bytes, size_t size, uint8_t kind)
{
    return kind == QUICKLY_HASHED_KIND ? hash_quickly(bytes, size) : hash_bytes(bytes, size, kind);
}
