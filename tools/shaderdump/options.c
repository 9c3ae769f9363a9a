#include "tools/shaderdump/options.h"

#include "tools/common/system.h"
#include "tools/shaderdump/names.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    OPTION_EMIT = 256,
    OPTION_SUBGROUP_SIZE,
    OPTION_AFTER,
    OPTION_SKIP,
    OPTION_VALIDATE_IR,
    OPTION_RELAXED_FLOATS,
    OPTION_GENERAL_ROUTE,
    OPTION_STRICT,
    OPTION_DEBUG_INFO,
    OPTION_WITH,
    OPTION_WITHOUT,
    OPTION_JSON,
    OPTION_CACHE,
    OPTION_ISA,
    OPTION_STAGE,
    OPTION_WAVE_SIZE
};

void dump_print_usage(FILE *stream)
{
    fputs("usage: shaderdump FILE... [-o DIR] [--json | --emit FORM]\n"
          "Finds and lifts the shaders in files and folders. A folder with a case.json is a case,\n"
          "and - is standard input.\n"
          "  -o DIR             write each shader's .spv, and its reflection as .json\n"
          "  --cache FILE       add each shader and its modules to a shader cache\n"
          "  --json             list the shaders as JSON\n"
          "  --emit FORM        print each as asm, cfg (Graphviz), ir, spirv or glsl,\n"
          "                     or the bytecode of its plan, or a case's for the wave VM: plan, "
          "bytecode\n"
          "  --isa NAME         of raw code: gfx7, gfx7-pro, gfx10.1, gfx1013 or gfx10.3\n"
          "  --stage NAME       of raw code: compute, vertex, primitive or pixel\n"
          "  --wave-size N      of raw code: 32 or 64 (default 64)\n"
          "  -j N               use N threads (default: one for each core)\n"
          "  --subgroup-size N  of the host: a power of two up to 128 (default 32)\n"
          "  --with NAME,...    give the host these features, or all\n"
          "  --without NAME,... take these features from the host, or all\n"
          "  --relaxed-floats   let the host contract float arithmetic\n"
          "  --general-route    run geometry and tessellation as compute passes\n"
          "  --strict           fail if the module has a caveat\n"
          "  --debug-info       give the module the guest's disassembly, and its registers' names\n"
          "  --after PASS,...   print the IR after these passes, or all (default: structurize)\n"
          "  --skip PASS,...    leave these optional passes out\n"
          "  --validate-ir      check the IR after every pass\n"
          "features:",
          stream);
    for (uint64_t feature = 1; gcnspv_feature_name(feature); feature <<= 1)
        fprintf(stream, " %s", gcnspv_feature_name(feature));
    fputs("\npasses:", stream);
    for (uint32_t i = 0; gcnspv_pass_name(i); i++)
        fprintf(stream, " %s", gcnspv_pass_name(i));
    fputc('\n', stream);
}

static bool parse_form(dump_options *options, const char *text, case_error *error)
{
    static const char *const names[] = {
        [DUMP_ASM] = "asm",          [DUMP_CFG] = "cfg",   [DUMP_IR] = "ir",
        [DUMP_SPIRV] = "spirv",      [DUMP_GLSL] = "glsl", [DUMP_PLAN] = "plan",
        [DUMP_BYTECODE] = "bytecode"};
    for (options->form = DUMP_ASM; options->form <= DUMP_BYTECODE; options->form++)
        if (strcasecmp(text, names[options->form]) == 0)
            return true;
    return case_fail(error, "--emit takes asm, cfg, ir, spirv, glsl, plan or bytecode, not '%s'",
                     text);
}

static bool parse_subgroup_size(dump_options *options, const char *text, case_error *error)
{
    char *end;
    long size = strtol(text, &end, 10);
    if (*end || size < 1 || size > 128 || (size & (size - 1)))
        return case_fail(error, "--subgroup-size takes a power of two up to 128, not '%s'", text);
    options->subgroup_size = (uint32_t)size;
    return true;
}

static bool parse_isa(dump_options *options, const char *text, case_error *error)
{
    for (options->isa = GCNSPV_ISA_GFX7; options->isa <= GCNSPV_ISA_GFX7_PRO; options->isa++)
        if (strcasecmp(text, isa_name(options->isa)) == 0)
            return true;
    return case_fail(error, "--isa takes gfx7, gfx7-pro, gfx10.1, gfx1013 or gfx10.3, not '%s'",
                     text);
}

/* It takes the other hardware stages too: they can be listed, and lift refuses them by name. */
static bool parse_stage(dump_options *options, const char *text, case_error *error)
{
    for (options->stage = GCNSPV_STAGE_COMPUTE; gcnspv_stage_name(options->stage); options->stage++)
        if (strcasecmp(text, gcnspv_stage_name(options->stage)) == 0)
            return true;
    return case_fail(error, "--stage takes compute, vertex, primitive or pixel, not '%s'", text);
}

static bool parse_wave_size(dump_options *options, const char *text, case_error *error)
{
    options->wave_size = strcmp(text, "32") == 0 ? 32 : strcmp(text, "64") == 0 ? 64 : 0;
    return options->wave_size || case_fail(error, "--wave-size takes 32 or 64, not '%s'", text);
}

static bool parse_threads(dump_options *options, const char *text, case_error *error)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > SYSTEM_MAX_THREADS)
        return case_fail(error, "-j takes a number from 1 to %d, not '%s'", SYSTEM_MAX_THREADS,
                         text);
    options->threads = (unsigned)count;
    return true;
}

