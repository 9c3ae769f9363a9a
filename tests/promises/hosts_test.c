/* Hosts that shaderdump can't describe, and emit's flags through the API. */
#include <stdio.h>

#include "tests/flow/compile.h"
#include "tests/vulkan/support.h"
#include "tools/common/request.h"

#define CASE(name) GCNSPV_SOURCE_DIR "/tests/cases/" name "/gfx7-aco"
enum { FRAGMENT_STAGE = 0x10 };

static guest_case guest;
static case_request request;
static gcnspv_context *context;
static gcnspv_result *result;
static uint32_t error_offset;

static void note_offset(void *user, const gcnspv_message *message)
{
    (void)user;
    error_offset = message->offset;
}

static void open_case_without(const char *folder, const char *passes)
{
    const gcnspv_context_info info = {sizeof info, .message = note_offset, .skip_passes = passes};
    case_error error;
    assert_true(case_load(&guest, folder, &error));
    case_request_init(&request, &guest);
    assert_int_equal(gcnspv_context_create(&info, &context), GCNSPV_OK);
}

static void open_case(const char *folder)
{
    open_case_without(folder, NULL);
}

static int close_case(void **state)
{
    (void)state;
    gcnspv_result_destroy(result);
    result = NULL;
    gcnspv_context_destroy(context);
    case_free(&guest);
    return 0;
}

static gcnspv_status recompile(void)
{
    gcnspv_result_destroy(result);
    return gcnspv_recompile(context, &request.info, &result);
}

static const gcnspv_module *module(void)
{
    assert_int_equal(recompile(), GCNSPV_OK);
    return gcnspv_result_module(result, 0);
}

static void test_a_stage_without_subgroups_runs_what_crosses_no_lanes(void **state)
{
    (void)state;
    open_case(CASE("collatz"));
    request.host.subgroup_stages = FRAGMENT_STAGE;
    request.host.features = 0;
    assert_int_equal(module()->form, GCNSPV_FORM_PER_LANE);
    assert_int_equal(module()->caveat_count, 0);
}

static void test_a_stage_without_subgroups_refuses_the_rest(void **state)
{
    (void)state;
    open_case(CASE("wave_scan"));
    request.host.subgroup_stages = FRAGMENT_STAGE;
    assert_int_equal(recompile(), GCNSPV_ERROR_MISSING_FEATURE);
    assert_mentions(gcnspv_context_error(context), "no subgroups in compute");
}

static void test_a_subgroup_size_that_varies_is_pinned_or_refused(void **state)
{
    (void)state;
    open_case(CASE("wave_scan"));
    request.host.min_subgroup_size = 8;
    request.host.max_subgroup_size = 128;
    assert_int_equal(module()->required_subgroup_size, 64);
    request.host.features &= ~GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL;
    assert_int_equal(recompile(), GCNSPV_ERROR_MISSING_FEATURE);
    assert_mentions(gcnspv_context_error(context), "size varies");

    /* As on MoltenVK. Only before SPIR-V 1.6 does a module get the usual size. */
    request.host.features |= GCNSPV_FEATURE_FULL_SUBGROUPS;
    const gcnspv_module *held = module();
    assert_int_equal(held->required_subgroup_size, 32);
    assert_true(held->required_features & GCNSPV_FEATURE_FULL_SUBGROUPS);
    assert_int_equal(held->words[1], 0x00010500);
}

static void test_a_module_that_would_crash_the_driver_is_refused(void **state)
{
    (void)state;
    open_case_without(CASE("game_block_compress"), "per-lane");
    request.host.workarounds = GCNSPV_WORKAROUND_LARGE_MODULES;
    assert_int_equal(recompile(), GCNSPV_OK);
    request.host.subgroup_size = request.host.min_subgroup_size = request.host.max_subgroup_size =
        4;
    assert_int_equal(recompile(), GCNSPV_ERROR_MISSING_FEATURE);
    assert_mentions(gcnspv_context_error(context), "with subgroups of 4");
}

