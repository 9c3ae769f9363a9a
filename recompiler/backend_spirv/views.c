/* The variables through which memory is seen: one for each memory and element in use. */
#include <stdlib.h>

#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/support/bits.h"

/* A buffer's types and their decorations take about as many words as this many bitcasts. */
enum { BITCASTS_PER_BUFFER_TYPE = 7 };

static const struct {
    uint8_t type;
    uint8_t bytes;
} elements[SPIRV_ELEMENT_COUNT] = {
    [SPIRV_ELEMENT_8] = {SPIRV_U8, 1},        [SPIRV_ELEMENT_16] = {SPIRV_U16, 2},
    [SPIRV_ELEMENT_32] = {SPIRV_U32, 4},      [SPIRV_ELEMENT_32X2] = {SPIRV_U32X2, 8},
    [SPIRV_ELEMENT_32X4] = {SPIRV_U32X4, 16}, [SPIRV_ELEMENT_64] = {SPIRV_U64, 8},
};

static const spirv_memory *memory_of(const spirv_emitter *e, const spirv_view *view)
{
    return &e->target->memories[view->memory];
}

/* A barrier makes a write visible to another invocation only through coherent accesses. */
bool spirv_is_coherent(const spirv_emitter *e, const spirv_memory *memory)
{
    return memory->coherent ||
           (e->orders_buffers && e->reads_changing_buffer && spirv_may_change(memory));
}

static spirv_element element_of(spirv_emitter *e, const ir_inst *inst)
{
    if (inst->flags & (IR_ACCESS_BYTE | IR_ACCESS_SHORT))
        return inst->flags & IR_ACCESS_BYTE ? SPIRV_ELEMENT_8 : SPIRV_ELEMENT_16;
    switch (inst->op == IR_OP_WRITE ? ir_at(e->fn, inst->arg[2])->type : inst->type) {
    case IR_B32: return SPIRV_ELEMENT_32;
    case IR_B32X2: return SPIRV_ELEMENT_32X2;
    case IR_B32X4: return SPIRV_ELEMENT_32X4;
    case IR_B64: return SPIRV_ELEMENT_64;
    default: spirv_fail(e, "an access of a size that no element has");
    }
}

static uint32_t add_view(spirv_emitter *e, uint32_t memory, spirv_element element)
{
    if (e->views.count == 0)
        LIST_ADD(e->space, e->views) = (spirv_view){0};
    LIST_ADD(e->space, e->views) = (spirv_view){
        .element = (uint8_t)element,
        .is_integer = element < SPIRV_ELEMENT_32,
        .memory = memory,
        .next = e->first_views[memory],
    };
    return e->first_views[memory] = e->views.count - 1;
}

static uint32_t find_view(spirv_emitter *e, uint32_t memory, spirv_element element,
                          bool is_invariant)
{
    for (uint32_t i = e->first_views[memory]; i; i = e->views.items[i].next) {
        if (e->views.items[i].element == element && e->views.items[i].is_invariant == is_invariant)
            return i;
    }
    uint32_t added = add_view(e, memory, element);
    e->views.items[added].is_invariant = is_invariant;
    return added;
}

/* A vector in a block may not straddle a multiple of 16 bytes. */
static uint32_t find_push_view(spirv_emitter *e, const ir_inst *read)
{
    const ir_inst *index = ir_at(e->fn, read->arg[1]);
    const spirv_memory *memory = &e->target->memories[read->imm];
    if (index->op != IR_OP_CONST || index->arg[0] >= memory->words || ir_has(read, IR_EFFECT))
        spirv_fail(e, "an access that push constants don't allow");
    uint32_t word = index->arg[0], base = memory->offset / 4;
    for (uint32_t i = e->first_views[read->imm]; i; i = e->views.items[i].next) {
        spirv_view *view = &e->views.items[i];
        if ((base + view->first_word) / 4 == (base + word) / 4) {
            view->first_word = min_u32(view->first_word, word);
            view->last_word = max_u32(view->last_word, word);
            return i;
        }
    }
    uint32_t added = add_view(e, read->imm, SPIRV_ELEMENT_32);
    e->views.items[added].first_word = e->views.items[added].last_word = word;
    return added;
}

