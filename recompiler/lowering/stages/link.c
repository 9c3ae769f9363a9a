#include "recompiler/lowering/stages/link.h"

#include "recompiler/ir/liveness.h"
#include "recompiler/ir/stage.h"
#include "recompiler/support/bits.h"

enum { MAX_LOCATIONS = 32 };

/* VkPrimitiveTopology */
enum {
    POINT_LIST,
    LINE_LIST,
    LINE_STRIP,
    TRIANGLE_LIST,
    TRIANGLE_STRIP,
    TRIANGLE_FAN,
    WITH_ADJACENCY
};

static const struct primitive_type {
    bool exists;
    uint8_t primitive;
    uint8_t topology;
} primitive_types[] = {
    [1] = {true, BRIDGE_POINTS, POINT_LIST},
    [2] = {true, BRIDGE_LINES, LINE_LIST},
    [3] = {true, BRIDGE_LINES, LINE_STRIP},
    [4] = {true, BRIDGE_TRIANGLES, TRIANGLE_LIST},
    [5] = {true, BRIDGE_TRIANGLES, TRIANGLE_FAN},
    [6] = {true, BRIDGE_TRIANGLES, TRIANGLE_STRIP},
    [10] = {true, BRIDGE_LINES, WITH_ADJACENCY},
    [11] = {true, BRIDGE_LINES, WITH_ADJACENCY + 1},
    [12] = {true, BRIDGE_TRIANGLES, WITH_ADJACENCY + 2},
    [13] = {true, BRIDGE_TRIANGLES, WITH_ADJACENCY + 3},
    [17] = {true, BRIDGE_RECTANGLES, TRIANGLE_LIST},
    [19] = {true, BRIDGE_QUADS, TRIANGLE_LIST},
    [20] = {true, BRIDGE_TRIANGLES, TRIANGLE_STRIP}, /* a strip of quads */
    [21] = {true, BRIDGE_TRIANGLES, TRIANGLE_FAN},   /* a polygon */
};

void link_begin(workspace *space, const gcnspv_host *host, const vertex_key *vertices,
                draw_link *link)
{
    uint32_t type = vertices ? vertices->primitive : PRIMITIVE_TRIANGLES;
    if (type >= COUNT_OF(primitive_types) || !primitive_types[type].exists)
        workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
                       "VGT_PRIMITIVE_TYPE is %u, which Vulkan can't draw", type);
    uint32_t outputs = vertices && vertices->outputs & OUTPUT_MISC_VECTOR ? vertices->outputs : 0;
    *link = (draw_link){.has_vertex_shader = vertices,
                        .has_layer = !vertices || outputs & OUTPUT_LAYER,
                        .primitive = (bridge_primitive)primitive_types[type].primitive,
                        .topology = primitive_types[type].topology};
    link->needs_bridge =
        link->primitive >= BRIDGE_RECTANGLES || (outputs & (OUTPUT_LAYER | OUTPUT_VIEWPORT) &&
                                                 !(host->features & GCNSPV_FEATURE_VERTEX_LAYER));
}

static bool reads_varying(const ir_inst *inst)
{
    return inst->op == IR_OP_PORT_READ && inst->imm >= IR_PORT_VARYING;
}

/* Its port may go, and the structurizer's variables can bring a dead value back into the module. */
static void forget_read(ir_function *fn, ir_ref ref)
{
    ir_inst *read = ir_at(fn, ref);
    if (!reads_varying(read))
        return;
    ir_set_op(fn, ref, IR_OP_OR);
    read->imm = read->flags = 0;
    read->arg[0] = read->arg[1] = IR_ZERO;
}

void link_trim_inputs(workspace *space, ir_function *fn, bool may_be_dead, spirv_interface *stage)
{
    gcnspv_varying *inputs = stage->inputs.items;
    const bool *live = may_be_dead ? ir_find_live(space, fn) : NULL;
    word_list reads = {0};
    IR_FOR_EACH_WITH (fn, IR_OP_PORT_READ, ref) {
        const ir_inst *inst = ir_at(fn, ref);
        if (live && !live[ref]) {
            forget_read(fn, ref);
            continue;
        }
        bool is_at_sample = inst->flags >> IR_PORT_PLACE_SHIFT == IR_PLACE_SAMPLE;
        if (reads_varying(inst)) {
            gcnspv_varying *input = &inputs[inst->imm - IR_PORT_VARYING];
            input->components = max_u32(input->components, (inst->flags & IR_PORT_COMPONENT) + 1u);
            is_at_sample = input->interpolation == GCNSPV_INTERPOLATION_SAMPLE ||
                           input->interpolation == GCNSPV_INTERPOLATION_LINEAR_SAMPLE;
            LIST_ADD(space, reads) = ref;
        }
        if (is_at_sample || inst->imm == IR_PORT_SAMPLE_ID)
            stage->flags |= GCNSPV_MODULE_PER_SAMPLE;
    }
    uint32_t *new_ports = NEW_SCRATCH(space, uint32_t, stage->inputs.count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < stage->inputs.count; i++) {
        new_ports[i] = IR_PORT_VARYING + kept;
        if (inputs[i].components)
            inputs[kept++] = inputs[i];
    }
    stage->inputs.count = kept;
    for (uint32_t i = 0; i < reads.count; i++) {
        ir_inst *read = ir_at(fn, reads.items[i]);
        read->imm = new_ports[read->imm - IR_PORT_VARYING];
    }
}

