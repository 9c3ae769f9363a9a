/* The cache's handles, and what its files share. All that a node is matched by is written before
 * the node is added, and never after. */
#ifndef GCNSPV_CACHE_CACHE_H
#define GCNSPV_CACHE_CACHE_H

#include "recompiler/cache/trie.h"
#include "recompiler/stored/stored.h"

/* A program under one hash. Its second node, under the caller's hash, is an alias. */
typedef struct cached_program {
    trie_node node;
    gcnspv_cache *cache;
    gcnspv_program *program;
    uint64_t source_id;
    uint64_t code_hash; /* gcnspv_hash's; an alias has neither */
    bool is_alias;
    uint32_t identity_words;
    uint32_t identity[]; /* all that lift heeds, but the code and the fetch shader */
} cached_program;

struct gcnspv_target {
    trie_node node;
    gcnspv_cache *cache;
    target_settings settings;
    size_t size;
    uint64_t parts[]; /* from write_target */
};

typedef struct entry_stage {
    const gcnspv_program *program;
    const uint64_t *key; /* NULL for a generic module */
    stored_bytes state;  /* from write_state, or empty */
} entry_stage;

struct gcnspv_entry {
    trie_node node;
    const gcnspv_target *target;
    uint32_t stage_count;
    atomic_bool is_forgotten;
    entry_stage stages[MAX_STAGES];
    _Atomic(gcnspv_result *) emitted;
    _Atomic(const gcnspv_result *) shown; /* that, or a patched copy */
    _Atomic(gcnspv_attachment *) attachments;
};

struct gcnspv_attachment {
    _Atomic(gcnspv_attachment *) next;
    _Atomic(void *) handle;
    size_t size;
    uint64_t bytes[];
};

/* A record that this version can't open, under its id. */
typedef struct foreign_record {
    trie_node node;
    size_t size;
    uint64_t bytes[];
} foreign_record;

/* A gcnspv_replacement. */
typedef struct patch {
    struct patch *earlier;
    uint64_t shader_hash;
    uint64_t module_hash;
    uint32_t vulkan_stage;
    size_t word_count;
    uint32_t words[];
} patch;

/* A caller may hold a result after another has taken its place, so the cache keeps them all. */
typedef struct patched_result {
    struct patched_result *earlier;
    gcnspv_result *result;
} patched_result;

struct gcnspv_cache {
    trie entries;
    trie programs;
    trie targets;
    trie foreign_records;
    _Atomic(patch *) patches; /* the latest of each */
    _Atomic(patched_result *) patched_results;
    allocator allocator;
};

/* ---- cache.c ---- */

/* Zeros, which cache_release frees. Fails through the workspace. */
void *cache_allocate(gcnspv_context *context, const gcnspv_cache *cache, size_t size);
void cache_release(const gcnspv_cache *cache, void *memory);

/* Takes over `added`, from cache_allocate. Returns it, or the match that the set had first. */
trie_node *cache_insert(gcnspv_cache *cache, trie *set, trie_node *added, trie_match_fn matches,
                        const void *wanted);

const gcnspv_target *add_target(gcnspv_context *context, gcnspv_cache *cache,
                                const target_settings *settings);

/* ---- cache_programs.c ---- */

/* NULL if the cache has none that lifting `info` would give. */
const gcnspv_program *find_program(gcnspv_context *context, gcnspv_cache *cache,
                                   const gcnspv_lift_info *info, uint32_t skipped_passes);

/* Takes the program over, and returns it or its equal. */
const gcnspv_program *add_program(gcnspv_context *context, gcnspv_cache *cache,
                                  gcnspv_program *program);

/* ---- cache_entries.c ---- */

/* Finds or adds the entry of these programs and stored states. Their keys are ignored. */
gcnspv_entry *add_entry(gcnspv_context *context, const gcnspv_target *target,
                        const entry_stage *stages, uint32_t count);

/* Takes the result over. The first one that an entry is given stays. */
void give_result(gcnspv_entry *entry, gcnspv_result *result);

/* ---- cache_patches.c ---- */

/* Brings what an entry shows up to date with the result that it was given, and the patches. */
void show_result(gcnspv_context *context, gcnspv_entry *entry);

#endif
