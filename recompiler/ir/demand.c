#include "recompiler/ir/demand.h"

#include <string.h>

#include "recompiler/ir/edit.h"
#include "recompiler/support/bits.h"

enum { DIFFERENCE_SWEEPS = 2 };

/* pruner.kinds */
enum { IS_LEAF = 1 << 0, MAY_BE_DECIDED = 1 << 1, ONLY_PASSES_ON = 1 << 2 };

typedef struct pruner {
    workspace *space;
    const ir_function *fn;
    ir_function *pruned;
    ir_facts *facts;
    const ir_off_lanes *off_lanes;
    ir_demand *demand;
    bdd *pruned_for; /* by value: the demand that it was last pruned for */
    uint8_t *kinds;  /* by value */
    word_list booleans;
    bool *steers; /* by boolean: it has a part in a branch, or in whether an access is made */
    /* By value, or NULL: nonzero if it is made from one that an off lane may see differently, and
     * the higher the fewer steps lie between. */
    uint8_t *may_differ;
    ir_ref undefined[IR_TYPE_COUNT];
    uint32_t user; /* the block in which the current use is */
    bool loop_needs_more;
} pruner;

NOT_INLINED static bdd either(pruner *p, bdd demand, bdd more, ir_ref value)
{
    bdd always = p->facts->blocks[ir_at(p->fn, value)->block].reached;
    if (demand == always || more == always)
        return always;
    bdd both = bdd_or(&p->facts->store, demand, more, IR_PATH_BUDGET);
    return both == BDD_TOO_LARGE ? always : both;
}

static inline void widen(pruner *p, bdd *demand, bdd more, ir_ref value)
{
    *demand = *demand == BDD_FALSE || *demand == more ? more : either(p, *demand, more, value);
}

static bool is_after_loop(const ir_function *fn, ir_ref value, uint32_t user)
{
    uint32_t loop = ir_block_at(fn, ir_at(fn, value)->block)->loop;
    return loop != IR_NO_BLOCK && !ir_loop_holds(fn, loop, user);
}

static inline void note_use_after_loop(pruner *p, ir_ref value, bdd when)
{
    if (p->may_differ && is_after_loop(p->fn, value, p->user))
        widen(p, &p->demand->after_loop[value], when, value);
}

static inline void need(pruner *p, ir_ref value, bdd when)
{
    note_use_after_loop(p, value, when);
    widen(p, &p->demand->of[value], when, value);
}

/* What the replacement relies on is needed too, for the proofs' sake. */
NOT_INLINED static ir_ref use_decidable(pruner *p, ir_ref value, bdd when)
{
    const ir_inst *inst = ir_at(p->fn, value);
    while (inst->op == IR_OP_SELECT) {
        ir_ref choice = ir_decide(p->facts, inst->arg[0], when);
        if (!choice)
            break;
        note_use_after_loop(p, value, when);
        need(p, inst->arg[0], when);
        value = inst->arg[choice == IR_TRUE ? 1 : 2];
        inst = ir_at(p->fn, value);
    }
    need(p, value, when);
    ir_ref constant = inst->type == IR_BOOL ? ir_decide(p->facts, value, when) : IR_NONE;
    return constant ? constant : value;
}

/* Returns the operand's replacement. */
static inline ir_ref use(pruner *p, ir_ref value, bdd when)
{
    if (when == BDD_FALSE || p->kinds[value] & IS_LEAF)
        return value;
    if (p->kinds[value] & MAY_BE_DECIDED)
        return use_decidable(p, value, when);
    need(p, value, when);
    return value;
}

static void use_operands(pruner *p, ir_inst *inst, uint32_t first, bdd when)
{
    for (uint32_t i = first; i < ir_operand_count(inst); i++)
        inst->arg[i] = use(p, inst->arg[i], when);
}

