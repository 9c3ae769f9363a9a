/* Rules for the operations that read a b32 as signed. */
#include "recompiler/ir/fold.h"
#include "recompiler/ir/match.h"

#define FLOAT_2_TO_31 0x4f000000u
enum { LARGEST_EXACT_INTEGER = 1 << 24 };

static ir_op unsigned_twin(ir_op op)
{
    return op == IR_OP_SLT    ? IR_OP_ULT
           : op == IR_OP_SMIN ? IR_OP_UMIN
           : op == IR_OP_SMAX ? IR_OP_UMAX
                              : IR_OP_UMUL_HIGH;
}

static bool is_negative_constant(const ir_inst *inst)
{
    return inst->op == IR_OP_CONST && inst->arg[0] > INT32_MAX;
}

/* Of a select that gives the constant if its condition holds, what it gives otherwise. */
static ir_ref unless_constant(const ir_builder *b, ir_ref ref, uint32_t constant)
{
    bool matches = is_constant(b, part_of(b, ref, IR_OP_SELECT, 1), constant);
    return matches ? part_of(b, ref, IR_OP_SELECT, 2) : IR_NONE;
}

/* The f32 of a conversion that saturates at both ends, and takes a NaN to 0. */
static ir_ref saturated_float(const ir_builder *b, ir_ref ref)
{
    ir_ref x = part_of(b, part_of(b, ref, IR_OP_SELECT, 0), IR_OP_FIS_NAN, 0);
    ir_ref number = unless_constant(b, ref, 0);
    ir_ref is_large = part_of(b, number, IR_OP_SELECT, 0);
    ir_ref raised = part_of(b, unless_constant(b, number, INT32_MAX), IR_OP_F_TO_S, 0);
    bool matches = is_constant(b, part_of(b, is_large, IR_OP_FLE, 0), FLOAT_2_TO_31) &&
                   part_of(b, is_large, IR_OP_FLE, 1) == x &&
                   without_constant(b, raised, IR_OP_FMAX, FLOAT_2_TO_31 | 0x80000000) == x;
    return matches ? x : IR_NONE;
}

/* A minimum and a maximum with constants, in either order. */
static ir_ref fold_clamp(ir_builder *b, const ir_inst *outer)
{
    const ir_inst *inner = ir_at(b->fn, outer->arg[0]);
    bool ends_high = outer->op == IR_OP_SMIN;
    ir_ref low = (ends_high ? inner : outer)->arg[1];
    ir_ref high = (ends_high ? outer : inner)->arg[1];
    uint32_t least = 0, most = 0;
    bool matches = inner->op == (ends_high ? IR_OP_SMAX : IR_OP_SMIN) &&
                   ir_match_u32(b, low, &least) && ir_match_u32(b, high, &most) &&
                   (least ^ 0x80000000) <= (most ^ 0x80000000);
    if (!matches)
        return IR_NONE;
    ir_ref x = inner->arg[0];
    ir_ref real = least || most - 1 >= LARGEST_EXACT_INTEGER ? IR_NONE : saturated_float(b, x);
    if (!real)
        return ir_ternary(b, IR_OP_SCLAMP, x, low, high);
    real = ir_ternary(b, IR_OP_FCLAMP, real, IR_ZERO, ir_f32(b, (float)most));
    return ir_with_imm(b, IR_OP_F_TO_U, IR_B32, real, most);
}

ir_ref ir_fold_signed(ir_builder *b, const ir_inst *inst)
{
    const ir_inst *x = ir_at(b->fn, inst->arg[0]);
    const ir_inst *y = ir_at(b->fn, inst->arg[1]);
    if (x->type != IR_B32)
        return IR_NONE;
    /* The unsigned operation has bounds, and more rules. */
    if ((x->max | y->max) <= INT32_MAX)
        return ir_binary(b, unsigned_twin((ir_op)inst->op), inst->arg[0], inst->arg[1]);
    if (inst->op == IR_OP_SMUL_HIGH)
        return IR_NONE;
    if (inst->op == IR_OP_SLT) {
        if (x == y || (x->max <= INT32_MAX && is_negative_constant(y)))
            return IR_FALSE;
        return is_negative_constant(x) && y->max <= INT32_MAX ? IR_TRUE : IR_NONE;
    }
    if (x == y)
        return inst->arg[0];
    if (inst->op == IR_OP_SMAX && y->op == IR_OP_ISUB && y->arg[0] == IR_ZERO &&
        y->arg[1] == inst->arg[0])
        return x->max <= INT32_MAX ? inst->arg[0] : ir_unary(b, IR_OP_SABS, inst->arg[0]);
    return fold_clamp(b, inst);
}
