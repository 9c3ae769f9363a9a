/* Floats are computed in integers, and only where nothing is rounded and no denormal or NaN takes
 * part. So neither the guest's float mode nor the state of this process's FPU can show. Halves are
 * always converted, since the lifter spells out what the mode does to them. */
#include "recompiler/ir/evaluate.h"

static int highest_bit(uint64_t x)
{
    int index = -1;
    for (; x != 0; x >>= 1)
        index++;
    return index;
}

static uint64_t low_mask(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

/* From 1 to 64 bits. */
static uint64_t extend_sign(uint64_t x, uint64_t bits)
{
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return ((x & low_mask(bits)) ^ sign) - sign;
}

static unsigned type_bits(ir_type type)
{
    return type == IR_BOOL ? 1 : type == IR_B64 ? 64 : 32;
}

static bool signed_less(uint64_t x, uint64_t y, unsigned bits)
{
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return (x ^ sign) < (y ^ sign);
}

static uint64_t count_bits(uint64_t x)
{
    uint64_t count = 0;
    for (; x != 0; x &= x - 1)
        count++;
    return count;
}

static uint64_t reverse_bits(uint64_t x)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < 32; i++)
        reversed |= (x >> i & 1) << (31 - i);
    return reversed;
}

static uint64_t signed_field(uint64_t x, uint64_t first, uint64_t count)
{
    return count == 0 ? 0 : extend_sign(x >> (first & 31), count < 32 ? count : 32);
}

static uint64_t insert_field(const uint64_t *operands)
{
    uint64_t first = operands[2] & 31;
    uint64_t mask = low_mask(operands[3]) << first;
    return (operands[0] & ~mask) | (operands[1] << first & mask);
}

/* The result may have junk above its width. */
static uint64_t evaluate_integer(ir_op op, unsigned bits, const uint64_t *operands)
{
    uint64_t x = operands[0];
    uint64_t y = ir_ops[op].operand_count > 1 ? operands[1] : 0;
    uint64_t shift = y & (bits - 1);
    switch (op) {
    case IR_OP_NOT: return ~x;
    case IR_OP_AND: return x & y;
    case IR_OP_OR: return x | y;
    case IR_OP_XOR: return x ^ y;
    case IR_OP_SELECT: return x ? y : operands[2];
    case IR_OP_PACK: return x | y << 32;
    case IR_OP_HIGH: return x >> 32;
    case IR_OP_IADD: return x + y;
    case IR_OP_ISUB: return x - y;
    case IR_OP_IMUL: return x * y;
    case IR_OP_SHL: return x << shift;
    case IR_OP_SHR: return x >> shift;
    case IR_OP_SAR: return extend_sign(x >> shift, bits - shift);
    case IR_OP_IEQ: return x == y;
    case IR_OP_ULT: return x < y;
    case IR_OP_SLT: return signed_less(x, y, bits);
    case IR_OP_UMUL_HIGH: return x * y >> 32;
    case IR_OP_SMUL_HIGH: return extend_sign(x, 32) * extend_sign(y, 32) >> 32;
    case IR_OP_UDIV: return y != 0 ? x / y : 0;
    case IR_OP_UMOD: return y != 0 ? x % y : 0;
    case IR_OP_UMIN: return x < y ? x : y;
    case IR_OP_UMAX: return x < y ? y : x;
    case IR_OP_SMIN: return signed_less(x, y, bits) ? x : y;
    case IR_OP_SMAX: return signed_less(x, y, bits) ? y : x;
    case IR_OP_SCLAMP:
        x = signed_less(x, y, bits) ? y : x;
        return signed_less(x, operands[2], bits) ? x : operands[2];
    case IR_OP_SABS: return signed_less(x, 0, bits) ? 0 - x : x;
    case IR_OP_UBFE: return x >> shift & low_mask(operands[2]);
    case IR_OP_SBFE: return signed_field(x, y, operands[2]);
    case IR_OP_BFI: return insert_field(operands);
    case IR_OP_BIT_COUNT: return count_bits(x);
    case IR_OP_BIT_REVERSE: return reverse_bits(x);
    case IR_OP_FIND_LSB: return (uint64_t)highest_bit(x & (0 - x));
    case IR_OP_FIND_UMSB: return (uint64_t)highest_bit(x);
    case IR_OP_FIND_SMSB: return (uint64_t)highest_bit(x >> 31 ? x ^ UINT32_MAX : x);
    default: return x; /* LOW */
    }
}

