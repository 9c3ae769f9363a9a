/* The handles of gcnspv/vm.h that more than one file needs. */
#ifndef GCNSPV_API_KERNEL_H
#define GCNSPV_API_KERNEL_H

#include "recompiler/api/objects.h"
#include "recompiler/backend_vm/machine.h"

/* One block of memory, with its arrays after it. */
struct gcnspv_kernel {
    allocator allocator;
    const gcnspv_program *program;
    vm_kernel compiled;
    shown_bytecode shown;
    const uint32_t *key;
    const gcnspv_datum *data; /* the inputs from VM_INPUT_DATA on */
    const gcnspv_caveat *caveats;
    uint32_t data_count;
    uint32_t caveat_count;
    bool uses_gds;
};

#endif
