/* When does a lane need each value? A backward sweep, which prunes as it goes.
 *
 * An effect needs its operands when it is on, and a select needs each arm when it chooses it. A
 * select or a boolean that is decided wherever it is needed is replaced at that use, and a phi's
 * operand that is never needed becomes undefined. That removes the guest's predication. */
#ifndef GCNSPV_IR_DEMAND_H
#define GCNSPV_IR_DEMAND_H

#include "recompiler/ir/off_lane.h"

typedef struct ir_value_demand {
    bdd when;
    bdd after_loop; /* the part that comes from uses outside its loop, if a claim asks for that */
    bdd pruned_for; /* these two are the sweep's own */
    uint32_t kind;
} ir_value_demand;

/* Returns a pruned copy of facts->fn, and the demand for each value. With per-lane facts there must
 * be `off_lanes`. Then each branch on ANY tests the lane's own bit, and other ANY and READ_FIRST
 * operations become UNIFORM where that would be enough. */
ir_function *ir_prune_by_demand(workspace *space, ir_facts *facts, const ir_off_lanes *off_lanes,
                                const ir_value_demand **demands);

#endif
