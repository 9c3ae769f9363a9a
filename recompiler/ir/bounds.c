/* An upper bound and an alignment for each b32. They remove masks and bounds checks, and let
 * lowering use wide loads. */
#include "recompiler/ir/fold.h"
#include "recompiler/support/bits.h"

static uint32_t unless_it_wraps(uint64_t bound)
{
    return bound > UINT32_MAX ? UINT32_MAX : (uint32_t)bound;
}

static uint32_t upper_bound(const ir_inst *inst, const ir_inst *x, const ir_inst *y,
                            const ir_inst *z)
{
    bool is_constant = y->op == IR_OP_CONST;
    switch (inst->op) {
    case IR_OP_IADD: return unless_it_wraps((uint64_t)x->max + y->max);
    case IR_OP_IMUL: return unless_it_wraps((uint64_t)x->max * y->max);
    case IR_OP_UMUL_HIGH: return (uint32_t)((uint64_t)x->max * y->max >> 32);
    case IR_OP_AND:
    case IR_OP_UMIN: return min_u32(x->max, y->max);
    case IR_OP_OR:
    case IR_OP_XOR:
        return min_u32(fill_below(x->max | y->max), unless_it_wraps((uint64_t)x->max + y->max));
    case IR_OP_UMAX: return max_u32(x->max, y->max);
    case IR_OP_SELECT: return max_u32(y->max, z->max);
    case IR_OP_SHL: return y->max < 32 ? unless_it_wraps((uint64_t)x->max << y->max) : UINT32_MAX;
    case IR_OP_SHR: return is_constant ? x->max >> (y->max & 31) : x->max;
    case IR_OP_UDIV: return is_constant && y->max ? x->max / y->max : x->max;
    case IR_OP_UMOD: return min_u32(x->max, y->max - 1);
    case IR_OP_UBFE: return min_u32(x->max, low_bits(min_u32(z->max, 32)));
    case IR_OP_BIT_COUNT: return 32;
    case IR_OP_READ_FIRST:
    case IR_OP_READ_LANE:
    case IR_OP_SHUFFLE:
    case IR_OP_UNIFORM: return x->max;
    case IR_OP_LOAD:
    case IR_OP_READ:
    case IR_OP_READ_INVARIANT:
        return inst->flags & IR_ACCESS_BYTE ? 0xff : inst->flags & IR_ACCESS_SHORT ? 0xffff : ~0u;
    default: return UINT32_MAX;
    }
}

static uint32_t low_zeros(const ir_inst *inst, const ir_inst *x, const ir_inst *y, const ir_inst *z)
{
    uint32_t shift = y->op == IR_OP_CONST ? y->max & 31 : 0;
    switch (inst->op) {
    case IR_OP_IADD:
    case IR_OP_ISUB:
    case IR_OP_OR:
    case IR_OP_XOR:
    case IR_OP_UMIN:
    case IR_OP_UMAX: return min_u32(x->low_zeros, y->low_zeros);
    case IR_OP_AND: return max_u32(x->low_zeros, y->low_zeros);
    case IR_OP_IMUL: return min_u32((uint32_t)x->low_zeros + y->low_zeros, 32);
    case IR_OP_SELECT: return min_u32(y->low_zeros, z->low_zeros);
    case IR_OP_SHL: return min_u32(x->low_zeros + shift, 32);
    case IR_OP_SHR: return shift && x->low_zeros > shift ? x->low_zeros - shift : 0;
    default: return 0;
    }
}

void ir_find_bounds(const ir_function *fn, ir_inst *inst)
{
    if (ir_has(inst, IR_GIVES_FLOAT) || inst->op == IR_OP_GET || inst->op == IR_OP_EXTRACT) {
        inst->low_zeros = 0;
        inst->max = UINT32_MAX;
        return;
    }
    const ir_inst *x = ir_at(fn, inst->arg[0]);
    const ir_inst *y = ir_at(fn, inst->arg[1]);
    const ir_inst *z = ir_at(fn, inst->arg[2]);
    inst->low_zeros = (uint8_t)low_zeros(inst, x, y, z);
    inst->max = upper_bound(inst, x, y, z) & ~low_bits(inst->low_zeros);
}
