/* Loads, stores and atomics of single texels.
 *
 * An image that is only read is fetched from a sampled view, which converts and selects. One that
 * is stored to has a storage view, which does not select, and converts only some formats. For the
 * others the view holds plain bits, and the module converts as it does for a buffer. */
#include <spirv/unified1/spirv.h>

#include "recompiler/descriptors/descriptor.h"
#include "recompiler/lowering/images/conversions.h"
#include "recompiler/support/bits.h"

enum { MAX_COORDINATE = 1 << 15, FMASK_LOW = 0x76543210 };
#define FMASK_HIGH 0xfedcba98u

typedef struct texel {
    lowering *l;
    ir_builder *b;
    const ir_inst *access;
    image_site image;
    ir_ref on;
    ir_ref coordinates[4];
    uint32_t count; /* of those */
    ir_ref sample;
    ir_ref level;
    uint32_t memory;
    bool is_raw;
} texel;

static ir_ref address_word(const texel *t, ir_ref body, uint32_t index)
{
    bool a16 = t->image.mode & IMAGE_A16;
    if (index >> a16 >= ir_type_words(ir_type_of(t->b, body)))
        return IR_ZERO;
    ir_ref word = ir_extract(t->b, body, index >> a16);
    return a16 ? ir_field(t->b, IR_OP_UBFE, word, 16 * (index % 2), 16) : word;
}

static ir_ref scale_coordinate(texel *t, ir_ref coordinate, uint32_t axis)
{
    ir_builder *b = t->b;
    ir_ref scale = image_scale(t->l, &t->image, axis);
    if (!scale)
        return coordinate;
    if (t->access->op != IR_OP_LOAD)
        add_caveat(t->l, GCNSPV_CAVEAT_IMAGE,
                   "a store to a scaled image changes one of the host's texels, and not all that "
                   "stand for the guest's");
    ir_ref guest =
        ir_unary(b, IR_OP_U_TO_F, ir_binary_u32(b, IR_OP_UMIN, coordinate, MAX_COORDINATE));
    return ir_unary(b, IR_OP_F_TO_U, ir_fmul(b, guest, scale));
}

static void read_address(texel *t, ir_ref body)
{
    const image_site *image = &t->image;
    ir_ref given[3] = {IR_ZERO, IR_ZERO, IR_ZERO};
    uint32_t next = 0;
    for (; next < image->given_axes; next++)
        given[next] = address_word(t, body, next);
    if (image->gives_layer)
        given[2] = address_word(t, body, next++);
    ir_ref sample = image->gives_sample ? address_word(t, body, next++) : IR_ZERO;
    for (; t->count < image->axes; t->count++)
        t->coordinates[t->count] = scale_coordinate(t, given[t->count], t->count);
    if (image->is_arrayed)
        t->coordinates[t->count++] = given[2];
    if (image->has_samples)
        t->sample = sample;
    else
        t->level = image->mode & IMAGE_LOD ? address_word(t, body, next) : IR_ZERO;
}

static ir_ref wrapped_sample(const texel *t, uint32_t skip)
{
    if (!t->sample)
        return IR_NONE;
    uint32_t mask = low_bits(bit_field(t->image.at.key.facts, KEY_SAMPLES, 3));
    return ir_binary_u32(t->b, IR_OP_AND, plus(t->l, t->sample, skip), mask);
}

static ir_ref is_inside(texel *t, ir_ref element, ir_ref level)
{
    ir_ref size = query_size(t->l, &t->image, t->memory, element, level);
    ir_ref inside = IR_TRUE;
    for (uint32_t i = 0; i < t->count; i++)
        inside = ir_and(t->b, inside,
                        ir_binary(t->b, IR_OP_ULT, t->coordinates[i], ir_extract(t->b, size, i)));
    return inside;
}

static bool is_robust(texel *t)
{
    uint64_t feature = t->l->host->features & GCNSPV_FEATURE_ROBUST_IMAGES;
    t->l->out->required_features |= feature;
    return feature;
}

static void keep_own_words(texel *t, ir_ref words[CHANNELS])
{
    uint32_t bits = texel_bits(&t->image);
    for (uint32_t i = (bits + 31) / 32; i < CHANNELS; i++)
        words[i] = IR_ZERO;
    if (bits < 32)
        words[0] = ir_field(t->b, t->image.mode & IMAGE_SIGNED ? IR_OP_SBFE : IR_OP_UBFE, words[0],
                            0, bits);
}

static void split(const texel *t, ir_ref value, ir_ref channels[CHANNELS])
{
    for (uint32_t i = 0; i < CHANNELS; i++)
        channels[i] = ir_extract(t->b, value, i);
}

