#include "tests/vm/cases.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#define CASES GCNSPV_SOURCE_DIR "/tests/cases/"

void load_case(guest_case *guest, const char *name)
{
    char folder[4096];
    case_error error;
    snprintf(folder, sizeof folder, CASES "%s", name);
    if (!case_load(guest, folder, &error))
        fail_msg("%s", error.text);
}

int run_on_cases(const char *file, CMUnitTestFunction test)
{
    char pattern[4096];
    glob_t found;
    snprintf(pattern, sizeof pattern, CASES "*/*/%s", file);
    if (glob(pattern, 0, NULL, &found) != 0)
        return EXIT_FAILURE;
    struct CMUnitTest *tests = calloc(found.gl_pathc, sizeof *tests);
    for (size_t i = 0; tests && i < found.gl_pathc; i++) {
        char *name = found.gl_pathv[i] + strlen(CASES);
        *strrchr(name, '/') = '\0';
        tests[i] = (struct CMUnitTest){name, test, .initial_state = name};
    }
    int failures = !tests || _cmocka_run_group_tests(file, tests, found.gl_pathc, NULL, NULL);
    free(tests);
    globfree(&found);
    return failures;
}

void prepare_job(vm_job *job, guest_case *guest, const vm_engine_options *options)
{
    case_error error;
    if (!vm_job_prepare(job, guest, options, &error))
        fail_msg("%s", error.text);
}

void assert_results(const guest_case *guest, const char *remark)
{
    case_error error;
    assert_int_not_equal(guest->expectation_count, 0);
    for (size_t i = 0; i < guest->expectation_count; i++)
        if (!case_compare(guest, i, &error))
            fail_msg("%s: %s", remark, error.text);
}
