/* gfx7 has no instruction with which each lane names its source. So compilers read every lane in
 * turn, and give its value to the lanes that want it. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/match.h"
#include "recompiler/ir/passes/passes.h"

/* One step: select(guard & index == lane, read_lane(value, lane), before). */
typedef struct offer {
    ir_ref guard;
    ir_ref index;
    ir_ref value;
    ir_ref before;
    uint32_t lane;
} offer;

static bool match_offer(const ir_builder *b, ir_ref ref, offer *found)
{
    ir_ref condition = part_of(b, ref, IR_OP_SELECT, 0), read = part_of(b, ref, IR_OP_SELECT, 1);
    if (!ir_match_u32(b, part_of(b, read, IR_OP_READ_LANE, 1), &found->lane))
        return false;
    found->value = part_of(b, read, IR_OP_READ_LANE, 0);
    found->before = part_of(b, ref, IR_OP_SELECT, 2);
    found->guard = IR_TRUE;
    found->index = without_constant(b, condition, IR_OP_IEQ, found->lane);
    for (uint32_t i = 0; i < 2 && !found->index; i++) {
        found->guard = part_of(b, condition, IR_OP_AND, i);
        found->index =
            without_constant(b, part_of(b, condition, IR_OP_AND, 1 - i), IR_OP_IEQ, found->lane);
    }
    return found->index;
}

/* Whether `ref` ends a run of offers from the first lane to the last. `first` gets its start. */
static bool match_run(const ir_builder *b, ir_ref ref, offer *first)
{
    offer last;
    if (!match_offer(b, ref, &last) || last.lane != b->fn->wave_size - 1)
        return false;
    *first = last;
    for (uint32_t lane = last.lane; lane--;)
        if (!match_offer(b, first->before, first) || first->lane != lane ||
            first->guard != last.guard || first->index != last.index || first->value != last.value)
            return false;
    return true;
}

/* The offer before the last has all the operands too. */
static void replace_run(workspace *space, ir_function *fn, ir_ref ref, const offer *run)
{
    ir_ref size = ir_add_u32(space, fn, fn->wave_size), anchor = ir_at(fn, ref)->arg[2];
    uint32_t block = ir_at(fn, anchor)->block;
    ir_ref lane = ir_insert_binary(space, fn, block, anchor, IR_OP_UMOD, run->index, size);
    ir_ref read = ir_insert_binary(space, fn, block, lane, IR_OP_SHUFFLE, run->value, lane);
    ir_ref exists = ir_insert_binary(space, fn, block, read, IR_OP_ULT, run->index, size);
    ir_ref gets = ir_insert_binary(space, fn, block, exists, IR_OP_AND, exists, run->guard);
    ir_redefine(fn, ref, IR_OP_SELECT, gets);
    ir_at(fn, ref)->arg[1] = read;
    ir_at(fn, ref)->arg[2] = run->before;
}

void ir_recover_shuffles(workspace *space, ir_function *fn)
{
    if (!ir_may_have(fn, IR_OP_READ_LANE))
        return;
    const ir_builder b = {.fn = fn};
    IR_FOR_EACH_WITH (fn, IR_OP_SELECT, ref) {
        offer run;
        if (ir_at(fn, ref)->type == IR_B32 && match_run(&b, ref, &run))
            replace_run(space, fn, ref, &run);
    }
}
