/* Layouts and data, and the decorations that no run on one device can vouch for. */
#include "tests/api/fixture.h"

#include <spirv/unified1/spirv.h>

static uint32_t count_decorations(const gcnspv_module *module, SpvDecoration decoration)
{
    uint32_t count = 0;
    for (size_t at = 5; at < module->word_count; at += module->words[at] >> SpvWordCountShift)
        count += (module->words[at] & SpvOpCodeMask) == SpvOpDecorate &&
                 module->words[at + 2] == decoration;
    return count;
}

static const gcnspv_binding *find_binding(const gcnspv_module *module, gcnspv_binding_kind kind)
{
    const gcnspv_binding *binding = gcnspv_module_binding(module, 0);
    for (uint32_t i = 1; binding && binding->kind != kind; i++)
        binding = gcnspv_module_binding(module, i);
    return binding;
}

static void test_data_holds_only_the_words_in_use(void **state)
{
    (void)state;
    fixture f;
    uint32_t data[3] = {0};
    open_shader(&f, "copy");
    f.stage->user_data[SCALAR_OFFSET_SGPR] = 1000;
    f.stage->user_data[NUMBER_SGPR] = 2000;
    resolve_again(&f);
    const gcnspv_module *module = emit_module(&f, f.state);
    assert_int_equal(module->data_size, 8);
    assert_int_equal(module->push_constant_size, 8);
    assert_null(find_binding(module, GCNSPV_BINDING_DATA));
    gcnspv_module_write_data(module, f.state, data);
    assert_int_equal(data[0] + data[1], 3000);
    assert_int_equal(data[2], 0);
    assert_int_equal(gcnspv_module_data_word(module, 1)->source, GCNSPV_DATA_USER_SGPR);
    assert_null(gcnspv_module_data_word(module, 2));
    close_shader(&f);
}

static void test_what_the_layout_has_no_room_for_goes_in_a_buffer(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "copy");
    for (uint32_t room = 0; room < 8; room += 4) {
        f.layout = (gcnspv_layout){sizeof f.layout, 3, 7, 32, .push_constant_size = room};
        const gcnspv_module *module = emit_module(&f, f.state);
        assert_int_equal(module->data_size, 8);
        assert_int_equal(module->push_constant_offset, 32);
        assert_int_equal(module->push_constant_size, room);
        assert_non_null(find_binding(module, GCNSPV_BINDING_DATA));
        assert_int_equal(module->binding_count, 4);
        for (uint32_t i = 0; i < 4; i++) {
            assert_int_equal(gcnspv_module_binding(module, i)->set, 3);
            assert_int_equal(gcnspv_module_binding(module, i)->binding, 7 + i);
        }
    }
    close_shader(&f);
}

static void test_a_generic_module_has_constants(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "reloads");
    set_entry(&f, 0, plain_view(ISA, INPUT_ADDRESS, 24, 10));
    resolve_again(&f);
    assert_int_equal(emit_module(&f, f.state)->constant_count, 0);
    const gcnspv_module *module = emit_module(&f, NULL);
    assert_int_equal(module->constant_count, 2);
    assert_int_equal(count_decorations(module, SpvDecorationSpecId), 2);
    for (uint32_t i = 0; i < 2; i++) {
        const gcnspv_datum *constant = gcnspv_module_constant(module, i);
        assert_int_equal(gcnspv_state_datum(f.state, constant),
                         constant->source == GCNSPV_DATA_BUFFER_STRIDE ? 24 : f.table[0][3]);
    }
    close_shader(&f);
}

static void test_bindings_are_aliased_only_where_they_may_overlap(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "copy");
    assert_int_equal(count_decorations(emit_module(&f, f.state), SpvDecorationAliased), 0);
    assert_int_equal(count_decorations(emit_module(&f, NULL), SpvDecorationAliased), 2);
    set_entry(&f, 0, plain_view(ISA, RESULT_ADDRESS + 16, 0, 16));
    resolve_again(&f);
    assert_int_equal(count_decorations(emit_module(&f, f.state), SpvDecorationAliased), 2);
    close_shader(&f);
}

static uint32_t count_fences(const gcnspv_module *module)
{
    uint32_t count = 0;
    for (size_t at = 5; at < module->word_count; at += module->words[at] >> SpvWordCountShift)
        count += (module->words[at] & SpvOpCodeMask) == SpvOpMemoryBarrier;
    return count;
}

