/* The one-lane VM, which runs a resource plan. */
#ifndef GCNSPV_BACKEND_VM_ONE_LANE_H
#define GCNSPV_BACKEND_VM_ONE_LANE_H

#include "recompiler/backend_vm/bytecode.h"

/* Its owner provides the arrays. */
typedef struct vm_one_lane {
    const uint32_t *entry;
    uint32_t *frame;
    uint32_t frame_words;
    /* By word of the frame: whether it depends on memory that could not be read. It is kept only
     * from a run's first such read on, and holds only while `has_failed` is set. */
    bool *unreadable;
    bool has_failed;
    gcnspv_range *ranges;
    gcnspv_range *ranges_end; /* of those that the run has read, or tried to */
} vm_one_lane;

/* Copies the constants into a frame of vm_frame_bytes. */
void vm_prepare_one_lane(vm_one_lane *m, const vm_code *code);

/* The inputs must be in the frame, and `read` not NULL. What it can't read is 0. */
void vm_run_one_lane(vm_one_lane *m, gcnspv_read_fn read, void *read_user);

#endif
