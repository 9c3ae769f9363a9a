/* A frozen program: its source record, then its lifted one. */
#include <string.h>

#include "recompiler/stored/stored.h"

typedef struct freeze_job {
    const gcnspv_program *program;
    void *out;
} freeze_job;

static void freeze(gcnspv_context *context, const void *given, void *out)
{
    const freeze_job *job = given;
    size_t *size = out, room = job->out ? *size : SIZE_MAX;
    if (!job->program)
        reject(context, "the program is NULL");
    writer w = {.space = &context->space};
    write_lifted(&w, job->program, write_source(&w, job->program));
    *size = w.size;
    if (room < w.size)
        reject(context, "there is too little room for the frozen program");
    if (job->out)
        memcpy(job->out, w.bytes, w.size);
}

gcnspv_status gcnspv_freeze(gcnspv_context *context, const gcnspv_program *program, void *out,
                            size_t *size)
{
    return run_call(context, freeze, &(freeze_job){program, out}, size);
}

gcnspv_status gcnspv_thaw(gcnspv_context *context, const void *bytes, size_t size,
                          gcnspv_program **program, bool *lifted_again)
{
    bool unused = false;
    lifted_again = lifted_again ? lifted_again : &unused;
    *lifted_again = false;
    if (program)
        *program = NULL;
    if (!context || !bytes || !program)
        return fail_call(context, GCNSPV_ERROR_ARGUMENT,
                         "the bytes, or the pointer that receives the handle, are NULL");
    stored_bytes blob = {bytes, size};
    record source, lifted;
    if (!read_record_header(blob, &source) || source.kind != RECORD_SOURCE ||
        !record_is_intact(&source))
        return fail_call(context, GCNSPV_ERROR_DAMAGED,
                         size && starts_like_record(blob)
                             ? "the frozen program's guest code or registers are damaged or cut off"
                             : "the bytes are no frozen program");
    stored_bytes rest = {blob.at + source.whole.size, size - source.whole.size};
    bool has_lifted = read_record_header(rest, &lifted) && lifted.kind == RECORD_LIFTED &&
                      record_is_ours(&lifted) && record_is_intact(&lifted);
    return thaw_records(context, &source, has_lifted ? &lifted : NULL, program, lifted_again);
}
