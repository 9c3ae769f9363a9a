/* A plain interpreter of GCN and RDNA compute shaders: the oracle for the recompiler, with which
 * it shares only the decoder. docs/cases.md lists what it does where the manuals are silent. */
#ifndef GCNSPV_TOOLS_REFERENCE_REFERENCE_H
#define GCNSPV_TOOLS_REFERENCE_REFERENCE_H

#include "tools/common/case.h"

#define REFERENCE_DEFAULT_STEP_LIMIT 10000000u

typedef struct reference_options {
    /* A run fails once this many instructions pass with no wave ending. 0 is the default. */
    uint64_t step_limit;
    bool *executed; /* NULL, or a flag for each gcn_op, which is set when a wave runs that op */
} reference_options;

/* Runs the case's dispatch on its memory. `options` may be NULL. */
bool reference_run(guest_case *guest, const reference_options *options, case_error *error);

#endif
