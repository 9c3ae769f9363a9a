#include "recompiler/ir/liveness.h"
#include "recompiler/ir/rebuild.h"
#include "recompiler/resources/lowering.h"

static bool is_code_address(const ir_inst *inst)
{
    return inst->op == IR_OP_INPUT && inst->imm - IR_INPUT_CODE_ADDRESS < 2;
}

static ir_ref lower_inst(void *user, ir_builder *b, ir_inst *inst)
{
    lowering *l = user;
    if (!l->b) {
        l->b = b;
        set_spare_zeros(l);
    }
    if (ir_has(inst, IR_MEMORY))
        return lower_access(l, inst);
    if (inst->type == IR_ADDRESS) {
        LIST_ADD(l->space, l->addresses) = *inst;
        return l->addresses.count - 1;
    }
    if (inst->op == IR_OP_INPUT && inst->imm >= IR_INPUT_USER_SGPR)
        return read_datum(l, GCNSPV_DATA_USER_SGPR, inst->imm - IR_INPUT_USER_SGPR);
    if (inst->op == IR_OP_BARRIER && inst->imm & IR_ORDER_SHARED && l->lds.binding)
        inst->imm |= IR_ORDER_BUFFERS;
    return ir_build_in_place(b, inst);
}

static ir_ref lower_code_address(void *user, ir_builder *b, ir_inst *inst)
{
    lowering *l = user;
    l->b = b;
    if (is_code_address(inst))
        return read_datum(l, GCNSPV_DATA_CODE_ADDRESS, inst->imm - IR_INPUT_CODE_ADDRESS);
    return ir_build_in_place(b, inst);
}

/* An offset into the code is a difference, from which the PC nearly always cancels. */
static bool needs_code_address(workspace *space, const ir_function *fn, const resource_plan *plan)
{
    if (!plan->reads_code_address)
        return false;
    const bool *live = ir_find_live(space, fn);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        if (live[ref] && is_code_address(ir_at(fn, ref)))
            return true;
    return false;
}

void lower_memory(pipeline *p, const memory_target *target, memory_interface *out)
{
    *out = (memory_interface){0};
    lowering l = {.space = p->space,
                  .shader = p->shader,
                  .plan = target->plan,
                  .keys = target->keys,
                  .host = target->host,
                  .layout = target->layout,
                  .out = out};
    l.resource_memories = NEW_ZEROED(p->space, lazy_memory, l.plan->resource_count);
    prepare_local_memories(&l);
    bool unfinished = false;
    p->fn = ir_rebuild(p->space, p->fn, lower_inst, &l, &unfinished);
    if (needs_code_address(p->space, p->fn, l.plan))
        p->fn = ir_rebuild(p->space, p->fn, lower_code_address, &l, &unfinished);
    if (l.lds.memory && l.lds.kind == SPIRV_MEMORY_SHARED)
        out->shared_size = 4 * out->memories.items[l.lds.memory - 1].words;
    if (l.lds.memory && l.lds.kind == SPIRV_MEMORY_BUFFER)
        out->lds_buffer_size = 4 * l.lds.words;
    if (unfinished)
        pipeline_simplify(p);
    pipeline_end_pass(p, PASS_LOWER_MEMORY);
}
