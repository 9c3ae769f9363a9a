#include "tests/alu/values.h"

#include "tools/common/floats.h"

#include <math.h>

enum { EDGES = 32 };

static const uint32_t integer_edges[EDGES] = {
    0,          1,          2,          15,         16,         31,         32,         33,
    63,         64,         0xff,       0x7fff,     0x8000,     0xffff,     0x10000,    0x200000,
    0x40001f,   0x7fffff,   0x800000,   0xffffff,   0x7f800001, 0x7fff7fff, 0x7fffffff, 0x80000000,
    0x80000001, 0x80008000, 0xff7fffff, 0xffff0000, 0xffff7d00, 0xffffff81, 0xfffffffe, 0xffffffff};

static const uint16_t half_edges[EDGES] = {
    0,      0x8000, 1,      0x8001, 0x03ff, 0x0400, 0x8400, 0x1000, 0x3400, 0x37ff, 0x3800,
    0xb800, 0x3bff, 0x3c00, 0xbc00, 0x3c01, 0x3e00, 0x4000, 0x4100, 0xc100, 0x4300, 0x5bf8,
    0x63ff, 0x6400, 0x7800, 0xf800, 0x7bff, 0xfbff, 0x7c00, 0xfc00, 0x7e00, 0xfe01};

/* The first SHORT_EDGES have few digits and a small exponent. */
enum { SHORT_EDGES = 16 };
static const double float_edges[EDGES - 4] = {0,
                                              -0.0,
                                              1,
                                              -1,
                                              0.25,
                                              0.5,
                                              -0.5,
                                              1.5,
                                              2,
                                              2.5,
                                              -2.5,
                                              255.5,
                                              257,
                                              INFINITY,
                                              -INFINITY,
                                              NAN,
                                              -1e-10,
                                              0x1.fffffep-2,
                                              0x1.fffffep-1,
                                              65504,
                                              65520,
                                              0x1p23 + 1,
                                              0x1p31 - 128,
                                              0x1p31,
                                              -0x1p31,
                                              -0x1p31 - 256,
                                              0x1p32 - 256,
                                              0x1p32};

