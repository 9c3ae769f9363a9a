/* The generated stages. Both kinds first work out every output at each corner of the primitive. A
 * geometry shader then emits the corners, and an evaluation shader picks one. */
#include "recompiler/backend_spirv/bridge_writer.h"

/* VkPrimitiveTopology */
enum { LINE_LIST = 1, TRIANGLE_LIST = 3, LINE_LIST_WITH_ADJACENCY = 6, PATCH_LIST = 10 };

static const struct {
    const char *name;
    uint32_t vertices;
    uint32_t corners;
    SpvExecutionMode input;
    SpvExecutionMode output;
    SpvExecutionMode domain;
} shapes[] = {
    [BRIDGE_POINTS] = {"points", 1, 1, SpvExecutionModeInputPoints, SpvExecutionModeOutputPoints,
                       SpvExecutionModeMax},
    [BRIDGE_LINES] = {"lines", 2, 2, SpvExecutionModeInputLines, SpvExecutionModeOutputLineStrip,
                      SpvExecutionModeIsolines},
    [BRIDGE_TRIANGLES] = {"triangles", 3, 3, SpvExecutionModeTriangles,
                          SpvExecutionModeOutputTriangleStrip, SpvExecutionModeTriangles},
    [BRIDGE_RECTANGLES] = {"rectangles", 3, 4, SpvExecutionModeTriangles,
                           SpvExecutionModeOutputTriangleStrip, SpvExecutionModeQuads},
    [BRIDGE_QUADS] = {"quads", 4, 4, SpvExecutionModeInputLinesAdjacency,
                      SpvExecutionModeOutputTriangleStrip, SpvExecutionModeQuads},
};

/* The ports of one side of a stage that has the vertex shader's interface: these, then the plan's
 * inputs. An absent one has no variable. */
enum { PORT_POSITION, PORT_CLIP, PORT_CULL, BUILT_IN_PORTS };

/* One output, or one element of it. */
typedef struct channel {
    bridge_port port;
    uint32_t element;
    gcnspv_interpolation interpolation;
    bool is_barycentric;
    bridge_value corners[BRIDGE_MAX_VERTICES];
} channel;

typedef struct router {
    bridge_writer *w;
    const bridge_port *inputs;
    uint32_t vertices;
    bridge_rectangle rectangle;
    LIST(channel) channels;
} router;

static bool is_of_one_vertex(gcnspv_interpolation interpolation)
{
    return interpolation >= GCNSPV_INTERPOLATION_VERTEX_0 &&
           interpolation <= GCNSPV_INTERPOLATION_VERTEX_2;
}

static bool is_linear(gcnspv_interpolation interpolation)
{
    return interpolation >= GCNSPV_INTERPOLATION_LINEAR_SAMPLE &&
           interpolation <= GCNSPV_INTERPOLATION_LINEAR_CENTROID;
}

static void declare_built_ins(bridge_writer *w, SpvStorageClass storage, uint32_t vertices,
                              bridge_port ports[BUILT_IN_PORTS])
{
    const bridge_port scalar = {.storage = storage, .components = 1, .vertices = vertices};
    ports[PORT_POSITION] = ports[PORT_CLIP] = ports[PORT_CULL] = scalar;
    ports[PORT_POSITION].components = 4;
    bridge_declare(w, &ports[PORT_POSITION], SpvDecorationBuiltIn, SpvBuiltInPosition);
    if (storage == SpvStorageClassOutput)
        SPIRV_DECORATE(&w->e, ports[PORT_POSITION].variable, SpvDecorationInvariant);
    ports[PORT_CLIP].elements = w->plan->clip_distance_count;
    ports[PORT_CULL].elements = w->plan->cull_distance_count;
    if (ports[PORT_CLIP].elements) {
        bridge_require(w, SpvCapabilityClipDistance, GCNSPV_FEATURE_CLIP_DISTANCE);
        bridge_declare(w, &ports[PORT_CLIP], SpvDecorationBuiltIn, SpvBuiltInClipDistance);
    }
    if (ports[PORT_CULL].elements) {
        bridge_require(w, SpvCapabilityCullDistance, GCNSPV_FEATURE_CULL_DISTANCE);
        bridge_declare(w, &ports[PORT_CULL], SpvDecorationBuiltIn, SpvBuiltInCullDistance);
    }
}

