/* Launches workgroups and decides which wave runs.
 *
 * A group normally runs to its end before the next starts. But a wave may be waiting for another,
 * so its turn is limited, and when it seems to poll memory one more group is let in. */
#include "tools/reference/reference.h"
#include "tools/reference/wave.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_GROUP_THREADS 1024u
#define MAX_RESIDENT_GROUPS 256u
#define STEPS_PER_TURN 4096u
#define POLLS_PER_TURN 64u

/* What is undefined starts as these, so that relying on it shows. */
#define JUNK_WORD 0xdeadbeefu
#define JUNK_BYTE 0xcd

typedef struct group {
    wave *waves;
    uint8_t *memory; /* follows the waves: LDS, then each wave's scratch */
} group;

typedef struct dispatch {
    machine machine;
    uint32_t group_threads;
    uint32_t group_waves;
    uint32_t next_id[3];
    bool all_launched;
    group resident[MAX_RESIDENT_GROUPS]; /* oldest first */
    uint32_t resident_count;
    bool polling;
    uint64_t step_limit;
    uint64_t last_ending; /* the clock when a wave last ended */
} dispatch;

static uint32_t stage_register(const machine *m, uint32_t offset)
{
    return case_register(m->stage, offset);
}

static uint32_t group_size(const case_stage *stage, unsigned axis)
{
    return field(case_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X + axis), 0, 16);
}

static uint64_t thread_count(const case_stage *stage)
{
    return (uint64_t)group_size(stage, 0) * group_size(stage, 1) * group_size(stage, 2);
}

static void allocate_resources(machine *m)
{
    uint32_t granule = m->target.wave_size == 32 ? 8 : 4;
    m->vgpr_count = (field(stage_register(m, GCNSPV_REG_COMPUTE_PGM_RSRC1), 0, 6) + 1) * granule;
    if (m->target.isa == GCNSPV_ISA_GFX10_3)
        m->vgpr_count += m->vgpr_count % (2 * granule);
    if (!gcn_is_gfx7(m->target.isa) && m->target.wave_size == 64)
        m->shared_vgpr_count = field(stage_register(m, GCNSPV_REG_COMPUTE_PGM_RSRC3), 0, 4) * 8;
    m->lds_size = field(stage_register(m, GCNSPV_REG_COMPUTE_PGM_RSRC2), 15, 9) * 512;
    m->scratch_size = field(stage_register(m, GCNSPV_REG_COMPUTE_TMPRING_SIZE), 12, 13) * 1024;
    memset(m->gds, JUNK_BYTE, sizeof m->gds);
}

static bool check_launch(const guest_case *guest, const case_stage *stage, case_error *error)
{
    uint32_t wave_size = stage->wave_size;
    if (!gcn_is_isa(guest->isa))
        return case_fail(error, "the case has no valid ISA");
    if (!gcn_has_wave_size(guest->isa, wave_size))
        return case_fail(error, "this ISA has no waves of %u lanes", wave_size);
    uint64_t threads = thread_count(stage);
    if (threads == 0 || threads > MAX_GROUP_THREADS)
        return case_fail(error,
                         "COMPUTE_NUM_THREAD_X, _Y and _Z give %" PRIu64
                         " threads, and a workgroup has 1 to %u",
                         threads, MAX_GROUP_THREADS);
    return true;
}

static void configure(dispatch *d)
{
    machine *m = &d->machine;
    for (unsigned axis = 0; axis < 3; axis++)
        d->all_launched |= m->guest->dispatch[axis] == 0;
    d->group_threads = (uint32_t)thread_count(m->stage);
    d->group_waves = (d->group_threads - 1) / m->target.wave_size + 1;
    allocate_resources(m);
}

static void load_sgprs(const dispatch *d, wave *w, uint32_t index)
{
    const case_stage *stage = d->machine.stage;
    uint32_t rsrc2 = stage_register(&d->machine, GCNSPV_REG_COMPUTE_PGM_RSRC2);
    uint32_t *next = w->scalars;
    for (uint32_t i = 0; i < field(rsrc2, 1, 5); i++)
        *next++ = i < stage->user_data_count ? stage->user_data[i] : 0;
    for (unsigned axis = 0; axis < 3; axis++)
        if (bit(rsrc2, 7 + axis))
            *next++ = d->next_id[axis];
    if (bit(rsrc2, 10))
        *next++ = d->group_waves | index << 6 | (is_gfx7(w) ? 0 : index << 20) |
                  (index == 0 ? 1u << 31 : 0);
    if (bit(rsrc2, 0))
        *next = 0; /* the scratch offset: each wave has a ring of its own */
}

static void load_lanes(const dispatch *d, wave *w, uint32_t index)
{
    uint32_t last_axis = field(stage_register(&d->machine, GCNSPV_REG_COMPUTE_PGM_RSRC2), 11, 2);
    uint32_t first = index * lane_count(w);
    uint64_t exec = low_mask((unsigned)smaller(d->group_threads - first, lane_count(w)));
    write_operand(w, GCN_EXEC_LO, GCN_TYPE_B64, 0, exec);
    for (unsigned lane = 0; find_lane(exec, &lane); lane++) {
        uint32_t rest = first + lane;
        for (unsigned axis = 0; axis < 3 && axis <= last_axis; axis++) {
            w->vgprs[axis][lane] = rest % group_size(d->machine.stage, axis);
            rest /= group_size(d->machine.stage, axis);
        }
    }
}

