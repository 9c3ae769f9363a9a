/* shaderrun: runs a case, then compares its results or writes them. */
#include "tools/common/case.h"
#include "tools/common/escape.h"
#include "tools/reference/reference.h"
#include "tools/shaderrun/pictures.h"
#include "tools/vm_engine/engine.h"
#include "tools/vulkan_engine/engine.h"

#include <gcnspv/geometry.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define EXIT_USAGE 2
#define GUEST_SUBPIXEL_BITS 8

static const char usage[] = "usage: shaderrun [--engine vulkan|vm|reference] [OPTION...] CASE_DIR "
                            "[--out DIR] [--png FILE]\n";

static const char help[] =
    "\n"
    "Runs the case in CASE_DIR, and compares its results with the expected ones.\n"
    "\n"
    "  --engine vulkan     recompile the shader and run it on a Vulkan device (the default)\n"
    "  --engine vm         recompile a dispatch without images to bytecode, and run that on the "
    "CPU\n"
    "  --engine reference  interpret the machine code of a dispatch\n"
    "  --no-validate       leave the Vulkan validation layers off\n"
    "  --relaxed-floats    let the Vulkan device contract float arithmetic\n"
    "  --general-route     run geometry and tessellation as compute passes\n"
    "  --generic           recompile without the case's descriptors, and specialize the pipeline\n"
    "  --specialize        as --generic, but with gcnspv_specialize in place of the driver\n"
    "  --unlinked          recompile the pixel shader apart from the other stages\n"
    "  --hide NAME,...     do without these features of the device, such as geometry\n"
    "  --skip PASS,...     leave these optional passes out, which shaderdump --help lists\n"
    "  --texel-buffers     let any device convert formatted buffers, as only AMD's do by default\n"
    "  --png FILE          save what a draw rendered, and beside it a difference image if it is "
    "wrong\n"
    "  --out DIR           write the results as DIR/0.bin, DIR/1.bin, ... and compare nothing\n"
    "  -h, --help          print this text\n"
    "\n"
    "Exits with 1 on a failure or a difference, and with 2 on bad usage.\n";

typedef enum engine_kind { ENGINE_VULKAN, ENGINE_VM, ENGINE_REFERENCE } engine_kind;

typedef struct arguments {
    const char *directory;
    const char *out;
    const char *png;
    const char *skip_passes;
    uint64_t hidden_features;
    uint64_t added_features;
    engine_kind engine;
    bool validate;
    bool help;
    vulkan_run_options run;
} arguments;

static bool hide_features(char *names, uint64_t *hidden, case_error *error)
{
    for (char *name = strtok(names, ", "); name; name = strtok(NULL, ", ")) {
        *hidden |= vulkan_feature_named(name);
        if (vulkan_feature_named(name))
            continue;
        case_fail(error, "--hide: '%.40s' is not one of", name);
        for (uint64_t feature = 1; feature; feature <<= 1)
            if (gcnspv_feature_name(feature))
                case_fail(error, "%s %s", error->text, gcnspv_feature_name(feature));
        return false;
    }
    return true;
}

static bool parse_engine(const char *name, engine_kind *parsed, case_error *error)
{
    static const char *const names[] = {"vulkan", "vm", "reference"};
    for (*parsed = ENGINE_VULKAN; *parsed <= ENGINE_REFERENCE; ++*parsed)
        if (strcasecmp(name, names[*parsed]) == 0)
            return true;
    return case_fail(error, "--engine must be vulkan, vm or reference, not '%s'", name);
}

static bool can_skip(const char *passes)
{
    const gcnspv_context_info info = {.struct_size = sizeof info, .skip_passes = passes};
    gcnspv_context *context = NULL;
    gcnspv_status status = gcnspv_context_create(&info, &context);
    gcnspv_context_destroy(context);
    return status != GCNSPV_ERROR_ARGUMENT;
}

static bool parse_arguments(int argc, char **argv, arguments *parsed, case_error *error)
{
    static const struct option options[] = {
        {"engine", required_argument, NULL, 'e'},  {"out", required_argument, NULL, 'o'},
        {"no-validate", no_argument, NULL, 'n'},   {"relaxed-floats", no_argument, NULL, 'r'},
        {"texel-buffers", no_argument, NULL, 't'}, {"generic", no_argument, NULL, 'g'},
        {"unlinked", no_argument, NULL, 'u'},      {"specialize", no_argument, NULL, 's'},
        {"hide", required_argument, NULL, 'i'},    {"skip", required_argument, NULL, 'k'},
        {"png", required_argument, NULL, 'p'},     {"general-route", no_argument, NULL, 'G'},
        {"help", no_argument, NULL, 'h'},          {NULL, 0, NULL, 0}};
    *parsed = (arguments){.validate = true};
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'e':
            if (!parse_engine(optarg, &parsed->engine, error))
                return false;
            break;
        case 'o': parsed->out = optarg; break;
        case 'p': parsed->png = optarg; break;
        case 'k': parsed->skip_passes = optarg; break;
        case 'g': parsed->run.generic = true; break;
        case 's': parsed->run.generic = parsed->run.specialize = true; break;
        case 'u': parsed->run.unlinked = true; break;
        case 'i':
            if (!hide_features(optarg, &parsed->hidden_features, error))
                return false;
            break;
        case 't': parsed->added_features = GCNSPV_FEATURE_TEXEL_BUFFERS; break;
        case 'n': parsed->validate = false; break;
        case 'G': parsed->run.emit_flags |= GCNSPV_EMIT_GENERAL_ROUTE; break;
        case 'r': parsed->run.emit_flags |= GCNSPV_EMIT_RELAXED_FLOATS; break;
        case 'h': parsed->help = true; return true;
        case ':': return case_fail(error, "%s needs a value", argv[optind - 1]);
        default: return case_fail(error, "unknown option '%s'", argv[optind - 1]);
        }
    }
    if (argc - optind != 1)
        return case_fail(error, "give exactly one CASE_DIR");
    parsed->directory = argv[optind];
    if (!can_skip(parsed->skip_passes))
        return case_fail(error, "--skip takes the names of optional passes");
    if (parsed->png && !*parsed->png)
        return case_fail(error, "--png needs a value");
    return !parsed->out || *parsed->out || case_fail(error, "--out needs a value");
}

