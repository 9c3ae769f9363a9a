/* Printing, checking and skipping passes by name. */
#include <stdio.h>
#include <string.h>

#include "recompiler/ir/text.h"
#include "recompiler/ir/validate.h"
#include "recompiler/pipeline.h"

static const struct {
    const char *name;
    bool is_optional;
} passes[PASS_COUNT] = {
#define X(id, name, optional) {name, optional},
    PIPELINE_PASSES(X)
#undef X
};

const char *gcnspv_pass_name(uint32_t index)
{
    return index < PASS_COUNT ? passes[index].name : NULL;
}

static bool is_named(const char *name, const char *text, size_t length)
{
    return strlen(name) == length && !memcmp(name, text, length);
}

static bool read_names(const char *list, bool only_optional, uint32_t *set)
{
    *set = 0;
    while (list && *(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        uint32_t named = 0;
        for (uint32_t i = 0; i < PASS_COUNT; i++)
            if ((passes[i].is_optional || !only_optional) &&
                (is_named(passes[i].name, list, length) || is_named("all", list, length)))
                named |= 1u << i;
        if (!named)
            return false;
        *set |= named;
        list += length;
    }
    return true;
}

bool pipeline_read_options(const gcnspv_context_info *info, pipeline_options *options)
{
    *options = (pipeline_options){.validate = info->flags & GCNSPV_CONTEXT_VALIDATE_IR,
                                  .message = info->message,
                                  .message_user = info->message_user};
    return read_names(info->print_after, false, &options->print_after) &&
           read_names(info->skip_passes, true, &options->skip);
}

static void print(const pipeline *p, pipeline_pass pass)
{
    static const char prefix[] = "; after ";
    const char *body = ir_print(p->space, p->fn);
    size_t size = sizeof(prefix) + strlen(passes[pass].name) + 1 + strlen(body);
    char *text = NEW_SCRATCH(p->space, char, size);
    (void)snprintf(text, size, "%s%s\n%s", prefix, passes[pass].name, body);
    gcnspv_message message = {GCNSPV_MESSAGE_IR, GCNSPV_OK, GCNSPV_NO_OFFSET, text};
    p->options->message(p->options->message_user, &message);
}

void pipeline_end_pass(pipeline *p, pipeline_pass pass)
{
    if (p->options->print_after >> pass & 1 && p->options->message)
        print(p, pass);
    if (p->options->validate) {
        ir_shape shape = pass == PASS_STRUCTURIZE ? IR_SHAPE_STRUCTURED : IR_SHAPE_ORDERED;
        ir_validate(p->space, p->fn, shape, passes[pass].name);
        if (pass == PASS_LOCKSTEP)
            ir_validate_sweep_order(p->space, p->fn, passes[pass].name);
    }
    arena_reset(&p->space->scratch);
}
