/* The guest has a 64-bit value in two registers, and does most of its arithmetic on them word by
 * word. This finds the value again, so that it is not taken apart between two operations that need
 * it whole.
 *
 * A carry or a product ties two words together, so those are found where the high word is made.
 * Nothing does that for a shift, a select or a bitwise operation: they are found from what takes
 * both of their words. */
#include "recompiler/ir/match.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/rebuild.h"
#include "recompiler/support/pair_map.h"

enum { DEPTH = 4 };

typedef struct pair {
    ir_ref low;
    ir_ref high;
} pair;

typedef struct joiner {
    ir_builder *b;
    bool joins_integers;
    /* From a b64 sum or product and an operand's place, to that operand of its low word. */
    pair_map low_operands;
} joiner;

static const ir_inst *at(const joiner *j, ir_ref ref)
{
    return ir_at(j->b->fn, ref);
}

static ir_ref word_of(ir_builder *b, ir_ref whole, uint32_t word)
{
    if (ir_is_const(b->fn, whole))
        return ir_u32(b, ir_at(b->fn, whole)->arg[word]);
    return ir_extract(b, ir_typed(b, IR_OP_AS_WORDS, IR_B32X2, whole, IR_NONE, IR_NONE), word);
}

static ir_ref pack(ir_builder *b, pair x)
{
    uint32_t low = 0, high = 0;
    if (ir_match_u32(b, x.low, &low) && ir_match_u32(b, x.high, &high))
        return ir_constant(b, IR_B64, low | (uint64_t)high << 32);
    ir_ref words = ir_vector(b, (ir_ref[]){x.low, x.high}, 2);
    return ir_typed(b, IR_OP_AS_WHOLE, IR_B64, words, IR_NONE, IR_NONE);
}

/* ---- Pairs that are whole already ---- */

static bool are_neighbours(const joiner *j, pair x)
{
    const ir_inst *low = at(j, x.low), *high = at(j, x.high);
    return low->op == IR_OP_EXTRACT && high->op == IR_OP_EXTRACT && low->arg[0] == high->arg[0] &&
           low->imm % 2 == 0 && high->imm == low->imm + 1;
}

static bool is_low_word(const joiner *j, ir_ref ref, ir_ref whole)
{
    const ir_inst *low = at(j, ref);
    ir_ref x = pair_map_get(&j->low_operands, whole, 0);
    ir_ref y = pair_map_get(&j->low_operands, whole, 1);
    if (!x || low->op != at(j, whole)->op)
        return false;
    return (low->arg[0] == x && low->arg[1] == y) ||
           (ir_has(low, IR_COMMUTES) && low->arg[0] == y && low->arg[1] == x);
}

static ir_ref existing_whole(const joiner *j, pair x)
{
    ir_ref whole = part_of(j->b, part_of(j->b, x.high, IR_OP_EXTRACT, 0), IR_OP_AS_WORDS, 0);
    if (whole && at(j, x.high)->imm == 1)
        return are_neighbours(j, x) || is_low_word(j, x.low, whole) ? whole : IR_NONE;
    return j->joins_integers && are_neighbours(j, x) ? pack(j->b, x) : IR_NONE;
}

/* ---- Shifts. Bits leave the *near* word for the *far* one. ---- */

typedef struct shift {
    ir_op op;
    ir_ref near;
    ir_ref far;
    ir_ref count;
} shift;

static ir_op towards(ir_op op)
{
    return op == IR_OP_SHL ? IR_OP_SHL : IR_OP_SHR;
}

static ir_op against(ir_op op)
{
    return op == IR_OP_SHL ? IR_OP_SHR : IR_OP_SHL;
}

/* Whether it is the bits that leave the near word. A count that may be 0 takes two steps. */
static bool is_spill(const ir_builder *b, ir_ref ref, const shift *s)
{
    ir_op op = against(s->op);
    uint32_t count = 0;
    if (ir_match_u32(b, s->count, &count))
        return count - 1 < 31 && without_constant(b, ref, op, 32 - count) == s->near;
    return without_constant(b, part_of(b, ref, op, 0), op, 1) == s->near &&
           without_constant(b, part_of(b, ref, op, 1), IR_OP_XOR, 31) == s->count;
}

