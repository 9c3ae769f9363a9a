/* Recompiles a case for the default host, which needs no device and has no quirks. */
#ifndef GCNSPV_TESTS_FLOW_COMPILE_H
#define GCNSPV_TESTS_FLOW_COMPILE_H

#include "tools/common/case.h"

typedef struct compilation {
    const guest_case *guest;
    gcnspv_result *result;
    gcnspv_status status;
    case_error error;
} compilation;

/* Takes a compilation, and may be a thread's function. */
void *compile_case(void *argument);

/* How many of the module's instructions have an opcode in this range. */
uint32_t count_opcodes(const gcnspv_module *module, uint32_t first, uint32_t last);

#endif
