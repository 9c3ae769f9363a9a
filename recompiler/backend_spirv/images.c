/* Operations on images. On a host that can't index an array of them, each element gets a case of a
 * switch. */
#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/ir/texture.h"

enum { IMAGE, SAMPLER, MAX_CASES = 4096, MAX_OPERAND_WORDS = 12 };

typedef struct image_op {
    spirv_emitter *e;
    const ir_inst *inst;
    const ir_inst *operands[2];
    uint32_t type; /* of its value, or 0 */
    uint32_t memories[2];
    ir_ref elements[2];
    uint32_t cases[2]; /* the element of the case that is being written, plus 1 */
    bool is_non_uniform;
} image_op;

/* An instruction's operands, with the optional ones that a mask announces. */
typedef struct operand_list {
    uint32_t words[MAX_OPERAND_WORDS];
    uint32_t count;
    uint32_t mask_position;
} operand_list;

static const spirv_memory *memory_of(const image_op *op, uint32_t which)
{
    return &op->e->target->memories[op->memories[which]];
}

static void add(operand_list *list, uint32_t word)
{
    list->words[list->count++] = word;
}

/* They must come in the order of their bits. */
static void add_optional(operand_list *list, uint32_t bit, uint32_t id)
{
    if (!list->mask_position) {
        list->mask_position = list->count;
        add(list, 0);
    }
    list->words[list->mask_position] |= bit;
    add(list, id);
}

static uint32_t operand(const image_op *op, uint32_t group, uint32_t index)
{
    const ir_inst *operands = op->operands[group];
    return spirv_id(op->e, operands->arg[index], operands->flags >> index & 1);
}

static uint32_t mark(const image_op *op, uint32_t id)
{
    if (op->is_non_uniform)
        SPIRV_DECORATE(op->e, id, SpvDecorationNonUniform);
    return id;
}

static bool is_indexed(const image_op *op, uint32_t which)
{
    return op->elements[which] && !op->cases[which] && !ir_is_const(op->e->fn, op->elements[which]);
}

static uint32_t point_at(image_op *op, uint32_t which)
{
    spirv_emitter *e = op->e;
    const spirv_memory *memory = memory_of(op, which);
    const spirv_handle *handle = spirv_handle_of(e, op->memories[which]);
    bool is_storage = memory->kind == SPIRV_MEMORY_STORAGE_IMAGE;
    if (!memory->elements)
        return handle->variable;
    if (is_indexed(op, which))
        spirv_require(e, is_storage ? SPIRV_NEED_STORAGE_ARRAYS : SPIRV_NEED_SAMPLED_ARRAYS);
    if (is_indexed(op, which) && memory->non_uniform) {
        spirv_require(e, SPIRV_NEED_NON_UNIFORM);
        spirv_require(e, is_storage ? SPIRV_NEED_NON_UNIFORM_STORAGE_ARRAYS
                                    : SPIRV_NEED_NON_UNIFORM_SAMPLED_ARRAYS);
        op->is_non_uniform = true;
    }
    uint32_t element = op->cases[which] ? spirv_u32(e, op->cases[which] - 1)
                                        : spirv_id(e, op->elements[which], false);
    uint32_t pointer = spirv_pointer_type(e, SPIRV_IN_HANDLE, handle->type);
    return mark(op, SPIRV_MAKE(e, body, SpvOpAccessChain, pointer, handle->variable, element));
}

/* One that is in no array is loaded once, on entry. */
static uint32_t load_handle(image_op *op, uint32_t which)
{
    spirv_handle *handle = spirv_handle_of(op->e, op->memories[which]);
    if (memory_of(op, which)->elements) {
        uint32_t pointer = point_at(op, which);
        return mark(op, SPIRV_MAKE(op->e, body, SpvOpLoad, handle->type, pointer));
    }
    if (!handle->loaded)
        handle->loaded = SPIRV_MAKE(op->e, inputs, SpvOpLoad, handle->type, handle->variable);
    return handle->loaded;
}