static bridge_port *declare_vertices(bridge_writer *w, SpvStorageClass storage)
{
    const bridge_plan *plan = w->plan;
    uint32_t vertices = shapes[plan->primitive].vertices;
    bridge_port *ports = NEW_SCRATCH(w->e.space, bridge_port, BUILT_IN_PORTS + plan->input_count);
    declare_built_ins(w, storage, vertices, ports);
    for (uint32_t i = 0; i < plan->input_count; i++) {
        bridge_port *port = &ports[BUILT_IN_PORTS + i];
        *port = (bridge_port){
            .storage = storage, .components = plan->inputs[i].components, .vertices = vertices};
        bridge_declare(w, port, SpvDecorationLocation, plan->inputs[i].location);
    }
    return ports;
}

/* ---- The outputs at each corner ---- */

static channel *add_channel(router *r, const bridge_port *port, uint32_t element,
                            gcnspv_interpolation interpolation)
{
    channel *added = &LIST_ADD(r->w->e.space, r->channels);
    *added = (channel){.port = *port, .element = element, .interpolation = interpolation};
    return added;
}

static void load_vertices(router *r, channel *to, const bridge_port *input)
{
    uint32_t first = 0;
    uint32_t last = r->vertices - 1;
    if (to->interpolation == GCNSPV_INTERPOLATION_FLAT ||
        to->interpolation == GCNSPV_INTERPOLATION_VERTEX_0) {
        last = 0;
    } else if (is_of_one_vertex(to->interpolation) && r->w->plan->primitive != BRIDGE_QUADS) {
        uint32_t wanted = to->interpolation - GCNSPV_INTERPOLATION_VERTEX_0;
        first = last = wanted < last ? wanted : last;
    }
    for (uint32_t i = 0; i < BRIDGE_MAX_VERTICES; i++) {
        if (first + i > last) {
            to->corners[i] = to->corners[i - 1];
            continue;
        }
        bridge_value whole = bridge_load(r->w, input, spirv_u32(&r->w->e, first + i), to->element);
        to->corners[i] = bridge_leading(r->w, whole, to->port.components);
    }
}

static bool is_constant(const channel *subject)
{
    return subject->corners[0].id == subject->corners[BRIDGE_MAX_VERTICES - 1].id;
}

static void complete(router *r, channel *subject)
{
    if (r->w->plan->primitive == BRIDGE_RECTANGLES && !is_constant(subject))
        bridge_complete_rectangle(r->w, &r->rectangle, is_linear(subject->interpolation),
                                  subject->corners);
}

/* A rectangle is culled as a whole: when all three given distances are negative. */
static void take_largest(bridge_writer *w, channel *subject)
{
    bridge_value largest = subject->corners[0];
    for (uint32_t i = 1; i < 3; i++) {
        bridge_value other = subject->corners[i];
        largest =
            bridge_select(w, bridge_test(w, SpvOpFOrdLessThan, largest, other), other, largest);
    }
    for (uint32_t i = 0; i < BRIDGE_MAX_VERTICES; i++)
        subject->corners[i] = largest;
}

static void route_built_ins(router *r)
{
    bool is_rectangle = r->w->plan->primitive == BRIDGE_RECTANGLES;
    bridge_port ports[BUILT_IN_PORTS];
    declare_built_ins(r->w, SpvStorageClassOutput, 0, ports);
    for (uint32_t kind = 0; kind < BUILT_IN_PORTS; kind++) {
        uint32_t count = kind == PORT_POSITION ? 1 : ports[kind].elements;
        for (uint32_t element = 0; element < count; element++) {
            channel *added = add_channel(r, &ports[kind], element, GCNSPV_INTERPOLATION_CENTER);
            load_vertices(r, added, &r->inputs[kind]);
            if (is_rectangle && kind == PORT_POSITION)
                bridge_measure_rectangle(r->w, added->corners, &r->rectangle);
            if (is_rectangle && kind == PORT_CULL)
                take_largest(r->w, added);
            complete(r, added);
        }
    }
}

