#include "recompiler/ir/aggregate.h"

#include "recompiler/ir/lane_pattern.h"
#include "recompiler/ir/match.h"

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

static bool is_first_of(const ir_builder *b, ir_ref ref, ir_ref lanes)
{
    ir_ref x = part_of(b, ref, IR_OP_IEQ, 0), y = part_of(b, ref, IR_OP_IEQ, 1);
    if (y == IR_ZERO)
        return is_count(b, x, lanes, is_ballot_below);
    return is_first_index(b, is_lane(b, x) ? y : ir_index_of_one_lane(b->fn, ref), lanes);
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

/* ---- Reductions ---- */

/* The value that `data` combines over the whole wave, or IR_NONE. */
static ir_ref find_reduced(const ir_combinations *all, const ir_combiner *how, ir_ref data,
                           bool *is_step)
{
    ir_ref base = IR_NONE;
    for (uint32_t i = all->count; i--;) {
        const ir_combination *step = &all->items[i];
        if (step->value == data && step->span == IR_OVER_ALL_LANES &&
            ir_combiners[step->kind].op == how->op)
            base = step->base;
        is_step[step->value] |= step->base == base;
    }
    return base;
}

/* ---- Shares that are all the same ---- */

/* How often a share counts: for XOR, only whether that is odd. */
static bool is_multiplier(const ir_builder *b, const ir_combiner *how, ir_ref ref, ir_ref lanes)
{
    return is_count(b, how->op == IR_OP_XOR ? without_constant(b, ref, IR_OP_AND, 1) : ref, lanes,
                    is_ballot);
}

static bool match_multiple(const ir_builder *b, const ir_combiner *how, ir_aggregate *found)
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

bool ir_match_share(ir_lazy_uniformity *u, const ir_combinations *combinations, ir_aggregate *found,
                    bool *is_step)
{
    const ir_builder b = {.fn = (ir_function *)u->fn};
    const ir_inst *atomic = ir_at(u->fn, found->atomic);
    const ir_combiner *how = ir_combiner_of(atomic);
    if (!how->op || how->is_float || atomic->type != IR_B32 ||
        !ir_is_same_in_wave(u, atomic->arg[1]))
        return false;
    ir_ref reduced = find_reduced(combinations, how, atomic->arg[2], is_step);
    is_step[found->lanes] = true;
    if (!reduced)
        return found->lanes != IR_TRUE && match_multiple(&b, how, found) &&
               ir_is_same_in_wave(u, found->share);
    found->share = found->lanes == IR_TRUE ? reduced : part_of(&b, reduced, IR_OP_SELECT, 1);
    return found->lanes == IR_TRUE ||
           (part_of(&b, reduced, IR_OP_SELECT, 0) == found->lanes &&
            is_constant(&b, part_of(&b, reduced, IR_OP_SELECT, 2), how->identity));
}
