/* What the files that read case.json share. */
#ifndef GCNSPV_TOOLS_COMMON_LOAD_H
#define GCNSPV_TOOLS_COMMON_LOAD_H

#include "tools/common/json_fields.h"

/* The object's `address`. */
bool load_address(const json_field *object, uint64_t *address);

/* The object's `scale`, if it has one. */
bool load_scale(const json_field *object, float scale[2]);

/* The field may be absent. */
bool load_registers(const json_field *registers, case_stage *stage);

/* Call it once the stages and the memory are loaded. */
bool load_draw(guest_case *guest, const json_field *field);

#endif
