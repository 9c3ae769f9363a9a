/* Formatted loads and stores, a channel at a time: for a format that only the GPU knows, or an
 * element that is not whole words. */
#include "recompiler/descriptors/descriptor.h"
#include "recompiler/lowering/formats.h"
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

/* One access's element. Where the format is a constant, so are all of the values but `ok`. */
typedef struct element {
    const ir_inst *access;
    site *s;
    bool is_fixed;
    ir_ref selects;
    ir_ref is_packed; /* its channels share one word, whatever their widths */
    channel_format channels[CHANNELS];
    ir_ref first_bits[CHANNELS + 1];
    ir_ref ok;
} element;

static uint32_t channel_count(uint32_t format)
{
    uint32_t count = 0;
    while (count < CHANNELS && layout_widths[format / 8] >> 8 * count)
        count++;
    return count;
}

/* Returns false if only the GPU knows them. */
static bool find_fixed_format(const lowering *l, const ir_inst *access, const site *s,
                              uint32_t *format, uint32_t *selects)
{
    if (access->imm & IR_FORMAT_OF_INSTRUCTION) {
        *format = format_of_instruction(l->shader->isa, access->imm & IR_FORMAT_MASK);
        *selects = IDENTITY_SELECTS & low_bits(SELECT_BITS * channel_count(*format));
        return true;
    }
    if (!s->buffer.mode) {
        *format = bit_field(l->keys[s->resource].facts, KEY_FORMAT, V_FORMAT_BITS);
        *selects = bit_field(l->keys[s->resource].layout, KEY_SELECTS, V_SELECT_BITS);
        return true;
    }
    uint32_t mode = 0;
    bool is_constant = ir_match_u32(l->b, s->buffer.mode, &mode);
    *format = format_of_descriptor(l->shader->isa, bit_field(mode, V_FORMAT, V_FORMAT_BITS));
    *selects = mode;
    return is_constant;
}

bool format_needs_own_check(const lowering *l, const ir_inst *access, const site *s)
{
    uint32_t format = 0;
    uint32_t selects = 0;
    if (access->op != IR_OP_LOAD || !access->imm)
        return false;
    find_fixed_format(l, access, s, &format, &selects);
    if (layout_widths[format / 8] >> 8 * ALPHA)
        return format % 8 == GCNSPV_NUMBER_SNORM_OGL;
    bool reads_absent_alpha = false;
    for (uint32_t i = 0; i < ir_type_words((ir_type)access->type); i++)
        reads_absent_alpha |=
            bit_field(selects, SELECT_BITS * i, SELECT_BITS) == SELECT_FIRST_CHANNEL + ALPHA;
    return format % 8 == GCNSPV_NUMBER_SNORM_OGL || reads_absent_alpha;
}

static ir_ref choose_if(ir_builder *b, ir_ref index, uint32_t wanted, ir_ref value,
                        ir_ref otherwise)
{
    return ir_select(b, ir_binary_u32(b, IR_OP_IEQ, index, wanted), value, otherwise);
}

/* format_of_descriptor, on the GPU. The V# is bound, or the result is not used. */
static ir_ref decode_format(lowering *l, ir_ref mode)
{
    ir_builder *b = l->b;
    ir_ref field = ir_field(b, IR_OP_UBFE, mode, V_FORMAT, V_FORMAT_BITS);
    if (l->shader->isa == GCNSPV_ISA_GFX7)
        return field;
    ir_ref index = ir_binary_u32(b, IR_OP_SHR, field, 2);
    ir_ref four = IR_ZERO;
    for (uint32_t i = 0, word = 0; i < GFX10_FORMAT_COUNT; i++) {
        word = (i % 4 ? word : 0) | (uint32_t)gfx10_formats[i] << i % 4 * 8;
        if (i % 4 == 3 || i + 1 == GFX10_FORMAT_COUNT)
            four = choose_if(b, index, i / 4, ir_u32(b, word), four);
    }
    ir_ref first = ir_binary_u32(b, IR_OP_SHL, ir_binary_u32(b, IR_OP_AND, field, 3), 3);
    return ir_ternary(b, IR_OP_UBFE, four, first, ir_u32(b, 8));
}

