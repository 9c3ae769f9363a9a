#include "recompiler/shader.h"

#include <gcnspv/geometry.h>

#include "decoder/decoder.h"
#include "recompiler/support/bits.h"

enum { MAX_GROUP_THREADS = 1024, MAX_LDS_SIZE = 65536, MAX_VGPRS = 256 };
enum { LDS_GRANULE = 512, SCRATCH_GRANULE = 1024 };

const char *const shader_assumptions[SHADER_ASSUMPTIONS] = {
    "no PGM_RSRC1: assumed every VGPR, DX10_CLAMP, and denormals in 16 and 64 bits only",
    "no PGM_RSRC2: assumed 16 user SGPRs, the largest LDS, no scratch, and in compute all ids",
    "no COMPUTE_NUM_THREAD: assumed a workgroup of 64 x 1 x 1",
    "no SPI_PS_INPUT_ADDR: assumed centre barycentrics in v0 and v1",
    "no wave size: assumed wave64",
    "no fetch shader and no vertex inputs: assumed that it loads four floats for each attribute, "
    "in order, after the system VGPRs",
    "no PA_CL_VS_OUT_CNTL: assumed point size, layer and viewport in the second position, and clip "
    "distances in the next two",
};

enum {
    THREADS_X,
    THREADS_Y,
    THREADS_Z,
    RSRC1,
    RSRC2,
    RSRC3,
    TMPRING_SIZE,
    INPUT_ENA,
    INPUT_ADDR,
    STAGES_EN,
    REGISTER_COUNT
};

typedef struct launch_registers {
    uint32_t values[REGISTER_COUNT];
    uint32_t given; /* a bit for each */
} launch_registers;

static uint32_t place_in_compute(uint32_t offset)
{
    switch (offset) {
    case GCNSPV_REG_COMPUTE_NUM_THREAD_X: return THREADS_X;
    case GCNSPV_REG_COMPUTE_NUM_THREAD_Y: return THREADS_Y;
    case GCNSPV_REG_COMPUTE_NUM_THREAD_Z: return THREADS_Z;
    case GCNSPV_REG_COMPUTE_PGM_RSRC1: return RSRC1;
    case GCNSPV_REG_COMPUTE_PGM_RSRC2: return RSRC2;
    case GCNSPV_REG_COMPUTE_PGM_RSRC3: return RSRC3;
    case GCNSPV_REG_COMPUTE_TMPRING_SIZE: return TMPRING_SIZE;
    default: return REGISTER_COUNT;
    }
}

static uint32_t place_in_draw(gcnspv_stage stage, uint32_t offset)
{
    static const uint16_t first_registers[] = {
        [GCNSPV_STAGE_VERTEX] = GCNSPV_REG_SPI_SHADER_PGM_RSRC1_VS,
        [GCNSPV_STAGE_PIXEL] = GCNSPV_REG_SPI_SHADER_PGM_RSRC1_PS,
        [GCNSPV_STAGE_PRIMITIVE] = GCNSPV_REG_SPI_SHADER_PGM_RSRC1_GS,
        [GCNSPV_STAGE_LOCAL] = GCNSPV_REG_SPI_SHADER_PGM_RSRC1_LS,
        [GCNSPV_STAGE_HULL] = GCNSPV_REG_SPI_SHADER_PGM_RSRC1_HS,
        [GCNSPV_STAGE_EXPORT] = GCNSPV_REG_SPI_SHADER_PGM_RSRC1_ES,
        [GCNSPV_STAGE_GEOMETRY] = GCNSPV_REG_SPI_SHADER_PGM_RSRC1_GS};
    uint32_t rsrc1 = first_registers[stage];
    if (offset < GCNSPV_REG_SPI_PS_INPUT_ENA)
        return offset - rsrc1 < 2 ? RSRC1 + offset - rsrc1 : REGISTER_COUNT;
    switch (offset) {
    case GCNSPV_REG_SPI_TMPRING_SIZE: return TMPRING_SIZE;
    case GCNSPV_REG_SPI_PS_INPUT_ENA: return INPUT_ENA;
    case GCNSPV_REG_SPI_PS_INPUT_ADDR: return INPUT_ADDR;
    case GCNSPV_REG_VGT_SHADER_STAGES_EN: return STAGES_EN;
    default: return REGISTER_COUNT;
    }
}

static uint32_t place_of(gcnspv_stage stage, uint32_t offset)
{
    return stage == GCNSPV_STAGE_COMPUTE ? place_in_compute(offset) : place_in_draw(stage, offset);
}

