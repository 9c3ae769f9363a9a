/* An offset is taken apart into a sum of values times constants. The sum is right at each step, so
 * each may narrow the bounds. What is left is the lane's place, fixed terms, and unknowns. */
#include "recompiler/ir/footprint.h"

#include "recompiler/support/bits.h"

enum { MAX_TERMS = 12, MAX_STEPS = 24, MAX_FIXED_STEPS = 24, MAX_SMALL = 1 << 16 };

#define FAR ((int64_t)1 << 40)

typedef struct term {
    ir_ref value;
    uint32_t factor;
    uint32_t max;
} term;

typedef struct sum {
    const ir_function *fn;
    const ir_conditions *where;
    uint32_t constant;
    uint32_t count;
    term terms[MAX_TERMS];
} sum;

/* ---- The sum ---- */

static void add(sum *s, ir_ref value, uint32_t factor)
{
    if (ir_is_const(s->fn, value)) {
        s->constant += factor * ir_at(s->fn, value)->arg[0];
        return;
    }
    for (uint32_t i = 0; i < s->count; i++) {
        if (s->terms[i].value == value) {
            s->terms[i].factor += factor;
            return;
        }
    }
    s->terms[s->count++] = (term){value, factor, ir_bound_under(s->where, value)};
}

static term take(sum *s, uint32_t index)
{
    term taken = s->terms[index];
    s->terms[index] = s->terms[--s->count];
    return taken;
}

static bool have_no_bit_in_common(const ir_inst *x, const ir_inst *y)
{
    return x->max <= low_bits(y->low_zeros) || y->max <= low_bits(x->low_zeros);
}

static bool mask_keeps_all(const sum *s, const ir_inst *masked)
{
    const ir_inst *mask = ir_at(s->fn, masked->arg[1]);
    return mask->op == IR_OP_CONST &&
           !(fill_below(ir_bound_under(s->where, masked->arg[0])) & ~mask->arg[0] &
             ~low_bits(ir_at(s->fn, masked->arg[0])->low_zeros));
}

/* Gives the factors of the two operands, if the value is their sum. */
static bool match_sum(const sum *s, const ir_inst *inst, uint32_t factors[2])
{
    factors[0] = 1;
    factors[1] = inst->op == IR_OP_ISUB ? UINT32_MAX : 1;
    switch (inst->op) {
    case IR_OP_IADD:
    case IR_OP_ISUB: return true;
    case IR_OP_OR:
    case IR_OP_XOR:
        return have_no_bit_in_common(ir_at(s->fn, inst->arg[0]), ir_at(s->fn, inst->arg[1]));
    case IR_OP_AND: factors[1] = 0; return mask_keeps_all(s, inst);
    default: factors[1] = 0; return ir_match_scaled(s->fn, inst, &factors[0]);
    }
}

static void narrow(const sum *s, ir_footprint *found)
{
    int64_t first = (int32_t)s->constant;
    int64_t last = first;
    for (uint32_t i = 0; i < s->count; i++) {
        int64_t reach = (int64_t)(int32_t)s->terms[i].factor * s->terms[i].max;
        if (reach <= -IR_NEAR || reach >= IR_NEAR)
            return;
        *(reach < 0 ? &first : &last) += reach;
    }
    if (first <= -IR_NEAR || last >= IR_NEAR)
        return;
    found->first = first > found->first ? first : found->first;
    found->last = last < found->last ? last : found->last;
}

/* 0 unless it is a quotient, or a remainder, by a constant. */
static uint32_t divisor_of(const ir_function *fn, const ir_inst *inst, bool is_remainder)
{
    bool by_bits = inst->op == (is_remainder ? IR_OP_AND : IR_OP_SHR);
    if ((!by_bits && inst->op != (is_remainder ? IR_OP_UMOD : IR_OP_UDIV)) ||
        !ir_is_const(fn, inst->arg[1]))
        return 0;
    uint32_t constant = ir_at(fn, inst->arg[1])->arg[0];
    if (!by_bits)
        return constant;
    return !is_remainder ? 1u << constant % 32 : is_power_of_two(constant + 1) ? constant + 1 : 0;
}

/* tile[k / n][k % n] is at k. */
static bool join_row_and_column(sum *s)
{
    for (uint32_t i = 0; i < s->count; i++) {
        const ir_inst *column = ir_at(s->fn, s->terms[i].value);
        uint32_t width = divisor_of(s->fn, column, true);
        for (uint32_t j = 0; width && j < s->count; j++) {
            const ir_inst *row = ir_at(s->fn, s->terms[j].value);
            uint32_t factor = s->terms[i].factor;
            if (divisor_of(s->fn, row, false) == width && row->arg[0] == column->arg[0] &&
                s->terms[j].factor == factor * width) {
                take(s, max_u32(i, j));
                take(s, min_u32(i, j));
                add(s, column->arg[0], factor);
                return true;
            }
        }
    }
    return false;
}

