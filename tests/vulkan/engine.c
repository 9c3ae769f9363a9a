/* How the engine maps guest memory, and what it reports, on cases built in memory. */
#include "tests/vulkan/support.h"

#define CODE_ADDRESS 0x100000000ull
#define DATA_ADDRESS 0x200000004ull /* less aligned than any device's storage buffers */
#define UNMAPPED_ADDRESS 0x300000000ull
#define LANES 8
#define RAW_DWORDS 0x00027facu /* a V#'s last word */

/* Each lane stores the complement of its word of one buffer in another. */
static const uint32_t complement[] = {
    0x34000082,             /* v_lshlrev_b32 v0, 2, v0 */
    0xe0301000, 0x80000100, /* buffer_load_dword v1, v0, s[0:3], 0 offen */
    0xbf8c0f70,             /* s_waitcnt vmcnt(0) */
    0x7e026f01,             /* v_not_b32 v1, v1 */
    0xe0701000, 0x80010100, /* buffer_store_dword v1, v0, s[4:7], 0 offen */
    0xbf810000,             /* s_endpgm */
};
static const uint32_t counting[2 * LANES] = {1, 2, 3, 4, 5, 6, 7, 8};

static vulkan_engine *robust;
static vulkan_engine *unrobust;
static guest_case guest;
static vulkan_report report;

static void map(uint64_t address, const uint32_t *words, size_t count)
{
    assert_true(case_add_segment(&guest, address, words, count * sizeof *words, &report.error));
}

static void set_buffer(uint32_t *descriptor, uint64_t address)
{
    const uint32_t words[] = {(uint32_t)address, (uint32_t)(address >> 32), LANES * 4, RAW_DWORDS};
    memcpy(descriptor, words, sizeof words);
}

static void start_case(const uint32_t *code, size_t size, uint64_t source, uint64_t target)
{
    case_free(&guest);
    guest = (guest_case){.isa = GCNSPV_ISA_GFX7, .dispatch = {1, 1, 1}};
    case_stage *stage =
        case_add_stage(&guest, GCNSPV_STAGE_COMPUTE, 64, CODE_ADDRESS, code, size, &report.error);
    assert_non_null(stage);
    stage->user_data_count = 8;
    set_buffer(&stage->user_data[0], source);
    set_buffer(&stage->user_data[4], target);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, 0x002c0040);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC2, 8 << 1); /* USER_SGPR */
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X, LANES);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_Y, 1);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_Z, 1);
}

static void start_complement(uint64_t source, uint64_t target)
{
    start_case(complement, sizeof complement, source, target);
}

/* The first `count` words at `address` must be the complements of 1, 2, ... `counted`, then of 0.
 */
static void assert_complements(vulkan_engine *engine, const vulkan_run_options *options,
                               uint64_t address, uint32_t count, uint32_t counted)
{
    if (vulkan_engine_run(engine, &guest, options, &report) != VULKAN_RAN)
        fail_msg("%s", report.error.text);
    uint32_t words[LANES];
    assert_true(case_read(&guest, address, words, count * sizeof *words));
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(words[i], ~(i < counted ? i + 1 : 0));
}

static void test_a_buffer_spans_adjacent_segments(void **state)
{
    (void)state;
    start_complement(DATA_ADDRESS, DATA_ADDRESS);
    map(DATA_ADDRESS + 12, counting + 3, LANES - 3);
    map(DATA_ADDRESS, counting, 3);
    assert_complements(robust, NULL, DATA_ADDRESS, LANES, LANES);
}

static void test_buffers_end_where_memory_does(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        start_complement(DATA_ADDRESS, DATA_ADDRESS + 0x1008);
        map(DATA_ADDRESS, counting, 3);
        map(DATA_ADDRESS + 0x1008, NULL, 5);
        const vulkan_run_options options = {.generic = i >= 2};
        assert_complements(i % 2 ? robust : unrobust, &options, DATA_ADDRESS + 0x1008, 5, 3);
    }
}

