/* Constant folding, and the rules that are neither boolean nor integer algebra. */
#include "recompiler/ir/fold.h"

#include "recompiler/ir/evaluate.h"
#include "recompiler/ir/match.h"

/* Lowering works out formats and addresses with the builder, mostly from constants. This spares
 * that the evaluator. */
ir_ref ir_fold_words(ir_builder *b, ir_op op, uint32_t x, uint32_t y)
{
    switch (op) {
    case IR_OP_IADD: return ir_u32(b, x + y);
    case IR_OP_ISUB: return ir_u32(b, x - y);
    case IR_OP_IMUL: return ir_u32(b, x * y);
    case IR_OP_AND: return ir_u32(b, x & y);
    case IR_OP_OR: return ir_u32(b, x | y);
    case IR_OP_SHL: return y < 32 ? ir_u32(b, x << y) : IR_NONE;
    case IR_OP_SHR: return y < 32 ? ir_u32(b, x >> y) : IR_NONE;
    case IR_OP_UMIN: return ir_u32(b, min_u32(x, y));
    case IR_OP_UMAX: return ir_u32(b, max_u32(x, y));
    case IR_OP_IEQ: return x == y ? IR_TRUE : IR_FALSE;
    case IR_OP_ULT: return x < y ? IR_TRUE : IR_FALSE;
    default: return IR_NONE;
    }
}

NOT_INLINED ir_ref ir_fold_constants(ir_builder *b, const ir_inst *inst)
{
    uint32_t x = 0, y = 0;
    ir_ref word = ir_match_u32(b, inst->arg[1], &y) && ir_match_u32(b, inst->arg[0], &x)
                      ? ir_fold_words(b, (ir_op)inst->op, x, y)
                      : IR_NONE;
    if (word)
        return word;
    uint64_t operands[IR_MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < ir_operand_count(inst); i++) {
        const ir_inst *given = ir_at(b->fn, inst->arg[i]);
        if (given->op != IR_OP_CONST)
            return IR_NONE;
        operands[i] = ir_const_bits(given);
    }
    uint64_t result = 0;
    if (!ir_evaluate(inst, ir_type_of(b, inst->arg[0]), operands, &result))
        return IR_NONE;
    return ir_constant(b, (ir_type)inst->type, result);
}

static const ir_inst *operand(const ir_builder *b, const ir_inst *inst, uint32_t index)
{
    return ir_at(b->fn, inst->arg[index]);
}

/* Compilers count back what the hardware counts from the top: 31 < n ? n or -1 : 31 - n. */
NOT_INLINED static ir_ref fold_counted_back(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *test = operand(b, inst, 0);
    ir_ref n = test->arg[1];
    ir_ref m = counted_from_top(b, n);
    bool is_found =
        ir_at(b->fn, m)->op == IR_OP_FIND_UMSB || ir_at(b->fn, m)->op == IR_OP_FIND_SMSB;
    bool matches = is_found && is_constant(b, test->arg[0], 31) &&
                   (inst->arg[1] == n || is_constant(b, inst->arg[1], UINT32_MAX)) &&
                   is_31_less(b, inst->arg[2], n);
    return matches ? m : IR_NONE;
}

static ir_ref fold_select(ir_builder *b, const ir_inst *inst)
{
    ir_ref condition = inst->arg[0];
    if (condition == IR_TRUE || inst->arg[1] == inst->arg[2])
        return inst->arg[1];
    if (condition == IR_FALSE)
        return inst->arg[2];
    const ir_inst *test = ir_at(b->fn, condition);
    if (test->op == IR_OP_NOT)
        return ir_select(b, test->arg[0], inst->arg[2], inst->arg[1]);

    const ir_inst *x = ir_at(b->fn, inst->arg[1]);
    const ir_inst *y = ir_at(b->fn, inst->arg[2]);
    if (x->op == IR_OP_SELECT && x->arg[0] == condition)
        return ir_select(b, condition, x->arg[1], inst->arg[2]);
    if (y->op == IR_OP_SELECT && y->arg[0] == condition)
        return ir_select(b, condition, inst->arg[1], y->arg[2]);
    /* A lane that was never launched was given no inputs to keep. */
    if (y->op == IR_OP_STAGE_INPUT && ir_is_input(test, IR_INPUT_LAUNCHED))
        return inst->arg[1];
    if (b->fn->form_is_decided && (x->op == IR_OP_UNDEF || y->op == IR_OP_UNDEF))
        return inst->arg[x->op == IR_OP_UNDEF ? 2 : 1];
    if (inst->type == IR_BOOL)
        return ir_fold_boolean(b, inst, IR_OP_SELECT);
    if (test->op != IR_OP_ULT)
        return IR_NONE;
    if (y->op == IR_OP_ISUB && y->arg[1] == test->arg[1] && ir_is_const(b->fn, y->arg[0]))
        return fold_counted_back(b, inst);
    return x->op == IR_OP_SELECT ? ir_fold_last_correction(b, inst, condition) : IR_NONE;
}

