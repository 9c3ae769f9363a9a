/* v_trig_preop_f64: 53 digits of 2/pi, from where an angle's range reduction needs them. */
#include "recompiler/ir/soft_float.h"
#include "recompiler/lift/vector_alu.h"

/* The first 1201 bits of 2/pi. */
static const uint32_t two_over_pi[] = {
    0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab, 0xdebbc561,
    0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484,
    0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f,
    0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b,
    0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b0000};

enum { DIGITS = 53, TABLE_WORDS = COUNT_OF(two_over_pi), WINDOW_WORDS = 3 };

/* The table's 64 bits from bit `first`, which is below 4096. Each bit of the word's index moves the
 * table along, and what can no longer reach the window is dropped. */
static wide_integer read_table(ir_builder *b, ir_ref first)
{
    ir_ref words[TABLE_WORDS];
    for (uint32_t i = 0; i < TABLE_WORDS; i++)
        words[i] = ir_u32(b, two_over_pi[i]);
    for (uint32_t step = 64; step; step /= 2) {
        ir_ref stays = int_is_zero(b, int_mask(b, first, 32 * step));
        for (uint32_t i = 0; i < TABLE_WORDS && i < step - 1 + WINDOW_WORDS; i++)
            words[i] =
                ir_select(b, stays, words[i], i + step < TABLE_WORDS ? words[i + step] : IR_ZERO);
    }
    wide_integer window = {4, {IR_ZERO, words[2], words[1], words[0]}};
    window = wide_shift_left(b, window, int_mask(b, first, 31));
    return (wide_integer){2, {window.words[2], window.words[3]}};
}

ir_ref vector_two_over_pi(vector_op *v)
{
    enum { LAST_UNSHIFTED = 1077, FIRST_SCALED = 1968, SCALE = 128 };
    ir_builder *b = v->b;
    ir_ref exponent = float_exponent_field(b, v->src[0]);
    ir_ref first = ir_binary_u32(b, IR_OP_UMAX, exponent, LAST_UNSHIFTED);
    first = ir_binary_u32(b, IR_OP_ISUB, first, LAST_UNSHIFTED);
    first = ir_add(b, first, ir_binary_u32(b, IR_OP_IMUL, int_mask(b, v->src[1], 31), DIGITS));
    ir_ref is_scaled = ir_not(b, ir_binary_u32(b, IR_OP_ULT, exponent, FIRST_SCALED));

    soft_number n = {IR_FALSE, IR_FALSE, IR_FALSE, .digits = read_table(b, first)};
    n.digits.words[0] = int_mask(b, n.digits.words[0], UINT32_MAX << (64 - DIGITS));
    n.exponent = ir_not(b, first);
    n.exponent = ir_add(b, n.exponent, int_constant_if(b, is_scaled, SCALE, IR_ZERO));
    soft_unit u = {b, ir_u32(b, SOFT_ROUND_TO_ZERO), false,
                   !v->l->shader->keeps_output_denormals[1]};
    return soft_round(&u, n, SOFT_DOUBLE);
}
