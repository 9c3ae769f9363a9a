#include "recompiler/lowering/images/conversions.h"

#include "recompiler/descriptors/descriptor.h"
#include "recompiler/support/bits.h"

/* 5_9_9_9. With an exponent field of 0, a channel counts the f32 whose own field is UNIT. */
enum { SHARED_BITS = 9, SHARED_EXPONENT = 27, SHARED_UNIT = 103, MANTISSA_BITS = 23 };

static bool shares_exponent(const image_site *image)
{
    return image_data_format(image) == GCNSPV_FORMAT_5_9_9_9;
}

static uint32_t width_of(const image_site *image, uint32_t channel)
{
    return bit_field(texel_widths(image_data_format(image)), 8 * channel, 8);
}

uint32_t texel_bits(const image_site *image)
{
    if (shares_exponent(image))
        return 32;
    return width_of(image, 0) + width_of(image, 1) + width_of(image, 2) + width_of(image, 3);
}

uint32_t stored_number(const image_site *image)
{
    uint32_t number = image_number_format(image);
    return number == GCNSPV_NUMBER_SRGB ? GCNSPV_NUMBER_UNORM : number;
}

void require_plain_texels(const lowering *l, const image_site *image)
{
    if (!texel_bits(image) || stored_number(image) > GCNSPV_NUMBER_FLOAT)
        lowering_refuse(l,
                        "a compressed or special format can't be stored to, or read as plain bits");
}

ir_ref image_one(lowering *l, const image_site *image)
{
    return image->scalar == GCNSPV_SCALAR_FLOAT ? ir_f32(l->b, 1) : ir_u32(l->b, 1);
}

void apply_selects(lowering *l, const image_site *image, ir_ref channels[CHANNELS])
{
    const ir_ref sources[8] = {IR_ZERO,     image_one(l, image), IR_ZERO,     IR_ZERO,
                               channels[0], channels[1],         channels[2], channels[3]};
    for (uint32_t i = 0; i < CHANNELS; i++)
        channels[i] = sources[image_select(image, i)];
}

ir_ref finish_texel(lowering *l, const image_site *image, ir_ref channels[CHANNELS], ir_ref valid)
{
    bool packs =
        image->mode & IMAGE_D16 && !(image->mode & IMAGE_PACKED) &&
        (image->scalar == GCNSPV_SCALAR_FLOAT || image->mode & (IMAGE_COMPARE | IMAGE_ASKS_LOD));
    for (uint32_t i = 0; i < CHANNELS; i++) {
        ir_ref value = packs ? ir_binary(l->b, IR_OP_PACK_HALF, channels[i], IR_ZERO) : channels[i];
        channels[i] = ir_select(l->b, valid, value, IR_ZERO);
    }
    return ir_vector(l->b, channels, CHANNELS);
}

static channel_format format_of(ir_builder *b, const image_site *image, uint32_t channel)
{
    ir_ref number = ir_u32(b, stored_number(image) % 8);
    return (channel_format){number, ir_u32(b, width_of(image, channel)), false};
}

static void unpack_shared(ir_builder *b, ir_ref channels[CHANNELS])
{
    ir_ref word = channels[0];
    ir_ref unit = ir_binary_u32(b, IR_OP_SHR, word, SHARED_EXPONENT);
    unit =
        ir_binary_u32(b, IR_OP_SHL, ir_binary_u32(b, IR_OP_IADD, unit, SHARED_UNIT), MANTISSA_BITS);
    for (uint32_t i = 0; i < ALPHA; i++) {
        ir_ref count = ir_field(b, IR_OP_UBFE, word, SHARED_BITS * i, SHARED_BITS);
        channels[i] = ir_fmul(b, ir_unary(b, IR_OP_U_TO_F, count), unit);
    }
}

static void unpack(ir_builder *b, const image_site *image, ir_ref channels[CHANNELS])
{
    const ir_ref words[CHANNELS] = {channels[0], channels[1], channels[2], channels[3]};
    for (uint32_t i = 0, bit = 0; i < CHANNELS; bit += width_of(image, i++)) {
        uint32_t width = width_of(image, i);
        channel_format format = format_of(b, image, i);
        channels[i] =
            width ? unpack_channel(b, &format,
                                   ir_field(b, IR_OP_UBFE, words[bit / 32], bit % 32, width))
                  : IR_ZERO;
    }
}

static ir_ref from_srgb(ir_builder *b, ir_ref value)
{
    ir_ref base = ir_binary_f32(b, IR_OP_FSUB, value, 1); /* so that 1 stays 1 */
    base = ir_binary_f32(b, IR_OP_FADD, ir_binary_f32(b, IR_OP_FMUL, base, 1 / 1.055F), 1);
    ir_ref power = ir_binary_f32(b, IR_OP_FMUL, ir_unary(b, IR_OP_FLOG2, base), 2.4F);
    power = ir_unary(b, IR_OP_FEXP2, power);
    ir_ref is_dark = ir_binary_f32(b, IR_OP_FLE, value, 0.04045F);
    return ir_select(b, is_dark, ir_binary_f32(b, IR_OP_FMUL, value, 1 / 12.92F), power);
}

