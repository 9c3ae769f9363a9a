/* The loops for whatever the library is compiled for, such as NEON or SSE2. */
#define TARGET
#include "recompiler/backend_vm/lanes_body.h"

static uint64_t ballot(const uint32_t *booleans, uint32_t lanes)
{
    uint64_t bits = 0;
    for (uint32_t first = 0; first < lanes; first += VM_CHUNK_LANES) {
        uint32_t chunk = 0;
        FOR_EACH_LANE chunk |= booleans[first + i] & lane_bits[i];
        bits |= (uint64_t)chunk << first;
    }
    return bits;
}

const vm_lane_loops *vm_portable_loops(void)
{
    return &loops;
}
