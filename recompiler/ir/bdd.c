#include "recompiler/ir/bdd.h"

#include "recompiler/support/bits.h"

/* Marks the cache's entries for bdd_given on their first operand, for bdd_decide on their second,
 * and for bdd_select on both. */
#define GIVEN_TAG 0x80000000u

void bdd_init(bdd_store *store, workspace *space, uint32_t expected_variables, int32_t effort)
{
    uint32_t mask = fill_below(expected_variables | 31);
    *store = (bdd_store){.space = space, .bucket_mask = mask, .effort = effort};
    /* Operations grow faster than variables, and a small store is not worth clearing more for. */
    store->result_mask = min_u32(mask > 63 ? mask * 4 + 3 : mask, 1023);
    store->buckets = NEW_ZEROED(space, uint32_t, mask + 1);
    store->results = NEW_ZEROED(space, bdd_result, store->result_mask + 1);
    store->nodes.capacity = mask + 1;
    store->nodes.items = NEW_SCRATCH(space, bdd_node, store->nodes.capacity);
    LIST_ADD(space, store->nodes) = (bdd_node){0};
}

static uint32_t hash(uint32_t a, uint32_t b)
{
    return (a * 0x9e3779b1u + b) * 0x85ebca6bu >> 10;
}

static uint32_t *bucket_of(const bdd_store *store, uint32_t variable, bdd low, bdd high)
{
    return &store->buckets[hash(low + variable * 0x1003fu, high) & store->bucket_mask];
}

static void add_buckets(bdd_store *store)
{
    store->bucket_mask = store->bucket_mask * 4 + 3;
    store->buckets = NEW_ZEROED(store->space, uint32_t, store->bucket_mask + 1);
    for (uint32_t i = 1; i < store->nodes.count; i++) {
        bdd_node *node = &store->nodes.items[i];
        uint32_t *bucket = bucket_of(store, node->variable, node->low, node->high);
        node->next_in_bucket = *bucket;
        *bucket = i;
    }
}

static bdd make_node(bdd_store *store, uint32_t variable, bdd low, bdd high)
{
    if (low == high)
        return low;
    bdd negated = low & 1;
    low ^= negated;
    high ^= negated;
    uint32_t *bucket = bucket_of(store, variable, low, high);
    for (uint32_t i = *bucket; i; i = store->nodes.items[i].next_in_bucket) {
        const bdd_node *node = &store->nodes.items[i];
        if (node->variable == variable && node->low == low && node->high == high)
            return i * 2 + negated;
    }
    uint32_t index = store->nodes.count;
    LIST_ADD(store->space, store->nodes) = (bdd_node){variable, low, high, *bucket};
    *bucket = index;
    if (index / 2 > store->bucket_mask)
        add_buckets(store);
    return index * 2 + negated;
}

bdd bdd_variable(bdd_store *store, uint32_t variable)
{
    return make_node(store, variable, BDD_FALSE, BDD_TRUE);
}

/* Two functions with their latest variable false, and with it true. */
typedef struct split {
    uint32_t variable;
    bdd x[2];
    bdd y[2];
} split;

static inline split split_on_top(const bdd_store *store, bdd x, bdd y)
{
    const bdd_node *a = &store->nodes.items[x / 2];
    const bdd_node *b = &store->nodes.items[y / 2];
    split s = {max_u32(a->variable, b->variable), {x, x}, {y, y}};
    if (a->variable == s.variable) {
        s.x[0] = a->low ^ (x & 1);
        s.x[1] = a->high ^ (x & 1);
    }
    if (b->variable == s.variable) {
        s.y[0] = b->low ^ (y & 1);
        s.y[1] = b->high ^ (y & 1);
    }
    return s;
}

static bdd_result *cached(const bdd_store *store, bdd x, bdd y)
{
    return &store->results[hash(x, y) & store->result_mask];
}

/* The conjunction if it takes no step, else BDD_TOO_LARGE. */
static inline bdd plain_and(bdd x, bdd y)
{
    if (x <= BDD_TRUE)
        return x ? y : BDD_FALSE;
    if (y <= BDD_TRUE)
        return y ? x : BDD_FALSE;
    return (x ^ y) > 1 ? BDD_TOO_LARGE : x == y ? x : BDD_FALSE;
}

