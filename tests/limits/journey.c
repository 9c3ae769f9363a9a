#include "tests/limits/journey.h"

#include <gcnspv/capture.h>
#include <gcnspv/vm.h>

#define THEN(status, call) ((status) = (status) == GCNSPV_OK ? (call) : (status))

static bool digest(void *user, const void *bytes, size_t size)
{
    journey *j = user;
    j->digest = j->digest * 31 + gcnspv_hash(bytes, size);
    return true;
}

static void digest_state(journey *j, const gcnspv_state *state)
{
    const gcnspv_resource *r = NULL;
    for (uint32_t i = 0; state && (r = gcnspv_state_resource(state, i)); i++)
        digest(j, r->descriptor, sizeof *r->descriptor * r->descriptor_words);
}

static void digest_result(journey *j, const gcnspv_result *result)
{
    const gcnspv_module *module = NULL;
    for (uint32_t i = 0; result && (module = gcnspv_result_module(result, i)); i++) {
        digest(j, module->words, module->word_count * sizeof *module->words);
        digest_state(j, gcnspv_result_state(result, i));
    }
}

static gcnspv_status recompile(journey *j)
{
    gcnspv_result *result = NULL;
    gcnspv_status status = gcnspv_recompile(j->context, &j->drawn->request.info, &result);
    digest_result(j, result);
    gcnspv_result_destroy(result);
    return status;
}

static gcnspv_status freeze_and_thaw(journey *j, gcnspv_program **program)
{
    size_t size = 0;
    gcnspv_status status = gcnspv_freeze(j->context, *program, NULL, &size);
    void *bytes = malloc(size + 1);
    THEN(status, gcnspv_freeze(j->context, *program, bytes, &size));
    gcnspv_program_destroy(*program);
    *program = NULL;
    THEN(status, gcnspv_thaw(j->context, bytes, size, program, NULL));
    free(bytes);
    return status;
}

static gcnspv_status emit_thawed(journey *j)
{
    const case_request *request = &j->drawn->request;
    gcnspv_program *programs[CASE_MAX_STAGES] = {NULL};
    gcnspv_state *states[CASE_MAX_STAGES] = {NULL};
    gcnspv_emit_stage stages[CASE_MAX_STAGES];
    const gcnspv_emit_stage *pointers[CASE_MAX_STAGES];
    gcnspv_result *result = NULL;
    gcnspv_status status = GCNSPV_OK;
    for (uint32_t i = 0; i < request->info.stage_count; i++) {
        THEN(status, gcnspv_lift(j->context, &request->lifts[i], &programs[i]));
        THEN(status, freeze_and_thaw(j, &programs[i]));
        THEN(status, gcnspv_state_create(programs[i], &states[i]));
        THEN(status, gcnspv_resolve(states[i], &request->resolves[i]));
        digest_state(j, states[i]);
        stages[i] = (gcnspv_emit_stage){sizeof stages[i], programs[i], states[i], NULL};
        pointers[i] = &stages[i];
    }
    const gcnspv_emit_info info = {sizeof info, request->info.stage_count, pointers, NULL, 0};
    THEN(status, gcnspv_emit(j->context, &info, &result));
    digest_result(j, result);
    gcnspv_result_destroy(result);
    for (uint32_t i = 0; i < request->info.stage_count; i++) {
        gcnspv_state_destroy(states[i]);
        gcnspv_program_destroy(programs[i]);
    }
    return status;
}

static gcnspv_status open_cache(const journey *j, session *s)
{
    const gcnspv_target_info target = {.struct_size = sizeof target};
    *s = (session){.context = j->context};
    gcnspv_status status = gcnspv_cache_create(j->context, &s->cache);
    return THEN(status, gcnspv_cache_target(j->context, s->cache, &target, &s->target));
}

static gcnspv_status patch(journey *j, gcnspv_cache *cache, gcnspv_entry *entry)
{
    const gcnspv_module *module = gcnspv_result_module(gcnspv_entry_result(entry), 0);
    const gcnspv_replacement same = {
        .struct_size = sizeof same,
        .module_hash = gcnspv_hash(module->words, module->word_count * sizeof *module->words),
        .words = module->words,
        .word_count = module->word_count};
    return gcnspv_cache_replace(j->context, cache, &same);
}

