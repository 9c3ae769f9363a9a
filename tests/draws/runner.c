/* Runs cases for harness.py, and keeps its devices and latest programs between them.
 *
 * A request is the line "OPTIONS FOLDER". OPTIONS are separated by commas: "generic", "general",
 * "proof", "reuse", "unlinked", or the name of a feature to hide. The answer is a line of JSON for
 * each module, whose code is left in FOLDER/N.spv, and then "passed" or what went wrong. */
#include "tests/opcodes/ledger.h"
#include "tools/vulkan_engine/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ENGINES 32

typedef struct engine_kind {
    uint64_t hidden;
    bool skips_lane_flow;
} engine_kind;

static struct {
    engine_kind kind;
    vulkan_engine *engine;
} engines[MAX_ENGINES];

static vulkan_engine *engine_of(engine_kind kind, case_error *error)
{
    size_t i = 0;
    while (i < MAX_ENGINES && engines[i].engine &&
           (engines[i].kind.hidden != kind.hidden ||
            engines[i].kind.skips_lane_flow != kind.skips_lane_flow))
        i++;
    if (i == MAX_ENGINES)
        abort();
    if (!engines[i].engine) {
        const vulkan_engine_options options = {.validate = true,
                                               .hidden_features = kind.hidden,
                                               .skip_passes =
                                                   kind.skips_lane_flow ? "lane-flow" : NULL,
                                               .context_flags = GCNSPV_CONTEXT_VALIDATE_IR};
        engines[i].kind = kind;
        engines[i].engine = vulkan_engine_create(&options, error);
    }
    if (engines[i].engine && !vulkan_engine_validates(engines[i].engine)) {
        case_fail(error, "the validation layers are not installed");
        return NULL;
    }
    return engines[i].engine;
}

static bool parse_options(char *text, vulkan_run_options *options, engine_kind *kind,
                          case_error *error)
{
    for (char *word = strtok(text, ","); word; word = strtok(NULL, ",")) {
        if (strcmp(word, "generic") == 0)
            options->generic = true;
        else if (strcmp(word, "unlinked") == 0)
            options->unlinked = true;
        else if (strcmp(word, "general") == 0)
            options->emit_flags = GCNSPV_EMIT_GENERAL_ROUTE;
        else if (strcmp(word, "reuse") == 0)
            options->reuse_programs = true;
        else if (strcmp(word, "proof") == 0)
            kind->skips_lane_flow = true;
        else if (vulkan_feature_named(word))
            kind->hidden |= vulkan_feature_named(word);
        else
            return case_fail(error, "%s is no option", word);
    }
    return true;
}

static bool describe_modules(const gcnspv_result *result, const char *folder, case_error *error)
{
    const gcnspv_module *module;
    for (uint32_t i = 0; result && (module = gcnspv_result_module(result, i)); i++) {
        char name[32];
        printf("{\"stage\": %u, \"form\": %d, \"flags\": %u, \"bindings\": %u, \"outputs\": %u, "
               "\"caveats\": [",
               module->vulkan_stage, (int)module->form, module->flags, module->binding_count,
               module->output_count);
        for (uint32_t k = 0; k < module->caveat_count; k++)
            printf("%s%d", k ? ", " : "", (int)gcnspv_module_caveat(module, k)->kind);
        puts("]}");
        snprintf(name, sizeof name, "%u.spv", i);
        if (!case_write_file(folder, name, module->words,
                             module->word_count * sizeof *module->words, error))
            return false;
    }
    return true;
}

static bool check(guest_case *guest, char *request, case_error *error)
{
    char *folder = strchr(request, ' ');
    vulkan_run_options options = {0};
    engine_kind kind = {0};
    if (!folder)
        return case_fail(error, "the request has no folder");
    *folder++ = '\0';
    if (!parse_options(request, &options, &kind, error) || !case_load(guest, folder, error))
        return false;
    vulkan_engine *engine = engine_of(kind, error);
    if (!engine)
        return false;
    vulkan_report report;
    vulkan_outcome outcome = vulkan_engine_run(engine, guest, &options, &report);
    *error = report.error;
    if (!describe_modules(vulkan_engine_result(engine), folder, error) || outcome != VULKAN_RAN)
        return false;
    for (size_t i = 0; i < guest->expectation_count; i++)
        if (!case_compare(guest, i, error))
            return false;
    return guest->expectation_count || case_fail(error, "the case expects nothing");
}

int main(int argc, char **argv)
{
    char request[FILENAME_MAX];
    if (argc != 2) {
        fputs("usage: draw_runner LEDGER_NAME\n", stderr);
        return 2;
    }
    while (fgets(request, sizeof request, stdin)) {
        guest_case guest = {0};
        case_error error;
        request[strcspn(request, "\n")] = '\0';
        bool passed = check(&guest, request, &error);
        for (const case_stage *s = guest.stages; passed && s < guest.stages + guest.stage_count;
             s++)
            ledger_add_code((gcn_target){guest.isa, s->wave_size}, s->code, s->code_size);
        case_free(&guest);
        puts(passed ? "passed" : error.text);
        fflush(stdout);
    }
    for (size_t i = 0; i < MAX_ENGINES; i++)
        vulkan_engine_destroy(engines[i].engine);
    return ledger_close(argv[1], 0);
}
