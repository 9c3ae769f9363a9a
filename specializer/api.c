/* The public functions, and the order of the passes. */
#include <string.h>

#include "portable/malloc_functions.h"
#include "portable/struct_size.h"
#include "specializer/passes.h"

enum {
    MAX_REBUILDS = 4,
    KNOWN_FLAGS = GCNSPV_SPECIALIZE_LEAVE_OPEN | GCNSPV_SPECIALIZE_STRIP_DEBUG |
                  GCNSPV_SPECIALIZE_KEEP_INTERFACE,
};

struct gcnspv_specializer {
    sp_allocator allocator;
    sp_arena memory; /* holds this struct too */
    sp_module module;
};

typedef struct variant {
    gcnspv_spirv public;
    sp_allocator allocator;
    uint32_t words[];
} variant;

static void require(sp_work *work, bool holds, const char *complaint)
{
    if (!holds)
        sp_fail(work, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET, "%s", complaint);
}

static void read_info(sp_work *work, const void *given, void *ours, size_t size)
{
    require(work, struct_size_of(given), "the info's struct_size is not the size of a struct");
    require(work, read_struct(given, ours, size), "the info sets a field that this version lacks");
}

static sp_liveness simplify(sp_job *job)
{
    for (uint32_t round = 1;; round++) {
        bool should_repeat = sp_rebuild(job);
        sp_liveness liveness = sp_prune(job);
        if (!should_repeat || round == MAX_REBUILDS)
            return liveness;
    }
}

static int compare_constants(const void *a, const void *b)
{
    const sp_spec_constant *x = a;
    const sp_spec_constant *y = b;
    if (x->public.id != y->public.id)
        return x->public.id < y->public.id ? -1 : 1;
    return (x->node->offset > y->node->offset) - (x->node->offset < y->node->offset);
}

static void *make_lasting(sp_work *work, const void *items, uint64_t size)
{
    void *copy = sp_allocate(work, &work->lasting, size);
    return size ? memcpy(copy, items, (size_t)size) : copy;
}

static void keep_nodes(sp_job *job, sp_nodes *list)
{
    list->items = make_lasting(job->work, list->items, (uint64_t)list->count * sizeof(sp_ref));
    list->capacity = list->count;
    for (uint32_t i = 0; i < list->count; i++)
        list->items[i]->index = job->module.node_count++;
}

static void renumber(sp_module *module, sp_node *list)
{
    for (sp_node *node = list; node; node = node->next)
        node->index = module->node_count++;
}

/* Moves the lists out of scratch memory, and numbers the nodes densely, the globals first. */
static void settle(sp_job *job)
{
    sp_work *work = job->work;
    sp_module *module = &job->module;
    for (uint32_t i = 0; i < job->made.count; i++)
        SP_ADD(work, module->globals) = job->made.items[i];
    module->node_count = 0;
    keep_nodes(job, &module->globals);
    keep_nodes(job, &module->preamble);
    keep_nodes(job, &module->processes);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        sp_function *function = &module->functions.items[i];
        keep_nodes(job, &function->parameters);
        for (uint32_t k = 0; k < function->blocks.count; k++) {
            renumber(module, function->blocks.items[k]->phis);
            renumber(module, function->blocks.items[k]->first);
        }
    }
    module->constants = job->made_constants;
    if (module->constants.slots)
        module->constants.slots = make_lasting(work, module->constants.slots,
                                               (module->constants.mask + 1ull) * sizeof(sp_ref));
    uint32_t count = module->spec_constants.count;
    module->spec_constants.items =
        make_lasting(work, module->spec_constants.items, count * sizeof(sp_spec_constant));
    qsort(module->spec_constants.items, count, sizeof(sp_spec_constant), compare_constants);
}

static void create(sp_work *work, const gcnspv_specializer_info *given, gcnspv_specializer **out)
{
    gcnspv_specializer_info info = {0};
    require(work, given && out, "the info and the place for the specializer must not be NULL");
    read_info(work, given, &info, sizeof info);
    require(work, !info.flags, "the info has flags that this version lacks");
    require(work, info.words || !info.word_count, "the info has no words");
    require(work, !info.allocate == !info.release, "give both allocate and release, or neither");
    if (info.allocate)
        work->allocator = (sp_allocator){info.allocate, info.release, info.allocator_user};

    sp_job job = {.work = work};
    sp_parse(&job, info.words, info.word_count);
    sp_merge_returns(&job);
    sp_inline(&job);
    sp_promote(&job);
    simplify(&job);
    /* An index that was an argument may be a constant by now. */
    if (sp_promote(&job))
        simplify(&job);
    work->code = &work->lasting;
    sp_rebuild(&job);
    sp_prune(&job);
    settle(&job);

    gcnspv_specializer *specializer = SP_NEW(work, &work->lasting, gcnspv_specializer, 1);
    *specializer = (gcnspv_specializer){work->allocator, work->lasting, job.module};
    work->lasting = (sp_arena){0};
    *out = specializer;
}

