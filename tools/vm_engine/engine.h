/* Runs cases on the wave VM, through the public API alone, as an emulator would. */
#ifndef GCNSPV_TOOLS_VM_ENGINE_ENGINE_H
#define GCNSPV_TOOLS_VM_ENGINE_ENGINE_H

#include "tools/common/case.h"

#include <gcnspv/vm.h>

typedef struct vm_engine_options {
    uint32_t context_flags;  /* GCNSPV_CONTEXT_* */
    const char *skip_passes; /* as in gcnspv_context_info */
    uint32_t run_flags;      /* GCNSPV_RUN_* */
    uint32_t loop_limit;     /* 0 for the default */
} vm_engine_options;

/* A case that is ready to run. It points into the case. */
typedef struct vm_job {
    gcnspv_context *context;
    gcnspv_program *program;
    gcnspv_state *state;
    gcnspv_kernel *kernel;
    gcnspv_vm *vm;
    gcnspv_run_info run;
    gcnspv_status status; /* why the latest call returned false, if the library refused */
} vm_job;

/* A gcnspv_map_fn whose `user` is the guest_case. */
void *vm_map_case(void *user, uint64_t address, uint32_t access, gcnspv_range *range);

/* `options` may be NULL. Release the job whether this fails or not. */
bool vm_job_prepare(vm_job *job, guest_case *guest, const vm_engine_options *options,
                    case_error *error);
bool vm_job_run(vm_job *job, case_error *error);
void vm_job_release(vm_job *job);

/* All three. */
bool vm_engine_run(guest_case *guest, const vm_engine_options *options, case_error *error);

#endif