spirv_view *spirv_assign_view(spirv_emitter *e, ir_ref access)
{
    const ir_inst *inst = ir_at(e->fn, access);
    e->origin = inst->origin;
    if (inst->op < IR_OP_READ || inst->op > IR_OP_MODIFY)
        spirv_fail(e, "an access to guest memory");
    if (inst->imm >= e->target->memory_count)
        spirv_fail(e, "an access to a memory that the target lacks");
    const spirv_memory *memory = &e->target->memories[inst->imm];
    spirv_element element = element_of(e, inst);
    bool is_device_number = memory->kind == SPIRV_MEMORY_DEVICE && element == SPIRV_ELEMENT_64;
    bool is_image = memory->kind == SPIRV_MEMORY_STORAGE_IMAGE;
    bool is_shared_pair = memory->kind == SPIRV_MEMORY_SHARED && element == SPIRV_ELEMENT_32X2;
    bool is_row = memory->kind == SPIRV_MEMORY_UNIFORM && element == SPIRV_ELEMENT_32X4;
    if (memory->kind != SPIRV_MEMORY_BUFFER && element != SPIRV_ELEMENT_32 && !is_shared_pair &&
        !is_row && !is_device_number && !is_image)
        spirv_fail(e, "an access of a size that only buffers have");
    if (e->target->stage && memory->kind != SPIRV_MEMORY_PRIVATE &&
        (memory->written || ir_has(inst, IR_EFFECT)))
        spirv_require(e,
                      spirv_is_fragment(e) ? SPIRV_NEED_FRAGMENT_STORES : SPIRV_NEED_VERTEX_STORES);

    bool is_invariant = inst->op == IR_OP_READ_INVARIANT && spirv_may_change(memory);
    e->view_of[access] = memory->kind == SPIRV_MEMORY_PUSH
                             ? find_push_view(e, inst)
                             : find_view(e, inst->imm, element, is_invariant);
    spirv_view *view = &e->views.items[e->view_of[access]];
    view->is_integer |= inst->op == IR_OP_MODIFY || memory->scalar != GCNSPV_SCALAR_FLOAT;
    e->has_storage_images |= is_image;
    view->is_polled |= inst->op == IR_OP_READ && (inst->flags & IR_ACCESS_COHERENT);
    e->reads_changing_buffer |= inst->op == IR_OP_READ && spirv_may_change(memory);
    return view;
}

/* Buffers share their types, so a few bitcasts can be cheaper than having both kinds. */
void spirv_choose_view_types(spirv_emitter *e)
{
    int64_t savings[SPIRV_ELEMENT_COUNT][2] = {{0}};
    for (uint32_t i = 1; i < e->views.count; i++) {
        const spirv_view *view = &e->views.items[i];
        if (memory_of(e, view)->kind != SPIRV_MEMORY_BUFFER)
            continue;
        if (view->is_integer)
            savings[view->element][false] += UINT32_MAX;
        else
            savings[view->element][view->float_votes > 0] += abs(view->float_votes);
    }
    for (uint32_t i = 1; i < e->views.count; i++) {
        spirv_view *view = &e->views.items[i];
        const int64_t *saved = savings[view->element];
        bool is_float =
            view->float_votes > 0 || memory_of(e, view)->kind == SPIRV_MEMORY_STORAGE_IMAGE;
        if (memory_of(e, view)->kind == SPIRV_MEMORY_BUFFER &&
            saved[is_float] < BITCASTS_PER_BUFFER_TYPE)
            is_float = saved[true] > saved[false];
        view->is_float = is_float && !view->is_integer;
    }
}

spirv_type spirv_element_type(const spirv_view *view)
{
    return spirv_type_of(elements[view->element].type, view->is_float);
}

/* A block whose one member is the array. */
static uint32_t declare_block(spirv_emitter *e, uint32_t array, uint32_t stride)
{
    uint32_t block = e->next_id++;
    SPIRV_PUT(e, globals, SpvOpTypeStruct, block, array);
    SPIRV_DECORATE(e, array, SpvDecorationArrayStride, stride);
    SPIRV_DECORATE(e, block, SpvDecorationBlock);
    SPIRV_PUT(e, decorations, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0);
    return block;
}

static uint32_t block_of(spirv_emitter *e, const spirv_view *view, uint32_t element)
{
    uint32_t *block = &e->buffer_blocks[spirv_element_type(view)];
    if (!*block) {
        uint32_t array = e->next_id++;
        SPIRV_PUT(e, globals, SpvOpTypeRuntimeArray, array, element);
        *block = declare_block(e, array, elements[view->element].bytes);
    }
    return *block;
}

static uint32_t buffer_pointer_type(spirv_emitter *e, const spirv_view *view, uint32_t element)
{
    uint32_t block = block_of(e, view, element);
    if (!memory_of(e, view)->elements)
        return spirv_pointer_type(e, SPIRV_IN_BUFFER, block);
    uint32_t length = spirv_u32(e, memory_of(e, view)->elements);
    uint32_t buffers = e->next_id++;
    SPIRV_PUT(e, globals, SpvOpTypeArray, buffers, block, length);
    return spirv_pointer_type(e, SPIRV_IN_BUFFER, buffers);
}