typedef enum number_kind { FINITE, INFINITE, DENORMAL, NOT_A_NUMBER } number_kind;

/* A finite one is digits * 2^exponent, where digits is odd or 0. */
typedef struct number {
    number_kind kind;
    bool negative;
    int exponent;
    uint64_t digits;
} number;

static number finite_number(bool negative, uint64_t digits, int exponent)
{
    if (digits == 0)
        return (number){.negative = negative};
    for (; !(digits & 1); digits >>= 1)
        exponent++;
    return (number){FINITE, negative, exponent, digits};
}

static unsigned fraction_bits(unsigned bits)
{
    return bits == 16 ? 10 : bits == 32 ? 23 : 52;
}

static int exponent_bias(unsigned bits)
{
    return bits == 16 ? 15 : bits == 32 ? 127 : 1023;
}

static number decode(uint64_t x, unsigned bits)
{
    unsigned point = fraction_bits(bits);
    int bias = exponent_bias(bits);
    bool negative = x >> (bits - 1) & 1;
    int field = (int)((x & low_mask(bits - 1)) >> point);
    uint64_t fraction = x & low_mask(point);
    if (field == 0)
        return (number){.kind = fraction ? DENORMAL : FINITE, .negative = negative};
    if (field > 2 * bias)
        return (number){.kind = fraction ? NOT_A_NUMBER : INFINITE, .negative = negative};
    return finite_number(negative, fraction | (uint64_t)1 << point, field - bias - (int)point);
}

/* Fails unless the format holds the number exactly, and not as a denormal. */
static bool encode(number n, unsigned bits, uint64_t *result)
{
    unsigned point = fraction_bits(bits);
    int bias = exponent_bias(bits);
    *result = n.negative ? (uint64_t)1 << (bits - 1) : 0;
    if (n.kind == INFINITE)
        *result |= (uint64_t)(2 * bias + 1) << point;
    if (n.kind != FINITE || n.digits == 0)
        return n.kind <= INFINITE;

    unsigned top = (unsigned)highest_bit(n.digits);
    int field = n.exponent + (int)top + bias;
    if (top > point || field < 1 || field > 2 * bias)
        return false;
    *result |= (uint64_t)field << point | (n.digits << (point - top) & low_mask(point));
    return true;
}

static const number unknown = {.kind = NOT_A_NUMBER};

static number multiply(number x, number y)
{
    if (x.kind != FINITE || y.kind != FINITE || highest_bit(x.digits) + highest_bit(y.digits) > 62)
        return unknown;
    return finite_number(x.negative != y.negative, x.digits * y.digits, x.exponent + y.exponent);
}

static number divide(number x, number y)
{
    if (x.kind != FINITE || y.kind != FINITE || y.digits == 0 || x.digits % y.digits != 0)
        return unknown;
    return finite_number(x.negative != y.negative, x.digits / y.digits, x.exponent - y.exponent);
}

static bool lower_exponent(number *n, int exponent)
{
    int shift = n->exponent - exponent;
    if (shift + highest_bit(n->digits) > 61)
        return false;
    n->digits <<= shift;
    return true;
}

