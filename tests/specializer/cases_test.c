/* Runs the cases' generic modules through the specializer, with the values that resolve gives.
 *
 * A generic module assumes things of images and tables that some cases break. Those must give what
 * they give when the driver specializes the module. The argument is a glob of other cases. */
#include "tests/vulkan/support.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static vulkan_engine *engine;
static size_t expected_count;

static bool is_as_expected(const guest_case *guest)
{
    case_error error;
    for (size_t i = 0; i < guest->expectation_count; i++)
        if (!case_compare(guest, i, &error))
            return false;
    return guest->expectation_count > 0;
}

static vulkan_outcome run(guest_case *guest, const char *folder, bool specialize,
                          vulkan_report *report)
{
    if (!case_load(guest, folder, &report->error))
        fail_msg("%s", report->error.text);
    const vulkan_run_options options = {.generic = true, .specialize = specialize};
    return vulkan_engine_run(engine, guest, &options, report);
}

static void test_case(void **state)
{
    guest_case ours;
    guest_case theirs;
    vulkan_report our_report;
    vulkan_report their_report;
    vulkan_outcome outcome = run(&ours, *state, true, &our_report);
    if (outcome == VULKAN_RAN && is_as_expected(&ours)) {
        expected_count++;
        case_free(&ours);
        return;
    }
    vulkan_outcome their_outcome = run(&theirs, *state, false, &their_report);
    assert_string_equal(our_report.error.text, their_report.error.text);
    assert_int_equal(outcome, their_outcome);
    for (size_t i = 0; outcome == VULKAN_RAN && i < ours.expectation_count; i++)
        assert_memory_equal(case_result(&ours, &ours.expectations[i]),
                            case_result(&theirs, &theirs.expectations[i]),
                            ours.expectations[i].size);
    case_free(&ours);
    case_free(&theirs);
}

int main(int argc, char **argv)
{
    glob_t folders;
    assert_int_equal(chdir(GCNSPV_SOURCE_DIR "/tests/cases"), 0);
    /* The driver is slow to compile them, so one variant of most programs, and no game. */
    assert_int_equal(glob(argc > 1 ? argv[1] : "asm_*/gfx7", 0, NULL, &folders), 0);
    if (argc == 1)
        assert_int_equal(glob("[a-fh-p]*/gfx7-aco", GLOB_APPEND, NULL, &folders), 0);
    struct CMUnitTest *tests = calloc(folders.gl_pathc, sizeof *tests);
    if (!tests)
        abort();
    for (size_t i = 0; i < folders.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){folders.gl_pathv[i], test_case,
                                       .initial_state = folders.gl_pathv[i]};
    /* Its validation layers run spirv-val's checks on each module. */
    engine = create_strict_engine(0);
    int failures = _cmocka_run_group_tests("specialized", tests, folders.gl_pathc, NULL, NULL);
    printf("%zu of %zu cases gave their expected results\n", expected_count, folders.gl_pathc);
    bool has_passed = !failures && (argc > 1 || expected_count > folders.gl_pathc / 2);
    vulkan_engine_destroy(engine);
    free(tests);
    globfree(&folders);
    return !has_passed;
}
