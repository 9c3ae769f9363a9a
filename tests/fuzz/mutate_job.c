/* Changes one thing about a job: its code, a register, a descriptor, a setting or its stages. */
#include "tests/fuzz/job.h"

static void mutate_one_of(job_list *list, uint32_t first)
{
    if (list->count > first) {
        uint32_t *word = &list->words[first + random_below(list->count - first)];
        *word = mutate_word(*word);
    }
}

/* Word 1 of a T# has its format, and word 3 of a T# or a V# its type or its format. */
static void mutate_descriptor(job_list *list, uint32_t first)
{
    uint32_t at = first + 4 * random_below((list->count - first) / 4);
    if (at + 4 > list->count || one_in(2))
        mutate_one_of(list, first);
    else if (one_in(2))
        list->words[at + 1] ^= random_bits(2) & 0xfff00000;
    else
        list->words[at + 3] ^= one_in(2) ? random_below(8) << 28 : random_bits(2);
}

static void mutate_registers(job_list *registers)
{
    static const struct {
        uint32_t first;
        uint32_t count;
    } runs[] = {
        {GCNSPV_REG_CB_SHADER_MASK, 1},        {GCNSPV_REG_PA_CL_VPORT_XSCALE, 6},
        {GCNSPV_REG_SPI_PS_INPUT_CNTL_0, 4},   {GCNSPV_REG_SPI_PS_INPUT_ENA, 8},
        {GCNSPV_REG_SPI_SHADER_POS_FORMAT, 3}, {GCNSPV_REG_CB_BLEND0_CONTROL, 2},
        {GCNSPV_REG_DB_SHADER_CONTROL, 5},     {GCNSPV_REG_PA_CL_CLIP_CNTL, 4},
        {GCNSPV_REG_PA_SU_POINT_SIZE, 1},      {GCNSPV_REG_VGT_INSTANCE_STEP_RATE_0, 2},
        {GCNSPV_REG_VGT_SHADER_STAGES_EN, 1},  {GCNSPV_REG_CB_COLOR0_INFO, 1},
        {GCNSPV_REG_VGT_PRIMITIVE_TYPE, 1},    {GCNSPV_REG_COMPUTE_TMPRING_SIZE, 1},
        {GCNSPV_REG_COMPUTE_PGM_RSRC3, 1},
    };
    uint32_t count = registers->count / 2, run = random_below(COUNT(runs));
    uint32_t *pair = &registers->words[2 * (size_t)random_below(count)];
    if (count && !one_in(3)) {
        pair[1] = mutate_word(pair[1]);
        if (one_in(16))
            pair[0] = 0;
    } else if (count < CASE_MAX_REGISTERS) {
        pair = &registers->words[2 * (size_t)count];
        pair[0] = runs[run].first + random_below(runs[run].count);
        pair[1] = one_in(2) ? random_below(24) : random_bits(1 + random_below(3));
        registers->count = 2 * count + 2;
    }
}

static void mutate_setting(job_list *settings, uint32_t first, uint32_t end)
{
    settings->words[first + random_below(end - first)] =
        one_in(4) ? 0 : random_bits(1 + random_below(3));
}

static void mutate_pipeline(job *j, job_stage *stage)
{
    /* The generation that shares most encodings with each. */
    static const uint32_t relatives[] = {4, 2, 3, 1, 0};
    uint32_t *isa = &j->settings.words[JOB_ISA];
    switch (random_below(6)) {
    case 0: stage->settings.words[STAGE_KIND] = random_below(GCNSPV_STAGE_GEOMETRY); break;
    case 1: stage->settings.words[STAGE_IS_WAVE32] ^= 1; break;
    case 2:
        if (j->stage_count > 1)
            *stage = j->stages[--j->stage_count];
        break;
    default: *isa = relatives[*isa % COUNT(relatives)]; break;
    }
}

size_t mutate_job(uint8_t *bytes, size_t size)
{
    static job j;
    read_job(&j, bytes, size);
    job_stage *stage = &j.stages[random_below(j.stage_count)];
    switch (random_below(16)) {
    case 0: mutate_pipeline(&j, stage); break;
    case 1: j.settings.words[JOB_EMIT_FLAGS] = random_bits(4); break;
    case 2: mutate_setting(&j.settings, JOB_EMIT_FLAGS, JOB_SETTINGS); break;
    case 3: mutate_setting(&stage->settings, STAGE_LIFT_FLAGS, STAGE_SETTINGS); break;
    case 4:
    case 5: mutate_registers(&stage->registers); break;
    case 6:
    case 7:
        if (j.chunk_count && !one_in(4))
            mutate_descriptor(&j.chunks[random_below(j.chunk_count)], 2);
        else
            mutate_descriptor(&stage->user_data, 0);
        break;
    default: mutate_code(job_target(&j, stage), &stage->code); break;
    }
    return write_job(&j, bytes);
}
