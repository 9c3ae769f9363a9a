/* Very large shaders compile on the small stack of an emulator's worker thread.
 *
 *   flow_large NAME, as CMakeLists.txt lists them
 *
 * SPIR-V lets control flow nest 1,023 deep. What is deeper gets as far as that check. */
#include "tests/flow/compile.h"
#include "tests/vulkan/support.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { STACK_SIZE = 256 << 10, RSRC1 = 0x002c0040, RSRC2 = 5 << 1 };

static char file_name[64];

static void run_on_small_stack(compilation *c)
{
    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, STACK_SIZE), 0);
    assert_int_equal(pthread_create(&thread, &attributes, compile_case, c), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
}

static const case_stage *load_shader(guest_case *guest)
{
    case_error error;
    size_t size = 0;
    uint8_t *code = case_read_file(SHADER_DIR, file_name, &size, &error);
    assert_non_null(code);
    case_stage *stage = case_add_stage(guest, GCNSPV_STAGE_COMPUTE, 64, 0x1000, code, size, &error);
    free(code);
    assert_non_null(stage);
    const uint32_t view[] = {0, 1, 256, 0x27fac};
    memcpy(stage->user_data, view, sizeof view);
    stage->user_data_count = 5;
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, RSRC1);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC2, RSRC2);
    for (uint32_t axis = 0; axis < 3; axis++)
        case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X + axis, axis ? 1 : 64);
    return stage;
}

static void test_it_compiles(void **state)
{
    (void)state;
    guest_case guest = {.isa = GCNSPV_ISA_GFX7};
    size_t code_size = load_shader(&guest)->code_size;
    compilation c = {.guest = &guest};
    run_on_small_stack(&c);
    if (strncmp(file_name, "too_deep", 8) == 0) {
        assert_int_equal(c.status, GCNSPV_ERROR_LIMIT);
        assert_mentions(c.error.text, "more than 1022 nested");
    } else {
        assert_string_equal(c.error.text, "");
        assert_int_equal(c.status, GCNSPV_OK);
        /* None of the code is dead, so a module that is shorter than it has lost some. */
        assert_true(gcnspv_result_module(c.result, 0)->word_count * 4 > code_size);
    }
    gcnspv_result_destroy(c.result);
    case_free(&guest);
}

int main(int argc, char **argv)
{
    snprintf(file_name, sizeof file_name, "%s.bin", argc > 1 ? argv[1] : "ifs");
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_it_compiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
