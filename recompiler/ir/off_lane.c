#include "recompiler/ir/off_lane.h"

#include "recompiler/ir/waterfall.h"
#include "recompiler/support/bits.h"
#include "recompiler/support/pair_map.h"

/* What the lane holds: the value that an instruction had at the branch, times two, plus one if it
 * is negated. */
typedef uint32_t symbol;
enum { UNKNOWN = 0, OFF = IR_FALSE * 2, ON = OFF + 1 };

/* Proofs inside proofs are reused, but only those that needed no facts. This bounds the rest. */
enum { STEPS_PER_VALUE = 256 };

/* A symbol that holds only in the run that wrote it. */
typedef struct slot {
    uint32_t run;
    symbol held;
} slot;

/* A value of a loop round the branch that is used after that loop. The loop may run again while the
 * other way waits outside it, so outside it the value is merged at each block, as if by a phi. */
typedef struct escapee {
    ir_ref value;
    uint32_t loop;
} escapee;

typedef struct block_state {
    uint32_t run;       /* that last reached it */
    uint32_t data_run;  /* that last went through it without a look at what is no step */
    uint32_t alone_run; /* that last reached it the way the lane would go by itself */
    bool is_skippable;  /* its branch is proved, whatever the lane knows */
    bool has_escaping;
    uint32_t escaped_run; /* of a header: that last listed its escapees */
    word_list escaping;   /* of a header: the loop's values that are used after it */
} block_state;

typedef struct follower {
    workspace *space;
    const ir_function *fn;
    ir_facts *facts;
    ir_off_lanes *result;
    slot *now;           /* by value */
    symbol *arriving;    /* by phi: what all edges so far agree on */
    block_state *blocks; /* with one more, for the function's end */
    uint32_t *last_use;  /* by value: a block; made when a run first leaves a loop */
    int64_t steps_left;

    /* Of one run. */
    uint32_t run;
    uint32_t branch;
    uint32_t loop_header; /* of the innermost loop round it, or the function's entry */
    uint32_t loop_size;   /* the blocks after that header */
    ir_ref read;          /* of a waterfall: it gave another lane's value */
    symbol bit;           /* known to be off */
    bool ignores_data;    /* no value leaves the run, so only booleans and effects matter */
    bdd lanes;            /* those that the run stands for, or BDD_FALSE to use no facts */
    word_list frontier;   /* blocks to run, the lowest last */
    LIST(escapee) escaped;
    uint32_t inside_until; /* no block up to this one is outside an escapee's loop */
    pair_map carried;      /* (block, escapee) to its place in `carried_slots`, counted from 1 */
    LIST(slot) carried_slots;
    uint32_t failure; /* an origin */
    bool has_failed;
} follower;

static symbol negate(symbol x)
{
    return x == UNKNOWN ? x : x ^ 1;
}

static inline symbol symbol_at_branch(const follower *f, ir_ref value)
{
    const ir_inst *inst = ir_at(f->fn, value);
    if (inst->type != IR_BOOL)
        return value * 2;
    symbol held = inst->op == IR_OP_NOT ? inst->arg[0] * 2 + 1 : value * 2;
    if (held / 2 == f->bit / 2)
        return held == f->bit ? OFF : ON;
    return value == IR_TRUE ? ON : held;
}

/* Of a value that the run has not come to, or has passed without a look. */
NOT_INLINED static symbol find_symbol(const follower *f, ir_ref value)
{
    const ir_inst *inst = ir_at(f->fn, value);
    if (inst->type != IR_BOOL)
        return inst->block && f->blocks[inst->block].data_run == f->run ? UNKNOWN : value * 2;
    f->now[value] = (slot){f->run, symbol_at_branch(f, value)};
    return f->now[value].held;
}

static inline symbol symbol_of(const follower *f, ir_ref value)
{
    const slot *now = &f->now[value];
    return now->run == f->run ? now->held : find_symbol(f, value);
}

static bool is_decided(symbol x)
{
    return x == OFF || x == ON;
}

