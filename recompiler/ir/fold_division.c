/* Recovers the divisions that the guest's compiler expanded. The host's compiler expands them again
 * in its own way, and a remainder has a bound, which its expansion hides. */
#include "recompiler/ir/fold.h"
#include "recompiler/ir/match.h"
#include "recompiler/support/bits.h"

enum { MULTIPLE_DEPTH = 2 };
#define FLOAT_ONE 0x3f800000u
#define FLOAT_2_TO_32 0x4f800000u
#define FLOAT_BELOW_2_TO_32 0x4f7ffffeu

/* ---- By a constant ---- */

/* x * m >> n is x / d, for d = ceil(2^n / m), while x * (m * d - 2^n) stays below 2^n. */
ir_ref ir_fold_scaled_product(ir_builder *b, const ir_inst *product, uint32_t shift)
{
    uint32_t factor = 0;
    if (!ir_match_u32(b, product->arg[1], &factor) || !factor)
        return IR_NONE;
    uint64_t power = (uint64_t)1 << (32 + shift);
    uint64_t divisor = (power + factor - 1) / factor;
    uint64_t excess = divisor * factor - power;
    if (divisor > UINT32_MAX || excess * ir_at(b->fn, product->arg[0])->max >= power)
        return IR_NONE;
    return ir_binary_u32(b, IR_OP_UDIV, product->arg[0], (uint32_t)divisor);
}

/* The value as a constant times *quotient, a UDIV, or else 0.
 * NOLINTNEXTLINE(misc-no-recursion): at most MULTIPLE_DEPTH deep */
static uint32_t multiple_of(const ir_builder *b, ir_ref ref, ir_ref *quotient, uint32_t depth)
{
    const ir_inst *inst = ir_at(b->fn, ref);
    uint32_t constant = 0;
    if (inst->op == IR_OP_UDIV && (!*quotient || *quotient == ref)) {
        *quotient = ref;
        return 1;
    }
    bool is_sum = inst->op == IR_OP_IADD || inst->op == IR_OP_ISUB;
    if (!depth || (!is_sum && inst->op != IR_OP_SHL && inst->op != IR_OP_IMUL))
        return 0;
    uint32_t first = multiple_of(b, inst->arg[0], quotient, depth - 1);
    if (first && is_sum) {
        uint32_t second = multiple_of(b, inst->arg[1], quotient, depth - 1);
        return !second ? 0 : inst->op == IR_OP_IADD ? first + second : first - second;
    }
    if (!ir_match_u32(b, inst->arg[1], &constant))
        return 0;
    return inst->op == IR_OP_IMUL ? first * constant : first << (constant & 31);
}

ir_ref ir_fold_remainder(ir_builder *b, const ir_inst *difference)
{
    ir_ref quotient = IR_NONE;
    uint32_t factor = multiple_of(b, difference->arg[1], &quotient, MULTIPLE_DEPTH);
    const ir_inst *division = ir_at(b->fn, quotient);
    if (!factor || division->arg[0] != difference->arg[0] ||
        !is_constant(b, division->arg[1], factor))
        return IR_NONE;
    return ir_binary(b, IR_OP_UMOD, division->arg[0], division->arg[1]);
}

/* ---- By a variable: a reciprocal, one Newton-Raphson step, and two corrections. That is exact
 * for the hardware's reciprocal, which Vulkan's need not match. ---- */

static bool is_estimate(const ir_builder *b, ir_ref ref, ir_ref divisor)
{
    ir_ref is_large = part_of(b, ref, IR_OP_SELECT, 0);
    ir_ref scaled = part_of(b, is_large, IR_OP_FLE, 1);
    ir_ref converted = part_of(b, part_of(b, ref, IR_OP_SELECT, 2), IR_OP_F_TO_U, 0);
    ir_ref inverse = without_constant(b, scaled, IR_OP_FMUL, FLOAT_BELOW_2_TO_32);
    return is_constant(b, part_of(b, is_large, IR_OP_FLE, 0), FLOAT_2_TO_32) &&
           is_constant(b, part_of(b, ref, IR_OP_SELECT, 1), UINT32_MAX) &&
           (converted == scaled || without_constant(b, converted, IR_OP_FMAX, 0) == scaled) &&
           is_constant(b, part_of(b, inverse, IR_OP_FDIV, 0), FLOAT_ONE) &&
           part_of(b, part_of(b, inverse, IR_OP_FDIV, 1), IR_OP_U_TO_F, 0) == divisor;
}

