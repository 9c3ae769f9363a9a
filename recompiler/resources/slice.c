/* One sweep in flow order decides every value but a loop's phis, whose second operand comes later.
 * Those are first assumed to stay as they enter the loop, and each wrong guess costs another
 * sweep, up to a limit. One that enters undefined may as well enter with what comes back. */
#include "recompiler/resources/slice.h"

#include "recompiler/ir/guest_memory.h"
#include "recompiler/support/bits.h"

/* A borrowed guess gets past one uneven barrier in each sweep. */
enum { MAX_HOPEFUL_SWEEPS = 6, MAX_BORROWING_SWEEPS = 72 };
enum {
    WANTED = 1 << 0,
    NEAR_CODE = 1 << 1,
    SAME_IN_GROUP = 1 << 2,
    /* Of a loop's phi: the guesses that were wrong. */
    CHANGES = 1 << 3,
    LEAVES_CODE = 1 << 4,
    UNSET = 1 << 5,  /* of a phi: nothing defined is known to reach it yet */
    BORROWS = 1 << 6 /* of a loop's phi: its guess is from its second operand */
};

static bool passes_value_on(const ir_inst *inst)
{
    return inst->op == IR_OP_COPY || inst->op == IR_OP_UNIFORM || inst->op == IR_OP_READ_FIRST ||
           inst->op == IR_OP_READ_LANE;
}

static bool may_be_a_step(const ir_inst *inst)
{
    switch (inst->op) {
    case IR_OP_VECTOR:
    case IR_OP_EXTRACT:
    case IR_OP_LOAD_INVARIANT: return true;
    case IR_OP_BUFFER_ADDRESS:
    case IR_OP_POINTER_ADDRESS: return inst->flags & IR_ADDRESS_SCALAR;
    default: return ir_has(inst, IR_ARITHMETIC) && !ir_has(inst, IR_READS_FLOAT | IR_GIVES_FLOAT);
    }
}

typedef struct wish_list {
    uint8_t *marks;
    ir_ref *known;
    uint64_t *bits; /* by value */
    ir_ref *end;
} wish_list;

static inline void want(wish_list *w, ir_ref value)
{
    if (!w->marks[value]) {
        w->marks[value] = WANTED;
        w->known[value] = IR_NONE;
        w->bits[value / 64] |= (uint64_t)1 << value % 64;
        *w->end++ = value;
    }
}

/* Most offsets differ from lane to lane, so only those that could matter are looked at. The list is
 * in flow order. */
static word_list list_wanted(slice *s, const word_list *addresses)
{
    ir_ref *list = NEW_SCRATCH(s->space, ir_ref, s->value_count);
    wish_list w = {s->marks, s->known, NEW_ZEROED(s->space, uint64_t, s->value_count / 64 + 1),
                   list};
    for (uint32_t i = 0; i < addresses->count; i++) {
        const ir_inst *address = ir_at(s->fn, addresses->items[i]);
        bool is_pointer = address->op == IR_OP_POINTER_ADDRESS;
        want(&w, address->arg[0]);
        if (is_pointer || address->op == IR_OP_IMAGE || address->flags & IR_ADDRESS_64)
            want(&w, address->arg[1]);
        if (address->flags & (is_pointer ? IR_ADDRESS_SCALAR : IR_ADDRESS_64))
            want(&w, address->arg[2]);
    }
    for (const ir_ref *next = list; next != w.end; next++) {
        ir_inst *inst = ir_at(s->fn, *next);
        if (!may_be_a_step(inst) && inst->op != IR_OP_PHI && !passes_value_on(inst))
            continue;
        uint32_t count = 0;
        const ir_ref *operands = ir_operands(s->fn, inst, &count);
        for (uint32_t i = 0; i < count; i++)
            want(&w, operands[i]);
    }
    word_list wanted = {list, 0, s->value_count};
    for (uint32_t first = 0; list + wanted.count != w.end; first += 64)
        for (uint64_t left = w.bits[first / 64]; left; left &= left - 1)
            list[wanted.count++] = first + lowest_bit(left);
    return wanted;
}

static bool is_undefined(const slice *s, ir_ref value)
{
    return ir_at(s->fn, value)->op == IR_OP_UNDEF || s->marks[value] & UNSET;
}

