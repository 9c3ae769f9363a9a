#include "recompiler/geometry/general.h"
#include "recompiler/geometry/tessellator.h"

static void place_patch_lds(pass *p, ir_ref group)
{
    place_ring(p, IR_RING_LDS, WORK_PATCH_SLABS, group, p->g->patch_lds);
}

void add_hull_pass(const general *g, const route_stage *stage)
{
    const draw_shape *shape = g->shape;
    const uint32_t parts = stage->shader->parts;
    pass p;
    begin_pass(&p, g, stage, stage->fn, stage->shader->wave_size);
    ir_builder *b = p.b;
    ir_ref *inputs = p.l.inputs;
    ir_ref total = load_header(&p, WORK_INPUTS);
    ir_ref group = IR_NONE;
    ir_scope scope = begin_workgroup(&p, divide_up(b, total, g->work->group_patches), &group);
    ir_ref first = multiply_by(b, group, g->work->group_patches);
    ir_ref count = limit_to(b, ir_sub(b, total, first), g->work->group_patches);
    ir_ref local_threads = multiply_by(b, count, shape->input_corners);
    ir_ref hull_threads = multiply_by(b, count, shape->output_points);

    ir_ref patch = ir_add(b, first, divide_by(b, p.thread, shape->input_corners));
    patch = limit(b, patch, decrease_by(b, total, 1));
    launch_draw_parameters(&p);
    launch_input_vertex(&p, patch, modulo_by(b, p.thread, shape->input_corners));
    inputs[IR_STAGE_LOCAL_VERTEX] = p.thread;
    patch = divide_by(b, p.thread, shape->output_points);
    inputs[IR_STAGE_PATCH_ID] = input_primitive_id(&p, ir_add(b, first, patch));
    inputs[IR_STAGE_HULL_IDS] =
        scale_and_add(b, modulo_by(b, p.thread, shape->output_points), 1 << 8, patch);
    if (parts == (PART_LOCAL | PART_HULL)) {
        p.l.launched = IR_TRUE;
        p.l.system[IR_SYSTEM_WAVE_INFO] = scale_and_add(b, hull_threads, 1 << 8, local_threads);
        p.shared_size = g->patch_lds.size ? 0 : stage->shader->lds_size;
    } else {
        p.l.launched = is_below(b, p.thread, parts == PART_LOCAL ? local_threads : hull_threads);
    }
    /* The group is one wave, whose lockstep brings back the barriers that it needs. */
    p.l.drops_barriers = !writes_guest_memory(stage);

    place_patch_lds(&p, group);
    place_ring(&p, IR_RING_OFF_CHIP, WORK_PATCH_SLABS, group, g->off_chip);
    place_ring(&p, IR_RING_FACTORS, WORK_PATCH_SLABS, group, g->factors);
    run_stage(&p.l, stage->fn);
    ir_end_if(p.c, scope);
    end_pass(&p, DISPATCH_PATCH_GROUPS);
}

static void load_factors(pass *p, ir_ref group, ir_ref patch_in_group, ir_ref *factors)
{
    const tessellator_shape *shape = &p->g->shape->tessellator;
    uint32_t count = shape->outer_count + shape->inner_count;
    ir_ref start = slab_start(p, WORK_PATCH_SLABS, group, p->g->factors);
    start = scale_and_add(p->b, patch_in_group, 4 * count, start);
    for (uint32_t i = 0; i < count; i++)
        factors[i] = load_work(p, start, ir_u32(p->b, shape->first_factor / 4 + i));
}

void add_count_pass(const general *g)
{
    pass p;
    begin_pass(&p, g, g->route->hull, NULL, BATCH_THREADS);
    ir_ref factors[MAX_FACTORS];
    ir_ref patch = IR_NONE;
    ir_scope scope = begin_batch(&p, load_header(&p, WORK_INPUTS), &patch);
    ir_ref group = divide_by(p.b, patch, g->work->group_patches);
    load_factors(&p, group, modulo_by(p.b, patch, g->work->group_patches), factors);
    ir_ref count = tessellator_count(p.b, &g->shape->tessellator, factors);
    store_work(&p, IR_TRUE, load_header(&p, WORK_PATCH_SUMS), patch, count);
    ir_end_if(p.c, scope);
    end_pass(&p, DISPATCH_PATCH_BATCHES);
}

void launch_domain(pass *p, ir_ref patch_group, ir_ref patch, ir_ref primitive, ir_ref corner)
{
    ir_builder *b = p->b;
    const general *g = p->g;
    ir_ref *inputs = p->l.inputs;
    ir_ref factors[MAX_FACTORS];
    inputs[IR_STAGE_PATCH_ID] = input_primitive_id(p, patch);
    inputs[IR_STAGE_LOCAL_PATCH] = modulo_by(b, patch, g->work->group_patches);
    load_factors(p, patch_group, inputs[IR_STAGE_LOCAL_PATCH], factors);
    primitive = ir_sub(b, primitive, load_work(p, load_header(p, WORK_PATCH_SUMS), patch));
    tessellator_locate(b, &g->shape->tessellator, factors, primitive, corner,
                       inputs + IR_STAGE_DOMAIN);
    place_ring(p, IR_RING_OFF_CHIP, WORK_PATCH_SLABS, patch_group, g->off_chip);
    if (!g->shape->is_on_chip && !(g->shape->parts & PART_PRIMITIVE))
        place_patch_lds(p, patch_group);
}
