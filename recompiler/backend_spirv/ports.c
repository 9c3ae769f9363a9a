/* A vertex or fragment shader's inputs and outputs, its derivatives and its discards. */
#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/ir/stage.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { NO_NEED = SPIRV_NEED_COUNT, VERTICES = 3 };

static const struct built_in {
    uint16_t name;
    uint8_t type; /* of one element */
    uint8_t need;
} built_ins[IR_PORT_VARYING] = {
    [IR_PORT_VERTEX_INDEX] = {SpvBuiltInVertexIndex, SPIRV_U32, NO_NEED},
    [IR_PORT_INSTANCE_INDEX] = {SpvBuiltInInstanceIndex, SPIRV_U32, NO_NEED},
    [IR_PORT_BASE_VERTEX] = {SpvBuiltInBaseVertex, SPIRV_U32, SPIRV_NEED_DRAW_PARAMETERS},
    [IR_PORT_BASE_INSTANCE] = {SpvBuiltInBaseInstance, SPIRV_U32, SPIRV_NEED_DRAW_PARAMETERS},
    [IR_PORT_DRAW_INDEX] = {SpvBuiltInDrawIndex, SPIRV_U32, SPIRV_NEED_DRAW_PARAMETERS},
    [IR_PORT_HELPER] = {SpvBuiltInHelperInvocation, SPIRV_BOOL, NO_NEED},
    [IR_PORT_FRAG_COORD] = {SpvBuiltInFragCoord, SPIRV_F32X4, NO_NEED},
    [IR_PORT_FRONT_FACING] = {SpvBuiltInFrontFacing, SPIRV_BOOL, NO_NEED},
    [IR_PORT_SAMPLE_ID] = {SpvBuiltInSampleId, SPIRV_U32, SPIRV_NEED_SAMPLE_SHADING},
    [IR_PORT_COVERAGE] = {SpvBuiltInSampleMask, SPIRV_U32, NO_NEED},
    [IR_PORT_FRAGMENT_LAYER] = {SpvBuiltInLayer, SPIRV_U32, SPIRV_NEED_GEOMETRY},
    [IR_PORT_POINT_COORD] = {SpvBuiltInPointCoord, SPIRV_F32X2, NO_NEED},
    [IR_PORT_BARYCENTRICS] = {SpvBuiltInBaryCoordKHR, SPIRV_F32X3, SPIRV_NEED_BARYCENTRICS},
    [IR_PORT_LINEAR_BARYCENTRICS] = {SpvBuiltInBaryCoordNoPerspKHR, SPIRV_F32X3,
                                     SPIRV_NEED_BARYCENTRICS},
    [IR_PORT_POSITION] = {SpvBuiltInPosition, SPIRV_F32X4, NO_NEED},
    [IR_PORT_POINT_SIZE] = {SpvBuiltInPointSize, SPIRV_F32, NO_NEED},
    [IR_PORT_CLIP_DISTANCE] = {SpvBuiltInClipDistance, SPIRV_F32, SPIRV_NEED_CLIP_DISTANCE},
    [IR_PORT_CULL_DISTANCE] = {SpvBuiltInCullDistance, SPIRV_F32, SPIRV_NEED_CULL_DISTANCE},
    [IR_PORT_LAYER] = {SpvBuiltInLayer, SPIRV_U32, SPIRV_NEED_VERTEX_LAYER},
    [IR_PORT_VIEWPORT] = {SpvBuiltInViewportIndex, SPIRV_U32, SPIRV_NEED_VERTEX_LAYER},
    [IR_PORT_DEPTH] = {SpvBuiltInFragDepth, SPIRV_F32, NO_NEED},
    [IR_PORT_STENCIL] = {SpvBuiltInFragStencilRefEXT, SPIRV_U32, SPIRV_NEED_STENCIL_EXPORT},
    [IR_PORT_SAMPLE_MASK] = {SpvBuiltInSampleMask, SPIRV_U32, NO_NEED},
};

/* One input or output. */
typedef struct port {
    uint32_t number;
    const gcnspv_varying *varying; /* NULL for a built-in */
    bool is_output;
    spirv_type type;
    uint32_t elements; /* 0 unless it is an array */
    spirv_port *ids;
} port;

static uint32_t built_in_elements(const spirv_interface *stage, uint32_t number)
{
    switch (number) {
    case IR_PORT_COVERAGE:
    case IR_PORT_SAMPLE_MASK: return 1;
    case IR_PORT_CLIP_DISTANCE: return stage->clip_distance_count;
    case IR_PORT_CULL_DISTANCE: return stage->cull_distance_count;
    default: return 0;
    }
}