/* By less than a word. */
static bool match_short_shift(const ir_builder *b, ir_op op, ir_ref near, ir_ref far, shift *s)
{
    *s = (shift){op, part_of(b, near, op, 0), IR_NONE, part_of(b, near, op, 1)};
    for (uint32_t i = 0; s->near && !s->far && i < 2; i++) {
        ir_ref moved = part_of(b, far, IR_OP_OR, i);
        if (part_of(b, moved, towards(op), 1) == s->count &&
            is_spill(b, part_of(b, far, IR_OP_OR, 1 - i), s))
            s->far = part_of(b, moved, towards(op), 0);
    }
    return s->far && ir_at(b->fn, s->count)->max < 32;
}

/* By any count, whose bit 5 moves a whole word. */
static bool match_long_shift(const ir_builder *b, ir_op op, ir_ref near, ir_ref far, shift *s)
{
    ir_ref is_short = part_of(b, near, IR_OP_SELECT, 0);
    ir_ref count = without_constant(b, without_constant(b, is_short, IR_OP_IEQ, 0), IR_OP_AND, 32);
    ir_ref moved = part_of(b, near, IR_OP_SELECT, 1);
    ir_ref fill = part_of(b, near, IR_OP_SELECT, 2);
    if (!count || part_of(b, far, IR_OP_SELECT, 0) != is_short ||
        part_of(b, far, IR_OP_SELECT, 2) != moved ||
        !match_short_shift(b, op, moved, part_of(b, far, IR_OP_SELECT, 1), s) ||
        without_constant(b, s->count, IR_OP_AND, 31) != count)
        return false;
    s->count = count;
    return op == IR_OP_SAR ? without_constant(b, fill, IR_OP_SAR, 31) == s->near : fill == IR_ZERO;
}

static bool match_shift(const ir_builder *b, pair x, shift *s)
{
    for (ir_op op = IR_OP_SHL; op <= IR_OP_SAR; op++) {
        ir_ref near = op == IR_OP_SHL ? x.low : x.high;
        ir_ref far = op == IR_OP_SHL ? x.high : x.low;
        if (match_short_shift(b, op, near, far, s) || match_long_shift(b, op, near, far, s))
            return true;
    }
    return false;
}

/* ---- Pairs that become whole ---- */

/* NOLINTBEGIN(misc-no-recursion): at most DEPTH deep */

static ir_ref find_whole(const joiner *j, pair x, uint32_t depth);

static ir_ref whole_of(const joiner *j, pair x, uint32_t depth)
{
    ir_ref whole = find_whole(j, x, depth);
    return whole ? whole : pack(j->b, x);
}

/* Returns whether either was whole without packing: otherwise words are the shorter way. */
static bool join_operands(const joiner *j, const pair x[2], uint32_t depth, ir_ref wholes[2])
{
    wholes[0] = find_whole(j, x[0], depth);
    wholes[1] = find_whole(j, x[1], depth);
    if (!wholes[0] && !wholes[1])
        return false;
    for (uint32_t i = 0; i < 2; i++)
        wholes[i] = wholes[i] ? wholes[i] : pack(j->b, x[i]);
    return true;
}

/* Where the operation commutes, either high word may go with either low one. */
static ir_ref join_binary(const joiner *j, ir_op op, pair x, pair y, uint32_t depth)
{
    ir_ref wholes[2];
    bool joins = join_operands(j, (pair[]){x, y}, depth, wholes) ||
                 (ir_ops[op].properties & IR_COMMUTES && op != IR_OP_IMUL &&
                  join_operands(j, (pair[]){{x.low, y.high}, {y.low, x.high}}, depth, wholes));
    return joins ? ir_binary(j->b, op, wholes[0], wholes[1]) : IR_NONE;
}

static ir_ref join_alike(const joiner *j, const ir_inst *low, const ir_inst *high, uint32_t depth)
{
    const pair x[] = {
        {low->arg[0], high->arg[0]}, {low->arg[1], high->arg[1]}, {low->arg[2], high->arg[2]}};
    ir_op op = (ir_op)low->op;
    ir_ref wholes[2];
    if (op == IR_OP_SELECT && x[0].low == x[0].high && join_operands(j, x + 1, depth, wholes))
        return ir_select(j->b, x[0].low, wholes[0], wholes[1]);
    if (!j->joins_integers)
        return IR_NONE;
    if (op == IR_OP_AND || op == IR_OP_OR || op == IR_OP_XOR)
        return join_binary(j, op, x[0], x[1], depth);
    wholes[0] = op == IR_OP_NOT ? find_whole(j, x[0], depth) : IR_NONE;
    return wholes[0] ? ir_not(j->b, wholes[0]) : IR_NONE;
}

