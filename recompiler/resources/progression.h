/* The values that an offset into a table can take: a constant, plus a multiple of a stride. */
#ifndef GCNSPV_RESOURCES_PROGRESSION_H
#define GCNSPV_RESOURCES_PROGRESSION_H

#include "recompiler/ir/ir.h"

typedef struct progression {
    uint32_t constant;
    uint32_t stride; /* 0 if there is only the constant */
    bool rises;      /* a term is added */
    bool falls;      /* a term is taken away */
    bool is_signed;  /* a term that is added may be negative */
} progression;

progression find_progression(const ir_function *fn, ir_ref offset);

/* What a READ_FIRST or a READ_LANE reads, without what masked writes kept for other lanes. */
ir_ref value_that_is_read(const ir_function *fn, const ir_inst *reader);

/* The first value of a loop's phi to which a round adds `step` or nothing, or else none. */
ir_ref induction_start(const ir_function *fn, ir_ref ref, ir_ref *step);

#endif
