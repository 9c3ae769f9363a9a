/* gcnspv's wave VM: runs a compute shader on the CPU, straight on guest memory.
 *
 *   gcnspv_kernel_compile   once per variant key   resolved state -> bytecode
 *   gcnspv_vm_create        once per thread        kernel -> registers, LDS and scratch
 *   gcnspv_vm_run           at every dispatch      some or all of its workgroups
 *
 * It has buffers, pointers, LDS, GDS, scratch, barriers, atomics and operations across lanes, but
 * no images. It needs no executable memory. The conventions of gcnspv.h hold here too. */
#ifndef GCNSPV_VM_H
#define GCNSPV_VM_H

#include <gcnspv/gcnspv.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Kernels ---- */

typedef struct gcnspv_kernel_info {
    uint32_t struct_size;
    const gcnspv_state *state; /* resolved, of a compute shader. Its buffers need no placing */
} gcnspv_kernel_info;

/* The bytecode for all states of one program that have one key. Immutable, so any number of threads
 * may use it at once. Its program must outlive it. */
typedef struct gcnspv_kernel gcnspv_kernel;

GCNSPV_API gcnspv_status gcnspv_kernel_compile(gcnspv_context *context,
                                               const gcnspv_kernel_info *info,
                                               gcnspv_kernel **kernel);
GCNSPV_API void gcnspv_kernel_destroy(gcnspv_kernel *kernel);

/* The ways in which it may differ from the hardware, beside those that docs/vm.md gives for all
 * kernels. NULL past the last one. */
GCNSPV_API const gcnspv_caveat *gcnspv_kernel_caveat(const gcnspv_kernel *kernel, uint32_t index);

/* ---- Running ---- */

/* Returns the host's memory for a guest range that holds `address`, and sets `range` to it, or
 * returns NULL if the address is unmapped. The larger the range, the fewer the calls. The memory
 * must stay until the run returns, and be writable if `access` has GCNSPV_ACCESS_WRITE. Atomics are
 * atomic between threads where it has the guest's alignment modulo 8. */
typedef void *(*gcnspv_map_fn)(void *user, uint64_t address, uint32_t access, gcnspv_range *range);

#define GCNSPV_RUN_PORTABLE 0x1u /* use no more of the CPU than the library was compiled for */

typedef struct gcnspv_run_info {
    uint32_t struct_size;
    uint32_t flags; /* GCNSPV_RUN_* */
    /* Of the kernel's program, with the kernel's key. Runs only read it, so they may share it. */
    const gcnspv_state *state;
    gcnspv_map_fn map; /* unmapped memory reads as 0, and drops writes */
    void *map_user;
    void *gds; /* GCNSPV_GDS_SIZE bytes aligned to 8, or NULL if the shader uses none */
    uint32_t group_counts[3];
    /* How often the waves of one workgroup may go round loops, all told. The default is 2^26. */
    uint32_t loop_limit;
    /* This run's share of the workgroups, which are numbered with x fastest and run in that order.
     * A count of 0, or one too large, means all from the first on. */
    uint64_t first_group;
    uint64_t group_count;
} gcnspv_run_info;

/* The working memory of one workgroup. Reuse it. One thread at a time may use a VM, and its kernel
 * must outlive it. */
typedef struct gcnspv_vm gcnspv_vm;

GCNSPV_API gcnspv_status gcnspv_vm_create(const gcnspv_kernel *kernel, gcnspv_vm **vm);
GCNSPV_API void gcnspv_vm_destroy(gcnspv_vm *vm);

/* GCNSPV_ERROR_STALE means that the state has another key, and needs another kernel.
 * GCNSPV_ERROR_LIMIT means that a workgroup passed the loop limit. What was written before a
 * failure stays written, and is reported. The thread's float environment is left as it was. */
GCNSPV_API gcnspv_status gcnspv_vm_run(gcnspv_vm *vm, const gcnspv_run_info *info);

/* Why the VM's latest run failed, or "" if it did not. */
GCNSPV_API const char *gcnspv_vm_error(const gcnspv_vm *vm);

/* Just the bytes of guest memory that the latest run stored to or used an atomic on, as ranges in
 * rising order that don't touch. NULL past the last one. The answer holds until the next call on
 * the VM, and is quick if they are asked for in order. */
GCNSPV_API const gcnspv_range *gcnspv_vm_written_range(gcnspv_vm *vm, uint32_t index);

/* ---- Looking at bytecode. Its text may change. ---- */

typedef struct gcnspv_bytecode {
    uint32_t instruction_count;
    uint32_t constant_count;
    uint32_t uniform_registers;
    uint32_t varying_registers; /* each has a word for every lane */
} gcnspv_bytecode;

/* Of the resource plan, which resolve runs, and of a kernel. */
GCNSPV_API const gcnspv_bytecode *gcnspv_program_plan(const gcnspv_program *program);
GCNSPV_API const gcnspv_bytecode *gcnspv_kernel_bytecode(const gcnspv_kernel *kernel);

/* A line for each instruction. Its offset counts words, as the targets of jumps do. */
GCNSPV_API void gcnspv_bytecode_print(const gcnspv_bytecode *bytecode, gcnspv_line_fn line,
                                      void *user);

#ifdef __cplusplus
}
#endif

#endif
