/* The registers that the hardware loads before a wave starts. */
#include "recompiler/lift/stages.h"
#include "recompiler/support/bits.h"

enum { ASSUMED_ATTRIBUTES = 32, FIRST_ATTRIBUTE_VGPR = 4 };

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
    info = ir_or(b, info, ir_bit_as_word(b, is_first, 1u << 31));
    return ir_binary_u32(b, IR_OP_OR, info, l->shader->group_waves);
}

ir_ref lift_launched(lifter *l)
{
    if (l->is_live)
        return IR_TRUE;
    if (l->shader->stage == GCNSPV_STAGE_PIXEL)
        return ir_read_input(l->b, IR_INPUT_LIVE, 1);
    bool waves_are_full =
        l->shader->group_threads % l->shader->wave_size == 0 && !l->known->has_absent_lanes;
    return waves_are_full ? IR_TRUE : ir_read_input(l->b, IR_INPUT_LAUNCHED, 1);
}

void load_vgpr(lifter *l, uint32_t number, ir_ref value)
{
    gcn_operand vgpr = (gcn_operand)(GCN_VGPR0 + number);
    /* An indexed VGPR is memory, which a lane that was never launched must not write. */
    if (vgpr >= l->first_indexed_vgpr && l->shader->stage != GCNSPV_STAGE_PIXEL)
        lift_write(l, vgpr, value);
    else
        lift_write_all_lanes(l, vgpr, value);
}

gcn_operand load_user_sgprs(lifter *l, gcn_operand sgpr)
{
    const shader_info *shader = l->shader;
    for (uint32_t i = 0; i < shader->user_sgprs; i++)
        lift_write(l, (gcn_operand)(sgpr + i),
                   ir_read_input(l->b, IR_INPUT_USER_SGPR + i, UINT32_MAX));
    for (uint32_t i = 0; i < COUNT_OF(shader->draw_sgprs); i++)
        if (shader->draw_sgprs[i])
            lift_write(l, (gcn_operand)(sgpr + shader->draw_sgprs[i] - 1),
                       stage_input(l, IR_STAGE_BASE_VERTEX + i));
    return (gcn_operand)(sgpr + shader->user_sgprs);
}

/* Scratch becomes private memory, so every wave may start at the ring's start. */
void load_scratch_offset(lifter *l, gcn_operand sgpr)
{
    if (l->shader->loads_scratch_offset)
        lift_write(l, sgpr, IR_ZERO);
}

static void launch_compute(lifter *l)
{
    ir_builder *b = l->b;
    const shader_info *shader = l->shader;
    gcn_operand sgpr = load_user_sgprs(l, GCN_SGPR0);
    for (uint32_t axis = 0; axis < 3; axis++)
        if (shader->loads_group_id[axis])
            lift_write(l, sgpr++, ir_read_input(b, IR_INPUT_GROUP_ID + axis, UINT32_MAX));
    if (shader->loads_group_info)
        lift_write(l, sgpr++, group_info(l));
    load_scratch_offset(l, sgpr);
    for (uint32_t axis = 0; axis < shader->local_id_count; axis++)
        load_vgpr(l, axis,
                  ir_read_input(b, IR_INPUT_LOCAL_ID + axis, shader->group_size[axis] - 1));
}

/* A fetch shader may need more of the VGPRs than RSRC1 asks for, so all are loaded. */
static void launch_vertices(lifter *l)
{
    load_scratch_offset(l, load_user_sgprs(l, GCN_SGPR0));
    load_vgpr(l, 0, stage_input(l, IR_STAGE_VERTEX_ID));
    for (uint32_t i = 0; l->shader->isa == GCNSPV_ISA_GFX7 && i < 2; i++)
        load_vgpr(l, 1 + i, stage_input(l, IR_STAGE_STEPPED_INSTANCE + i));
    load_vgpr(l, 3, stage_input(l, IR_STAGE_INSTANCE_ID));
}

/* The group is one wave, and is full, so that the shader's own tests of its counts fold away. */
static void launch_primitives(lifter *l)
{
    ir_builder *b = l->b;
    uint32_t count = l->known->has_absent_lanes ? 1 : l->shader->wave_size;
    lift_write(l, MERGED_GROUP_INFO, ir_u32(b, count << 12 | count << 22));
    lift_write(l, MERGED_WAVE_INFO, ir_u32(b, count | count << 8 | 1u << 28));
    load_scratch_offset(l, MERGED_SCRATCH_OFFSET);
    load_user_sgprs(l, MERGED_USER_SGPRS);
    load_vgpr(l, 0, ir_u32(b, LIFT_VERTEX_PAIR));
    load_vgpr(l, 1, ir_u32(b, LIFT_VERTEX_2));
    load_vgpr(l, 3, IR_ZERO); /* the edge flags */
    load_vgpr(l, 5, stage_input(l, IR_STAGE_VERTEX_ID));
    load_vgpr(l, 8, stage_input(l, IR_STAGE_INSTANCE_ID));
}

static void launch_pixels(lifter *l)
{
    static const uint8_t sizes[] = {2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    const shader_info *shader = l->shader;
    gcn_operand sgpr = load_user_sgprs(l, GCN_SGPR0);
    /* The primitive mask. Its top bit would say that the centroid is the centre, and isn't loaded.
     */
    lift_write(l, sgpr++, IR_ZERO);
    if (shader->loads_wave_count)
        lift_write(l, sgpr++, IR_ZERO);
    load_scratch_offset(l, sgpr);
    for (uint32_t bit = 0, vgpr = 0, input = 0; bit < COUNT_OF(sizes); input += sizes[bit++]) {
        if (!(shader->placed_inputs >> bit & 1))
            continue;
        for (uint32_t i = 0; shader->loaded_inputs >> bit & 1 && i < sizes[bit]; i++)
            load_vgpr(l, vgpr + i, stage_input(l, input + i));
        vgpr += sizes[bit];
    }
}

void lift_launch(lifter *l)
{
    lift_write_mask(l, GCN_EXEC_LO, lift_launched(l));
    if (l->shader->wave_size == 32)
        lift_write(l, GCN_EXEC_HI, IR_ZERO);
    lift_set_variable(l, LIFT_VARIABLE_CLOCK, IR_ZERO);
    if (l->shader->parts) {
        lift_launch_parts(l);
        return;
    }
    switch (l->shader->stage) {
    case GCNSPV_STAGE_COMPUTE: launch_compute(l); return;
    case GCNSPV_STAGE_VERTEX: launch_vertices(l); break;
    case GCNSPV_STAGE_PRIMITIVE: launch_primitives(l); break;
    default: launch_pixels(l); break;
    }
    lift_begin_exports(l);
}

void lift_vertex_attributes(lifter *l)
{
    const gcnspv_lift_info *info = l->known->info;
    uint32_t count = info->vertex_input_count ? info->vertex_input_count : ASSUMED_ATTRIBUTES;
    uint32_t first = l->shader->stage == GCNSPV_STAGE_PRIMITIVE ? 9 : FIRST_ATTRIBUTE_VGPR;
    for (uint32_t n = 0; n < count; n++) {
        gcnspv_vertex_input input = info->vertex_input_count
                                        ? info->vertex_inputs[n]
                                        : (gcnspv_vertex_input){n, first + 4 * n, 4};
        for (uint32_t i = 0; i < input.components; i++)
            lift_write(l, (gcn_operand)(GCN_VGPR0 + input.first_vgpr + i),
                       stage_input(l, IR_STAGE_ATTRIBUTE + 4 * input.location + i));
    }
}
