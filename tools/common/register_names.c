#include "tools/common/register_names.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    uint32_t offset;
} registers[] = {
    {"SPI_SHADER_PGM_RSRC4_PS", 0x2c01},
    {"SPI_SHADER_PGM_RSRC3_PS", 0x2c07},
    {"SPI_SHADER_PGM_RSRC1_PS", 0x2c0a},
    {"SPI_SHADER_PGM_RSRC2_PS", 0x2c0b},
    {"SPI_SHADER_PGM_RSRC4_VS", 0x2c41},
    {"SPI_SHADER_PGM_RSRC3_VS", 0x2c46},
    {"SPI_SHADER_PGM_RSRC1_VS", 0x2c4a},
    {"SPI_SHADER_PGM_RSRC2_VS", 0x2c4b},
    {"SPI_SHADER_PGM_RSRC4_GS", 0x2c81},
    {"SPI_SHADER_USER_DATA_ADDR_LO_GS", 0x2c82},
    {"SPI_SHADER_USER_DATA_ADDR_HI_GS", 0x2c83},
    {"SPI_SHADER_PGM_RSRC3_GS", 0x2c87},
    {"SPI_SHADER_PGM_RSRC1_GS", 0x2c8a},
    {"SPI_SHADER_PGM_RSRC2_GS", 0x2c8b},
    {"SPI_SHADER_PGM_RSRC3_ES", 0x2cc7},
    {"SPI_SHADER_PGM_RSRC1_ES", 0x2cca},
    {"SPI_SHADER_PGM_RSRC2_ES", 0x2ccb},
    {"SPI_SHADER_PGM_RSRC4_HS", 0x2d01},
    {"SPI_SHADER_USER_DATA_ADDR_LO_HS", 0x2d02},
    {"SPI_SHADER_USER_DATA_ADDR_HI_HS", 0x2d03},
    {"SPI_SHADER_PGM_RSRC3_HS", 0x2d07},
    {"SPI_SHADER_PGM_RSRC1_HS", 0x2d0a},
    {"SPI_SHADER_PGM_RSRC2_HS", 0x2d0b},
    {"SPI_SHADER_PGM_RSRC3_LS", 0x2d47},
    {"SPI_SHADER_PGM_RSRC1_LS", 0x2d4a},
    {"SPI_SHADER_PGM_RSRC2_LS", 0x2d4b},
    {"COMPUTE_NUM_THREAD_X", 0x2e07},
    {"COMPUTE_NUM_THREAD_Y", 0x2e08},
    {"COMPUTE_NUM_THREAD_Z", 0x2e09},
    {"COMPUTE_PGM_RSRC1", 0x2e12},
    {"COMPUTE_PGM_RSRC2", 0x2e13},
    {"COMPUTE_RESOURCE_LIMITS", 0x2e15},
    {"COMPUTE_TMPRING_SIZE", 0x2e18},
    {"COMPUTE_PGM_RSRC3", 0x2e28},
    {"CB_TARGET_MASK", 0xa08e},
    {"CB_SHADER_MASK", 0xa08f},
    {"CB_BLEND_RED", 0xa105},
    {"CB_BLEND_GREEN", 0xa106},
    {"CB_BLEND_BLUE", 0xa107},
    {"CB_BLEND_ALPHA", 0xa108},
    {"DB_STENCIL_CONTROL", 0xa10b},
    {"DB_STENCILREFMASK", 0xa10c},
    {"DB_STENCILREFMASK_BF", 0xa10d},
    {"PA_CL_VPORT_XSCALE", 0xa10f},
    {"PA_CL_VPORT_XOFFSET", 0xa110},
    {"PA_CL_VPORT_YSCALE", 0xa111},
    {"PA_CL_VPORT_YOFFSET", 0xa112},
    {"PA_CL_VPORT_ZSCALE", 0xa113},
    {"PA_CL_VPORT_ZOFFSET", 0xa114},
    {"SPI_VS_OUT_CONFIG", 0xa1b1},
    {"SPI_PS_INPUT_ENA", 0xa1b3},
    {"SPI_PS_INPUT_ADDR", 0xa1b4},
    {"SPI_INTERP_CONTROL_0", 0xa1b5},
    {"SPI_PS_IN_CONTROL", 0xa1b6},
    {"SPI_BARYC_CNTL", 0xa1b8},
    {"SPI_TMPRING_SIZE", 0xa1ba},
    {"SPI_SHADER_IDX_FORMAT", 0xa1c2},
    {"SPI_SHADER_POS_FORMAT", 0xa1c3},
    {"SPI_SHADER_Z_FORMAT", 0xa1c4},
    {"SPI_SHADER_COL_FORMAT", 0xa1c5},
    {"GE_MAX_OUTPUT_PER_SUBGROUP", 0xa1ff},
    {"DB_DEPTH_CONTROL", 0xa200},
    {"DB_SHADER_CONTROL", 0xa203},
    {"PA_CL_CLIP_CNTL", 0xa204},
    {"PA_SU_SC_MODE_CNTL", 0xa205},
    {"PA_CL_VTE_CNTL", 0xa206},
    {"PA_CL_VS_OUT_CNTL", 0xa207},
    {"PA_CL_NGG_CNTL", 0xa20e},
    {"PA_SU_POINT_SIZE", 0xa280},
    {"VGT_HOS_MAX_TESS_LEVEL", 0xa286},
    {"VGT_GS_MODE", 0xa290},
    {"VGT_GS_ONCHIP_CNTL", 0xa291},
    {"VGT_GSVS_RING_OFFSET_1", 0xa298},
    {"VGT_GSVS_RING_OFFSET_2", 0xa299},
    {"VGT_GSVS_RING_OFFSET_3", 0xa29a},
    {"VGT_GS_OUT_PRIM_TYPE", 0xa29b},
    {"VGT_PRIMITIVEID_EN", 0xa2a1},
    {"VGT_MULTI_PRIM_IB_RESET_EN", 0xa2a5},
    {"VGT_INSTANCE_STEP_RATE_0", 0xa2a8},
    {"VGT_INSTANCE_STEP_RATE_1", 0xa2a9},
    {"VGT_ESGS_RING_ITEMSIZE", 0xa2ab},
    {"VGT_GSVS_RING_ITEMSIZE", 0xa2ac},
    {"VGT_GS_MAX_VERT_OUT", 0xa2ce},
    {"GE_NGG_SUBGRP_CNTL", 0xa2d3},
    {"VGT_SHADER_STAGES_EN", 0xa2d5},
    {"VGT_LS_HS_CONFIG", 0xa2d6},
    {"VGT_GS_VERT_ITEMSIZE", 0xa2d7},
    {"VGT_TF_PARAM", 0xa2db},
    {"VGT_GS_INSTANCE_CNT", 0xa2e4},
    {"PA_SC_SHADER_CONTROL", 0xa310},
    {"VGT_ESGS_RING_SIZE", 0xc240},
    {"VGT_GSVS_RING_SIZE", 0xc241},
    {"VGT_PRIMITIVE_TYPE", 0xc242},
    {"VGT_TF_RING_SIZE", 0xc24e},
    {"VGT_HS_OFFCHIP_PARAM", 0xc24f},
    {"VGT_TF_MEMORY_BASE", 0xc250},
    {"GE_CNTL", 0xc25b},
};

