/* For relaxed floats: leaves out the intermediate steps that a host can't tell are only that. */
#include "recompiler/ir/float_marks.h"
#include "recompiler/ir/passes/passes.h"

static ir_ref value_before(const ir_function *fn, const ir_inst *step)
{
    const ir_inst *packed = ir_at(fn, step->arg[0]);
    if (step->op != IR_OP_UNPACK_HALF)
        return step->arg[0];
    return packed->op == IR_OP_PACK_HALF ? packed->arg[step->imm] : IR_NONE;
}

uint32_t ir_contract_floats(ir_function *fn)
{
    uint32_t origin = GCNSPV_NO_OFFSET;
    for (ir_ref ref = fn->insts.count; ref-- > IR_FIRST_FREE_REF;) {
        const ir_inst *inst = ir_at(fn, ref);
        bool is_step = (inst->op == IR_OP_FSUB || inst->op == IR_OP_UNPACK_HALF) &&
                       inst->flags & IR_FLOAT_INTERMEDIATE;
        if (is_step && value_before(fn, inst)) {
            origin = inst->origin;
            ir_replace(fn, ref, value_before(fn, inst));
        }
    }
    return origin;
}