static ir_ref step_of(slice *s, const ir_inst *inst)
{
    if (inst->op == IR_OP_CONST)
        return inst->type == IR_B32 ? ir_u32(&s->steps, inst->arg[0]) : ir_build(&s->steps, inst);
    if (inst->op == IR_OP_UNDEF)
        return inst->type == IR_B32 ? IR_ZERO : IR_NONE;
    if (inst->op == IR_OP_INPUT) {
        bool is_known = inst->imm >= IR_INPUT_USER_SGPR || inst->imm - IR_INPUT_CODE_ADDRESS < 2;
        return is_known ? ir_build(&s->steps, inst) : IR_NONE;
    }
    if (passes_value_on(inst))
        return s->known[inst->arg[0]];
    if (!may_be_a_step(inst))
        return IR_NONE;
    ir_inst step = *inst;
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++) {
        step.arg[i] = s->known[inst->arg[i]];
        if (inst->arg[i] && !step.arg[i])
            return IR_NONE;
    }
    return ir_build_in_place(&s->steps, &step);
}

bool slice_is_near_code(const slice *s, ir_ref value)
{
    return value < s->value_count && s->marks[value] & NEAR_CODE;
}

static bool stays_near_code(const slice *s, const ir_inst *inst)
{
    if (inst->op == IR_OP_INPUT)
        return inst->imm == IR_INPUT_CODE_ADDRESS;
    if (ir_has(inst, IR_HAS_NO_BLOCK))
        return false;
    bool x = slice_is_near_code(s, inst->arg[0]);
    bool y = slice_is_near_code(s, inst->arg[1]);
    switch (inst->op) {
    case IR_OP_IADD:
    case IR_OP_OR: return x != y;
    case IR_OP_ISUB: return x && !y;
    case IR_OP_AND: return x && inst->max > INT32_MAX; /* aligned, and not cut down to an offset */
    case IR_OP_SELECT:
        return (y || is_undefined(s, inst->arg[1])) &&
               (slice_is_near_code(s, inst->arg[2]) || (y && is_undefined(s, inst->arg[2])));
    case IR_OP_PACK:
    case IR_OP_LOW: return x;
    default: return x && passes_value_on(inst);
    }
}

bool slice_is_same_in_group(const slice *s, ir_ref value)
{
    return value < s->value_count && s->marks[value] & SAME_IN_GROUP;
}

static bool stays_same_in_group(const slice *s, const ir_inst *inst)
{
    if (inst->op == IR_OP_INPUT)
        return inst->imm - IR_INPUT_GROUP_ID < 3;
    if (!may_be_a_step(inst) && !passes_value_on(inst))
        return false;
    for (uint32_t i = 0; i < ir_operand_count(inst); i++)
        if (!slice_is_same_in_group(s, inst->arg[i]))
            return false;
    return true;
}

typedef struct verdict {
    ir_ref step;
    bool near_code;
    bool is_unset;
} verdict;

/* What holds for each of a phi's first `count` operands that is defined. */
static verdict common_verdict(const slice *s, const ir_inst *phi, uint32_t count)
{
    verdict common = {.is_unset = true};
    for (uint32_t i = 0; i < count; i++) {
        ir_ref operand = ir_phi_operands(s->fn, phi)[i];
        if (is_undefined(s, operand))
            continue;
        bool is_first = common.is_unset;
        common.step = is_first || common.step == s->known[operand] ? s->known[operand] : IR_NONE;
        common.near_code = (is_first || common.near_code) && slice_is_near_code(s, operand);
        common.is_unset = false;
    }
    return common;
}

static verdict judge_phi(slice *s, ir_ref ref, word_list *guesses)
{
    const ir_inst *phi = ir_at(s->fn, ref);
    if (!ir_is_loop_header(s->fn, phi->block))
        return common_verdict(s, phi, ir_block_at(s->fn, phi->block)->predecessor_count);
    if (!guesses)
        return (verdict){0};
    verdict guess = common_verdict(s, phi, 1);
    if (guess.is_unset && s->marks[ref] & (BORROWS | CHANGES))
        guess = (verdict){.step = s->known[ref]};
    guess.step = s->marks[ref] & CHANGES ? IR_NONE : guess.step;
    guess.near_code = guess.near_code && !(s->marks[ref] & LEAVES_CODE);
    LIST_ADD(s->space, *guesses) = ref;
    return guess;
}

