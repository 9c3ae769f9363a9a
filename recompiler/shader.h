/* What the hardware registers say about a shader's code and its launch. */
#ifndef GCNSPV_RECOMPILER_SHADER_H
#define GCNSPV_RECOMPILER_SHADER_H

#include "recompiler/support/workspace.h"

enum {
    SHADER_ASSUMES_RSRC1 = 1 << 0,
    SHADER_ASSUMES_RSRC2 = 1 << 1,
    SHADER_ASSUMES_GROUP = 1 << 2,
    SHADER_ASSUMES_INPUTS = 1 << 3,
    SHADER_ASSUMES_WAVE = 1 << 4,
    SHADER_ASSUMES_ATTRIBUTES = 1 << 5,
    SHADER_ASSUMES_OUTPUTS = 1 << 6,
    SHADER_ASSUMPTIONS = 7
};

/* A caveat's text for each of those bits. */
extern const char *const shader_assumptions[SHADER_ASSUMPTIONS];

/* The work that a stage does in a draw with geometry or tessellation. */
enum {
    PART_LOCAL = 1 << 0,
    PART_HULL = 1 << 1,
    PART_DOMAIN = 1 << 2,
    PART_EXPORT = 1 << 3, /* with PART_DOMAIN, the domain shader feeds a geometry shader */
    PART_GEOMETRY = 1 << 4,
    PART_COPY = 1 << 5,
    PART_PRIMITIVE = 1 << 6 /* it exports the primitives too */
};

/* A merged stage's s0 and s1 come from registers, and are kept as these user SGPRs. */
enum { USER_ADDRESS_SGPR = 30 };

typedef struct shader_info {
    gcnspv_isa isa;      /* a PS4 Pro's is GCNSPV_ISA_GFX7 */
    gcnspv_isa code_isa; /* for the decoder */
    gcnspv_stage stage;
    uint32_t wave_size;

    uint32_t assumed; /* SHADER_ASSUMES_* */

    /* Of a vertex or pixel shader: one wave. */
    uint32_t group_size[3];
    uint32_t group_threads;
    uint32_t group_waves;
    uint32_t lds_size;     /* in bytes */
    uint32_t scratch_size; /* in bytes, for each lane */
    uint32_t vgpr_count;   /* that are allocated */
    uint32_t
        shared_vgpr_count; /* after those: lanes n and n + 32 of a wave64 have one between them */

    /* The registers that the hardware loads, in their order. */
    uint32_t user_sgprs;
    bool loads_group_id[3];
    bool loads_group_info;
    bool loads_scratch_offset;
    uint32_t local_id_count;
    uint32_t draw_sgprs[3]; /* base vertex, base instance and draw index, as lift is given them */
    bool loads_wave_count;
    bool passes_primitives_through; /* a primitive comes in the form that it is exported in */
    uint16_t placed_inputs;         /* SPI_PS_INPUT_ADDR */
    uint16_t loaded_inputs;         /* SPI_PS_INPUT_ENA */

    /* The float mode. Index 0 is for f32, and 1 for f64 and f16. */
    uint32_t rounding[2]; /* 0 is to nearest even */
    bool keeps_input_denormals[2];
    bool keeps_output_denormals[2];
    bool dx10_clamp;
    bool ieee_mode;

    uint32_t parts;       /* PART_* */
    uint8_t user_address; /* of a merged stage: 1 for the GS's registers, 2 for the HS's, or 0 */
    bool loads_off_chip_offset;
    bool knows_stages; /* it was given VGT_SHADER_STAGES_EN */
    /* Of a module that emit makes from such a stage. */
    bool shares_work;     /* its lanes read what others wrote to the work buffer */
    uint32_t work_access; /* GCNSPV_ACCESS_* */
    bool is_past_vertex_stage;
    bool fp16_overflow_clamps; /* FP16_OVFL */
} shader_info;

/* Whether it comes before the rasterizer. */
static inline bool shader_is_vertex(const shader_info *shader)
{
    return shader->stage != GCNSPV_STAGE_COMPUTE && shader->stage != GCNSPV_STAGE_PIXEL;
}

/* For a primitive shader that turns out to cull or make primitives. */
void shader_add_primitives(shader_info *shader);

/* Fails on a description that no hardware could launch. */
void shader_describe(workspace *space, const gcnspv_lift_info *info, shader_info *shader);

/* A cache tells programs apart by these registers and by draw state, and by no other. */
bool shader_takes_register(gcnspv_stage stage, uint32_t offset);

#endif
