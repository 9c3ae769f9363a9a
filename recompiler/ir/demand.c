#include "recompiler/ir/demand.h"

#include <string.h>

#include "recompiler/ir/conditions.h"
#include "recompiler/ir/edit.h"
#include "recompiler/support/bits.h"

enum { DIFFERENCE_SWEEPS = 2 };

/* ir_value_demand.kind */
enum {
    IS_LEAF = 1 << 0,
    MAY_BE_DECIDED = 1 << 1,
    IS_CLAIMED_AFTER_LOOP = 1 << 2,
    IS_SPECIAL_OPERAND = IS_LEAF | MAY_BE_DECIDED | IS_CLAIMED_AFTER_LOOP,
    ONLY_PASSES_ON = 1 << 3,
    IS_EFFECT = 1 << 4,
    NEEDS_NO_DETAIL = 1 << 5, /* a boolean that its block decides, or a loop's phi in most proofs */
    IS_VOTE = 1 << 6,         /* an ANY that is taken to be the lane's own bit */
    IS_LOOP_PHI = 1 << 7,
    STEERS = 1 << 8,    /* a boolean that has a part in a branch, or in whether an access is made */
    PREDICATES = 1 << 9 /* a select's condition, or a mask that is narrowed from one */
};

typedef struct pruner {
    workspace *space;
    const ir_function *fn;
    ir_function *pruned;
    ir_facts *facts;
    const ir_off_lanes *off_lanes;
    ir_value_demand *values;
    ir_ref *previous; /* by value: in its block */
    word_list booleans;
    /* By value, or NULL: nonzero if it is made from one that an off lane may see differently, and
     * the higher the fewer steps lie between. */
    uint8_t *may_differ;
    ir_ref undefined[IR_TYPE_COUNT];
    uint32_t user; /* the block in which the current use is */
    bool loop_needs_more;
    /* Some facts may rest on a value that the proof has yet to show to be right, so what a
     * replacement relies on is needed too. */
    bool needs_reasons;
    /* Pixels that are off follow their quad, so a branch seldom decides their masks. Then the proof
     * too takes the trouble to carry a mask through logic and round loops. */
    bool has_helpers;
} pruner;

NOT_INLINED static bdd either(pruner *p, bdd demand, bdd more, ir_ref value)
{
    bdd always = p->facts->blocks[ir_at(p->fn, value)->block].reached;
    if (demand == always || more == always || p->values[value].kind & NEEDS_NO_DETAIL)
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
    if (p->values[value].kind & IS_CLAIMED_AFTER_LOOP && is_after_loop(p->fn, value, p->user))
        widen(p, &p->values[value].after_loop, when, value);
}

static inline void need(pruner *p, ir_ref value, bdd when)
{
    note_use_after_loop(p, value, when);
    widen(p, &p->values[value].when, when, value);
}

NOT_INLINED static ir_ref use_decidable(pruner *p, ir_ref value, bdd when)
{
    const ir_inst *inst = ir_at(p->fn, value);
    uint32_t user = p->user;
    while (inst->op == IR_OP_SELECT) {
        ir_ref choice = ir_decide(p->facts, inst->arg[0], when);
        if (!choice)
            break;
        note_use_after_loop(p, value, when);
        /* The wave reads these where the select is, and carries only its result out of a loop. */
        p->user = inst->block;
        if (p->needs_reasons || p->values[inst->arg[0]].kind & IS_VOTE)
            need(p, inst->arg[0], when);
        value = inst->arg[choice == IR_TRUE ? 1 : 2];
        inst = ir_at(p->fn, value);
    }
    ir_ref constant = inst->type == IR_BOOL ? ir_decide(p->facts, value, when) : IR_NONE;
    if (!constant || p->needs_reasons || p->values[value].kind & IS_VOTE)
        need(p, value, when);
    p->user = user;
    return constant ? constant : value;
}

