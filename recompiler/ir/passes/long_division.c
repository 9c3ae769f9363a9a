/* Recovers the long division that compilers unroll for 64 bits: a chain of steps, each of which
 * takes the shifted divisor off the rest if it fits, and then sets a bit of the quotient. Whatever
 * the rest starts as, n such steps give min(rest / divisor, 2^n - 1). */
#include "recompiler/ir/match.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/rebuild.h"
#include "recompiler/ir/wide_integer.h"
#include "recompiler/support/bits.h"

enum { FEWEST_STEPS = 8, MOST_STEPS = 32 };

typedef struct step {
    ir_ref condition;
    bool is_negated; /* the divisor is taken off where the condition is false */
    wide_integer rest;
    wide_integer taken;
} step;

static wide_integer words_of(const ir_builder *b, ir_ref ref)
{
    const ir_inst *inst = ir_at(b->fn, ref);
    if (inst->type == IR_B32)
        return (wide_integer){1, {ref}};
    return (wide_integer){inst->op == IR_OP_PACK ? 2 : 0, {inst->arg[0], inst->arg[1]}};
}

static bool read_compare(const ir_builder *b, ir_ref is_short, step *s)
{
    const ir_inst *compare = ir_at(b->fn, is_short);
    if (compare->op != IR_OP_ULT)
        return false;
    s->rest = words_of(b, compare->arg[0]);
    s->taken = words_of(b, compare->arg[1]);
    return s->rest.count && s->rest.count == s->taken.count;
}

/* ---- The divisor's part in a step ---- */

static bool is_shifted(const ir_builder *b, ir_ref ref, ir_op op, ir_ref x, uint32_t count)
{
    return without_constant(b, ref, op, count) == x;
}

static bool is_scaled(const ir_builder *b, wide_integer taken, wide_integer divisor, uint32_t bit)
{
    if (taken.count != divisor.count ||
        !is_shifted(b, taken.words[0], IR_OP_SHL, divisor.words[0], bit))
        return false;
    for (uint32_t i = 0; taken.count == 2 && i < 2; i++)
        if (is_shifted(b, part_of(b, taken.words[1], IR_OP_OR, i), IR_OP_SHL, divisor.words[1],
                       bit) &&
            is_shifted(b, part_of(b, taken.words[1], IR_OP_OR, 1 - i), IR_OP_SHR, divisor.words[0],
                       32 - bit))
            return true;
    return taken.count == 1;
}

/* The zeros above the word's highest bit, or -1 if it has none. */
static bool counts_zeros(const ir_builder *b, ir_ref ref, ir_ref word)
{
    return part_of(b, counted_from_top(b, ref), IR_OP_FIND_UMSB, 0) == word;
}

/* FIND_UMSB, as it is or by way of the count from the top. */
static bool is_highest_bit(const ir_builder *b, ir_ref ref, ir_ref word)
{
    if (part_of(b, ref, IR_OP_FIND_UMSB, 0) == word)
        return true;
    bool is_checked = partner_of(b, part_of(b, ref, IR_OP_SELECT, 0), IR_OP_IEQ, word) == IR_ZERO &&
                      is_constant(b, part_of(b, ref, IR_OP_SELECT, 1), UINT32_MAX);
    ref = is_checked ? part_of(b, ref, IR_OP_SELECT, 2) : ref;
    return (is_checked || is_never_zero(b, word)) &&
           counts_zeros(b, without_constant(b, ref, IR_OP_XOR, 31), word);
}

/* Whether `guard` says that the word loses no bit when it is shifted up by `bit`. */
static bool is_guard(const ir_builder *b, ir_ref guard, ir_ref word, uint32_t bit)
{
    ir_ref loses = part_of(b, guard, IR_OP_NOT, 0);
    if (is_constant(b, part_of(b, loses, IR_OP_SLT, 0), 31 - bit))
        return is_highest_bit(b, part_of(b, loses, IR_OP_SLT, 1), word);
    if (loses)
        return bit == 1 && counts_zeros(b, without_constant(b, loses, IR_OP_IEQ, 0), word);
    const ir_inst *test = ir_at(b->fn, guard);
    bool is_order = test->op == IR_OP_SLT || (test->op == IR_OP_ULT && is_never_zero(b, word));
    return is_order && is_constant(b, test->arg[1], 32 - bit) &&
           is_highest_bit(b, test->arg[0], word);
}

