/* What the files behind lift_vector_alu share.
 *
 * Sources are widened before an operation, and its result is narrowed afterwards: an f16 is held
 * as an f32, and a 16-bit integer as a 32-bit one. So one formula serves every width, and each
 * half of a packed instruction too. */
#ifndef GCNSPV_LIFT_VECTOR_ALU_H
#define GCNSPV_LIFT_VECTOR_ALU_H

#include "recompiler/lift/floats.h"
#include "recompiler/lift/wave_state.h"

typedef struct vector_op {
    lifter *l;
    ir_builder *b;
    const gcn_inst *inst;
    const gcn_op_info *info;
    ir_ref src[3];  /* with their modifiers applied. A 64-bit integer has its low word here */
    ir_ref high[3]; /* of 64-bit integers */
    ir_ref moved;   /* the first source's bits, as DPP or v_movrel fetched them */
    ir_ref enabled; /* false in the lanes that DPP keeps from writing */
    lift_def carry; /* what the operation leaves for sdst, perhaps deferred */
    ir_ref indexed; /* v_movrel: the destination's value, which is then written here instead */
} vector_op;

static inline bool vector_bit(uint8_t modifier, unsigned source)
{
    return modifier >> source & 1;
}

/* What the PS4 Pro adds to gfx7 behaves as on gfx10. */
static inline bool vector_is_gfx7(const vector_op *v)
{
    return v->l->shader->isa == GCNSPV_ISA_GFX7 && v->info->gfx7_encoding != GCN_ENC_INVALID;
}

static inline ir_ref vector_is_ieee(vector_op *v)
{
    return lift_mode_bit(v->l, MODE_IEEE, v->l->shader->ieee_mode);
}

/* gfx7 clamps floats only. */
static inline bool vector_saturates(const vector_op *v)
{
    return v->inst->clamp && !vector_is_gfx7(v);
}

/* Whether a source of this type may be denormal once it is widened. */
static inline bool vector_keeps_denormals(const vector_op *v, gcn_type type)
{
    return type != GCN_TYPE_F16 && v->l->shader->keeps_input_denormals[type == GCN_TYPE_F64];
}

static inline word_pair vector_pair(const vector_op *v, unsigned source)
{
    return (word_pair){v->src[source], v->high[source]};
}

/* vector_sources.c */

void vector_read_sources(vector_op *v);

/* A 16-bit source of that type, from the low or high half, without abs and neg. */
ir_ref vector_read_half(vector_op *v, unsigned source, gcn_type type, bool high);

/* A float source's bits after abs and neg. An f16 or an f32 is in the high word. */
word_pair vector_read_float_bits(vector_op *v, unsigned source);

ir_ref vector_modify_float(vector_op *v, unsigned source, ir_ref x);

/* vector_results.c */

/* Applies omod and clamp, and flushes an f16 if the mode says so. */
ir_ref vector_finish_float(vector_op *v, gcn_type type, ir_ref x);

/* The f32 that holds x rounded to an f16. */
ir_ref vector_round_to_half(vector_op *v, ir_ref x);

/* Writes the result as the instruction's type and modifiers ask, and then the carry. */
void vector_write_result(vector_op *v, ir_ref result);
void vector_write_half(vector_op *v, ir_ref bits, bool high);
void vector_write_bits(vector_op *v, ir_ref bits);

/* A lane that is off gets 0. */
void vector_write_mask(vector_op *v, lift_def bit);

/* Operations on v->src. Each refuses an instruction that it doesn't know. */

ir_ref vector_integer(vector_op *v);
ir_ref vector_bits(vector_op *v);
ir_ref vector_float(vector_op *v);
ir_ref vector_convert(vector_op *v);
ir_ref vector_division_step(vector_op *v);
ir_ref vector_two_over_pi(vector_op *v);
ir_ref vector_cube(vector_op *v);
ir_ref vector_count_lanes_below(vector_op *v, bool upper_lanes);

/* vector_integer.c: sums that saturate if the instruction clamps. */
ir_ref vector_add(vector_op *v, ir_ref x, ir_ref y);
ir_ref vector_narrow(vector_op *v, word_pair sum);

/* vector_bits.c: the sum of the differences of fields. A masked one skips y's zero fields. */
ir_ref vector_differences(ir_builder *b, ir_ref x, ir_ref y, uint32_t field_bits, bool masked);

/* vector_compare.c: the bit that a compare gives, before EXEC. */
ir_ref vector_compare_values(ir_builder *b, const gcn_op_info *info, ir_ref x, ir_ref y);

/* Whole instructions. */

void vector_compare(vector_op *v);
void vector_packed(vector_op *v);
void vector_wide(vector_op *v);
void vector_lane_move(vector_op *v);

/* v_mov_b32 with the running instruction's modifiers, between values that are no registers: the
 * source in every lane, and the destination's old value. Returns its new one. */
ir_ref vector_modified_move(lifter *l, ir_ref source, ir_ref old);

/* vector_rounding.c: operations that follow the rounding mode. */

ir_ref vector_round_by_mode(vector_op *v, ir_op op, ir_type type, const ir_ref operands[3]);
ir_ref vector_scale(vector_op *v, ir_ref x, ir_ref exponent);

/* Rounds an f32 to an f16's digits, unless the mode is nearest even, which PACK_HALF will do. */
ir_ref vector_direct_half(vector_op *v, ir_ref x);

/* FADD, FSUB or FMUL. */
static inline ir_ref vector_rounded(vector_op *v, ir_op op, ir_ref x, ir_ref y)
{
    if (!v->l->rounds_in_software)
        return ir_guest_float(v->b, op, x, y);
    return vector_round_by_mode(v, op, ir_type_of(v->b, x), (ir_ref[]){x, y, IR_NONE});
}

static inline ir_ref vector_fma(vector_op *v, ir_ref x, ir_ref y, ir_ref z)
{
    if (!v->l->rounds_in_software)
        return ir_ternary(v->b, IR_OP_FMA, x, y, z);
    return vector_round_by_mode(v, IR_OP_FMA, ir_type_of(v->b, x), (ir_ref[]){x, y, z});
}

/* vector_lanes.c: sets v->moved and v->enabled. */
void vector_fetch_dpp(vector_op *v);

#endif
