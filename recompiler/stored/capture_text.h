/* A captured pipeline, and its text. */
#ifndef GCNSPV_STORED_CAPTURE_TEXT_H
#define GCNSPV_STORED_CAPTURE_TEXT_H

#include "recompiler/stored/records.h"

/* The caller's structs, with all of this version's fields. An absent one has no struct_size. */
typedef struct captured_stage {
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    gcnspv_layout layout;
} captured_stage;

typedef struct captured_pipeline {
    const captured_stage *stages;
    uint32_t stage_count;
    uint32_t flags;
    gcnspv_host host;
    /* Each is a guest address, above a byte that was read there. Writing sorts them. */
    uint64_t *memory;
    size_t memory_count;
} captured_pipeline;

/* NULL for a value that is no ISA. */
const char *captured_isa_name(gcnspv_isa isa);

void write_capture(writer *w, const captured_pipeline *captured);

#endif
