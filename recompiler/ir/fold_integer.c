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

static ALWAYS_INLINED ir_ref fold_shift(ir_builder *b, ir_op op, ir_ref value, uint32_t count)
{
    const ir_inst *x = ir_at(b->fn, value);
    uint32_t inner = 0;
    if (count == 0 || count > 31)
        return value;
    if (op == IR_OP_SAR && has_constant(b, x, op, &inner) && inner < 32)
        return ir_binary_u32(b, op, x->arg[0], min_u32(inner + count, 31));
    if (op == IR_OP_SAR)
        return x->max <= INT32_MAX ? ir_binary_u32(b, IR_OP_SHR, value, count) : IR_NONE;
    if (has_constant(b, x, op, &inner))
        return inner + count > 31 ? IR_ZERO : ir_binary_u32(b, op, x->arg[0], inner + count);

    if (op == IR_OP_SHR && x->op == IR_OP_UMUL_HIGH)
        return ir_fold_scaled_product(b, x, count);

    /* LLVM masks an index after it has scaled it. */
    uint32_t mask = 0;
    if (op == IR_OP_SHR && has_constant(b, x, IR_OP_AND, &mask) &&
        has_constant(b, ir_at(b->fn, x->arg[0]), IR_OP_SHL, &inner) && inner == count)
        return ir_binary_u32(b, IR_OP_AND, ir_at(b->fn, x->arg[0])->arg[0], mask >> count);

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
    if (x->op == IR_OP_NOT)
        return ir_binary_u32(b, IR_OP_IEQ, x->arg[0], ~constant);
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
    if (has_constant(b, x, IR_OP_SHR, &inner) && inner < 32 && is_power_of_two(mask + 1))
        return ir_field(b, IR_OP_UBFE, x->arg[0], inner, trailing_zeros(mask + 1));
    /* One half of a word that was put together from two. */
    for (uint32_t i = 0; x->op == IR_OP_OR && i < 2; i++)
        if (!(possible_bits(ir_at(b->fn, x->arg[i])) & mask))
            return ir_binary_u32(b, IR_OP_AND, x->arg[1 - i], mask);
    return IR_NONE;
}

