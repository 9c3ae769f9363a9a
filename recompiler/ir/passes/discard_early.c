/* Compilers skip to a pixel shader's end once its last pixel is discarded. Lane by lane that is a
 * real branch, with a phi for every export, and a vote of the quad if a sample follows. A demoted
 * invocation can instead run on: it helps its quad, the host drops its stores, and the host's own
 * compiler ends a wave that has no pixel left. Where running on could do harm, it returns. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/facts.h"
#include "recompiler/ir/harmless.h"
#include "recompiler/ir/notable.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/support/bits.h"

/* Each costs a look at every later effect. */
enum { MAX_BRANCHES = 32 };

static bool may_hold(ir_facts *facts, bdd lanes, bdd condition)
{
    return bdd_overlap(&facts->store, lanes, condition, IR_PATH_BUDGET);
}

/* A branch, one of whose ways only doomed lanes take. */
typedef struct skip {
    uint32_t block;
    ir_ref bit; /* its condition, or what the quad votes on */
    bool value; /* of that, for those lanes */
    bool may_run_on;
    bool has_live_pixels; /* that no earlier skip has demoted */
} skip;

typedef struct discards {
    workspace *space;
    ir_facts facts;
    word_list effects;
    ir_ref last; /* the guest's own */
    bdd live;
    bdd left; /* the live pixels that the skips so far have not surely demoted */
    uint32_t harmless_tail;
    uint32_t last_quad_read; /* a block */
    uint32_t first_demote;   /* likewise */
} discards;

static bdd discarded_at_end(const discards *d)
{
    return d->facts.of[ir_at(d->facts.fn, d->last)->arg[0]];
}

/* Whether those lanes do nothing after the block, and end as no pixel. */
static bool are_doomed(discards *d, uint32_t block, bdd lanes)
{
    ir_facts *facts = &d->facts;
    if (may_hold(facts, ir_narrow(facts, lanes, d->live), bdd_not(discarded_at_end(d))))
        return false;
    for (uint32_t i = 0; i < d->effects.count; i++) {
        const ir_inst *effect = ir_at(facts->fn, d->effects.items[i]);
        bdd there = ir_narrow(facts, lanes, facts->blocks[effect->block].reached);
        bdd on = ir_has(effect, IR_MEMORY | IR_GUARDED) ? facts->of[effect->arg[0]] : BDD_TRUE;
        if (effect->block > block && may_hold(facts, there, on))
            return false;
    }
    return true;
}

/* Whether a quad of such lanes could go on as if it had a pixel left, and still be turned away
 * before all that could do harm. */
static bool quad_may_run_on(discards *d, uint32_t block, bdd lanes)
{
    const ir_function *fn = d->facts.fn;
    const ir_inst *vote = ir_at(fn, ir_block_at(fn, block)->condition);
    if (vote->op != IR_OP_QUAD_ANY || vote->block != block)
        return false;
    for (ir_ref ref = vote->next; ref; ref = ir_at(fn, ref)->next)
        if (ir_has(ir_at(fn, ref), IR_EFFECT))
            return false;
    for (uint32_t b = block + 1; b <= d->harmless_tail; b++)
        if (may_hold(&d->facts, lanes, d->facts.blocks[b].reached) && !ir_is_harmless_block(fn, b))
            return false;
    return true;
}

static ir_ref append_not(workspace *space, ir_function *fn, uint32_t block, ir_ref bit)
{
    const ir_inst negation = {.op = IR_OP_NOT, .type = IR_BOOL, .arg = {bit}};
    return ir_append_to(space, fn, block, negation);
}

static void demote_and_run_on(workspace *space, ir_function *fn, skip at, bool meets_harm)
{
    const ir_inst test = *ir_at(fn, at.bit);
    ir_ref bit = at.bit;
    if (!at.value && test.op == IR_OP_AND && ir_is_input(ir_at(fn, test.arg[0]), IR_INPUT_LIVE))
        bit = test.arg[1];
    bit = at.value ? bit : append_not(space, fn, at.block, bit);
    if (at.has_live_pixels)
        ir_append_to(space, fn, at.block, (ir_inst){.op = IR_OP_DISCARD, .arg = {bit}});
    ir_block *block = ir_block_at(fn, at.block);
    if (meets_harm)
        ir_replace(fn, block->condition, IR_TRUE);
    block->condition = at.value ? IR_FALSE : IR_TRUE;
}

/* Spoils the indices of later blocks. */
static void demote_and_return(workspace *space, ir_function *fn, skip at)
{
    ir_ref stays = ir_block_at(fn, at.block)->condition;
    stays = at.value ? append_not(space, fn, at.block, stays) : stays;
    ir_block_at(fn, at.block)->condition = at.value ? IR_FALSE : IR_TRUE;
    ir_split_off_exit(space, fn, at.block);
    ir_add_return(space, fn, at.block);
    ir_block_at(fn, at.block)->condition = stays;
    if (at.has_live_pixels)
        ir_append_to(space, fn, at.block + 1, (ir_inst){.op = IR_OP_DISCARD, .arg = {IR_TRUE}});
}

static ir_ref find_last_quad_read(const ir_function *fn)
{
    ir_ref ref = fn->insts.count - 1;
    while (ref && !ir_has(ir_at(fn, ref), IR_READS_QUAD))
        ref--;
    return ref;
}