static ir_ref fold_vector(ir_builder *b, const ir_inst *inst)
{
    ir_ref whole = ir_at(b->fn, inst->arg[0])->arg[0];
    for (uint32_t i = 0; i < ir_type_words((ir_type)inst->type); i++) {
        const ir_inst *word = ir_at(b->fn, inst->arg[i]);
        if (word->op != IR_OP_EXTRACT || word->imm != i || word->arg[0] != whole)
            return IR_NONE;
    }
    return ir_type_of(b, whole) == inst->type ? whole : IR_NONE;
}

/* The bit of a constant that has all lanes or none. */
static ir_ref bit_of_constant(const ir_inst *word)
{
    if (word->op != IR_OP_CONST || (word->arg[0] && word->arg[0] != UINT32_MAX))
        return IR_NONE;
    return word->arg[0] ? IR_TRUE : IR_FALSE;
}

static ir_ref fold_lane_bit(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *low = ir_at(b->fn, inst->arg[0]);
    const ir_inst *high = inst->arg[1] ? ir_at(b->fn, inst->arg[1]) : low;
    if (low->op != high->op || low->arg[0] != high->arg[0])
        return IR_NONE;
    if (low->op == IR_OP_BALLOT && low->imm == 0 && (!inst->arg[1] || high->imm == 1))
        return low->arg[0];
    /* LLVM keeps a scalar condition as a mask. */
    if (low->op == IR_OP_SELECT && low == high) {
        ir_ref x = bit_of_constant(operand(b, low, 1)), y = bit_of_constant(operand(b, low, 2));
        return x && y ? ir_select(b, low->arg[0], x, y) : IR_NONE;
    }
    return low->op == IR_OP_UNDEF ? ir_undef(b, IR_BOOL) : bit_of_constant(low);
}

static ir_ref fold_extract(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *whole = operand(b, inst, 0);
    if (whole->op == IR_OP_UNDEF)
        return ir_undef(b, IR_B32);
    return whole->op == IR_OP_VECTOR ? whole->arg[inst->imm] : IR_NONE;
}

static ir_ref fold_ballot(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *bit = operand(b, inst, 0);
    if (bit->op == IR_OP_CONST && !(bit->arg[0] && b->fn->hides_absent_lanes))
        return ir_u32(b, bit->arg[0] ? UINT32_MAX : 0);
    return bit->op == IR_OP_LANE_BIT ? bit->arg[inst->imm] : IR_NONE;
}

static ir_ref fold_same_in_all_lanes(ir_builder *b, const ir_inst *inst)
{
    return ir_is_const(b->fn, inst->arg[0]) ? inst->arg[0] : IR_NONE;
}

static ir_ref fold_shuffle(ir_builder *b, const ir_inst *inst)
{
    return ir_is_input(operand(b, inst, 1), IR_INPUT_LANE) ? inst->arg[0]
                                                           : fold_same_in_all_lanes(b, inst);
}

static ir_ref fold_any(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *bit = operand(b, inst, 0);
    if (bit->op != IR_OP_LANE_BIT)
        return fold_same_in_all_lanes(b, inst);
    ir_ref words = bit->arg[1] ? ir_or(b, bit->arg[0], bit->arg[1]) : bit->arg[0];
    return ir_not(b, ir_binary(b, IR_OP_IEQ, words, IR_ZERO));
}

static ir_ref fold_access(ir_builder *b, const ir_inst *inst)
{
    if (inst->arg[0] != IR_FALSE)
        return IR_NONE;
    return inst->type == IR_VOID ? IR_FALSE /* no one uses it */ : ir_undef(b, (ir_type)inst->type);
}

static ir_ref fold_copy(ir_builder *b, const ir_inst *inst)
{
    (void)b;
    return inst->arg[0];
}

static ir_ref fold_twice(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *x = operand(b, inst, 0);
    return x->op == inst->op ? x->arg[0] : IR_NONE;
}

static ir_ref fold_half(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *pair = operand(b, inst, 0);
    return pair->op == IR_OP_PACK ? pair->arg[inst->op == IR_OP_HIGH] : IR_NONE;
}

static ir_ref fold_pack(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *low = operand(b, inst, 0);
    const ir_inst *high = operand(b, inst, 1);
    bool are_halves = low->op == IR_OP_LOW && high->op == IR_OP_HIGH;
    return are_halves && low->arg[0] == high->arg[0] ? low->arg[0] : IR_NONE;
}

