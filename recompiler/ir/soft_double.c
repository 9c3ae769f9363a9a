/* The rest of the IR's operations on doubles. Results are exact, but for quotients and roots, which
 * have an f32's digits, as the guest's own do. */
#include "recompiler/ir/soft_float.h"

enum { FRACTION_BITS = 52, BIAS = 1023 };
static const uint64_t sign_bit = (uint64_t)1 << 63;
static const uint64_t one = (uint64_t)BIAS << FRACTION_BITS;

static wide_integer with_constant(ir_builder *b, ir_op op, wide_integer x, uint64_t constant)
{
    return wide_bitwise(b, op, x, wide_constant(b, 2, constant));
}

static ir_ref on_bits(ir_builder *b, ir_op op, ir_ref x, uint64_t constant)
{
    return wide_join(b, with_constant(b, op, wide_split(b, x), constant));
}

static ir_ref choose(ir_builder *b, ir_ref condition, ir_ref x, ir_ref y)
{
    wide_integer first = wide_split(b, x);
    return wide_join(b, wide_select(b, condition, first, wide_split(b, y)));
}

static ir_ref flushed(const soft_unit *u, ir_ref x)
{
    ir_builder *b = u->b;
    if (!u->flushes_inputs)
        return x;
    ir_ref is_denormal =
        ir_binary(b, IR_OP_IEQ, ir_field(b, IR_OP_UBFE, ir_high(b, x), 20, 11), IR_ZERO);
    return choose(b, is_denormal, on_bits(b, IR_OP_AND, x, sign_bit), x);
}

/* Unsigned, and in the order of the numbers, with both zeros the same. */
static wide_integer rank_of(const soft_unit *u, ir_ref x)
{
    ir_builder *b = u->b;
    wide_integer middle = wide_constant(b, 2, sign_bit);
    wide_integer size = with_constant(b, IR_OP_AND, wide_split(b, flushed(u, x)), ~sign_bit);
    wide_integer below = wide_add(b, IR_OP_ISUB, middle, size);
    ir_ref is_negative = soft_unpack(u, x).is_negative;
    return wide_select(b, is_negative, below, wide_bitwise(b, IR_OP_OR, middle, size));
}

static ir_ref compare(const soft_unit *u, ir_op op, ir_ref x, ir_ref y)
{
    ir_builder *b = u->b;
    wide_integer first = rank_of(u, x);
    wide_integer second = rank_of(u, y);
    ir_ref holds = op == IR_OP_FLT   ? wide_is_below(b, first, second)
                   : op == IR_OP_FLE ? wide_is_below(b, second, first)
                                     : wide_is_zero(b, wide_bitwise(b, IR_OP_XOR, first, second));
    if (op == IR_OP_FLE || op == IR_OP_FNE)
        holds = ir_not(b, holds);
    ir_ref is_unordered = soft_unpack(u, x).is_nan;
    return ir_and(b, holds, ir_not(b, ir_or(b, is_unordered, soft_unpack(u, y).is_nan)));
}

static ir_ref extreme(const soft_unit *u, ir_op op, ir_ref x, ir_ref y)
{
    ir_ref second_wins =
        op == IR_OP_FMIN ? compare(u, IR_OP_FLT, y, x) : compare(u, IR_OP_FLT, x, y);
    return flushed(u, choose(u->b, ir_or(u->b, second_wins, soft_unpack(u, x).is_nan), y, x));
}

/* FFLOOR, FCEIL, FTRUNC or FROUND_EVEN. */
static ir_ref to_whole(const soft_unit *u, ir_op op, ir_ref x)
{
    ir_builder *b = u->b;
    x = flushed(u, x);
    soft_number n = soft_unpack(u, x);
    wide_integer bits = wide_split(b, x);
    ir_ref is_small = ir_binary(b, IR_OP_SLT, n.exponent, IR_ZERO);
    ir_ref places = ir_sub(b, ir_u32(b, FRACTION_BITS), n.exponent);
    places = ir_binary(b, IR_OP_SMAX, places, IR_ZERO);
    /* What adding 1 adds to the bits of the truncated number, and the bits that truncating drops.
     */
    wide_integer unit = wide_shift_left(b, wide_constant(b, 2, 1), places);
    wide_integer mask = wide_add(b, IR_OP_ISUB, unit, wide_constant(b, 2, 1));
    mask = wide_select(b, is_small, wide_constant(b, 2, ~sign_bit), mask);
    unit = wide_select(b, is_small, wide_constant(b, 2, one), unit);
    wide_integer fraction = wide_bitwise(b, IR_OP_AND, bits, mask);
    wide_integer whole = wide_bitwise(b, IR_OP_XOR, bits, fraction);

    ir_ref grows = op == IR_OP_FFLOOR  ? n.is_negative
                   : op == IR_OP_FCEIL ? ir_not(b, n.is_negative)
                                       : IR_FALSE;
    if (op == IR_OP_FROUND_EVEN) {
        wide_integer half = wide_shift_sticky(b, unit, ir_u32(b, 1));
        half = wide_select(b, is_small, wide_constant(b, 2, one - ((uint64_t)1 << FRACTION_BITS)),
                           half);
        ir_ref is_even = wide_is_zero(b, wide_bitwise(b, IR_OP_AND, whole, unit));
        grows = ir_not(b, wide_is_below(b, fraction, half));
        grows = ir_select(b, is_even, wide_is_below(b, half, fraction), grows);
    }
    grows = ir_and(b, grows, ir_not(b, wide_is_zero(b, fraction)));
    return wide_join(b, wide_select(b, grows, wide_add(b, IR_OP_IADD, whole, unit), whole));
}

