/* What lift may leave in a function, beyond sound types: the flags and immediates that emit
 * indexes by or branches on. An operation that is missing here makes thaw lift its program again,
 * which tests/cache reports. */
#include "recompiler/ir/guest_image.h"
#include "recompiler/ir/stage.h"
#include "recompiler/stored/stored.h"

enum { STAGE_ATTRIBUTE_WORDS = 4 * 32, IMAGE_MODE_BITS = IMAGE_CHANNEL_SHIFT + 2 };

static bool input_is_sound(const shader_info *shader, const ir_inst *inst)
{
    uint32_t input = inst->imm;
    if (inst->type != ir_input_type(input))
        return false;
    if (input - IR_INPUT_USER_SGPR < MAX_USER_SGPRS || input - IR_INPUT_CODE_ADDRESS < 2 ||
        input == IR_INPUT_LANE || input == IR_INPUT_LAUNCHED)
        return true;
    if (shader->parts)
        return input - IR_INPUT_SYSTEM_SGPR <= IR_SYSTEM_COUNT;
    return shader->stage == GCNSPV_STAGE_COMPUTE
               ? input < IR_INPUT_CODE_ADDRESS
               : input == IR_INPUT_LIVE && shader->stage == GCNSPV_STAGE_PIXEL;
}

static bool stage_input_is_sound(const shader_info *shader, uint32_t input)
{
    if (shader->stage == GCNSPV_STAGE_PIXEL)
        return input < IR_STAGE_VERTEX_ID;
    if (shader->parts && input >= IR_STAGE_LOCAL_VERTEX && input < IR_STAGE_VERTEX_OFFSET + 6)
        return true;
    return shader_is_vertex(shader) &&
           ((input >= IR_STAGE_VERTEX_ID && input <= IR_STAGE_DRAW_INDEX) ||
            input - IR_STAGE_ATTRIBUTE < STAGE_ATTRIBUTE_WORDS);
}

static bool export_is_sound(const shader_info *shader, uint32_t target)
{
    if (shader->stage == GCNSPV_STAGE_PIXEL)
        return target <= GCN_EXPORT_MRTZ;
    if (target == GCN_EXPORT_PRIM)
        return shader->parts & PART_PRIMITIVE;
    return (shader->stage == GCNSPV_STAGE_VERTEX || shader->stage == GCNSPV_STAGE_PRIMITIVE) &&
           (target - GCN_EXPORT_POS0 < 4 || target - GCN_EXPORT_PARAM0 < PIXEL_INPUTS);
}

static bool pixel_operation_is_sound(const ir_inst *inst)
{
    bool names_parameter = inst->imm < 4 * PIXEL_INPUTS;
    switch (inst->op) {
    case IR_OP_PARAMETER:
        return names_parameter && (inst->flags & IR_PARAMETER_TERM) <= IR_PARAMETER_P20 &&
               inst->flags < (IR_PARAMETER_LOW_HALF | IR_PARAMETER_HIGH_HALF);
    case IR_OP_INTERPOLATE:
        return names_parameter && inst->flags >= GCNSPV_INTERPOLATION_SAMPLE &&
               inst->flags <= GCNSPV_INTERPOLATION_LINEAR_CENTROID;
    case IR_OP_INTERPOLATE_I:
    case IR_OP_INTERPOLATE_J: return names_parameter;
    case IR_OP_QUAD_READ: return inst->imm <= UINT8_MAX;
    case IR_OP_DERIVATIVE: return inst->imm <= (IR_DERIVATIVE_Y | IR_DERIVATIVE_COARSE);
    case IR_OP_QUAD_ANY: return true;
    case IR_OP_DISCARD: return inst->imm <= IR_DISCARD_LATE;
    case IR_OP_SAMPLE_IN_QUAD: return inst->imm >> IMAGE_MODE_BITS == 0;
    default: return false;
    }
}

static bool format_is_sound(const ir_inst *access)
{
    enum { SOURCES = IR_FORMAT_OF_INSTRUCTION | IR_FORMAT_OF_DESCRIPTOR };
    uint32_t source = access->imm & ~(uint32_t)(IR_FORMAT_MASK | IR_FORMAT_D16);
    return !access->imm || (source && source != SOURCES && !(source & ~(uint32_t)SOURCES) &&
                            !(access->flags & (IR_ACCESS_BYTE | IR_ACCESS_SHORT)));
}

