/* Memory instructions on Vulkan against the reference interpreter, with random descriptors.
 *
 *   memory_differential gfx7|gfx10 [ROUNDS [GLOB]] */
#include "tests/memory/trial.h"
#include "tests/opcodes/ledger.h"
#include "tests/vulkan/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { SPAN = 320, VIEWS_IN_A_SHADER = 8, VIEW_SPACING = 2048, NUMBER_FLOAT = 7 };

static gcnspv_isa isa;
static unsigned long rounds = 1;
static vulkan_engine *capable;
static vulkan_engine *basic; /* checks its own ranges, and stores bytes with atomics */
static const gcnspv_layout with_arrays = {sizeof with_arrays, .push_constant_size = 128,
                                          .table_capacity = 4};

static bool is_gfx7(void)
{
    return isa == GCNSPV_ISA_GFX7;
}

static uint32_t count_bindings(const vulkan_engine *engine, gcnspv_binding_kind kind)
{
    uint32_t count = 0;
    const gcnspv_binding *binding;
    for (uint32_t i = 0; (binding = gcnspv_module_binding(vulkan_engine_module(engine), i)); i++)
        count += binding->kind == kind;
    return count;
}

/* `kind` walks through the ways of addressing, so that a few trials meet them all. */
static buffer_view random_view(uint32_t kind)
{
    uint32_t stride = kind % 3 ? PICK(4, 8, 16, 20, 32) : 0;
    uint64_t address = SUBJECT_ADDRESS + 0x7f00 + PICK(0, 0, 0, 4, 16, 40, 1, 2);
    uint32_t records = stride ? PICK(1, 8, 23, 40) : PICK(256, 256, 200, 202, UINT32_MAX);
    buffer_view view = plain_view(isa, address, stride, records);
    view.check = kind < 6 ? view.check : kind % 4;
    view.swizzles = kind % 5 == 4;
    view.adds_lane = kind % 7 == 5;
    view.index_stride = random_word() % 4;
    view.element_size = 1 + random_word() % 3;
    view.records = kind % 23 == 11 ? 0 : view.records;
    view.format = kind % 19 == 10 ? 0 : view.format;
    return view;
}

static void begin_buffer_trial(trial *t, const char *route, const char *body, uint32_t kind)
{
    bool is_alone = strcmp(body, "stores") == 0;
    begin_trial(t, isa, route, body, is_alone ? 1 : 2, SPAN);
    if (is_alone)
        run_alone(t);
    for (uint32_t entry = 0; entry < 2; entry++) {
        buffer_view view = random_view(kind + entry);
        set_view(t, entry, &view);
    }
    t->stage->user_data[SCALAR_OFFSET_SGPR] = PICK(0, 4, 16, 40, 188, 0xfffffff8);
}

static const char *const bodies[] = {"loads", "indexed_loads", "mixed_loads", "stores"};

static void test_known_descriptors(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 48 * rounds; i++) {
        trial t;
        begin_buffer_trial(&t, "given", bodies[i % COUNT(bodies)], i / COUNT(bodies));
        finish_trial(&t, random_word() % 3 ? capable : basic);
    }
}

/* Each is rare among random V#s: scalar loads from an unaligned base that has a stride, and a raw
 * buffer whose index makes an offset wrap between two words. */
static void test_rare_descriptors(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 2; i++) {
        trial t;
        buffer_view view = plain_view(isa, SUBJECT_ADDRESS + (i ? 4 : 1), 8, 40);
        view.format = i ? view.format : 0;
        view.check = 3;
        begin_trial(&t, isa, "given", i ? "indexed_loads" : "mixed_loads", 1, SPAN);
        set_view(&t, 0, &view);
        t.inputs[0][0] = UINT32_MAX;
        t.stage->user_data[SCALAR_OFFSET_SGPR] = 100;
        finish_trial(&t, capable);
    }
}

static void test_generic_modules(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 12 * rounds; i++) {
        trial t;
        begin_buffer_trial(&t, "given", bodies[i % COUNT(bodies)], i);
        t.options.generic = true;
        finish_trial(&t, capable);
    }
}

static void test_chosen_descriptors_are_ordinary_bindings(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 8 * rounds; i++) {
        trial t;
        begin_buffer_trial(&t, i / 4 % 2 ? "swapped" : "selected", bodies[i % COUNT(bodies)], i);
        finish_trial(&t, capable);
        assert_int_equal(count_bindings(capable, GCNSPV_BINDING_PAGE_TABLE), 0);
    }
}

