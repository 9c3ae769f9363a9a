#include "tools/vm_engine/engine.h"

#include <stdlib.h>

void *vm_map_case(void *user, uint64_t address, uint32_t access, gcnspv_range *range)
{
    (void)access;
    const case_segment *segment = case_find_segment(user, address);
    if (!segment)
        return NULL;
    *range = (gcnspv_range){segment->address, segment->size};
    return segment->bytes;
}

static gcnspv_status compile(vm_job *job, const guest_case *guest, const vm_engine_options *options)
{
    const gcnspv_context_info settings = {.struct_size = sizeof settings,
                                          .flags = options->context_flags,
                                          .skip_passes = options->skip_passes};
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    case_stage_info(guest, &guest->stages[0], &lift, &resolve);
    gcnspv_status status = gcnspv_context_create(&settings, &job->context);
    if (status == GCNSPV_OK)
        status = gcnspv_lift(job->context, &lift, &job->program);
    if (status == GCNSPV_OK)
        status = gcnspv_state_create(job->program, &job->state);
    if (status == GCNSPV_OK)
        status = gcnspv_resolve(job->state, &resolve);
    const gcnspv_kernel_info kernel = {.struct_size = sizeof kernel, .state = job->state};
    if (status == GCNSPV_OK)
        status = gcnspv_kernel_compile(job->context, &kernel, &job->kernel);
    return status == GCNSPV_OK ? gcnspv_vm_create(job->kernel, &job->vm) : status;
}

bool vm_job_prepare(vm_job *job, guest_case *guest, const vm_engine_options *options,
                    case_error *error)
{
    static const vm_engine_options defaults;
    options = options ? options : &defaults;
    *job = (vm_job){.status = GCNSPV_OK};
    if (case_is_draw(guest))
        return case_fail(error, "the case is a draw, and the VM runs only compute shaders");
    job->status = compile(job, guest, options);
    if (job->status != GCNSPV_OK) {
        /* The calls that take no context have no message. */
        const char *cause = gcnspv_context_error(job->context);
        return case_fail(error, "%s: %s", gcnspv_status_name(job->status),
                         *cause ? cause : "preparing the case for the VM failed");
    }
    job->run = (gcnspv_run_info){
        .struct_size = sizeof job->run,
        .flags = options->run_flags,
        .state = job->state,
        .map = vm_map_case,
        .map_user = guest,
        .gds = calloc(1, GCNSPV_GDS_SIZE),
        .group_counts = {guest->dispatch[0], guest->dispatch[1], guest->dispatch[2]},
        .loop_limit = options->loop_limit,
    };
    return job->run.gds || case_fail(error, "out of memory");
}

bool vm_job_run(vm_job *job, case_error *error)
{
    job->status = gcnspv_vm_run(job->vm, &job->run);
    return job->status == GCNSPV_OK ||
           case_fail(error, "%s: %s", gcnspv_status_name(job->status), gcnspv_vm_error(job->vm));
}

void vm_job_release(vm_job *job)
{
    free(job->run.gds);
    gcnspv_vm_destroy(job->vm);
    gcnspv_kernel_destroy(job->kernel);
    gcnspv_state_destroy(job->state);
    gcnspv_program_destroy(job->program);
    gcnspv_context_destroy(job->context);
}

bool vm_engine_run(guest_case *guest, const vm_engine_options *options, case_error *error)
{
    vm_job job;
    bool ran = vm_job_prepare(&job, guest, options, error) && vm_job_run(&job, error);
    vm_job_release(&job);
    return ran;
}
