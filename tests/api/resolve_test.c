/* Resources, the memory that resolve reads, and keys. */
#include "tests/api/fixture.h"

enum { CONSTANTS, INPUT, OUTPUT, KEY_WORDS = 7 }; /* the resources of "copy" */

static const gcnspv_resource *resource(const fixture *f, uint32_t index)
{
    const gcnspv_resource *found = gcnspv_state_resource(f->state, index);
    assert_non_null(found);
    return found;
}

static void assert_range(const fixture *f, uint32_t index, uint64_t address, uint64_t size)
{
    const gcnspv_range *range = gcnspv_state_read_range(f->state, index);
    assert_non_null(range);
    assert_int_equal(range->address, address);
    assert_int_equal(range->size, size);
}

static void test_only_descriptors_are_read_on_the_cpu(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "copy");
    f.stage->user_data[TABLE_SGPR + 1] |= 0xdead0000;
    resolve_again(&f);
    assert_range(&f, 0, TABLE_ADDRESS, 32);
    assert_null(gcnspv_state_read_range(f.state, 1));

    assert_int_equal(gcnspv_program_resource_count(f.program), 3);
    assert_int_equal(resource(&f, CONSTANTS)->kind, GCNSPV_RESOURCE_POINTER);
    assert_int_equal(resource(&f, CONSTANTS)->address, TABLE_ADDRESS);
    assert_int_equal(resource(&f, CONSTANTS)->size, 68);
    assert_int_equal(resource(&f, INPUT)->access, GCNSPV_ACCESS_READ);
    assert_int_equal(resource(&f, OUTPUT)->access, GCNSPV_ACCESS_WRITE);
    assert_int_equal(resource(&f, OUTPUT)->flags, 0);
    assert_int_equal(resource(&f, OUTPUT)->size, 256);
    assert_memory_equal(resource(&f, OUTPUT)->descriptor, f.table[1], sizeof *f.table);
    close_shader(&f);
}

static void test_loads_of_one_descriptor_share_a_binding(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "reloads");
    const uint32_t everything =
        GCNSPV_ACCESS_READ | GCNSPV_ACCESS_WRITE | GCNSPV_ACCESS_ATOMIC | GCNSPV_ACCESS_FORMATTED;
    assert_int_equal(gcnspv_program_resource_count(f.program), 1);
    assert_int_equal(resource(&f, 0)->access, everything);
    assert_range(&f, 0, TABLE_ADDRESS, 16);
    const gcnspv_module *module = emit_module(&f, f.state);
    assert_int_equal(module->binding_count, 1);
    assert_int_equal(gcnspv_module_binding(module, 0)->access, everything);
    close_shader(&f);
}

static void test_nested_tables_and_unreadable_pointers(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "nested");
    assert_int_equal(resource(&f, 0)->flags, GCNSPV_RESOURCE_NULL | GCNSPV_RESOURCE_UNREADABLE);
    assert_int_equal(emit_module(&f, f.state)->binding_count, 0);

    memcpy(f.table[2], (uint32_t[]){0, TABLE_ADDRESS >> 32, 16}, 12);
    resolve_again(&f);
    assert_int_equal(resource(&f, 0)->address, RESULT_ADDRESS);
    assert_range(&f, 0, TABLE_ADDRESS + 32, 16);
    assert_range(&f, 1, TABLE_ADDRESS + 16, 16);

    f.resolve.read = NULL;
    resolve_again(&f);
    assert_true(resource(&f, 0)->flags & GCNSPV_RESOURCE_UNREADABLE);
    assert_null(gcnspv_state_read_range(f.state, 1));
    close_shader(&f);
}

static void test_null_descriptors_have_no_binding(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "copy");
    for (uint32_t word = 2; word < 4; word++) {
        set_entry(&f, 0, plain_view(ISA, INPUT_ADDRESS, 0, 256));
        f.table[0][word] = 0;
        resolve_again(&f);
        assert_int_equal(resource(&f, INPUT)->flags, GCNSPV_RESOURCE_NULL);
        assert_int_equal(emit_module(&f, f.state)->binding_count, 2);
    }
    close_shader(&f);
}

static void test_placement(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "copy");
    set_entry(&f, 0, plain_view(ISA, 0xf00000000026, 0, 99));
    f.resolve.buffer_address_bits = 40;
    resolve_again(&f);
    assert_int_equal(resource(&f, INPUT)->address, 0x26);
    assert_int_equal(resource(&f, INPUT)->host_offset, 6);
    assert_int_equal(resource(&f, INPUT)->host_range, 108);
    assert_int_equal(gcnspv_state_place_buffer(f.state, INPUT, 0x102, 50), GCNSPV_OK);
    assert_int_equal(resource(&f, INPUT)->host_range, 0x102 + 50);
    assert_int_equal(gcnspv_state_place_buffer(f.state, INPUT, 2, 0), GCNSPV_OK);
    assert_int_equal(resource(&f, INPUT)->flags, GCNSPV_RESOURCE_NULL);
    assert_int_equal(gcnspv_state_place_buffer(f.state, INPUT, 2, 1000), GCNSPV_OK);
    assert_int_equal(resource(&f, INPUT)->size, 99);
    close_shader(&f);
}

