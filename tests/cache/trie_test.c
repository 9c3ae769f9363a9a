/* What two threads that add the same key leave behind, played out on one thread. */
#include "recompiler/cache/trie.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct item {
    trie_node node;
    int key;
} item;

static trie set;
static const trie_node *being_added;
static bool was_chained_before_its_slot;

static bool is_chained(const trie_node *wanted)
{
    const trie_node *node = trie_next_added(&set, NULL);
    while (node && node != wanted)
        node = trie_next_added(&set, node);
    return node;
}

static bool has_key(const trie_node *node, const void *key)
{
    was_chained_before_its_slot = is_chained(being_added);
    return ((const item *)node)->key == *(const int *)key;
}

static item *add(item *added)
{
    being_added = &added->node;
    return (item *)trie_add(&set, &added->node, has_key, &added->key);
}

static void whatever_can_be_found_is_listed_and_no_loser_is(void **state)
{
    (void)state;
    static item first = {.node.hash = 7, .key = 1}, twin = {.node.hash = 7, .key = 1},
                other = {.node.hash = 7, .key = 2};
    assert_ptr_equal(add(&first), &first);
    assert_ptr_equal(add(&twin), &first);
    assert_ptr_equal(add(&other), &other);
    assert_true(was_chained_before_its_slot);
    assert_ptr_equal(trie_next(&set, NULL), &first);
    assert_ptr_equal(trie_next(&set, &first.node), &other);
    assert_null(trie_next(&set, &other.node));
    assert_true(is_chained(&twin.node)); /* so that its owner can free it */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whatever_can_be_found_is_listed_and_no_loser_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
