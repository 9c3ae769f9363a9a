/* One sweep in flow order, which repeats a loop until its phis stop widening. */
#include "recompiler/ir/uniformity.h"

#include "recompiler/ir/combination.h"
#include "recompiler/ir/guest_memory.h"
#include "recompiler/support/bits.h"

typedef struct finder {
    ir_uniformity *u;
    uint32_t *marks;  /* by block: the last branch's region that reached it */
    uint32_t *parted; /* by block: the last region that lanes may leave it in, apart from others */
    uint32_t region;
    uint32_t last_parting;     /* its branch, or the end of a loop whose exits it parts lanes at */
    uint32_t open_count;       /* marked blocks that the region's sweep has yet to reach */
    uint32_t first_uneven_end; /* of a loop that lanes or waves leave in different rounds */
} finder;

/* Those that spread_of has no rule for. */
static const bool follows_operands[IR_OP_COUNT] = {
#define OP(name, count, properties) [IR_OP_##name] = true,
#include "recompiler/ir/alu_ops.def"
#undef OP
    [IR_OP_VECTOR] = true,          [IR_OP_EXTRACT] = true,        [IR_OP_LDS_ADDRESS] = true,
    [IR_OP_POINTER_ADDRESS] = true, [IR_OP_LOAD_INVARIANT] = true, [IR_OP_READ_INVARIANT] = true};

/* Whether a short search shows that every round computes the same. */
NOT_INLINED static bool is_invariant(const ir_function *fn, ir_ref value, uint32_t loop)
{
    enum { MOST_STEPS = 32 };
    ir_ref pending[MOST_STEPS] = {value};
    for (uint32_t count = 1, seen = 1; count;) {
        const ir_inst *inst = ir_at(fn, pending[--count]);
        if (ir_has(inst, IR_HAS_NO_BLOCK) || !ir_loop_holds(fn, loop, inst->block))
            continue;
        if (inst->op == IR_OP_PHI || !ir_has(inst, IR_PURE) ||
            ir_has(inst, IR_CROSSES_LANES | IR_READS_QUAD) || inst->op >= IR_OP_SUBGROUP_BALLOT)
            return false;
        for (uint32_t i = 0; i < ir_operand_count(inst); i++) {
            if (inst->arg[i] < IR_FIRST_FREE_REF)
                continue;
            if (seen++ == MOST_STEPS)
                return false;
            pending[count++] = inst->arg[i];
        }
    }
    return true;
}

ir_spread ir_spread_in(const ir_uniformity *u, ir_ref value, uint32_t block)
{
    uint32_t spread = u->values[value];
    for (uint32_t loop = ir_block_at(u->fn, ir_at(u->fn, value)->block)->loop;
         spread != IR_VARIES && loop != IR_NO_BLOCK && !ir_loop_holds(u->fn, loop, block);
         loop = ir_block_at(u->fn, loop)->outer_loop)
        if (u->blocks[loop].rounds > spread && !is_invariant(u->fn, value, loop))
            spread = u->blocks[loop].rounds;
    return (ir_spread)spread;
}

static ir_spread spread_of_input(uint32_t input)
{
    if (input == IR_INPUT_WAVE || input == IR_INPUT_SYSTEM_SGPR) /* IR_SYSTEM_WAVE_INFO */
        return IR_SAME_IN_WAVE;
    bool varies =
        (input >= IR_INPUT_LOCAL_ID && input <= IR_INPUT_LAUNCHED) || input == IR_INPUT_LIVE;
    return varies ? IR_VARIES : IR_SAME_IN_GROUP;
}

/* ir_spread_in, for a use in the loop `own`. */
static inline uint32_t spread_at(const ir_uniformity *u, ir_ref value, uint32_t block, uint32_t own)
{
    uint32_t loop = ir_block_at(u->fn, ir_at(u->fn, value)->block)->loop;
    return loop == own || loop == IR_NO_BLOCK ? u->values[value] : ir_spread_in(u, value, block);
}

NOT_INLINED static uint32_t spread_of_operands(const ir_uniformity *u, ir_inst *inst,
                                               uint32_t first)
{
    uint32_t count = 0;
    uint32_t spread = IR_SAME_IN_GROUP;
    uint32_t own = ir_block_at(u->fn, inst->block)->loop;
    const ir_ref *operands = ir_operands(u->fn, inst, &count);
    for (uint32_t i = first; i < count && spread != IR_VARIES; i++)
        spread |= spread_at(u, operands[i], inst->block, own);
    return spread;
}

/* Scratch is never reached by an index. */
static bool may_be_private(const ir_function *fn, const ir_inst *address)
{
    return fn->buffers_may_be_private && !(address->flags & IR_ADDRESS_SCALAR) &&
           (!address->arg[1] || address->flags & IR_ADDRESS_64);
}

