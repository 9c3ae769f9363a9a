/* Runs every compute case on the wave VM, in each way that must not change its results. */
#include "tests/vm/cases.h"

#include <pthread.h>

static bool has_images(const char *name)
{
    static const char *const programs[] = {
        "asm_resource_table/", "cube_and_array/", "descriptor_", "game_taa_resolve/",
        "one_wave_barriers/",  "storage_images/", "texture_ops/"};
    for (size_t i = 0; i < COUNT(programs); i++)
        if (strncmp(name, programs[i], strlen(programs[i])) == 0)
            return true;
    return false;
}

static void check_refusal(const char *name)
{
    guest_case guest;
    vm_job job;
    case_error error;
    load_case(&guest, name);
    assert_false(vm_job_prepare(&job, &guest, NULL, &error));
    assert_int_equal(job.status, GCNSPV_ERROR_UNSUPPORTED);
    assert_non_null(strstr(error.text, "the VM has no images, at offset"));
    vm_job_release(&job);
    case_free(&guest);
}

/* The ranges alone must bring untouched memory up to date. */
static void check_written_ranges(gcnspv_vm *vm, const guest_case *guest, const char *name)
{
    guest_case copy;
    load_case(&copy, name);
    uint64_t end = 0;
    const gcnspv_range *range;
    for (uint32_t i = 0; (range = gcnspv_vm_written_range(vm, i)); i++) {
        assert_true(range->size && range->address > end);
        end = range->address + range->size;
        for (uint64_t at = range->address; at < end; at++)
            *case_memory(&copy, at, 1) = *case_memory(guest, at, 1);
    }
    for (size_t i = 0; i < guest->segment_count; i++)
        assert_int_equal(
            memcmp(copy.segments[i].bytes, guest->segments[i].bytes, guest->segments[i].size), 0);
    case_free(&copy);
}

/* Its ranges end inside words. */
static void *map_in_crumbs(void *user, uint64_t address, uint32_t access, gcnspv_range *range)
{
    enum { CRUMB = 37 };
    uint8_t *host = vm_map_case(user, address, access, range);
    if (!host)
        return NULL;
    uint64_t skipped = (address - range->address) / CRUMB * CRUMB;
    uint64_t left = range->size - skipped;
    *range = (gcnspv_range){range->address + skipped, left < CRUMB ? left : CRUMB};
    return host + skipped;
}

static void check_run(const char *name, const vm_engine_options *options, gcnspv_map_fn map)
{
    guest_case guest;
    vm_job job;
    load_case(&guest, name);
    prepare_job(&job, &guest, options);
    job.run.map = map;
    assert_int_equal(gcnspv_vm_run(job.vm, &job.run), GCNSPV_OK);
    assert_results(&guest, options->skip_passes ? options->skip_passes : "with all passes");
    check_written_ranges(job.vm, &guest, name);
    vm_job_release(&job);
    case_free(&guest);
}

typedef struct share {
    gcnspv_vm *vm;
    gcnspv_run_info run;
    gcnspv_status status;
} share;

static void *run_share(void *argument)
{
    share *own = argument;
    own->status = gcnspv_vm_run(own->vm, &own->run);
    return NULL;
}

static void check_two_threads(const char *name)
{
    guest_case guest;
    vm_job job;
    pthread_t thread;
    load_case(&guest, name);
    prepare_job(&job, &guest, NULL);
    share first = {.vm = job.vm, .run = job.run};
    share rest = {.run = job.run};
    first.run.group_count = rest.run.first_group =
        (guest.dispatch[0] * guest.dispatch[1] * guest.dispatch[2] + 1) / 2;
    assert_int_equal(gcnspv_vm_create(job.kernel, &rest.vm), GCNSPV_OK);
    assert_int_equal(pthread_create(&thread, NULL, run_share, &rest), 0);
    run_share(&first);
    pthread_join(thread, NULL);
    assert_int_equal(first.status, GCNSPV_OK);
    assert_int_equal(rest.status, GCNSPV_OK);
    assert_results(&guest, "on two threads");
    gcnspv_vm_destroy(rest.vm);
    vm_job_release(&job);
    case_free(&guest);
}

static void test_case(void **state)
{
    const char *name = *state;
    if (has_images(name)) {
        check_refusal(name);
        return;
    }
    check_run(name, &(vm_engine_options){.context_flags = GCNSPV_CONTEXT_VALIDATE_IR}, vm_map_case);
    check_run(name, &(vm_engine_options){.run_flags = GCNSPV_RUN_PORTABLE}, map_in_crumbs);
    check_run(name, &(vm_engine_options){.skip_passes = ALL_STEPS}, vm_map_case);
    check_run(name, &(vm_engine_options){.skip_passes = "per-lane,vm-fuse"}, vm_map_case);
    check_two_threads(name);
}

int main(void)
{
    return run_on_cases("cs.bin", test_case);
}
