/* Lanes and quads of a vertex or pixel shader, where an invocation is always one lane.
 *
 * The wave is a subgroup, a quad or one invocation, and its other lanes were never launched. The
 * guest may switch those on, give them a neutral value and reduce over the whole wave. No
 * invocation holds them, so a read of such a value computes the source lane's part afresh, back to
 * the values that launched lanes hold. */
#include "recompiler/ir/match.h"
#include "recompiler/ir/neighbours.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/rebuild.h"
#include "recompiler/ir/stage.h"
#include "recompiler/ir/subgroup.h"
#include "recompiler/ir/uniformity.h"
#include "recompiler/support/pair_map.h"

enum { MAX_DEPTH = 96, MAX_RECOMPUTED = 1 << 16 };

/* What a value is in the lanes that were never launched. */
typedef enum absent {
    ABSENT_UNKNOWN,
    ABSENT_FALSE,
    ABSENT_TRUE,
    ABSENT_UNIFORM, /* what it is in all others */
    ABSENT_COMPUTED /* from its operands */
} absent;

typedef struct lowerer {
    const ir_partial_wave *wave;
    const ir_function *old;
    ir_builder *b;
    uint8_t *absents; /* by old value */
    pair_map seen;    /* (old value, new lane) to a new value, within one read */
    const ir_rebuild_view *view;
    uint32_t recomputed;
} lowerer;

/* ---- Quads ---- */

static ir_ref neighbour(const lowerer *w, ir_ref value, uint32_t axis)
{
    return w->wave->has_quad_swaps ? ir_with_imm(w->b, IR_OP_QUAD_SWAP, IR_B32, value, axis)
                                   : ir_neighbours_value(w->b, value, axis);
}

static ir_ref read_in_quad(const lowerer *w, ir_ref value, ir_ref source)
{
    ir_builder *b = w->b;
    ir_ref distance = ir_xor(b, source, ir_quad_lane(b));
    ir_ref rows[2] = {value, neighbour(w, value, 1)};
    for (uint32_t i = 0; i < 2; i++) {
        ir_ref beside = neighbour(w, rows[i], 0);
        rows[i] = ir_select(b, ir_has_bit(b, distance, 0), beside, rows[i]);
    }
    return ir_select(b, ir_has_bit(b, distance, 1), rows[1], rows[0]);
}

static ir_ref read_by_pattern(const lowerer *w, ir_ref value, uint32_t pattern)
{
    enum { SWAPS_IN_ROW = 0xb1, SWAPS_IN_COLUMN = 0x4e, SWAPS_ACROSS = 0x1b };
    ir_builder *b = w->b;
    if (pattern == SWAPS_IN_ROW || pattern == SWAPS_IN_COLUMN)
        return neighbour(w, value, pattern == SWAPS_IN_COLUMN);
    if (pattern == SWAPS_ACROSS)
        return neighbour(w, neighbour(w, value, 0), 1);
    if (pattern == (pattern & 3) * 0x55)
        return w->wave->has_quad_swaps ? ir_fixed_shuffle(b, IR_SHUFFLE_IN_QUAD, value, pattern & 3)
                                       : read_in_quad(w, value, ir_u32(b, pattern & 3));
    ir_ref shift = ir_binary_u32(b, IR_OP_SHL, ir_quad_lane(b), 1);
    return read_in_quad(w, value, ir_binary(b, IR_OP_SHR, ir_u32(b, pattern), shift));
}

static ir_ref any_in_quad(const lowerer *w, ir_ref bit)
{
    enum { FLOAT_ONE = 0x3f800000 };
    ir_builder *b = w->b;
    if (w->wave->has_quad_swaps) {
        ir_ref word = ir_bit_as_word(b, bit, 1);
        for (uint32_t axis = 0; axis < 2; axis++)
            word = ir_or(b, word, neighbour(w, word, axis));
        return ir_not(b, ir_binary(b, IR_OP_IEQ, word, IR_ZERO));
    }
    for (uint32_t axis = 0; axis < 2; axis++) {
        ir_ref step =
            ir_with_imm(b, IR_OP_DERIVATIVE, IR_B32, ir_bit_as_word(b, bit, FLOAT_ONE), axis);
        bit = ir_or(b, bit, ir_binary(b, IR_OP_FNE, step, IR_ZERO));
    }
    return bit;
}