static uint32_t load_sampled_image(image_op *op)
{
    spirv_emitter *e = op->e;
    uint32_t image = load_handle(op, IMAGE);
    uint32_t sampler = load_handle(op, SAMPLER);
    spirv_handle *handle = &e->handles[op->memories[IMAGE]];
    if (image != handle->loaded || sampler != handle->sampler ||
        e->label != handle->sampled_label) {
        uint32_t type = spirv_unique_type(e, SpvOpTypeSampledImage, &handle->type, 1);
        handle->sampled = mark(op, SPIRV_MAKE(e, body, SpvOpSampledImage, type, image, sampler));
        handle->sampler = sampler;
        handle->sampled_label = e->label;
    }
    return handle->sampled;
}

/* The IR has no signed types. */
static uint32_t make_texel(const image_op *op, uint32_t opcode, const operand_list *list)
{
    spirv_emitter *e = op->e;
    bool is_signed =
        memory_of(op, IMAGE)->scalar == GCNSPV_SCALAR_SINT && op->inst->type == IR_B32X4;
    uint32_t id =
        spirv_make(e, &e->body, opcode, is_signed ? spirv_type_id(e, SPIRV_S32X4) : op->type,
                   list->words, list->count);
    return is_signed ? SPIRV_MAKE(e, body, SpvOpBitcast, op->type, id) : id;
}

static uint32_t constant_offset(const image_op *op)
{
    spirv_emitter *e = op->e;
    uint32_t axes = spirv_image_axes(memory_of(op, IMAGE));
    uint32_t parts[3];
    for (uint32_t axis = 0; axis < axes; axis++) {
        uint32_t byte = op->operands[0]->imm >> 8 * axis & 0xff;
        parts[axis] = SPIRV_MAKE(e, globals, SpvOpConstant, spirv_type_id(e, SPIRV_S32),
                                 (byte ^ 0x80) - 0x80);
    }
    if (axes == 1)
        return parts[0];
    return spirv_make(e, &e->globals, SpvOpConstantComposite,
                      spirv_type_id(e, spirv_vector_of(GCNSPV_SCALAR_SINT, axes)), parts, axes);
}

static uint32_t write_sample(image_op *op)
{
    const ir_ref *given = op->operands[0]->arg;
    uint32_t kind = op->inst->flags;
    bool compares = given[IR_TEXTURE_REFERENCE];
    operand_list list = {.count = 0};
    add(&list, load_sampled_image(op));
    add(&list, operand(op, 0, IR_TEXTURE_COORDINATES));
    if (kind == IR_TEXTURE_LOD) {
        spirv_require(op->e, SPIRV_NEED_IMAGE_QUERY);
        return make_texel(op, SpvOpImageQueryLod, &list);
    }
    if (compares)
        add(&list, operand(op, 0, IR_TEXTURE_REFERENCE));
    else if (kind >= IR_TEXTURE_GATHER)
        add(&list, spirv_u32(op->e, kind - IR_TEXTURE_GATHER));
    if (given[IR_TEXTURE_LEVEL])
        add_optional(
            &list, kind == IR_TEXTURE_IMPLICIT ? SpvImageOperandsBiasMask : SpvImageOperandsLodMask,
            operand(op, 0, IR_TEXTURE_LEVEL));
    if (kind == IR_TEXTURE_GRADIENTS) {
        add_optional(&list, SpvImageOperandsGradMask, operand(op, 1, IR_TEXTURE_DX));
        add(&list, operand(op, 1, IR_TEXTURE_DY));
    }
    if (op->operands[0]->imm)
        add_optional(&list, SpvImageOperandsConstOffsetMask, constant_offset(op));
    if (given[IR_TEXTURE_MIN_LOD]) {
        spirv_require(op->e, SPIRV_NEED_MIN_LOD);
        add_optional(&list, SpvImageOperandsMinLodMask, operand(op, 0, IR_TEXTURE_MIN_LOD));
    }
    static const uint8_t opcodes[3][2] = {
        {SpvOpImageSampleImplicitLod, SpvOpImageSampleDrefImplicitLod},
        {SpvOpImageSampleExplicitLod, SpvOpImageSampleDrefExplicitLod},
        {SpvOpImageGather, SpvOpImageDrefGather}};
    return make_texel(
        op, opcodes[kind >= IR_TEXTURE_GATHER ? 2 : kind != IR_TEXTURE_IMPLICIT][compares], &list);
}

