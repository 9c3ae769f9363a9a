/* Reads a cache: finds the intact records, and opens each by a call of its own, so that one's
 * failure is not the others'. Only a lack of memory ends it. */
#include <string.h>

#include "recompiler/cache/cache.h"
#include "recompiler/stored/files.h"

/* Sound headers over wrong bytes may overlap. Past this many passes over the bytes, they are
 * believed to say where the next record starts. */
enum { MAX_WASTED_PASSES = 4 };

/* Under its id, or if it is derived under its owner's. */
typedef struct found_record {
    trie_node node;
    record record;
    bool is_lost; /* what it belongs to is not there */
    bool is_set_aside;
    const gcnspv_program *program; /* what it opened to */
    gcnspv_entry *entry;
} found_record;

typedef struct loader {
    gcnspv_context *context;
    gcnspv_cache *cache;
    uint32_t flags;
    arena memory;
    trie *records;
    gcnspv_load_report report;
} loader;

static bool has_kind(const trie_node *node, const void *kind)
{
    return ((const found_record *)node)->record.kind == *(const uint8_t *)kind;
}

static found_record *find_record(const loader *l, uint64_t id, uint8_t kind)
{
    return (found_record *)trie_find(l->records, id, has_kind, &kind);
}

/* ---- Finding records ---- */

static bool note_record(loader *l, const record *r)
{
    bool is_derived = r->kind >= RECORD_FIRST_DERIVED;
    uint64_t id = is_derived ? record_owner(r) : r->id;
    if ((is_derived && !record_is_ours(r)) || find_record(l, id, r->kind))
        return true;
    found_record *found = arena_try_allocate(&l->memory, sizeof(*found));
    if (!found)
        return false;
    memset(found, 0, sizeof(*found));
    found->node.hash = id;
    found->record = *r;
    trie_add(l->records, &found->node, has_kind, &r->kind);
    return true;
}

/* A crash may leave a file of zeros, or the first bytes of one. */
static bool could_be_cache(stored_bytes file)
{
    size_t zeros = 0;
    while (zeros < file.size && !file.at[zeros])
        zeros++;
    return zeros == file.size || starts_like_record(file);
}

static gcnspv_status find_records(loader *l, stored_bytes file)
{
    uint64_t wasted = 0;
    bool has_records = false, has_gaps = false, has_end = false;
    for (size_t at = 0; at < file.size;) {
        record r;
        bool has_header = read_record_header((stored_bytes){file.at + at, file.size - at}, &r);
        has_end = false;
        if (has_header && record_is_intact(&r)) {
            if (!note_record(l, &r))
                return GCNSPV_ERROR_OUT_OF_MEMORY;
            has_records = true;
            has_end = r.kind == RECORD_END && record_owner(&r) == at;
            at += r.whole.size;
            continue;
        }
        has_gaps = true;
        wasted += has_header ? r.whole.size : 0;
        at += has_header && wasted / MAX_WASTED_PASSES > file.size ? r.whole.size : 1;
    }
    l->report.is_damaged = has_gaps || (file.size && !has_end);
    return has_records || could_be_cache(file) ? GCNSPV_OK : GCNSPV_ERROR_DAMAGED;
}

/* ---- Opening them. Each of these calls is given the loader, and fills in a found_record. ---- */

static void look_for_program(gcnspv_context *context, const void *given, void *out)
{
    const loader *l = given;
    found_record *found = out;
    program_source source;
    read_source(&context->space, &found->record, &source);
    check_lift_info(context, &source.info);
    found->program = find_program(context, l->cache, &source.info, source.skipped_passes);
}

static void adopt_program(gcnspv_context *context, const void *given, void *out)
{
    gcnspv_program **program = out;
    *program = add_program(context, ((const loader *)given)->cache, *program)->cached->program;
}

static gcnspv_status open_source(loader *l, found_record *found)
{
    gcnspv_status status = run_call(l->context, look_for_program, l, found);
    if (status == GCNSPV_OK && !found->program) {
        const found_record *lifted = find_record(l, found->record.id, RECORD_LIFTED);
        gcnspv_program *program = NULL;
        bool lifted_again = false;
        status = thaw_records(l->context, &found->record, lifted ? &lifted->record : NULL, &program,
                              &lifted_again);
        if (status == GCNSPV_OK)
            status = run_call(l->context, adopt_program, l, &program);
        found->program = status == GCNSPV_OK ? program : NULL;
        l->report.lifted_again += lifted_again;
    }
    l->report.programs += status == GCNSPV_OK;
    return status;
}