bool shader_takes_register(gcnspv_stage stage, uint32_t offset)
{
    /* The cache asks before lift has checked the stage. */
    return (uint32_t)stage <= GCNSPV_STAGE_GEOMETRY && place_of(stage, offset) < REGISTER_COUNT;
}

static launch_registers read_registers(const gcnspv_lift_info *info)
{
    launch_registers found = {.given = 0};
    const gcnspv_stage stage = info->stage;
    const gcnspv_register *given = info->registers;
    for (uint32_t left = info->register_count; left; left--, given++) {
        uint32_t place = place_of(stage, given->offset);
        if (place == REGISTER_COUNT)
            continue;
        found.values[place] = given->value;
        found.given |= 1u << place;
    }
    return found;
}

static void assume(launch_registers *registers, uint32_t place, uint32_t value, uint32_t *assumed,
                   uint32_t assumption)
{
    if (registers->given >> place & 1)
        return;
    registers->values[place] = value;
    *assumed |= assumption;
}

static void assume_registers(launch_registers *registers, shader_info *shader)
{
    enum { ALL_VGPRS = 0x3f, FLOAT_MODE = 0xc0 << 12, DX10_CLAMP = 1 << 21, USER_SGPRS = 16 << 1 };
    enum { ALL_IDS = 7 << 7 | 2 << 11, LARGEST_LDS = MAX_LDS_SIZE / LDS_GRANULE, CENTER = 2 };
    uint32_t rsrc2 = USER_SGPRS;
    if (shader->stage == GCNSPV_STAGE_COMPUTE) {
        rsrc2 |= ALL_IDS | LARGEST_LDS << 15;
        for (uint32_t axis = 0; axis < 3; axis++)
            assume(registers, THREADS_X + axis, axis ? 1 : 64, &shader->assumed,
                   SHADER_ASSUMES_GROUP);
    } else if (shader->stage == GCNSPV_STAGE_PIXEL) {
        rsrc2 |= LARGEST_LDS << 8;
        if (!(registers->given >> INPUT_ENA & 1))
            assume(registers, INPUT_ADDR, CENTER, &shader->assumed, SHADER_ASSUMES_INPUTS);
    }
    assume(registers, RSRC1, ALL_VGPRS | FLOAT_MODE | DX10_CLAMP, &shader->assumed,
           SHADER_ASSUMES_RSRC1);
    assume(registers, RSRC2, rsrc2, &shader->assumed, SHADER_ASSUMES_RSRC2);
}

static void check_target(workspace *space, const shader_info *shader)
{
    if (!gcn_is_isa(shader->code_isa))
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET, "%u is no gcnspv_isa",
                       (unsigned)shader->code_isa);
    if (!gcnspv_stage_name(shader->stage))
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET, "%u is no gcnspv_stage",
                       (unsigned)shader->stage);
    if (!gcn_has_wave_size(shader->isa, shader->wave_size))
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "this ISA has no waves of %u lanes", shader->wave_size);
    if (shader->stage == GCNSPV_STAGE_PRIMITIVE && shader->isa == GCNSPV_ISA_GFX7)
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "this ISA has no primitive shaders");
}

static uint32_t find_parts(const launch_registers *registers, const shader_info *shader)
{
    enum { RUNS_DOMAIN = 1, RUNS_COPY = 2 };
    uint32_t stages = registers->values[STAGES_EN];
    uint32_t runs = bit_field(stages, shader->stage == GCNSPV_STAGE_VERTEX ? 6 : 3, 2);
    uint32_t domain = runs == RUNS_DOMAIN || shader->loads_off_chip_offset ? PART_DOMAIN : 0;
    switch (shader->stage) {
    case GCNSPV_STAGE_VERTEX: return runs == RUNS_COPY ? PART_COPY : domain;
    case GCNSPV_STAGE_LOCAL: return PART_LOCAL;
    case GCNSPV_STAGE_HULL: return PART_HULL | (shader->isa == GCNSPV_ISA_GFX7 ? 0 : PART_LOCAL);
    case GCNSPV_STAGE_EXPORT: return PART_EXPORT | domain;
    case GCNSPV_STAGE_GEOMETRY: return PART_GEOMETRY;
    default:
        if (bit_field(stages, 5, 1))
            return PART_PRIMITIVE | PART_GEOMETRY | PART_EXPORT | domain;
        return domain ? PART_PRIMITIVE | domain : 0;
    }
}

