#include "recompiler/resources/progression.h"

#include "recompiler/support/bits.h"

enum { MAX_DEPTH = 6, MAX_STRIDE_BITS = 16 };

/* Some paths through a round leave a loop's phi as it is, or give it nothing as they go out. */
static const ir_inst *changed_value(const ir_function *fn, ir_ref phi)
{
    ir_ref next = ir_skip_copies(fn, ir_phi_operands(fn, ir_at(fn, phi))[1]);
    for (;;) {
        const ir_inst *join = ir_at(fn, next);
        if (join->op != IR_OP_PHI || ir_is_loop_header(fn, join->block))
            return join;
        next = IR_NONE;
        for (uint32_t i = 0; i < ir_block_at(fn, join->block)->predecessor_count; i++) {
            ir_ref arm = ir_skip_copies(fn, ir_phi_operands(fn, join)[i]);
            if (arm == phi || arm == next || ir_at(fn, arm)->op == IR_OP_UNDEF)
                continue;
            if (next)
                return join;
            next = arm;
        }
    }
}

ir_ref induction_start(const ir_function *fn, ir_ref ref, ir_ref *step)
{
    const ir_inst *phi = ir_at(fn, ref);
    if (phi->op != IR_OP_PHI || !ir_is_loop_header(fn, phi->block))
        return IR_NONE;
    const ir_inst *next = changed_value(fn, ref);
    if (next->op != IR_OP_IADD || (next->arg[0] != ref && next->arg[1] != ref))
        return IR_NONE;
    *step = next->arg[next->arg[0] == ref];
    return ir_skip_copies(fn, ir_phi_operands(fn, phi)[0]);
}

/* The operand of a select that all those lanes have, or none. */
static ir_ref arm_in_lanes(ir_mask_judge *masks, const ir_inst *select, ir_ref lanes)
{
    for (uint32_t arm = 1; arm <= 2; arm++)
        if (ir_at(masks->fn, select->arg[3 - arm])->op == IR_OP_UNDEF)
            return select->arg[arm];
    ir_ref choice = ir_bit_under_mask(masks, select->arg[0], lanes);
    return choice ? select->arg[choice == IR_TRUE ? 1 : 2] : IR_NONE;
}

ir_ref value_in_lanes(ir_mask_judge *masks, ir_ref value, ir_ref lanes)
{
    for (ir_ref next = value; next;) {
        const ir_inst *inst = ir_at(masks->fn, value = ir_skip_copies(masks->fn, next));
        next = inst->op == IR_OP_SELECT ? arm_in_lanes(masks, inst, lanes) : IR_NONE;
    }
    return value;
}

ir_ref value_that_is_read(ir_mask_judge *masks, const ir_inst *reader)
{
    return value_in_lanes(masks, reader->arg[0],
                          reader->op == IR_OP_READ_FIRST ? reader->arg[1] : IR_TRUE);
}

static progression sum_of(progression x, progression y)
{
    return (progression){x.constant + y.constant, common_divisor(x.stride, y.stride),
                         x.rises || y.rises, x.falls || y.falls, x.is_signed || y.is_signed};
}

static progression times(progression x, uint32_t factor)
{
    bool turns = factor > INT32_MAX;
    uint64_t stride = (uint64_t)x.stride * magnitude(factor);
    if (stride >> MAX_STRIDE_BITS) /* what divides it still, once it has wrapped */
        stride = 1u << min_u32(trailing_zeros((uint32_t)stride), MAX_STRIDE_BITS);
    return (progression){x.constant * factor, (uint32_t)stride, turns ? x.falls : x.rises,
                         turns ? x.rises : x.falls, x.is_signed};
}

/* Any number of steps. */
static progression repeated(progression step)
{
    bool is_negative = step.constant > INT32_MAX;
    step.stride = common_divisor(step.stride, magnitude(step.constant));
    step.rises |= step.constant && !is_negative;
    step.falls |= is_negative;
    step.constant = 0;
    return step;
}

static progression either(progression x, progression y)
{
    uint32_t distance = y.constant - x.constant;
    progression result =
        sum_of(sum_of(x, y), repeated((progression){magnitude(distance), 0, false, false, false}));
    result.constant = distance > INT32_MAX ? y.constant : x.constant;
    return result;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static progression follow(ir_mask_judge *masks, ir_ref ref, uint32_t depth)
{
    const ir_function *fn = masks->fn;
    ref = ir_skip_copies(fn, ref);
    const ir_inst *inst = ir_at(fn, ref);
    const progression unknown = {0, 1u << min_u32(inst->low_zeros, MAX_STRIDE_BITS), true, false,
                                 inst->max > INT32_MAX};
    if (inst->op == IR_OP_CONST)
        return (progression){.constant = inst->arg[0]};
    if (depth++ == MAX_DEPTH)
        return unknown;
    ir_ref step = IR_NONE;
    ir_ref start = induction_start(fn, ref, &step);
    if (start)
        return sum_of(follow(masks, start, depth), repeated(follow(masks, step, depth)));
    const ir_ref *arg = inst->arg;
    switch (inst->op) {
    case IR_OP_OR:
        if (ir_at(fn, arg[1])->max >> min_u32(ir_at(fn, arg[0])->low_zeros, 31))
            return unknown;
        return sum_of(follow(masks, arg[0], depth), follow(masks, arg[1], depth));
    case IR_OP_IADD: return sum_of(follow(masks, arg[0], depth), follow(masks, arg[1], depth));
    case IR_OP_ISUB:
        return sum_of(follow(masks, arg[0], depth),
                      times(follow(masks, arg[1], depth), UINT32_MAX));
    case IR_OP_IMUL:
    case IR_OP_SHL: {
        uint32_t by = 0;
        return ir_match_scaled(fn, inst, &by) ? times(follow(masks, arg[0], depth), by) : unknown;
    }
    case IR_OP_READ_FIRST:
    case IR_OP_READ_LANE: return follow(masks, value_that_is_read(masks, inst), depth);
    case IR_OP_SELECT: return either(follow(masks, arg[1], depth), follow(masks, arg[2], depth));
    case IR_OP_PHI:
        if (ir_is_loop_header(fn, inst->block) ||
            ir_block_at(fn, inst->block)->predecessor_count != 2)
            return unknown;
        return either(follow(masks, ir_phi_operands(fn, inst)[0], depth),
                      follow(masks, ir_phi_operands(fn, inst)[1], depth));
    default: return unknown;
    }
}

progression find_progression(ir_mask_judge *masks, ir_ref offset)
{
    return follow(masks, offset, 0);
}