static bool comes_from_bridge(const gcnspv_varying *input)
{
    return input->kind == GCNSPV_VARYING_BARYCENTRIC ||
           input->interpolation >= GCNSPV_INTERPOLATION_VERTEX_0;
}

/* Parameter n is at location n, as a vertex shader on its own has it. */
static bool place_by_number(spirv_interface *pixels)
{
    uint32_t wanted = 0;
    uint32_t taken = 0;
    for (uint32_t i = 0; i < pixels->inputs.count; i++)
        wanted |= 1u << pixels->inputs.items[i].index;
    for (uint32_t i = 0; i < pixels->inputs.count; i++) {
        gcnspv_varying *input = &pixels->inputs.items[i];
        input->location =
            taken >> input->index & 1 ? trailing_zeros(~(wanted | taken)) : input->index;
        input->components = 4;
        taken |= (uint32_t)((uint64_t)1 << input->location);
    }
    return taken == wanted;
}

bool link_place_inputs(workspace *space, draw_link *link, spirv_interface *pixels)
{
    if (pixels->inputs.count > MAX_LOCATIONS)
        workspace_fail(space, GCNSPV_ERROR_LIMIT, GCNSPV_NO_OFFSET,
                       "the pixel shader needs %u input locations, and hosts have at most %d",
                       pixels->inputs.count, MAX_LOCATIONS);
    link->pixels = pixels;
    for (uint32_t i = 0; i < pixels->inputs.count; i++) {
        gcnspv_varying *input = &pixels->inputs.items[i];
        input->location = i;
        input->components = input->kind == GCNSPV_VARYING_BARYCENTRIC ? 2 : input->components;
        link->needs_bridge |= comes_from_bridge(input);
    }
    if (link->has_vertex_shader)
        return true;
    if (link->needs_bridge)
        workspace_fail(space, GCNSPV_ERROR_MISSING_FEATURE, GCNSPV_NO_OFFSET,
                       "the pixel shader interpolates by itself, and the host lacks %s: emit it "
                       "together with its vertex shader",
                       gcnspv_feature_name(GCNSPV_FEATURE_BARYCENTRICS));
    return place_by_number(pixels);
}

static void add_parameter(workspace *space, spirv_interface *vertices, uint32_t location,
                          uint32_t index, uint32_t components)
{
    LIST_ADD_LASTING(space, vertices->outputs) = (gcnspv_varying){.kind = GCNSPV_VARYING_PARAMETER,
                                                                  .location = location,
                                                                  .index = index,
                                                                  .components = components};
}

void link_add_parameters(workspace *space, const draw_target *draw, spirv_interface *vertices)
{
    const spirv_interface *pixels = draw->link->pixels;
    uint32_t components[PIXEL_INPUTS] = {0};
    for (uint32_t i = 0; pixels && i < pixels->inputs.count; i++) {
        const gcnspv_varying *input = &pixels->inputs.items[i];
        if (!draw->link->needs_bridge)
            add_parameter(space, vertices, input->location, input->index, input->components);
        else if (input->kind == GCNSPV_VARYING_PARAMETER)
            components[input->index] = max_u32(components[input->index], input->components);
    }
    if (pixels && !draw->link->needs_bridge)
        return;
    for (uint32_t n = 0; n < PIXEL_INPUTS; n++) {
        if (components[n])
            add_parameter(space, vertices, vertices->outputs.count, n, components[n]);
        else if (!pixels && draw->program->exports.words[GCN_EXPORT_PARAM0 + n])
            add_parameter(space, vertices, n, n, 4);
    }
}

/* With no pixel shader to ask, the bridge passes every parameter on. */
static void pass_parameters_on(workspace *space, bridge_plan *plan)
{
    gcnspv_varying *outputs = NEW_SCRATCH(space, gcnspv_varying, plan->input_count);
    plan->outputs = outputs;
    for (uint32_t i = 0; i < plan->input_count; i++) {
        if (plan->inputs[i].kind != GCNSPV_VARYING_PARAMETER)
            continue;
        outputs[plan->output_count] = plan->inputs[i];
        outputs[plan->output_count++].interpolation = GCNSPV_INTERPOLATION_CENTER;
    }
}

void link_emit_bridge(workspace *space, const gcnspv_host *host, const draw_link *link,
                      const spirv_interface *vertices, bridge *out)
{
    *out = (bridge){.topology = link->topology};
    if (!link->needs_bridge)
        return;
    if (link->topology >= WITH_ADJACENCY)
        workspace_fail(
            space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
            "the draw needs a generated stage, which takes no primitives with adjacency");
    bridge_plan plan = {.host = host,
                        .primitive = link->primitive,
                        .topology = link->topology,
                        .inputs = vertices->outputs.items,
                        .input_count = vertices->outputs.count,
                        .clip_distance_count = vertices->clip_distance_count,
                        .cull_distance_count = vertices->cull_distance_count,
                        .has_point_size = vertices->flags & GCNSPV_MODULE_WRITES_POINT_SIZE};
    if (link->pixels) {
        plan.outputs = link->pixels->inputs.items;
        plan.output_count = link->pixels->inputs.count;
    } else {
        pass_parameters_on(space, &plan);
    }
    bridge_emit(space, &plan, out);
}