/* Returns the operand's replacement. */
static inline ir_ref use(pruner *p, ir_ref value, bdd when)
{
    if (when == BDD_FALSE || p->values[value].kind & IS_LEAF)
        return value;
    if (p->values[value].kind & MAY_BE_DECIDED)
        return use_decidable(p, value, when);
    need(p, value, when);
    return value;
}

static void use_operands(pruner *p, ir_inst *inst, uint32_t first, bdd when)
{
    for (uint32_t i = first; i < ir_operand_count(inst); i++)
        inst->arg[i] = use(p, inst->arg[i], when);
}

/* With that of its latest variable, which an equal boolean shares. */
static uint32_t kind_of_bit(const pruner *p, ir_ref bit)
{
    return p->values[bit].kind | p->values[ir_top_value(p->facts, p->facts->of[bit])].kind;
}

/* A condition that is only data would make every demand larger and decide nothing. */
static bdd and_if(pruner *p, bdd when, ir_ref bit, bool value)
{
    bdd fact = p->facts->of[bit];
    if (fact <= BDD_TRUE)
        return fact == value ? when : BDD_FALSE;
    if (!(kind_of_bit(p, bit) & STEERS))
        return when;
    return ir_narrow(p->facts, when, fact ^ !value);
}

static ir_ref undefined(pruner *p, ir_type type)
{
    if (!p->undefined[type])
        p->undefined[type] = ir_add_undef(p->space, p->pruned, type);
    return p->undefined[type];
}

/* `when` speaks of any round of a loop, so only what was settled before the loop says anything
 * about one edge. That matters where stale values would cross lanes, and is tried once. */
static bdd demand_round_loop(pruner *p, ir_ref phi, bdd reached)
{
    const ir_value_demand *value = &p->values[phi];
    if (value->kind & NEEDS_NO_DETAIL || value->pruned_for == reached)
        return reached;
    ir_facts *facts = p->facts;
    const ir_ref *first = facts->blocks[ir_at(p->fn, phi)->block].steps;
    bdd lasting = ir_narrow(facts, reached,
                            bdd_before(&facts->store, value->when,
                                       (uint32_t)(first - facts->variables), IR_PATH_BUDGET));
    return value->pruned_for == BDD_FALSE || value->pruned_for == lasting ? lasting : reached;
}

static void prune_phi(pruner *p, ir_ref ref, bdd when, bdd reached)
{
    const ir_inst *phi = ir_at(p->fn, ref);
    const ir_block *block = ir_block_at(p->fn, phi->block);
    const uint32_t *predecessors = ir_predecessors(p->fn, block);
    const ir_ref *operands = ir_phi_operands(p->fn, phi);
    ir_ref *pruned = ir_phi_operands(p->pruned, phi);
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        p->user = predecessors[i];
        bdd edge =
            p->facts->blocks[p->user].taken[ir_block_at(p->fn, p->user)->next[0] != phi->block];
        edge = when == reached ? edge : edge == reached ? when : ir_narrow(p->facts, edge, when);
        pruned[i] =
            edge == BDD_FALSE ? undefined(p, (ir_type)phi->type) : use(p, operands[i], edge);
    }
    p->user = phi->block;
}

/* One operand of an AND or OR is needed only where the other leaves the result open. The other is
 * always needed, so it should be the one that is sure to be right: EXEC, and not stale bits. */
static uint32_t choose_guard(pruner *p, const ir_inst *inst, bdd when)
{
    if (p->may_differ && p->may_differ[inst->arg[0]] != p->may_differ[inst->arg[1]])
        return p->may_differ[inst->arg[0]] > p->may_differ[inst->arg[1]];
    bdd decisive = inst->op == IR_OP_AND ? BDD_FALSE : BDD_TRUE;
    if (!p->off_lanes)
        return p->facts->of[inst->arg[1]] == decisive;
    if (!p->may_differ || !p->may_differ[inst->arg[0]])
        return p->facts->of[inst->arg[0]] != decisive;
    ir_ref answer = decisive ? IR_TRUE : IR_FALSE;
    return ir_decide(p->facts, inst->arg[1], when) == answer ||
           ir_decide(p->facts, inst->arg[0], when) != answer;
}

