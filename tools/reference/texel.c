/* Reads and writes one texel. */
#include "tools/reference/texel.h"
#include "tools/common/floats.h"
#include "tools/reference/memory.h"

#include <math.h>

enum { SHARED_FRACTION_BITS = 9, SHARED_EXPONENT_AT = 27, SHARED_EXPONENT_BIAS = 15 };

uint32_t single_bits(double value)
{
    return (uint32_t)float_encode(FLOAT32, value, ROUND_NEAREST_EVEN);
}

double single_value(uint32_t bits)
{
    return float_decode(FLOAT32, bits);
}

texel fill_missing_channels(const texel_format *format, texel value)
{
    for (unsigned i = format->layout.channels; i < 4; i++)
        value.channels[i] = i == 3 ? texel_channel_one(format->layout.number, false) : 0;
    return value;
}

/* No channel crosses from one dword into the next. */
static void read_dwords(const texel_format *format, const uint8_t *place, uint32_t dwords[4])
{
    unsigned size = format->layout.size;
    for (unsigned at = 0; at < size; at += 4)
        dwords[at / 4] = (uint32_t)load_bytes(place + at, (unsigned)smaller(size, 4));
}

static texel unpack_channels(const buffer_format *layout, const uint32_t dwords[4])
{
    texel value = {{0}};
    for (unsigned i = 0, at = 0; i < layout->channels; at += layout->widths[i++]) {
        unsigned width = layout->widths[i];
        /* The stencil byte of a float depth. */
        number_format number =
            layout->number == NUMBER_FLOAT && width == 8 ? NUMBER_UINT : layout->number;
        value.channels[i] =
            unpack_texel_channel(number, width, field(dwords[at / 32], at % 32, width), false);
    }
    return value;
}

static texel unpack_shared_exponent(uint32_t bits)
{
    int exponent = (int)(bits >> SHARED_EXPONENT_AT) - SHARED_EXPONENT_BIAS - SHARED_FRACTION_BITS;
    texel value = {{0}};
    for (unsigned i = 0; i < 3; i++)
        value.channels[i] = single_bits(
            ldexp(field(bits, SHARED_FRACTION_BITS * i, SHARED_FRACTION_BITS), exponent));
    return value;
}

static texel unpack(const texel_format *format, const uint8_t *block, unsigned x, unsigned y)
{
    if (format->coding >= CODING_BC1) {
        double channels[4] = {0};
        decompress_texel(format, block, 4 * y + x, channels);
        return (texel){{single_bits(channels[0]), single_bits(channels[1]),
                        single_bits(channels[2]), single_bits(channels[3])}};
    }
    uint32_t dwords[4] = {0};
    read_dwords(format, block, dwords);
    if (format->coding == CODING_SHARED_EXPONENT)
        return unpack_shared_exponent(dwords[0]);
    if (format->coding != CODING_CHANNELS) {
        unsigned red_at = format->coding == CODING_GREEN_FIRST ? 8 : 0;
        dwords[0] = field(dwords[0], red_at, 8) | field(dwords[0], 8 - red_at + 16 * x, 8) << 8 |
                    field(dwords[0], red_at + 16, 8) << 16;
    }
    return unpack_channels(&format->layout, dwords);
}

static double degamma(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

texel read_texel(const texel_format *format, const uint8_t *block, unsigned x, unsigned y)
{
    texel value = {{0}};
    if (format->coding == CODING_FMASK)
        value = (texel){{0x76543210, 0xfedcba98}}; /* each sample has a fragment of its own */
    else if (block)
        value = unpack(format, block, x, y);
    for (unsigned i = 0; i < 3 && format->is_srgb; i++)
        value.channels[i] = single_bits(degamma(single_value(value.channels[i])));
    return fill_missing_channels(format, value);
}

/* As Vulkan and Direct3D define it. */
static uint32_t pack_shared_exponent(texel value, bool d16)
{
    const double largest = 65408;
    double channels[3];
    for (unsigned i = 0; i < 3; i++)
        channels[i] =
            fmin(fmax(float_decode(d16 ? FLOAT16 : FLOAT32, value.channels[i]), 0), largest);
    double most = fmax(channels[0], fmax(channels[1], channels[2]));
    uint32_t exponent = 0;
    double unit = ldexp(1, -SHARED_EXPONENT_BIAS - SHARED_FRACTION_BITS);
    for (; floor(most / unit + 0.5) >= 1 << SHARED_FRACTION_BITS; exponent++)
        unit *= 2;
    uint32_t bits = exponent << SHARED_EXPONENT_AT;
    for (unsigned i = 0; i < 3; i++)
        bits |= (uint32_t)floor(channels[i] / unit + 0.5) << SHARED_FRACTION_BITS * i;
    return bits;
}

void write_texel(const texel_format *format, uint8_t *place, texel value, bool d16)
{
    const buffer_format *layout = &format->layout;
    uint32_t dwords[4] = {0};
    if (format->coding == CODING_SHARED_EXPONENT)
        dwords[0] = pack_shared_exponent(value, d16);
    for (unsigned i = 0, at = 0; format->coding == CODING_CHANNELS && i < layout->channels;
         at += layout->widths[i++]) {
        uint32_t bits =
            pack_texel_channel(layout->number, layout->widths[i], value.channels[i], d16);
        dwords[at / 32] = (uint32_t)with_field(dwords[at / 32], at % 32, layout->widths[i], bits);
    }
    for (unsigned at = 0; place && at < layout->size; at += 4)
        store_bytes(place + at, (unsigned)smaller(layout->size, 4), dwords[at / 4]);
}
