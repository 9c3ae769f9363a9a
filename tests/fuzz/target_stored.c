/* Frozen programs and caches, with their checksums made right, and then all that uses them. */
#include "tests/fuzz/fuzz.h"

#include <gcnspv/cache.h>
#include <stdlib.h>
#include <string.h>

#include "recompiler/stored/hash.h"
#include "recompiler/stored/records.h"
#include "tools/common/request.h"

/* By docs/cache.md. */
enum { KIND_AT = 6, SIZE_AT = 8, CHECK_AT = 12, CHECKSUM_AT = 16, BUILD_AT = 40 };

extern const uint64_t gcnspv_source_hash;

static void rename_record(uint8_t *bytes, size_t size, uint64_t old_id, uint64_t id)
{
    for (size_t at = 0; old_id != id && at + sizeof id <= size; at += 4)
        if (memcmp(bytes + at, &old_id, sizeof id) == 0)
            memcpy(bytes + at, &id, sizeof id);
}

/* Records name earlier ones by their checksums, so those references change too. */
static void seal(uint8_t *bytes, size_t size)
{
    const uint64_t build = gcnspv_source_hash + sizeof(void *);
    while (size >= RECORD_HEADER_SIZE) {
        uint32_t body = 0, check = (uint32_t)hash_bytes(bytes, CHECK_AT, 0);
        uint64_t old_id = 0;
        memcpy(&body, bytes + SIZE_AT, sizeof body);
        memcpy(&old_id, bytes + CHECKSUM_AT, sizeof old_id);
        memcpy(bytes + CHECK_AT, &check, sizeof check);
        size_t whole = RECORD_HEADER_SIZE + (size_t)body;
        if (whole > size)
            return;
        if (bytes[KIND_AT] >= RECORD_FIRST_DERIVED && whole >= BUILD_AT + sizeof build)
            memcpy(bytes + BUILD_AT, &build, sizeof build);
        uint64_t id = hash_record_body(bytes + RECORD_HEADER_SIZE, body, bytes[KIND_AT]);
        memcpy(bytes + CHECKSUM_AT, &id, sizeof id);
        bytes += whole;
        size -= whole;
        rename_record(bytes, size, old_id, id);
    }
}

static bool read_descriptors(void *user, uint64_t address, void *out, size_t size)
{
    static const uint32_t words[] = {0x1000, 0x00a00000, 0x4000, 0x90027fac,
                                     0x2000, 0,          256,    0x27fac};
    (void)user;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)out)[i] = ((const uint8_t *)words)[(address + i) % sizeof words];
    return true;
}

/* A forged program may be wrong in ways that only emit sees, so it may give any status. */
static void use_program(gcnspv_context *context, const gcnspv_program *program)
{
    static const uint32_t user_data[] = {0x2000, 0, 256, 0x27fac, 0x3000, 0, 256, 0x27fac};
    const gcnspv_resolve_info resolve = {.struct_size = sizeof resolve,
                                         .user_data = user_data,
                                         .user_data_count = COUNT(user_data),
                                         .read = read_descriptors,
                                         .group_counts = {1, 1, 1}};
    gcnspv_state *state = NULL;
    if (gcnspv_state_create(program, &state) != GCNSPV_OK)
        return;
    bool is_resolved = gcnspv_resolve(state, &resolve) == GCNSPV_OK;
    const gcnspv_emit_stage *stage =
        &(gcnspv_emit_stage){sizeof *stage, program, is_resolved ? state : NULL, NULL};
    const gcnspv_emit_info info = {.struct_size = sizeof info, .stage_count = 1, .stages = &stage};
    gcnspv_result *result = NULL;
    if (gcnspv_emit(context, &info, &result) == GCNSPV_OK)
        read_module(gcnspv_result_module(result, 0), stage->state);
    if (is_resolved)
        run_kernel(context, state);
    gcnspv_result_destroy(result);
    gcnspv_state_destroy(state);
}

static void use_entry(gcnspv_context *context, gcnspv_entry *entry)
{
    const gcnspv_result *result = NULL;
    const gcnspv_module *module = NULL;
    if (gcnspv_entry_compile(context, entry, &result) != GCNSPV_OK)
        return;
    for (uint32_t i = 0; (module = gcnspv_result_module(result, i)); i++) {
        const gcnspv_program *program = gcnspv_entry_program(entry, module->stage_index);
        gcnspv_state *state = NULL;
        if (program && gcnspv_state_create(program, &state) == GCNSPV_OK)
            gcnspv_resolve(state, &(gcnspv_resolve_info){.struct_size = sizeof(gcnspv_resolve_info),
                                                         .read = read_descriptors});
        read_module(module, state);
        gcnspv_state_destroy(state);
    }
}

static bool use_cache(gcnspv_context *context, const uint8_t *bytes, size_t size)
{
    static blob written;
    gcnspv_cache *cache = NULL;
    gcnspv_load_report report = {.struct_size = sizeof report};
    REQUIRE(gcnspv_cache_create(context, &cache) == GCNSPV_OK);
    succeeded(context, gcnspv_cache_read(context, cache, bytes, size, 0, &report));
    for (gcnspv_entry *entry = NULL; (entry = gcnspv_cache_next_entry(cache, entry));)
        use_entry(context, entry);
    written.size = 0;
    REQUIRE(gcnspv_cache_write(context, cache, append_to_blob, &written) == GCNSPV_OK);
    gcnspv_cache_destroy(cache);
    return report.entries != 0;
}

