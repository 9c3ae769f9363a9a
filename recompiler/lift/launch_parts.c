/* The launch of the stages that geometry and tessellation bring. How their waves
 * are filled depends on the route, so every system register is an input that emit replaces. */
#include "recompiler/lift/stages.h"

static ir_ref system_sgpr(lifter *l, uint32_t which)
{
    return ir_read_input(l->b, IR_INPUT_SYSTEM_SGPR + which, UINT32_MAX);
}

static ir_ref ring_offset(lifter *l, ir_ring ring)
{
    return system_sgpr(l, IR_SYSTEM_RING_OFFSET + ring);
}

static void load_input(lifter *l, uint32_t vgpr, uint32_t input)
{
    load_vgpr(l, vgpr, stage_input(l, input));
}

static void load_domain(lifter *l, uint32_t vgpr)
{
    load_input(l, vgpr, IR_STAGE_DOMAIN);
    load_input(l, vgpr + 1, IR_STAGE_DOMAIN + 1);
    load_input(l, vgpr + 2, IR_STAGE_LOCAL_PATCH);
    load_input(l, vgpr + 3, IR_STAGE_PATCH_ID);
}

static gcn_operand launch_local(lifter *l, gcn_operand sgpr)
{
    load_input(l, 0, IR_STAGE_VERTEX_ID);
    load_input(l, 1, IR_STAGE_LOCAL_VERTEX);
    load_input(l, 2, IR_STAGE_STEPPED_INSTANCE);
    load_input(l, 3, IR_STAGE_INSTANCE_ID);
    return sgpr;
}

static gcn_operand launch_hull(lifter *l, gcn_operand sgpr)
{
    const uint32_t first_of_one_wave = 1u << 31 | 1;
    if (l->shader->loads_off_chip_offset)
        lift_write(l, sgpr++, ring_offset(l, IR_RING_OFF_CHIP));
    if (l->shader->loads_group_info)
        lift_write(l, sgpr++, ir_u32(l->b, first_of_one_wave));
    lift_write(l, sgpr++, ring_offset(l, IR_RING_FACTORS));
    load_input(l, 0, IR_STAGE_PATCH_ID);
    load_input(l, 1, IR_STAGE_HULL_IDS);
    return sgpr;
}

static gcn_operand launch_export(lifter *l, gcn_operand sgpr)
{
    if (l->shader->loads_off_chip_offset) {
        lift_write(l, sgpr++, ring_offset(l, IR_RING_OFF_CHIP));
        lift_write(l, sgpr++, IR_ZERO);
    }
    lift_write(l, sgpr++, ring_offset(l, IR_RING_ESGS));
    if (l->shader->parts & PART_DOMAIN) {
        load_domain(l, 0);
        return sgpr;
    }
    load_input(l, 0, IR_STAGE_VERTEX_ID);
    load_input(l, 1, IR_STAGE_STEPPED_INSTANCE);
    load_input(l, 2, IR_STAGE_STEPPED_INSTANCE + 1);
    load_input(l, 3, IR_STAGE_INSTANCE_ID);
    return sgpr;
}

static gcn_operand launch_geometry(lifter *l, gcn_operand sgpr)
{
    lift_write(l, sgpr++, ring_offset(l, IR_RING_GSVS));
    lift_write(l, sgpr++, IR_ZERO); /* the wave's id, which only its messages take */
    for (uint32_t i = 0; i < 6; i++)
        load_input(l, i < 2 ? i : i + 1, IR_STAGE_VERTEX_OFFSET + i);
    load_input(l, 2, IR_STAGE_PRIMITIVE_ID);
    load_input(l, 7, IR_STAGE_INVOCATION);
    return sgpr;
}

static gcn_operand launch_vertex(lifter *l, gcn_operand sgpr)
{
    if (l->shader->parts & PART_COPY) {
        load_input(l, 0, IR_STAGE_COPY_OFFSET);
        return sgpr;
    }
    if (l->shader->loads_off_chip_offset) {
        lift_write(l, sgpr++, IR_ZERO); /* streamout is off */
        lift_write(l, sgpr++, ring_offset(l, IR_RING_OFF_CHIP));
    }
    load_domain(l, 0);
    return sgpr;
}

