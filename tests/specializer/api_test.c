/* The specializer's contract: arguments, memory and threads. It links nothing else of gcnspv. */
#include <gcnspv/specializer.h>
#include <spirv/unified1/spirv.h>

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define OP(name, ...) \
    (uint32_t)(COUNT(((uint32_t[]){__VA_ARGS__})) + 1) << 16 | SpvOp##name, __VA_ARGS__

enum { MAIN = 1, VOID, ACTION, UINT, POINTER, FIRST, SECOND, SHARED, ENTRY, SUM, BOUND };

/* Stores the sum of constants 7 and 3, whose defaults are 10 and 200. */
/* clang-format off */
static const uint32_t module[] = {
    SpvMagicNumber, 0x10000, 0, BOUND, 0,
    OP(Capability, SpvCapabilityShader),
    OP(MemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450),
    OP(EntryPoint, SpvExecutionModelGLCompute, MAIN, 'm'),
    OP(ExecutionMode, MAIN, SpvExecutionModeLocalSize, 1, 1, 1),
    OP(Name, FIRST, 'a'),
    OP(Decorate, FIRST, SpvDecorationSpecId, 7),
    OP(Decorate, SECOND, SpvDecorationSpecId, 3),
    OP(TypeVoid, VOID),
    OP(TypeFunction, ACTION, VOID),
    OP(TypeInt, UINT, 32, 0),
    OP(TypePointer, POINTER, SpvStorageClassWorkgroup, UINT),
    OP(SpecConstant, UINT, FIRST, 10),
    OP(SpecConstant, UINT, SECOND, 200),
    OP(Variable, POINTER, SHARED, SpvStorageClassWorkgroup),
    OP(Function, VOID, MAIN, 0, ACTION),
    OP(Label, ENTRY),
    OP(IAdd, UINT, SUM, FIRST, SECOND),
    OP(Store, SHARED, SUM),
    1 << 16 | SpvOpReturn,
    1 << 16 | SpvOpFunctionEnd,
};
/* clang-format on */

static const gcnspv_specializer_info plain = {
    .struct_size = sizeof plain, .words = module, .word_count = COUNT(module)};

/* The value of the variant's one constant, or 0 on any failure. */
static uint32_t sum_of(const gcnspv_specializer *specializer, const gcnspv_constant_value *values,
                       uint32_t count)
{
    const gcnspv_specialize_info info = {sizeof info, 0, values, count};
    gcnspv_spirv *spirv;
    if (gcnspv_specialize(specializer, &info, &spirv, NULL) != GCNSPV_OK)
        return 0;
    uint32_t sum = 0;
    uint32_t constants = 0;
    for (size_t at = 5; at < spirv->word_count; at += spirv->words[at] >> 16) {
        if ((spirv->words[at] & 0xffff) == SpvOpConstant) {
            sum = spirv->words[at + 3];
            constants++;
        }
    }
    gcnspv_spirv_destroy(spirv);
    return constants == 1 ? sum : 0;
}

static int create(void **state)
{
    /* The words need not outlive the call. */
    gcnspv_specializer_info info = plain;
    gcnspv_specializer *specializer;
    uint32_t words[COUNT(module)];
    info.words = memcpy(words, module, sizeof words);
    gcnspv_status status = gcnspv_specializer_create(&info, &specializer, NULL);
    *state = specializer;
    return status != GCNSPV_OK;
}

static int destroy(void **state)
{
    gcnspv_specializer_destroy(*state);
    return 0;
}

static void test_constants_are_listed_by_id(void **state)
{
    const gcnspv_constant *constant = gcnspv_specializer_constant(*state, 1);
    assert_int_equal(gcnspv_specializer_constant(*state, 0)->id, 3);
    assert_string_equal(gcnspv_specializer_constant(*state, 0)->name, "");
    assert_int_equal(constant->id, 7);
    assert_int_equal(constant->kind, GCNSPV_CONSTANT_UNSIGNED);
    assert_int_equal(constant->width, 32);
    assert_int_equal(constant->default_bits, 10);
    assert_string_equal(constant->name, "a");
    assert_null(gcnspv_specializer_constant(*state, 2));
}

static void test_values(void **state)
{
    const gcnspv_constant_value values[] = {{7, 1}, {1, 50}, {7, 0xff00000002}, {3, 40}};
    const uint32_t sums[] = {210, 201, 201, 202, 42};
    for (uint32_t count = 0; count < COUNT(sums); count++)
        assert_int_equal(sum_of(*state, values, count), sums[count]);
}

