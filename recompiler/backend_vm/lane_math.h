/* The helpers of integer_ops.def and float_ops.def. Most have no branch, so that a loop over lanes
 * vectorizes. */
#ifndef GCNSPV_BACKEND_VM_LANE_MATH_H
#define GCNSPV_BACKEND_VM_LANE_MATH_H

#include <math.h>
#include <string.h>

#include "portable/compiler.h"
#include "portable/fused.h"
#include "recompiler/descriptors/descriptor.h"

#define SIGN_32 0x80000000u
#define EXPONENT_32 0x7f800000u
#define SIGN_64 0x8000000000000000u
#define EXPONENT_64 0x7ff0000000000000u

static ALWAYS_INLINED uint32_t mask_if(bool condition)
{
    return condition ? UINT32_MAX : 0;
}

static ALWAYS_INLINED uint32_t blend(uint32_t mask, uint32_t if_set, uint32_t if_clear)
{
    return (if_set & mask) | (if_clear & ~mask);
}

static ALWAYS_INLINED uint32_t shift_signed(uint32_t x, uint32_t count)
{
    return (uint32_t)((int32_t)x >> count % 32);
}

static ALWAYS_INLINED uint32_t field_mask(uint32_t count)
{
    return ~(UINT32_MAX << count % 32) | mask_if(count >= 32);
}

static ALWAYS_INLINED uint32_t extend_field(uint32_t x, uint32_t count)
{
    uint32_t mask = field_mask(count);
    uint32_t sign = mask ^ mask >> 1;
    return ((x & mask) ^ sign) - sign;
}

static ALWAYS_INLINED uint32_t count_ones(uint32_t x)
{
    x -= x >> 1 & 0x55555555u;
    x = (x & 0x33333333u) + (x >> 2 & 0x33333333u);
    x = (x + (x >> 4)) & 0x0f0f0f0fu;
    x += x >> 8;
    return (x + (x >> 16)) & 0x3f;
}

static ALWAYS_INLINED uint32_t reverse_word(uint32_t x)
{
    x = blend(0x55555555u, x >> 1, x << 1);
    x = blend(0x33333333u, x >> 2, x << 2);
    x = blend(0x0f0f0f0fu, x >> 4, x << 4);
    x = blend(0x00ff00ffu, x >> 8, x << 8);
    return x >> 16 | x << 16;
}

static ALWAYS_INLINED uint32_t highest_one(uint32_t x)
{
    x |= x >> 1;
    x |= x >> 2;
    x |= x >> 4;
    x |= x >> 8;
    return count_ones(x | x >> 16) - 1;
}

static ALWAYS_INLINED uint32_t scalar_room(uint32_t second_word, uint32_t records, uint64_t offset)
{
    uint64_t end = scalar_extent(second_word >> V_STRIDE & field_mask(V_STRIDE_BITS), records);
    uint64_t words = offset < end ? (end - offset + 3) / 4 : 0;
    return words < 4 ? (uint32_t)words : 4;
}

/* ---- Singles ---- */

static ALWAYS_INLINED float f32(uint32_t bits)
{
    union {
        uint32_t bits;
        float value;
    } same = {bits};
    return same.value;
}

static ALWAYS_INLINED uint32_t bits32(float value)
{
    union {
        float value;
        uint32_t bits;
    } same = {value};
    return same.bits;
}

/* The host's own modes differ in when a result counts as tiny, and have one bit for all widths. */
static ALWAYS_INLINED uint32_t flushed(uint32_t x, uint32_t flush)
{
    return x & ~(mask_if(!(x & EXPONENT_32)) & (flush >> 1));
}

static ALWAYS_INLINED uint32_t rounded(float value, uint32_t flush)
{
    return flushed(bits32(value), flush);
}

static ALWAYS_INLINED float product(uint32_t a, uint32_t b, uint32_t flush)
{
    return f32(rounded(f32(a) * f32(b), flush));
}

static ALWAYS_INLINED uint32_t nan_mask(uint32_t x)
{
    return mask_if((int32_t)(x & ~SIGN_32) > (int32_t)EXPONENT_32);
}

/* Of two equal numbers, only zeros can differ in their bits, and -0 counts as the smaller. */
static ALWAYS_INLINED uint32_t smaller_float(uint32_t a, uint32_t b)
{
    uint32_t chosen = blend(mask_if(f32(b) < f32(a)) | nan_mask(a), b, a);
    return chosen | (b & mask_if(f32(a) == f32(b)));
}

static ALWAYS_INLINED uint32_t larger_float(uint32_t a, uint32_t b)
{
    uint32_t chosen = blend(mask_if(f32(a) < f32(b)) | nan_mask(a), b, a);
    return chosen & (b | ~mask_if(f32(a) == f32(b)));
}

/* Where a compiler makes these of a subtraction, rounding downwards gives a zero the wrong sign. */
static ALWAYS_INLINED float whole_below(float x)
{
    return copysignf(floorf(x), x);
}

