/* A module's reflection as text. docs/tools.md gives the JSON's keys. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_REFLECTION_H
#define GCNSPV_TOOLS_SHADERDUMP_REFLECTION_H

#include "tools/common/case.h"

/* The caller frees the text with cJSON_free. NULL when memory runs out. */
char *dump_reflection_json(const gcnspv_module *module, const gcnspv_state *state);

void dump_print_summary(const gcnspv_module *module, const gcnspv_state *state);

#endif
