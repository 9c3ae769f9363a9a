#include "recompiler/ir/aggregate.h"

#include "recompiler/ir/lane_pattern.h"
#include "recompiler/ir/match.h"

enum { MAX_TERMS = 8, MAX_STEPS = 64 };

/* ---- Counts of a mask's lanes ---- */

static bool is_ballot(const ir_builder *b, ir_ref ref, ir_ref lanes, uint32_t half)
{
    return part_of(b, ref, IR_OP_BALLOT, 0) == lanes && ir_at(b->fn, ref)->imm == half;
}

static bool is_lane(const ir_builder *b, ir_ref ref)
{
    return ir_is_input(ir_at(b->fn, ref), IR_INPUT_LANE);
}

/* The ballot's bits for the lanes before one's own, as v_mbcnt takes them. */
static bool is_ballot_below(const ir_builder *b, ir_ref ref, ir_ref lanes, uint32_t half)
{
    ir_ref width = part_of(b, ref, IR_OP_UBFE, 2);
    ir_ref in_low_half = half ? part_of(b, width, IR_OP_ISUB, 1) : width;
    if (b->fn->wave_size == 64)
        in_low_half = without_constant(b, in_low_half, IR_OP_UMIN, 32);
    return is_ballot(b, part_of(b, ref, IR_OP_UBFE, 0), lanes, half) &&
           part_of(b, ref, IR_OP_UBFE, 1) == IR_ZERO && is_lane(b, in_low_half) &&
           (!half || is_lane(b, part_of(b, width, IR_OP_ISUB, 0)));
}

typedef bool (*word_test)(const ir_builder *b, ir_ref ref, ir_ref lanes, uint32_t half);

static bool is_count(const ir_builder *b, ir_ref ref, ir_ref lanes, word_test is_word)
{
    if (b->fn->wave_size == 32)
        return is_word(b, part_of(b, ref, IR_OP_BIT_COUNT, 0), lanes, 0);
    ir_ref x = part_of(b, part_of(b, ref, IR_OP_IADD, 0), IR_OP_BIT_COUNT, 0);
    ir_ref y = part_of(b, part_of(b, ref, IR_OP_IADD, 1), IR_OP_BIT_COUNT, 0);
    return (is_word(b, x, lanes, 0) && is_word(b, y, lanes, 1)) ||
           (is_word(b, y, lanes, 0) && is_word(b, x, lanes, 1));
}

/* ---- Elections. What these give for an empty mask doesn't matter. ---- */

static bool is_first_index(const ir_builder *b, ir_ref ref, ir_ref lanes)
{
    ir_ref read = part_of(b, ref, IR_OP_READ_FIRST, 0);
    if (part_of(b, read, IR_OP_SELECT, 0) == lanes)
        read = part_of(b, read, IR_OP_SELECT, 1);
    if (part_of(b, ref, IR_OP_READ_FIRST, 1) == lanes)
        return is_lane(b, read);
    if (b->fn->wave_size == 32)
        return is_ballot(b, part_of(b, ref, IR_OP_FIND_LSB, 0), lanes, 0);
    ir_ref later = without_constant(b, part_of(b, ref, IR_OP_UMIN, 1), IR_OP_OR, 32);
    return is_ballot(b, part_of(b, part_of(b, ref, IR_OP_UMIN, 0), IR_OP_FIND_LSB, 0), lanes, 0) &&
           is_ballot(b, part_of(b, later, IR_OP_FIND_LSB, 0), lanes, 1);
}

/* Of a lane's bit in the mask 1 << index, that index. */
static ir_ref index_of_one_bit(const ir_builder *b, ir_ref ref)
{
    bool is_wide = b->fn->wave_size == 64;
    ir_ref low = is_wide ? part_of(b, ref, IR_OP_SELECT, 1) : ref;
    ir_ref word = part_of(b, low, IR_OP_LANE_BIT, 0);
    ir_ref index = without_constant(b, part_of(b, word, IR_OP_SHL, 1), IR_OP_AND, 31);
    if (!is_constant(b, part_of(b, word, IR_OP_SHL, 0), 1))
        return IR_NONE;
    if (!is_wide)
        return index;
    ir_ref high = part_of(b, ref, IR_OP_SELECT, 2);
    ir_ref half = without_constant(b, part_of(b, ref, IR_OP_SELECT, 0), IR_OP_IEQ, 0);
    bool matches = without_constant(b, half, IR_OP_AND, 32) == index &&
                   part_of(b, low, IR_OP_LANE_BIT, 1) == IR_ZERO &&
                   part_of(b, high, IR_OP_LANE_BIT, 0) == IR_ZERO &&
                   part_of(b, high, IR_OP_LANE_BIT, 1) == word;
    return matches ? index : IR_NONE;
}

