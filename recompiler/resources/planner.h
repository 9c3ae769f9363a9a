/* What the files of the resources pass share. */
#ifndef GCNSPV_RESOURCES_PLANNER_H
#define GCNSPV_RESOURCES_PLANNER_H

#include "recompiler/backend_vm/compile.h"
#include "recompiler/ir/lane_sets.h"
#include "recompiler/resources/plan.h"
#include "recompiler/resources/slice.h"

/* Values of the function, or steps of the plan: the words of a pointer or a table, or the one or
 * two vectors of a descriptor. Zeros follow. */
typedef struct base_words {
    ir_ref word[4];
} base_words;

/* The words that a choice decides. Those past a V#, a pointer or an S# are none. A word of a T# or
 * an S# may be a known vector that holds it. */
typedef struct choice_words {
    ir_ref word[8];
} choice_words;

/* A resource that some address names. It enters the plan if a live access uses it. */
typedef struct candidate {
    planned_resource resource;
    base_words steps;
    uint32_t index; /* in the plan, counted from 1 */
} candidate;

typedef struct planner {
    workspace *space;
    const shader_info *shader;
    ir_function *fn;
    resource_plan *plan;
    value_usage *usage;
    slice slice;
    ir_mask_judge masks;
    LIST(candidate) candidates;
    planned_resource *resources; /* the plan's, once it is compiled */
    word_list choices;           /* of candidates, and in the end of resources */
} planner;

/* Finds the steps for four values, unless the CPU can't compute one. */
bool planner_find_steps(const planner *p, const base_words *values, base_words *steps);

uint32_t planner_candidate(planner *p, resource_source source, const base_words *steps);

/* The step for word 0 or 1 of a pointer or a V#. */
static inline ir_ref planner_base_word(planner *p, const candidate *holder, uint32_t word)
{
    return holder->resource.source == SOURCE_POINTER
               ? holder->steps.word[word]
               : ir_extract(&p->slice.steps, holder->steps.word[0], word);
}

/* Compilers reach a pointer with addr64 through a V# whose base is zero. */
static inline bool planner_has_no_base(planner *p, ir_ref buffer_step)
{
    return ir_extract(&p->slice.steps, buffer_step, 0) == IR_ZERO &&
           ir_extract(&p->slice.steps, buffer_step, 1) == IR_ZERO;
}

/* Gives a candidate its place in the plan. */
planned_resource *planner_use(planner *p, uint32_t index);

/* Clears the operands that the route replaces, and makes `first` the first. */
void planner_set_route(planner *p, ir_ref ref, address_route route, uint32_t imm, ir_ref first);

/* What an offset is a multiple of, and the constant that it has beyond that. */
uint32_t planner_find_stride(const ir_function *fn, const ir_inst *offset, uint32_t *constant);

/* plan_images.c. The user is a live sample, or an access to a texel with those GCNSPV_ACCESS_*. */
void plan_image_route(planner *p, ir_ref ref);
void plan_image_use(planner *p, const ir_inst *user, uint32_t access);

/* choices.c. If the GPU only chooses among a few bases that the CPU can compute, this adds their
 * list to p->choices, and returns a new value that gives the chosen one's place in it. With
 * `skips_stale`, a way on which the words are plainly no descriptor is taken not to reach a use. */
ir_ref plan_choice(planner *p, resource_source source, const choice_words *values, bool skips_stale,
                   uint32_t *list);

/* plan_paths.c. Guards the loads that follow a loaded pointer, and gives the source the steps that
 * its outputs then need. `needed` is nonzero for those that they need now. */
void plan_guard_loads(planner *p, const ir_ref *needed, ir_ref *outputs, vm_plan_source *source);

/* plan_code.c. Sets the plan's resources and its code, from the candidates that are used. */
void plan_compile(planner *p, const pipeline_options *options);

/* plan_scalar_loads.c. For a compiled plan. */
void plan_order_scalar_loads(planner *p, const word_list *accesses);

#endif
