/* The control stage is a group of one patch, with an invocation for each of its threads. */
#include "recompiler/geometry/patch_memory.h"
#include "recompiler/ir/guest_memory.h"

typedef struct patch_launch {
    launch l;
    const patch_stage *stage;
    uint32_t vulkan_stage;
    const export_links *exported;
} patch_launch;

/* Those of `threads` whose word is in the same variable as that of the first. */
static uint32_t threads_alike(const word_place *places, uint32_t threads)
{
    word_place first = places[trailing_zeros(threads)];
    uint32_t alike = 0;
    for (uint32_t t = 0; t < MAX_POINTS; t++)
        if (threads >> t & 1 && places[t].link == first.link &&
            (first.link == NOWHERE || places[t].word == first.word))
            alike |= 1u << t;
    return alike;
}

static ir_ref is_among(launch *l, uint32_t threads)
{
    if (is_power_of_two(threads))
        return is_equal_to(l->b, l->lane, trailing_zeros(threads));
    ir_ref shifted = ir_binary(l->b, IR_OP_SHR, ir_u32(l->b, threads), l->lane);
    return is_equal_to(l->b, modulo_by(l->b, shifted, 2), 1);
}

/* Each thread gets a vertex that exists, whether it is one of `threads` or not. */
static ir_ref vertex_of(launch *l, const word_place *places, uint32_t threads)
{
    ir_builder *b = l->b;
    word_place first = places[trailing_zeros(threads)];
    uint32_t own = 0;
    for (uint32_t t = 0; t < MAX_POINTS; t++)
        own |= (uint32_t)(places[t].vertex == t) << t;
    bool has_default = is_power_of_two(threads) || threads & ~own;
    ir_ref vertex = has_default ? ir_u32(b, first.vertex)
                    : first.link == IR_LINK_INPUT
                        ? limit_to(b, l->lane, l->route->shape.input_corners - 1)
                        : l->lane;
    for (uint32_t t = 0; has_default && t < MAX_POINTS; t++) {
        if (threads >> t & 1 && places[t].vertex != first.vertex) {
            ir_ref is_thread = is_equal_to(b, l->lane, t);
            vertex = ir_select(b, is_thread, ir_u32(b, places[t].vertex), vertex);
        }
    }
    return vertex;
}

static ir_ref load_word(patch_launch *p, const word_place *places, uint32_t threads)
{
    launch *l = &p->l;
    ir_ref value = IR_NONE;
    for (uint32_t alike = 0; threads; threads &= ~alike) {
        word_place place = places[trailing_zeros(threads)];
        ir_link link = (ir_link)place.link;
        ir_ref word = IR_ZERO;
        alike = threads_alike(places, threads);
        if (link == IR_LINK_OUTPUT && p->vulkan_stage == SPIRV_STAGE_EVALUATION)
            link = IR_LINK_INPUT;
        if (place.link != NOWHERE)
            word = read_link(l->b, link, place.word,
                             link == IR_LINK_PATCH ? IR_NONE : vertex_of(l, places, alike));
        value = value ? ir_select(l->b, is_among(l, alike), word, value) : word;
    }
    return value ? value : IR_ZERO;
}

/* A NaN must stay one, to cull its patch. */
static ir_ref limit_level(launch *l, ir_ref level)
{
    float most = l->route->shape.tessellator.max_level;
    if (most >= MAX_LEVEL)
        return level;
    ir_ref largest = ir_f32(l->b, most);
    return ir_select(l->b, ir_binary(l->b, IR_OP_FLT, largest, level), largest, level);
}

static void store_word(patch_launch *p, ir_ref on, const word_place *places, uint32_t threads,
                       ir_ref value)
{
    launch *l = &p->l;
    for (uint32_t left = threads, alike = 0; left; left &= ~alike) {
        word_place place = places[trailing_zeros(left)];
        alike = threads_alike(places, left);
        if (place.link == NOWHERE)
            continue;
        ir_ref is_its = alike == threads ? on : ir_and(l->b, on, is_among(l, alike));
        write_link(l, is_its, place.link == IR_LINK_INPUT ? IR_LINK_OUTPUT : (ir_link)place.link,
                   place.word, place.link > IR_LINK_PATCH ? limit_level(l, value) : value);
    }
}

