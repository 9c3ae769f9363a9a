#ifndef GCNSPV_TOOLS_SHADERDUMP_BYTECODE_H
#define GCNSPV_TOOLS_SHADERDUMP_BYTECODE_H

#include <gcnspv/gcnspv.h>

/* Prints a stage's resource plan, or its kernel for the wave VM. A stage with nothing to resolve
 * has no kernel, and gives GCNSPV_ERROR_ARGUMENT. */
gcnspv_status print_bytecode(gcnspv_context *context, const gcnspv_recompile_stage *stage,
                             bool of_kernel);

#endif
