/* A group may always be less full than the hardware's limits. Ours are one wave wherever they can
 * be, and share no vertex between primitives. */
#include "recompiler/geometry/general.h"

#include "recompiler/geometry/tessellator.h"

enum { PART_ALIGNMENT = 16, MAX_LDS = 65536, MOST_LANES = 4 };

static slab_part add_part(uint32_t *slab, uint32_t size)
{
    slab_part part = {*slab, size};
    *slab += (size + PART_ALIGNMENT - 1) / PART_ALIGNMENT * PART_ALIGNMENT;
    return part;
}

static bool uses(const route_stage *stage, ir_ring ring)
{
    return stage && (rings_used(stage->fn, true) | rings_used(stage->fn, false)) >> ring & 1;
}

/* A merged stage is one pass, so its LDS can be the workgroup's own if that fits. */
static bool has_own_lds(const route *r, const route_stage *stage)
{
    return stage->shader->isa != GCNSPV_ISA_GFX7 && !stage->plan->lds.has_wide_atomics &&
           stage->shader->lds_size + 4 <= r->host->max_shared_memory;
}

/* `owner` is the stage whose registers give the size. A stage that is emitted alone may lack it. */
static uint32_t lds_in_slab(const route *r, const route_stage *owner, bool is_used)
{
    if (!is_used || (owner && has_own_lds(r, owner)))
        return 0;
    return owner ? owner->shader->lds_size : MAX_LDS;
}

static void lay_out_patches(general *g)
{
    const route *r = g->route;
    const draw_shape *shape = g->shape;
    const tessellator_shape *tessellator = &shape->tessellator;
    work_plan *work = g->work;
    uint32_t points = max_u32(shape->input_corners, shape->output_points);
    uint32_t wave_size = (r->hull ? r->hull : r->first)->shader->wave_size;
    work->group_patches = min_u32(shape->most_patches, wave_size / points);
    work->most_tessellated = tessellator_most(tessellator);

    bool uses_lds = uses(r->local, IR_RING_LDS) || uses(r->hull, IR_RING_LDS) ||
                    (r->lone && uses(r->domain, IR_RING_LDS));
    bool is_off_chip = uses(r->hull, IR_RING_OFF_CHIP) || uses(r->domain, IR_RING_OFF_CHIP);
    uint32_t factors = work->group_patches * (tessellator->outer_count + tessellator->inner_count);
    g->patch_lds = add_part(&work->patch_slab, lds_in_slab(r, r->local, uses_lds));
    g->off_chip = add_part(&work->patch_slab, is_off_chip ? shape->off_chip_size : 0);
    g->factors = add_part(&work->patch_slab, tessellator->first_factor + 4 * factors);
}

static void form_groups(general *g, uint32_t wave_size)
{
    const draw_shape *shape = g->shape;
    work_plan *work = g->work;
    bool is_merged = shape->parts & PART_PRIMITIVE;
    uint32_t outputs = is_merged ? max_u32(shape->most_vertices, 1) : 1; /* threads, for each */
    uint32_t most_invocations =
        min_u32(shape->group_invocations, (is_merged ? shape->group_outputs : wave_size) / outputs);
    work->group_splits = shape->invocations > most_invocations ? shape->invocations : 1;
    g->group_invocations = shape->invocations / work->group_splits;

    uint32_t count = min_u32(shape->group_vertices, wave_size) / shape->corners;
    count = min_u32(count, shape->group_primitives);
    count = min_u32(count, min_u32(most_invocations, wave_size / outputs) / g->group_invocations);
    /* Where an invocation holds many lanes, a driver takes minutes to compile so many copies of
     * the code. With one primitive the counts are constants, and the idle lanes' copies fold away.
     */
    bool is_crowded = is_merged && wave_size > MOST_LANES * g->route->host->max_subgroup_size;
    work->group_primitives = work->group_splits > 1 || is_crowded ? 1 : max_u32(count, 1);
    uint32_t waves = (g->group_invocations * outputs + wave_size - 1) / wave_size;
    g->group_threads = waves * wave_size;
}

static void lay_out_groups(general *g)
{
    const route *r = g->route;
    const draw_shape *shape = g->shape;
    work_plan *work = g->work;
    form_groups(g, r->last->shader->wave_size);
    bool has_lds = shape->parts & PART_PRIMITIVE || shape->is_on_chip || !is_tessellated(shape);
    bool uses_lds = uses(r->export, IR_RING_LDS) || uses(r->geometry, IR_RING_LDS) ||
                    uses(r->last, IR_RING_LDS);
    g->group_lds = add_part(&work->group_slab, lds_in_slab(r, r->export, has_lds && uses_lds));
    if (shape->parts & PART_PRIMITIVE) {
        uint32_t words = exported_before(r->last->exports, EXPORT_TARGETS);
        work->group_items = 1;
        g->primitives = add_part(&work->group_slab, 4 * g->group_threads);
        g->vertices = add_part(&work->group_slab, 4 * g->group_threads * max_u32(words, 1));
        return;
    }
    uint32_t rings = shape->is_on_chip ? 0 : 4; /* the bytes that a word takes in them */
    work->group_items = work->group_primitives * g->group_invocations;
    g->esgs = add_part(&work->group_slab, rings * g->group_threads * shape->export_item);
    g->gsvs = add_part(&work->group_slab, rings * work->group_items * shape->geometry_item);
    g->primitives = add_part(&work->group_slab, 4 * work->group_items * shape->most_vertices);
}

static void add_guest_passes(const general *g, const route_stage *stage)
{
    uint32_t parts = stage->shader->parts;
    if (parts & (PART_LOCAL | PART_HULL))
        add_hull_pass(g, stage);
    else if (parts & PART_PRIMITIVE && !g->plain_domain)
        add_primitive_pass(g);
    else if (parts & PART_EXPORT)
        add_export_pass(g);
    else if (parts & PART_GEOMETRY)
        add_geometry_pass(g);
}

static void add_passes(const general *g)
{
    const route *r = g->route;
    add_setup_pass(g);
    for (const route_stage *stage = r->first; stage <= r->last; stage++) {
        add_guest_passes(g, stage);
        if (stage == r->hull) {
            add_count_pass(g);
            add_sum_pass(g, WORK_PATCH_SUMS);
        }
    }
    if (!g->work->group_primitives)
        return;
    if (g->shape->parts & PART_PRIMITIVE)
        add_compaction_pass(g);
    add_sum_pass(g, WORK_OUTPUT_SUMS);
}

void take_general_route(route *r)
{
    general g = {.route = r, .shape = &r->shape, .work = &r->work};
    r->work =
        (work_plan){.input_corners = r->shape.input_corners, .input_step = r->shape.input_step};
    if (is_tessellated(&r->shape))
        lay_out_patches(&g);
    if (r->domain && r->domain->shader->parts & PART_PRIMITIVE)
        g.plain_domain = without_primitives(r, r->domain);
    if (r->shape.parts & (PART_GEOMETRY | PART_PRIMITIVE) && !g.plain_domain)
        lay_out_groups(&g);
    if (r->lone)
        add_guest_passes(&g, r->lone);
    else
        add_passes(&g);
    if (!r->lone || !r->module_count)
        add_vertex_stage(&g);
}
