#include "recompiler/ir/liveness.h"

#include <string.h>

static void allocate(workspace *space, ir_liveness *walk)
{
    walk->capacity = walk->fn->insts.capacity;
    walk->live = NEW_ZEROED(space, bool, walk->capacity);
    walk->pending = NEW_SCRATCH(space, ir_ref, walk->capacity);
}

void ir_liveness_make_room(workspace *space, ir_liveness *walk)
{
    if (walk->fn->insts.count <= walk->capacity)
        return;
    ir_liveness old = *walk;
    allocate(space, walk);
    memcpy(walk->live, old.live, old.capacity * sizeof(bool));
    memcpy(walk->pending, old.pending, old.pending_count * sizeof(ir_ref));
}

void ir_liveness_begin(workspace *space, const ir_function *fn, ir_liveness *walk)
{
    *walk = (ir_liveness){.fn = fn};
    allocate(space, walk);
    walk->live[IR_NONE] = true;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        IR_FOR_EACH_INST (fn, b, ref)
            if (ir_has(ir_at(fn, ref), IR_EFFECT))
                ir_mark_live(walk, ref);
        ir_mark_live(walk, ir_block_at(fn, b)->condition);
    }
}

/* In a compact function a backward sweep meets each use before its definition. Only what a loop's
 * phi needs has been passed already, and that is walked. */
static const bool *sweep_backwards(workspace *space, const ir_function *fn)
{
    ir_liveness walk = {.fn = fn};
    allocate(space, &walk);
    bool *live = walk.live;
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        live[ir_block_at(fn, b)->condition] = true;
    live[IR_NONE] = true;
    ir_inst *insts = fn->insts.items;
    for (ir_ref ref = fn->insts.count - 1; ref >= IR_FIRST_FREE_REF; ref--) {
        ir_inst *inst = &insts[ref];
        unsigned properties = ir_ops[inst->op].properties;
        if (properties & IR_HAS_NO_BLOCK || !(live[ref] || properties & IR_EFFECT))
            continue;
        live[ref] = true;
        for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
            live[inst->arg[i]] = true;
        if (inst->op != IR_OP_PHI)
            continue;
        ir_mark_operands_live(&walk, inst);
        while (walk.pending_count) {
            ir_ref needed = walk.pending[--walk.pending_count];
            if (needed > ref)
                ir_mark_operands_live(&walk, &insts[needed]);
        }
    }
    return live;
}

const bool *ir_find_live(workspace *space, const ir_function *fn)
{
    if (fn->compact)
        return sweep_backwards(space, fn);
    ir_liveness walk;
    ir_liveness_begin(space, fn, &walk);
    while (walk.pending_count)
        ir_mark_operands_live(&walk, ir_at(fn, walk.pending[--walk.pending_count]));
    return walk.live;
}
