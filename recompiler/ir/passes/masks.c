/* Mask recovery: pushes LANE_BIT through logic, selects and phis until it meets a ballot.
 *
 * Each pair of words that is read as a mask gets a boolean twin, computed the same way from the
 * twins of its operands. In ordinary shaders nothing else reads the words, so they die with their
 * ballots. A test of such words against 0 becomes an ANY of the twin. */
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/phis.h"
#include "recompiler/ir/uniformity.h"
#include "recompiler/support/pair_map.h"

enum { MAX_BALLOT_SEARCH = 64, MAX_TWINS_PER_VALUE = 16 };

/* A mask's words. One may be IR_NONE: then the twin holds only for the other's 32 lanes. */
typedef struct words {
    ir_ref low;
    ir_ref high;
} words;

typedef struct open_twin {
    ir_ref phi;
    words of;
} open_twin;

typedef struct mask_test {
    ir_ref test;
    words of;
} mask_test;

typedef struct recovery {
    workspace *space;
    ir_function *fn;
    pair_map twins;
    uint32_t twin_limit;
    ir_ref *last_added; /* by original value: the last twin that was put after it */
    uint32_t *searched; /* by original value */
    uint32_t search_count;
    LIST(words) pending;
    LIST(open_twin) open_phis;
    word_list boolean_phis;
} recovery;

static words plain(const recovery *r, ir_ref low, ir_ref high)
{
    return (words){ir_skip_copies(r->fn, low), ir_skip_copies(r->fn, high)};
}

static bool is_logic(const ir_inst *inst)
{
    return inst->op == IR_OP_NOT || inst->op == IR_OP_AND || inst->op == IR_OP_OR ||
           inst->op == IR_OP_XOR || inst->op == IR_OP_SELECT;
}

/* A bit for each word of a ballot that the value is made from by logic and phis. */
static uint32_t ballots_behind(recovery *r, ir_ref value)
{
    ir_ref found[MAX_BALLOT_SEARCH] = {value};
    uint32_t found_count = 1;
    r->search_count++;
    for (uint32_t next = 0; next < found_count; next++) {
        ir_inst *inst = ir_at(r->fn, found[next]);
        if (inst->op == IR_OP_BALLOT)
            return 1u << inst->imm;
        if (!is_logic(inst) && inst->op != IR_OP_PHI)
            continue;
        uint32_t count = 0;
        const ir_ref *operands = ir_operands(r->fn, inst, &count);
        for (uint32_t i = inst->op == IR_OP_SELECT; i < count; i++) {
            ir_ref operand = ir_skip_copies(r->fn, operands[i]);
            if (r->searched[operand] != r->search_count && found_count < MAX_BALLOT_SEARCH)
                found[found_count++] = operand;
            r->searched[operand] = r->search_count;
        }
    }
    return 0;
}

/* The word that is defined last, or IR_NONE if both are leaves. */
static ir_ref later_word(const recovery *r, words mask)
{
    const ir_inst *low = ir_at(r->fn, mask.low);
    const ir_inst *high = ir_at(r->fn, mask.high);
    bool low_is_leaf = !mask.low || ir_has(low, IR_HAS_NO_BLOCK);
    if (!mask.high || ir_has(high, IR_HAS_NO_BLOCK))
        return low_is_leaf ? IR_NONE : mask.low;
    if (low_is_leaf || low->block != high->block)
        return low_is_leaf || low->block < high->block ? mask.high : mask.low;
    if ((low->op == IR_OP_PHI) != (high->op == IR_OP_PHI))
        return low->op == IR_OP_PHI ? mask.high : mask.low;
    return mask.low < mask.high ? mask.high : mask.low;
}

/* Adds a boolean right after the words' definitions, where it dominates all that they do. */
static ir_ref add_after(recovery *r, words mask, ir_op op, const ir_ref operands[3],
                        uint32_t origin)
{
    ir_ref anchor = later_word(r, mask);
    ir_inst inst = {.op = (uint8_t)op,
                    .type = IR_BOOL,
                    .arg = {operands[0], operands[1], operands[2]},
                    .origin = origin};
    uint32_t block = ir_at(r->fn, anchor)->block;
    ir_ref after = r->last_added[anchor] ? r->last_added[anchor] : anchor;
    return r->last_added[anchor] = ir_insert(r->space, r->fn, block, after, inst);
}

/* The twin if it exists. Otherwise IR_NONE, and it is made before the one that asks. */
static ir_ref require(recovery *r, words mask)
{
    ir_ref twin = pair_map_get(&r->twins, mask.low, mask.high);
    if (!twin)
        LIST_ADD(r->space, r->pending) = mask;
    return twin;
}

