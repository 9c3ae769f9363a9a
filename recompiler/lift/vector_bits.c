/* Vector instructions on the bits, bytes and halves of a word. */
#include "recompiler/lift/vector_alu.h"
#include "recompiler/support/bits.h"

/* 0 unless the mask is some low bits, and not all 32. */
static uint32_t width_of_low_mask(uint32_t mask)
{
    return is_power_of_two(mask + 1) ? trailing_zeros(mask + 1) : 0;
}

static ir_ref blend(ir_builder *b, ir_ref mask, ir_ref if_set, ir_ref if_clear)
{
    uint32_t known;
    if (!ir_match_u32(b, mask, &known))
        return ir_xor(b, ir_and(b, ir_xor(b, if_set, if_clear), mask), if_clear);
    if (width_of_low_mask(known) != 0)
        return ir_insert_field(b, if_clear, if_set, 0, width_of_low_mask(known));
    if (width_of_low_mask(~known) != 0)
        return ir_insert_field(b, if_set, if_clear, 0, width_of_low_mask(~known));
    ir_ref kept = ir_and(b, if_set, mask);
    return ir_or(b, kept, int_mask(b, if_clear, ~known));
}

/* Selectors below this name a byte. Then come four signs, 0x00, and 0xff for all the rest. */
enum { PERMUTE_SIGNS = 8, PERMUTE_ZERO = 12 };

static ir_ref word_by_bit(ir_builder *b, word_pair words, ir_ref selector, uint32_t bit)
{
    return ir_select(b, int_is_zero(b, int_mask(b, selector, bit)), words.low, words.high);
}

/* With junk above it, which for a named byte is the bytes that follow. */
static ir_ref selected_byte(ir_builder *b, word_pair words, ir_ref selector)
{
    ir_ref word = word_by_bit(b, words, selector, 4);
    ir_ref byte = int_shift(b, IR_OP_SHR, word, ir_binary_u32(b, IR_OP_SHL, selector, 3));
    ir_ref names_byte = ir_binary_u32(b, IR_OP_ULT, selector, PERMUTE_SIGNS);
    if (names_byte == IR_TRUE)
        return byte;

    word = word_by_bit(b, words, selector, 2);
    ir_ref sign_bit = ir_binary_u32(b, IR_OP_OR, ir_binary_u32(b, IR_OP_SHL, selector, 4), 15);
    ir_ref sign = int_field(b, IR_OP_SBFE, word, sign_bit, ir_u32(b, 1));
    ir_ref is_zero = ir_binary_u32(b, IR_OP_IEQ, selector, PERMUTE_ZERO);
    ir_ref fill = ir_select(b, is_zero, IR_ZERO, ir_u32(b, UINT32_MAX));
    ir_ref names_sign = ir_binary_u32(b, IR_OP_ULT, selector, PERMUTE_ZERO);
    return ir_select(b, names_byte, byte, ir_select(b, names_sign, sign, fill));
}

/* Whether the junk above one selected byte is the byte that the next selector asks for. */
static bool continues_run(const ir_builder *b, ir_ref previous, ir_ref next)
{
    uint32_t first;
    uint32_t second;
    if (!ir_match_u32(b, previous, &first) || !ir_match_u32(b, next, &second))
        return false;
    return first < PERMUTE_SIGNS ? second == first + 1 && second % 4 != 0 : second == first;
}

static ir_ref permute_bytes(ir_builder *b, word_pair words, ir_ref selectors)
{
    ir_ref result = IR_NONE;
    ir_ref previous = IR_NONE;
    for (uint32_t first = 0; first < 32; first += 8) {
        ir_ref selector = ir_field(b, IR_OP_UBFE, selectors, first, 8);
        if (first == 0)
            result = selected_byte(b, words, selector);
        else if (!continues_run(b, previous, selector))
            result =
                ir_insert_field(b, result, selected_byte(b, words, selector), first, 32 - first);
        previous = selector;
    }
    return result;
}

/* x + y is 2 (x & y) + (x ^ y), so no carry crosses into the next byte. */
static ir_ref average_bytes(ir_builder *b, ir_ref x, ir_ref y, ir_ref rounding)
{
    ir_ref differing = ir_xor(b, x, y);
    ir_ref halved = int_mask(b, ir_binary_u32(b, IR_OP_SHR, differing, 1), 0x7f7f7f7f);
    ir_ref rounded_down = ir_add(b, ir_and(b, x, y), halved);
    return ir_add(b, rounded_down, int_mask(b, ir_and(b, differing, rounding), 0x01010101));
}

