/* One sweep in flow order. A join's phi is a select between its edges. A loop's phi is first taken
 * to keep its entry value, as EXEC does for a lane that leaves once it is off. If the back edge
 * says otherwise, the phi becomes a variable and the loop is swept again. */
#include "recompiler/ir/facts.h"

#include "recompiler/ir/waterfall.h"
#include "recompiler/support/bits.h"

/* A boolean that takes more steps than this is data and no mask, and becomes a variable. */
enum { VALUE_BUDGET = 16, MAX_SWEEPS_PER_LOOP = 8 };

/* An edge into a join. */
typedef struct way_in {
    bdd fact;
    bdd earlier; /* the facts of the edges before it, joined; or BDD_TOO_LARGE */
    bdd choice;  /* tells it from those, or is BDD_TOO_LARGE if they may hold too */
} way_in;

typedef struct finder {
    ir_facts *facts;
    const ir_function *fn;
    bool *changes;   /* by value: a loop's phi that is known to */
    uint8_t *sweeps; /* by header */
    way_in *ways_in; /* of the block being swept, once `has_ways_in` */
    bool has_ways_in;
} finder;

static bdd operand_in(ir_facts *facts, ir_ref value, bdd path)
{
    bdd fact = facts->of[value];
    return fact <= BDD_TRUE || path == BDD_TRUE
               ? fact
               : bdd_given(&facts->store, fact, path, IR_PATH_BUDGET);
}

static void find_ways_in(finder *f, uint32_t join)
{
    bdd_store *store = &f->facts->store;
    bdd earlier = BDD_FALSE;
    for (uint32_t i = 0; i < ir_block_at(f->fn, join)->predecessor_count; i++) {
        way_in *way = &f->ways_in[i];
        *way = (way_in){ir_edge_fact(f->facts, join, i), earlier, BDD_TOO_LARGE};
        if (earlier == BDD_TOO_LARGE)
            continue;
        earlier = bdd_or(store, earlier, way->fact, IR_PATH_BUDGET);
        if (earlier != BDD_TOO_LARGE &&
            !bdd_overlap(store, way->earlier, way->fact, IR_PATH_BUDGET))
            way->choice = bdd_given(store, way->fact, earlier, IR_PATH_BUDGET);
    }
    f->has_ways_in = true;
}

/* Edges exclude each other, unless the wave chose between them, or something about them was too
 * large to keep. Then the phi's own variable stands for the choice, as it can for one edge. */
static bdd choose_on_edge(bdd_store *store, uint32_t own, const way_in *way, bdd value,
                          bdd otherwise)
{
    if (way->choice != BDD_TOO_LARGE)
        return bdd_select(store, way->choice, value, otherwise, VALUE_BUDGET);
    if (way->earlier == BDD_TOO_LARGE)
        return BDD_TOO_LARGE;
    /* Mostly the wave skipped only what would have left the lane's bit as it was. */
    bdd differs = bdd_select(store, value, bdd_not(otherwise), otherwise, IR_PATH_BUDGET);
    if (differs == BDD_TOO_LARGE)
        return differs;
    if (!bdd_overlap(store, differs, way->earlier, IR_PATH_BUDGET))
        return value;
    if (!bdd_overlap(store, differs, way->fact, IR_PATH_BUDGET))
        return otherwise;
    bdd here = bdd_select(store, way->fact, value, otherwise, IR_PATH_BUDGET);
    bdd elsewhere = bdd_select(store, way->earlier, otherwise, value, IR_PATH_BUDGET);
    if (here == BDD_TOO_LARGE || elsewhere == BDD_TOO_LARGE ||
        bdd_top_variable(store, otherwise) == own)
        return BDD_TOO_LARGE;
    return bdd_select(store, bdd_variable(store, own), here, elsewhere, VALUE_BUDGET);
}