static ir_ref lower_patch_access(launch *l, ir_inst *inst)
{
    patch_launch *p = l->user;
    if (inst->op == IR_OP_EXPORT)
        return ir_build_in_place(l->b, inst);
    uint32_t number = p->stage->access_of[l->c.view.current];
    if (!number)
        return export_words(l, p->exported, inst);
    const patch_access *access = &p->stage->accesses.items[number - 1];
    ir_ref words[IR_MAX_OPERANDS];
    for (uint32_t i = 0; i < access->words; i++) {
        if (access->is_store)
            store_word(p, inst->arg[0], access->places[i], access->threads,
                       ir_extract(l->b, inst->arg[2], i));
        else
            words[i] = load_word(p, access->places[i], access->threads);
    }
    return access->is_store ? IR_FALSE : ir_vector(l->b, words, access->words);
}

static void begin_stage(patch_launch *p, route *r, const patch_stage *stage, uint32_t vulkan_stage)
{
    *p = (patch_launch){.stage = stage, .vulkan_stage = vulkan_stage};
    begin_launch(&p->l, r, stage->stage, stage->fn);
    p->l.hook = lower_patch_access;
    p->l.user = p;
}

/* LS, HS or both, in a wave that has just the threads of one patch. */
static ir_function *prepare_threads(route *r, const patch_stage *s)
{
    const draw_shape *shape = &r->shape;
    launch l;
    begin_launch(&l, r, s->stage, s->stage->fn);
    ir_ref lane = ir_read_input(l.b, IR_INPUT_LANE, s->stage->shader->wave_size - 1);
    l.drops_barriers = true;
    l.wave = IR_ZERO;
    l.merged_threads = r->local == r->hull ? s->threads : 0;
    l.system[IR_SYSTEM_WAVE_INFO] = ir_u32(l.b, shape->input_corners | shape->output_points << 8);
    l.inputs[IR_STAGE_LOCAL_VERTEX] = lane;
    l.inputs[IR_STAGE_HULL_IDS] = multiply_by(l.b, lane, 1 << 8);
    run_stage(&l, s->stage->fn);
    return make_per_lane(r, s->stage, end_launch(&l));
}

/* A vertex stage doesn't know its place in a patch, so a use of that is left to be noticed. */
static const char *add_local_stage(route *r, const patch_memory *memory)
{
    patch_launch p;
    begin_stage(&p, r, &memory->local, SPIRV_STAGE_VERTEX);
    p.l.lane = read_stage_input(p.l.b, IR_STAGE_LOCAL_VERTEX);
    run_stage(&p.l, memory->local.fn);
    return add_native_module(
        &p.l, r->local,
        (spirv_links){SPIRV_STAGE_VERTEX, .output_words = memory->word_counts[IR_LINK_INPUT]});
}

/* Where LS is part of the hull shader, the vertex stage only hands on the ids that it reads. */
static void add_id_stage(route *r, uint64_t ids, uint32_t *words)
{
    launch l;
    begin_launch(&l, r, r->hull, NULL);
    for (uint32_t id = IR_STAGE_VERTEX_ID; id <= IR_STAGE_DRAW_INDEX; id++)
        if (ids & input_bit(id))
            write_link(&l, IR_TRUE, IR_LINK_OUTPUT, (*words)++, read_stage_input(l.b, id));
    add_native_module(&l, r->hull, (spirv_links){SPIRV_STAGE_VERTEX, .output_words = *words});
    mark_auxiliary(&r->modules[r->module_count - 1]);
}

