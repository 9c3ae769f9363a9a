#include "tools/shaderdump/compiler.h"

#include "tools/common/request.h"
#include "tools/shaderdump/assembly.h"
#include "tools/shaderdump/bytecode.h"
#include "tools/shaderdump/cache.h"
#include "tools/shaderdump/json.h"
#include "tools/shaderdump/names.h"
#include "tools/shaderdump/reflection.h"
#include "tools/shaderdump/support.h"
#include "tools/shaderdump/translate.h"

#include <gcnspv/instructions.h>
#include <stdlib.h>
#include <string.h>

static void on_message(void *user, const gcnspv_message *message)
{
    compiler *c = user;
    if (message->kind == GCNSPV_MESSAGE_IR) {
        size_t length = strlen(message->text);
        printf("%s%s", message->text, length && message->text[length - 1] == '\n' ? "" : "\n");
        c->printed_ir = true;
    } else {
        case_fail(&c->error, "%s", message->text);
        c->failed_at = message->offset;
    }
}

gcnspv_status compiler_create(compiler *c, const dump_options *options)
{
    *c = (compiler){.options = options};
    const gcnspv_context_info info = {
        .struct_size = sizeof info,
        .flags = options->validate_ir ? GCNSPV_CONTEXT_VALIDATE_IR : 0,
        .message = on_message,
        .message_user = c,
        .print_after = options->print_after,
        .skip_passes = options->skip_passes,
    };
    gcnspv_status status = gcnspv_context_create(&info, &c->context);
    if (status != GCNSPV_OK && !c->error.text[0])
        case_fail(&c->error, "%s",
                  status == GCNSPV_ERROR_ARGUMENT
                      ? "--after takes the names of passes, and --skip those of optional ones"
                      : gcnspv_status_name(status));
    return status;
}

void compiler_destroy(compiler *c)
{
    gcnspv_context_destroy(c->context);
}

static bool print_code(compiler *c, const gcnspv_recompile_info *request, const char *name)
{
    for (uint32_t i = 0; i < request->stage_count; i++) {
        const gcnspv_lift_info *code = request->stages[i]->lift;
        const char *title = name ? name : gcnspv_stage_name(code->stage);
        c->status = c->options->form == DUMP_ASM ? print_assembly(code, title)
                                                 : print_flow_graph(code, title);
        if (c->status != GCNSPV_OK)
            return case_fail(&c->error, "%s: there is no code, or its ISA has no such wave size",
                             gcnspv_status_name(c->status));
    }
    return true;
}

/* The message less its place, so that it is the same for all shaders that need the same thing. */
static void name_missing_feature(compiler *c, const gcnspv_recompile_info *request)
{
    gcnspv_instruction at = {.struct_size = sizeof at};
    bool is_unknown_opcode = request->stage_count == 1 &&
                             gcnspv_describe_instruction(request->stages[0]->lift, c->failed_at,
                                                         &at) == GCNSPV_ERROR_UNSUPPORTED;
    if (!is_unknown_opcode && c->status != GCNSPV_ERROR_UNSUPPORTED &&
        c->status != GCNSPV_ERROR_MISSING_FEATURE && c->status != GCNSPV_ERROR_LIMIT)
        return;
    const char *reason = gcnspv_context_error(c->context), *place = strstr(reason, ", at offset");
    int length = (int)(place ? (size_t)(place - reason) : strlen(reason));
    snprintf(c->missing_feature, sizeof c->missing_feature, "%.*s%s%s", length, reason,
             at.name[0] ? ": " : "", at.name);
}

static bool note_refusal(compiler *c, const gcnspv_recompile_info *request)
{
    name_missing_feature(c, request);
    return case_fail(&c->error, "%s: %s", gcnspv_status_name(c->status),
                     gcnspv_context_error(c->context));
}

static bool recompile(compiler *c, const gcnspv_recompile_info *request, gcnspv_result **result)
{
    const dump_options *options = c->options;
    gcnspv_host host = dump_host(options, request->host);
    gcnspv_recompile_info info = *request;
    info.host = &host;
    info.flags |= options->emit_flags;

    c->printed_ir = false;
    c->status = gcnspv_recompile(c->context, &info, result);
    if (c->status != GCNSPV_OK)
        return note_refusal(c, request);
    if (options->form == DUMP_IR && !c->printed_ir)
        return case_fail(&c->error, "no IR to print: the pass %s did not run",
                         options->print_after);
    return true;
}

static bool print_stages(compiler *c, const gcnspv_recompile_info *request)
{
    bool of_kernel = c->options->form == DUMP_BYTECODE;
    for (uint32_t i = 0; i < request->stage_count; i++) {
        if (of_kernel && !request->stages[i]->resolve)
            return case_fail(&c->error, "--emit bytecode needs descriptors, which only a case has");
        c->status = print_bytecode(c->context, request->stages[i], of_kernel);
        if (c->status != GCNSPV_OK)
            return note_refusal(c, request);
    }
    return true;
}