/* Whether it narrows a mask under which the other operand may have been computed. */
static bool narrows_predicate(const pruner *p, const ir_inst *inst)
{
    return p->has_helpers && inst->op == IR_OP_AND && kind_of_bit(p, inst->arg[0]) & PREDICATES &&
           !(p->may_differ && p->may_differ[inst->arg[0]]);
}

static void prune_logic(pruner *p, ir_inst *inst, bdd when)
{
    uint32_t guard = choose_guard(p, inst, when);
    bool is_worth_it = !p->off_lanes || p->facts->of[inst->arg[guard]] <= BDD_TRUE ||
                       (p->may_differ && p->may_differ[inst->arg[1 - guard]]);
    if (!is_worth_it && narrows_predicate(p, inst)) {
        guard = 0;
        is_worth_it = true;
    }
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
        bool reads_lane_that_is_on =
            is_read_by_own_lanes ||
            (inst->op == IR_OP_READ_FIRST && ir_has_a_lane_in(p->fn, inst->arg[1], inst->block));
        inst->arg[0] =
            use(p, inst->arg[0],
                reads_lane_that_is_on ? and_if(p, reached, inst->arg[1], true) : reached);
        use_operands(p, inst, 1, reached);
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
    ir_ref variable = p->facts->variables[bdd_only_variable(&p->facts->store, fact)];
    const ir_inst *found = ir_at(p->fn, variable);
    const ir_inst *inst = ir_at(p->fn, ref);
    /* A phi's own variable may stand for no more than which edge was taken. */
    if (!variable || variable == ref || p->facts->of[variable] / 2 != fact / 2 ||
        (inst->op == IR_OP_NOT && inst->arg[0] == variable) ||
        !ir_dominates(p->fn, found->block, inst->block))
        return;
    widen(p, &p->values[variable].when, when, variable);
    ir_redefine(p->pruned, ref, fact != p->facts->of[variable] ? IR_OP_NOT : IR_OP_COPY, variable);
}

