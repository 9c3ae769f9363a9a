/* Constant folding, and the rules that are neither boolean nor integer algebra. */
#include "recompiler/ir/fold.h"

#include "recompiler/ir/evaluate.h"

static ir_ref fold_constants(ir_builder *b, const ir_inst *inst)
{
    uint64_t operands[IR_MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < ir_operand_count(inst); i++) {
        const ir_inst *operand = ir_at(b->fn, inst->arg[i]);
        if (operand->op != IR_OP_CONST)
            return IR_NONE;
        operands[i] = ir_const_bits(operand);
    }
    uint64_t result = 0;
    if (!ir_evaluate(inst, ir_type_of(b, inst->arg[0]), operands, &result))
        return IR_NONE;
    return ir_constant(b, (ir_type)inst->type, result);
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
    if (b->fn->form_is_decided && (x->op == IR_OP_UNDEF || y->op == IR_OP_UNDEF))
        return inst->arg[x->op == IR_OP_UNDEF ? 2 : 1];
    return inst->type == IR_BOOL ? ir_fold_boolean(b, inst) : IR_NONE;
}

static ir_ref fold_vector(const ir_builder *b, const ir_inst *inst)
{
    ir_ref whole = ir_at(b->fn, inst->arg[0])->arg[0];
    for (uint32_t i = 0; i < ir_type_words((ir_type)inst->type); i++) {
        const ir_inst *word = ir_at(b->fn, inst->arg[i]);
        if (word->op != IR_OP_EXTRACT || word->imm != i || word->arg[0] != whole)
            return IR_NONE;
    }
    return ir_type_of(b, whole) == inst->type ? whole : IR_NONE;
}

static ir_ref fold_lane_bit(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *low = ir_at(b->fn, inst->arg[0]);
    const ir_inst *high = inst->arg[1] ? ir_at(b->fn, inst->arg[1]) : low;
    if (low->op != high->op || low->arg[0] != high->arg[0])
        return IR_NONE;
    if (low->op == IR_OP_BALLOT && low->imm == 0 && (!inst->arg[1] || high->imm == 1))
        return low->arg[0];
    if (low->op == IR_OP_CONST && (low->arg[0] == 0 || low->arg[0] == UINT32_MAX))
        return low->arg[0] ? IR_TRUE : IR_FALSE;
    return low->op == IR_OP_UNDEF ? ir_undef(b, IR_BOOL) : IR_NONE;
}

static ir_ref fold_any(ir_builder *b, const ir_inst *bit)
{
    if (bit->op != IR_OP_LANE_BIT)
        return IR_NONE;
    ir_ref words = bit->arg[1] ? ir_or(b, bit->arg[0], bit->arg[1]) : bit->arg[0];
    return ir_not(b, ir_binary(b, IR_OP_IEQ, words, IR_ZERO));
}

/* Float rules assume nothing of NaNs, infinities or zeros, but that a NaN's sign is not kept. */
static ir_ref fold_float(ir_builder *b, const ir_inst *inst, const ir_inst *x)
{
    const ir_inst *y = ir_at(b->fn, inst->arg[1]);
    switch (inst->op) {
    case IR_OP_FNEG: return x->op == IR_OP_FNEG ? x->arg[0] : IR_NONE;
    case IR_OP_FABS:
        return x->op == IR_OP_FNEG || x->op == IR_OP_FABS ? ir_unary(b, IR_OP_FABS, x->arg[0])
                                                          : IR_NONE;
    case IR_OP_FADD:
        if (y->op == IR_OP_FNEG)
            return ir_binary(b, IR_OP_FSUB, inst->arg[0], y->arg[0]);
        return x->op == IR_OP_FNEG ? ir_binary(b, IR_OP_FSUB, inst->arg[1], x->arg[0]) : IR_NONE;
    case IR_OP_FSUB:
        return y->op == IR_OP_FNEG ? ir_binary(b, IR_OP_FADD, inst->arg[0], y->arg[0]) : IR_NONE;
    default: return IR_NONE;
    }
}

static ir_ref fold_arithmetic(ir_builder *b, const ir_inst *inst, const ir_inst *x)
{
    if (inst->op == IR_OP_SELECT)
        return fold_select(b, inst);
    ir_ref constant = x->op == IR_OP_CONST ? fold_constants(b, inst) : IR_NONE;
    if (constant)
        return constant;
    if (ir_has(inst, IR_READS_FLOAT | IR_GIVES_FLOAT))
        return fold_float(b, inst, x);

    const ir_inst *y = ir_at(b->fn, inst->arg[1]);
    switch (inst->op) {
    case IR_OP_NOT: return x->op == IR_OP_NOT ? x->arg[0] : IR_NONE;
    case IR_OP_LOW: return x->op == IR_OP_PACK ? x->arg[0] : IR_NONE;
    case IR_OP_HIGH: return x->op == IR_OP_PACK ? x->arg[1] : IR_NONE;
    case IR_OP_PACK:
        return x->op == IR_OP_LOW && y->op == IR_OP_HIGH && x->arg[0] == y->arg[0] ? x->arg[0]
                                                                                   : IR_NONE;
    default:
        if (x->type == IR_B32)
            return ir_fold_integer(b, inst);
        return x->type == IR_BOOL ? ir_fold_boolean(b, inst) : IR_NONE;
    }
}

ir_ref ir_fold(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *x = ir_at(b->fn, inst->arg[0]);
    if (ir_has(inst, IR_ARITHMETIC))
        return fold_arithmetic(b, inst, x);

    switch (inst->op) {
    case IR_OP_COPY: return inst->arg[0];
    case IR_OP_VECTOR: return fold_vector(b, inst);
    case IR_OP_EXTRACT:
        if (x->op == IR_OP_UNDEF)
            return ir_undef(b, IR_B32);
        return x->op == IR_OP_VECTOR ? x->arg[inst->imm] : IR_NONE;
    case IR_OP_LANE_BIT: return fold_lane_bit(b, inst);
    case IR_OP_BALLOT:
        if (x->op == IR_OP_CONST)
            return ir_u32(b, x->arg[0] ? UINT32_MAX : 0);
        return x->op == IR_OP_LANE_BIT ? x->arg[inst->imm] : IR_NONE;
    case IR_OP_ANY: return x->op == IR_OP_CONST ? inst->arg[0] : fold_any(b, x);
    case IR_OP_READ_FIRST:
    case IR_OP_READ_LANE:
    case IR_OP_SHUFFLE:
    case IR_OP_UNIFORM: return x->op == IR_OP_CONST ? inst->arg[0] : IR_NONE;
    case IR_OP_LOAD:
    case IR_OP_ATOMIC: return inst->arg[0] == IR_FALSE ? ir_undef(b, (ir_type)inst->type) : IR_NONE;
    case IR_OP_STORE:
    case IR_OP_WRITE: return inst->arg[0] == IR_FALSE ? IR_FALSE : IR_NONE; /* no one uses it */
    default: return IR_NONE;
    }
}
