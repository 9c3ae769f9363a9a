/* A *combination* applies one operation to a value's copies in many lanes: a reduction or a scan.
 * Compilers spell it out in shuffles, each in its own way. */
#ifndef GCNSPV_IR_COMBINATION_H
#define GCNSPV_IR_COMBINATION_H

#include "recompiler/ir/ir.h"

/* The imm of a COMBINE and of a SUBGROUP_COMBINE. */
typedef enum ir_span {
    IR_OVER_SOME_LANES, /* only a step on the way */
    IR_OVER_ALL_LANES,
    IR_UP_TO_OWN_LANE,
    IR_BELOW_OWN_LANE
} ir_span;

/* Their flags name the operation as an atomic's do. The order of these leaves no trace. */
typedef struct ir_combiner {
    ir_op op; /* none for the other atomics */
    uint32_t identity;
    bool is_idempotent;
    bool is_float; /* it then has no identity */
} ir_combiner;

extern const ir_combiner ir_combiners[IR_ATOMIC_COUNT];

static inline const ir_combiner *ir_combiner_of(const ir_inst *inst)
{
    return &ir_combiners[inst->flags >> IR_ATOMIC_SHIFT];
}

typedef struct ir_combination {
    ir_ref value;
    ir_ref base; /* what is combined */
    ir_atomic kind;
    ir_span span;
} ir_combination;

typedef LIST(ir_combination) ir_combinations;

/* Finds them in the blocks that shuffle, with all their steps. Floats are only found over all
 * lanes. The function has the wave's control flow, and no copies. */
ir_combinations ir_find_combinations(workspace *space, const ir_function *fn);

/* Makes the value a COMBINE, in place. */
void ir_recover_combination(ir_function *fn, const ir_combination *found);

#endif
