/* What the records hold. Each write has its read, which fails through the workspace. */
#ifndef GCNSPV_STORED_STORED_H
#define GCNSPV_STORED_STORED_H

#include <gcnspv/cache.h>

#include "recompiler/api/objects.h"
#include "recompiler/stored/records.h"

/* ---- What lift was given (source_record.c) ---- */

/* It may not move: info.read_user points to it. */
typedef struct program_source {
    gcnspv_lift_info info;
    uint32_t skipped_passes;
    stored_bytes fetch;
    uint64_t fetch_address; /* the first one that was read, once has_fetch_address */
    bool has_fetch_address;
} program_source;

/* Returns the record's id. */
uint64_t write_source(writer *w, const gcnspv_program *program);
void read_source(workspace *space, const record *r, program_source *source);

/* ---- What lift made of it (lifted_record.c) ---- */

void write_lifted(writer *w, const gcnspv_program *program, uint64_t source_id);

/* From `lifted` if that is there and sound, and otherwise by lifting the source. Both are intact,
 * and `lifted` is this build's own. */
gcnspv_status thaw_records(gcnspv_context *context, const record *source, const record *lifted,
                           gcnspv_program **program, bool *lifted_again);

/* plan_record.c. What is read points into the parts. */
void write_plan(writer *w, const resource_plan *plan);
void read_plan(workspace *space, stored_bytes *parts, resource_plan *plan);
void check_plan(workspace *space, const resource_plan *plan);

/* check_operations.c: whether a well-typed instruction is one that lift could have left in this
 * program. The first looks at nothing but its operation, type, flags and immediate. The second
 * looks at its operands, for an address and for what takes one. */
bool operation_is_sound(const gcnspv_program *program, const ir_inst *inst);
bool addressing_is_sound(const gcnspv_program *program, const ir_inst *inst);

/* ---- A state, as the calls that made it (state_record.c) ---- */

/* Writes parts that replay_state makes an equal variant key from. `info` is from
 * read_resolve_info. */
void write_state(gcnspv_context *context, writer *w, const gcnspv_state *state,
                 const gcnspv_resolve_info *info, uint32_t stage_index);

/* The state becomes the context's unowned one of that index. */
gcnspv_state *replay_state(gcnspv_context *context, const gcnspv_program *program,
                           stored_bytes parts, uint32_t stage_index);

/* ---- Targets (target_record.c) ---- */

enum { STAGE_NUMBERS = GCNSPV_STAGE_GEOMETRY + 1 };

/* With the host's defaults filled in. A layout that was not given has no struct_size. */
typedef struct target_settings {
    uint32_t flags;
    gcnspv_host host;
    gcnspv_layout layouts[STAGE_NUMBERS];
} target_settings;

void settle_target(gcnspv_context *context, const gcnspv_target_info *info, target_settings *out);

/* Equal settings give equal parts. */
void write_target(writer *w, const target_settings *settings);
void read_target(gcnspv_context *context, stored_bytes parts, target_settings *out);

/* ---- Results (modules_record.c) ---- */

/* The texts that are read point into the parts. */
void write_caveats(writer *w, const gcnspv_caveat *caveats, uint32_t count);
const gcnspv_caveat *read_caveats(workspace *space, stored_bytes *parts, uint32_t *count);

void write_modules(writer *w, const gcnspv_result *result, uint64_t entry_id);
gcnspv_result *read_modules(gcnspv_context *context, const record *r,
                            const gcnspv_program *const *programs, uint32_t program_count);

#endif
