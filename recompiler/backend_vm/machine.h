/* The wave VM: one workgroup's waves, which take turns on one thread. */
#ifndef GCNSPV_BACKEND_VM_MACHINE_H
#define GCNSPV_BACKEND_VM_MACHINE_H

#include <gcnspv/vm.h>

#include "recompiler/backend_vm/lanes.h"
#include "recompiler/backend_vm/written.h"
#include "recompiler/shader.h"

typedef enum vm_memory_kind {
    VM_MEMORY_UNUSED,
    VM_MEMORY_BUFFER, /* a resource's range of guest memory */
    VM_MEMORY_GUEST,  /* all of that, for VM_ACCESS_FAR */
    VM_MEMORY_GDS,
    VM_MEMORY_SHARED,
    VM_MEMORY_PRIVATE
} vm_memory_kind;

/* What the imm of a READ, WRITE or MODIFY names. */
typedef struct vm_memory {
    vm_memory_kind kind;
    uint32_t resource; /* of a buffer */
    uint32_t bytes;    /* of shared memory, or of one lane's private memory */
    uint32_t offset;   /* of those, in all of their kind */
} vm_memory;

/* All that the VM needs of a compiled shader. */
typedef struct vm_kernel {
    vm_code code;
    const shader_info *shader;
    const vm_memory *memories;
    uint32_t memory_count;
    uint32_t shared_bytes;
    uint32_t private_bytes; /* of one lane */
    bool is_per_lane;       /* only launched lanes run */
} vm_kernel;

/* The `size` bytes from offset `start` of a memory, which are at `host`. */
typedef struct vm_window {
    char *host;
    uint64_t start;
    uint64_t size;
} vm_window;

/* A memory during a run. */
typedef struct vm_view {
    gcnspv_range guest;   /* of a buffer, or of all guest memory */
    vm_window windows[2]; /* the latest that was read, and the latest that was written */
} vm_view;

/* Lanes that wait at a later instruction for the others. */
typedef struct vm_party {
    const uint32_t *inst;
    uint64_t lanes;
} vm_party;

typedef enum vm_wave_status { VM_WAVE_READY, VM_WAVE_AT_BARRIER, VM_WAVE_ENDED } vm_wave_status;

typedef struct vm_wave {
    char *frame;
    char *private_memory; /* each lane's in turn */
    uint64_t launched;
    vm_wave_status status;
    vm_party running;
    uint32_t waiting_count;
    vm_party waiting[VM_MAX_LANES]; /* the latest instruction first */
} vm_wave;

enum { VM_RECENT_MAPPINGS = 8 };

typedef struct vm_machine {
    const vm_kernel *kernel;
    vm_wave *waves;
    vm_view *views; /* by memory */
    char *shared_memory;
    written_set written;

    /* Of the running call. */
    const vm_lane_loops *loops;
    gcnspv_map_fn map;
    void *map_user;
    vm_window mappings[2][VM_RECENT_MAPPINGS]; /* for reading and for writing, by guest address */
    uint32_t mapping_count[2];
    uint32_t loops_left;
    bool is_out_of_memory;
} vm_machine;

/* workgroup.c. The first needs the machine's zeroed memory, and sets what never changes. */
void vm_prepare_waves(vm_machine *m);
void vm_set_input(vm_machine *m, uint32_t input, uint32_t value);

/* Returns GCNSPV_OK, GCNSPV_ERROR_LIMIT or GCNSPV_ERROR_OUT_OF_MEMORY. */
gcnspv_status vm_run_group(vm_machine *m, const uint32_t id[3], uint32_t loop_limit);

/* wave.c. The wave runs until it ends, reaches a barrier, or has gone round loops for a turn. */
void vm_run_wave(vm_machine *m, vm_wave *w);

/* As the guest's MODE register numbers it. */
void vm_set_rounding(uint32_t mode);

/* memory.c */
void vm_read(vm_machine *m, const vm_wave *w, const uint32_t *inst);
void vm_write(vm_machine *m, const vm_wave *w, const uint32_t *inst);
void vm_modify(vm_machine *m, const vm_wave *w, const uint32_t *inst);

/* atomics.c. `size` is 4 or 8. */
typedef struct vm_update {
    uint32_t kind; /* ir_atomic */
    uint32_t size;
    bool flushes_inputs;
    bool flushes_outputs;
    uint64_t data;
    uint64_t second;
} vm_update;

uint64_t vm_updated(const vm_update *update, uint64_t old);

/* Returns the old value. It is atomic between threads if the place is aligned to its size. */
uint64_t vm_update_shared(const vm_update *update, char *place);

/* The lanes in which a boolean is true. */
static inline uint64_t vm_lanes_where(const vm_machine *m, char *frame, uint32_t place)
{
    const uint32_t *booleans = vm_slot(frame, place);
    if (place & VM_VARIES)
        return m->loops->ballot(booleans, m->kernel->code.lanes);
    return *booleans ? UINT64_MAX >> (VM_MAX_LANES - m->kernel->code.lanes) : 0;
}

static inline void vm_set_uniform(uint32_t *slot, uint32_t value)
{
    for (uint32_t i = 0; i < VM_CHUNK_LANES; i++)
        slot[i] = value;
}

#endif