static void launch_wave(dispatch *d, const group *g, uint32_t index)
{
    machine *m = &d->machine;
    wave *w = &g->waves[index];
    uint32_t rsrc1 = stage_register(m, GCNSPV_REG_COMPUTE_PGM_RSRC1);
    w->machine = m;
    w->index = index;
    w->pc = m->stage->address;
    w->lds = g->memory;
    w->scratch = g->memory + m->lds_size + (size_t)index * m->scratch_size;
    w->mode = field(rsrc1, 12, 8) | field(rsrc1, 21, 1) << MODE_DX10_CLAMP |
              field(rsrc1, 23, 1) << MODE_IEEE;
    if (!is_gfx7(w))
        w->mode |= field(rsrc1, 26, 1) << MODE_FP16_OVERFLOW;
    for (unsigned i = 0; i < GCN_SCALAR_COUNT; i++)
        w->scalars[i] = JUNK_WORD;
    for (unsigned i = 0; i < GCN_VGPR_COUNT; i++)
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            w->vgprs[i][lane] = JUNK_WORD;
    load_sgprs(d, w, index);
    load_lanes(d, w, index);
}

static bool launch_group(dispatch *d)
{
    machine *m = &d->machine;
    group *g = &d->resident[d->resident_count++];
    size_t size = m->lds_size + (size_t)d->group_waves * m->scratch_size;
    g->waves = calloc(1, d->group_waves * sizeof *g->waves + size);
    if (!g->waves)
        return case_fail(m->error, "out of memory");
    g->memory = (uint8_t *)(g->waves + d->group_waves);
    memset(g->memory, JUNK_BYTE, size);
    for (uint32_t i = 0; i < d->group_waves; i++)
        launch_wave(d, g, i);
    unsigned axis = 0;
    while (axis < 3 && ++d->next_id[axis] == m->guest->dispatch[axis])
        d->next_id[axis++] = 0;
    d->all_launched = axis == 3;
    return true;
}

static void retire_group(dispatch *d, uint32_t index)
{
    group *g = &d->resident[index];
    free(g->waves);
    memmove(g, g + 1, (--d->resident_count - index) * sizeof *g);
}

static bool older_waves_had_their_turn(const dispatch *d, const wave *w)
{
    for (const group *g = d->resident;; g++)
        for (const wave *older = g->waves; older < g->waves + d->group_waves; older++) {
            if (older == w)
                return true;
            if (older->status != WAVE_ENDED && older->ordered_turns <= w->ordered_turns)
                return false;
        }
}

/* Returns false if the run has failed. */
static bool run_turn(dispatch *d, wave *w)
{
    if (w->status == WAVE_AT_ORDERED_COUNT && older_waves_had_their_turn(d, w)) {
        w->has_ordered_turn = true;
        w->status = WAVE_RUNNING;
    }
    /* A wave that is held up takes a step too, or a deadlock would never reach the limit. */
    if (w->status == WAVE_AT_ORDERED_COUNT)
        d->machine.clock++;
    else if (w->status != WAVE_RUNNING)
        return true;
    w->polls = 0;
    for (unsigned step = 0;
         w->status == WAVE_RUNNING && step < STEPS_PER_TURN && w->polls < POLLS_PER_TURN; step++)
        wave_step(w);
    d->polling |= w->polls >= POLLS_PER_TURN;
    if (w->status == WAVE_ENDED)
        d->last_ending = d->machine.clock;
    if (w->status != WAVE_FAILED && d->machine.clock - d->last_ending > d->step_limit) {
        case_error cause;
        case_fail(&cause, "step limit: no wave has ended in %" PRIu64 " instructions",
                  d->step_limit);
        wave_fail(w, cause.text);
    }
    return w->status != WAVE_FAILED;
}

static uint32_t count_waves(const dispatch *d, const group *g, wave_status status)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < d->group_waves; i++)
        count += g->waves[i].status == status;
    return count;
}

static bool run_group(dispatch *d, const group *g)
{
    for (uint32_t i = 0; i < d->group_waves; i++)
        if (!run_turn(d, &g->waves[i]))
            return false;
    if (count_waves(d, g, WAVE_AT_BARRIER) + count_waves(d, g, WAVE_ENDED) == d->group_waves)
        for (uint32_t i = 0; i < d->group_waves; i++)
            if (g->waves[i].status == WAVE_AT_BARRIER)
                g->waves[i].status = WAVE_RUNNING;
    return true;
}

static bool run_dispatch(dispatch *d)
{
    while (d->resident_count || !d->all_launched) {
        bool wanted = d->resident_count == 0 || d->polling;
        if (wanted && !d->all_launched && d->resident_count < MAX_RESIDENT_GROUPS &&
            !launch_group(d))
            return false;
        d->polling = false;
        for (uint32_t i = 0; i < d->resident_count;) {
            if (!run_group(d, &d->resident[i]))
                return false;
            if (count_waves(d, &d->resident[i], WAVE_ENDED) == d->group_waves)
                retire_group(d, i);
            else
                i++;
        }
    }
    return true;
}

bool reference_run(guest_case *guest, const reference_options *options, case_error *error)
{
    const case_stage *stage = case_compute_stage(guest, error);
    if (!stage || !check_launch(guest, stage, error))
        return false;
    dispatch *d = calloc(1, sizeof *d);
    if (!d)
        return case_fail(error, "out of memory");
    d->machine.guest = guest;
    d->machine.stage = stage;
    d->machine.error = error;
    d->machine.target = (gcn_target){guest->isa, stage->wave_size};
    d->machine.executed = options ? options->executed : NULL;
    d->step_limit =
        options && options->step_limit ? options->step_limit : REFERENCE_DEFAULT_STEP_LIMIT;
    configure(d);
    bool ran = run_dispatch(d);
    while (d->resident_count)
        retire_group(d, d->resident_count - 1);
    free(d);
    return ran;
}
