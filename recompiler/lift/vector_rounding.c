/* Rounding other than to nearest even. Vulkan has no modes but that and, on some hosts, towards
 * zero, and can't change one as a shader runs. So the host always rounds to nearest even, which the
 * other formulas rely on, and these operations are done in integers. */
#include "recompiler/ir/soft_float.h"
#include "recompiler/lift/vector_alu.h"

static soft_unit unit_for(vector_op *v, gcn_type type)
{
    const shader_info *shader = v->l->shader;
    bool is_half = type == GCN_TYPE_F16 || type == GCN_TYPE_PK_F16;
    unsigned mode = is_half ? !vector_is_gfx7(v) : type == GCN_TYPE_F64;
    unsigned source_mode = v->info->src[0] == GCN_TYPE_F64;
    /* A half's intermediate f32 keeps its denormals, which may yet round up. */
    return (soft_unit){v->b, lift_mode_field(v->l, MODE_ROUNDING + 2 * mode, 2),
                       (!is_half || v->info->src[0] == GCN_TYPE_F32) &&
                           !shader->keeps_input_denormals[source_mode],
                       !is_half && !shader->keeps_output_denormals[mode]};
}

static ir_ref unless_nearest(const soft_unit *u, ir_ref nearest, ir_ref directed)
{
    return ir_select(u->b, int_is_zero(u->b, u->rounding), nearest, directed);
}

/* Rounding twice in one direction is rounding once, so a half's f32 takes the half's direction. */
ir_ref vector_round_by_mode(vector_op *v, ir_op op, ir_type type, const ir_ref operands[3])
{
    soft_unit u = unit_for(v, v->info->flags & GCN_MIX ? GCN_TYPE_F32 : (gcn_type)v->info->dst);
    ir_ref nearest = ir_typed(v->b, op, type, operands[0], operands[1], operands[2]);
    return u.rounding == IR_ZERO
               ? nearest
               : unless_nearest(&u, nearest, soft_operation(&u, op, type, operands));
}

ir_ref vector_scale(vector_op *v, ir_ref x, ir_ref exponent)
{
    enum { BEYOND_ANY_RANGE = 4096 };
    ir_builder *b = v->b;
    ir_ref nearest = float_scale(b, (gcn_type)v->info->dst, x, exponent);
    if (!v->l->rounds_in_software)
        return nearest;
    soft_unit u = unit_for(v, (gcn_type)v->info->dst);
    soft_number n = soft_unpack(&u, x);
    n.exponent = ir_add(b, n.exponent, int_clamp(b, exponent, -BEYOND_ANY_RANGE, BEYOND_ANY_RANGE));
    return unless_nearest(&u, nearest, soft_round(&u, n, soft_format_of(b, x)));
}

ir_ref vector_direct_half(vector_op *v, ir_ref x)
{
    soft_unit u = unit_for(v, GCN_TYPE_F16);
    if (u.rounding == IR_ZERO)
        return x;
    ir_ref bits = soft_round(&u, soft_unpack(&u, x), SOFT_HALF);
    return unless_nearest(&u, x, ir_with_imm(v->b, IR_OP_UNPACK_HALF, IR_B32, bits, 0));
}
