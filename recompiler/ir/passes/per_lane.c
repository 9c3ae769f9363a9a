/* The proof that each lane can run alone, and predicate removal.
 *
 * Let a lane take every branch on ANY by its own bit. The wave's real path differs from that only
 * where the lane's bit is off and another's is on. Take the first such branch: if the detour does
 * nothing for the lane, and changes nothing that it needs, the lane may as well not have made it,
 * and the same holds of the next. A branch that fails this may still be one where all lanes agree.
 *
 *   facts.c        what the lane knows when it runs alone
 *   off_lane.c     what each detour does, and which values it may change
 *   demand.c       which values the lane needs
 *   uniformity.c   where all lanes agree */
#include "recompiler/ir/demand.h"
#include "recompiler/ir/edit.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/uniformity.h"

/* Where a detour is not proved harmless, the lanes must agree, so that there is none. Returns
 * whether that is news. */
static bool rule_out(ir_off_lanes *off_lanes, ir_parting detour)
{
    bool was_allowed = detour.value ? off_lanes->is_waterfall[detour.value]
                                    : !off_lanes->is_unproved[detour.block];
    if (detour.value)
        off_lanes->is_waterfall[detour.value] = false;
    else
        off_lanes->is_unproved[detour.block] = true;
    return was_allowed;
}

/* Returns whether any value is newly stale. */
static bool check_claims(ir_facts *facts, ir_off_lanes *off_lanes, const ir_value_demand *demands,
                         bool *is_stale)
{
    bool has_news = false;
    for (uint32_t i = 0; i < off_lanes->unneeded.count; i++) {
        const ir_claim *claim = &off_lanes->unneeded.items[i];
        const ir_value_demand *demand = &demands[claim->value];
        bdd needed = claim->after_loop ? demand->after_loop : demand->when;
        if (!bdd_overlap(&facts->store, needed, claim->lanes, IR_PATH_BUDGET))
            continue;
        rule_out(off_lanes, claim->detour);
        has_news |= !is_stale[claim->value];
        is_stale[claim->value] = true;
    }
    return has_news;
}

static bool needs_agreement(const ir_function *pruned, const ir_off_lanes *off_lanes, ir_parting at)
{
    const ir_inst *inst = ir_at(pruned, at.value);
    if (!at.value)
        return off_lanes->is_unproved[at.block];
    return inst->op == IR_OP_UNIFORM && inst->arg[0] != IR_TRUE &&
           !off_lanes->is_waterfall[at.value];
}

/* Agreement among the lanes that came by themselves settles nothing if one on a detour has a say
 * too. So such a detour must not happen either. Returns the origin of where it can't be helped. */
static uint32_t rule_out_disturbances(const ir_function *pruned, ir_off_lanes *off_lanes)
{
    for (bool has_news = true; has_news;) {
        has_news = false;
        for (uint32_t i = 0; i < off_lanes->disturbances.count; i++) {
            ir_disturbance found = off_lanes->disturbances.items[i];
            if (!needs_agreement(pruned, off_lanes, found.at))
                continue;
            if (found.detour.block == IR_NO_BLOCK)
                return found.at.value ? ir_at(pruned, found.at.value)->origin
                                      : ir_block_at(pruned, found.at.block)->origin;
            has_news |= rule_out(off_lanes, found.detour);
        }
    }
    return GCNSPV_NO_OFFSET;
}

/* Leaves a UNIFORM just where the lanes must agree. */
static void ask_for_agreement(workspace *space, ir_function *fn, const ir_off_lanes *off_lanes)
{
    IR_FOR_EACH_WITH (fn, IR_OP_UNIFORM, ref)
        if (off_lanes->is_waterfall[ref])
            ir_replace(fn, ref, ir_at(fn, ref)->arg[0]);
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        if (!off_lanes->is_unproved[b])
            continue;
        ir_inst agreed = {.op = IR_OP_UNIFORM, .type = IR_BOOL};
        agreed.arg[0] = ir_block_at(fn, b)->condition;
        ir_append_to(space, fn, b, agreed);
    }
}

/* Replaces each UNIFORM with its operand. Returns the origin of one whose operand varies. */
static uint32_t confirm_agreement(workspace *space, ir_function *fn)
{
    ir_uniformity u;
    ir_find_uniformity(space, fn, NULL, &u);
    IR_FOR_EACH_WITH (fn, IR_OP_UNIFORM, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        if (ir_spread_in(&u, inst->arg[0], inst->block) == IR_VARIES)
            return inst->origin;
        ir_replace(fn, ref, inst->arg[0]);
    }
    return GCNSPV_NO_OFFSET;
}