/* The b64 that has these words, or IR_NONE if packing them is the best way to it. */
static ir_ref find_whole(const joiner *j, pair x, uint32_t depth)
{
    ir_ref whole = existing_whole(j, x);
    if (whole || !depth)
        return whole;
    shift s;
    if (j->joins_integers && match_shift(j->b, x, &s)) {
        whole = whole_of(j, s.op == IR_OP_SHL ? (pair){s.near, s.far} : (pair){s.far, s.near},
                         depth - 1);
        return ir_binary(j->b, s.op, whole, ir_binary_u32(j->b, IR_OP_AND, s.count, 63));
    }
    const ir_inst *low = at(j, x.low), *high = at(j, x.high);
    return low->op == high->op ? join_alike(j, low, high, depth - 1) : IR_NONE;
}

/* NOLINTEND(misc-no-recursion) */

/* ---- Sums and products. These give the high word. ---- */

static ir_ref join_arithmetic(joiner *j, ir_op op, pair x, pair y)
{
    ir_ref whole = join_binary(j, op, x, y, DEPTH);
    if (!whole)
        return IR_NONE;
    pair_map_put(&j->low_operands, whole, 0, x.low);
    pair_map_put(&j->low_operands, whole, 1, y.low);
    return word_of(j->b, whole, 1);
}

/* Of a word that is 1 if x < y and otherwise 0, those two. */
static bool match_carry(const ir_builder *b, ir_ref ref, ir_ref *x, ir_ref *y)
{
    ir_ref test = part_of(b, ref, IR_OP_SELECT, 0);
    bool is_negated = part_of(b, ref, IR_OP_SELECT, 1) == IR_ZERO;
    *x = is_negated ? IR_ZERO : part_of(b, test, IR_OP_ULT, 0);
    *y = is_negated ? without_constant(b, test, IR_OP_IEQ, 0) : part_of(b, test, IR_OP_ULT, 1);
    return ir_type_of(b, *y) == IR_B32 &&
           is_constant(b, part_of(b, ref, IR_OP_SELECT, 1 + is_negated), 1) &&
           part_of(b, ref, IR_OP_SELECT, 2 - is_negated) == IR_ZERO;
}

static ir_ref join_sum(joiner *j, ir_op op, ir_ref partial, ir_ref carry)
{
    pair x = {IR_NONE, partial}, y = {IR_NONE, IR_ZERO};
    if (!match_carry(j->b, carry, &x.low, &y.low))
        return IR_NONE;
    if (op == IR_OP_IADD)
        x.low = partner_of(j->b, x.low, op, y.low);
    if (at(j, partial)->op == op) {
        x.high = at(j, partial)->arg[0];
        y.high = at(j, partial)->arg[1];
    }
    return x.low ? join_arithmetic(j, op, x, y) : IR_NONE;
}

/* The three terms, in any order, are the high half of the low words' product and two crosswise. */
static ir_ref join_product(joiner *j, ir_ref two_terms, ir_ref term)
{
    const ir_builder *b = j->b;
    const ir_ref terms[] = {part_of(b, two_terms, IR_OP_IADD, 0),
                            part_of(b, two_terms, IR_OP_IADD, 1), term};
    for (uint32_t n = 0; n < 6; n++) {
        uint32_t carried = n / 2, side = n % 2;
        pair x = {part_of(b, terms[carried], IR_OP_UMUL_HIGH, side), IR_NONE};
        pair y = {part_of(b, terms[carried], IR_OP_UMUL_HIGH, 1 - side), IR_NONE};
        x.high = partner_of(b, terms[(carried + 1) % 3], IR_OP_IMUL, y.low);
        y.high = partner_of(b, terms[(carried + 2) % 3], IR_OP_IMUL, x.low);
        if (x.high && y.high)
            return join_arithmetic(j, IR_OP_IMUL, x, y);
    }
    return IR_NONE;
}

/* The high words are in order, or they tie and the low ones are. */
static ir_ref join_order(const joiner *j, ir_ref by_high, ir_ref by_low)
{
    const ir_builder *b = j->b;
    const ir_inst order = *at(j, by_high);
    for (uint32_t i = 0; (order.op == IR_OP_ULT || order.op == IR_OP_SLT) && i < 2; i++) {
        ir_ref lows = part_of(b, by_low, IR_OP_AND, i);
        ir_ref tie = part_of(b, by_low, IR_OP_AND, 1 - i);
        pair x = {part_of(b, lows, IR_OP_ULT, 0), order.arg[0]};
        pair y = {part_of(b, lows, IR_OP_ULT, 1), order.arg[1]};
        if (x.low && partner_of(b, tie, IR_OP_IEQ, x.high) == y.high &&
            ir_type_of(b, x.low) == IR_B32 && ir_type_of(b, x.high) == IR_B32)
            return join_binary(j, (ir_op)order.op, x, y, DEPTH);
    }
    return IR_NONE;
}

