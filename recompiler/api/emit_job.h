/* What emit_stages.c and emit_route.c share. */
#ifndef GCNSPV_API_EMIT_JOB_H
#define GCNSPV_API_EMIT_JOB_H

#include "recompiler/api/objects.h"

typedef struct emit_job {
    gcnspv_context *context;
    workspace *space;
    const gcnspv_host *host;
    uint32_t flags;
} emit_job;

/* `key` and `link` are NULL in compute. */
void emit_stage(const emit_job *job, emitted_stage *stage, const draw_key *key, draw_link *link);

/* Moves a module out of the scratch arena, which the next stage's passes will reuse. */
void keep_words(workspace *space, emitted_stage *stage);

const draw_key *key_of_stage(const emit_job *job, const emitted_stage *stage);

void emit_route(const emit_job *job, emitted_pipeline *out);

#endif