/* Moves the named features from one set to the other, so that the last option counts. */
static bool parse_features(char *list, uint64_t *to, uint64_t *from, case_error *error)
{
    for (const char *name = strtok(list, ", "); name; name = strtok(NULL, ", ")) {
        uint64_t named = 0;
        for (uint64_t feature = 1; gcnspv_feature_name(feature); feature <<= 1)
            if (strcmp(name, "all") == 0 || strcmp(name, gcnspv_feature_name(feature)) == 0)
                named |= feature;
        if (!named)
            return case_fail(error, "'%s' is no feature", name);
        *to |= named;
        *from &= ~named;
    }
    return true;
}

static bool parse_option(dump_options *options, int option, const char *word, case_error *error)
{
    switch (option) {
    case 'h': options->help = true; return true;
    case 'o':
        options->output_directory = optarg;
        return *optarg || case_fail(error, "-o needs a folder's name");
    case 'j': return parse_threads(options, optarg, error);
    case OPTION_CACHE:
        options->cache_path = optarg;
        return *optarg || case_fail(error, "--cache needs a file's name");
    case OPTION_JSON: options->json = true; return true;
    case OPTION_ISA: return parse_isa(options, optarg, error);
    case OPTION_STAGE: return parse_stage(options, optarg, error);
    case OPTION_WAVE_SIZE: return parse_wave_size(options, optarg, error);
    case OPTION_EMIT: return parse_form(options, optarg, error);
    case OPTION_SUBGROUP_SIZE: return parse_subgroup_size(options, optarg, error);
    case OPTION_AFTER: options->print_after = optarg; return true;
    case OPTION_SKIP: options->skip_passes = optarg; return true;
    case OPTION_VALIDATE_IR: options->validate_ir = true; return true;
    case OPTION_GENERAL_ROUTE: options->emit_flags |= GCNSPV_EMIT_GENERAL_ROUTE; return true;
    case OPTION_RELAXED_FLOATS: options->emit_flags |= GCNSPV_EMIT_RELAXED_FLOATS; return true;
    case OPTION_DEBUG_INFO: options->emit_flags |= GCNSPV_EMIT_DEBUG_INFO; return true;
    case OPTION_STRICT: options->emit_flags |= GCNSPV_EMIT_STRICT; return true;
    case OPTION_WITH:
        return parse_features(optarg, &options->added_features, &options->removed_features, error);
    case OPTION_WITHOUT:
        return parse_features(optarg, &options->removed_features, &options->added_features, error);
    case ':': return case_fail(error, "%s needs a value", word);
    default:
        if (optopt > 0 && optopt < OPTION_EMIT)
            return case_fail(error, "unknown option -%c", optopt);
        return case_fail(error, "unknown option %s", word);
    }
}

bool dump_parse_options(dump_options *options, int argc, char **argv, case_error *error)
{
    static const struct option names[] = {
        {"help", no_argument, NULL, 'h'},
        {"emit", required_argument, NULL, OPTION_EMIT},
        {"subgroup-size", required_argument, NULL, OPTION_SUBGROUP_SIZE},
        {"after", required_argument, NULL, OPTION_AFTER},
        {"skip", required_argument, NULL, OPTION_SKIP},
        {"validate-ir", no_argument, NULL, OPTION_VALIDATE_IR},
        {"general-route", no_argument, NULL, OPTION_GENERAL_ROUTE},
        {"relaxed-floats", no_argument, NULL, OPTION_RELAXED_FLOATS},
        {"debug-info", no_argument, NULL, OPTION_DEBUG_INFO},
        {"strict", no_argument, NULL, OPTION_STRICT},
        {"with", required_argument, NULL, OPTION_WITH},
        {"without", required_argument, NULL, OPTION_WITHOUT},
        {"cache", required_argument, NULL, OPTION_CACHE},
        {"json", no_argument, NULL, OPTION_JSON},
        {"isa", required_argument, NULL, OPTION_ISA},
        {"stage", required_argument, NULL, OPTION_STAGE},
        {"wave-size", required_argument, NULL, OPTION_WAVE_SIZE},
        {0},
    };
    *options = (dump_options){0};
    for (int option; (option = getopt_long(argc, argv, ":ho:j:", names, NULL)) != -1;)
        if (!parse_option(options, option, argv[optind - 1], error))
            return false;
    if (options->help)
        return true;
    if (optind == argc)
        return case_fail(error, "give at least one file or folder");
    options->paths = argv + optind;
    options->path_count = (size_t)(argc - optind);

    if (options->print_after && options->form == DUMP_NOTHING)
        options->form = strstr(options->print_after, "vm-") ? DUMP_BYTECODE : DUMP_IR;
    if (options->print_after && options->form != DUMP_IR && options->form < DUMP_PLAN)
        return case_fail(error, "--after goes only with --emit ir, plan or bytecode");
    if (options->json && options->form != DUMP_NOTHING)
        return case_fail(error, "--json and --emit both need standard output");
    if (!options->print_after && options->form == DUMP_IR)
        options->print_after = "structurize";
    return true;
}

gcnspv_host dump_host(const dump_options *options, const gcnspv_host *base)
{
    gcnspv_host host = {.struct_size = sizeof host};
    gcnspv_host_default(&host);
    if (base)
        host = *base;
    if (options->subgroup_size)
        host.subgroup_size = host.min_subgroup_size = host.max_subgroup_size =
            options->subgroup_size;
    host.features = (host.features | options->added_features) & ~options->removed_features;
    return host;
}