static void test_an_unmapped_buffer_reads_as_zero(void **state)
{
    (void)state;
    for (int generic = 0; generic < 2; generic++) {
        start_complement(UNMAPPED_ADDRESS, DATA_ADDRESS);
        map(DATA_ADDRESS, counting, LANES);
        assert_complements(robust, &(vulkan_run_options){.generic = generic}, DATA_ADDRESS, LANES,
                           0);
    }
}

static void test_data_goes_in_a_buffer_without_push_constants(void **state)
{
    (void)state;
    const gcnspv_layout layout = {sizeof layout, .set = 1, .first_binding = 3};
    start_complement(DATA_ADDRESS, DATA_ADDRESS + LANES * 4);
    map(DATA_ADDRESS, counting, COUNT(counting));
    assert_complements(unrobust, &(vulkan_run_options){.layout = &layout}, DATA_ADDRESS + LANES * 4,
                       LANES, LANES);

    const gcnspv_module *module = vulkan_engine_module(unrobust);
    assert_int_equal(module->push_constant_size, 0);
    assert_true(module->data_size > 0);
    for (uint32_t i = 0; i < module->binding_count; i++) {
        assert_int_equal(gcnspv_module_binding(module, i)->set, 1);
        assert_in_range(gcnspv_module_binding(module, i)->binding, 3, 2 + module->binding_count);
    }
}

static void test_hidden_features_leave_the_profile(void **state)
{
    (void)state;
    uint64_t features = vulkan_engine_host(robust)->features;
    assert_int_equal(vulkan_engine_host(unrobust)->features,
                     features & ~GCNSPV_FEATURE_ROBUST_BUFFERS);
}

static void test_a_refusal_has_a_status_and_an_offset(void **state)
{
    (void)state;
    const uint32_t code[] = {0xbf800000, 0xbe80fe00, 0xbf810000}; /* s_nop, no opcode, s_endpgm */
    start_case(code, sizeof code, 0, 0);
    assert_int_equal(vulkan_engine_run(robust, &guest, NULL, &report), VULKAN_REFUSED);
    assert_int_equal(report.status, GCNSPV_ERROR_INVALID_CODE);
    assert_int_equal(report.offset, 4);
    assert_mentions(report.error.text, "be80fe00");
    assert_null(vulkan_engine_module(robust));
}

static void test_a_device_limit_is_no_refusal(void **state)
{
    (void)state;
    const gcnspv_layout layout = {sizeof layout, .set = 1000, .push_constant_size = 128};
    start_complement(DATA_ADDRESS, DATA_ADDRESS);
    map(DATA_ADDRESS, counting, LANES);
    assert_int_equal(
        vulkan_engine_run(robust, &guest, &(vulkan_run_options){.layout = &layout}, &report),
        VULKAN_FAILED);
    assert_int_equal(report.status, GCNSPV_OK);
    assert_mentions(report.error.text, "descriptor sets");
    /* Neither the case nor the engine is the worse for it. */
    assert_complements(robust, NULL, DATA_ADDRESS, LANES, LANES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_buffer_spans_adjacent_segments),
        cmocka_unit_test(test_buffers_end_where_memory_does),
        cmocka_unit_test(test_an_unmapped_buffer_reads_as_zero),
        cmocka_unit_test(test_data_goes_in_a_buffer_without_push_constants),
        cmocka_unit_test(test_hidden_features_leave_the_profile),
        cmocka_unit_test(test_a_refusal_has_a_status_and_an_offset),
        cmocka_unit_test(test_a_device_limit_is_no_refusal),
    };
    robust = create_strict_engine(0);
    unrobust = create_strict_engine(GCNSPV_FEATURE_ROBUST_BUFFERS);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    case_free(&guest);
    vulkan_engine_destroy(robust);
    vulkan_engine_destroy(unrobust);
    return failures;
}
