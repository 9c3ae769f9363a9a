/* Runs the compute cases of tests/cases on one Vulkan engine, in the mode that the argument names.
 */
#include "tests/vulkan/support.h"
#include "tools/shaderdump/request.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_CASES 2048
#define MAX_PATTERNS 512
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
    bool must_be_refused;
} listed_case;

static const mode *chosen;
static bool has_glob;
static vulkan_engine *engine;
static listed_case *cases[MAX_CASES];
static size_t case_count;
static char patterns[MAX_PATTERNS][NAME_SIZE];
static bool pattern_matched[MAX_PATTERNS];
static size_t pattern_count;

static void read_refusals(void)
{
    FILE *file = fopen("tests/vulkan/refused.txt", "r");
    assert_non_null(file);
    char line[512];
    while (fgets(line, sizeof line, file)) {
        assert_true(pattern_count < MAX_PATTERNS);
        if (sscanf(line, " %127[^# \t\r\n]", patterns[pattern_count]) == 1)
            pattern_count++;
    }
    fclose(file);
}

static bool is_listed(const char *name)
{
    bool listed = false;
    for (size_t i = 0; i < pattern_count; i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            listed = pattern_matched[i] = true;
    return listed;
}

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

typedef struct mnemonic_search {
    uint32_t offset;
    char mnemonic[64];
} mnemonic_search;

static void note_mnemonic(void *user, uint32_t offset, const char *line)
{
    static const char *const encodings[] = {"_e32", "_e64", "_sdwa", "_dpp"};
    mnemonic_search *search = user;
    if (offset != search->offset || sscanf(line, "%63s", search->mnemonic) != 1)
        return;
    char *suffix = strrchr(search->mnemonic, '_');
    for (size_t i = 0; suffix && i < COUNT(encodings); i++)
        if (strcmp(suffix, encodings[i]) == 0)
            *suffix = '\0';
}

static void assert_names_its_instruction(const guest_case *guest, const vulkan_report *report)
{
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    case_stage_info(guest, &guest->stages[0], &lift, &resolve);
    mnemonic_search search = {.offset = report->offset};
    assert_int_equal(gcnspv_disassemble(&lift, note_mnemonic, &search), GCNSPV_OK);
    if (!search.mnemonic[0])
        fail_msg("the refusal points at no instruction: %s", report->error.text);
    assert_mentions(report->error.text, search.mnemonic);
}

static void test_case(void **state)
{
    listed_case *entry = *state;
    vulkan_report report;
    vulkan_outcome outcome = vulkan_engine_run(engine, &entry->guest, &chosen->options, &report);
    if (entry->must_be_refused) {
        if (report.status != GCNSPV_ERROR_UNSUPPORTED)
            fail_msg("it is in refused.txt, but %s",
                     outcome == VULKAN_RAN ? "it ran" : report.error.text);
        assert_names_its_instruction(&entry->guest, &report);
        return;
    }
    if (outcome != VULKAN_RAN)
        fail_msg("%s", report.error.text);
    assert_true(entry->guest.expectation_count > 0);
    for (size_t i = 0; i < entry->guest.expectation_count; i++)
        if (!case_compare(&entry->guest, i, &report.error))
            fail_msg("%s", report.error.text);
}

static void test_every_refusal_matches_a_case(void **state)
{
    (void)state;
    for (size_t i = 0; i < pattern_count; i++)
        if (!pattern_matched[i])
            fail_msg("%s in refused.txt matches no compute case", patterns[i]);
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
    static struct CMUnitTest tests[MAX_CASES + 1] = {
        cmocka_unit_test(test_every_refusal_matches_a_case)};
    size_t count = 1;
    for (size_t i = 0; i < case_count; i++) {
        listed_case *entry = cases[i];
        if (entry->guest.stages[0].stage != GCNSPV_STAGE_COMPUTE)
            continue;
        entry->must_be_refused = is_listed(entry->name);
        if (fnmatch(chosen->cases, entry->name, 0) == 0 &&
            (!chosen->other_width || runs_at_other_width(i)))
            tests[count++] = (struct CMUnitTest){entry->name, test_case, .initial_state = entry};
    }
    assert_true(count > 1);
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
    read_refusals();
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
