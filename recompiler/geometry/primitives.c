/* A group has an ES thread for each corner of each of its primitives, and a GS thread for each
 * invocation of each. */
#include "recompiler/geometry/general.h"

#define DROPPED_PRIMITIVE 0x80000000u

typedef struct group {
    ir_ref index;
    ir_ref first; /* of its primitives, among all the input or tessellated ones */
    ir_ref count;
    ir_ref patch_group;
    sum_search patches; /* those of that group */
    ir_scope exists, has_primitives;
} group;

/* A group's primitives come from one group of patches, since a primitive shader may hand a vertex
 * to any lane. Giving each of those one group more than its full ones needs no second sum. */
static void find_tessellated(pass *p, ir_ref number, group *found)
{
    ir_builder *b = p->b;
    const work_plan *work = p->g->work;
    ir_ref total = load_header(p, WORK_INPUTS);
    sum_search starts = {load_header(p, WORK_PATCH_SUMS), .stride = work->group_patches,
                         .divisor = work->group_primitives, .bias = 1};
    starts.count = divide_up(b, total, work->group_patches);
    found->patch_group = search_sums(p, &starts, number);
    number = ir_sub(b, number, searched_entry(p, &starts, found->patch_group));

    ir_ref patch = multiply_by(b, found->patch_group, work->group_patches);
    sum_search *patches = &found->patches;
    *patches = (sum_search){scale_and_add(b, patch, 4, starts.sums), .stride = 1, .divisor = 1};
    patches->count = limit_to(b, ir_sub(b, total, patch), work->group_patches);
    found->first =
        scale_and_add(b, number, work->group_primitives, searched_entry(p, patches, IR_ZERO));
    ir_ref end = searched_entry(p, patches, patches->count);
    found->count = ir_sub(b, end, limit(b, found->first, end));
}

static void begin_group(pass *p, group *found)
{
    ir_builder *b = p->b;
    const work_plan *work = p->g->work;
    found->exists = begin_workgroup(p, load_header(p, WORK_GROUPS), &found->index);
    ir_ref number = divide_by(b, found->index, work->group_splits);
    if (work->group_patches) {
        find_tessellated(p, number, found);
    } else {
        found->first = multiply_by(b, number, work->group_primitives);
        found->count = ir_sub(b, load_header(p, WORK_INPUTS), found->first);
    }
    found->count = limit_to(b, found->count, work->group_primitives);
    launch_draw_parameters(p);
    place_ring(p, IR_RING_LDS, WORK_GROUP_SLABS, found->index, p->g->group_lds);
    place_ring(p, IR_RING_ESGS, WORK_GROUP_SLABS, found->index, p->g->esgs);
    p->l.drops_barriers = p->threads == p->stage->shader->wave_size &&
                          !writes_guest_memory(p->stage) && !p->stage->plan->has_own_shared_word;
    found->has_primitives = ir_begin_if(p->c, ir_not(b, is_equal_to(b, found->count, 0)));
    found->count = work->group_primitives == 1 ? ir_u32(b, 1) : found->count;
}

/* This thread's, where each primitive has `threads` of them. */
static ir_ref primitive_of(pass *p, const group *found, uint32_t threads)
{
    ir_builder *b = p->b;
    ir_ref last = decrease_by(b, found->count, 1);
    return ir_add(b, found->first, limit(b, divide_by(b, p->thread, threads), last));
}

static ir_ref patch_of(pass *p, const group *found, ir_ref primitive)
{
    ir_ref patch = search_sums(p, &found->patches, primitive);
    return scale_and_add(p->b, found->patch_group, p->g->work->group_patches, patch);
}

/* These two return how many threads the group has of their kind. */
static ir_ref launch_export_threads(pass *p, const group *found)
{
    uint32_t corners = p->g->shape->corners;
    ir_ref primitive = primitive_of(p, found, corners);
    ir_ref corner = modulo_by(p->b, p->thread, corners);
    if (p->g->work->group_patches)
        launch_domain(p, found->patch_group, patch_of(p, found, primitive), primitive, corner);
    else
        launch_input_vertex(p, primitive, corner);
    return multiply_by(p->b, found->count, corners);
}

