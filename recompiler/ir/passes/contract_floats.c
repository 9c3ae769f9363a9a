/* For relaxed floats: leaves out the intermediate steps that a host can't tell are only that. */
#include "recompiler/ir/float_marks.h"
#include "recompiler/ir/passes/passes.h"

uint32_t ir_contract_floats(ir_function *fn)
{
    uint32_t origin = GCNSPV_NO_OFFSET;
    for (ir_ref ref = fn->insts.count; ref-- > IR_FIRST_FREE_REF;) {
        const ir_inst *inst = ir_at(fn, ref);
        if ((inst->op == IR_OP_FSUB || inst->op == IR_OP_FTRUNC_HALF) &&
            inst->flags & IR_FLOAT_INTERMEDIATE) {
            origin = inst->origin;
            ir_replace(fn, ref, inst->arg[0]);
        }
    }
    return origin;
}
