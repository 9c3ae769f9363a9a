/* What the hardware registers say about a shader's code and its launch. */
#ifndef GCNSPV_RECOMPILER_SHADER_H
#define GCNSPV_RECOMPILER_SHADER_H

#include "recompiler/support/workspace.h"

typedef struct shader_info {
    gcnspv_isa isa;
    gcnspv_stage stage;
    uint32_t wave_size;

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

    /* The float mode. Index 0 is for f32, and 1 for f64 and f16. */
    uint32_t rounding[2]; /* 0 is to nearest even */
    bool keeps_input_denormals[2];
    bool keeps_output_denormals[2];
    bool dx10_clamp;
    bool ieee_mode;
} shader_info;

/* Fails on a description that no hardware could launch. */
void shader_describe(workspace *space, const gcnspv_lift_info *info, shader_info *shader);

#endif
