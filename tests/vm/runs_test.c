/* The API of gcnspv/vm.h: wrong calls, limits, shares of a dispatch, and what a run leaves alone.
 */
#include "tests/vm/cases.h"

#include <fenv.h>
#include <stdlib.h>

#define COLLATZ "collatz/gfx7-aco"

static guest_case guest;
static vm_job job;

static void open_case(const char *name)
{
    load_case(&guest, name);
    prepare_job(&job, &guest, NULL);
}

static int close_case(void **state)
{
    (void)state;
    vm_job_release(&job);
    case_free(&guest);
    return 0;
}

static void assert_fails(const gcnspv_run_info *run, gcnspv_status status, const char *part)
{
    assert_int_equal(gcnspv_vm_run(job.vm, run), status);
    if (!strstr(gcnspv_vm_error(job.vm), part))
        fail_msg("\"%s\" doesn't say \"%s\"", gcnspv_vm_error(job.vm), part);
}

#define ASSERT_REJECTS(field, value, part)                   \
    do {                                                     \
        gcnspv_run_info wrong = job.run;                     \
        wrong.field = (value);                               \
        assert_fails(&wrong, GCNSPV_ERROR_ARGUMENT, (part)); \
    } while (0)

static void test_wrong_runs_are_named(void **state)
{
    (void)state;
    gcnspv_state *unresolved = NULL;
    open_case("asm_gds_append/gfx7");
    assert_int_equal(gcnspv_state_create(job.program, &unresolved), GCNSPV_OK);
    assert_fails(NULL, GCNSPV_ERROR_ARGUMENT, "NULL");
    ASSERT_REJECTS(struct_size, 0, "struct_size");
    ASSERT_REJECTS(flags, 0x80000000u, "flags");
    ASSERT_REJECTS(state, NULL, "state");
    ASSERT_REJECTS(state, unresolved, "resolved");
    ASSERT_REJECTS(map, NULL, "maps");
    ASSERT_REJECTS(gds, NULL, "GDS");
    assert_null(gcnspv_vm_written_range(job.vm, 0));
    assert_int_equal(gcnspv_vm_run(NULL, &job.run), GCNSPV_ERROR_ARGUMENT);

    gcnspv_kernel *kernel = job.kernel;
    const gcnspv_kernel_info info = {sizeof info, unresolved};
    assert_int_equal(gcnspv_kernel_compile(job.context, &info, &kernel), GCNSPV_ERROR_ARGUMENT);
    assert_null(kernel);
    gcnspv_state_destroy(unresolved);

    assert_int_equal(gcnspv_vm_run(job.vm, &job.run), GCNSPV_OK);
    assert_string_equal(gcnspv_vm_error(job.vm), "");
    assert_results(&guest, "after the wrong calls");
}

static void test_a_kernel_serves_one_key(void **state)
{
    (void)state;
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    open_case(COLLATZ);
    case_stage_info(&guest, guest.stages, &lift, &resolve);
    resolve.read = NULL;
    assert_int_equal(gcnspv_resolve(job.state, &resolve), GCNSPV_OK);
    assert_fails(&job.run, GCNSPV_ERROR_STALE, "key");
}

static void test_the_loop_limit_ends_a_run(void **state)
{
    (void)state;
    open_case(COLLATZ);
    job.run.loop_limit = 3;
    assert_fails(&job.run, GCNSPV_ERROR_LIMIT, "(0, 0, 0) went round loops 3 times");
    job.run.loop_limit = 0;
    assert_int_equal(gcnspv_vm_run(job.vm, &job.run), GCNSPV_OK);
    assert_results(&guest, "after a run that was cut short");
}

/* Each of its threads writes one word. */
static void test_a_share_writes_only_its_own_range(void **state)
{
    (void)state;
    enum { GROUP_BYTES = 4 * 64 };
    open_case(COLLATZ);
    job.run.first_group = job.run.group_count = 1;
    assert_int_equal(gcnspv_vm_run(job.vm, &job.run), GCNSPV_OK);
    const gcnspv_range *range = gcnspv_vm_written_range(job.vm, 0);
    assert_non_null(range);
    assert_int_equal(range->address, guest.expectations[0].address + GROUP_BYTES);
    assert_int_equal(range->size, GROUP_BYTES);
    assert_null(gcnspv_vm_written_range(job.vm, 1));

    job.run.first_group = UINT64_MAX;
    assert_int_equal(gcnspv_vm_run(job.vm, &job.run), GCNSPV_OK);
    assert_null(gcnspv_vm_written_range(job.vm, 0));
    job.run.first_group = job.run.group_counts[1] = 0;
    assert_int_equal(gcnspv_vm_run(job.vm, &job.run), GCNSPV_OK);
    assert_null(gcnspv_vm_written_range(job.vm, 0));
}