static void test_tables_are_arrays_where_the_host_allows(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 8 * rounds; i++) {
        trial t;
        begin_buffer_trial(&t, "indexed", bodies[i % COUNT(bodies)], i);
        t.options.layout = &with_arrays;
        finish_trial(&t, capable);
        assert_int_equal(count_bindings(capable, GCNSPV_BINDING_BUFFER_ARRAY), 1);
        assert_int_equal(count_bindings(capable, GCNSPV_BINDING_PAGE_TABLE), 0);
    }
    trial t;
    begin_buffer_trial(&t, "indexed", "loads", 0);
    t.options.layout = &with_arrays;
    finish_trial(&t, basic);
    assert_int_equal(count_bindings(basic, GCNSPV_BINDING_PAGE_TABLE), 1);
}

/* One module meets every kind of V#, a workgroup for each. */
static void test_descriptors_that_only_the_gpu_knows(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 3 * rounds; i++) {
        trial t;
        begin_trial(&t, isa, i % 3 ? "indexed" : "indexed_by_data", bodies[i % 3], MAX_VIEWS, SPAN);
        for (uint32_t entry = 0; entry < MAX_VIEWS; entry++) {
            buffer_view view = random_view(entry);
            set_view(&t, entry, &view);
        }
        t.stage->user_data[SCALAR_OFFSET_SGPR] = PICK(0, 4, 40);
        finish_trial(&t, capable);
        begin_buffer_trial(&t, "edited", "stores", 2 * i);
        finish_trial(&t, capable);
        assert_int_equal(count_bindings(capable, GCNSPV_BINDING_PAGE_TABLE), 1);
    }
}

static void begin_plain_trial(trial *t, const char *route, const char *body, uint32_t groups)
{
    buffer_view view = plain_view(isa, SUBJECT_ADDRESS + 0x7f80, 0, 256);
    begin_trial(t, isa, route, body, groups, SPAN);
    set_view(t, 0, &view);
}

static void test_atomics(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 2; i++) {
        trial t;
        begin_plain_trial(&t, i ? "edited" : "given", "atomics", 1);
        run_alone(&t);
        finish_trial(&t, capable);
    }
}

static void test_narrow_accesses(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < (is_gfx7() ? 2 : 4); i++) {
        trial t;
        begin_plain_trial(&t, "given", i < 2 ? "byte_stores" : "halves", 1);
        finish_trial(&t, i % 2 ? capable : basic);
    }
}

static void test_pointers(void **state)
{
    (void)state;
    trial t;
    begin_plain_trial(&t, "given", "based", 2);
    t.stage->user_data[SCALAR_OFFSET_SGPR] = 24;
    finish_trial(&t, capable);

    begin_plain_trial(&t, "given", "adrift", 1);
    run_alone(&t);
    finish_trial(&t, capable);
    assert_int_equal(t.report.unmapped_pages, 0);

    begin_plain_trial(&t, "given", "constants", 1);
    finish_trial(&t, capable);
    assert_int_equal(count_bindings(capable, GCNSPV_BINDING_PAGE_TABLE), 0);

    begin_plain_trial(&t, "given", "flat", 1);
    run_alone(&t);
    for (uint32_t i = 0; i < 64; i++)
        t.inputs[i][1] = i == 9 ? 0x12345678 : t.inputs[i][1] % SPAN & ~3u;
    finish_trial(&t, capable);
    assert_int_equal(t.report.unmapped_pages, 1);
    assert_int_equal(t.report.unmapped_address,
                     (SUBJECT_ADDRESS + 0x7f80 + 0x12345678) & ~0x3fffull);
}

/* The page after the subject is not mapped, and the one before its last is. */
static void test_words_that_cross_a_page(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 6; i++) {
        trial t;
        bool leaves_subject = i % 2;
        uint32_t boundary = SUBJECT_SIZE - (leaves_subject ? 0 : 0x4000);
        begin_plain_trial(&t, "given", "flat", 1);
        run_alone(&t);
        for (uint32_t n = 0; n < 64; n++)
            t.inputs[n][1] = boundary - 0x7f80 - 4 * (1 + i / 2);
        finish_trial(&t, capable);
        assert_int_equal(t.report.unmapped_pages, leaves_subject);
        if (leaves_subject)
            assert_int_equal(t.report.unmapped_address, SUBJECT_ADDRESS + SUBJECT_SIZE);
    }
}

