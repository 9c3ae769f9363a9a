/* The host's subgroup operations, as both forms that keep their waves build them. */
#ifndef GCNSPV_IR_SUBGROUP_H
#define GCNSPV_IR_SUBGROUP_H

#include "recompiler/ir/builder.h"
#include "recompiler/ir/combination.h"

/* A SUBGROUP_SHUFFLE's imm says what its second operand is. But for the first, that is a constant,
 * and drivers have a short way to do it. */
typedef enum ir_shuffle_kind {
    IR_SHUFFLE_BY_INDEX,
    IR_SHUFFLE_BY_XOR,
    IR_SHUFFLE_IN_QUAD
} ir_shuffle_kind;

ir_ref ir_fixed_shuffle(ir_builder *b, ir_shuffle_kind kind, ir_ref value, uint32_t constant);

/* Of integers only. */
ir_ref ir_subgroup_combine(ir_builder *b, ir_atomic kind, ir_span span, ir_ref value);

/* Combines `count` values from each invocation. */
ir_ref ir_subgroup_reduce(ir_builder *b, ir_atomic kind, const ir_ref *values, uint32_t count);

#endif
