/* A set that only grows, and that needs no lock: a hash trie whose empty slots are filled by
 * compare-and-swap. Nodes never move, and are also chained in the order of their arrival. */
#ifndef GCNSPV_CACHE_TRIE_H
#define GCNSPV_CACHE_TRIE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TRIE_ROOT_BITS = 12, TRIE_BRANCH_BITS = 2 };

/* The first member of what it holds. Zeros make an empty node, and an empty trie. */
typedef struct trie_node {
    uint64_t hash;
    _Atomic(struct trie_node *) children[1 << TRIE_BRANCH_BITS];
    _Atomic(struct trie_node *) next;
} trie_node;

typedef struct trie {
    _Atomic(trie_node *) roots[1 << TRIE_ROOT_BITS];
    _Atomic(trie_node *) first;
    _Atomic(trie_node *) recent; /* near the chain's end */
} trie;

typedef bool (*trie_match_fn)(const trie_node *node, const void *wanted);

static inline trie_node *trie_follow(_Atomic(trie_node *) const *slot)
{
    return atomic_load((_Atomic(trie_node *) *)slot);
}

/* The hash's highest bits are used first. */
static inline trie_node *trie_find(const trie *set, uint64_t hash, trie_match_fn matches,
                                   const void *wanted)
{
    trie_node *node = trie_follow(&set->roots[hash >> (64 - TRIE_ROOT_BITS)]);
    for (uint64_t path = hash << TRIE_ROOT_BITS; node; path <<= TRIE_BRANCH_BITS) {
        if (node->hash == hash && matches(node, wanted))
            break;
        node = trie_follow(&node->children[path >> (64 - TRIE_BRANCH_BITS)]);
    }
    return node;
}

/* Returns `added`, whose hash is set, or the match that was there first. Either way `added`
 * stays in the chain, and must last as long as the set. */
trie_node *trie_add(trie *set, trie_node *added, trie_match_fn matches, const void *wanted);

/* The set's members in order, from NULL. */
trie_node *trie_next(const trie *set, const trie_node *previous);

/* Likewise, with the nodes that lost to a match. */
static inline trie_node *trie_next_added(const trie *set, const trie_node *previous)
{
    return trie_follow(previous ? &previous->next : &set->first);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none */
#define TRIE_FOR_EACH(set, type, item)                            \
    for (type *item = (type *)trie_next(set, NULL); item != NULL; \
         item = (type *)trie_next(set, (const trie_node *)item))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
