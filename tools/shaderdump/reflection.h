/* A module's reflection as text. docs/tools.md gives the JSON's keys. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_REFLECTION_H
#define GCNSPV_TOOLS_SHADERDUMP_REFLECTION_H

#include "tools/common/case.h"

/* `source` is the code that the module came from. The caller frees the text with cJSON_free. NULL
 * when memory runs out. */
char *dump_reflection_json(const gcnspv_module *module, const gcnspv_state *state,
                           const gcnspv_lift_info *source);

void dump_print_summary(const gcnspv_module *module, const gcnspv_state *state,
                        const gcnspv_lift_info *source);

#endif
