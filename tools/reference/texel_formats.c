/* What the format fields of a T# mean. */
#include "tools/reference/texel.h"

/* Values of gfx7's DATA_FORMAT. A name lists the widths from the highest bits. */
enum {
    DATA_8 = 1,
    DATA_8_8 = 3,
    DATA_32 = 4,
    DATA_8_8_8_8 = 10,
    DATA_5_6_5 = 16,
    DATA_1_5_5_5,
    DATA_5_5_5_1,
    DATA_4_4_4_4,
    DATA_8_24,
    DATA_24_8,
    DATA_X24_8_32,
    DATA_GB_GR = 32,
    DATA_BG_RG,
    DATA_5_9_9_9,
    DATA_BC1,
    DATA_BC2,
    DATA_BC3,
    DATA_BC4,
    DATA_BC5,
    DATA_BC6,
    DATA_BC7,
    DATA_FIRST_FMASK = 44,
    DATA_LAST_FMASK = 56,
    DATA_4_4,
    DATA_6_5_5,
    DATA_1,
    DATA_1_REVERSED,
    DATA_COUNT = 64
};

/* gfx7's NUM_FORMAT goes on past a buffer's. */
enum { NUMBER_SRGB = 9, NUMBER_FIRST_BIASED, NUMBER_LAST_BIASED = 13 };

static const struct {
    uint8_t widths[4];
    uint8_t size;
    texel_coding coding;
} layouts[DATA_COUNT] = {
    [DATA_5_6_5] = {{5, 6, 5}, 2, CODING_CHANNELS},
    [DATA_1_5_5_5] = {{5, 5, 5, 1}, 2, CODING_CHANNELS},
    [DATA_5_5_5_1] = {{1, 5, 5, 5}, 2, CODING_CHANNELS},
    [DATA_4_4_4_4] = {{4, 4, 4, 4}, 2, CODING_CHANNELS},
    [DATA_8_24] = {{24, 8}, 4, CODING_CHANNELS},
    [DATA_24_8] = {{8, 24}, 4, CODING_CHANNELS},
    [DATA_X24_8_32] = {{32, 8}, 8, CODING_CHANNELS},
    [DATA_GB_GR] = {{8, 8, 8}, 4, CODING_GREEN_LAST},
    [DATA_BG_RG] = {{8, 8, 8}, 4, CODING_GREEN_FIRST},
    [DATA_5_9_9_9] = {{9, 9, 9}, 4, CODING_SHARED_EXPONENT},
    [DATA_BC1] = {{8, 8, 8, 8}, 8, CODING_BC1},
    [DATA_BC2] = {{8, 8, 8, 8}, 16, CODING_BC2},
    [DATA_BC3] = {{8, 8, 8, 8}, 16, CODING_BC3},
    [DATA_BC4] = {{8}, 8, CODING_BC4},
    [DATA_BC5] = {{8, 8}, 16, CODING_BC5},
    [DATA_4_4] = {{4, 4}, 1, CODING_CHANNELS},
    [DATA_6_5_5] = {{5, 5, 6}, 2, CODING_CHANNELS},
};

/* gfx10's formats above those of buffers. */
enum { GFX10_FIRST_IMAGE = 128, GFX10_6E4 = 131, GFX10_32_FLOAT_CLAMP = 140 };
enum { GFX10_FIRST_FMASK = 156, GFX10_LAST_FMASK = 168, GFX10_FIRST_VIDEO = 265, GFX10_LAST = 292 };

static const struct {
    uint8_t data;
    uint8_t number;
} gfx10_formats[] = {
    [128] = {DATA_8, NUMBER_SRGB},           [129] = {DATA_8_8, NUMBER_SRGB},
    [130] = {DATA_8_8_8_8, NUMBER_SRGB},     [132] = {DATA_5_9_9_9, NUMBER_FLOAT},
    [133] = {DATA_5_6_5, NUMBER_UNORM},      [134] = {DATA_1_5_5_5, NUMBER_UNORM},
    [135] = {DATA_5_5_5_1, NUMBER_UNORM},    [136] = {DATA_4_4_4_4, NUMBER_UNORM},
    [137] = {DATA_4_4, NUMBER_UNORM},        [138] = {DATA_1, NUMBER_UNORM},
    [139] = {DATA_1_REVERSED, NUMBER_UNORM}, [140] = {DATA_32, NUMBER_FLOAT},
    [141] = {DATA_8_24, NUMBER_UNORM},       [142] = {DATA_8_24, NUMBER_UINT},
    [143] = {DATA_24_8, NUMBER_UNORM},       [144] = {DATA_24_8, NUMBER_UINT},
    [145] = {DATA_X24_8_32, NUMBER_UINT},    [146] = {DATA_X24_8_32, NUMBER_FLOAT},
    [147] = {DATA_GB_GR, NUMBER_UNORM},      [148] = {DATA_GB_GR, NUMBER_SNORM},
    [149] = {DATA_GB_GR, NUMBER_UINT},       [150] = {DATA_GB_GR, NUMBER_SRGB},
    [151] = {DATA_BG_RG, NUMBER_UNORM},      [152] = {DATA_BG_RG, NUMBER_SNORM},
    [153] = {DATA_BG_RG, NUMBER_UINT},       [154] = {DATA_BG_RG, NUMBER_SRGB},
    [169] = {DATA_BC1, NUMBER_UNORM},        [170] = {DATA_BC1, NUMBER_SRGB},
    [171] = {DATA_BC2, NUMBER_UNORM},        [172] = {DATA_BC2, NUMBER_SRGB},
    [173] = {DATA_BC3, NUMBER_UNORM},        [174] = {DATA_BC3, NUMBER_SRGB},
    [175] = {DATA_BC4, NUMBER_UNORM},        [176] = {DATA_BC4, NUMBER_SNORM},
    [177] = {DATA_BC5, NUMBER_UNORM},        [178] = {DATA_BC5, NUMBER_SNORM},
    [179] = {DATA_BC6, NUMBER_UNORM},        [180] = {DATA_BC6, NUMBER_SNORM},
    [181] = {DATA_BC7, NUMBER_UNORM},        [182] = {DATA_BC7, NUMBER_SRGB},
};

