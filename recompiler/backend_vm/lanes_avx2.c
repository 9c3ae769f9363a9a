/* The loops for x86 CPUs that have AVX2 and FMA, whatever the library is compiled for. */
#include "recompiler/backend_vm/lanes.h"

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#include "recompiler/backend_vm/lanes_body.h"

TARGET static uint64_t ballot(const uint32_t *booleans, uint32_t lanes)
{
    uint64_t bits = 0;
    for (uint32_t first = lanes; first;) {
        first -= VM_CHUNK_LANES;
        __m256i chunk = _mm256_loadu_si256((const void *)(booleans + first));
        bits = bits << VM_CHUNK_LANES | (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(chunk));
    }
    return bits;
}

const vm_lane_loops *vm_avx2_loops(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &loops : NULL;
}
#else
const vm_lane_loops *vm_avx2_loops(void)
{
    return NULL;
}
#endif
