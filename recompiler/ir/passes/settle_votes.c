/* Ends the questions about other lanes in a function that was lifted along one lane's flow. */
#include "recompiler/ir/agreement.h"
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"

/* Returns whether it answered any. */
static bool answer(ir_agreement *agreement, ir_function *fn, ir_op op)
{
    bool has_answered = false;
    IR_FOR_EACH_WITH (fn, op, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        bool are_all_on = op != IR_OP_READ_FIRST || ir_skip_copies(fn, inst->arg[1]) == IR_TRUE;
        if (are_all_on && ir_lanes_agree(agreement, inst->arg[0], inst->block)) {
            ir_replace(fn, ref, inst->arg[0]);
            has_answered = true;
        }
    }
    return has_answered;
}

/* Which of the dominator's edges leads to `from`, and so to the join: 0, 1, or 2 for either. */
static uint32_t side_of(const ir_function *fn, uint32_t join, uint32_t from)
{
    uint32_t above = ir_block_at(fn, join)->dominator, side = 0;
    for (const uint32_t *next = ir_block_at(fn, above)->next; side < 2; side++) {
        if (from == above ? next[side] == join
                          : ir_block_at(fn, next[side])->predecessor_count == 1 &&
                                ir_dominates(fn, next[side], from))
            break;
    }
    return side;
}

/* A phi of true and false that only says which way a branch went is that branch's condition. */
static void recover_condition(workspace *space, ir_function *fn, ir_ref ref)
{
    const ir_inst *phi = ir_at(fn, ref);
    const ir_block *join = ir_block_at(fn, phi->block);
    ir_ref condition = ir_block_at(fn, join->dominator)->condition;
    uint32_t agrees = 0;
    for (uint32_t i = 0; condition && i < join->predecessor_count; i++) {
        ir_ref bit = ir_phi_operands(fn, phi)[i];
        uint32_t side = bit <= IR_TRUE ? side_of(fn, phi->block, ir_predecessors(fn, join)[i]) : 2;
        if (side == 2)
            return;
        agrees += side == (bit == IR_FALSE);
    }
    if (!condition || (agrees && agrees != join->predecessor_count))
        return;
    if (!agrees)
        condition = ir_append_to(space, fn, join->dominator,
                                 (ir_inst){.op = IR_OP_NOT, .type = IR_BOOL, .arg = {condition}});
    ir_replace(fn, ref, condition);
}

static void recover_conditions(workspace *space, ir_function *fn)
{
    for (uint32_t b = 1; b < fn->blocks.count; b++)
        for (ir_ref ref = ir_is_loop_header(fn, b) ? IR_NONE : ir_block_at(fn, b)->first;
             ir_at(fn, ref)->op == IR_OP_PHI; ref = ir_at(fn, ref)->next)
            if (ir_at(fn, ref)->type == IR_BOOL)
                recover_condition(space, fn, ref);
}

ir_function *ir_settle_votes(workspace *space, ir_function *fn, bool rebuilds)
{
    ir_agreement agreement = {.space = space, .fn = fn};
    /* The ballot of what is true for this lane is no constant. */
    IR_FOR_EACH_WITH (fn, IR_OP_BALLOT, ref)
        ir_redefine(fn, ref, IR_OP_CROSSING, IR_NONE);
    IR_FOR_EACH_WITH (fn, IR_OP_CROSSING, ref)
        if (ir_at(fn, ref)->imm == IR_PRESENT)
            ir_replace(fn, ref, IR_TRUE);
    answer(&agreement, fn, IR_OP_ANY);
    answer(&agreement, fn, IR_OP_UNIFORM);
    bool has_copied_words = answer(&agreement, fn, IR_OP_READ_FIRST);
    if (!fn->form_is_decided) {
        fn->form_is_decided = true;
        IR_FOR_EACH_WITH (fn, IR_OP_SELECT, ref)
            ir_at(fn, ref)->is_settled = false;
    }
    recover_conditions(space, fn);
    if (rebuilds)
        fn = ir_simplify_once(space, fn);
    else if (has_copied_words)
        ir_forward_copies(fn);
    /* Of the booleans, only a branch's is looked into before the next rebuild. */
    for (uint32_t b = 0; ir_may_have(fn, IR_OP_COPY) && b < fn->blocks.count; b++)
        ir_block_at(fn, b)->condition = ir_skip_copies(fn, ir_block_at(fn, b)->condition);
    if (!ir_next_with(fn, IR_OP_UNIFORM, IR_ZERO) &&
        ir_find_crossing(space, fn) == GCNSPV_NO_OFFSET)
        return fn;
    ir_function_recycle(space, fn);
    return NULL;
}
