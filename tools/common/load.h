/* What the files that read case.json share. */
#ifndef GCNSPV_TOOLS_COMMON_LOAD_H
#define GCNSPV_TOOLS_COMMON_LOAD_H

#include "tools/common/json_fields.h"

/* The object's `address`. */
bool load_address(const json_field *object, uint64_t *address);

bool load_words(const json_field *field, int fewest, int most, uint32_t *words);

/* An array of strings of hexadecimal digits. The caller frees the bytes. */
bool load_hex(const json_field *field, uint8_t **bytes, size_t *size);

/* The object's `scale`, if it has one. */
bool load_scale(const json_field *object, float scale[2]);

/* The field may be absent. */
bool load_registers(const json_field *registers, case_stage *stage);

/* Call it once the stages and the memory are loaded. */
bool load_draw(guest_case *guest, const json_field *field);

/* A capture's `capture`, then each of its stages, and once the memory is loaded their code. */
bool load_capture(guest_case *guest, const json_field *field);
bool load_captured_stage(guest_case *guest, const json_field *field, gcnspv_stage kind);
bool map_captured_code(guest_case *guest, case_error *error);

#endif