/* OFF or ON if the facts say so, else the symbol as it is. */
static symbol decide(follower *f, symbol x)
{
    if (x == UNKNOWN || is_decided(x) || f->lanes == BDD_FALSE)
        return x;
    ir_ref answer = ir_decide(f->facts, x / 2, f->lanes);
    /* To rely on the facts about a value is to need it. */
    if (!answer || (f->result->hints && f->result->hints->is_stale[x / 2]))
        return x;
    LIST_ADD(f->space, f->result->trusted) =
        (ir_claim){x / 2, f->lanes, false, {f->branch, f->read}};
    return (answer == IR_TRUE ? ON : OFF) ^ (x & 1);
}

/* The same value under its plainest name. */
NOT_INLINED static symbol simplest(follower *f, symbol x)
{
    while (x != UNKNOWN && ir_at(f->fn, x / 2)->type != IR_BOOL) {
        const ir_inst *inst = ir_at(f->fn, x / 2);
        symbol test =
            inst->op == IR_OP_SELECT ? decide(f, symbol_at_branch(f, inst->arg[0])) : UNKNOWN;
        if (!is_decided(test))
            return x;
        x = inst->arg[test == ON ? 1 : 2] * 2;
    }
    return decide(f, x);
}

static inline symbol agree(follower *f, symbol x, symbol y)
{
    if (x == y || x == UNKNOWN || y == UNKNOWN)
        return x == y ? x : UNKNOWN;
    x = simplest(f, x);
    return x == simplest(f, y) ? x : UNKNOWN;
}

/* Returns whether the slot changed. */
static inline bool meet(follower *f, slot *into, symbol x)
{
    if (into->run != f->run) {
        *into = (slot){f->run, x};
        return true;
    }
    symbol old = into->held;
    if (old != x)
        into->held = agree(f, old, x);
    return into->held != old;
}

static symbol conjoin(follower *f, symbol x, symbol y)
{
    if (!is_decided(x) && !is_decided(y) && (x / 2 != y / 2)) {
        x = decide(f, x);
        y = x == OFF ? y : decide(f, y);
    }
    if (x == OFF || y == OFF || (x != UNKNOWN && x == negate(y)))
        return OFF;
    return x == ON || x == y ? y : y == ON ? x : UNKNOWN;
}

static symbol differ(follower *f, symbol x, symbol y)
{
    if (x != UNKNOWN && x / 2 == y / 2)
        return x == y ? OFF : ON;
    if (!is_decided(x) && !is_decided(y)) {
        x = decide(f, x);
        y = decide(f, y);
    }
    if (is_decided(x))
        return x == ON ? negate(y) : y;
    return y == ON ? negate(x) : y == OFF ? x : UNKNOWN;
}

static void fail(follower *f, uint32_t origin)
{
    f->has_failed = true;
    f->failure = origin;
}

static bool is_off(follower *f, ir_ref bit)
{
    return decide(f, symbol_of(f, bit)) == OFF;
}

static void disturb(follower *f, uint32_t block, ir_ref value)
{
    LIST_ADD(f->space, f->result->disturbances) =
        (ir_disturbance){{f->branch, f->read}, {block, value}};
}

static inline symbol run_logic(follower *f, const ir_inst *inst)
{
    symbol x = symbol_of(f, inst->arg[0]);
    if (inst->op == IR_OP_NOT)
        return negate(x);
    symbol decisive = inst->op == IR_OP_AND ? OFF : ON;
    if (x == decisive && inst->op != IR_OP_XOR)
        return x;
    symbol y = symbol_of(f, inst->arg[1]);
    if (inst->op == IR_OP_XOR)
        return differ(f, x, y);
    if (y == decisive || x == negate(decisive))
        return y;
    return inst->op == IR_OP_AND ? conjoin(f, x, y) : negate(conjoin(f, negate(x), negate(y)));
}

/* A loop round the branch computes the same again from the same. Only a value that is used after
 * the loop is worth the look, and value numbering makes such uses. */
static symbol run_pure(const follower *f, ir_ref ref, const ir_inst *inst)
{
    if (!f->escaped.count || !ir_dominates(f->fn, inst->block, f->branch))
        return UNKNOWN;
    for (uint32_t i = 0; i < ir_operand_count(inst); i++)
        if (symbol_of(f, inst->arg[i]) != symbol_at_branch(f, inst->arg[i]))
            return UNKNOWN;
    return symbol_at_branch(f, ref);
}

