/* A module's reflection as text. docs/tools.md gives the JSON's keys. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_REFLECTION_H
#define GCNSPV_TOOLS_SHADERDUMP_REFLECTION_H

#include <cjson/cJSON.h>
#include <gcnspv/containers.h>

/* `source` is the code that the module came from, and NULL for a generated stage. `state` is NULL
 * for that too, and for a generic module. */
cJSON *dump_reflection(const gcnspv_module *module, const gcnspv_state *state,
                       const gcnspv_lift_info *source);

/* Adds what the container says of its shader. */
void dump_add_container(cJSON *object, const gcnspv_container *container);

void dump_print_summary(const gcnspv_module *module, const gcnspv_state *state,
                        const gcnspv_lift_info *source);

#endif
