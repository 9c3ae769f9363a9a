#include "tests/flow/compile.h"

enum { SPIRV_HEADER_WORDS = 5 };

void *compile_case(void *argument)
{
    compilation *c = argument;
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    case_stage_info(c->guest, &c->guest->stages[0], &lift, &resolve);
    const gcnspv_recompile_stage *stage =
        &(gcnspv_recompile_stage){sizeof *stage, &lift, &resolve, NULL};
    const gcnspv_recompile_info info = {sizeof info, 1, &stage, NULL, 0};
    gcnspv_context *context = NULL;
    c->status = gcnspv_context_create(NULL, &context);
    if (c->status != GCNSPV_OK)
        return NULL;
    c->status = gcnspv_recompile(context, &info, &c->result);
    case_fail(&c->error, "%s", c->status == GCNSPV_OK ? "" : gcnspv_context_error(context));
    gcnspv_context_destroy(context);
    return NULL;
}

uint32_t count_opcodes(const gcnspv_module *module, uint32_t first, uint32_t last)
{
    uint32_t count = 0;
    for (size_t at = SPIRV_HEADER_WORDS; at < module->word_count; at += module->words[at] >> 16)
        count += (module->words[at] & 0xffff) - first <= last - first;
    return count;
}
