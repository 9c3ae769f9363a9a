/* BC1 to BC5, by the formulas in real numbers. Hardware rounds each step to about 8 bits. */
#include "tools/reference/memory.h"
#include "tools/reference/texel.h"

#include <math.h>

static double blend(double first, double second, unsigned step, unsigned steps)
{
    return (first * (steps - step) + second * step) / steps;
}

/* Two colours of 5, 6 and 5 bits, and two bits for each texel. */
static void decompress_color(uint64_t bits, unsigned index, bool may_be_transparent, double out[4])
{
    static const unsigned starts[] = {11, 5, 0};
    static const unsigned widths[] = {5, 6, 5};
    unsigned code = field(bits, 32 + 2 * index, 2);
    unsigned steps = may_be_transparent && field(bits, 0, 16) <= field(bits, 16, 16) ? 2 : 3;
    if (code > steps)
        return;
    unsigned step = code < 2 ? code * steps : code - 1;
    for (unsigned i = 0; i < 3; i++)
        out[i] = blend(field(bits, starts[i], widths[i]), field(bits, 16 + starts[i], widths[i]),
                       step, steps) /
                 (double)low_mask(widths[i]);
    out[3] = 1;
}

/* Two bytes, and three bits for each texel. */
static double decompress_channel(uint64_t bits, unsigned index, bool is_signed)
{
    double ends[2];
    for (unsigned i = 0; i < 2; i++)
        ends[i] =
            is_signed ? (double)sign_extend(bits >> 8 * i, 8) / 127 : field(bits, 8 * i, 8) / 255.0;
    unsigned code = field(bits, 16 + 3 * index, 3);
    unsigned steps = ends[0] > ends[1] ? 7 : 5;
    if (code == 7 && steps == 5)
        return 1;
    if (code == 6 && steps == 5)
        return is_signed ? -1 : 0;
    return blend(fmax(ends[0], -1), fmax(ends[1], -1), code < 2 ? code * steps : code - 1, steps);
}

void decompress_texel(const texel_format *format, const uint8_t *block, unsigned index,
                      double channels[4])
{
    bool is_signed = format->layout.number == NUMBER_SNORM;
    uint64_t first = load_bytes(block, 8);
    uint64_t last = load_bytes(block + format->layout.size - 8, 8);
    if (format->coding <= CODING_BC3)
        decompress_color(last, index, format->coding == CODING_BC1, channels);
    else
        channels[0] = decompress_channel(first, index, is_signed);
    if (format->coding == CODING_BC2)
        channels[3] = field(first, 4 * index, 4) / 15.0;
    if (format->coding == CODING_BC3)
        channels[3] = decompress_channel(first, index, false);
    if (format->coding == CODING_BC5)
        channels[1] = decompress_channel(last, index, is_signed);
}
