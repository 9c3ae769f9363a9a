/* Threads that share programs and a cache. It is built with ThreadSanitizer, which sees the code of
 * the cache. That no other code writes to a program, the second test shows by making it read-only.
 * With the argument `race` the threads also share a state, which the sanitizer must report. */
#include "tests/cache/samples.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

enum { THREADS = 4, ROUNDS = 6, PAGE = 4096 };

static const char *const names[] = {"collatz/gfx7-aco",        "textured_quad/gfx10.1-aco",
                                    "asm_fetch_shader/gfx7",   "wave_scan/gfx10.3-llvm",
                                    "asm_resource_table/gfx7", "storage_images/gfx7-aco"};
enum { SAMPLES = COUNT(names) };

static sample *samples[SAMPLES];
static gcnspv_result *fresh[SAMPLES];
static pthread_barrier_t start;
static bool races;

typedef struct worker {
    pthread_t thread;
    unsigned index;
    session session;
    gcnspv_state *shared_state;
    gcnspv_entry *entries[SAMPLES];
    void *handles[SAMPLES];
    unsigned failures;
} worker;

static bool discard(void *user, const void *bytes, size_t size)
{
    (void)user, (void)bytes, (void)size;
    return true;
}

/* The first sample's module is patched with its own words, and the patch taken back. */
static gcnspv_status disturb(const worker *w, unsigned step)
{
    const session *s = &w->session;
    const gcnspv_module *module = gcnspv_result_module(fresh[0], 0);
    gcnspv_replacement patch = {sizeof patch,
                                .module_hash = gcnspv_hash(module->words, 4 * module->word_count)};
    if (step < SAMPLES / 2) {
        patch.words = module->words;
        patch.word_count = module->word_count;
    }
    switch (w->index) {
    case 0: return gcnspv_cache_save(s->context, s->cache, "game.cache");
    case 1: return gcnspv_cache_load(s->context, s->cache, "game.cache", 0, NULL);
    case 2: return gcnspv_cache_replace(s->context, s->cache, &patch);
    default: return gcnspv_cache_write(s->context, s->cache, discard, NULL);
    }
}

static void *work(void *argument)
{
    worker *w = argument;
    session *s = &w->session;
    const gcnspv_target_info target = {.struct_size = sizeof target};
    w->failures += gcnspv_context_create(NULL, &s->context) != GCNSPV_OK;
    pthread_barrier_wait(&start);
    if (w->shared_state)
        gcnspv_resolve(w->shared_state, samples[0]->request.resolves);
    w->failures += gcnspv_cache_target(s->context, s->cache, &target, &s->target) != GCNSPV_OK;
    for (unsigned step = 0; step < SAMPLES; step++) {
        unsigned i = w->index % 2 ? step : SAMPLES - 1 - step;
        gcnspv_attachment *attachment = NULL;
        w->failures += try_to_draw(s, samples[i], &w->entries[i]) != GCNSPV_OK;
        w->failures += i && !results_are_equal(gcnspv_entry_result(w->entries[i]), fresh[i]);
        w->failures += gcnspv_entry_attach(w->entries[i], w, 0, &attachment) != GCNSPV_OK;
        w->handles[i] = gcnspv_attachment_set_handle(attachment, w);
        w->failures += disturb(w, step) != GCNSPV_OK;
    }
    gcnspv_context_destroy(s->context);
    return NULL;
}

static void threads_agree_on_every_entry(void **unused)
{
    (void)unused;
    for (int round = 0; round < ROUNDS; round++) {
        session owner;
        worker workers[THREADS];
        bound_stages shared = {0};
        open_session(&owner);
        if (races)
            assert_ok(owner.context, bind_stages(&owner, samples[0], &shared));
        if (round % 2)
            assert_int_equal(remove("game.cache"), 0);
        for (unsigned t = 0; t < THREADS; t++) {
            workers[t] = (worker){
                .index = t, .session.cache = owner.cache, .shared_state = shared.states[0]};
            assert_int_equal(pthread_create(&workers[t].thread, NULL, work, &workers[t]), 0);
        }
        for (unsigned t = 0; t < THREADS; t++)
            pthread_join(workers[t].thread, NULL);
        for (unsigned t = 0; t < THREADS; t++) {
            assert_int_equal(workers[t].failures, 0);
            assert_memory_equal(workers[t].entries, workers[0].entries, sizeof workers[0].entries);
            assert_memory_equal(workers[t].handles, workers[0].handles, sizeof workers[0].handles);
        }
        assert_int_equal(count_entries(owner.cache), SAMPLES);
        assert_true(results_are_equal(gcnspv_entry_result(workers[0].entries[0]), fresh[0]));
        unbind_stages(&shared);
        close_session(&owner);
    }
}

/* The size is kept in a page before the block. */
static void *allocate_pages(void *user, size_t size)
{
    (void)user;
    size_t *pages =
        mmap(NULL, size + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *pages = size;
    return (char *)pages + PAGE;
}

static size_t *size_of(const void *memory)
{
    return (size_t *)((const char *)memory - PAGE);
}

static void release_pages(void *user, void *memory)
{
    (void)user;
    munmap(size_of(memory), *size_of(memory) + PAGE);
}

static session paged;

static void draw_read_only(sample *s)
{
    bound_stages bound;
    assert_ok(paged.context, bind_stages(&paged, s, &bound));
    for (uint32_t i = 0; i < bound.count; i++) {
        const gcnspv_program *program = bound.stages[i].program;
        assert_int_equal(mprotect((void *)program, *size_of(program), PROT_READ), 0);
    }
    unbind_stages(&bound);
    assert_non_null(gcnspv_entry_result(draw(&paged, s)));
}

static void nothing_writes_to_a_program(void **unused)
{
    (void)unused;
    const gcnspv_context_info info = {sizeof info, .allocate = allocate_pages,
                                      .release = release_pages};
    const gcnspv_target_info target = {.struct_size = sizeof target};
    assert_int_equal(gcnspv_context_create(&info, &paged.context), GCNSPV_OK);
    assert_ok(paged.context, gcnspv_cache_create(paged.context, &paged.cache));
    assert_ok(paged.context,
              gcnspv_cache_target(paged.context, paged.cache, &target, &paged.target));
    for_each_sample(draw_read_only);
    assert_ok(paged.context, gcnspv_cache_write(paged.context, paged.cache, discard, NULL));
    close_session(&paged);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(threads_agree_on_every_entry),
        cmocka_unit_test(nothing_writes_to_a_program),
    };
    races = argc > 1 && !strcmp(argv[1], "race");
    if (races)
        cmocka_set_test_filter("threads_*");
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] = open_sample(names[i]);
        fresh[i] = recompile_sample(samples[i]);
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (int i = 0; i < SAMPLES; i++) {
        close_sample(samples[i]);
        gcnspv_result_destroy(fresh[i]);
    }
    return failures;
}
