/* The programs of a cache, found by all that lift heeds and nothing else. */
#include <string.h>

#include "recompiler/cache/cache.h"
#include "recompiler/stored/hash.h"

enum { FIXED_WORDS = 8 };

typedef struct program_key {
    const gcnspv_lift_info *info;
    const gcnspv_program *lifted; /* or NULL: its fetch shader then is where `info` leads */
    const uint32_t *identity;
    uint32_t identity_words;
} program_key;

static bool is_heeded(const gcnspv_lift_info *info, uint32_t offset)
{
    bool takes_draw_state =
        info->stage != GCNSPV_STAGE_COMPUTE && !(info->flags & GCNSPV_LIFT_IGNORE_DRAW_STATE);
    return shader_takes_register(info->stage, offset) ||
           (takes_draw_state && is_draw_register(offset));
}

/* Each once, by offset. Returns their count. */
static uint32_t sort_registers(const gcnspv_lift_info *info, gcnspv_register *sorted)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->register_count; i++) {
        gcnspv_register given = info->registers[i];
        if (!is_heeded(info, given.offset))
            continue;
        uint32_t place = count;
        while (place && sorted[place - 1].offset >= given.offset)
            place--;
        if (place == count || sorted[place].offset != given.offset)
            memmove(sorted + place + 1, sorted + place, (count++ - place) * sizeof(*sorted));
        sorted[place] = given;
    }
    return count;
}

static program_key make_key(workspace *space, const gcnspv_lift_info *info, uint32_t skipped_passes)
{
    bool assumes = info->flags & GCNSPV_LIFT_ASSUME_REGISTERS;
    const uint32_t fixed[FIXED_WORDS] = {info->isa,
                                         info->stage,
                                         info->wave_size || assumes ? info->wave_size : 64,
                                         info->flags,
                                         info->base_vertex_sgpr,
                                         info->base_instance_sgpr,
                                         info->draw_index_sgpr,
                                         skipped_passes};
    gcnspv_register *sorted = NEW_SCRATCH(space, gcnspv_register, info->register_count);
    uint32_t count = sort_registers(info, sorted), size = FIXED_WORDS;
    uint32_t *words = memcpy(NEW_SCRATCH(space, uint32_t, size + 2 * count), fixed, sizeof(fixed));
    /* Elsewhere, an absent register may have another default than 0. */
    bool zero_is_absent = info->stage == GCNSPV_STAGE_COMPUTE && !assumes;
    for (uint32_t i = 0; i < count; i++) {
        words[size] = sorted[i].offset;
        words[size + 1] = sorted[i].value;
        size += zero_is_absent && !sorted[i].value ? 0 : 2;
    }
    return (program_key){info, NULL, words, size};
}

static uint64_t hash_key(const program_key *key, uint64_t code_hash)
{
    if (!code_hash)
        code_hash = gcnspv_hash(key->info->code, key->info->code_size);
    return hash_bytes(key->identity, key->identity_words * sizeof(uint32_t), code_hash);
}

static bool are_equal(const void *a, size_t a_size, const void *b, size_t b_size)
{
    return a_size == b_size && (!a_size || !memcmp(a, b, a_size));
}

static bool has_fetch_shader(const gcnspv_program *program, const program_key *key)
{
    const fetch_shader *fetch = &program->fetch;
    const gcnspv_lift_info *info = key->info, *own = &program->given;
    if (!fetch->is_called)
        return true;
    if (fetch->is_replaced != (key->lifted ? key->lifted->fetch.is_replaced : !info->read))
        return false;
    if (fetch->is_replaced)
        return are_equal(own->vertex_inputs, own->vertex_input_count * sizeof(gcnspv_vertex_input),
                         info->vertex_inputs,
                         info->vertex_input_count * sizeof(gcnspv_vertex_input));
    if (key->lifted)
        return are_equal(fetch->words, fetch->size, key->lifted->fetch.words,
                         key->lifted->fetch.size);
    uint64_t address = fetch_address(fetch, info->user_data, info->user_data_count);
    return holds_fetch_shader(info->read, info->read_user, address, fetch);
}

