/* Rules for booleans. Most are the ways in which a guest narrows EXEC and restores it. */
#include "recompiler/ir/fold.h"

static bool are_opposite(const ir_builder *b, ir_ref x, ir_ref y)
{
    const ir_inst *later = ir_at(b->fn, x > y ? x : y);
    return later->op == IR_OP_NOT && later->arg[0] == (x > y ? y : x);
}

/* If `whole` is `part` op something, that something. */
static ir_ref other_operand(const ir_builder *b, ir_ref whole, ir_op op, ir_ref part)
{
    const ir_inst *inst = ir_at(b->fn, whole);
    if (inst->op != op)
        return IR_NONE;
    return inst->arg[0] == part ? inst->arg[1] : inst->arg[1] == part ? inst->arg[0] : IR_NONE;
}

/* (e & c) and (e & !c), the two sides of an if: e. */
static ir_ref mask_before_split(const ir_builder *b, ir_ref x, ir_ref y)
{
    const ir_inst *side = ir_at(b->fn, x);
    for (uint32_t i = 0; side->op == IR_OP_AND && i < 2; i++) {
        ir_ref condition = other_operand(b, y, IR_OP_AND, side->arg[i]);
        if (condition && are_opposite(b, condition, side->arg[1 - i]))
            return side->arg[i];
    }
    return IR_NONE;
}

/* In each of these x is the older operand, so only y can be made from the other. */

static ir_ref fold_and(ir_builder *b, ir_ref x, ir_ref y)
{
    if (y == IR_FALSE || are_opposite(b, x, y))
        return IR_FALSE;
    if (y == IR_TRUE || x == y || other_operand(b, y, IR_OP_OR, x))
        return x;
    if (other_operand(b, y, IR_OP_AND, x))
        return y;
    const ir_inst *negation = ir_at(b->fn, y);
    ir_ref condition =
        negation->op == IR_OP_NOT ? other_operand(b, negation->arg[0], IR_OP_AND, x) : IR_NONE;
    return condition ? ir_and(b, x, ir_not(b, condition)) : IR_NONE;
}

static ir_ref fold_or(ir_builder *b, ir_ref x, ir_ref y)
{
    if (y == IR_TRUE || are_opposite(b, x, y))
        return IR_TRUE;
    if (y == IR_FALSE || x == y || other_operand(b, y, IR_OP_AND, x))
        return x;
    return other_operand(b, y, IR_OP_OR, x) ? y : mask_before_split(b, x, y);
}

static ir_ref fold_xor(ir_builder *b, ir_ref x, ir_ref y)
{
    if (y == IR_FALSE)
        return x;
    if (y == IR_TRUE)
        return ir_not(b, x);
    if (x == y)
        return IR_FALSE;
    if (are_opposite(b, x, y))
        return IR_TRUE;
    /* Two masks change places by three of these. */
    ir_ref swapped = other_operand(b, y, IR_OP_XOR, x);
    if (swapped)
        return swapped;
    ir_ref condition = other_operand(b, y, IR_OP_AND, x);
    return condition ? ir_and(b, x, ir_not(b, condition)) : mask_before_split(b, x, y);
}

static ir_ref fold_select(ir_builder *b, ir_ref condition, ir_ref x, ir_ref y)
{
    if (x == IR_TRUE || x == condition)
        return ir_or(b, condition, y);
    if (y == IR_FALSE || y == condition)
        return ir_and(b, condition, x);
    if (x == IR_FALSE)
        return ir_and(b, ir_not(b, condition), y);
    return y == IR_TRUE ? ir_or(b, ir_not(b, condition), x) : IR_NONE;
}

ir_ref ir_fold_boolean(ir_builder *b, const ir_inst *inst, ir_op op)
{
    ir_ref x = inst->arg[0];
    ir_ref y = inst->arg[1];
    switch (op) {
    case IR_OP_AND: return fold_and(b, x, y);
    case IR_OP_OR: return fold_or(b, x, y);
    case IR_OP_XOR: return fold_xor(b, x, y);
    case IR_OP_SELECT: return fold_select(b, x, y, inst->arg[2]);
    default: return IR_NONE;
    }
}
