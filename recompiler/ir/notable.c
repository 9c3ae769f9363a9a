#include "recompiler/ir/notable.h"

static bool has_complete_list(const ir_function *fn)
{
    if (!fn->notable.items)
        return false;
    for (ir_ref ref = fn->notable_end; ref < fn->insts.count; ref++)
        if (ir_is_notable((ir_op)ir_at(fn, ref)->op))
            return false;
    return true;
}

word_list ir_list_notable(workspace *space, const ir_function *fn)
{
    if (has_complete_list(fn))
        return fn->notable;
    const size_t count = fn->insts.count;
    ir_ref *found = NEW_SCRATCH(space, ir_ref, count), *next = found;
    const ir_inst *first = fn->insts.items;
    for (const ir_inst *inst = first + IR_FIRST_FREE_REF; inst != first + count; inst++)
        if (SELDOM(ir_is_notable((ir_op)inst->op)))
            *next++ = (ir_ref)(inst - first);
    return (word_list){found, (uint32_t)(next - found), 0};
}

word_list ir_keep_notable(workspace *space, ir_function *fn)
{
    word_list found = ir_list_notable(space, fn);
    if (found.items != fn->notable.items)
        found.items = memcpy(NEW_LASTING(space, ir_ref, found.count), found.items,
                             found.count * sizeof(ir_ref));
    fn->notable_end = fn->insts.count;
    return fn->notable = found;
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
