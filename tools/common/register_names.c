#include "tools/common/register_names.h"

#include <stdio.h>
#include <strings.h>

#define SPI_PS_INPUT_CNTL_0 0xa191u
#define PIXEL_INPUT_COUNT 32u

static const struct {
    const char *name;
    uint32_t offset;
} registers[] = {
    {"SPI_SHADER_PGM_RSRC3_PS", 0x2c07},
    {"SPI_SHADER_PGM_RSRC1_PS", 0x2c0a},
    {"SPI_SHADER_PGM_RSRC2_PS", 0x2c0b},
    {"SPI_SHADER_PGM_RSRC3_VS", 0x2c46},
    {"SPI_SHADER_PGM_RSRC1_VS", 0x2c4a},
    {"SPI_SHADER_PGM_RSRC2_VS", 0x2c4b},
    {"SPI_SHADER_USER_DATA_ADDR_LO_GS", 0x2c82},
    {"SPI_SHADER_USER_DATA_ADDR_HI_GS", 0x2c83},
    {"SPI_SHADER_PGM_RSRC3_GS", 0x2c87},
    {"SPI_SHADER_PGM_RSRC1_GS", 0x2c8a},
    {"SPI_SHADER_PGM_RSRC2_GS", 0x2c8b},
    {"SPI_SHADER_PGM_RSRC3_ES", 0x2cc7},
    {"SPI_SHADER_PGM_RSRC1_ES", 0x2cca},
    {"SPI_SHADER_PGM_RSRC2_ES", 0x2ccb},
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
    {"DB_SHADER_CONTROL", 0xa203},
    {"PA_CL_CLIP_CNTL", 0xa204},
    {"PA_CL_VTE_CNTL", 0xa206},
    {"PA_CL_VS_OUT_CNTL", 0xa207},
    {"VGT_INSTANCE_STEP_RATE_0", 0xa2a8},
    {"VGT_INSTANCE_STEP_RATE_1", 0xa2a9},
};

uint32_t register_offset(const char *name)
{
    for (size_t i = 0; i < sizeof registers / sizeof *registers; i++)
        if (strcasecmp(name, registers[i].name) == 0)
            return registers[i].offset;
    for (unsigned i = 0; i < PIXEL_INPUT_COUNT; i++) {
        char input[32];
        (void)snprintf(input, sizeof input, "SPI_PS_INPUT_CNTL_%u", i);
        if (strcasecmp(name, input) == 0)
            return SPI_PS_INPUT_CNTL_0 + i;
    }
    return 0;
}