static uint32_t array_pointer_type(spirv_emitter *e, const spirv_view *view, uint32_t element)
{
    const spirv_memory *memory = memory_of(e, view);
    uint32_t count = memory->words / (view->element == SPIRV_ELEMENT_32X2 ? 2 : 1);
    /* SPIR-V has no empty array. */
    uint32_t length = spirv_u32(e, count ? count : 1);
    uint32_t array = e->next_id++;
    SPIRV_PUT(e, globals, SpvOpTypeArray, array, element, length);
    return spirv_pointer_type(e, (spirv_storage)memory->kind, array);
}

static bool has_other_view(const spirv_emitter *e, const spirv_view *view)
{
    for (uint32_t i = e->first_views[view->memory]; i; i = e->views.items[i].next) {
        if (&e->views.items[i] != view && !e->views.items[i].is_invariant)
            return true;
    }
    return false;
}

static void decorate_buffer(spirv_emitter *e, const spirv_view *view)
{
    const spirv_memory *memory = memory_of(e, view);
    uint32_t id = view->variable;
    SPIRV_DECORATE(e, id, SpvDecorationDescriptorSet, memory->set);
    SPIRV_DECORATE(e, id, SpvDecorationBinding, memory->binding);
    if (view->is_invariant || !memory->written)
        SPIRV_DECORATE(e, id, SpvDecorationNonWritable);
    if (view->is_invariant)
        return;
    if (memory->aliased || (memory->written && has_other_view(e, view)))
        SPIRV_DECORATE(e, id, SpvDecorationAliased);
    if (spirv_is_coherent(e, memory))
        SPIRV_DECORATE(e, id, SpvDecorationCoherent);
    /* Coherent alone still lets a driver merge two loads, or hoist one out of a loop. */
    if (view->is_polled)
        SPIRV_DECORATE(e, id, SpvDecorationVolatile);
}

static void declare_view(spirv_emitter *e, spirv_view *view)
{
    const spirv_memory *memory = memory_of(e, view);
    spirv_storage storage = (spirv_storage)memory->kind;
    uint32_t element = spirv_type_id(e, spirv_element_type(view));
    uint32_t pointer = storage == SPIRV_IN_BUFFER ? buffer_pointer_type(e, view, element)
                                                  : array_pointer_type(e, view, element);
    view->variable = spirv_variable(e, storage, pointer);
    view->pointer_type = spirv_pointer_type(e, storage, element);
    if (storage == SPIRV_IN_BUFFER)
        decorate_buffer(e, view);
}

static uint32_t point_at_device(spirv_emitter *e, const spirv_view *view, const ir_inst *place)
{
    spirv_require(e, SPIRV_NEED_DEVICE_ADDRESS);
    uint32_t element = spirv_type_id(e, spirv_element_type(view));
    uint32_t type = spirv_pointer_type(e, SPIRV_IN_DEVICE, block_of(e, view, element));
    uint32_t start = SPIRV_MAKE(e, body, SpvOpBitcast, type, spirv_id(e, place->arg[0], false));
    uint32_t member = spirv_u32(e, 0), index = spirv_id(e, place->arg[1], false);
    return SPIRV_MAKE(e, body, SpvOpAccessChain, spirv_pointer_type(e, SPIRV_IN_DEVICE, element),
                      start, member, index);
}

/* Its words and its rows are views of one variable, where they are of one kind of number. */
static uint32_t uniform_variable(spirv_emitter *e, const spirv_view *view)
{
    for (uint32_t i = e->first_views[view->memory]; i; i = e->views.items[i].next)
        if (e->views.items[i].variable && e->views.items[i].is_float == view->is_float)
            return e->views.items[i].variable;
    uint32_t *block = &e->uniform_blocks[view->is_float];
    if (!*block) {
        uint32_t row = spirv_type_id(e, spirv_type_of(SPIRV_U32X4, view->is_float));
        uint32_t length = spirv_u32(e, SPIRV_UNIFORM_ROWS), array = e->next_id++;
        SPIRV_PUT(e, globals, SpvOpTypeArray, array, row, length);
        *block = declare_block(e, array, elements[SPIRV_ELEMENT_32X4].bytes);
    }
    uint32_t id =
        spirv_variable(e, SPIRV_IN_UNIFORM, spirv_pointer_type(e, SPIRV_IN_UNIFORM, *block));
    SPIRV_DECORATE(e, id, SpvDecorationDescriptorSet, memory_of(e, view)->set);
    SPIRV_DECORATE(e, id, SpvDecorationBinding, memory_of(e, view)->binding);
    return id;
}