static void prune_inst(pruner *p, ir_ref ref, bdd when, bdd reached)
{
    ir_inst *inst = ir_at(p->pruned, ref);
    bool is_boolean = inst->type == IR_BOOL;
    if (p->values[ref].pruned_for != BDD_FALSE)
        *inst = *ir_at(p->fn, ref);
    if (ir_has(inst, IR_CROSSES_LANES)) {
        prune_wave_operation(p, ref, when, reached);
        return;
    }
    if (inst->op == IR_OP_PHI)
        prune_phi(p, ref, when, reached);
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

/* Returns false if the operand needs a closer look. */
static inline bool pass_demand_to(ir_value_demand *operand, bdd when)
{
    if (operand->kind & IS_SPECIAL_OPERAND)
        return operand->kind & IS_LEAF;
    if (operand->when != BDD_FALSE && operand->when != when)
        return false;
    operand->when = when;
    return true;
}

/* Goes back from `ref`, and returns the first value whose demand takes more than a copy. */
static inline ir_ref pass_demands_on(const pruner *p, size_t ref)
{
    ir_value_demand *values = p->values;
    const ir_inst *insts = p->fn->insts.items;
    for (const ir_ref *previous = p->previous; ref; ref = previous[ref]) {
        ir_value_demand *value = &values[ref];
        bdd when = value->when;
        if (when == value->pruned_for)
            continue;
        const ir_ref *arg = insts[ref].arg;
        if (!(value->kind & ONLY_PASSES_ON) || !pass_demand_to(&values[arg[0]], when) ||
            !pass_demand_to(&values[arg[1]], when) ||
            (arg[2] &&
             !(pass_demand_to(&values[arg[2]], when) && pass_demand_to(&values[arg[3]], when))))
            break;
        value->pruned_for = when;
    }
    return (ir_ref)ref;
}

/* Returns false, perhaps having done a part, if an operand needs a closer look. */
static inline bool widen_operands(pruner *p, const ir_inst *inst, bdd when)
{
    for (uint32_t i = 0; i < IR_MAX_OPERANDS && inst->arg[i]; i++) {
        ir_value_demand *operand = &p->values[inst->arg[i]];
        if (!(operand->kind & IS_SPECIAL_OPERAND))
            widen(p, &operand->when, when, inst->arg[i]);
        else if (!(operand->kind & IS_LEAF))
            return false;
    }
    return true;
}

NOT_INLINED static void prune_value(pruner *p, ir_ref ref, bdd reached)
{
    ir_value_demand *value = &p->values[ref];
    if (value->kind & IS_LOOP_PHI) {
        value->when = demand_round_loop(p, ref, reached);
        if (value->when == value->pruned_for)
            return;
        p->loop_needs_more = true;
    }
    bdd when = value->when = value->kind & IS_EFFECT ? reached : value->when;
    if (!(value->kind & ONLY_PASSES_ON) || !widen_operands(p, ir_at(p->fn, ref), when))
        prune_inst(p, ref, when, reached);
    value->pruned_for = when;
}

NOT_INLINED static void prune_block(pruner *p, uint32_t index, bool is_first_sweep)
{
    const ir_block *block = ir_block_at(p->fn, index);
    bdd reached = p->facts->blocks[index].reached;
    p->user = index;
    if (reached == BDD_FALSE)
        return;
    if (block->condition && is_first_sweep)
        prune_branch(p, index);
    for (ir_ref ref = block->last; (ref = pass_demands_on(p, ref)); ref = p->previous[ref])
        prune_value(p, ref, reached);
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

/* Also copies the instructions. */
NOT_INLINED static void classify(pruner *p)
{
    static const uint8_t kinds[IR_OP_COUNT] = {
        [IR_OP_NONE] = IS_LEAF,
#define OP(name, count, properties)                                                   \
    [IR_OP_##name] = (properties)&IR_HAS_NO_BLOCK   ? IS_LEAF                         \
                     : (properties)&IR_EFFECT       ? IS_EFFECT                       \
                     : IR_OP_##name == IR_OP_SELECT ? MAY_BE_DECIDED                  \
                     : (properties)&IR_ARITHMETIC || IR_OP_##name == IR_OP_EXTRACT || \
                             IR_OP_##name == IR_OP_VECTOR                             \
                         ? ONLY_PASSES_ON                                             \
                         : 0,
#include "recompiler/ir/alu_ops.def"
#include "recompiler/ir/core_ops.def"
#undef OP
    };
    const ir_function *fn = p->fn;
    uint32_t count = fn->insts.count;
    ir_value_demand *value = p->values = NEW_SCRATCH(p->space, ir_value_demand, count);
    ir_ref *previous = p->previous = NEW_SCRATCH(p->space, ir_ref, count);
    ir_inst *copy = p->pruned->insts.items;
    const ir_inst *inst = fn->insts.items;
    for (ir_ref ref = 0; ref < count; ref++, inst++) {
        *copy++ = *inst;
        *value++ = (ir_value_demand){.kind = kinds[inst->op]};
        previous[inst->op ? inst->next : IR_NONE] = ref;
    }
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        previous[ir_block_at(fn, b)->first] = IR_NONE;
}

static void note_predicate(const pruner *p, ir_ref ref)
{
    const ir_inst *inst = ir_at(p->fn, ref);
    if (inst->op == IR_OP_SELECT) {
        p->values[inst->arg[0]].kind |= PREDICATES;
        p->values[ir_top_value(p->facts, p->facts->of[inst->arg[0]])].kind |= PREDICATES;
    } else if (inst->op == IR_OP_AND) {
        p->values[ref].kind |= p->values[inst->arg[0]].kind & PREDICATES;
    }
}

/* Gives each effect a demand, so that the sweep stops at it, and lists the booleans that are made
 * from others. */
static void classify_steps(pruner *p)
{
    const ir_function *fn = p->fn;
    const ir_ref *step = p->facts->blocks[0].steps;
    const ir_ref *end = p->facts->blocks[fn->blocks.count].steps;
    uint32_t count = (uint32_t)(end - step);
    p->booleans = (word_list){NEW_SCRATCH(p->space, ir_ref, count), 0, count};
    for (; step != end; step++) {
        const ir_inst *inst = ir_at(fn, *step);
        ir_value_demand *value = &p->values[*step];
        if (value->kind & IS_EFFECT)
            value->when = BDD_TRUE;
        if (ir_has(inst, IR_MEMORY | IR_GUARDED))
            p->values[inst->arg[0]].kind |= STEERS;
        if (inst->op == IR_OP_READ_FIRST && !p->off_lanes)
            p->values[inst->arg[1]].kind |= STEERS;
        if (inst->op == IR_OP_PHI && ir_is_loop_header(fn, inst->block))
            value->kind |= IS_LOOP_PHI | (p->off_lanes && !p->has_helpers ? NEEDS_NO_DETAIL : 0);
        if (p->has_helpers)
            note_predicate(p, *step);
        if (inst->type != IR_BOOL)
            continue;
        value->kind = (value->kind & ~(uint32_t)ONLY_PASSES_ON) | MAY_BE_DECIDED |
                      (p->facts->of[*step] <= BDD_TRUE ? NEEDS_NO_DETAIL : 0);
        if (p->off_lanes && p->off_lanes->hints)
            value->kind |= STEERS;
        if (inst->op == IR_OP_ANY && p->off_lanes)
            value->kind |= IS_VOTE;
        if (!ir_has(inst, IR_COMPARES))
            p->booleans.items[p->booleans.count++] = *step;
    }
}

/* Returns whether some boolean is made from a vote. */
static bool find_steering_booleans(pruner *p)
{
    const ir_function *fn = p->fn;
    uint32_t kinds = 0;
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        p->values[ir_block_at(fn, b)->condition].kind |= STEERS;
    for (uint32_t n = p->booleans.count; n-- > 0;) {
        ir_ref ref = p->booleans.items[n];
        uint32_t count = 0;
        uint32_t steers = p->values[ref].kind & STEERS;
        for (const ir_ref *operand = ir_operands(fn, ir_at(fn, ref), &count); count; count--)
            kinds |= p->values[*operand++].kind |= steers;
    }
    return kinds & IS_VOTE;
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

static void note_claims(pruner *p)
{
    const ir_claim_list *unneeded = &p->off_lanes->unneeded;
    const ir_claim_list *trusted = &p->off_lanes->trusted;
    p->needs_reasons = true;
    p->may_differ = find_values_that_may_differ(p->space, p->fn, p->booleans, unneeded);
    for (uint32_t i = 0; i < unneeded->count; i++) {
        uint32_t *kind = &p->values[unneeded->items[i].value].kind;
        *kind &= ~(uint32_t)NEEDS_NO_DETAIL;
        *kind |= unneeded->items[i].after_loop ? IS_CLAIMED_AFTER_LOOP : 0;
    }
    for (uint32_t i = 0; i < trusted->count; i++) {
        p->user = trusted->items[i].detour.block;
        need(p, trusted->items[i].value, trusted->items[i].lanes);
    }
}

ir_function *ir_prune_by_demand(workspace *space, ir_facts *facts, const ir_off_lanes *off_lanes,
                                const ir_value_demand **demands)
{
    pruner p = {.space = space, .fn = facts->fn, .facts = facts, .off_lanes = off_lanes};
    p.has_helpers = off_lanes && facts->live;
    p.pruned = ir_function_copy_frame(space, p.fn);
    classify(&p);
    classify_steps(&p);
    p.needs_reasons =
        find_steering_booleans(&p) || (off_lanes && ir_may_have(p.fn, IR_OP_READ_FIRST));
    if (off_lanes && off_lanes->unneeded.count)
        note_claims(&p);
    sweep(&p);
    p.pruned->form_is_decided = true;
    p.pruned->is_per_lane = facts->per_lane;
    *demands = p.values;
    return p.pruned;
}
