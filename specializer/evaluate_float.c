/* Operations on constant floats, where nothing is rounded.
 *
 * Vulkan lets a driver choose how to round, and whether to flush denormals. A result that needs
 * neither is the same everywhere, and also in every floating-point mode of the calling thread. */
#include <math.h>
#include <string.h>

#include "portable/fused.h"
#include "specializer/fold.h"

enum { DOUBLE_FRACTION = 52, DOUBLE_BIAS = 1023 };

static uint32_t fraction_bits(uint32_t width)
{
    return width == 16 ? 10 : width == 32 ? 23 : DOUBLE_FRACTION;
}

static uint64_t bias_of(uint32_t width)
{
    return width == 16 ? 15 : width == 32 ? 127 : DOUBLE_BIAS;
}

/* False for a denormal. */
static bool decode(uint64_t bits, uint32_t width, double *value)
{
    uint32_t shift = fraction_bits(width);
    uint64_t top = 2 * bias_of(width) + 1;
    uint64_t exponent = bits >> shift & top;
    uint64_t fraction = bits & (((uint64_t)1 << shift) - 1);
    uint64_t wide = bits >> (width - 1) << 63 | fraction << (DOUBLE_FRACTION - shift);
    if (exponent)
        wide |= (exponent == top ? 2 * DOUBLE_BIAS + 1 : exponent + DOUBLE_BIAS - bias_of(width))
                << DOUBLE_FRACTION;
    memcpy(value, &wide, sizeof wide);
    return exponent || !fraction;
}

bool sp_encode_float(double value, uint32_t width, uint64_t *bits)
{
    uint64_t wide;
    memcpy(&wide, &value, sizeof wide);
    *bits = wide >> 63 << (width - 1);
    if (!(wide << 1))
        return true;
    uint32_t dropped = DOUBLE_FRACTION - fraction_bits(width);
    uint64_t fraction = wide & (((uint64_t)1 << DOUBLE_FRACTION) - 1);
    uint64_t exponent = (wide << 1 >> (DOUBLE_FRACTION + 1)) + bias_of(width) - DOUBLE_BIAS;
    *bits |= exponent << fraction_bits(width) | fraction >> dropped;
    return exponent - 1 < 2 * bias_of(width) && fraction >> dropped << dropped == fraction;
}

static bool test(uint32_t op, double a, double b)
{
    if (op == SpvOpIsNan || op == SpvOpIsInf)
        return op == SpvOpIsNan ? isnan(a) : isinf(a);
    /* The opcodes come in pairs, the ordered one first. */
    uint32_t is_unordered = (op - SpvOpFOrdEqual) & 1;
    if (isnan(a) || isnan(b))
        return is_unordered;
    switch (op - is_unordered) {
    case SpvOpFOrdEqual: return a == b;
    case SpvOpFOrdNotEqual: return a != b;
    case SpvOpFOrdLessThan: return a < b;
    case SpvOpFOrdGreaterThan: return a > b;
    case SpvOpFOrdLessThanEqual: return a <= b;
    default: return a >= b;
    }
}

/* The error of a product of such numbers can't underflow, so fma finds it. */
static bool is_moderate(double value)
{
    return value == 0 || (fabs(value) > 0x1p-300 && fabs(value) < 0x1p300);
}

static bool add(double a, double b, double *sum)
{
    *sum = a + b;
    if (*sum == 0)
        *sum = signbit(a) && signbit(b) ? -0.0 : 0.0;
    return *sum - a == b && *sum - b == a;
}

/* Which of 0 and -0 is the smaller is up to the driver. */
static bool are_distinct_zeros(double a, double b)
{
    return a == b && !signbit(a) != !signbit(b);
}

static bool compute(uint32_t op, const double v[3], double *result)
{
    double a = v[0];
    double b = v[1];
    switch (op) {
    case SpvOpFNegate: *result = -a; return true;
    case SpvOpFAdd: return add(a, b, result);
    case SpvOpFSub: return add(a, -b, result);
    case SpvOpVectorTimesScalar:
    case SpvOpFMul: *result = a * b; return fused_64(a, b, -*result) == 0;
    case SpvOpFDiv:
        if (b == 0)
            return false;
        *result = a / b;
        return fused_64(*result, b, -a) == 0;
    case SpvOpFConvert: *result = a; return true;
    case SpvOpQuantizeToF16: *result = a; return sp_encode_float(a, 16, &(uint64_t){0});
    case SP_GLSL(FAbs): *result = fabs(a); return true;
    case SP_GLSL(Floor): *result = floor(a); return true;
    case SP_GLSL(Ceil): *result = ceil(a); return true;
    case SP_GLSL(Trunc): *result = trunc(a); return true;
    case SP_GLSL(FMin): *result = b < a ? b : a; return !are_distinct_zeros(a, b);
    case SP_GLSL(FMax): *result = a < b ? b : a; return !are_distinct_zeros(a, b);
    case SP_GLSL(FClamp):
        *result = a < b ? b : a > v[2] ? v[2] : a;
        return b <= v[2] && !are_distinct_zeros(a, b) && !are_distinct_zeros(a, v[2]) &&
               !are_distinct_zeros(b, v[2]);
    default: return false;
    }
}

static bool from_integer(const sp_node *node, uint64_t bits, uint64_t *result)
{
    int64_t value = sp_signed(bits, node->in[0]->type->width);
    bool is_negative = node->op == SpvOpConvertSToF && value < 0;
    uint64_t magnitude = is_negative ? 0 - (uint64_t)value : bits;
    if (magnitude >> (DOUBLE_FRACTION + 1))
        return false;
    double exact = magnitude ? (double)(int64_t)magnitude : 0.0;
    return sp_encode_float(is_negative ? -exact : exact, node->type->width, result);
}

static bool to_integer(const sp_node *node, double value, uint64_t *result)
{
    double half = (double)((uint64_t)1 << (node->type->width - 1));
    value = trunc(value);
    if (node->op == SpvOpConvertFToU ? value < 0 || value >= 2 * half
                                     : value < -half || value >= half)
        return false;
    *result = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    return true;
}

bool sp_evaluate_float(const sp_node *node, const uint64_t operands[4], uint64_t *result)
{
    if (node->op == SpvOpConvertSToF || node->op == SpvOpConvertUToF)
        return from_integer(node, operands[0], result);
    double v[4] = {0};
    bool is_test = node->rule == SP_RULE_FLOAT_TEST;
    for (uint32_t i = 0; i < node->count; i++)
        if (!decode(operands[i], node->in[0]->type->width, &v[i]) ||
            (!is_test && !is_moderate(v[i])))
            return false;
    if (is_test) {
        *result = test(node->op, v[0], v[1]);
        return true;
    }
    if (node->type->scalar == SP_INT)
        return to_integer(node, v[0], result);
    double value;
    return compute(node->op, v, &value) && sp_encode_float(value, node->type->width, result);
}
