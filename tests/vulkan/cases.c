/* Runs the cases of tests/cases on one Vulkan engine, in the mode that the argument names. */
#include "tests/vulkan/support.h"
#include "tools/common/request.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_CASES 2048
#define NAME_SIZE 128

typedef struct mode {
    const char *name;
    const char *cases; /* a glob */
    /* A glob of the programs whose variants take turns, one in each mode, to save the driver's
     * time. GCNSPV_ALL_CASES, or a glob on the command line, runs them all. */
    const char *in_turns;
    uint64_t hidden_features;
    vulkan_run_options options;
    /* lavapipe's, in bits. With one, only packed modules run: no other can tell subgroup sizes
     * apart. */
    const char *other_width;
} mode;

/* Two words of push constants, so that most modules need the data buffer as well. */
static const gcnspv_layout odd_layout = {sizeof odd_layout, .set = 2, .first_binding = 5,
                                         .push_constant_offset = 24, .push_constant_size = 8};

static const mode modes[] = {
    {"default", "*", .in_turns = ""},
    {"unrobust", "*", "*", .hidden_features = GCNSPV_FEATURE_ROBUST_BUFFERS},
    {"narrow", "*", "game_*", .other_width = "128"},
    {"narrow_unrobust", "*", "*", GCNSPV_FEATURE_ROBUST_BUFFERS, .other_width = "128"},
    {"wide", "*", "game_*", .other_width = "512"},
    {"wide_unrobust", "*", "*", GCNSPV_FEATURE_ROBUST_BUFFERS, .other_width = "512"},
    {"odd_layout", "*", "*", GCNSPV_FEATURE_UNIFORM_BUFFERS, .options.layout = &odd_layout},
    /* Generic modules are slow to compile, so only the programs with the most kinds of access. */
    {"generic", "[aipt]*", "", .options.generic = true},
};

typedef struct listed_case {
    char name[NAME_SIZE];
    guest_case guest;
} listed_case;

static const mode *chosen;
static bool runs_all;
static vulkan_engine *engine;
static listed_case *cases[MAX_CASES];
static size_t case_count;

static void add_case(const char *folder)
{
    case_error error;
    listed_case *entry = calloc(1, sizeof *entry);
    if (!entry || case_count == MAX_CASES)
        abort();
    cases[case_count++] = entry;
    const char *name = folder + strlen("tests/cases/");
    snprintf(entry->name, sizeof entry->name, "%.*s", (int)strlen(name) - 1, name);
    if (!case_load(&entry->guest, folder, &error))
        fail_msg("%s", error.text);
}

static void find_cases(void)
{
    glob_t folders;
    assert_int_equal(glob("tests/cases/*/*/", 0, NULL, &folders), 0);
    for (size_t i = 0; i < folders.gl_pathc; i++)
        add_case(folders.gl_pathv[i]);
    globfree(&folders);
}

static void test_case(void **state)
{
    listed_case *entry = *state;
    vulkan_report report;
    vulkan_outcome outcome = vulkan_engine_run(engine, &entry->guest, &chosen->options, &report);
    /* Its image has integers, where a generic module assumes floats. */
    if (chosen->options.generic && fnmatch("asm_resource_table/*", entry->name, 0) == 0) {
        assert_int_not_equal(outcome, VULKAN_RAN);
        assert_non_null(strstr(report.error.text, "not of the kind that the module assumes"));
        return;
    }
    if (outcome != VULKAN_RAN)
        fail_msg("%s", report.error.text);
    assert_true(entry->guest.expectation_count > 0);
    for (size_t i = 0; i < entry->guest.expectation_count; i++)
        if (!case_compare(&entry->guest, i, &report.error))
            fail_msg("%s", report.error.text);
}

static bool is_packed(const guest_case *guest)
{
    case_request request;
    gcnspv_context *context;
    gcnspv_result *result;
    case_request_init(&request, guest);
    assert_int_equal(gcnspv_context_create(NULL, &context), GCNSPV_OK);
    bool packed = gcnspv_recompile(context, &request.info, &result) == GCNSPV_OK &&
                  gcnspv_result_module(result, 0)->form == GCNSPV_FORM_PACKED;
    gcnspv_result_destroy(result);
    gcnspv_context_destroy(context);
    return packed;
}

static bool share_a_program(size_t a, size_t b)
{
    return strncmp(cases[a]->name, cases[b]->name, strcspn(cases[a]->name, "/") + 1) == 0;
}

static bool has_its_turn(size_t index)
{
    size_t first = index, end = index + 1;
    while (first > 0 && share_a_program(index, first - 1))
        first--;
    while (end < case_count && share_a_program(index, end))
        end++;
    return runs_all || fnmatch(chosen->in_turns, cases[index]->name, 0) != 0 ||
           index == first + (first + (size_t)(chosen - modes)) % (end - first);
}

static void create_engine(void)
{
    const char *width = chosen->other_width ? chosen->other_width : "256";
    assert_int_equal(setenv("LP_NATIVE_VECTOR_WIDTH", width, 1), 0);
    engine = create_strict_engine(chosen->hidden_features);
    if (strstr(vulkan_engine_device_name(engine), "llvmpipe"))
        assert_int_equal(32 * vulkan_engine_host(engine)->subgroup_size, strtoul(width, NULL, 10));
}

static int run_cases(void)
{
    static struct CMUnitTest tests[MAX_CASES];
    size_t count = 0;
    for (size_t i = 0; i < case_count; i++) {
        listed_case *entry = cases[i];
        if (fnmatch(chosen->cases, entry->name, 0) == 0 && has_its_turn(i) &&
            (!chosen->other_width || is_packed(&entry->guest)))
            tests[count++] = (struct CMUnitTest){entry->name, test_case, .initial_state = entry};
    }
    assert_true(count > 0);
    return _cmocka_run_group_tests(chosen->name, tests, count, NULL, NULL);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < COUNT(modes); i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            chosen = &modes[i];
    if (!chosen || argc > 3) {
        fputs("usage: vulkan_cases MODE [GLOB]\n", stderr);
        return 2;
    }
    runs_all = argc == 3 || getenv("GCNSPV_ALL_CASES");
    if (argc == 3)
        cmocka_set_test_filter(argv[2]);
    assert_int_equal(chdir(GCNSPV_SOURCE_DIR), 0);
    find_cases();

    create_engine();
    int failures = run_cases();
    vulkan_engine_destroy(engine);
    for (size_t i = 0; i < case_count; i++) {
        case_free(&cases[i]->guest);
        free(cases[i]);
    }
    return failures != 0;
}
