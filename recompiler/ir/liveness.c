/* One backward sweep over the array meets nearly every use before its definition. A value that the
 * sweep has passed already, as a phi's operand may be, goes on a stack. */
#include "recompiler/ir/liveness.h"

#include <string.h>

typedef struct walker {
    workspace *space;
    const ir_function *fn;
    const ir_liveness_hooks *hooks;
    ir_liveness found;
    uint32_t capacity; /* of found.live */
    ir_ref position;
    word_list passed;
} walker;

static inline void mark(walker *w, ir_ref ref)
{
    if (ref > w->position && !w->found.live[ref])
        LIST_ADD(w->space, w->passed) = ref;
    w->found.live[ref] = true;
}

static void resolve(walker *w, ir_ref get)
{
    w->hooks->resolve(w->hooks->user, get);
    if (w->fn->insts.count <= w->capacity)
        return;
    bool *live = NEW_ZEROED(w->space, bool, w->fn->insts.capacity);
    w->found.live = memcpy(live, w->found.live, w->capacity);
    w->capacity = w->fn->insts.capacity;
}

static void mark_exported(walker *w, const ir_inst *export)
{
    uint32_t words = w->hooks->exported_words(w->hooks->user, export);
    const ir_inst *vector = ir_at(w->fn, export->arg[1]);
    if (words && vector->op != IR_OP_VECTOR)
        mark(w, export->arg[1]);
    for (uint32_t i = 0; vector->op == IR_OP_VECTOR && i < IR_MAX_OPERANDS; i++)
        if (words >> i & 1)
            mark(w, vector->arg[i]);
}

static inline void visit(walker *w, ir_ref ref)
{
    ir_inst *inst = ir_at(w->fn, ref);
    if (inst->op == IR_OP_GET && w->hooks && w->hooks->resolve) {
        resolve(w, ref);
        inst = ir_at(w->fn, ref);
    }
    if (inst->op == IR_OP_COPY) {
        mark(w, inst->arg[0]);
    } else if (ir_has(inst, IR_HAS_NO_BLOCK)) {
        LIST_ADD(w->space, w->found.leaves) = ref;
    } else if (inst->op == IR_OP_EXPORT && w->hooks && w->hooks->exported_words) {
        mark_exported(w, inst);
    } else {
        uint32_t count = 0;
        const ir_ref *operands = ir_operands(w->fn, inst, &count);
        for (uint32_t i = 0; i < count; i++)
            mark(w, operands[i]);
    }
}

NOT_INLINED static void visit_all_from(walker *w, ir_ref ref)
{
    for (w->position = ref;; ref = LIST_POP(w->passed)) {
        visit(w, ref);
        if (!w->passed.count)
            return;
    }
}

/* Returns false, perhaps having marked some, if one has been passed or a hook may have a say. */
static inline bool mark_earlier_operands(const ir_function *fn, ir_inst *inst, ir_ref ref,
                                         bool *live)
{
    if (inst->op == IR_OP_GET || inst->op == IR_OP_EXPORT)
        return false;
    uint32_t count = 0;
    for (const ir_ref *operand = ir_operands(fn, inst, &count); count--; operand++) {
        if (*operand > ref && !live[*operand])
            return false;
        live[*operand] = true;
    }
    return true;
}

ir_liveness ir_walk_live(workspace *space, const ir_function *fn, const ir_liveness_hooks *hooks)
{
    uint32_t count = fn->insts.count;
    walker w = {space, fn, hooks, .capacity = count + count / 8};
    bool *live = w.found.live = NEW_ZEROED(space, bool, w.capacity);
    w.found.leaves = (word_list){NEW_SCRATCH(space, ir_ref, count), 0, count};
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        live[ir_block_at(fn, b)->condition] = true;
    memset(live, true, IR_FIRST_FREE_REF);
    ir_inst *inst = ir_at(fn, count);
    for (size_t ref = count; --ref >= IR_FIRST_FREE_REF;) {
        unsigned properties = ir_ops[(--inst)->op].properties;
        if (!live[ref]) {
            if (!(properties & IR_EFFECT))
                continue;
            live[ref] = true;
        }
        if (inst->is_settled && !(properties & (IR_HAS_NO_BLOCK | IR_GUARDED))) {
            const ir_ref args[] = {inst->arg[0], inst->arg[1], inst->arg[2], inst->arg[3]};
            live[args[0]] = live[args[1]] = live[args[2]] = live[args[3]] = true;
        } else if (properties & IR_HAS_NO_BLOCK) {
            LIST_ADD(space, w.found.leaves) = (ir_ref)ref;
        } else if (!mark_earlier_operands(fn, inst, (ir_ref)ref, live)) {
            visit_all_from(&w, (ir_ref)ref);
            live = w.found.live;
            inst = ir_at(fn, (ir_ref)ref);
        }
    }
    return w.found;
}
