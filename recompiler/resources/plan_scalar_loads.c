/* A scalar load may see stale data, but never what its wave stores afterwards. A host may move an
 * invariant load down, or run other lanes' stores first. So where the shader writes the same
 * memory, the load becomes an ordinary one, which lockstep keeps in order. */
#include "recompiler/resources/planner.h"

static bool writes_through_pointers(const resource_plan *plan)
{
    for (uint32_t i = 0; i < plan->resource_count; i++)
        if (plan->resources[i].access & GCNSPV_ACCESS_WRITE &&
            is_used_as_pointer(&plan->resources[i]))
            return true;
    return plan->paged_access & GCNSPV_ACCESS_WRITE;
}

static bool may_be_overwritten(const resource_plan *plan, const ir_inst *address,
                               bool pointers_write)
{
    address_route route = address_route_of(address);
    if (route == ROUTE_PAGES || route == ROUTE_TABLE)
        return pointers_write;
    uint32_t count = 0;
    for (const uint32_t *option = route_options(address, plan->choices, &count); count--;) {
        const planned_resource *resource = &plan->resources[*option++];
        if (resource->access & GCNSPV_ACCESS_WRITE ||
            (pointers_write && is_used_as_pointer(resource)))
            return true;
    }
    return false;
}

void plan_order_scalar_loads(planner *p, const word_list *accesses)
{
    const uint32_t uses = USE_CHANGING | USE_LOAD;
    resource_plan *plan = p->plan;
    if (p->shader->stage != GCNSPV_STAGE_COMPUTE || !(plan->uses & USE_SCALAR))
        return;
    bool pointers_write = writes_through_pointers(plan);
    for (uint32_t i = 0; i < accesses->count; i++) {
        ir_inst *load = ir_at(p->fn, accesses->items[i]);
        if (load->op != IR_OP_LOAD_INVARIANT || !p->usage->liveness.live[accesses->items[i]])
            continue;
        const ir_inst *address = ir_at(p->fn, load->arg[1]);
        if (address->flags & IR_ADDRESS_TABLE || !may_be_overwritten(plan, address, pointers_write))
            continue;
        load->op = IR_OP_LOAD;
        load->is_settled = false;
        p->fn->may_have[IR_OP_LOAD] = true;
        plan->uses |= uses;
        if (address_route_of(address) == ROUTE_PAGES)
            continue;
        uint32_t count = 0;
        for (const uint32_t *option = route_options(address, plan->choices, &count); count--;)
            p->resources[*option++].uses |= uses;
    }
}