static ir_ref derivative(lowerer *w, ir_inst *inst)
{
    if (!(inst->imm & IR_DERIVATIVE_COARSE) || w->wave->trusts_coarse_derivatives)
        return ir_build_in_place(w->b, inst);
    ir_ref to = read_by_pattern(w, inst->arg[0], inst->imm & IR_DERIVATIVE_Y ? 0xaa : 0x55);
    return ir_binary(w->b, IR_OP_FSUB, to, read_by_pattern(w, inst->arg[0], 0));
}

/* ---- The lanes that invocations hold ---- */

static bool uses_subgroup(const lowerer *w)
{
    return w->wave->subgroup_size != 0;
}

static ir_ref invocation(const lowerer *w)
{
    return ir_read_input(w->b, IR_INPUT_SUBGROUP_INVOCATION, w->wave->subgroup_size - 1);
}

static ir_ref own_lane(const lowerer *w)
{
    if (uses_subgroup(w))
        return ir_binary_u32(w->b, IR_OP_UMOD, invocation(w), w->old->wave_size);
    return w->wave->has_quads ? ir_quad_lane(w->b) : IR_ZERO;
}

/* A subgroup that is wider than the wave holds several waves. */
static ir_ref first_invocation(const lowerer *w)
{
    if (w->wave->subgroup_size <= w->old->wave_size)
        return IR_ZERO;
    return ir_binary_u32(w->b, IR_OP_AND, invocation(w), ~(w->old->wave_size - 1));
}

static ir_ref held_ballot(const lowerer *w, ir_ref bit, uint32_t word)
{
    ir_builder *b = w->b;
    if (bit == IR_FALSE || (word && w->wave->subgroup_size <= 32))
        return IR_ZERO;
    if (!uses_subgroup(w)) {
        ir_ref bits = ir_binary(b, IR_OP_SHL, ir_bit_as_word(b, bit, 1), own_lane(w));
        for (uint32_t axis = 0; w->wave->has_quads && axis < 2; axis++)
            bits = ir_or(b, bits, neighbour(w, bits, axis));
        return bits;
    }
    ir_ref votes = ir_typed(b, IR_OP_SUBGROUP_BALLOT, IR_B32X4, bit, IR_NONE, IR_NONE);
    ir_ref bits = ir_extract(b, votes, word);
    for (uint32_t first = w->old->wave_size; first < w->wave->subgroup_size;
         first += w->old->wave_size) {
        ir_ref theirs = ir_extract(b, votes, first / 32 + word);
        bits = ir_select(b, ir_binary_u32(b, IR_OP_IEQ, first_invocation(w), first), theirs, bits);
    }
    return bits;
}

static ir_ref held_bit(const lowerer *w, ir_ref bit, ir_ref lane)
{
    ir_ref low = held_ballot(w, bit, 0);
    return ir_mask_bit(w->b, low, w->old->wave_size == 64 ? held_ballot(w, bit, 1) : IR_NONE, lane);
}

static ir_ref held_word(const lowerer *w, ir_ref value, ir_ref lane)
{
    ir_builder *b = w->b;
    if (!uses_subgroup(w))
        return w->wave->has_quads ? read_in_quad(w, value, lane) : value;
    uint32_t distance = 0;
    if (ir_match_u32(b, partner_of(b, lane, IR_OP_XOR, own_lane(w)), &distance))
        return ir_fixed_shuffle(b, IR_SHUFFLE_BY_XOR, value, distance % w->wave->subgroup_size);
    lane = ir_binary_u32(b, IR_OP_UMOD, lane, w->wave->subgroup_size);
    return ir_binary(b, IR_OP_SUBGROUP_SHUFFLE, value, ir_or(b, lane, first_invocation(w)));
}

