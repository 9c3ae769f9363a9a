/* Runs the assembled shaders of this folder on the reference engine. */
#include "tests/reference/testing.h"

#include <math.h>
#include <stdlib.h>

static void load_shader(guest_case *guest, const char *name)
{
    case_error error;
    size_t size;
    uint8_t *code = case_read_file(SHADER_DIR, name, &size, &error);
    assert_non_null(code);
    make_case(guest, strstr(name, "gfx700") ? GCNSPV_ISA_GFX7 : GCNSPV_ISA_GFX10_3,
              strstr(name, "w32") ? 32 : 64, code, size);
    free(code);
}

static void run(guest_case *guest)
{
    case_error error;
    if (!reference_run(guest, NULL, &error))
        fail_msg("%s", error.text);
}

static void recorded_values_match_the_manuals(void **state)
{
    guest_case guest;
    load_shader(&guest, *state);
    run(&guest);
    const uint32_t *words = (const uint32_t *)case_memory(&guest, RECORDS_ADDRESS, BUFFER_SIZE);
    unsigned wrong = 0;
    assert_true(words[0] > 0);
    for (uint32_t i = 0; i < words[0]; i++) {
        const uint32_t *record = &words[1 + 3 * i];
        assert_int_not_equal(record[2], 0);
        if (record[0] == record[1])
            continue;
        print_error("record %u, %s: 0x%08x, expected 0x%08x\n", i,
                    (const char *)guest.stages[0].code + record[2] + 4, record[0], record[1]);
        wrong++;
    }
    case_free(&guest);
    assert_int_equal(wrong, 0);
}

typedef struct division {
    double wide[2];
    float narrow[4];
} division;

static void assert_same(double actual, double numerator, double denominator, double expected)
{
    if (isnan(expected) ? !isnan(actual)
                        : actual != expected || !signbit(actual) != !signbit(expected))
        fail_msg("%a / %a gave %a, not %a", numerator, denominator, actual, expected);
}

/* Random bits have every exponent, so they reach each way of scaling. */
static void division_is_correctly_rounded(void **state)
{
    enum { DIVISIONS = BUFFER_SIZE / sizeof(division) };
    static const double specials[] = {0, -0.0, 1, -3, 0x1p-149, 0x1p127, 0x1p1023, INFINITY, NAN};
    static division before[DIVISIONS];
    uint64_t seed = 1;
    for (size_t at = 0; at < sizeof before; at += sizeof seed) {
        next_random(&seed);
        memcpy((char *)before + at, &seed, sizeof seed);
    }
    for (size_t i = 0; i < COUNT(specials) * COUNT(specials); i++) {
        double a = specials[i / COUNT(specials)];
        double b = specials[i % COUNT(specials)];
        before[i] = (division){{a, b}, {(float)a, (float)b}};
    }
    guest_case guest;
    load_shader(&guest, *state);
    division *after = (division *)case_memory(&guest, DATA_ADDRESS, sizeof before);
    memcpy(after, before, sizeof before);
    guest.dispatch[0] = DIVISIONS / 64;
    run(&guest);
    for (size_t i = 0; i < DIVISIONS; i++) {
        const double *wide = before[i].wide;
        const float *narrow = before[i].narrow;
        assert_same(after[i].wide[0], wide[0], wide[1], wide[0] / wide[1]);
        assert_same(after[i].narrow[0], narrow[0], narrow[1], narrow[0] / narrow[1]);
    }
    case_free(&guest);
}

static void waves_may_wait_for_later_ones(void **state)
{
    enum { WAVES = 12 };
    guest_case guest;
    load_shader(&guest, *state);
    uint32_t *flags = (uint32_t *)case_memory(&guest, DATA_ADDRESS, BUFFER_SIZE);
    const uint32_t *counts = (const uint32_t *)case_memory(&guest, RECORDS_ADDRESS, BUFFER_SIZE);
    flags[0] = WAVES;
    guest.dispatch[0] = WAVES / 2;
    case_set_register(&guest.stages[0], GCNSPV_REG_COMPUTE_NUM_THREAD_X, 128);
    run(&guest);
    assert_int_equal(flags[1], WAVES);
    for (uint32_t i = 2; i <= WAVES; i++)
        assert_int_equal(counts[i], i - 1);
    case_free(&guest);
}

#define ON(test, shader)                                                 \
    {                                                                    \
        .name = (shader), .test_func = (test), .initial_state = (shader) \
    }
#define ON_WAVE64(test, name) ON(test, name ".gfx700.w64"), ON(test, name ".gfx1030.w64")
#define RECORDED(name)                                  \
    ON_WAVE64(recorded_values_match_the_manuals, name), \
        ON(recorded_values_match_the_manuals, name ".gfx1030.w32")

int main(void)
{
    const struct CMUnitTest tests[] = {
        RECORDED("scalar"),
        RECORDED("floats"),
        RECORDED("memory"),
        ON_WAVE64(recorded_values_match_the_manuals, "integers"),
        ON_WAVE64(division_is_correctly_rounded, "divide"),
        ON_WAVE64(waves_may_wait_for_later_ones, "waiting"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
