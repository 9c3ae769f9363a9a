/* Runs probes on Vulkan, the wave VM and the reference interpreter, and compares their results. */
#ifndef GCNSPV_TESTS_ALU_BATCH_H
#define GCNSPV_TESTS_ALU_BATCH_H

#include "tests/alu/bounds.h"
#include "tools/vulkan_engine/engine.h"

/* COMPUTE_PGM_RSRC1. */
enum {
    ALL_REGISTERS = 0x3f | 12 << 6,
    ROUNDING_SHIFT = 12,
    KEEP_F32_DENORMALS = 0x30 << 12,
    KEEP_OTHER_DENORMALS = 0xc0 << 12,
    DX10_CLAMP = 1 << 21,
    IEEE_MODE = 1 << 23,
    FP16_OVERFLOW = 1 << 26,
    USUAL_MODE = KEEP_OTHER_DENORMALS | DX10_CLAMP
};

enum { RESULT_WORDS = 64 };

/* What every batch runs with. The tests set these. */
extern gcn_target target;
extern generator chance;
extern vulkan_engine *engine;
extern host_kind vulkan_host;
extern bool host_may_flush; /* or keep denormals, whatever the mode */
extern uint32_t rows[ROWS][ROW_WORDS];

/* Probes that share a dispatch. Scalar ones run in groups of one thread, to see every row. */
typedef struct batch {
    uint32_t mode;
    uint32_t threads;
    unsigned result_count;
    unsigned probe_count;
    probe probes[RESULT_WORDS];
    program code;
} batch;

void begin_batch(batch *b, uint32_t mode, bool is_scalar);

/* Both return how many probes failed. The second runs the batch only if it is full. */
unsigned run_batch(batch *b);
unsigned append_or_run(batch *b, gcn_op op, probe_style style);

#endif
