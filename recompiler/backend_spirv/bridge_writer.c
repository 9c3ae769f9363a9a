/* The variables, arithmetic and frame of a generated stage. */
#include "recompiler/backend_spirv/bridge_writer.h"

#include <string.h>

void bridge_begin(bridge_writer *w, workspace *space, const bridge_plan *plan)
{
    uint32_t version = plan->host->spirv_version;
    *w = (bridge_writer){.e = {.space = space,
                               .version = version < SPIRV_1_6 ? version : SPIRV_1_6,
                               .origin = GCNSPV_NO_OFFSET,
                               .entry_point = 1,
                               .first_label = 2,
                               .next_id = 3},
                         .plan = plan};
    pair_map_init(&w->floats, space, 32);
}

void bridge_require(bridge_writer *w, SpvCapability capability, uint64_t feature)
{
    if (!(w->plan->host->features & feature))
        workspace_fail(w->e.space, GCNSPV_ERROR_MISSING_FEATURE, GCNSPV_NO_OFFSET,
                       "the stage that is generated for this draw needs %s, which the host lacks",
                       gcnspv_feature_name(feature));
    if (!(w->features & feature))
        spirv_put(&w->e, &w->capabilities, SpvOpCapability, SPIRV_WORDS(capability));
    w->features |= feature;
}

static void append(spirv_emitter *e, word_list *out, const word_list *section)
{
    for (uint32_t i = 0; i < section->count; i++)
        LIST_ADD(e->space, *out) = section->items[i];
}

void bridge_finish(bridge_writer *w, SpvExecutionModel model, bridge_stage *out)
{
    spirv_emitter *e = &w->e;
    uint32_t void_type = spirv_type_id(e, SPIRV_VOID);
    uint32_t function_type = e->next_id++;
    SPIRV_PUT(e, globals, SpvOpTypeFunction, function_type, void_type);

    uint32_t header[] = {SpvMagicNumber, e->version, 0, e->next_id, 0};
    word_list all = {header, COUNT_OF(header), COUNT_OF(header)};
    append(e, &all, &w->capabilities);
    if (w->extension)
        spirv_put_string(e, &all, SpvOpExtension, 0, w->extension, 0);
    spirv_put(e, &all, SpvOpMemoryModel,
              SPIRV_WORDS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));
    uint32_t *entry = spirv_put_string(e, &all, SpvOpEntryPoint, 2, "main", e->interface.count);
    entry[0] = model;
    entry[1] = e->entry_point;
    all.count -= e->interface.count;
    append(e, &all, &e->interface);
    append(e, &all, &e->modes);
    append(e, &all, &e->decorations);
    append(e, &all, &e->globals);
    spirv_put(e, &all, SpvOpFunction,
              SPIRV_WORDS(void_type, e->entry_point, SpvFunctionControlMaskNone, function_type));
    spirv_put(e, &all, SpvOpLabel, SPIRV_WORDS(e->first_label));
    append(e, &all, &e->body);
    spirv_begin(e, &all, SpvOpReturn, 0);
    spirv_begin(e, &all, SpvOpFunctionEnd, 0);

    out->words =
        memcpy(NEW_LASTING(e->space, uint32_t, all.count), all.items, all.count * sizeof(uint32_t));
    out->word_count = all.count;
    out->required_features = w->features;
}

static uint32_t pointer_type(bridge_writer *w, SpvStorageClass storage, uint32_t pointee)
{
    return spirv_pointer_type(
        &w->e, storage == SpvStorageClassInput ? SPIRV_IN_INPUT : SPIRV_IN_OUTPUT, pointee);
}

/* A length of 0 gives the element's type. */
static uint32_t array_type(bridge_writer *w, uint32_t element, uint32_t length)
{
    return length ? spirv_array_type(&w->e, element, length) : element;
}

static uint32_t number_type(bridge_writer *w, gcnspv_scalar_type type, uint32_t components)
{
    return spirv_type_id(&w->e, spirv_vector_of(type, components));
}

static uint32_t float_type(bridge_writer *w, uint32_t components)
{
    return number_type(w, GCNSPV_SCALAR_FLOAT, components);
}

static uint32_t bool_type(bridge_writer *w, uint32_t components)
{
    return spirv_type_id(&w->e, components == 1 ? SPIRV_BOOL
                                                : (spirv_type)(SPIRV_BOOLX2 + components - 2));
}

void bridge_declare(bridge_writer *w, bridge_port *port, SpvDecoration decoration, uint32_t value)
{
    uint32_t type = array_type(w, number_type(w, port->type, port->components), port->elements);
    type = pointer_type(w, port->storage, array_type(w, type, port->vertices));
    port->variable = SPIRV_MAKE(&w->e, globals, SpvOpVariable, type, port->storage);
    SPIRV_DECORATE(&w->e, port->variable, decoration, value);
    LIST_ADD(w->e.space, w->e.interface) = port->variable;
}