NOT_INLINED static symbol run_inst(follower *f, ir_ref ref, const ir_inst *inst)
{
    switch (inst->op) {
    case IR_OP_PHI: return f->arriving[ref];
    case IR_OP_NOT:
    case IR_OP_AND:
    case IR_OP_OR:
    case IR_OP_XOR: return inst->type == IR_BOOL ? run_logic(f, inst) : run_pure(f, ref, inst);
    case IR_OP_SELECT: {
        symbol test = decide(f, symbol_of(f, inst->arg[0]));
        if (is_decided(test))
            return symbol_of(f, inst->arg[test == ON ? 1 : 2]);
        symbol either = agree(f, symbol_of(f, inst->arg[1]), symbol_of(f, inst->arg[2]));
        return either != UNKNOWN ? either : run_pure(f, ref, inst);
    }
    case IR_OP_IEQ: {
        ir_ref reads[2];
        bool is_test = f->read && ir_is_waterfall_test(f->fn, inst, reads);
        return is_test && (reads[0] == f->read || reads[1] == f->read) ? OFF
                                                                       : run_pure(f, ref, inst);
    }
    case IR_OP_ANY:
    case IR_OP_READ_FIRST:
        if (!is_off(f, inst->arg[inst->op == IR_OP_READ_FIRST]))
            disturb(f, inst->block, ref);
        return UNKNOWN;
    case IR_OP_QUAD_ANY: return decide(f, symbol_of(f, inst->arg[0])) == ON ? ON : UNKNOWN;
    case IR_OP_BARRIER:
        /* Lanes that were never launched are not waited for, and a fence has nothing to order. */
        if (f->lanes != BDD_FALSE && !(inst->imm & IR_ORDER_WITHOUT_WAITING))
            fail(f, inst->origin);
        return UNKNOWN;
    default:
        if (ir_has(inst, IR_PURE) && !ir_has(inst, IR_CROSSES_LANES | IR_READS_QUAD))
            return run_pure(f, ref, inst);
        if (ir_has(inst, IR_EFFECT) &&
            !(ir_has(inst, IR_MEMORY | IR_GUARDED) && is_off(f, inst->arg[0])))
            fail(f, inst->origin);
        return UNKNOWN;
    }
}

static inline void note_use(uint32_t *last_use, ir_ref value, uint32_t block)
{
    last_use[value] = max_u32(last_use[value], block);
}

static void find_last_uses(follower *f)
{
    const ir_function *fn = f->fn;
    const ir_inst *insts = fn->insts.items;
    uint32_t *last_use = f->last_use = NEW_ZEROED(f->space, uint32_t, fn->insts.count);
    uint32_t first_end = fn->blocks.count;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        first_end = min_u32(first_end, block->loop_end);
        if (b <= first_end)
            continue;
        for (ir_ref ref = block->first; ref; ref = insts[ref].next) {
            const ir_ref *arg = insts[ref].arg;
            last_use[arg[0]] = last_use[arg[1]] = last_use[arg[2]] = last_use[arg[3]] = b;
        }
        /* A branch on ANY will be one on its operand. */
        const ir_inst *test = &insts[block->condition];
        last_use[block->condition] = last_use[test->op == IR_OP_ANY ? test->arg[0] : IR_NONE] = b;
    }
    /* A phi uses its operand at the end of the predecessor. */
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            uint32_t from = ir_predecessors(fn, block)[i];
            const ir_block_facts *own = &f->facts->blocks[b];
            for (const ir_ref *phi = own->steps; from > first_end && phi != own->after_phis; phi++)
                note_use(last_use, ir_phi_operands(fn, &insts[*phi])[i], from);
        }
    }
}

static const word_list *escaping_values(follower *f, uint32_t header)
{
    block_state *loop = &f->blocks[header];
    uint32_t end = ir_block_at(f->fn, header)->loop_end;
    if (!f->last_use)
        find_last_uses(f);
    for (uint32_t b = header; !loop->has_escaping && b <= end; b++) {
        IR_FOR_EACH_INST (f->fn, b, ref)
            if (f->last_use[ref] > end)
                LIST_ADD(f->space, loop->escaping) = ref;
    }
    loop->has_escaping = true;
    return &loop->escaping;
}

static slot *carried_into(follower *f, uint32_t block, ir_ref value)
{
    uint32_t place = pair_map_get(&f->carried, block, value);
    if (!place) {
        LIST_ADD(f->space, f->carried_slots) = (slot){0};
        pair_map_put(&f->carried, block, value, place = f->carried_slots.count);
    }
    return &f->carried_slots.items[place - 1];
}

