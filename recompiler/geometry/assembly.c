/* Input assembly, in the orders that Vulkan gives its geometry stage. */
#include "recompiler/geometry/general.h"

typedef struct command {
    ir_ref vertices;
    ir_ref instances;
    ir_ref first_index;
} command;

static ir_ref load_index(pass *p, ir_ref at)
{
    ir_builder *b = p->b;
    ir_ref size = load_header(p, WORK_INDEX_SIZE);
    ir_ref byte = multiply(b, at, size);
    ir_ref indices = load_header(p, WORK_INDICES);
    ir_ref word = load_work(p, indices, divide_by(b, byte, 4));
    ir_ref half = ir_binary(b, IR_OP_SHR, word, multiply_by(b, modulo_by(b, byte, 4), 8));
    half = modulo_by(b, half, 1 << 16);
    return ir_select(b, is_equal_to(b, size, 2), half, word);
}

static ir_ref is_restart(pass *p, ir_ref at)
{
    ir_builder *b = p->b;
    ir_ref is_narrow = is_equal_to(b, load_header(p, WORK_INDEX_SIZE), 2);
    ir_ref index = load_index(p, at);
    ir_ref is_short_one = ir_and(b, is_narrow, is_equal_to(b, index, UINT16_MAX));
    return ir_or(b, is_short_one, is_equal_to(b, index, UINT32_MAX));
}

static ir_ref has_restarts(pass *p)
{
    return is_equal_to(p->b, load_header(p, WORK_RESTARTS), 1);
}

/* ---- The first pass ---- */

/* A word that comes one later in a command with indices. */
static ir_ref load_base(pass *p, uint32_t word)
{
    ir_ref is_indexed = limit_to(p->b, load_header(p, WORK_INDEX_SIZE), 1);
    return load_work(p, IR_ZERO, increase_by(p->b, is_indexed, WORK_COMMAND + word));
}

static command read_command(pass *p)
{
    ir_builder *b = p->b;
    ir_ref is_direct = is_equal_to(b, load_header(p, WORK_INDEX_SIZE), 0);
    ir_ref index_count = load_header(p, WORK_INDEX_COUNT);
    ir_ref first = limit(b, load_header(p, WORK_COMMAND + 2), index_count);
    ir_ref most = load_header(p, WORK_MOST_VERTICES);
    most = ir_select(b, is_direct, most, limit(b, most, ir_sub(b, index_count, first)));
    command found = {.first_index = ir_select(b, is_direct, IR_ZERO, first)};
    found.vertices = limit(b, load_header(p, WORK_COMMAND), most);
    most = load_header(p, WORK_MOST_INSTANCES);
    found.instances = limit(b, load_header(p, WORK_COMMAND + 1), most);
    return found;
}

/* Walks this thread's share of the indices, from inside the strip that `*start` begins, and leaves
 * that at the last strip. Counts the primitives that end there on from `count`. */
static ir_ref walk_indices(pass *p, const command *draw, ir_ref *start, ir_ref count, bool lists)
{
    ir_builder *b = p->b;
    const draw_shape *shape = p->g->shape;
    ir_ref first = IR_NONE;
    ir_ref end = IR_NONE;
    share_out(p, draw->vertices, &first, &end);
    uint32_t strip = ir_new_variable(p->c, *start);
    uint32_t counter = ir_new_variable(p->c, count);
    ir_counted_loop loop = ir_begin_for(p->c, first, end);
    ir_ref next = increase_by(b, loop.index, 1);
    ir_ref restarts = is_restart(p, ir_add(b, draw->first_index, loop.index));
    *start = ir_select(b, restarts, next, ir_get(p->c, strip));
    ir_set(p->c, strip, *start);
    ir_ref length = ir_sub(b, next, *start);
    ir_ref beyond = decrease_by(b, length, shape->input_corners);
    ir_ref ends = ir_not(b, is_below_constant(b, length, shape->input_corners));
    ends = ir_and(b, ends, is_equal_to(b, modulo_by(b, beyond, shape->input_step), 0));
    count = ir_get(p->c, counter);
    if (lists) {
        ir_ref entry = scale_and_add(b, count, 8, load_header(p, WORK_STRIPS));
        ir_ref number = divide_by(b, beyond, shape->input_step);
        store_work(p, ends, entry, IR_ZERO, *start);
        store_work(p, ends, entry, ir_u32(b, 1), number);
    }
    ir_set(p->c, counter, ir_add(b, count, one_if(b, ends)));
    ir_end_for(p->c, loop);
    *start = ir_get(p->c, strip);
    return ir_get(p->c, counter);
}

