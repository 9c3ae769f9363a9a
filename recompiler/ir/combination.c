/* No idiom is matched. For each value that comes of shuffling and combining one base, a sweep notes
 * in each lane which lanes of the base it holds. */
#include "recompiler/ir/combination.h"

#include "recompiler/ir/lane_pattern.h"
#include "recompiler/ir/notable.h"

const ir_combiner ir_combiners[IR_ATOMIC_COUNT] = {
    [IR_ATOMIC_ADD] = {.op = IR_OP_IADD},
    [IR_ATOMIC_SUB] = {.op = IR_OP_IADD},
    [IR_ATOMIC_XOR] = {.op = IR_OP_XOR},
    [IR_ATOMIC_SMIN] = {IR_OP_SMIN, INT32_MAX, .is_idempotent = true},
    [IR_ATOMIC_UMIN] = {IR_OP_UMIN, UINT32_MAX, .is_idempotent = true},
    [IR_ATOMIC_SMAX] = {IR_OP_SMAX, 0x80000000, .is_idempotent = true},
    [IR_ATOMIC_UMAX] = {IR_OP_UMAX, 0, .is_idempotent = true},
    [IR_ATOMIC_AND] = {IR_OP_AND, UINT32_MAX, .is_idempotent = true},
    [IR_ATOMIC_OR] = {IR_OP_OR, 0, .is_idempotent = true},
    [IR_ATOMIC_FMIN] = {IR_OP_FMIN, .is_idempotent = true, .is_float = true},
    [IR_ATOMIC_FMAX] = {IR_OP_FMAX, .is_idempotent = true, .is_float = true},
};

/* Until something is combined, lanes are only moved. */
enum { ONLY_MOVED = IR_ATOMIC_SWAP, REMEMBERED_MIXES = 32 };

static const uint8_t kinds[IR_OP_COUNT] = {
    [IR_OP_IADD] = IR_ATOMIC_ADD,  [IR_OP_XOR] = IR_ATOMIC_XOR,   [IR_OP_SMIN] = IR_ATOMIC_SMIN,
    [IR_OP_UMIN] = IR_ATOMIC_UMIN, [IR_OP_SMAX] = IR_ATOMIC_SMAX, [IR_OP_UMAX] = IR_ATOMIC_UMAX,
    [IR_OP_AND] = IR_ATOMIC_AND,   [IR_OP_OR] = IR_ATOMIC_OR,     [IR_OP_FMIN] = IR_ATOMIC_FMIN,
    [IR_OP_FMAX] = IR_ATOMIC_FMAX};

typedef struct mix_terms {
    ir_ref base; /* none for a constant */
    uint32_t kind;
    ir_ref filler;   /* the constant in lanes that have no source, if there may be any */
    uint64_t spoilt; /* the lanes that hold something else */
} mix_terms;

typedef struct mix {
    ir_ref value;
    mix_terms terms;
    uint64_t sources[IR_MAX_LANES];
} mix;

typedef struct finder {
    workspace *space;
    const ir_function *fn;
    uint8_t *places; /* by value: 1 + its index among the mixes, until that is reused */
    mix *mixes;
    uint32_t count;
    mix plain, constant; /* for operands that are not mixes */
    ir_combinations found;
} finder;

static uint64_t all_lanes(const finder *f)
{
    return UINT64_MAX >> (IR_MAX_LANES - f->fn->wave_size);
}

static const mix *known_mix(const finder *f, ir_ref value)
{
    uint32_t place = f->places[value];
    return place && f->mixes[place - 1].value == value ? &f->mixes[place - 1] : NULL;
}

/* Of two operands, one must be a known mix. */
static const mix *mix_of(finder *f, ir_ref value)
{
    const mix *known = known_mix(f, value);
    if (known)
        return known;
    ir_op op = (ir_op)ir_at(f->fn, value)->op;
    if (op != IR_OP_CONST && op != IR_OP_UNDEF) {
        f->plain.terms.base = value;
        return &f->plain;
    }
    f->constant.terms =
        op == IR_OP_CONST ? (mix_terms){.filler = value} : (mix_terms){.spoilt = UINT64_MAX};
    return &f->constant;
}

