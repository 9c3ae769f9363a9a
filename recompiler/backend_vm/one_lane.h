/* The one-lane VM, which runs a resource plan at every draw.
 *
 * Nearly every plan reads all that it asks for, and mostly copies. The loop for that is here, to be
 * inlined into resolve. Once a read has failed, the rest of the plan takes the careful way. */
#ifndef GCNSPV_BACKEND_VM_ONE_LANE_H
#define GCNSPV_BACKEND_VM_ONE_LANE_H

#include <string.h>

#include "portable/compiler.h"
#include "recompiler/backend_vm/bytecode.h"

/* Scalar loads ignore a pointer's lowest two bits, and every address its highest 16. */
#define VM_ADDRESS_BITS 0xffffffffffffu

/* Its owner provides the arrays. */
typedef struct vm_one_lane {
    const uint32_t *setup; /* the first instructions, if they need neither user data nor memory */
    const uint32_t *entry; /* the others */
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

/* Must follow each change of an input that is not user data. */
void vm_run_setup(vm_one_lane *m);

/* Both return the instruction to go on with. The second runs one, or after a failed read all. */
const uint32_t *vm_run_arithmetic(uint32_t *frame, const uint32_t *inst);
const uint32_t *vm_run_carefully(vm_one_lane *m, const uint32_t *inst,
                                 const gcnspv_resolve_info *reader);

static ALWAYS_INLINED uint32_t *vm_word_at(uint32_t *frame, uint32_t place)
{
    return (uint32_t *)(void *)((char *)frame + place);
}

static ALWAYS_INLINED uint64_t vm_pointer_at(uint32_t *frame, const uint32_t *places)
{
    return (*vm_word_at(frame, places[0]) & ~3u) | (uint64_t)*vm_word_at(frame, places[1]) << 32;
}

/* Runs a FETCH_RUN that is on, and each FETCH_MORE after it. */
static ALWAYS_INLINED const uint32_t *vm_fetch_runs(vm_one_lane *m, uint32_t *frame,
                                                    const uint32_t *inst,
                                                    const gcnspv_resolve_info *reader)
{
    enum { LENGTH = VM_FIRST_PLACE + 4 };
    uint64_t pointer = vm_pointer_at(frame, inst + VM_FIRST_PLACE + 2);
    gcnspv_range *range = m->ranges_end;
    do {
        size_t size = 4 * vm_flags(inst);
        *range = (gcnspv_range){(pointer + inst[VM_IMM]) & VM_ADDRESS_BITS, size};
        if (!reader->read(reader->read_user, range->address,
                          vm_word_at(frame, inst[VM_FIRST_PLACE]), size)) {
            m->ranges_end = range;
            return vm_run_carefully(m, inst, reader);
        }
        range++;
        inst += LENGTH;
    } while (vm_op_of(inst) == VM_OP_FETCH_MORE);
    m->ranges_end = range;
    return inst;
}

static ALWAYS_INLINED const uint32_t *vm_gather(uint32_t *frame, const uint32_t *inst)
{
    const uint32_t *end = inst + vm_length(inst);
    uint32_t *output = vm_word_at(frame, inst[VM_FIRST_PLACE]);
    inst += VM_FIRST_PLACE + 1;
    do
        *output++ = *vm_word_at(frame, *inst);
    while (++inst != end);
    return end;
}

/* The inputs must be in the frame, and `reader->read` not NULL. What it can't read is 0. */
static ALWAYS_INLINED void vm_run_one_lane(vm_one_lane *m, const gcnspv_resolve_info *reader)
{
    uint32_t *frame = m->frame;
    m->has_failed = false;
    m->ranges_end = m->ranges;
    for (const uint32_t *inst = m->entry; vm_op_of(inst) != VM_OP_END;) {
        const uint32_t *places = inst + VM_FIRST_PLACE;
        vm_op op = vm_op_of(inst);
        if (op == VM_OP_FETCH_RUN && *vm_word_at(frame, places[1])) {
            inst = vm_fetch_runs(m, frame, inst, reader);
        } else if (op == VM_OP_MOVE) {
            *vm_word_at(frame, places[0]) = *vm_word_at(frame, places[1]);
            inst = places + 2;
        } else if (op < VM_ARITHMETIC_COUNT) {
            inst = vm_run_arithmetic(frame, inst);
        } else if (op == VM_OP_GATHER) {
            inst = vm_gather(frame, inst);
        } else if (op == VM_OP_COPY) {
            memcpy(vm_word_at(frame, places[0]), vm_word_at(frame, places[1]), 4 * vm_flags(inst));
            inst += vm_length(inst);
        } else {
            inst = vm_run_carefully(m, inst, reader);
        }
    }
}

#endif
