/* Loading cases, and comparing their results. */
#include "tests/reference/testing.h"
#include "tools/common/floats.h"

#include <math.h>
#include <stdio.h>

static const char valid[] =
    "{\"isa\": \"gfx10.3\",\n"
    " \"compute\": {\"code\": \"words\", \"address\": \"0x1000\", \"wave_size\": 32,\n"
    "  \"user_data\": [7, \"0xabc\"], \"registers\": {\"COMPUTE_NUM_THREAD_X\": 64}},\n"
    " \"dispatch\": [3, 2, 1],\n"
    " \"memory\": [{\"address\": \"0x2000\", \"file\": \"words\"}],\n"
    " \"expect\": [{\"type\": \"f32\", \"address\": 8192, \"file\": \"./words\", \"abs\": 0.5}]}\n";

typedef struct edit {
    const char *from;
    const char *to;
    const char *message;
} edit;

static bool load_edited(guest_case *guest, const edit *change, case_error *error)
{
    static const uint32_t words[] = {1, 2, 3, 4};
    char text[2 * sizeof valid];
    const char *at = strstr(valid, change->from);
    assert_non_null(at);
    snprintf(text, sizeof text, "%.*s%s%s", (int)(at - valid), valid, change->to,
             at + strlen(change->from));
    assert_true(case_write_file(SCRATCH_DIR, "words", words, sizeof words, error));
    assert_true(case_write_file(SCRATCH_DIR, "case.json", text, strlen(text), error));
    return case_load(guest, SCRATCH_DIR, error);
}

static void spellings_give_the_same_case(void **state)
{
    static const edit spellings[] = {
        {"", "", NULL},
        {"", "\xef\xbb\xbf", NULL},
        {",\n", ",\r\n\r\n", NULL},
        {"gfx10.3", "GFX10.3", NULL},
        {"0xabc", "0XABC", NULL},
        {"\"0xabc\"", "2748", NULL},
        {"f32", "F32", NULL},
        {"COMPUTE_NUM_THREAD_X", "compute_num_thread_x", NULL},
        {"wave_size", "Wave_Size", NULL},
    };
    (void)state;
    for (size_t i = 0; i < COUNT(spellings); i++) {
        guest_case guest;
        case_error error;
        if (!load_edited(&guest, &spellings[i], &error))
            fail_msg("%s", error.text);
        const case_stage *stage = &guest.stages[0];
        assert_int_equal(guest.isa, GCNSPV_ISA_GFX10_3);
        assert_int_equal(guest.dispatch[0], 3);
        assert_int_equal(stage->wave_size, 32);
        assert_int_equal(stage->user_data_count, 2);
        assert_int_equal(stage->user_data[1], 0xabc);
        assert_int_equal(case_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X), 64);
        assert_ptr_equal(stage->code, case_memory(&guest, 0x1000, 16));
        assert_int_equal(guest.expectations[0].type, CASE_F32);
        assert_true(guest.expectations[0].absolute_tolerance == 0.5);
        assert_true(case_compare(&guest, 0, &error));
        case_free(&guest);
    }
}