static ir_ref twin_of_logic(recovery *r, words mask, const ir_inst *low, const ir_inst *high)
{
    ir_ref operands[3] = {IR_NONE, IR_NONE, IR_NONE};
    bool is_ready = true;
    for (uint32_t i = 0; i < ir_operand_count(low); i++) {
        words part = plain(r, mask.low ? low->arg[i] : IR_NONE, mask.high ? high->arg[i] : IR_NONE);
        operands[i] = low->op == IR_OP_SELECT && i == 0 ? low->arg[0] : require(r, part);
        is_ready &= operands[i] != IR_NONE;
    }
    return is_ready ? add_after(r, mask, (ir_op)low->op, operands, low->origin) : IR_NONE;
}

/* For words that were made in different ways: each half of the wave follows its own. */
static ir_ref twin_of_halves(recovery *r, words mask, uint32_t origin)
{
    ir_ref operands[3] = {IR_NONE, require(r, (words){mask.low, IR_NONE}), IR_NONE};
    operands[2] = require(r, (words){IR_NONE, mask.high});
    if (!operands[1] || !operands[2])
        return IR_NONE;
    ir_inst lane = {.op = IR_OP_INPUT, .type = IR_B32, .imm = IR_INPUT_LANE, .max = 63};
    ir_ref test[3] = {ir_add_leaf(r->space, r->fn, lane), IR_NONE, IR_NONE};
    test[1] = ir_add_u32(r->space, r->fn, 32);
    operands[0] = add_after(r, mask, IR_OP_ULT, test, origin);
    return add_after(r, mask, IR_OP_SELECT, operands, origin);
}

static bool are_alike(const recovery *r, const ir_inst *low, const ir_inst *high)
{
    bool has_condition = low->op == IR_OP_SELECT || low->op == IR_OP_BALLOT;
    return low->op == high->op && (!has_condition || ir_skip_copies(r->fn, low->arg[0]) ==
                                                         ir_skip_copies(r->fn, high->arg[0]));
}

/* Returns IR_NONE if it needs other twins first. */
static ir_ref make_twin(recovery *r, words mask)
{
    const ir_inst low = *ir_at(r->fn, mask.low ? mask.low : mask.high);
    const ir_inst high = *ir_at(r->fn, mask.high ? mask.high : mask.low);
    const ir_inst later = *ir_at(r->fn, later_word(r, mask));
    bool alike = are_alike(r, &low, &high);
    if (alike && low.op == IR_OP_BALLOT && (!mask.low || low.imm == 0) &&
        (!mask.high || high.imm == 1))
        return low.arg[0];
    if (alike && low.op == IR_OP_CONST && low.arg[0] == high.arg[0] && low.arg[0] + 1 <= 1)
        return low.arg[0] ? IR_TRUE : IR_FALSE;
    if (later.op == IR_OP_PHI) {
        if (r->twins.count > r->twin_limit)
            workspace_fail(r->space, GCNSPV_ERROR_LIMIT, later.origin,
                           "the halves of lane masks are combined in too many ways");
        ir_ref phi = ir_insert_phi(r->space, r->fn, later.block, IR_BOOL);
        LIST_ADD(r->space, r->open_phis) = (open_twin){phi, mask};
        LIST_ADD(r->space, r->boolean_phis) = phi;
        return phi;
    }
    if (r->twins.count < r->twin_limit / 2) {
        if (alike && is_logic(&low))
            return twin_of_logic(r, mask, &low, &high);
        if (mask.low && mask.high && (ballots_behind(r, mask.low) || ballots_behind(r, mask.high)))
            return twin_of_halves(r, mask, later.origin);
    }
    ir_ref operands[3] = {mask.low ? mask.low : mask.high, IR_NONE, IR_NONE};
    if (r->fn->wave_size == 64)
        operands[1] = mask.high ? mask.high : mask.low;
    return add_after(r, mask, IR_OP_LANE_BIT, operands, later.origin);
}

static ir_ref twin_of(recovery *r, words mask)
{
    ir_ref twin = require(r, mask);
    while (r->pending.count) {
        words next = LIST_LAST(r->pending);
        twin = pair_map_get(&r->twins, next.low, next.high);
        twin = twin ? twin : make_twin(r, next);
        if (twin) {
            pair_map_put(&r->twins, next.low, next.high, twin);
            r->pending.count--;
        }
    }
    return twin;
}

static ir_ref word_on_edge(const recovery *r, ir_ref word, uint32_t block, uint32_t edge)
{
    const ir_inst *inst = ir_at(r->fn, word);
    return inst->op == IR_OP_PHI && inst->block == block ? ir_phi_operands(r->fn, inst)[edge]
                                                         : word;
}

static void complete_phis(recovery *r)
{
    while (r->open_phis.count) {
        open_twin open = LIST_POP(r->open_phis);
        uint32_t block = ir_at(r->fn, open.phi)->block;
        for (uint32_t i = 0; i < ir_block_at(r->fn, block)->predecessor_count; i++) {
            ir_ref twin = twin_of(r, plain(r, word_on_edge(r, open.of.low, block, i),
                                           word_on_edge(r, open.of.high, block, i)));
            ir_phi_operands(r->fn, ir_at(r->fn, open.phi))[i] = twin;
        }
    }
}

