/* Ends the questions about other lanes in a function that was lifted along one lane's flow. */
#include "recompiler/ir/agreement.h"
#include "recompiler/ir/notable.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/users.h"

static word_list list_questions(workspace *space, ir_function *fn)
{
    const word_list notable = ir_keep_notable(space, fn);
    word_list questions = {0};
    IR_FOR_EACH_IN (notable, ref)
        if (ir_at(fn, ref)->op <= IR_OP_CROSSING)
            LIST_ADD(space, questions) = ref;
    return questions;
}

/* Returns those that it answered. */
static word_list answer(ir_agreement *agreement, ir_function *fn, const word_list *questions,
                        ir_op op)
{
    word_list answered = {0};
    IR_FOR_EACH_IN (*questions, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        if (inst->op != op)
            continue;
        bool are_all_on = op != IR_OP_READ_FIRST || ir_skip_copies(fn, inst->arg[1]) == IR_TRUE;
        if (are_all_on && ir_lanes_agree(agreement, inst->arg[0], inst->block)) {
            ir_replace(fn, ref, inst->arg[0]);
            LIST_ADD(agreement->space, answered) = ref;
        }
    }
    return answered;
}

static bool needs_other_lanes(workspace *space, ir_function *fn, const word_list *questions)
{
    word_list open = {0};
    IR_FOR_EACH_IN (*questions, ref) {
        if (ir_at(fn, ref)->op == IR_OP_UNIFORM)
            return true;
        if (ir_has(ir_at(fn, ref), IR_CROSSES_LANES))
            LIST_ADD(space, open) = ref;
    }
    return open.count && !ir_are_plainly_dead(space, fn, &open) &&
           ir_find_crossing(space, fn) != GCNSPV_NO_OFFSET;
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

/* A phi of true and false may only say which way its dominator went. Returns how that branch's
 * condition gives it, as IR_OP_COPY or IR_OP_NOT, or else IR_OP_NONE. */
static ir_op relation_to_condition(const ir_function *fn, const ir_inst *phi)
{
    const ir_block *join = ir_block_at(fn, phi->block);
    if (phi->type != IR_BOOL || !ir_block_at(fn, join->dominator)->condition)
        return IR_OP_NONE;
    uint32_t agrees = 0;
    for (uint32_t i = 0; i < join->predecessor_count; i++) {
        ir_ref bit = ir_phi_operands(fn, phi)[i];
        uint32_t side = bit <= IR_TRUE ? side_of(fn, phi->block, ir_predecessors(fn, join)[i]) : 2;
        if (side == 2)
            return IR_OP_NONE;
        agrees += side == (bit == IR_FALSE);
    }
    return agrees == join->predecessor_count ? IR_OP_COPY : agrees ? IR_OP_NONE : IR_OP_NOT;
}

static void link_at_end(ir_function *fn, uint32_t b, ir_ref ref)
{
    ir_block *block = ir_block_at(fn, b);
    *(block->last ? &ir_at(fn, block->last)->next : &block->first) = ref;
    block->last = ref;
    ir_at(fn, ref)->block = b;
    ir_at(fn, ref)->next = IR_NONE;
}

/* Each keeps its place in the array, which is before its users. */
static void recover_conditions(ir_function *fn, uint32_t b)
{
    ir_block *join = ir_block_at(fn, b);
    ir_ref previous = IR_NONE;
    for (ir_ref ref = join->first, next = IR_NONE; ir_at(fn, ref)->op == IR_OP_PHI; ref = next) {
        next = ir_at(fn, ref)->next;
        ir_op op = relation_to_condition(fn, ir_at(fn, ref));
        if (!op) {
            previous = ref;
            continue;
        }
        *(previous ? &ir_at(fn, previous)->next : &join->first) = next;
        join->last = next ? join->last : previous;
        ir_redefine(fn, ref, op, ir_skip_copies(fn, ir_block_at(fn, join->dominator)->condition));
        link_at_end(fn, join->dominator, ref);
    }
}

ir_function *ir_settle_votes(workspace *space, ir_function *fn, bool rebuilds)
{
    ir_agreement agreement = {.space = space, .fn = fn};
    word_list questions = list_questions(space, fn);
    IR_FOR_EACH_IN (questions, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        /* The ballot of what is true for this lane is no constant. */
        if (inst->op == IR_OP_BALLOT)
            ir_redefine(fn, ref, IR_OP_CROSSING, IR_NONE);
        else if (inst->op == IR_OP_CROSSING && inst->imm == IR_PRESENT)
            ir_replace(fn, ref, IR_TRUE);
    }
    answer(&agreement, fn, &questions, IR_OP_ANY);
    answer(&agreement, fn, &questions, IR_OP_UNIFORM);
    const word_list words = answer(&agreement, fn, &questions, IR_OP_READ_FIRST);
    fn->form_is_decided = true;
    for (uint32_t b = 1; b < fn->blocks.count; b++)
        if (!ir_is_loop_header(fn, b))
            recover_conditions(fn, b);
    if (rebuilds) {
        fn = ir_simplify_once(space, fn);
        questions = list_questions(space, fn);
    } else if (words.count) {
        ir_forward_listed_copies(space, fn, &words);
    }
    /* Of the booleans, only a branch's is looked into before the next rebuild. */
    for (uint32_t b = 0; ir_may_have(fn, IR_OP_COPY) && b < fn->blocks.count; b++)
        ir_block_at(fn, b)->condition = ir_skip_copies(fn, ir_block_at(fn, b)->condition);
    if (!needs_other_lanes(space, fn, &questions))
        return fn;
    ir_function_recycle(space, fn);
    return NULL;
}
