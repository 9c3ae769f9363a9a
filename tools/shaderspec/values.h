/* Specialization constants as people type and read them. */
#ifndef GCNSPV_TOOLS_SHADERSPEC_VALUES_H
#define GCNSPV_TOOLS_SHADERSPEC_VALUES_H

#include <gcnspv/specializer.h>

#include "tools/common/error.h"

/* Reads "ID=VALUE" or "NAME=VALUE". Changes the text. */
bool parse_assignment(const gcnspv_specializer *specializer, char *text,
                      gcnspv_constant_value *value, case_error *error);

void print_constants(const gcnspv_specializer *specializer);

#endif
