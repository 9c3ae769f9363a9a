#include "tools/reference/descriptor.h"
#include "tools/reference/float_rules.h"

#include <math.h>

/* The number formats that gfx10 has for a layout, as sets of number_format. */
enum {
    INTEGERS = 0x3f,
    ALL = INTEGERS | 1 << NUMBER_FLOAT,
    DWORDS = 1 << NUMBER_UINT | 1 << NUMBER_SINT | 1 << NUMBER_FLOAT
};

/* By gfx7's DATA_FORMAT. gfx10 counts from 1 through these layouts and their number formats. */
static const struct {
    uint8_t widths[4];
    uint8_t numbers;
} layouts[16] = {
    {{0}, 0},
    {{8}, INTEGERS},
    {{16}, ALL},
    {{8, 8}, INTEGERS},
    {{32}, DWORDS},
    {{16, 16}, ALL},
    {{11, 11, 10}, ALL},
    {{10, 11, 11}, ALL},
    {{2, 10, 10, 10}, INTEGERS},
    {{10, 10, 10, 2}, INTEGERS},
    {{8, 8, 8, 8}, INTEGERS},
    {{32, 32}, DWORDS},
    {{16, 16, 16, 16}, ALL},
    {{32, 32, 32}, DWORDS},
    {{32, 32, 32, 32}, DWORDS},
};

static uint32_t as_gfx7_format(uint32_t unified)
{
    for (uint32_t layout = 0; layout < 16; layout++)
        for (uint32_t number = 0; number < 8; number++)
            if (bit(layouts[layout].numbers, number) && unified-- == 1)
                return 16 * number + layout;
    return 0;
}

buffer_format decode_format(const wave *w, uint32_t code)
{
    if (!is_gfx7(w))
        code = as_gfx7_format(code);
    buffer_format format = {.number = (number_format)(code / 16)};
    unsigned bits = 0;
    for (unsigned i = 0; i < 4; i++) {
        format.widths[i] = layouts[code % 16].widths[i];
        format.channels += format.widths[i] != 0;
        bits += format.widths[i];
    }
    format.size = bits / 8;
    return format;
}

descriptor fetch_descriptor(const wave *w)
{
    uint32_t words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = read_scalar(w, w->inst.memory.base, i);
    uint32_t gfx7_format = field(words[3], 15, 4) + 16 * field(words[3], 12, 3);
    descriptor d = {.base = (uint64_t)field(words[1], 0, 16) << 32 | words[0],
                    .stride = field(words[1], 16, 14),
                    .records = words[2],
                    .index_stride = 8u << field(words[3], 21, 2),
                    .add_lane = bit(words[3], 23),
                    .is_buffer = field(words[3], 30, 2) == 0,
                    .check = (range_check)field(words[3], 28, 2),
                    .format = decode_format(w, is_gfx7(w) ? gfx7_format : field(words[3], 12, 7))};
    if (bit(words[1], 31))
        d.swizzle_element = is_gfx7(w) ? 2u << field(words[3], 19, 2) : 4;
    for (unsigned i = 0; i < 4; i++)
        d.selects[i] = (uint8_t)field(words[3], 3 * i, 3);
    return d;
}

static bool is_integer(number_format number)
{
    return number == NUMBER_UINT || number == NUMBER_SINT;
}

static bool is_signed(number_format number)
{
    return number == NUMBER_SNORM || number == NUMBER_SSCALED || number == NUMBER_SINT ||
           number == NUMBER_SNORM_OGL;
}

/* Floats narrower than a half have its exponent and no sign. */
static float_format small_float(unsigned width)
{
    return width == 16 ? FLOAT16 : (float_format){5, (int)larger((int)width - 5, 1)};
}

static uint32_t register_float(double value, bool d16)
{
    return (uint32_t)float_encode(d16 ? FLOAT16 : FLOAT32, value, ROUND_NEAREST_EVEN);
}

uint32_t texel_channel_one(number_format number, bool d16)
{
    return is_integer(number) ? 1 : register_float(1, d16);
}

/* A channel of 32 bits is never converted, unless to or from a half. */
uint32_t unpack_texel_channel(number_format number, unsigned width, uint32_t bits, bool d16)
{
    int64_t integer = is_signed(number) ? sign_extend(bits, width) : bits;
    double value = (double)integer;
    double steps = (double)low_mask(width);
    if (is_integer(number) || (width == 32 && !d16))
        return (uint32_t)integer;
    if (width == 32)
        value = float_decode(FLOAT32, bits);
    else if (number == NUMBER_FLOAT)
        value = float_decode(small_float(width), bits);
    else if (number == NUMBER_UNORM)
        value /= steps;
    else if (number == NUMBER_SNORM)
        value = fmax(value / floor(steps / 2), -1);
    else if (number == NUMBER_SNORM_OGL)
        value = (2 * value + 1) / steps;
    return register_float(value, d16);
}

uint32_t pack_texel_channel(number_format number, unsigned width, uint32_t value, bool d16)
{
    bool sign = is_signed(number);
    if (width == 32 && !d16)
        return value;
    if (is_integer(number))
        return (uint32_t)saturate(sign ? sign_extend(value, d16 ? 16 : 32) : value, width, sign);
    double real = float_decode(d16 ? FLOAT16 : FLOAT32, value);
    if (width == 32)
        return register_float(real, false);
    if (number == NUMBER_FLOAT)
        return (uint32_t)float_encode(small_float(width), width < 16 && real < 0 ? 0 : real,
                                      ROUND_NEAREST_EVEN);
    if (number == NUMBER_USCALED || number == NUMBER_SSCALED)
        return (uint32_t)float_to_integer(rint(real), width, sign);
    return (uint32_t)float_to_normalized(real, width, sign);
}