static void route_layer_and_viewport(router *r, bool is_geometry)
{
    bridge_writer *w = r->w;
    for (uint32_t i = 0; i < w->plan->input_count; i++) {
        gcnspv_varying_kind kind = w->plan->inputs[i].kind;
        if (kind != GCNSPV_VARYING_LAYER && kind != GCNSPV_VARYING_VIEWPORT)
            continue;
        if (kind == GCNSPV_VARYING_VIEWPORT)
            bridge_require(w, SpvCapabilityMultiViewport, GCNSPV_FEATURE_VIEWPORTS);
        if (!is_geometry) {
            bridge_require(w, SpvCapabilityShaderViewportIndexLayerEXT,
                           GCNSPV_FEATURE_VERTEX_LAYER);
            w->extension = "SPV_EXT_shader_viewport_index_layer";
        }
        bridge_port port = {
            .storage = SpvStorageClassOutput, .type = GCNSPV_SCALAR_SINT, .components = 1};
        bridge_declare(w, &port, SpvDecorationBuiltIn,
                       kind == GCNSPV_VARYING_LAYER ? SpvBuiltInLayer : SpvBuiltInViewportIndex);
        load_vertices(r, add_channel(r, &port, 0, GCNSPV_INTERPOLATION_FLAT),
                      &r->inputs[BUILT_IN_PORTS + i]);
    }
}

static const bridge_port *source_of(const router *r, const gcnspv_varying *output)
{
    const bridge_plan *plan = r->w->plan;
    for (uint32_t i = 0; i < plan->input_count; i++) {
        const gcnspv_varying *input = &plan->inputs[i];
        if (input->kind == output->kind && input->index == output->index &&
            input->components >= output->components)
            return &r->inputs[BUILT_IN_PORTS + i];
    }
    spirv_fail(&r->w->e, "a pixel shader's input that the vertex shader has no output for");
}

static void route_varying(router *r, const gcnspv_varying *output)
{
    bridge_writer *w = r->w;
    bridge_port port = {
        .storage = SpvStorageClassOutput, .type = output->type, .components = output->components};
    bridge_declare(w, &port, SpvDecorationLocation, output->location);
    channel *added = add_channel(r, &port, 0, output->interpolation);
    added->is_barycentric = output->kind == GCNSPV_VARYING_BARYCENTRIC;
    if (!added->is_barycentric) {
        load_vertices(r, added, source_of(r, output));
    } else if (output->components == 2) {
        for (uint32_t i = 0; i < 3; i++)
            added->corners[i] = bridge_pair(w, i == 1 ? 1.0F : 0.0F, i == 2 ? 1.0F : 0.0F);
        added->corners[3] = added->corners[2];
    } else {
        spirv_fail(&w->e, "barycentrics that are no pair");
    }
    complete(r, added);
}

static router route_outputs(bridge_writer *w, bool is_geometry)
{
    router r = {.w = w,
                .inputs = declare_vertices(w, SpvStorageClassInput),
                .vertices = shapes[w->plan->primitive].vertices};
    route_built_ins(&r);
    route_layer_and_viewport(&r, is_geometry);
    for (uint32_t i = 0; i < w->plan->output_count; i++)
        route_varying(&r, &w->plan->outputs[i]);
    return r;
}

/* ---- The geometry shader ---- */

/* Triangle 0 has corners 0, 1 and 2, and triangle 1 has 0, 2 and 3. */
static bridge_value value_at(const bridge_plan *plan, const channel *source, uint32_t triangle,
                             uint32_t vertex)
{
    if (plan->primitive == BRIDGE_QUADS && source->is_barycentric)
        return source->corners[vertex];
    if (is_of_one_vertex(source->interpolation))
        vertex = source->interpolation - GCNSPV_INTERPOLATION_VERTEX_0;
    return source->corners[vertex ? vertex + triangle : 0];
}

