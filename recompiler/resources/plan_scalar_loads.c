/* A scalar load may see stale data, but never what its wave stores afterwards. A host may move an
 * invariant load down, or run other lanes' stores first. So where the shader writes the same
 * memory, the load becomes an ordinary one, which lockstep keeps in order. */
#include "recompiler/resources/planner.h"

static const uint32_t *resources_of(const planner *p, const ir_inst *access, uint32_t *count)
{
    const ir_inst *address = ir_at(p->fn, access->arg[1]);
    bool is_global = address->op == IR_OP_BUFFER_ADDRESS || address->op == IR_OP_POINTER_ADDRESS;
    *count = 0;
    return is_global && address_route_of(address) != ROUTE_PAGES
               ? route_options(address, p->plan->choices, count)
               : NULL;
}

/* By resource. */
static const ir_byte_range *find_written(const planner *p, const word_list *accesses)
{
    ir_byte_range *written = NEW_ZEROED(p->space, ir_byte_range, p->plan->resource_count);
    for (uint32_t i = 0; i < accesses->count; i++) {
        const ir_inst *write = ir_at(p->fn, accesses->items[i]);
        if (!ir_has(write, IR_EFFECT))
            continue;
        uint32_t count = 0;
        for (const uint32_t *resource = resources_of(p, write, &count); count--;) {
            ir_byte_range *all = &written[*resource++], more = ir_bytes_reached(p->fn, write);
            all->start = all->end && all->start < more.start ? all->start : more.start;
            all->end = all->end > more.end ? all->end : more.end;
        }
    }
    return written;
}

static bool writes_through_pointers(const resource_plan *plan)
{
    for (uint32_t i = 0; i < plan->resource_count; i++)
        if (plan->resources[i].access & GCNSPV_ACCESS_WRITE &&
            is_used_as_pointer(&plan->resources[i]))
            return true;
    return plan->paged_access & GCNSPV_ACCESS_WRITE;
}

static bool may_be_overwritten(const planner *p, const ir_inst *load, const ir_byte_range *written,
                               bool pointers_write)
{
    address_route route = address_route_of(ir_at(p->fn, load->arg[1]));
    if (route == ROUTE_PAGES || route == ROUTE_TABLE)
        return pointers_write;
    uint32_t count = 0;
    for (const uint32_t *resource = resources_of(p, load, &count); count--; resource++) {
        if (pointers_write && is_used_as_pointer(&p->resources[*resource]))
            return true;
        ir_byte_range stored = written[*resource];
        ir_byte_range read = stored.end ? ir_bytes_reached(p->fn, load) : stored;
        if (ir_ranges_overlap(read, stored))
            return true;
    }
    return false;
}

static bool may_write_what_it_reads(const resource_plan *plan)
{
    for (uint32_t i = 0; i < plan->resource_count; i++)
        if (plan->resources[i].access & GCNSPV_ACCESS_WRITE && plan->resources[i].uses & USE_SCALAR)
            return true;
    return false;
}

void plan_order_scalar_loads(planner *p, const word_list *accesses)
{
    const uint32_t uses = USE_CHANGING | USE_LOAD;
    resource_plan *plan = p->plan;
    if (p->shader->stage != GCNSPV_STAGE_COMPUTE || !(plan->uses & USE_SCALAR))
        return;
    bool pointers_write = writes_through_pointers(plan);
    if (!pointers_write && !may_write_what_it_reads(plan))
        return;
    const ir_byte_range *written = find_written(p, accesses);
    for (uint32_t i = 0; i < accesses->count; i++) {
        ir_inst *load = ir_at(p->fn, accesses->items[i]);
        if (load->op != IR_OP_LOAD_INVARIANT || !p->usage->liveness.live[accesses->items[i]] ||
            ir_at(p->fn, load->arg[1])->flags & IR_ADDRESS_TABLE ||
            !may_be_overwritten(p, load, written, pointers_write))
            continue;
        ir_set_op(p->fn, accesses->items[i], IR_OP_LOAD);
        load->is_settled = false;
        plan->uses |= uses;
        uint32_t count = 0;
        for (const uint32_t *resource = resources_of(p, load, &count); count--;)
            p->resources[*resource++].uses |= uses;
    }
}
