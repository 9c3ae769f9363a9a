/* Where draw state is kept, and what it is when the caller doesn't give it. */
#include <gcnspv/geometry.h>

#include "recompiler/draw_state/draw_state.h"

enum { COLOR_INFO_STRIDE = 15 };

/* Nearly all are context registers, which a table finds. It has each place plus 1. */
enum { FIRST_CONTEXT_REGISTER = 0xa000, CONTEXT_REGISTERS = 0x400 };

#define AT(offset, place) [(offset)-FIRST_CONTEXT_REGISTER] = ((place) + 1)
#define AT_2(offset, place) AT(offset, place), AT((offset) + 1, (place) + 1)
#define AT_4(offset, place) AT_2(offset, place), AT_2((offset) + 2, (place) + 2)
#define AT_8(offset, place) AT_4(offset, place), AT_4((offset) + 4, (place) + 4)
#define AT_16(offset, place) AT_8(offset, place), AT_8((offset) + 8, (place) + 8)
#define COLOR_INFO(n) AT(GCNSPV_REG_CB_COLOR0_INFO + COLOR_INFO_STRIDE * (n), DRAW_COLOR_INFO + (n))

static const uint8_t context_places[CONTEXT_REGISTERS] = {
    AT(GCNSPV_REG_CB_SHADER_MASK, DRAW_SHADER_MASK),
    AT(GCNSPV_REG_SPI_SHADER_COL_FORMAT, DRAW_COLOR_FORMAT),
    AT(GCNSPV_REG_SPI_SHADER_Z_FORMAT, DRAW_Z_FORMAT),
    AT(GCNSPV_REG_DB_SHADER_CONTROL, DRAW_DEPTH_CONTROL),
    AT(GCNSPV_REG_PA_CL_VS_OUT_CNTL, DRAW_OUTPUT_CONTROL),
    AT(GCNSPV_REG_SPI_BARYC_CNTL, DRAW_BARYCENTRIC_CONTROL),
    AT(GCNSPV_REG_SPI_INTERP_CONTROL_0, DRAW_SPRITE_CONTROL),
    AT(GCNSPV_REG_PA_CL_CLIP_CNTL, DRAW_CLIP_CONTROL),
    AT(GCNSPV_REG_PA_CL_VTE_CNTL, DRAW_TRANSFORM_CONTROL),
    AT(GCNSPV_REG_PA_SU_POINT_SIZE, DRAW_POINT_SIZE),
    AT(GCNSPV_REG_VGT_SHADER_STAGES_EN, DRAW_SHAPE + SHAPE_STAGES),
    AT(GCNSPV_REG_VGT_LS_HS_CONFIG, DRAW_SHAPE + SHAPE_PATCHES),
    AT(GCNSPV_REG_VGT_TF_PARAM, DRAW_SHAPE + SHAPE_TESSELLATOR),
    AT(GCNSPV_REG_VGT_HOS_MAX_TESS_LEVEL, DRAW_SHAPE + SHAPE_MAX_LEVEL),
    AT(GCNSPV_REG_VGT_GS_MAX_VERT_OUT, DRAW_SHAPE + SHAPE_MAX_VERTICES),
    AT(GCNSPV_REG_VGT_GS_INSTANCE_CNT, DRAW_SHAPE + SHAPE_INVOCATIONS),
    AT(GCNSPV_REG_VGT_GS_OUT_PRIM_TYPE, DRAW_SHAPE + SHAPE_OUTPUT),
    AT(GCNSPV_REG_VGT_ESGS_RING_ITEMSIZE, DRAW_SHAPE + SHAPE_ESGS_ITEM),
    AT(GCNSPV_REG_VGT_GS_VERT_ITEMSIZE, DRAW_SHAPE + SHAPE_VERTEX_ITEM),
    AT(GCNSPV_REG_VGT_GSVS_RING_ITEMSIZE, DRAW_SHAPE + SHAPE_GSVS_ITEM),
    AT(GCNSPV_REG_VGT_GS_MODE, DRAW_SHAPE + SHAPE_MODE),
    AT(GCNSPV_REG_VGT_GS_ONCHIP_CNTL, DRAW_SHAPE + SHAPE_ON_CHIP),
    AT(GCNSPV_REG_GE_MAX_OUTPUT_PER_SUBGROUP, DRAW_SHAPE + SHAPE_MAX_OUTPUT),
    AT_16(GCNSPV_REG_SPI_PS_INPUT_CNTL_0, DRAW_INPUTS),
    AT_16(GCNSPV_REG_SPI_PS_INPUT_CNTL_0 + 16, DRAW_INPUTS + 16),
    AT_8(GCNSPV_REG_CB_BLEND0_CONTROL, DRAW_BLEND),
    AT_4(GCNSPV_REG_PA_CL_VPORT_XSCALE, DRAW_VIEWPORT),
    AT_2(GCNSPV_REG_PA_CL_VPORT_XSCALE + 4, DRAW_VIEWPORT + 4),
    AT_2(GCNSPV_REG_VGT_INSTANCE_STEP_RATE_0, DRAW_STEP_RATES),
    AT_16(GCNSPV_REG_PA_CL_UCP_0_X, DRAW_PLANES),
    AT_8(GCNSPV_REG_PA_CL_UCP_0_X + 16, DRAW_PLANES + 16),
    COLOR_INFO(0),
    COLOR_INFO(1),
    COLOR_INFO(2),
    COLOR_INFO(3),
    COLOR_INFO(4),
    COLOR_INFO(5),
    COLOR_INFO(6),
    COLOR_INFO(7)};

/* At least DRAW_REGISTER_COUNT for any other register. */
static inline uint32_t place_of(uint32_t offset)
{
    if (offset - FIRST_CONTEXT_REGISTER < CONTEXT_REGISTERS)
        return context_places[offset - FIRST_CONTEXT_REGISTER] - 1u;
    switch (offset) {
    case GCNSPV_REG_VGT_PRIMITIVE_TYPE: return DRAW_PRIMITIVE;
    case GCNSPV_REG_VGT_HS_OFFCHIP_PARAM: return DRAW_SHAPE + SHAPE_OFF_CHIP;
    case GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_LO_GS: return DRAW_USER_ADDRESSES;
    case GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_HI_GS: return DRAW_USER_ADDRESSES + 1;
    case GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_LO_HS: return DRAW_USER_ADDRESSES + 2;
    case GCNSPV_REG_SPI_SHADER_USER_DATA_ADDR_HI_HS: return DRAW_USER_ADDRESSES + 3;
    default: return DRAW_REGISTER_COUNT;
    }
}

void set_draw_registers(draw_registers *registers, const gcnspv_register *given, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = place_of(given[i].offset);
        if (place >= DRAW_REGISTER_COUNT)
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

void note_pixel_reads(const ir_function *fn, const word_list *inputs, const bool *live,
                      draw_program *program)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        const ir_inst *inst = ir_at(fn, inputs->items[i]);
        if (!live[inputs->items[i]])
            continue;
        if (inst->op != IR_OP_STAGE_INPUT)
            program->parameters_read |= 1u << inst->imm / 4;
        else if (inst->imm < 32)
            program->inputs_read |= 1u << inst->imm;
    }
}

void describe_draw_program(const gcnspv_lift_info *info, const guest_code *code,
                           shader_info *shader, draw_program *program)
{
    *program = (draw_program){.exports = code->exports};
    draw_registers *registers = &program->registers;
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
