/* An upper bound and an alignment for each b32. They remove masks and bounds checks, and let
 * lowering use wide loads. */
#ifndef GCNSPV_IR_BOUNDS_H
#define GCNSPV_IR_BOUNDS_H

#include "recompiler/ir/ir.h"
#include "recompiler/support/bits.h"

static inline void set_bounds(ir_inst *inst, uint64_t max, uint32_t low_zeros)
{
    low_zeros = min_u32(low_zeros, 32);
    inst->low_zeros = low_zeros & 63;
    inst->max = (max > UINT32_MAX ? UINT32_MAX : (uint32_t)max) & ~low_bits(low_zeros);
}

static inline uint32_t common_zeros(const ir_inst *x, const ir_inst *y)
{
    return min_u32(x->low_zeros, y->low_zeros);
}

static inline void bound_shift(ir_inst *inst, ir_op op, const ir_inst *x, const ir_inst *count)
{
    uint32_t least = count->op == IR_OP_CONST ? count->max & 31 : 0;
    if (op == IR_OP_SHL)
        set_bounds(inst, (uint64_t)x->max << min_u32(count->max, 32), x->low_zeros + least);
    else
        set_bounds(inst, x->max >> least, least && x->low_zeros > least ? x->low_zeros - least : 0);
}

/* Sets max and low_zeros of a b32 from those of its operands. */
static ALWAYS_INLINED void ir_find_bounds(const ir_function *fn, ir_inst *inst, ir_op op)
{
    const ir_inst *x = ir_at(fn, inst->arg[0]);
    const ir_inst *y = ir_at(fn, inst->arg[1]);
    const ir_inst *z = ir_at(fn, inst->arg[2]);
    inst->low_zeros = 0;
    switch (op) {
    case IR_OP_IADD: set_bounds(inst, (uint64_t)x->max + y->max, common_zeros(x, y)); break;
    case IR_OP_ISUB: set_bounds(inst, UINT32_MAX, common_zeros(x, y)); break;
    case IR_OP_IMUL:
        set_bounds(inst, (uint64_t)x->max * y->max, (uint32_t)x->low_zeros + y->low_zeros);
        break;
    case IR_OP_AND:
        set_bounds(inst, min_u32(x->max, y->max), max_u32(x->low_zeros, y->low_zeros));
        break;
    case IR_OP_OR:
    case IR_OP_XOR: {
        uint64_t sum = (uint64_t)x->max + y->max;
        uint32_t all_bits = fill_below(x->max | y->max);
        set_bounds(inst, sum < all_bits ? sum : all_bits, common_zeros(x, y));
        break;
    }
    case IR_OP_UMIN: set_bounds(inst, min_u32(x->max, y->max), common_zeros(x, y)); break;
    case IR_OP_UMAX: set_bounds(inst, max_u32(x->max, y->max), common_zeros(x, y)); break;
    case IR_OP_SCLAMP: inst->max = y->max <= INT32_MAX ? z->max : UINT32_MAX; break;
    case IR_OP_SELECT: set_bounds(inst, max_u32(y->max, z->max), common_zeros(y, z)); break;
    case IR_OP_SHL:
    case IR_OP_SHR: bound_shift(inst, op, x, y); break;
    case IR_OP_UMUL_HIGH: inst->max = (uint32_t)((uint64_t)x->max * y->max >> 32); break;
    case IR_OP_UDIV: inst->max = y->op == IR_OP_CONST && y->max ? x->max / y->max : x->max; break;
    case IR_OP_UMOD: inst->max = min_u32(x->max, y->max - 1); break;
    case IR_OP_UBFE: inst->max = min_u32(x->max, low_bits(min_u32(z->max, 32))); break;
    case IR_OP_F_TO_U: inst->max = inst->imm ? inst->imm : UINT32_MAX; break;
    case IR_OP_BIT_COUNT: inst->max = 32; break;
    case IR_OP_READ_FIRST:
    case IR_OP_READ_LANE:
    case IR_OP_SHUFFLE:
    case IR_OP_QUAD_READ:
    case IR_OP_QUAD_SWAP:
    case IR_OP_UNIFORM: inst->max = x->max; break;
    case IR_OP_LOAD:
    case IR_OP_READ:
    case IR_OP_READ_INVARIANT:
        inst->max = low_bits(inst->flags & IR_ACCESS_BYTE    ? 8
                             : inst->flags & IR_ACCESS_SHORT ? 16
                                                             : 32);
        break;
    default: inst->max = UINT32_MAX; break;
    }
}

#endif