/* ---- Through a sampled view ---- */

/* Outside, the channels are 0, but for an alpha that the format lacks. */
static ir_ref outside_value(texel *t, uint32_t component)
{
    ir_builder *b = t->b;
    if (t->is_raw)
        return IR_ZERO;
    ir_ref select = descriptor_bits(t->l, &t->image.at, 3, 3 * component, 3);
    ir_ref is_one = ir_binary_u32(b, IR_OP_IEQ, select, SELECT_ONE);
    if (image_has(&t->image, KEY_NO_ALPHA))
        is_one =
            ir_or(b, is_one, ir_binary_u32(b, IR_OP_IEQ, select, SELECT_FIRST_CHANNEL + ALPHA));
    return ir_select(b, is_one, image_one(t->l, &t->image), IR_ZERO);
}

/* Moves the texel inside, and returns whether it was. */
static ir_ref move_inside(texel *t)
{
    ir_builder *b = t->b;
    ir_ref inside = IR_TRUE;
    if (t->level && t->level != IR_ZERO) {
        inside = ir_binary(b, IR_OP_ULT, t->level, query_levels(t->l, &t->image, t->memory));
        t->level = ir_select(b, inside, t->level, IR_ZERO);
    }
    inside = ir_and(t->b, inside, is_inside(t, t->image.at.element, t->level));
    for (uint32_t i = 0; i < t->count; i++)
        t->coordinates[i] = ir_select(b, inside, t->coordinates[i], IR_ZERO);
    return inside;
}

static void fetch(texel *t, uint32_t skip, ir_ref inside, ir_ref channels[CHANNELS])
{
    texture_op op = {.kind = IR_TEXTURE_FETCH,
                     .type = IR_B32X4,
                     .image = t->memory,
                     .elements = {t->image.at.element}};
    op.coordinates = ir_vector(t->b, t->coordinates, t->count);
    op.level = t->level ? t->level : wrapped_sample(t, skip);
    split(t, build_texture(t->l, &op), channels);
    for (uint32_t i = 0; inside != IR_TRUE && i < CHANNELS; i++)
        channels[i] = ir_select(t->b, inside, channels[i], outside_value(t, i));
}

/* ---- Through a storage view ---- */

typedef struct storage_format {
    uint8_t data_format;
    uint8_t numbers; /* a bit for each that hosts store without being told */
    uint8_t declared[GCNSPV_NUMBER_FLOAT + 1]; /* a SpvImageFormat that every host has, by number */
} storage_format;

static const storage_format *find_storage_format(uint32_t data_format)
{
    enum {
        INTEGERS = 1 << GCNSPV_NUMBER_UINT | 1 << GCNSPV_NUMBER_SINT,
        FIXED = INTEGERS | 1 << GCNSPV_NUMBER_UNORM | 1 << GCNSPV_NUMBER_SNORM,
        FLOATS = 1 << GCNSPV_NUMBER_FLOAT
    };
#define WIDE(name)                                       \
    {                                                    \
        [GCNSPV_NUMBER_UINT] = SpvImageFormat##name##ui, \
        [GCNSPV_NUMBER_SINT] = SpvImageFormat##name##i,  \
        [GCNSPV_NUMBER_FLOAT] = SpvImageFormat##name##f  \
    }
    static const storage_format formats[] = {
        {GCNSPV_FORMAT_8, FIXED, {0}},
        {GCNSPV_FORMAT_16, FIXED | FLOATS, {0}},
        {GCNSPV_FORMAT_8_8, FIXED, {0}},
        {GCNSPV_FORMAT_32, INTEGERS | FLOATS, WIDE(R32)},
        {GCNSPV_FORMAT_16_16, FIXED | FLOATS, {0}},
        {GCNSPV_FORMAT_10_11_11, FLOATS, {0}},
        {GCNSPV_FORMAT_2_10_10_10, 1 << GCNSPV_NUMBER_UNORM | 1 << GCNSPV_NUMBER_UINT, {0}},
        {GCNSPV_FORMAT_8_8_8_8,
         FIXED,
         {SpvImageFormatRgba8, SpvImageFormatRgba8Snorm, 0, 0, SpvImageFormatRgba8ui,
          SpvImageFormatRgba8i}},
        {GCNSPV_FORMAT_32_32, INTEGERS | FLOATS, {0}},
        {GCNSPV_FORMAT_16_16_16_16, FIXED | FLOATS, WIDE(Rgba16)},
        {GCNSPV_FORMAT_32_32_32_32, INTEGERS | FLOATS, WIDE(Rgba32)},
    };
#undef WIDE
    static const storage_format none = {0, 0, {0}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].data_format == data_format)
            return &formats[i];
    return &none;
}