static ir_ref fold_recast(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *x = operand(b, inst, 0);
    return x->op == IR_OP_AS_WORDS || x->op == IR_OP_AS_WHOLE ? x->arg[0] : IR_NONE;
}

/* Float rules assume nothing of NaNs, infinities or zeros, but that a NaN's sign is not kept. */

static ir_ref fold_absolute(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *x = operand(b, inst, 0);
    bool sets_sign = x->op == IR_OP_FNEG || x->op == IR_OP_FABS;
    return sets_sign ? ir_unary(b, IR_OP_FABS, x->arg[0]) : IR_NONE;
}

static ir_ref fold_float_sum(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *x = operand(b, inst, 0);
    const ir_inst *y = operand(b, inst, 1);
    bool adds = inst->op == IR_OP_FADD;
    bool swaps = y->op != IR_OP_FNEG;
    if (swaps && !(adds && x->op == IR_OP_FNEG))
        return IR_NONE;
    ir_inst opposite = *inst; /* with its marks */
    opposite.op = adds ? IR_OP_FSUB : IR_OP_FADD;
    opposite.arg[0] = inst->arg[swaps];
    opposite.arg[1] = (swaps ? x : y)->arg[0];
    return ir_build_in_place(b, &opposite);
}

const ir_rule ir_rules[IR_OP_COUNT] = {
    [IR_OP_NOT] = fold_twice,
    [IR_OP_SELECT] = fold_select,
    [IR_OP_PACK] = fold_pack,
    [IR_OP_LOW] = fold_half,
    [IR_OP_HIGH] = fold_half,

    [IR_OP_AND] = ir_fold_and,
    [IR_OP_OR] = ir_fold_or,
    [IR_OP_XOR] = ir_fold_xor,
    [IR_OP_IADD] = ir_fold_iadd,
    [IR_OP_ISUB] = ir_fold_isub,
    [IR_OP_IMUL] = ir_fold_imul,
    [IR_OP_SHL] = ir_fold_shl,
    [IR_OP_SHR] = ir_fold_shr,
    [IR_OP_SAR] = ir_fold_sar,
    [IR_OP_IEQ] = ir_fold_ieq,
    [IR_OP_ULT] = ir_fold_ult,
    [IR_OP_UMUL_HIGH] = ir_fold_umul_high,
    [IR_OP_UDIV] = ir_fold_udiv,
    [IR_OP_UMOD] = ir_fold_umod,
    [IR_OP_UMIN] = ir_fold_umin,
    [IR_OP_UMAX] = ir_fold_umax,
    [IR_OP_UBFE] = ir_fold_ubfe,
    [IR_OP_SBFE] = ir_fold_sbfe,
    [IR_OP_SLT] = ir_fold_signed,
    [IR_OP_SMUL_HIGH] = ir_fold_signed,
    [IR_OP_SMIN] = ir_fold_signed,
    [IR_OP_SMAX] = ir_fold_signed,
    [IR_OP_BFI] = ir_fold_field,

    [IR_OP_FADD] = fold_float_sum,
    [IR_OP_FSUB] = fold_float_sum,
    [IR_OP_FNEG] = fold_twice,
    [IR_OP_FABS] = fold_absolute,
    [IR_OP_UNPACK_HALF] = ir_fold_field,

    [IR_OP_COPY] = fold_copy,
    [IR_OP_VECTOR] = fold_vector,
    [IR_OP_EXTRACT] = fold_extract,
    [IR_OP_AS_WORDS] = fold_recast,
    [IR_OP_AS_WHOLE] = fold_recast,
    [IR_OP_BALLOT] = fold_ballot,
    [IR_OP_LANE_BIT] = fold_lane_bit,
    [IR_OP_ANY] = fold_any,
    [IR_OP_READ_FIRST] = fold_same_in_all_lanes,
    [IR_OP_READ_LANE] = fold_same_in_all_lanes,
    [IR_OP_SHUFFLE] = fold_shuffle,
    [IR_OP_UNIFORM] = fold_same_in_all_lanes,
    [IR_OP_LOAD] = fold_access,
    [IR_OP_STORE] = fold_access,
    [IR_OP_ATOMIC] = fold_access,
    [IR_OP_WRITE] = fold_access,
    [IR_OP_EXPORT] = fold_access,
    [IR_OP_DISCARD] = fold_access,
    [IR_OP_EMIT] = fold_access,
    [IR_OP_QUAD_ANY] = ir_fold_stage,
    [IR_OP_QUAD_READ] = ir_fold_stage,
    [IR_OP_INTERPOLATE_J] = ir_fold_stage,
};

bool ir_has_rule(ir_op op)
{
    return ir_rules[op];
}
