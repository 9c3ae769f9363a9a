/* Finds which values of a function the CPU can compute, and which come from the PC. */
#ifndef GCNSPV_RESOURCES_SLICE_H
#define GCNSPV_RESOURCES_SLICE_H

#include "recompiler/ir/builder.h"

typedef struct slice {
    workspace *space;
    const ir_function *fn;
    uint32_t value_count;
    ir_builder steps; /* equal computations become one step, wherever the shader made them */
    ir_ref *known;    /* by value that has marks: its step, or none */
    uint8_t *marks;   /* by value */
    bool reads_pc;
} slice;

/* Looks at all that the given addresses are made of. The function must pass
 * ir_validate_sweep_order. */
void slice_function(workspace *space, const ir_function *fn, const word_list *addresses,
                    bool reads_pc, slice *s);

/* Finds steps for all other arithmetic on known values too, such as the conditions of branches. */
void slice_other_arithmetic(slice *s);

/* The step that computes a value, or none. */
static inline ir_ref slice_step(const slice *s, ir_ref value)
{
    return value < s->value_count && s->marks[value] ? s->known[value] : IR_NONE;
}

/* Whether the value is the low word of the PC, give or take an offset. */
bool slice_is_near_code(const slice *s, ir_ref value);

/* Whether the value is known to be the same throughout a workgroup. */
bool slice_is_same_in_group(const slice *s, ir_ref value);

#endif
