#include "recompiler/ir/harmless.h"

/* The host drops a helper's stores and atomics. */
static bool is_harmless(const ir_inst *effect)
{
    return effect->op == IR_OP_EXPORT || effect->op == IR_OP_DISCARD || effect->op == IR_OP_STORE ||
           effect->op == IR_OP_ATOMIC;
}

/* A loop might not end for such a lane. */
bool ir_is_harmless_block(const ir_function *fn, uint32_t block)
{
    if (ir_block_at(fn, block)->loop != IR_NO_BLOCK)
        return false;
    IR_FOR_EACH_INST (fn, block, ref)
        if (ir_has(ir_at(fn, ref), IR_EFFECT) && !is_harmless(ir_at(fn, ref)))
            return false;
    return true;
}

uint32_t ir_find_harmless_tail(const ir_function *fn)
{
    uint32_t b = fn->blocks.count - 1;
    while (b && ir_is_harmless_block(fn, b))
        b--;
    return b + (ir_block_at(fn, b)->loop != IR_NO_BLOCK);
}