static number add(number x, number y)
{
    int exponent = x.exponent < y.exponent ? x.exponent : y.exponent;
    if (x.kind != FINITE || y.kind != FINITE || !lower_exponent(&x, exponent) ||
        !lower_exponent(&y, exponent))
        return unknown;
    if (x.negative == y.negative)
        return finite_number(x.negative, x.digits + y.digits, exponent);
    if (x.digits == y.digits) /* the zero's sign follows the rounding mode */
        return unknown;
    return x.digits > y.digits ? finite_number(x.negative, x.digits - y.digits, exponent)
                               : finite_number(y.negative, y.digits - x.digits, exponent);
}

static number negated(number n)
{
    n.negative = !n.negative;
    return n;
}

static number round_to_integer(ir_op op, number n)
{
    if (n.kind != FINITE || n.exponent >= 0)
        return n;
    unsigned shift = n.exponent < -63 ? 63 : (unsigned)-n.exponent;
    uint64_t whole = n.digits >> shift;
    bool away = op == (n.negative ? IR_OP_FFLOOR : IR_OP_FCEIL);
    if (op == IR_OP_FROUND_EVEN) /* the digits are odd, so only a shift of 1 leaves a tie */
        away = shift == 1 ? whole & 1 : n.digits >> (shift - 1) & 1;
    return finite_number(n.negative, whole + away, 0);
}

/* What is out of range is unspecified, so any value will do. */
static uint64_t to_integer(number n)
{
    n = round_to_integer(IR_OP_FTRUNC, n);
    uint64_t magnitude = n.exponent < 32 ? n.digits << n.exponent : 0;
    return (n.negative ? 0 - magnitude : magnitude) & UINT32_MAX;
}

static number from_integer(uint64_t x, bool is_signed)
{
    bool negative = is_signed && x >> 31;
    return finite_number(negative, negative ? 0 - extend_sign(x, 32) : x, 0);
}

/* Orders floats as unsigned integers, with both zeros equal. */
static uint64_t rank(uint64_t x, unsigned bits)
{
    uint64_t middle = (uint64_t)1 << (bits - 1);
    return x & middle ? middle - (x ^ middle) : middle + x;
}

static bool compare(ir_op op, unsigned bits, const uint64_t *operands, uint64_t *result)
{
    number_kind first = decode(operands[0], bits).kind;
    number_kind second = decode(operands[1], bits).kind;
    uint64_t x = rank(operands[0], bits);
    uint64_t y = rank(operands[1], bits);
    if (first == NOT_A_NUMBER || second == NOT_A_NUMBER) {
        *result = false;
        return true;
    }
    *result = op == IR_OP_FEQ   ? x == y
              : op == IR_OP_FNE ? x != y
              : op == IR_OP_FLT ? x < y
                                : x <= y;
    return first != DENORMAL && second != DENORMAL;
}

/* -0 counts as below +0. */
static bool choose(ir_op op, unsigned bits, uint64_t x, uint64_t y, uint64_t *result)
{
    bool less = rank(x, bits) < rank(y, bits) || (rank(x, bits) == rank(y, bits) && x > y);
    *result = less == (op == IR_OP_FMIN) ? x : y;
    return decode(x, bits).kind <= INFINITE && decode(y, bits).kind <= INFINITE;
}

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_LAST_PLACE = -24 };

/* Of an f32, by FROUND_EVEN or FTRUNC. */
static uint64_t to_half(number n, ir_op rounding)
{
    uint64_t sign = n.negative ? HALF_SIGN : 0;
    if (n.kind == INFINITE || n.kind == NOT_A_NUMBER)
        return sign | (n.kind == INFINITE ? HALF_INFINITY : HALF_NAN);
    if (n.digits == 0)
        return sign;
    int place = n.exponent + highest_bit(n.digits) - (int)fraction_bits(16);
    if (place < HALF_LAST_PLACE)
        place = HALF_LAST_PLACE;
    n = round_to_integer(rounding, finite_number(false, n.digits, n.exponent - place));
    /* The leading digit adds one to the exponent's field. */
    uint64_t bits = ((uint64_t)(place - HALF_LAST_PLACE) << fraction_bits(16)) + to_integer(n);
    uint64_t largest = rounding == IR_OP_FTRUNC ? HALF_INFINITY - 1 : HALF_INFINITY;
    return sign | (bits < largest ? bits : largest);
}

