/* Stored programs, and a shader cache. docs/cache.md shows how they are used, and the formats.
 *
 * What one version stored opens in every later one. */
#ifndef GCNSPV_CACHE_H
#define GCNSPV_CACHE_H

#include <gcnspv/gcnspv.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Frozen programs ---- */

/* Writes the program as one blob without pointers. *size is the room at `out`, and becomes the
 * blob's size. With a NULL `out` it only measures. Too little room is GCNSPV_ERROR_ARGUMENT. */
GCNSPV_API gcnspv_status gcnspv_freeze(gcnspv_context *context, const gcnspv_program *program,
                                       void *out, size_t *size);

/* Only reads the bytes, which may have any alignment. Where another version froze the program, or
 * all but its guest code and registers is damaged, it lifts those again and sets *lifted_again,
 * unless that is NULL. */
GCNSPV_API gcnspv_status gcnspv_thaw(gcnspv_context *context, const void *bytes, size_t size,
                                     gcnspv_program **program, bool *lifted_again);

/* ---- Caches ----
 *
 * Any number of threads may call all but gcnspv_cache_destroy at once, each with its own context.
 * None of them waits for another, but for two saves to one file. A cache owns the programs,
 * targets, entries, results and attachments that it gives, and they last as long as it does. */

typedef struct gcnspv_cache gcnspv_cache;

/* The cache takes the context's allocator, and calls it from every thread that adds to it. */
GCNSPV_API gcnspv_status gcnspv_cache_create(gcnspv_context *context, gcnspv_cache **cache);
GCNSPV_API void gcnspv_cache_destroy(gcnspv_cache *cache);

/* Finds the program, or lifts it. Registers that lift ignores, such as addresses, and the order of
 * the others make no difference. `code_hash` is 0, or any hash that the caller has for the code,
 * which spares the cache its own. The code is still compared, so shaders may share a hash. */
GCNSPV_API gcnspv_status gcnspv_cache_lift(gcnspv_context *context, gcnspv_cache *cache,
                                           const gcnspv_lift_info *info, uint64_t code_hash,
                                           const gcnspv_program **program);

typedef struct gcnspv_target_info {
    uint32_t struct_size;
    uint32_t flags;          /* GCNSPV_EMIT_* */
    const gcnspv_host *host; /* NULL for gcnspv_host_default's */
    /* Indexed by gcnspv_stage. A stage past the count, or with NULL, has its default layout. */
    const gcnspv_layout *const *layouts;
    uint32_t layout_count;
} gcnspv_target_info;

/* What modules are made for: a host, layouts and flags. Equal ones are one handle. */
typedef struct gcnspv_target gcnspv_target;

GCNSPV_API gcnspv_status gcnspv_cache_target(gcnspv_context *context, gcnspv_cache *cache,
                                             const gcnspv_target_info *info,
                                             const gcnspv_target **target);

/* ---- Entries ---- */

/* One variant of one pipeline, for one target. */
typedef struct gcnspv_entry gcnspv_entry;

/* The look-up for every draw. The states are resolved, and in the order that gcnspv_cache_add was
 * given. NULL if there is no such entry. */
GCNSPV_API gcnspv_entry *gcnspv_cache_find(const gcnspv_target *target,
                                           const gcnspv_state *const *states, uint32_t count);

typedef struct gcnspv_entry_stage {
    uint32_t struct_size;
    const gcnspv_program *program; /* from gcnspv_cache_lift */
    const gcnspv_state *state;     /* NULL for a generic module */
    /* What the state was last resolved with. A new entry reads the state's ranges again. */
    const gcnspv_resolve_info *resolve;
} gcnspv_entry_stage;

/* Finds the entry, or adds it with a copy of all that its compile needs. It compiles nothing. Give
 * the stages in pipeline order. GCNSPV_ERROR_STALE says that guest memory has changed a variant key
 * since resolve. */
GCNSPV_API gcnspv_status gcnspv_cache_add(gcnspv_context *context, const gcnspv_target *target,
                                          const gcnspv_entry_stage *const *stages, uint32_t count,
                                          gcnspv_entry **entry);

/* Gives the entry's modules, and emits them if it has none. It reads no guest memory, so any thread
 * may do it at any time. An entry whose compile fails stays as it was. */
GCNSPV_API gcnspv_status gcnspv_entry_compile(gcnspv_context *context, gcnspv_entry *entry,
                                              const gcnspv_result **result);

/* NULL until the entry is compiled. */
GCNSPV_API const gcnspv_result *gcnspv_entry_result(const gcnspv_entry *entry);
GCNSPV_API const gcnspv_target *gcnspv_entry_target(const gcnspv_entry *entry);
/* NULL past the last stage. */
GCNSPV_API const gcnspv_program *gcnspv_entry_program(const gcnspv_entry *entry,
                                                      uint32_t stage_index);

/* Lists the entries in the order that they were added: give NULL for the first, and get NULL after
 * the last. */
GCNSPV_API gcnspv_entry *gcnspv_cache_next_entry(const gcnspv_cache *cache,
                                                 const gcnspv_entry *previous);

