/* A mask that the guest also copies as words has two webs of phis, which no folding joins: each
 * waits for the other round a loop. So a block's phis are first taken to be all alike, and each
 * sweep parts those whose operands differ (Alpern, Wegman and Zadeck, POPL 1988). */
#include "recompiler/ir/passes/passes.h"
#include "recompiler/support/pair_map.h"

enum { MAX_SWEEPS = 16 };

typedef struct merger {
    const ir_function *fn;
    ir_ref *twins;  /* by value: the first one that may equal it */
    pair_map paths; /* a trie of operations and their operands' twins */
} merger;

static bool is_mask_phi(const ir_inst *inst)
{
    return inst->op == IR_OP_PHI && inst->type == IR_BOOL;
}

static bool is_mask_logic(const ir_inst *inst)
{
    return inst->type == IR_BOOL && (inst->op <= IR_OP_XOR || inst->op == IR_OP_LANE_BIT);
}

/* `fresh` is for a path that is new. */
static uint32_t follow(merger *m, uint32_t node, uint32_t step, uint32_t fresh)
{
    uint32_t next = pair_map_get(&m->paths, node, step);
    if (!next)
        pair_map_put(&m->paths, node, step, next = fresh);
    return next;
}

static ir_ref find_twin(merger *m, ir_ref ref)
{
    ir_inst *inst = ir_at(m->fn, ref);
    uint32_t count = 0;
    const ir_ref *operands = ir_operands(m->fn, inst, &count);
    uint32_t node = follow(m, 0, inst->op, m->paths.count + 1);
    for (uint32_t i = 0; i < count; i++)
        node = follow(m, node, m->twins[operands[i]], m->paths.count + 1);
    /* Phis that have parted stay apart, and so do those of two blocks. */
    return follow(m, node, inst->op == IR_OP_PHI ? ~m->twins[ref] : UINT32_MAX, ref);
}

/* Returns whether any value got another twin. */
static bool sweep(workspace *space, merger *m, const word_list *masks)
{
    const arena_level level = space->scratch.level;
    bool has_news = false;
    /* About a step for each operand, and the end. */
    pair_map_init(&m->paths, space, 3 * masks->count);
    for (uint32_t i = 0; i < masks->count; i++) {
        ir_ref twin = find_twin(m, masks->items[i]);
        has_news |= twin != m->twins[masks->items[i]];
        m->twins[masks->items[i]] = twin;
    }
    arena_rewind(&space->scratch, &level);
    return has_news;
}

void ir_merge_masks(workspace *space, ir_function *fn)
{
    merger m = {.fn = fn, .twins = NEW_SCRATCH(space, ir_ref, fn->insts.count)};
    word_list masks = {0};
    for (ir_ref ref = 0; ref < fn->insts.count; ref++)
        m.twins[ref] = ref;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        ir_ref first_phi = IR_NONE;
        IR_FOR_EACH_INST (fn, b, ref) {
            if (is_mask_phi(ir_at(fn, ref)))
                m.twins[ref] = first_phi = first_phi ? first_phi : ref;
            if (is_mask_phi(ir_at(fn, ref)) || is_mask_logic(ir_at(fn, ref)))
                LIST_ADD(space, masks) = ref;
        }
    }
    for (uint32_t sweeps = 1; sweep(space, &m, &masks); sweeps++)
        if (sweeps == MAX_SWEEPS)
            return;
    /* A twin in another block may not dominate it. */
    for (uint32_t i = 0; i < masks.count; i++) {
        ir_ref mask = masks.items[i], twin = m.twins[mask];
        if (twin != mask && ir_at(fn, twin)->block == ir_at(fn, mask)->block)
            ir_replace(fn, mask, twin);
    }
    ir_forward_copies(fn);
}
