/* IEEE 754 arithmetic out of 32-bit integer operations: for the rounding modes that Vulkan lacks,
 * and for hosts without doubles. A b32 is an f32 and a b64 an f64, unless a format says otherwise.
 * Every NaN result is the positive quiet one. */
#ifndef GCNSPV_IR_SOFT_FLOAT_H
#define GCNSPV_IR_SOFT_FLOAT_H

#include "recompiler/ir/wide_integer.h"

/* As the guest's MODE register numbers them. */
enum { SOFT_ROUND_NEAREST, SOFT_ROUND_UP, SOFT_ROUND_DOWN, SOFT_ROUND_TO_ZERO };

typedef enum soft_format { SOFT_HALF, SOFT_SINGLE, SOFT_DOUBLE } soft_format;

typedef struct soft_unit {
    ir_builder *b;
    ir_ref rounding; /* a b32 */
    bool flushes_inputs;
    bool flushes_outputs;
} soft_unit;

/* Its magnitude is 2^exponent times the digits, read with the point after their top bit. */
typedef struct soft_number {
    ir_ref is_negative;
    ir_ref is_infinite;
    ir_ref is_nan; /* overrides is_infinite, which overrides the digits */
    ir_ref exponent;
    wide_integer digits;
} soft_number;

static inline soft_format soft_format_of(const ir_builder *b, ir_ref x)
{
    return ir_type_of(b, x) == IR_B64 ? SOFT_DOUBLE : SOFT_SINGLE;
}

soft_number soft_unpack(const soft_unit *u, ir_ref x);
soft_number soft_of_integer(ir_builder *b, ir_ref x, bool is_signed);

/* Makes the top digit 1, unless all are 0. */
soft_number soft_normalize(ir_builder *b, soft_number x);

/* Exact, or as good as exact for soft_round. */
soft_number soft_sum(const soft_unit *u, soft_number x, soft_number y);
soft_number soft_product(ir_builder *b, soft_number x, soft_number y);

/* A half comes in the low bits of a b32. */
ir_ref soft_round(const soft_unit *u, soft_number x, soft_format to);

/* FADD, FSUB, FMUL, FMA, U_TO_F, S_TO_F or F_TO_F, with a result of that type. */
ir_ref soft_operation(const soft_unit *u, ir_op op, ir_type type, const ir_ref *operands);

/* soft_double.c: any float operation that reads or gives an f64. */
ir_ref soft_double_operation(const soft_unit *u, const ir_inst *inst);

#endif
