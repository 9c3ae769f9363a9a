/* Recompiles a PS4 compute shader that stores each thread's id, and writes it to first.spv. */
#include <gcnspv/gcnspv.h>
#include <stdio.h>

int main(void)
{
    /* buffer_store_dword v0, v0, s[0:3], 0 idxen; s_endpgm */
    const uint32_t code[] = {0xe0702000, 0x80000000, 0xbf810000};
    gcnspv_lift_info lift = {sizeof lift, GCNSPV_ISA_GFX7, GCNSPV_STAGE_COMPUTE, .code = code};
    lift.code_size = sizeof code;
    lift.flags = GCNSPV_LIFT_ASSUME_REGISTERS; /* an emulator gives the real ones */
    const uint32_t buffer[] = {0x100000, 4 << 16, 64, 0x27fac}; /* a V# of 64 words, in s[0:3] */
    gcnspv_resolve_info resolve = {sizeof resolve, .user_data_count = 4, .user_data = buffer};
    const gcnspv_recompile_stage stage = {sizeof stage, &lift, &resolve, NULL}, *stages = &stage;
    gcnspv_recompile_info info = {sizeof info, .stage_count = 1, .stages = &stages};

    gcnspv_context *context;
    gcnspv_result *result;
    if (gcnspv_context_create(NULL, &context) || gcnspv_recompile(context, &info, &result)) {
        fprintf(stderr, "%s\n", context ? gcnspv_context_error(context) : "out of memory");
        return 1;
    }
    const gcnspv_module *module = gcnspv_result_module(result, 0);
    printf("%zu words of SPIR-V, with %u binding\n", module->word_count, module->binding_count);
    FILE *file = fopen("first.spv", "wb");
    bool saved = file && fwrite(module->words, 4 * module->word_count, 1, file) == 1;
    gcnspv_result_destroy(result);
    gcnspv_context_destroy(context);
    return file && fclose(file) == 0 && saved ? 0 : 1;
}
