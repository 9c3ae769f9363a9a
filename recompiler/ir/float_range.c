#include "recompiler/ir/float_range.h"

#include "recompiler/ir/stage.h"

#include <math.h>
#include <string.h>

enum { DEPTH = 5, HALF_DIGITS = 11, LAST_PIXEL = 0xffff };

static const float_range anything = {-INFINITY, INFINITY, true};

static double lesser(double x, double y)
{
    return x < y ? x : y;
}

static double greater(double x, double y)
{
    return x > y ? x : y;
}

static bool is_finite(float_range x)
{
    return !x.may_be_nan && x.low > -0x1p127 && x.high < 0x1p127;
}

static float_range either(float_range x, float_range y)
{
    return (float_range){lesser(x.low, y.low), greater(x.high, y.high),
                         x.may_be_nan || y.may_be_nan};
}

/* Neither rounding nor flushing takes a result across 0. */
static float_range rounded(double low, double high)
{
    low = low > 0 ? 0 : low * (1 + 0x1p-20);
    high = high < 0 ? 0 : high * (1 + 0x1p-20);
    return (float_range){low < -0x1p127 ? -INFINITY : low, high > 0x1p127 ? INFINITY : high, false};
}

static float_range negated(float_range x)
{
    return (float_range){-x.high, -x.low, x.may_be_nan};
}

/* Where one operand is NaN, it is the other. */
static float_range maximum(float_range x, float_range y)
{
    double low = greater(x.low, y.low);
    low = x.may_be_nan ? lesser(low, y.low) : low;
    low = y.may_be_nan ? lesser(low, x.low) : low;
    return (float_range){low, greater(x.high, y.high), x.may_be_nan && y.may_be_nan};
}

static float_range minimum(float_range x, float_range y)
{
    return negated(maximum(negated(x), negated(y)));
}

static float_range sum(float_range x, float_range y)
{
    return is_finite(x) && is_finite(y) ? rounded(x.low + y.low, x.high + y.high) : anything;
}

static float_range product(float_range x, float_range y)
{
    if (!is_finite(x) || !is_finite(y))
        return anything;
    double ends[] = {x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high};
    return rounded(lesser(lesser(ends[0], ends[1]), lesser(ends[2], ends[3])),
                   greater(greater(ends[0], ends[1]), greater(ends[2], ends[3])));
}

static float_range of_constant(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return isnan(value) ? anything : rounded(value, value);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEPTH deep */
static float_range range_of(const ir_function *fn, ir_ref ref, uint32_t depth)
{
    const ir_inst *inst = ir_at(fn, ref);
    const ir_inst *first = ir_at(fn, inst->op == IR_OP_CONST ? IR_NONE : inst->arg[0]);
    switch (inst->op) {
    case IR_OP_CONST: return of_constant(inst->arg[0]);
    case IR_OP_U_TO_F: return rounded(0, first->max);
    case IR_OP_S_TO_F:
        return first->max <= INT32_MAX ? rounded(0, first->max) : rounded(-0x1p31, 0x1p31);
    case IR_OP_STAGE_INPUT:
        return inst->imm - IR_STAGE_POSITION < 2 ? rounded(0, LAST_PIXEL) : anything;
    default: break;
    }
    if (!depth ||
        (inst->op != IR_OP_SELECT && (inst->op < IR_OP_FADD || inst->op > IR_OP_FROUND_EVEN)))
        return anything;

    bool has_two = ir_operand_count(inst) > 1;
    const ir_ref *operands = inst->arg + (inst->op == IR_OP_SELECT);
    float_range x = range_of(fn, operands[0], depth - 1);
    if (inst->op >= IR_OP_FADD && inst->op <= IR_OP_FMA && !is_finite(x))
        return anything;
    float_range y = has_two ? range_of(fn, operands[1], depth - 1) : anything;
    switch (inst->op) {
    case IR_OP_SELECT: return either(x, y);
    case IR_OP_FNEG: return negated(x);
    case IR_OP_FABS: return (float_range){0, greater(-x.low, x.high), x.may_be_nan};
    case IR_OP_FADD: return sum(x, y);
    case IR_OP_FSUB: return sum(x, negated(y));
    case IR_OP_FMUL: return product(x, y);
    case IR_OP_FMA: return sum(product(x, y), range_of(fn, inst->arg[2], depth - 1));
    case IR_OP_FMIN: return minimum(x, y);
    case IR_OP_FMAX: return maximum(x, y);
    case IR_OP_FCLAMP: return minimum(maximum(x, y), range_of(fn, inst->arg[2], depth - 1));
    case IR_OP_FFRACT: return (float_range){0, 1, !is_finite(x)};
    case IR_OP_FTRUNC: return x;
    case IR_OP_FFLOOR: return (float_range){x.low < 0 ? x.low - 1 : 0, x.high, x.may_be_nan};
    case IR_OP_FCEIL:
    case IR_OP_FROUND_EVEN:
        return (float_range){x.low < 0 ? x.low - 1 : 0, x.high + 1, x.may_be_nan};
    default: return anything;
    }
}

float_range float_range_of(const ir_function *fn, ir_ref x)
{
    return range_of(fn, x, DEPTH);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEPTH deep */
static bool is_half(const ir_function *fn, ir_ref ref, uint32_t depth)
{
    const ir_inst *inst = ir_at(fn, ref);
    uint32_t size = inst->arg[0] & INT32_MAX;
    switch (inst->op) {
    case IR_OP_CONST:
        return size == 0 || (size >= 0x38800000 && size <= 0x477fe000 && size % 0x2000 == 0);
    case IR_OP_U_TO_F:
    case IR_OP_S_TO_F: return float_has_few_digits(fn, inst, HALF_DIGITS);
    case IR_OP_UNPACK_HALF:
    case IR_OP_FTRUNC_HALF: return true;
    case IR_OP_SELECT:
    case IR_OP_FNEG:
    case IR_OP_FABS:
    case IR_OP_FMIN:
    case IR_OP_FMAX:
    case IR_OP_FCLAMP:
    case IR_OP_FFLOOR:
    case IR_OP_FCEIL:
    case IR_OP_FTRUNC:
    case IR_OP_FROUND_EVEN: break;
    default: return false;
    }
    bool keeps = depth > 0;
    for (uint32_t i = inst->op == IR_OP_SELECT; keeps && i < ir_operand_count(inst); i++)
        keeps = is_half(fn, inst->arg[i], depth - 1);
    return keeps;
}

bool float_is_half(const ir_function *fn, ir_ref x)
{
    return is_half(fn, x, DEPTH - 1);
}

bool float_has_few_digits(const ir_function *fn, const ir_inst *conversion, uint32_t digits)
{
    const ir_inst *x = ir_at(fn, conversion->arg[0]);
    if (conversion->op == IR_OP_S_TO_F && x->op == IR_OP_SBFE)
        return ir_at(fn, x->arg[2])->max <= digits;
    return x->type == IR_B32 && x->max <= 1U << digits;
}
