/* Types, constants, variables and inputs, each declared when it is first asked for. */
#include <string.h>

#include "recompiler/backend_spirv/emitter.h"

static const struct {
    uint8_t component; /* of a vector */
    uint8_t size;      /* a vector's components, or a number's bits */
} shapes[SPIRV_TYPE_COUNT] = {
    [SPIRV_U8] = {0, 8},
    [SPIRV_U16] = {0, 16},
    [SPIRV_U32] = {0, 32},
    [SPIRV_U64] = {0, 64},
    [SPIRV_F32] = {0, 32},
    [SPIRV_F64] = {0, 64},
    [SPIRV_U32X2] = {SPIRV_U32, 2},
    [SPIRV_U32X3] = {SPIRV_U32, 3},
    [SPIRV_U32X4] = {SPIRV_U32, 4},
    [SPIRV_F32X2] = {SPIRV_F32, 2},
    [SPIRV_F32X3] = {SPIRV_F32, 3},
    [SPIRV_F32X4] = {SPIRV_F32, 4},
    [SPIRV_S32] = {0, 32},
    [SPIRV_S32X2] = {SPIRV_S32, 2},
    [SPIRV_S32X3] = {SPIRV_S32, 3},
    [SPIRV_S32X4] = {SPIRV_S32, 4},
    [SPIRV_F16] = {0, 16},
    [SPIRV_F16X2] = {SPIRV_F16, 2},
    [SPIRV_F16X3] = {SPIRV_F16, 3},
    [SPIRV_F16X4] = {SPIRV_F16, 4},
    [SPIRV_BOOLX2] = {SPIRV_BOOL, 2},
    [SPIRV_BOOLX3] = {SPIRV_BOOL, 3},
    [SPIRV_BOOLX4] = {SPIRV_BOOL, 4},
    [SPIRV_PRODUCT] = {SPIRV_U32, 2},
};

static const uint32_t storage_classes[SPIRV_STORAGE_COUNT] = {
    [SPIRV_IN_BUFFER] = SpvStorageClassStorageBuffer,
    [SPIRV_IN_PUSH] = SpvStorageClassPushConstant,
    [SPIRV_IN_SHARED] = SpvStorageClassWorkgroup,
    [SPIRV_IN_FUNCTION] = SpvStorageClassFunction,
    [SPIRV_IN_DEVICE] = SpvStorageClassPhysicalStorageBuffer,
    [SPIRV_IN_UNIFORM] = SpvStorageClassUniform,
    [SPIRV_IN_INPUT] = SpvStorageClassInput,
    [SPIRV_IN_OUTPUT] = SpvStorageClassOutput,
    [SPIRV_IN_HANDLE] = SpvStorageClassUniformConstant,
    [SPIRV_IN_IMAGE] = SpvStorageClassImage,
};

/* The last is no input of the IR. */
enum { GLOBAL_ID = SPIRV_BUILT_IN_COUNT - 1 };

static const struct {
    uint32_t first_input;
    uint32_t words;
    SpvBuiltIn name;
} built_ins[SPIRV_BUILT_IN_COUNT] = {
    {IR_INPUT_GROUP_ID, 3, SpvBuiltInWorkgroupId},
    {IR_INPUT_LOCAL_ID, 3, SpvBuiltInLocalInvocationId},
    {IR_INPUT_LOCAL_INDEX, 1, SpvBuiltInLocalInvocationIndex},
    {IR_INPUT_SUBGROUP_ID, 1, SpvBuiltInSubgroupId},
    {IR_INPUT_SUBGROUP_INVOCATION, 1, SpvBuiltInSubgroupLocalInvocationId},
    [GLOBAL_ID] = {0, 3, SpvBuiltInGlobalInvocationId},
};

static void require_for_type(spirv_emitter *e, spirv_type type)
{
    switch (type) {
    case SPIRV_U8: spirv_require(e, SPIRV_NEED_STORAGE_8BIT); break;
    case SPIRV_U16: spirv_require(e, SPIRV_NEED_STORAGE_16BIT); break;
    case SPIRV_U64: spirv_require(e, SPIRV_NEED_INT64); break;
    case SPIRV_F16: spirv_require(e, SPIRV_NEED_FLOAT16); break;
    case SPIRV_F64:
        spirv_require(e, SPIRV_NEED_FLOAT64);
        e->routine = 0;
        memset(e->patterns, 0, sizeof(e->patterns));
        break;
    default: break;
    }
}