static ir_ref held_value(const lowerer *w, ir_ref value, ir_ref lane)
{
    ir_builder *b = w->b;
    ir_type type = ir_type_of(b, value);
    if (type == IR_BOOL)
        return held_bit(w, value, lane);
    if (type == IR_B64) {
        ir_ref low = held_word(w, ir_low(b, value), lane);
        return ir_pack(b, low, held_word(w, ir_high(b, value), lane));
    }
    ir_ref words[IR_MAX_OPERANDS];
    for (uint32_t i = 0; i < ir_type_words(type); i++)
        words[i] = held_word(w, ir_extract(b, value, i), lane);
    return ir_vector(b, words, ir_type_words(type));
}

/* ---- The lanes that none holds ---- */

static absent absent_of_logic(const uint8_t *of, const ir_inst *inst)
{
    absent x = (absent)of[inst->arg[0]];
    absent y = (absent)of[inst->arg[1]];
    bool is_decided = x == ABSENT_FALSE || x == ABSENT_TRUE;
    if (inst->op == IR_OP_NOT && is_decided)
        return x == ABSENT_FALSE ? ABSENT_TRUE : ABSENT_FALSE;
    if (inst->op == IR_OP_XOR && is_decided && (y == ABSENT_FALSE || y == ABSENT_TRUE))
        return x == y ? ABSENT_FALSE : ABSENT_TRUE;
    absent decisive = inst->op == IR_OP_AND ? ABSENT_FALSE : ABSENT_TRUE;
    if ((inst->op == IR_OP_AND || inst->op == IR_OP_OR) &&
        (x == decisive || y == decisive || (is_decided && x == y)))
        return y == decisive ? y : x;
    return ABSENT_UNKNOWN;
}

static absent absent_of_phi(const lowerer *w, const ir_inst *phi)
{
    absent common = ABSENT_UNKNOWN;
    for (uint32_t i = 0; i < ir_block_at(w->old, phi->block)->predecessor_count; i++) {
        ir_ref operand = ir_phi_operands(w->old, phi)[i];
        absent found = (absent)w->absents[operand];
        if (ir_at(w->old, operand)->op == IR_OP_UNDEF)
            continue;
        if ((found != ABSENT_FALSE && found != ABSENT_TRUE) || (common && found != common))
            return ABSENT_UNKNOWN;
        common = found;
    }
    return common;
}

static absent absent_of(const lowerer *w, const ir_inst *inst)
{
    const uint8_t *of = w->absents;
    if (inst->op == IR_OP_INPUT)
        return inst->type == IR_BOOL        ? ABSENT_FALSE
               : inst->imm == IR_INPUT_LANE ? ABSENT_COMPUTED
                                            : ABSENT_UNKNOWN;
    if (inst->op == IR_OP_PHI)
        return absent_of_phi(w, inst);
    if (inst->op == IR_OP_QUAD_ANY)
        return of[inst->arg[0]] == ABSENT_FALSE ? ABSENT_FALSE : ABSENT_UNKNOWN;
    absent found = inst->type == IR_BOOL ? absent_of_logic(of, inst) : ABSENT_UNKNOWN;
    if (found)
        return found;
    if (inst->op == IR_OP_SELECT &&
        (of[inst->arg[0]] == ABSENT_FALSE || of[inst->arg[0]] == ABSENT_TRUE))
        return of[inst->arg[of[inst->arg[0]] == ABSENT_TRUE ? 1 : 2]] ? ABSENT_COMPUTED
                                                                      : ABSENT_UNKNOWN;
    /* Registers that a write leaves alone in some lanes may hold anything there. */
    if (inst->op == IR_OP_SELECT)
        return of[inst->arg[0]] && (of[inst->arg[1]] || of[inst->arg[2]]) ? ABSENT_COMPUTED
                                                                          : ABSENT_UNKNOWN;
    if (!ir_has(inst, IR_ARITHMETIC) && inst->op != IR_OP_SHUFFLE && inst->op != IR_OP_QUAD_READ &&
        inst->op != IR_OP_LANE_BIT)
        return ABSENT_UNKNOWN;
    for (uint32_t i = 0; i < ir_operand_count(inst); i++)
        if (inst->arg[i] && !of[inst->arg[i]])
            return ABSENT_UNKNOWN;
    return ABSENT_COMPUTED;
}

