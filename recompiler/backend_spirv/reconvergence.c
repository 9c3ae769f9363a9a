/* Asks the host to keep a subgroup's invocations together, where the module relies on that. */
#include "recompiler/backend_spirv/emitter.h"

static bool involves_subgroup(const ir_inst *inst)
{
    return inst->op == IR_OP_SUBGROUP_BALLOT || inst->op == IR_OP_SUBGROUP_ANY ||
           inst->op == IR_OP_SUBGROUP_SHUFFLE || inst->op == IR_OP_SUBGROUP_COMBINE ||
           inst->op == IR_OP_QUAD_SWAP ||
           (inst->op == IR_OP_BARRIER && inst->imm & IR_ORDER_SUBGROUP_ONLY);
}

/* Returns whether there is one, and leaves its origin in the emitter. */
static bool find_subgroup_operation(spirv_emitter *e)
{
    const uint64_t needs = SPIRV_NEED_BIT(SUBGROUP) | SPIRV_NEED_BIT(BALLOT) |
                           SPIRV_NEED_BIT(VOTE) | SPIRV_NEED_BIT(SHUFFLE) |
                           SPIRV_NEED_BIT(ARITHMETIC) | SPIRV_NEED_BIT(QUAD);
    for (ir_ref ref = IR_FIRST_FREE_REF; e->needs & needs && ref < e->fn->insts.count; ref++) {
        if (e->uses[ref] & SPIRV_LIVE && involves_subgroup(ir_at(e->fn, ref))) {
            e->origin = ir_at(e->fn, ref)->origin;
            return true;
        }
    }
    return false;
}

static void ask_for_reconvergence(spirv_emitter *e)
{
    if (spirv_use_if_present(e, SPIRV_NEED_MAXIMAL_RECONVERGENCE,
                             GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE))
        SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, SPIRV_MODE_MAXIMALLY_RECONVERGES);
    else if (e->target->host->subgroup_stages & e->target->vulkan_stage &&
             spirv_use_if_present(e, SPIRV_NEED_UNIFORM_FLOW, GCNSPV_FEATURE_SUBGROUP_UNIFORM_FLOW))
        SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point,
                  SpvExecutionModeSubgroupUniformControlFlowKHR);
    else
        spirv_add_caveat(e, SPIRV_CAVEAT_RECONVERGENCE);
}

void spirv_keep_converged(spirv_emitter *e)
{
    const spirv_target *target = e->target;
    if (target->waiting_access) {
        e->origin = target->waiting_access->origin;
        spirv_add_caveat(e, SPIRV_CAVEAT_PROGRESS);
    }
    if (target->looping_access)
        e->origin = target->looping_access->origin;
    if (find_subgroup_operation(e) || target->looping_access)
        ask_for_reconvergence(e);
}
