/* Writes a cache. What can't be made again is small, so it is written twice, at the two ends of the
 * file: damage to any one place then loses nothing. */
#include "recompiler/cache/cache.h"
#include "recompiler/stored/files.h"

enum { BATCH_SIZE = 1 << 16 };

typedef struct write_job {
    const gcnspv_cache *cache;
    gcnspv_write_fn write;
    void *user;
    const file_fault *fault; /* why `write` fails, or NULL */
} write_job;

typedef struct saver {
    const write_job *job;
    writer w;
    uint64_t written;
} saver;

static void flush(saver *s, size_t least)
{
    const write_job *job = s->job;
    if (s->w.size < least)
        return;
    if (!job->write(job->user, s->w.bytes, s->w.size))
        workspace_fail(s->w.space, GCNSPV_ERROR_FILE, GCNSPV_NO_OFFSET, "%s",
                       why_writing_failed(job->fault));
    s->written += s->w.size;
    s->w = (writer){.space = s->w.space};
    arena_reset(&s->w.space->scratch);
}

static uint64_t write_entry(writer *w, const gcnspv_entry *entry)
{
    size_t start = begin_record(w);
    put_part(w, entry->target->parts, entry->target->size);
    size_t stages = begin_part(w);
    for (const entry_stage *stage = entry->stages; stage < entry->stages + entry->stage_count;
         stage++) {
        PUT_ARRAY(w, &stage->program->cached->source_id, 1);
        put_part(w, stage->state.at, stage->state.size);
    }
    end_part(w, stages);
    return end_record(w, start, RECORD_ENTRY);
}

static void write_entries(saver *s)
{
    for (const gcnspv_entry *entry = NULL;
         (entry = gcnspv_cache_next_entry(s->job->cache, entry));) {
        uint64_t id = write_entry(&s->w, entry);
        for (const gcnspv_attachment *a = NULL; (a = gcnspv_entry_next_attachment(entry, a));) {
            size_t start = begin_record(&s->w);
            PUT_ARRAY(&s->w, &id, 1);
            put_part(&s->w, a->bytes, a->size);
            end_record(&s->w, start, RECORD_ATTACHMENT);
        }
        flush(s, BATCH_SIZE);
    }
}

static void write_sources(saver *s)
{
    TRIE_FOR_EACH (&s->job->cache->programs, const cached_program, cached) {
        if (!cached->is_alias)
            write_source(&s->w, cached->program);
        flush(s, BATCH_SIZE);
    }
}

static void write_foreign_records(saver *s)
{
    TRIE_FOR_EACH (&s->job->cache->foreign_records, const foreign_record, foreign) {
        put_bytes(&s->w, foreign->bytes, foreign->size);
        flush(s, BATCH_SIZE);
    }
}

static void write_derived(saver *s)
{
    TRIE_FOR_EACH (&s->job->cache->programs, const cached_program, cached) {
        if (!cached->is_alias)
            write_lifted(&s->w, cached->program, cached->source_id);
        flush(s, BATCH_SIZE);
    }
    for (const gcnspv_entry *entry = NULL;
         (entry = gcnspv_cache_next_entry(s->job->cache, entry));) {
        const gcnspv_result *result = atomic_load(&((gcnspv_entry *)entry)->emitted);
        size_t size = s->w.size;
        uint64_t id = write_entry(&s->w, entry);
        s->w.size = size;
        if (result)
            write_modules(&s->w, result, id);
        flush(s, BATCH_SIZE);
    }
}

static void write_cache(gcnspv_context *context, const void *given, void *out)
{
    saver *s = out;
    *s = (saver){.job = given, .w.space = &context->space};
    if (!s->job->cache || !s->job->write)
        reject(context, "the cache, or the function that takes its bytes, is NULL");
    write_sources(s);
    write_entries(s);
    write_foreign_records(s);
    write_derived(s);
    /* Sources come last this time, for the entries that other threads add meanwhile. */
    write_foreign_records(s);
    write_entries(s);
    write_sources(s);
    uint64_t before_end = s->written + s->w.size;
    size_t start = begin_record(&s->w);
    PUT_ARRAY(&s->w, &before_end, 1);
    end_record(&s->w, start, RECORD_END);
    flush(s, 0);
}

gcnspv_status gcnspv_cache_write(gcnspv_context *context, const gcnspv_cache *cache,
                                 gcnspv_write_fn write, void *user)
{
    saver s;
    return run_call(context, write_cache, &(write_job){cache, write, user, NULL}, &s);
}

gcnspv_status gcnspv_cache_save(gcnspv_context *context, gcnspv_cache *cache, const char *path)
{
    file_fault fault = {0};
    replacement file;
    saver s;
    if (!context || !cache || !path)
        return fail_call(context, GCNSPV_ERROR_ARGUMENT, "the cache or the path is NULL");
    if (!begin_replacement(&file, path, &fault))
        return fail_call(context, fault.status, fault.text);
    gcnspv_status status =
        gcnspv_cache_load(context, cache, path, GCNSPV_LOAD_WITHOUT_COMPILING, NULL);
    if (status == GCNSPV_OK)
        status = run_call(context, write_cache,
                          &(write_job){cache, write_replacement, &file, &fault}, &s);
    if (status != GCNSPV_OK) {
        abandon_replacement(&file);
        return status;
    }
    return commit_replacement(&file) ? GCNSPV_OK : fail_call(context, fault.status, fault.text);
}
