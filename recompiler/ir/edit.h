/* Small edits for the passes that reshape the flow and carry values round it in variables. */
#ifndef GCNSPV_IR_EDIT_H
#define GCNSPV_IR_EDIT_H

#include "recompiler/ir/ir.h"

ir_ref ir_add_u32(workspace *space, ir_function *fn, uint32_t value);
ir_ref ir_add_undef(workspace *space, ir_function *fn, ir_type type);

/* A *probe* has no operands, and gives each invocation a b32 that the driver can't know and that is
 * never all ones. This makes it available from the function's start. */
ir_ref ir_add_probe(workspace *space, ir_function *fn, ir_inst probe);

/* An operation on two values, after `anchor` or first in the block. Nothing is known of its bits.
 */
ir_ref ir_insert_binary(workspace *space, ir_function *fn, uint32_t block, ir_ref anchor, ir_op op,
                        ir_ref x, ir_ref y);

/* Takes time in proportion to the block's length. */
ir_ref ir_insert_before(workspace *space, ir_function *fn, ir_ref later, ir_inst inst);

/* Adds the instruction at the block's end, with the origin of the block's exit. */
ir_ref ir_append_to(workspace *space, ir_function *fn, uint32_t block, ir_inst inst);
void ir_append_set(workspace *space, ir_function *fn, uint32_t block, uint32_t variable,
                   ir_ref value);

/* Makes the block branch to `target` if the variable holds that block's index. The caller sets
 * next[1]. */
void ir_branch_on_variable(workspace *space, ir_function *fn, uint32_t block, uint32_t variable,
                           uint32_t target);

/* What stands for `value` at the end or in the body of `block`. It may add instructions. */
typedef ir_ref (*ir_rewrite_fn)(void *user, ir_ref value, uint32_t block);

/* Rewrites each operand in a block, and its condition. A phi's are used in the predecessors. */
void ir_rewrite_uses(ir_function *fn, uint32_t block, ir_rewrite_fn rewrite, void *user);

/* Gives each block the index that `place` has for it. The flow analysis is then stale. */
void ir_move_blocks(workspace *space, ir_function *fn, const uint32_t *place);

/* Adds an empty last block whose one predecessor is `from`, which has no edge to it yet. */
ir_block *ir_add_block_from(workspace *space, ir_function *fn, uint32_t from);

/* Moves the block's exit into an empty block right after it, to which it then jumps. The indices of
 * later blocks grow by one, and the flow analysis is stale. */
void ir_split_off_exit(workspace *space, ir_function *fn, uint32_t block);

/* Likewise adds an empty block that returns, as the false edge of one that had only a jump. */
void ir_add_return(workspace *space, ir_function *fn, uint32_t block);

static inline bool ir_is_bare_return(const ir_function *fn, uint32_t block)
{
    return !ir_block_at(fn, block)->first && !ir_successor_count(ir_block_at(fn, block));
}

/* Gives a block that had only a jump a false edge, on which every phi of `to` is undefined. */
void ir_add_false_edge(workspace *space, ir_function *fn, uint32_t from, uint32_t to);

/* Updates neither predecessors nor phis. */
static inline void ir_redirect(ir_block *block, uint32_t from, uint32_t to)
{
    block->next[block->next[0] != from] = to;
}

#endif
