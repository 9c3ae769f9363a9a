#include "tools/common/target_formats.h"

#include "tools/common/floats.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define ONLY(number) (1u << GCNSPV_NUMBER_##number)
#define INTEGERS (ONLY(UINT) | ONLY(SINT))
#define FIXED (INTEGERS | ONLY(UNORM) | ONLY(SNORM))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

const char target_format_help[] =
    "a layout (r, rg or rgba with 8, 16 or 32; rgb10a2; rg11b10; rgb565), an underscore, and "
    "unorm, snorm, uint, sint, srgb or float where the layout has it";

static const struct {
    const char *prefix;
    uint32_t numbers;
    target_format format;
} layouts[] = {
    {"r8_", FIXED, {GCNSPV_FORMAT_8, 0, 1, {8}}},
    {"rg8_", FIXED, {GCNSPV_FORMAT_8_8, 0, 2, {8, 8}}},
    {"rgba8_", FIXED | ONLY(SRGB), {GCNSPV_FORMAT_8_8_8_8, 0, 4, {8, 8, 8, 8}}},
    {"r16_", FIXED | ONLY(FLOAT), {GCNSPV_FORMAT_16, 0, 1, {16}}},
    {"rg16_", FIXED | ONLY(FLOAT), {GCNSPV_FORMAT_16_16, 0, 2, {16, 16}}},
    {"rgba16_", FIXED | ONLY(FLOAT), {GCNSPV_FORMAT_16_16_16_16, 0, 4, {16, 16, 16, 16}}},
    {"r32_", INTEGERS | ONLY(FLOAT), {GCNSPV_FORMAT_32, 0, 1, {32}}},
    {"rg32_", INTEGERS | ONLY(FLOAT), {GCNSPV_FORMAT_32_32, 0, 2, {32, 32}}},
    {"rgba32_", INTEGERS | ONLY(FLOAT), {GCNSPV_FORMAT_32_32_32_32, 0, 4, {32, 32, 32, 32}}},
    {"rgb10a2_", ONLY(UNORM) | ONLY(UINT), {GCNSPV_FORMAT_2_10_10_10, 0, 4, {10, 10, 10, 2}}},
    {"rg11b10_", ONLY(FLOAT), {GCNSPV_FORMAT_10_11_11, 0, 3, {11, 11, 10}}},
    {"rgb565_", ONLY(UNORM), {GCNSPV_FORMAT_5_6_5, 0, 3, {5, 6, 5}}},
};

static const char *const numbers[] = {
    [GCNSPV_NUMBER_UNORM] = "unorm", [GCNSPV_NUMBER_SNORM] = "snorm", [GCNSPV_NUMBER_UINT] = "uint",
    [GCNSPV_NUMBER_SINT] = "sint",   [GCNSPV_NUMBER_FLOAT] = "float", [GCNSPV_NUMBER_SRGB] = "srgb",
};

bool target_format_parse(const char *name, target_format *format)
{
    for (size_t i = 0; i < COUNT(layouts); i++) {
        size_t length = strlen(layouts[i].prefix);
        if (strncasecmp(name, layouts[i].prefix, length) != 0)
            continue;
        for (uint32_t number = 0; number < COUNT(numbers); number++) {
            if (!numbers[number] || !(layouts[i].numbers >> number & 1) ||
                strcasecmp(name + length, numbers[number]) != 0)
                continue;
            *format = layouts[i].format;
            format->number_format = number;
            return true;
        }
    }
    return false;
}

uint32_t target_format_bytes(const target_format *format)
{
    return (format->widths[0] + format->widths[1] + format->widths[2] + format->widths[3]) / 8;
}

uint32_t target_format_register(const target_format *format)
{
    enum { FORMAT = 2, NUMBER_TYPE = 8, COLOR_BLOCKS_SRGB = 6 };
    uint32_t number = format->number_format;
    return format->data_format << FORMAT |
           (number == GCNSPV_NUMBER_SRGB ? COLOR_BLOCKS_SRGB : number) << NUMBER_TYPE;
}

double target_format_channel(const target_format *format, const uint8_t *texel, uint32_t channel)
{
    uint32_t words[4] = {0};
    uint32_t first = 0;
    memcpy(words, texel, target_format_bytes(format));
    for (uint32_t i = 0; i < channel; i++)
        first += format->widths[i];
    int width = (int)format->widths[channel];
    uint64_t largest = (1ull << width) - 1;
    uint64_t bits = words[first / 32] >> first % 32 & largest;
    double half = ldexp(1, width - 1);
    double with_sign = (double)bits < half ? (double)bits : (double)bits - 2 * half;
    switch (format->number_format) {
    case GCNSPV_NUMBER_UINT: return (double)bits;
    case GCNSPV_NUMBER_SINT: return with_sign;
    case GCNSPV_NUMBER_SNORM: return fmax(-1, with_sign / (half - 1));
    case GCNSPV_NUMBER_FLOAT:
        if (width < 16) /* it has no sign */
            return float_decode((float_format){5, width - 5}, bits);
        return float_decode(width == 16 ? FLOAT16 : FLOAT32, bits);
    default: return (double)bits / (double)largest;
    }
}
