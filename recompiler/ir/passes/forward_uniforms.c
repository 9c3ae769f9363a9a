/* A wave operation on a value that all lanes share needs no other lane. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/notable.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/shared_loads.h"

bool ir_forward_uniforms(workspace *space, ir_function *fn)
{
    ir_lazy_uniformity u = {.space = space, .fn = fn};
    word_list forwarded = {0};
    const word_list notable = ir_keep_notable(space, fn);
    IR_FOR_EACH_IN (notable, ref) {
        const ir_inst inst = *ir_at(fn, ref);
        if (!ir_has(&inst, IR_CROSSES_LANES) || !ir_is_same_in_wave(&u, inst.arg[0]) ||
            (inst.op == IR_OP_BALLOT && fn->hides_absent_lanes))
            continue;
        LIST_ADD(space, forwarded) = inst.arg[0];
        if (inst.op != IR_OP_BALLOT) {
            ir_replace(fn, ref, inst.arg[0]);
            continue;
        }
        ir_ref all_lanes = ir_add_u32(space, fn, UINT32_MAX);
        ir_redefine(fn, ref, IR_OP_SELECT, inst.arg[0]);
        ir_at(fn, ref)->arg[1] = all_lanes;
        ir_at(fn, ref)->arg[2] = IR_ZERO;
    }
    ir_share_loads(fn, &u, forwarded, false);
    return forwarded.count;
}
