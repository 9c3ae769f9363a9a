/* The loops over a wave's lanes. lanes_body.h is compiled once for each instruction set. */
#ifndef GCNSPV_BACKEND_VM_LANES_H
#define GCNSPV_BACKEND_VM_LANES_H

#include "recompiler/backend_vm/bytecode.h"

/* `wave_bytes` is the size of a slot that varies. */
typedef void (*vm_arithmetic_fn)(const uint32_t *inst, char *frame, uint32_t wave_bytes);

typedef struct vm_lane_loops {
    vm_arithmetic_fn arithmetic[VM_ARITHMETIC_COUNT];
    /* Between a slot of booleans and a bit for each lane. */
    uint64_t (*ballot)(const uint32_t *booleans, uint32_t lanes);
    void (*spread)(uint32_t *booleans, uint32_t lanes, uint64_t bits);
    uint32_t (*largest)(const uint32_t *words, uint32_t lanes);
} vm_lane_loops;

const vm_lane_loops *vm_portable_loops(void);

/* NULL unless this CPU has AVX2 and FMA. */
const vm_lane_loops *vm_avx2_loops(void);

static inline uint32_t *vm_slot(char *frame, uint32_t place)
{
    return (uint32_t *)(void *)(frame + (place & ~(uint32_t)VM_VARIES));
}

#endif