/* Finds or adds the same variant for another target of the cache, as after a change of driver, and
 * gives it the bytes of this entry's attachments. It compiles nothing. */
GCNSPV_API gcnspv_status gcnspv_entry_retarget(gcnspv_context *context, const gcnspv_entry *entry,
                                               const gcnspv_target *target, gcnspv_entry **twin);

/* Leaves the entry out of what is listed and saved, until it is added again. It stays usable. */
GCNSPV_API void gcnspv_entry_forget(gcnspv_entry *entry);

/* ---- Attachments ---- */

/* The caller's own state for one pipeline that uses an entry: bytes that are saved, such as its
 * blending and formats, and a handle that is not, such as its VkPipeline. */
typedef struct gcnspv_attachment gcnspv_attachment;

/* Finds the entry's attachment with these bytes, or adds it. `size` may be 0. */
GCNSPV_API gcnspv_status gcnspv_entry_attach(gcnspv_entry *entry, const void *bytes, size_t size,
                                             gcnspv_attachment **attachment);

/* Like gcnspv_cache_next_entry. */
GCNSPV_API gcnspv_attachment *gcnspv_entry_next_attachment(const gcnspv_entry *entry,
                                                           const gcnspv_attachment *previous);

/* Aligned to 8 bytes. */
GCNSPV_API const void *gcnspv_attachment_bytes(const gcnspv_attachment *attachment, size_t *size);

/* NULL until it is set. The first thread to set it wins, and each gets the winner's handle back. */
GCNSPV_API void *gcnspv_attachment_handle(const gcnspv_attachment *attachment);
GCNSPV_API void *gcnspv_attachment_set_handle(gcnspv_attachment *attachment, void *handle);

/* ---- Patches ---- */

/* XXH64 with a seed of 0, in every version. A shader's hash is that of the code that lift is given,
 * and a module's that of its words as they were emitted. */
GCNSPV_API uint64_t gcnspv_hash(const void *bytes, size_t size);

#define GCNSPV_MODULE_REPLACED 0x80000000u /* among a gcnspv_module's flags */

typedef struct gcnspv_replacement {
    uint32_t struct_size;
    /* One of the two may be 0, which fits any. */
    uint64_t shader_hash;
    uint64_t module_hash;
    /* It replaces only modules of the Vulkan stage of its entry point "main", and must suit their
     * reflection. NULL puts the library's own words back. */
    const uint32_t *words;
    size_t word_count;
} gcnspv_replacement;

/* From now on the results of the cache's entries, old and new, have a copy of these words in each
 * module that fits. The latest replacement that fits counts, and none is saved. */
GCNSPV_API gcnspv_status gcnspv_cache_replace(gcnspv_context *context, gcnspv_cache *cache,
                                              const gcnspv_replacement *info);

/* ---- Files ---- */

/* Leaves entries whose modules can't be used to gcnspv_entry_compile, for the caller's threads. */
#define GCNSPV_LOAD_WITHOUT_COMPILING 0x1u

/* The caller sets struct_size, and the library fills the rest. */
typedef struct gcnspv_load_report {
    uint32_t struct_size;
    uint32_t programs; /* those of the file that the cache now has */
    uint32_t entries;
    uint32_t lifted_again; /* of those programs */
    uint32_t compiled_again;
    uint32_t not_compiled; /* entries that were left without modules, or whose compile failed */
    /* Programs and entries that this version can't open. They are saved again as they were. */
    uint32_t set_aside;
    uint32_t is_damaged; /* 1 if bytes were wrong or missing, whether or not anything was lost */
} gcnspv_load_report;

/* Adds what the file holds to the cache. Damage is no error, and a missing file is an empty one. A
 * file that is no cache at all is GCNSPV_ERROR_DAMAGED. The path is UTF-8 on Windows, and `report`
 * may be NULL. */
GCNSPV_API gcnspv_status gcnspv_cache_load(gcnspv_context *context, gcnspv_cache *cache,
                                           const char *path, uint32_t flags,
                                           gcnspv_load_report *report);

/* Loads the file without compiling, so that nothing that was saved is lost, and replaces it
 * atomically. It works in PATH.tmp. If it fails, the file is as it was. */
GCNSPV_API gcnspv_status gcnspv_cache_save(gcnspv_context *context, gcnspv_cache *cache,
                                           const char *path);

/* The same bytes, for a caller with its own storage. */
GCNSPV_API gcnspv_status gcnspv_cache_read(gcnspv_context *context, gcnspv_cache *cache,
                                           const void *bytes, size_t size, uint32_t flags,
                                           gcnspv_load_report *report);

/* Takes the next bytes. False ends the call with GCNSPV_ERROR_FILE. It may not use the context. */
typedef bool (*gcnspv_write_fn)(void *user, const void *bytes, size_t size);

GCNSPV_API gcnspv_status gcnspv_cache_write(gcnspv_context *context, const gcnspv_cache *cache,
                                            gcnspv_write_fn write, void *user);

#ifdef __cplusplus
}
#endif

#endif
