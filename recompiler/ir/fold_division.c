/* Recovers the divisions that the guest's compiler expanded. The host's compiler expands them again
 * in its own way, and a remainder has a bound, which its expansion hides. */
#include "recompiler/ir/fold.h"
#include "recompiler/ir/match.h"
#include "recompiler/support/bits.h"

enum { MULTIPLE_DEPTH = 2 };
#define FLOAT_ONE 0x3f800000u
#define FLOAT_2_TO_32 0x4f800000u
#define FLOAT_BELOW_2_TO_32 0x4f7ffffeu

static ir_ref negated(const ir_builder *b, ir_ref ref)
{
    return part_of(b, ref, IR_OP_ISUB, 0) == IR_ZERO ? part_of(b, ref, IR_OP_ISUB, 1) : IR_NONE;
}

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

/* x - q * d, or x + q * -d. */
ir_ref ir_fold_remainder(ir_builder *b, const ir_inst *sum)
{
    ir_ref quotient = IR_NONE;
    uint32_t factor = multiple_of(b, sum->arg[1], &quotient, MULTIPLE_DEPTH);
    const ir_inst *division = ir_at(b->fn, quotient);
    if (!factor || division->arg[0] != sum->arg[0] ||
        !is_constant(b, division->arg[1], sum->op == IR_OP_IADD ? 0 - factor : factor))
        return IR_NONE;
    return ir_binary(b, IR_OP_UMOD, division->arg[0], division->arg[1]);
}

/* LLVM tests for a multiple as -x == q * -d. */
ir_ref ir_fold_multiple_test(ir_builder *b, const ir_inst *test)
{
    ir_ref quotient = IR_NONE;
    uint32_t factor = multiple_of(b, test->arg[1], &quotient, MULTIPLE_DEPTH);
    const ir_inst *division = ir_at(b->fn, quotient);
    bool is_negated = negated(b, test->arg[0]) == division->arg[0];
    if (!factor || (!is_negated && test->arg[0] != division->arg[0]) ||
        !is_constant(b, division->arg[1], is_negated ? 0 - factor : factor))
        return IR_NONE;
    ir_ref rest = ir_binary(b, IR_OP_UMOD, division->arg[0], division->arg[1]);
    return ir_binary(b, IR_OP_IEQ, rest, IR_ZERO);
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

/* The estimate that one Newton-Raphson step for that divisor refines. */
static ir_ref refined_estimate(const ir_builder *b, ir_ref ref, ir_ref divisor)
{
    ir_ref estimate = part_of(b, ref, IR_OP_IADD, 0);
    ir_ref error = partner_of(b, part_of(b, ref, IR_OP_IADD, 1), IR_OP_UMUL_HIGH, estimate);
    bool is_step = partner_of(b, negated(b, error), IR_OP_IMUL, estimate) == divisor ||
                   negated(b, partner_of(b, error, IR_OP_IMUL, estimate)) == divisor;
    return is_step ? estimate : IR_NONE;
}

/* Of a value that has had `op` and `amount` applied unless `is_right`, what it was before. ACO
 * chooses between two results, and LLVM between the amount and 0. */
static ir_ref uncorrected(const ir_builder *b, const ir_inst *inst, ir_op op, ir_ref is_right,
                          ir_ref amount)
{
    uint32_t orders = op == IR_OP_IADD ? 2 : 1;
    for (uint32_t i = 0; inst->op == op && i < orders; i++) {
        const ir_inst *choice = ir_at(b->fn, inst->arg[1 - i]);
        if (choice->op == IR_OP_SELECT && choice->arg[0] == is_right && choice->arg[1] == IR_ZERO &&
            choice->arg[2] == amount)
            return inst->arg[i];
    }
    bool matches = inst->op == IR_OP_SELECT && inst->arg[0] == is_right &&
                   part_of(b, inst->arg[2], op, 0) == inst->arg[1] &&
                   part_of(b, inst->arg[2], op, 1) == amount;
    return matches ? inst->arg[1] : IR_NONE;
}

/* The condition of what may be a correction. */
static ir_ref test_of(const ir_builder *b, const ir_inst *inst)
{
    return inst->op == IR_OP_SELECT ? inst->arg[0]
           : inst->op == IR_OP_ISUB ? part_of(b, inst->arg[1], IR_OP_SELECT, 0)
                                    : IR_NONE;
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

static bool is_lane_read(const ir_builder *b, ir_ref ref)
{
    return part_of(b, ref, IR_OP_READ_FIRST, 0) || part_of(b, ref, IR_OP_UNIFORM, 0);
}

ir_ref ir_fold_last_correction(ir_builder *b, const ir_inst *inst, ir_ref is_right)
{
    ir_ref rest = part_of(b, is_right, IR_OP_ULT, 0);
    ir_ref divisor = part_of(b, is_right, IR_OP_ULT, 1);
    ir_ref was_right = test_of(b, ir_at(b->fn, rest));
    ir_ref first_rest = part_of(b, was_right, IR_OP_ULT, 0);
    ir_ref x = part_of(b, first_rest, IR_OP_ISUB, 0);
    ir_ref first = partner_of(b, part_of(b, first_rest, IR_OP_ISUB, 1), IR_OP_IMUL, divisor);
    if (!first || part_of(b, was_right, IR_OP_ULT, 1) != divisor ||
        uncorrected(b, ir_at(b->fn, rest), IR_OP_ISUB, was_right, divisor) != first_rest)
        return IR_NONE;
    ir_ref inverse = partner_of(b, first, IR_OP_UMUL_HIGH, x);
    /* Scalar operands take some steps through a lane. Left unsettled, the correction is tried again
     * after those reads are gone. */
    if (is_lane_read(b, first) || is_lane_read(b, inverse) ||
        is_lane_read(b, part_of(b, inverse, IR_OP_IADD, 0)) ||
        is_lane_read(b, part_of(b, inverse, IR_OP_IADD, 1)))
        return ir_append(b, inst);
    if (!is_estimate(b, refined_estimate(b, inverse, divisor), divisor))
        return IR_NONE;

    if (uncorrected(b, inst, IR_OP_ISUB, is_right, divisor) == rest)
        return divide(b, IR_OP_UMOD, x, divisor);
    ir_ref one = ir_u32(b, 1);
    ir_ref second = uncorrected(b, inst, IR_OP_IADD, is_right, one);
    bool is_quotient = uncorrected(b, ir_at(b->fn, second), IR_OP_IADD, was_right, one) == first;
    return is_quotient ? divide(b, IR_OP_UDIV, x, divisor) : IR_NONE;
}