/* A loop's masks are first taken to stay off in those lanes, and each wrong guess costs a sweep. */
static void find_absents(workspace *space, lowerer *w)
{
    const ir_function *fn = w->old;
    ir_uniformity u;
    ir_find_uniformity(space, fn, w->wave->private_words, &u);
    w->absents = NEW_SCRATCH(space, uint8_t, fn->insts.count);
    for (ir_ref ref = 0; ref < fn->insts.count; ref++)
        w->absents[ref] = ir_at(fn, ref)->type == IR_BOOL ? ABSENT_FALSE : ABSENT_UNKNOWN;
    w->absents[IR_TRUE] = ABSENT_TRUE;
    w->absents[IR_ZERO] = ABSENT_UNIFORM;
    for (bool is_first = true, changed = true; changed; is_first = false) {
        changed = false;
        for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
            const ir_inst *inst = ir_at(fn, ref);
            absent found = u.values[ref] != IR_VARIES ? ABSENT_UNIFORM : absent_of(w, inst);
            if (inst->op == IR_OP_PHI && !is_first && found != w->absents[ref])
                found = ABSENT_UNKNOWN;
            changed |= found != w->absents[ref] && (is_first || inst->op == IR_OP_PHI);
            w->absents[ref] = (uint8_t)found;
        }
    }
}

static ir_ref value_in_lane(lowerer *w, ir_ref old, ir_ref lane, uint32_t depth);

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static ir_ref compute_in_lane(lowerer *w, const ir_inst *old, ir_ref lane, uint32_t depth)
{
    ir_builder *b = w->b;
    ir_inst inst = *old;
    if (inst.op == IR_OP_INPUT)
        return lane;
    if (inst.op == IR_OP_SHUFFLE)
        return value_in_lane(w, inst.arg[0], value_in_lane(w, inst.arg[1], lane, depth), depth);
    if (inst.op == IR_OP_QUAD_READ) {
        ir_ref shift = ir_binary_u32(b, IR_OP_SHL, ir_binary_u32(b, IR_OP_AND, lane, 3), 1);
        ir_ref source = ir_binary(b, IR_OP_SHR, ir_u32(b, inst.imm), shift);
        source = ir_binary_u32(b, IR_OP_AND, source, 3);
        source = ir_or(b, source, ir_binary_u32(b, IR_OP_AND, lane, ~3u));
        return value_in_lane(w, inst.arg[0], source, depth);
    }
    inst.arg[0] = value_in_lane(w, inst.arg[0], lane, depth);
    if (inst.op == IR_OP_SELECT && ir_is_const(b->fn, inst.arg[0]))
        return value_in_lane(w, inst.arg[inst.arg[0] == IR_TRUE ? 1 : 2], lane, depth);
    for (uint32_t i = 1; i < IR_MAX_OPERANDS && inst.arg[i]; i++)
        inst.arg[i] = value_in_lane(w, inst.arg[i], lane, depth);
    if (inst.op == IR_OP_LANE_BIT)
        return ir_mask_bit(b, inst.arg[0], inst.arg[1], lane);
    return ir_build_in_place(b, &inst);
}