/* With no list for its guesses, it makes none. */
static void sweep(slice *s, const word_list *wanted, word_list *guesses)
{
    for (uint32_t i = 0; i < wanted->count; i++) {
        ir_ref ref = wanted->items[i];
        const ir_inst *inst = ir_at(s->fn, ref);
        verdict found =
            inst->op == IR_OP_PHI
                ? judge_phi(s, ref, guesses)
                : (verdict){step_of(s, inst), s->reads_pc && stays_near_code(s, inst), false};
        s->known[ref] = found.step;
        s->marks[ref] &= (uint8_t) ~(NEAR_CODE | SAME_IN_GROUP | UNSET);
        s->marks[ref] |=
            (uint8_t)((found.near_code ? NEAR_CODE : 0) | (found.is_unset ? UNSET : 0) |
                      (found.step || stays_same_in_group(s, inst) ? SAME_IN_GROUP : 0));
    }
}

/* Returns whether any phi got a guess. That may give others theirs, so none is judged yet. */
static bool borrow_guesses(slice *s, const word_list *guesses)
{
    bool has_news = false;
    for (uint32_t i = 0; i < guesses->count; i++) {
        ir_ref phi = guesses->items[i];
        ir_ref back = ir_phi_operands(s->fn, ir_at(s->fn, phi))[1];
        if (s->marks[phi] & UNSET && !is_undefined(s, back) && s->known[back]) {
            s->known[phi] = s->known[back];
            s->marks[phi] |= BORROWS;
            has_news = true;
        }
    }
    return has_news;
}

static bool guesses_hold(slice *s, const word_list *guesses)
{
    bool hold = true;
    for (uint32_t i = 0; i < guesses->count; i++) {
        ir_ref phi = guesses->items[i];
        verdict truth = common_verdict(s, ir_at(s->fn, phi), 2);
        bool is_right =
            s->marks[phi] & UNSET ? truth.is_unset : !s->known[phi] || s->known[phi] == truth.step;
        unsigned wrong = (is_right ? 0 : CHANGES) |
                         (slice_is_near_code(s, phi) && !truth.near_code ? LEAVES_CODE : 0);
        s->marks[phi] |= (uint8_t)wrong;
        hold = hold && !wrong;
    }
    return hold;
}

void slice_other_arithmetic(slice *s)
{
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < s->value_count; ref++)
        s->known[ref] = slice_step(s, ref);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < s->value_count; ref++) {
        const ir_inst *inst = ir_at(s->fn, ref);
        if (!s->marks[ref] && inst->op != IR_OP_UNDEF && inst->type != IR_ADDRESS &&
            !ir_has(inst, IR_MEMORY)) {
            s->known[ref] = step_of(s, inst);
            s->marks[ref] = WANTED;
        }
    }
}

void slice_function(workspace *space, const ir_function *fn, const word_list *addresses,
                    bool reads_pc, slice *s)
{
    s->reads_pc = reads_pc;
    s->space = space;
    s->fn = fn;
    s->value_count = fn->insts.count;
    s->known = NEW_SCRATCH(space, ir_ref, s->value_count);
    s->marks = NEW_ZEROED(space, uint8_t, s->value_count);
    for (ir_ref ref = 0; ref < IR_FIRST_FREE_REF; ref++) {
        s->known[ref] = ref;
        s->marks[ref] = WANTED | SAME_IN_GROUP;
    }
    ir_function *steps = ir_function_create(space, fn->wave_size, 56, 1);
    ir_add_block(space, steps);
    ir_builder_init(&s->steps, space, steps);

    word_list wanted = list_wanted(s, addresses);
    word_list guesses = {0};
    for (uint32_t i = 0, limit = MAX_HOPEFUL_SWEEPS; i < limit; i++) {
        guesses.count = 0;
        sweep(s, &wanted, &guesses);
        if (borrow_guesses(s, &guesses))
            limit = MAX_BORROWING_SWEEPS;
        else if (guesses_hold(s, &guesses))
            return;
    }
    sweep(s, &wanted, NULL);
}
