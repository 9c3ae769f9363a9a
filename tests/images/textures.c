#include "tests/images/textures.h"

#include "tools/common/floats.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* The name lists the channels' bits from the highest, as AMD's do. */
/* clang-format off */
#define PLAIN(layout, data, number, unified, bytes, narrowest) \
    {#layout "_" #number, data, number, unified, bytes, 1, narrowest}
#define FIXED(layout, data, first, bytes, narrowest)              \
    PLAIN(layout, data, UNORM, first, bytes, narrowest),          \
    PLAIN(layout, data, SNORM, (first) + 1, bytes, narrowest),    \
    PLAIN(layout, data, USCALED, (first) + 2, bytes, narrowest),  \
    PLAIN(layout, data, SSCALED, (first) + 3, bytes, narrowest),  \
    PLAIN(layout, data, UINT, (first) + 4, bytes, narrowest),     \
    PLAIN(layout, data, SINT, (first) + 5, bytes, narrowest)
#define HALVES(layout, data, first, bytes) \
    FIXED(layout, data, first, bytes, 16), PLAIN(layout, data, FLOAT, (first) + 6, bytes, 16)
#define DWORDS(layout, data, first, bytes)                \
    PLAIN(layout, data, UINT, first, bytes, 32),          \
    PLAIN(layout, data, SINT, (first) + 1, bytes, 32),    \
    PLAIN(layout, data, FLOAT, (first) + 2, bytes, 32)
#define BLOCKS(layout, data, number, unified, bytes) \
    {#layout "_" #number, data, number, unified, bytes, 4, 8}

const format formats[] = {
    FIXED(8, 1, 1, 1, 8), HALVES(16, 2, 7, 2), FIXED(8_8, 3, 14, 2, 8), DWORDS(32, 4, 20, 4),
    HALVES(16_16, 5, 23, 4), PLAIN(10_11_11, 6, FLOAT, 36, 4, 10),
    PLAIN(11_11_10, 7, FLOAT, 43, 4, 10), FIXED(10_10_10_2, 8, 44, 4, 2),
    FIXED(2_10_10_10, 9, 50, 4, 2), FIXED(8_8_8_8, 10, 56, 4, 8), DWORDS(32_32, 11, 62, 8),
    HALVES(16_16_16_16, 12, 65, 8), DWORDS(32_32_32, 13, 72, 12), DWORDS(32_32_32_32, 14, 75, 16),
    PLAIN(8, 1, SRGB, 128, 1, 8), PLAIN(8_8, 3, SRGB, 129, 2, 8),
    PLAIN(8_8_8_8, 10, SRGB, 130, 4, 8), PLAIN(5_9_9_9, 34, FLOAT, 132, 4, 9),
    PLAIN(5_6_5, 16, UNORM, 133, 2, 5), PLAIN(1_5_5_5, 17, UNORM, 134, 2, 1),
    PLAIN(5_5_5_1, 18, UNORM, 135, 2, 1), PLAIN(4_4_4_4, 19, UNORM, 136, 2, 4),
    PLAIN(4_4, 57, UNORM, 137, 1, 4),
    BLOCKS(BC1, 35, UNORM, 169, 8), BLOCKS(BC1, 35, SRGB, 170, 8),
    BLOCKS(BC2, 36, UNORM, 171, 16), BLOCKS(BC2, 36, SRGB, 172, 16),
    BLOCKS(BC3, 37, UNORM, 173, 16), BLOCKS(BC3, 37, SRGB, 174, 16),
    BLOCKS(BC4, 38, UNORM, 175, 8), BLOCKS(BC4, 38, SNORM, 176, 8),
    BLOCKS(BC5, 39, UNORM, 177, 16), BLOCKS(BC5, 39, SNORM, 178, 16),
    BLOCKS(BC6, 40, UNORM, 179, 16), BLOCKS(BC7, 41, UNORM, 181, 16),
    {"FMASK8_S4_F4", 49, UINT, 161, 1, 1, 8},
};
/* clang-format on */

const size_t format_count = COUNT(formats);

static uint64_t random_state;

void seed_random(uint64_t seed)
{
    random_state = seed;
}

uint32_t random_word(void)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(random_state >> 32);
}

uint32_t random_below(uint32_t limit)
{
    return (uint32_t)((uint64_t)random_word() * limit >> 32);
}

uint32_t float_bits(double value)
{
    return (uint32_t)float_encode(FLOAT32, value, ROUND_NEAREST_EVEN);
}

uint32_t half_bits(double value)
{
    return (uint32_t)float_encode(FLOAT16, value, ROUND_NEAREST_EVEN);
}

const format *format_named(const char *name)
{
    size_t i = 0;
    while (i < format_count - 1 && strcmp(formats[i].name, name) != 0)
        i++;
    assert_string_equal(formats[i].name, name);
    return &formats[i];
}

unsigned axes_of(shape s)
{
    return s == LINE || s == LINES ? 1 : s == VOLUME ? 3 : 2;
}

bool has_layers(shape s)
{
    return s >= CUBE && s != MSAA;
}

static unsigned at_least_1(unsigned value)
{
    return value ? value : 1;
}

static unsigned stored_size(const texture *t, unsigned level, unsigned axis)
{
    return at_least_1(axis == 2 && t->shape != VOLUME ? t->size[2] : t->size[axis] >> level);
}

unsigned view_levels(const texture *t)
{
    return at_least_1(t->levels) - t->first_level - t->hidden_last_levels;
}

unsigned view_size(const texture *t, unsigned level, unsigned axis)
{
    if (axis == 2 && t->shape != VOLUME)
        return has_layers(t->shape) ? stored_size(t, 0, 2) - t->first_layer - t->hidden_last_layers
                                    : 1;
    return stored_size(t, t->first_level + level, axis);
}

size_t texture_bytes(const texture *t)
{
    const format *f = format_named(t->format);
    size_t blocks = 0;
    for (unsigned level = 0; level < at_least_1(t->levels); level++)
        blocks += ((stored_size(t, level, 0) - 1) / f->block_side + 1) *
                  ((stored_size(t, level, 1) - 1) / f->block_side + 1) * stored_size(t, level, 2);
    return blocks * at_least_1(t->samples) * f->bytes;
}

static double random_fraction(void)
{
    return (1 + random_below(2047)) / 2048.0;
}

/* With exponents from 11 to 14. */
static uint32_t random_small_floats(unsigned first, unsigned second, unsigned third)
{
    const unsigned widths[] = {third, second, first};
    uint32_t word = 0;
    for (size_t i = 0; i < COUNT(widths); i++)
        word = word << widths[i] | ((11u << (widths[i] - 5)) + random_below(4u << (widths[i] - 5)));
    return word;
}

static uint32_t random_dword(const format *f)
{
    if (f->number != FLOAT)
        return random_word();
    if (f->narrowest == 32)
        return float_bits(random_fraction());
    if (f->narrowest == 16) {
        uint32_t low = half_bits(random_fraction());
        return low | half_bits(random_fraction()) << 16;
    }
    if (f->narrowest == 10)
        return f->data == 6 ? random_small_floats(11, 11, 10) : random_small_floats(10, 11, 11);
    return (12u << 27) + random_below(4u << 27);
}

void fill_texture(const texture *t, uint8_t *bytes)
{
    const format *f = format_named(t->format);
    size_t size = texture_bytes(t);
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = random_dword(f);
        memcpy(bytes + at, &word, size - at < 4 ? size - at : 4);
    }
    /* lavapipe's signed blends are over a step too low, so these texels take the endpoints. */
    static const uint8_t endpoints_only[8] = {0xff, 0xff, 0x49, 0x92, 0x24, 0x49, 0x92, 0x24};
    for (size_t at = 0; f->block_side > 1 && f->number == SNORM && at < size; at++)
        bytes[at] &= endpoints_only[at % 8];
}

