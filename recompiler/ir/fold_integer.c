/* Rules for operations on b32 integers. */
#include "recompiler/ir/fold.h"
#include "recompiler/support/bits.h"

/* Whether `inst` is something op a constant. */
static bool has_constant(const ir_builder *b, const ir_inst *inst, ir_op op, uint32_t *constant)
{
    return inst->op == op && ir_match_u32(b, inst->arg[1], constant);
}

static uint32_t possible_bits(const ir_inst *x)
{
    return fill_below(x->max) & ~low_bits(x->low_zeros);
}

static ir_ref fold_shift(ir_builder *b, ir_op op, ir_ref value, uint32_t count)
{
    const ir_inst *x = ir_at(b->fn, value);
    uint32_t inner = 0;
    if (count == 0 || count > 31)
        return value;
    if (op == IR_OP_SAR)
        return x->max <= INT32_MAX ? ir_binary_u32(b, IR_OP_SHR, value, count) : IR_NONE;
    if (has_constant(b, x, op, &inner))
        return inner + count > 31 ? IR_ZERO : ir_binary_u32(b, op, x->arg[0], inner + count);

    if (op == IR_OP_SHR && x->op == IR_OP_UMUL_HIGH)
        return ir_fold_scaled_product(b, x, count);

    /* Byte offsets are shifted up by the guest, and down again to index words. */
    if (op == IR_OP_SHR && has_constant(b, x, IR_OP_SHL, &inner) && inner < 32 &&
        (uint64_t)ir_at(b->fn, x->arg[0])->max << inner <= UINT32_MAX) {
        return inner >= count ? ir_binary_u32(b, IR_OP_SHL, x->arg[0], inner - count)
                              : ir_binary_u32(b, IR_OP_SHR, x->arg[0], count - inner);
    }
    return IR_NONE;
}

static ir_ref fold_equals_constant(ir_builder *b, const ir_inst *x, uint32_t constant)
{
    uint32_t if_true = 0;
    uint32_t if_false = 0;
    if (constant > x->max || (constant & low_bits(x->low_zeros)))
        return IR_FALSE;
    /* A boolean that the guest kept as a number. */
    if (x->op == IR_OP_SELECT && ir_match_u32(b, x->arg[1], &if_true) &&
        ir_match_u32(b, x->arg[2], &if_false)) {
        return ir_select(b, x->arg[0], if_true == constant ? IR_TRUE : IR_FALSE,
                         if_false == constant ? IR_TRUE : IR_FALSE);
    }
    return IR_NONE;
}

static ir_ref fold_and_constant(ir_builder *b, ir_ref value, uint32_t mask)
{
    const ir_inst *x = ir_at(b->fn, value);
    uint32_t inner = 0;
    if (!(possible_bits(x) & ~mask))
        return value;
    if (has_constant(b, x, IR_OP_AND, &inner))
        return ir_binary_u32(b, IR_OP_AND, x->arg[0], inner & mask);
    if (has_constant(b, x, IR_OP_IADD, &inner) &&
        mask <= low_bits(ir_at(b->fn, x->arg[0])->low_zeros))
        return ir_u32(b, inner & mask);
    /* One half of a word that was put together from two. */
    for (uint32_t i = 0; x->op == IR_OP_OR && i < 2; i++)
        if (!(possible_bits(ir_at(b->fn, x->arg[i])) & mask))
            return ir_binary_u32(b, IR_OP_AND, x->arg[1 - i], mask);
    return IR_NONE;
}

NOT_INLINED static ir_ref fold_with_constant(ir_builder *b, const ir_inst *inst, uint32_t constant)
{
    ir_ref value = inst->arg[0];
    const ir_inst *x = ir_at(b->fn, value);
    uint32_t inner = 0;
    switch (inst->op) {
    case IR_OP_IADD:
        if (has_constant(b, x, IR_OP_IADD, &inner))
            return ir_binary_u32(b, IR_OP_IADD, x->arg[0], inner + constant);
        return constant ? IR_NONE : value;
    case IR_OP_ISUB: return ir_binary_u32(b, IR_OP_IADD, value, 0 - constant);
    case IR_OP_IMUL:
        return is_power_of_two(constant)
                   ? ir_binary_u32(b, IR_OP_SHL, value, trailing_zeros(constant))
                   : IR_NONE;
    case IR_OP_UDIV:
        return is_power_of_two(constant)
                   ? ir_binary_u32(b, IR_OP_SHR, value, trailing_zeros(constant))
                   : IR_NONE;
    case IR_OP_UMOD:
        if (x->max < constant)
            return value;
        return is_power_of_two(constant) ? ir_binary_u32(b, IR_OP_AND, value, constant - 1)
                                         : IR_NONE;
    case IR_OP_AND: return fold_and_constant(b, value, constant);
    case IR_OP_OR: return !constant ? value : constant == UINT32_MAX ? inst->arg[1] : IR_NONE;
    case IR_OP_XOR: return !constant ? value : constant == UINT32_MAX ? ir_not(b, value) : IR_NONE;
    case IR_OP_SHL:
    case IR_OP_SHR:
    case IR_OP_SAR: return fold_shift(b, (ir_op)inst->op, value, constant);
    case IR_OP_UMIN: return x->max <= constant ? value : IR_NONE;
    case IR_OP_UMAX: return !constant ? value : x->max <= constant ? inst->arg[1] : IR_NONE;
    case IR_OP_IEQ: return fold_equals_constant(b, x, constant);
    case IR_OP_ULT:
        if (constant == 1)
            return ir_binary(b, IR_OP_IEQ, value, IR_ZERO);
        return x->max < constant ? IR_TRUE : !constant ? IR_FALSE : IR_NONE;
    default: return IR_NONE;
    }
}

