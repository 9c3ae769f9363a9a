/* Launches a workgroup's waves, and gives each its turn. */
#include <string.h>

#include "recompiler/backend_vm/machine.h"
#include "recompiler/support/bits.h"

static uint32_t *uniform_slot(const vm_wave *w, uint32_t index)
{
    return vm_slot(w->frame, index * VM_CHUNK_BYTES);
}

static void set_lane_inputs(const vm_kernel *kernel, vm_wave *w, uint32_t wave_index)
{
    const shader_info *shader = kernel->shader;
    size_t lanes = kernel->code.lanes;
    uint32_t *inputs = vm_slot(w->frame, (uint32_t)vm_area_start(&kernel->code, true, VM_INPUT));
    for (uint32_t lane = 0; lane < lanes; lane++) {
        uint32_t thread = wave_index * shader->wave_size + lane;
        bool is_launched = thread < shader->group_threads;
        w->launched |= (uint64_t)is_launched << lane;
        inputs[VM_INPUT_LANE * lanes + lane] = lane;
        inputs[VM_INPUT_LAUNCHED * lanes + lane] = is_launched ? UINT32_MAX : 0;
        /* The IR relies on an id's bound, in lanes that were never launched too. */
        thread = min_u32(thread, shader->group_threads - 1);
        inputs[VM_INPUT_LOCAL_INDEX * lanes + lane] = thread;
        for (uint32_t axis = 0; axis < 3; thread /= shader->group_size[axis++])
            inputs[(VM_INPUT_LOCAL_ID + axis) * lanes + lane] = thread % shader->group_size[axis];
    }
}

void vm_prepare_waves(vm_machine *m)
{
    const vm_code *code = &m->kernel->code;
    for (uint32_t index = 0; index < m->kernel->shader->group_waves; index++) {
        vm_wave *w = &m->waves[index];
        for (uint32_t i = 0; i < code->slots[false][VM_CONSTANT]; i++)
            vm_set_uniform(uniform_slot(w, code->slots[false][VM_INPUT] + i), code->words[i]);
        vm_set_uniform(uniform_slot(w, VM_INPUT_WAVE), index);
        set_lane_inputs(m->kernel, w, index);
    }
}

void vm_set_input(vm_machine *m, uint32_t input, uint32_t value)
{
    for (uint32_t i = 0; i < m->kernel->shader->group_waves; i++)
        vm_set_uniform(uniform_slot(&m->waves[i], input), value);
}

static void launch(vm_machine *m, const uint32_t id[3])
{
    const vm_kernel *kernel = m->kernel;
    uint64_t all = UINT64_MAX >> (VM_MAX_LANES - kernel->code.lanes);
    for (uint32_t axis = 0; axis < 3; axis++)
        vm_set_input(m, VM_INPUT_GROUP_ID + axis, id[axis]);
    for (vm_wave *w = m->waves; w < m->waves + kernel->shader->group_waves; w++) {
        w->status = VM_WAVE_READY;
        w->running = (vm_party){vm_entry(&kernel->code), kernel->is_per_lane ? w->launched : all};
        w->waiting_count = 0;
    }
    /* So that no result depends on which workgroups a thread ran before. */
    memset(m->shared_memory, 0, kernel->shared_bytes);
}

gcnspv_status vm_run_group(vm_machine *m, const uint32_t id[3], uint32_t loop_limit)
{
    uint32_t wave_count = m->kernel->shader->group_waves;
    launch(m, id);
    m->loops_left = loop_limit;
    for (;;) {
        uint32_t counts[VM_WAVE_ENDED + 1] = {0};
        for (vm_wave *w = m->waves; w < m->waves + wave_count; w++) {
            if (w->status == VM_WAVE_READY)
                vm_run_wave(m, w);
            if (m->is_out_of_memory)
                return GCNSPV_ERROR_OUT_OF_MEMORY;
            if (w->status == VM_WAVE_READY && !m->loops_left)
                return GCNSPV_ERROR_LIMIT;
            counts[w->status]++;
        }
        if (counts[VM_WAVE_ENDED] == wave_count)
            return GCNSPV_OK;
        /* As on the hardware, a barrier doesn't wait for the waves that have ended. */
        for (vm_wave *w = m->waves; !counts[VM_WAVE_READY] && w < m->waves + wave_count; w++)
            w->status = w->status == VM_WAVE_AT_BARRIER ? VM_WAVE_READY : w->status;
    }
}