/* A value of an inner loop round the branch is listed with that one, which is left first. */
static void list_escapees(follower *f, uint32_t loop, uint32_t inner)
{
    if (f->blocks[loop].escaped_run == f->run)
        return;
    f->blocks[loop].escaped_run = f->run;
    const word_list *escaping = escaping_values(f, loop);
    for (uint32_t i = 0; i < escaping->count; i++)
        if (inner == IR_NO_BLOCK ||
            !ir_loop_holds(f->fn, inner, ir_at(f->fn, escaping->items[i])->block))
            LIST_ADD(f->space, f->escaped) = (escapee){escaping->items[i], loop};
    f->inside_until = min_u32(f->inside_until, ir_block_at(f->fn, loop)->loop_end);
}

static bool is_carried_into(const follower *f, escapee e, uint32_t block)
{
    return block > ir_block_at(f->fn, e.loop)->loop_end &&
           ir_dominates(f->fn, ir_at(f->fn, e.value)->block, block);
}

NOT_INLINED static void carry_escapees(follower *f, uint32_t from, uint32_t to)
{
    const ir_function *fn = f->fn;
    for (uint32_t loop = ir_block_at(fn, f->branch)->loop, inner = IR_NO_BLOCK;
         loop != IR_NO_BLOCK && !ir_loop_holds(fn, loop, to);
         inner = loop, loop = ir_block_at(fn, loop)->outer_loop)
        if (ir_loop_holds(fn, loop, from))
            list_escapees(f, loop, inner);
    if (to <= f->inside_until)
        return;
    for (uint32_t i = 0; i < f->escaped.count; i++) {
        escapee e = f->escaped.items[i];
        if (is_carried_into(f, e, to))
            meet(f, carried_into(f, to, e.value), symbol_of(f, e.value));
    }
    f->steps_left -= f->escaped.count;
}

static void add_to_frontier(follower *f, uint32_t block)
{
    word_list *frontier = &f->frontier;
    uint32_t at = frontier->count;
    if (!at || frontier->items[at - 1] > block) {
        LIST_ADD(f->space, *frontier) = block;
        return;
    }
    while (at && frontier->items[at - 1] < block)
        at--;
    if (at && frontier->items[at - 1] == block)
        return;
    LIST_ADD(f->space, *frontier) = block;
    for (uint32_t i = frontier->count - 1; i > at; i--)
        frontier->items[i] = frontier->items[i - 1];
    frontier->items[at] = block;
}

static inline bool is_ignored(const follower *f, const ir_inst *carrier)
{
    return f->ignores_data && carrier->type != IR_BOOL;
}

/* Returns whether any changed. */
static bool meet_phis(follower *f, uint32_t block, uint32_t edge)
{
    const ir_inst *insts = f->fn->insts.items;
    const ir_ref *operands = f->fn->pool.items + edge;
    const ir_ref *phi = f->facts->blocks[block].steps;
    const ir_ref *end = f->facts->blocks[block].after_phis;
    symbol *arriving = f->arriving;
    if (f->blocks[block].run != f->run) {
        for (; phi != end; phi++)
            arriving[*phi] =
                is_ignored(f, &insts[*phi]) ? UNKNOWN : symbol_of(f, operands[insts[*phi].imm]);
        return true;
    }
    bool has_news = false;
    for (; phi != end; phi++) {
        symbol old = arriving[*phi];
        symbol held = old == UNKNOWN ? old : symbol_of(f, operands[insts[*phi].imm]);
        if (held != old) {
            arriving[*phi] = agree(f, old, held);
            has_news |= arriving[*phi] != old;
        }
    }
    return has_news;
}