static const char *add_control_stage(route *r, const patch_memory *memory, uint64_t ids)
{
    patch_launch p;
    begin_stage(&p, r, &memory->hull, SPIRV_STAGE_CONTROL);
    launch *l = &p.l;
    l->lane = limit_to(l->b, read_link(l->b, IR_LINK_INVOCATION, 0, IR_NONE), MAX_POINTS - 1);
    l->inputs[IR_STAGE_PATCH_ID] = read_link(l->b, IR_LINK_PRIMITIVE_ID, 0, IR_NONE);
    ir_ref vertex = limit_to(l->b, l->lane, r->shape.input_corners - 1);
    for (uint32_t id = IR_STAGE_VERTEX_ID, word = 0; id <= IR_STAGE_DRAW_INDEX; id++)
        if (ids & input_bit(id))
            l->inputs[id] = read_link(l->b, IR_LINK_INPUT, word++, vertex);
    run_stage(l, memory->hull.fn);
    const uint32_t *counts = memory->word_counts;
    return add_native_module(l, r->hull,
                             (spirv_links){SPIRV_STAGE_CONTROL,
                                           .input_words = counts[IR_LINK_INPUT],
                                           .output_words = counts[IR_LINK_OUTPUT],
                                           .output_vertices = memory->hull.threads,
                                           .patch_words = counts[IR_LINK_PATCH]});
}

static const char *add_evaluation_stage(route *r, const patch_memory *memory,
                                        const export_links *exported)
{
    const tessellator_shape *shape = &r->shape.tessellator;
    patch_launch p;
    begin_stage(&p, r, &memory->domain, SPIRV_STAGE_EVALUATION);
    launch *l = &p.l;
    p.exported = exported;
    for (uint32_t i = 0; i < 2; i++)
        l->inputs[IR_STAGE_DOMAIN + i] = read_link(l->b, IR_LINK_DOMAIN, i, IR_NONE);
    l->inputs[IR_STAGE_PATCH_ID] = read_link(l->b, IR_LINK_PRIMITIVE_ID, 0, IR_NONE);
    if (exported && exported->has_patch_id)
        write_link(l, IR_TRUE, IR_LINK_OUTPUT, exported->word_count - 1,
                   l->inputs[IR_STAGE_PATCH_ID]);
    run_stage(l, memory->domain.fn);
    return add_native_module(l, r->domain,
                             (spirv_links){SPIRV_STAGE_EVALUATION, .feeds_rasterizer = !exported,
                                           .input_words = memory->word_counts[IR_LINK_OUTPUT],
                                           .output_words = exported ? exported->word_count : 0,
                                           .patch_words = memory->word_counts[IR_LINK_PATCH],
                                           .domain = shape->domain, .spacing = shape->spacing,
                                           .makes = shape->makes});
}

const char *add_native_tessellation(route *r, ir_function *domain, const export_links *exported)
{
    const draw_shape *shape = &r->shape;
    bool is_merged = r->local == r->hull;
    patch_memory memory = {
        .local = {r->local, .threads = shape->input_corners},
        .hull = {r->hull,
                 .threads = max_u32(shape->output_points, is_merged ? shape->input_corners : 0)},
        .domain = {r->domain, domain, .threads = 1}};
    if (writes_guest_memory(r->hull))
        return "the hull shader writes the guest's memory, through which its threads may talk";
    memory.hull.fn = prepare_threads(r, &memory.hull);
    memory.local.fn = is_merged ? NULL : prepare_threads(r, &memory.local);
    if (!memory.hull.fn || (!is_merged && !memory.local.fn))
        return "a shader crosses lanes";
    const char *obstacle = place_patch_memory(r, &memory);
    if (obstacle)
        return obstacle;
    uint64_t ids = is_merged ? live_inputs(r->space, memory.hull.fn) : 0;
    if (is_merged)
        add_id_stage(r, ids, &memory.word_counts[IR_LINK_INPUT]);
    else
        obstacle = add_local_stage(r, &memory);
    obstacle = obstacle ? obstacle : add_control_stage(r, &memory, ids);
    return obstacle ? obstacle : add_evaluation_stage(r, &memory, exported);
}