static void write_geometry(bridge_writer *w, bridge_stage *out)
{
    spirv_emitter *e = &w->e;
    bridge_primitive primitive = w->plan->primitive;
    uint32_t pieces = shapes[primitive].corners == 4 ? 2 : 1;
    uint32_t vertices = pieces == 2 ? 3 : shapes[primitive].corners;
    bridge_require(w, SpvCapabilityGeometry, GCNSPV_FEATURE_GEOMETRY);
    SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, shapes[primitive].input);
    SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, shapes[primitive].output);
    SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, SpvExecutionModeInvocations, 1);
    SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, SpvExecutionModeOutputVertices,
              pieces * vertices);

    router r = route_outputs(w, true);
    for (uint32_t piece = 0; piece < pieces; piece++) {
        for (uint32_t vertex = 0; vertex < vertices; vertex++) {
            for (uint32_t i = 0; i < r.channels.count; i++) {
                const channel *source = &r.channels.items[i];
                bridge_store(w, &source->port, 0, source->element,
                             value_at(w->plan, source, piece, vertex));
            }
            spirv_begin(e, &e->body, SpvOpEmitVertex, 0);
        }
        spirv_begin(e, &e->body, SpvOpEndPrimitive, 0);
    }
    out->vulkan_stage = SPIRV_STAGE_GEOMETRY;
    bridge_finish(w, SpvExecutionModelGeometry, out);
}

/* ---- The tessellation shaders ---- */

static void write_levels(bridge_writer *w, SpvBuiltIn name, uint32_t count, float level)
{
    bridge_port port = {.storage = SpvStorageClassOutput, .components = 1, .elements = count};
    bridge_declare(w, &port, SpvDecorationBuiltIn, name);
    SPIRV_DECORATE(&w->e, port.variable, SpvDecorationPatch);
    for (uint32_t i = 0; i < count; i++)
        bridge_store(w, &port, 0, i, bridge_constant(w, level));
}

static void write_control(bridge_writer *w, bridge_stage *out)
{
    const bridge_plan *plan = w->plan;
    bridge_require(w, SpvCapabilityTessellation, GCNSPV_FEATURE_TESSELLATION);
    SPIRV_PUT(&w->e, modes, SpvOpExecutionMode, w->e.entry_point, SpvExecutionModeOutputVertices,
              shapes[plan->primitive].vertices);
    bridge_port invocation = {
        .storage = SpvStorageClassInput, .type = GCNSPV_SCALAR_SINT, .components = 1};
    bridge_declare(w, &invocation, SpvDecorationBuiltIn, SpvBuiltInInvocationId);
    uint32_t vertex = bridge_load(w, &invocation, 0, 0).id;

    const bridge_port *inputs = declare_vertices(w, SpvStorageClassInput);
    const bridge_port *outputs = declare_vertices(w, SpvStorageClassOutput);
    for (uint32_t i = 0; i < BUILT_IN_PORTS + plan->input_count; i++) {
        uint32_t count = i == PORT_CLIP || i == PORT_CULL ? inputs[i].elements : 1;
        for (uint32_t element = 0; element < count; element++)
            bridge_store(w, &outputs[i], vertex, element,
                         bridge_load(w, &inputs[i], vertex, element));
    }

    /* A tessellator may split a quad along either diagonal. With a vertex in the middle it has no
     * choice, and moving that vertex to corner 0 leaves the two triangles that we want. */
    write_levels(w, SpvBuiltInTessLevelOuter, 4, 1);
    write_levels(w, SpvBuiltInTessLevelInner, 2, shapes[plan->primitive].corners == 4 ? 2 : 1);
    out->vulkan_stage = SPIRV_STAGE_CONTROL;
    bridge_finish(w, SpvExecutionModelTessellationControl, out);
}

/* Sets is_at[i] for the corners after 0. Where several are true, the last one counts. */
static void find_corner(bridge_writer *w, uint32_t corners, bridge_value is_at[BRIDGE_MAX_VERTICES])
{
    bridge_port port = {.storage = SpvStorageClassInput, .components = 3};
    bridge_declare(w, &port, SpvDecorationBuiltIn, SpvBuiltInTessCoord);
    bridge_value place = bridge_load(w, &port, 0, 0);
    bridge_value past_middle = bridge_constant(w, 0.75F);
    /* A line goes along u, a triangle has a corner on each axis, and a quad goes round u and v. */
    uint32_t first_axis = corners == 3 ? 1 : 0;
    is_at[1] =
        bridge_test(w, SpvOpFOrdGreaterThan, bridge_component(w, place, first_axis), past_middle);
    if (corners == 2)
        return;
    bridge_value second = bridge_component(w, place, first_axis + 1);
    is_at[2] = bridge_test(w, SpvOpFOrdGreaterThan, second, past_middle);
    if (corners == 4)
        is_at[3] = bridge_test(w, SpvOpLogicalAnd, is_at[2],
                               bridge_test(w, SpvOpLogicalNotEqual, is_at[1], is_at[2]));
}