static ir_ref decode_widths(ir_builder *b, ir_ref format)
{
    ir_ref layout = ir_binary_u32(b, IR_OP_SHR, format, 3);
    ir_ref widths = IR_ZERO;
    for (uint32_t i = 1; i < LAYOUT_COUNT; i++)
        widths = choose_if(b, layout, i, ir_u32(b, layout_widths[i]), widths);
    return widths;
}

static void describe_element(lowering *l, element *e, uint32_t fixed, uint32_t selects)
{
    ir_builder *b = l->b;
    e->selects = e->is_fixed ? ir_u32(b, selects) : e->s->buffer.mode;
    ir_ref format = e->is_fixed ? ir_u32(b, fixed) : decode_format(l, e->s->buffer.mode);
    ir_ref widths = e->is_fixed ? ir_u32(b, layout_widths[fixed / 8]) : decode_widths(b, format);
    ir_ref number = ir_binary_u32(b, IR_OP_AND, format, 7);
    e->first_bits[0] = IR_ZERO;
    for (uint32_t c = 0; c < CHANNELS; c++) {
        ir_ref width = ir_field(b, IR_OP_UBFE, widths, 8 * c, 8);
        e->channels[c] = (channel_format){number, width, e->access->imm & IR_FORMAT_D16};
        e->first_bits[c + 1] = ir_add(b, e->first_bits[c], width);
    }
    e->is_packed = is_set(l, widths, 7);
    ir_ref bytes = ir_binary_u32(b, IR_OP_SHR, e->first_bits[CHANNELS], 3);
    bool is_empty = e->s->target == TARGET_NOTHING || bytes == IR_ZERO;
    e->ok = is_empty ? IR_FALSE : in_range(l, e->s, 0, plus(l, bytes, UINT32_MAX));
}

static ir_ref has_channel(lowering *l, const element *e, uint32_t channel)
{
    return is_set(l, e->channels[channel].width, UINT32_MAX);
}

/* A channel on its own. It is aligned to its width, or to a word if it is packed. */
typedef struct channel_place {
    site s;
    span where;
    ir_ref ok;
    ir_ref first_bit; /* in its word */
} channel_place;

static void place_channel(lowering *l, const element *e, uint32_t channel, channel_place *place)
{
    ir_builder *b = l->b;
    ir_ref first_bit = e->first_bits[channel];
    ir_ref skip = ir_select(b, e->is_packed, IR_ZERO, ir_binary_u32(b, IR_OP_SHR, first_bit, 3));
    place->s = *e->s;
    place->s.offset = ir_add(b, e->s->offset, skip);
    place->where = locate(l, &place->s, 0);
    place->ok = ir_and(b, e->ok, has_channel(l, e, channel));
    ir_ref bit = ir_binary_u32(b, IR_OP_SHL, byte_in_word(l, &place->s, place->where), 3);
    bit = ir_and(b, bit, ir_sub(b, IR_ZERO, e->channels[channel].width));
    place->first_bit = ir_select(b, e->is_packed, first_bit, bit);
}

static ir_ref select_of(lowering *l, const element *e, uint32_t component)
{
    return ir_field(l->b, IR_OP_UBFE, e->selects, SELECT_BITS * component, SELECT_BITS);
}

static ir_ref read_channel(lowering *l, const element *e, uint32_t channel)
{
    ir_builder *b = l->b;
    const channel_format *format = &e->channels[channel];
    channel_place place;
    place_channel(l, e, channel, &place);
    ir_ref word = read_element(l, e->access, &place.s, place.where, place.ok, 1);
    return ir_ternary(b, IR_OP_UBFE, word, place.first_bit, format->width);
}