static ir_ref to_integer(const soft_unit *u, ir_ref x)
{
    ir_builder *b = u->b;
    soft_number n = soft_unpack(u, x);
    ir_ref count = ir_binary_u32(b, IR_OP_AND, ir_not(b, n.exponent), 31);
    ir_ref size = ir_binary(b, IR_OP_SHR, n.digits.words[1], count);
    size = ir_select(b, ir_binary(b, IR_OP_SLT, n.exponent, IR_ZERO), IR_ZERO, size);
    return ir_select(b, n.is_negative, ir_sub(b, IR_ZERO, size), size);
}

/* Splits x into an f32 from 1 to 4, or a special one, and an even power of two. */
static ir_ref split_off_power(const soft_unit *u, ir_ref x, ir_ref *power)
{
    soft_number n = soft_normalize(u->b, soft_unpack(u, x));
    *power = ir_binary_u32(u->b, IR_OP_AND, n.exponent, ~1u);
    *power = ir_select(u->b, wide_is_zero(u->b, n.digits), IR_ZERO, *power);
    n.exponent = ir_sub(u->b, n.exponent, *power);
    return soft_round(u, n, SOFT_SINGLE);
}

static ir_ref approximate(const soft_unit *u, ir_op op, const ir_ref *operands)
{
    ir_builder *b = u->b;
    ir_ref power;
    ir_ref result = split_off_power(u, operands[0], &power);
    if (op == IR_OP_FDIV) {
        ir_ref divisor_power;
        result = ir_binary(b, op, result, split_off_power(u, operands[1], &divisor_power));
        power = ir_sub(b, power, divisor_power);
    } else {
        result = ir_unary(b, op, result);
        power =
            ir_binary_u32(b, IR_OP_SAR, op == IR_OP_FRSQ ? ir_sub(b, IR_ZERO, power) : power, 1);
    }
    soft_number n = soft_unpack(u, result);
    n.exponent = ir_add(b, n.exponent, power);
    return soft_round(u, n, SOFT_DOUBLE);
}

/* The flags are for doubles. A denormal f32 is converted as it is. */
static ir_ref convert(const soft_unit *u, ir_type type, const ir_ref *operands)
{
    soft_unit one_way = *u;
    one_way.flushes_inputs &= type != IR_B64;
    one_way.flushes_outputs &= type == IR_B64;
    return soft_operation(&one_way, IR_OP_F_TO_F, type, operands);
}

ir_ref soft_double_operation(const soft_unit *u, const ir_inst *inst)
{
    ir_builder *b = u->b;
    ir_op op = (ir_op)inst->op;
    ir_ref x = inst->arg[0];
    ir_ref y = inst->arg[1];
    switch (op) {
    case IR_OP_FNEG: return on_bits(b, IR_OP_XOR, x, sign_bit);
    case IR_OP_FABS: return on_bits(b, IR_OP_AND, x, ~sign_bit);
    case IR_OP_FIS_NAN: return soft_unpack(u, x).is_nan;
    case IR_OP_FEQ:
    case IR_OP_FNE:
    case IR_OP_FLT:
    case IR_OP_FLE: return compare(u, op, x, y);
    case IR_OP_FMIN:
    case IR_OP_FMAX: return extreme(u, op, x, y);
    case IR_OP_FCLAMP: return extreme(u, IR_OP_FMIN, extreme(u, IR_OP_FMAX, x, y), inst->arg[2]);
    case IR_OP_FFLOOR:
    case IR_OP_FCEIL:
    case IR_OP_FTRUNC:
    case IR_OP_FROUND_EVEN: return to_whole(u, op, x);
    case IR_OP_FFRACT:
        return soft_operation(u, IR_OP_FSUB, IR_B64, (ir_ref[]){x, to_whole(u, IR_OP_FFLOOR, x)});
    case IR_OP_F_TO_U:
    case IR_OP_F_TO_S: return to_integer(u, x);
    case IR_OP_F_TO_F: return convert(u, (ir_type)inst->type, inst->arg);
    case IR_OP_FDIV:
    case IR_OP_FSQRT:
    case IR_OP_FRSQ: return approximate(u, op, inst->arg);
    default: return soft_operation(u, op, (ir_type)inst->type, inst->arg);
    }
}
