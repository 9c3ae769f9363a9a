#include "tools/common/floats.h"

#include <string.h>

#define DOUBLE_FRACTION_BITS 52
#define DOUBLE_BIAS 1023
#define DOUBLE_INFINITY 0x7ff0000000000000ull

/* Only integer arithmetic is used, so the host's rounding mode changes nothing. */

static int bias_of(float_format format)
{
    return (1 << (format.exponent_bits - 1)) - 1;
}

static uint64_t infinity_of(float_format format)
{
    return ((1ull << format.exponent_bits) - 1) << format.fraction_bits;
}

/* The bits of the double that equals a positive value of a narrower format. */
static uint64_t widen(float_format format, uint64_t magnitude)
{
    int shift = DOUBLE_FRACTION_BITS - format.fraction_bits;
    if (magnitude == 0)
        return 0;
    if (magnitude >= infinity_of(format))
        return DOUBLE_INFINITY | (magnitude - infinity_of(format)) << shift;
    int rebias = DOUBLE_BIAS - bias_of(format);
    for (; magnitude >> format.fraction_bits == 0; magnitude <<= 1)
        rebias--;
    return (magnitude << shift) + ((uint64_t)rebias << DOUBLE_FRACTION_BITS);
}

double float_decode(float_format format, uint64_t bits)
{
    if (format.fraction_bits != DOUBLE_FRACTION_BITS) {
        int sign_at = format.exponent_bits + format.fraction_bits;
        bits = (bits >> sign_at) << 63 | widen(format, bits & ((1ull << sign_at) - 1));
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Rounds a finite, positive double. `away` says where a directed rounding goes. */
static uint64_t narrow(float_format format, uint64_t magnitude, bool nearest, bool away)
{
    int exponent = (int)(magnitude >> DOUBLE_FRACTION_BITS) - DOUBLE_BIAS + bias_of(format);
    uint64_t significand = magnitude & ((1ull << DOUBLE_FRACTION_BITS) - 1);
    if (magnitude >> DOUBLE_FRACTION_BITS)
        significand |= 1ull << DOUBLE_FRACTION_BITS;
    int shift = DOUBLE_FRACTION_BITS - format.fraction_bits;
    if (exponent < 1) {
        shift = shift + 1 - exponent < 63 ? shift + 1 - exponent : 63;
        exponent = 1;
    }
    uint64_t rest = significand & ((1ull << shift) - 1);
    uint64_t half = 1ull << (shift - 1);
    uint64_t bits = ((uint64_t)(exponent - 1) << format.fraction_bits) + (significand >> shift);
    if (nearest ? rest > half || (rest == half && (bits & 1)) : away && rest)
        bits++;
    if (bits < infinity_of(format))
        return bits;
    return nearest || away ? infinity_of(format) : infinity_of(format) - 1;
}

uint64_t float_encode(float_format format, double value, float_rounding rounding)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (format.fraction_bits == DOUBLE_FRACTION_BITS)
        return bits;
    bool negative = bits >> 63;
    uint64_t sign = (uint64_t)negative << (format.exponent_bits + format.fraction_bits);
    uint64_t magnitude = bits & INT64_MAX;
    if (magnitude < DOUBLE_INFINITY)
        return sign | narrow(format, magnitude, rounding == ROUND_NEAREST_EVEN,
                             rounding == (negative ? ROUND_DOWN : ROUND_UP));
    uint64_t payload =
        (magnitude - DOUBLE_INFINITY) >> (DOUBLE_FRACTION_BITS - format.fraction_bits);
    if (magnitude > DOUBLE_INFINITY && payload == 0)
        payload = 1ull << (format.fraction_bits - 1);
    return sign | infinity_of(format) | payload;
}

double float_largest(float_format format)
{
    return float_decode(format, infinity_of(format) - 1);
}

double float_smallest_normal(float_format format)
{
    return float_decode(format, 1ull << format.fraction_bits);
}