static bool is_program(const trie_node *node, const void *wanted)
{
    const cached_program *cached = (const cached_program *)node;
    const program_key *key = wanted;
    return are_equal(cached->identity, cached->identity_words * sizeof(uint32_t), key->identity,
                     key->identity_words * sizeof(uint32_t)) &&
           are_equal(cached->program->code, cached->program->code_size, key->info->code,
                     key->info->code_size) &&
           has_fetch_shader(cached->program, key);
}

static const gcnspv_program *look_up(const gcnspv_cache *cache, const program_key *key,
                                     uint64_t code_hash)
{
    const trie_node *node = trie_find(&cache->programs, hash_key(key, code_hash), is_program, key);
    return node ? ((const cached_program *)node)->program : NULL;
}

const gcnspv_program *find_program(gcnspv_context *context, gcnspv_cache *cache,
                                   const gcnspv_lift_info *info, uint32_t skipped_passes)
{
    program_key key = make_key(&context->space, info, skipped_passes);
    return look_up(cache, &key, 0);
}

/* A `code_hash` makes an alias. Returns the program that the cache then has. */
static gcnspv_program *add_node(gcnspv_context *context, gcnspv_cache *cache,
                                gcnspv_program *program, uint64_t code_hash, uint64_t source_id)
{
    program_key key = make_key(&context->space, &program->given, program->skipped_passes);
    size_t size = key.identity_words * sizeof(uint32_t);
    cached_program *cached = cache_allocate(context, cache, sizeof(*cached) + size);
    key.lifted = program;
    cached->code_hash = code_hash ? 0 : gcnspv_hash(program->code, program->code_size);
    cached->node.hash = hash_key(&key, code_hash | cached->code_hash);
    cached->cache = cache;
    cached->program = program;
    cached->source_id = source_id;
    cached->is_alias = code_hash;
    cached->identity_words = key.identity_words;
    memcpy(cached->identity, key.identity, size);
    if (!code_hash)
        program->cached = cached;
    trie_node *found = cache_insert(cache, &cache->programs, &cached->node, is_program, &key);
    return ((cached_program *)found)->program;
}

const gcnspv_program *add_program(gcnspv_context *context, gcnspv_cache *cache,
                                  gcnspv_program *program)
{
    writer w = {.space = &context->space};
    context->unowned_programs[0] = program;
    const gcnspv_program *kept = add_node(context, cache, program, 0, write_source(&w, program));
    context->unowned_programs[0] = NULL;
    if (kept != program)
        gcnspv_program_destroy(program);
    return kept;
}

typedef struct lift_job {
    gcnspv_cache *cache;
    const gcnspv_lift_info *info;
    uint64_t code_hash;
} lift_job;

static void find_or_lift(gcnspv_context *context, const void *given, void *out)
{
    const lift_job *job = given;
    gcnspv_lift_info info;
    if (!job->cache)
        reject(context, "the cache is NULL");
    REQUIRE_STRUCT(context, gcnspv_lift_info, job->info, &info);
    check_lift_info(context, &info);
    program_key key = make_key(&context->space, &info, context->options.skip);
    const gcnspv_program *program = look_up(job->cache, &key, job->code_hash);
    if (!program) {
        program = job->code_hash ? look_up(job->cache, &key, 0) : NULL;
        if (!program)
            program = add_program(context, job->cache, lift_and_keep(context, &info));
        if (job->code_hash)
            add_node(context, job->cache, program->cached->program, job->code_hash, 0);
    }
    *(const gcnspv_program **)out = program;
}

gcnspv_status gcnspv_cache_lift(gcnspv_context *context, gcnspv_cache *cache,
                                const gcnspv_lift_info *info, uint64_t code_hash,
                                const gcnspv_program **program)
{
    if (program)
        *program = NULL;
    return run_call(context, find_or_lift, &(lift_job){cache, info, code_hash}, (void *)program);
}