static bool are_one_constant(const finder *f, ir_ref x, ir_ref y)
{
    return ir_at(f->fn, x)->arg[0] == ir_at(f->fn, y)->arg[0];
}

static bool join_terms(const finder *f, const mix_terms *x, const mix_terms *y, mix_terms *both)
{
    *both = (mix_terms){x->base ? x->base : y->base, x->kind != ONLY_MOVED ? x->kind : y->kind,
                        x->filler ? x->filler : y->filler, 0};
    return (!y->base || y->base == both->base) &&
           (y->kind == ONLY_MOVED || y->kind == both->kind) &&
           (!y->filler || are_one_constant(f, y->filler, both->filler));
}

static bool find_source_lanes(const finder *f, const ir_inst *inst, ir_lane_values *from)
{
    if (inst->op != IR_OP_QUAD_READ)
        return ir_evaluate_for_lanes(f->fn, inst->arg[1], from);
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++)
        from->of[lane] = (lane & ~3u) | (inst->imm >> lane % 4 * 2 & 3);
    return true;
}

static bool move(finder *f, const ir_inst *inst, mix *restrict result)
{
    ir_lane_values from;
    if (!find_source_lanes(f, inst, &from))
        return false;
    const mix *x = mix_of(f, inst->arg[0]);
    result->terms = x->terms;
    result->terms.spoilt = 0;
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++)
        result->sources[lane] = x->sources[from.of[lane] % IR_MAX_LANES];
    for (uint32_t lane = 0; x->terms.spoilt && lane < IR_MAX_LANES; lane++)
        result->terms.spoilt |= (x->terms.spoilt >> from.of[lane] % IR_MAX_LANES & 1) << lane;
    return x->terms.base;
}

/* DPP's masks and bounds make these. LLVM may AND with a word that is all ones or 0. */
static bool choose(finder *f, ir_ref condition, ir_ref if_true, ir_ref if_false,
                   mix *restrict result)
{
    const mix *x = mix_of(f, if_true), *y = mix_of(f, if_false);
    ir_lane_values holds;
    if (!join_terms(f, &x->terms, &y->terms, &result->terms) ||
        !ir_evaluate_for_lanes(f->fn, condition, &holds))
        return false;
    uint32_t truth = ir_at(f->fn, condition)->type == IR_BOOL ? 1 : UINT32_MAX;
    uint64_t chosen = 0;
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++) {
        if (holds.of[lane] && holds.of[lane] != truth)
            return false;
        chosen |= (uint64_t)(holds.of[lane] & 1) << lane;
        result->sources[lane] = (holds.of[lane] ? x : y)->sources[lane];
    }
    result->terms.spoilt = (x->terms.spoilt & chosen) | (y->terms.spoilt & ~chosen);
    return true;
}

static bool combine(finder *f, const ir_inst *inst, mix *restrict result)
{
    const mix *x = mix_of(f, inst->arg[0]), *y = mix_of(f, inst->arg[1]);
    uint32_t kind = kinds[inst->op];
    const ir_combiner *how = &ir_combiners[kind];
    mix_terms *terms = &result->terms;
    if (!join_terms(f, &x->terms, &y->terms, terms) ||
        (terms->kind != ONLY_MOVED && terms->kind != kind) ||
        (terms->filler && (how->is_float || ir_at(f->fn, terms->filler)->arg[0] != how->identity)))
        return false;
    terms->kind = kind;
    terms->spoilt = x->terms.spoilt | y->terms.spoilt;
    uint64_t repeated = 0;
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++) {
        repeated |= x->sources[lane] & y->sources[lane];
        result->sources[lane] = x->sources[lane] | y->sources[lane];
    }
    for (uint32_t lane = 0; repeated && !how->is_idempotent && lane < IR_MAX_LANES; lane++)
        terms->spoilt |= (uint64_t)((x->sources[lane] & y->sources[lane]) != 0) << lane;
    return true;
}

