/* In a per-lane dispatch, threads fill waves in the order of their index. Saying so here spares
 * such a shader a rebuild of its own. */
#include "recompiler/lowering/lowering.h"

static ir_ref thread_index(const lowering *l)
{
    return ir_read_input(l->b, IR_INPUT_LOCAL_INDEX, l->shader->group_threads - 1);
}

ir_ref lane_index(const lowering *l)
{
    if (l->lanes_are_threads)
        return ir_binary_u32(l->b, IR_OP_UMOD, thread_index(l), l->shader->wave_size);
    return ir_read_input(l->b, IR_INPUT_LANE, l->shader->wave_size - 1);
}

ir_ref lower_for_thread(const lowering *l, ir_inst *inst)
{
    if (ir_is_input(inst, IR_INPUT_WAVE))
        return ir_binary_u32(l->b, IR_OP_UDIV, thread_index(l), l->shader->wave_size);
    if (ir_is_input(inst, IR_INPUT_LANE))
        return lane_index(l);
    if (inst->op == IR_OP_LANE_BIT)
        return ir_mask_bit(l->b, inst->arg[0], inst->arg[1], lane_index(l));
    return ir_build_in_place(l->b, inst);
}
