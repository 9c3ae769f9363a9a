/* A backward sweep for live values comes to a loop's phis after the body that feeds them, and would
 * have to revive that value by value. But most of those phis are live by the time that it enters
 * the loop, so it stops there, and takes what they get from the back edge for live at once. */
#ifndef GCNSPV_IR_LOOP_SEEDS_H
#define GCNSPV_IR_LOOP_SEEDS_H

#include "recompiler/ir/ir.h"

typedef struct ir_loop_seed {
    ir_ref phi;
    ir_ref next_round; /* its operand from the back edge, which lies after it in the array */
} ir_loop_seed;

typedef struct ir_loop_seeds {
    const ir_function *fn;
    uint32_t blocks_left;
    LIST(ir_loop_seed) of_loop;
} ir_loop_seeds;

static inline ir_loop_seeds ir_begin_loop_seeds(const ir_function *fn)
{
    return (ir_loop_seeds){.fn = fn, .blocks_left = fn->blocks.count};
}

/* Lists the seeds of the next loop that lie before `position`, and returns the last of them: the
 * sweep is to stop before it. Returns IR_NONE if no loop is left. */
ir_ref ir_next_loop_seeds(workspace *space, ir_loop_seeds *seeds, ir_ref position);

#endif