/* The mask that an IEQ with 0 tests as a whole, or no words. */
static words tested_mask(recovery *r, const ir_inst *test)
{
    ir_ref value = ir_skip_copies(r->fn, test->arg[0]);
    const ir_inst *both = ir_at(r->fn, value);
    if (r->fn->wave_size == 32)
        return (words){ballots_behind(r, value) ? value : IR_NONE, IR_NONE};
    if (both->op != IR_OP_OR)
        return (words){IR_NONE, IR_NONE};
    words mask = plain(r, both->arg[0], both->arg[1]);
    uint32_t first = ballots_behind(r, mask.low);
    uint32_t second = ballots_behind(r, mask.high);
    if (first == second)
        return (words){IR_NONE, IR_NONE};
    return first == 1 || second == 2 ? mask : (words){mask.high, mask.low};
}

/* Only a scalar is a mask: a vector instruction may mix a ballot with each lane's own bits. */
static void recover_tests(recovery *r, const word_list *tests)
{
    LIST(mask_test) found = {0};
    for (uint32_t i = 0; i < tests->count; i++) {
        words mask = tested_mask(r, ir_at(r->fn, tests->items[i]));
        if (mask.low)
            LIST_ADD(r->space, found) = (mask_test){tests->items[i], mask};
    }
    if (!found.count)
        return;
    ir_uniformity u;
    ir_find_uniformity(r->space, r->fn, NULL, &u);
    for (const mask_test *t = found.items; t < found.items + found.count; t++) {
        if (u.values[t->test] == IR_VARIES)
            continue;
        ir_inst any = {.op = IR_OP_ANY, .type = IR_BOOL, .origin = ir_at(r->fn, t->test)->origin};
        any.arg[0] = twin_of(r, t->of);
        ir_redefine(r->fn, t->test, IR_OP_NOT, ir_insert_before(r->space, r->fn, t->test, any));
    }
}

static void recover_bit(recovery *r, ir_ref ref)
{
    const ir_inst *bit = ir_at(r->fn, ref);
    ir_ref twin = twin_of(r, plain(r, bit->arg[0], bit->arg[1]));
    ir_replace(r->fn, ref, twin);
}

static bool may_hide_mask(const ir_inst *word)
{
    return is_logic(word) || word->op == IR_OP_PHI || word->op == IR_OP_BALLOT ||
           word->op == IR_OP_COPY;
}

/* A stale pair of SGPRs, which meets a mask in a phi, mostly has no twin but itself. */
static bool has_bit_to_recover(const ir_function *fn)
{
    IR_FOR_EACH_WITH (fn, IR_OP_LANE_BIT, ref) {
        const ir_inst *bit = ir_at(fn, ref);
        if (may_hide_mask(ir_at(fn, bit->arg[0])) || may_hide_mask(ir_at(fn, bit->arg[1])))
            return true;
    }
    return false;
}

static bool reads_leaves(const ir_function *fn, const ir_inst *bit)
{
    return ir_has(ir_at(fn, bit->arg[0]), IR_HAS_NO_BLOCK) &&
           (!bit->arg[1] || ir_has(ir_at(fn, bit->arg[1]), IR_HAS_NO_BLOCK));
}

void ir_recover_masks(workspace *space, ir_function *fn)
{
    bool has_ballots = ir_may_have(fn, IR_OP_BALLOT);
    if (!has_ballots && !has_bit_to_recover(fn))
        return;
    recovery r = {.space = space, .fn = fn, .twin_limit = fn->insts.count * MAX_TWINS_PER_VALUE};
    word_list bits = {0};
    word_list tests = {0};
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        IR_FOR_EACH_INST (fn, b, ref) {
            const ir_inst *inst = ir_at(fn, ref);
            /* A stale pair too: it is left with one bit, which is one variable to the proof. */
            if (inst->op == IR_OP_LANE_BIT && !reads_leaves(fn, inst))
                LIST_ADD(space, bits) = ref;
            else if (inst->op == IR_OP_IEQ && inst->arg[1] == IR_ZERO && has_ballots)
                LIST_ADD(space, tests) = ref;
            else if (inst->op == IR_OP_PHI && inst->type == IR_BOOL)
                LIST_ADD(space, r.boolean_phis) = ref;
        }
    }
    if (!bits.count && !tests.count)
        return;

    r.last_added = NEW_ZEROED(space, ir_ref, fn->insts.count);
    r.searched = NEW_ZEROED(space, uint32_t, fn->insts.count);
    pair_map_init(&r.twins, space, bits.count);
    recover_tests(&r, &tests);
    for (uint32_t i = 0; i < bits.count; i++)
        recover_bit(&r, bits.items[i]);
    complete_phis(&r);
    /* An EXEC that was saved and restored is now seen to be the same. */
    ir_remove_trivial_phis(space, fn, &r.boolean_phis);
}