static void test_only_a_shader_that_polls_has_fences(void **state)
{
    (void)state;
    for (uint32_t polls = 0; polls < 2; polls++) {
        fixture f;
        open_shader(&f, polls ? "relay" : "copy");
        const gcnspv_module *module = emit_module(&f, f.state);
        assert_int_equal(count_fences(module), 2 * polls);
        assert_int_equal(count_decorations(module, SpvDecorationCoherent), 2 * polls);
        close_shader(&f);
    }
}

static void test_an_entry_that_may_vary_is_non_uniform(void **state)
{
    (void)state;
    for (uint32_t varies = 0; varies < 2; varies++) {
        fixture f;
        open_shader(&f, varies ? "start indexed_by_data byte_stores" : "start indexed byte_stores");
        assert_non_null(find_binding(emit_module(&f, NULL), GCNSPV_BINDING_PAGE_TABLE));
        f.layout.table_capacity = 100;
        const gcnspv_module *module = emit_module(&f, NULL);
        assert_int_equal(find_binding(module, GCNSPV_BINDING_BUFFER_ARRAY)->descriptor_count, 100);
        assert_int_equal(count_decorations(module, SpvDecorationNonUniform) > 0, varies);
        assert_int_equal(module->paged_access, 0);

        f.host.features &= ~GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS;
        assert_int_equal(emit_module(&f, NULL)->paged_access, varies ? GCNSPV_ACCESS_WRITE : 0);
        close_shader(&f);
    }
}

static void test_an_unmapped_pointer_takes_the_page_table_or_a_caveat(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "start given adrift");
    assert_int_equal(emit_module(&f, f.state)->paged_access, 0);
    for (uint32_t i = 0; i < gcnspv_program_resource_count(f.program); i++)
        if (gcnspv_state_resource(f.state, i)->kind == GCNSPV_RESOURCE_POINTER)
            assert_int_equal(gcnspv_state_place_buffer(f.state, i, 0, 0), GCNSPV_OK);
    const gcnspv_module *module = emit_module(&f, f.state);
    assert_true(module->paged_access & GCNSPV_ACCESS_WRITE);
    assert_int_equal(module->caveat_count, 0);

    f.host.features &= ~GCNSPV_FEATURE_DEVICE_ADDRESS;
    module = emit_module(&f, f.state);
    assert_int_equal(module->paged_access, 0);
    assert_int_equal(module->caveat_count, 1);
    assert_non_null(strstr(gcnspv_module_caveat(module, 0)->text, "unmapped"));

    module = emit_module(&f, NULL);
    uint32_t mentions = 0;
    for (uint32_t i = 0; i < module->caveat_count; i++)
        mentions += strstr(gcnspv_module_caveat(module, i)->text, "unmapped") != NULL;
    assert_int_equal(mentions, 1);
    close_shader(&f);
}

static void test_lds_in_a_buffer_needs_the_group_counts(void **state)
{
    (void)state;
    fixture f;
    describe_shader(&f, "start given lds_exchange");
    set_lds_size(f.stage, 65536);
    assert_int_equal(gcnspv_context_create(NULL, &f.context), GCNSPV_OK);
    memset(f.resolve.group_counts, 0, sizeof f.resolve.group_counts);
    assert_int_equal(recompile_with(&f, f.context, &f.result), GCNSPV_ERROR_ARGUMENT);
    memcpy(f.resolve.group_counts, f.guest.dispatch, sizeof f.guest.dispatch);
    assert_int_equal(recompile_with(&f, f.context, &f.result), GCNSPV_OK);
    const gcnspv_module *module = gcnspv_result_module(f.result, 0);
    assert_int_equal(module->lds_buffer_size, 65536);
    assert_int_equal(module->shared_memory_size, 0);
    assert_true(count_decorations(module, SpvDecorationCoherent) > 0);
    close_shader(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_data_holds_only_the_words_in_use),
        cmocka_unit_test(test_what_the_layout_has_no_room_for_goes_in_a_buffer),
        cmocka_unit_test(test_a_generic_module_has_constants),
        cmocka_unit_test(test_bindings_are_aliased_only_where_they_may_overlap),
        cmocka_unit_test(test_only_a_shader_that_polls_has_fences),
        cmocka_unit_test(test_an_entry_that_may_vary_is_non_uniform),
        cmocka_unit_test(test_an_unmapped_pointer_takes_the_page_table_or_a_caveat),
        cmocka_unit_test(test_lds_in_a_buffer_needs_the_group_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
