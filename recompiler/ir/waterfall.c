#include "recompiler/ir/waterfall.h"

/* The value as the lanes of `mask` see it. */
static ir_ref under(const ir_function *fn, ir_ref value, ir_ref mask)
{
    const ir_inst *inst = ir_at(fn, value);
    return inst->op == IR_OP_SELECT && inst->arg[0] == mask ? inst->arg[1] : value;
}

static bool is_first_of(const ir_function *fn, ir_ref read, ir_ref value)
{
    const ir_inst *inst = ir_at(fn, read);
    return inst->op == IR_OP_READ_FIRST &&
           under(fn, inst->arg[0], inst->arg[1]) == under(fn, value, inst->arg[1]);
}

static ir_ref read_among(const ir_function *fn, ir_ref x, ir_ref y)
{
    return is_first_of(fn, x, y) ? x : is_first_of(fn, y, x) ? y : IR_NONE;
}

static ir_ref read_in_difference(const ir_function *fn, ir_ref difference)
{
    const ir_inst *inst = ir_at(fn, difference);
    return inst->op == IR_OP_XOR ? read_among(fn, inst->arg[0], inst->arg[1]) : IR_NONE;
}

bool ir_is_waterfall_test(const ir_function *fn, const ir_inst *test, ir_ref reads[2])
{
    if (test->op != IR_OP_IEQ || !ir_may_have(fn, IR_OP_READ_FIRST))
        return false;
    const ir_inst *x = ir_at(fn, test->arg[0]);
    const ir_inst *y = ir_at(fn, test->arg[1]);
    /* Two pairs are compared whole, or by the OR of their words' differences. */
    bool are_pairs = x->op == IR_OP_PACK && y->op == IR_OP_PACK;
    bool are_differences = x->op == IR_OP_OR && test->arg[1] == IR_ZERO;
    for (uint32_t i = 0; i < 2; i++)
        reads[i] = are_pairs         ? read_among(fn, x->arg[i], y->arg[i])
                   : are_differences ? read_in_difference(fn, x->arg[i])
                                     : read_among(fn, test->arg[0], test->arg[1]);
    return reads[0] && reads[1];
}