static bdd fact_of_join_phi(finder *f, const ir_inst *phi, uint32_t own)
{
    if (!f->has_ways_in)
        find_ways_in(f, phi->block);
    const ir_ref *operands = ir_phi_operands(f->fn, phi);
    bdd result = BDD_TOO_LARGE;
    for (uint32_t i = 0; i < ir_block_at(f->fn, phi->block)->predecessor_count; i++) {
        const way_in *way = &f->ways_in[i];
        if (way->fact == BDD_FALSE)
            continue;
        bdd value = operand_in(f->facts, operands[i], way->fact);
        result = way->earlier == BDD_FALSE || value == result
                     ? value
                     : choose_on_edge(&f->facts->store, own, way, value, result);
        if (result == BDD_TOO_LARGE)
            break;
    }
    return result;
}

/* One from the same block has been simplified for the path already. */
static bdd operand_of(ir_facts *facts, const ir_inst *inst, uint32_t index, bdd path)
{
    ir_ref value = inst->arg[index];
    return operand_in(facts, value,
                      ir_at(facts->fn, value)->block == inst->block ? BDD_TRUE : path);
}

static bdd fact_of_logic(ir_facts *facts, const ir_inst *inst, bdd path)
{
    bdd_store *store = &facts->store;
    bdd x = operand_of(facts, inst, 0, path);
    bdd y = operand_of(facts, inst, 1, path);
    bdd result = BDD_TOO_LARGE;
    if (inst->op == IR_OP_AND)
        result = bdd_and(store, x, y, VALUE_BUDGET);
    else if (inst->op == IR_OP_OR)
        result = bdd_or(store, x, y, VALUE_BUDGET);
    else if (inst->op == IR_OP_XOR)
        result = bdd_select(store, x, bdd_not(y), y, VALUE_BUDGET);
    else
        result = bdd_select(store, x, y, operand_of(facts, inst, 2, path), VALUE_BUDGET);
    if (result == BDD_TOO_LARGE || result == x || result == y || path == BDD_TRUE)
        return result;
    return bdd_given(store, result, path, IR_PATH_BUDGET);
}

/* By itself, a lane that is on is the first lane. */
static bool finds_own_value(ir_facts *facts, const ir_inst *test, bdd path)
{
    ir_ref reads[2];
    if (!facts->per_lane || !ir_is_waterfall_test(facts->fn, test, reads))
        return false;
    return ir_decide(facts, ir_at(facts->fn, reads[0])->arg[1], path) == IR_TRUE &&
           ir_decide(facts, ir_at(facts->fn, reads[1])->arg[1], path) == IR_TRUE;
}

/* BDD_TOO_LARGE stands for anything that must be a variable. */
static bdd fact_of(finder *f, ir_ref ref, uint32_t own, bdd path)
{
    ir_facts *facts = f->facts;
    const ir_inst *inst = ir_at(f->fn, ref);
    switch (inst->op) {
    case IR_OP_NOT: return bdd_not(facts->of[inst->arg[0]]);
    case IR_OP_AND:
    case IR_OP_OR:
    case IR_OP_XOR:
    case IR_OP_SELECT: return fact_of_logic(facts, inst, path);
    case IR_OP_ANY: return facts->per_lane ? facts->of[inst->arg[0]] : BDD_TOO_LARGE;
    case IR_OP_QUAD_ANY:
        return bdd_or(&facts->store, operand_in(facts, inst->arg[0], path),
                      bdd_variable(&facts->store, own), VALUE_BUDGET);
    case IR_OP_IEQ: return finds_own_value(facts, inst, path) ? BDD_TRUE : BDD_TOO_LARGE;
    case IR_OP_PHI:
        if (!ir_is_loop_header(f->fn, inst->block))
            return fact_of_join_phi(f, inst, own);
        /* One that starts undefined is only there to change. */
        f->changes[ref] |= ir_at(f->fn, ir_phi_operands(f->fn, inst)[0])->op == IR_OP_UNDEF;
        return f->changes[ref] ? BDD_TOO_LARGE
                               : operand_in(facts, ir_phi_operands(f->fn, inst)[0], path);
    default: return BDD_TOO_LARGE;
    }
}

/* The outermost loop that holds the block's dominator but not the block, or IR_NO_BLOCK. */
static uint32_t loop_just_left(const ir_function *fn, uint32_t block)
{
    uint32_t left = IR_NO_BLOCK;
    uint32_t loop = ir_block_at(fn, ir_block_at(fn, block)->dominator)->loop;
    for (; loop != IR_NO_BLOCK && !ir_loop_holds(fn, loop, block);
         loop = ir_block_at(fn, loop)->outer_loop)
        left = loop;
    return left;
}

