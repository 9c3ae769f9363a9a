/* An *aggregate* is an atomic that one lane makes on behalf of others, with all their data
 * combined. Compilers make it of an atomic whose address the lanes share. */
#ifndef GCNSPV_IR_AGGREGATE_H
#define GCNSPV_IR_AGGREGATE_H

#include "recompiler/ir/combination.h"
#include "recompiler/ir/uniformity.h"

typedef struct ir_aggregate {
    ir_ref atomic;
    ir_ref election; /* the boolean that picks the one lane */
    ir_ref lanes;    /* those that it acts for */
    ir_ref share;    /* the data of each, or IR_NONE for the constant */
    uint32_t constant;
} ir_aggregate;

/* Whether just one lane makes the atomic, if any of `found->lanes` is on. */
bool ir_match_election(const ir_function *fn, ir_ref atomic, ir_aggregate *found);

/* After that: whether an atomic by each of those lanes would leave the same in memory. Sets
 * the share, and marks in `is_step` the shuffles that combine the shares and the mask that counts.
 */
bool ir_match_share(ir_lazy_uniformity *u, const ir_combinations *combinations, ir_aggregate *found,
                    bool *is_step);

#endif