static void faults_name_the_key_and_the_cause(void **state)
{
    static const edit faults[] = {
        {valid, "", "it is empty"},
        {valid, "[]", "the top level: must be an object"},
        {"[3, 2, 1]", "[3, 2, 1,]", "not valid JSON near line 4"},
        {"}]}\n", "}]} {}", "not valid JSON near line 6"},
        {"gfx10.3", "gfx9", "isa: \"gfx9\" is not one of gfx7, gfx10.1"},
        {"gfx10.3", "gfx7", "compute.wave_size: must be 64 on gfx7, not 32"},
        {"\"isa\": \"gfx10.3\",", "", "isa: is missing"},
        {"\"memory\"", "\"\\u001b[2J\\u009b\\n\xc3\xa9\"",
         "\\x1b[2J\\xc2\\x9b\\x0a\xc3\xa9: unknown key"},
        {"\"memory\"", "\"\x9b\\u202e\"", "\\x9b\\xe2\\x80\\xae: unknown key"},
        {"\"memory\"", "\"memroy\"", "memroy: unknown key"},
        {"\"dispatch\"", "\"ISA\": \"gfx7\", \"dispatch\"", "ISA: is given twice"},
        {"\"compute\"", "\"pixel\"", "pixel: is not a stage of a dispatch"},
        {"NUM_THREAD_X", "NUM_THREADS_X", "compute.registers.COMPUTE_NUM_THREADS_X: unknown"},
        {"COMPUTE_NUM_THREAD_X", "SPI_TMPRING_SIZE", "is not a register of this stage"},
        {"64}", "64, \"compute_num_thread_x\": 1}", "compute_num_thread_x: is given twice"},
        {"0xabc", "0x100000000", "compute.user_data[1]: must be from 0 to 0xffffffff"},
        {"0xabc", "0x10000000000000abc", "compute.user_data[1]: must be from 0"},
        {"0xabc", "abc", "compute.user_data[1]: must be an integer"},
        {"[7,", "[-7,", "compute.user_data[0]: must be from 0"},
        {"[7,", "[7.5,", "compute.user_data[0]: must be an integer"},
        {"[3, 2, 1]", "[3, 2]", "dispatch: has 2 numbers, and must have 3"},
        {"0x1000", "0x1002", "compute: the address of code must be a multiple of 4"},
        {"0x2000", "0x100c", "memory[0]: 16 bytes at 0x100c overlap the 16 bytes at 0x1000"},
        {"0x2000", "0xfffffffffff8", "memory[0]: 16 bytes at 0xfffffffffff8 don't fit"},
        {"8192", "8196", "expect[0]: no segment of memory holds the 16 bytes at 0x2004"},
        {"./words", "absent", "expect[0].file: can't read"},
        {"./words", ".", "not a file"},
        {"\"file\": \"./words\"", "\"size\": 6", "expect[0]: 6 bytes are not whole elements"},
        {"\"abs\"", "\"size\"", "expect[0]: needs exactly one of file and size"},
        {"0.5", "-1", "expect[0].abs: must be a finite number"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT(faults); i++) {
        guest_case guest;
        case_error error;
        assert_false(load_edited(&guest, &faults[i], &error));
        assert_mentions(&error, SCRATCH_DIR "/case.json: ");
        assert_mentions(&error, faults[i].message);
        assert_int_equal(guest.segment_count, 0);
    }
}

static void a_blind_case_loads_but_never_passes(void **state)
{
    guest_case guest;
    case_error error;
    (void)state;
    assert_true(load_edited(&guest, &(edit){"\"file\": \"./words\"", "\"size\": 8", NULL}, &error));
    assert_int_equal(guest.expectations[0].size, 8);
    assert_false(case_compare(&guest, 0, &error));
    assert_mentions(&error, "no file to compare with");
    case_free(&guest);
}

static void a_draw_loads_but_does_not_run(void **state)
{
    guest_case guest;
    case_error error;
    (void)state;
    assert_true(case_load(&guest, GCNSPV_SOURCE_DIR "/tests/cases/asm_fetch_shader/gfx7", &error));
    assert_int_equal(guest.stage_count, 2);
    assert_int_equal(guest.stages[1].stage, GCNSPV_STAGE_PIXEL);
    assert_false(reference_run(&guest, NULL, &error));
    assert_mentions(&error, "the vertex stage");
    case_free(&guest);
}

static void reads_span_segments_and_ignore_high_bits(void **state)
{
    guest_case guest = {0};
    case_error error;
    char text[4] = "";
    (void)state;
    assert_true(case_add_segment(&guest, 10, "ab", 2, &error));
    assert_true(case_add_segment(&guest, 12, "cd", 2, &error));
    assert_true(case_read(&guest, 0xffff00000000000b, text, 3));
    assert_string_equal(text, "bcd");
    assert_false(case_read(&guest, 12, text, 3));
    case_free(&guest);
}

static void comparison_follows_the_tolerance(void **state)
{
    static const struct {
        case_type type;
        uint64_t actual, expected;
        double absolute, relative;
        const char *message; /* NULL if it passes */
    } rows[] = {
        {CASE_U32, 0x500000001, 0x600000001, 0, 0,
         "1 of 2 elements differ; the first is [1] at 0x104: 5 (0x5), expected 6 (0x6)"},
        {CASE_U8, 0x0500, 0x0600, 1, 0, NULL},
        {CASE_U8, 0x0400, 0x0600, 1, 0, "1 of 8"},
        {CASE_F32, 0x80000000, 0, 0, 0, NULL},
        {CASE_F32, 0x7fc00001, 0xffc00000, 0, 0, NULL},
        {CASE_F32, 0x7fc00000, 0x3f800000, 9, 9, "nan"},
        {CASE_F32, 0x7f7fffff, 0x7f800000, 0, 1, "expected inf"},
        {CASE_F32, 0x40400000, 0x40800000, 0, 0.25, NULL},
        {CASE_F32, 0x40800000, 0x40400000, 0, 0.25, "4 (0x40800000), expected 3"},
        {CASE_F16, 0x3c01, 0x3c00, 0.001, 0, NULL},
        {CASE_F16, 0x3c02, 0x3c00, 0.001, 0, "1 of 4"},
        {CASE_F64, 0x3ff0000000000001, 0x3ff0000000000000, 0, 0, "1.0000000000000002"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++) {
        guest_case guest = {0};
        case_error error;
        uint64_t expected = rows[i].expected;
        case_expectation expectation = {.address = 0x100,
                                        .size = 8,
                                        .bytes = (uint8_t *)&expected,
                                        .type = rows[i].type,
                                        .absolute_tolerance = rows[i].absolute,
                                        .relative_tolerance = rows[i].relative};
        assert_true(case_add_segment(&guest, 0x100, &rows[i].actual, 8, &error));
        assert_true(case_add_expectation(&guest, &expectation, &error));
        assert_int_equal(case_compare(&guest, 0, &error), rows[i].message == NULL);
        if (rows[i].message)
            assert_mentions(&error, rows[i].message);
        case_free(&guest);
    }
}

static void floats_convert_as_the_host_does(void **state)
{
    uint64_t seed = 1;
    (void)state;
    for (uint64_t half = 0; half <= UINT16_MAX; half++)
        assert_int_equal(float_encode(FLOAT16, float_decode(FLOAT16, half), ROUND_UP), half);
    for (unsigned i = 0; i < 100000; i++) {
        /* Few enough bits to make ties common, from below the denormals to past the largest. */
        uint64_t bits = next_random(&seed);
        double value = ldexp((double)(bits >> 38), (int)(bits % 300) - 185);
        double below = float_decode(FLOAT32, float_encode(FLOAT32, value, ROUND_TO_ZERO));
        double above = float_decode(FLOAT32, float_encode(FLOAT32, value, ROUND_UP));
        assert_true(float_decode(FLOAT32, float_encode(FLOAT32, value, ROUND_NEAREST_EVEN)) ==
                    (float)value);
        assert_true(below <= value && value <= above);
        assert_true(above == (below == value ? below : nextafterf((float)below, INFINITY)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_give_the_same_case),
        cmocka_unit_test(faults_name_the_key_and_the_cause),
        cmocka_unit_test(a_blind_case_loads_but_never_passes),
        cmocka_unit_test(a_draw_loads_but_does_not_run),
        cmocka_unit_test(reads_span_segments_and_ignore_high_bits),
        cmocka_unit_test(comparison_follows_the_tolerance),
        cmocka_unit_test(floats_convert_as_the_host_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