static bool is_only_exit(const ir_function *fn, uint32_t loop, uint32_t exit)
{
    uint32_t end = ir_block_at(fn, loop)->loop_end;
    for (uint32_t b = loop; b <= end; b++) {
        const ir_block *block = ir_block_at(fn, b);
        IR_FOR_EACH_EDGE (block, i)
            if (block->next[i] > end && block->next[i] != exit)
                return false;
    }
    return true;
}

static bdd path_to(ir_facts *facts, uint32_t index)
{
    const ir_function *fn = facts->fn;
    const ir_block *block = ir_block_at(fn, index);
    uint32_t forward_edges = ir_is_loop_header(fn, index) ? 1 : block->predecessor_count;
    bdd path = index ? BDD_FALSE : BDD_TRUE;
    for (uint32_t i = 0; i < forward_edges && path != BDD_TOO_LARGE; i++)
        path = bdd_or(&facts->store, path, ir_edge_fact(facts, index, i), IR_PATH_BUDGET);
    if (path == BDD_FALSE || index == 0)
        return path;

    /* Why the lane left a loop would otherwise stay in every later path. */
    uint32_t loop = loop_just_left(fn, index);
    if (loop != IR_NO_BLOCK && is_only_exit(fn, loop, index))
        return facts->blocks[loop].reached;
    return path == BDD_TOO_LARGE ? facts->blocks[block->dominator].reached : path;
}

static void find_edges(ir_facts *facts, uint32_t index)
{
    ir_block_facts *here = &facts->blocks[index];
    ir_ref condition = ir_block_at(facts->fn, index)->condition;
    here->taken[0] = here->reached;
    here->taken[1] = BDD_FALSE;
    if (!condition || here->reached == BDD_FALSE)
        return;
    /* That some lane is on tells this one nothing, and would make every later path larger. */
    const ir_inst *vote = ir_at(facts->fn, condition);
    if (vote->op == IR_OP_ANY && !facts->per_lane)
        condition = vote->arg[0];
    else
        here->taken[0] = ir_narrow(facts, here->reached, facts->of[condition]);
    here->taken[1] = ir_narrow(facts, here->reached, bdd_not(facts->of[condition]));
}

static void sweep_block(finder *f, uint32_t index)
{
    f->has_ways_in = false;
    ir_facts *facts = f->facts;
    bdd path = facts->blocks[index].reached = path_to(facts, index);
    IR_FOR_EACH_STEP (facts, index, step) {
        ir_ref ref = *step;
        if (ir_at(f->fn, ref)->type != IR_BOOL)
            continue;
        uint32_t own = (uint32_t)(step - facts->variables);
        bdd fact = path == BDD_FALSE ? BDD_TOO_LARGE : fact_of(f, ref, own, path);
        facts->of[ref] = fact == BDD_TOO_LARGE ? bdd_variable(&facts->store, own) : fact;
    }
    find_edges(facts, index);
}

/* Returns whether each phi that was taken to keep its value does. */
static bool confirm_loop(const finder *f, uint32_t header)
{
    ir_facts *facts = f->facts;
    bdd back_edge = ir_edge_fact(facts, header, 1);
    bool gives_up = f->sweeps[header] >= MAX_SWEEPS_PER_LOOP;
    bool is_confirmed = true;
    for (const ir_ref *step = facts->blocks[header].steps; step != facts->blocks[header].after_phis;
         step++) {
        ir_ref ref = *step;
        const ir_inst *phi = ir_at(f->fn, ref);
        if (phi->type != IR_BOOL || f->changes[ref])
            continue;
        bdd next = facts->of[ir_phi_operands(f->fn, phi)[1]];
        bdd differs =
            bdd_select(&facts->store, facts->of[ref], bdd_not(next), next, IR_PATH_BUDGET);
        f->changes[ref] = gives_up || differs == BDD_TOO_LARGE ||
                          bdd_overlap(&facts->store, differs, back_edge, IR_PATH_BUDGET);
        is_confirmed &= !f->changes[ref];
    }
    if (!is_confirmed)
        f->sweeps[header]++;
    return is_confirmed;
}

