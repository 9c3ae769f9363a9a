/* Decision diagrams against truth tables. A function of six variables has its table in 64 bits. */
#include "recompiler/ir/bdd.h"
#include "tests/passes/runner.h"

enum { VARIABLES = 6, FUNCTIONS = 1500, AMPLE = 1 << 16 };

static bdd_store store;
static bdd functions[FUNCTIONS];
static uint64_t tables[FUNCTIONS];

static uint64_t table_of(bdd function)
{
    uint64_t table = 0;
    for (uint32_t row = 0; row < 64; row++) {
        bdd at = function;
        while (at > BDD_TRUE) {
            const bdd_node *node = &store.nodes.items[at / 2];
            at = (row >> (node->variable - 1) & 1 ? node->high : node->low) ^ (at & 1);
        }
        table |= (uint64_t)at << row;
    }
    return table;
}

static void add_random_function(uint32_t index)
{
    uint32_t x = random_below(index);
    uint32_t y = random_below(index);
    uint32_t z = random_below(index);
    switch (index % 4) {
    case 0:
        functions[index] = bdd_not(functions[x]);
        tables[index] = ~tables[x];
        break;
    case 1:
        functions[index] = bdd_and(&store, functions[x], functions[y], AMPLE);
        tables[index] = tables[x] & tables[y];
        break;
    case 2:
        functions[index] = bdd_or(&store, functions[x], functions[y], AMPLE);
        tables[index] = tables[x] | tables[y];
        break;
    default:
        functions[index] = bdd_select(&store, functions[x], functions[y], functions[z], AMPLE);
        tables[index] = (tables[x] & tables[y]) | (~tables[x] & tables[z]);
    }
}

static int set_up(void **state)
{
    workbench_set_up(state);
    bdd_init(&store, &bench, 1, 1); /* too few, so that its tables must grow */
    for (uint32_t v = 0; v < VARIABLES; v++) {
        functions[v] = bdd_variable(&store, v + 1);
        for (uint32_t row = 0; row < 64; row++)
            tables[v] |= (uint64_t)(row >> v & 1) << row;
    }
    for (uint32_t i = VARIABLES; i < FUNCTIONS; i++)
        add_random_function(i);
    return 0;
}

static void test_operations_match_truth_tables(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < FUNCTIONS; i++)
        assert_int_equal(table_of(functions[i]), tables[i]);
}

static void test_equal_functions_are_equal_numbers(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < FUNCTIONS; i++)
        for (uint32_t j = 0; j < i; j++)
            assert_int_equal(functions[i] == functions[j], tables[i] == tables[j]);
}

static void test_only_a_lone_variable_is_named(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        uint32_t variable = 0;
        for (uint32_t v = 0; v < VARIABLES; v++)
            variable = tables[i] == tables[v] || tables[i] == ~tables[v] ? v + 1 : variable;
        assert_int_equal(bdd_only_variable(&store, functions[i]), variable);
    }
}

static void test_overlap_and_given_are_exact(void **state)
{
    (void)state;
    for (uint32_t i = 1; i < FUNCTIONS; i++) {
        uint32_t j = random_below(i);
        assert_int_equal(bdd_overlap(&store, functions[i], functions[j], AMPLE),
                         (tables[i] & tables[j]) != 0);
        bdd simpler = bdd_given(&store, functions[i], functions[j], AMPLE);
        assert_int_equal(table_of(simpler) & tables[j], tables[i] & tables[j]);
        if (tables[j] && !(tables[j] & ~tables[i]))
            assert_int_equal(simpler, BDD_TRUE);
    }
}

static void test_later_variables_are_forgotten(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        uint32_t kept = random_below(VARIABLES + 1);
        uint64_t expected = 0;
        for (uint32_t row = 0; row < 64; row++)
            for (uint32_t other = row % (1u << kept); other < 64; other += 1u << kept)
                expected |= (tables[i] >> other & 1) << row;
        assert_int_equal(table_of(bdd_before(&store, functions[i], kept + 1, AMPLE)), expected);
        assert_int_equal(table_of(bdd_before(&store, functions[i], kept + 1, 2)) & expected,
                         expected);
    }
}

/* What an operation that gave up leaves in the cache must not mislead the next. */
static void test_a_spent_budget_gives_no_wrong_answer(void **state)
{
    (void)state;
    uint32_t given_up = 0;
    for (uint32_t i = 0; i < 10 * FUNCTIONS; i++) {
        uint32_t x = random_below(FUNCTIONS);
        uint32_t y = random_below(FUNCTIONS);
        int32_t budget = (int32_t)random_below(6);
        uint64_t both = tables[x] & tables[y];
        assert_true(bdd_overlap(&store, functions[x], functions[y], budget) || !both);
        assert_int_equal(
            table_of(bdd_given(&store, functions[x], functions[y], budget)) & tables[y], both);
        bdd hurried = bdd_and(&store, functions[x], functions[y], budget);
        bdd exact = bdd_and(&store, functions[x], functions[y], AMPLE);
        assert_int_equal(table_of(exact), both);
        assert_true(hurried == exact || hurried == BDD_TOO_LARGE);
        given_up += hurried == BDD_TOO_LARGE;
    }
    assert_true(given_up > FUNCTIONS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_operations_match_truth_tables),
        cmocka_unit_test(test_equal_functions_are_equal_numbers),
        cmocka_unit_test(test_only_a_lone_variable_is_named),
        cmocka_unit_test(test_overlap_and_given_are_exact),
        cmocka_unit_test(test_later_variables_are_forgotten),
        cmocka_unit_test(test_a_spent_budget_gives_no_wrong_answer),
    };
    return cmocka_run_group_tests(tests, set_up, workbench_tear_down);
}