static bool run(const uint8_t *given, size_t size)
{
    gcnspv_context *context = NULL;
    gcnspv_program *program = NULL;
    bool lifted_again = false;
    uint8_t *bytes = copy_of(given, size, 0);
    seal(bytes, size);
    REQUIRE(gcnspv_context_create(NULL, &context) == GCNSPV_OK);
    bool thawed = succeeded(context, gcnspv_thaw(context, bytes, size, &program, &lifted_again));
    if (thawed)
        use_program(context, program);
    gcnspv_program_destroy(program);
    bool has_entries = use_cache(context, bytes, size);
    gcnspv_context_destroy(context);
    free(bytes);
    return has_entries || (thawed && !lifted_again);
}

/* Returns the entry, or NULL for a case that the default host can't have. */
static gcnspv_entry *add_entry(gcnspv_context *context, gcnspv_cache *cache,
                               const case_request *request)
{
    const gcnspv_target_info info = {.struct_size = sizeof info};
    const gcnspv_target *target = NULL;
    gcnspv_state *states[CASE_MAX_STAGES] = {NULL};
    gcnspv_entry_stage stages[CASE_MAX_STAGES];
    const gcnspv_entry_stage *pointers[CASE_MAX_STAGES];
    gcnspv_entry *entry = NULL;
    bool is_bound = gcnspv_cache_target(context, cache, &info, &target) == GCNSPV_OK;
    for (uint32_t i = 0; is_bound && i < request->info.stage_count; i++) {
        const gcnspv_program *program = NULL;
        is_bound =
            gcnspv_cache_lift(context, cache, &request->lifts[i], 0, &program) == GCNSPV_OK &&
            gcnspv_state_create(program, &states[i]) == GCNSPV_OK &&
            gcnspv_resolve(states[i], &request->resolves[i]) == GCNSPV_OK;
        stages[i] =
            (gcnspv_entry_stage){sizeof stages[i], program, states[i], &request->resolves[i]};
        pointers[i] = &stages[i];
    }
    if (is_bound)
        gcnspv_cache_add(context, target, pointers, request->info.stage_count, &entry);
    for (uint32_t i = 0; i < CASE_MAX_STAGES; i++)
        gcnspv_state_destroy(states[i]);
    return entry;
}

static void give_cache(gcnspv_context *context, const gcnspv_cache *cache, seed_fn take)
{
    static blob b;
    b.size = 0;
    REQUIRE(gcnspv_cache_write(context, cache, append_to_blob, &b) == GCNSPV_OK);
    take(b.bytes, b.size);
}

static void give_case(guest_case *guest, const char *name, seed_fn take)
{
    static blob frozen;
    case_request request;
    gcnspv_context *context = NULL;
    gcnspv_cache *cache = NULL;
    gcnspv_attachment *attachment = NULL;
    const gcnspv_result *result = NULL;
    case_request_init(&request, guest);
    REQUIRE(gcnspv_context_create(NULL, &context) == GCNSPV_OK);
    REQUIRE(gcnspv_cache_create(context, &cache) == GCNSPV_OK);
    gcnspv_entry *entry = add_entry(context, cache, &request);
    for (uint32_t i = 0; entry && i < guest->stage_count; i++) {
        frozen.size = sizeof frozen.bytes;
        if (gcnspv_freeze(context, gcnspv_entry_program(entry, i), frozen.bytes, &frozen.size) ==
            GCNSPV_OK)
            take(frozen.bytes, frozen.size);
    }
    if (entry) {
        give_cache(context, cache, take);
        REQUIRE(gcnspv_entry_attach(entry, name, strlen(name), &attachment) == GCNSPV_OK);
        gcnspv_entry_compile(context, entry, &result);
        give_cache(context, cache, take);
    }
    gcnspv_cache_destroy(cache);
    gcnspv_context_destroy(context);
}

static void give_seeds(seed_fn take)
{
    for_each_case(400, give_case, take);
}

/* Each record is as likely as another, and its start, where the sizes and settings are, more so. */
static size_t mutate(uint8_t *bytes, size_t size)
{
    enum { START = 640 };
    size_t chosen = 0, length = size;
    if (one_in(16))
        return mutate_binary(bytes, size);
    for (size_t at = 0, seen = 1; at + RECORD_HEADER_SIZE <= size; seen++) {
        uint32_t body = 0;
        memcpy(&body, bytes + at + SIZE_AT, sizeof body);
        if (body > size - at - RECORD_HEADER_SIZE)
            break;
        at += RECORD_HEADER_SIZE;
        if (body && one_in((uint32_t)seen)) {
            chosen = at;
            length = body;
        }
        at += body;
    }
    mutate_in_place(bytes + chosen, length > START && one_in(3) ? START : length);
    return size;
}

const fuzz_target stored_target = {"stored", give_seeds, mutate, run};