static void launch_merged(lifter *l)
{
    if (l->shader->user_address)
        for (uint32_t i = 0; i < 2; i++)
            lift_write(l, (gcn_operand)i,
                       ir_read_input(l->b, IR_INPUT_USER_SGPR + USER_ADDRESS_SGPR + i, UINT32_MAX));
    else /* so that a use of them is noticed */
        for (uint32_t i = 0; i < 2; i++)
            lift_write(l, (gcn_operand)i, system_sgpr(l, IR_SYSTEM_COUNT));
    lift_write(l, MERGED_WAVE_INFO, system_sgpr(l, IR_SYSTEM_WAVE_INFO));
    load_scratch_offset(l, MERGED_SCRATCH_OFFSET);
    load_user_sgprs(l, MERGED_USER_SGPRS);
}

static void launch_merged_hull(lifter *l)
{
    launch_merged(l);
    lift_write(l, 2, ring_offset(l, IR_RING_OFF_CHIP));
    lift_write(l, 4, ring_offset(l, IR_RING_FACTORS));
    load_input(l, 0, IR_STAGE_PATCH_ID);
    load_input(l, 1, IR_STAGE_HULL_IDS);
    load_input(l, 2, IR_STAGE_VERTEX_ID);
    load_input(l, 3, IR_STAGE_LOCAL_VERTEX);
    load_input(l, 5, IR_STAGE_INSTANCE_ID);
}

static void launch_primitive(lifter *l)
{
    static const uint8_t offset_vgprs[] = {0, 1, 4};
    ir_builder *b = l->b;
    launch_merged(l);
    lift_write(l, MERGED_GROUP_INFO, system_sgpr(l, IR_SYSTEM_GROUP_INFO));
    lift_write(l, 4, ring_offset(l, IR_RING_OFF_CHIP));
    for (uint32_t i = 0; i < COUNT_OF(offset_vgprs); i++) {
        ir_ref low = stage_input(l, IR_STAGE_VERTEX_OFFSET + 2 * i);
        ir_ref high = stage_input(l, IR_STAGE_VERTEX_OFFSET + 2 * i + 1);
        load_vgpr(l, offset_vgprs[i], ir_or(b, low, ir_binary_u32(b, IR_OP_SHL, high, 16)));
    }
    if (l->shader->passes_primitives_through)
        load_input(l, 0, IR_STAGE_PRIMITIVE);
    load_input(l, 2, IR_STAGE_PRIMITIVE_ID);
    load_input(l, 3, IR_STAGE_INVOCATION);
    if (l->shader->parts & PART_DOMAIN) {
        load_domain(l, 5);
    } else {
        load_input(l, 5, IR_STAGE_VERTEX_ID);
        load_input(l, 8, IR_STAGE_INSTANCE_ID);
    }
    /* A thread that exports no primitive might as well export one that is dropped. */
    const ir_ref dropped[4] = {ir_u32(b, 1u << 31), IR_ZERO, IR_ZERO, IR_ZERO};
    lift_set_variable(l, LIFT_VARIABLE_EXPORT + GCN_EXPORT_PRIM, ir_vector(b, dropped, 4));
}

void lift_launch_parts(lifter *l)
{
    gcnspv_stage stage = l->shader->stage;
    lift_begin_exports(l);
    if (stage == GCNSPV_STAGE_PRIMITIVE) {
        launch_primitive(l);
        return;
    }
    if (stage == GCNSPV_STAGE_HULL && l->shader->parts & PART_LOCAL) {
        launch_merged_hull(l);
        return;
    }
    gcn_operand sgpr = load_user_sgprs(l, GCN_SGPR0);
    switch (stage) {
    case GCNSPV_STAGE_LOCAL: sgpr = launch_local(l, sgpr); break;
    case GCNSPV_STAGE_HULL: sgpr = launch_hull(l, sgpr); break;
    case GCNSPV_STAGE_EXPORT: sgpr = launch_export(l, sgpr); break;
    case GCNSPV_STAGE_GEOMETRY: sgpr = launch_geometry(l, sgpr); break;
    default: sgpr = launch_vertex(l, sgpr); break;
    }
    load_scratch_offset(l, sgpr);
}