/* ---- The pass ---- */

static ir_ref join_marked(joiner *j, const ir_inst *inst)
{
    ir_ref result = IR_NONE;
    const ir_ref *arg = inst->arg;
    switch (inst->op) {
    case IR_OP_PACK: return whole_of(j, (pair){arg[0], arg[1]}, DEPTH);
    case IR_OP_LOW:
    case IR_OP_HIGH: return word_of(j->b, arg[0], inst->op == IR_OP_HIGH);
    case IR_OP_ISUB: return join_sum(j, IR_OP_ISUB, arg[0], arg[1]);
    case IR_OP_IADD:
        for (uint32_t i = 0; !result && i < 2; i++) {
            result = join_sum(j, IR_OP_IADD, arg[i], arg[1 - i]);
            result = result ? result : join_product(j, arg[i], arg[1 - i]);
        }
        return result;
    default:
        result = join_order(j, arg[0], arg[1]);
        return result ? result : join_order(j, arg[1], arg[0]);
    }
}

static ir_ref join_stored(const joiner *j, ir_ref data)
{
    ir_inst vector = *at(j, data);
    if (vector.op != IR_OP_VECTOR)
        return data;
    for (uint32_t i = 0; i + 1 < ir_type_words((ir_type)vector.type); i += 2) {
        pair x = {vector.arg[i], vector.arg[i + 1]};
        ir_ref whole = are_neighbours(j, x) ? IR_NONE : find_whole(j, x, DEPTH);
        for (uint32_t word = 0; whole && word < 2; word++)
            vector.arg[i + word] = word_of(j->b, whole, word);
    }
    return ir_build_in_place(j->b, &vector);
}

static ir_ref join(void *user, ir_builder *b, ir_inst *inst)
{
    joiner *j = user;
    j->b = b;
    if (inst->op == IR_OP_WRITE)
        inst->arg[2] = join_stored(j, inst->arg[2]);
    ir_ref joined = ir_unmark(inst) ? join_marked(j, inst) : IR_NONE;
    return joined ? joined : ir_build_in_place(b, inst);
}

static bool is_integer_on_b64(const ir_function *fn, const ir_inst *inst)
{
    return inst->op >= IR_OP_IADD && inst->op <= IR_OP_UDIV &&
           ir_at(fn, inst->arg[0])->type == IR_B64;
}

/* Only marked values reach the matchers, so this must pass all that any of them may take. */
static bool may_end_idiom(const ir_function *fn, const ir_inst *inst)
{
    bool adds = (inst->op == IR_OP_IADD || inst->op == IR_OP_ISUB) && inst->type == IR_B32;
    bool joins_tests = inst->op == IR_OP_OR && inst->type == IR_BOOL;
    for (uint32_t i = 0; (adds || joins_tests) && i < 2; i++) {
        uint8_t op = ir_at(fn, inst->arg[i])->op;
        if (adds ? op == IR_OP_SELECT || op == IR_OP_IMUL || op == IR_OP_UMUL_HIGH
                 : op == IR_OP_ULT || op == IR_OP_SLT)
            return true;
    }
    return false;
}

ir_function *ir_join_pairs(workspace *space, ir_function *fn)
{
    if (!ir_may_have(fn, IR_OP_PACK) && !ir_may_have(fn, IR_OP_LOW) && !ir_may_have(fn, IR_OP_HIGH))
        return fn;
    joiner j = {.joins_integers = false};
    ir_liveness liveness = ir_walk_live(space, fn, NULL);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++)
        j.joins_integers |= liveness.live[ref] && is_integer_on_b64(fn, ir_at(fn, ref));
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        ir_inst *inst = ir_at(fn, ref);
        if ((inst->op >= IR_OP_PACK && inst->op <= IR_OP_HIGH) ||
            (j.joins_integers && may_end_idiom(fn, inst)))
            ir_mark(inst);
    }
    pair_map_init(&j.low_operands, space, 16);
    ir_rebuild_view view = {.liveness = &liveness};
    bool unfinished = false;
    return ir_rebuild_in_view(space, fn, join, &j, &view, &unfinished);
}
