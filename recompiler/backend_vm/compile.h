/* The bytecode compiler's two ways in. Both leave their code in the lasting arena. */
#ifndef GCNSPV_BACKEND_VM_COMPILE_H
#define GCNSPV_BACKEND_VM_COMPILE_H

#include "recompiler/backend_vm/listing.h"
#include "recompiler/pipeline.h"

typedef struct vm_plan_output {
    ir_ref step;
    uint32_t word;
} vm_plan_output;

/* One block's integer arithmetic and scalar loads, whose operands are indices of `steps`. */
typedef struct vm_plan_source {
    const ir_inst *steps;
    const vm_plan_output *outputs;
    uint32_t step_count;
    uint32_t output_count;
} vm_plan_source;

vm_code vm_compile_plan(workspace *space, const pipeline_options *options,
                        const vm_plan_source *source);

/* Of p->fn, whose memory is lowered onto `memories`, with its data words in push constants. */
vm_code vm_compile_wave(pipeline *p, const spirv_memory *memories, uint32_t memory_count);

/* What those two start with. */
void vm_scalarize_plan(vm_listing *l, const vm_plan_source *source);
void vm_scalarize_wave(vm_listing *l, const pipeline *p, const spirv_memory *memories,
                       uint32_t memory_count);

#endif