/* A condition that is only data would make every demand larger and decide nothing. */
static bdd and_if(pruner *p, bdd when, ir_ref bit, bool value)
{
    bdd fact = p->facts->of[bit];
    if (fact > BDD_TRUE && !p->steers[bit] && !p->steers[bdd_top_variable(&p->facts->store, fact)])
        return when;
    return ir_narrow(p->facts, when, fact ^ !value);
}

static void use_on_edge(pruner *p, const ir_inst *phi, uint32_t edge, bdd when)
{
    if (when == BDD_FALSE && !p->undefined[phi->type])
        p->undefined[phi->type] = ir_add_undef(p->space, p->pruned, (ir_type)phi->type);
    p->user = ir_predecessors(p->fn, ir_block_at(p->fn, phi->block))[edge];
    ir_phi_operands(p->pruned, phi)[edge] = when == BDD_FALSE
                                                ? p->undefined[phi->type]
                                                : use(p, ir_phi_operands(p->fn, phi)[edge], when);
    p->user = phi->block;
}

static void prune_phi(pruner *p, ir_ref ref, bdd when)
{
    const ir_inst *phi = ir_at(p->fn, ref);
    /* `when` speaks of any round of a loop, so it says nothing about one edge. */
    if (ir_is_loop_header(p->fn, phi->block)) {
        if (p->pruned_for[ref] != BDD_FALSE)
            return;
        p->loop_needs_more = true;
        when = BDD_TRUE;
    }
    for (uint32_t i = 0; i < ir_block_at(p->fn, phi->block)->predecessor_count; i++)
        use_on_edge(p, phi, i, ir_narrow(p->facts, ir_edge_fact(p->facts, phi->block, i), when));
}

/* One operand of an AND or OR is needed only where the other leaves the result open. The other is
 * always needed, so it should be the one that is sure to be right: EXEC, and not stale bits. */
static uint32_t choose_guard(pruner *p, const ir_inst *inst, bdd when)
{
    if (p->may_differ && p->may_differ[inst->arg[0]] != p->may_differ[inst->arg[1]])
        return p->may_differ[inst->arg[0]] > p->may_differ[inst->arg[1]];
    bdd decisive = inst->op == IR_OP_AND ? BDD_FALSE : BDD_TRUE;
    if (!p->may_differ || !p->may_differ[inst->arg[0]])
        return p->facts->of[inst->arg[0]] != decisive;
    ir_ref answer = decisive ? IR_TRUE : IR_FALSE;
    return ir_decide(p->facts, inst->arg[1], when) == answer ||
           ir_decide(p->facts, inst->arg[0], when) != answer;
}

static void prune_logic(pruner *p, ir_inst *inst, bdd when)
{
    uint32_t guard = choose_guard(p, inst, when);
    bool is_worth_it = p->facts->of[inst->arg[guard]] <= BDD_TRUE ||
                       (p->may_differ && p->may_differ[inst->arg[1 - guard]]);
    bdd is_open = is_worth_it ? and_if(p, when, inst->arg[guard], inst->op == IR_OP_AND) : when;
    inst->arg[1 - guard] = is_open == BDD_FALSE ? IR_FALSE : use(p, inst->arg[1 - guard], is_open);
    inst->arg[guard] = use(p, inst->arg[guard], when);
}

static void prune_select(pruner *p, ir_inst *inst, bdd when)
{
    bdd arms[2] = {and_if(p, when, inst->arg[0], true), BDD_FALSE};
    arms[1] = and_if(p, when, inst->arg[0], false);
    inst->arg[0] = use(p, inst->arg[0], when);
    for (uint32_t i = 0; i < 2; i++) {
        inst->arg[1 + i] = use(p, inst->arg[1 + i], arms[i]);
        if (arms[i] == BDD_FALSE)
            inst->arg[0] = i ? IR_TRUE : IR_FALSE;
    }
}