NOT_INLINED static uint32_t spread_of(const ir_uniformity *u, ir_inst *inst)
{
    switch (inst->op) {
    case IR_OP_BALLOT:
    case IR_OP_ANY:
    case IR_OP_READ_FIRST:
    case IR_OP_READ_LANE:
    case IR_OP_UNIFORM: return min_u32(spread_of_operands(u, inst, 0), IR_SAME_IN_WAVE);
    case IR_OP_COMBINE: return inst->imm == IR_OVER_ALL_LANES ? IR_SAME_IN_WAVE : IR_VARIES;
    case IR_OP_LANE_BIT:
    case IR_OP_SCRATCH_ADDRESS:
    case IR_OP_GET: return IR_VARIES;
    case IR_OP_BUFFER_ADDRESS:
        return may_be_private(u->fn, inst) ? IR_VARIES : spread_of_operands(u, inst, 0);
    /* A lane that is off may as well have loaded: see shared_loads.h. But invocations may each see
     * another moment of memory that other workgroups write. */
    case IR_OP_LOAD:
        if (!(inst->flags & IR_ACCESS_COHERENT))
            return spread_of_operands(u, inst, 1);
        return u->fn->is_per_lane ? IR_VARIES
                                  : max_u32(spread_of_operands(u, inst, 1), IR_SAME_IN_WAVE);
    case IR_OP_READ:
        return !u->private_words || u->private_words[inst->imm] ? IR_VARIES
                                                                : spread_of_operands(u, inst, 0);
    default:
        if (ir_has(inst, IR_PER_INVOCATION) || (ir_has(inst, IR_MEMORY) && !ir_has(inst, IR_PURE)))
            return IR_VARIES;
        return spread_of_operands(u, inst, 0);
    }
}

static void mark(finder *f, uint32_t block)
{
    f->open_count += f->marks[block] != f->region;
    f->marks[block] = f->region;
}

/* Some lanes go round again, and may leave by any exit in any round. */
static void part_in_loop(finder *f, uint32_t header, uint32_t spread)
{
    const ir_function *fn = f->u->fn;
    uint32_t end = ir_block_at(fn, header)->loop_end;
    f->u->blocks[header].rounds |= (uint8_t)spread;
    f->first_uneven_end = min_u32(f->first_uneven_end, end);
    f->last_parting = max_u32(f->last_parting, end);
    for (uint32_t b = header; b <= end; b++) {
        const ir_block *block = ir_block_at(fn, b);
        f->u->blocks[b].control |= (uint8_t)spread;
        f->parted[b] = f->region;
        IR_FOR_EACH_EDGE (block, i)
            if (block->next[i] > end)
                mark(f, block->next[i]);
    }
}

static void mark_successors(finder *f, uint32_t branch, uint32_t index, uint32_t spread)
{
    const ir_block *block = ir_block_at(f->u->fn, index);
    f->parted[index] = f->region;
    f->open_count += !ir_successor_count(block); /* lanes that end never rejoin */
    IR_FOR_EACH_EDGE (block, i) {
        if (block->next[i] > index)
            mark(f, block->next[i]);
        else if (block->next[i] <= branch)
            part_in_loop(f, block->next[i], spread);
    }
}

/* A phi varies if the lanes that parted may bring it different values. */
static void meet_at(finder *f, uint32_t join, uint32_t spread)
{
    const ir_function *fn = f->u->fn;
    const ir_block *block = ir_block_at(fn, join);
    IR_FOR_EACH_INST (fn, join, ref) {
        const ir_inst *phi = ir_at(fn, ref);
        if (phi->op != IR_OP_PHI && phi->op != IR_OP_COPY)
            break;
        ir_ref first = IR_NONE;
        for (uint32_t i = 0; phi->op == IR_OP_PHI && i < block->predecessor_count; i++) {
            ir_ref operand = ir_phi_operands(fn, phi)[i];
            if (f->parted[ir_predecessors(fn, block)[i]] != f->region ||
                (ir_at(fn, operand)->op == IR_OP_UNDEF &&
                 (fn->form_is_decided || !fn->is_per_lane)))
                continue;
            f->u->values[ref] |= first && first != operand ? (uint8_t)spread : 0;
            first = operand;
        }
    }
}

/* Marks the blocks from a branch to where all its ways have met. */
static void part_at(finder *f, uint32_t branch, uint32_t spread)
{
    const ir_function *fn = f->u->fn;
    f->region++;
    f->open_count = 0;
    f->last_parting = branch;
    mark_successors(f, branch, branch, spread);
    for (uint32_t b = branch + 1; f->open_count && b < fn->blocks.count; b++) {
        if (f->marks[b] != f->region)
            continue;
        if (ir_block_at(fn, b)->dominator <= f->last_parting && !ir_is_loop_header(fn, b))
            meet_at(f, b, spread);
        if (--f->open_count == 0)
            return;
        f->u->blocks[b].control |= (uint8_t)spread;
        mark_successors(f, branch, b, spread);
    }
}

