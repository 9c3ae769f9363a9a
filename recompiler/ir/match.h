/* Takes expressions apart. Each step takes IR_NONE for a mismatch, and passes it on. */
#ifndef GCNSPV_IR_MATCH_H
#define GCNSPV_IR_MATCH_H

#include "recompiler/ir/builder.h"

static inline ir_ref part_of(const ir_builder *b, ir_ref ref, ir_op op, uint32_t index)
{
    const ir_inst *inst = ir_at(b->fn, ref);
    return inst->op == op ? inst->arg[index] : IR_NONE;
}

/* Of a commutative operation that has `known` as an operand, the other one. */
static inline ir_ref partner_of(const ir_builder *b, ir_ref ref, ir_op op, ir_ref known)
{
    ir_ref x = part_of(b, ref, op, 0);
    ir_ref y = part_of(b, ref, op, 1);
    return !known ? IR_NONE : x == known ? y : y == known ? x : IR_NONE;
}

static inline bool is_constant(const ir_builder *b, ir_ref ref, uint32_t wanted)
{
    uint32_t value = 0;
    return ir_match_u32(b, ref, &value) && value == wanted;
}

static inline ir_ref without_constant(const ir_builder *b, ir_ref ref, ir_op op, uint32_t constant)
{
    return is_constant(b, part_of(b, ref, op, 1), constant) ? part_of(b, ref, op, 0) : IR_NONE;
}

static inline bool is_never_zero(const ir_builder *b, ir_ref ref)
{
    const ir_inst *inst = ir_at(b->fn, ref);
    uint32_t constant = 0;
    return (inst->op == IR_OP_OR || inst->op == IR_OP_UMAX) &&
           ir_match_u32(b, inst->arg[1], &constant) && constant;
}

static inline bool is_31_less(const ir_builder *b, ir_ref difference, ir_ref x)
{
    return part_of(b, difference, IR_OP_ISUB, 1) == x &&
           is_constant(b, part_of(b, difference, IR_OP_ISUB, 0), 31);
}

/* The hardware counts to a bit from the top: m < 0 ? m : 31 - m. This gives the m. */
static inline ir_ref counted_from_top(const ir_builder *b, ir_ref ref)
{
    ir_ref m = part_of(b, ref, IR_OP_SELECT, 1);
    bool matches = without_constant(b, part_of(b, ref, IR_OP_SELECT, 0), IR_OP_SLT, 0) == m &&
                   is_31_less(b, part_of(b, ref, IR_OP_SELECT, 2), m);
    return matches ? m : IR_NONE;
}

#endif
