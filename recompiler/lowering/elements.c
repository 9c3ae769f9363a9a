/* Formatted accesses whose format is known, and which move their element whole: as words, or as a
 * texel that the host converts. formatted.c has the others. */
#include "recompiler/descriptors/descriptor.h"
#include "recompiler/lowering/formats.h"
#include "recompiler/lowering/lowering.h"
#include "recompiler/support/bits.h"

typedef struct element {
    const ir_inst *access;
    site *s;
    uint32_t number;
    uint32_t widths;
    uint32_t first_bits; /* like the widths, a byte for each channel */
    uint32_t selects;
    uint32_t word_count; /* 0 for a texel */
    bool d16;
    ir_ref ok;
} element;

static uint32_t width_of(const element *e, uint32_t channel)
{
    return bit_field(e->widths, 8 * channel, 8);
}

static uint32_t select_of(const element *e, uint32_t component)
{
    return bit_field(e->selects, SELECT_BITS * component, SELECT_BITS);
}

static known_channel format_of(const element *e, uint32_t channel)
{
    return (known_channel){e->number, width_of(e, channel), e->d16};
}

static bool is_integer(const element *e)
{
    return e->number == GCNSPV_NUMBER_UINT || e->number == GCNSPV_NUMBER_SINT;
}

/* Whether so many components are just what the host loads or stores. */
static bool needs_no_conversion(const element *e, uint32_t count)
{
    if ((e->selects ^ IDENTITY_SELECTS) & low_bits(SELECT_BITS * count))
        return false;
    if (e->word_count)
        return count == e->word_count && width_of(e, 0) == 32 && !e->d16;
    return count == CHANNELS && width_of(e, ALPHA) &&
           (e->access->op == IR_OP_LOAD || !is_integer(e));
}

/* What is out of range gives 0, whatever its format would make of zeros. */
static ir_ref channel_value(lowering *l, const element *e, uint32_t channel, ir_ref words)
{
    ir_builder *b = l->b;
    uint32_t width = width_of(e, channel);
    if (!width)
        return channel == ALPHA ? ir_select(b, e->ok, known_one(b, format_of(e, 0)), IR_ZERO)
                                : IR_ZERO;
    if (!e->word_count)
        return ir_extract(b, words, channel);
    uint32_t first = bit_field(e->first_bits, 8 * channel, 8);
    ir_ref value =
        unpack_known(b, format_of(e, channel), ir_extract(b, words, first / 32), first % 32);
    return e->number == GCNSPV_NUMBER_SNORM_OGL ? ir_select(b, e->ok, value, IR_ZERO) : value;
}

static ir_ref load_element(lowering *l, const element *e)
{
    ir_builder *b = l->b;
    uint32_t count = ir_type_words((ir_type)e->access->type);
    ir_ref words = e->word_count ? move_words(l, e->access, e->s, e->ok, e->word_count, IR_NONE)
                                 : move_texel(l, e->access, e->s, e->ok, IR_NONE);
    if (needs_no_conversion(e, count))
        return words;
    ir_ref components[CHANNELS];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t select = select_of(e, i);
        if (select >= SELECT_FIRST_CHANNEL)
            components[i] = channel_value(l, e, select - SELECT_FIRST_CHANNEL, words);
        else if (select == SELECT_ONE)
            components[i] =
                ir_select(b, e->s->buffer.is_bound, known_one(b, format_of(e, 0)), IR_ZERO);
        else
            components[i] = IR_ZERO;
    }
    return ir_vector(b, components, count);
}

/* The selects apply in reverse: a channel takes the first component that would load it, or 0. */
static ir_ref channel_bits(lowering *l, const element *e, uint32_t channel, uint32_t count)
{
    uint32_t component = 0;
    while (component < count && select_of(e, component) != SELECT_FIRST_CHANNEL + channel)
        component++;
    ir_ref value = component < count ? ir_extract(l->b, e->access->arg[2], component) : IR_ZERO;
    /* The hardware saturates integers, and Vulkan leaves that open. */
    bool is_left_to_host = !e->word_count && !is_integer(e);
    return value == IR_ZERO || is_left_to_host ? value
                                               : pack_known(l->b, format_of(e, channel), value);
}

static ir_ref stored_value(lowering *l, const element *e)
{
    uint32_t count = ir_type_words(ir_type_of(l->b, e->access->arg[2]));
    if (needs_no_conversion(e, count))
        return e->access->arg[2];
    ir_ref words[CHANNELS] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    for (uint32_t c = 0; c < CHANNELS && width_of(e, c); c++) {
        ir_ref bits = channel_bits(l, e, c, count);
        uint32_t first = e->word_count ? bit_field(e->first_bits, 8 * c, 8) : 32 * c;
        ir_ref *word = &words[first / 32];
        *word = first % 32 ? ir_insert_field(l->b, *word, bits, first % 32, width_of(e, c)) : bits;
    }
    return ir_vector(l->b, words, e->word_count ? e->word_count : CHANNELS);
}

/* A channel is aligned to its width, or to a word if it is packed. */
static bool is_whole_words(const lowering *l, const element *e)
{
    bool is_packed = e->widths & 7;
    return is_packed || width_of(e, 0) == 32 ||
           (starts_at_a_word(e->s) && e->s->buffer.swizzles == IR_FALSE &&
            site_alignment(l, e->s) >= 2);
}

bool move_element(lowering *l, const ir_inst *access, site *s, uint32_t format, uint32_t selects,
                  ir_ref *loaded)
{
    uint32_t widths = layout_widths[format / 8];
    uint32_t ends = widths * 0x01010101u; /* each byte sums those up to it */
    uint32_t bytes = (ends >> 24) / 8;
    element e = {.access = access,
                 .s = s,
                 .number = format % 8,
                 .widths = widths,
                 .first_bits = ends << 8,
                 .selects = selects,
                 .d16 = access->imm & IR_FORMAT_D16};
    if (s->target == TARGET_NOTHING || !bytes)
        return false;
    if (!is_texel_buffer(l, s)) {
        if (bytes < 4 || !is_whole_words(l, &e))
            return false;
        e.word_count = bytes / 4;
    }
    e.ok = check_bytes(l, s, 0, bytes);
    if (e.ok == IR_FALSE)
        return false;
    if (access->op == IR_OP_LOAD)
        *loaded = load_element(l, &e);
    else if (e.word_count)
        move_words(l, access, s, e.ok, e.word_count, stored_value(l, &e));
    else
        move_texel(l, access, s, e.ok, stored_value(l, &e));
    return true;
}