static void prune_memory(pruner *p, ir_inst *inst, bdd when, bdd reached)
{
    bdd on = and_if(p, when, inst->arg[0], true);
    inst->arg[0] = use(p, inst->arg[0], reached);
    use_operands(p, inst, 1, on);
    if (on == BDD_FALSE && ir_has(inst, IR_EFFECT))
        inst->arg[0] = IR_FALSE;
}

static void prune_quad_operation(pruner *p, ir_inst *inst, bdd when, bdd reached)
{
    uint32_t last = ir_operand_count(inst) - 1;
    for (uint32_t i = 0; i <= last; i++)
        inst->arg[i] = use(p, inst->arg[i], i == last ? reached : when);
}

/* Other lanes read the operands, so they are needed whatever this lane needs. */
static void prune_wave_operation(pruner *p, ir_ref ref, bdd when, bdd reached)
{
    ir_inst *inst = ir_at(p->pruned, ref);
    bool is_read_by_own_lanes =
        inst->op == IR_OP_READ_FIRST && ir_decide(p->facts, inst->arg[1], when) == IR_TRUE;
    if (!p->off_lanes) {
        use_operands(p, inst, 0, reached);
        return;
    }
    /* What this lane knows says nothing of the lanes that took another way, so no rule may see
     * the operands any more. */
    if (inst->op != IR_OP_ANY && !is_read_by_own_lanes) {
        ir_redefine(p->pruned, ref, IR_OP_CROSSING, IR_NONE);
        return;
    }
    use(p, inst->arg[1], reached);
    ir_ref value =
        use(p, inst->arg[0], inst->arg[1] ? and_if(p, reached, inst->arg[1], true) : reached);
    ir_redefine(p->pruned, ref, IR_OP_UNIFORM, value);
}

/* A mask that went the long way round to equal one compare, such as a phi of true and false. */
static void replace_with_variable(pruner *p, ir_ref ref, bdd when)
{
    bdd fact = p->facts->of[ref];
    ir_ref variable = bdd_only_variable(&p->facts->store, fact);
    if (!variable || variable >= ref ||
        !ir_dominates(p->fn, ir_at(p->fn, variable)->block, ir_at(p->fn, ref)->block))
        return;
    widen(p, &p->demand->of[variable], when, variable);
    ir_redefine(p->pruned, ref, fact & 1 ? IR_OP_NOT : IR_OP_COPY, variable);
}

static void prune_inst(pruner *p, ir_ref ref, bdd when, bdd reached)
{
    ir_inst *inst = ir_at(p->pruned, ref);
    bool is_boolean = inst->type == IR_BOOL;
    if (p->pruned_for[ref] != BDD_FALSE)
        *inst = *ir_at(p->fn, ref);
    if (ir_has(inst, IR_CROSSES_LANES)) {
        prune_wave_operation(p, ref, when, reached);
        return;
    }
    if (inst->op == IR_OP_PHI)
        prune_phi(p, ref, when);
    else if (inst->op == IR_OP_SELECT)
        prune_select(p, inst, when);
    else if (is_boolean && (inst->op == IR_OP_AND || inst->op == IR_OP_OR))
        prune_logic(p, inst, when);
    else if (ir_has(inst, IR_MEMORY | IR_GUARDED))
        prune_memory(p, inst, when, reached);
    else if (ir_has(inst, IR_READS_QUAD))
        prune_quad_operation(p, inst, when, reached);
    else
        use_operands(p, inst, 0, when);
    if (memcmp(inst->arg, ir_at(p->fn, ref)->arg, sizeof(inst->arg)) != 0)
        inst->is_settled = false;
    if (is_boolean)
        replace_with_variable(p, ref, when);
}

