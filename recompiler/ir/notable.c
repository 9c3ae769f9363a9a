#include "recompiler/ir/notable.h"

word_list ir_list_notable(workspace *space, const ir_function *fn)
{
    if (fn->notable.items)
        return fn->notable;
    const size_t count = fn->insts.count;
    ir_ref *found = NEW_SCRATCH(space, ir_ref, count), *next = found;
    const ir_inst *first = fn->insts.items;
    for (const ir_inst *inst = first + IR_FIRST_FREE_REF; inst != first + count; inst++)
        if (SELDOM(ir_is_notable((ir_op)inst->op)))
            *next++ = (ir_ref)(inst - first);
    return (word_list){found, (uint32_t)(next - found), 0};
}

void ir_begin_notable(workspace *space, ir_function *fn, uint32_t room)
{
    fn->notable = (word_list){NEW_LASTING(space, ir_ref, room), 0, room};
}

word_list ir_keep_notable(workspace *space, ir_function *fn)
{
    if (fn->notable.items)
        return fn->notable;
    const word_list found = ir_list_notable(space, fn);
    ir_begin_notable(space, fn, found.count + 1);
    memcpy(fn->notable.items, found.items, found.count * sizeof(ir_ref));
    fn->notable.count = found.count;
    return fn->notable;
}

word_list ir_list_accesses(workspace *space, const ir_function *fn)
{
    if (fn->has_accesses_in_order)
        return ir_list_notable(space, fn);
    word_list found = {NEW_SCRATCH(space, ir_ref, fn->insts.count), 0, 0};
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        IR_FOR_EACH_INST (fn, b, ref)
            if (SELDOM(ir_is_notable((ir_op)ir_at(fn, ref)->op)))
                found.items[found.count++] = ref;
    return found;
}