static uint32_t write_unsampled(image_op *op)
{
    spirv_emitter *e = op->e;
    bool has_level = op->operands[0]->arg[IR_TEXTURE_LEVEL];
    operand_list list = {.count = 0};
    add(&list, load_handle(op, IMAGE));
    if (op->inst->flags == IR_TEXTURE_FETCH) {
        add(&list, operand(op, 0, IR_TEXTURE_COORDINATES));
        if (has_level)
            add_optional(&list,
                         memory_of(op, IMAGE)->has_samples ? SpvImageOperandsSampleMask
                                                           : SpvImageOperandsLodMask,
                         operand(op, 0, IR_TEXTURE_LEVEL));
        return make_texel(op, SpvOpImageFetch, &list);
    }
    spirv_require(e, SPIRV_NEED_IMAGE_QUERY);
    if (has_level)
        add(&list, operand(op, 0, IR_TEXTURE_LEVEL));
    SpvOp opcode = op->inst->flags == IR_TEXTURE_LEVELS ? SpvOpImageQueryLevels
                   : has_level                          ? SpvOpImageQuerySizeLod
                                                        : SpvOpImageQuerySize;
    return spirv_make(e, &e->body, opcode, op->type, list.words, list.count);
}

static uint32_t write_atomic(image_op *op)
{
    spirv_emitter *e = op->e;
    uint32_t image = point_at(op, IMAGE);
    uint32_t coordinates = operand(op, 0, IR_TEXEL_COORDINATES);
    uint32_t sample =
        op->operands[0]->arg[IR_TEXEL_SAMPLE] ? operand(op, 0, IR_TEXEL_SAMPLE) : spirv_u32(e, 0);
    uint32_t type = spirv_pointer_type(e, SPIRV_IN_IMAGE, op->type);
    return spirv_write_atomic(
        e, op->inst,
        mark(op, SPIRV_MAKE(e, body, SpvOpImageTexelPointer, type, image, coordinates, sample)));
}

static uint32_t write_storage(image_op *op)
{
    spirv_emitter *e = op->e;
    gcnspv_scalar_type scalar = memory_of(op, IMAGE)->scalar;
    operand_list list = {.count = 0};
    add(&list, load_handle(op, IMAGE));
    add(&list, operand(op, 0, IR_TEXEL_COORDINATES));
    if (op->inst->op == IR_OP_WRITE) {
        uint32_t texel = spirv_id(e, op->inst->arg[2], scalar == GCNSPV_SCALAR_FLOAT);
        add(&list, scalar == GCNSPV_SCALAR_SINT
                       ? SPIRV_MAKE(e, body, SpvOpBitcast, spirv_type_id(e, SPIRV_S32X4), texel)
                       : texel);
    }
    if (op->operands[0]->arg[IR_TEXEL_SAMPLE])
        add_optional(&list, SpvImageOperandsSampleMask, operand(op, 0, IR_TEXEL_SAMPLE));
    if (op->inst->op != IR_OP_WRITE)
        return make_texel(op, SpvOpImageRead, &list);
    spirv_put(e, &e->body, SpvOpImageWrite, list.words, list.count);
    return 0;
}

static uint32_t write_once(image_op *op)
{
    op->is_non_uniform = false;
    if (op->inst->op == IR_OP_TEXTURE)
        return op->inst->flags < IR_TEXTURE_FETCH ? write_sample(op) : write_unsampled(op);
    return op->inst->op == IR_OP_MODIFY ? write_atomic(op) : write_storage(op);
}

static bool needs_switch(const image_op *op, uint32_t which)
{
    return is_indexed(op, which) && memory_of(op, which)->is_switched;
}

/* The elements that its index can reach. */
static uint32_t case_count(const image_op *op, uint32_t which)
{
    uint32_t last = ir_at(op->e->fn, op->elements[which])->max;
    return last < memory_of(op, which)->reach ? last + 1 : memory_of(op, which)->reach;
}

static bool follows_image(const image_op *op)
{
    return op->operands[1] && op->operands[1]->imm & IR_ELEMENTS_IN_STEP;
}

