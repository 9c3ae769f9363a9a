/* Instructions that work on the flow, EXEC, MODE and other state of the wave, on Vulkan against the
 * reference engine. The code is in wave_state.s. */
#include "tests/memory/trial.h"
#include "tests/opcodes/ledger.h"
#include "tests/vulkan/support.h"

typedef struct scenario {
    const char *piece;
    gcnspv_isa isa;
    uint32_t groups;
    uint32_t wave_size;
    uint32_t threads;
    uint64_t hidden_features;
} scenario;

#define GFX7 GCNSPV_ISA_GFX7
#define GFX10 GCNSPV_ISA_GFX10_3
#define NO_INT64 \
    (GCNSPV_FEATURE_INT64 | GCNSPV_FEATURE_BUFFER_ATOMICS_64 | GCNSPV_FEATURE_IMAGE_ATOMICS_64)

static const scenario scenarios[] = {
    {"hints", GFX7, 1, 64, 64, 0},
    {"hints", GFX10, 1, 64, 64, 0},
    {"branches", GFX7, 2, 64, 64, 0},
    {"branches", GFX10, 2, 64, 64, 0},
    {"endings", GFX10, 2, 64, 64, 0},
    {"other_clocks", GFX10, 1, 64, 64, 0},
    {"exec_ops", GFX7, 8, 64, 1, 0},
    {"exec_ops", GFX10, 8, 64, 1, 0},
    {"exec_ops", GFX10, 8, 32, 1, 0},
    {"relative_moves", GFX7, 2, 64, 64, 0},
    {"relative_moves", GFX10, 2, 64, 64, 0},
    {"changing_modes", GFX7, 4, 64, 64, 0},
    {"changing_modes", GFX10, 4, 64, 64, 0},
    {"skipped_vectors", GFX7, 2, 64, 64, 0},
    {"forks", GFX7, 4, 64, 64, 0},
    {"subvector_loops", GFX10, 4, 64, 64, 0},
    {"apertures", GFX10, 1, 64, 64, 0},
    {"lds_direct", GFX7, 2, 64, 64, 0},
    {"lds_direct", GFX10, 2, 64, 64, 0},
    {"ordered_counts", GFX7, 1, 64, 64, 0},
    {"ordered_counts", GFX10, 1, 64, 64, 0},
    {"resident_loads", GFX7, 1, 64, 64, 0},
    {"resident_loads", GFX10, 1, 64, 64, 0},
    {"scratch_atomics", GFX7, 2, 64, 64, 0},
    {"scratch_atomics", GFX10, 2, 64, 64, 0},
    {"wave_number", GCNSPV_ISA_GFX1013, 1, 32, 64, 0},
    {"wide_loop", GFX7, 2, 64, 64, NO_INT64},
    {"wide_loop", GFX10, 2, 64, 64, GCNSPV_FEATURE_FLOAT64},
    {"wide_loop", GFX10, 2, 64, 64, NO_INT64 | GCNSPV_FEATURE_FLOAT64},
};

static vulkan_engine *capable;

static bool has_caveat(const vulkan_engine *engine, const char *part)
{
    const gcnspv_caveat *caveat;
    for (uint32_t i = 0; (caveat = gcnspv_module_caveat(vulkan_engine_module(engine), i)); i++)
        if (strstr(caveat->text, part))
            return true;
    return false;
}

static void run_scenario(void **state)
{
    const scenario *s = *state;
    vulkan_engine *engine = s->hidden_features ? create_strict_engine(s->hidden_features) : capable;
    buffer_view view = plain_view(s->isa, SUBJECT_ADDRESS, 0, 4096);
    trial t;
    seed_random(1);
    begin_trial(&t, s->isa, "given", s->piece, s->groups, 4096);
    set_view(&t, 0, &view);
    set_lds_size(t.stage, 512);
    case_set_register(t.stage, GCNSPV_REG_COMPUTE_TMPRING_SIZE, 32 << 12);
    case_set_register(t.stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X, s->threads);
    t.stage->wave_size = s->wave_size;
    finish_trial(&t, engine);
    assert_int_equal(has_caveat(engine, "launch"), strcmp(s->piece, "ordered_counts") == 0);
    if (engine != capable)
        vulkan_engine_destroy(engine);
}

int main(int argc, char **argv)
{
    struct CMUnitTest tests[COUNT(scenarios)];
    for (size_t i = 0; i < COUNT(scenarios); i++)
        tests[i] = (struct CMUnitTest){scenarios[i].piece, run_scenario,
                                       .initial_state = (void *)&scenarios[i]};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    capable = create_strict_engine(0);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    vulkan_engine_destroy(capable);
    return ledger_close("wave-state", failures);
}
