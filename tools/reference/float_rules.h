/* Floating-point arithmetic under the MODE register.
 *
 * Values of every width are held as doubles. For halves and singles an inexact result is rounded
 * to odd, so that float_output can round it again in any direction as if it were exact. Arithmetic
 * on doubles is the host's, in the host's rounding mode. */
#ifndef GCNSPV_TOOLS_REFERENCE_FLOAT_RULES_H
#define GCNSPV_TOOLS_REFERENCE_FLOAT_RULES_H

#include "tools/common/floats.h"
#include "tools/reference/wave.h"

typedef struct float_rules {
    float_format format;
    float_rounding rounding;
    bool flush_inputs;
    bool flush_outputs;
    bool ieee;
    bool clamp_overflow;
} float_rules;

/* Whether the running instruction is one of gfx7's. What the PS4 Pro adds behaves as on gfx10. */
static inline bool is_gfx7_op(const wave *w)
{
    return is_gfx7(w) && op_info(w)->gfx7_encoding != GCN_ENC_INVALID;
}

float_rules rules_for(const wave *w, gcn_type type);

double float_input(const float_rules *rules, uint64_t bits);
uint64_t float_output(const float_rules *rules, double value);
/* The value that float_output would store. */
double float_round(const float_rules *rules, double value);

bool is_signalling(double value);
double quiet(double nan);
/* What an invalid operation gives. */
double default_nan(void);

double float_add(const float_rules *rules, double a, double b);
double float_fma(const float_rules *rules, double a, double b, double c);
double float_minimum(const float_rules *rules, double a, double b);
double float_maximum(const float_rules *rules, double a, double b);

/* Truncates and saturates. NaN gives 0. */
int64_t float_to_integer(double value, unsigned width, bool is_signed);
/* To UNORM or SNORM, rounding to the nearest even. NaN gives 0. */
int64_t float_to_normalized(double value, unsigned width, bool is_signed);

#endif
