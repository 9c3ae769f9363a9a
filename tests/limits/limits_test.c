/* Each of gcnspv_limits lets through a shader that just meets it, and no other. */
#include "tests/limits/shapes.h"

#include <stdio.h>

typedef struct trial {
    const char *shape;
    const char *limit;
    size_t field;
    uint32_t needed;
    uint32_t usual; /* the default, where the shape is past it */
} trial;

#define LIMIT(name) #name, offsetof(gcnspv_limits, name)

static const trial trials[] = {
    {"ifs", LIMIT(code_size), 8 + 24 * 50 + 24, 0},
    {"ifs", LIMIT(instructions), 1 + 4 * 50 + 2, 0},
    {"calls", LIMIT(instructions), 1 + 3 * 20 + 2, 0},
    {"ifs", LIMIT(blocks), 1 + 2 * 50, 0},
    {"nested_ifs", LIMIT(nesting), 20, 0},
    {"irreducible_loops", LIMIT(irreducible_loops), 1030, 1024},
    {"nested_calls", LIMIT(call_depth), 40, 32},
    {"calls", LIMIT(inlined_calls), 20, 0},
    {"jumps", LIMIT(indirect_jumps), 520, 511},
    {"descriptors", LIMIT(descriptors), 2100 + 2, 2048},
};

static gcnspv_status create_context(size_t field, uint32_t value, gcnspv_context **context)
{
    gcnspv_limits limits = {.struct_size = sizeof limits};
    memcpy((char *)&limits + field, &value, sizeof value);
    const gcnspv_context_info info = {.struct_size = sizeof info, .limits = &limits};
    return gcnspv_context_create(&info, context);
}

static void assert_refused(const sample *shape, const trial *t, uint32_t given, uint32_t named)
{
    char number[32], name[64];
    gcnspv_context *context = NULL;
    gcnspv_result *result = NULL;
    assert_int_equal(create_context(t->field, given, &context), GCNSPV_OK);
    gcnspv_status status = gcnspv_recompile(context, &shape->request.info, &result);
    const char *text = gcnspv_context_error(context);
    (void)snprintf(number, sizeof number, "more than %u ", named);
    (void)snprintf(name, sizeof name, "(gcnspv_limits.%s)", t->limit);
    if (status != GCNSPV_ERROR_LIMIT || !strstr(text, number) || !strstr(text, name))
        fail_msg("%s with %s at %u: \"%s\"", t->shape, t->limit, named, text);
    assert_null(result);
    gcnspv_context_destroy(context);
}

static void test_a_limit_is_exact(void **state)
{
    const trial *t = *state;
    sample *shape = open_shape(t->shape);
    gcnspv_context *context = NULL;
    gcnspv_result *result = NULL;
    assert_refused(shape, t, t->needed - 1, t->needed - 1);
    if (t->usual)
        assert_refused(shape, t, 0, t->usual);
    assert_int_equal(create_context(t->field, t->needed, &context), GCNSPV_OK);
    assert_ok(context, gcnspv_recompile(context, &shape->request.info, &result));
    gcnspv_result_destroy(result);
    gcnspv_context_destroy(context);
    close_sample(shape);
}

static void test_working_memory_is_counted_for_each_call(void **state)
{
    (void)state;
    const trial t = {"mask_chain", LIMIT(working_memory_mib), 0, 0};
    sample *large = open_shape(t.shape), *small = open_shape("ifs");
    gcnspv_context *context = NULL;
    gcnspv_result *result = NULL;
    assert_refused(large, &t, 1, 1);
    assert_int_equal(create_context(t.field, 1, &context), GCNSPV_OK);
    for (int i = 0; i < 20; i++) {
        assert_int_equal(gcnspv_recompile(context, &large->request.info, &result),
                         GCNSPV_ERROR_LIMIT);
        assert_ok(context, gcnspv_recompile(context, &small->request.info, &result));
        gcnspv_result_destroy(result);
    }
    gcnspv_context_destroy(context);
    close_sample(large);
    close_sample(small);
}

static void test_no_limit_of_a_shader_is_boundless(void **state)
{
    (void)state;
    gcnspv_context *context = NULL;
    for (size_t i = 0; i < COUNT(trials); i++)
        assert_int_equal(create_context(trials[i].field, UINT32_MAX, &context),
                         GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(create_context(offsetof(gcnspv_limits, nesting), 1023, &context),
                     GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(create_context(offsetof(gcnspv_limits, struct_size), 0, &context),
                     GCNSPV_ERROR_ARGUMENT);
    assert_null(context);
}

int main(void)
{
    struct CMUnitTest tests[2 + COUNT(trials)] = {
        cmocka_unit_test(test_working_memory_is_counted_for_each_call),
        cmocka_unit_test(test_no_limit_of_a_shader_is_boundless),
    };
    for (size_t i = 0; i < COUNT(trials); i++)
        tests[2 + i] = (struct CMUnitTest){.name = trials[i].limit,
                                           .test_func = test_a_limit_is_exact,
                                           .initial_state = (void *)&trials[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