static const char *refusal_of(unsigned data, unsigned number)
{
    if (data == DATA_BC6)
        return "BC6H";
    if (data == DATA_BC7)
        return "BC7";
    if (data == DATA_1 || data == DATA_1_REVERSED)
        return "one-bit";
    if (data > DATA_1_REVERSED)
        return "32_AS_*";
    return data && number >= NUMBER_FIRST_BIASED && number <= NUMBER_LAST_BIASED ? "biased (UB*)"
                                                                                 : NULL;
}

/* The buffer's decoder takes only the running generation's numbers. */
static buffer_format buffer_layout(const wave *w, unsigned data)
{
    static const uint8_t on_gfx10[] = {
        [DATA_8] = 1, [DATA_8_8] = 14, [DATA_32] = 22, [DATA_8_8_8_8] = 56};
    return decode_format(w, is_gfx7(w) ? data : on_gfx10[data]);
}

static texel_format from_fields(const wave *w, unsigned data, unsigned number)
{
    texel_format format = {.coding = layouts[data].coding,
                           .block_size = {1, 1},
                           .is_srgb = number == NUMBER_SRGB,
                           .refusal = refusal_of(data, number)};
    if (data >= DATA_FIRST_FMASK && data <= DATA_LAST_FMASK) {
        format.coding = CODING_FMASK;
        format.layout = (buffer_format){2, 8, {32, 32}, NUMBER_UINT};
        return format;
    }
    if (number > NUMBER_FLOAT && !format.is_srgb)
        return format;
    if (data < DATA_5_6_5) {
        format.layout = buffer_layout(w, data);
    } else {
        format.layout.size = layouts[data].size;
        for (unsigned i = 0; i < 4; i++) {
            format.layout.widths[i] = layouts[data].widths[i];
            format.layout.channels += layouts[data].widths[i] != 0;
        }
    }
    format.layout.number = format.is_srgb ? NUMBER_UNORM : (number_format)number;
    if (format.coding == CODING_GREEN_LAST || format.coding == CODING_GREEN_FIRST)
        format.block_size[0] = 2;
    if (format.coding >= CODING_BC1)
        format.block_size[0] = format.block_size[1] = 4;
    return format;
}

static texel_format from_unified(const wave *w, unsigned code)
{
    if (code < GFX10_FIRST_IMAGE)
        return (texel_format){.layout = decode_format(w, code), .block_size = {1, 1}};
    if (code >= GFX10_FIRST_FMASK && code <= GFX10_LAST_FMASK)
        return from_fields(w, DATA_FIRST_FMASK, NUMBER_UINT);
    if (code == GFX10_6E4 || (code >= GFX10_FIRST_VIDEO && code <= GFX10_LAST))
        return (texel_format){.refusal = "video"};
    if (code >= sizeof gfx10_formats / sizeof *gfx10_formats)
        return (texel_format){0};
    texel_format format = from_fields(w, gfx10_formats[code].data, gfx10_formats[code].number);
    format.clamps_reference = code == GFX10_32_FLOAT_CLAMP;
    return format;
}

texel_format image_format(const wave *w, uint32_t word)
{
    texel_format format = is_gfx7(w) ? from_fields(w, field(word, 20, 6), field(word, 26, 4))
                                     : from_unified(w, field(word, 20, 9));
    format.clamps_reference |= format.layout.number == NUMBER_UNORM;
    return format;
}

bool has_srgb_twin(const texel_format *format)
{
    const buffer_format *layout = &format->layout;
    return layout->number == NUMBER_UNORM && layout->widths[0] == 8 && layout->widths[1] <= 8 &&
           format->coding != CODING_BC4 && format->coding != CODING_BC5;
}
