/* Scalar arithmetic and compares. */
#include "recompiler/lift/scalar_alu.h"

static ir_ref with_carry(lifter *l, ir_op op, ir_ref x, ir_ref y, lift_def carry)
{
    ir_ref result = int_with_carry(l, op, x, y, &carry);
    lift_set_scc(l, carry);
    return result;
}

static ir_ref with_overflow(lifter *l, ir_op op, ir_ref x, ir_ref y)
{
    ir_ref result = ir_binary(l->b, op, x, y);
    lift_set_scc(l, int_overflowed(l, op, x, y, result));
    return result;
}

/* SCC says whether the first operand won outright. */
static ir_ref choose(lifter *l, ir_op op, gcn_condition wins, ir_ref x, ir_ref y)
{
    gcn_type type = (gcn_type)gcn_info((gcn_op)l->inst->op)->dst;
    lift_set_scc(l, int_compare(l->b, wins, type, x, y));
    return ir_binary(l->b, op, x, y);
}

static ir_ref absolute(lifter *l, ir_ref x)
{
    return scalar_tested(l, ir_binary(l->b, IR_OP_SMAX, x, ir_sub(l->b, IR_ZERO, x)));
}

/* The bits that are shifted out count as a carry too. */
static ir_ref shift_and_add(lifter *l, ir_ref x, uint32_t shift, ir_ref y)
{
    ir_builder *b = l->b;
    lift_def carry = IR_FALSE;
    ir_ref sum = int_with_carry(l, IR_OP_IADD, ir_binary_u32(b, IR_OP_SHL, x, shift), y, &carry);
    ir_ref lost = ir_binary(b, IR_OP_ULT, ir_u32(b, UINT32_MAX >> shift), x);
    lift_set_scc(l, lift_defer(l, IR_OP_OR, carry, lost));
    return sum;
}

/* IR_NONE for an instruction that is not arithmetic. */
static ir_ref arithmetic(lifter *l, ir_ref x, ir_ref y)
{
    ir_builder *b = l->b;
    switch (l->inst->op) {
    case GCN_OP_S_ADD_U32: return with_carry(l, IR_OP_IADD, x, y, IR_FALSE);
    case GCN_OP_S_SUB_U32: return with_carry(l, IR_OP_ISUB, x, y, IR_FALSE);
    case GCN_OP_S_ADDC_U32: return with_carry(l, IR_OP_IADD, x, y, lift_scc(l));
    case GCN_OP_S_SUBB_U32: return with_carry(l, IR_OP_ISUB, x, y, lift_scc(l));
    case GCN_OP_S_ADD_I32:
    case GCN_OP_S_ADDK_I32: return with_overflow(l, IR_OP_IADD, x, y);
    case GCN_OP_S_SUB_I32: return with_overflow(l, IR_OP_ISUB, x, y);
    case GCN_OP_S_MIN_I32: return choose(l, IR_OP_SMIN, GCN_COND_LT, x, y);
    case GCN_OP_S_MIN_U32: return choose(l, IR_OP_UMIN, GCN_COND_LT, x, y);
    case GCN_OP_S_MAX_I32: return choose(l, IR_OP_SMAX, GCN_COND_GT, x, y);
    case GCN_OP_S_MAX_U32: return choose(l, IR_OP_UMAX, GCN_COND_GT, x, y);
    case GCN_OP_S_MUL_I32:
    case GCN_OP_S_MULK_I32: return ir_binary(b, IR_OP_IMUL, x, y);
    case GCN_OP_S_MUL_HI_U32: return ir_binary(b, IR_OP_UMUL_HIGH, x, y);
    case GCN_OP_S_MUL_HI_I32: return ir_binary(b, IR_OP_SMUL_HIGH, x, y);
    case GCN_OP_S_ABS_I32: return absolute(l, x);
    case GCN_OP_S_ABSDIFF_I32: return absolute(l, ir_sub(b, x, y));
    case GCN_OP_S_LSHL1_ADD_U32: return shift_and_add(l, x, 1, y);
    case GCN_OP_S_LSHL2_ADD_U32: return shift_and_add(l, x, 2, y);
    case GCN_OP_S_LSHL3_ADD_U32: return shift_and_add(l, x, 3, y);
    case GCN_OP_S_LSHL4_ADD_U32: return shift_and_add(l, x, 4, y);
    case GCN_OP_S_CMOVK_I32: {
        ir_ref old = lift_read(l, l->inst->dst);
        return ir_select(b, lift_scc(l), y, old);
    }
    default: return IR_NONE;
    }
}

static word_pair read_source(lifter *l, const gcn_op_info *info, unsigned i)
{
    gcn_type type = (gcn_type)info->src[i];
    if (type >= GCN_TYPE_B64)
        return int_read_pair(l, l->inst->src[i], type);
    if (type != GCN_TYPE_NONE)
        return (word_pair){lift_read(l, l->inst->src[i]), IR_ZERO};
    if (i == 0 || info->encoding != GCN_ENC_SOPK)
        return (word_pair){IR_ZERO, IR_ZERO};

    uint32_t constant = l->inst->simm16;
    if (info->src[0] != GCN_TYPE_U32)
        constant = (constant ^ 0x8000) - 0x8000;
    return (word_pair){ir_u32(l->b, constant), IR_ZERO};
}

void lift_scalar_alu(lifter *l)
{
    const gcn_inst *inst = l->inst;
    const gcn_op_info *info = gcn_info((gcn_op)inst->op);
    word_pair x = read_source(l, info, 0);
    word_pair y = read_source(l, info, 1);

    if (info->kind == GCN_KIND_COMPARE) {
        gcn_condition condition = (gcn_condition)info->condition;
        gcn_type type = (gcn_type)info->src[0];
        lift_set_scc(l, type >= GCN_TYPE_B64 ? int_compare_pairs(l->b, condition, type, x, y)
                                             : int_compare(l->b, condition, type, x.low, y.low));
        return;
    }
    word_pair result = {arithmetic(l, x.low, y.low), IR_ZERO};
    if (result.low == IR_NONE)
        result = scalar_bits(l, x, y.low);
    if (info->dst >= GCN_TYPE_B64)
        int_write_pair(l, inst->dst, result);
    else if (info->dst != GCN_TYPE_NONE)
        lift_write(l, inst->dst, result.low);
}
