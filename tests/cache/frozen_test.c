/* gcnspv_freeze and gcnspv_thaw. `cache_frozen N` forges N programs for each sample. */
#include "tests/cache/samples.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#define mmap(at, size, ...) VirtualAlloc(at, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)
#define mprotect(pages, size, ...) !VirtualProtect(pages, size, PAGE_READONLY, &(DWORD){0})
#define munmap(pages, size) VirtualFree(pages, 0, MEM_RELEASE)
#else
#include <sys/mman.h>
#endif

static unsigned long forgeries = 400;

/* Whatever the library leaves unwritten then differs between two contexts. */
static void *allocate_dirty(void *filler, size_t size)
{
    void *memory = malloc(size);
    return memory ? memset(memory, *(const char *)filler, size) : NULL;
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static gcnspv_context *dirty_context(const char *filler, const char *skipped)
{
    gcnspv_context *context = NULL;
    const gcnspv_context_info info = {sizeof info, .allocate = allocate_dirty, .release = release,
                                      .allocator_user = (void *)filler, .skip_passes = skipped};
    assert_int_equal(gcnspv_context_create(&info, &context), GCNSPV_OK);
    return context;
}

static blob freeze(gcnspv_context *context, const gcnspv_program *program)
{
    blob b = {0};
    assert_ok(context, gcnspv_freeze(context, program, NULL, &b.size));
    b.bytes = malloc(b.size);
    assert_ok(context, gcnspv_freeze(context, program, b.bytes, &b.size));
    return b;
}

static blob lift_and_freeze(gcnspv_context *context, const gcnspv_lift_info *info)
{
    gcnspv_program *program = NULL;
    assert_ok(context, gcnspv_lift(context, info, &program));
    blob b = freeze(context, program);
    gcnspv_program_destroy(program);
    return b;
}

/* The memory is gone before the program is used. */
static gcnspv_program *thaw_read_only(gcnspv_context *context, blob b, size_t misalignment,
                                      bool *lifted_again)
{
    size_t size = b.size + misalignment;
    uint8_t *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    gcnspv_program *program = NULL;
    memcpy(pages + misalignment, b.bytes, b.size);
    assert_int_equal(mprotect(pages, size, PROT_READ), 0);
    assert_ok(context, gcnspv_thaw(context, pages + misalignment, b.size, &program, lifted_again));
    munmap(pages, size);
    return program;
}

/* Resolves each stage as the sample does, which may be not at all. NULL after a failure. */
static gcnspv_result *emit_programs(gcnspv_context *context, const sample *s,
                                    gcnspv_program *const *programs)
{
    uint32_t count = s->request.info.stage_count;
    gcnspv_state *states[CASE_MAX_STAGES] = {0};
    gcnspv_emit_stage stages[CASE_MAX_STAGES];
    const gcnspv_emit_stage *pointers[CASE_MAX_STAGES];
    for (uint32_t i = 0; i < count; i++) {
        if (s->request.stages[i].resolve) {
            assert_int_equal(gcnspv_state_create(programs[i], &states[i]), GCNSPV_OK);
            gcnspv_resolve(states[i], &s->request.resolves[i]);
        }
        stages[i] = (gcnspv_emit_stage){sizeof stages[i], programs[i], states[i], NULL};
        pointers[i] = &stages[i];
    }
    const gcnspv_emit_info info = {sizeof info, .stage_count = count, .stages = pointers};
    gcnspv_result *result = NULL;
    gcnspv_emit(context, &info, &result);
    for (uint32_t i = 0; i < count; i++)
        gcnspv_state_destroy(states[i]);
    return result;
}

static void assert_emit_alike(gcnspv_context *context, const sample *s,
                              gcnspv_program *const *lifted, gcnspv_program *const *thawed)
{
    gcnspv_result *expected = emit_programs(context, s, lifted);
    gcnspv_result *actual = emit_programs(context, s, thawed);
    if ((expected || actual) && !results_are_equal(expected, actual))
        fail_msg("%s: a thawed program gives other modules. Does lifted_record.c store all of it?",
                 s->name);
    assert_true(expected || !s->request.stages[0].resolve);
    gcnspv_result_destroy(expected);
    gcnspv_result_destroy(actual);
}

static void round_trip(sample *s)
{
    gcnspv_context *first = dirty_context("\x11", NULL), *second = dirty_context("\xee", NULL);
    gcnspv_program *lifted[CASE_MAX_STAGES] = {0}, *thawed[CASE_MAX_STAGES] = {0};
    for (uint32_t i = 0; i < s->guest.stage_count; i++) {
        bool lifted_again = true;
        assert_ok(first, gcnspv_lift(first, &s->request.lifts[i], &lifted[i]));
        blob frozen = freeze(first, lifted[i]);
        blob twin = lift_and_freeze(second, &s->request.lifts[i]);
        thawed[i] = thaw_read_only(second, frozen, strlen(s->name) % 8, &lifted_again);
        if (lifted_again)
            fail_msg("%s: the checks of recompiler/stored refuse what lift made of stage %u",
                     s->name, i);
        blob again = freeze(second, thawed[i]);
        if (!blobs_are_equal(frozen, twin) || !blobs_are_equal(frozen, again))
            fail_msg("%s: one program freezes to different bytes", s->name);
        free(frozen.bytes);
        free(twin.bytes);
        free(again.bytes);
    }
    assert_emit_alike(first, s, lifted, thawed);
    for (uint32_t i = 0; i < s->guest.stage_count; i++)
        s->request.stages[i].resolve = NULL;
    assert_emit_alike(first, s, lifted, thawed);
    for (uint32_t i = 0; i < s->guest.stage_count; i++) {
        gcnspv_program_destroy(lifted[i]);
        gcnspv_program_destroy(thawed[i]);
    }
    gcnspv_context_destroy(first);
    gcnspv_context_destroy(second);
}

static void every_case_thaws_to_the_same_modules(void **unused)
{
    (void)unused;
    for_each_sample(round_trip);
}

/* The context that thaws has none of the first one's options, and no guest memory. */
static void assert_lifts_again(const gcnspv_lift_info *info, const char *skipped)
{
    gcnspv_context *first = dirty_context("a", skipped), *second = dirty_context("b", NULL);
    blob frozen = lift_and_freeze(first, info), foreign = copy_blob(frozen);
    change_build(foreign);
    for (int is_foreign = 0; is_foreign < 2; is_foreign++) {
        bool lifted_again = false;
        gcnspv_program *program =
            thaw_read_only(second, is_foreign ? foreign : frozen, 0, &lifted_again);
        blob again = freeze(second, program);
        assert_int_equal(lifted_again, is_foreign);
        assert_true(blobs_are_equal(frozen, again));
        gcnspv_program_destroy(program);
        free(again.bytes);
    }
    free(frozen.bytes);
    free(foreign.bytes);
    gcnspv_context_destroy(first);
    gcnspv_context_destroy(second);
}

static void another_version_lifts_the_source_again(void **unused)
{
    (void)unused;
    sample *s = open_sample("asm_fetch_shader/gfx7");
    gcnspv_lift_info *vertex = &s->request.lifts[0];
    assert_lifts_again(vertex, NULL);
    assert_lifts_again(&s->request.lifts[1], "per-lane");
    vertex->read = NULL;
    vertex->vertex_inputs = (const gcnspv_vertex_input[]){{0, 4, 2}, {3, 8, 4}};
    vertex->vertex_input_count = 2;
    vertex->draw_index_sgpr = 3;
    assert_lifts_again(vertex, NULL);
    vertex->flags = GCNSPV_LIFT_ASSUME_REGISTERS;
    vertex->register_count = vertex->vertex_input_count = 0;
    assert_lifts_again(vertex, NULL);
    close_sample(s);
}

/* Its indices don't fit in 16 bits. */
static void a_huge_program_thaws(void **unused)
{
    enum { LENGTH = 70000, ADD_V1_V0_V1 = 0x4a020300, XOR_V0_V1_V0 = 0x3a000101 };
    static const uint32_t end[] = {0xe0700000, 0x80000100, 0xbf810000}; /* stores v1, and ends */
    static uint32_t code[LENGTH + COUNT(end)];
    (void)unused;
    sample *s = open_sample("collatz/gfx7-aco");
    for (uint32_t i = 0; i < LENGTH; i++)
        code[i] = i % 2 ? ADD_V1_V0_V1 : XOR_V0_V1_V0;
    code[0] = 0x7e020281; /* v_mov_b32 v1, 1 */
    memcpy(code + LENGTH, end, sizeof end);
    s->request.lifts[0].code = code;
    s->request.lifts[0].code_size = sizeof code;
    s->request.lifts[0].flags = GCNSPV_LIFT_ASSUME_REGISTERS;
    s->request.lifts[0].register_count = 0;
    gcnspv_context *context = dirty_context("a", NULL);
    blob frozen = lift_and_freeze(context, s->request.lifts);
    /* Each has its code and a value, and those past 16 bits have extra words. */
    assert_true(frozen.size > 12 * (size_t)LENGTH + 16 * (size_t)(LENGTH - UINT16_MAX - 2));
    round_trip(s);
    free(frozen.bytes);
    gcnspv_context_destroy(context);
    close_sample(s);
}

static void assert_thaws_whole_or_not_at_all(gcnspv_context *context, blob damaged, blob frozen,
                                             bool has_source)
{
    gcnspv_program *program = NULL;
    bool lifted_again = false;
    gcnspv_status status =
        gcnspv_thaw(context, damaged.bytes, damaged.size, &program, &lifted_again);
    assert_int_equal(status, has_source ? GCNSPV_OK : GCNSPV_ERROR_DAMAGED);
    assert_int_equal(lifted_again, has_source);
    assert_int_equal(program != NULL, has_source);
    if (!program)
        return;
    blob again = freeze(context, program);
    assert_true(blobs_are_equal(frozen, again));
    free(again.bytes);
    gcnspv_program_destroy(program);
}

static void every_flip_and_cut_is_noticed(void **unused)
{
    (void)unused;
    sample *s = open_sample("collatz/gfx7-aco");
    gcnspv_context *context = dirty_context("a", NULL);
    blob frozen = lift_and_freeze(context, s->request.lifts), flipped = copy_blob(frozen);
    for (size_t at = 0; at < frozen.size; at++) {
        bool has_source = at >= record_size(frozen.bytes);
        blob cut = copy_blob((blob){frozen.bytes, at});
        assert_thaws_whole_or_not_at_all(context, cut, frozen, has_source);
        free(cut.bytes);
        flipped.bytes[at] ^= (uint8_t)(1u << at % 8);
        assert_thaws_whole_or_not_at_all(context, flipped, frozen, has_source);
        flipped.bytes[at] = frozen.bytes[at];
    }
    free(frozen.bytes);
    free(flipped.bytes);
    gcnspv_context_destroy(context);
    close_sample(s);
}

static void forge(blob b, uint64_t *seed)
{
    uint8_t *lifted = b.bytes + record_size(b.bytes);
    size_t start = 2 * (size_t)HEADER_SIZE;
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    uint8_t *byte = lifted + start + (*seed >> 32) % (record_size(lifted) - start);
    uint8_t choice = (uint8_t)(*seed >> 24), change = (uint8_t)(*seed >> 16);
    const int changed[] = {change, *byte ^ 1 << change % 8, *byte + change % 5 - 2};
    *byte = (uint8_t)changed[choice % COUNT(changed)];
    seal_record(lifted);
}

/* With a right checksum, only thaw's checks stand between the bytes and the compiler. */
static void forged_programs_are_safe_to_use(void **unused)
{
    static const char *const names[] = {"collatz/gfx7-aco",           "wave_scan/gfx10.3-llvm",
                                        "textured_quad/gfx7-aco",     "asm_resource_table/gfx7",
                                        "storage_images/gfx10.1-aco", "asm_fetch_shader/gfx10.3",
                                        "lds_reduce/gfx7-llvm",       "asm_movrel/gfx7"};
    (void)unused;
    gcnspv_context *context = dirty_context("a", NULL);
    unsigned long refused = 0, accepted = 0;
    for (size_t n = 0; n < COUNT(names); n++) {
        sample *s = open_sample(names[n]);
        uint32_t count = s->guest.stage_count;
        blob frozen[CASE_MAX_STAGES] = {0};
        for (uint32_t i = 0; i < count; i++)
            frozen[i] = lift_and_freeze(context, &s->request.lifts[i]);
        for (uint64_t round = 0, seed = n; round < forgeries; round++) {
            gcnspv_program *programs[CASE_MAX_STAGES] = {0};
            for (uint32_t i = 0; i < count; i++) {
                bool lifted_again = false;
                blob b = copy_blob(frozen[i]);
                if (i == round % count)
                    forge(b, &seed);
                assert_ok(context,
                          gcnspv_thaw(context, b.bytes, b.size, &programs[i], &lifted_again));
                refused += lifted_again;
                accepted += !lifted_again && i == round % count;
                free(b.bytes);
            }
            gcnspv_result_destroy(emit_programs(context, s, programs));
            for (uint32_t i = 0; i < count; i++)
                gcnspv_program_destroy(programs[i]);
        }
        for (uint32_t i = 0; i < count; i++)
            free(frozen[i].bytes);
        close_sample(s);
    }
    assert_true(refused > forgeries && accepted > forgeries / 4);
    gcnspv_context_destroy(context);
}

enum { PART_CAVEATS = 2, PART_DRAW = 3 };

/* Where a part of the lifted record has its size, which its bytes follow. */
static size_t find_lifted_part(blob b, unsigned index)
{
    size_t at = record_size(b.bytes) + HEADER_SIZE;
    for (uint64_t size = 0; index--; at += sizeof size + (size_t)(size + 7) / 8 * 8)
        memcpy(&size, b.bytes + at, sizeof size);
    return at;
}

static blob with_caveats(blob frozen, size_t count)
{
    enum { SIZE_OFFSET = 8 };
    /* A part with its kind and offset, and an empty one for its text. */
    const uint64_t caveat[] = {8, GCNSPV_CAVEAT_FLOAT, 0}, size = count * sizeof caveat;
    size_t rest = find_lifted_part(frozen, PART_CAVEATS + 1), start = record_size(frozen.bytes);
    blob b = copy_blob((blob){frozen.bytes, find_lifted_part(frozen, PART_CAVEATS)});
    assert_true(append_to_blob(&b, &size, sizeof size));
    for (size_t i = 0; i < count; i++)
        assert_true(append_to_blob(&b, caveat, sizeof caveat));
    assert_true(append_to_blob(&b, frozen.bytes + rest, frozen.size - rest));
    memcpy(b.bytes + start + SIZE_OFFSET, &(uint32_t){(uint32_t)(b.size - start - HEADER_SIZE)}, 4);
    return b;
}

static blob with_export(blob frozen, size_t target, uint8_t words)
{
    blob b = copy_blob(frozen);
    b.bytes[find_lifted_part(b, PART_DRAW) + sizeof(uint64_t) + target] = words;
    return b;
}

/* Seals and frees it. */
static bool is_lifted_again(gcnspv_context *context, blob forged)
{
    bool lifted_again = false;
    seal_record(forged.bytes + record_size(forged.bytes));
    gcnspv_program_destroy(thaw_read_only(context, forged, 0, &lifted_again));
    free(forged.bytes);
    return lifted_again;
}

/* A route adds a caveat to a stage's five places, and an export has four words. */
static void what_would_overrun_an_array_of_emit_is_not_thawed(void **unused)
{
    (void)unused;
    sample *s = open_sample("../geometry/cases/gs_point_sprites/gfx10.1-aco");
    gcnspv_context *context = dirty_context("a", NULL);
    blob frozen = lift_and_freeze(context, s->request.lifts);
    assert_false(is_lifted_again(context, with_caveats(frozen, 4)));
    assert_true(is_lifted_again(context, with_caveats(frozen, 5)));
    for (size_t target = 0; target < 64; target += 9) {
        assert_false(is_lifted_again(context, with_export(frozen, target, 0xf)));
        assert_true(
            is_lifted_again(context, with_export(frozen, target, (uint8_t)(0x10 << target % 4))));
    }
    free(frozen.bytes);
    gcnspv_context_destroy(context);
    close_sample(s);
}

static void wrong_calls_are_refused(void **unused)
{
    (void)unused;
    sample *s = open_sample("collatz/gfx7-aco");
    gcnspv_context *context = dirty_context("a", NULL);
    gcnspv_program *program = NULL, *none = NULL;
    char small[16] = {0};
    size_t size = sizeof small;
    assert_ok(context, gcnspv_lift(context, s->request.lifts, &program));
    assert_int_equal(gcnspv_freeze(context, program, small, &size), GCNSPV_ERROR_ARGUMENT);
    assert_true(size > sizeof small && !small[0]);
    assert_int_equal(gcnspv_freeze(context, NULL, NULL, &size), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_freeze(context, program, NULL, NULL), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_thaw(context, NULL, 1, &none, NULL), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_thaw(context, small, sizeof small, &none, NULL), GCNSPV_ERROR_DAMAGED);
    assert_string_equal(gcnspv_context_error(context), "the bytes are no frozen program");

    blob newer = freeze(context, program);
    newer.bytes[FORMAT_OFFSET]++;
    seal_record(newer.bytes);
    assert_int_equal(gcnspv_thaw(context, newer.bytes, newer.size, &none, NULL),
                     GCNSPV_ERROR_UNSUPPORTED);
    assert_null(none);
    free(newer.bytes);
    gcnspv_program_destroy(program);
    gcnspv_context_destroy(context);
    close_sample(s);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        forgeries = strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_thaws_to_the_same_modules),
        cmocka_unit_test(another_version_lifts_the_source_again),
        cmocka_unit_test(a_huge_program_thaws),
        cmocka_unit_test(every_flip_and_cut_is_noticed),
        cmocka_unit_test(forged_programs_are_safe_to_use),
        cmocka_unit_test(what_would_overrun_an_array_of_emit_is_not_thawed),
        cmocka_unit_test(wrong_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
