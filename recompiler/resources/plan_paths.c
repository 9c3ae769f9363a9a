/* Tables hold stale pointers for the paths that a shader doesn't take. So a load through a pointer
 * that was itself loaded is guarded by the branches that lead to it.
 *
 * A branch counts only if user SGPRs, and words that the plan reads anyway, decide it: any other
 * memory may still be written before the shader runs. Other loads get no guard, since a resource
 * that is null on one path makes another variant. */
#include "recompiler/resources/planner.h"

enum { AFTER_LOAD = 1 << 0, AFTER_OTHER_MEMORY = 1 << 1 };

static uint8_t *trace_loads(const planner *p, const ir_ref *needed, uint32_t needed_count)
{
    const ir_function *steps = p->slice.steps.fn;
    uint8_t *traces = NEW_ZEROED(p->space, uint8_t, steps->insts.count);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < steps->insts.count; ref++) {
        const ir_inst *step = ir_at(steps, ref);
        if (step->op == IR_OP_LOAD_INVARIANT)
            traces[ref] = ref < needed_count && needed[ref] ? AFTER_LOAD : AFTER_OTHER_MEMORY;
        for (uint32_t i = 0; i < ir_operand_count(step); i++)
            traces[ref] |= traces[step->arg[i]];
    }
    return traces;
}

/* For each block, a step that is true if it may be reached. */
static ir_ref *find_reach(planner *p, const uint8_t *traces)
{
    ir_builder *steps = &p->slice.steps;
    ir_ref *reach = NEW_SCRATCH(p->space, ir_ref, p->fn->blocks.count);
    reach[0] = IR_TRUE;
    for (uint32_t index = 1; index < p->fn->blocks.count; index++) {
        const ir_block *block = ir_block_at(p->fn, index);
        const ir_block *above = ir_block_at(p->fn, block->dominator);
        uint32_t entries = block->predecessor_count - ir_is_loop_header(p->fn, index);
        ir_ref condition = entries == 1 ? slice_step(&p->slice, above->condition) : IR_NONE;
        reach[index] = reach[block->dominator];
        if (condition && !(traces[condition] & AFTER_OTHER_MEMORY))
            reach[index] = ir_and(steps, reach[index],
                                  above->next[0] == index ? condition : ir_not(steps, condition));
    }
    return reach;
}

/* For each step that loads, the block that dominates all that make this load. A guard then depends
 * only on the loads of earlier blocks, and so never on its own. */
static uint32_t *find_homes(const planner *p, uint32_t step_count)
{
    uint32_t *homes = NEW_SCRATCH(p->space, uint32_t, step_count);
    for (ir_ref step = 0; step < step_count; step++)
        homes[step] = IR_NO_BLOCK;
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < p->slice.value_count; ref++) {
        const ir_inst *load = ir_at(p->fn, ref);
        if (load->op != IR_OP_LOAD_INVARIANT)
            continue;
        uint32_t *home = &homes[slice_step(&p->slice, ref)];
        if (*home == IR_NO_BLOCK)
            *home = load->block;
        while (!ir_dominates(p->fn, *home, load->block))
            *home = ir_block_at(p->fn, *home)->dominator;
    }
    return homes;
}

static void sort_steps(planner *p, ir_ref *outputs, vm_plan_source *source)
{
    const ir_function *steps = p->slice.steps.fn;
    ir_inst *sorted = NEW_SCRATCH(p->space, ir_inst, steps->insts.count);
    ir_ref *moved = NEW_ZEROED(p->space, ir_ref, steps->insts.count);
    uint8_t *visited = NEW_ZEROED(p->space, uint8_t, steps->insts.count); /* of its operands */
    word_list path = {0};
    for (ir_ref ref = 0; ref < IR_FIRST_FREE_REF; ref++)
        sorted[moved[ref] = source->step_count++] = *ir_at(steps, ref);
    for (uint32_t i = 0; i < source->output_count; i++) {
        for (LIST_ADD(p->space, path) = outputs[i]; path.count;) {
            ir_ref ref = LIST_LAST(path);
            ir_inst step = *ir_at(steps, ref);
            if (visited[ref] < ir_operand_count(&step)) {
                LIST_ADD(p->space, path) = step.arg[visited[ref]++];
                continue;
            }
            path.count--;
            if (moved[ref] || ref == IR_NONE)
                continue;
            for (uint32_t n = 0; n < ir_operand_count(&step); n++)
                step.arg[n] = moved[step.arg[n]];
            sorted[moved[ref] = source->step_count++] = step;
            p->plan->load_count += step.op == IR_OP_LOAD_INVARIANT;
        }
        outputs[i] = moved[outputs[i]];
    }
    source->steps = sorted;
}

void plan_guard_loads(planner *p, const ir_ref *needed, ir_ref *outputs, vm_plan_source *source)
{
    uint32_t count = p->slice.steps.fn->insts.count;
    slice_other_arithmetic(&p->slice);
    const uint8_t *traces = trace_loads(p, needed, count);
    const ir_ref *reach = find_reach(p, traces);
    const uint32_t *homes = find_homes(p, count);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < count; ref++) {
        ir_inst *step = ir_at(p->slice.steps.fn, ref);
        if (step->op == IR_OP_LOAD_INVARIANT && traces[step->arg[1]] && homes[ref] != IR_NO_BLOCK)
            step->arg[0] = reach[homes[ref]];
    }
    sort_steps(p, outputs, source);
}