static void list_steps(ir_facts *facts, ir_ref *step)
{
    static const bool is_step[IR_OP_COUNT] = {
#define OP(name, count, properties)                                                            \
    [IR_OP_##name] = (properties) & (IR_EFFECT | IR_MEMORY) || IR_OP_##name == IR_OP_SELECT || \
                     IR_OP_##name == IR_OP_READ_FIRST,
#include "recompiler/ir/alu_ops.def"
#include "recompiler/ir/core_ops.def"
#undef OP
    };
    const ir_function *fn = facts->fn;
    const ir_inst *insts = fn->insts.items;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        facts->blocks[b].steps = step;
        ir_ref ref = ir_block_at(fn, b)->first;
        for (; insts[ref].op == IR_OP_PHI || insts[ref].op == IR_OP_COPY; ref = insts[ref].next)
            if (insts[ref].op == IR_OP_PHI)
                *step++ = ref;
        facts->blocks[b].after_phis = step;
        for (ref = ir_may_have(fn, IR_OP_COPY) ? ir_block_at(fn, b)->first : ref; ref;
             ref = insts[ref].next)
            if ((insts[ref].type == IR_BOOL || is_step[insts[ref].op]) &&
                insts[ref].op != IR_OP_PHI)
                *step++ = ref;
    }
    facts->blocks[fn->blocks.count].steps = step;
}

/* Returns the end of the list. */
static ir_ref *list_boolean_leaves(const ir_function *fn, ir_ref *next)
{
    const ir_inst *insts = fn->insts.items;
    for (const ir_inst *leaf = insts + IR_FIRST_FREE_REF,
                       *last = insts + max_u32(fn->last_of[IR_OP_INPUT], fn->last_of[IR_OP_UNDEF]);
         leaf <= last; leaf++)
        if (leaf->type == IR_BOOL && ir_has(leaf, IR_HAS_NO_BLOCK))
            *next++ = (ir_ref)(leaf - insts);
    return next;
}

static void note_leaves(workspace *space, ir_facts *facts)
{
    facts->of[IR_FALSE] = BDD_FALSE;
    facts->of[IR_TRUE] = BDD_TRUE;
    for (uint32_t number = 1; &facts->variables[number] != facts->blocks[0].steps; number++) {
        ir_ref ref = facts->variables[number];
        const ir_inst *leaf = ir_at(facts->fn, ref);
        bool is_launched = ir_is_input(leaf, IR_INPUT_LAUNCHED);
        if (is_launched)
            LIST_ADD(space, facts->launched) = ref;
        facts->live = ir_is_input(leaf, IR_INPUT_LIVE) ? ref : facts->live;
        facts->of[ref] =
            is_launched && facts->per_lane ? BDD_TRUE : bdd_variable(&facts->store, number);
    }
}

void ir_find_facts(workspace *space, const ir_function *fn, bool per_lane, ir_effort effort,
                   ir_facts *facts)
{
    ir_ref *variables = NEW_SCRATCH(space, ir_ref, fn->insts.count);
    *facts = (ir_facts){.fn = fn, .per_lane = per_lane, .variables = variables};
    facts->of = NEW_SCRATCH(space, bdd, fn->insts.count);
    facts->blocks = NEW_SCRATCH(space, ir_block_facts, fn->blocks.count + 1);
    variables[0] = IR_NONE;
    list_steps(facts, list_boolean_leaves(fn, variables + 1));
    bdd_init(&facts->store, space,
             (uint32_t)(facts->blocks[fn->blocks.count].steps - variables) / 2, (int32_t)effort);
    note_leaves(space, facts);
    finder f = {facts,
                fn,
                NEW_ZEROED(space, bool, fn->insts.count),
                NEW_ZEROED(space, uint8_t, fn->blocks.count),
                NEW_SCRATCH(space, way_in, fn->blocks.count),
                false};
    for (uint32_t b = 0; b < fn->blocks.count;) {
        sweep_block(&f, b);
        uint32_t loop = ir_loop_ended_by(fn, b);
        b = loop != IR_NO_BLOCK && !confirm_loop(&f, loop) ? loop : b + 1;
    }
}