static bool split_a_term(sum *s)
{
    for (uint32_t i = 0; i < s->count && s->count < MAX_TERMS; i++) {
        const ir_inst *inst = ir_at(s->fn, s->terms[i].value);
        uint32_t factors[2];
        if (!match_sum(s, inst, factors))
            continue;
        uint32_t factor = take(s, i).factor;
        add(s, inst->arg[0], factor * factors[0]);
        if (factors[1])
            add(s, inst->arg[1], factor * factors[1]);
        return true;
    }
    return s->count > 1 && join_row_and_column(s);
}

static bool is_fixed(const ir_function *fn, ir_ref value)
{
    ir_ref stack[MAX_FIXED_STEPS + IR_MAX_OPERANDS];
    stack[0] = value;
    for (uint32_t count = 1, pushed = 1; count;) {
        const ir_inst *inst = ir_at(fn, stack[--count]);
        bool follows_operands = ir_has(inst, IR_ARITHMETIC) || inst->op == IR_OP_EXTRACT ||
                                inst->op == IR_OP_LOAD_INVARIANT || inst->type == IR_ADDRESS;
        if (inst->op == IR_OP_INPUT) {
            if (inst->imm >= IR_INPUT_LOCAL_ID && inst->imm < IR_INPUT_USER_SGPR &&
                inst->imm != IR_INPUT_WAVE)
                return false;
        } else if (inst->op != IR_OP_CONST && (!follows_operands || pushed > MAX_FIXED_STEPS)) {
            return false;
        }
        for (uint32_t i = 0; follows_operands && i < IR_MAX_OPERANDS; i++) {
            if (inst->arg[i] >= IR_FIRST_FREE_REF) {
                stack[count++] = inst->arg[i];
                pushed++;
            }
        }
    }
    return true;
}

static ir_ref start_of(const ir_function *fn, ir_ref counter)
{
    return ir_phi_operands(fn, ir_at(fn, counter))[0];
}

/* What the value is but for a multiple of `step`: a counter's start, or the operand of a 24-bit
 * product. A counter from a constant says more by its bound. */
static ir_ref origin_of(const ir_function *fn, ir_ref value, uint32_t *step)
{
    if (ir_match_counter(fn, value, step))
        return ir_is_const(fn, start_of(fn, value)) ? IR_NONE : start_of(fn, value);
    const ir_inst *inst = ir_at(fn, value);
    *step = inst->op == IR_OP_AND ? divisor_of(fn, inst, true) : 0;
    return *step > MAX_SMALL && !is_fixed(fn, value) ? inst->arg[0] : IR_NONE;
}

static bool rewind_a_term(sum *s, ir_footprint *found)
{
    for (uint32_t i = 0, step = 0; i < s->count; i++) {
        ir_ref origin = origin_of(s->fn, s->terms[i].value, &step);
        if (!origin)
            continue;
        uint32_t factor = take(s, i).factor;
        found->period = common_divisor(found->period, magnitude(factor * step));
        add(s, origin, factor);
        return true;
    }
    return false;
}

/* ---- Its terms ---- */

static uint32_t divisor_of_term(const ir_function *fn, const term *t)
{
    uint32_t factor = magnitude(t->factor);
    uint64_t divisor = (uint64_t)1 << ir_at(fn, t->value)->low_zeros;
    uint32_t step = 0;
    if (ir_match_counter(fn, t->value, &step) && ir_is_const(fn, start_of(fn, t->value)))
        divisor =
            common_divisor(magnitude(step), magnitude(ir_at(fn, start_of(fn, t->value))->arg[0]));
    return factor * divisor < IR_NEAR ? factor * (uint32_t)divisor : factor;
}

/* The terms that differ between lanes, but for those that are known only by their period. */
typedef struct lane_terms {
    uint32_t axes[3]; /* the factors of the local ids */
    uint32_t lane;
    uint32_t small_sum; /* the most that the small unknowns add, in whole words */
    uint32_t small_period;
} lane_terms;

static void add_unknown(const ir_function *fn, const term *t, lane_terms *ids, ir_footprint *found)
{
    uint64_t most = (uint64_t)t->factor * t->max;
    bool is_small = most <= MAX_SMALL && t->factor % 4 == 0;
    uint32_t *period = is_small ? &ids->small_period : &found->period;
    *period = common_divisor(*period, divisor_of_term(fn, t));
    ids->small_sum += is_small ? (uint32_t)most : 0;
}

