/* LLVM ends a waterfall loop by a flag in a VGPR, which the lanes that were served have set. The
 * proof sees only into booleans, so the flag's test moves up through its phis and selects, to
 * where it meets the constants. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/support/pair_map.h"

enum { DEPTH = 4, MOST_EDGES = 4 };

typedef struct recovery {
    workspace *space;
    ir_function *fn;
    pair_map answers; /* from a flag and a constant, to whether they are equal */
} recovery;

/* NOLINTBEGIN(misc-no-recursion): at most DEPTH deep */

/* A select's other arm may be anything: it is what the lanes that were off have kept. */
static bool is_flag(const ir_function *fn, ir_ref value, uint32_t depth)
{
    const ir_inst *inst = ir_at(fn, ir_skip_copies(fn, value));
    if (inst->op == IR_OP_CONST || !depth)
        return inst->op == IR_OP_CONST;
    if (inst->op == IR_OP_SELECT)
        return is_flag(fn, inst->arg[1], depth - 1);
    uint32_t edges = ir_block_at(fn, inst->block)->predecessor_count;
    if (inst->op != IR_OP_PHI || ir_is_loop_header(fn, inst->block) || edges > MOST_EDGES)
        return false;
    while (edges && is_flag(fn, ir_phi_operands(fn, inst)[edges - 1], depth - 1))
        edges--;
    return !edges;
}

static ir_ref answer_for(recovery *r, ir_ref flag, ir_ref constant, uint32_t depth);

static ir_ref answer_for_select(recovery *r, ir_ref flag, ir_ref constant, uint32_t depth)
{
    const ir_inst select = *ir_at(r->fn, flag);
    ir_inst answer = {.op = IR_OP_SELECT, .type = IR_BOOL, .origin = select.origin};
    ir_ref anchor = flag;
    answer.arg[0] = select.arg[0];
    answer.arg[1] = answer_for(r, select.arg[1], constant, depth - 1);
    if (is_flag(r->fn, select.arg[2], depth - 1)) {
        answer.arg[2] = answer_for(r, select.arg[2], constant, depth - 1);
    } else {
        ir_inst test = {.op = IR_OP_IEQ,
                        .type = IR_BOOL,
                        .arg = {select.arg[2], constant},
                        .origin = select.origin};
        answer.arg[2] = anchor = ir_insert(r->space, r->fn, select.block, anchor, test);
    }
    return ir_insert(r->space, r->fn, select.block, anchor, answer);
}

static ir_ref answer_for_phi(recovery *r, ir_ref flag, ir_ref constant, uint32_t depth)
{
    ir_function *fn = r->fn;
    uint32_t block = ir_at(fn, flag)->block;
    ir_ref phi = ir_insert_phi(r->space, fn, block, IR_BOOL);
    for (uint32_t i = 0; i < ir_block_at(fn, block)->predecessor_count; i++) {
        ir_ref answer = answer_for(r, ir_phi_operands(fn, ir_at(fn, flag))[i], constant, depth - 1);
        ir_phi_operands(fn, ir_at(fn, phi))[i] = answer;
    }
    return phi;
}

/* It stands beside the flag, and so dominates all that the flag does. */
static ir_ref answer_for(recovery *r, ir_ref flag, ir_ref constant, uint32_t depth)
{
    flag = ir_skip_copies(r->fn, flag);
    const ir_inst *inst = ir_at(r->fn, flag);
    if (inst->op == IR_OP_CONST)
        return ir_const_bits(inst) == ir_const_bits(ir_at(r->fn, constant)) ? IR_TRUE : IR_FALSE;
    ir_ref answer = pair_map_get(&r->answers, flag, constant);
    if (!answer) {
        answer = inst->op == IR_OP_PHI ? answer_for_phi(r, flag, constant, depth)
                                       : answer_for_select(r, flag, constant, depth);
        pair_map_put(&r->answers, flag, constant, answer);
    }
    return answer;
}

/* NOLINTEND(misc-no-recursion) */

static bool tests_flag(const ir_function *fn, const ir_inst *inst)
{
    return ir_is_const(fn, inst->arg[1]) && ir_block_at(fn, inst->block)->loop != IR_NO_BLOCK &&
           is_flag(fn, inst->arg[0], DEPTH);
}

void ir_recover_flags(workspace *space, ir_function *fn)
{
    if (!ir_may_have(fn, IR_OP_READ_FIRST) || !ir_may_have(fn, IR_OP_PHI))
        return;
    recovery r = {.space = space, .fn = fn};
    pair_map_init(&r.answers, space, 0);
    const ir_ref end = fn->insts.count;
    IR_FOR_EACH_WITH (fn, IR_OP_IEQ, ref) {
        const ir_inst *test = ir_at(fn, ref);
        if (ref < end && tests_flag(fn, test))
            ir_replace(fn, ref, answer_for(&r, test->arg[0], test->arg[1], DEPTH));
    }
}