static bool run_on_vulkan(guest_case *guest, const arguments *args, case_error *error)
{
    vulkan_engine *engine =
        vulkan_engine_create(&(vulkan_engine_options){.validate = args->validate,
                                                      .skip_passes = args->skip_passes,
                                                      .hidden_features = args->hidden_features,
                                                      .added_features = args->added_features},
                             error);
    if (!engine)
        return false;
    printf("device: %s, validation layers %s\n", vulkan_engine_device_name(engine),
           vulkan_engine_validates(engine) ? "on" : "off");
    if (case_is_draw(guest) && vulkan_engine_subpixel_bits(engine) < GUEST_SUBPIXEL_BITS)
        printf("the device has only %u subpixel bits, so it may move vertices\n",
               vulkan_engine_subpixel_bits(engine));
    fflush(stdout);
    vulkan_report report;
    vulkan_outcome outcome = vulkan_engine_run(engine, guest, &args->run, &report);
    const gcnspv_route *route = gcnspv_result_route(vulkan_engine_result(engine));
    if (route && route->kind == GCNSPV_ROUTE_NATIVE)
        printf("route: native: %s\n", route->reason);
    else if (route && route->kind == GCNSPV_ROUTE_GENERAL)
        printf("route: general, with %u passes: %s\n", route->pass_count, route->reason);
    vulkan_engine_destroy(engine);
    *error = report.error;
    return outcome == VULKAN_RAN;
}

static bool run_on_engine(guest_case *guest, const arguments *args, case_error *error)
{
    switch (args->engine) {
    case ENGINE_VM:
        return vm_engine_run(guest, &(vm_engine_options){.skip_passes = args->skip_passes}, error);
    case ENGINE_REFERENCE: return reference_run(guest, NULL, error);
    default: return run_on_vulkan(guest, args, error);
    }
}

static bool write_results(const guest_case *guest, const char *directory, case_error *error)
{
    for (size_t i = 0; i < guest->expectation_count; i++) {
        const case_expectation *result = &guest->expectations[i];
        char name[32];
        snprintf(name, sizeof name, "%zu.bin", i);
        if (!case_write_file(directory, name, case_result(guest, result), result->size, error))
            return false;
    }
    return true;
}

/* Prints each difference but the last, which is left in `error`. */
static bool compare_results(const guest_case *guest, case_error *error)
{
    bool same = true;
    size_t compared = 0;
    for (size_t i = 0; i < guest->expectation_count; i++) {
        case_error difference;
        compared += guest->expectations[i].bytes != NULL;
        if (!guest->expectations[i].bytes || case_compare(guest, i, &difference))
            continue;
        if (!same)
            print_escaped_line(stderr, "shaderrun: ", error->text);
        *error = difference;
        same = false;
    }
    if (same && compared)
        printf("passed: %zu of %zu results match\n", compared, guest->expectation_count);
    return same;
}

static bool check_expectations(const guest_case *guest, const arguments *args, case_error *error)
{
    if (args->png && !case_is_draw(guest))
        return case_fail(error, "--png: the case is a dispatch, which renders nothing");
    if (guest->expectation_count == 0 && !args->png)
        return case_fail(error, "%s: expect: the case names no result", args->directory);
    for (size_t i = 0; i < guest->expectation_count; i++)
        if (!args->out && !args->png && !guest->expectations[i].bytes)
            return case_fail(error, "%s: expect[%zu]: has no file to compare with; use --out",
                             args->directory, i);
    return true;
}

static bool run_case(guest_case *guest, const arguments *args, case_error *error)
{
    if (!check_expectations(guest, args, error))
        return false;
    if (!run_on_engine(guest, args, error))
        return false;
    if (args->png && !save_pictures(guest, args->png, error))
        return false;
    return args->out ? write_results(guest, args->out, error) : compare_results(guest, error);
}

int main(int argc, char **argv)
{
    arguments args;
    case_error error;
    if (!parse_arguments(argc, argv, &args, &error)) {
        fputs(usage, stderr);
        print_escaped_line(stderr, "shaderrun: ", error.text);
        return EXIT_USAGE;
    }
    if (args.help) {
        printf("%s%s", usage, help);
        return EXIT_SUCCESS;
    }
    guest_case guest;
    bool passed = case_load(&guest, args.directory, &error) && run_case(&guest, &args, &error);
    case_free(&guest);
    if (!passed)
        print_escaped_line(stderr, "shaderrun: ", error.text);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