ir_ref vector_differences(ir_builder *b, ir_ref x, ir_ref y, uint32_t field_bits, bool masked)
{
    ir_ref sum = IR_ZERO;
    for (uint32_t first = 0; first < 32; first += field_bits) {
        ir_ref value = ir_field(b, IR_OP_UBFE, x, first, field_bits);
        ir_ref reference = ir_field(b, IR_OP_UBFE, y, first, field_bits);
        ir_ref larger = ir_binary(b, IR_OP_UMAX, value, reference);
        ir_ref distance = ir_sub(b, larger, ir_binary(b, IR_OP_UMIN, value, reference));
        if (masked)
            distance = ir_select(b, int_is_zero(b, reference), IR_ZERO, distance);
        sum = ir_add(b, sum, distance);
    }
    return sum;
}

static ir_ref saturate_to_bytes(ir_builder *b, ir_ref halves)
{
    ir_ref low = int_clamp(b, ir_field(b, IR_OP_SBFE, halves, 0, 16), 0, UINT8_MAX);
    ir_ref high = int_clamp(b, ir_field(b, IR_OP_SBFE, halves, 16, 16), 0, UINT8_MAX);
    return ir_insert_field(b, low, high, 8, 8);
}

static ir_ref saturate_to_halves(vector_op *v, bool is_signed)
{
    ir_ref halves[2];
    for (unsigned i = 0; i < 2; i++)
        halves[i] = is_signed ? int_clamp(v->b, v->src[i], INT16_MIN, INT16_MAX)
                              : ir_binary_u32(v->b, IR_OP_UMIN, v->src[i], UINT16_MAX);
    return ir_insert_field(v->b, halves[0], halves[1], 16, 16);
}

ir_ref vector_bits(vector_op *v)
{
    ir_builder *b = v->b;
    ir_ref x = v->src[0];
    ir_ref y = v->src[1];
    ir_ref z = v->src[2];
    switch (v->inst->op) {
    case GCN_OP_V_BFE_U32: return int_field(b, IR_OP_UBFE, x, y, int_mask(b, z, 31));
    case GCN_OP_V_BFE_I32: return int_field(b, IR_OP_SBFE, x, y, int_mask(b, z, 31));
    case GCN_OP_V_BFI_B32: return blend(b, x, y, z);
    case GCN_OP_V_BFM_B32: return int_bit_mask(b, x, y);
    case GCN_OP_V_BFREV_B32: return ir_unary(b, IR_OP_BIT_REVERSE, x);
    case GCN_OP_V_BCNT_U32_B32: return ir_add(b, ir_unary(b, IR_OP_BIT_COUNT, x), y);
    case GCN_OP_V_MBCNT_LO_U32_B32: return vector_count_lanes_below(v, false);
    case GCN_OP_V_MBCNT_HI_U32_B32: return vector_count_lanes_below(v, true);
    case GCN_OP_V_FFBL_B32: return ir_unary(b, IR_OP_FIND_LSB, x);
    case GCN_OP_V_FFBH_U32: return int_find_from_top(b, IR_OP_FIND_UMSB, x);
    case GCN_OP_V_FFBH_I32: return int_find_from_top(b, IR_OP_FIND_SMSB, x);
    case GCN_OP_V_ALIGNBIT_B32: return int_window(b, (word_pair){y, x}, z);
    case GCN_OP_V_ALIGNBYTE_B32:
        return int_window(b, (word_pair){y, x}, ir_binary_u32(b, IR_OP_SHL, z, 3));
    case GCN_OP_V_PERM_B32: return permute_bytes(b, (word_pair){y, x}, z);
    case GCN_OP_V_LERP_U8: return average_bytes(b, x, y, z);

    case GCN_OP_V_SAD_U8: return vector_add(v, vector_differences(b, x, y, 8, false), z);
    case GCN_OP_V_MSAD_U8: return vector_add(v, vector_differences(b, x, y, 8, true), z);
    case GCN_OP_V_SAD_U16: return vector_add(v, vector_differences(b, x, y, 16, false), z);
    case GCN_OP_V_SAD_U32: return vector_add(v, vector_differences(b, x, y, 32, false), z);
    case GCN_OP_V_SAD_HI_U8: {
        ir_ref sum = vector_differences(b, x, y, 8, false);
        return vector_add(v, ir_binary_u32(b, IR_OP_SHL, sum, 16), z);
    }

    case GCN_OP_V_SAT_PK_U8_I16: return saturate_to_bytes(b, x);
    case GCN_OP_V_CVT_PK_U16_U32: return saturate_to_halves(v, false);
    case GCN_OP_V_CVT_PK_I16_I32: return saturate_to_halves(v, true);
    default: lift_refuse(v->l, "this integer instruction is not supported");
    }
}