static bool is_first_of(const ir_builder *b, ir_ref ref, ir_ref lanes)
{
    ir_ref x = part_of(b, ref, IR_OP_IEQ, 0), y = part_of(b, ref, IR_OP_IEQ, 1);
    if (y == IR_ZERO)
        return is_count(b, x, lanes, is_ballot_below);
    return is_first_index(b, is_lane(b, x) ? y : index_of_one_bit(b, ref), lanes);
}

static bool is_one_fixed_lane(const ir_builder *b, ir_ref ref)
{
    const ir_inst *inst = ir_at(b->fn, ref);
    uint32_t low = 0, high = 0;
    if (inst->op == IR_OP_IEQ)
        return is_lane(b, inst->arg[0]) && inst->arg[1] == IR_ZERO;
    return inst->op == IR_OP_LANE_BIT && ir_match_u32(b, inst->arg[0], &low) && low == 1 &&
           (!inst->arg[1] || (ir_match_u32(b, inst->arg[1], &high) && !high));
}

bool ir_match_election(const ir_function *fn, ir_ref atomic, ir_aggregate *found)
{
    const ir_builder b = {.fn = (ir_function *)fn};
    ir_ref on = ir_at(fn, atomic)->arg[0];
    *found = (ir_aggregate){.atomic = atomic, .election = on, .lanes = IR_TRUE};
    if (ir_at(fn, on)->op != IR_OP_AND)
        return is_one_fixed_lane(&b, on);
    for (uint32_t i = 0; i < 2; i++) {
        found->lanes = ir_at(fn, on)->arg[i];
        found->election = ir_at(fn, on)->arg[1 - i];
        if (is_first_of(&b, found->election, found->lanes))
            return true;
    }
    return false;
}

/* ---- Reductions. The data is taken apart until it is one value, once from each lane. ---- */

typedef struct combination {
    ir_op op;
    uint32_t identity;
    bool is_idempotent;
} combination;

static const combination combinations[IR_ATOMIC_COUNT] = {
    [IR_ATOMIC_ADD] = {IR_OP_IADD, 0, false},
    [IR_ATOMIC_SUB] = {IR_OP_IADD, 0, false},
    [IR_ATOMIC_XOR] = {IR_OP_XOR, 0, false},
    [IR_ATOMIC_SMIN] = {IR_OP_SMIN, INT32_MAX, true},
    [IR_ATOMIC_UMIN] = {IR_OP_UMIN, UINT32_MAX, true},
    [IR_ATOMIC_SMAX] = {IR_OP_SMAX, 0x80000000, true},
    [IR_ATOMIC_UMAX] = {IR_OP_UMAX, 0, true},
    [IR_ATOMIC_AND] = {IR_OP_AND, UINT32_MAX, true},
    [IR_ATOMIC_OR] = {IR_OP_OR, 0, true},
};

typedef struct term {
    ir_ref value;
    uint64_t lanes; /* in which it counts; none for the elected lane, whichever that is */
} term;

typedef struct reduction {
    const ir_builder *b;
    const combination *how;
    term terms[MAX_TERMS];
    uint32_t count;
} reduction;

static bool add_term(reduction *r, ir_ref value, uint64_t lanes)
{
    if (is_constant(r->b, value, r->how->identity))
        return true;
    for (term *other = r->terms; other != r->terms + r->count; other++) {
        if (other->value != value)
            continue;
        bool repeats = !lanes || !other->lanes || lanes & other->lanes;
        bool merges = !lanes == !other->lanes && (!repeats || r->how->is_idempotent);
        other->lanes |= lanes;
        return merges;
    }
    if (r->count == MAX_TERMS)
        return false;
    r->terms[r->count++] = (term){value, lanes};
    return true;
}

static bool add_shuffled(reduction *r, const ir_inst *shuffle, uint64_t lanes)
{
    ir_lane_values sources;
    if (!lanes || !ir_evaluate_for_lanes(r->b->fn, shuffle->arg[1], &sources))
        return false;
    uint64_t read = 0;
    for (uint32_t lane = 0; lane < IR_MAX_LANES && lanes >> lane; lane++) {
        uint64_t source = (lanes >> lane & 1) << sources.of[lane] % IR_MAX_LANES;
        if (read & source && !r->how->is_idempotent)
            return false;
        read |= source;
    }
    return add_term(r, shuffle->arg[0], read);
}