static uint32_t raw_format(const texel *t)
{
    switch (texel_bits(&t->image)) {
    case 8: return SpvImageFormatR8ui;
    case 16: return SpvImageFormatR16ui;
    case 32: return SpvImageFormatR32ui;
    case 64: return SpvImageFormatRg32ui;
    case 128: return SpvImageFormatRgba32ui;
    default: lowering_refuse(t->l, "an image of 96-bit texels can't be stored to");
    }
}

static void open_storage(texel *t)
{
    lowering *l = t->l;
    uint32_t access = l->plan->resources[t->image.at.resource].access;
    uint64_t needed = (access & GCNSPV_ACCESS_READ ? GCNSPV_FEATURE_READ_WITHOUT_FORMAT : 0) |
                      (access & GCNSPV_ACCESS_WRITE ? GCNSPV_FEATURE_WRITE_WITHOUT_FORMAT : 0);
    if (!image_data_format(&t->image)) {
        t->memory = storage_memory(l, &t->image, 0, SpvImageFormatUnknown);
        return;
    }
    require_plain_texels(t->l, &t->image);
    const storage_format *format = find_storage_format(image_data_format(&t->image));
    uint32_t declared = format->declared[stored_number(&t->image)];
    bool is_native = declared || (format->numbers >> stored_number(&t->image) & 1 &&
                                  (l->host->features & needed) == needed);
    t->is_raw |= !is_native || access & GCNSPV_ACCESS_ATOMIC;
    if (t->access->type == IR_B64)
        t->memory = storage_memory(l, &t->image, GCNSPV_VIEW_64_BITS, SpvImageFormatR64ui);
    else
        t->memory = storage_memory(l, &t->image, t->is_raw ? GCNSPV_VIEW_RAW : 0,
                                   t->is_raw ? raw_format(t) : declared);
}

/* Each level has a view of its own. Narrows t->on to where the host may make the access. */
static ir_ref find_element(texel *t)
{
    lowering *l = t->l;
    ir_builder *b = t->b;
    uint32_t levels = 1 + bit_field(t->image.at.key.facts, KEY_LAST_LEVEL, 4);
    ir_ref element = t->image.at.element;
    if (t->level && t->level != IR_ZERO) {
        ir_ref count = ir_u32(b, levels);
        if (image_has(&t->image, KEY_UNKNOWN_IMAGE)) {
            ir_ref first = descriptor_bits(l, &t->image.at, 3, 12, 4);
            count = plus(l, ir_sub(b, descriptor_bits(l, &t->image.at, 3, 16, 4), first), 1);
        }
        t->on = ir_and(l->b, t->on, ir_binary(b, IR_OP_ULT, t->level, count));
    }
    if (levels > 1) {
        ir_ref first = element ? ir_binary_u32(b, IR_OP_IMUL, element, levels) : IR_ZERO;
        element = ir_add(b, first,
                         ir_binary_u32(b, IR_OP_UMIN, t->level ? t->level : IR_ZERO, levels - 1));
    }
    if ((t->access->op == IR_OP_ATOMIC && !is_single_atomic(t->access)) || !is_robust(t))
        t->on = ir_and(l->b, t->on, is_inside(t, element, IR_NONE));
    return element;
}

static ir_ref access_storage(texel *t, ir_inst access, ir_ref element, uint32_t skip)
{
    ir_inst index = {.op = IR_OP_OPERANDS, .type = IR_ADDRESS};
    index.arg[IR_TEXEL_COORDINATES] = ir_vector(t->b, t->coordinates, t->count);
    index.arg[IR_TEXEL_SAMPLE] = wrapped_sample(t, skip);
    index.arg[IR_TEXEL_ELEMENT] = element;
    return host_access(t->l, access, t->on,
                       (slot){t->memory, ir_build_in_place(t->b, &index), IR_TRUE});
}

static void read_storage(texel *t, ir_ref element, uint32_t skip, ir_ref channels[CHANNELS])
{
    ir_inst read = {.op = IR_OP_READ, .type = IR_B32X4, .flags = t->access->flags};
    split(t, access_storage(t, read, element, skip), channels);
}

/* ---- The three accesses ---- */