static ir_ref launch_geometry_threads(pass *p, const group *found)
{
    ir_builder *b = p->b;
    const general *g = p->g;
    const draw_shape *shape = g->shape;
    ir_ref *inputs = p->l.inputs;
    ir_ref source = primitive_of(p, found, g->group_invocations);
    source = g->work->group_patches ? patch_of(p, found, source) : source;
    inputs[IR_STAGE_PRIMITIVE_ID] = input_primitive_id(p, source);
    inputs[IR_STAGE_INVOCATION] = g->work->group_splits > 1
                                      ? modulo_by(b, found->index, g->work->group_splits)
                                      : modulo_by(b, p->thread, g->group_invocations);
    uint32_t stride = shape->is_on_chip || shape->parts & PART_PRIMITIVE ? shape->export_item : 1;
    ir_ref first =
        limit_to(b, divide_by(b, p->thread, g->group_invocations), g->work->group_primitives - 1);
    first = multiply_by(b, first, shape->corners);
    ir_ref packed = IR_ZERO;
    for (uint32_t i = 0; i < MAX_CORNERS; i++) {
        ir_ref vertex = i < shape->corners ? increase_by(b, first, i) : IR_ZERO;
        inputs[IR_STAGE_VERTEX_OFFSET + i] = multiply_by(b, vertex, stride);
        packed = i < 3 ? scale_and_add(b, vertex, 1u << 10 * i, packed) : packed;
    }
    inputs[IR_STAGE_PRIMITIVE] = packed;
    return multiply_by(b, found->count, g->group_invocations);
}

void add_export_pass(const general *g)
{
    const route_stage *stage = g->route->export;
    pass p;
    group found;
    begin_pass(&p, g, stage, stage->fn, g->group_threads);
    begin_group(&p, &found);
    p.l.launched = is_below(p.b, p.thread, launch_export_threads(&p, &found));
    run_stage(&p.l, stage->fn);
    ir_end_if(p.c, found.has_primitives);
    ir_end_if(p.c, found.exists);
    end_pass(&p, DISPATCH_GROUPS);
}

/* ---- gfx7's geometry shader ---- */

typedef struct geometry_pass {
    pass p;
    ir_ref list;
    uint32_t vertices, strip_length, primitives; /* variables */
} geometry_pass;

static ir_ref count_on(pass *p, uint32_t variable, ir_ref on)
{
    ir_ref old = ir_get(p->c, variable);
    ir_set(p->c, variable, ir_select(p->b, on, increase_by(p->b, old, 1), old));
    return old;
}

static ir_ref note_emit(launch *l, ir_inst *inst)
{
    geometry_pass *gs = l->user;
    pass *p = &gs->p;
    ir_builder *b = p->b;
    const draw_shape *shape = p->g->shape;
    if (inst->op != IR_OP_EMIT)
        return reach_ring(l, inst);
    if (inst->flags & IR_EMIT_VERTEX) {
        ir_ref on = is_below_constant(b, ir_get(p->c, gs->vertices), shape->most_vertices);
        on = ir_and(b, inst->arg[0], on);
        ir_ref vertex = count_on(p, gs->vertices, on);
        ir_ref before = count_on(p, gs->strip_length, on);
        on = ir_and(b, on, ir_not(b, is_below_constant(b, before, shape->output_corners - 1)));
        if (shape->output_corners == 3)
            vertex = scale_and_add(b, modulo_by(b, before, 2), ODD_IN_STRIP, vertex);
        store_work(p, on, gs->list, count_on(p, gs->primitives, on), vertex);
    }
    if (inst->flags & IR_EMIT_CUT)
        ir_set(p->c, gs->strip_length,
               ir_select(b, inst->arg[0], IR_ZERO, ir_get(p->c, gs->strip_length)));
    return IR_FALSE;
}

void place_geometry_item(pass *p, ir_ref group_index, ir_ref thread)
{
    const general *g = p->g;
    uint32_t size = 4 * g->shape->geometry_item;
    ir_ref start = slab_start(p, WORK_GROUP_SLABS, group_index, g->gsvs);
    if (g->gsvs.size)
        p->rings[IR_RING_GSVS] = (ring_place){scale_and_add(p->b, thread, size, start), size};
}