/* NOLINTBEGIN(misc-no-recursion): the budget bounds the depth */

static bdd conjoin_nodes(bdd_store *store, bdd x, bdd y);

static inline bdd conjoin(bdd_store *store, bdd x, bdd y)
{
    return x > BDD_TRUE && y > BDD_TRUE && (x ^ y) > 1 ? conjoin_nodes(store, x, y)
                                                       : plain_and(x, y);
}

NOT_INLINED static bdd conjoin_nodes(bdd_store *store, bdd x, bdd y)
{
    bdd_result *entry = cached(store, x, y);
    if (entry->x == x && entry->y == y)
        return entry->result;
    if (--store->budget < 0)
        return BDD_FALSE;
    split s = split_on_top(store, x, y);
    bdd low = conjoin(store, s.x[0], s.y[0]);
    bdd high = conjoin(store, s.x[1], s.y[1]);
    if (store->budget < 0)
        return BDD_FALSE;
    /* One often implies the other. */
    bdd result = low == s.x[0] && high == s.x[1]   ? x
                 : low == s.y[0] && high == s.y[1] ? y
                                                   : make_node(store, s.variable, low, high);
    *entry = (bdd_result){.x = x, .y = y, .result = result};
    return result;
}

static inline bdd side_of(const bdd_store *store, bdd x, uint32_t variable, bool is_high)
{
    const bdd_node *node = &store->nodes.items[x / 2];
    return node->variable != variable ? x : (is_high ? node->high : node->low) ^ (x & 1);
}

static bdd choose(bdd_store *store, bdd test, bdd x, bdd y)
{
    if (test <= BDD_TRUE || x == y)
        return test == BDD_TRUE ? x : y;
    if (x <= BDD_TRUE)
        return conjoin(store, bdd_not(test), y ^ x) ^ x;
    if (y <= BDD_TRUE)
        return conjoin(store, test, x ^ y) ^ y;
    bdd_result *entry = cached(store, x + test * 0x10001u, y);
    if (entry->x == (x | GIVEN_TAG) && entry->y == (y | GIVEN_TAG) && entry->test == test)
        return entry->result;
    if (--store->budget < 0)
        return BDD_FALSE;
    uint32_t top = max_u32(bdd_top_variable(store, test),
                           max_u32(bdd_top_variable(store, x), bdd_top_variable(store, y)));
    bdd low = choose(store, side_of(store, test, top, false), side_of(store, x, top, false),
                     side_of(store, y, top, false));
    bdd high = choose(store, side_of(store, test, top, true), side_of(store, x, top, true),
                      side_of(store, y, top, true));
    if (store->budget < 0)
        return BDD_FALSE;
    bdd result = make_node(store, top, low, high);
    *entry = (bdd_result){x | GIVEN_TAG, y | GIVEN_TAG, result, test};
    return result;
}

/* Masks are mostly chains, in which one side of each node is constant, so this mostly loops. */
static bool overlap(bdd_store *store, bdd x, bdd y)
{
    for (;;) {
        split s = split_on_top(store, x, y);
        bdd sides[2] = {plain_and(s.x[0], s.y[0]), plain_and(s.x[1], s.y[1])};
        bool is_open[2] = {sides[0] == BDD_TOO_LARGE, sides[1] == BDD_TOO_LARGE};
        if ((!is_open[0] && sides[0]) || (!is_open[1] && sides[1]) || --store->budget < 0)
            return true;
        if (!is_open[0] && !is_open[1])
            return false;
        if (is_open[0] && is_open[1]) {
            bdd_result *entry = cached(store, x, y);
            if (entry->x == x && entry->y == y)
                return entry->result != BDD_FALSE;
            if (overlap(store, s.x[0], s.y[0]) || overlap(store, s.x[1], s.y[1]))
                return true;
            *entry = (bdd_result){.x = x, .y = y, .result = BDD_FALSE};
            return false;
        }
        x = is_open[0] ? s.x[0] : s.x[1];
        y = is_open[0] ? s.y[0] : s.y[1];
    }
}

