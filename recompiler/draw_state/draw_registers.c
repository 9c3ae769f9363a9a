/* Where draw state is kept, and what it is when the caller doesn't give it. */
#include <gcnspv/geometry.h>

#include "recompiler/draw_state/draw_state.h"
#include "recompiler/ir/liveness.h"

enum { COLOR_INFO_STRIDE = 15 };

/* DRAW_REGISTER_COUNT for any other register. */
static uint32_t place_of(uint32_t offset)
{
    switch (offset) {
    case GCNSPV_REG_CB_SHADER_MASK: return DRAW_SHADER_MASK;
    case GCNSPV_REG_SPI_SHADER_COL_FORMAT: return DRAW_COLOR_FORMAT;
    case GCNSPV_REG_SPI_SHADER_Z_FORMAT: return DRAW_Z_FORMAT;
    case GCNSPV_REG_DB_SHADER_CONTROL: return DRAW_DEPTH_CONTROL;
    case GCNSPV_REG_PA_CL_VS_OUT_CNTL: return DRAW_OUTPUT_CONTROL;
    case GCNSPV_REG_SPI_BARYC_CNTL: return DRAW_BARYCENTRIC_CONTROL;
    case GCNSPV_REG_SPI_INTERP_CONTROL_0: return DRAW_SPRITE_CONTROL;
    case GCNSPV_REG_PA_CL_CLIP_CNTL: return DRAW_CLIP_CONTROL;
    case GCNSPV_REG_PA_CL_VTE_CNTL: return DRAW_TRANSFORM_CONTROL;
    case GCNSPV_REG_VGT_PRIMITIVE_TYPE: return DRAW_PRIMITIVE;
    case GCNSPV_REG_PA_SU_POINT_SIZE: return DRAW_POINT_SIZE;
    case GCNSPV_REG_VGT_SHADER_STAGES_EN: return DRAW_SHAPE + SHAPE_STAGES;
    case GCNSPV_REG_VGT_LS_HS_CONFIG: return DRAW_SHAPE + SHAPE_PATCHES;
    case GCNSPV_REG_VGT_TF_PARAM: return DRAW_SHAPE + SHAPE_TESSELLATOR;
    case GCNSPV_REG_VGT_HOS_MAX_TESS_LEVEL: return DRAW_SHAPE + SHAPE_MAX_LEVEL;
    case GCNSPV_REG_VGT_HS_OFFCHIP_PARAM: return DRAW_SHAPE + SHAPE_OFF_CHIP;
    case GCNSPV_REG_VGT_GS_MAX_VERT_OUT: return DRAW_SHAPE + SHAPE_MAX_VERTICES;
    case GCNSPV_REG_VGT_GS_INSTANCE_CNT: return DRAW_SHAPE + SHAPE_INVOCATIONS;
    case GCNSPV_REG_VGT_GS_OUT_PRIM_TYPE: return DRAW_SHAPE + SHAPE_OUTPUT;
    case GCNSPV_REG_VGT_ESGS_RING_ITEMSIZE: return DRAW_SHAPE + SHAPE_ESGS_ITEM;
    case GCNSPV_REG_VGT_GS_VERT_ITEMSIZE: return DRAW_SHAPE + SHAPE_VERTEX_ITEM;
    case GCNSPV_REG_VGT_GSVS_RING_ITEMSIZE: return DRAW_SHAPE + SHAPE_GSVS_ITEM;
    case GCNSPV_REG_VGT_GS_MODE: return DRAW_SHAPE + SHAPE_MODE;
    case GCNSPV_REG_VGT_GS_ONCHIP_CNTL: return DRAW_SHAPE + SHAPE_ON_CHIP;
    case GCNSPV_REG_GE_MAX_OUTPUT_PER_SUBGROUP: return DRAW_SHAPE + SHAPE_MAX_OUTPUT;
    case GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_LO_GS: return DRAW_USER_ADDRESSES;
    case GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_HI_GS: return DRAW_USER_ADDRESSES + 1;
    case GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_LO_HS: return DRAW_USER_ADDRESSES + 2;
    case GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_HI_HS: return DRAW_USER_ADDRESSES + 3;
    default: break;
    }
    static const struct {
        uint16_t offset;
        uint8_t count;
        uint8_t place;
    } runs[] = {
        {GCNSPV_REG_SPI_PS_INPUT_CNTL_0, PIXEL_INPUTS, DRAW_INPUTS},
        {GCNSPV_REG_CB_BLEND0_CONTROL, COLOR_TARGETS, DRAW_BLEND},
        {GCNSPV_REG_PA_CL_VPORT_XSCALE, 6, DRAW_VIEWPORT},
        {GCNSPV_REG_VGT_INSTANCE_STEP_RATE_0, 2, DRAW_STEP_RATES},
        {GCNSPV_REG_PA_CL_UCP_0_X, 4 * CLIP_PLANES, DRAW_PLANES},
    };
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        if (offset - runs[i].offset < runs[i].count)
            return runs[i].place + offset - runs[i].offset;
    uint32_t distance = offset - GCNSPV_REG_CB_COLOR0_INFO;
    bool is_info =
        distance < COLOR_TARGETS * COLOR_INFO_STRIDE && distance % COLOR_INFO_STRIDE == 0;
    return is_info ? DRAW_COLOR_INFO + distance / COLOR_INFO_STRIDE : DRAW_REGISTER_COUNT;
}

