#include "recompiler/ir/conditions.h"

#include "recompiler/support/bits.h"

enum { MAX_LOGIC_DEPTH = 4 };

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_LOGIC_DEPTH deep */
static void note(ir_conditions *found, ir_ref condition, bool holds, uint32_t depth)
{
    const ir_function *fn = found->fn;
    const ir_inst *test = ir_at(fn, condition);
    if (test->op == IR_OP_NOT) {
        test = ir_at(fn, test->arg[0]);
        holds = !holds;
    }
    if (test->op == (holds ? IR_OP_AND : IR_OP_OR) && depth < MAX_LOGIC_DEPTH) {
        note(found, test->arg[0], holds, depth + 1);
        note(found, test->arg[1], holds, depth + 1);
        return;
    }
    if (test->op != IR_OP_ULT && test->op != IR_OP_SLT && test->op != IR_OP_IEQ)
        return;
    bool is_first = ir_is_const(fn, test->arg[1]);
    const ir_inst *constant = ir_at(fn, test->arg[is_first]);
    if (constant->op == IR_OP_CONST && constant->type == IR_B32 && found->count < IR_MAX_CONDITIONS)
        found->items[found->count++] =
            (ir_condition){test->arg[!is_first], constant->arg[0], test->op, is_first, holds};
}

static void note_edge(ir_conditions *found, uint32_t from, uint32_t to)
{
    const ir_block *block = ir_block_at(found->fn, from);
    if (ir_successor_count(block) == 2)
        note(found, block->condition, block->next[0] == to, 0);
}

static void note_way_to(ir_conditions *found, uint32_t index, uint32_t from)
{
    while (index > from && found->count < IR_MAX_CONDITIONS) {
        const ir_block *block = ir_block_at(found->fn, index);
        if (block->predecessor_count == 1)
            note_edge(found, block->dominator, index);
        index = block->dominator;
    }
}

void ir_find_conditions(const ir_function *fn, uint32_t block, ir_ref guard, ir_conditions *found)
{
    found->fn = fn;
    found->count = 0;
    if (guard != IR_TRUE)
        note(found, guard, true, 0);
    note_way_to(found, block, 0);
}

/* `max` is a bound that is known already. */
static uint32_t tighten(const ir_conditions *conditions, ir_ref value, uint32_t max)
{
    int64_t signed_max = INT32_MAX;
    bool is_natural = false;
    for (uint32_t i = 0; i < conditions->count; i++) {
        const ir_condition *test = &conditions->items[i];
        if (test->value != value)
            continue;
        bool is_upper = test->value_is_first == test->holds;
        int64_t limit = (int32_t)test->constant + (int64_t)(is_upper ? -test->holds : test->holds);
        if (test->op == IR_OP_IEQ)
            max = test->holds ? min_u32(max, test->constant) : max;
        else if (test->op == IR_OP_ULT)
            max = is_upper ? min_u32(max, test->constant - test->holds) : max;
        else if (is_upper)
            signed_max = limit < signed_max ? limit : signed_max;
        else
            is_natural |= limit >= 0;
    }
    is_natural = (is_natural || max <= INT32_MAX) && signed_max >= 0;
    return is_natural ? min_u32(max, (uint32_t)signed_max) : max;
}

ir_ref ir_mask_that_led_to(const ir_function *fn, uint32_t index)
{
    const ir_block *block = ir_block_at(fn, index);
    if (block->predecessor_count != 1)
        return IR_NONE;
    const ir_block *from = ir_block_at(fn, ir_predecessors(fn, block)[0]);
    const ir_inst *test = ir_at(fn, from->condition);
    return test->op == IR_OP_ANY && from->next[1] != index ? test->arg[0] : IR_NONE;
}

/* The lifter leaves such phis to the next rebuild. */
static ir_ref skip_unchanged(const ir_function *fn, ir_ref value)
{
    for (const ir_inst *phi = ir_at(fn, value);
         phi->op == IR_OP_PHI && ir_is_loop_header(fn, phi->block) &&
         ir_phi_operands(fn, phi)[1] == value;
         phi = ir_at(fn, value))
        value = ir_phi_operands(fn, phi)[0];
    return value;
}