static uint64_t from_half(uint64_t half)
{
    number n = decode(half, 16);
    if (n.kind == DENORMAL)
        n = finite_number(n.negative, half % HALF_SIGN, HALF_LAST_PLACE);
    uint64_t result;
    return encode(n, 32, &result) ? result : 0x7fc00000 | half >> 15 << 31 | (half & 0x3ff) << 13;
}

static bool evaluate_float(const ir_inst *inst, unsigned bits, const uint64_t *operands,
                           uint64_t *result)
{
    ir_op op = (ir_op)inst->op;
    unsigned result_bits = type_bits((ir_type)inst->type);
    uint64_t sign = (uint64_t)1 << (bits - 1);
    unsigned format = bits == 64 ? 64 : 32;
    number x = decode(operands[0], format);
    number y = ir_operand_count(inst) > 1 ? decode(operands[1], format) : unknown;
    switch (op) {
    case IR_OP_FNEG: *result = operands[0] ^ sign; return true;
    case IR_OP_FABS: *result = operands[0] & ~sign; return true;
    case IR_OP_FIS_NAN: *result = x.kind == NOT_A_NUMBER; return true;
    case IR_OP_F_TO_U:
    case IR_OP_F_TO_S: *result = to_integer(x); return true;
    case IR_OP_FEQ:
    case IR_OP_FNE:
    case IR_OP_FLT:
    case IR_OP_FLE: return compare(op, format, operands, result);
    case IR_OP_FMIN:
    case IR_OP_FMAX: return choose(op, format, operands[0], operands[1], result);
    case IR_OP_FCLAMP:
        return choose(IR_OP_FMAX, format, operands[0], operands[1], result) &&
               choose(IR_OP_FMIN, format, *result, operands[2], result);
    case IR_OP_PACK_HALF:
        *result = to_half(x, IR_OP_FROUND_EVEN) | to_half(y, IR_OP_FROUND_EVEN) << 16;
        return true;
    case IR_OP_FTRUNC_HALF: *result = from_half(to_half(x, IR_OP_FTRUNC)); return true;

    case IR_OP_FADD: x = add(x, y); break;
    case IR_OP_FSUB: x = add(x, negated(y)); break;
    case IR_OP_FMUL: x = multiply(x, y); break;
    case IR_OP_FDIV: x = divide(x, y); break;
    case IR_OP_FMA: x = add(multiply(x, y), decode(operands[2], format)); break;
    case IR_OP_FFLOOR:
    case IR_OP_FCEIL:
    case IR_OP_FTRUNC:
    case IR_OP_FROUND_EVEN: x = round_to_integer(op, x); break;
    case IR_OP_FFRACT: x = add(x, negated(round_to_integer(IR_OP_FFLOOR, x))); break;
    case IR_OP_U_TO_F:
    case IR_OP_S_TO_F: x = from_integer(operands[0], op == IR_OP_S_TO_F); break;
    case IR_OP_UNPACK_HALF:
        *result = from_half(operands[0] >> (inst->imm ? 16 : 0) & 0xffff);
        return true;
    case IR_OP_F_TO_F: break;
    default: return false;
    }
    return encode(x, result_bits == 64 ? 64 : 32, result);
}

bool ir_evaluate(const ir_inst *inst, ir_type operand_type,
                 const uint64_t operands[IR_MAX_OPERANDS], uint64_t *result)
{
    unsigned bits = type_bits(operand_type);
    if (ir_has(inst, IR_READS_FLOAT | IR_GIVES_FLOAT))
        return evaluate_float(inst, bits, operands, result);
    *result = evaluate_integer((ir_op)inst->op, bits, operands) &
              low_mask(type_bits((ir_type)inst->type));
    return true;
}