static void test_wrong_calls(void **state)
{
    gcnspv_specializer *specializer;
    gcnspv_spirv *spirv;
    gcnspv_specializer_error error;
    const gcnspv_specializer_info sources[] = {
        {.words = module, .word_count = COUNT(module)},
        {sizeof plain, .word_count = 9},
        {sizeof plain, .flags = 1, .words = module, .word_count = COUNT(module)},
    };
    for (size_t i = 0; i <= COUNT(sources); i++) {
        assert_int_equal(
            gcnspv_specializer_create(i ? &sources[i - 1] : NULL, &specializer, &error),
            GCNSPV_ERROR_ARGUMENT);
        assert_null(specializer);
        assert_int_equal(error.word, GCNSPV_NO_OFFSET);
        assert_true(error.text[0]);
    }
    const gcnspv_specialize_info variants[] = {
        {0}, {sizeof *variants, .flags = 0x80}, {sizeof *variants, .value_count = 1}};
    for (size_t i = 0; i < COUNT(variants); i++) {
        assert_int_equal(gcnspv_specialize(*state, &variants[i], &spirv, NULL),
                         GCNSPV_ERROR_ARGUMENT);
        assert_null(spirv);
    }
    assert_int_equal(gcnspv_specialize(NULL, NULL, &spirv, NULL), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_specialize(*state, NULL, NULL, NULL), GCNSPV_ERROR_ARGUMENT);
    gcnspv_specializer_destroy(NULL);
    gcnspv_spirv_destroy(NULL);
}

static void test_a_newer_struct_is_taken_while_its_new_fields_are_zero(void **state)
{
    struct {
        gcnspv_specialize_info info;
        uint64_t later;
    } newer;
    gcnspv_spirv *spirv;
    memset(&newer, 0, sizeof newer);
    newer.info.struct_size = sizeof newer;
    assert_int_equal(gcnspv_specialize(*state, &newer.info, &spirv, NULL), GCNSPV_OK);
    gcnspv_spirv_destroy(spirv);
    newer.later = 1;
    assert_int_equal(gcnspv_specialize(*state, &newer.info, &spirv, NULL), GCNSPV_ERROR_ARGUMENT);
}

static void test_an_error_has_its_word(void **state)
{
    (void)state;
    gcnspv_specializer_info info = plain;
    gcnspv_specializer *specializer;
    gcnspv_specializer_error error;
    info.word_count -= 3;
    assert_int_equal(gcnspv_specializer_create(&info, &specializer, &error),
                     GCNSPV_ERROR_INVALID_CODE);
    assert_int_equal(error.word, COUNT(module) - 5);
}

typedef struct budget {
    int left;
    int held;
} budget;

static void *allocate(void *user, size_t size)
{
    budget *b = user;
    if (b->left-- <= 0)
        return NULL;
    b->held++;
    return malloc(size);
}

static void release(void *user, void *memory)
{
    ((budget *)user)->held--;
    free(memory);
}

static void test_each_allocation_may_fail(void **state)
{
    (void)state;
    int allowed = 0;
    for (gcnspv_status status = GCNSPV_ERROR_OUT_OF_MEMORY; status != GCNSPV_OK; allowed++) {
        assert_int_equal(status, GCNSPV_ERROR_OUT_OF_MEMORY);
        budget b = {allowed, 0};
        const gcnspv_specializer_info info = {sizeof info, 0,       module, COUNT(module),
                                              allocate,    release, &b};
        gcnspv_specializer *specializer;
        gcnspv_spirv *spirv = NULL;
        status = gcnspv_specializer_create(&info, &specializer, NULL);
        if (status == GCNSPV_OK)
            status = gcnspv_specialize(specializer, NULL, &spirv, NULL);
        gcnspv_specializer_destroy(specializer);
        assert_true(!spirv || spirv->words[0] == SpvMagicNumber);
        gcnspv_spirv_destroy(spirv);
        assert_int_equal(b.held, 0);
    }
    assert_true(allowed > 3);
}

/* Returns the specializer if every variant was right. */
static void *make_variants(void *specializer)
{
    for (uint32_t i = 0; i < 500; i++)
        if (sum_of(specializer, &(gcnspv_constant_value){7, i}, 1) != 200 + i)
            return NULL;
    return specializer;
}

static void test_threads_share_one(void **state)
{
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, make_variants, *state), 0);
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *result;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_ptr_equal(result, *state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_constants_are_listed_by_id),
        cmocka_unit_test(test_values),
        cmocka_unit_test(test_wrong_calls),
        cmocka_unit_test(test_a_newer_struct_is_taken_while_its_new_fields_are_zero),
        cmocka_unit_test(test_an_error_has_its_word),
        cmocka_unit_test(test_each_allocation_may_fail),
        cmocka_unit_test(test_threads_share_one),
    };
    return cmocka_run_group_tests(tests, create, destroy);
}