static bool find_mix(finder *f, const ir_inst *inst, mix *result)
{
    const ir_ref *arg = inst->arg;
    if (inst->op == IR_OP_SELECT)
        return (known_mix(f, arg[1]) || known_mix(f, arg[2])) &&
               choose(f, arg[0], arg[1], arg[2], result);
    if (inst->op == IR_OP_SHUFFLE || inst->op == IR_OP_READ_LANE || inst->op == IR_OP_QUAD_READ)
        return move(f, inst, result);
    bool is_first = known_mix(f, arg[0]);
    if (!kinds[inst->op] || (!is_first && !known_mix(f, arg[1])))
        return false;
    return combine(f, inst, result) ||
           (inst->op == IR_OP_AND && choose(f, arg[is_first], arg[!is_first], IR_ZERO, result));
}

static ir_span span_of(const finder *f, const mix *m)
{
    const uint64_t all = all_lanes(f);
    const ir_combiner *how = &ir_combiners[m->terms.kind];
    if (m->terms.kind == ONLY_MOVED || m->terms.spoilt & all)
        return IR_OVER_SOME_LANES;
    /* Each lane has the sources of the one before, shifted, and then the lowest. */
    uint64_t expected = m->sources[0];
    ir_span span = expected == all ? IR_OVER_ALL_LANES
                   : expected == 1 ? IR_UP_TO_OWN_LANE
                                   : IR_BELOW_OWN_LANE;
    if (span == IR_BELOW_OWN_LANE &&
        (expected || ir_at(f->fn, m->terms.filler)->arg[0] != how->identity))
        return IR_OVER_SOME_LANES;
    for (uint32_t lane = 1; lane < f->fn->wave_size; lane++) {
        expected = (expected << 1 | 1) & all;
        if (m->sources[lane] != expected)
            return IR_OVER_SOME_LANES;
    }
    return how->is_float && span != IR_OVER_ALL_LANES ? IR_OVER_SOME_LANES : span;
}

static void begin(finder *f)
{
    f->places = NEW_ZEROED(f->space, uint8_t, f->fn->insts.count);
    f->mixes = NEW_SCRATCH(f->space, mix, REMEMBERED_MIXES);
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++)
        f->plain.sources[lane] = (uint64_t)1 << lane;
}

static bool may_be_step(const finder *f, const ir_inst *inst)
{
    return inst->type == IR_B32 &&
           (f->places[inst->arg[0]] | f->places[inst->arg[1]] | f->places[inst->arg[2]] ||
            ir_has(inst, IR_CROSSES_LANES | IR_READS_QUAD));
}

static void sweep_block(finder *f, uint32_t block)
{
    IR_FOR_EACH_INST (f->fn, block, ref) {
        const ir_inst *inst = ir_at(f->fn, ref);
        if (!may_be_step(f, inst))
            continue;
        uint32_t place = f->count % REMEMBERED_MIXES;
        mix *next = &f->mixes[place];
        next->value = IR_NONE;
        if (!find_mix(f, inst, next) || !(~next->terms.spoilt & all_lanes(f)))
            continue;
        next->value = ref;
        f->places[ref] = (uint8_t)(place + 1);
        f->count++;
        LIST_ADD(f->space, f->found) =
            (ir_combination){ref, next->terms.base, (ir_atomic)next->terms.kind, span_of(f, next)};
    }
}

ir_combinations ir_find_combinations(workspace *space, const ir_function *fn)
{
    if (!ir_may_have(fn, IR_OP_SHUFFLE))
        return (ir_combinations){0};
    bool *has_shuffle = NEW_ZEROED(space, bool, fn->blocks.count);
    const word_list notable = ir_list_notable(space, fn);
    IR_FOR_EACH_IN (notable, ref)
        has_shuffle[ir_at(fn, ref)->block] |= ir_at(fn, ref)->op == IR_OP_SHUFFLE;
    finder f = {.space = space, .fn = fn};
    begin(&f);
    for (uint32_t b = 0; b < fn->blocks.count; b++)
        if (has_shuffle[b])
            sweep_block(&f, b);
    return f.found;
}

void ir_recover_combination(ir_function *fn, const ir_combination *found)
{
    ir_redefine(fn, found->value, IR_OP_COMBINE, found->base);
    ir_at(fn, found->value)->flags = (uint8_t)(found->kind << IR_ATOMIC_SHIFT);
    ir_at(fn, found->value)->imm = found->span;
}