static port find_port(spirv_emitter *e, uint32_t number, bool is_output)
{
    const spirv_interface *stage = e->target->stage;
    if (!stage)
        spirv_fail(e, "a compute shader with inputs or outputs");
    if (!e->ports)
        e->ports = NEW_ZEROED(e->space, spirv_port,
                              IR_PORT_VARYING + stage->inputs.count + stage->outputs.count);
    port found = {.number = number, .is_output = is_output, .ids = &e->ports[number]};
    if (number < IR_PORT_VARYING) {
        found.type = (spirv_type)built_ins[number].type;
        found.elements = built_in_elements(stage, number);
        return found;
    }
    const spirv_varying_list *list = is_output ? &stage->outputs : &stage->inputs;
    if (number - IR_PORT_VARYING >= list->count)
        spirv_fail(e, "a port that the stage lacks");
    found.varying = &list->items[number - IR_PORT_VARYING];
    found.ids += is_output ? stage->inputs.count : 0;
    found.type = spirv_vector_of(found.varying->type, found.varying->components);
    found.elements = found.varying->interpolation == GCNSPV_INTERPOLATION_PER_VERTEX ? VERTICES : 0;
    return found;
}

static bool holds_floats(spirv_type type)
{
    return type >= SPIRV_F32 && type <= SPIRV_F32X4;
}

bool spirv_port_is_float(spirv_emitter *e, const ir_inst *inst)
{
    return holds_floats(find_port(e, inst->imm, inst->op == IR_OP_PORT_WRITE).type);
}

static void decorate_built_in(spirv_emitter *e, const port *p)
{
    uint32_t id = p->ids->variable;
    uint32_t need = built_ins[p->number].need;
    if (p->number == IR_PORT_FRAGMENT_LAYER &&
        e->target->host->features & GCNSPV_FEATURE_VERTEX_LAYER &&
        !(e->target->host->features & GCNSPV_FEATURE_GEOMETRY))
        need = SPIRV_NEED_VERTEX_LAYER;
    if (need == SPIRV_NEED_VERTEX_LAYER && e->target->vulkan_stage == SPIRV_STAGE_GEOMETRY)
        need = SPIRV_NEED_GEOMETRY;
    if (need != NO_NEED)
        spirv_require(e, (spirv_need)need);
    SPIRV_DECORATE(e, id, SpvDecorationBuiltIn, built_ins[p->number].name);
    if (p->number == IR_PORT_POSITION)
        SPIRV_DECORATE(e, id, SpvDecorationInvariant);
    else if (p->number == IR_PORT_VIEWPORT)
        spirv_require(e, SPIRV_NEED_VIEWPORTS);
    else if (!p->is_output && p->type == SPIRV_U32 && spirv_is_fragment(e))
        SPIRV_DECORATE(e, id, SpvDecorationFlat);
}

static void decorate_varying(spirv_emitter *e, const port *p)
{
    uint32_t id = p->ids->variable;
    gcnspv_interpolation kind = p->varying->interpolation;
    SPIRV_DECORATE(e, id, SpvDecorationLocation, p->varying->location);
    if (p->varying->kind == GCNSPV_VARYING_TARGET && p->varying->index) {
        spirv_require(e, SPIRV_NEED_DUAL_SOURCE);
        SPIRV_DECORATE(e, id, SpvDecorationIndex, p->varying->index);
    }
    if (kind == GCNSPV_INTERPOLATION_PER_VERTEX) {
        spirv_require(e, SPIRV_NEED_BARYCENTRICS);
        SPIRV_DECORATE(e, id, SpvDecorationPerVertexKHR);
    } else if (kind >= GCNSPV_INTERPOLATION_FLAT) {
        SPIRV_DECORATE(e, id, SpvDecorationFlat);
    } else if (kind >= GCNSPV_INTERPOLATION_LINEAR_SAMPLE) {
        SPIRV_DECORATE(e, id, SpvDecorationNoPerspective);
    }
    if (kind == GCNSPV_INTERPOLATION_SAMPLE || kind == GCNSPV_INTERPOLATION_LINEAR_SAMPLE) {
        spirv_require(e, SPIRV_NEED_SAMPLE_SHADING);
        SPIRV_DECORATE(e, id, SpvDecorationSample);
    } else if (kind == GCNSPV_INTERPOLATION_CENTROID ||
               kind == GCNSPV_INTERPOLATION_LINEAR_CENTROID) {
        SPIRV_DECORATE(e, id, SpvDecorationCentroid);
    }
}