static void *map_for_reading(void *user, uint64_t address, uint32_t access, gcnspv_range *range)
{
    return access & GCNSPV_ACCESS_WRITE ? NULL : vm_map_case(user, address, access, range);
}

static void test_memory_that_is_not_writable_stays(void **state)
{
    (void)state;
    guest_case before;
    load_case(&before, "atomic_histogram/gfx7-aco");
    open_case("atomic_histogram/gfx7-aco");
    job.run.map = map_for_reading;
    assert_int_equal(gcnspv_vm_run(job.vm, &job.run), GCNSPV_OK);
    assert_null(gcnspv_vm_written_range(job.vm, 0));
    for (size_t i = 0; i < guest.segment_count; i++)
        assert_memory_equal(guest.segments[i].bytes, before.segments[i].bytes,
                            guest.segments[i].size);
    case_free(&before);
}

static void test_the_callers_rounding_is_ignored_and_kept(void **state)
{
    (void)state;
    open_case("asm_float_rounding/gfx7");
    fesetround(FE_UPWARD);
    gcnspv_status status = gcnspv_vm_run(job.vm, &job.run);
    int after = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(status, GCNSPV_OK);
    assert_int_equal(after, FE_UPWARD);
    assert_results(&guest, "rounding upwards");
}

static void *allocate_while_allowed(void *user, size_t size)
{
    return *(bool *)user ? malloc(size) : NULL;
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static void test_what_needs_memory(void **state)
{
    (void)state;
    static bool is_allowed = true;
    const gcnspv_context_info settings = {sizeof settings, .allocate = allocate_while_allowed,
                                          .release = release, .allocator_user = &is_allowed};
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    load_case(&guest, COLLATZ);
    case_stage_info(&guest, guest.stages, &lift, &resolve);
    job = (vm_job){.status = GCNSPV_OK};
    assert_int_equal(gcnspv_context_create(&settings, &job.context), GCNSPV_OK);
    assert_int_equal(gcnspv_lift(job.context, &lift, &job.program), GCNSPV_OK);
    assert_int_equal(gcnspv_state_create(job.program, &job.state), GCNSPV_OK);
    const gcnspv_kernel_info info = {sizeof info, job.state};
    const gcnspv_run_info run = {sizeof run, .state = job.state, .map = vm_map_case,
                                 .map_user = &guest, .group_counts = {guest.dispatch[0], 1, 1}};

    is_allowed = false;
    assert_int_equal(gcnspv_resolve(job.state, &resolve), GCNSPV_OK);
    assert_int_equal(gcnspv_kernel_compile(job.context, &info, &job.kernel),
                     GCNSPV_ERROR_OUT_OF_MEMORY);
    is_allowed = true;
    assert_int_equal(gcnspv_kernel_compile(job.context, &info, &job.kernel), GCNSPV_OK);
    is_allowed = false;
    assert_int_equal(gcnspv_vm_create(job.kernel, &job.vm), GCNSPV_ERROR_OUT_OF_MEMORY);
    is_allowed = true;
    assert_int_equal(gcnspv_vm_create(job.kernel, &job.vm), GCNSPV_OK);

    /* A write that can't be reported is not made, so the next run finds its input. */
    is_allowed = false;
    assert_fails(&run, GCNSPV_ERROR_OUT_OF_MEMORY, "ranges");
    is_allowed = true;
    assert_int_equal(gcnspv_vm_run(job.vm, &run), GCNSPV_OK);
    assert_results(&guest, "after a run without memory");
    is_allowed = false;
    assert_int_equal(gcnspv_vm_run(job.vm, &run), GCNSPV_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(test_wrong_runs_are_named, close_case),
        cmocka_unit_test_teardown(test_a_kernel_serves_one_key, close_case),
        cmocka_unit_test_teardown(test_the_loop_limit_ends_a_run, close_case),
        cmocka_unit_test_teardown(test_a_share_writes_only_its_own_range, close_case),
        cmocka_unit_test_teardown(test_memory_that_is_not_writable_stays, close_case),
        cmocka_unit_test_teardown(test_the_callers_rounding_is_ignored_and_kept, close_case),
        cmocka_unit_test_teardown(test_what_needs_memory, close_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
