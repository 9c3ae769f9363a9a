/* Moves the arithmetic of a branch's small arms up before it. The rebuild then finds a branch that
 * skips nothing, and makes selects of its phis. That may leave a small arm of an outer branch. */
#include "recompiler/backend_vm/listing.h"
#include "recompiler/ir/passes/passes.h"

/* A branch that lanes part at costs the VM about as much as this many instructions. */
enum { MAX_COST = 8, MAX_DEPTH = 4 };

static bool is_arm(const ir_function *fn, uint32_t index)
{
    const ir_block *block = ir_block_at(fn, index);
    return block->predecessor_count == 1 && ir_successor_count(block) == 1 &&
           block->next[0] > index;
}

static uint32_t cost_of(const ir_inst *inst)
{
    if (inst->op == IR_OP_VECTOR || inst->op == IR_OP_EXTRACT)
        return 0;
    bool is_slow = inst->op == IR_OP_UDIV || inst->op == IR_OP_UMOD ||
                   (inst->op >= IR_OP_FEXP2 && inst->op <= IR_OP_FCOS);
    return ir_has(inst, IR_ARITHMETIC) && !is_slow ? 1 : MAX_COST + 1;
}

static void raise_arm(ir_function *fn, uint32_t from, uint32_t to)
{
    ir_block *arm = ir_block_at(fn, from);
    ir_block *head = ir_block_at(fn, to);
    if (!arm->first)
        return;
    IR_FOR_EACH_INST (fn, from, ref)
        ir_at(fn, ref)->block = to;
    *(head->last ? &ir_at(fn, head->last)->next : &head->first) = arm->first;
    head->last = arm->last;
    arm->first = arm->last = IR_NONE;
    fn->compact = false;
}

static bool flatten_branch(ir_function *fn, uint32_t index)
{
    const uint32_t *next = ir_block_at(fn, index)->next;
    uint32_t joins[2];
    uint32_t cost = 0;
    for (uint32_t side = 0; side < 2; side++) {
        joins[side] = is_arm(fn, next[side]) ? ir_block_at(fn, next[side])->next[0] : next[side];
        if (joins[side] != next[side])
            IR_FOR_EACH_INST (fn, next[side], ref)
                cost += cost_of(ir_at(fn, ref));
    }
    if (joins[0] != joins[1] || cost > MAX_COST)
        return false;
    for (uint32_t side = 0; side < 2; side++)
        if (joins[side] != next[side])
            raise_arm(fn, next[side], index);
    return true;
}

ir_function *vm_flatten(workspace *space, ir_function *fn)
{
    for (uint32_t depth = 0; depth < MAX_DEPTH; depth++) {
        bool has_changed = false;
        for (uint32_t b = 0; b < fn->blocks.count; b++)
            if (ir_block_at(fn, b)->condition)
                has_changed |= flatten_branch(fn, b);
        if (!has_changed)
            break;
        fn = ir_simplify(space, fn);
    }
    return fn;
}