static gcnspv_status fill_cache(journey *j, blob *saved)
{
    const gcnspv_target_info relaxed = {.struct_size = sizeof relaxed,
                                        .flags = GCNSPV_EMIT_RELAXED_FLOATS};
    const gcnspv_target *other = NULL;
    gcnspv_entry *entry = NULL, *twin = NULL;
    gcnspv_attachment *attachment = NULL;
    session s;
    gcnspv_status status = open_cache(j, &s);
    THEN(status, try_to_draw(&s, j->drawn, &entry));
    THEN(status, gcnspv_entry_attach(entry, "blend", 5, &attachment));
    THEN(status, gcnspv_cache_target(j->context, s.cache, &relaxed, &other));
    THEN(status, gcnspv_entry_retarget(j->context, entry, other, &twin));
    THEN(status, patch(j, s.cache, entry));
    THEN(status, gcnspv_cache_write(j->context, s.cache, append_to_blob, saved));
    gcnspv_cache_destroy(s.cache);
    return status;
}

static gcnspv_status use_cache(journey *j)
{
    blob saved = {0};
    session s = {0};
    gcnspv_status status = fill_cache(j, &saved);
    THEN(status, open_cache(j, &s));
    THEN(status, gcnspv_cache_read(j->context, s.cache, saved.bytes, saved.size, 0, NULL));
    for (gcnspv_entry *e = NULL; status == GCNSPV_OK && (e = gcnspv_cache_next_entry(s.cache, e));)
        digest_result(j, gcnspv_entry_result(e));
    THEN(status, gcnspv_cache_write(j->context, s.cache, digest, j));
    gcnspv_cache_destroy(s.cache);
    free(saved.bytes);
    return status;
}

static gcnspv_status capture(journey *j)
{
    return gcnspv_capture_write(j->context, &j->drawn->request.info, digest, j);
}

enum { PAGE_SIZE = 256 };

/* All of guest memory is one page, so that the case stays as it is. */
static void *map_page(void *page, uint64_t address, uint32_t access, gcnspv_range *range)
{
    (void)access;
    *range = (gcnspv_range){address - address % PAGE_SIZE, PAGE_SIZE};
    return page;
}

static gcnspv_status run_kernel(journey *j, const gcnspv_state *state, const gcnspv_kernel *kernel)
{
    uint64_t page[PAGE_SIZE / 8] = {0};
    const gcnspv_run_info run = {.struct_size = sizeof run,
                                 .state = state,
                                 .map = map_page,
                                 .map_user = page,
                                 .gds = calloc(1, GCNSPV_GDS_SIZE),
                                 .group_counts = {1, 1, 1},
                                 .loop_limit = 1000};
    gcnspv_vm *vm = NULL;
    gcnspv_status status = gcnspv_vm_create(kernel, &vm);
    THEN(status, gcnspv_vm_run(vm, &run));
    digest(j, page, sizeof page);
    gcnspv_vm_destroy(vm);
    free(run.gds);
    /* On this memory a loop may never end. */
    return status == GCNSPV_ERROR_LIMIT ? GCNSPV_OK : status;
}

static gcnspv_status run_on_vm(journey *j)
{
    const case_request *request = &j->drawn->request;
    gcnspv_program *program = NULL;
    gcnspv_state *state = NULL;
    gcnspv_kernel *kernel = NULL;
    if (case_is_draw(&j->drawn->guest))
        return GCNSPV_OK;
    gcnspv_status status = gcnspv_lift(j->context, &request->lifts[0], &program);
    THEN(status, gcnspv_state_create(program, &state));
    THEN(status, gcnspv_resolve(state, &request->resolves[0]));
    digest_state(j, state);
    const gcnspv_kernel_info info = {.struct_size = sizeof info, .state = state};
    THEN(status, gcnspv_kernel_compile(j->context, &info, &kernel));
    THEN(status, run_kernel(j, state, kernel));
    gcnspv_kernel_destroy(kernel);
    gcnspv_state_destroy(state);
    gcnspv_program_destroy(program);
    /* The VM has no images. */
    return status == GCNSPV_ERROR_UNSUPPORTED ? GCNSPV_OK : status;
}

const leg legs[] = {
    {"recompile", recompile}, {"thaw and emit", emit_thawed},
    {"cache", use_cache},     {"capture", capture},
    {"VM", run_on_vm},        {NULL, NULL},
};
