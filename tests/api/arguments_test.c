/* Wrong calls, structs of other versions, and messages. */
#include "tests/api/fixture.h"

#include <stdio.h>

static void assert_rejected(fixture *f, gcnspv_status status, const char *cause)
{
    assert_int_equal(recompile_with(f, f->context, &f->result), status);
    assert_null(f->result);
    if (!strstr(gcnspv_context_error(f->context), cause))
        fail_msg("'%s' is not in: %s", cause, gcnspv_context_error(f->context));
}

#define ASSERT_REJECTED(change, status, cause)                   \
    do {                                                         \
        fixture changed = f;                                     \
        changed.change;                                          \
        assert_rejected(&changed, GCNSPV_ERROR_##status, cause); \
    } while (0)

static void test_each_wrong_field_is_named(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "copy");
    ASSERT_REJECTED(lift.struct_size = 0, ARGUMENT, "gcnspv_lift_info");
    ASSERT_REJECTED(lift.code = NULL, ARGUMENT, "NULL");
    ASSERT_REJECTED(lift.isa = (gcnspv_isa)9, ARGUMENT, "gcnspv_isa");
    ASSERT_REJECTED(lift.stage = (gcnspv_stage)0, ARGUMENT, "gcnspv_stage");
    ASSERT_REJECTED(lift.wave_size = 16, ARGUMENT, "16 lanes");
    ASSERT_REJECTED(lift.register_count = 0, ARGUMENT, "COMPUTE_NUM_THREAD_X");
    ASSERT_REJECTED(resolve.user_data = NULL, ARGUMENT, "user data");
    ASSERT_REJECTED(resolve.buffer_alignment = 24, ARGUMENT, "buffer_alignment");
    ASSERT_REJECTED(resolve.buffer_address_bits = 49, ARGUMENT, "buffer_address_bits");
    ASSERT_REJECTED(host.spirv_version = 0x10000, ARGUMENT, "spirv_version");
    ASSERT_REJECTED(host.subgroup_size = 24, ARGUMENT, "subgroup");
    ASSERT_REJECTED(layout.push_constant_offset = 2, ARGUMENT, "multiples of 4");
    assert_int_equal(recompile_with(&f, f.context, &f.result), GCNSPV_OK);
    assert_string_equal(gcnspv_context_error(f.context), "");
    close_shader(&f);
}

static void test_missing_and_mismatched_handles(void **state)
{
    (void)state;
    fixture f;
    fixture other;
    gcnspv_state *unresolved = NULL;
    open_shader(&f, "copy");
    open_shader(&other, "nested");
    assert_int_equal(gcnspv_state_create(f.program, &unresolved), GCNSPV_OK);
    assert_null(gcnspv_state_resource(unresolved, 0));
    assert_int_equal(emit_with(&f, f.context, unresolved, &f.result), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(emit_with(&f, f.context, other.state, &f.result), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(emit_with(&f, NULL, f.state, &f.result), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(emit_with(&f, f.context, f.state, NULL), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_emit(f.context, NULL, &f.result), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_resolve(f.state, NULL), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_state_place_buffer(f.state, 3, 0, 4), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_state_place_buffer(f.state, 0, 2, 4), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_state_set_table_size(f.state, 0, 1), GCNSPV_ERROR_ARGUMENT);
    gcnspv_state_destroy(unresolved);
    close_shader(&other);
    close_shader(&f);
}

static void test_structs_of_other_versions(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "copy");
    f.resolve.struct_size = offsetof(gcnspv_resolve_info, buffer_alignment);
    f.resolve.buffer_alignment = 3;
    resolve_again(&f);

    struct {
        gcnspv_lift_info known;
        uint64_t added;
    } newer = {f.lift, 1};
    gcnspv_program *program = NULL;
    newer.known.struct_size = sizeof newer;
    assert_int_equal(gcnspv_lift(f.context, &newer.known, &program), GCNSPV_ERROR_ARGUMENT);
    newer.added = 0;
    assert_int_equal(gcnspv_lift(f.context, &newer.known, &program), GCNSPV_OK);
    gcnspv_program_destroy(program);

    f.host = (gcnspv_host){offsetof(gcnspv_host, subgroup_size), .subgroup_size = 5};
    gcnspv_host_default(&f.host);
    assert_int_equal(f.host.subgroup_size, 5);
    assert_true(f.host.features & GCNSPV_FEATURE_INT64);
    emit_module(&f, f.state);
    close_shader(&f);
}

typedef struct heard {
    gcnspv_message message;
    char text[512];
} heard;

static void listen(void *user, const gcnspv_message *message)
{
    heard *last = user;
    last->message = *message;
    snprintf(last->text, sizeof last->text, "%s", message->text);
}

static void test_an_error_shows_its_instruction(void **state)
{
    (void)state;
    fixture f;
    heard last = {0};
    const gcnspv_context_info info = {sizeof info, .message = listen, .message_user = &last};
    describe_shader(&f, "refused");
    assert_int_equal(gcnspv_context_create(&info, &f.context), GCNSPV_OK);
    assert_rejected(&f, GCNSPV_ERROR_UNSUPPORTED,
                    "at offset 0x4: d86a0000 00000000  ds_gws_sema_v");
    assert_int_equal(last.message.status, GCNSPV_ERROR_UNSUPPORTED);
    assert_int_equal(last.message.offset, 4);
    assert_string_equal(last.text, gcnspv_context_error(f.context));

    f.lift.code_size = 8;
    assert_rejected(&f, GCNSPV_ERROR_INVALID_CODE, "at offset 0x4: d86a0000");
    assert_null(strstr(last.text, "00000000"));
    close_shader(&f);
}

static void test_a_load_that_was_wrongly_taken_as_uniform_is_refused(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "one_address");
    emit_module(&f, f.state);
    gcnspv_result_destroy(f.result);
    buffer_view ring = plain_view(ISA, INPUT_ADDRESS, 4, 64);
    ring.adds_lane = true;
    set_entry(&f, 0, ring);
    assert_rejected(&f, GCNSPV_ERROR_UNSUPPORTED, "ADD_TID_ENABLE");
    close_shader(&f);
}

static void test_every_feature_has_a_name(void **state)
{
    (void)state;
    for (uint64_t feature = 1; feature <= GCNSPV_FEATURE_ROUND_TO_ZERO_16; feature *= 2)
        assert_non_null(gcnspv_feature_name(feature));
    assert_null(gcnspv_feature_name(2 * GCNSPV_FEATURE_ROUND_TO_ZERO_16));
    assert_null(gcnspv_feature_name(3));
    assert_null(gcnspv_stage_name((gcnspv_stage)99));
    assert_string_equal(gcnspv_status_name((gcnspv_status)99), "unknown status");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_wrong_field_is_named),
        cmocka_unit_test(test_missing_and_mismatched_handles),
        cmocka_unit_test(test_structs_of_other_versions),
        cmocka_unit_test(test_an_error_shows_its_instruction),
        cmocka_unit_test(test_a_load_that_was_wrongly_taken_as_uniform_is_refused),
        cmocka_unit_test(test_every_feature_has_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