/* ---- Formats ---- */

/* gfx7's V# can pair any layout with any number format, but only some pairs mean anything. */
static bool is_meaningful(uint32_t format, bool for_stores)
{
    static const uint32_t whole_words = 1 << 4 | 1 << 11 | 1 << 13 | 1 << 14;
    static const uint32_t small_floats = 1 << 2 | 1 << 5 | 1 << 6 | 1 << 7 | 1 << 12;
    uint32_t number = format % 8;
    if (!is_gfx7())
        return format <= 78;
    if (whole_words >> format / 8 & 1)
        return number == 4 || number == 5 || number == NUMBER_FLOAT;
    return number == NUMBER_FLOAT ? small_floats >> format / 8 & 1
                                  : format >= 7 && format < 121 && !(for_stores && number == 6);
}

static uint32_t next_format(uint32_t format, bool for_stores)
{
    do
        format = (format + 1) % 128;
    while (!is_meaningful(format, for_stores));
    return format;
}

static void set_formatted_view(trial *t, uint32_t entry, uint32_t format)
{
    buffer_view view =
        plain_view(isa, SUBJECT_ADDRESS + entry * VIEW_SPACING + PICK(0, 0, 4), 16, 60);
    view.format = format;
    view.selects = PICK(0xfac, 0xfac, 0xf2e, 0x977, 0x32c, 0xe2d);
    set_view(t, entry, &view);
}

/* Floats around each format's range, and no NaN, whose bits a host may change. */
static void fill_with_convertible_values(trial *t)
{
    for (uint32_t i = 0; i < SUBJECT_SIZE / 4; i++)
        t->subject[i] &= PICK(0xbbffbbffu, 0xfbfffbffu, 0x7bff7bffu) & ~0x20100240u;
    for (uint32_t i = 0; i < 4 * 64 * t->guest.dispatch[0]; i++) {
        uint32_t exponent = PICK(100, 106, 112, 113, 120, 124, 125, 126, 126, 127, 133, 142, 143);
        uint32_t real = (random_word() & 0x807ff000u) | exponent << 23;
        t->inputs[i / 4][i % 4] = PICK(real, real, real, real & 0x3ff000, real >> 24, 0x7f800000);
        t->inputs[i / 4][i % 4] &= i % 4 < 2 ? ~0u : ~0x400u;
    }
}

static void test_every_format(bool for_stores)
{
    uint32_t format = next_format(127, for_stores);
    for (bool wrapped = false; !wrapped;) {
        trial t;
        begin_trial(&t, isa, "known_views", for_stores ? "format_stores" : "format_loads", 1, SPAN);
        fill_with_convertible_values(&t);
        for (uint32_t entry = 0; entry < VIEWS_IN_A_SHADER; entry++) {
            set_formatted_view(&t, entry, format);
            wrapped |= next_format(format, for_stores) < format;
            format = next_format(format, for_stores);
        }
        finish_trial(&t, random_word() % 3 ? capable : basic);
    }

    trial t;
    begin_trial(&t, isa, "indexed", for_stores ? "format_store" : "format_load", MAX_VIEWS, SPAN);
    fill_with_convertible_values(&t);
    for (uint32_t entry = 0; entry < MAX_VIEWS; entry++)
        set_formatted_view(&t, entry, format = next_format(format, for_stores));
    finish_trial(&t, capable);
}

static void test_formatted_loads(void **state)
{
    (void)state;
    test_every_format(false);
}

static void test_formatted_stores(void **state)
{
    (void)state;
    test_every_format(true);
}

static void test_typed_accesses(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 3; i++) {
        trial t;
        begin_trial(&t, isa, "given", "typed", 1, SPAN);
        fill_with_convertible_values(&t);
        buffer_view view = plain_view(isa, SUBJECT_ADDRESS + 2 * i, 6 + 2 * i, 50);
        view.format = is_gfx7() ? view.format : 1;
        set_view(&t, 0, &view);
        t.options.generic = i == 2;
        finish_trial(&t, capable);
    }
}

/* ---- LDS, GDS and scratch ---- */