typedef struct key {
    uint32_t words[KEY_WORDS];
} key;

static key key_of(const fixture *f)
{
    key copy;
    uint32_t count = 0;
    const uint32_t *words = gcnspv_state_key(f->state, &count);
    assert_int_equal(count, KEY_WORDS);
    memcpy(copy.words, words, sizeof copy.words);
    return copy;
}

/* Whether the key changes with the input's V#. The module must change exactly then. */
static bool changes_key(buffer_view view)
{
    fixture f;
    gcnspv_result *before = NULL;
    open_shader(&f, "copy");
    key first = key_of(&f);
    assert_int_equal(emit_with(&f, f.context, f.state, &before), GCNSPV_OK);
    set_entry(&f, 0, view);
    f.stage->user_data[NUMBER_SGPR] = 77;
    resolve_again(&f);
    key second = key_of(&f);
    emit_module(&f, f.state);
    bool changes = memcmp(&first, &second, sizeof first) != 0;
    assert_int_equal(changes, !modules_are_equal(before, f.result));
    gcnspv_result_destroy(before);
    close_shader(&f);
    return changes;
}

static void test_a_key_holds_only_what_the_code_depends_on(void **state)
{
    (void)state;
    buffer_view unused_fields = plain_view(ISA, SUBJECT_ADDRESS, 0, 1000);
    unused_fields.stride = 12;
    unused_fields.format = 56;
    unused_fields.selects = 0;
    assert_false(changes_key(unused_fields));
    assert_false(changes_key(plain_view(ISA, RESULT_ADDRESS + 256, 0, 256)));
    assert_true(changes_key(plain_view(ISA, RESULT_ADDRESS + 240, 0, 256)));
    assert_true(changes_key(plain_view(ISA, INPUT_ADDRESS + 4, 0, 256)));
    assert_true(changes_key(plain_view(ISA, INPUT_ADDRESS, 0, 255)));
    assert_true(changes_key(plain_view(ISA, INPUT_ADDRESS, 0, 0)));
    assert_true(changes_key(plain_view(ISA, INPUT_ADDRESS, 16, 16)));
}

static void test_placing_can_end_an_overlap(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "copy");
    key disjoint = key_of(&f);
    set_entry(&f, 0, plain_view(ISA, RESULT_ADDRESS - 64, 0, 256));
    resolve_again(&f);
    key overlapping = key_of(&f);
    assert_memory_not_equal(&disjoint, &overlapping, sizeof disjoint);
    assert_int_equal(gcnspv_state_place_buffer(f.state, INPUT, 0, 64), GCNSPV_OK);
    key placed = key_of(&f);
    assert_memory_equal(&disjoint, &placed, sizeof disjoint);
    close_shader(&f);
}

static void test_a_table_gives_its_first_entry_and_stride(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "wide_entries");
    assert_int_equal(resource(&f, 1)->kind, GCNSPV_RESOURCE_TABLE);
    assert_int_equal(resource(&f, 1)->address, TABLE_ADDRESS + 16);
    assert_int_equal(resource(&f, 1)->stride, 48);
    assert_null(gcnspv_state_read_range(f.state, 0));
    assert_null(gcnspv_state_table_entry(f.state, 0, f.table[1]));

    set_entry(&f, 1, plain_view(ISA, RESULT_ADDRESS + 20, 8, 10));
    const gcnspv_resource *entry = gcnspv_state_table_entry(f.state, 1, f.table[1]);
    assert_int_equal(entry->access, GCNSPV_ACCESS_WRITE);
    assert_int_equal(entry->host_offset, 4);
    assert_int_equal(entry->host_range, 84);
    close_shader(&f);
}

static void test_constants_are_bound_from_the_codes_start(void **state)
{
    (void)state;
    fixture f;
    open_shader(&f, "start given constants");
    f.resolve.code_size = 4096;
    resolve_again(&f);
    uint32_t count = 0;
    for (uint32_t i = 0; i < gcnspv_program_resource_count(f.program); i++) {
        if (resource(&f, i)->kind != GCNSPV_RESOURCE_CODE)
            continue;
        assert_int_equal(resource(&f, i)->address, CODE_ADDRESS);
        assert_int_equal(resource(&f, i)->size, 4096);
        count++;
    }
    assert_int_equal(count, 2);
    close_shader(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_descriptors_are_read_on_the_cpu),
        cmocka_unit_test(test_loads_of_one_descriptor_share_a_binding),
        cmocka_unit_test(test_nested_tables_and_unreadable_pointers),
        cmocka_unit_test(test_null_descriptors_have_no_binding),
        cmocka_unit_test(test_placement),
        cmocka_unit_test(test_a_key_holds_only_what_the_code_depends_on),
        cmocka_unit_test(test_placing_can_end_an_overlap),
        cmocka_unit_test(test_a_table_gives_its_first_entry_and_stride),
        cmocka_unit_test(test_constants_are_bound_from_the_codes_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
