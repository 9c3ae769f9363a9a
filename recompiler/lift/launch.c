/* The registers that the hardware loads before a compute wave starts. */
#include "recompiler/lift/lifter.h"

/* The SGPR of TG_SIZE_EN: the group's wave count, this wave's index, and whether it is the first.
 */
static ir_ref group_info(lifter *l)
{
    ir_builder *b = l->b;
    ir_ref wave = ir_read_input(b, IR_INPUT_WAVE, l->shader->group_waves - 1);
    ir_ref info = ir_binary_u32(b, IR_OP_SHL, wave, 6);
    if (l->shader->isa != GCNSPV_ISA_GFX7)
        info = ir_or(b, info, ir_binary_u32(b, IR_OP_SHL, wave, 20));
    ir_ref is_first = ir_binary(b, IR_OP_IEQ, wave, IR_ZERO);
    info = ir_or(b, info, ir_select(b, is_first, ir_u32(b, 1u << 31), IR_ZERO));
    return ir_binary_u32(b, IR_OP_OR, info, l->shader->group_waves);
}

ir_ref lift_launched(lifter *l)
{
    bool waves_are_full = l->shader->group_threads % l->shader->wave_size == 0;
    return waves_are_full ? IR_TRUE : ir_read_input(l->b, IR_INPUT_LAUNCHED, 1);
}

void lift_launch(lifter *l)
{
    ir_builder *b = l->b;
    const shader_info *shader = l->shader;
    lift_write_mask(l, GCN_EXEC_LO, lift_launched(l));
    if (shader->wave_size == 32)
        lift_write(l, GCN_EXEC_HI, IR_ZERO);
    lift_set_variable(l, LIFT_VARIABLE_CLOCK, IR_ZERO);

    gcn_operand sgpr = GCN_SGPR0;
    for (uint32_t i = 0; i < shader->user_sgprs; i++)
        lift_write(l, sgpr++, ir_read_input(b, IR_INPUT_USER_SGPR + i, UINT32_MAX));
    for (uint32_t axis = 0; axis < 3; axis++)
        if (shader->loads_group_id[axis])
            lift_write(l, sgpr++, ir_read_input(b, IR_INPUT_GROUP_ID + axis, UINT32_MAX));
    if (shader->loads_group_info)
        lift_write(l, sgpr++, group_info(l));
    /* Scratch becomes private memory, so every wave may start at the ring's start. */
    if (shader->loads_scratch_offset)
        lift_write(l, sgpr, IR_ZERO);

    for (uint32_t axis = 0; axis < shader->local_id_count; axis++) {
        ir_ref id = ir_read_input(b, IR_INPUT_LOCAL_ID + axis, shader->group_size[axis] - 1);
        gcn_operand vgpr = (gcn_operand)(GCN_VGPR0 + axis);
        /* An indexed VGPR is memory, which a lane that was never launched must not write. */
        if (vgpr >= l->first_indexed_vgpr)
            lift_write(l, vgpr, id);
        else
            lift_write_all_lanes(l, vgpr, id);
    }
}
