/* Finding, adding and compiling entries. A key is a target, and for each stage a program of the
 * cache and a variant key. The first two stand for all that they were made from. */
#include <string.h>

#include "recompiler/cache/cache.h"

#define SPREAD 0x9e3779b97f4a7c15u

/* Variant keys are padded with zeros to whole pairs of words. */
static size_t key_pairs(const gcnspv_state *state)
{
    return ((size_t)state->key_words + 1) / 2;
}

static uint64_t key_pair(const gcnspv_state *state, size_t index)
{
    uint64_t pair = 0;
    memcpy(&pair, (const char *)state->found.keys + sizeof(pair) * index, sizeof(pair));
    return pair;
}

static inline uint64_t hash_state(uint64_t hash, const gcnspv_state *state)
{
    for (size_t i = key_pairs(state); i--;)
        hash = (hash + key_pair(state, i)) * SPREAD;
    return hash;
}

static uint64_t hash_program(uint64_t hash, const gcnspv_program *program)
{
    return (hash + (uintptr_t)program) * SPREAD;
}

static inline bool has_key(const entry_stage *stage, const gcnspv_state *state)
{
    if (stage->program != state->program || !stage->key)
        return false;
    for (size_t i = key_pairs(state); i--;)
        if (stage->key[i] != key_pair(state, i))
            return false;
    return true;
}

typedef struct entry_key {
    const gcnspv_target *target;
    const gcnspv_state *const *states; /* NULL ones are generic */
    uint32_t count;
    const entry_stage *stages; /* for the programs of those */
} entry_key;

static inline bool is_variant(const trie_node *node, const void *wanted)
{
    const gcnspv_entry *entry = (const gcnspv_entry *)node;
    const entry_key *key = wanted;
    if (entry->target != key->target || entry->stage_count != key->count)
        return false;
    for (uint32_t i = 0; i < key->count; i++)
        if (!has_key(&entry->stages[i], key->states[i]))
            return false;
    return true;
}

static inline gcnspv_entry *find_variant(const gcnspv_target *target,
                                         const gcnspv_state *const *states, uint32_t count)
{
    uint64_t hash = target->node.hash;
    for (uint32_t i = 0; i < count; i++) {
        if (!states[i] || !states[i]->is_resolved)
            return NULL;
        hash = hash_state(hash_program(hash, states[i]->program), states[i]);
    }
    const entry_key key = {target, states, count, NULL};
    return (gcnspv_entry *)trie_find(&target->cache->entries, hash, is_variant, &key);
}

/* A state is const to look-ups, which only leave this hint in it. Its program belongs to the
 * entry's cache, so the entry lasts as long as the state may be used. */
static _Atomic(void *) *recent_entry_of(const gcnspv_state *state)
{
    return (_Atomic(void *) *)&state->found.recent_entry;
}

NOT_INLINED static gcnspv_entry *
find_and_remember(const gcnspv_target *target, const gcnspv_state *const *states, uint32_t count)
{
    /* A constant count takes the loops away. */
    gcnspv_entry *entry =
        count == 1 ? find_variant(target, states, 1) : find_variant(target, states, count);
    for (uint32_t i = 0; entry && i < count; i++)
        atomic_store_explicit(recent_entry_of(states[i]), entry, memory_order_release);
    return entry;
}

static inline gcnspv_entry *recall(const gcnspv_state *state)
{
    return state ? atomic_load_explicit(recent_entry_of(state), memory_order_acquire) : NULL;
}

static inline bool all_recall(const gcnspv_entry *entry, const gcnspv_state *const *states)
{
    for (uint32_t i = 0; i < entry->stage_count; i++)
        if (recall(states[i]) != entry || states[i]->program != entry->stages[i].program)
            return false;
    return true;
}

