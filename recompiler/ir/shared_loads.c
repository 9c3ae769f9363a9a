#include "recompiler/ir/shared_loads.h"

enum { UNSEEN, SEEN, TO_BE_SHARED };

/* Returns whether there is any load to be shared. */
static bool find_loads(ir_lazy_uniformity *u, word_list pending, uint8_t *marks)
{
    bool has_any = false;
    while (pending.count) {
        ir_ref ref = LIST_POP(pending);
        ir_inst *inst = ir_at(u->fn, ref);
        if (marks[ref] != UNSEEN || ir_has(inst, IR_CROSSES_LANES))
            continue;
        bool is_shared = inst->op == IR_OP_LOAD && !ir_is_same_in_wave(u, inst->arg[0]);
        marks[ref] = is_shared ? TO_BE_SHARED : SEEN;
        has_any |= is_shared;
        uint32_t count = 0;
        const ir_ref *operands = ir_operands(u->fn, inst, &count);
        for (uint32_t i = is_shared; i < count; i++)
            LIST_ADD(u->space, pending) = operands[i];
    }
    return has_any;
}

void ir_share_loads(ir_function *fn, ir_lazy_uniformity *u, word_list values, bool some_lane_is_on)
{
    if (!values.count || !ir_may_have(fn, IR_OP_LOAD))
        return;
    uint8_t *marks = NEW_ZEROED(u->space, uint8_t, fn->insts.count);
    if (!find_loads(u, values, marks))
        return;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_ref previous = IR_NONE;
        for (ir_ref ref = ir_block_at(fn, b)->first; ref;
             previous = ref, ref = ir_at(fn, ref)->next) {
            if (marks[ref] != TO_BE_SHARED)
                continue;
            const ir_inst *load = ir_at(fn, ref);
            ir_inst any = {
                .op = IR_OP_ANY, .type = IR_BOOL, .arg = {load->arg[0]}, .origin = load->origin};
            ir_ref on = some_lane_is_on ? IR_TRUE : ir_insert(u->space, fn, b, previous, any);
            ir_at(fn, ref)->arg[0] = on;
            ir_at(fn, ref)->is_settled = false;
        }
    }
}
