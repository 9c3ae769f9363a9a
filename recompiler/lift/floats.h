/* Formulas on a b32 that holds an f32, or a b64 that holds an f64. Each constant takes its width
 * from the value beside it, and must be exact in that width. */
#ifndef GCNSPV_LIFT_FLOATS_H
#define GCNSPV_LIFT_FLOATS_H

#include "recompiler/ir/float_marks.h"
#include "recompiler/lift/integers.h"

#include <math.h>

/* Where the fields lie in the word that holds the sign. */
typedef struct float_layout {
    uint32_t exponent_shift;
    uint32_t exponent_bits;
    uint32_t bias;
} float_layout;

static inline float_layout float_layout_of(gcn_type type)
{
    if (type == GCN_TYPE_F64)
        return (float_layout){20, 11, 1023};
    return type == GCN_TYPE_F16 ? (float_layout){10, 5, 15} : (float_layout){23, 8, 127};
}

static inline bool float_is_double(const ir_builder *b, ir_ref x)
{
    return ir_type_of(b, x) == IR_B64;
}

static inline float_layout float_layout_like(const ir_builder *b, ir_ref x)
{
    return float_layout_of(float_is_double(b, x) ? GCN_TYPE_F64 : GCN_TYPE_F32);
}

ir_ref float_constant(ir_builder *b, ir_ref like, double value);

/* Whether x is an f32 constant other than NaN, and if so which. */
bool float_match(const ir_builder *b, ir_ref x, float *value);

/* The word that holds the sign and the exponent, and x with that word replaced. */
ir_ref float_top_word(ir_builder *b, ir_ref x);
ir_ref float_with_top_word(ir_builder *b, ir_ref x, ir_ref word);
ir_ref float_exponent_field(ir_builder *b, ir_ref x);

/* Gives `low` for NaN. */
ir_ref float_clamp(ir_builder *b, ir_ref x, double low, double high);

/* A zero of x's sign where x, an f32, is smaller than that. */
ir_ref float_flush_below(ir_builder *b, ir_ref x, double smallest);

ir_ref float_either_is_nan(ir_builder *b, ir_ref x, ir_ref y);

/* x * 2^exponent, rounded once, for any exponent. `type` is the one that x's value fits. */
ir_ref float_scale(ir_builder *b, gcn_type type, ir_ref x, ir_ref exponent);

/* frexp. Zero, infinity and NaN are their own mantissa, with an exponent of 0. */
ir_ref float_mantissa(ir_builder *b, ir_ref x, bool keeps_denormals);
ir_ref float_exponent(ir_builder *b, ir_ref x, bool keeps_denormals);

static inline ir_ref float_with(ir_builder *b, ir_op op, ir_ref x, double constant)
{
    return ir_binary(b, op, x, float_constant(b, x, constant));
}

static inline ir_ref float_marked(ir_builder *b, ir_op op, uint8_t marks, ir_ref x, ir_ref y)
{
    ir_inst inst = {
        .op = (uint8_t)op, .type = (uint8_t)ir_type_of(b, x), .flags = marks, .arg = {x, y}};
    return ir_build_in_place(b, &inst);
}

/* A product that gives its instruction a caveat. */
static inline ir_ref float_undocumented_product(ir_builder *b, ir_ref x, ir_ref y)
{
    return float_marked(b, IR_OP_FMUL, IR_FLOAT_UNDOCUMENTED, x, y);
}

static inline ir_ref float_is_above(ir_builder *b, ir_ref x, double constant)
{
    return ir_binary(b, IR_OP_FLT, float_constant(b, x, constant), x);
}

static inline ir_ref float_constant_if(ir_builder *b, ir_ref condition, double constant,
                                       ir_ref otherwise)
{
    return ir_select(b, condition, float_constant(b, otherwise, constant), otherwise);
}

static inline ir_ref float_abs(ir_builder *b, ir_ref x)
{
    return ir_unary(b, IR_OP_FABS, x);
}

static inline ir_ref float_negate(ir_builder *b, ir_ref x)
{
    return ir_unary(b, IR_OP_FNEG, x);
}

static inline ir_ref float_negate_if(ir_builder *b, ir_ref condition, ir_ref x)
{
    return ir_select(b, condition, float_negate(b, x), x);
}

static inline ir_ref float_is_nan(ir_builder *b, ir_ref x)
{
    return ir_unary(b, IR_OP_FIS_NAN, x);
}

#endif