gcnspv_entry *gcnspv_cache_find(const gcnspv_target *target, const gcnspv_state *const *states,
                                uint32_t count)
{
    if (!states || !count)
        return NULL;
    gcnspv_entry *entry = recall(states[0]);
    if (entry && entry->target == target && entry->stage_count == count &&
        (count == 1 || all_recall(entry, states)))
        return entry;
    return target ? find_and_remember(target, states, count) : NULL;
}

/* ---- Adding ---- */

static uint64_t hash_key(const entry_key *key)
{
    uint64_t hash = key->target->node.hash;
    for (uint32_t i = 0; i < key->count; i++) {
        hash = hash_program(hash, key->stages[i].program);
        hash = key->states[i] ? hash_state(hash, key->states[i]) : hash;
    }
    return hash;
}

static bool is_entry(const trie_node *node, const void *wanted)
{
    const gcnspv_entry *entry = (const gcnspv_entry *)node;
    const entry_key *key = wanted;
    bool is_equal = entry->target == key->target && entry->stage_count == key->count;
    for (uint32_t i = 0; is_equal && i < key->count; i++)
        is_equal = key->states[i] ? has_key(&entry->stages[i], key->states[i])
                                  : entry->stages[i].program == key->stages[i].program &&
                                        !entry->stages[i].key;
    return is_equal;
}

static gcnspv_entry *find_entry(const entry_key *key)
{
    return (gcnspv_entry *)trie_find(&key->target->cache->entries, hash_key(key), is_entry, key);
}

static gcnspv_entry *write_entry(block_writer *block, const entry_key *key)
{
    gcnspv_entry *entry = block_add(block, NULL, 1, sizeof(*entry));
    for (uint32_t i = 0; i < key->count; i++) {
        const gcnspv_state *state = key->states[i];
        entry_stage stage = {key->stages[i].program, NULL, key->stages[i].state};
        if (state)
            stage.key = block_add(block, state->found.keys, key_pairs(state), sizeof(uint64_t));
        stage.state.at = block_add(block, stage.state.at, stage.state.size, 1);
        if (entry)
            entry->stages[i] = stage;
    }
    return entry;
}

static gcnspv_entry *insert_entry(gcnspv_context *context, const entry_key *key)
{
    gcnspv_cache *cache = key->target->cache;
    block_writer block = {0};
    write_entry(&block, key);
    block = (block_writer){cache_allocate(context, cache, block.size), 0};
    gcnspv_entry *entry = write_entry(&block, key);
    entry->node.hash = hash_key(key);
    entry->target = key->target;
    entry->stage_count = key->count;
    return (gcnspv_entry *)cache_insert(cache, &cache->entries, &entry->node, is_entry, key);
}

static void replay_states(gcnspv_context *context, const entry_stage *stages, uint32_t count,
                          const gcnspv_state **states)
{
    for (uint32_t i = 0; i < count; i++)
        states[i] = stages[i].state.size
                        ? replay_state(context, stages[i].program, stages[i].state, i)
                        : NULL;
}

static void release_states(gcnspv_context *context)
{
    for (uint32_t i = 0; i < MAX_STAGES; i++) {
        gcnspv_state_destroy(context->unowned_states[i]);
        context->unowned_states[i] = NULL;
    }
}

gcnspv_entry *add_entry(gcnspv_context *context, const gcnspv_target *target,
                        const entry_stage *stages, uint32_t count)
{
    const gcnspv_state *states[MAX_STAGES];
    replay_states(context, stages, count, states);
    const entry_key key = {target, states, count, stages};
    gcnspv_entry *entry = find_entry(&key);
    entry = entry ? entry : insert_entry(context, &key);
    release_states(context);
    return entry;
}

typedef struct add_job {
    const gcnspv_target *target;
    const gcnspv_entry_stage *const *stages;
    uint32_t count;
} add_job;

