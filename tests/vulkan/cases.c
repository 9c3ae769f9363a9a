/* Runs the cases of tests/cases on one Vulkan engine, in the mode that the argument names.
 */
#include "tests/vulkan/support.h"
#include "tools/shaderdump/request.h"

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
    {.name = "default", .cases = "*"},
    {.name = "unrobust", .cases = "*", .hidden_features = GCNSPV_FEATURE_ROBUST_BUFFERS},
    {"narrow", "*", .other_width = "128"},
    {"narrow_unrobust", "*", GCNSPV_FEATURE_ROBUST_BUFFERS, .other_width = "128"},
    {"wide", "*", .other_width = "512"},
    {"wide_unrobust", "*", GCNSPV_FEATURE_ROBUST_BUFFERS, .other_width = "512"},
    {.name = "odd_layout", .cases = "*", .options.layout = &odd_layout},
    /* Generic modules are slow to compile, so only the programs with the most kinds of access. */
    {.name = "generic", .cases = "[aipt]*", .options.generic = true},
};

typedef struct listed_case {
    char name[NAME_SIZE];
    guest_case guest;
} listed_case;

static const mode *chosen;
static bool has_glob;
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

/* The games' modules are most of the driver's time at the other widths. So each runs there with
 * robust buffers or without, in turn, unless a glob asks for it. */
static bool runs_at_other_width(size_t index)
{
    bool is_its_turn = index % 2 == (chosen->hidden_features != 0);
    return (has_glob || is_its_turn || fnmatch("game_*", cases[index]->name, 0) != 0) &&
           is_packed(&cases[index]->guest);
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
        if (fnmatch(chosen->cases, entry->name, 0) == 0 &&
            (!chosen->other_width || runs_at_other_width(i)))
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
    has_glob = argc == 3;
    if (has_glob)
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