/* NULL if the file has lost it. */
static found_record *take_source(const loader *l, stored_bytes *stages)
{
    return find_record(l, *TAKE_STRUCT(&l->context->space, stages, uint64_t), RECORD_SOURCE);
}

static void read_entry(gcnspv_context *context, const void *given, void *out)
{
    const loader *l = given;
    found_record *found = out;
    workspace *space = &context->space;
    stored_bytes parts = open_record(space, &found->record);
    target_settings settings = {0};
    read_target(context, take_part(space, &parts), &settings);
    entry_stage stages[MAX_STAGES];
    uint32_t count = 0;
    for (stored_bytes left = take_part(space, &parts); left.size; count++) {
        const found_record *source = take_source(l, &left);
        found->is_lost = !source;
        STORED_REQUIRE(space, source, "a program is missing");
        if (count == MAX_STAGES || !source->program)
            fail_as_newer(space);
        stages[count] = (entry_stage){source->program, NULL, take_part(space, &left)};
    }
    finish_parts(space, parts);
    STORED_REQUIRE(space, count, "an entry has no stage");
    found->entry = add_entry(context, add_target(context, l->cache, &settings), stages, count);
}

static void read_result(gcnspv_context *context, const void *given, void *out)
{
    gcnspv_entry *entry = out;
    const gcnspv_program *programs[MAX_STAGES];
    for (uint32_t i = 0; i < entry->stage_count; i++)
        programs[i] = entry->stages[i].program;
    give_result(entry, read_modules(context, given, programs, entry->stage_count));
    show_result(context, entry);
}

static gcnspv_status open_entry(loader *l, found_record *found)
{
    gcnspv_status status = run_call(l->context, read_entry, l, found);
    if (status != GCNSPV_OK)
        return status;
    l->report.entries++;
    const found_record *modules = find_record(l, found->record.id, RECORD_MODULES);
    if (modules && !gcnspv_entry_result(found->entry))
        status = run_call(l->context, read_result, &modules->record, found->entry);
    const gcnspv_result *result = gcnspv_entry_result(found->entry);
    if (status == GCNSPV_ERROR_OUT_OF_MEMORY)
        return status;
    if (!result && !(l->flags & GCNSPV_LOAD_WITHOUT_COMPILING)) {
        status = gcnspv_entry_compile(l->context, found->entry, &result);
        l->report.compiled_again += result != NULL;
    }
    l->report.not_compiled += !result;
    return status == GCNSPV_ERROR_OUT_OF_MEMORY ? status : GCNSPV_OK;
}

static void read_attachment(gcnspv_context *context, const void *given, void *out)
{
    found_record *found = out;
    workspace *space = &context->space;
    stored_bytes parts = open_record(space, &found->record);
    const found_record *owner =
        find_record(given, *TAKE_STRUCT(space, &parts, uint64_t), RECORD_ENTRY);
    stored_bytes bytes = take_part(space, &parts);
    found->is_lost = !owner || owner->is_lost;
    STORED_REQUIRE(space, owner && !owner->is_lost, "an entry is missing");
    finish_parts(space, parts);
    if (!owner->entry)
        fail_as_newer(space);
    gcnspv_attachment *attachment = NULL;
    gcnspv_status status = gcnspv_entry_attach(owner->entry, bytes.at, bytes.size, &attachment);
    if (status != GCNSPV_OK)
        workspace_fail(space, status, GCNSPV_NO_OFFSET, "%s", gcnspv_status_name(status));
}

static gcnspv_status open_attachment(loader *l, found_record *found)
{
    return run_call(l->context, read_attachment, l, found);
}

static gcnspv_status open_all(loader *l, record_kind kind,
                              gcnspv_status (*open_one)(loader *, found_record *))
{
    TRIE_FOR_EACH (l->records, found_record, found) {
        gcnspv_status status = found->record.kind == kind ? open_one(l, found) : GCNSPV_OK;
        if (status == GCNSPV_ERROR_OUT_OF_MEMORY)
            return status;
        if (status == GCNSPV_OK)
            continue;
        found->is_set_aside = !found->is_lost;
        l->report.is_damaged |= found->is_lost;
        l->report.set_aside += found->is_set_aside && kind != RECORD_ATTACHMENT;
    }
    return GCNSPV_OK;
}

/* ---- Setting the rest aside ---- */

static bool is_any(const trie_node *node, const void *unused)
{
    (void)node;
    (void)unused;
    return true;
}

