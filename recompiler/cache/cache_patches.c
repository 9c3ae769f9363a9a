/* The caller's patches. An entry keeps the result that was emitted, which is what gets saved, and
 * shows a copy of it with the patches' words. */
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "recompiler/cache/cache.h"
#include "recompiler/stored/hash.h"

enum { SPIRV_HEADER_WORDS = 5, MAX_PATCH_WORDS = 1 << 26 };

uint64_t gcnspv_hash(const void *bytes, size_t size)
{
    return hash_bytes(bytes, bytes ? size : 0, 0);
}

static bool fits(const patch *p, const gcnspv_entry *entry, const gcnspv_module *module)
{
    const gcnspv_program *program = module->flags & GCNSPV_MODULE_AUXILIARY
                                        ? NULL
                                        : gcnspv_entry_program(entry, module->stage_index);
    return (!p->word_count || p->vulkan_stage == module->vulkan_stage) &&
           (!p->shader_hash || (program && program->cached->code_hash == p->shader_hash)) &&
           (!p->module_hash ||
            p->module_hash == hash_bytes(module->words, module->word_count * sizeof(uint32_t), 0));
}

/* `emitted` itself if no patch fits it. */
static const gcnspv_result *apply_patches(gcnspv_context *context, const gcnspv_entry *entry,
                                          const gcnspv_result *emitted, const patch *latest)
{
    gcnspv_result model = *emitted;
    bool is_patched = false;
    model.modules = NEW_SCRATCH(&context->space, module_record, model.module_count);
    for (uint32_t i = 0; i < model.module_count; i++) {
        gcnspv_module *module = &model.modules[i].shown;
        const patch *p = latest;
        model.modules[i] = emitted->modules[i];
        while (p && !fits(p, entry, module))
            p = p->earlier;
        if (!p || !p->word_count)
            continue;
        module->words = p->words;
        module->word_count = p->word_count;
        module->flags |= GCNSPV_MODULE_REPLACED;
        is_patched = true;
    }
    if (!is_patched)
        return emitted;
    gcnspv_cache *cache = entry->target->cache;
    patched_result *kept = cache_allocate(context, cache, sizeof(*kept));
    kept->earlier = atomic_exchange(&cache->patched_results, kept);
    return kept->result = copy_result(context, &model);
}

/* Whichever thread stores last has then seen the latest patch. */
void show_result(gcnspv_context *context, gcnspv_entry *entry)
{
    gcnspv_cache *cache = entry->target->cache;
    const patch *latest = NULL;
    do {
        latest = atomic_load(&cache->patches);
        atomic_store(&entry->shown,
                     apply_patches(context, entry, atomic_load(&entry->emitted), latest));
    } while (latest != atomic_load(&cache->patches));
}

/* The VkShaderStageFlagBits of the entry point "main", or 0. */
static uint32_t find_vulkan_stage(const uint32_t *words, size_t count)
{
    uint32_t stage = 0;
    if (count <= SPIRV_HEADER_WORDS || words[0] != SpvMagicNumber)
        return 0;
    for (size_t at = SPIRV_HEADER_WORDS, length = 0; at < count; at += length) {
        length = words[at] >> SpvWordCountShift;
        if (!length || length > count - at)
            return 0;
        if ((words[at] & SpvOpCodeMask) == SpvOpEntryPoint && length >= 5 &&
            words[at + 1] <= SpvExecutionModelGLCompute && !memcmp(words + at + 3, "main", 5))
            stage = 1u << words[at + 1];
    }
    return stage;
}

static const patch *add_patch(gcnspv_context *context, gcnspv_cache *cache,
                              const gcnspv_replacement *info)
{
    if (!info->shader_hash && !info->module_hash)
        reject(context, "a replacement needs a shader's hash, a module's hash, or both");
    if (!info->words != !info->word_count || info->word_count > MAX_PATCH_WORDS)
        reject(context, "a replacement's words and their count don't agree");
    uint32_t stage = info->words ? find_vulkan_stage(info->words, info->word_count) : 0;
    if (info->words && !stage)
        reject(context, "a replacement must be whole SPIR-V, with an entry point named main");
    size_t size = info->word_count * sizeof(uint32_t);
    patch *added = cache_allocate(context, cache, sizeof(*added) + size);
    added->shader_hash = info->shader_hash;
    added->module_hash = info->module_hash;
    added->vulkan_stage = stage;
    added->word_count = info->word_count;
    if (info->words)
        memcpy(added->words, info->words, size);
    while (!atomic_compare_exchange_weak(&cache->patches, &added->earlier, added))
        continue;
    return added;
}

static void replace(gcnspv_context *context, const void *given, void *out)
{
    gcnspv_cache *cache = out;
    gcnspv_replacement info;
    REQUIRE_STRUCT(context, gcnspv_replacement, given, &info);
    const patch *added = add_patch(context, cache, &info);
    TRIE_FOR_EACH (&cache->entries, gcnspv_entry, entry) {
        const gcnspv_result *emitted = atomic_load(&entry->emitted);
        bool is_concerned = false;
        for (uint32_t i = 0; emitted && i < emitted->module_count; i++)
            is_concerned |= fits(added, entry, &emitted->modules[i].shown);
        if (is_concerned)
            show_result(context, entry);
    }
}

gcnspv_status gcnspv_cache_replace(gcnspv_context *context, gcnspv_cache *cache,
                                   const gcnspv_replacement *info)
{
    return cache ? run_call(context, replace, info, cache)
                 : fail_call(context, GCNSPV_ERROR_ARGUMENT, "the cache is NULL");
}