static void test_a_table_too_large_for_a_switch_is_refused_with_its_cause(void **state)
{
    (void)state;
    const gcnspv_layout roomy = {sizeof roomy, .table_capacity = 4096};
    open_case(CASE("descriptor_sizes"));
    request.stages[0].layout = &roomy;
    assert_int_equal(recompile(), GCNSPV_OK);
    request.host.workarounds = GCNSPV_WORKAROUND_IMAGE_SIZES;
    assert_int_equal(recompile(), GCNSPV_ERROR_MISSING_FEATURE);
    assert_mentions(gcnspv_context_error(context), "mixes up the sizes");
    request.host.features &= ~GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS;
    assert_int_equal(recompile(), GCNSPV_ERROR_MISSING_FEATURE);
    assert_mentions(gcnspv_context_error(context), "needs non-uniform-image-arrays");
}

static void test_no_pointer_seems_shared_where_that_crashes_the_driver(void **state)
{
    (void)state;
    enum { OP_IADD = 128, OP_UDIV = 134 };
    open_case(CASE("pointer_chase"));
    uint32_t sums = count_opcodes(module(), OP_IADD, OP_IADD);
    assert_int_equal(count_opcodes(module(), OP_UDIV, OP_UDIV), 0);
    request.host.workarounds = GCNSPV_WORKAROUND_UNIFORM_POINTERS;
    assert_int_equal(count_opcodes(module(), OP_UDIV, OP_UDIV), 1);
    assert_int_equal(count_opcodes(module(), OP_IADD, OP_IADD),
                     sums + 8); /* the words that it reaches */
}

static void test_strict_gives_the_first_caveat_as_an_error(void **state)
{
    (void)state;
    open_case(CASE("float_math"));
    const gcnspv_caveat first = *gcnspv_module_caveat(module(), 0);
    char text[512]; /* the caveat's own goes with the result */
    assert_in_range(snprintf(text, sizeof text, "%s", first.text), 1, sizeof text - 1);
    request.info.flags = GCNSPV_EMIT_STRICT;
    assert_int_equal(recompile(), GCNSPV_ERROR_INEXACT);
    assert_null(result);
    assert_int_equal(error_offset, first.offset);
    assert_mentions(gcnspv_context_error(context), text);
}

static void test_emit_takes_the_same_flags(void **state)
{
    (void)state;
    open_case(CASE("float_math"));
    gcnspv_program *program;
    assert_int_equal(gcnspv_lift(context, &request.lifts[0], &program), GCNSPV_OK);
    const gcnspv_emit_stage stage = {sizeof stage, .program = program};
    const gcnspv_emit_stage *const stages[] = {&stage};
    gcnspv_emit_info info = {sizeof info, 1, stages, .flags = GCNSPV_EMIT_STRICT};
    assert_int_equal(gcnspv_emit(context, &info, &result), GCNSPV_ERROR_INEXACT);
    info.flags = 1U << 31;
    assert_int_equal(gcnspv_emit(context, &info, &result), GCNSPV_ERROR_ARGUMENT);

    size_t words[2];
    for (int relaxed = 0; relaxed < 2; relaxed++) {
        info.flags = relaxed ? GCNSPV_EMIT_RELAXED_FLOATS : 0;
        gcnspv_result_destroy(result);
        assert_int_equal(gcnspv_emit(context, &info, &result), GCNSPV_OK);
        words[relaxed] = gcnspv_result_module(result, 0)->word_count;
    }
    assert_true(words[1] < words[0]);
    gcnspv_program_destroy(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(test_a_stage_without_subgroups_runs_what_crosses_no_lanes,
                                  close_case),
        cmocka_unit_test_teardown(test_a_stage_without_subgroups_refuses_the_rest, close_case),
        cmocka_unit_test_teardown(test_a_subgroup_size_that_varies_is_pinned_or_refused,
                                  close_case),
        cmocka_unit_test_teardown(test_a_module_that_would_crash_the_driver_is_refused, close_case),
        cmocka_unit_test_teardown(test_a_table_too_large_for_a_switch_is_refused_with_its_cause,
                                  close_case),
        cmocka_unit_test_teardown(test_no_pointer_seems_shared_where_that_crashes_the_driver,
                                  close_case),
        cmocka_unit_test_teardown(test_strict_gives_the_first_caveat_as_an_error, close_case),
        cmocka_unit_test_teardown(test_emit_takes_the_same_flags, close_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
