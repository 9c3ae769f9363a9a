// The test writes core_headers.h, which includes every public header but the companion's.
#include "core_headers.h"

#include <cstdio>

#ifdef WITH_VULKAN
#include <gcnspv/vulkan.h>
#endif

// An emulator may well have a function with the name of one of ours that is internal.
extern "C" void workspace_fail()
{
}

int main()
{
    gcnspv_context *context = nullptr;
    gcnspv_program *program = nullptr;
    gcnspv_lift_info empty = {};
    empty.struct_size = sizeof empty;
    if (gcnspv_context_create(nullptr, &context) != GCNSPV_OK)
        return 1;
    std::puts(gcnspv_status_name(gcnspv_lift(context, &empty, &program)));
    gcnspv_context_destroy(context);
#ifdef WITH_VULKAN
    gcnspv_module module = {};
    module.word_count = 5;
    std::printf("%zu bytes\n", gcnspv_vulkan_module_info(&module).codeSize);
#endif
}
