/* A function's arrays. Dead values are left out: the plan gives them no valid resource, and the
 * check would have to tell them from the live ones. */
#include <string.h>

#include "recompiler/ir/liveness.h"
#include "recompiler/stored/stored.h"

/* The booleans that say what is known of a function. */
#define PROMISES offsetof(ir_function, compact)
#define PROMISE_COUNT (offsetof(ir_function, may_have) - PROMISES)

static ir_ref *number_live_values(workspace *space, const ir_function *fn, uint32_t *count)
{
    const bool *live = ir_find_live(space, fn);
    ir_ref *names = NEW_ZEROED(space, ir_ref, fn->insts.count);
    *count = 0;
    for (ir_ref ref = 0; ref < fn->insts.count; ref++)
        if (ref < IR_FIRST_FREE_REF || live[ref])
            names[ref] = (*count)++;
    return names;
}

static uint32_t add_to_pool(workspace *space, word_list *pool, const uint32_t *words,
                            uint32_t count, const ir_ref *names)
{
    for (uint32_t i = 0; i < count; i++)
        LIST_ADD(space, *pool) = names ? names[words[i]] : words[i];
    return pool->count - count;
}

static void copy_block(workspace *space, const ir_function *fn, uint32_t index, const ir_ref *names,
                       ir_function *copy)
{
    const ir_block *old = ir_block_at(fn, index);
    ir_block *block = ir_block_at(copy, index);
    uint32_t edges = old->predecessor_count;
    *block = *old;
    block->first = block->last = IR_NONE;
    block->condition = names[old->condition];
    block->predecessors = add_to_pool(space, &copy->pool, ir_predecessors(fn, old), edges, NULL);
    IR_FOR_EACH_INST (fn, index, ref) {
        if (!names[ref])
            continue;
        ir_inst *inst = ir_at(copy, names[ref]);
        inst->next = IR_NONE;
        for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
            inst->arg[i] = names[inst->arg[i]];
        if (inst->op == IR_OP_PHI)
            inst->imm = add_to_pool(space, &copy->pool, ir_phi_operands(fn, inst), edges, names);
        *(block->last ? &ir_at(copy, block->last)->next : &block->first) = names[ref];
        block->last = names[ref];
    }
}

void write_function(writer *w, const ir_function *fn)
{
    workspace *space = w->space;
    ir_function copy = {.wave_size = fn->wave_size};
    const ir_ref *names = number_live_values(space, fn, &copy.insts.count);
    copy.insts.items = NEW_SCRATCH(space, ir_inst, copy.insts.count);
    copy.blocks.items = NEW_SCRATCH(space, ir_block, fn->blocks.count);
    for (ir_ref ref = 0; ref < fn->insts.count; ref++)
        if (!ref || names[ref])
            *ir_at(&copy, names[ref]) = *ir_at(fn, ref);
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        copy_block(space, fn, b, names, &copy);
    put_part(w, (const char *)fn + PROMISES, PROMISE_COUNT);
    PUT_ARRAY(w, copy.insts.items, copy.insts.count);
    PUT_ARRAY(w, copy.blocks.items, fn->blocks.count);
    PUT_ARRAY(w, copy.pool.items, copy.pool.count);
}

ir_function *read_function(workspace *space, stored_bytes *parts, uint32_t wave_size)
{
    ir_function *fn = NEW_ZEROED(space, ir_function, 1);
    const uint8_t *promises = take_exactly(space, parts, PROMISE_COUNT);
    for (size_t i = 0; i < PROMISE_COUNT; i++)
        ((uint8_t *)fn)[PROMISES + i] = promises[i] != 0;
    fn->wave_size = wave_size;
    fn->insts.items = (ir_inst *)TAKE_ARRAY(space, parts, ir_inst, &fn->insts.count);
    fn->blocks.items = (ir_block *)TAKE_ARRAY(space, parts, ir_block, &fn->blocks.count);
    fn->pool.items = (uint32_t *)TAKE_ARRAY(space, parts, uint32_t, &fn->pool.count);
    return fn;
}