static uint32_t scalar_type(spirv_emitter *e, spirv_type type)
{
    if (e->types[type])
        return e->types[type];
    require_for_type(e, type);
    uint32_t id = e->types[type] = e->next_id++;
    if (type == SPIRV_VOID || type == SPIRV_BOOL)
        SPIRV_PUT(e, globals, type == SPIRV_VOID ? SpvOpTypeVoid : SpvOpTypeBool, id);
    else if (type == SPIRV_F16 || type == SPIRV_F32 || type == SPIRV_F64)
        SPIRV_PUT(e, globals, SpvOpTypeFloat, id, shapes[type].size);
    else if (shapes[type].size)
        SPIRV_PUT(e, globals, SpvOpTypeInt, id, shapes[type].size, type == SPIRV_S32);
    else
        spirv_fail(e, "a type that SPIR-V lacks");
    return id;
}

uint32_t spirv_declare_type(spirv_emitter *e, spirv_type type)
{
    if (!shapes[type].component)
        return scalar_type(e, type);
    uint32_t component = scalar_type(e, (spirv_type)shapes[type].component);
    uint32_t id = e->types[type] = e->next_id++;
    if (type == SPIRV_PRODUCT)
        SPIRV_PUT(e, globals, SpvOpTypeStruct, id, component, component);
    else
        SPIRV_PUT(e, globals, SpvOpTypeVector, id, component, shapes[type].size);
    return id;
}

/* The id that goes with the key in a short list of pairs. It is 0 when the key is new. */
static uint32_t *look_up(spirv_emitter *e, word_list *pairs, uint32_t key)
{
    for (uint32_t i = 0; i < pairs->count; i += 2) {
        if (pairs->items[i] == key)
            return &pairs->items[i + 1];
    }
    LIST_ADD(e->space, *pairs) = key;
    LIST_ADD(e->space, *pairs) = 0;
    return &LIST_LAST(*pairs);
}

uint32_t spirv_pointer_type(spirv_emitter *e, spirv_storage storage, uint32_t pointee)
{
    uint32_t *id = look_up(e, &e->pointers, pointee * SPIRV_STORAGE_COUNT + storage);
    if (!*id) {
        *id = e->next_id++;
        SPIRV_PUT(e, globals, SpvOpTypePointer, *id, storage_classes[storage], pointee);
    }
    return *id;
}

uint32_t spirv_unique_type(spirv_emitter *e, SpvOp opcode, const uint32_t *operands, uint32_t count)
{
    for (uint32_t i = 0; i < e->unique_types.count; i++) {
        const uint32_t *words = e->globals.items + e->unique_types.items[i];
        if ((words[0] & SpvOpCodeMask) == opcode &&
            (!count || !memcmp(words + 2, operands, count * sizeof(*words))))
            return words[1];
    }
    LIST_ADD(e->space, e->unique_types) = e->globals.count;
    uint32_t *words = spirv_begin(e, &e->globals, opcode, 1 + count);
    for (uint32_t i = 0; i < count; i++)
        words[1 + i] = operands[i];
    return words[0] = e->next_id++;
}

uint32_t spirv_array_type(spirv_emitter *e, uint32_t element, uint32_t length)
{
    return spirv_unique_type(e, SpvOpTypeArray, SPIRV_WORDS(element, spirv_u32(e, length)));
}

uint32_t spirv_variable(spirv_emitter *e, spirv_storage storage, uint32_t pointer_type)
{
    if (storage == SPIRV_IN_FUNCTION)
        return SPIRV_MAKE(e, locals, SpvOpVariable, pointer_type, SpvStorageClassFunction);
    uint32_t id = SPIRV_MAKE(e, globals, SpvOpVariable, pointer_type, storage_classes[storage]);
    if (storage == SPIRV_IN_INPUT || storage == SPIRV_IN_OUTPUT || e->version >= SPIRV_1_4)
        LIST_ADD(e->space, e->interface) = id;
    return id;
}

uint32_t spirv_u32(spirv_emitter *e, uint32_t value)
{
    uint32_t *id = value < SPIRV_SMALL_CONSTANTS ? &e->small_constants[value]
                                                 : look_up(e, &e->constants, value);
    if (!*id)
        *id = SPIRV_MAKE(e, globals, SpvOpConstant, spirv_type_id(e, SPIRV_U32), value);
    return *id;
}

