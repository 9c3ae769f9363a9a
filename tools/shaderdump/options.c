#include "tools/shaderdump/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPTION_EMIT = 256,
    OPTION_SUBGROUP_SIZE,
    OPTION_AFTER,
    OPTION_SKIP,
    OPTION_VALIDATE_IR,
    OPTION_RELAXED_FLOATS,
    OPTION_STRICT,
    OPTION_WITH,
    OPTION_WITHOUT
};

void dump_print_usage(FILE *stream)
{
    fputs("usage: shaderdump CASE_DIR [-o DIR] [--emit asm|ir|spirv|glsl] [--subgroup-size N]\n"
          "  -o DIR             write STAGE.spv and its reflection STAGE.json\n"
          "  --emit FORM        print that form\n"
          "  --subgroup-size N  of the host: a power of two up to 128 (default 32)\n"
          "  --with NAME,...    give the host these features, or all\n"
          "  --without NAME,... take these features from the host, or all\n"
          "  --relaxed-floats   let the host contract float arithmetic\n"
          "  --strict           fail if the module has a caveat\n"
          "  --after PASS,...   print the IR after these passes, or all (default: the last)\n"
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
        [DUMP_ASM] = "asm", [DUMP_IR] = "ir", [DUMP_SPIRV] = "spirv", [DUMP_GLSL] = "glsl"};
    for (options->form = DUMP_ASM; options->form <= DUMP_GLSL; options->form++)
        if (strcmp(text, names[options->form]) == 0)
            return true;
    return case_fail(error, "--emit takes asm, ir, spirv or glsl, not '%s'", text);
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
    case OPTION_EMIT: return parse_form(options, optarg, error);
    case OPTION_SUBGROUP_SIZE: return parse_subgroup_size(options, optarg, error);
    case OPTION_AFTER: options->print_after = optarg; return true;
    case OPTION_SKIP: options->skip_passes = optarg; return true;
    case OPTION_VALIDATE_IR: options->validate_ir = true; return true;
    case OPTION_RELAXED_FLOATS: options->emit_flags |= GCNSPV_EMIT_RELAXED_FLOATS; return true;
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

static const char *last_pass(void)
{
    uint32_t index = 0;
    while (gcnspv_pass_name(index + 1))
        index++;
    return gcnspv_pass_name(index);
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
        {"relaxed-floats", no_argument, NULL, OPTION_RELAXED_FLOATS},
        {"strict", no_argument, NULL, OPTION_STRICT},
        {"with", required_argument, NULL, OPTION_WITH},
        {"without", required_argument, NULL, OPTION_WITHOUT},
        {0},
    };
    *options = (dump_options){0};
    for (int option; (option = getopt_long(argc, argv, ":ho:", names, NULL)) != -1;)
        if (!parse_option(options, option, argv[optind - 1], error))
            return false;
    if (options->help)
        return true;
    if (optind != argc - 1)
        return case_fail(error, "give exactly one CASE_DIR");
    options->case_directory = argv[optind];

    if (options->print_after && options->form == DUMP_NOTHING)
        options->form = DUMP_IR;
    if (options->print_after && options->form != DUMP_IR)
        return case_fail(error, "--after goes only with --emit ir");
    if (!options->print_after && options->form == DUMP_IR)
        options->print_after = last_pass();
    return true;
}