static bool is_never_held(const lowerer *w, ir_ref lane)
{
    uint32_t number = 0;
    uint32_t held = uses_subgroup(w) ? w->wave->subgroup_size : w->wave->has_quads ? 4 : 1;
    return ir_match_u32(w->b, lane, &number) && number >= held;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static ir_ref value_in_lane(lowerer *w, ir_ref old, ir_ref lane, uint32_t depth)
{
    ir_builder *b = w->b;
    absent kind = (absent)w->absents[old];
    ir_ref own = w->view->map[old];
    if (kind == ABSENT_UNIFORM || ir_is_const(w->old, old))
        return own;
    ir_ref found = pair_map_get(&w->seen, old, lane);
    if (found)
        return found;
    if (kind == ABSENT_COMPUTED && (depth == MAX_DEPTH || ++w->recomputed > MAX_RECOMPUTED))
        workspace_fail(b->space, GCNSPV_ERROR_LIMIT, b->origin,
                       "the shader computes too much in lanes that were never launched");
    if (kind == ABSENT_COMPUTED)
        found = compute_in_lane(w, ir_at(w->old, old), lane, depth + 1);
    else if (is_never_held(w, lane) && kind != ABSENT_UNKNOWN)
        found = kind == ABSENT_TRUE ? IR_TRUE : IR_FALSE;
    else if (kind == ABSENT_TRUE)
        found = ir_not(b, held_bit(w, ir_not(b, own), lane));
    else
        found = held_value(w, own, lane);
    pair_map_put(&w->seen, old, lane, found);
    return found;
}

/* What was seen in one block may not be available in the next. */
static ir_ref read_lane(lowerer *w, ir_ref lane)
{
    ir_ref old = ir_at(w->old, w->view->current)->arg[0];
    pair_map_init(&w->seen, w->b->space, 0);
    return value_in_lane(w, old, lane, 0);
}

static ir_ref ballot(lowerer *w, ir_ref old, uint32_t word)
{
    ir_builder *b = w->b;
    ir_ref bit = w->view->map[old];
    if (w->absents[old] == ABSENT_TRUE)
        return ir_not(b, held_ballot(w, ir_not(b, bit), word));
    if (w->absents[old] == ABSENT_UNIFORM)
        return ir_bit_as_word(b, bit, UINT32_MAX);
    if (w->absents[old] != ABSENT_COMPUTED)
        return held_ballot(w, bit, word);
    ir_ref bits = IR_ZERO;
    pair_map_init(&w->seen, b->space, 0);
    for (uint32_t i = 0; i < 32; i++) {
        ir_ref theirs = value_in_lane(w, old, ir_u32(b, 32 * word + i), 0);
        bits = ir_or(b, bits, ir_bit_as_word(b, theirs, 1u << i));
    }
    return bits;
}

static ir_ref any(lowerer *w, ir_ref old)
{
    ir_builder *b = w->b;
    if (w->absents[old] <= ABSENT_FALSE && w->wave->subgroup_size <= w->old->wave_size) {
        ir_ref bit = w->view->map[old];
        return uses_subgroup(w)     ? ir_unary(b, IR_OP_SUBGROUP_ANY, bit)
               : w->wave->has_quads ? any_in_quad(w, bit)
                                    : bit;
    }
    ir_ref bits = ballot(w, old, 0);
    if (w->old->wave_size == 64)
        bits = ir_or(b, bits, ballot(w, old, 1));
    return ir_not(b, ir_binary(b, IR_OP_IEQ, bits, IR_ZERO));
}

static ir_ref first_lane(lowerer *w, ir_ref old)
{
    ir_ref low = ballot(w, old, 0);
    return ir_first_lane(w->b, low, w->old->wave_size == 64 ? ballot(w, old, 1) : IR_NONE);
}

/* ---- Reductions ---- */

/* The constant that a value is in every lane that was never launched, or IR_NONE. */
static ir_ref constant_when_absent(const lowerer *w, ir_ref old)
{
    const ir_inst *select = ir_at(w->old, old);
    absent condition = (absent)w->absents[select->arg[0]];
    if (select->op != IR_OP_SELECT || (condition != ABSENT_FALSE && condition != ABSENT_TRUE))
        return IR_NONE;
    ir_ref chosen = select->arg[condition == ABSENT_TRUE ? 1 : 2];
    return ir_is_const(w->old, chosen) ? chosen : IR_NONE;
}

/* A scan stays as it is, since its value in an absent lane may be read. */
static bool recover_reductions(workspace *space, const lowerer *w, ir_function *fn)
{
    if (!w->wave->has_arithmetic)
        return false;
    ir_combinations found = ir_find_combinations(space, fn);
    for (uint32_t i = 0; i < found.count; i++) {
        const ir_combination *each = &found.items[i];
        const ir_combiner *how = &ir_combiners[each->kind];
        ir_ref filler = constant_when_absent(w, each->base);
        if (each->span == IR_OVER_ALL_LANES && filler &&
            (how->is_idempotent || ir_at(fn, filler)->arg[0] == how->identity))
            ir_recover_combination(fn, each);
    }
    return ir_may_have(fn, IR_OP_COMBINE);
}

/* Each of a subgroup's waves takes a turn, in which the others give what counts for nothing. */
static ir_ref reduce_held(const lowerer *w, ir_atomic kind, ir_ref value)
{
    enum { QUIET_NAN = 0x7fc00000 };
    ir_builder *b = w->b;
    const ir_combiner *how = &ir_combiners[kind];
    ir_ref nothing = ir_u32(b, how->is_float ? QUIET_NAN : how->identity), result = IR_NONE;
    for (uint32_t first = 0; first < w->wave->subgroup_size; first += w->old->wave_size) {
        ir_ref has_turn = ir_binary_u32(b, IR_OP_IEQ, first_invocation(w), first);
        ir_ref given = ir_select(b, has_turn, value, nothing);
        ir_ref reduced = ir_subgroup_reduce(b, kind, &given, 1);
        result = result ? ir_select(b, has_turn, reduced, result) : reduced;
    }
    return result;
}

static ir_ref reduce(const lowerer *w, const ir_inst *old)
{
    ir_builder *b = w->b;
    const ir_combiner *how = ir_combiner_of(old);
    ir_ref held =
        reduce_held(w, (ir_atomic)(old->flags >> IR_ATOMIC_SHIFT), w->view->map[old->arg[0]]);
    uint32_t filler = ir_at(w->old, constant_when_absent(w, old->arg[0]))->arg[0];
    if (!how->is_float && filler == how->identity)
        return held;
    ir_ref launched = held_ballot(w, IR_TRUE, 0);
    if (w->old->wave_size == 64)
        launched = ir_and(b, launched, held_ballot(w, IR_TRUE, 1));
    ir_ref is_full = ir_binary_u32(b, IR_OP_IEQ, launched, UINT32_MAX);
    return ir_select(b, is_full, held, ir_binary_u32(b, how->op, held, filler));
}

static ir_ref lower_input(const lowerer *w, ir_inst *inst)
{
    switch (inst->imm) {
    case IR_INPUT_LANE: return own_lane(w);
    case IR_INPUT_LAUNCHED: return IR_TRUE;
    case IR_INPUT_LIVE: return ir_not(w->b, ir_read_port(w->b, IR_PORT_HELPER, 0));
    default: return ir_build_in_place(w->b, inst);
    }
}

static ir_ref lower(void *user, ir_builder *b, ir_inst *inst)
{
    lowerer *w = user;
    const ir_inst *old = ir_at(w->old, w->view->current);
    w->b = b;
    switch (inst->op) {
    case IR_OP_INPUT: return lower_input(w, inst);
    case IR_OP_LANE_BIT: return ir_mask_bit(b, inst->arg[0], inst->arg[1], own_lane(w));
    case IR_OP_QUAD_ANY: return any_in_quad(w, inst->arg[0]);
    case IR_OP_QUAD_READ: return read_by_pattern(w, inst->arg[0], inst->imm);
    case IR_OP_DERIVATIVE: return derivative(w, inst);
    case IR_OP_BALLOT: return ballot(w, old->arg[0], inst->imm);
    case IR_OP_ANY: return any(w, old->arg[0]);
    case IR_OP_READ_FIRST: return read_lane(w, first_lane(w, old->arg[1]));
    case IR_OP_COMBINE: return reduce(w, old);
    case IR_OP_READ_LANE:
    case IR_OP_SHUFFLE: return read_lane(w, inst->arg[1]);
    default: return ir_build_in_place(b, inst);
    }
}

ir_function *ir_lower_partial(workspace *space, ir_function *fn, const ir_partial_wave *wave)
{
    ir_rebuild_view view = {.liveness = NULL};
    lowerer w = {.wave = wave, .old = fn, .view = &view};
    if (!fn->is_per_lane) {
        find_absents(space, &w);
        if (recover_reductions(space, &w, fn))
            find_absents(space, &w);
    }
    bool unfinished = false;
    ir_function *result = ir_rebuild_in_view(space, fn, lower, &w, &view, &unfinished);
    return unfinished ? ir_simplify(space, result) : result;
}