static void read_stage(gcnspv_context *context, const add_job *job, uint32_t index,
                       gcnspv_entry_stage *stage)
{
    REQUIRE_STRUCT(context, gcnspv_entry_stage, job->stages[index], stage);
    if (!stage->program || !stage->program->cached ||
        stage->program->cached->cache != job->target->cache)
        reject(context, "a stage's program must come from the target's cache");
    check_stage_state(context, stage->program, stage->state);
    if (stage->state && !stage->resolve)
        reject(context, "a stage with a state needs the gcnspv_resolve_info of that state");
}

static void find_or_add(gcnspv_context *context, const void *given, void *out)
{
    const add_job *job = given;
    gcnspv_entry_stage requests[MAX_STAGES];
    entry_stage stages[MAX_STAGES];
    const gcnspv_state *states[MAX_STAGES];
    if (!job->target || !job->stages || !job->count)
        reject(context, "there must be a target and at least one stage");
    if (job->count > MAX_STAGES)
        reject(context, "there are more stages than any pipeline has");
    for (uint32_t i = 0; i < job->count; i++) {
        read_stage(context, job, i, &requests[i]);
        stages[i] = (entry_stage){.program = requests[i].program};
        states[i] = requests[i].state;
    }
    const entry_key key = {job->target, states, job->count, stages};
    gcnspv_entry *entry = find_entry(&key);
    for (uint32_t i = 0; !entry && i < job->count; i++) {
        gcnspv_resolve_info resolve;
        writer w = {.space = &context->space};
        if (!states[i])
            continue;
        read_resolve_info(context, requests[i].resolve, &resolve);
        write_state(context, &w, states[i], &resolve, i);
        stages[i].state = (stored_bytes){w.bytes, w.size};
    }
    release_states(context);
    entry = entry ? entry : insert_entry(context, &key);
    atomic_store(&entry->is_forgotten, false);
    *(gcnspv_entry **)out = entry;
}

gcnspv_status gcnspv_cache_add(gcnspv_context *context, const gcnspv_target *target,
                               const gcnspv_entry_stage *const *stages, uint32_t count,
                               gcnspv_entry **entry)
{
    if (entry)
        *entry = NULL;
    return run_call(context, find_or_add, &(add_job){target, stages, count}, entry);
}

typedef struct retarget_job {
    const gcnspv_entry *entry;
    const gcnspv_target *target;
} retarget_job;

static void retarget(gcnspv_context *context, const void *given, void *out)
{
    const retarget_job *job = given;
    const gcnspv_entry *entry = job->entry;
    if (!entry || !job->target || job->target->cache != entry->target->cache)
        reject(context, "there must be an entry and a target, of one cache");
    gcnspv_entry *twin = add_entry(context, job->target, entry->stages, entry->stage_count);
    gcnspv_attachment *copy = NULL;
    for (const gcnspv_attachment *a = NULL; (a = gcnspv_entry_next_attachment(entry, a));)
        if (gcnspv_entry_attach(twin, a->bytes, a->size, &copy) != GCNSPV_OK)
            fail_for_memory(context);
    atomic_store(&twin->is_forgotten, false);
    *(gcnspv_entry **)out = twin;
}

gcnspv_status gcnspv_entry_retarget(gcnspv_context *context, const gcnspv_entry *entry,
                                    const gcnspv_target *target, gcnspv_entry **twin)
{
    if (twin)
        *twin = NULL;
    return run_call(context, retarget, &(retarget_job){entry, target}, twin);
}

/* ---- Compiling ---- */

void give_result(gcnspv_entry *entry, gcnspv_result *result)
{
    gcnspv_result *first = NULL;
    if (!atomic_compare_exchange_strong(&entry->emitted, &first, result))
        gcnspv_result_destroy(result);
}

static void replay_entry(gcnspv_context *context, const void *given, void *out)
{
    const gcnspv_entry *entry = given;
    replay_states(context, entry->stages, entry->stage_count, out);
}

