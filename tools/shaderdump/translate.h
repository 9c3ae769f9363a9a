/* Prints a module in another language, through that language's own program. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_TRANSLATE_H
#define GCNSPV_TOOLS_SHADERDUMP_TRANSLATE_H

#include "tools/common/error.h"

#include <gcnspv/gcnspv.h>

bool dump_print_spirv(const gcnspv_module *module, case_error *error);
bool dump_print_glsl(const gcnspv_module *module, case_error *error);

#endif
