/* In the per-lane form, threads fill waves in the order of their index. */
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/rebuild.h"

static bool is_wave_input(const ir_inst *inst)
{
    return ir_is_input(inst, IR_INPUT_LANE) || ir_is_input(inst, IR_INPUT_WAVE);
}

static ir_ref lower(void *user, ir_builder *b, ir_inst *inst)
{
    if (!is_wave_input(inst) && inst->op != IR_OP_LANE_BIT)
        return ir_build_in_place(b, inst);
    ir_ref index = ir_read_input(b, IR_INPUT_LOCAL_INDEX, *(const uint32_t *)user - 1);
    if (ir_is_input(inst, IR_INPUT_WAVE))
        return ir_binary_u32(b, IR_OP_UDIV, index, b->fn->wave_size);
    ir_ref lane = ir_binary_u32(b, IR_OP_UMOD, index, b->fn->wave_size);
    return inst->op == IR_OP_INPUT ? lane : ir_mask_bit(b, inst->arg[0], inst->arg[1], lane);
}

ir_function *ir_lower_per_lane(workspace *space, ir_function *fn, uint32_t group_threads)
{
    bool is_needed = fn->may_have[IR_OP_LANE_BIT];
    for (ir_ref ref = IR_FIRST_FREE_REF; !is_needed && ref < fn->insts.count; ref++)
        is_needed = is_wave_input(ir_at(fn, ref));
    bool unfinished = false;
    return is_needed ? ir_rebuild(space, fn, lower, &group_threads, &unfinished) : fn;
}