/* Coudert and Madre's restrict: where one side of a node doesn't matter, take the other. */
static bdd restrict_to(bdd_store *store, bdd x, bdd given)
{
    if (x <= BDD_TRUE || given <= BDD_TRUE)
        return x;
    if (x / 2 == given / 2)
        return x == given;
    bdd_result *entry = cached(store, x | GIVEN_TAG, given);
    if (entry->x == (x | GIVEN_TAG) && entry->y == given)
        return entry->result;
    if (--store->budget < 0)
        return x;

    split s = split_on_top(store, x, given);
    bdd result = BDD_FALSE;
    if (s.y[0] == BDD_FALSE || s.y[1] == BDD_FALSE) {
        result = restrict_to(store, s.x[s.y[0] == BDD_FALSE], s.y[s.y[0] == BDD_FALSE]);
    } else if (s.x[0] == s.x[1]) {
        result = restrict_to(store, x, bdd_not(conjoin(store, bdd_not(s.y[0]), bdd_not(s.y[1]))));
    } else {
        bdd low = restrict_to(store, s.x[0], s.y[0]);
        result = make_node(store, s.variable, low, restrict_to(store, s.x[1], s.y[1]));
    }
    if (store->budget >= 0)
        *entry = (bdd_result){.x = x | GIVEN_TAG, .y = given, .result = result};
    return result;
}

static bdd forget_from(bdd_store *store, bdd x, uint32_t first)
{
    uint32_t top = bdd_top_variable(store, x);
    if (top < first || --store->budget < 0)
        return x;
    bdd low = forget_from(store, side_of(store, x, top, false), first);
    bdd high = forget_from(store, side_of(store, x, top, true), first);
    return bdd_not(conjoin(store, bdd_not(low), bdd_not(high)));
}

/* NOLINTEND(misc-no-recursion) */

bdd bdd_and(bdd_store *store, bdd x, bdd y, int32_t budget)
{
    store->budget = budget * store->effort;
    bdd result = conjoin(store, x, y);
    return store->budget < 0 ? BDD_TOO_LARGE : result;
}

bdd bdd_or(bdd_store *store, bdd x, bdd y, int32_t budget)
{
    store->budget = budget * store->effort;
    bdd result = conjoin(store, bdd_not(x), bdd_not(y));
    return store->budget < 0 ? BDD_TOO_LARGE : bdd_not(result);
}

bdd bdd_select(bdd_store *store, bdd condition, bdd x, bdd y, int32_t budget)
{
    store->budget = budget * store->effort;
    bdd result = choose(store, condition, x, y);
    return store->budget < 0 ? BDD_TOO_LARGE : result;
}

bdd bdd_given(bdd_store *store, bdd x, bdd given, int32_t budget)
{
    store->budget = budget * store->effort;
    bdd result = restrict_to(store, x, given);
    return store->budget < 0 ? x : result;
}

bdd bdd_before(bdd_store *store, bdd x, uint32_t first, int32_t budget)
{
    store->budget = budget * store->effort;
    bdd result = forget_from(store, x, first);
    return store->budget < 0 ? BDD_TRUE : result;
}

bdd bdd_decide(bdd_store *store, bdd x, bdd given, int32_t budget)
{
    bdd_result *entry = cached(store, x, given | GIVEN_TAG);
    if (entry->x == x && entry->y == (given | GIVEN_TAG))
        return entry->result;
    bdd result = !bdd_overlap(store, x, given, budget)            ? BDD_FALSE
                 : !bdd_overlap(store, bdd_not(x), given, budget) ? BDD_TRUE
                                                                  : BDD_TOO_LARGE;
    *entry = (bdd_result){.x = x, .y = given | GIVEN_TAG, .result = result};
    return result;
}

bool bdd_overlap(bdd_store *store, bdd x, bdd y, int32_t budget)
{
    bdd both = plain_and(x, y);
    store->budget = budget * store->effort;
    return both == BDD_TOO_LARGE ? overlap(store, x, y) : both != BDD_FALSE;
}
