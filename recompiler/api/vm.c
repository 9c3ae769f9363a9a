/* gcnspv_vm: checks a run, binds its memory, and runs its workgroups. */
#include <fenv.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "recompiler/api/kernel.h"

enum { DEFAULT_LOOP_LIMIT = 1 << 26, CACHE_LINE = 64 };

/* One block of memory, with the machine's after it. */
struct gcnspv_vm {
    const gcnspv_kernel *kernel;
    vm_machine machine;
    char error[160];
};

static gcnspv_vm *lay_out_vm(block_writer *block, const gcnspv_kernel *kernel)
{
    const vm_kernel *compiled = &kernel->compiled;
    uint32_t wave_count = compiled->shader->group_waves;
    gcnspv_vm *vm = block_add(block, NULL, 1, sizeof(*vm));
    vm_machine m = {.kernel = compiled, .written.allocator = kernel->allocator};
    m.waves = BLOCK_COPY(block, m.waves, wave_count);
    m.views = BLOCK_COPY(block, m.views, compiled->memory_count);
    m.shared_memory = BLOCK_COPY(block, m.shared_memory, compiled->shared_bytes);
    size_t frame_bytes = (size_t)vm_frame_bytes(&compiled->code);
    size_t private_bytes = (size_t)compiled->private_bytes * compiled->code.lanes;
    char *frames = block_add(block, NULL, 1, wave_count * frame_bytes + CACHE_LINE);
    char *private_memory = block_add(block, NULL, wave_count, private_bytes);
    if (!vm)
        return NULL;
    frames += (0 - (uintptr_t)frames) % CACHE_LINE;
    for (uint32_t i = 0; i < wave_count; i++) {
        m.waves[i].frame = frames + i * frame_bytes;
        m.waves[i].private_memory = private_memory + i * private_bytes;
    }
    *vm = (gcnspv_vm){.kernel = kernel, .machine = m};
    return vm;
}

gcnspv_status gcnspv_vm_create(const gcnspv_kernel *kernel, gcnspv_vm **vm)
{
    if (vm)
        *vm = NULL;
    if (!kernel || !vm)
        return GCNSPV_ERROR_ARGUMENT;
    const vm_kernel *compiled = &kernel->compiled;
    uint64_t wave_bytes =
        vm_frame_bytes(&compiled->code) + (uint64_t)compiled->private_bytes * compiled->code.lanes;
    if (wave_bytes * compiled->shader->group_waves > SIZE_MAX / 2)
        return GCNSPV_ERROR_OUT_OF_MEMORY;
    block_writer block = {0};
    lay_out_vm(&block, kernel);
    char *memory = kernel->allocator.allocate(kernel->allocator.user, block.size);
    if (!memory)
        return GCNSPV_ERROR_OUT_OF_MEMORY;
    block = (block_writer){memset(memory, 0, block.size), 0};
    *vm = lay_out_vm(&block, kernel);
    vm_prepare_waves(&(*vm)->machine);
    return GCNSPV_OK;
}

void gcnspv_vm_destroy(gcnspv_vm *vm)
{
    if (!vm)
        return;
    allocator source = vm->machine.written.allocator;
    written_release(&vm->machine.written);
    source.release(source.user, vm);
}

static gcnspv_status fail(gcnspv_vm *vm, gcnspv_status status, const char *reason)
{
    (void)snprintf(vm->error, sizeof(vm->error), "%s", reason);
    return status;
}

static const char *check_run_info(const gcnspv_kernel *kernel, const gcnspv_run_info *info)
{
    if (info->flags & ~GCNSPV_RUN_PORTABLE)
        return "the flags hold a bit that is no GCNSPV_RUN_* flag";
    if (!info->state || info->state->program != kernel->program || !info->state->is_resolved)
        return "the state must be resolved, and belong to the kernel's program";
    if (!info->map)
        return "a run needs a function that maps guest memory";
    if (kernel->uses_gds && !info->gds)
        return "the shader uses GDS, and the run has none";
    return NULL;
}

static bool has_key(const gcnspv_kernel *kernel, const gcnspv_state *state)
{
    uint32_t words = 0;
    const uint32_t *key = gcnspv_state_key(state, &words);
    return memcmp(key, kernel->key, words * sizeof(*key)) == 0;
}

