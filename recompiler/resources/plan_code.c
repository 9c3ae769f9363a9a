/* Turns the steps that the plan's resources depend on into bytecode. */
#include "recompiler/resources/planner.h"

enum { NEEDED = 1 << 0, FOR_ADDRESS = 1 << 1 };

/* Resolve must read nothing that no resource depends on, so the other steps go. */
static void keep_needed_steps(planner *p, vm_plan_output *outputs, vm_plan_source *source)
{
    ir_inst *steps = p->slice.steps.fn->insts.items;
    uint32_t count = p->slice.steps.fn->insts.count;
    ir_ref *moved = NEW_ZEROED(p->space, ir_ref, count);
    for (uint32_t i = 0; i < source->output_count; i++)
        moved[outputs[i].step] = NEEDED;
    bool follows_pointers = false;
    for (ir_ref ref = count; ref-- > IR_FIRST_FREE_REF;) {
        uint32_t need = moved[ref];
        if (need && steps[ref].op == IR_OP_LOAD_INVARIANT) {
            follows_pointers |= need != NEEDED;
            need |= FOR_ADDRESS;
        }
        for (uint32_t i = 0; need && i < ir_operand_count(&steps[ref]); i++)
            moved[steps[ref].arg[i]] |= need;
    }
    if (follows_pointers && p->fn->blocks.count > 1) {
        plan_guard_loads(p, moved, outputs, source);
        return;
    }

    for (ir_ref ref = 0; ref < count; ref++) {
        if (!moved[ref] && ref >= IR_FIRST_FREE_REF)
            continue;
        moved[ref] = source->step_count;
        ir_inst *step = &steps[source->step_count++];
        *step = steps[ref];
        for (uint32_t i = 0; i < ir_operand_count(step); i++)
            step->arg[i] = moved[step->arg[i]];
        p->plan->load_count += step->op == IR_OP_LOAD_INVARIANT;
    }
    for (uint32_t i = 0; i < source->output_count; i++)
        outputs[i].step = moved[outputs[i].step];
    source->steps = steps;
}

/* Descriptors that lie in a row, in memory or in user SGPRs, are in a row by this. */
static uint64_t origin_of(const ir_function *steps, const candidate *used)
{
    const ir_inst *step = ir_at(steps, used->steps.word[0]);
    if (step->op == IR_OP_EXTRACT || step->op == IR_OP_VECTOR)
        step = ir_at(steps, step->arg[0]);
    if (step->op != IR_OP_LOAD_INVARIANT)
        return step->imm;
    const ir_inst *address = ir_at(steps, step->arg[1]);
    uint32_t offset = ir_at(steps, address->arg[2])->arg[0] + ir_at(steps, address->arg[3])->arg[0];
    return (uint64_t)address->arg[0] << 32 | offset;
}

typedef struct ranked {
    uint64_t origin;
    const candidate *used;
} ranked;

/* In that order, one copy can serve many. */
static ranked *rank_resources(const planner *p)
{
    ranked *order = NEW_SCRATCH(p->space, ranked, p->plan->resource_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < p->candidates.count; i++) {
        const candidate *used = &p->candidates.items[i];
        if (!used->index)
            continue;
        ranked added = {origin_of(p->slice.steps.fn, used), used};
        uint32_t place = count++;
        for (; place && order[place - 1].origin > added.origin; place--)
            order[place] = order[place - 1];
        order[place] = added;
    }
    return order;
}

static void add_outputs(const planner *p, const candidate *used, planned_resource *resource,
                        vm_plan_output *outputs)
{
    bool has_vectors = resource->source == SOURCE_IMAGE || resource->source == SOURCE_SAMPLER;
    for (uint32_t i = 0; i < planned_word_count(resource); i++) {
        ir_ref step = used->steps.word[has_vectors ? i / 4 : i];
        outputs[i] = (vm_plan_output){step, has_vectors ? i % 4 : 0};
        if (!has_vectors && ir_is_const(p->slice.steps.fn, step)) {
            resource->constant_words |= 1u << i;
            resource->constants[i] = ir_at(p->slice.steps.fn, step)->arg[0];
        }
    }
}

void plan_compile(planner *p, const pipeline_options *options)
{
    resource_plan *plan = p->plan;
    planned_resource *resources = NEW_LASTING(p->space, planned_resource, plan->resource_count);
    vm_plan_output *outputs = NEW_SCRATCH(p->space, vm_plan_output, 8 * plan->resource_count);
    vm_plan_source source = {.outputs = outputs};
    const ranked *order = rank_resources(p);
    for (uint32_t i = 0; i < plan->resource_count; i++) {
        planned_resource *resource = &resources[order[i].used->index - 1];
        *resource = order[i].used->resource;
        resource->first_output = source.output_count;
        add_outputs(p, order[i].used, resource, outputs + source.output_count);
        source.output_count += planned_word_count(resource);
    }
    keep_needed_steps(p, outputs, &source);
    plan->resources = resources;
    plan->code = vm_compile_plan(p->space, options, &source);
}

const char *verify_plan(const resource_plan *plan)
{
    enum { WIDEST_ACCESS = 4 };
    uint32_t reads = 0;
    const char *fault = vm_verify_plan(&plan->code, &reads);
    if (fault)
        return fault;
    uint32_t outputs = plan->code.slots[false][VM_OUTPUT];
    for (uint32_t i = 0; i < plan->resource_count; i++) {
        const planned_resource *resource = &plan->resources[i];
        if ((uint32_t)resource->source > SOURCE_SAMPLER_TABLE || resource->widest > WIDEST_ACCESS ||
            (uint64_t)resource->first_output + planned_word_count(resource) > outputs)
            return "a resource of the plan is not one that its bytecode gives";
        reads += planned_read_count(resource);
    }
    /* Grouping copies may have left fewer reads than were counted, but each gave some word. */
    bool fits = reads <= plan->load_count && plan->load_count <= reads + outputs;
    return fits ? NULL : "the plan's count of reads is wrong";
}