bool operation_is_sound(const gcnspv_program *program, const ir_inst *inst)
{
    const shader_info *shader = &program->shader;
    if (ir_has(inst, IR_ARITHMETIC))
        return inst->type != IR_ADDRESS;
    switch (inst->op) {
    case IR_OP_CONST:
    case IR_OP_UNDEF:
    case IR_OP_VECTOR:
    case IR_OP_EXTRACT:
    case IR_OP_LANE_BIT:
    case IR_OP_OPERANDS:
    case IR_OP_IMAGE:
    case IR_OP_SAMPLER:
    case IR_OP_BUFFER_ADDRESS:
    case IR_OP_POINTER_ADDRESS:
    case IR_OP_LDS_ADDRESS:
    case IR_OP_SCRATCH_ADDRESS:
    case IR_OP_GDS_ADDRESS: return true;
    case IR_OP_COPY: return inst->type != IR_ADDRESS && inst->arg[0];
    case IR_OP_INPUT:
        return input_is_sound(shader, inst) &&
               (inst->imm - IR_INPUT_CODE_ADDRESS >= 2 || program->plan.reads_code_address);
    case IR_OP_BALLOT:
    case IR_OP_ANY:
    case IR_OP_READ_FIRST:
    case IR_OP_READ_LANE:
    case IR_OP_SHUFFLE:
        return (shader->parts || program->waves.form != GCNSPV_FORM_PER_LANE) &&
               inst->type != IR_ADDRESS;
    case IR_OP_EMIT: return shader->stage == GCNSPV_STAGE_GEOMETRY && !inst->imm && !inst->arg[1];
    case IR_OP_STAGE_INPUT: return stage_input_is_sound(shader, inst->imm);
    case IR_OP_EXPORT: return export_is_sound(shader, inst->imm);
    case IR_OP_TEXEL_ADDRESS:
    case IR_OP_SAMPLE: return inst->imm >> IMAGE_MODE_BITS == 0;
    case IR_OP_LOAD:
    case IR_OP_LOAD_INVARIANT:
    case IR_OP_STORE: return format_is_sound(inst);
    case IR_OP_ATOMIC: return !inst->imm && !(inst->flags & (IR_ACCESS_BYTE | IR_ACCESS_SHORT));
    case IR_OP_BARRIER:
        return inst->imm < IR_ORDER_GATHERS ||
               (inst->imm == IR_GATHERING_BARRIER && shader->stage == GCNSPV_STAGE_COMPUTE &&
                shader->group_waves == 1 && program->waves.form == GCNSPV_FORM_PER_LANE);
    default: return shader->stage == GCNSPV_STAGE_PIXEL && pixel_operation_is_sound(inst);
    }
}

/* ---- Addresses ---- */

#define SOURCE(name) (1u << SOURCE_##name)

/* Whether every resource that the address may name exists, and has one of these sources. */
static bool names_resources(const resource_plan *plan, const ir_inst *address, uint32_t sources)
{
    if (address_route_of(address) == ROUTE_CHOICE &&
        (address->imm >= plan->choice_words || !plan->choices[address->imm] ||
         plan->choices[address->imm] >= plan->choice_words - address->imm))
        return false;
    uint32_t count = 0;
    const uint32_t *options = route_options(address, plan->choices, &count);
    for (uint32_t i = 0; i < count; i++)
        if (options[i] >= plan->resource_count ||
            !(sources >> plan->resources[options[i]].source & 1))
            return false;
    return true;
}

static bool global_address_is_sound(const gcnspv_program *program, const ir_inst *address)
{
    const resource_plan *plan = &program->plan;
    bool is_buffer = address->op == IR_OP_BUFFER_ADDRESS;
    ir_type first = (ir_type)ir_at(program->fn, address->arg[0])->type;
    bool has_base = first == (is_buffer ? IR_B32X4 : IR_B32);
    uint32_t own = is_buffer ? SOURCE(BUFFER) : SOURCE(POINTER);
    if (is_buffer && address->flags & IR_ADDRESS_64 && !address->arg[1])
        return false;
    switch (address_route_of(address)) {
    case ROUTE_PAGES: return has_base && (is_buffer || address->arg[1]);
    case ROUTE_RESOURCE: return first == IR_VOID && names_resources(plan, address, own);
    case ROUTE_CHOICE: return first == IR_B32 && names_resources(plan, address, own);
    case ROUTE_CODE:
        return has_base && plan->reads_code_address &&
               names_resources(plan, address, SOURCE(CODE) | (is_buffer ? SOURCE(CODE_BUFFER) : 0));
    case ROUTE_TABLE:
        return has_base && is_buffer &&
               names_resources(plan, address, SOURCE(POINTER_TABLE) | SOURCE(BUFFER_TABLE));
    default: return false;
    }
}

