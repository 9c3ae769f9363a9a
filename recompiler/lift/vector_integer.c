/* Vector integer arithmetic with 16-bit and 32-bit results. */
#include "recompiler/lift/vector_alu.h"

static bool is_signed(const vector_op *v)
{
    return int_is_signed((gcn_type)v->info->dst);
}

static bool is_short(const vector_op *v)
{
    return v->info->dst <= GCN_TYPE_U16 || v->info->dst == GCN_TYPE_PK_I16 ||
           v->info->dst == GCN_TYPE_PK_U16;
}

/* The operation on extended 16-bit sources didn't overflow 32 bits. */
static ir_ref saturate_short(vector_op *v, ir_op op, ir_ref x)
{
    if (is_signed(v))
        return int_clamp(v->b, x, INT16_MIN, INT16_MAX);
    return op == IR_OP_ISUB ? ir_binary(v->b, IR_OP_SMAX, x, IR_ZERO)
                            : ir_binary_u32(v->b, IR_OP_UMIN, x, UINT16_MAX);
}

static ir_ref saturate_carry(vector_op *v, ir_op op, lift_def carry, ir_ref result)
{
    return int_constant_if(v->b, lift_force(v->l, carry), op == IR_OP_IADD ? UINT32_MAX : 0,
                           result);
}

static ir_ref add_or_subtract(vector_op *v, ir_op op, ir_ref x, ir_ref y)
{
    ir_builder *b = v->b;
    ir_ref result = ir_binary(b, op, x, y);
    if (!vector_saturates(v))
        return result;
    if (is_short(v))
        return saturate_short(v, op, result);
    if (is_signed(v)) {
        ir_ref overflowed = lift_force(v->l, int_overflowed(v->l, op, x, y, result));
        return ir_select(b, overflowed, int_limit_like(b, x), result);
    }
    lift_def carry = IR_FALSE;
    result = int_with_carry(v->l, op, x, y, &carry);
    return saturate_carry(v, op, carry, result);
}

ir_ref vector_add(vector_op *v, ir_ref x, ir_ref y)
{
    return add_or_subtract(v, IR_OP_IADD, x, y);
}

static ir_ref with_carry(vector_op *v, ir_op op, ir_ref x, ir_ref y)
{
    v->carry = v->src[2] != IR_NONE ? v->src[2] : IR_FALSE;
    ir_ref result = int_with_carry(v->l, op, x, y, &v->carry);
    return vector_saturates(v) ? saturate_carry(v, op, v->carry, result) : result;
}

ir_ref vector_narrow(vector_op *v, word_pair sum)
{
    ir_builder *b = v->b;
    ir_ref fits = ir_binary(b, IR_OP_IEQ, sum.high, int_widen(b, sum.low, is_signed(v)).high);
    ir_ref limit = is_signed(v) ? int_limit_like(b, sum.high) : ir_u32(b, UINT32_MAX);
    return ir_select(b, fits, sum.low, limit);
}

/* Adds the third source, if there is one. */
static ir_ref multiply(vector_op *v, ir_ref x, ir_ref y)
{
    ir_builder *b = v->b;
    ir_ref addend = v->src[2] != IR_NONE ? v->src[2] : IR_ZERO;
    if (v->src[2] == IR_NONE && !vector_saturates(v))
        return ir_binary(b, IR_OP_IMUL, x, y);
    if (!vector_saturates(v) || is_short(v))
        return vector_add(v, ir_binary(b, IR_OP_IMUL, x, y), addend);
    lift_def carry;
    word_pair product = int_full_product(b, x, y, is_signed(v));
    return vector_narrow(v,
                         int_add_pairs(v->l, product, int_widen(b, addend, is_signed(v)), &carry));
}

static ir_ref multiply_high(vector_op *v, ir_ref x, ir_ref y)
{
    return ir_binary(v->b, is_signed(v) ? IR_OP_SMUL_HIGH : IR_OP_UMUL_HIGH, x, y);
}

static ir_ref low_24_bits(vector_op *v, ir_ref x)
{
    if (ir_at(v->b->fn, x)->max < 1u << 23)
        return x;
    return is_signed(v) ? ir_field(v->b, IR_OP_SBFE, x, 0, 24) : int_mask(v->b, x, 0xffffff);
}