static uint32_t point_into(bridge_writer *w, const bridge_port *port, uint32_t vertex,
                           uint32_t element)
{
    uint32_t chain[3] = {port->variable};
    uint32_t length = 1;
    if (port->vertices)
        chain[length++] = vertex;
    if (port->elements)
        chain[length++] = spirv_u32(&w->e, element);
    if (length == 1)
        return port->variable;
    uint32_t type = pointer_type(w, port->storage, number_type(w, port->type, port->components));
    return spirv_make(&w->e, &w->e.body, SpvOpAccessChain, type, chain, length);
}

bridge_value bridge_load(bridge_writer *w, const bridge_port *port, uint32_t vertex,
                         uint32_t element)
{
    uint32_t pointer = point_into(w, port, vertex, element);
    uint32_t type = number_type(w, port->type, port->components);
    return (bridge_value){SPIRV_MAKE(&w->e, body, SpvOpLoad, type, pointer), port->components};
}

void bridge_store(bridge_writer *w, const bridge_port *port, uint32_t vertex, uint32_t element,
                  bridge_value value)
{
    uint32_t pointer = point_into(w, port, vertex, element);
    if (port->type != GCNSPV_SCALAR_FLOAT)
        value.id = SPIRV_MAKE(&w->e, body, SpvOpBitcast,
                              number_type(w, port->type, port->components), value.id);
    SPIRV_PUT(&w->e, body, SpvOpStore, pointer, value.id);
}

bridge_value bridge_constant(bridge_writer *w, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof(bits));
    uint32_t id = pair_map_get(&w->floats, 0, bits);
    if (!id) {
        id = SPIRV_MAKE(&w->e, globals, SpvOpConstant, float_type(w, 1), bits);
        pair_map_put(&w->floats, 0, bits, id);
    }
    return (bridge_value){id, 1};
}

bridge_value bridge_pair(bridge_writer *w, float first, float second)
{
    uint32_t x = bridge_constant(w, first).id;
    uint32_t y = bridge_constant(w, second).id;
    return (bridge_value){
        SPIRV_MAKE(&w->e, globals, SpvOpConstantComposite, float_type(w, 2), x, y), 2};
}

bridge_value bridge_component(bridge_writer *w, bridge_value vector, uint32_t index)
{
    return (bridge_value){
        SPIRV_MAKE(&w->e, body, SpvOpCompositeExtract, float_type(w, 1), vector.id, index), 1};
}

bridge_value bridge_leading(bridge_writer *w, bridge_value vector, uint32_t components)
{
    if (components == vector.components)
        return vector;
    if (components == 1)
        return bridge_component(w, vector, 0);
    const uint32_t operands[] = {vector.id, vector.id, 0, 1, 2};
    return (bridge_value){spirv_make(&w->e, &w->e.body, SpvOpVectorShuffle,
                                     float_type(w, components), operands, 2 + components),
                          components};
}

static uint32_t widen(bridge_writer *w, bridge_value value, uint32_t type, uint32_t components)
{
    if (value.components == components)
        return value.id;
    const uint32_t copies[] = {value.id, value.id, value.id, value.id};
    return spirv_make(&w->e, &w->e.body, SpvOpCompositeConstruct, type, copies, components);
}

bridge_value bridge_compute(bridge_writer *w, SpvOp opcode, bridge_value a, bridge_value b)
{
    uint32_t type = float_type(w, a.components);
    uint32_t id = SPIRV_MAKE(&w->e, body, opcode, type, a.id, widen(w, b, type, a.components));
    SPIRV_DECORATE(&w->e, id, SpvDecorationNoContraction);
    return (bridge_value){id, a.components};
}

bridge_value bridge_test(bridge_writer *w, SpvOp opcode, bridge_value a, bridge_value b)
{
    return (bridge_value){SPIRV_MAKE(&w->e, body, opcode, bool_type(w, a.components), a.id, b.id),
                          a.components};
}

bridge_value bridge_select(bridge_writer *w, bridge_value condition, bridge_value if_true,
                           bridge_value if_false)
{
    uint32_t components = if_true.components;
    if (if_true.id == if_false.id)
        return if_true;
    if (w->e.version < SPIRV_1_4)
        condition.id = widen(w, condition, bool_type(w, components), components);
    return (bridge_value){SPIRV_MAKE(&w->e, body, SpvOpSelect, float_type(w, components),
                                     condition.id, if_true.id, if_false.id),
                          components};
}