static bool descriptor_is_sound(const gcnspv_program *program, const ir_inst *descriptor)
{
    bool is_image = descriptor->op == IR_OP_IMAGE;
    address_route route = address_route_of(descriptor);
    uint32_t sources = route == ROUTE_TABLE ? is_image ? SOURCE(IMAGE_TABLE) : SOURCE(SAMPLER_TABLE)
                       : is_image ? SOURCE(IMAGE)
                                            : SOURCE(SAMPLER);
    ir_type first = (ir_type)ir_at(program->fn, descriptor->arg[0])->type;
    return (route == ROUTE_RESOURCE || route == ROUTE_CHOICE || route == ROUTE_TABLE) &&
           first == (route == ROUTE_RESOURCE ? IR_VOID : IR_B32) && !descriptor->arg[1] &&
           names_resources(&program->plan, descriptor, sources);
}

static bool access_is_sound(const gcnspv_program *program, const ir_inst *access)
{
    const ir_inst *address = ir_at(program->fn, access->arg[1]);
    ir_type type = access_type(program->fn, access);
    bool is_atomic = access->op == IR_OP_ATOMIC;
    if (!is_atomic && type == IR_B64)
        return false;
    switch (address->op) {
    case IR_OP_BUFFER_ADDRESS: return !access->imm || !(address->flags & IR_ADDRESS_SCALAR);
    case IR_OP_TEXEL_ADDRESS:
        return !access->imm && (is_atomic || type == IR_B32X4) &&
               access->op != IR_OP_LOAD_INVARIANT;
    case IR_OP_POINTER_ADDRESS:
    case IR_OP_LDS_ADDRESS:
    case IR_OP_SCRATCH_ADDRESS:
    case IR_OP_GDS_ADDRESS: return !access->imm;
    default: return false;
    }
}

static bool sample_is_sound(const ir_function *fn, const ir_inst *sample)
{
    const ir_inst *rest = ir_at(fn, sample->arg[3]);
    return ir_at(fn, sample->arg[0])->op == IR_OP_IMAGE &&
           ir_at(fn, sample->arg[1])->op == IR_OP_SAMPLER &&
           (sample->arg[2] ? ir_at(fn, sample->arg[2])->type >= IR_B32X3
                           : !(sample->imm & (IMAGE_OFFSET | IMAGE_BIAS | IMAGE_COMPARE))) &&
           (sample->op == IR_OP_SAMPLE ? rest->op == IR_OP_OPERANDS : rest->type != IR_B64);
}

static bool has_only_words(const ir_function *fn, const ir_inst *inst)
{
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        if (ir_at(fn, inst->arg[i])->type == IR_B64)
            return false;
    return true;
}

bool addressing_is_sound(const gcnspv_program *program, const ir_inst *inst)
{
    const ir_function *fn = program->fn;
    switch (inst->op) {
    case IR_OP_BUFFER_ADDRESS:
    case IR_OP_POINTER_ADDRESS: return global_address_is_sound(program, inst);
    case IR_OP_LDS_ADDRESS:
        return inst->flags < (program->shader.parts && !inst->imm ? IR_RING_COUNT : 1) &&
               inst->imm <= program->plan.has_own_shared_word;
    case IR_OP_SCRATCH_ADDRESS:
        return !inst->flags && (!inst->imm || inst->imm == program->plan.register_words);
    case IR_OP_GDS_ADDRESS: return !inst->flags;
    case IR_OP_IMAGE:
    case IR_OP_SAMPLER: return descriptor_is_sound(program, inst);
    case IR_OP_OPERANDS: return has_only_words(fn, inst);
    case IR_OP_TEXEL_ADDRESS:
        return ir_at(fn, inst->arg[0])->op == IR_OP_IMAGE && has_only_words(fn, inst);
    case IR_OP_SAMPLE:
    case IR_OP_SAMPLE_IN_QUAD: return sample_is_sound(fn, inst);
    default: return ir_has(inst, IR_MEMORY) && access_is_sound(program, inst);
    }
}
