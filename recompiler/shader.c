#include "recompiler/shader.h"

#include "decoder/decoder.h"
#include "recompiler/support/bits.h"

enum { MAX_GROUP_THREADS = 1024, MAX_LDS_SIZE = 65536, MAX_VGPRS = 256 };
enum { LDS_GRANULE = 512, SCRATCH_GRANULE = 1024 };

typedef struct compute_registers {
    uint32_t threads[3];
    uint32_t rsrc1;
    uint32_t rsrc2;
    uint32_t rsrc3;
    uint32_t tmpring_size;
} compute_registers;

static compute_registers read_registers(const gcnspv_lift_info *info)
{
    compute_registers found = {0};
    for (uint32_t i = 0; i < info->register_count; i++) {
        uint32_t value = info->registers[i].value;
        switch (info->registers[i].offset) {
        case GCNSPV_REG_COMPUTE_NUM_THREAD_X: found.threads[0] = value; break;
        case GCNSPV_REG_COMPUTE_NUM_THREAD_Y: found.threads[1] = value; break;
        case GCNSPV_REG_COMPUTE_NUM_THREAD_Z: found.threads[2] = value; break;
        case GCNSPV_REG_COMPUTE_PGM_RSRC1: found.rsrc1 = value; break;
        case GCNSPV_REG_COMPUTE_PGM_RSRC2: found.rsrc2 = value; break;
        case GCNSPV_REG_COMPUTE_PGM_RSRC3: found.rsrc3 = value; break;
        case GCNSPV_REG_COMPUTE_TMPRING_SIZE: found.tmpring_size = value; break;
        default: break;
        }
    }
    return found;
}

static void check_target(workspace *space, const shader_info *shader)
{
    const char *stage = gcnspv_stage_name(shader->stage);
    if (shader->isa < GCNSPV_ISA_GFX7 || shader->isa > GCNSPV_ISA_GFX10_3)
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET, "%u is no gcnspv_isa",
                       (unsigned)shader->isa);
    if (!stage)
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET, "%u is no gcnspv_stage",
                       (unsigned)shader->stage);
    if (!gcn_has_wave_size(shader->isa, shader->wave_size))
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "this ISA has no waves of %u lanes", shader->wave_size);
    if (shader->stage != GCNSPV_STAGE_COMPUTE)
        workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
                       "the %s stage is not supported", stage);
}

static void describe_group(workspace *space, const compute_registers *registers,
                           shader_info *shader)
{
    uint64_t threads = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        shader->group_size[axis] = bit_field(registers->threads[axis], 0, 16);
        threads *= shader->group_size[axis];
    }
    if (!threads || threads > MAX_GROUP_THREADS)
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "COMPUTE_NUM_THREAD_X, _Y and _Z give a workgroup of %u x %u x %u, but it "
                       "must have 1 to %d threads",
                       shader->group_size[0], shader->group_size[1], shader->group_size[2],
                       MAX_GROUP_THREADS);
    shader->group_threads = (uint32_t)threads;
    shader->group_waves = (shader->group_threads + shader->wave_size - 1) / shader->wave_size;
    shader->scratch_size =
        bit_field(registers->tmpring_size, 12, 13) * SCRATCH_GRANULE / shader->wave_size;
    shader->lds_size = bit_field(registers->rsrc2, 15, 9) * LDS_GRANULE;
    if (shader->lds_size > MAX_LDS_SIZE)
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "COMPUTE_PGM_RSRC2 asks for %u bytes of LDS, but a workgroup has at most %d",
                       shader->lds_size, MAX_LDS_SIZE);
}

static void describe_launch(uint32_t rsrc2, shader_info *shader)
{
    shader->loads_scratch_offset = bit_field(rsrc2, 0, 1);
    shader->user_sgprs = bit_field(rsrc2, 1, 5);
    for (uint32_t axis = 0; axis < 3; axis++)
        shader->loads_group_id[axis] = bit_field(rsrc2, 7 + axis, 1);
    shader->loads_group_info = bit_field(rsrc2, 10, 1);
    shader->local_id_count = min_u32(bit_field(rsrc2, 11, 2) + 1, 3);
}

static void describe_float_mode(uint32_t rsrc1, shader_info *shader)
{
    for (uint32_t i = 0; i < 2; i++) {
        shader->rounding[i] = bit_field(rsrc1, 12 + 2 * i, 2);
        shader->keeps_input_denormals[i] = bit_field(rsrc1, 16 + 2 * i, 1);
        shader->keeps_output_denormals[i] = bit_field(rsrc1, 17 + 2 * i, 1);
    }
    shader->dx10_clamp = bit_field(rsrc1, 21, 1);
    shader->ieee_mode = bit_field(rsrc1, 23, 1);
}

static void describe_vgprs(const compute_registers *registers, shader_info *shader)
{
    uint32_t granule = shader->wave_size == 32 ? 8 : 4;
    uint32_t count = (bit_field(registers->rsrc1, 0, 6) + 1) * granule;
    if (shader->isa == GCNSPV_ISA_GFX10_3) /* allocates two granules at a time */
        count += count % (2 * granule);
    shader->vgpr_count = min_u32(count, MAX_VGPRS);
    if (shader->isa != GCNSPV_ISA_GFX7 && shader->wave_size == 64)
        shader->shared_vgpr_count = bit_field(registers->rsrc3, 0, 4) * 8;
}

void shader_describe(workspace *space, const gcnspv_lift_info *info, shader_info *shader)
{
    *shader = (shader_info){.isa = info->isa,
                            .stage = info->stage,
                            .wave_size = info->wave_size ? info->wave_size : 64};
    check_target(space, shader);
    compute_registers registers = read_registers(info);
    describe_group(space, &registers, shader);
    describe_vgprs(&registers, shader);
    describe_launch(registers.rsrc2, shader);
    describe_float_mode(registers.rsrc1, shader);
}