uint32_t spirv_zero(spirv_emitter *e, spirv_type type)
{
    if (type == SPIRV_U32)
        return spirv_u32(e, 0);
    if (!e->zeros[type]) {
        SpvOp opcode = type == SPIRV_BOOL ? SpvOpConstantFalse : SpvOpConstantNull;
        e->zeros[type] = spirv_make(e, &e->globals, opcode, spirv_type_id(e, type), NULL, 0);
    }
    return e->zeros[type];
}

static uint32_t declare_constant(spirv_emitter *e, const ir_inst *inst, bool as_float)
{
    spirv_type type = spirv_type_of(inst->type, as_float);
    if (inst->op == IR_OP_UNDEF || ir_const_bits(inst) == 0)
        return spirv_zero(e, type);
    if (type == SPIRV_U32 && inst->arg[0] < SPIRV_SMALL_CONSTANTS)
        return spirv_u32(e, inst->arg[0]);
    uint32_t type_id = spirv_type_id(e, type);
    if (type == SPIRV_BOOL)
        return spirv_make(e, &e->globals, SpvOpConstantTrue, type_id, NULL, 0);
    if (inst->type == IR_B32)
        return SPIRV_MAKE(e, globals, SpvOpConstant, type_id, inst->arg[0]);
    if (inst->type != IR_B64)
        spirv_fail(e, "a constant vector");
    return SPIRV_MAKE(e, globals, SpvOpConstant, type_id, inst->arg[0], inst->arg[1]);
}

static uint32_t load_built_in(spirv_emitter *e, size_t index)
{
    if (built_ins[index].name == SpvBuiltInSubgroupId ||
        built_ins[index].name == SpvBuiltInSubgroupLocalInvocationId)
        spirv_require(e, SPIRV_NEED_SUBGROUP);
    uint32_t type = spirv_type_id(e, spirv_type_of(ir_vector_type(built_ins[index].words), false));
    uint32_t variable =
        spirv_variable(e, SPIRV_IN_INPUT, spirv_pointer_type(e, SPIRV_IN_INPUT, type));
    SPIRV_DECORATE(e, variable, SpvDecorationBuiltIn, built_ins[index].name);
    if (spirv_is_fragment(e))
        SPIRV_DECORATE(e, variable, SpvDecorationFlat);
    return SPIRV_MAKE(e, inputs, SpvOpLoad, type, variable);
}

static uint32_t built_in_word(spirv_emitter *e, size_t index, uint32_t word)
{
    if (!e->built_ins[index])
        e->built_ins[index] = load_built_in(e, index);
    if (built_ins[index].words == 1)
        return e->built_ins[index];
    return SPIRV_MAKE(e, inputs, SpvOpCompositeExtract, e->types[SPIRV_U32], e->built_ins[index],
                      word);
}

void spirv_define_as_global_id(spirv_emitter *e, ir_ref ref, uint32_t axis)
{
    uint32_t *ids = e->ids[ref];
    ids[false] = built_in_word(e, GLOBAL_ID, axis);
    if (e->uses[ref] & SPIRV_HAS_FLOAT)
        ids[true] = SPIRV_MAKE(e, inputs, SpvOpBitcast, spirv_type_id(e, SPIRV_F32), ids[false]);
}

static uint32_t declare_input(spirv_emitter *e, uint32_t input)
{
    uint32_t type = spirv_type_id(e, SPIRV_U32);
    if (input >= IR_INPUT_CONSTANT) {
        uint32_t id = SPIRV_MAKE(e, globals, SpvOpSpecConstant, type, 0);
        SPIRV_DECORATE(e, id, SpvDecorationSpecId, input - IR_INPUT_CONSTANT);
        return id;
    }
    for (size_t i = 0; i < GLOBAL_ID; i++)
        if (input - built_ins[i].first_input < built_ins[i].words)
            return built_in_word(e, i, input - built_ins[i].first_input);
    spirv_fail(e, "an input that only the guest has");
}

uint32_t spirv_declare_leaf(spirv_emitter *e, ir_ref ref, bool as_float)
{
    const ir_inst *inst = ir_at(e->fn, ref);
    uint32_t *ids = e->ids[ref];
    if (inst->op == IR_OP_CONST || inst->op == IR_OP_UNDEF)
        return ids[as_float] = declare_constant(e, inst, as_float);
    if (inst->op != IR_OP_INPUT)
        spirv_fail(e, "a value that is used before it is defined");
    if (!ids[false])
        ids[false] = declare_input(e, inst->imm);
    if (as_float)
        ids[true] = SPIRV_MAKE(e, inputs, SpvOpBitcast, spirv_type_id(e, SPIRV_F32), ids[false]);
    return ids[as_float];
}
