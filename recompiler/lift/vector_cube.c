/* From a direction to a cube map's face and coordinates. In a tie z wins, and then y. */
#include "recompiler/lift/vector_alu.h"

enum { X, Y, Z, AXES };

static ir_ref dominates(vector_op *v, unsigned axis, unsigned other)
{
    ir_ref length = float_abs(v->b, v->src[axis]);
    return ir_binary(v->b, IR_OP_FLE, float_abs(v->b, v->src[other]), length);
}

static ir_ref by_major_axis(vector_op *v, const ir_ref choices[AXES])
{
    ir_builder *b = v->b;
    ir_ref z_is_major = dominates(v, Z, X);
    z_is_major = ir_and(b, z_is_major, dominates(v, Z, Y));
    ir_ref otherwise = ir_select(b, dominates(v, Y, X), choices[Y], choices[X]);
    return ir_select(b, z_is_major, choices[Z], otherwise);
}

static ir_ref points_backwards(vector_op *v, unsigned axis)
{
    return ir_binary(v->b, IR_OP_FLT, v->src[axis], IR_ZERO);
}

ir_ref vector_cube(vector_op *v)
{
    ir_builder *b = v->b;
    const ir_ref *src = v->src;
    ir_ref choices[AXES];
    switch (v->inst->op) {
    case GCN_OP_V_CUBEID_F32:
        for (unsigned axis = X; axis < AXES; axis++) {
            ir_ref face = float_constant(b, src[X], 2 * axis);
            choices[axis] = float_constant_if(b, points_backwards(v, axis), 2 * axis + 1, face);
        }
        return by_major_axis(v, choices);
    case GCN_OP_V_CUBESC_F32:
        choices[X] = float_negate_if(b, ir_not(b, points_backwards(v, X)), src[Z]);
        choices[Y] = src[X];
        choices[Z] = float_negate_if(b, points_backwards(v, Z), src[X]);
        return by_major_axis(v, choices);
    case GCN_OP_V_CUBETC_F32:
        choices[X] = choices[Z] = float_negate(b, src[Y]);
        choices[Y] = float_negate_if(b, points_backwards(v, Y), src[Z]);
        return by_major_axis(v, choices);
    default: return float_with(b, IR_OP_FMUL, by_major_axis(v, src), 2);
    }
}
