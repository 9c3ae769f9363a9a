/* What no case shows: pointers off the path, and waves that wait for each other. */
#include "tests/api/fixture.h"
#include "tools/vm_engine/engine.h"

#define UNMAPPED 0x7700000000u

/* The table's third entry then holds a good pointer and a stale one. */
static void open_with_pointers(fixture *f, const char *pieces)
{
    open_shader(f, pieces);
    memcpy(f->table[2], (uint64_t[]){TABLE_ADDRESS + 16, UNMAPPED}, 16);
    resolve_again(f);
}

static bool has_read(const fixture *f, uint64_t address)
{
    const gcnspv_range *range;
    for (uint32_t i = 0; (range = gcnspv_state_read_range(f->state, i)); i++)
        if (address - range->address < range->size)
            return true;
    return false;
}

static uint32_t count_resources(const fixture *f, uint32_t flags, uint64_t address)
{
    uint32_t count = 0;
    const gcnspv_resource *resource;
    for (uint32_t i = 0; (resource = gcnspv_state_resource(f->state, i)); i++)
        count += resource->flags == flags && resource->address == address;
    return count;
}

static void test_only_the_pointer_on_the_path_is_followed(void **state)
{
    fixture f;
    open_with_pointers(&f, *state);
    assert_true(has_read(&f, TABLE_ADDRESS + 16) && !has_read(&f, UNMAPPED));
    assert_int_equal(count_resources(&f, 0, RESULT_ADDRESS), 1);
    assert_int_equal(count_resources(&f, GCNSPV_RESOURCE_NULL | GCNSPV_RESOURCE_UNREADABLE, 0), 0);

    f.stage->user_data[NUMBER_SGPR] = 1;
    resolve_again(&f);
    assert_true(!has_read(&f, TABLE_ADDRESS + 16) && has_read(&f, UNMAPPED));
    assert_int_equal(count_resources(&f, 0, RESULT_ADDRESS), 0);
    assert_int_equal(count_resources(&f, GCNSPV_RESOURCE_NULL | GCNSPV_RESOURCE_UNREADABLE, 0), 1);
    close_shader(&f);
}

static void test_both_are_followed_where_the_gpu_decides(void **state)
{
    fixture f;
    open_with_pointers(&f, *state);
    assert_true(has_read(&f, TABLE_ADDRESS + 16) && has_read(&f, UNMAPPED));
    assert_false(has_read(&f, TABLE_ADDRESS + 64));
    assert_int_equal(count_resources(&f, 0, RESULT_ADDRESS), 1);
    close_shader(&f);
}

static void test_a_pointer_that_is_tested_for_null(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "unless_null");
    assert_false(has_read(&f, 0));
    assert_int_equal(count_resources(&f, GCNSPV_RESOURCE_NULL, 0), 1);
    close_shader(&f);
    open_with_pointers(&f, "unless_null");
    assert_int_equal(count_resources(&f, 0, RESULT_ADDRESS), 1);
    close_shader(&f);
}

static void test_a_wave_may_wait_for_a_later_one(void **state)
{
    (void)state;
    guest_case guest;
    case_error error;
    case_stage *stage = join_pieces(&guest, ISA, "wait_for_last_wave");
    uint32_t *words = add_memory(&guest, RESULT_ADDRESS, 8);
    const buffer_view view = plain_view(ISA, RESULT_ADDRESS, 0, 8);
    encode_view(ISA, &view, stage->user_data);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X, 256);
    if (!vm_engine_run(&guest, &(vm_engine_options){.loop_limit = 10000}, &error))
        fail_msg("%s", error.text);
    assert_int_equal(words[1], 256);
    case_free(&guest);
}

#define ON(test, pieces)                            \
    {                                               \
        (pieces), (test), .initial_state = (pieces) \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON(test_only_the_pointer_on_the_path_is_followed, "test_number either_pointer"),
        ON(test_only_the_pointer_on_the_path_is_followed, "test_number selected_pointer"),
        ON(test_both_are_followed_where_the_gpu_decides, "test_group either_pointer"),
        ON(test_both_are_followed_where_the_gpu_decides, "test_memory either_pointer"),
        cmocka_unit_test(test_a_pointer_that_is_tested_for_null),
        cmocka_unit_test(test_a_wave_may_wait_for_a_later_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