/* Registers that have a number in their name. */
static const struct {
    const char *before, *after;
    uint32_t first, stride, count;
} families[] = {
    {"SPI_PS_INPUT_CNTL_", "", 0xa191, 1, 32},   {"CB_BLEND", "_CONTROL", 0xa1e0, 1, 8},
    {"CB_COLOR", "_INFO", 0xa31c, 15, 8},        {"PA_CL_UCP_", "_X", 0xa16f, 4, 6},
    {"PA_CL_UCP_", "_Y", 0xa170, 4, 6},          {"PA_CL_UCP_", "_Z", 0xa171, 4, 6},
    {"PA_CL_UCP_", "_W", 0xa172, 4, 6},          {"PA_CL_VPORT_XSCALE_", "", 0xa10f, 6, 16},
    {"PA_CL_VPORT_XOFFSET_", "", 0xa110, 6, 16}, {"PA_CL_VPORT_YSCALE_", "", 0xa111, 6, 16},
    {"PA_CL_VPORT_YOFFSET_", "", 0xa112, 6, 16}, {"PA_CL_VPORT_ZSCALE_", "", 0xa113, 6, 16},
    {"PA_CL_VPORT_ZOFFSET_", "", 0xa114, 6, 16},
};

uint32_t register_offset(const char *name)
{
    for (size_t i = 0; i < sizeof registers / sizeof *registers; i++)
        if (strcasecmp(name, registers[i].name) == 0)
            return registers[i].offset;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        if (strncasecmp(name, families[i].before, strlen(families[i].before)) != 0)
            continue;
        for (uint32_t n = 0; n < families[i].count; n++) {
            char member[48];
            (void)snprintf(member, sizeof member, "%s%u%s", families[i].before, n,
                           families[i].after);
            if (strcasecmp(name, member) == 0)
                return families[i].first + n * families[i].stride;
        }
    }
    return 0;
}

bool register_has_name(uint32_t offset)
{
    bool has_name = false;
    for (size_t i = 0; i < sizeof registers / sizeof *registers; i++)
        has_name |= registers[i].offset == offset;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        uint32_t distance = offset - families[i].first;
        has_name |=
            distance % families[i].stride == 0 && distance / families[i].stride < families[i].count;
    }
    return has_name;
}