static void place_user_address(shader_info *shader)
{
    bool is_merged = shader->parts & PART_PRIMITIVE || shader->parts == (PART_LOCAL | PART_HULL);
    if (is_merged && shader->user_sgprs <= USER_ADDRESS_SGPR)
        shader->user_address = shader->stage == GCNSPV_STAGE_HULL ? 2 : 1;
}

void shader_add_primitives(shader_info *shader)
{
    shader->parts = PART_PRIMITIVE;
    shader->passes_primitives_through &= shader->knows_stages;
    place_user_address(shader);
}

static void describe_parts(workspace *space, const launch_registers *registers, shader_info *shader)
{
    uint32_t rsrc2 = registers->values[RSRC2];
    bool is_gfx7 = shader->isa == GCNSPV_ISA_GFX7;
    uint32_t granules = 0;
    switch (shader->stage) {
    case GCNSPV_STAGE_LOCAL: granules = bit_field(rsrc2, 7, 9); break;
    case GCNSPV_STAGE_EXPORT: granules = bit_field(rsrc2, 20, 9); break;
    case GCNSPV_STAGE_HULL: granules = is_gfx7 ? 0 : bit_field(rsrc2, 18, 9); break;
    case GCNSPV_STAGE_PRIMITIVE: granules = bit_field(rsrc2, 19, 8); break;
    default: break;
    }
    bool may_be_domain =
        shader->stage != GCNSPV_STAGE_LOCAL && shader->stage != GCNSPV_STAGE_GEOMETRY;
    shader->loads_off_chip_offset =
        may_be_domain && bit_field(rsrc2, shader->stage == GCNSPV_STAGE_PRIMITIVE ? 18 : 7, 1);
    shader->loads_group_info = shader->stage == GCNSPV_STAGE_HULL && bit_field(rsrc2, 8, 1);
    shader->parts = find_parts(registers, shader);
    shader->knows_stages = registers->given >> STAGES_EN & 1;
    place_user_address(shader);
    shader->lds_size =
        shader->assumed & SHADER_ASSUMES_RSRC2 && shader->stage != GCNSPV_STAGE_VERTEX
            ? MAX_LDS_SIZE
            : min_u32(granules * LDS_GRANULE, MAX_LDS_SIZE);
    if (!is_gfx7 && shader->parts & ~(uint32_t)PART_DOMAIN && shader->stage != GCNSPV_STAGE_HULL &&
        shader->stage != GCNSPV_STAGE_PRIMITIVE)
        workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
                       "on gfx10 this stage is only supported as part of a hull or primitive "
                       "shader: geometry without NGG is not");
}

static void describe_group(workspace *space, const launch_registers *registers, shader_info *shader)
{
    uint64_t threads = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        shader->group_size[axis] = bit_field(registers->values[THREADS_X + axis], 0, 16);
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
    shader->lds_size = bit_field(registers->values[RSRC2], 15, 9) * LDS_GRANULE;
    if (shader->lds_size > MAX_LDS_SIZE)
        workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "COMPUTE_PGM_RSRC2 asks for %u bytes of LDS, but a workgroup has at most %d",
                       shader->lds_size, MAX_LDS_SIZE);
}

static void describe_ids(uint32_t rsrc2, shader_info *shader)
{
    for (uint32_t axis = 0; axis < 3; axis++)
        shader->loads_group_id[axis] = bit_field(rsrc2, 7 + axis, 1);
    shader->loads_group_info = bit_field(rsrc2, 10, 1);
    shader->local_id_count = min_u32(bit_field(rsrc2, 11, 2) + 1, 3);
}

static void describe_pixels(const launch_registers *registers, shader_info *shader)
{
    const uint32_t *values = registers->values;
    bool has_both = (registers->given >> INPUT_ENA & 3) == 3;
    shader->placed_inputs = (uint16_t)(values[INPUT_ADDR] | (has_both ? 0 : values[INPUT_ENA]));
    shader->loaded_inputs = has_both ? (uint16_t)values[INPUT_ENA] : shader->placed_inputs;
    shader->loads_wave_count = bit_field(values[RSRC2], 7, 1);
    shader->lds_size = min_u32(bit_field(values[RSRC2], 8, 8) * LDS_GRANULE, MAX_LDS_SIZE);
}

