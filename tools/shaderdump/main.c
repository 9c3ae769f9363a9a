/* shaderdump: recompiles a case, and writes or prints what comes out. See docs/tools.md. */
#include "tools/shaderdump/options.h"
#include "tools/shaderdump/reflection.h"
#include "tools/shaderdump/request.h"
#include "tools/shaderdump/translate.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

typedef struct dump {
    dump_options options;
    gcnspv_context *context;
    guest_case guest;
    case_request request;
    gcnspv_result *result;
    bool printed_ir;
    case_error error;
} dump;

static void on_message(void *user, const gcnspv_message *message)
{
    dump *d = user;
    if (message->kind == GCNSPV_MESSAGE_IR) {
        size_t length = strlen(message->text);
        printf("%s%s", message->text, length && message->text[length - 1] == '\n' ? "" : "\n");
        d->printed_ir = true;
    } else {
        case_fail(&d->error, "%s", message->text);
    }
}

static gcnspv_status create_context(dump *d)
{
    const gcnspv_context_info info = {
        .struct_size = sizeof info,
        .flags = d->options.validate_ir ? GCNSPV_CONTEXT_VALIDATE_IR : 0,
        .message = on_message,
        .message_user = d,
        .print_after = d->options.print_after,
        .skip_passes = d->options.skip_passes,
    };
    gcnspv_status status = gcnspv_context_create(&info, &d->context);
    if (status != GCNSPV_OK && !d->error.text[0])
        case_fail(&d->error, "%s",
                  status == GCNSPV_ERROR_ARGUMENT
                      ? "--after takes the names of passes, and --skip those of optional ones"
                      : gcnspv_status_name(status));
    return status;
}

/* The offset is a comment, so that llvm-mc can assemble the listing. */
static void print_line(void *user, uint32_t offset, const char *line)
{
    (void)user;
    printf("    %-63s ; 0x%04x\n", line, offset);
}

static bool print_assembly(dump *d)
{
    for (uint32_t i = 0; i < d->guest.stage_count; i++) {
        const gcnspv_lift_info *lift = &d->request.lifts[i];
        printf("; %s\n", gcnspv_stage_name(lift->stage));
        gcnspv_status status = gcnspv_disassemble(lift, print_line, NULL);
        if (status != GCNSPV_OK)
            return case_fail(&d->error, "can't disassemble: %s", gcnspv_status_name(status));
    }
    return true;
}

static bool recompile(dump *d)
{
    gcnspv_host *host = &d->request.host;
    if (d->options.subgroup_size)
        host->subgroup_size = host->min_subgroup_size = host->max_subgroup_size =
            d->options.subgroup_size;
    host->features = (host->features | d->options.added_features) & ~d->options.removed_features;
    d->request.info.flags = d->options.emit_flags;
    gcnspv_status status = gcnspv_recompile(d->context, &d->request.info, &d->result);
    if (status != GCNSPV_OK)
        return case_fail(&d->error, "%s: %s", gcnspv_status_name(status),
                         gcnspv_context_error(d->context));
    if (d->options.form == DUMP_IR && !d->printed_ir)
        return case_fail(&d->error, "no IR to print: the pass %s did not run",
                         d->options.print_after);
    return true;
}

static bool write_file(dump *d, const gcnspv_module *module, const char *extension,
                       const void *bytes, size_t size)
{
    char name[64];
    snprintf(name, sizeof name, "%s.%s", gcnspv_stage_name(module->stage), extension);
    return case_write_file(d->options.output_directory, name, bytes, size, &d->error);
}

static bool write_module(dump *d, const gcnspv_module *module, const gcnspv_state *state)
{
    char *json = dump_reflection_json(module, state, &d->request.lifts[module->stage_index]);
    if (!json)
        return case_fail(&d->error, "out of memory");
    size_t length = strlen(json);
    json[length] = '\n'; /* in place of the NUL */
    bool written =
        write_file(d, module, "spv", module->words, module->word_count * sizeof *module->words) &&
        write_file(d, module, "json", json, length + 1);
    cJSON_free(json);
    return written;
}

static bool output_module(dump *d, const gcnspv_module *module)
{
    const gcnspv_state *state = gcnspv_result_state(d->result, module->stage_index);
    if (d->options.output_directory && !write_module(d, module, state))
        return false;
    if (d->options.form == DUMP_SPIRV)
        return dump_print_spirv(module, &d->error);
    if (d->options.form == DUMP_GLSL)
        return dump_print_glsl(module, &d->error);
    if (d->options.form == DUMP_NOTHING && !d->options.output_directory)
        dump_print_summary(module, state, &d->request.lifts[module->stage_index]);
    return true;
}

static bool dump_case(dump *d)
{
    if (!case_load(&d->guest, d->options.case_directory, &d->error))
        return false;
    case_request_init(&d->request, &d->guest);
    /* A listing matters most for code that can't be recompiled, so it doesn't wait for that. */
    if (d->options.form == DUMP_ASM && !print_assembly(d))
        return false;
    if (d->options.form == DUMP_ASM && !d->options.output_directory)
        return true;
    if (!recompile(d))
        return false;
    const gcnspv_module *module;
    for (uint32_t i = 0; (module = gcnspv_result_module(d->result, i)); i++)
        if (!output_module(d, module))
            return false;
    return true;
}

static int run(dump *d, int argc, char **argv)
{
    if (!dump_parse_options(&d->options, argc, argv, &d->error))
        return EXIT_USAGE;
    if (d->options.help) {
        dump_print_usage(stdout);
        return EXIT_SUCCESS;
    }
    gcnspv_status status = create_context(d);
    if (status != GCNSPV_OK)
        return status == GCNSPV_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
    return dump_case(d) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    dump d = {0};
    int code = run(&d, argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code == EXIT_SUCCESS) {
        case_fail(&d.error, "can't write to standard output");
        code = EXIT_FAILURE;
    }
    if (code != EXIT_SUCCESS)
        fprintf(stderr, "shaderdump: %s\n", d.error.text);
    if (code == EXIT_USAGE)
        dump_print_usage(stderr);
    gcnspv_result_destroy(d.result);
    gcnspv_context_destroy(d.context);
    case_free(&d.guest);
    return code;
}