static vm_view open_view(const vm_machine *m, const vm_memory *memory, const gcnspv_run_info *info)
{
    vm_window whole = {0};
    switch (memory->kind) {
    case VM_MEMORY_BUFFER: {
        const gcnspv_resource *buffer = gcnspv_state_resource(info->state, memory->resource);
        return (vm_view){.guest = {buffer->address - buffer->host_offset, buffer->host_range}};
    }
    case VM_MEMORY_GUEST: return (vm_view){.guest = {0, (uint64_t)1 << POINTER_BITS}};
    case VM_MEMORY_GDS: whole = (vm_window){info->gds, 0, GCNSPV_GDS_SIZE}; break;
    case VM_MEMORY_SHARED:
        whole = (vm_window){m->shared_memory + memory->offset, 0, memory->bytes};
        break;
    default: break;
    }
    return (vm_view){.windows = {whole, whole}};
}

static void bind(gcnspv_vm *vm, const gcnspv_run_info *info)
{
    vm_machine *m = &vm->machine;
    const vm_lane_loops *fastest = info->flags & GCNSPV_RUN_PORTABLE ? NULL : vm_avx2_loops();
    m->loops = fastest ? fastest : vm_portable_loops();
    m->map = info->map;
    m->map_user = info->map_user;
    m->mapping_count[false] = m->mapping_count[true] = 0;
    m->is_out_of_memory = false;
    for (uint32_t i = 0; i < m->kernel->memory_count; i++)
        m->views[i] = open_view(m, &m->kernel->memories[i], info);
    for (uint32_t i = 0; i < vm->kernel->data_count; i++)
        vm_set_input(m, VM_INPUT_DATA + i, gcnspv_state_datum(info->state, &vm->kernel->data[i]));
}

/* Not inlined, so that no arithmetic can move out of the float environment that it runs in. */
NOT_INLINED static gcnspv_status run_groups(gcnspv_vm *vm, const gcnspv_run_info *info)
{
    const uint32_t *counts = info->group_counts;
    uint64_t layer = (uint64_t)counts[0] * counts[1];
    if (!layer || info->first_group / layer >= counts[2])
        return GCNSPV_OK;
    uint32_t id[3] = {(uint32_t)(info->first_group % counts[0]),
                      (uint32_t)(info->first_group / counts[0] % counts[1]),
                      (uint32_t)(info->first_group / layer)};
    uint32_t limit = info->loop_limit ? info->loop_limit : DEFAULT_LOOP_LIMIT;
    for (uint64_t left = info->group_count ? info->group_count : UINT64_MAX; left; left--) {
        gcnspv_status status = vm_run_group(&vm->machine, id, limit);
        if (status == GCNSPV_ERROR_OUT_OF_MEMORY)
            return fail(vm, status, "out of memory for the ranges that were written");
        if (status != GCNSPV_OK) {
            (void)snprintf(vm->error, sizeof(vm->error),
                           "workgroup (%" PRIu32 ", %" PRIu32 ", %" PRIu32
                           ") went round loops %" PRIu32 " times, which is the run's loop_limit",
                           id[0], id[1], id[2], limit);
            return status;
        }
        uint32_t axis = 0;
        while (axis < 3 && ++id[axis] == counts[axis])
            id[axis++] = 0;
        if (axis == 3)
            break;
    }
    return GCNSPV_OK;
}

gcnspv_status gcnspv_vm_run(gcnspv_vm *vm, const gcnspv_run_info *given)
{
    gcnspv_run_info info;
    if (!vm)
        return GCNSPV_ERROR_ARGUMENT;
    vm->error[0] = '\0';
    written_clear(&vm->machine.written);
    const char *fault = read_struct(given, &info, sizeof(info))
                            ? check_run_info(vm->kernel, &info)
                            : "the gcnspv_run_info is NULL, has a wrong struct_size, or sets a "
                              "field that this version lacks";
    if (fault)
        return fail(vm, GCNSPV_ERROR_ARGUMENT, fault);
    if (!has_key(vm->kernel, info.state))
        return fail(vm, GCNSPV_ERROR_STALE, "the state's key is not the kernel's");
    bind(vm, &info);

    /* An emulator's thread may flush denormals, trap, or round as the guest's CPU does. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    vm_set_rounding(vm->kernel->compiled.shader->rounding[0]);
    gcnspv_status status = run_groups(vm, &info);
    fesetenv(&callers);
    return status;
}

const char *gcnspv_vm_error(const gcnspv_vm *vm)
{
    return vm ? vm->error : "";
}

const gcnspv_range *gcnspv_vm_written_range(gcnspv_vm *vm, uint32_t index)
{
    return vm ? written_range(&vm->machine.written, index) : NULL;
}