static void take_edge(follower *f, uint32_t from, uint32_t edge, bool alone)
{
    const ir_function *fn = f->fn;
    uint32_t to = ir_block_at(fn, from)->next[edge];
    /* By itself the lane might loop for ever where the wave would not. */
    if (alone && to <= from)
        fail(f, ir_block_at(fn, from)->origin);
    uint32_t waterfall = f->read ? ir_block_at(fn, f->branch)->loop : IR_NO_BLOCK;
    if (f->read && !ir_loop_holds(fn, waterfall, to))
        fail(f, ir_block_at(fn, from)->origin);
    if (to > f->inside_until || to - f->loop_header > f->loop_size)
        carry_escapees(f, from, to);

    /* The first round, from the branch on, reached the loop's header by no edge. */
    bool has_news = to > from || f->blocks[to].run != f->run;
    if (f->facts->blocks[to].steps != f->facts->blocks[to].after_phis)
        has_news |= meet_phis(f, to, ir_edge_index(fn, from, to));
    f->blocks[to].run = f->run;
    if (alone)
        f->blocks[to].alone_run = f->run;
    if (has_news && to != waterfall)
        add_to_frontier(f, to);
}

static void run_exit(follower *f, uint32_t index)
{
    const ir_block *block = ir_block_at(f->fn, index);
    bool alone = f->blocks[index].alone_run == f->run;
    if (!block->condition) {
        if (ir_successor_count(block))
            take_edge(f, index, 0, alone);
        else if (f->read)
            fail(f, block->origin);
        else
            add_to_frontier(f, f->fn->blocks.count);
        return;
    }
    const ir_inst *test = ir_at(f->fn, block->condition);
    bool asks_any = test->op == IR_OP_ANY;
    symbol answer = decide(f, symbol_of(f, asks_any ? test->arg[0] : block->condition));
    if (asks_any && answer != OFF)
        disturb(f, index, IR_NONE);
    if (answer != ON)
        take_edge(f, index, 1, alone);
    if (answer != OFF || (asks_any && !f->blocks[index].is_skippable))
        take_edge(f, index, 0, alone && answer != OFF);
}

static inline bool is_lost(const follower *f, ir_ref value)
{
    return f->now[value].run == f->run && f->now[value].held == UNKNOWN;
}

/* Most of a loop is arithmetic on what is unknown already. */
static inline bool is_lost_data(const follower *f, const ir_inst *inst)
{
    return inst->type != IR_BOOL && inst->op != IR_OP_SELECT && ir_has(inst, IR_ARITHMETIC) &&
           (is_lost(f, inst->arg[0]) || is_lost(f, inst->arg[1]));
}

static void run_block_from(follower *f, ir_ref first)
{
    const ir_inst *insts = f->fn->insts.items;
    for (ir_ref ref = first; ref; ref = insts[ref].next) {
        const ir_inst *inst = &insts[ref];
        f->now[ref] = (slot){f->run, is_lost_data(f, inst) ? UNKNOWN : run_inst(f, ref, inst)};
        f->steps_left--;
    }
}

_Static_assert(IR_OP_NOT == 1 && IR_OP_XOR == 4, "the logic operations come first");

static void run_steps(follower *f, uint32_t index)
{
    const ir_inst *insts = f->fn->insts.items;
    f->blocks[index].data_run = f->run;
    f->steps_left -= f->facts->blocks[index + 1].steps - f->facts->blocks[index].steps;
    const ir_block_facts *block = &f->facts->blocks[index];
    const ir_ref *step = block->steps;
    slot *now = f->now;
    const uint32_t run = f->run;
    for (; step != block->after_phis; step++)
        now[*step] = (slot){run, f->arriving[*step]};
    for (const ir_ref *end = block[1].steps; step != end; step++) {
        const ir_inst *inst = &insts[*step];
        if (inst->op == IR_OP_SELECT && is_ignored(f, inst))
            continue;
        symbol held = inst->op <= IR_OP_XOR ? run_logic(f, inst) : run_inst(f, *step, inst);
        now[*step] = (slot){run, held};
    }
}

static void leave_block(follower *f, uint32_t index)
{
    run_exit(f, index);
    if (--f->steps_left < 0)
        fail(f, ir_block_at(f->fn, index)->origin);
}

/* Runs the lowest block, which finishes loops before their exits, until `until_count` are left. */
static void run_frontier(follower *f, uint32_t until_count)
{
    const ir_function *fn = f->fn;
    while (f->frontier.count > until_count && !f->has_failed) {
        uint32_t next = LIST_POP(f->frontier);
        if (next == fn->blocks.count)
            continue;
        for (uint32_t i = 0; next > f->inside_until && i < f->escaped.count; i++) {
            escapee e = f->escaped.items[i];
            if (is_carried_into(f, e, next))
                f->now[e.value] = *carried_into(f, next, e.value);
        }
        if (f->escaped.count && ir_dominates(fn, next, f->branch))
            run_block_from(f, ir_block_at(fn, next)->first);
        else
            run_steps(f, next);
        leave_block(f, next);
    }
}

