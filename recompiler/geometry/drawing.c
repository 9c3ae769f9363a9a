/* The draw is a list of primitives with no indices. Each vertex finds out whose it is, and runs the
 * domain or copy shader, or else reads what a primitive shader exported. */
#include "recompiler/geometry/general.h"

enum { COPY_STRIDE = 16 }; /* between the ring offsets of a thread's vertices */

typedef struct drawn_vertex {
    ir_ref primitive;
    ir_ref corner;
} drawn_vertex;

static drawn_vertex find_vertex(pass *p)
{
    ir_ref index = ir_read_port(p->b, IR_PORT_VERTEX_INDEX, 0);
    drawn_vertex found = {.primitive = divide_by(p->b, index, p->g->shape->output_corners)};
    found.corner = modulo_by(p->b, index, p->g->shape->output_corners);
    return found;
}

/* The GS thread or the group that made the primitive, whose number becomes one among its own. */
static ir_ref find_maker(pass *p, drawn_vertex *vertex)
{
    sum_search items = {load_header(p, WORK_OUTPUT_SUMS), .stride = 1, .divisor = 1};
    items.count = multiply_by(p->b, load_header(p, WORK_GROUPS), p->g->work->group_items);
    ir_ref item = search_sums(p, &items, vertex->primitive);
    vertex->primitive = ir_sub(p->b, vertex->primitive, searched_entry(p, &items, item));
    return item;
}

static void launch_tessellated(pass *p, drawn_vertex vertex)
{
    sum_search patches = {load_header(p, WORK_PATCH_SUMS), .stride = 1, .divisor = 1};
    patches.count = load_header(p, WORK_INPUTS);
    ir_ref patch = search_sums(p, &patches, vertex.primitive);
    launch_domain(p, divide_by(p->b, patch, p->g->work->group_patches), patch, vertex.primitive,
                  vertex.corner);
}

static void launch_copy(pass *p, drawn_vertex vertex)
{
    ir_builder *b = p->b;
    const general *g = p->g;
    const draw_shape *shape = g->shape;
    ir_ref item = find_maker(p, &vertex);
    ir_ref group = divide_by(b, item, g->work->group_items);
    ir_ref thread = modulo_by(b, item, g->work->group_items);
    ir_ref entry = load_work(p, primitive_list(p, group, thread), vertex.primitive);
    ir_ref corner = vertex.corner;
    if (shape->output_corners == 3)
        corner = turn_corner(b, divide_by(b, entry, ODD_IN_STRIP), corner, 3);
    ir_ref number = decrease_by(b, modulo_by(b, entry, ODD_IN_STRIP), shape->output_corners - 1);
    number = limit_to(b, ir_add(b, number, corner), shape->most_vertices - 1);
    p->l.inputs[IR_STAGE_COPY_OFFSET] =
        shape->is_on_chip ? scale_and_add(b, number, shape->vertex_item,
                                          multiply_by(b, thread, shape->geometry_item))
                          : multiply_by(b, number, COPY_STRIDE);
    place_ring(p, IR_RING_LDS, WORK_GROUP_SLABS, group, g->group_lds);
    place_geometry_item(p, group, thread);
}

static void export_kept(pass *p, drawn_vertex vertex)
{
    ir_builder *b = p->b;
    const general *g = p->g;
    ir_ref group = find_maker(p, &vertex);
    ir_ref list = slab_start(p, WORK_GROUP_SLABS, group, g->primitives);
    ir_ref thread = vertex_of_primitive(p, load_work(p, list, vertex.primitive), vertex.corner);
    ir_ref vertices = slab_start(p, WORK_GROUP_SLABS, group, g->vertices);
    uint32_t row = 0;
    for (uint32_t target = GCN_EXPORT_POS0; target < EXPORT_TARGETS; target++) {
        ir_ref words[4] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
        uint32_t exported = target == GCN_EXPORT_PRIM ? 0 : p->stage->exports->words[target];
        for (uint32_t left = exported; left; left &= left - 1)
            words[trailing_zeros(left)] =
                load_work(p, vertices, increase_by(b, thread, row++ * g->group_threads));
        ir_inst export = {
            .op = IR_OP_EXPORT, .imm = target, .arg = {IR_TRUE, ir_vector(b, words, 4)}};
        if (exported)
            ir_build_in_place(b, &export);
    }
}

/* The guest's code alone decides the form, since ours crosses no lanes. */
static route_module shape_last_stage(const general *g)
{
    route *r = g->route;
    launch l;
    route_module shaped = {.shader = *r->last->shader, .waves = *r->last->waves};
    begin_launch(&l, r, r->last, r->last->fn);
    l.drops_barriers = true;
    run_stage(&l, r->last->fn);
    shaped.fn = end_launch(&l);
    choose_module_form(r, &shaped);
    return shaped;
}

void add_vertex_stage(const general *g)
{
    route *r = g->route;
    pass p;
    if (g->vertices.size) {
        begin_pass(&p, g, r->last, NULL, 0);
        export_kept(&p, find_vertex(&p));
        end_pass(&p, DISPATCH_ONCE);
        return;
    }
    route_module shaped = g->plain_domain
                              ? (route_module){.fn = g->plain_domain, .waves = *r->last->waves}
                              : shape_last_stage(g);
    begin_pass(&p, g, r->last, shaped.fn, 0);
    launch_draw_parameters(&p);
    (r->last->shader->parts & PART_COPY ? launch_copy : launch_tessellated)(&p, find_vertex(&p));
    run_stage(&p.l, shaped.fn);
    end_pass(&p, DISPATCH_ONCE);
    r->modules[r->module_count - 1].waves = shaped.waves;
}