static ALWAYS_INLINED float whole_above(float x)
{
    return copysignf(ceilf(x), x);
}

/* Each step is exact, so the rounding mode doesn't matter. */
static ALWAYS_INLINED float nearest_even(float x)
{
    float whole = truncf(fabsf(x));
    float rest = fabsf(x) - whole;
    uint32_t is_odd = mask_if(truncf(whole * 0.5f) * 2 != whole);
    uint32_t goes_up = mask_if(rest > 0.5f) | (mask_if(rest == 0.5f) & is_odd);
    return copysignf(whole + f32(goes_up & bits32(1)), x);
}

/* The IR leaves open what is out of range, and C does not allow it. */
static ALWAYS_INLINED uint32_t to_signed(float x)
{
    uint32_t fits = mask_if(fabsf(x) < 0x1p31f);
    return (uint32_t)(int32_t)f32(blend(fits, bits32(x), bits32(-0x1p31f)));
}

static ALWAYS_INLINED uint32_t to_unsigned(float x)
{
    uint32_t is_large = mask_if(x >= 0x1p31f);
    return to_signed(x - f32(is_large & bits32(0x1p31f))) ^ (is_large & SIGN_32);
}

enum { HALF_TO_SINGLE_BIAS = (127 - 15) << 23 };

/* Of the low 16 bits. */
static ALWAYS_INLINED uint32_t from_half(uint32_t half)
{
    int32_t magnitude = (int32_t)(half & 0x7fff);
    uint32_t normal = ((uint32_t)magnitude << 13) + HALF_TO_SINGLE_BIAS;
    uint32_t denormal = bits32((float)magnitude * 0x1p-24f);
    uint32_t special =
        (mask_if(magnitude >= 0x7c00) & EXPONENT_32) | (mask_if(magnitude > 0x7c00) & 0x400000);
    return blend(mask_if(magnitude < 0x400), denormal, normal | special) | (half << 16 & SIGN_32);
}

/* To nearest even. */
static ALWAYS_INLINED uint32_t to_half(uint32_t x)
{
    uint32_t magnitude = x & ~SIGN_32;
    uint32_t exponent = magnitude >> 23;
    uint32_t is_normal = mask_if(exponent > 112);
    uint32_t digits =
        blend(is_normal, magnitude - HALF_TO_SINGLE_BIAS, (magnitude & 0x7fffff) | 0x800000);
    uint32_t shift = blend(is_normal, 13, 126 - (exponent < 96 ? 96 : exponent));
    uint32_t half = (digits + ~(UINT32_MAX << (shift - 1)) + (digits >> shift & 1)) >> shift;
    return (half < 0x7c00 ? half : 0x7c00) | (nan_mask(x) & 0x200) | (x >> 16 & 0x8000);
}

static ALWAYS_INLINED uint32_t to_truncated_half(uint32_t x)
{
    uint32_t half = to_half(x);
    return half - (uint32_t)((from_half(half & 0x7fff) > (x & ~SIGN_32)) & ~nan_mask(x));
}

/* ---- Doubles ---- */

static ALWAYS_INLINED double f64(uint64_t bits)
{
    union {
        uint64_t bits;
        double value;
    } same = {bits};
    return same.value;
}

static ALWAYS_INLINED uint64_t bits64(double value)
{
    union {
        double value;
        uint64_t bits;
    } same = {value};
    return same.bits;
}

static ALWAYS_INLINED uint64_t flushed_64(uint64_t x, uint32_t flush)
{
    return flush && !(x & EXPONENT_64) ? x & SIGN_64 : x;
}

static ALWAYS_INLINED uint64_t rounded_64(double value, uint32_t flush)
{
    return flushed_64(bits64(value), flush);
}

static ALWAYS_INLINED bool is_nan_64(uint64_t x)
{
    return (x & ~SIGN_64) > EXPONENT_64;
}

static ALWAYS_INLINED uint64_t smaller_double(uint64_t x, uint64_t y)
{
    return f64(x) == f64(y) ? x | y : f64(y) < f64(x) || is_nan_64(x) ? y : x;
}

static ALWAYS_INLINED uint64_t larger_double(uint64_t x, uint64_t y)
{
    return f64(x) == f64(y) ? x & y : f64(x) < f64(y) || is_nan_64(x) ? y : x;
}

static ALWAYS_INLINED double whole_below_64(double x)
{
    return copysign(floor(x), x);
}

static ALWAYS_INLINED double whole_above_64(double x)
{
    return copysign(ceil(x), x);
}

static ALWAYS_INLINED double nearest_even_64(double x)
{
    double whole = trunc(fabs(x));
    double rest = fabs(x) - whole;
    bool goes_up = rest > 0.5 || (rest == 0.5 && trunc(whole * 0.5) * 2 != whole);
    return copysign(goes_up ? whole + 1 : whole, x);
}

/* NaN gives `low`. */
static ALWAYS_INLINED double clamp_double(double x, double low, double high)
{
    return x > high ? high : x > low ? x : low;
}

#endif