static ir_ref of_24_bits(vector_op *v, ir_ref (*operation)(vector_op *, ir_ref, ir_ref))
{
    ir_ref x = low_24_bits(v, v->src[0]);
    return operation(v, x, low_24_bits(v, v->src[1]));
}

static ir_op minimum_op(const vector_op *v)
{
    return is_signed(v) ? IR_OP_SMIN : IR_OP_UMIN;
}

static ir_op maximum_op(const vector_op *v)
{
    return is_signed(v) ? IR_OP_SMAX : IR_OP_UMAX;
}

/* Of two sources or three. */
static ir_ref reduce(vector_op *v, ir_op op)
{
    ir_ref result = ir_binary(v->b, op, v->src[0], v->src[1]);
    return v->src[2] != IR_NONE ? ir_binary(v->b, op, result, v->src[2]) : result;
}

/* Clamps one source between the others, so that constant bounds fold. */
static ir_ref median(vector_op *v)
{
    ir_builder *b = v->b;
    unsigned clamped = 0;
    while (clamped < 2 && ir_is_const(b->fn, v->src[clamped]))
        clamped++;
    ir_ref first = v->src[(clamped + 1) % 3];
    ir_ref second = v->src[(clamped + 2) % 3];
    ir_ref low = ir_binary(b, minimum_op(v), first, second);
    ir_ref high = ir_binary(b, maximum_op(v), first, second);
    return ir_binary(b, minimum_op(v), ir_binary(b, maximum_op(v), v->src[clamped], low), high);
}

static ir_ref shift_short(vector_op *v, ir_op op)
{
    return ir_binary(v->b, op, v->src[1], int_mask(v->b, v->src[0], 15));
}

static ir_ref swap(vector_op *v)
{
    lift_write(v->l, v->inst->src[0], lift_read(v->l, v->inst->dst));
    return v->src[0];
}

