/* The values that an offset into a table can take: a constant, plus a multiple of a stride. */
#ifndef GCNSPV_RESOURCES_PROGRESSION_H
#define GCNSPV_RESOURCES_PROGRESSION_H

#include "recompiler/ir/lane_sets.h"

typedef struct progression {
    uint32_t constant;
    uint32_t stride; /* 0 if there is only the constant */
    bool rises;      /* a term is added */
    bool falls;      /* a term is taken away */
    bool is_signed;  /* a term that is added may be negative */
} progression;

progression find_progression(ir_mask_judge *masks, ir_ref offset);

/* The value without what masked writes kept for other lanes. */
ir_ref value_in_lanes(ir_mask_judge *masks, ir_ref value, ir_ref lanes);

/* Likewise, of what a READ_FIRST or a READ_LANE reads. */
ir_ref value_that_is_read(ir_mask_judge *masks, const ir_inst *reader);

/* The first value of a loop's phi to which a round adds `step` or nothing, or else none. */
ir_ref induction_start(const ir_function *fn, ir_ref ref, ir_ref *step);

#endif
