/* Integer formulas that scalar and vector instructions share. 64-bit values stay in two words, so
 * that the passes see masks, pointers and dead high halves, and the host needs no Int64. */
#ifndef GCNSPV_LIFT_INTEGERS_H
#define GCNSPV_LIFT_INTEGERS_H

#include "recompiler/lift/lifter.h"

typedef struct word_pair {
    ir_ref low;
    ir_ref high;
} word_pair;

/* Reads an operand of any 64-bit type, and widens a literal as that type does. */
word_pair int_read_pair(lifter *l, gcn_operand operand, gcn_type type);
void int_write_pair(lifter *l, gcn_operand operand, word_pair value);

/* x + y + carry for IADD, and x - y - carry for ISUB. `carry` is a boolean, in and out, and
 * comes out deferred. */
ir_ref int_with_carry(lifter *l, ir_op op, ir_ref x, ir_ref y, lift_def *carry);
word_pair int_add_pairs(lifter *l, word_pair x, word_pair y, lift_def *carry);

/* Whether `result`, the IADD or ISUB of x and y, overflowed as a signed number. Deferred. */
lift_def int_overflowed(lifter *l, ir_op op, ir_ref x, ir_ref y, ir_ref result);

word_pair int_widen(ir_builder *b, ir_ref x, bool is_signed);
word_pair int_full_product(ir_builder *b, ir_ref x, ir_ref y, bool is_signed);

/* The signed limit on the side of x's sign. */
ir_ref int_limit_like(ir_builder *b, ir_ref x);
ir_ref int_clamp(ir_builder *b, ir_ref x, int32_t low, int32_t high);

/* SHL, SHR or SAR, by the count's low five or six bits. */
ir_ref int_shift(ir_builder *b, ir_op op, ir_ref x, ir_ref count);
word_pair int_shift_pair(ir_builder *b, ir_op op, word_pair x, ir_ref count);

/* The 32 bits from the one that the low five bits of `first` name. */
ir_ref int_window(ir_builder *b, word_pair x, ir_ref first);

/* UBFE or SBFE from the bit that the low five bits of `first` name. `count` is at most 32, and the
 * field may reach past bit 31. */
ir_ref int_field(ir_builder *b, ir_op op, ir_ref x, ir_ref first, ir_ref count);

/* `count` ones from bit `first`, each taken modulo 32. */
ir_ref int_bit_mask(ir_builder *b, ir_ref count, ir_ref first);

/* What FIND_UMSB or FIND_SMSB finds, counted from bit 31, or -1. */
ir_ref int_find_from_top(ir_builder *b, ir_op op, ir_ref x);

/* `type` says whether the operands are signed. Equality of pairs is spelled with XOR and OR, which
 * is how mask recovery knows a comparison of lane masks. */
ir_ref int_compare(ir_builder *b, gcn_condition condition, gcn_type type, ir_ref x, ir_ref y);
ir_ref int_compare_pairs(ir_builder *b, gcn_condition condition, gcn_type type, word_pair x,
                         word_pair y);

static inline bool int_is_signed(gcn_type type)
{
    return type == GCN_TYPE_I32 || type == GCN_TYPE_I16 || type == GCN_TYPE_PK_I16 ||
           type == GCN_TYPE_I64;
}

static inline ir_op int_field_op(bool is_signed)
{
    return is_signed ? IR_OP_SBFE : IR_OP_UBFE;
}

static inline ir_ref int_is_zero(ir_builder *b, ir_ref x)
{
    return ir_binary(b, IR_OP_IEQ, x, IR_ZERO);
}

static inline ir_ref int_is_nonzero(ir_builder *b, ir_ref x)
{
    return ir_not(b, int_is_zero(b, x));
}

static inline ir_ref int_is_negative(ir_builder *b, ir_ref x)
{
    return ir_binary(b, IR_OP_SLT, x, IR_ZERO);
}

static inline ir_ref int_mask(ir_builder *b, ir_ref x, uint32_t mask)
{
    return ir_binary_u32(b, IR_OP_AND, x, mask);
}

static inline ir_ref int_subtract_from(ir_builder *b, uint32_t minuend, ir_ref x)
{
    return ir_sub(b, ir_u32(b, minuend), x);
}

static inline ir_ref int_constant_if(ir_builder *b, ir_ref condition, uint32_t constant,
                                     ir_ref otherwise)
{
    return ir_select(b, condition, ir_u32(b, constant), otherwise);
}

#endif
