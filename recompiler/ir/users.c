#include "recompiler/ir/users.h"

static bool *mark_all(workspace *space, const ir_function *fn, const word_list *values)
{
    bool *is_marked = NEW_ZEROED(space, bool, fn->insts.count);
    IR_FOR_EACH_IN (*values, ref)
        is_marked[ref] = true;
    return is_marked;
}

static bool reads_marked(const ir_function *fn, ir_inst *inst, const bool *is_marked)
{
    uint32_t count = 0;
    for (const ir_ref *operand = ir_operands(fn, inst, &count); count--; operand++)
        if (is_marked[*operand])
            return true;
    return false;
}

/* The first after `ref`, or IR_NONE. */
static ir_ref next_user(const ir_function *fn, const bool *is_marked, ir_ref ref)
{
    for (ir_inst *inst = ir_at(fn, ref), *end = ir_at(fn, fn->insts.count); ++inst != end;) {
        const ir_ref *arg = inst->arg;
        if (SELDOM(inst->op == IR_OP_CONST || inst->op == IR_OP_PHI)
                ? reads_marked(fn, inst, is_marked)
                : is_marked[arg[0]] | is_marked[arg[1]] | is_marked[arg[2]] | is_marked[arg[3]])
            return (ir_ref)(inst - fn->insts.items);
    }
    return IR_NONE;
}

/* They alone may come before their operands. */
static word_list list_loop_phis(workspace *space, const ir_function *fn)
{
    word_list phis = {0};
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        if (!ir_is_loop_header(fn, b))
            continue;
        IR_FOR_EACH_INST (fn, b, ref) {
            if (ir_at(fn, ref)->op == IR_OP_PHI)
                LIST_ADD(space, phis) = ref;
            else if (ir_at(fn, ref)->op != IR_OP_COPY)
                break;
        }
    }
    return phis;
}

void ir_forward_listed_copies(workspace *space, ir_function *fn, const word_list *copies)
{
    const bool *is_copy = mark_all(space, fn, copies);
    for (ir_ref ref = copies->items[0]; (ref = next_user(fn, is_copy, ref)) != IR_NONE;)
        ir_skip_copied_operands(fn, ir_at(fn, ref));
    const word_list phis = list_loop_phis(space, fn);
    IR_FOR_EACH_IN (phis, ref)
        ir_skip_copied_operands(fn, ir_at(fn, ref));
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        ir_block_at(fn, b)->condition = ir_skip_copies(fn, ir_block_at(fn, b)->condition);
}

bool ir_are_plainly_dead(workspace *space, const ir_function *fn, const word_list *values)
{
    bool *depends = mark_all(space, fn, values);
    for (ir_ref ref = values->items[0]; ref; ref = next_user(fn, depends, ref)) {
        if (ir_has(ir_at(fn, ref), IR_EFFECT))
            return false;
        depends[ref] = true;
    }
    const word_list phis = list_loop_phis(space, fn);
    IR_FOR_EACH_IN (phis, ref)
        if (!depends[ref] && reads_marked(fn, ir_at(fn, ref), depends))
            return false;
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        if (depends[ir_block_at(fn, b)->condition])
            return false;
    return true;
}
