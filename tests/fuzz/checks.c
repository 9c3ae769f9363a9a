/* What must hold of a status, a module and a kernel, whichever input they came from. */
#include "tests/fuzz/fuzz.h"

#include <gcnspv/vm.h>
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool succeeded(const gcnspv_context *context, gcnspv_status status)
{
    const char *text = gcnspv_context_error(context);
    if (status == GCNSPV_OK)
        return true;
    if (status == GCNSPV_ERROR_INTERNAL || !*text)
        finding("%s: %s", gcnspv_status_name(status), text);
    if (is_verbose())
        fprintf(stderr, "%s: %s\n", gcnspv_status_name(status), text);
    return false;
}

const char *spirv_fault(const uint32_t *words, size_t word_count)
{
    static const spv_target_env environments[] = {SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1_SPIRV_1_4,
                                                  SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3};
    static spv_context tools[COUNT(environments)];
    static char fault[1024];
    uint32_t minor = words[1] >> 8 & 0xff, index = minor < 3 ? 0 : minor > 6 ? 3 : minor - 3;
    if (!tools[index])
        tools[index] = spvContextCreate(environments[index]);
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvValidateBinary(tools[index], words, word_count, &diagnostic);
    (void)snprintf(fault, sizeof fault, "%s", diagnostic ? diagnostic->error : "no reason");
    spvDiagnosticDestroy(diagnostic);
    if (result == SPV_SUCCESS)
        return NULL;
    if (is_verbose())
        spvBinaryToText(tools[index], words, word_count, SPV_BINARY_TO_TEXT_OPTION_PRINT, NULL,
                        NULL);
    return fault;
}

void give_assembled(const char *text, size_t size, seed_fn take)
{
    spv_context tools = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_binary binary = NULL;
    REQUIRE(spvTextToBinary(tools, text, size, &binary, NULL) == SPV_SUCCESS);
    take(binary->code, 4 * binary->wordCount);
    spvBinaryDestroy(binary);
    spvContextDestroy(tools);
}

static void read_varying(const gcnspv_varying *varying)
{
    REQUIRE(varying->kind && varying->kind <= GCNSPV_VARYING_VIEWPORT);
    REQUIRE(varying->components <= 4 && varying->type <= GCNSPV_SCALAR_SINT);
    REQUIRE(varying->interpolation <= GCNSPV_INTERPOLATION_VERTEX_2);
}

void read_module(const gcnspv_module *module, const gcnspv_state *state)
{
    for (uint32_t i = 0; i < module->binding_count; i++) {
        const gcnspv_binding *binding = gcnspv_module_binding(module, i);
        REQUIRE(binding->kind && binding->kind <= GCNSPV_BINDING_UNIFORM_BUFFER);
        REQUIRE(binding->type <= GCNSPV_SCALAR_SINT);
    }
    for (uint32_t i = 0; i < module->input_count; i++)
        read_varying(gcnspv_module_input(module, i));
    for (uint32_t i = 0; i < module->output_count; i++)
        read_varying(gcnspv_module_output(module, i));
    for (uint32_t i = 0; i < module->caveat_count; i++) {
        const gcnspv_caveat *caveat = gcnspv_module_caveat(module, i);
        REQUIRE(caveat->kind && caveat->kind <= GCNSPV_CAVEAT_DRAW_STATE);
        REQUIRE(strlen(caveat->text) < FUZZ_MAX_SIZE);
    }
    for (uint32_t i = 0; i < module->data_size / 4; i++) {
        gcnspv_data_source source = gcnspv_module_data_word(module, i)->source;
        REQUIRE(source && source <= GCNSPV_DATA_ADDRESS);
    }
    if (!state)
        return;
    for (uint32_t i = 0; i < module->constant_count; i++)
        gcnspv_state_datum(state, gcnspv_module_constant(module, i));
    void *data = copy_of(NULL, 0, module->data_size);
    gcnspv_module_write_data(module, state, data);
    free(data);
}

enum { PAGE_SIZE = 256 };

/* Three pages in four are the same memory, and the fourth is unmapped. */
static void *map_page(void *page, uint64_t address, uint32_t access, gcnspv_range *range)
{
    (void)access;
    *range = (gcnspv_range){address - address % PAGE_SIZE, PAGE_SIZE};
    return address / PAGE_SIZE % 4 == 3 ? NULL : page;
}

void run_kernel(gcnspv_context *context, const gcnspv_state *state)
{
    static uint64_t page[PAGE_SIZE / 8], gds[GCNSPV_GDS_SIZE / 8];
    const gcnspv_kernel_info info = {.struct_size = sizeof info, .state = state};
    const gcnspv_run_info run = {.struct_size = sizeof run,
                                 .state = state,
                                 .map = map_page,
                                 .map_user = page,
                                 .gds = gds,
                                 .group_counts = {1, 1, 1},
                                 .loop_limit = 32};
    gcnspv_kernel *kernel = NULL;
    gcnspv_vm *vm = NULL;
    if (!succeeded(context, gcnspv_kernel_compile(context, &info, &kernel)))
        return;
    memset(gds, 0, sizeof gds);
    for (uint32_t i = 0; i < COUNT(page); i++)
        page[i] = i * 0x9e3779b900000007u;
    if (gcnspv_vm_create(kernel, &vm) == GCNSPV_OK) {
        gcnspv_status status = gcnspv_vm_run(vm, &run);
        if (status != GCNSPV_OK && status != GCNSPV_ERROR_LIMIT)
            finding("the VM: %s", gcnspv_vm_error(vm));
        gcnspv_vm_written_range(vm, 0);
    }
    gcnspv_vm_destroy(vm);
    gcnspv_kernel_destroy(kernel);
}
