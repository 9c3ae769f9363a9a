#include "recompiler/geometry/native.h"

#include "recompiler/ir/guest_memory.h"

enum { MAX_OUTPUT_VERTICES = 256, MAX_TOTAL_OUTPUT_WORDS = 1024, MAX_INVOCATIONS = 32 };

static const char crosses_lanes[] = "a shader crosses lanes, or changes its primitives";

ir_ref read_link(ir_builder *b, ir_link link, uint32_t word, ir_ref vertex)
{
    ir_inst read = {.op = IR_OP_LINK_READ,
                    .type = IR_B32,
                    .flags = (uint8_t)link,
                    .imm = word,
                    .arg = {vertex}};
    return ir_build_in_place(b, &read);
}

void write_link(launch *l, ir_ref on, ir_link link, uint32_t word, ir_ref value)
{
    ir_inst write = {.op = IR_OP_LINK_WRITE, .flags = (uint8_t)link, .imm = word, .arg = {value}};
    if (on == IR_TRUE) {
        ir_build_in_place(l->b, &write);
    } else if (on != IR_FALSE) {
        ir_scope guard = ir_begin_if(&l->c, on);
        ir_build_in_place(l->b, &write);
        ir_end_if(&l->c, guard);
    }
}

bool moves_words(const ir_function *fn, const ir_inst *access, uint32_t size)
{
    const ir_inst *address = ir_at(fn, access->arg[1]);
    const ir_inst *limit = ir_at(fn, address->arg[1]);
    bool is_unlimited = address->flags != IR_RING_LDS || !address->arg[1] ||
                        limit->op == IR_OP_UNDEF ||
                        (limit->op == IR_OP_CONST && limit->arg[0] >= size);
    return is_unlimited && access->op != IR_OP_ATOMIC &&
           !(access->flags & (IR_ACCESS_BYTE | IR_ACCESS_SHORT));
}

const char *add_native_module(launch *l, const route_stage *stage, spirv_links links)
{
    const uint64_t of_vertices =
        (input_bit(IR_STAGE_DRAW_INDEX + 1) - 1) | input_bit(IR_STAGE_ATTRIBUTE);
    route *r = l->route;
    route_module *module = add_module(r, stage, GCNSPV_STAGE_VERTEX, end_launch(l));
    module->links = links;
    module->shader.is_past_vertex_stage = links.vulkan_stage != SPIRV_STAGE_VERTEX;
    if (live_inputs(r->space, module->fn) &
        (module->shader.is_past_vertex_stage ? UINT64_MAX : ~of_vertices))
        return "a shader uses an id that Vulkan's stage isn't given, such as a vertex's place in "
               "its group";
    return NULL;
}

/* ---- The stage before a geometry stage ---- */

static const char *survey_exports(const route *r, const ir_function *fn, export_links *links)
{
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *store = ir_at(fn, ref);
        if (ring_of_access(fn, store) != IR_RING_ESGS)
            continue;
        const ir_inst *offset = ir_at(fn, ir_at(fn, store->arg[1])->arg[0]);
        uint32_t end = offset->arg[0] / 4 + ir_type_words(access_type(fn, store));
        if (store->op != IR_OP_STORE || !moves_words(fn, store, 0) || offset->op != IR_OP_CONST ||
            end > min_u32(r->shape.export_item, MAX_EXPORT_WORDS))
            return "the export shader does more with its ring than store words at fixed places";
        for (uint32_t word = offset->arg[0] / 4; word < end; word++)
            if (!links->slots[word] && links->word_count <= MAX_LINK_WORDS)
                links->slots[word] = (uint8_t)++links->word_count;
    }
    links->word_count += links->has_patch_id;
    return links->word_count > MAX_LINK_WORDS
               ? "a vertex has more words than Vulkan promises a geometry stage"
               : NULL;
}

ir_ref export_words(launch *l, const export_links *links, const ir_inst *store)
{
    uint32_t first = ir_at(l->b->fn, address_of(l, store).arg[0])->arg[0] / 4;
    for (uint32_t i = 0, count = ir_type_words(access_type(l->b->fn, store)); i < count; i++)
        write_link(l, store->arg[0], IR_LINK_OUTPUT, links->slots[first + i] - 1u,
                   ir_extract(l->b, store->arg[2], i));
    return IR_FALSE;
}

