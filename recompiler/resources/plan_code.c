/* Turns the steps that the plan's resources depend on into bytecode. */
#include <string.h>

#include "recompiler/resources/planner.h"

enum { NEEDED = 1 << 0, FOR_ADDRESS = 1 << 1 };

/* Resolve must read nothing that no resource depends on. Returns NEEDED and FOR_ADDRESS by step. */
static uint32_t *find_needs(planner *p, const vm_plan_source *source, bool *follows_pointers)
{
    uint32_t *needs = NEW_ZEROED(p->space, uint32_t, source->step_count);
    for (uint32_t i = 0; i < source->output_count; i++)
        needs[source->outputs[i]] = NEEDED;
    for (ir_ref ref = source->step_count; ref-- > IR_FIRST_FREE_REF;) {
        const ir_inst *step = &source->steps[ref];
        uint32_t need = needs[ref];
        if (!need || ir_has(step, IR_HAS_NO_BLOCK))
            continue;
        if (step->op == IR_OP_LOAD_INVARIANT) {
            p->plan->load_count++;
            *follows_pointers |= need != NEEDED;
            need |= FOR_ADDRESS;
        }
        needs[step->arg[0]] |= need;
        needs[step->arg[1]] |= need;
        needs[step->arg[2]] |= need;
        needs[step->arg[3]] |= need;
    }
    return needs;
}

/* `moved` starts as the needs. */
static void keep_needed_steps(planner *p, ir_ref *moved, ir_ref *outputs, vm_plan_source *source)
{
    ir_inst *steps = p->slice.steps.fn->insts.items;
    uint32_t kept = 0;
    for (ir_ref ref = 0; ref < source->step_count; ref++) {
        if (!moved[ref] && ref >= IR_FIRST_FREE_REF)
            continue;
        moved[ref] = kept;
        ir_inst *step = &steps[kept++];
        *step = steps[ref];
        for (uint32_t i = 0; i < ir_operand_count(step); i++)
            step->arg[i] = moved[step->arg[i]];
    }
    for (uint32_t i = 0; i < source->output_count; i++)
        outputs[i] = moved[outputs[i]];
    source->step_count = kept;
}

/* Descriptors that lie in a row, in memory or in user SGPRs, are in a row by this. */
static uint64_t origin_of(const ir_function *steps, const candidate *used)
{
    const ir_inst *step = ir_at(steps, used->steps.word[0]);
    while (step->op == IR_OP_EXTRACT || step->op == IR_OP_VECTOR)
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
static ranked *rank_resources(const planner *p, bool by_origin)
{
    ranked *order = NEW_SCRATCH(p->space, ranked, p->plan->resource_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < p->candidates.count; i++) {
        const candidate *used = &p->candidates.items[i];
        if (!used->index)
            continue;
        ranked added = {by_origin ? origin_of(p->slice.steps.fn, used) : 0, used};
        uint32_t place = count++;
        for (; place && order[place - 1].origin > added.origin; place--)
            order[place] = order[place - 1];
        order[place] = added;
    }
    return order;
}

static void note_constants(const ir_function *steps, const ir_ref words[4],
                           planned_resource *resource)
{
    for (uint32_t i = 0; i < 4; i++) {
        if (ir_is_const(steps, words[i])) {
            resource->constant_words |= 1u << i;
            resource->constants[i] = ir_at(steps, words[i])->arg[0];
        }
    }
}

/* Returns how many. */
static uint32_t add_outputs(const ir_function *steps, const candidate *used,
                            planned_resource *resource, ir_ref *outputs)
{
    const ir_inst *first = ir_at(steps, used->steps.word[0]);
    memcpy(outputs, used->steps.word, sizeof(used->steps.word));
    if (first->type == IR_B32) {
        note_constants(steps, used->steps.word, resource);
        return 4;
    }
    if (first->op == IR_OP_VECTOR && !is_image_or_sampler(resource))
        note_constants(steps, first->arg, resource);
    return planned_word_count(resource) / 4;
}

void plan_compile(planner *p, const pipeline_options *options)
{
    static const pipeline_options no_passes = {.skip = VM_PASSES};
    resource_plan *plan = p->plan;
    const ir_function *steps = p->slice.steps.fn;
    planned_resource *resources = NEW_LASTING(p->space, planned_resource, plan->resource_count);
    ir_ref *outputs = NEW_SCRATCH(p->space, ir_ref, 4 * plan->resource_count);
    vm_plan_source source = {steps->insts.items, outputs, steps->insts.count, 0};
    const ranked *order = rank_resources(p, options);
    for (uint32_t i = 0, words = 0; i < plan->resource_count; i++) {
        planned_resource *resource = &resources[order[i].used->index - 1];
        *resource = order[i].used->resource;
        resource->first_output = words;
        words += planned_word_count(resource);
        source.output_count +=
            add_outputs(steps, order[i].used, resource, outputs + source.output_count);
    }
    plan->resources = p->resources = resources;

    bool follows_pointers = false;
    uint32_t other_reads = plan->load_count;
    uint32_t *needs = find_needs(p, &source, &follows_pointers);
    if (follows_pointers && p->fn->blocks.count > 1) {
        plan->load_count = other_reads;
        source.step_count = 0;
        plan_guard_loads(p, needs, outputs, &source);
    } else if (!options && vm_write_plain_plan(p->space, &source, needs, &plan->code)) {
        return;
    } else {
        keep_needed_steps(p, needs, outputs, &source);
    }
    plan->code = vm_compile_plan(p->space, options ? options : &no_passes, &source);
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