static void enter_case(image_op *op, uint32_t which, uint32_t element)
{
    op->cases[which] = element + 1;
    if (which == IMAGE && follows_image(op)) {
        uint32_t other = element + (((op->operands[1]->imm & 0xff) ^ 0x80) - 0x80);
        op->cases[SAMPLER] = other < memory_of(op, SAMPLER)->elements ? other + 1 : 1;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): a switch over samplers within one over images */
static uint32_t write_cases(image_op *op)
{
    spirv_emitter *e = op->e;
    uint32_t which = needs_switch(op, IMAGE) ? IMAGE : SAMPLER;
    if (!needs_switch(op, which))
        return write_once(op);
    uint32_t count = case_count(op, which);
    uint32_t first = e->next_id;
    uint32_t merge = first + count;
    e->next_id = merge + 1;
    uint32_t selector = spirv_id(e, op->elements[which], false);
    SPIRV_PUT(e, body, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    uint32_t *words = spirv_begin(e, &e->body, SpvOpSwitch, 2 * count);
    uint32_t *results = NEW_SCRATCH(e->space, uint32_t, 2 * (size_t)count);
    for (size_t i = 0; i < count; i++) {
        words[2 * i] = i ? (uint32_t)i : selector; /* the first element is the default */
        words[2 * i + 1] = first + (uint32_t)i;
    }
    for (size_t i = 0; i < count; i++) {
        spirv_start_block(e, first + (uint32_t)i);
        enter_case(op, which, (uint32_t)i);
        results[2 * i] = write_cases(op);
        results[2 * i + 1] = e->label;
        SPIRV_PUT(e, body, SpvOpBranch, merge);
    }
    op->cases[which] = 0;
    spirv_start_block(e, merge);
    return op->type ? spirv_make(e, &e->body, SpvOpPhi, op->type, results, 2 * count) : 0;
}

static image_op open_op(spirv_emitter *e, const ir_inst *inst)
{
    image_op op = {.e = e, .inst = inst, .memories = {inst->imm}};
    if (inst->op != IR_OP_TEXTURE) {
        op.operands[0] = ir_at(e->fn, inst->arg[1]);
        op.elements[IMAGE] = op.operands[0]->arg[IR_TEXEL_ELEMENT];
        return op;
    }
    op.memories[IMAGE] &= (1u << IR_TEXTURE_SAMPLER_SHIFT) - 1;
    op.memories[SAMPLER] = inst->imm >> IR_TEXTURE_SAMPLER_SHIFT;
    for (uint32_t i = 0; i < 2; i++)
        op.operands[i] = ir_at(e->fn, inst->arg[i]);
    op.elements[IMAGE] = op.operands[1]->arg[IR_TEXTURE_IMAGE_ELEMENT];
    op.elements[SAMPLER] = op.operands[1]->arg[IR_TEXTURE_SAMPLER_ELEMENT];
    return op;
}

bool spirv_image_has_switch(spirv_emitter *e, const ir_inst *inst)
{
    image_op op = open_op(e, inst);
    return needs_switch(&op, IMAGE) || needs_switch(&op, SAMPLER);
}

bool spirv_texture_is_float(spirv_emitter *e, const ir_inst *inst)
{
    image_op op = open_op(e, inst);
    return inst->flags == IR_TEXTURE_LOD || (inst->flags <= IR_TEXTURE_FETCH &&
                                             memory_of(&op, IMAGE)->scalar == GCNSPV_SCALAR_FLOAT);
}

uint32_t spirv_write_image(spirv_emitter *e, ir_ref ref)
{
    image_op op = open_op(e, ir_at(e->fn, ref));
    if (op.inst->op != IR_OP_WRITE)
        op.type = spirv_type_id(e, spirv_own_type(e, ref));
    if (needs_switch(&op, IMAGE) && needs_switch(&op, SAMPLER) && !follows_image(&op) &&
        case_count(&op, IMAGE) * case_count(&op, SAMPLER) > MAX_CASES)
        workspace_fail(e->space, GCNSPV_ERROR_MISSING_FEATURE, e->origin,
                       "more than %d pairs of an image and a sampler need %s, which the host lacks",
                       MAX_CASES, gcnspv_feature_name(GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS));
    return write_cases(&op);
}
