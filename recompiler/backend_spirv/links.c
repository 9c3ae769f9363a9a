/* Vulkan's tessellation and geometry stages: the bare words that they pass on, their built-ins and
 * their execution modes. Each location is a variable of its own, of four unsigned words. */
#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/ir/stage.h"

enum { MAX_LOCATIONS = 32, MAX_PATCH_VERTICES = 32 };

struct link_variables {
    uint32_t ids[IR_LINK_COUNT][MAX_LOCATIONS];
};

typedef struct link_variable {
    uint32_t id;
    spirv_storage storage;
    spirv_type element;
    bool has_vertices;
    bool has_elements;
} link_variable;

static const struct {
    uint16_t built_in;
    uint8_t type;
    uint8_t element;
    uint8_t length; /* of an array */
} kinds[IR_LINK_COUNT] = {
    [IR_LINK_INPUT] = {0, SPIRV_U32X4, SPIRV_U32, 0},
    [IR_LINK_OUTPUT] = {0, SPIRV_U32X4, SPIRV_U32, 0},
    [IR_LINK_PATCH] = {0, SPIRV_U32X4, SPIRV_U32, 0},
    [IR_LINK_OUTER_LEVEL] = {SpvBuiltInTessLevelOuter, SPIRV_F32, SPIRV_F32, 4},
    [IR_LINK_INNER_LEVEL] = {SpvBuiltInTessLevelInner, SPIRV_F32, SPIRV_F32, 2},
    [IR_LINK_DOMAIN] = {SpvBuiltInTessCoord, SPIRV_F32X3, SPIRV_F32, 0},
    [IR_LINK_PRIMITIVE_ID] = {SpvBuiltInPrimitiveId, SPIRV_U32, SPIRV_U32, 0},
    [IR_LINK_INVOCATION] = {SpvBuiltInInvocationId, SPIRV_U32, SPIRV_U32, 0},
};

static uint32_t locations_for(uint32_t words)
{
    return (words + 3) / 4;
}

static uint32_t vertices_of(const spirv_links *links, ir_link link)
{
    if (link == IR_LINK_INPUT)
        return links->vulkan_stage == SPIRV_STAGE_GEOMETRY ? links->input_vertices
                                                           : MAX_PATCH_VERTICES;
    bool is_control = links->vulkan_stage == SPIRV_STAGE_CONTROL;
    return link == IR_LINK_OUTPUT && is_control ? links->output_vertices : 0;
}

static void decorate(spirv_emitter *e, uint32_t id, ir_link link, uint32_t location)
{
    const spirv_links *links = e->target->links;
    bool is_control = links->vulkan_stage == SPIRV_STAGE_CONTROL;
    if (link == IR_LINK_PATCH)
        location += locations_for(is_control ? links->output_words : links->input_words);
    if (link <= IR_LINK_PATCH)
        SPIRV_DECORATE(e, id, SpvDecorationLocation, location);
    else
        SPIRV_DECORATE(e, id, SpvDecorationBuiltIn, kinds[link].built_in);
    if (link >= IR_LINK_PATCH && link <= IR_LINK_INNER_LEVEL)
        SPIRV_DECORATE(e, id, SpvDecorationPatch);
}

static link_variable find_variable(spirv_emitter *e, ir_link link, uint32_t location)
{
    const spirv_links *links = e->target->links;
    if (!links || location >= MAX_LOCATIONS)
        spirv_fail(e, "a link that the stage lacks");
    bool is_of_patch = link >= IR_LINK_PATCH && link <= IR_LINK_INNER_LEVEL;
    bool is_output =
        link == IR_LINK_OUTPUT || (is_of_patch && links->vulkan_stage == SPIRV_STAGE_CONTROL);
    uint32_t vertices = vertices_of(links, link);
    link_variable found = {.storage = is_output ? SPIRV_IN_OUTPUT : SPIRV_IN_INPUT,
                           .element = (spirv_type)kinds[link].element,
                           .has_vertices = vertices,
                           .has_elements = link < IR_LINK_PRIMITIVE_ID};
    if (!e->link_variables)
        e->link_variables = NEW_ZEROED(e->space, struct link_variables, 1);
    uint32_t *id = &e->link_variables->ids[link][location];
    if (!*id) {
        uint32_t type = spirv_type_id(e, (spirv_type)kinds[link].type);
        if (vertices || kinds[link].length)
            type = spirv_array_type(e, type, vertices + kinds[link].length);
        *id = spirv_variable(e, found.storage, spirv_pointer_type(e, found.storage, type));
        decorate(e, *id, link, location);
    }
    found.id = *id;
    return found;
}

static uint32_t load_invocation(spirv_emitter *e)
{
    uint32_t variable = find_variable(e, IR_LINK_INVOCATION, 0).id;
    return SPIRV_MAKE(e, body, SpvOpLoad, spirv_type_id(e, SPIRV_U32), variable);
}

