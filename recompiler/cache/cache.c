/* A cache's lifetime, and its targets. */
#include "recompiler/cache/cache.h"

#include <string.h>

#include "recompiler/stored/hash.h"

void *cache_allocate(gcnspv_context *context, const gcnspv_cache *cache, size_t size)
{
    const allocator *source = cache ? &cache->allocator : &context->allocator;
    void *memory = source->allocate(source->user, size);
    if (!memory)
        fail_for_memory(context);
    return memset(memory, 0, size);
}

void cache_release(const gcnspv_cache *cache, void *memory)
{
    cache->allocator.release(cache->allocator.user, memory);
}

trie_node *cache_insert(gcnspv_cache *cache, trie *set, trie_node *added, trie_match_fn matches,
                        const void *wanted)
{
    /* Only the loser of a race stays allocated. */
    trie_node *found = trie_find(set, added->hash, matches, wanted);
    if (found)
        cache_release(cache, added);
    return found ? found : trie_add(set, added, matches, wanted);
}

static void create(gcnspv_context *context, const void *unused, void *out)
{
    (void)unused;
    gcnspv_cache *cache = cache_allocate(context, NULL, sizeof(*cache));
    cache->allocator = context->allocator;
    *(gcnspv_cache **)out = cache;
}

gcnspv_status gcnspv_cache_create(gcnspv_context *context, gcnspv_cache **cache)
{
    if (cache)
        *cache = NULL;
    return run_call(context, create, NULL, cache);
}

static void release_nodes(const gcnspv_cache *cache, const trie *set)
{
    for (trie_node *node = trie_next_added(set, NULL), *next = NULL; node; node = next) {
        next = trie_next_added(set, node);
        cache_release(cache, node);
    }
}

static void empty_entry(const gcnspv_cache *cache, gcnspv_entry *entry)
{
    gcnspv_attachment *next = NULL;
    for (gcnspv_attachment *a = atomic_load(&entry->attachments); a; a = next) {
        next = atomic_load(&a->next);
        cache_release(cache, a);
    }
    gcnspv_result_destroy(atomic_load(&entry->emitted));
}

static void release_patches(gcnspv_cache *cache)
{
    for (patch *p = atomic_load(&cache->patches), *next = NULL; p; p = next) {
        next = p->earlier;
        cache_release(cache, p);
    }
    for (patched_result *p = atomic_load(&cache->patched_results), *next = NULL; p; p = next) {
        next = p->earlier;
        gcnspv_result_destroy(p->result);
        cache_release(cache, p);
    }
}

void gcnspv_cache_destroy(gcnspv_cache *cache)
{
    if (!cache)
        return;
    TRIE_FOR_EACH (&cache->entries, gcnspv_entry, entry)
        empty_entry(cache, entry);
    TRIE_FOR_EACH (&cache->programs, cached_program, cached)
        if (!cached->is_alias)
            gcnspv_program_destroy(cached->program);
    release_patches(cache);
    release_nodes(cache, &cache->entries);
    release_nodes(cache, &cache->programs);
    release_nodes(cache, &cache->targets);
    release_nodes(cache, &cache->foreign_records);
    cache_release(cache, cache);
}

static bool is_target(const trie_node *node, const void *wanted)
{
    const gcnspv_target *target = (const gcnspv_target *)node;
    const writer *w = wanted;
    return target->size == w->size && !memcmp(target->parts, w->bytes, w->size);
}

const gcnspv_target *add_target(gcnspv_context *context, gcnspv_cache *cache,
                                const target_settings *settings)
{
    writer w = {.space = &context->space};
    write_target(&w, settings);
    uint64_t hash = hash_bytes(w.bytes, w.size, 0);
    trie_node *found = trie_find(&cache->targets, hash, is_target, &w);
    if (found)
        return (gcnspv_target *)found;
    gcnspv_target *target = cache_allocate(context, cache, sizeof(*target) + w.size);
    target->node.hash = hash;
    target->cache = cache;
    target->settings = *settings;
    target->size = w.size;
    memcpy(target->parts, w.bytes, w.size);
    return (gcnspv_target *)cache_insert(cache, &cache->targets, &target->node, is_target, &w);
}

typedef struct target_job {
    gcnspv_cache *cache;
    const gcnspv_target_info *info;
} target_job;

static void find_or_add_target(gcnspv_context *context, const void *given, void *out)
{
    const target_job *job = given;
    gcnspv_target_info info;
    target_settings settings = {0};
    if (!job->cache)
        reject(context, "the cache is NULL");
    REQUIRE_STRUCT(context, gcnspv_target_info, job->info, &info);
    settle_target(context, &info, &settings);
    *(const gcnspv_target **)out = add_target(context, job->cache, &settings);
}

gcnspv_status gcnspv_cache_target(gcnspv_context *context, gcnspv_cache *cache,
                                  const gcnspv_target_info *info, const gcnspv_target **target)
{
    if (target)
        *target = NULL;
    return run_call(context, find_or_add_target, &(target_job){cache, info}, (void *)target);
}