static void keep_record(gcnspv_context *context, gcnspv_cache *cache, const record *r)
{
    foreign_record *kept = cache_allocate(context, cache, sizeof(*kept) + r->whole.size);
    kept->node.hash = r->id;
    kept->size = r->whole.size;
    memcpy(kept->bytes, r->whole.at, r->whole.size);
    cache_insert(cache, &cache->foreign_records, &kept->node, is_any, NULL);
}

/* A record that did open may be saved under another id, so those that this one names are kept too.
 * Whatever its format, an id is one of its aligned words. */
static void keep_with_named(gcnspv_context *context, const loader *l, const record *r)
{
    keep_record(context, l->cache, r);
    for (size_t at = RECORD_HEADER_SIZE; at < r->whole.size; at += sizeof(uint64_t)) {
        uint64_t id = 0;
        memcpy(&id, r->whole.at + at, sizeof(id));
        const found_record *named = find_record(l, id, RECORD_SOURCE);
        if (named && named->program && named->program->cached->source_id != id)
            keep_record(context, l->cache, &named->record);
    }
}

static void set_aside(gcnspv_context *context, const void *given, void *out)
{
    const loader *l = given;
    (void)out;
    TRIE_FOR_EACH (l->records, const found_record, found) {
        uint8_t kind = found->record.kind;
        if (found->is_set_aside || (kind > RECORD_ATTACHMENT && kind < RECORD_FIRST_DERIVED))
            keep_with_named(context, l, &found->record);
    }
}

static gcnspv_status load(loader *l, stored_bytes file)
{
    l->records = arena_try_allocate(&l->memory, sizeof(trie));
    if (!l->records)
        return GCNSPV_ERROR_OUT_OF_MEMORY;
    memset(l->records, 0, sizeof(trie));
    gcnspv_status status = find_records(l, file);
    if (status == GCNSPV_OK)
        status = open_all(l, RECORD_SOURCE, open_source);
    if (status == GCNSPV_OK)
        status = open_all(l, RECORD_ENTRY, open_entry);
    if (status == GCNSPV_OK)
        status = open_all(l, RECORD_ATTACHMENT, open_attachment);
    return status == GCNSPV_OK ? run_call(l->context, set_aside, l, l) : status;
}

static bool arguments_are_sound(const gcnspv_cache *cache, uint32_t flags,
                                const gcnspv_load_report *report)
{
    return cache && !(flags & ~GCNSPV_LOAD_WITHOUT_COMPILING) &&
           (!report || report->struct_size >= sizeof(uint32_t));
}

#define BAD_ARGUMENTS \
    "the cache or its source is NULL, a flag is no GCNSPV_LOAD_* flag, or struct_size is wrong"

gcnspv_status gcnspv_cache_read(gcnspv_context *context, gcnspv_cache *cache, const void *bytes,
                                size_t size, uint32_t flags, gcnspv_load_report *report)
{
    if (!context || (size && !bytes) || !arguments_are_sound(cache, flags, report))
        return fail_call(context, GCNSPV_ERROR_ARGUMENT, BAD_ARGUMENTS);
    heap memory = {.allocator = context->allocator};
    loader l = {context, cache, flags, .memory.heap = &memory};
    context->quiet_calls++;
    gcnspv_status status = load(&l, (stored_bytes){bytes, size});
    context->quiet_calls--;
    arena_reset(&l.memory);
    heap_release(&memory);
    if (report) {
        l.report.struct_size = report->struct_size;
        memcpy(report, &l.report,
               report->struct_size < sizeof(l.report) ? report->struct_size : sizeof(l.report));
    }
    if (status == GCNSPV_OK)
        return status;
    return fail_call(context, status,
                     status == GCNSPV_ERROR_DAMAGED
                         ? "this is no shader cache, or nothing is left of one"
                         : "out of memory");
}

gcnspv_status gcnspv_cache_load(gcnspv_context *context, gcnspv_cache *cache, const char *path,
                                uint32_t flags, gcnspv_load_report *report)
{
    if (!context || !path || !arguments_are_sound(cache, flags, report))
        return fail_call(context, GCNSPV_ERROR_ARGUMENT, BAD_ARGUMENTS);
    file_fault fault = {0};
    uint8_t *bytes = NULL;
    size_t size = 0;
    gcnspv_status status = read_file(path, context->allocator, &bytes, &size, &fault)
                               ? gcnspv_cache_read(context, cache, bytes, size, flags, report)
                               : fail_call(context, fault.status, fault.text);
    if (bytes)
        context->allocator.release(context->allocator.user, bytes);
    return status;
}
