/* Vector integer instructions with 64-bit and 128-bit results. */
#include "recompiler/lift/vector_alu.h"

/* In words, a count that is not known takes twice the code. */
static word_pair shift(vector_op *v, ir_op op, unsigned shifted)
{
    ir_builder *b = v->b;
    word_pair x = vector_pair(v, shifted);
    ir_ref count = v->src[1 - shifted];
    if (count == IR_ZERO) /* how compilers move 64 bits */
        return x;
    if (ir_is_const(b->fn, count))
        return int_shift_pair(b, op, x, count);
    count = int_mask(b, count, 63);
    ir_ref result = ir_binary(b, op, ir_pack(b, x.low, x.high), count);
    x.low = ir_low(b, result);
    x.high = ir_high(b, result);
    return x;
}

/* v->carry is bit 64 of the exact sum. */
static word_pair saturate(vector_op *v, word_pair sum, bool is_signed)
{
    ir_builder *b = v->b;
    ir_ref overflowed = is_signed ? ir_xor(b, v->carry, int_is_negative(b, sum.high)) : v->carry;
    ir_ref low = ir_u32(b, UINT32_MAX);
    ir_ref high = low;
    if (is_signed) {
        low = ir_select(b, v->carry, IR_ZERO, low);
        high = ir_binary_u32(b, IR_OP_XOR, low, 0x80000000);
    }
    sum.low = ir_select(b, overflowed, low, sum.low);
    sum.high = ir_select(b, overflowed, high, sum.high);
    return sum;
}

static word_pair multiply_add(vector_op *v, bool is_signed)
{
    ir_builder *b = v->b;
    word_pair product = int_full_product(b, v->src[0], v->src[1], is_signed);
    word_pair sum = int_add_pairs(v->l, product, vector_pair(v, 2), &v->carry);
    if (is_signed || vector_saturates(v))
        v->carry = lift_force(v->l, v->carry);
    if (is_signed)
        v->carry = ir_xor(b, v->carry, int_is_negative(b, ir_xor(b, product.high, v->high[2])));
    return vector_saturates(v) ? saturate(v, sum, is_signed) : sum;
}

/* Compares the four bytes from that one on with the second source. */
static ir_ref differences_at(vector_op *v, uint32_t byte, bool masked)
{
    ir_ref window = int_window(v->b, vector_pair(v, 0), ir_u32(v->b, 8 * byte));
    return vector_differences(v->b, window, v->src[1], 8, masked);
}

static word_pair four_short_differences(vector_op *v, bool masked)
{
    ir_builder *b = v->b;
    ir_ref sums[4];
    for (uint32_t i = 0; i < 4; i++) {
        ir_ref addend = ir_field(b, IR_OP_UBFE, i < 2 ? v->src[2] : v->high[2], i % 2 * 16, 16);
        sums[i] = ir_add(b, differences_at(v, i, masked), addend);
        if (vector_saturates(v))
            sums[i] = ir_binary_u32(b, IR_OP_UMIN, sums[i], UINT16_MAX);
    }
    ir_ref low = ir_insert_field(b, sums[0], sums[1], 16, 16);
    return (word_pair){low, ir_insert_field(b, sums[2], sums[3], 16, 16)};
}

static void four_word_differences(vector_op *v)
{
    gcn_operand addends = v->inst->src[2];
    if (!gcn_is_vgpr(addends))
        lift_refuse(v->l, "a 128-bit source must be in VGPRs");
    ir_ref sums[4];
    for (uint32_t i = 0; i < 4; i++) {
        ir_ref addend = lift_read(v->l, (gcn_operand)(addends + i));
        sums[i] = vector_add(v, differences_at(v, i, true), addend);
    }
    for (uint32_t i = 0; i < 4; i++)
        lift_write(v->l, (gcn_operand)(v->inst->dst + i), sums[i]);
}

static word_pair pair_result(vector_op *v)
{
    switch (v->inst->op) {
    case GCN_OP_V_LSHL_B64: return shift(v, IR_OP_SHL, 0);
    case GCN_OP_V_LSHR_B64: return shift(v, IR_OP_SHR, 0);
    case GCN_OP_V_ASHR_I64: return shift(v, IR_OP_SAR, 0);
    case GCN_OP_V_LSHLREV_B64: return shift(v, IR_OP_SHL, 1);
    case GCN_OP_V_LSHRREV_B64: return shift(v, IR_OP_SHR, 1);
    case GCN_OP_V_ASHRREV_I64: return shift(v, IR_OP_SAR, 1);
    case GCN_OP_V_MAD_U64_U32: return multiply_add(v, false);
    case GCN_OP_V_MAD_I64_I32: return multiply_add(v, true);
    case GCN_OP_V_QSAD_PK_U16_U8: return four_short_differences(v, false);
    case GCN_OP_V_MQSAD_PK_U16_U8: return four_short_differences(v, true);
    default: lift_refuse(v->l, "this 64-bit instruction is not supported");
    }
}

void vector_wide(vector_op *v)
{
    vector_read_sources(v);
    if (v->inst->op == GCN_OP_V_MQSAD_U32_U8) {
        four_word_differences(v);
        return;
    }
    int_write_pair(v->l, v->inst->dst, pair_result(v));
    if (v->carry != IR_NONE)
        vector_write_mask(v, v->carry);
}
