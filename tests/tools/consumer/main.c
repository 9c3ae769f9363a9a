/* Lifts the shortest shader, which is enough to need the decoder and the recompiler. */
#include <gcnspv/gcnspv.h>

int main(void)
{
    const uint32_t s_endpgm = 0xbf810000;
    const gcnspv_register registers[] = {
        {GCNSPV_REG_COMPUTE_NUM_THREAD_X, 64},
        {GCNSPV_REG_COMPUTE_NUM_THREAD_Y, 1},
        {GCNSPV_REG_COMPUTE_NUM_THREAD_Z, 1},
    };
    const gcnspv_lift_info info = {
        .struct_size = sizeof info,
        .isa = GCNSPV_ISA_GFX7,
        .stage = GCNSPV_STAGE_COMPUTE,
        .code = &s_endpgm,
        .code_size = sizeof s_endpgm,
        .registers = registers,
        .register_count = 3,
    };
    gcnspv_context *context = NULL;
    gcnspv_program *program = NULL;
    bool lifted = gcnspv_context_create(NULL, &context) == GCNSPV_OK &&
                  gcnspv_lift(context, &info, &program) == GCNSPV_OK;
    gcnspv_program_destroy(program);
    gcnspv_context_destroy(context);
    return lifted ? 0 : 1;
}
