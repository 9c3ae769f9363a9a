/* Specializes a SPIR-V module, or lists its constants. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/common/escape.h"
#include "tools/shaderspec/values.h"

enum { EXIT_USAGE = 2 };

static const char usage[] = "usage: shaderspec [OPTION...] MODULE.spv [ID=VALUE...] [-o OUT.spv]\n";

static const char help[] =
    "\n"
    "Gives a module's specialization constants their values, and removes what is then dead.\n"
    "Without -o, lists the constants.\n"
    "\n"
    "An ID is a SpecId or a constant's name. A VALUE is a number, true, false, or bits after 0x.\n"
    "\n"
    "  -o, --output FILE  write the module there\n"
    "  --leave-open       a constant that is given no value stays one, and takes no default\n"
    "  --keep-debug       keep names, sources, lines and debug instructions\n"
    "  --keep-interface   keep the inputs, descriptors and push constants that are unused\n"
    "  -h, --help         print this text\n"
    "\n"
    "Exits with 1 on a failure, and with 2 on bad usage.\n";

typedef struct arguments {
    const char *module;
    const char *output;
    char **assignments;
    uint32_t assignment_count;
    uint32_t flags;
    bool help;
} arguments;

static bool parse_arguments(int argc, char **argv, arguments *parsed, case_error *error)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"leave-open", no_argument, NULL, 'l'},
        {"keep-debug", no_argument, NULL, 'd'},   {"keep-interface", no_argument, NULL, 'i'},
        {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0}};
    *parsed = (arguments){.flags = GCNSPV_SPECIALIZE_STRIP_DEBUG};
    for (int option; (option = getopt_long(argc, argv, ":ho:", options, NULL)) != -1;) {
        switch (option) {
        case 'o': parsed->output = optarg; break;
        case 'l': parsed->flags |= GCNSPV_SPECIALIZE_LEAVE_OPEN; break;
        case 'd': parsed->flags &= ~GCNSPV_SPECIALIZE_STRIP_DEBUG; break;
        case 'i': parsed->flags |= GCNSPV_SPECIALIZE_KEEP_INTERFACE; break;
        case 'h': parsed->help = true; return true;
        case ':': return case_fail(error, "%s needs a value", argv[optind - 1]);
        default: return case_fail(error, "unknown option '%s'", argv[optind - 1]);
        }
    }
    if (optind == argc)
        return case_fail(error, "give a MODULE.spv");
    parsed->module = argv[optind];
    parsed->assignments = argv + optind + 1;
    parsed->assignment_count = (uint32_t)(argc - optind - 1);
    return parsed->output || !parsed->assignment_count ||
           case_fail(error, "values need -o OUT.spv");
}

/* Also from a pipe. */
static uint32_t *read_module(const char *path, size_t *size, case_error *error)
{
    FILE *file = fopen(path, "rb");
    char *bytes = NULL;
    bool is_read = false;
    *size = 0;
    for (size_t capacity = 1 << 16; file && !is_read && !ferror(file); capacity *= 2) {
        char *larger = realloc(bytes, capacity);
        if (!larger)
            break;
        bytes = larger;
        *size += fread(bytes + *size, 1, capacity - *size, file);
        is_read = feof(file) || *size > 1u << 30;
    }
    if (!is_read)
        case_fail(error, "can't read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    if (is_read)
        return (uint32_t *)bytes;
    free(bytes);
    return NULL;
}

static gcnspv_specializer *load(const char *path, case_error *error)
{
    size_t size;
    uint32_t *words = read_module(path, &size, error);
    if (!words)
        return NULL;
    const gcnspv_specializer_info info = {
        .struct_size = sizeof info, .words = words, .word_count = size / 4};
    gcnspv_specializer *specializer;
    gcnspv_specializer_error why;
    if (gcnspv_specializer_create(&info, &specializer, &why) != GCNSPV_OK) {
        case_fail(error, "%s: %s", path, why.text);
    } else if (size % 4) {
        case_fail(error, "%s: word %zu: the file ends inside a word", path, size / 4);
        gcnspv_specializer_destroy(specializer);
        specializer = NULL;
    }
    free(words);
    return specializer;
}

static bool write_module(const char *path, const gcnspv_spirv *spirv, case_error *error)
{
    FILE *file = fopen(path, "wb");
    bool is_written = file && fwrite(spirv->words, 4, spirv->word_count, file) == spirv->word_count;
    if (file && fclose(file) != 0)
        is_written = false;
    return is_written || case_fail(error, "can't write %s: %s", path, strerror(errno));
}

static bool parse_values(const gcnspv_specializer *specializer, const arguments *args,
                         gcnspv_constant_value *values, case_error *error)
{
    for (uint32_t i = 0; i < args->assignment_count; i++) {
        if (!parse_assignment(specializer, args->assignments[i], &values[i], error))
            return false;
        for (uint32_t k = 0; k < i; k++)
            if (values[k].id == values[i].id && values[k].bits != values[i].bits)
                return case_fail(error, "constant %u is given two values", values[i].id);
    }
    return true;
}

static int specialize(const gcnspv_specializer *specializer, const arguments *args,
                      case_error *error)
{
    gcnspv_constant_value *values = calloc(args->assignment_count + 1, sizeof *values);
    const gcnspv_specialize_info info = {sizeof info, args->flags, values, args->assignment_count};
    gcnspv_spirv *spirv = NULL;
    gcnspv_specializer_error why;
    int code = EXIT_FAILURE;
    if (!values)
        case_fail(error, "out of memory");
    else if (!parse_values(specializer, args, values, error))
        code = EXIT_USAGE;
    else if (gcnspv_specialize(specializer, &info, &spirv, &why) != GCNSPV_OK)
        case_fail(error, "%s: %s", args->module, why.text);
    else if (write_module(args->output, spirv, error))
        code = EXIT_SUCCESS;
    gcnspv_spirv_destroy(spirv);
    free(values);
    return code;
}

int main(int argc, char **argv)
{
    arguments args;
    case_error error = {0};
    if (!parse_arguments(argc, argv, &args, &error)) {
        print_escaped_line(stderr, "shaderspec: ", error.text);
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    if (args.help) {
        printf("%s%s", usage, help);
        return EXIT_SUCCESS;
    }
    gcnspv_specializer *specializer = load(args.module, &error);
    int code = specializer ? EXIT_SUCCESS : EXIT_FAILURE;
    if (specializer && args.output)
        code = specialize(specializer, &args, &error);
    else if (specializer)
        print_constants(specializer);
    gcnspv_specializer_destroy(specializer);
    if (code == EXIT_SUCCESS && fflush(stdout) != 0) {
        case_fail(&error, "can't write the list: %s", strerror(errno));
        code = EXIT_FAILURE;
    }
    if (code != EXIT_SUCCESS)
        print_escaped_line(stderr, "shaderspec: ", error.text);
    return code;
}