/* Fills WORK_STRIPS. The last thread gets the number of primitives. */
static ir_ref list_strips(pass *p, const command *draw)
{
    ir_ref most = ir_u32(p->b, MOST_PRIMITIVES);
    ir_ref start = IR_ZERO;
    walk_indices(p, draw, &start, IR_ZERO, false);
    ir_ref first_start = start = combine_threads(p, 0, IR_OP_UMAX, start, most);
    ir_ref count = walk_indices(p, draw, &start, IR_ZERO, false);
    count = combine_threads(p, 1, IR_OP_IADD, count, most);
    return walk_indices(p, draw, &first_start, count, true);
}

static void store_counts(pass *p, const command *draw, ir_ref per_instance)
{
    ir_builder *b = p->b;
    const work_plan *work = p->g->work;
    ir_ref inputs = multiply(b, per_instance, draw->instances);
    store_header(p, WORK_VERTICES, draw->vertices);
    store_header(p, WORK_FIRST_INDEX, draw->first_index);
    store_header(p, WORK_BASE_VERTEX, load_base(p, 2));
    store_header(p, WORK_BASE_INSTANCE, load_base(p, 3));
    store_header(p, WORK_PER_INSTANCE, per_instance);
    store_header(p, WORK_INPUTS, inputs);
    ir_ref is_cut = is_below(b, draw->vertices, load_header(p, WORK_COMMAND));
    is_cut = ir_or(b, is_cut, is_below(b, draw->instances, load_header(p, WORK_COMMAND + 1)));
    add_status(p, is_cut, GCNSPV_WORK_PAST_BOUNDS);
    if (work->group_patches) {
        store_dispatch(p, DISPATCH_PATCH_GROUPS, divide_up(b, inputs, work->group_patches));
        store_dispatch(p, DISPATCH_PATCH_BATCHES, divide_up(b, inputs, BATCH_THREADS));
    } else {
        store_groups(p, divide_up(b, inputs, work->group_primitives));
    }
}

void add_setup_pass(const general *g)
{
    pass p;
    begin_pass(&p, g, g->route->first, NULL, SUM_THREADS);
    ir_builder *b = p.b;
    command draw = read_command(&p);
    uint32_t shared = g->shape->input_corners - g->shape->input_step;
    ir_ref own = decrease_by(b, ir_binary_u32(b, IR_OP_UMAX, draw.vertices, shared), shared);
    uint32_t per_instance = ir_new_variable(p.c, divide_by(b, own, g->shape->input_step));
    ir_scope restarts = ir_begin_if(p.c, has_restarts(&p));
    ir_set(p.c, per_instance, list_strips(&p, &draw));
    ir_end_if(p.c, restarts);
    ir_scope last = ir_begin_if(p.c, is_equal_to(b, p.thread, SUM_THREADS - 1));
    store_counts(&p, &draw, ir_get(p.c, per_instance));
    ir_end_if(p.c, last);
    end_pass(&p, DISPATCH_ONCE);
}

/* ---- The vertices of a primitive ---- */

/* Whether the strip lacks either of the two vertices from `at`. */
static ir_ref ends_before(pass *p, ir_ref at)
{
    ir_builder *b = p->b;
    ir_ref last = decrease_by(b, load_header(p, WORK_VERTICES), 1);
    ir_ref first_index = load_header(p, WORK_FIRST_INDEX);
    ir_ref restarts = IR_FALSE;
    for (uint32_t i = 0; i < 2; i++) {
        ir_ref index = ir_add(b, first_index, limit(b, increase_by(b, at, i), last));
        restarts = ir_or(b, restarts, is_restart(p, index));
    }
    restarts = ir_and(b, restarts, has_restarts(p));
    return ir_or(b, restarts, ir_not(b, is_below(b, at, last)));
}