/* What is out of range gives 0, whatever its format would make of zeros. */
static ir_ref channel_value(lowering *l, const element *e, uint32_t channel)
{
    ir_builder *b = l->b;
    ir_ref exists = has_channel(l, e, channel);
    ir_ref value = channel == ALPHA ? channel_one(b, &e->channels[0]) : IR_ZERO;
    if (e->ok == IR_FALSE)
        return IR_ZERO;
    if (exists != IR_FALSE) {
        ir_ref bits = read_channel(l, e, channel);
        value = ir_select(b, exists, unpack_channel(b, &e->channels[channel], bits), value);
    }
    bool keeps_zero = e->is_fixed && exists == IR_TRUE &&
                      max_of(l, e->channels[0].number) != GCNSPV_NUMBER_SNORM_OGL;
    return keeps_zero ? value : ir_select(b, e->ok, value, IR_ZERO);
}

static ir_ref load_element(lowering *l, element *e)
{
    ir_builder *b = l->b;
    ir_ref has_one = ir_and(b, e->s->buffer.is_bound, has_channel(l, e, 0));
    ir_ref one = ir_select(b, has_one, channel_one(b, &e->channels[0]), IR_ZERO);
    ir_ref values[CHANNELS] = {IR_NONE};
    ir_ref components[CHANNELS] = {IR_NONE};
    uint32_t count = ir_type_words((ir_type)e->access->type);
    for (uint32_t i = 0; i < count; i++) {
        ir_ref select = select_of(l, e, i);
        components[i] = choose_if(b, select, SELECT_ONE, one, IR_ZERO);
        for (uint32_t c = 0; c < CHANNELS; c++) {
            if (e->is_fixed && max_of(l, select) != SELECT_FIRST_CHANNEL + c)
                continue;
            values[c] = values[c] ? values[c] : channel_value(l, e, c);
            components[i] =
                choose_if(b, select, SELECT_FIRST_CHANNEL + c, values[c], components[i]);
        }
    }
    return ir_vector(b, components, count);
}

/* The selects apply in reverse: a channel takes the first component that would load it, or 0. */
static ir_ref channel_bits(lowering *l, const element *e, uint32_t channel)
{
    ir_builder *b = l->b;
    ir_ref data = e->access->arg[2];
    ir_ref value = IR_ZERO;
    for (uint32_t i = ir_type_words(ir_type_of(b, data)); i-- > 0;) {
        ir_ref component = ir_extract(b, data, i);
        value = choose_if(b, select_of(l, e, i), SELECT_FIRST_CHANNEL + channel, component, value);
    }
    return value == IR_ZERO ? value : pack_channel(b, &e->channels[channel], value);
}

static void store_channel(lowering *l, const element *e, uint32_t channel, ir_ref bits)
{
    ir_builder *b = l->b;
    ir_ref width = e->channels[channel].width;
    channel_place place;
    place_channel(l, e, channel, &place);
    if (e->is_fixed) {
        write_narrow(l, e->access, &place.s, place.where, place.ok, max_of(l, width) / 8, bits);
        return;
    }
    ir_ref mask = ir_insert_bits(b, IR_ZERO, ir_u32(b, UINT32_MAX), place.first_bit, width);
    write_bits(l, e->access, &place.s, place.where, place.ok, mask,
               ir_insert_bits(b, IR_ZERO, bits, place.first_bit, width));
}

NOT_INLINED static ir_ref move_channels(lowering *l, const ir_inst *access, site *s, bool is_fixed,
                                        uint32_t format, uint32_t selects)
{
    element e = {.access = access, .s = s, .is_fixed = is_fixed};
    describe_element(l, &e, format, selects);
    if (access->op == IR_OP_LOAD)
        return load_element(l, &e);
    for (uint32_t c = 0; e.ok != IR_FALSE && c < CHANNELS && has_channel(l, &e, c) != IR_FALSE; c++)
        store_channel(l, &e, c, channel_bits(l, &e, c));
    return IR_NONE;
}

ir_ref lower_formatted(lowering *l, const ir_inst *access, site *s)
{
    uint32_t format = 0;
    uint32_t selects = 0;
    ir_ref loaded = IR_NONE;
    bool is_fixed = find_fixed_format(l, access, s, &format, &selects);
    if (is_fixed && move_element(l, access, s, format, selects, &loaded))
        return loaded;
    return move_channels(l, access, s, is_fixed, format, selects);
}