void decode_texel(lowering *l, const image_site *image, bool is_raw, ir_ref channels[CHANNELS])
{
    if (is_raw && shares_exponent(image))
        unpack_shared(l->b, channels);
    else if (is_raw)
        unpack(l->b, image, channels);
    for (uint32_t i = 0; i < ALPHA; i++)
        if (image_number_format(image) == GCNSPV_NUMBER_SRGB && width_of(image, i))
            channels[i] = from_srgb(l->b, channels[i]);
    if (texel_bits(image) && !width_of(image, ALPHA))
        channels[ALPHA] = image_one(l, image);
    apply_selects(l, image, channels);
}

/* Rounds halves up, as Vulkan and Direct3D define it. */
static ir_ref pack_shared(ir_builder *b, ir_ref channels[CHANNELS])
{
    enum { TOP = SHARED_UNIT + SHARED_BITS - 1, TWICE_BIAS = 254 };
    ir_ref most = IR_ZERO;
    for (uint32_t i = 0; i < ALPHA; i++) {
        channels[i] = ir_binary(b, IR_OP_FMAX, channels[i], IR_ZERO);
        channels[i] = ir_binary_f32(b, IR_OP_FMIN, channels[i], 65408);
        most = ir_binary(b, IR_OP_UMAX, most, ir_binary_u32(b, IR_OP_AND, channels[i], INT32_MAX));
    }
    /* Rounding the greatest to its 9 bits may carry into its exponent. */
    most = ir_binary_u32(b, IR_OP_IADD, most, 1u << (MANTISSA_BITS - SHARED_BITS));
    ir_ref exponent =
        ir_binary_u32(b, IR_OP_UMAX, ir_binary_u32(b, IR_OP_SHR, most, MANTISSA_BITS), TOP);
    exponent = ir_binary_u32(b, IR_OP_ISUB, exponent, TOP);
    ir_ref halves = ir_sub(b, ir_u32(b, TWICE_BIAS + 1 - SHARED_UNIT), exponent);
    halves = ir_binary_u32(b, IR_OP_SHL, halves, MANTISSA_BITS);
    ir_ref word = ir_binary_u32(b, IR_OP_SHL, exponent, SHARED_EXPONENT);
    for (uint32_t i = 0; i < ALPHA; i++) {
        ir_ref count = ir_unary(b, IR_OP_F_TO_U, ir_fmul(b, channels[i], halves));
        count = ir_binary_u32(b, IR_OP_SHR, ir_binary_u32(b, IR_OP_IADD, count, 1), 1);
        word = ir_or(b, word, ir_binary_u32(b, IR_OP_SHL, count, SHARED_BITS * i));
    }
    return word;
}

static void pack(ir_builder *b, const image_site *image, ir_ref channels[CHANNELS])
{
    ir_ref words[CHANNELS] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    if (shares_exponent(image))
        words[0] = pack_shared(b, channels);
    for (uint32_t i = 0, bit = 0; i < CHANNELS && width_of(image, i); bit += width_of(image, i++)) {
        channel_format format = format_of(b, image, i);
        ir_ref bits = pack_channel(b, &format, channels[i]);
        bits = ir_binary_u32(b, IR_OP_AND, bits, low_bits(width_of(image, i)));
        words[bit / 32] = ir_or(b, words[bit / 32], ir_binary_u32(b, IR_OP_SHL, bits, bit % 32));
    }
    for (uint32_t i = 0; i < CHANNELS; i++)
        channels[i] = words[i];
}

static ir_ref widen(ir_builder *b, const image_site *image, ir_ref half)
{
    if (image->scalar == GCNSPV_SCALAR_FLOAT)
        return ir_with_imm(b, IR_OP_UNPACK_HALF, IR_B32, half, 0);
    return image->scalar == GCNSPV_SCALAR_SINT ? ir_field(b, IR_OP_SBFE, half, 0, 16) : half;
}

/* A channel takes the first component whose select names it. */
void encode_texel(lowering *l, const image_site *image, bool is_raw, ir_ref channels[CHANNELS])
{
    const ir_ref components[CHANNELS] = {channels[0], channels[1], channels[2], channels[3]};
    for (uint32_t i = 0; i < CHANNELS; i++) {
        channels[i] = IR_ZERO;
        for (uint32_t from = CHANNELS; from-- > 0;)
            if (image_select(image, from) == SELECT_FIRST_CHANNEL + i)
                channels[i] = components[from];
        channels[i] = image->mode & IMAGE_D16 ? widen(l->b, image, channels[i]) : channels[i];
        /* The hardware saturates integers, and Vulkan leaves that open. */
        if (!is_raw && image->scalar != GCNSPV_SCALAR_FLOAT && width_of(image, i)) {
            channel_format format = format_of(l->b, image, i);
            channels[i] = pack_channel(l->b, &format, channels[i]);
        }
    }
    if (is_raw)
        pack(l->b, image, channels);
}