static uint32_t write_pointer(spirv_emitter *e, const ir_inst *inst, const link_variable *variable)
{
    if (!variable->has_elements)
        return variable->id;
    uint32_t operands[3] = {variable->id};
    uint32_t count = 1;
    if (variable->has_vertices)
        operands[count++] =
            inst->op == IR_OP_LINK_READ ? spirv_id(e, inst->arg[0], false) : load_invocation(e);
    operands[count++] = spirv_u32(e, inst->imm % 4);
    uint32_t type = spirv_pointer_type(e, variable->storage, spirv_type_id(e, variable->element));
    return spirv_make(e, &e->body, SpvOpAccessChain, type, operands, count);
}

uint32_t spirv_write_link(spirv_emitter *e, const ir_inst *inst)
{
    if (inst->op == IR_OP_EMIT) {
        if (inst->flags & IR_EMIT_VERTEX)
            spirv_begin(e, &e->body, SpvOpEmitVertex, 0);
        if (inst->flags & IR_EMIT_CUT)
            spirv_begin(e, &e->body, SpvOpEndPrimitive, 0);
        return 0;
    }
    link_variable variable = find_variable(e, (ir_link)inst->flags, inst->imm / 4);
    uint32_t pointer = write_pointer(e, inst, &variable);
    uint32_t type = spirv_type_id(e, variable.element);
    bool is_float = variable.element == SPIRV_F32;
    if (inst->op == IR_OP_LINK_READ) {
        uint32_t value = SPIRV_MAKE(e, body, SpvOpLoad, type, pointer);
        return is_float ? SPIRV_MAKE(e, body, SpvOpBitcast, spirv_type_id(e, SPIRV_U32), value)
                        : value;
    }
    uint32_t value = spirv_id(e, inst->arg[0], false);
    value = is_float ? SPIRV_MAKE(e, body, SpvOpBitcast, type, value) : value;
    SPIRV_PUT(e, body, SpvOpStore, pointer, value);
    return 0;
}

static void declare_all(spirv_emitter *e, ir_link link, uint32_t words)
{
    for (uint32_t location = 0; location < locations_for(words); location++)
        find_variable(e, link, location);
}

static void set_mode(spirv_emitter *e, uint32_t mode)
{
    SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, mode);
}

static void set_counted_mode(spirv_emitter *e, uint32_t mode, uint32_t count)
{
    SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, mode, count);
}

static void set_evaluation_modes(spirv_emitter *e, const spirv_links *links)
{
    static const uint8_t domains[] = {SpvExecutionModeIsolines, SpvExecutionModeTriangles,
                                      SpvExecutionModeQuads};
    static const uint8_t spacings[] = {[SPIRV_EQUAL_SPACING] = SpvExecutionModeSpacingEqual,
                                       [SPIRV_ODD_SPACING] = SpvExecutionModeSpacingFractionalOdd,
                                       [SPIRV_EVEN_SPACING] =
                                           SpvExecutionModeSpacingFractionalEven};
    set_mode(e, domains[links->domain]);
    set_mode(e, spacings[links->spacing]);
    set_mode(e, links->makes == SPIRV_MAKES_COUNTERCLOCKWISE ? SpvExecutionModeVertexOrderCcw
                                                             : SpvExecutionModeVertexOrderCw);
    if (links->makes == SPIRV_MAKES_POINTS)
        set_mode(e, SpvExecutionModePointMode);
}

static void set_geometry_modes(spirv_emitter *e, const spirv_links *links)
{
    static const uint8_t inputs[] = {[1] = SpvExecutionModeInputPoints,
                                     [2] = SpvExecutionModeInputLines,
                                     [3] = SpvExecutionModeTriangles,
                                     [4] = SpvExecutionModeInputLinesAdjacency,
                                     [6] = SpvExecutionModeInputTrianglesAdjacency};
    set_mode(e, inputs[links->input_vertices]);
    set_mode(e, SpvExecutionModeOutputPoints + links->output_corners - 1);
    set_counted_mode(e, SpvExecutionModeInvocations, links->invocations);
    set_counted_mode(e, SpvExecutionModeOutputVertices, links->output_vertices);
}

void spirv_finish_links(spirv_emitter *e)
{
    const spirv_links *links = e->target->links;
    declare_all(e, IR_LINK_INPUT, links->input_words);
    declare_all(e, IR_LINK_OUTPUT, links->output_words);
    declare_all(e, IR_LINK_PATCH, links->patch_words);
    if (links->vulkan_stage == SPIRV_STAGE_VERTEX)
        return;
    bool is_geometry = links->vulkan_stage == SPIRV_STAGE_GEOMETRY;
    spirv_require(e, is_geometry ? SPIRV_NEED_GEOMETRY : SPIRV_NEED_TESSELLATION);
    if (is_geometry)
        set_geometry_modes(e, links);
    else if (links->vulkan_stage == SPIRV_STAGE_EVALUATION)
        set_evaluation_modes(e, links);
    else
        set_counted_mode(e, SpvExecutionModeOutputVertices, links->output_vertices);
}

SpvExecutionModel spirv_links_model(const spirv_links *links)
{
    switch (links->vulkan_stage) {
    case SPIRV_STAGE_CONTROL: return SpvExecutionModelTessellationControl;
    case SPIRV_STAGE_EVALUATION: return SpvExecutionModelTessellationEvaluation;
    case SPIRV_STAGE_GEOMETRY: return SpvExecutionModelGeometry;
    default: return SpvExecutionModelVertex;
    }
}
