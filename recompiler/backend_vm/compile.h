/* The bytecode compiler's ways in. All leave their code in the lasting arena. */
#ifndef GCNSPV_BACKEND_VM_COMPILE_H
#define GCNSPV_BACKEND_VM_COMPILE_H

#include "recompiler/backend_vm/listing.h"
#include "recompiler/pipeline.h"

/* One block's integer arithmetic and scalar loads, whose operands are indices of `steps`. */
typedef struct vm_plan_source {
    const ir_inst *steps;
    const ir_ref *outputs; /* steps, whose words are the plan's outputs in that order */
    uint32_t step_count;
    uint32_t output_count;
} vm_plan_source;

vm_code vm_compile_plan(workspace *space, const pipeline_options *options,
                        const vm_plan_source *source);

/* For a plan that will run once, of whose steps it takes those that are `needed`. Returns false if
 * it is not simple enough. */
bool vm_write_plain_plan(workspace *space, const vm_plan_source *source, const uint32_t *needed,
                         vm_code *code);

/* The plan's input for one of the IR's. */
static inline uint32_t vm_plan_input(uint32_t input)
{
    return input >= IR_INPUT_USER_SGPR ? VM_INPUT_USER_DATA + input - IR_INPUT_USER_SGPR
                                       : VM_INPUT_CODE_ADDRESS + input - IR_INPUT_CODE_ADDRESS;
}

/* Of p->fn, whose memory is lowered onto `memories`, with its data words in push constants. */
vm_code vm_compile_wave(pipeline *p, const spirv_memory *memories, uint32_t memory_count);

/* What vm_compile_plan and vm_compile_wave start with. */
void vm_scalarize_plan(vm_listing *l, const vm_plan_source *source);
void vm_scalarize_wave(vm_listing *l, const pipeline *p, const spirv_memory *memories,
                       uint32_t memory_count);

#endif