/* Settles most phis. */
static inline bool has_varying_way_in(const ir_uniformity *u, const ir_inst *inst)
{
    return inst->op == IR_OP_PHI && u->values[*ir_phi_operands(u->fn, inst)] == IR_VARIES;
}

NOT_INLINED static void sweep_block(finder *f, uint32_t index)
{
    ir_uniformity *u = f->u;
    const ir_function *fn = u->fn;
    ir_inst *insts = fn->insts.items;
    uint8_t *values = u->values;
    /* Only a use after an uneven loop may see more spread than its operands have. */
    uint32_t sure = index > f->first_uneven_end ? IR_VARIES : IR_SAME_IN_GROUP;
    for (size_t ref = ir_block_at(fn, index)->first; ref;) {
        ir_inst *inst = &insts[ref];
        uint32_t spread = values[ref];
        if (spread != IR_VARIES && !follows_operands[inst->op]) {
            values[ref] =
                (uint8_t)(spread | (has_varying_way_in(u, inst) ? IR_VARIES : spread_of(u, inst)));
        } else if (spread != IR_VARIES) {
            spread |= values[inst->arg[0]] | values[inst->arg[1]];
            if (SELDOM(spread != IR_VARIES)) {
                spread |= values[inst->arg[2]] | values[inst->arg[3]];
                spread |= spread < sure ? spread_of_operands(u, inst, 0) : 0;
            }
            values[ref] = (uint8_t)spread;
        }
        ref = inst->next;
    }
    uint32_t spread = ir_spread_in(u, ir_block_at(fn, index)->condition, index);
    spread = fn->is_per_lane ? spread : min_u32(spread, IR_SAME_IN_WAVE);
    if (spread > u->blocks[index].branch) {
        u->blocks[index].branch = (uint8_t)spread;
        part_at(f, index, spread);
    }
}

/* Where lanes have parted already, all that a branch reaches is marked. Values leave only through
 * the phis and loops of the outer one, and nearly all vary there, so none gets a look. */
static void pass_parted_block(const finder *f, uint32_t index)
{
    uint8_t *values = f->u->values;
    const ir_inst *insts = f->u->fn->insts.items;
    for (size_t ref = ir_block_at(f->u->fn, index)->first; ref; ref = insts[ref].next)
        values[ref] = IR_VARIES;
}

/* Only a loop's phis look ahead, so only they can call for another sweep. */
static bool is_stable(const finder *f, uint32_t header)
{
    const ir_function *fn = f->u->fn;
    IR_FOR_EACH_INST (fn, header, ref) {
        ir_inst *inst = ir_at(fn, ref);
        if (inst->op != IR_OP_PHI && inst->op != IR_OP_COPY)
            break;
        if (f->u->values[ref] != IR_VARIES && spread_of(f->u, inst) > f->u->values[ref])
            return false;
    }
    return true;
}

static void find(workspace *space, const ir_function *fn, const uint32_t *private_words,
                 bool wants_only_control, ir_uniformity *u)
{
    *u = (ir_uniformity){fn, private_words, NEW_ZEROED(space, uint8_t, fn->insts.count),
                         NEW_ZEROED(space, ir_block_spread, fn->blocks.count)};
    finder f = {.u = u,
                .first_uneven_end = IR_NO_BLOCK,
                .marks = NEW_ZEROED(space, uint32_t, fn->blocks.count)};
    f.parted = NEW_ZEROED(space, uint32_t, fn->blocks.count);
    IR_FOR_EACH_WITH (fn, IR_OP_INPUT, ref)
        u->values[ref] = (uint8_t)spread_of_input(ir_at(fn, ref)->imm);

    for (uint32_t b = 0; b < fn->blocks.count;) {
        if (wants_only_control && u->blocks[b].control != IR_SAME_IN_GROUP)
            pass_parted_block(&f, b);
        else
            sweep_block(&f, b);
        uint32_t loop = ir_loop_ended_by(fn, b);
        b = loop != IR_NO_BLOCK && !is_stable(&f, loop) ? loop : b + 1;
    }
}

void ir_find_uniformity(workspace *space, const ir_function *fn, const uint32_t *private_words,
                        ir_uniformity *u)
{
    find(space, fn, private_words, false, u);
}