static bool read_step(const ir_builder *b, ir_ref condition, wide_integer divisor, uint32_t bit,
                      step *s)
{
    *s = (step){.condition = condition};
    for (uint32_t i = 0; i < 2; i++) {
        ir_ref fits = part_of(b, condition, IR_OP_AND, i);
        if (read_compare(b, part_of(b, fits, IR_OP_NOT, 0), s) &&
            is_scaled(b, s->taken, divisor, bit) &&
            is_guard(b, part_of(b, condition, IR_OP_AND, 1 - i), divisor.words[divisor.count - 1],
                     bit))
            return true;
    }
    return false;
}

/* ---- What a step leaves ---- */

static ir_ref choice_of(const step *s, const ir_inst *inst, bool if_taken)
{
    bool is_choice = inst->op == IR_OP_SELECT && inst->arg[0] == s->condition;
    return is_choice ? inst->arg[if_taken == s->is_negated ? 2 : 1] : IR_NONE;
}

/* What is chosen if the divisor is taken off, where the alternative is 0. */
static ir_ref if_taken(const ir_builder *b, const step *s, ir_ref ref)
{
    const ir_inst *inst = ir_at(b->fn, ref);
    return choice_of(s, inst, false) == IR_ZERO ? choice_of(s, inst, true) : IR_NONE;
}

/* Whether `inst` is that word of the rest less the shifted divisor, or less a choice of it. */
static bool is_difference(const ir_builder *b, const step *s, const ir_inst *inst, uint32_t word,
                          bool is_chosen)
{
    if (word) {
        ir_ref borrow = inst->op == IR_OP_ISUB ? inst->arg[1] : IR_NONE;
        ir_ref borrows = part_of(b, borrow, IR_OP_SELECT, 0);
        ir_ref low = part_of(b, borrows, IR_OP_ULT, 1);
        if (!is_constant(b, part_of(b, borrow, IR_OP_SELECT, 1), 1) ||
            part_of(b, borrow, IR_OP_SELECT, 2) != IR_ZERO ||
            part_of(b, borrows, IR_OP_ULT, 0) != s->rest.words[0] ||
            (is_chosen ? if_taken(b, s, low) : low) != s->taken.words[0])
            return false;
        inst = ir_at(b->fn, inst->arg[0]);
    }
    return inst->op == IR_OP_ISUB && inst->arg[0] == s->rest.words[word] &&
           (is_chosen ? if_taken(b, s, inst->arg[1]) : inst->arg[1]) == s->taken.words[word];
}

static bool is_next_rest(const ir_builder *b, const step *s, const ir_inst *inst, uint32_t word)
{
    if (choice_of(s, inst, false) != s->rest.words[word])
        return is_difference(b, s, inst, word, true);
    return is_difference(b, s, ir_at(b->fn, choice_of(s, inst, true)), word, false);
}

/* The quotient before the step set its bit, or IR_NONE. */
static ir_ref earlier_quotient(const ir_builder *b, const step *s, const ir_inst *inst,
                               uint32_t bit)
{
    for (uint32_t i = 0; inst->op == IR_OP_OR && i < 2; i++)
        if (is_constant(b, if_taken(b, s, inst->arg[i]), 1u << bit))
            return inst->arg[1 - i];
    ir_ref before = choice_of(s, inst, false);
    ir_ref after = choice_of(s, inst, true);
    bool sets_bit = before == IR_ZERO ? is_constant(b, after, 1u << bit)
                                      : without_constant(b, after, IR_OP_OR, 1u << bit) == before;
    return sets_bit ? before : IR_NONE;
}

/* Of the step that may have left this as a rest's word or as its quotient. */
static ir_ref condition_of(const ir_builder *b, const ir_inst *inst, bool is_high)
{
    if (inst->op == IR_OP_SELECT)
        return inst->arg[0];
    ir_ref choice = is_high ? part_of(b, inst->arg[0], IR_OP_ISUB, 1) : inst->arg[1];
    return part_of(b, choice, IR_OP_SELECT, 0);
}

/* ---- The chain ---- */

typedef struct chain {
    wide_integer divisor;
    wide_integer dividend;
    ir_ref earlier_bits; /* of the quotient, or IR_NONE where only the rest is wanted */
    uint32_t steps;
    uint32_t word; /* of the rest, where that is wanted */
} chain;

static bool add_earlier_step(const ir_builder *b, chain *c)
{
    step s;
    const ir_inst *low = ir_at(b->fn, c->dividend.words[0]);
    if (!ir_has(low, IR_ARITHMETIC) ||
        !read_step(b, condition_of(b, low, false), c->divisor, c->steps, &s))
        return false;
    for (uint32_t i = 0; i < c->dividend.count; i++)
        if (!is_next_rest(b, &s, ir_at(b->fn, c->dividend.words[i]), i))
            return false;
    ir_ref bits = earlier_quotient(b, &s, ir_at(b->fn, c->earlier_bits), c->steps);
    if (c->earlier_bits && !bits)
        return false;
    *c = (chain){c->divisor, s.rest, bits, c->steps + 1, c->word};
    return true;
}