static uint32_t fixed_point(float value, unsigned bits)
{
    return (uint32_t)lrintf(value * 256) & ((1u << bits) - 1);
}

static uint32_t encode_selects(const char *selects)
{
    static const char codes[] = "01..xyzw";
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; i++)
        word |= (uint32_t)(strchr(codes, selects[i]) - codes) << 3 * i;
    return word;
}

void encode_texture(gcnspv_isa isa, const texture *t, uint32_t words[8])
{
    memset(words, 0, 32);
    if (!t->format)
        return;
    const format *f = format_named(t->format);
    uint32_t width = stored_size(t, 0, 0) - 1;
    uint32_t depth = stored_size(t, 0, 2);
    uint32_t last_layer = t->first_layer + view_size(t, 0, 2) - 1;
    uint32_t last_level =
        t->shape >= MSAA ? (uint32_t)ilogb(t->samples) : t->first_level + view_levels(t) - 1;
    words[0] = (uint32_t)(t->address >> 8);
    words[1] = (uint32_t)(t->address >> 40) | fixed_point(t->min_lod, 12) << 8;
    words[2] = (stored_size(t, 0, 1) - 1) << 14;
    words[3] = encode_selects(t->selects ? t->selects : "xyzw") | t->first_level << 12 |
               last_level << 16 | (8u + t->shape) << 28;
    if (gcn_is_gfx7(isa)) {
        words[1] |= f->data << 20 | (uint32_t)f->number << 26;
        words[2] |= width;
        words[4] = ((t->shape == CUBE ? depth / 6 : depth) - 1) | width << 13;
        words[5] = t->shape == VOLUME ? 0 : t->first_layer | last_layer << 13;
    } else {
        words[1] |= f->unified << 20 | width << 30;
        words[2] |= width >> 2 | 1u << 31;
        words[3] |= t->border_swizzle << 25;
        words[4] = t->shape == VOLUME ? depth - 1 : last_layer | t->first_layer << 16;
        words[5] = (t->shape >= MSAA ? last_level : at_least_1(t->levels) - 1) << 4;
    }
}

void encode_sampler(const sampler *s, uint32_t words[4])
{
    words[0] = s->clamps[0] | s->clamps[1] << 3 | s->clamps[2] << 6 | s->compare << 12 |
               (uint32_t)s->unnormalized << 15 | (uint32_t)s->forces_degamma << 20 |
               (uint32_t)s->has_seams << 28 | s->reduction << 29;
    words[1] = fixed_point(s->min_lod, 12) | fixed_point(s->max_lod > 0 ? s->max_lod : 15, 12)
                                                 << 12;
    words[2] = fixed_point(s->bias, 14) | (uint32_t)s->magnifies_linearly << 20 |
               (uint32_t)s->minifies_linearly << 22 | (s->mips + 1) % 3 << 26;
    words[3] = s->border_index | (uint32_t)s->border << 30;
}