static ir_ref negated(const ir_builder *b, ir_ref ref)
{
    return part_of(b, ref, IR_OP_ISUB, 0) == IR_ZERO ? part_of(b, ref, IR_OP_ISUB, 1) : IR_NONE;
}

/* The estimate that one Newton-Raphson step for that divisor refines. */
static ir_ref refined_estimate(const ir_builder *b, ir_ref ref, ir_ref divisor)
{
    ir_ref estimate = part_of(b, ref, IR_OP_IADD, 0);
    ir_ref error = partner_of(b, part_of(b, ref, IR_OP_IADD, 1), IR_OP_UMUL_HIGH, estimate);
    bool is_step = partner_of(b, negated(b, error), IR_OP_IMUL, estimate) == divisor ||
                   negated(b, partner_of(b, error, IR_OP_IMUL, estimate)) == divisor;
    return is_step ? estimate : IR_NONE;
}

static bool is_reduced(const ir_builder *b, ir_ref ref, ir_ref from, ir_ref divisor)
{
    return part_of(b, ref, IR_OP_ISUB, 0) == from && part_of(b, ref, IR_OP_ISUB, 1) == divisor;
}

/* For a divisor of 0 the sequence gives x + 1, or 2 for an x of 0, with a remainder of x. */
static ir_ref divide(ir_builder *b, ir_op op, ir_ref x, ir_ref divisor)
{
    if (is_never_zero(b, divisor))
        return ir_binary(b, op, x, divisor);
    ir_ref result = ir_binary(b, op, x, ir_binary_u32(b, IR_OP_UMAX, divisor, 1));
    if (op == IR_OP_UDIV)
        x = ir_binary_u32(b, IR_OP_IADD, ir_binary_u32(b, IR_OP_UMAX, x, 1), 1);
    return ir_select(b, ir_binary(b, IR_OP_IEQ, divisor, IR_ZERO), x, result);
}

ir_ref ir_fold_last_correction(ir_builder *b, const ir_inst *select)
{
    ir_ref rest = part_of(b, select->arg[0], IR_OP_ULT, 0);
    ir_ref divisor = part_of(b, select->arg[0], IR_OP_ULT, 1);
    ir_ref was_right = part_of(b, rest, IR_OP_SELECT, 0);
    ir_ref first_rest = part_of(b, rest, IR_OP_SELECT, 1);
    ir_ref x = part_of(b, first_rest, IR_OP_ISUB, 0);
    ir_ref first = partner_of(b, part_of(b, first_rest, IR_OP_ISUB, 1), IR_OP_IMUL, divisor);
    if (!first || part_of(b, was_right, IR_OP_ULT, 0) != first_rest ||
        part_of(b, was_right, IR_OP_ULT, 1) != divisor ||
        !is_reduced(b, part_of(b, rest, IR_OP_SELECT, 2), first_rest, divisor))
        return IR_NONE;
    ir_ref estimate = refined_estimate(b, partner_of(b, first, IR_OP_UMUL_HIGH, x), divisor);
    /* A scalar divisor's estimate comes through a lane. Left unsettled, it is tried again after
     * that read is gone. */
    if (part_of(b, estimate, IR_OP_READ_FIRST, 0) || part_of(b, estimate, IR_OP_UNIFORM, 0))
        return ir_append(b, select);
    if (!is_estimate(b, estimate, divisor))
        return IR_NONE;

    ir_ref kept = select->arg[1];
    if (kept == rest && is_reduced(b, select->arg[2], rest, divisor))
        return divide(b, IR_OP_UMOD, x, divisor);
    bool is_quotient =
        part_of(b, kept, IR_OP_SELECT, 0) == was_right &&
        part_of(b, kept, IR_OP_SELECT, 1) == first &&
        without_constant(b, part_of(b, kept, IR_OP_SELECT, 2), IR_OP_IADD, 1) == first &&
        without_constant(b, select->arg[2], IR_OP_IADD, 1) == kept;
    return is_quotient ? divide(b, IR_OP_UDIV, x, divisor) : IR_NONE;
}