typedef struct attempt {
    ir_proof_hints hints;
    bool takes_hints;
    bool has_new_hints;
    /* The origins of what speaks against the proof. */
    uint32_t crossing;
    uint32_t disturbed;
    uint32_t unlaunched_effect;
} attempt;

/* Returns the function as a lane runs it alone. */
static ir_function *prune_for_one_lane(workspace *space, const ir_function *fn, attempt *a)
{
    const arena_level level = space->scratch.level;
    ir_facts facts;
    ir_off_lanes off_lanes;
    const ir_value_demand *demands = NULL;
    ir_find_facts(space, fn, true, a->takes_hints ? IR_GREAT_EFFORT : IR_USUAL_EFFORT, &facts);
    ir_follow_off_lanes(space, &facts, a->takes_hints ? &a->hints : NULL, &off_lanes);
    ir_function *result = ir_prune_by_demand(space, &facts, &off_lanes, &demands);
    a->has_new_hints = check_claims(&facts, &off_lanes, demands, a->hints.is_stale);
    a->disturbed = rule_out_disturbances(result, &off_lanes);
    a->unlaunched_effect = off_lanes.unlaunched_effect;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        a->has_new_hints |= off_lanes.is_unproved[b] && !a->hints.is_hard[b];
        a->hints.is_hard[b] |= off_lanes.is_unproved[b];
    }
    ask_for_agreement(space, result, &off_lanes);
    for (uint32_t i = 0; i < facts.launched.count; i++)
        *ir_at(result, facts.launched.items[i]) = *ir_at(result, IR_TRUE);
    arena_rewind(&space->scratch, &level);
    /* Straight code has lost no more than a few operands, which emit's rebuild will see to. */
    if (result->blocks.count == 1 && result->compact && !facts.launched.count &&
        !ir_may_have(result, IR_OP_COPY) && !ir_may_cross_lanes(result))
        return result;
    return ir_simplify_once(space, result);
}

static ir_function *try_proof(workspace *space, const ir_function *fn, attempt *a, uint32_t *origin)
{
    ir_function *result = prune_for_one_lane(space, fn, a);
    a->crossing = ir_find_crossing(space, result);
    /* The cause that is most use to a reader comes first. */
    *origin = a->crossing != GCNSPV_NO_OFFSET    ? a->crossing
              : a->disturbed != GCNSPV_NO_OFFSET ? a->disturbed
                                                 : a->unlaunched_effect;
    if (*origin == GCNSPV_NO_OFFSET && ir_may_have(result, IR_OP_UNIFORM)) {
        *origin = confirm_agreement(space, result);
        if (*origin != GCNSPV_NO_OFFSET && ir_may_have(result, IR_OP_PHI)) {
            result = ir_simplify(space, result); /* which may rid it of stale phis */
            *origin = confirm_agreement(space, result);
        }
        ir_forward_copies(result);
    }
    if (*origin == GCNSPV_NO_OFFSET)
        return result;
    ir_function_recycle(space, result);
    return NULL;
}

ir_function *ir_prove_per_lane(workspace *space, const ir_function *fn, uint32_t *origin)
{
    enum { MOST_RETRIES = 3 };
    attempt a = {.hints.is_hard = NEW_ZEROED(space, bool, fn->blocks.count)};
    a.hints.is_stale = NEW_ZEROED(space, bool, fn->insts.count);
    ir_function *result = try_proof(space, fn, &a, origin);
    if (result)
        return result;

    ir_function *merged = ir_function_copy(space, fn);
    ir_merge_masks(space, merged);
    a.takes_hints = a.has_new_hints = true;
    for (uint32_t i = 0; !result && a.has_new_hints && i < MOST_RETRIES; i++)
        result = try_proof(space, merged, &a, origin);
    ir_function_recycle(space, merged);
    return result;
}

ir_function *ir_make_per_lane(workspace *space, const ir_function *fn, uint32_t *origin)
{
    *origin = ir_find_sure_crossing(space, fn, false, NULL);
    return *origin == GCNSPV_NO_OFFSET ? ir_prove_per_lane(space, fn, origin) : NULL;
}

ir_function *ir_remove_predicates(workspace *space, ir_function *fn)
{
    const arena_level level = space->scratch.level;
    ir_facts facts;
    const ir_value_demand *demands = NULL;
    ir_find_facts(space, fn, false, IR_USUAL_EFFORT, &facts);
    ir_function *result = ir_prune_by_demand(space, &facts, NULL, &demands);
    arena_rewind(&space->scratch, &level);
    ir_function_recycle(space, fn);
    return ir_simplify_once(space, result);
}