static ir_ref export_from_vertex(launch *l, ir_inst *inst)
{
    return export_words(l, l->user, inst);
}

static const char *add_export_stage(route *r, const ir_function *fn, export_links *links)
{
    launch l;
    begin_launch(&l, r, r->export, fn);
    l.hook = export_from_vertex;
    l.user = links;
    run_stage(&l, fn);
    return add_native_module(&l, r->export,
                             (spirv_links){SPIRV_STAGE_VERTEX, .output_words = links->word_count});
}

/* The domain shader, or else the ES. */
static ir_function *prepare_vertices(route *r, const route_stage *stage)
{
    bool is_merged = stage->shader->parts & PART_PRIMITIVE;
    ir_function *fn = is_merged ? without_primitives(r, stage) : NULL;
    if (is_merged && !fn)
        return NULL;
    launch l;
    begin_launch(&l, r, stage, fn ? fn : stage->fn);
    l.drops_barriers = true;
    l.inputs[IR_STAGE_LOCAL_PATCH] = IR_ZERO;
    run_stage(&l, fn ? fn : stage->fn);
    return fn ? end_launch(&l) : make_per_lane(r, stage, end_launch(&l));
}

/* ---- The choice ---- */

static const char *check_geometry(const route *r)
{
    const draw_shape *shape = &r->shape;
    if (!(r->host->features & GCNSPV_FEATURE_GEOMETRY))
        return "the host has no geometry stage";
    if (shape->most_vertices > MAX_OUTPUT_VERTICES || shape->invocations > MAX_INVOCATIONS ||
        shape->most_vertices * r->output_words > MAX_TOTAL_OUTPUT_WORDS)
        return "the geometry shader may put out more than Vulkan promises a geometry stage";
    uint32_t rings = 0;
    for (const route_stage *stage = r->domain ? r->geometry : r->export; stage <= r->last; stage++)
        rings |= rings_used(stage->fn, true) | rings_used(stage->fn, false);
    return shape->is_on_chip || rings & 1 << IR_RING_LDS ? "the geometry shader's rings are in LDS"
                                                         : NULL;
}

static const char *check_host(const route *r)
{
    const draw_shape *shape = &r->shape;
    bool has_geometry = shape->parts & PART_GEOMETRY;
    if (shape->parts & PART_PRIMITIVE && (has_geometry || !r->domain))
        return "a primitive shader makes or culls primitives";
    if (shape->output_corners == 1)
        return "not every host lets these stages give points a size";
    if (r->output_words > MAX_LINK_WORDS)
        return "a vertex has more outputs than Vulkan promises these stages";
    if (r->domain && !(r->host->features & GCNSPV_FEATURE_TESSELLATION))
        return "the host has no tessellation stages";
    for (const route_stage *stage = r->first; stage <= r->last; stage++)
        if (writes_guest_memory(stage) && !(r->host->features & GCNSPV_FEATURE_VERTEX_STORES))
            return "a shader stores to memory, which the host allows only in compute";
    return has_geometry ? check_geometry(r) : NULL;
}

const char *take_native_route(route *r)
{
    const char *obstacle = check_host(r);
    if (obstacle)
        return obstacle;
    ir_function *vertices = prepare_vertices(r, r->domain ? r->domain : r->export);
    if (!vertices)
        return crosses_lanes;
    if (!(r->shape.parts & PART_GEOMETRY))
        return add_native_tessellation(r, vertices, NULL);

    ir_function *geometry = prepare_geometry(r);
    if (!geometry)
        return crosses_lanes;
    export_links links = {.has_patch_id = r->domain && live_inputs(r->space, geometry) &
                                                           input_bit(IR_STAGE_PRIMITIVE_ID)};
    obstacle = survey_exports(r, vertices, &links);
    if (!obstacle)
        obstacle = r->domain ? add_native_tessellation(r, vertices, &links)
                             : add_export_stage(r, vertices, &links);
    return obstacle ? obstacle : add_native_geometry(r, geometry, &links);
}
