#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "decoder/decoder.h"
#include "recompiler/api/objects.h"
#include "recompiler/support/limits.h"

gcnspv_status gcnspv_context_create(const gcnspv_context_info *info, gcnspv_context **context)
{
    gcnspv_context_info settings = {0};
    pipeline_options options = {0};
    gcnspv_limits limits = {.struct_size = sizeof(limits)};
    if (!context)
        return GCNSPV_ERROR_ARGUMENT;
    *context = NULL;
    if ((info && !read_struct(info, &settings, sizeof(settings))) ||
        !settings.allocate != !settings.release || settings.flags & ~GCNSPV_CONTEXT_VALIDATE_IR ||
        !pipeline_read_options(&settings, &options))
        return GCNSPV_ERROR_ARGUMENT;
    if ((settings.limits && !read_struct(settings.limits, &limits, sizeof(limits))) ||
        !limits_complete(&limits))
        return GCNSPV_ERROR_ARGUMENT;
    options.validate = settings.flags & GCNSPV_CONTEXT_VALIDATE_IR;
    options.message = settings.message;
    options.message_user = settings.message_user;

    allocator source = {settings.allocate, settings.release, settings.allocator_user};
    if (!source.allocate)
        source = allocator_default();
    gcnspv_context *created = source.allocate(source.user, sizeof(*created));
    if (!created)
        return GCNSPV_ERROR_OUT_OF_MEMORY;
    *created = (gcnspv_context){.allocator = source, .options = options};
    workspace_init(&created->space, source);
    created->space.limits = limits;
    if (!workspace_reserve(&created->space)) {
        gcnspv_context_destroy(created);
        return GCNSPV_ERROR_OUT_OF_MEMORY;
    }
    *context = created;
    return GCNSPV_OK;
}

void gcnspv_context_destroy(gcnspv_context *context)
{
    if (!context)
        return;
    workspace_release(&context->space);
    context->allocator.release(context->allocator.user, context);
}

const char *gcnspv_context_error(const gcnspv_context *context)
{
    return context ? context->error : "";
}

_Noreturn void reject(gcnspv_context *context, const char *reason)
{
    workspace_fail(&context->space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET, "%s", reason);
}

_Noreturn void fail_for_memory(gcnspv_context *context)
{
    workspace_fail(&context->space, GCNSPV_ERROR_OUT_OF_MEMORY, GCNSPV_NO_OFFSET, "out of memory");
}

void require_struct(gcnspv_context *context, const void *given, void *ours, size_t size,
                    const char *type)
{
    if (!read_struct(given, ours, size))
        workspace_fail(&context->space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET, "the %s %s", type,
                       given ? "has a wrong struct_size, or sets a field that this version lacks"
                             : "is NULL");
}

static void add_to_error(gcnspv_context *context, const char *format, ...) PRINTF_LIKE(2, 3);

static void add_to_error(gcnspv_context *context, const char *format, ...)
{
    size_t used = strlen(context->error);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context->error + used, sizeof(context->error) - used, format, arguments);
    va_end(arguments);
}

/* The words that the code holds of the instruction, and its text if it has one. */
static void describe_instruction(gcnspv_context *context, const shader_info *shader,
                                 const void *code, size_t size, uint32_t offset)
{
    gcn_target target = {shader->code_isa, shader->wave_size};
    size_t word_count = size / 4;
    gcn_inst inst;
    if (offset / 4 >= word_count)
        return;
    gcn_status status = gcn_decode(target, code, word_count, offset / 4, &inst);
    size_t end = offset / 4 + (inst.size ? inst.size / 4u : 1);
    add_to_error(context, ":");
    for (size_t i = offset / 4; i < end && i < word_count; i++) {
        uint32_t word = 0;
        memcpy(&word, (const char *)code + 4 * i, sizeof(word));
        add_to_error(context, " %08x", word);
    }
    if (status == GCN_OK) {
        char text[GCN_FORMAT_SIZE];
        gcn_format(target, &inst, text, sizeof(text));
        add_to_error(context, "  %s", text);
    }
}

static void describe_origin(gcnspv_context *context, uint32_t origin)
{
    const gcnspv_program *program = context->subject;
    const fetch_shader *fetch = program ? &program->fetch : NULL;
    if (fetch && origin - fetch->offset < fetch->size) {
        add_to_error(context, ", at offset 0x%x of the fetch shader", origin - fetch->offset);
        describe_instruction(context, &program->shader, fetch->words, fetch->size,
                             origin - fetch->offset);
        return;
    }
    add_to_error(context, ", at offset 0x%x", origin);
    if (program)
        describe_instruction(context, &program->shader, program->code, program->code_size, origin);
}

static gcnspv_status report_failure(gcnspv_context *context)
{
    const workspace *space = &context->space;
    add_to_error(context, "%s", space->reason);
    if (space->origin != GCNSPV_NO_OFFSET)
        describe_origin(context, space->origin);
    for (uint32_t i = 0; i < MAX_STAGES; i++) {
        gcnspv_state_destroy(context->unowned_states[i]);
        gcnspv_program_destroy(context->unowned_programs[i]);
    }
    gcnspv_message message = {GCNSPV_MESSAGE_ERROR, space->status, space->origin, context->error};
    if (context->options.message && !context->quiet_calls)
        context->options.message(context->options.message_user, &message);
    return message.status;
}

gcnspv_status run_call(gcnspv_context *context, call_fn call, const void *info, void *out)
{
    if (!context)
        return GCNSPV_ERROR_ARGUMENT;
    workspace_reset(&context->space);
    context->subject = NULL;
    memset(context->unowned_programs, 0, sizeof(context->unowned_programs));
    memset(context->unowned_states, 0, sizeof(context->unowned_states));
    context->error[0] = '\0';
    if (setjmp(context->space.escape))
        return report_failure(context);
    if (!out)
        reject(context, "the pointer that receives the handle is NULL");
    call(context, info, out);
    return GCNSPV_OK;
}

gcnspv_status try_call(gcnspv_context *context, call_fn call, const void *info, void *out)
{
    context->quiet_calls++;
    gcnspv_status status = run_call(context, call, info, out);
    context->quiet_calls--;
    return status;
}

static void fail(gcnspv_context *context, const void *reason, void *status)
{
    workspace_fail(&context->space, *(gcnspv_status *)status, GCNSPV_NO_OFFSET, "%s",
                   (const char *)reason);
}

gcnspv_status fail_call(gcnspv_context *context, gcnspv_status status, const char *reason)
{
    return run_call(context, fail, reason, &status);
}