void set_draw_registers(draw_registers *registers, const gcnspv_register *given, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = place_of(given[i].offset);
        if (place == DRAW_REGISTER_COUNT)
            continue;
        registers->values[place] = given[i].value;
        registers->given |= place < 32 ? 1u << place : 0;
    }
}

bool is_draw_register(uint32_t offset)
{
    return place_of(offset) < DRAW_REGISTER_COUNT;
}

uint32_t draw_register(const draw_registers *registers, uint32_t offset)
{
    uint32_t place = place_of(offset);
    return place < DRAW_REGISTER_COUNT ? registers->values[place] : 0;
}

static void set_defaults(draw_registers *registers)
{
    enum { FLOAT_ONE = 0x3f800000, ONE_PIXEL = 0x00080008 };
    uint32_t *values = registers->values;
    values[DRAW_CLIP_CONTROL] = CLIP_FROM_ZERO_DEPTH;
    values[DRAW_TRANSFORM_CONTROL] = TRANSFORM_ALL | TRANSFORM_W_IS_PLAIN;
    values[DRAW_PRIMITIVE] = PRIMITIVE_TRIANGLES;
    values[DRAW_POINT_SIZE] = ONE_PIXEL;
    values[DRAW_SPRITE_CONTROL] = SPRITES_ENABLED | (SPRITE_S | SPRITE_T << 3 | SPRITE_ONE << 9)
                                                        << SPRITE_SELECTS_SHIFT;
    values[DRAW_STEP_RATES] = values[DRAW_STEP_RATES + 1] = 1;
    for (uint32_t axis = 0; axis < 3; axis++)
        values[DRAW_VIEWPORT + 2 * axis] = FLOAT_ONE;
    for (uint32_t i = 0; i < PIXEL_INPUTS; i++)
        values[DRAW_INPUTS + i] = i;
}

/* The second position is taken for the misc vector, and the next two for clip distances. */
static uint32_t guess_outputs(const export_survey *exports)
{
    const uint8_t *words = exports->words + GCN_EXPORT_POS0;
    uint32_t outputs =
        OUTPUT_MISC_VECTOR | OUTPUT_DISTANCE_VECTOR * 3u | words[2] | (uint32_t)words[3] << 4;
    return outputs | (words[1] & 1 ? OUTPUT_POINT_SIZE : 0) | (words[1] & 4 ? OUTPUT_LAYER : 0) |
           (words[1] & 8 ? OUTPUT_VIEWPORT : 0);
}

static void find_reads(workspace *space, const ir_function *fn, draw_program *program)
{
    const bool *live = ir_find_live(space, fn);
    for (ir_ref ref = IR_FIRST_FREE_REF; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        if (!live[ref] || !ir_has(inst, IR_PER_INVOCATION))
            continue;
        if (inst->op != IR_OP_STAGE_INPUT)
            program->parameters_read |= 1u << inst->imm / 4;
        else if (inst->imm < 32)
            program->inputs_read |= 1u << inst->imm;
    }
}

void describe_draw_program(workspace *space, const gcnspv_lift_info *info, const guest_code *code,
                           const ir_function *fn, shader_info *shader, draw_program *program)
{
    *program = (draw_program){.exports = code->exports};
    draw_registers *registers = &program->registers;
    if (shader->stage == GCNSPV_STAGE_PIXEL)
        find_reads(space, fn, program);
    set_defaults(registers);
    if (!(info->flags & GCNSPV_LIFT_IGNORE_DRAW_STATE))
        set_draw_registers(registers, info->registers, info->register_count);
    const uint8_t *positions = code->exports.words + GCN_EXPORT_POS0;
    if (info->flags & GCNSPV_LIFT_ASSUME_REGISTERS &&
        !(registers->given >> DRAW_OUTPUT_CONTROL & 1) &&
        positions[1] | positions[2] | positions[3]) {
        registers->values[DRAW_OUTPUT_CONTROL] = guess_outputs(&code->exports);
        shader->assumed |= SHADER_ASSUMES_OUTPUTS;
    }
}
