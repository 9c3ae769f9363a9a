#include "recompiler/ir/liveness.h"

void ir_liveness_begin(workspace *space, const ir_function *fn, uint32_t value_count,
                       ir_liveness *walk)
{
    *walk = (ir_liveness){.fn = fn, .live = NEW_ZEROED(space, bool, value_count)};
    walk->pending = NEW_SCRATCH(space, ir_ref, value_count);
    walk->live[IR_NONE] = true;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        IR_FOR_EACH_INST (fn, b, ref)
            if (ir_has(ir_at(fn, ref), IR_EFFECT))
                ir_mark_live(walk, ref);
        ir_mark_live(walk, ir_block_at(fn, b)->condition);
    }
}

const bool *ir_find_live(workspace *space, const ir_function *fn)
{
    ir_liveness walk;
    ir_liveness_begin(space, fn, fn->insts.count, &walk);
    while (walk.pending_count)
        ir_mark_operands_live(&walk, ir_at(fn, walk.pending[--walk.pending_count]));
    return walk.live;
}
