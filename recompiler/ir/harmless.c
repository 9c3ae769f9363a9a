#include "recompiler/ir/harmless.h"

/* The host drops a helper's stores, so a compare-exchange loop would never succeed for it. */
static bool is_harmless(const ir_inst *effect)
{
    switch (effect->op) {
    case IR_OP_EXPORT:
    case IR_OP_DISCARD: return true;
    case IR_OP_STORE: return !effect->imm && !(effect->flags & (IR_ACCESS_BYTE | IR_ACCESS_SHORT));
    case IR_OP_ATOMIC: return effect->flags >> IR_ATOMIC_SHIFT <= IR_ATOMIC_XOR;
    default: return false;
    }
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
