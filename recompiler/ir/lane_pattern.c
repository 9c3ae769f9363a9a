#include "recompiler/ir/lane_pattern.h"

#include "recompiler/ir/evaluate.h"

enum { MAX_STEPS = 64 };

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_STEPS deep */
static bool evaluate(const ir_function *fn, ir_ref ref, uint32_t lane, uint32_t *steps,
                     uint64_t *result)
{
    const ir_inst *inst = ir_at(fn, ref);
    *result = inst->op == IR_OP_CONST ? ir_const_bits(inst) : lane;
    if (!ir_has(inst, IR_ARITHMETIC))
        return inst->op == IR_OP_CONST || (inst->op == IR_OP_INPUT && inst->imm == IR_INPUT_LANE);
    uint64_t operands[IR_MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < ir_operand_count(inst); i++)
        if (++*steps > MAX_STEPS || !evaluate(fn, inst->arg[i], lane, steps, &operands[i]))
            return false;
    return ir_evaluate(inst, (ir_type)ir_at(fn, inst->arg[0])->type, operands, result);
}

bool ir_evaluate_for_lane(const ir_function *fn, ir_ref value, uint32_t lane, uint64_t *result)
{
    uint32_t steps = 0;
    return evaluate(fn, value, lane, &steps, result);
}