/* Passes are skipped as they were in lifting, whichever context compiles. */
static gcnspv_status emit_entry(gcnspv_context *context, const gcnspv_entry *entry,
                                const gcnspv_state *const *states, gcnspv_result **result)
{
    const target_settings *settings = &entry->target->settings;
    gcnspv_emit_stage stages[MAX_STAGES];
    const gcnspv_emit_stage *pointers[MAX_STAGES];
    uint32_t own_skip = context->options.skip;
    context->options.skip = 0;
    for (uint32_t i = 0; i < entry->stage_count; i++) {
        const gcnspv_program *program = entry->stages[i].program;
        const gcnspv_layout *layout = &settings->layouts[program->shader.stage];
        stages[i] = (gcnspv_emit_stage){sizeof(stages[i]), program, states[i],
                                        layout->struct_size ? layout : NULL};
        pointers[i] = &stages[i];
        context->options.skip |= program->skipped_passes;
    }
    const gcnspv_emit_info info = {sizeof(info), entry->stage_count, pointers, &settings->host,
                                   settings->flags};
    gcnspv_status status = gcnspv_emit(context, &info, result);
    context->options.skip = own_skip;
    return status;
}

static gcnspv_status compile_entry(gcnspv_context *context, gcnspv_entry *entry)
{
    gcnspv_state *states[MAX_STAGES] = {NULL};
    gcnspv_status status = run_call(context, replay_entry, entry, states);
    if (status != GCNSPV_OK)
        return status;
    gcnspv_result *emitted = NULL;
    status = emit_entry(context, entry, (const gcnspv_state *const *)states, &emitted);
    for (uint32_t i = 0; i < entry->stage_count; i++)
        gcnspv_state_destroy(states[i]);
    if (status == GCNSPV_OK)
        give_result(entry, emitted);
    return status;
}

static void show(gcnspv_context *context, const void *unused, void *entry)
{
    (void)unused;
    show_result(context, entry);
}

gcnspv_status gcnspv_entry_compile(gcnspv_context *context, gcnspv_entry *entry,
                                   const gcnspv_result **result)
{
    if (result)
        *result = gcnspv_entry_result(entry);
    if (!context || !entry || !result)
        return fail_call(context, GCNSPV_ERROR_ARGUMENT,
                         "the entry, or the pointer that receives the handle, is NULL");
    context->error[0] = '\0';
    if (*result)
        return GCNSPV_OK;
    gcnspv_status status = atomic_load(&entry->emitted) ? GCNSPV_OK : compile_entry(context, entry);
    if (status == GCNSPV_OK)
        status = run_call(context, show, NULL, entry);
    *result = status == GCNSPV_OK ? gcnspv_entry_result(entry) : NULL;
    return status;
}

/* ---- Listing ---- */

const gcnspv_result *gcnspv_entry_result(const gcnspv_entry *entry)
{
    return entry ? atomic_load_explicit(&((gcnspv_entry *)entry)->shown, memory_order_acquire)
                 : NULL;
}

const gcnspv_target *gcnspv_entry_target(const gcnspv_entry *entry)
{
    return entry ? entry->target : NULL;
}

const gcnspv_program *gcnspv_entry_program(const gcnspv_entry *entry, uint32_t stage_index)
{
    return entry && stage_index < entry->stage_count ? entry->stages[stage_index].program : NULL;
}

gcnspv_entry *gcnspv_cache_next_entry(const gcnspv_cache *cache, const gcnspv_entry *previous)
{
    if (!cache)
        return NULL;
    gcnspv_entry *entry = (gcnspv_entry *)trie_next(&cache->entries, (const trie_node *)previous);
    while (entry && atomic_load(&entry->is_forgotten))
        entry = (gcnspv_entry *)trie_next(&cache->entries, &entry->node);
    return entry;
}

void gcnspv_entry_forget(gcnspv_entry *entry)
{
    if (entry)
        atomic_store(&entry->is_forgotten, true);
}