static void prune_branch(pruner *p, uint32_t index)
{
    const ir_block_facts *facts = &p->facts->blocks[index];
    ir_ref condition = ir_block_at(p->fn, index)->condition;
    const ir_inst *test = ir_at(p->fn, condition);
    condition =
        use(p, p->off_lanes && test->op == IR_OP_ANY ? test->arg[0] : condition, facts->reached);
    if (facts->taken[0] == BDD_FALSE || facts->taken[1] == BDD_FALSE)
        condition = facts->taken[0] == BDD_FALSE ? IR_FALSE : IR_TRUE;
    ir_block_at(p->pruned, index)->condition = condition;
}

/* Goes down through the values that only pass their demand on, and returns the first that does
 * more.
 */
static ir_ref pass_demand_on(pruner *p, ir_ref ref, ir_ref first)
{
    const uint8_t *kinds = p->kinds;
    bdd *demands = p->demand->of;
    const ir_inst *inst = ir_at(p->fn, ref);
    for (; ref >= first && kinds[ref] & ONLY_PASSES_ON; ref--, inst--) {
        bdd when = demands[ref];
        for (uint32_t i = 0; i < IR_MAX_OPERANDS && when != BDD_FALSE && inst->arg[i]; i++) {
            ir_ref value = inst->arg[i];
            if (value >= first ? demands[value] == BDD_FALSE : kinds[value] & IS_LEAF)
                demands[value] = when;
            else if (value < first || demands[value] != when)
                need(p, value, when);
        }
    }
    return ref;
}

static void prune_block(pruner *p, uint32_t index, bool is_first_sweep)
{
    const ir_block *block = ir_block_at(p->fn, index);
    bdd reached = p->facts->blocks[index].reached;
    p->user = index;
    if (reached == BDD_FALSE)
        return;
    if (block->condition && is_first_sweep)
        prune_branch(p, index);
    for (ir_ref ref = block->last; ref && ref >= block->first; ref--) {
        ref = pass_demand_on(p, ref, block->first);
        if (ref < block->first)
            return;
        bdd when =
            is_first_sweep && ir_has(ir_at(p->fn, ref), IR_EFFECT) ? reached : p->demand->of[ref];
        if (when == BDD_FALSE || when == p->pruned_for[ref] ||
            ir_has(ir_at(p->fn, ref), IR_HAS_NO_BLOCK))
            continue;
        prune_inst(p, ref, when, reached);
        p->pruned_for[ref] = when;
        if (ir_has(ir_at(p->fn, ref), IR_EFFECT))
            p->demand->of[ref] = when;
    }
}

/* A loop's phi is not needed until a use says so, or stale bits that only go round the loop would
 * keep themselves alive. Each phi that turns out needed sends the sweep back to the loop's end. */
static void sweep(pruner *p)
{
    uint32_t lowest_swept = p->fn->blocks.count;
    for (uint32_t b = lowest_swept; b-- > 0;) {
        p->loop_needs_more = false;
        prune_block(p, b, b < lowest_swept);
        lowest_swept = b < lowest_swept ? b : lowest_swept;
        if (p->loop_needs_more)
            b = ir_block_at(p->fn, b)->loop_end + 1;
    }
}

/* Also copies the instructions, and lists the booleans that are made from others. */
static void classify(pruner *p)
{
    const ir_function *fn = p->fn;
    uint32_t count = fn->insts.count;
    uint8_t *kinds = p->kinds = NEW_SCRATCH(p->space, uint8_t, count);
    ir_inst *copy = p->pruned->insts.items;
    const ir_inst *inst = fn->insts.items;
    p->steers = NEW_ZEROED(p->space, bool, count);
    for (ir_ref ref = 0; ref < count; ref++, inst++) {
        unsigned properties = ir_ops[inst->op].properties;
        *copy++ = *inst;
        if (properties & IR_HAS_NO_BLOCK || !ref) {
            kinds[ref] = IS_LEAF;
        } else if (inst->op == IR_OP_SELECT || inst->type == IR_BOOL) {
            kinds[ref] = MAY_BE_DECIDED;
            if (inst->type == IR_BOOL && !(properties & IR_COMPARES))
                LIST_ADD(p->space, p->booleans) = ref;
        } else if (properties & IR_ARITHMETIC || inst->op == IR_OP_EXTRACT) {
            const ir_ref *arg = inst->arg;
            unsigned operands = kinds[arg[0]] | kinds[arg[1]] | kinds[arg[2]] | kinds[arg[3]];
            kinds[ref] = operands & MAY_BE_DECIDED ? 0 : ONLY_PASSES_ON;
        } else {
            kinds[ref] = 0;
        }
        if (properties & (IR_MEMORY | IR_GUARDED))
            p->steers[inst->arg[0]] = true;
    }
}