ir_ref vector_integer(vector_op *v)
{
    ir_builder *b = v->b;
    ir_ref x = v->src[0];
    ir_ref y = v->src[1];
    ir_ref z = v->src[2];
    switch (v->inst->op) {
    case GCN_OP_V_MOV_B32: return x;
    case GCN_OP_V_SWAP_B32: return swap(v);
    case GCN_OP_V_CNDMASK_B32: return ir_select(b, z, y, x);

    case GCN_OP_V_ADD_NC_U32:
    case GCN_OP_V_ADD_NC_I32:
    case GCN_OP_V_ADD_NC_U16:
    case GCN_OP_V_ADD_NC_I16:
    case GCN_OP_V_PK_ADD_U16:
    case GCN_OP_V_PK_ADD_I16: return vector_add(v, x, y);
    case GCN_OP_V_SUB_NC_U32:
    case GCN_OP_V_SUB_NC_I32:
    case GCN_OP_V_SUB_NC_U16:
    case GCN_OP_V_SUB_NC_I16:
    case GCN_OP_V_PK_SUB_U16:
    case GCN_OP_V_PK_SUB_I16: return add_or_subtract(v, IR_OP_ISUB, x, y);
    case GCN_OP_V_SUBREV_NC_U32: return add_or_subtract(v, IR_OP_ISUB, y, x);
    case GCN_OP_V_ADD_CO_U32:
    case GCN_OP_V_ADD_CO_CI_U32: return with_carry(v, IR_OP_IADD, x, y);
    case GCN_OP_V_SUB_CO_U32:
    case GCN_OP_V_SUB_CO_CI_U32: return with_carry(v, IR_OP_ISUB, x, y);
    case GCN_OP_V_SUBREV_CO_U32:
    case GCN_OP_V_SUBREV_CO_CI_U32: return with_carry(v, IR_OP_ISUB, y, x);
    case GCN_OP_V_ADD3_U32: return reduce(v, IR_OP_IADD);
    case GCN_OP_V_XAD_U32: return ir_add(b, ir_xor(b, x, y), z);
    case GCN_OP_V_LSHL_ADD_U32: return ir_add(b, int_shift(b, IR_OP_SHL, x, y), z);
    case GCN_OP_V_ADD_LSHL_U32: return int_shift(b, IR_OP_SHL, ir_add(b, x, y), z);

    case GCN_OP_V_MUL_LO_U32:
    case GCN_OP_V_MUL_LO_I32: return ir_binary(b, IR_OP_IMUL, x, y);
    case GCN_OP_V_MUL_HI_U32:
    case GCN_OP_V_MUL_HI_I32: return multiply_high(v, x, y);
    case GCN_OP_V_MUL_U32_U24:
    case GCN_OP_V_MUL_I32_I24:
    case GCN_OP_V_MAD_U32_U24:
    case GCN_OP_V_MAD_I32_I24: return of_24_bits(v, multiply);
    case GCN_OP_V_MUL_HI_U32_U24:
    case GCN_OP_V_MUL_HI_I32_I24: return of_24_bits(v, multiply_high);
    case GCN_OP_V_MUL_LO_U16:
    case GCN_OP_V_MAD_U16:
    case GCN_OP_V_MAD_I16:
    case GCN_OP_V_MAD_U32_U16:
    case GCN_OP_V_MAD_I32_I16:
    case GCN_OP_V_PK_MUL_LO_U16:
    case GCN_OP_V_PK_MAD_U16:
    case GCN_OP_V_PK_MAD_I16: return multiply(v, x, y);

    case GCN_OP_V_MIN_U32:
    case GCN_OP_V_MIN_I32:
    case GCN_OP_V_MIN_U16:
    case GCN_OP_V_MIN_I16:
    case GCN_OP_V_MIN3_U32:
    case GCN_OP_V_MIN3_I32:
    case GCN_OP_V_MIN3_U16:
    case GCN_OP_V_MIN3_I16:
    case GCN_OP_V_PK_MIN_U16:
    case GCN_OP_V_PK_MIN_I16: return reduce(v, minimum_op(v));
    case GCN_OP_V_MAX_U32:
    case GCN_OP_V_MAX_I32:
    case GCN_OP_V_MAX_U16:
    case GCN_OP_V_MAX_I16:
    case GCN_OP_V_MAX3_U32:
    case GCN_OP_V_MAX3_I32:
    case GCN_OP_V_MAX3_U16:
    case GCN_OP_V_MAX3_I16:
    case GCN_OP_V_PK_MAX_U16:
    case GCN_OP_V_PK_MAX_I16: return reduce(v, maximum_op(v));
    case GCN_OP_V_MED3_U32:
    case GCN_OP_V_MED3_I32:
    case GCN_OP_V_MED3_U16:
    case GCN_OP_V_MED3_I16: return median(v);

    case GCN_OP_V_NOT_B32: return ir_not(b, x);
    case GCN_OP_V_AND_B32: return ir_and(b, x, y);
    case GCN_OP_V_OR_B32:
    case GCN_OP_V_OR3_B32: return reduce(v, IR_OP_OR);
    case GCN_OP_V_XOR_B32:
    case GCN_OP_V_XOR3_B32: return reduce(v, IR_OP_XOR);
    case GCN_OP_V_XNOR_B32: return ir_not(b, ir_xor(b, x, y));
    case GCN_OP_V_AND_OR_B32: return ir_or(b, ir_and(b, x, y), z);
    case GCN_OP_V_LSHL_OR_B32: return ir_or(b, int_shift(b, IR_OP_SHL, x, y), z);

    case GCN_OP_V_LSHL_B32: return int_shift(b, IR_OP_SHL, x, y);
    case GCN_OP_V_LSHR_B32: return int_shift(b, IR_OP_SHR, x, y);
    case GCN_OP_V_ASHR_I32: return int_shift(b, IR_OP_SAR, x, y);
    case GCN_OP_V_LSHLREV_B32: return int_shift(b, IR_OP_SHL, y, x);
    case GCN_OP_V_LSHRREV_B32: return int_shift(b, IR_OP_SHR, y, x);
    case GCN_OP_V_ASHRREV_I32: return int_shift(b, IR_OP_SAR, y, x);
    case GCN_OP_V_LSHLREV_B16:
    case GCN_OP_V_PK_LSHLREV_B16: return shift_short(v, IR_OP_SHL);
    case GCN_OP_V_LSHRREV_B16:
    case GCN_OP_V_PK_LSHRREV_B16: return shift_short(v, IR_OP_SHR);
    case GCN_OP_V_ASHRREV_I16:
    case GCN_OP_V_PK_ASHRREV_I16: return shift_short(v, IR_OP_SAR);
    default: return vector_bits(v);
    }
}