/* DPP's masks and bounds make these. */
static bool add_selected(reduction *r, const ir_inst *select, uint64_t lanes)
{
    ir_lane_values condition;
    if (!lanes || !ir_evaluate_for_lanes(r->b->fn, select->arg[0], &condition))
        return false;
    uint64_t chosen = 0;
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++)
        chosen |= (uint64_t)(condition.of[lane] & 1) << lane;
    return (!(lanes & chosen) || add_term(r, select->arg[1], lanes & chosen)) &&
           (!(lanes & ~chosen) || add_term(r, select->arg[2], lanes & ~chosen));
}

static bool take_apart(reduction *r, term whole)
{
    const ir_inst *inst = ir_at(r->b->fn, whole.value);
    uint32_t lane = 0;
    switch (inst->op) {
    case IR_OP_SHUFFLE: return add_shuffled(r, inst, whole.lanes);
    case IR_OP_SELECT: return add_selected(r, inst, whole.lanes);
    case IR_OP_READ_LANE:
        return ir_match_u32(r->b, inst->arg[1], &lane) &&
               (r->how->is_idempotent || !(whole.lanes & (whole.lanes - 1))) &&
               add_term(r, inst->arg[0], (uint64_t)1 << lane % IR_MAX_LANES);
    default:
        return inst->op == r->how->op && add_term(r, inst->arg[0], whole.lanes) &&
               add_term(r, inst->arg[1], whole.lanes);
    }
}

/* The value that `data` combines over the whole wave, or IR_NONE. */
static ir_ref find_reduced(const ir_builder *b, const combination *how, ir_ref data, bool *is_step)
{
    uint64_t all_lanes = UINT64_MAX >> (IR_MAX_LANES - b->fn->wave_size);
    reduction r = {b, how, {{data, 0}}, 1};
    for (uint32_t step = 0; r.count && step < MAX_STEPS; step++) {
        if (r.count == 1 && r.terms[0].lanes == all_lanes)
            return r.terms[0].value;
        term *newest = r.terms;
        for (term *other = r.terms + 1; other != r.terms + r.count; other++)
            newest = other->value > newest->value ? other : newest;
        term whole = *newest;
        *newest = r.terms[--r.count];
        is_step[whole.value] = true;
        if (!take_apart(&r, whole))
            break;
    }
    return IR_NONE;
}

/* ---- Shares that are all the same ---- */

/* How often a share counts: for XOR, only whether that is odd. */
static bool is_multiplier(const ir_builder *b, const combination *how, ir_ref ref, ir_ref lanes)
{
    return is_count(b, how->op == IR_OP_XOR ? without_constant(b, ref, IR_OP_AND, 1) : ref, lanes,
                    is_ballot);
}

static bool match_multiple(const ir_builder *b, const combination *how, ir_aggregate *found)
{
    ir_ref data = ir_at(b->fn, found->atomic)->arg[2];
    found->share = how->is_idempotent ? data : IR_NONE;
    found->constant = 1;
    bool is_scaled = ir_match_scaled(b->fn, ir_at(b->fn, data), &found->constant);
    if (how->is_idempotent ||
        is_multiplier(b, how, is_scaled ? ir_at(b->fn, data)->arg[0] : data, found->lanes))
        return true;
    for (uint32_t i = 0; i < 2; i++) {
        found->share = part_of(b, data, IR_OP_IMUL, i);
        if (is_multiplier(b, how, part_of(b, data, IR_OP_IMUL, 1 - i), found->lanes))
            return true;
    }
    return false;
}

bool ir_match_share(ir_lazy_uniformity *u, ir_aggregate *found, bool *is_step)
{
    const ir_builder b = {.fn = (ir_function *)u->fn};
    const ir_inst *atomic = ir_at(u->fn, found->atomic);
    const combination *how = &combinations[atomic->flags >> IR_ATOMIC_SHIFT];
    if (!how->op || atomic->type != IR_B32 || !ir_is_same_in_wave(u, atomic->arg[1]))
        return false;
    ir_ref reduced = find_reduced(&b, how, atomic->arg[2], is_step);
    is_step[found->lanes] = true;
    if (!reduced)
        return found->lanes != IR_TRUE && match_multiple(&b, how, found) &&
               ir_is_same_in_wave(u, found->share);
    found->share = found->lanes == IR_TRUE ? reduced : part_of(&b, reduced, IR_OP_SELECT, 1);
    return found->lanes == IR_TRUE ||
           (part_of(&b, reduced, IR_OP_SELECT, 0) == found->lanes &&
            is_constant(&b, part_of(&b, reduced, IR_OP_SELECT, 2), how->identity));
}