/* A divisor of 0 fits at every step. */
static ir_ref build_quotient(ir_builder *b, const chain *c)
{
    wide_integer divisor = c->divisor;
    ir_ref overflows = IR_FALSE;
    if (divisor.count == 2) {
        ir_ref is_below = ir_binary(b, IR_OP_ULT, c->dividend.words[1], divisor.words[0]);
        ir_ref is_narrow = ir_binary(b, IR_OP_IEQ, divisor.words[1], IR_ZERO);
        overflows = ir_and(b, is_narrow, ir_not(b, is_below));
    } else if (!is_never_zero(b, divisor.words[0])) {
        overflows = ir_binary(b, IR_OP_IEQ, divisor.words[0], IR_ZERO);
    }
    if (!is_never_zero(b, divisor.words[0]))
        divisor.words[0] = ir_select(b, overflows, ir_u32(b, 1), divisor.words[0]);
    ir_ref dividend = wide_join(b, c->dividend);
    ir_ref whole = ir_binary(b, IR_OP_UDIV, dividend, wide_join(b, divisor));
    ir_ref quotient = divisor.count == 2 ? ir_low(b, whole) : whole;
    quotient = ir_select(b, overflows, ir_u32(b, UINT32_MAX), quotient);
    return ir_binary_u32(b, IR_OP_UMIN, quotient, low_bits(c->steps));
}

static ir_ref build_rest(ir_builder *b, const chain *c)
{
    ir_ref quotient = build_quotient(b, c);
    wide_integer taken = c->divisor;
    taken.words[0] = ir_binary(b, IR_OP_IMUL, quotient, c->divisor.words[0]);
    if (taken.count == 2) {
        ir_ref carried = ir_binary(b, IR_OP_UMUL_HIGH, quotient, c->divisor.words[0]);
        taken.words[1] = ir_add(b, carried, ir_binary(b, IR_OP_IMUL, quotient, taken.words[1]));
    }
    return wide_add(b, IR_OP_ISUB, c->dividend, taken).words[c->word];
}

/* The last step needs no guard. */
static bool read_chain(const ir_builder *b, const ir_inst *inst, ir_ref is_short, chain *c)
{
    step last = {.condition = is_short, .is_negated = true};
    if (!read_compare(b, is_short, &last))
        return false;
    *c = (chain){last.taken, last.rest, earlier_quotient(b, &last, inst, 0), 1, 0};
    while (!c->earlier_bits && !is_next_rest(b, &last, inst, c->word))
        if (++c->word == last.rest.count)
            return false;
    while (c->steps < MOST_STEPS && add_earlier_step(b, c))
        continue;
    return c->steps >= FEWEST_STEPS;
}

static bool ends_chain(const ir_builder *b, const ir_inst *inst, chain *c)
{
    if (inst->type != IR_B32 ||
        (inst->op != IR_OP_SELECT && inst->op != IR_OP_OR && inst->op != IR_OP_ISUB))
        return false;
    ir_ref other = inst->op == IR_OP_OR ? part_of(b, inst->arg[0], IR_OP_SELECT, 0)
                                        : condition_of(b, inst, true);
    return read_chain(b, inst, condition_of(b, inst, false), c) || read_chain(b, inst, other, c);
}

static ir_ref recover(void *user, ir_builder *b, ir_inst *inst)
{
    (void)user;
    chain c;
    if (!ir_unmark(inst) || !ends_chain(b, inst, &c))
        return ir_build_in_place(b, inst);
    return c.earlier_bits ? ir_or(b, c.earlier_bits, build_quotient(b, &c)) : build_rest(b, &c);
}

ir_function *ir_recover_long_division(workspace *space, ir_function *fn, bool has_int64)
{
    const ir_builder reader = {.fn = fn};
    word_list ends = {0};
    for (ir_ref ref = IR_FIRST_FREE_REF; ir_may_have(fn, IR_OP_FIND_UMSB) && ref < fn->insts.count;
         ref++) {
        chain c;
        if (ends_chain(&reader, ir_at(fn, ref), &c) && (has_int64 || c.divisor.count == 1))
            LIST_ADD(space, ends) = ref;
    }
    if (!ends.count)
        return fn;
    for (uint32_t i = 0; i < ends.count; i++)
        ir_mark(ir_at(fn, ends.items[i]));
    bool unfinished = false;
    return ir_rebuild(space, fn, recover, NULL, &unfinished);
}