static ALWAYS_INLINED ir_ref fold_with_constant(ir_builder *b, const ir_inst *inst, ir_op op,
                                                uint32_t constant)
{
    ir_ref value = inst->arg[0];
    const ir_inst *x = ir_at(b->fn, value);
    uint32_t inner = 0;
    switch (op) {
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
        if (has_constant(b, x, IR_OP_IMUL, &inner) && inner == constant &&
            (uint64_t)ir_at(b->fn, x->arg[0])->max * inner <= UINT32_MAX)
            return x->arg[0];
        return is_power_of_two(constant)
                   ? ir_binary_u32(b, IR_OP_SHR, value, trailing_zeros(constant))
                   : IR_NONE;
    case IR_OP_UMOD:
        if (x->max < constant)
            return value;
        return is_power_of_two(constant) ? ir_binary_u32(b, IR_OP_AND, value, constant - 1)
                                         : IR_NONE;
    case IR_OP_UMUL_HIGH: return ir_fold_scaled_product(b, inst, 0);
    case IR_OP_AND: return fold_and_constant(b, value, constant);
    case IR_OP_OR: return !constant ? value : constant == UINT32_MAX ? inst->arg[1] : IR_NONE;
    case IR_OP_XOR: return !constant ? value : constant == UINT32_MAX ? ir_not(b, value) : IR_NONE;
    case IR_OP_SHL:
    case IR_OP_SHR:
    case IR_OP_SAR: return fold_shift(b, op, value, constant);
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

static ir_ref fold_with_itself(const ir_inst *inst, ir_op op)
{
    switch (op) {
    case IR_OP_AND:
    case IR_OP_OR:
    case IR_OP_UMIN:
    case IR_OP_UMAX: return inst->arg[0];
    case IR_OP_XOR:
    case IR_OP_ISUB: return IR_ZERO;
    case IR_OP_IEQ: return IR_TRUE;
    case IR_OP_ULT: return IR_FALSE;
    default: return IR_NONE;
    }
}

/* An SBFE within the bits that a shift or another field has brought down. */
static ir_ref fold_inner_field(ir_builder *b, const ir_inst *x, uint32_t first, uint32_t count)
{
    uint32_t start = 0, width = 32;
    bool is_shift = x->op == IR_OP_SHR || x->op == IR_OP_SAR;
    bool is_field =
        (x->op == IR_OP_UBFE || x->op == IR_OP_SBFE) && ir_match_u32(b, x->arg[2], &width);
    if (!(is_shift || is_field) || !ir_match_u32(b, x->arg[1], &start) || start > 31 ||
        first + count > min_u32(width, 32 - start))
        return IR_NONE;
    return ir_field(b, IR_OP_SBFE, x->arg[0], start + first, count);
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
        return first + count == 32 ? ir_binary(b, IR_OP_SAR, value, inst->arg[1])
                                   : fold_inner_field(b, ir_at(b->fn, value), first, count);
    /* One field of a word that was put together from several, as a wave's index is. */
    const ir_inst *x = ir_at(b->fn, value);
    for (uint32_t i = 0; x->op == IR_OP_OR && i < 2; i++)
        if (!(possible_bits(ir_at(b->fn, x->arg[i])) & low_bits(count) << first))
            return ir_field(b, IR_OP_UBFE, x->arg[1 - i], first, count);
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

static bool is_correction(const ir_builder *b, const ir_inst *inst)
{
    return inst->op == IR_OP_SELECT && inst->arg[1] == IR_ZERO &&
           ir_at(b->fn, inst->arg[0])->op == IR_OP_ULT;
}

static ALWAYS_INLINED ir_ref fold_sum(ir_builder *b, const ir_inst *inst, bool adds,
                                      const ir_inst *x, const ir_inst *y)
{
    uint32_t count = 0;
    if (adds && y->op == IR_OP_SHL)
        return fold_shifted_sum(b, inst->arg[0], y);
    if (!adds && has_constant(b, x, IR_OP_SHL, &count) && x->arg[0] == inst->arg[1])
        return ir_binary_u32(b, IR_OP_IMUL, x->arg[0], (1u << count % 32) - 1);
    ir_ref divided = IR_NONE;
    if (is_correction(b, y) || (adds && is_correction(b, x)))
        divided = ir_fold_last_correction(b, inst, (is_correction(b, y) ? y : x)->arg[0]);
    else if (ir_may_have(b->fn, IR_OP_UDIV) && (!adds || y->op == IR_OP_IMUL))
        divided = ir_fold_remainder(b, inst);
    return divided || adds ? divided : fold_difference(b, x, inst->arg[1]);
}

/* Booleans that the guest keeps as 0 and one other number. */
NOT_INLINED static ir_ref fold_truth_words(ir_builder *b, ir_op op, const ir_inst *x,
                                           const ir_inst *y)
{
    bool x_is_negated = x->arg[1] == IR_ZERO, y_is_negated = y->arg[1] == IR_ZERO;
    ir_ref word = x->arg[1 + x_is_negated], first = x->arg[0], second = y->arg[0];
    if (x->arg[2 - x_is_negated] != IR_ZERO || y->arg[2 - y_is_negated] != IR_ZERO ||
        y->arg[1 + y_is_negated] != word || !ir_is_const(b->fn, word))
        return IR_NONE;
    first = x_is_negated ? ir_not(b, first) : first;
    second = y_is_negated ? ir_not(b, second) : second;
    return ir_select(b, ir_binary(b, op, first, second), word, IR_ZERO);
}

static ir_ref fold_swap(ir_ref x, const ir_inst *y)
{
    return y->arg[0] == x ? y->arg[1] : y->arg[1] == x ? y->arg[0] : IR_NONE;
}

static ALWAYS_INLINED ir_ref fold_integer(ir_builder *b, const ir_inst *inst, ir_op op)
{
    const ir_inst *x = ir_at(b->fn, inst->arg[0]);
    const ir_inst *y = ir_at(b->fn, inst->arg[1]);
    bool is_logic = op == IR_OP_AND || op == IR_OP_OR || op == IR_OP_XOR;
    if (x->type != IR_B32)
        return is_logic && x->type == IR_BOOL ? ir_fold_boolean(b, inst, op) : IR_NONE;
    bool reads_field = op == IR_OP_UBFE || op == IR_OP_SBFE || op == IR_OP_SHR || op == IR_OP_SAR ||
                       op == IR_OP_AND;
    bool may_trace =
        (reads_field && x->op == IR_OP_BFI) || (op == IR_OP_SBFE && x->op == IR_OP_AND);
    ir_ref traced = may_trace ? ir_fold_field(b, inst) : IR_NONE;
    if (traced)
        return traced;
    if (op == IR_OP_UBFE || op == IR_OP_SBFE)
        return fold_field(b, inst);
    if (y->op == IR_OP_CONST)
        return fold_with_constant(b, inst, op, y->arg[0]);
    if (x == y)
        return fold_with_itself(inst, op);
    if (op == IR_OP_IADD || op == IR_OP_ISUB)
        return fold_sum(b, inst, op == IR_OP_IADD, x, y);
    if (op == IR_OP_IEQ)
        return y->op == IR_OP_IMUL ? ir_fold_multiple_test(b, inst) : IR_NONE;
    /* Compilers swap two registers with three of these. The later operand is the second. */
    if (op == IR_OP_XOR && y->op == IR_OP_XOR)
        return fold_swap(inst->arg[0], y);
    if (x->op == IR_OP_SELECT && y->op == IR_OP_SELECT && (op == IR_OP_AND || op == IR_OP_OR))
        return fold_truth_words(b, op, x, y);
    if (op == IR_OP_ULT && x->op == IR_OP_CONST) {
        if (y->max <= x->arg[0])
            return IR_FALSE;
        if (!x->arg[0])
            return ir_not(b, ir_binary(b, IR_OP_IEQ, inst->arg[1], IR_ZERO));
    }
    return IR_NONE;
}

#define RULE(name, op)                              \
    ir_ref name(ir_builder *b, const ir_inst *inst) \
    {                                               \
        return fold_integer(b, inst, op);           \
    }
RULE(ir_fold_and, IR_OP_AND)
RULE(ir_fold_or, IR_OP_OR)
RULE(ir_fold_xor, IR_OP_XOR)
RULE(ir_fold_iadd, IR_OP_IADD)
RULE(ir_fold_isub, IR_OP_ISUB)
RULE(ir_fold_imul, IR_OP_IMUL)
RULE(ir_fold_shl, IR_OP_SHL)
RULE(ir_fold_shr, IR_OP_SHR)
RULE(ir_fold_sar, IR_OP_SAR)
RULE(ir_fold_ieq, IR_OP_IEQ)
RULE(ir_fold_ult, IR_OP_ULT)
RULE(ir_fold_umul_high, IR_OP_UMUL_HIGH)
RULE(ir_fold_udiv, IR_OP_UDIV)
RULE(ir_fold_umod, IR_OP_UMOD)
RULE(ir_fold_umin, IR_OP_UMIN)
RULE(ir_fold_umax, IR_OP_UMAX)
RULE(ir_fold_ubfe, IR_OP_UBFE)
RULE(ir_fold_sbfe, IR_OP_SBFE)