static lane_terms sort_terms(const sum *s, const uint32_t group_size[3], ir_footprint *found)
{
    lane_terms ids = {0};
    for (const term *t = s->terms; t != s->terms + s->count; t++) {
        const ir_inst *inst = ir_at(s->fn, t->value);
        uint32_t input = inst->op == IR_OP_INPUT ? inst->imm : UINT32_MAX;
        uint32_t axis = input - IR_INPUT_LOCAL_ID;
        if (axis < 3 && group_size[axis] > 1) {
            ids.axes[axis] += t->factor;
        } else if (input == IR_INPUT_LANE) {
            ids.lane += t->factor;
        } else if (input == IR_INPUT_WAVE) {
            found->wave_factor += t->factor;
        } else if (t->factor && found->fixed_count < IR_MAX_FIXED_TERMS &&
                   is_fixed(s->fn, t->value)) {
            found->fixed[found->fixed_count++] = (ir_term){t->value, t->factor};
            found->fixed_period = common_divisor(found->fixed_period, divisor_of_term(s->fn, t));
        } else {
            add_unknown(s->fn, t, &ids, found);
        }
    }
    return ids;
}

/* Whether the ids add up to the thread's index times a constant. If so, sets `factor`. */
static bool match_thread_index(const lane_terms *ids, const uint32_t group_size[3],
                               uint32_t *factor)
{
    *factor = ids->axes[group_size[0] > 1 ? 0 : group_size[1] > 1 ? 1 : 2];
    for (uint32_t axis = 0, expected = *factor; axis < 3; expected *= group_size[axis++])
        if (group_size[axis] > 1 && ids->axes[axis] != expected)
            return false;
    return true;
}

static void find_place(const ir_function *fn, const uint32_t group_size[3], lane_terms ids,
                       ir_footprint *found)
{
    uint32_t stride = 0;
    if (match_thread_index(&ids, group_size, &stride)) {
        uint32_t threads = group_size[0] * group_size[1] * group_size[2];
        found->wave_factor += threads > fn->wave_size ? stride * fn->wave_size : 0;
        found->axes = IR_ALL_AXES;
        found->places = fn->is_per_lane ? min_u32(threads, fn->wave_size) : fn->wave_size;
        stride += ids.lane;
    } else {
        uint32_t axis = ids.axes[0] ? 0 : ids.axes[1] ? 1 : 2;
        stride = ids.axes[axis];
        ids.axes[axis] = 0;
        found->axes = (uint8_t)(1u << axis);
        found->places = group_size[axis];
        found->period = common_divisor(found->period, magnitude(ids.lane));
        for (axis = 0; axis < 3; axis++)
            found->period = common_divisor(found->period, magnitude(ids.axes[axis]));
    }
    if (magnitude(stride) * (int64_t)found->places < IR_NEAR)
        found->stride = (int32_t)stride;
    else
        found->period = 1;
    if (ids.small_sum < magnitude((uint32_t)found->stride))
        found->spread = ids.small_sum;
    else
        found->period = common_divisor(found->period, ids.small_period);
}

void ir_find_footprint(const ir_conditions *where, const uint32_t group_size[3],
                       const ir_term *terms, uint32_t count, ir_footprint *found)
{
    sum s;
    s.fn = where->fn;
    s.where = where;
    s.constant = s.count = 0;
    for (uint32_t i = 0; i < count; i++)
        add(&s, terms[i].value, terms[i].factor);
    *found = (ir_footprint){.first = -FAR, .last = FAR};
    uint32_t steps = 0;
    do
        narrow(&s, found);
    while (steps++ < MAX_STEPS && split_a_term(&s));

    found->likely_first = (int32_t)s.constant;
    for (uint32_t i = 0; i < s.count; i++)
        found->likely_first = s.terms[i].factor > INT32_MAX ? found->first : found->likely_first;

    while (steps++ < MAX_STEPS && rewind_a_term(&s, found))
        while (steps++ < MAX_STEPS && split_a_term(&s))
            continue;
    found->constant = s.constant;
    find_place(s.fn, group_size, sort_terms(&s, group_size, found), found);
    found->fixed_period = common_divisor(found->fixed_period, magnitude(found->wave_factor));
}

static uint32_t axis_of(const ir_inst *inst)
{
    if (inst->op != IR_OP_INPUT)
        return 0;
    uint32_t axis = inst->imm - IR_INPUT_LOCAL_ID;
    return inst->imm == IR_INPUT_LANE ? IR_ALL_AXES : axis < 3 ? 1u << axis : 0;
}

uint32_t ir_zero_axes(const ir_conditions *where, const uint32_t group_size[3])
{
    const ir_function *fn = where->fn;
    uint32_t axes = 0;
    for (uint32_t axis = 0; fn->is_per_lane && axis < 3; axis++)
        axes |= (uint32_t)(group_size[axis] == 1) << axis;
    for (const ir_condition *test = where->items; test != where->items + where->count; test++) {
        const ir_inst *inst = ir_at(fn, test->value);
        if (test->op != IR_OP_IEQ || !test->holds || test->constant)
            continue;
        axes |= inst->op != IR_OP_OR
                    ? axis_of(inst)
                    : axis_of(ir_at(fn, inst->arg[0])) | axis_of(ir_at(fn, inst->arg[1]));
    }
    return axes;
}