static void describe_vertices(workspace *space, const launch_registers *registers,
                              const gcnspv_lift_info *info, shader_info *shader)
{
    enum { MAX_LOCATIONS = 32 };
    const uint32_t named[] = {info->base_vertex_sgpr, info->base_instance_sgpr,
                              info->draw_index_sgpr};
    if (shader->stage == GCNSPV_STAGE_VERTEX && bit_field(registers->values[RSRC2], 12, 1))
        workspace_fail(space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
                       "streamout is not supported");
    describe_parts(space, registers, shader);
    shader->passes_primitives_through =
        !shader->knows_stages || bit_field(registers->values[STAGES_EN], 25, 1);
    for (uint32_t i = 0; i < COUNT_OF(named); i++) {
        shader->draw_sgprs[i] = named[i];
        if (named[i] > shader->user_sgprs || (named[i] && named[i] == named[(i + 1) % 3]))
            workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                           "the base vertex, base instance and draw index must be different ones "
                           "of the %u user SGPRs",
                           shader->user_sgprs);
    }
    for (uint32_t i = 0; i < info->vertex_input_count; i++) {
        gcnspv_vertex_input input = info->vertex_inputs[i];
        if (input.location >= MAX_LOCATIONS || input.components - 1 >= 4 ||
            input.first_vgpr > MAX_VGPRS - input.components)
            workspace_fail(space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                           "vertex input %u must have a location below %d, and 1 to 4 VGPRs", i,
                           MAX_LOCATIONS);
    }
}

static void describe_draw(workspace *space, const launch_registers *registers,
                          const gcnspv_lift_info *info, shader_info *shader)
{
    enum { MAX_USER_SGPRS = 32 };
    if (shader->isa != GCNSPV_ISA_GFX7 && bit_field(registers->values[RSRC2], 27, 1))
        shader->user_sgprs = MAX_USER_SGPRS;
    shader->group_size[0] = shader->group_threads = shader->wave_size;
    shader->group_size[1] = shader->group_size[2] = shader->group_waves = 1;
    if (shader->stage == GCNSPV_STAGE_PIXEL)
        describe_pixels(registers, shader);
    else
        describe_vertices(space, registers, info, shader);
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
    /* Each stage has this bit elsewhere. */
    uint32_t overflow_bit = shader->stage == GCNSPV_STAGE_COMPUTE ? 26
                            : shader->stage == GCNSPV_STAGE_PIXEL ? 29
                                                                  : 31;
    shader->fp16_overflow_clamps =
        shader->isa != GCNSPV_ISA_GFX7 && bit_field(rsrc1, overflow_bit, 1);
}

static void describe_vgprs(const launch_registers *registers, shader_info *shader)
{
    uint32_t granule = shader->wave_size == 32 ? 8 : 4;
    uint32_t count = (bit_field(registers->values[RSRC1], 0, 6) + 1) * granule;
    if (shader->isa == GCNSPV_ISA_GFX10_3) /* allocates two granules at a time */
        count += count % (2 * granule);
    shader->vgpr_count = min_u32(count, MAX_VGPRS);
    if (shader->isa != GCNSPV_ISA_GFX7 && shader->wave_size == 64)
        shader->shared_vgpr_count = bit_field(registers->values[RSRC3], 0, 4) * 8;
}

void shader_describe(workspace *space, const gcnspv_lift_info *info, shader_info *shader)
{
    *shader = (shader_info){.isa = gcn_is_gfx7(info->isa) ? GCNSPV_ISA_GFX7 : info->isa,
                            .code_isa = info->isa,
                            .stage = info->stage,
                            .wave_size = info->wave_size ? info->wave_size : 64};
    check_target(space, shader);
    launch_registers registers = read_registers(info);
    if (info->flags & GCNSPV_LIFT_ASSUME_REGISTERS) {
        assume_registers(&registers, shader);
        shader->assumed |= info->wave_size ? 0 : SHADER_ASSUMES_WAVE;
    }
    const uint32_t *values = registers.values;
    shader->scratch_size =
        bit_field(values[TMPRING_SIZE], 12, 13) * SCRATCH_GRANULE / shader->wave_size;
    shader->loads_scratch_offset = bit_field(values[RSRC2], 0, 1);
    shader->user_sgprs = bit_field(values[RSRC2], 1, 5);
    if (shader->stage == GCNSPV_STAGE_COMPUTE) {
        describe_group(space, &registers, shader);
        describe_ids(values[RSRC2], shader);
    } else {
        describe_draw(space, &registers, info, shader);
    }
    describe_vgprs(&registers, shader);
    describe_float_mode(values[RSRC1], shader);
}