ir_ref primitive_list(pass *p, ir_ref group_index, ir_ref thread)
{
    ir_ref start = slab_start(p, WORK_GROUP_SLABS, group_index, p->g->primitives);
    return scale_and_add(p->b, thread, 4 * p->g->shape->most_vertices, start);
}

void add_geometry_pass(const general *g)
{
    const route_stage *stage = g->route->geometry;
    const uint32_t items = g->work->group_items;
    geometry_pass gs;
    pass *p = &gs.p;
    group found;
    begin_pass(p, g, stage, stage->fn, g->group_threads);
    ir_builder *b = p->b;
    gs.vertices = ir_new_variable(p->c, IR_ZERO);
    gs.strip_length = ir_new_variable(p->c, IR_ZERO);
    gs.primitives = ir_new_variable(p->c, IR_ZERO);
    begin_group(p, &found);
    ir_ref thread = limit_to(b, p->thread, items - 1);
    p->l.launched = is_below(b, p->thread, launch_geometry_threads(p, &found));
    p->l.hook = note_emit;
    gs.list = primitive_list(p, found.index, thread);
    place_geometry_item(p, found.index, thread);
    run_stage(&p->l, stage->fn);
    ir_end_if(p->c, found.has_primitives);
    ir_ref item = scale_and_add(b, found.index, items, p->thread);
    ir_ref exists = is_below_constant(b, p->thread, items);
    ir_ref count = ir_get(p->c, gs.primitives);
    store_work(p, exists, load_header(p, WORK_OUTPUT_SUMS), item, count);
    ir_end_if(p->c, found.exists);
    end_pass(p, DISPATCH_GROUPS);
}

/* ---- gfx10's primitive shader ---- */

typedef struct primitive_pass {
    pass p;
    ir_ref vertices;
    ir_ref may_export;
    uint32_t primitive; /* a variable */
} primitive_pass;

uint32_t exported_before(const export_survey *exports, uint32_t target)
{
    uint32_t words = 0;
    for (uint32_t i = GCN_EXPORT_POS0; i < target; i++)
        for (uint32_t left = i == GCN_EXPORT_PRIM ? 0 : exports->words[i]; left; left &= left - 1)
            words++;
    return words;
}

static ir_ref keep_export(launch *l, ir_inst *inst)
{
    primitive_pass *ngg = l->user;
    pass *p = &ngg->p;
    ir_builder *b = p->b;
    if (inst->op != IR_OP_EXPORT)
        return reach_ring(l, inst);
    if (inst->imm == GCN_EXPORT_PRIM) {
        ir_set(p->c, ngg->primitive, ir_extract(b, inst->arg[1], 0));
        return IR_FALSE;
    }
    uint32_t row = exported_before(p->stage->exports, inst->imm);
    for (uint32_t left = p->stage->exports->words[inst->imm]; left; left &= left - 1) {
        ir_ref index = increase_by(b, p->thread, row++ * p->threads);
        store_work(p, ngg->may_export, ngg->vertices, index,
                   ir_extract(b, inst->arg[1], trailing_zeros(left)));
    }
    return IR_FALSE;
}

static void launch_merged_waves(pass *p, ir_ref export_threads, ir_ref geometry_threads)
{
    ir_builder *b = p->b;
    const draw_shape *shape = p->g->shape;
    const uint32_t size = p->stage->shader->wave_size;
    ir_ref wave =
        p->threads == size ? IR_ZERO : ir_read_input(b, IR_INPUT_WAVE, p->threads / size - 1);
    ir_ref before = multiply_by(b, wave, size);
    ir_ref info = scale_and_add(b, wave, 1 << 24, ir_u32(b, p->threads / size << 28));
    const ir_ref counts[2] = {export_threads, geometry_threads};
    for (uint32_t i = 0; i < 2; i++) {
        ir_ref own = limit_to(b, ir_sub(b, counts[i], limit(b, before, counts[i])), size);
        info = scale_and_add(b, own, 1u << 8 * i, info);
    }
    if (shape->parts & PART_GEOMETRY)
        export_threads = geometry_threads = multiply_by(b, geometry_threads, shape->most_vertices);
    p->l.launched = IR_TRUE;
    p->l.system[IR_SYSTEM_WAVE_INFO] = info;
    p->l.system[IR_SYSTEM_WAVE_COUNT] = ir_u32(b, p->threads / size);
    p->l.system[IR_SYSTEM_GROUP_INFO] =
        scale_and_add(b, geometry_threads, 1 << 22, multiply_by(b, export_threads, 1 << 12));
}

