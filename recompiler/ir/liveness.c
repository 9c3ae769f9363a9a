/* One backward sweep over the array meets nearly every use before its definition. A value that the
 * sweep has passed already, as a phi's operand may be, goes on a stack. */
#include "recompiler/ir/liveness.h"

#include <string.h>

#include "recompiler/ir/loop_seeds.h"
#include "recompiler/support/bits.h"

typedef struct walker {
    const ir_function *fn;
    const ir_liveness_hooks *hooks;
    bool *live;
    ir_ref *next_leaf;
    ir_ref *stack;
} walker;

/* Returns the new top of the stack. */
static inline ir_ref *mark(bool *live, ir_ref position, ir_ref *top, ir_ref ref)
{
    if (ref > position && !live[ref])
        *top++ = ref;
    live[ref] = true;
    return top;
}

NOT_INLINED static ir_ref *mark_exported(const walker *w, ir_ref position, ir_ref *top,
                                         const ir_inst *export)
{
    uint32_t words = w->hooks->exported_words(w->hooks->user, export);
    const ir_inst *vector = ir_at(w->fn, export->arg[1]);
    if (words && vector->op != IR_OP_VECTOR)
        top = mark(w->live, position, top, export->arg[1]);
    for (uint32_t i = 0; vector->op == IR_OP_VECTOR && i < IR_MAX_OPERANDS; i++)
        if (words >> i & 1)
            top = mark(w->live, position, top, vector->arg[i]);
    return top;
}

NOT_INLINED static void visit_all_from(walker *w, ir_ref position)
{
    const ir_function *fn = w->fn;
    const ir_inst *insts = fn->insts.items;
    bool *live = w->live;
    ir_ref *const bottom = w->stack;
    ir_ref *top = bottom;
    for (ir_ref ref = position;; ref = *--top) {
        const ir_inst *inst = &insts[ref];
        if (inst->op == IR_OP_PHI) {
            const ir_ref *operand = ir_phi_operands(fn, inst);
            for (uint32_t left = ir_block_at(fn, inst->block)->predecessor_count; left; left--)
                top = mark(live, position, top, *operand++);
        } else if (ir_has(inst, IR_HAS_NO_BLOCK)) {
            *w->next_leaf++ = ref;
        } else if (inst->op == IR_OP_EXPORT && w->hooks) {
            top = mark_exported(w, position, top, inst);
        } else {
            top = mark(live, position, mark(live, position, top, inst->arg[0]), inst->arg[1]);
            if (ir_has_later_operands(inst))
                top = mark(live, position, mark(live, position, top, inst->arg[2]), inst->arg[3]);
        }
        if (top == bottom)
            return;
    }
}

/* Returns false, having done nothing, unless that is all that the value needs. */
static inline bool mark_earlier_operands(const ir_function *fn, const ir_inst *inst, ir_ref ref,
                                         bool *live)
{
    const ir_ref *operands = inst->arg;
    if (inst->op == IR_OP_PHI && ir_block_at(fn, inst->block)->predecessor_count == 2)
        operands = ir_phi_operands(fn, inst);
    else if (inst->op == IR_OP_PHI || inst->op == IR_OP_EXPORT || inst->arg[2] > ref ||
             inst->arg[3] > ref)
        return false;
    ir_ref x = operands[0], y = operands[1];
    if (x > ref || y > ref)
        return false;
    live[x] = live[y] = live[inst->arg[2]] = live[inst->arg[3]] = true;
    return true;
}

static void sweep_between(walker *w, ir_ref stop, ir_ref position)
{
    const ir_function *fn = w->fn;
    bool *live = w->live;
    const ir_inst *inst = ir_at(fn, position);
    for (size_t ref = position; --ref > stop;) {
        --inst;
        const bool is_arithmetic = inst->op < IR_OP_CONST;
        if (USUALLY(live[ref] && inst->is_settled && is_arithmetic)) {
            live[inst->arg[0]] = live[inst->arg[1]] = true;
            if (SELDOM(inst->arg[2]))
                live[inst->arg[2]] = live[inst->arg[3]] = true;
            continue;
        }
        unsigned properties = ir_ops[inst->op].properties;
        if (!live[ref] && !(properties & IR_EFFECT))
            continue;
        live[ref] = true;
        if (inst->is_settled && !(properties & (IR_HAS_NO_BLOCK | IR_GUARDED))) {
            live[inst->arg[0]] = live[inst->arg[1]] = true;
            live[inst->arg[2]] = live[inst->arg[3]] = true;
        } else if (properties & IR_HAS_NO_BLOCK) {
            *w->next_leaf++ = (ir_ref)ref;
        } else if (!mark_earlier_operands(fn, inst, (ir_ref)ref, live)) {
            visit_all_from(w, (ir_ref)ref);
        }
    }
}

ir_liveness ir_walk_live(workspace *space, const ir_function *fn, const ir_liveness_hooks *hooks)
{
    uint32_t count = fn->insts.count;
    bool *live = NEW_ZEROED(space, bool, count);
    ir_ref *leaves = NEW_SCRATCH(space, ir_ref, 2 * (size_t)count);
    walker w = {fn, hooks, live, leaves, leaves + count};
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        live[ir_block_at(fn, b)->condition] = true;
    memset(live, true, IR_FIRST_FREE_REF);
    ir_loop_seeds seeds = ir_begin_loop_seeds(fn);
    for (ir_ref position = count; position > IR_FIRST_FREE_REF;) {
        ir_ref stop = max_u32(ir_next_loop_seeds(space, &seeds, position), IR_FIRST_FREE_REF - 1);
        sweep_between(&w, stop, position);
        position = stop + 1;
        for (uint32_t i = 0; i < seeds.of_loop.count; i++)
            live[seeds.of_loop.items[i].next_round] |= live[seeds.of_loop.items[i].phi];
    }
    return (ir_liveness){live, {leaves, (uint32_t)(w.next_leaf - leaves), count}};
}

const bool *ir_find_used(workspace *space, const ir_function *fn, const bool *live)
{
    bool *used = NEW_ZEROED(space, bool, fn->insts.count);
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        used[ir_block_at(fn, b)->condition] = true;
        IR_FOR_EACH_INST (fn, b, ref) {
            const ir_inst *inst = ir_at(fn, ref);
            if (live && !live[ref])
                continue;
            used[inst->arg[0]] = used[inst->arg[1]] = used[inst->arg[2]] = used[inst->arg[3]] =
                true;
            for (uint32_t i = 0; inst->op == IR_OP_PHI && i < ir_block_at(fn, b)->predecessor_count;
                 i++)
                used[ir_phi_operands(fn, inst)[i]] = true;
        }
    }
    return used;
}