ir_ref turn_corner(ir_builder *b, ir_ref number, ir_ref corner, uint32_t corners)
{
    ir_ref is_odd = is_equal_to(b, modulo_by(b, number, 2), 1);
    ir_ref turned = modulo_by(b, ir_sub(b, ir_u32(b, corners), corner), corners);
    return ir_select(b, is_odd, turned, corner);
}

/* Counted from the first of the primitive's own vertices, which is at `first`. */
static ir_ref place_with_adjacency(pass *p, ir_ref first, ir_ref number, ir_ref corner)
{
    ir_builder *b = p->b;
    ir_ref places[MAX_CORNERS] = {IR_ZERO, ir_u32(b, (uint32_t)-2)};
    places[1] = ir_select(b, is_equal_to(b, number, 0), ir_u32(b, 1), places[1]);
    places[2] = ir_u32(b, 2);
    places[3] = one_if(b, ir_not(b, ends_before(p, increase_by(b, first, 6))));
    places[3] = increase_by(b, places[3], 5);
    places[4] = ir_u32(b, 4);
    places[5] = ir_u32(b, 3);
    return pick(b, turn_corner(b, number, corner, MAX_CORNERS), places, MAX_CORNERS);
}

/* Where a corner of an instance's primitive stands among the draw's vertices or indices. */
static ir_ref place_of_corner(pass *p, ir_ref primitive, ir_ref corner)
{
    ir_builder *b = p->b;
    const draw_shape *shape = p->g->shape;
    ir_ref restarts = has_restarts(p);
    ir_ref listed = ir_select(b, restarts, primitive, IR_ZERO);
    ir_ref entry = scale_and_add(b, listed, 8, load_header(p, WORK_STRIPS));
    ir_ref start = ir_select(b, restarts, load_work(p, entry, IR_ZERO), IR_ZERO);
    ir_ref number = ir_select(b, restarts, load_work(p, entry, ir_u32(b, 1)), primitive);
    ir_ref first = scale_and_add(b, number, shape->input_step, start);
    if (shape->input_type == PRIMITIVE_FAN) {
        ir_ref on_rim = increase_by(b, ir_add(b, first, corner), 1);
        return ir_select(b, is_equal_to(b, corner, 2), start, on_rim);
    }
    if (shape->input_type == PRIMITIVE_TRIANGLE_STRIP)
        corner = turn_corner(b, number, corner, 3);
    else if (shape->input_type == PRIMITIVE_STRIP_WITH_ADJACENCY)
        corner = place_with_adjacency(p, first, number, corner);
    return ir_add(b, first, corner);
}

ir_ref input_primitive_id(pass *p, ir_ref primitive)
{
    return modulo(p->b, primitive, load_header(p, WORK_PER_INSTANCE));
}

void launch_draw_parameters(pass *p)
{
    p->l.inputs[IR_STAGE_BASE_VERTEX] = load_header(p, WORK_BASE_VERTEX);
    p->l.inputs[IR_STAGE_BASE_INSTANCE] = load_header(p, WORK_BASE_INSTANCE);
    p->l.inputs[IR_STAGE_DRAW_INDEX] = load_header(p, WORK_DRAW_INDEX);
}

/* A shader that is given a base adds it itself. A step rate of 0 never steps. */
void launch_input_vertex(pass *p, ir_ref primitive, ir_ref corner)
{
    ir_builder *b = p->b;
    ir_ref *inputs = p->l.inputs;
    const uint32_t *draw_sgprs = p->stage->shader->draw_sgprs;
    ir_ref at = place_of_corner(p, input_primitive_id(p, primitive), corner);
    ir_ref index = load_index(p, ir_add(b, load_header(p, WORK_FIRST_INDEX), at));
    ir_ref ids[2] = {ir_select(b, is_equal_to(b, load_header(p, WORK_INDEX_SIZE), 0), at, index)};
    ids[1] = divide(b, primitive, load_header(p, WORK_PER_INSTANCE));
    for (uint32_t i = 0; i < 2; i++)
        inputs[IR_STAGE_VERTEX_ID + i] =
            draw_sgprs[i] ? ids[i] : ir_add(b, ids[i], load_header(p, WORK_BASE_VERTEX + i));
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t rate = p->g->shape->step_rates[i];
        inputs[IR_STAGE_STEPPED_INSTANCE + i] =
            rate ? divide_by(b, inputs[IR_STAGE_INSTANCE_ID], rate) : IR_ZERO;
    }
}
