#include "recompiler/ir/neighbours.h"

#include "recompiler/ir/stage.h"

ir_ref ir_quad_lane(ir_builder *b)
{
    ir_ref x = ir_unary(b, IR_OP_F_TO_U, ir_read_port(b, IR_PORT_FRAG_COORD, 0));
    ir_ref y = ir_unary(b, IR_OP_F_TO_U, ir_read_port(b, IR_PORT_FRAG_COORD, 1));
    x = ir_binary_u32(b, IR_OP_AND, x, 1);
    return ir_or(b, x, ir_binary_u32(b, IR_OP_SHL, ir_binary_u32(b, IR_OP_AND, y, 1), 1));
}

/* Sixteen bits are exact as a float, and so is their difference from the neighbour's. */
static ir_ref neighbours_half(ir_builder *b, ir_ref half, uint32_t axis)
{
    ir_ref own = ir_unary(b, IR_OP_U_TO_F, half);
    ir_ref step = ir_with_imm(b, IR_OP_DERIVATIVE, IR_B32, own, axis);
    ir_ref back = ir_unary(b, IR_OP_FNEG, step);
    step = ir_select(b, ir_has_bit(b, ir_quad_lane(b), axis), back, step);
    return ir_unary(b, IR_OP_F_TO_U, ir_binary(b, IR_OP_FADD, own, step));
}

ir_ref ir_neighbours_value(ir_builder *b, ir_ref value, uint32_t axis)
{
    if (ir_is_const(b->fn, value))
        return value;
    if (ir_type_of(b, value) == IR_BOOL)
        return ir_has_bit(b, neighbours_half(b, ir_bit_as_word(b, value, 1), axis), 0);
    ir_ref low = neighbours_half(b, ir_binary_u32(b, IR_OP_AND, value, UINT16_MAX), axis);
    if (ir_at(b->fn, value)->max <= UINT16_MAX)
        return low;
    ir_ref high = neighbours_half(b, ir_binary_u32(b, IR_OP_SHR, value, 16), axis);
    return ir_or(b, low, ir_binary_u32(b, IR_OP_SHL, high, 16));
}
