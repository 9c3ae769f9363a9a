/* Binary floating-point formats of any width, as bits. */
#ifndef GCNSPV_TOOLS_COMMON_FLOATS_H
#define GCNSPV_TOOLS_COMMON_FLOATS_H

#include <stdbool.h>
#include <stdint.h>

/* The sign bit lies above the exponent. */
typedef struct float_format {
    int exponent_bits;
    int fraction_bits;
} float_format;

#define FLOAT16 ((float_format){5, 10})
#define FLOAT32 ((float_format){8, 23})
#define FLOAT64 ((float_format){11, 52})

/* In the order of the hardware's FP_ROUND field. */
typedef enum float_rounding {
    ROUND_NEAREST_EVEN,
    ROUND_UP,
    ROUND_DOWN,
    ROUND_TO_ZERO
} float_rounding;

/* Exact. A NaN keeps its payload, and a signalling one stays so. Higher bits are ignored. */
double float_decode(float_format format, uint64_t bits);

/* A NaN keeps the top of its payload. */
uint64_t float_encode(float_format format, double value, float_rounding rounding);

double float_largest(float_format format);
double float_smallest_normal(float_format format);

#endif