static uint32_t variable_of(spirv_emitter *e, const port *p)
{
    if (p->ids->variable)
        return p->ids->variable;
    spirv_storage storage = p->is_output ? SPIRV_IN_OUTPUT : SPIRV_IN_INPUT;
    p->ids->type = spirv_type_id(e, p->type);
    if (p->elements)
        p->ids->type = spirv_array_type(e, p->ids->type, p->elements);
    p->ids->variable = spirv_variable(e, storage, spirv_pointer_type(e, storage, p->ids->type));
    if (p->varying)
        decorate_varying(e, p);
    else
        decorate_built_in(e, p);
    return p->ids->variable;
}

static uint32_t load_plainly(spirv_emitter *e, const port *p)
{
    uint32_t variable = variable_of(e, p);
    if (!p->ids->loaded[IR_PLACE_CENTER])
        p->ids->loaded[IR_PLACE_CENTER] = SPIRV_MAKE(e, inputs, SpvOpLoad, p->ids->type, variable);
    return p->ids->loaded[IR_PLACE_CENTER];
}

static uint32_t load_sample_id(spirv_emitter *e)
{
    port p = find_port(e, IR_PORT_SAMPLE_ID, false);
    return load_plainly(e, &p);
}

/* Where each sample is shaded, a plain input may be taken anywhere in the pixel. */
static bool must_ask_for_center(const spirv_emitter *e, const port *p)
{
    bool is_central =
        p->varying ? p->varying->interpolation == GCNSPV_INTERPOLATION_CENTER ||
                         p->varying->interpolation == GCNSPV_INTERPOLATION_LINEAR_CENTER
                   : p->number == IR_PORT_BARYCENTRICS || p->number == IR_PORT_LINEAR_BARYCENTRICS;
    return is_central && e->target->stage->flags & GCNSPV_MODULE_PER_SAMPLE;
}

/* The whole of an input is loaded once, on entry. */
static uint32_t load_port(spirv_emitter *e, const port *p, uint32_t place)
{
    static const uint8_t functions[] = {GLSLstd450InterpolateAtOffset,
                                        GLSLstd450InterpolateAtCentroid,
                                        GLSLstd450InterpolateAtSample};
    if (p->elements || (place == IR_PLACE_CENTER && !must_ask_for_center(e, p)))
        return load_plainly(e, p);
    if (p->ids->loaded[place])
        return p->ids->loaded[place];
    spirv_require(e, SPIRV_NEED_INTERPOLATION);
    uint32_t operands[4] = {spirv_glsl(e), functions[place]};
    operands[2] = variable_of(e, p);
    if (place != IR_PLACE_CENTROID)
        operands[3] = place == IR_PLACE_SAMPLE ? load_sample_id(e) : spirv_zero(e, SPIRV_F32X2);
    return p->ids->loaded[place] =
               spirv_make(e, &e->inputs, SpvOpExtInst, p->ids->type, operands, operands[3] ? 4 : 3);
}

uint32_t spirv_port_width(spirv_emitter *e, const ir_inst *read)
{
    port p = find_port(e, read->imm, false);
    return holds_floats(p.type) && !p.elements ? p.type - SPIRV_F32 + 1 : 1;
}

uint32_t spirv_load_whole_port(spirv_emitter *e, const ir_inst *read)
{
    port p = find_port(e, read->imm, false);
    e->origin = read->origin;
    return load_port(e, &p, read->flags >> IR_PORT_PLACE_SHIFT);
}

uint32_t spirv_write_port_read(spirv_emitter *e, const ir_inst *inst, uint32_t type)
{
    port p = find_port(e, inst->imm, false);
    uint32_t place = inst->flags >> IR_PORT_PLACE_SHIFT;
    uint32_t operands[3] = {load_port(e, &p, place)};
    uint32_t count = 1;
    if (p.elements)
        operands[count++] = place;
    if (p.type >= SPIRV_F32X2 && p.type <= SPIRV_F32X4)
        operands[count++] = inst->flags & IR_PORT_COMPONENT;
    return count == 1 ? operands[0]
                      : spirv_make(e, &e->body, SpvOpCompositeExtract, type, operands, count);
}

