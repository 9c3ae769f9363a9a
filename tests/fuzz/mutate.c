/* Random numbers, and changes to words, bytes and text that know no format. */
#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static uint64_t random_state;

void seed_random(uint64_t seed)
{
    random_state = seed;
}

/* SplitMix64 */
uint32_t random_word(void)
{
    uint64_t z = random_state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return (uint32_t)(z >> 32);
}

uint32_t random_below(uint32_t bound)
{
    return (uint32_t)((uint64_t)random_word() * bound >> 32);
}

uint32_t random_bits(uint32_t rarity)
{
    uint32_t bits = UINT32_MAX;
    while (rarity--)
        bits &= random_word();
    return bits;
}

uint32_t mutate_word(uint32_t word)
{
    uint32_t shift = random_below(32);
    switch (random_below(9)) {
    case 0: return 0;
    case 1: return random_word();
    case 2: return (1u << shift) - random_below(2);
    case 3: return UINT32_MAX - random_below(9);
    case 4: return random_below(70);
    case 5: return word + random_below(17) - 8;
    case 6: return word ^ 1u << shift;
    default: return word ^ random_below(64) << shift;
    }
}

size_t replace_bytes(uint8_t *bytes, size_t size, size_t at, size_t removed, const void *added,
                     size_t added_size)
{
    if (size - removed + added_size > FUZZ_MAX_SIZE)
        return size;
    void *copy = copy_of(added, added_size, 0);
    memmove(bytes + at + added_size, bytes + at + removed, size - at - removed);
    memcpy(bytes + at, copy, added_size);
    free(copy);
    return size - removed + added_size;
}

size_t mutate_in_place(uint8_t *bytes, size_t size)
{
    size_t width = one_in(2) ? 4 : 1 + random_below(2);
    uint32_t places = (uint32_t)(size / width), word = 0;
    if (!places)
        return size;
    uint32_t place = random_below(places), near = (place + random_below(33) - 16) % places;
    memcpy(&word, bytes + width * (one_in(4) ? near : place), width);
    word = one_in(5) ? word : mutate_word(word);
    memcpy(bytes + width * place, &word, width);
    return size;
}

size_t mutate_binary(uint8_t *bytes, size_t size)
{
    uint32_t at = random_below((uint32_t)size), from = random_below((uint32_t)size);
    switch (random_below(16)) {
    case 0: return at;
    case 1: return replace_bytes(bytes, size, at, random_below((uint32_t)size - at), NULL, 0);
    case 2:
        return replace_bytes(bytes, size, at & ~3u, 0, bytes + from,
                             random_below((uint32_t)size - from) & ~3u);
    default: return mutate_in_place(bytes, size);
    }
}

typedef struct span {
    size_t at;
    size_t size;
} span;

static int is_in_line(int c)
{
    return c != '\n';
}

static int is_in_name(int c)
{
    return isalnum(c) || c == '_';
}

static span random_span(const uint8_t *bytes, size_t size, int (*belongs)(int))
{
    size_t start = random_below((uint32_t)size);
    while (start < size && !belongs(bytes[start]))
        start++;
    size_t end = start;
    while (start && belongs(bytes[start - 1]))
        start--;
    while (end < size && belongs(bytes[end]))
        end++;
    return (span){start, end - start};
}

size_t mutate_text(uint8_t *bytes, size_t size)
{
    static const char *const words[] = {"0",
                                        "1",
                                        "2",
                                        "3",
                                        "8",
                                        "33",
                                        "64",
                                        "255",
                                        "65536",
                                        "4294967295",
                                        "4294967296",
                                        "-1",
                                        "0.5",
                                        "1e999",
                                        "0x",
                                        "ffffffffffff",
                                        "18446744073709551616",
                                        "null",
                                        "[]",
                                        "{}",
                                        "\"",
                                        "\r\n",
                                        "/*",
                                        "*/",
                                        "//",
                                        ";",
                                        ":",
                                        ",",
                                        "|",
                                        "\x1b[",
                                        "\xef\xbb\xbf",
                                        "\xff\xfe",
                                        "\\u001b"};
    static int (*const kinds[])(int) = {isdigit, is_in_name, is_in_name, is_in_line};
    int (*kind)(int) = kinds[random_below(COUNT(kinds))];
    span old = random_span(bytes, size, kind), other = random_span(bytes, size, kind);
    const char *word = words[random_below(COUNT(words))];
    switch (random_below(8)) {
    case 0: return mutate_binary(bytes, size);
    case 1: return replace_bytes(bytes, size, old.at, old.size, NULL, 0);
    case 2:
        return replace_bytes(bytes, size, old.at, 0, bytes + other.at,
                             other.size + (other.at + other.size < size));
    case 3:
    case 4: return replace_bytes(bytes, size, old.at, old.size, word, strlen(word));
    default: return replace_bytes(bytes, size, old.at, old.size, bytes + other.at, other.size);
    }
}