static uint32_t point_into_row(spirv_emitter *e, spirv_view *view, const ir_inst *place)
{
    if (!view->variable) {
        view->variable = uniform_variable(e, view);
        view->pointer_type =
            spirv_pointer_type(e, SPIRV_IN_UNIFORM, spirv_type_id(e, spirv_element_type(view)));
    }
    uint32_t member = spirv_u32(e, 0), row = spirv_id(e, place->arg[0], false);
    if (!place->arg[1])
        return SPIRV_MAKE(e, body, SpvOpAccessChain, view->pointer_type, view->variable, member,
                          row);
    uint32_t word = spirv_id(e, place->arg[1], false);
    return SPIRV_MAKE(e, body, SpvOpAccessChain, view->pointer_type, view->variable, member, row,
                      word);
}

static uint32_t point_into_array(spirv_emitter *e, const spirv_view *view, uint32_t indices)
{
    uint32_t type = spirv_type_id(e, SPIRV_U32);
    uint32_t index = SPIRV_MAKE(e, body, SpvOpCompositeExtract, type, indices, 0);
    uint32_t buffer = SPIRV_MAKE(e, body, SpvOpCompositeExtract, type, indices, 1);
    uint32_t member = spirv_u32(e, 0);
    uint32_t pointer = SPIRV_MAKE(e, body, SpvOpAccessChain, view->pointer_type, view->variable,
                                  buffer, member, index);
    spirv_require(e, SPIRV_NEED_BUFFER_ARRAYS);
    if (memory_of(e, view)->non_uniform) {
        spirv_require(e, SPIRV_NEED_NON_UNIFORM);
        spirv_require(e, SPIRV_NEED_NON_UNIFORM_BUFFER_ARRAYS);
        SPIRV_DECORATE(e, buffer, SpvDecorationNonUniform);
        SPIRV_DECORATE(e, pointer, SpvDecorationNonUniform);
    }
    return pointer;
}

static uint32_t point_at_element(spirv_emitter *e, const spirv_view *view, uint32_t index)
{
    if (memory_of(e, view)->kind != SPIRV_MEMORY_BUFFER)
        return SPIRV_MAKE(e, body, SpvOpAccessChain, view->pointer_type, view->variable, index);
    uint32_t member = spirv_u32(e, 0);
    return SPIRV_MAKE(e, body, SpvOpAccessChain, view->pointer_type, view->variable, member, index);
}

/* Whether it is known to dominate the block that is being written. */
static bool is_in_sight(const spirv_emitter *e, uint32_t block)
{
    enum { MOST_STEPS = 16 };
    uint32_t above = e->block;
    for (uint32_t step = 0; step < MOST_STEPS && above && above != block; step++)
        above = e->blocks[above].above;
    return above == block;
}

static uint32_t find_chain(const spirv_emitter *e, uint32_t view, ir_ref index)
{
    enum { MOST_TRIES = 4 };
    uint32_t number = e->values[index].latest_chain;
    for (uint32_t tries = 0; number && tries < MOST_TRIES; tries++) {
        const spirv_pointer *chain = &e->chains.items[number - 1];
        if (chain->view == view && is_in_sight(e, chain->block))
            return chain->id;
        number = chain->earlier;
    }
    return 0;
}

uint32_t spirv_write_pointer(spirv_emitter *e, ir_ref access)
{
    spirv_view *view = &e->views.items[e->view_of[access]];
    ir_ref place = ir_at(e->fn, access)->arg[1];
    if (memory_of(e, view)->kind == SPIRV_MEMORY_DEVICE)
        return point_at_device(e, view, ir_at(e->fn, place));
    if (memory_of(e, view)->kind == SPIRV_MEMORY_UNIFORM)
        return point_into_row(e, view, ir_at(e->fn, place));
    if (!view->variable)
        declare_view(e, view);
    uint32_t index = spirv_id(e, place, false);
    if (memory_of(e, view)->elements)
        return point_into_array(e, view, index);
    uint32_t id = find_chain(e, e->view_of[access], place);
    if (id)
        return id;
    id = point_at_element(e, view, index);
    if (ir_at(e->fn, access)->arg[0] == IR_TRUE) {
        LIST_ADD(e->space, e->chains) =
            (spirv_pointer){e->view_of[access], id, e->block, e->values[place].latest_chain};
        e->values[place].latest_chain = e->chains.count;
    }
    return id;
}