void spirv_write_port(spirv_emitter *e, const ir_inst *inst)
{
    port p = find_port(e, inst->imm, true);
    uint32_t pointer = variable_of(e, &p);
    uint32_t value = spirv_id(e, inst->arg[0], holds_floats(p.type));
    uint32_t type = spirv_type_id(e, p.type);
    if (p.varying && p.varying->type == GCNSPV_SCALAR_SINT)
        value = SPIRV_MAKE(e, body, SpvOpBitcast, type, value);
    if (p.elements) {
        uint32_t element = spirv_u32(e, inst->flags);
        pointer = SPIRV_MAKE(e, body, SpvOpAccessChain,
                             spirv_pointer_type(e, SPIRV_IN_OUTPUT, type), pointer, element);
    }
    SPIRV_PUT(e, body, SpvOpStore, pointer, value);
}

uint32_t spirv_write_derivative(spirv_emitter *e, const ir_inst *inst, uint32_t type)
{
    static const uint8_t opcodes[] = {SpvOpDPdxFine, SpvOpDPdyFine, SpvOpDPdxCoarse,
                                      SpvOpDPdyCoarse};
    spirv_require(e, SPIRV_NEED_DERIVATIVES);
    if (inst->imm & IR_DERIVATIVE_COARSE)
        spirv_add_caveat(e, SPIRV_CAVEAT_COARSE);
    return SPIRV_MAKE(e, body, opcodes[inst->imm], type, spirv_id(e, inst->arg[0], true));
}

/* Without demotes, no read of the quad follows a discard, so it may end the invocation. */
void spirv_write_discard(spirv_emitter *e, const ir_inst *inst)
{
    if (inst->arg[0] == IR_FALSE)
        return;
    e->module->discards = true;
    bool demotes = spirv_use_if_present(e, SPIRV_NEED_DEMOTE, GCNSPV_FEATURE_DEMOTE);
    if (demotes && inst->arg[0] == IR_TRUE) {
        spirv_begin(e, &e->body, SpvOpDemoteToHelperInvocation, 0);
        return;
    }
    uint32_t inside = e->next_id++;
    uint32_t merge = e->next_id++;
    SPIRV_PUT(e, body, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    spirv_write_branch(e, inst->arg[0], inside, merge);
    spirv_start_block(e, inside);
    if (demotes) {
        spirv_begin(e, &e->body, SpvOpDemoteToHelperInvocation, 0);
        SPIRV_PUT(e, body, SpvOpBranch, merge);
    } else {
        spirv_begin(e, &e->body, SpvOpKill, 0);
    }
    spirv_start_block(e, merge);
}

static void set_mode(spirv_emitter *e, bool applies, SpvExecutionMode mode)
{
    if (applies)
        SPIRV_PUT(e, modes, SpvOpExecutionMode, e->entry_point, mode);
}

static void declare_output(spirv_emitter *e, bool exists, uint32_t number)
{
    if (!exists)
        return;
    port p = find_port(e, number, true);
    variable_of(e, &p);
}

void spirv_finish_stage(spirv_emitter *e)
{
    const spirv_interface *stage = e->target->stage;
    e->origin = GCNSPV_NO_OFFSET;
    /* The next stage has these, even if no path of this one writes them. */
    for (uint32_t i = 0; i < stage->outputs.count; i++)
        declare_output(e, true, IR_PORT_VARYING + i);
    const spirv_links *links = e->target->links;
    declare_output(e, links ? links->feeds_rasterizer : !spirv_is_fragment(e), IR_PORT_POSITION);
    if (links)
        spirv_finish_links(e);
    declare_output(e, stage->clip_distance_count, IR_PORT_CLIP_DISTANCE);
    declare_output(e, stage->cull_distance_count, IR_PORT_CULL_DISTANCE);
    if (stage->flags & GCNSPV_MODULE_PER_SAMPLE)
        load_sample_id(e);
    set_mode(e, spirv_is_fragment(e), SpvExecutionModeOriginUpperLeft);
    set_mode(e, stage->flags & GCNSPV_MODULE_EARLY_TESTS, SpvExecutionModeEarlyFragmentTests);
    set_mode(e, stage->flags & GCNSPV_MODULE_WRITES_DEPTH, SpvExecutionModeDepthReplacing);
    set_mode(e, stage->depth_bound == SPIRV_DEPTH_LESS, SpvExecutionModeDepthLess);
    set_mode(e, stage->depth_bound == SPIRV_DEPTH_GREATER, SpvExecutionModeDepthGreater);
    set_mode(e, e->needs >> SPIRV_NEED_STENCIL_EXPORT & 1, SpvExecutionModeStencilRefReplacingEXT);
}
