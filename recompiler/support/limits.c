#include "recompiler/support/limits.h"

/* One below SPIR-V's limit, since the emitter puts a selection round a guarded access. */
enum { MOST_NESTING = 1022 };

static bool complete(uint32_t *limit, uint32_t usual, uint32_t most)
{
    if (!*limit)
        *limit = usual;
    return *limit <= most;
}

bool limits_complete(gcnspv_limits *limits)
{
    return complete(&limits->code_size, 64 << 20, 1 << 30) &&
           complete(&limits->instructions, 1 << 20, 1 << 24) &&
           complete(&limits->blocks, 1 << 18, 1 << 22) &&
           complete(&limits->nesting, MOST_NESTING, MOST_NESTING) &&
           complete(&limits->irreducible_loops, 1024, 1 << 16) &&
           complete(&limits->call_depth, 32, 1024) &&
           complete(&limits->inlined_calls, 4096, 1 << 16) &&
           complete(&limits->indirect_jumps, 511, 1 << 16) &&
           complete(&limits->descriptors, 2048, MOST_DESCRIPTORS) &&
           complete(&limits->working_memory_mib, 2048, UINT32_MAX);
}