static void write_evaluation(bridge_writer *w, bridge_stage *out)
{
    spirv_emitter *e = &w->e;
    uint32_t corners = shapes[w->plan->primitive].corners;
    bridge_require(w, SpvCapabilityTessellation, GCNSPV_FEATURE_TESSELLATION);
    SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, shapes[w->plan->primitive].domain);
    SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, SpvExecutionModeSpacingEqual);
    /* With Vulkan's default origin of the domain, this is the order of our corners. */
    SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, SpvExecutionModeVertexOrderCw);

    bridge_value is_at[BRIDGE_MAX_VERTICES] = {{0}};
    find_corner(w, corners, is_at);
    router r = route_outputs(w, false);
    for (uint32_t i = 0; i < r.channels.count; i++) {
        const channel *source = &r.channels.items[i];
        bridge_value value = source->corners[0];
        for (uint32_t corner = 1; corner < corners; corner++)
            value = bridge_select(w, is_at[corner], source->corners[corner], value);
        bridge_store(w, &source->port, 0, source->element, value);
    }
    out->vulkan_stage = SPIRV_STAGE_EVALUATION;
    bridge_finish(w, SpvExecutionModelTessellationEvaluation, out);
}

/* What keeps a tessellator from drawing these primitives, or NULL. */
static const char *obstacle_to_tessellation(const bridge_plan *plan)
{
    if (plan->primitive == BRIDGE_POINTS)
        return "with barycentrics or a vertex's own values";
    if ((plan->primitive == BRIDGE_LINES && plan->topology != LINE_LIST) ||
        (plan->primitive == BRIDGE_TRIANGLES && plan->topology != TRIANGLE_LIST))
        return "in a strip or a fan, with barycentrics or a vertex's own values,";
    for (uint32_t i = 0; i < plan->output_count; i++) {
        gcnspv_interpolation interpolation = plan->outputs[i].interpolation;
        bool is_by_triangle = plan->outputs[i].kind == GCNSPV_VARYING_BARYCENTRIC ||
                              interpolation == GCNSPV_INTERPOLATION_VERTEX_1 ||
                              interpolation == GCNSPV_INTERPOLATION_VERTEX_2;
        if (interpolation == GCNSPV_INTERPOLATION_PER_VERTEX ||
            (is_by_triangle && plan->primitive == BRIDGE_QUADS))
            return "whose pixel shader tells a triangle's vertices apart";
    }
    return NULL;
}

void bridge_emit(workspace *space, const bridge_plan *plan, bridge *out)
{
    bridge_writer w;
    bridge_begin(&w, space, plan);
    if (plan->host->features & GCNSPV_FEATURE_GEOMETRY) {
        *out = (bridge){.stage_count = 1, .topology = plan->topology};
        if (plan->primitive == BRIDGE_RECTANGLES)
            out->topology = TRIANGLE_LIST;
        if (plan->primitive == BRIDGE_QUADS)
            out->topology = LINE_LIST_WITH_ADJACENCY;
        write_geometry(&w, &out->stages[0]);
        return;
    }

    const char *obstacle = obstacle_to_tessellation(plan);
    if (obstacle)
        workspace_fail(space, GCNSPV_ERROR_MISSING_FEATURE, GCNSPV_NO_OFFSET,
                       "%s %s need GCNSPV_FEATURE_GEOMETRY, which the host lacks",
                       shapes[plan->primitive].name, obstacle);
    if (!(plan->host->features & GCNSPV_FEATURE_TESSELLATION))
        workspace_fail(space, GCNSPV_ERROR_MISSING_FEATURE, GCNSPV_NO_OFFSET,
                       "these %s need GCNSPV_FEATURE_GEOMETRY or GCNSPV_FEATURE_TESSELLATION, and "
                       "the host lacks both",
                       shapes[plan->primitive].name);
    *out = (bridge){.stage_count = 2,
                    .topology = PATCH_LIST,
                    .patch_control_points = shapes[plan->primitive].vertices};
    write_control(&w, &out->stages[0]);
    bridge_begin(&w, space, plan);
    write_evaluation(&w, &out->stages[1]);
}