static void run_on_share(const char *body, uint32_t size, uint32_t groups)
{
    trial t;
    begin_trial(&t, isa, "given", body, groups, size + 32);
    run_alone(&t);
    set_lds_size(t.stage, size);
    t.stage->user_data[NUMBER_SGPR] = size;
    finish_trial(&t, capable);
}

static void test_lds_and_gds(void **state)
{
    (void)state;
    run_on_share("lds", 512, 2);
    assert_int_equal(count_bindings(capable, GCNSPV_BINDING_LDS), 0);
    run_on_share("lds", vulkan_engine_host(capable)->max_shared_memory / 512 * 512, 1);
    run_on_share("limited_lds", 512, 1);
    run_on_share("gds", 512, 1);
    if (is_gfx7())
        run_on_share("lds_operands", 512, 1);
    run_on_share("wide_lds_atomics", 512, 3);
    assert_int_equal(count_bindings(capable, GCNSPV_BINDING_LDS), 1);

    trial t;
    begin_plain_trial(&t, "given", "loads_into_lds", 1);
    set_lds_size(t.stage, 512);
    finish_trial(&t, capable);
}

static void test_lds_past_the_hosts_limit(void **state)
{
    (void)state;
    trial t;
    begin_plain_trial(&t, "given", "lds_exchange", 5);
    set_lds_size(t.stage, 65536);
    finish_trial(&t, capable);
    assert_int_equal(count_bindings(capable, GCNSPV_BINDING_LDS),
                     vulkan_engine_host(capable)->max_shared_memory < 65536);
}

static void test_scratch(void **state)
{
    (void)state;
    for (uint32_t generic = 0; generic < 2; generic++) {
        trial t;
        begin_plain_trial(&t, "given", "scratch", 2);
        case_set_register(t.stage, GCNSPV_REG_COMPUTE_TMPRING_SIZE, 16 << 12);
        t.stage->user_data[NUMBER_SGPR] = 256;
        t.options.generic = generic;
        finish_trial(&t, capable);
    }
}

static void test_lane_permutes(void **state)
{
    (void)state;
    trial t;
    begin_plain_trial(&t, "given", "permutes", 4);
    finish_trial(&t, capable);
}

static void test_the_clock_advances(void **state)
{
    (void)state;
    trial t;
    begin_plain_trial(&t, "given", "waits_for_time", 1);
    finish_trial(&t, capable);
}

static int reseed(void **state)
{
    (void)state;
    seed_random(isa + rounds);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup(name, reseed)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(test_known_descriptors),
        TEST(test_rare_descriptors),
        TEST(test_generic_modules),
        TEST(test_chosen_descriptors_are_ordinary_bindings),
        TEST(test_tables_are_arrays_where_the_host_allows),
        TEST(test_descriptors_that_only_the_gpu_knows),
        TEST(test_atomics),
        TEST(test_narrow_accesses),
        TEST(test_pointers),
        TEST(test_words_that_cross_a_page),
        TEST(test_formatted_loads),
        TEST(test_formatted_stores),
        TEST(test_typed_accesses),
        TEST(test_lds_and_gds),
        TEST(test_lds_past_the_hosts_limit),
        TEST(test_scratch),
        TEST(test_lane_permutes),
        TEST(test_the_clock_advances),
    };
    if (argc < 2 || argc > 4 || (strcmp(argv[1], "gfx7") != 0 && strcmp(argv[1], "gfx10") != 0)) {
        fputs("usage: memory_differential gfx7|gfx10 [ROUNDS [GLOB]]\n", stderr);
        return 2;
    }
    isa = strcmp(argv[1], "gfx7") == 0 ? GCNSPV_ISA_GFX7 : GCNSPV_ISA_GFX10_3;
    rounds = argc > 2 ? strtoul(argv[2], NULL, 10) : rounds;
    if (argc > 3)
        cmocka_set_test_filter(argv[3]);
    capable = create_strict_engine(0);
    basic = create_strict_engine(GCNSPV_FEATURE_ROBUST_BUFFERS | GCNSPV_FEATURE_STORAGE_8BIT |
                                 GCNSPV_FEATURE_STORAGE_16BIT);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    vulkan_engine_destroy(basic);
    vulkan_engine_destroy(capable);
    return ledger_close(is_gfx7() ? "memory-gfx7" : "memory-gfx10", failures);
}
