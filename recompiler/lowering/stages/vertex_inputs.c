/* A vertex shader's ids and attributes. */
#include "recompiler/lowering/stages/stages.h"

/* Vulkan's indices include the bases. A shader that is given a base adds it itself. */
static ir_ref read_id(lowering *l, bool of_instance)
{
    ir_ref index =
        ir_read_port(l->b, of_instance ? IR_PORT_INSTANCE_INDEX : IR_PORT_VERTEX_INDEX, 0);
    if (!l->shader->draw_sgprs[of_instance])
        return index;
    return ir_sub(l->b, index,
                  ir_read_port(l->b, of_instance ? IR_PORT_BASE_INSTANCE : IR_PORT_BASE_VERTEX, 0));
}

/* A rate of 0 never steps. */
static ir_ref read_stepped_instance(lowering *l, uint32_t which)
{
    ir_builder *b = l->b;
    ir_ref rate = read_register(l, GCNSPV_REG_VGT_INSTANCE_STEP_RATE_0 + which);
    ir_ref is_zero = ir_binary(b, IR_OP_IEQ, rate, IR_ZERO);
    rate = ir_select(b, is_zero, ir_u32(b, UINT32_MAX), rate);
    return ir_binary(b, IR_OP_UDIV, read_id(l, true), rate);
}

ir_ref lower_vertex_input(lowering *l, const ir_inst *inst)
{
    uint32_t input = inst->imm;
    if (input >= IR_STAGE_ATTRIBUTE) {
        uint32_t location = (input - IR_STAGE_ATTRIBUTE) / 4;
        gcnspv_varying attribute = {
            .kind = GCNSPV_VARYING_ATTRIBUTE, .location = location, .index = location};
        return ir_read_port(l->b, find_input(l, attribute), input % 4);
    }
    if (input >= IR_STAGE_BASE_VERTEX)
        return ir_read_port(l->b, IR_PORT_BASE_VERTEX + input - IR_STAGE_BASE_VERTEX, 0);
    if (input >= IR_STAGE_STEPPED_INSTANCE)
        return read_stepped_instance(l, input - IR_STAGE_STEPPED_INSTANCE);
    return read_id(l, input == IR_STAGE_INSTANCE_ID);
}
