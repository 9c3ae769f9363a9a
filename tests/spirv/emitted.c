#include "tests/spirv/emitted.h"

#include <spirv-tools/libspirv.h>

spirv_target target;
gcnspv_host host;
spirv_module module;
static const char *text;

int reset_target(void **state)
{
    (void)state;
    static const spirv_memory memories[] = {
        {.kind = SPIRV_MEMORY_BUFFER, .binding = 0, .written = true},
        {.kind = SPIRV_MEMORY_BUFFER, .binding = 1, .set = 2},
        {.kind = SPIRV_MEMORY_BUFFER, .binding = 2, .written = true, .aliased = true},
        {.kind = SPIRV_MEMORY_BUFFER, .binding = 3, .written = true, .coherent = true},
        {.kind = SPIRV_MEMORY_PUSH, .offset = 20, .words = 8},
        {.kind = SPIRV_MEMORY_SHARED, .words = 64},
        {.kind = SPIRV_MEMORY_PRIVATE, .words = 64},
    };
    host = (gcnspv_host){.spirv_version = 0x10600,
                         .features = ~(GCNSPV_FEATURE_FUSED_FMA_32 | GCNSPV_FEATURE_FUSED_FMA_64 |
                                       GCNSPV_FEATURE_FLOAT_CONTROLS_2 |
                                       GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE)};
    target = (spirv_target){.host = &host,
                            .vulkan_stage = SPIRV_STAGE_COMPUTE,
                            .workgroup_size = {8, 4, 2},
                            .memories = memories,
                            .memory_count = COUNT_OF(memories)};
    return 0;
}

static void emit_function(void *fn)
{
    spirv_emit(&bench, fn, &target, &module);
}

const char *try_emit(const char *body)
{
    ir_function *fn =
        workbench_parse(workbench_format("wave 64 structured\nentry:\n%s\nreturn", body));
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        ir_at(fn, ref)->origin -= 2;
    assert_string_equal(workbench_validate(fn, IR_SHAPE_STRUCTURED), "");
    return workbench_try(emit_function, fn);
}

void emit_for_version(const char *body, uint32_t version)
{
    static const spv_target_env environments[] = {SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1_SPIRV_1_4,
                                                  SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3};
    host.spirv_version = version;
    assert_string_equal(try_emit(body), "");
    assert_int_equal(module.words[1], version);

    spv_context context = spvContextCreate(environments[(version >> 8 & 0xff) - 3]);
    spv_text printed = NULL;
    spv_diagnostic diagnostic = NULL;
    spvBinaryToText(context, module.words, module.word_count,
                    SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_NO_HEADER,
                    &printed, NULL);
    text = printed ? memcpy(NEW_ZEROED(&bench, char, printed->length + 1), printed->str,
                            printed->length)
                   : "";
    if (spvValidateBinary(context, module.words, module.word_count, &diagnostic) != SPV_SUCCESS)
        fail_msg("%s\nfrom:\n%s", diagnostic->error, body);
    spvTextDestroy(printed);
    spvContextDestroy(context);
}

void emit(const char *body)
{
    for (uint32_t version = 0x10300; version <= 0x10600; version += 0x100)
        emit_for_version(body, version);
}

const char *disassembly(void)
{
    return text;
}

unsigned occurrences(const char *part, unsigned expected)
{
    unsigned count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    if (count != expected)
        print_error("counting \"%s\" in:\n%s\n", part, text);
    return count;
}
