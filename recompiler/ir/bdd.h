/* Boolean functions as binary decision diagrams, so that "does this mask imply that one?" has an
 * exact answer however the guest spelled them. Equal functions are equal numbers.
 *
 * Later variables lie nearer the root. Narrowing a mask by a new condition then adds one node.
 * Each operation has a budget of steps, which bounds both its time and its depth of recursion. */
#ifndef GCNSPV_IR_BDD_H
#define GCNSPV_IR_BDD_H

#include "recompiler/support/workspace.h"

/* A node's index times two, plus one if it is negated. */
typedef uint32_t bdd;
enum { BDD_FALSE, BDD_TRUE };

/* The result of an operation that ran out of budget. It is never a valid operand. */
#define BDD_TOO_LARGE UINT32_MAX

typedef struct bdd_node {
    uint32_t variable; /* 0 in the constant */
    bdd low;           /* never negated */
    bdd high;
    uint32_t next_in_bucket;
} bdd_node;

typedef struct bdd_result {
    bdd x;
    bdd y;
    bdd result;
    bdd test; /* of bdd_select */
} bdd_result;

typedef struct bdd_store {
    workspace *space;
    LIST(bdd_node) nodes;
    uint32_t *buckets;
    uint32_t bucket_mask;
    bdd_result *results; /* a cache */
    uint32_t result_mask;
    int32_t budget;
    int32_t effort; /* multiplies every budget */
} bdd_store;

void bdd_init(bdd_store *store, workspace *space, uint32_t expected_variables, int32_t effort);

/* The number is not 0. */
bdd bdd_variable(bdd_store *store, uint32_t variable);

bdd bdd_and(bdd_store *store, bdd x, bdd y, int32_t budget);
bdd bdd_or(bdd_store *store, bdd x, bdd y, int32_t budget);
bdd bdd_select(bdd_store *store, bdd condition, bdd x, bdd y, int32_t budget);

/* A function, usually smaller, that equals x wherever `given` holds. Past the budget, x. */
bdd bdd_given(bdd_store *store, bdd x, bdd given, int32_t budget);

/* Where x holds for some values of the variables from `first` on. Past the budget, true. */
bdd bdd_before(bdd_store *store, bdd x, uint32_t first, int32_t budget);

/* Whether both can hold at once. Past the budget, true. */
bool bdd_overlap(bdd_store *store, bdd x, bdd y, int32_t budget);

/* The constant that x is wherever `given` holds. Otherwise, or past the budget, BDD_TOO_LARGE. */
bdd bdd_decide(bdd_store *store, bdd x, bdd given, int32_t budget);

static inline bdd bdd_not(bdd x)
{
    return x ^ 1;
}

static inline uint32_t bdd_top_variable(const bdd_store *store, bdd x)
{
    return store->nodes.items[x / 2].variable;
}

/* The variable that x is or is the negation of, or 0. */
static inline uint32_t bdd_only_variable(const bdd_store *store, bdd x)
{
    const bdd_node *node = &store->nodes.items[x / 2];
    return node->low == BDD_FALSE && node->high == BDD_TRUE ? node->variable : 0;
}

#endif