static ir_ref load(texel *t)
{
    bool is_stored = image_has(&t->image, KEY_STORED);
    ir_ref element = IR_NONE;
    ir_ref inside = IR_TRUE;
    if (t->is_raw)
        require_plain_texels(t->l, &t->image);
    if (is_stored) {
        open_storage(t);
        element = find_element(t);
    } else {
        t->memory = sampled_memory(t->l, &t->image,
                                   t->is_raw ? GCNSPV_VIEW_RAW | GCNSPV_VIEW_NO_SELECTS : 0);
        inside = is_robust(t) ? IR_TRUE : move_inside(t);
    }
    ir_ref result[CHANNELS];
    bool by_sample = t->image.mode & IMAGE_FOUR_SAMPLES;
    for (uint32_t i = 0; i < (by_sample ? CHANNELS : 1); i++) {
        ir_ref channels[CHANNELS];
        if (is_stored)
            read_storage(t, element, i, by_sample ? channels : result);
        else
            fetch(t, i, inside, by_sample ? channels : result);
        if ((is_stored || t->is_raw) && !(t->image.mode & IMAGE_PACKED))
            decode_texel(t->l, &t->image, t->is_raw, by_sample ? channels : result);
        if (by_sample)
            result[i] = channels[0];
    }
    if (t->image.mode & IMAGE_PACKED)
        keep_own_words(t, result);
    return finish_texel(t->l, &t->image, result, t->image.at.valid);
}

static void store(texel *t)
{
    ir_ref channels[CHANNELS];
    open_storage(t);
    split(t, t->access->arg[2], channels);
    if (t->image.mode & IMAGE_PACKED)
        keep_own_words(t, channels);
    else
        encode_texel(t->l, &t->image, t->is_raw, channels);
    ir_inst write = {.op = IR_OP_WRITE};
    write.arg[2] = ir_vector(t->b, channels, CHANNELS);
    access_storage(t, write, find_element(t), 0);
}

static ir_ref modify(texel *t)
{
    if (texel_bits(&t->image) != 32 * ir_type_words((ir_type)t->access->type))
        lowering_refuse(t->l, "an image atomic needs texels that are as wide as its data");
    ir_inst atomic = *t->access;
    atomic.op = IR_OP_MODIFY;
    open_storage(t);
    ir_ref element = find_element(t);
    ir_ref old = access_storage(t, atomic, element, 0);
    if (!is_single_atomic(&atomic) || !is_robust(t))
        return old;
    /* A robust host drops an atomic that is outside, but may return anything from it. */
    ir_ref inside = is_inside(t, element, IR_NONE);
    return ir_select(t->b, inside, old, ir_constant(t->b, (ir_type)atomic.type, 0));
}

/* A null image gives zeros. An FMASK says that each sample has a colour of its own. */
static ir_ref load_without_image(texel *t)
{
    ir_ref channels[CHANNELS] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    if (t->access->op != IR_OP_LOAD)
        return t->access->op == IR_OP_ATOMIC ? ir_constant(t->b, (ir_type)t->access->type, 0)
                                             : IR_NONE;
    if (image_has(&t->image, KEY_FMASK)) {
        t->image.scalar = GCNSPV_SCALAR_UINT;
        channels[0] = ir_u32(t->b, FMASK_LOW);
        channels[1] = ir_u32(t->b, FMASK_HIGH);
        channels[3] = ir_u32(t->b, 1);
        apply_selects(t->l, &t->image, channels);
    }
    return ir_vector(t->b, channels, CHANNELS);
}

static ir_ref lower_option(texel *t, ir_ref body)
{
    if (image_has(&t->image, KEY_NULL | KEY_FMASK))
        return load_without_image(t);
    t->on = ir_and(t->b, t->on, t->image.at.valid);
    t->is_raw = t->image.mode & IMAGE_PACKED || image_has(&t->image, KEY_CONVERTS);
    read_address(t, body);
    if (t->access->op == IR_OP_STORE) {
        store(t);
        return IR_NONE;
    }
    return t->access->op == IR_OP_LOAD ? load(t) : modify(t);
}

ir_ref lower_texel_access(lowering *l, const ir_inst *access)
{
    const ir_inst address = l->addresses.items[access->arg[1]];
    const ir_inst descriptor = l->addresses.items[address.arg[0]];
    uint32_t count = 0;
    const uint32_t *options = route_options(&descriptor, l->plan->choices, &count);
    ir_ref result = IR_NONE;
    for (uint32_t i = 0; i < count; i++) {
        ir_ref is_chosen = is_option(l, &descriptor, i);
        texel t = {
            .l = l, .b = l->b, .access = access, .on = ir_and(l->b, access->arg[0], is_chosen)};
        open_image(l, &descriptor, options[i], address.imm, false, &t.image);
        ir_ref value = lower_option(&t, address.arg[1]);
        result = value ? take_option(l, is_chosen, value, result) : IR_NONE;
    }
    return result ? result : IR_FALSE;
}