/* SplitMix64. */
static uint64_t random_bits(generator *g)
{
    uint64_t x = g->state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

uint32_t random_below(generator *g, uint32_t limit)
{
    return (uint32_t)(random_bits(g) % limit);
}

static bool is_short(value_kind kind)
{
    return kind == SHORT_SINGLES || kind == SHORT_DOUBLES;
}

static float_format format_of(value_kind kind)
{
    return kind == DOUBLES || kind == SHORT_DOUBLES ? FLOAT64 : FLOAT32;
}

static uint64_t float_edge(value_kind kind, uint32_t index)
{
    float_format format = format_of(kind);
    double largest = float_largest(format);
    double smallest = float_smallest_normal(format);
    const double limits[4] = {largest, -largest, smallest, -smallest};
    if (is_short(kind))
        index %= SHORT_EDGES;
    double value = index < EDGES - 4 ? float_edges[index] : limits[index % 4];
    return float_encode(format, value, ROUND_NEAREST_EVEN);
}

/* Multiples of 1/4, which are at most 257. */
static uint64_t short_half(uint32_t index)
{
    return float_encode(FLOAT16, float_edges[index % SHORT_EDGES], ROUND_NEAREST_EVEN);
}

static uint64_t edge_value(generator *g, value_kind kind, uint32_t index)
{
    if (kind == SHORT_HALVES)
        return short_half(index) | short_half(random_below(g, EDGES)) << 16;
    if (kind == INTEGERS)
        return integer_edges[index] | (uint64_t)integer_edges[random_below(g, EDGES)] << 32;
    if (kind == HALVES)
        return half_edges[index] | (uint32_t)half_edges[(index + 13) % EDGES] << 16;
    return float_edge(kind, index);
}

static uint64_t random_word(generator *g)
{
    uint32_t bits = (uint32_t)random_bits(g);
    switch (random_below(g, 8)) {
    case 0: return integer_edges[bits % EDGES];
    case 1: return bits % 600 - 300;  /* an exponent or a count */
    case 2: return bits & 0x7f003f;   /* a scalar bit field */
    case 3: return bits & 0x0f0f0f0f; /* byte selectors */
    case 4: return bits >> random_below(g, 32);
    case 5: return ~(bits >> random_below(g, 32));
    default: return bits;
    }
}

static uint64_t random_float(generator *g, value_kind kind)
{
    float_format format = format_of(kind);
    const uint32_t reaches[] = {2, 8, 33, (1u << (format.exponent_bits - 1)) - 2};
    uint32_t reach = reaches[random_below(g, is_short(kind) ? 2 : 4)];
    int exponent = (int)random_below(g, 2 * reach + 1) - (int)reach;
    int digits = is_short(kind) ? 10 : format.fraction_bits;
    double value = ldexp(1 + ldexp((double)(random_bits(g) >> (64 - digits)), -digits), exponent);
    return float_encode(format, random_below(g, 2) ? value : -value, ROUND_NEAREST_EVEN);
}

/* A signaling NaN is quieted when it is widened, which shows in IEEE mode alone. */
static uint32_t random_half(generator *g)
{
    uint32_t bits = random_below(g, 0x10000);
    return (bits & 0x7fff) > 0x7c00 ? bits | 0x200 : bits;
}

uint64_t random_value(generator *g, value_kind kind)
{
    if (kind == SHORT_HALVES || random_below(g, 8) == 0)
        return edge_value(g, kind, random_below(g, EDGES));
    if (kind > HALVES)
        return random_float(g, kind);
    uint64_t low = kind == HALVES ? random_half(g) : random_word(g);
    return low | (kind == HALVES ? random_half(g) << 16 : random_word(g) << 32);
}

static uint64_t value_in_row(generator *g, value_kind kind, unsigned slot, uint32_t row)
{
    if (row >= EDGES * EDGES)
        return random_value(g, kind);
    uint32_t index = slot == 0 ? row / EDGES : slot == 1 ? row % EDGES : random_below(g, EDGES);
    return edge_value(g, kind, index);
}

void fill_rows(generator *g, uint32_t rows[ROWS][ROW_WORDS])
{
    for (uint32_t row = 0; row < ROWS; row++) {
        for (unsigned i = 0; i < VALUE_KINDS * VALUE_SLOTS; i++) {
            uint64_t value = value_in_row(g, (value_kind)(i / VALUE_SLOTS), i % VALUE_SLOTS, row);
            rows[row][2 * i] = (uint32_t)value;
            rows[row][2 * i + 1] = (uint32_t)(value >> 32);
        }
    }
}

static uint64_t random_denormal(generator *g, float_format format)
{
    uint64_t value = random_bits(g) >> (63 - format.fraction_bits);
    if (random_below(g, 2))
        value >>= random_below(g, (uint32_t)format.fraction_bits);
    return value | (uint64_t)random_below(g, 2) << (format.exponent_bits + format.fraction_bits);
}

void add_denormals(generator *g, uint32_t rows[ROWS][ROW_WORDS], bool is_fused)
{
    for (uint32_t row = 0; row < ROWS; row++) {
        for (unsigned i = SINGLES * VALUE_SLOTS; i < SHORT_HALVES * VALUE_SLOTS; i++) {
            value_kind kind = (value_kind)(i / VALUE_SLOTS);
            if (random_below(g, 2) || (is_short(kind) && i % VALUE_SLOTS < 2 && !is_fused))
                continue;
            uint64_t value = is_short(kind) && is_fused && random_below(g, 3)
                                 ? random_float(g, kind == SHORT_SINGLES ? SINGLES : DOUBLES)
                                 : random_denormal(g, format_of(kind));
            rows[row][2 * i] = (uint32_t)value;
            rows[row][2 * i + 1] = (uint32_t)(value >> 32);
        }
    }
}
