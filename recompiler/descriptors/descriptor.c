#include "recompiler/descriptors/descriptor.h"

#include "recompiler/support/bits.h"

#define WIDTHS(x, y, z, w) ((x) | (y) << 8 | (z) << 16 | (w) << 24)
const uint32_t layout_widths[LAYOUT_COUNT] = {
    0,
    WIDTHS(8, 0, 0, 0),
    WIDTHS(16, 0, 0, 0),
    WIDTHS(8, 8, 0, 0),
    WIDTHS(32, 0, 0, 0),
    WIDTHS(16, 16, 0, 0),
    WIDTHS(11, 11, 10, 0),
    WIDTHS(10, 11, 11, 0),
    WIDTHS(2, 10, 10, 10),
    WIDTHS(10, 10, 10, 2),
    WIDTHS(8, 8, 8, 8),
    WIDTHS(32, 32, 0, 0),
    WIDTHS(16, 16, 16, 16),
    WIDTHS(32, 32, 32, 0),
    WIDTHS(32, 32, 32, 32),
};

/* gfx10 lists the layouts in the same order, each with the number formats that it can have. */
#define FORMAT(layout, number) (8 * (layout) + GCNSPV_NUMBER_##number)
#define INTEGERS(layout) FORMAT(layout, UINT), FORMAT(layout, SINT)
#define WHOLE_WORDS(layout) INTEGERS(layout), FORMAT(layout, FLOAT)
#define FIXED(layout)                                                      \
    FORMAT(layout, UNORM), FORMAT(layout, SNORM), FORMAT(layout, USCALED), \
        FORMAT(layout, SSCALED), INTEGERS(layout)
#define EVERY(layout) FIXED(layout), FORMAT(layout, FLOAT)
const uint8_t gfx10_formats[GFX10_FORMAT_COUNT] = {
    0,         FIXED(1),        EVERY(2),  FIXED(3),        WHOLE_WORDS(4),
    EVERY(5),  EVERY(6),        EVERY(7),  FIXED(8),        FIXED(9),
    FIXED(10), WHOLE_WORDS(11), EVERY(12), WHOLE_WORDS(13), WHOLE_WORDS(14)};

uint32_t format_of_descriptor(gcnspv_isa isa, uint32_t field)
{
    if (isa != GCNSPV_ISA_GFX7)
        return field < GFX10_FORMAT_COUNT ? gfx10_formats[field] : 0;
    return field / 8 && field / 8 < LAYOUT_COUNT ? field : 0;
}

uint32_t format_of_instruction(gcnspv_isa isa, uint32_t field)
{
    return format_of_descriptor(isa, isa == GCNSPV_ISA_GFX7 ? field % 16 * 8 + field / 16 : field);
}

buffer_descriptor read_descriptor(gcnspv_isa isa, const uint32_t words[4])
{
    buffer_descriptor buffer = {
        .stride = bit_field(words[1], V_STRIDE, V_STRIDE_BITS),
        .records = words[2],
        .selects = bit_field(words[3], 0, V_SELECT_BITS),
        .check = (range_check)bit_field(words[3], V_CHECK, 2),
        .swizzles = bit_field(words[1], V_SWIZZLE, 1),
        .adds_lane = bit_field(words[3], V_ADD_LANE, 1),
        .index_shift = 3 + bit_field(words[3], V_INDEX_STRIDE, 2),
        .element_shift = 2,
    };
    if (!bit_field(words[3], V_TYPE, 2))
        buffer.format = format_of_descriptor(isa, bit_field(words[3], V_FORMAT, V_FORMAT_BITS));
    if (isa == GCNSPV_ISA_GFX7) {
        buffer.check = buffer.stride ? CHECK_RECORD : CHECK_BYTES;
        buffer.element_shift = 1 + bit_field(words[3], V_ELEMENT_SIZE, 2);
    } else if (buffer.check == CHECK_BYTES && buffer.swizzles && buffer.stride) {
        buffer.check = CHECK_RECORD;
    }
    return buffer;
}