static void begin_run(follower *f, uint32_t branch, ir_ref bit, bdd lanes)
{
    f->run++;
    f->branch = branch;
    uint32_t loop = ir_block_at(f->fn, branch)->loop;
    f->loop_header = loop == IR_NO_BLOCK ? 0 : loop;
    f->loop_size =
        loop == IR_NO_BLOCK ? f->fn->blocks.count : ir_block_at(f->fn, loop)->loop_end - loop;
    f->lanes = lanes;
    f->read = IR_NONE;
    f->bit = UNKNOWN;
    f->bit = symbol_at_branch(f, bit);
    f->frontier.count = f->escaped.count = 0;
    f->inside_until = IR_NO_BLOCK;
    f->has_failed = f->ignores_data = false;
}

static void claim_unneeded(follower *f, ir_ref value, bool after_loop)
{
    LIST_ADD(f->space, f->result->unneeded) =
        (ir_claim){value, f->lanes, after_loop, {f->branch, f->read}};
}

static void claim_differences(follower *f, uint32_t meeting)
{
    const ir_block_facts *block = &f->facts->blocks[meeting];
    for (const ir_ref *phi = block->steps; phi != block->after_phis; phi++)
        if (f->arriving[*phi] == UNKNOWN)
            claim_unneeded(f, *phi, false);
    for (uint32_t i = 0; i < f->escaped.count; i++) {
        escapee e = f->escaped.items[i];
        if (is_carried_into(f, e, meeting) && carried_into(f, meeting, e.value)->held == UNKNOWN)
            claim_unneeded(f, e.value, true);
    }
}

/* As where a dispatch tests whether a thread has any work. */
static bool skips_to_end(const follower *f, uint32_t branch)
{
    const ir_block *block = ir_block_at(f->fn, branch);
    const ir_block *target = ir_block_at(f->fn, block->next[1]);
    return block->loop == IR_NO_BLOCK && !target->first && !ir_successor_count(target);
}

static bool follow_lanes(follower *f, uint32_t branch, ir_ref bit, bdd lanes)
{
    begin_run(f, branch, bit, lanes);
    f->ignores_data = skips_to_end(f, branch);
    take_edge(f, branch, 1, true);
    take_edge(f, branch, 0, false);
    run_frontier(f, 1);
    if (!f->has_failed && f->frontier.count && f->frontier.items[0] != f->fn->blocks.count)
        claim_differences(f, f->frontier.items[0]);
    return !f->has_failed;
}

/* A lane may be off because it was before, because it failed the test, or because it is a helper.
 * Each reason decides other masks on the way. */
static bool follow_cases(follower *f, uint32_t branch, ir_ref bit)
{
    enum { REASONS = 3 };
    const ir_inst *mask = ir_at(f->fn, bit);
    bool is_narrowed = mask->op == IR_OP_AND;
    const ir_ref reasons[REASONS] = {f->facts->live ? f->facts->live : IR_TRUE,
                                     is_narrowed ? mask->arg[0] : IR_TRUE,
                                     is_narrowed ? mask->arg[1] : IR_TRUE};
    for (uint32_t values = 0; values < 1u << REASONS; values++) {
        bdd lanes = f->facts->blocks[branch].taken[1];
        for (uint32_t i = 0; i < REASONS; i++)
            lanes = ir_narrow(f->facts, lanes, f->facts->of[reasons[i]] ^ (values >> i & 1));
        if (lanes != BDD_FALSE && !follow_lanes(f, branch, bit, lanes))
            return false;
    }
    return true;
}

static void follow_branch(follower *f, uint32_t branch, ir_ref bit)
{
    ir_off_lanes *result = f->result;
    uint32_t trusted = result->trusted.count;
    uint32_t unneeded = result->unneeded.count;
    uint32_t disturbances = result->disturbances.count;
    bool is_hard = result->hints && result->hints->is_hard[branch];
    if (is_hard ? !follow_cases(f, branch, bit)
                : !follow_lanes(f, branch, bit, f->facts->blocks[branch].taken[1])) {
        result->is_unproved[branch] = true;
        result->trusted.count = trusted;
        result->unneeded.count = unneeded;
        result->disturbances.count = disturbances;
        return;
    }
    f->blocks[branch].is_skippable = result->trusted.count == trusted &&
                                     result->unneeded.count == unneeded &&
                                     result->disturbances.count == disturbances;
}

