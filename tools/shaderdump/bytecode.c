#include "tools/shaderdump/bytecode.h"

#include <gcnspv/vm.h>
#include <inttypes.h>
#include <stdio.h>

static void print_line(void *user, uint32_t offset, const char *line)
{
    (void)user;
    printf("%5" PRIu32 "  %s\n", offset, line);
}

static void print(const char *title, gcnspv_stage stage, const gcnspv_bytecode *code)
{
    printf("; %s %s: %" PRIu32 " instructions, %" PRIu32 " constants, %" PRIu32
           " uniform and %" PRIu32 " varying registers\n",
           gcnspv_stage_name(stage), title, code->instruction_count, code->constant_count,
           code->uniform_registers, code->varying_registers);
    gcnspv_bytecode_print(code, print_line, NULL);
}

static gcnspv_status print_kernel(gcnspv_context *context, const gcnspv_program *program,
                                  const gcnspv_recompile_stage *stage)
{
    gcnspv_state *state = NULL;
    gcnspv_kernel *kernel = NULL;
    gcnspv_status status = gcnspv_state_create(program, &state);
    if (status == GCNSPV_OK)
        status = gcnspv_resolve(state, stage->resolve);
    const gcnspv_kernel_info info = {.struct_size = sizeof info, .state = state};
    if (status == GCNSPV_OK)
        status = gcnspv_kernel_compile(context, &info, &kernel);
    if (status == GCNSPV_OK)
        print("kernel", stage->lift->stage, gcnspv_kernel_bytecode(kernel));
    gcnspv_kernel_destroy(kernel);
    gcnspv_state_destroy(state);
    return status;
}

gcnspv_status print_bytecode(gcnspv_context *context, const gcnspv_recompile_stage *stage,
                             bool of_kernel)
{
    gcnspv_program *program = NULL;
    gcnspv_status status = gcnspv_lift(context, stage->lift, &program);
    if (status == GCNSPV_OK && of_kernel)
        status = print_kernel(context, program, stage);
    else if (status == GCNSPV_OK)
        print("plan", stage->lift->stage, gcnspv_program_plan(program));
    gcnspv_program_destroy(program);
    return status;
}
