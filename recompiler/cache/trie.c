#include "recompiler/cache/trie.h"

static void chain(trie *set, trie_node *added)
{
    trie_node *last = trie_follow(&set->recent);
    _Atomic(trie_node *) *link = last ? &last->next : &set->first;
    for (last = NULL; !atomic_compare_exchange_strong(link, &last, added); last = NULL)
        link = &last->next;
    atomic_store(&set->recent, added);
}

trie_node *trie_add(trie *set, trie_node *added, trie_match_fn matches, const void *wanted)
{
    /* Chained first, so that a walk of the set misses nothing that another thread has found. */
    chain(set, added);
    _Atomic(trie_node *) *slot = &set->roots[added->hash >> (64 - TRIE_ROOT_BITS)];
    for (uint64_t path = added->hash << TRIE_ROOT_BITS;; path <<= TRIE_BRANCH_BITS) {
        trie_node *node = NULL;
        if (atomic_compare_exchange_strong(slot, &node, added))
            return added;
        if (node->hash == added->hash && matches(node, wanted))
            return node;
        slot = &node->children[path >> (64 - TRIE_BRANCH_BITS)];
    }
}

static bool is_same(const trie_node *node, const void *wanted)
{
    return node == wanted;
}

trie_node *trie_next(const trie *set, const trie_node *previous)
{
    trie_node *node = trie_next_added(set, previous);
    while (node && !trie_find(set, node->hash, is_same, node))
        node = trie_next_added(set, node);
    return node;
}