static void specialize(sp_work *work, const gcnspv_specializer *specializer,
                       const gcnspv_specialize_info *given, gcnspv_spirv **out)
{
    gcnspv_specialize_info info = {0};
    require(work, specializer && out,
            "the specializer and the place for the SPIR-V must not be NULL");
    if (given)
        read_info(work, given, &info, sizeof info);
    require(work, !(info.flags & ~(uint32_t)KNOWN_FLAGS),
            "the info has flags that this version lacks");
    require(work, info.values || !info.value_count, "the info has a value_count and no values");
    work->allocator = specializer->allocator;

    sp_job job = {.work = work, .module = specializer->module, .flags = info.flags};
    sp_freeze(&job, info.values, info.value_count);
    sp_liveness liveness = simplify(&job);
    sp_words words = sp_write(&job, &liveness);

    size_t size = (size_t)words.count * sizeof(uint32_t);
    variant *result = sp_allocate_apart(work, sizeof *result + (uint64_t)size);
    result->public = (gcnspv_spirv){memcpy(result->words, words.items, size), words.count};
    result->allocator = work->allocator;
    *out = &result->public;
}

static void start(sp_work *work, gcnspv_specializer_error *error)
{
    work->allocator = (sp_allocator){allocate_with_malloc, release_with_free, NULL};
    work->lasting = work->scratch = (sp_arena){0};
    work->code = &work->scratch;
    work->status = GCNSPV_OK;
    work->error = error;
    if (error) {
        error->word = GCNSPV_NO_OFFSET;
        error->text[0] = '\0';
    }
}

static gcnspv_status finish(sp_work *work)
{
    sp_release(&work->allocator, &work->scratch);
    sp_release(&work->allocator, &work->lasting);
    return work->status;
}

/* The work is the caller's, since what a function that calls setjmp changes in its own variables is
 * lost with the jump. */
static void try_to_create(sp_work *work, const gcnspv_specializer_info *info,
                          gcnspv_specializer **out)
{
    if (!setjmp(work->escape))
        create(work, info, out);
}

static void try_to_specialize(sp_work *work, const gcnspv_specializer *specializer,
                              const gcnspv_specialize_info *info, gcnspv_spirv **out)
{
    if (!setjmp(work->escape))
        specialize(work, specializer, info, out);
}

gcnspv_status gcnspv_specializer_create(const gcnspv_specializer_info *info,
                                        gcnspv_specializer **specializer,
                                        gcnspv_specializer_error *error)
{
    sp_work work;
    start(&work, error);
    if (specializer)
        *specializer = NULL;
    try_to_create(&work, info, specializer);
    return finish(&work);
}

void gcnspv_specializer_destroy(gcnspv_specializer *specializer)
{
    if (specializer) {
        sp_allocator allocator = specializer->allocator;
        sp_arena memory = specializer->memory;
        sp_release(&allocator, &memory);
    }
}

const gcnspv_constant *gcnspv_specializer_constant(const gcnspv_specializer *specializer,
                                                   uint32_t index)
{
    return specializer && index < specializer->module.spec_constants.count
               ? &specializer->module.spec_constants.items[index].public
               : NULL;
}

gcnspv_status gcnspv_specialize(const gcnspv_specializer *specializer,
                                const gcnspv_specialize_info *info, gcnspv_spirv **spirv,
                                gcnspv_specializer_error *error)
{
    sp_work work;
    start(&work, error);
    if (spirv)
        *spirv = NULL;
    try_to_specialize(&work, specializer, info, spirv);
    return finish(&work);
}

void gcnspv_spirv_destroy(gcnspv_spirv *spirv)
{
    variant *result = (variant *)spirv;
    if (result)
        result->allocator.release(result->allocator.user, result);
}
