/* A probe is one instruction, with code that sets its operands up and keeps its results. */
#ifndef GCNSPV_TESTS_ALU_PROBES_H
#define GCNSPV_TESTS_ALU_PROBES_H

#include "tests/alu/program.h"
#include "tests/alu/values.h"

/* The thread's row of values is in VGPRs, and the row of its group's number is in SGPRs. */
enum {
    ROW_SGPR = 16,
    ROW_VGPR = GCN_VGPR0 + 16,
    RESULT_VGPR = GCN_VGPR0 + 128,
    MAX_PROBE_RESULTS = 5
};

typedef enum probe_style {
    PROBE_PLAIN,     /* the shortest encoding, on registers */
    PROBE_MODIFIED,  /* VOP3 or VOP3P with random modifiers, and some scalar sources */
    PROBE_CONSTANTS, /* some sources, or all, are known to the recompiler */
    PROBE_SDWA,
    PROBE_DPP /* or the like, for an instruction that names lanes itself */
} probe_style;

typedef struct probe {
    gcn_inst inst; /* as the decoder reads it */
    unsigned first_result;
    unsigned result_count; /* the destination's words, then any compare, carry or SCC as 0 or 1 */
    uint64_t known[3];     /* the values of sources that are set to constants */
} probe;

static inline bool names_lanes(gcn_op op)
{
    return gcn_info(op)->flags & (GCN_SCALAR_DST | GCN_LANE_SELECT);
}

/* Whether the mnemonic holds a string of the list, which ends in NULL. */
bool has_stem(gcn_op op, const char *const *stems);
bool has_style(gcnspv_isa isa, gcn_op op, probe_style style);

probe add_probe(program *p, generator *g, gcn_op op, probe_style style, unsigned first_result);

/* A source's bits, for messages. */
uint64_t probe_source(const probe *tried, unsigned source, const uint32_t *vector_row,
                      const uint32_t *scalar_row);

#endif