static ir_ref fold_with_itself(const ir_inst *inst)
{
    switch (inst->op) {
    case IR_OP_AND:
    case IR_OP_OR:
    case IR_OP_UMIN:
    case IR_OP_UMAX:
    case IR_OP_SMIN:
    case IR_OP_SMAX: return inst->arg[0];
    case IR_OP_XOR:
    case IR_OP_ISUB: return IR_ZERO;
    case IR_OP_IEQ: return IR_TRUE;
    case IR_OP_ULT:
    case IR_OP_SLT: return IR_FALSE;
    default: return IR_NONE;
    }
}

NOT_INLINED static ir_ref fold_field(ir_builder *b, const ir_inst *inst)
{
    uint32_t first = 0;
    uint32_t count = 0;
    if (!ir_match_u32(b, inst->arg[1], &first) || !ir_match_u32(b, inst->arg[2], &count) ||
        first > 31 || count > 32 - first)
        return IR_NONE;
    if (!count)
        return IR_ZERO;
    ir_ref value = inst->arg[0];
    uint32_t above = ir_at(b->fn, value)->max >> first;
    if (inst->op == IR_OP_UBFE ? above <= low_bits(count) : above <= low_bits(count - 1))
        return ir_binary(b, IR_OP_SHR, value, inst->arg[1]);
    if (inst->op == IR_OP_SBFE)
        return first + count == 32 ? ir_binary(b, IR_OP_SAR, value, inst->arg[1]) : IR_NONE;
    return first ? IR_NONE : ir_binary_u32(b, IR_OP_AND, value, low_bits(count));
}

/* (a + b) - a, and the same with constants added: offsets from a base that we bind. */
NOT_INLINED static ir_ref fold_difference(ir_builder *b, const ir_inst *sum, ir_ref term)
{
    if (sum->op != IR_OP_IADD)
        return IR_NONE;
    for (uint32_t i = 0; i < 2; i++) {
        const ir_inst *inner = ir_at(b->fn, sum->arg[i]);
        if (sum->arg[i] == term)
            return sum->arg[1 - i];
        if (inner->op == IR_OP_IADD && inner->arg[0] == term && ir_is_const(b->fn, inner->arg[1]))
            return ir_add(b, sum->arg[1 - i], inner->arg[1]);
    }
    return IR_NONE;
}

/* Compilers multiply by a constant with shifts: x + (x << i), or (x << i) + (x << j). */
static ir_ref fold_shifted_sum(ir_builder *b, ir_ref first, const ir_inst *second)
{
    const ir_inst *x = ir_at(b->fn, first);
    ir_ref value = second->arg[0];
    uint32_t counts[2] = {0};
    bool matches =
        (first == value || (x->arg[0] == value && has_constant(b, x, IR_OP_SHL, &counts[0]))) &&
        ir_match_u32(b, second->arg[1], &counts[1]);
    uint32_t factor = (1u << counts[0] % 32) + (1u << counts[1] % 32);
    return matches ? ir_binary_u32(b, IR_OP_IMUL, value, factor) : IR_NONE;
}

static ir_ref fold_swap(ir_ref x, const ir_inst *y)
{
    return y->arg[0] == x ? y->arg[1] : y->arg[1] == x ? y->arg[0] : IR_NONE;
}

ir_ref ir_fold_integer(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *x = ir_at(b->fn, inst->arg[0]);
    const ir_inst *y = ir_at(b->fn, inst->arg[1]);
    if (x->type != IR_B32)
        return IR_NONE;
    bool may_trace = x->op == IR_OP_BFI || (inst->op == IR_OP_SBFE && x->op == IR_OP_AND);
    ir_ref traced = may_trace ? ir_fold_field(b, inst) : IR_NONE;
    if (traced)
        return traced;
    if (inst->op == IR_OP_UBFE || inst->op == IR_OP_SBFE)
        return fold_field(b, inst);
    if (y->op == IR_OP_CONST)
        return fold_with_constant(b, inst, y->arg[0]);
    if (x == y)
        return fold_with_itself(inst);
    if (inst->op == IR_OP_IADD)
        return y->op == IR_OP_SHL ? fold_shifted_sum(b, inst->arg[0], y) : IR_NONE;
    if (inst->op == IR_OP_ISUB) {
        ir_ref rest = b->fn->may_have[IR_OP_UDIV] ? ir_fold_remainder(b, inst) : IR_NONE;
        return rest ? rest : fold_difference(b, x, inst->arg[1]);
    }
    /* Compilers swap two registers with three of these. The later operand is the second. */
    if (inst->op == IR_OP_XOR && y->op == IR_OP_XOR)
        return fold_swap(inst->arg[0], y);
    if (inst->op == IR_OP_ULT && x->op == IR_OP_CONST) {
        if (y->max <= x->arg[0])
            return IR_FALSE;
        if (!x->arg[0])
            return ir_not(b, ir_binary(b, IR_OP_IEQ, inst->arg[1], IR_ZERO));
    }
    return IR_NONE;
}
