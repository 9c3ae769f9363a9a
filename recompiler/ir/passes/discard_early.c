/* Compilers skip to a pixel shader's end once its last pixel is discarded. Lane by lane that is a
 * real branch, with a phi for every export, and a vote of the quad if a sample follows. A demoted
 * invocation can instead run on: it helps its quad, the host drops its stores, and the host's own
 * compiler ends a wave that has no pixel left. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/facts.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/support/bits.h"

/* Each costs a look at every later effect. */
enum { MAX_BRANCHES = 32 };

/* Whether a lane that has no business here comes to no harm. An access that the host makes with a
 * compare-exchange loop would never succeed for a helper. */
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

/* Lists the effects from the last one back, and returns the first block from whose end on all is
 * harmless. A loop might not end for such a lane. */
static uint32_t find_harmless_tail(workspace *space, const ir_function *fn, word_list *effects)
{
    for (uint32_t b = fn->blocks.count - 1; b > 0; b--) {
        const ir_block *block = ir_block_at(fn, b);
        if (block->loop != IR_NO_BLOCK)
            return b + 1;
        for (ir_ref ref = block->last; ref && ref >= block->first; ref--) {
            if (!ir_has(ir_at(fn, ref), IR_EFFECT))
                continue;
            if (!is_harmless(ir_at(fn, ref)))
                return b;
            LIST_ADD(space, *effects) = ref;
        }
    }
    return 0;
}

static bool may_hold(ir_facts *facts, bdd lanes, bdd condition)
{
    return bdd_overlap(&facts->store, lanes, condition, IR_PATH_BUDGET);
}

typedef struct discards {
    ir_facts facts;
    word_list effects;
    const ir_inst *last; /* the guest's own */
    bdd live;
} discards;

/* Whether those lanes do nothing after the block, and end as no pixel. */
static bool are_doomed(discards *d, uint32_t block, bdd lanes)
{
    ir_facts *facts = &d->facts;
    if (may_hold(facts, ir_narrow(facts, lanes, d->live), bdd_not(facts->of[d->last->arg[0]])))
        return false;
    for (uint32_t i = 0; i < d->effects.count; i++) {
        const ir_inst *effect = ir_at(facts->fn, d->effects.items[i]);
        bdd there = ir_narrow(facts, lanes, facts->blocks[effect->block].reached);
        if (effect->block > block && effect->op != IR_OP_DISCARD &&
            may_hold(facts, there, facts->of[effect->arg[0]]))
            return false;
    }
    return true;
}

/* Demotes the lanes for which the bit is `value`, and sends all lanes the other way. */
static void discard_at(workspace *space, ir_function *fn, uint32_t block, ir_ref bit, bool value)
{
    const ir_inst test = *ir_at(fn, bit);
    if (!value && test.op == IR_OP_AND && ir_is_input(ir_at(fn, test.arg[0]), IR_INPUT_LIVE))
        bit = test.arg[1];
    if (!value)
        bit = ir_append_to(space, fn, block,
                           (ir_inst){.op = IR_OP_NOT, .type = IR_BOOL, .arg = {bit}});
    ir_append_to(space, fn, block, (ir_inst){.op = IR_OP_DISCARD, .arg = {bit}});
    ir_block_at(fn, block)->condition = value ? IR_FALSE : IR_TRUE;
}

static bdd find_live_pixels(const ir_facts *facts)
{
    IR_FOR_EACH_WITH (facts->fn, IR_OP_INPUT, ref)
        if (ir_is_input(ir_at(facts->fn, ref), IR_INPUT_LIVE))
            return facts->of[ref];
    return BDD_TRUE;
}

/* The last discard is not needed if it only says again what the earlier ones did. */
static void drop_last_discard(workspace *space, ir_function *fn)
{
    ir_facts facts;
    ir_find_facts(space, fn, true, IR_USUAL_EFFORT, &facts);
    bdd left = BDD_TRUE;
    IR_FOR_EACH_WITH (fn, IR_OP_DISCARD, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        if (!may_hold(&facts, left, facts.of[inst->arg[0]]))
            ir_remove(fn, ref);
        else if (ir_dominates(fn, inst->block, fn->blocks.count - 1))
            left = ir_narrow(&facts, left, bdd_not(facts.of[inst->arg[0]]));
    }
}

static const ir_inst *find_last_discard(const ir_function *fn, const word_list *effects)
{
    for (uint32_t i = 0; i < effects->count; i++) {
        const ir_inst *effect = ir_at(fn, effects->items[i]);
        if (effect->op == IR_OP_DISCARD)
            return effect->block == fn->blocks.count - 1 ? effect : NULL;
    }
    return NULL;
}

static ir_ref find_last_quad_read(const ir_function *fn)
{
    ir_ref ref = fn->insts.count - 1;
    while (ref && !ir_has(ir_at(fn, ref), IR_READS_QUAD))
        ref--;
    return ref;
}

static uint32_t block_of_load_before(const ir_function *fn, ir_ref ref)
{
    while (ref && ir_at(fn, ref)->op != IR_OP_LOAD && ir_at(fn, ref)->op != IR_OP_LOAD_INVARIANT)
        ref--;
    return ref ? ir_at(fn, ref)->block : 0;
}

static bool has_one_end(const ir_function *fn)
{
    for (uint32_t b = 0; b + 1 < fn->blocks.count; b++)
        if (!ir_successor_count(ir_block_at(fn, b)))
            return false;
    return true;
}

ir_function *ir_discard_early(workspace *space, ir_function *fn, bool helpers_can_load)
{
    if (!ir_may_have(fn, IR_OP_DISCARD) || !fn->is_per_lane || !fn->compact || !has_one_end(fn))
        return fn;
    discards d = {.last = NULL};
    uint32_t first = find_harmless_tail(space, fn, &d.effects);
    d.last = find_last_discard(fn, &d.effects);
    if (!d.last)
        return fn;
    ir_find_facts(space, fn, true, IR_USUAL_EFFORT, &d.facts);
    d.live = find_live_pixels(&d.facts);

    ir_ref quad_read = find_last_quad_read(fn);
    uint32_t last_quad_read = quad_read ? ir_at(fn, quad_read)->block : 0;
    if (!helpers_can_load)
        first = max_u32(first, block_of_load_before(fn, quad_read));
    ir_function *result = fn;
    for (uint32_t b = first, tried = 0; b < fn->blocks.count && tried < MAX_BRANCHES; b++) {
        ir_ref bit = ir_block_at(fn, b)->condition;
        bool asks_quad = ir_at(fn, bit)->op == IR_OP_QUAD_ANY;
        bit = asks_quad ? ir_at(fn, bit)->arg[0] : bit;
        /* Until the last read of the quad, a doomed lane's way matters to its neighbours. */
        bit = asks_quad || b >= last_quad_read ? bit : IR_NONE;
        tried += bit != IR_NONE;
        for (uint32_t value = 0; bit && value <= !asks_quad; value++) {
            bdd lanes = ir_narrow(&d.facts, d.facts.blocks[b].reached, d.facts.of[bit] ^ !value);
            if (!are_doomed(&d, b, lanes))
                continue;
            result = result == fn ? ir_function_copy(space, fn) : result;
            discard_at(space, result, b, bit, value);
            break;
        }
    }
    if (result == fn)
        return fn;
    result->compact = false;
    result = ir_simplify(space, result);
    drop_last_discard(space, result);
    return result;
}