static ir_ref may_export(pass *p)
{
    const general *g = p->g;
    uint32_t size = p->stage->shader->wave_size;
    uint32_t each = max_u32(g->shape->corners, g->group_invocations * g->shape->most_vertices);
    ir_ref lane = ir_read_input(p->b, IR_INPUT_LANE, size - 1);
    return is_below_constant(p->b, lane, each * g->work->group_primitives);
}

void add_primitive_pass(const general *g)
{
    const route_stage *stage = g->route->last;
    primitive_pass ngg;
    pass *p = &ngg.p;
    group found;
    begin_pass(p, g, stage, stage->fn, g->group_threads);
    ngg.primitive = ir_new_variable(p->c, ir_u32(p->b, DROPPED_PRIMITIVE));
    begin_group(p, &found);
    ir_ref export_threads = launch_export_threads(p, &found);
    launch_merged_waves(p, export_threads, launch_geometry_threads(p, &found));
    p->l.hook = keep_export;
    p->shared_size = g->group_lds.size ? 0 : stage->shader->lds_size;
    ngg.vertices = slab_start(p, WORK_GROUP_SLABS, found.index, g->vertices);
    ngg.may_export = may_export(p);
    run_stage(&p->l, stage->fn);
    ir_end_if(p->c, found.has_primitives);
    ir_ref list = slab_start(p, WORK_GROUP_SLABS, found.index, g->primitives);
    store_work(p, IR_TRUE, list, p->thread, ir_get(p->c, ngg.primitive));
    ir_end_if(p->c, found.exists);
    end_pass(p, DISPATCH_GROUPS);
}

ir_ref vertex_of_primitive(pass *p, ir_ref primitive, ir_ref corner)
{
    ir_builder *b = p->b;
    ir_ref field = ir_binary(b, IR_OP_SHR, primitive, multiply_by(b, corner, 10));
    return limit_to(b, modulo_by(b, field, 1 << 9), p->g->group_threads - 1);
}

/* A group that has nothing to draw exports a position of NaN, which a host need not cull. */
static ir_ref is_drawn(pass *p, ir_ref group_index, ir_ref primitive)
{
    enum { INFINITY_BITS = 0x7f800000 };
    ir_builder *b = p->b;
    ir_ref vertices = slab_start(p, WORK_GROUP_SLABS, group_index, p->g->vertices);
    ir_ref x = load_work(p, vertices, vertex_of_primitive(p, primitive, IR_ZERO));
    ir_ref is_number =
        is_below_constant(b, ir_binary_u32(b, IR_OP_AND, x, INT32_MAX), INFINITY_BITS + 1);
    return ir_and(b, is_number, is_below_constant(b, primitive, DROPPED_PRIMITIVE));
}

/* Moves each group's primitives to the start of their list, and counts them. */
void add_compaction_pass(const general *g)
{
    pass p;
    begin_pass(&p, g, g->route->last, NULL, BATCH_THREADS);
    ir_ref index = IR_NONE;
    ir_scope scope = begin_batch(&p, load_header(&p, WORK_GROUPS), &index);
    ir_ref list = slab_start(&p, WORK_GROUP_SLABS, index, g->primitives);
    uint32_t kept = ir_new_variable(p.c, IR_ZERO);
    ir_counted_loop loop = ir_begin_for(p.c, IR_ZERO, ir_u32(p.b, g->group_threads));
    ir_ref primitive = load_changing(&p, list, loop.index);
    ir_ref place = count_on(&p, kept, is_drawn(&p, index, primitive));
    store_work(&p, IR_TRUE, list, place, primitive);
    ir_end_for(p.c, loop);
    ir_ref count = ir_get(p.c, kept);
    store_work(&p, IR_TRUE, load_header(&p, WORK_OUTPUT_SUMS), index, count);
    ir_end_if(p.c, scope);
    end_pass(&p, DISPATCH_GROUP_BATCHES);
}
