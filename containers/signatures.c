/* The search for signatures, which must keep up with reading a file from the page cache. */
#include "containers/container.h"

enum { BLOCK = 256, LOOK_AHEAD = 4 };

/* With no branch, so that compilers turn a loop over a block into vector compares. */
#define IS(i, value) (p[i] == (value))

/* Each signature's first byte, and one that seldom comes with it in text or in code. */
static ALWAYS_INLINED uint8_t has_two_bytes(const uint8_t *p)
{
    return (uint8_t)((IS(0, 'S') & IS(3, 'r')) | (IS(0, 0x7f) & IS(3, 'F')) |
                     (IS(0, '1') & IS(4, 0x18)) | (IS(0, 'b') & IS(4, 'f')));
}

static ALWAYS_INLINED uint8_t has_four_bytes(const uint8_t *p)
{
    return (uint8_t)((IS(0, 'S') & IS(1, 'h') & IS(2, 'd') & IS(3, 'r')) |
                     (IS(0, 0x7f) & IS(1, 'E') & IS(2, 'L') & IS(3, 'F')) |
                     (IS(0, '1') & IS(1, '2') & IS(2, '3') & IS(4, 0x18)) |
                     (IS(0, 'b') & IS(1, 'a') & IS(2, 'r') & IS(4, 'f')));
}

/* The first block before `end` that may hold a signature, or the first that reaches past `end`. */
static ALWAYS_INLINED size_t skip_blocks(const uint8_t *bytes, size_t at, size_t end)
{
    for (; at + BLOCK <= end; at += BLOCK) {
        uint8_t two = 0, four = 0;
        for (size_t i = 0; i < BLOCK; i++)
            two |= has_two_bytes(bytes + at + i);
        if (!two)
            continue;
        for (size_t i = 0; i < BLOCK; i++)
            four |= has_four_bytes(bytes + at + i);
        if (four)
            break;
    }
    return at;
}

#if defined(__GNUC__) && defined(__x86_64__) && defined(__ELF__)
__attribute__((target("avx2"))) static size_t skip_with_avx2(const uint8_t *bytes, size_t at,
                                                             size_t end)
{
    return skip_blocks(bytes, at, end);
}

static size_t skip(const uint8_t *bytes, size_t at, size_t end)
{
    return __builtin_cpu_supports("avx2") ? skip_with_avx2(bytes, at, end)
                                          : skip_blocks(bytes, at, end);
}
#else
#define skip skip_blocks
#endif

size_t next_signature(span s, size_t from, size_t limit)
{
    /* No container ends so soon after its signature. */
    size_t end = s.size > LOOK_AHEAD ? s.size - LOOK_AHEAD : 0;
    if (limit < end)
        end = limit;
    for (size_t at = from; at < end;) {
        at = skip(s.bytes, at, end);
        for (size_t stop = end - at > BLOCK ? at + BLOCK : end; at < stop; at++)
            if (has_four_bytes(s.bytes + at))
                return at;
    }
    return limit;
}
