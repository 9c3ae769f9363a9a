/* Whether the lanes that come to a place together, each by its own branches, have one value there.
 */
#ifndef GCNSPV_IR_AGREEMENT_H
#define GCNSPV_IR_AGREEMENT_H

#include "recompiler/ir/uniformity.h"

/* For a per-lane function in flow order. It starts zeroed but for the first two. */
typedef struct ir_agreement {
    workspace *space;
    const ir_function *fn;
    bool *is_same;     /* by value: a search has shown it, or is showing it */
    bool *is_even;     /* by block: likewise, for its branch */
    word_list pending; /* all that the current search has met */
    bool has_given_up; /* on searches, which a sweep then does better */
    ir_uniformity all;
} ir_agreement;

bool ir_lanes_agree(ir_agreement *a, ir_ref value, uint32_t block);

#endif