static ir_ref load_before(const ir_function *fn, ir_ref ref)
{
    while (ref && ir_at(fn, ref)->op != IR_OP_LOAD && ir_at(fn, ref)->op != IR_OP_LOAD_INVARIANT)
        ref--;
    return ref;
}

/* Helpers may leave earlier. */
static bool has_one_end(const ir_function *fn)
{
    for (uint32_t b = 0; b + 1 < fn->blocks.count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        const ir_block *from = ir_block_at(fn, block->dominator);
        if (!ir_successor_count(block) &&
            (block->predecessor_count != 1 || from->next[1] != b ||
             (from->condition != IR_TRUE &&
              !ir_is_input(ir_at(fn, from->condition), IR_INPUT_LIVE))))
            return false;
    }
    return true;
}

/* IR_NONE for a block that can't have a skip. */
static ir_ref bit_of_branch(const discards *d, uint32_t index)
{
    const ir_function *fn = d->facts.fn;
    const ir_block *block = ir_block_at(fn, index);
    const ir_inst *test = ir_at(fn, block->condition);
    if (!block->condition || block->loop != IR_NO_BLOCK || ir_is_bare_return(fn, block->next[1]))
        return IR_NONE;
    if (test->op == IR_OP_QUAD_ANY)
        return test->arg[0];
    /* Until the last read of the quad, a doomed lane's way matters to its neighbours. */
    return index >= d->last_quad_read ? block->condition : IR_NONE;
}

static bool find_skip(discards *d, skip *at)
{
    ir_facts *facts = &d->facts;
    bool asks_quad = at->bit != ir_block_at(facts->fn, at->block)->condition;
    for (uint32_t value = 0; value <= !asks_quad; value++) {
        bdd lanes = ir_narrow(facts, facts->blocks[at->block].reached, facts->of[at->bit] ^ !value);
        if (!are_doomed(d, at->block, lanes))
            continue;
        at->value = value;
        at->may_run_on = at->block >= d->first_demote &&
                         (at->block >= d->harmless_tail || quad_may_run_on(d, at->block, lanes));
        at->has_live_pixels = may_hold(facts, d->left, lanes);
        if ((at->may_run_on || !asks_quad) &&
            ir_dominates(facts->fn, at->block, facts->fn->blocks.count - 1))
            d->left = ir_narrow(facts, d->left, facts->of[at->bit] ^ value);
        return true;
    }
    return false;
}

/* Returns false unless the last block has the guest's discard. */
static bool list_effects(discards *d, const ir_function *fn)
{
    const word_list notable = ir_list_notable(d->space, fn);
    IR_FOR_EACH_IN (notable, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        if (inst->op == IR_OP_DISCARD)
            d->last = ref;
        else if (ir_has(inst, IR_EFFECT))
            LIST_ADD(d->space, d->effects) = ref;
    }
    return d->last && ir_at(fn, d->last)->block == fn->blocks.count - 1;
}

bool ir_discards_only_at_end(const ir_function *fn)
{
    ir_ref first = ir_next_with(fn, IR_OP_DISCARD, IR_ZERO);
    return first && ir_at(fn, first)->imm == IR_DISCARD_AT_END;
}

bool ir_may_discard_early(const ir_function *fn, bool helpers_can_load)
{
    return helpers_can_load ||
           load_before(fn, find_last_quad_read(fn)) < ir_next_with(fn, IR_OP_DISCARD, IR_ZERO);
}

ir_function *ir_discard_early(workspace *space, ir_function *fn, bool helpers_can_load)
{
    discards d = {.space = space};
    if (!fn->is_per_lane || !fn->compact || !ir_discards_only_at_end(fn) || !has_one_end(fn) ||
        !list_effects(&d, fn))
        return fn;
    ir_find_facts(space, fn, true, IR_USUAL_EFFORT, &d.facts);
    d.live = d.left = d.facts.live ? d.facts.of[d.facts.live] : BDD_TRUE;
    d.harmless_tail = ir_find_harmless_tail(fn);
    ir_ref quad_read = find_last_quad_read(fn);
    d.last_quad_read = quad_read ? ir_at(fn, quad_read)->block : 0;
    d.first_demote = helpers_can_load ? 0 : ir_at(fn, load_before(fn, quad_read))->block;

    skip skips[MAX_BRANCHES];
    uint32_t count = 0;
    for (uint32_t b = 0, tried = 0; b < fn->blocks.count && tried < MAX_BRANCHES; b++) {
        skips[count] = (skip){.block = b, .bit = bit_of_branch(&d, b)};
        tried += skips[count].bit != IR_NONE;
        count += skips[count].bit && find_skip(&d, &skips[count]);
    }
    if (!count)
        return fn;
    ir_function *result = ir_function_copy(space, fn);
    if (!may_hold(&d.facts, d.left, discarded_at_end(&d)))
        ir_remove(result, d.last);
    while (count--) {
        const skip *at = &skips[count];
        if (at->may_run_on)
            demote_and_run_on(space, result, *at, at->block < d.harmless_tail);
        else
            demote_and_return(space, result, *at);
    }
    if (result->blocks.count != fn->blocks.count)
        ir_analyze_flow(result);
    result->compact = false;
    return ir_simplify_once(space, result); /* lowering is another rebuild */
}