/* Generated passes are told apart by their place among the modules. */
static char *file_stem(const gcnspv_module *module, uint32_t index, const destination *to)
{
    bool is_generated =
        module->stage_index == GCNSPV_NO_STAGE || module->flags & GCNSPV_MODULE_AUXILIARY;
    const char *prefix = to->name ? to->name : "";
    const char *joint = to->name ? "_" : "";
    if (is_generated && module->workgroup_size[0])
        return formatted("%s%s%s_%u", prefix, joint, module_name(module), index);
    return to->name && !is_generated ? formatted("%s", to->name)
                                     : formatted("%s%s%s", prefix, joint, module_name(module));
}

static bool write_file(compiler *c, const char *stem, const destination *to, const char *extension,
                       const void *bytes, size_t size)
{
    char *name = formatted("%s.%s", stem, extension);
    bool written = case_write_file(to->directory, name, bytes, size, &c->error);
    free(name);
    return written;
}

static cJSON *with_route(cJSON *reflection, const gcnspv_route *route, uint32_t index)
{
    if (route->kind == GCNSPV_ROUTE_PLAIN)
        return reflection;
    cJSON *object = put_object(reflection, "route");
    put_text(object, "kind", route_name(route->kind));
    put_text(object, "reason", route->reason);
    put_number(object, "pass_count", route->pass_count);
    put_number(object, "module_index", index);
    return reflection;
}

static bool write_module(compiler *c, const gcnspv_module *module, uint32_t index,
                         cJSON *reflection, const destination *to)
{
    if (to->container)
        cJSON_AddItemToObjectCS(reflection, "container", cJSON_Duplicate(to->container, true));
    char *json = checked(cJSON_Print(reflection));
    size_t length = strlen(json);
    json[length] = '\n'; /* in place of the NUL */
    char *stem = file_stem(module, index, to);
    bool written =
        write_file(c, stem, to, "spv", module->words, module->word_count * sizeof *module->words) &&
        write_file(c, stem, to, "json", json, length + 1);
    free(stem);
    cJSON_free(json);
    cJSON_Delete(reflection);
    return written;
}

static bool output_module(compiler *c, const gcnspv_recompile_info *request,
                          const gcnspv_result *result, uint32_t index, const destination *to)
{
    const gcnspv_module *module = gcnspv_result_module(result, index);
    const gcnspv_route *route = gcnspv_result_route(result);
    bool is_guest = module->stage_index != GCNSPV_NO_STAGE;
    const gcnspv_state *state = is_guest ? gcnspv_result_state(result, module->stage_index) : NULL;
    const gcnspv_lift_info *source = is_guest ? request->stages[module->stage_index]->lift : NULL;
    if (to->directory &&
        !write_module(c, module, index,
                      with_route(dump_reflection(module, state, source), route, index), to))
        return false;
    if (c->options->form == DUMP_SPIRV)
        return dump_print_spirv(module, &c->error);
    if (c->options->form == DUMP_GLSL)
        return dump_print_glsl(module, &c->error);
    if (to->prints_summary && !index && route->kind != GCNSPV_ROUTE_PLAIN)
        printf("route: %s, with %u passes: %s\n", route_name(route->kind), route->pass_count,
               route->reason);
    if (to->prints_summary)
        dump_print_summary(module, state, source);
    return true;
}

bool compiler_run(compiler *c, const gcnspv_recompile_info *request, const destination *to)
{
    dump_form form = c->options->form;
    c->missing_feature[0] = '\0';
    /* A listing matters most for code that can't be recompiled, so it doesn't wait for that. */
    if (form == DUMP_ASM || form == DUMP_CFG) {
        if (!print_code(c, request, to->name))
            return false;
        if (!to->directory && !c->options->cache)
            return true;
    } else if (form != DUMP_NOTHING && to->name) {
        printf("%s %s\n", form == DUMP_GLSL ? "//" : ";", to->name);
    }
    if (form >= DUMP_PLAN) {
        if (!print_stages(c, request))
            return false;
        if (!to->directory && !c->options->cache)
            return true;
    }
    gcnspv_result *result = NULL;
    /* First, so that the recompile has the last word on a failure that both have. */
    bool is_cached = !c->options->cache || dump_cache_add(c->options, request, &c->error);
    bool done = recompile(c, request, &result) && is_cached;
    for (uint32_t i = 0; done && gcnspv_result_module(result, i); i++)
        done = output_module(c, request, result, i, to);
    gcnspv_result_destroy(result);
    return done;
}

bool compiler_run_case(compiler *c, const char *directory, const destination *to)
{
    guest_case guest;
    case_request request;
    c->status = GCNSPV_OK;
    c->missing_feature[0] = '\0';
    if (!case_load(&guest, directory, &c->error))
        return false;
    case_request_init(&request, &guest);
    bool done = compiler_run(c, &request.info, to);
    case_free(&guest);
    return done;
}
