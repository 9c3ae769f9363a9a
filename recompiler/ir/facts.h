/* What one lane knows at each point of a function in flow order: when it gets there, and what each
 * boolean is. Both are functions of variables, which are the booleans that can't be seen into:
 * compares, inputs, and the phis that a loop changes. They are numbered in flow order. */
#ifndef GCNSPV_IR_FACTS_H
#define GCNSPV_IR_FACTS_H

#include "recompiler/ir/bdd.h"
#include "recompiler/ir/ir.h"

/* The steps that one question about paths may take. Past that, less is known. */
enum { IR_PATH_BUDGET = 64 };

/* A factor on every budget. */
typedef enum ir_effort { IR_USUAL_EFFORT = 1, IR_GREAT_EFFORT = 4 } ir_effort;

typedef struct ir_block_facts {
    bdd reached;  /* holds whenever the lane is in the block; BDD_FALSE if it never is */
    bdd taken[2]; /* likewise, on each edge out */
    const ir_ref *steps;
    const ir_ref *after_phis; /* which are the first steps */
} ir_block_facts;

typedef struct ir_facts {
    const ir_function *fn;
    /* Whether the lane was launched and takes ANY to mean its own bit, rather than following the
     * wave. */
    bool per_lane;
    bdd_store store;
    bdd *of; /* by boolean value; holds wherever its block is reached */
    /* With one more, at which the last one's steps end. A block's *steps* are its instructions
     * without those that only compute data: its phis, booleans, selects, accesses, effects and
     * READ_FIRSTs. */
    ir_block_facts *blocks;
    const ir_ref *variables; /* by number: IR_NONE, the boolean leaves, and then the steps */
    ir_ref live;             /* the input that says whether it is no helper, or IR_NONE */
    word_list launched;      /* the inputs that say whether the lane was launched */
} ir_facts;

void ir_find_facts(workspace *space, const ir_function *fn, bool per_lane, ir_effort effort,
                   ir_facts *facts);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define IR_FOR_EACH_STEP(facts, block, step)                              \
    for (const ir_ref *step = (facts)->blocks[block].steps,               \
                      *end_of_steps = (facts)->blocks[(block) + 1].steps; \
         (step) != end_of_steps; (step)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The boolean that is a function's latest variable. */
static inline ir_ref ir_top_value(const ir_facts *facts, bdd x)
{
    return facts->variables[bdd_top_variable(&facts->store, x)];
}

/* IR_TRUE or IR_FALSE if the boolean is that wherever `given` holds, else IR_NONE. */
static inline ir_ref ir_decide(ir_facts *facts, ir_ref value, bdd given)
{
    bdd fact = facts->of[value];
    if (fact <= BDD_TRUE)
        return fact ? IR_TRUE : IR_FALSE;
    /* A function of a variable that is later than all of `given`'s is decided by nothing in it. */
    if (given == BDD_TRUE ||
        bdd_only_variable(&facts->store, fact) > bdd_top_variable(&facts->store, given))
        return IR_NONE;
    bdd answer = bdd_decide(&facts->store, fact, given, IR_PATH_BUDGET);
    return answer == BDD_TOO_LARGE ? IR_NONE : answer ? IR_TRUE : IR_FALSE;
}

/* `path` and `condition`, or just `path` if that is too large. */
static inline bdd ir_narrow(ir_facts *facts, bdd path, bdd condition)
{
    bdd both = bdd_and(&facts->store, path, condition, IR_PATH_BUDGET);
    return both == BDD_TOO_LARGE ? path : both;
}

/* What holds on edge number `index` into a block. */
static inline bdd ir_edge_fact(const ir_facts *facts, uint32_t block, uint32_t index)
{
    uint32_t from = ir_predecessors(facts->fn, ir_block_at(facts->fn, block))[index];
    return facts->blocks[from].taken[ir_block_at(facts->fn, from)->next[0] != block];
}

#endif
