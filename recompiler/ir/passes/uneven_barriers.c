/* s_barrier waits for the waves that have not ended, at whichever barrier each of them is. A host's
 * barrier must be one that all invocations reach. This finds where the two may differ. */
#include "recompiler/ir/notable.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/uniformity.h"

bool ir_has_uneven_barrier(workspace *space, const ir_function *fn)
{
    if (fn->blocks.count == 1 || !ir_may_have(fn, IR_OP_BARRIER))
        return false;
    ir_group_control control = {.space = space, .fn = fn};
    const word_list notable = ir_list_notable(space, fn);
    IR_FOR_EACH_IN (notable, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        if (inst->op == IR_OP_BARRIER &&
            !(inst->imm & (IR_ORDER_SUBGROUP_ONLY | IR_ORDER_WITHOUT_WAITING)) &&
            !ir_whole_group_reaches(&control, inst->block))
            return true;
    }
    return false;
}