/* By block: whether some run of the shader may go through it other than once. */
static const bool *find_conditional_blocks(workspace *space, const ir_function *fn)
{
    bool *is_conditional = NEW_SCRATCH(space, bool, fn->blocks.count);
    uint32_t furthest = 0;
    for (uint32_t b = 0; b < fn->blocks.count; b++) {
        const ir_block *block = ir_block_at(fn, b);
        is_conditional[b] = furthest > b || block->loop != IR_NO_BLOCK;
        furthest = max_u32(furthest, block->next[0]);
        furthest = block->condition ? max_u32(furthest, block->next[1]) : furthest;
    }
    return is_conditional;
}

bool ir_whole_group_reaches(ir_group_control *control, uint32_t block)
{
    if (!control->is_conditional)
        control->is_conditional = find_conditional_blocks(control->space, control->fn);
    if (!control->is_conditional[block])
        return true;
    if (!control->all.fn)
        find(control->space, control->fn, NULL, true, &control->all);
    return control->all.blocks[block].control == IR_SAME_IN_GROUP;
}

bool ir_only_operands_vary(const ir_function *fn, const ir_inst *inst)
{
    switch (inst->op) {
    case IR_OP_CONST:
    case IR_OP_COPY:
    case IR_OP_ANY:
    case IR_OP_READ_FIRST: return true;
    case IR_OP_INPUT: return spread_of_input(inst->imm) != IR_VARIES;
    case IR_OP_LOAD: return !(inst->flags & IR_ACCESS_COHERENT);
    case IR_OP_BUFFER_ADDRESS: return !may_be_private(fn, inst);
    default: return follows_operands[inst->op];
    }
}

/* Lanes that follow their own branches may have asked in different rounds. */
static bool gives_one_answer(const ir_function *fn, const ir_inst *inst)
{
    return !fn->is_per_lane &&
           (inst->op == IR_OP_BALLOT || inst->op == IR_OP_ANY || ir_reads_one_lane(inst));
}

/* For lanes that follow their own branches. */
static bool may_see_other_moments(const ir_function *fn, const ir_inst *load)
{
    return load->flags & IR_ACCESS_COHERENT || ir_block_at(fn, load->block)->loop != IR_NO_BLOCK;
}

ir_guess ir_guess_spread(const ir_function *fn, ir_ref value, bool ignores_guards)
{
    enum { MOST_STEPS = 48, REMEMBERED = 32 };
    ir_ref found[MOST_STEPS], seen[REMEMBERED] = {IR_NONE};
    found[0] = value;
    ir_guess guess = IR_PLAINLY_SAME;
    for (uint32_t next = 0, count = 1; next < count; next++) {
        ir_inst *inst = ir_at(fn, found[next]);
        if (ir_has(inst, IR_PER_INVOCATION) ||
            (inst->op == IR_OP_INPUT && spread_of_input(inst->imm) == IR_VARIES))
            return IR_PLAINLY_VARIES;
        if (!inst->op || ir_has(inst, IR_HAS_NO_BLOCK) || gives_one_answer(fn, inst))
            continue;
        if (!follows_operands[inst->op] && inst->op != IR_OP_LOAD && inst->op != IR_OP_COPY &&
            (inst->op != IR_OP_BUFFER_ADDRESS || may_be_private(fn, inst)))
            guess = IR_NOT_PLAIN;
        if (inst->op == IR_OP_LOAD && fn->is_per_lane && may_see_other_moments(fn, inst))
            guess = IR_NOT_PLAIN;
        if (inst->op == IR_OP_UNIFORM || inst->op == IR_OP_COMBINE)
            continue;
        uint32_t left = 0;
        const ir_ref *operands = ir_operands(fn, inst, &left);
        for (uint32_t i = inst->op == IR_OP_LOAD && ignores_guards; i < left; i++) {
            if (seen[operands[i] % REMEMBERED] == operands[i] || ir_is_const(fn, operands[i]))
                continue;
            seen[operands[i] % REMEMBERED] = operands[i];
            if (count == MOST_STEPS)
                return IR_NOT_PLAIN;
            found[count++] = operands[i];
        }
    }
    return guess;
}

bool ir_is_same_in_wave(ir_lazy_uniformity *u, ir_ref value)
{
    enum { VALUES_PER_GUESS = 64 }; /* a sweep over that many costs as much */
    bool may_guess = !u->all.fn && u->guess_count++ <= u->fn->insts.count / VALUES_PER_GUESS;
    ir_guess guess = may_guess ? ir_guess_spread(u->fn, value, true) : IR_NOT_PLAIN;
    if (guess != IR_NOT_PLAIN)
        return guess == IR_PLAINLY_SAME;
    if (!u->all.fn)
        ir_find_uniformity(u->space, u->fn, NULL, &u->all);
    return u->all.values[value] != IR_VARIES;
}
