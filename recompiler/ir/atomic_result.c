#include "recompiler/ir/atomic_result.h"

static ir_ref if_below(ir_builder *b, ir_ref x, ir_ref y, ir_ref below, ir_ref otherwise)
{
    return ir_select(b, ir_binary(b, IR_OP_ULT, x, y), below, otherwise);
}

ir_ref ir_atomic_result(ir_builder *b, const ir_inst *atomic, ir_ref old)
{
    ir_ref data = atomic->arg[2];
    ir_ref second = atomic->arg[3];
    ir_ref step;
    switch (atomic->flags >> IR_ATOMIC_SHIFT) {
    case IR_ATOMIC_COMPARE_SWAP:
        return ir_select(b, ir_binary(b, IR_OP_IEQ, old, second), data, old);
    case IR_ATOMIC_ADD: return ir_add(b, old, data);
    case IR_ATOMIC_SUB: return ir_sub(b, old, data);
    case IR_ATOMIC_SMIN: return ir_select(b, ir_binary(b, IR_OP_SLT, data, old), data, old);
    case IR_ATOMIC_SMAX: return ir_select(b, ir_binary(b, IR_OP_SLT, old, data), data, old);
    case IR_ATOMIC_UMIN: return if_below(b, data, old, data, old);
    case IR_ATOMIC_UMAX: return if_below(b, old, data, data, old);
    case IR_ATOMIC_AND: return ir_and(b, old, data);
    case IR_ATOMIC_OR: return ir_or(b, old, data);
    case IR_ATOMIC_XOR: return ir_xor(b, old, data);
    case IR_ATOMIC_INCREMENT:
        return if_below(b, old, data, ir_binary_u32(b, IR_OP_IADD, old, 1), IR_ZERO);
    case IR_ATOMIC_DECREMENT: /* 0 - 1 wraps to the maximum, which is below no data */
        step = ir_binary_u32(b, IR_OP_ISUB, old, 1);
        return if_below(b, step, data, step, data);
    case IR_ATOMIC_SUB_CLAMPED: return if_below(b, old, data, IR_ZERO, ir_sub(b, old, data));
    case IR_ATOMIC_FMIN: return ir_select(b, ir_binary(b, IR_OP_FLT, data, old), data, old);
    case IR_ATOMIC_FMAX: return ir_select(b, ir_binary(b, IR_OP_FLT, old, data), data, old);
    case IR_ATOMIC_FCOMPARE_SWAP:
        return ir_select(b, ir_binary(b, IR_OP_FEQ, old, second), data, old);
    default: return data;
    }
}