bool ir_has_a_lane(const ir_function *fn, ir_ref mask, ir_ref filled)
{
    const ir_inst *narrower = ir_at(fn, filled);
    if (mask == filled)
        return true;
    mask = skip_unchanged(fn, mask);
    return mask == filled || ir_is_input(ir_at(fn, mask), IR_INPUT_LIVE) ||
           (narrower->op == IR_OP_AND && (narrower->arg[0] == mask || narrower->arg[1] == mask));
}

bool ir_has_a_lane_in(const ir_function *fn, ir_ref mask, uint32_t block)
{
    enum { MOST_STEPS = 8 };
    ir_ref filled = IR_NONE;
    for (uint32_t step = 0; block && filled != mask && step < MOST_STEPS; step++) {
        filled = ir_mask_that_led_to(fn, block);
        block = ir_block_at(fn, block)->dominator;
    }
    return ir_has_a_lane(fn, mask, filled);
}

bool ir_match_counter(const ir_function *fn, ir_ref value, uint32_t *step)
{
    const ir_inst *phi = ir_at(fn, value);
    if (phi->op != IR_OP_PHI || phi->type != IR_B32 || !ir_is_loop_header(fn, phi->block))
        return false;
    const ir_inst *next = ir_at(fn, ir_phi_operands(fn, phi)[1]);
    if (next->op != IR_OP_IADD || next->arg[0] != value || !ir_is_const(fn, next->arg[1]))
        return false;
    *step = ir_at(fn, next->arg[1])->arg[0];
    return true;
}

/* The last value of a counter that runs from a constant until it, or its next value, equals one. */
static uint32_t last_before_equal(const ir_conditions *again, ir_ref value, uint32_t step)
{
    const ir_ref *operands = ir_phi_operands(again->fn, ir_at(again->fn, value));
    const ir_inst *start = ir_at(again->fn, operands[0]);
    for (uint32_t i = 0; start->op == IR_OP_CONST && step && i < again->count; i++) {
        const ir_condition *test = &again->items[i];
        int64_t last = (int64_t)test->constant - (test->value == value ? 0 : step);
        if (test->op == IR_OP_IEQ && !test->holds &&
            (test->value == value || test->value == operands[1]) && last >= start->arg[0] &&
            (last - start->arg[0]) % step == 0)
            return (uint32_t)last;
    }
    return UINT32_MAX;
}

/* By induction: if the counter is within the result, neither it nor the sum is negative, so signed
 * tests bound them too. */
static uint32_t bound_of_counter(const ir_function *fn, ir_ref value, uint32_t step)
{
    const ir_inst *phi = ir_at(fn, value);
    const ir_ref *operands = ir_phi_operands(fn, phi);
    uint32_t latch = ir_block_at(fn, phi->block)->loop_end;
    ir_conditions again;
    again.fn = fn;
    again.count = 0;
    note_edge(&again, latch, phi->block);
    note_way_to(&again, latch, phi->block);
    uint64_t next = (uint64_t)tighten(&again, value, INT32_MAX) + step;
    next = tighten(&again, operands[1], next < INT32_MAX ? (uint32_t)next : INT32_MAX);
    uint32_t max = max_u32(ir_at(fn, operands[0])->max, (uint32_t)next);
    max = (uint64_t)max + step < INT32_MAX ? min_u32(max, phi->max) : phi->max;
    return min_u32(max, last_before_equal(&again, value, step));
}

uint32_t ir_bound_under(const ir_conditions *conditions, ir_ref value)
{
    const ir_function *fn = conditions->fn;
    uint32_t step = 0;
    bool counts = ir_match_counter(fn, value, &step);
    return tighten(conditions, value,
                   counts ? bound_of_counter(fn, value, step) : ir_at(fn, value)->max);
}