static void find_steering_booleans(pruner *p)
{
    const ir_function *fn = p->fn;
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        p->steers[ir_block_at(fn, b)->condition] = true;
    for (uint32_t n = p->booleans.count; n-- > 0;) {
        ir_ref ref = p->booleans.items[n];
        uint32_t count = 0;
        const ir_ref *operands = ir_operands(fn, ir_at(fn, ref), &count);
        for (uint32_t i = 0; p->steers[ref] && i < count; i++)
            p->steers[operands[i]] = true;
    }
}

static uint8_t *find_values_that_may_differ(workspace *space, const ir_function *fn,
                                            word_list booleans, const ir_claim_list *unneeded)
{
    uint8_t *may_differ = NEW_ZEROED(space, uint8_t, fn->insts.count);
    uint8_t *differs_after_loop = NEW_ZEROED(space, uint8_t, fn->insts.count);
    for (const ir_claim *claim = unneeded->items; claim < unneeded->items + unneeded->count;
         claim++)
        (claim->after_loop ? differs_after_loop : may_differ)[claim->value] = UINT8_MAX;
    /* This only guides a choice, so it need not follow every chain of loops to its end. */
    for (uint32_t n = 0; n < DIFFERENCE_SWEEPS * booleans.count; n++) {
        ir_ref ref = booleans.items[n % booleans.count];
        ir_inst *inst = ir_at(fn, ref);
        uint32_t count = 0;
        uint32_t most = 0;
        const ir_ref *operands = ir_operands(fn, inst, &count);
        for (uint32_t i = 0; i < count; i++) {
            bool escapes =
                differs_after_loop[operands[i]] && is_after_loop(fn, operands[i], inst->block);
            most = max_u32(most, escapes ? UINT8_MAX : may_differ[operands[i]]);
        }
        most -= most > 1 && (inst->op == IR_OP_AND || inst->op == IR_OP_OR);
        may_differ[ref] = (uint8_t)max_u32(may_differ[ref], most);
    }
    return may_differ;
}

ir_function *ir_prune_by_demand(workspace *space, ir_facts *facts, const ir_off_lanes *off_lanes,
                                ir_demand *demand)
{
    const ir_function *fn = facts->fn;
    pruner p = {.space = space, .fn = fn, .facts = facts, .off_lanes = off_lanes, .demand = demand};
    p.pruned = ir_function_copy_frame(space, fn);
    classify(&p);
    find_steering_booleans(&p);
    p.pruned_for = NEW_ZEROED(space, bdd, fn->insts.count);
    *demand = (ir_demand){NEW_ZEROED(space, bdd, fn->insts.count), NULL};
    if (off_lanes && off_lanes->unneeded.count) {
        p.may_differ = find_values_that_may_differ(space, fn, p.booleans, &off_lanes->unneeded);
        demand->after_loop = NEW_ZEROED(space, bdd, fn->insts.count);
        for (uint32_t i = 0; i < off_lanes->trusted.count; i++) {
            const ir_claim *claim = &off_lanes->trusted.items[i];
            p.user = claim->detour.block;
            need(&p, claim->value, claim->lanes);
        }
    }
    sweep(&p);
    p.pruned->form_is_decided = true;
    p.pruned->is_per_lane = facts->per_lane;
    return p.pruned;
}
