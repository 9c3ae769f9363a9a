/* Who owns what, and when the library allocates. */
#include "tests/api/fixture.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct ledger {
    int made;
    int alive;
    int failing; /* the allocation that fails, counted from 1 */
} ledger;

static void *allocate(void *user, size_t size)
{
    ledger *book = user;
    if (++book->made == book->failing)
        return NULL;
    book->alive++;
    return memset(malloc(size), 0xa5, size);
}

static void release(void *user, void *memory)
{
    ((ledger *)user)->alive--;
    free(memory);
}

static gcnspv_status create_context(fixture *f, ledger *book)
{
    const gcnspv_context_info info = {sizeof info, 0, allocate, release, .allocator_user = book};
    return gcnspv_context_create(&info, &f->context);
}

static gcnspv_status translate_in_steps(fixture *f)
{
    gcnspv_status status = gcnspv_lift(f->context, &f->lift, &f->program);
    if (status == GCNSPV_OK)
        status = gcnspv_state_create(f->program, &f->state);
    if (status != GCNSPV_OK)
        return status;
    resolve_again(f);
    return emit_with(f, f->context, f->state, &f->result);
}

static void release_handles(fixture *f)
{
    gcnspv_result_destroy(f->result);
    gcnspv_state_destroy(f->state);
    gcnspv_program_destroy(f->program);
    f->result = NULL;
    f->state = NULL;
    f->program = NULL;
}

static gcnspv_status translate(fixture *f, bool at_once)
{
    return at_once ? recompile_with(f, f->context, &f->result) : translate_in_steps(f);
}

/* Returns whether the allocation that was to fail was ever asked for. */
static bool survive_failure(int failing, bool at_once)
{
    fixture f;
    ledger book = {.failing = failing};
    describe_shader(&f, "start indexed format_store");
    gcnspv_status status = create_context(&f, &book);
    if (status == GCNSPV_OK)
        status = translate(&f, at_once);
    bool failed = book.made >= failing;
    assert_int_equal(status, failed ? GCNSPV_ERROR_OUT_OF_MEMORY : GCNSPV_OK);
    if (failed && f.context) {
        assert_null(f.result);
        release_handles(&f);
        assert_int_equal(translate(&f, at_once), GCNSPV_OK);
    }
    close_shader(&f);
    assert_int_equal(book.alive, 0);
    return failed;
}

static void test_any_allocation_may_fail(void **state)
{
    (void)state;
    for (int at_once = 0; at_once < 2; at_once++) {
        int failing = 1;
        while (survive_failure(failing, at_once))
            failing++;
        assert_true(failing > 6);
    }
}

static void test_a_warm_context_allocates_only_the_handles(void **state)
{
    (void)state;
    for (int at_once = 0; at_once < 2; at_once++) {
        fixture f;
        ledger book = {0};
        describe_shader(&f, "start indexed loads");
        assert_int_equal(create_context(&f, &book), GCNSPV_OK);
        assert_int_equal(translate(&f, at_once), GCNSPV_OK);
        release_handles(&f);
        book.made = 0;
        assert_int_equal(translate(&f, at_once), GCNSPV_OK);
        assert_int_equal(book.made, 3);
        close_shader(&f);
    }
}

static void test_a_refusal_after_resolve_frees_the_state(void **state)
{
    (void)state;
    fixture f;
    ledger book = {0};
    describe_shader(&f, "start edited loads");
    f.host.features &= ~GCNSPV_FEATURE_DEVICE_ADDRESS;
    assert_int_equal(create_context(&f, &book), GCNSPV_OK);
    assert_int_equal(translate(&f, true), GCNSPV_ERROR_MISSING_FEATURE);
    assert_non_null(strstr(gcnspv_context_error(f.context), "DEVICE_ADDRESS"));
    close_shader(&f);
    assert_int_equal(book.alive, 0);
}

static void test_handles_outlive_their_context_and_the_code(void **state)
{
    (void)state;
    fixture f;
    gcnspv_result *first = NULL;
    open_shader(&f, "copy");
    assert_int_equal(recompile_with(&f, f.context, &first), GCNSPV_OK);
    gcnspv_context_destroy(f.context);
    memset(case_memory(&f.guest, CODE_ADDRESS, 4), 0xff, f.lift.code_size);

    assert_int_equal(gcnspv_context_create(NULL, &f.context), GCNSPV_OK);
    emit_module(&f, f.state);
    assert_true(modules_are_equal(first, f.result));
    assert_null(gcnspv_result_state(f.result, 0));
    close_shader(&f);
    assert_non_null(gcnspv_state_resource(gcnspv_result_state(first, 0), 2));
    assert_null(gcnspv_result_state(first, 1));
    gcnspv_result_destroy(first);
}

static void *emit_repeatedly(void *user)
{
    const fixture *f = user;
    gcnspv_context *context = NULL;
    gcnspv_state *state = NULL;
    bool agrees = gcnspv_context_create(NULL, &context) == GCNSPV_OK &&
                  gcnspv_state_create(f->program, &state) == GCNSPV_OK;
    for (int i = 0; agrees && i < 200; i++) {
        gcnspv_result *result = NULL;
        agrees = gcnspv_resolve(state, &f->resolve) == GCNSPV_OK &&
                 emit_with(f, context, state, &result) == GCNSPV_OK &&
                 modules_are_equal(result, f->result);
        gcnspv_result_destroy(result);
    }
    gcnspv_state_destroy(state);
    gcnspv_context_destroy(context);
    return agrees ? user : NULL;
}

static void test_threads_share_a_program(void **state)
{
    (void)state;
    fixture f;
    pthread_t threads[4];
    open_shader(&f, "reloads");
    emit_module(&f, f.state);
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, emit_repeatedly, &f), 0);
    for (int i = 0; i < 4; i++) {
        void *agrees = NULL;
        pthread_join(threads[i], &agrees);
        assert_non_null(agrees);
    }
    close_shader(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_allocation_may_fail),
        cmocka_unit_test(test_a_warm_context_allocates_only_the_handles),
        cmocka_unit_test(test_a_refusal_after_resolve_frees_the_state),
        cmocka_unit_test(test_handles_outlive_their_context_and_the_code),
        cmocka_unit_test(test_threads_share_a_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