static bool has_effect_before(const ir_function *fn, uint32_t header, ir_ref read)
{
    for (uint32_t b = header; b <= ir_at(fn, read)->block; b++) {
        for (ir_ref ref = ir_block_at(fn, b)->first; ref && ref != read; ref = ir_at(fn, ref)->next)
            if (ir_has(ir_at(fn, ref), IR_EFFECT))
                return true;
    }
    return false;
}

static void follow_waterfall(follower *f, ir_ref read)
{
    const ir_function *fn = f->fn;
    uint32_t block = ir_at(fn, read)->block;
    uint32_t header = ir_block_at(fn, block)->loop;
    bdd reached = f->facts->blocks[block].reached;
    if (header == IR_NO_BLOCK || reached == BDD_FALSE || has_effect_before(fn, header, read))
        return;
    begin_run(f, block, IR_NONE, reached);
    f->read = read;
    for (ir_ref ref = ir_block_at(fn, header)->first; ref; ref = ir_at(fn, ref)->next)
        f->arriving[ref] = ref * 2;
    f->blocks[header].run = f->run;
    f->now[read] = (slot){f->run, UNKNOWN};
    run_block_from(f, ir_at(fn, read)->next);
    leave_block(f, block);
    run_frontier(f, 0);
    f->result->is_waterfall[read] = !f->has_failed;
    /* What a later round needs can't be told apart from what this one does. */
    f->lanes = BDD_TRUE;
    if (!f->has_failed)
        claim_differences(f, header);
}

/* The per-lane form has no invocation for these lanes, so they must do nothing at all. */
static void follow_unlaunched(follower *f)
{
    for (uint32_t n = 0; n < f->facts->launched.count; n++) {
        begin_run(f, 0, f->facts->launched.items[n], BDD_FALSE);
        f->ignores_data = true;
        uint32_t disturbances = f->result->disturbances.count;
        add_to_frontier(f, 0);
        run_frontier(f, 0);
        for (uint32_t i = disturbances; i < f->result->disturbances.count; i++)
            f->result->disturbances.items[i].detour.block = IR_NO_BLOCK;
        if (f->has_failed)
            f->result->unlaunched_effect = f->failure;
    }
}

void ir_follow_off_lanes(workspace *space, ir_facts *facts, const ir_proof_hints *hints,
                         ir_off_lanes *result)
{
    const ir_function *fn = facts->fn;
    *result = (ir_off_lanes){.hints = hints, .unlaunched_effect = GCNSPV_NO_OFFSET};
    result->is_unproved = NEW_ZEROED(space, bool, fn->blocks.count);
    result->is_waterfall = NEW_ZEROED(space, bool, fn->insts.count);
    follower f = {.space = space, .fn = fn, .facts = facts, .result = result};
    if (!ir_may_have(fn, IR_OP_ANY) && !ir_may_have(fn, IR_OP_READ_FIRST) && !facts->launched.count)
        return;
    f.now = NEW_ZEROED(space, slot, fn->insts.count);
    f.arriving = NEW_SCRATCH(space, symbol, fn->insts.count);
    f.blocks = NEW_ZEROED(space, block_state, fn->blocks.count + 1);
    pair_map_init(&f.carried, space, 0);
    f.steps_left = (int64_t)STEPS_PER_VALUE * (fn->insts.count + fn->blocks.count);

    /* Backwards, so that the branches inside a region are proved before it. */
    for (uint32_t b = fn->blocks.count; b-- > 0;) {
        const ir_inst *test = ir_at(fn, ir_block_at(fn, b)->condition);
        if (test->op == IR_OP_ANY && facts->blocks[b].taken[1] != BDD_FALSE)
            follow_branch(&f, b, test->arg[0]);
    }
    IR_FOR_EACH_WITH (fn, IR_OP_READ_FIRST, ref)
        follow_waterfall(&f, ref);
    follow_unlaunched(&f);
}
