/* The lifter computes halves as f32, between an UNPACK_HALF and a PACK_HALF. This gives the host
 * the same arithmetic on the words themselves, with no conversion.
 *
 * An f32 has over twice a half's digits, so a sum or product of halves rounds to the same half by
 * either way. Signs, minima and maxima keep the order, so they may as well come after the rounding.
 */
#include "recompiler/ir/float_range.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/rebuild.h"

enum { DEPTH = 5, HALF_BITS = 16 };

#define BOTH_SIGNS 0x80008000u

/* NOLINTBEGIN(misc-no-recursion): at most DEPTH deep */

/* Whether f16 arithmetic gives the value, or with `may_round` its nearest half. */
static bool is_narrow(const ir_function *fn, ir_ref ref, bool may_round, uint32_t depth)
{
    const ir_inst *inst = ir_at(fn, ref);
    switch (inst->op) {
    case IR_OP_UNPACK_HALF: return true;
    case IR_OP_CONST: return float_is_half(fn, ref);
    case IR_OP_FADD:
    case IR_OP_FSUB:
    case IR_OP_FMUL:
        if (!may_round || inst->flags)
            return false;
        may_round = false;
        break;
    case IR_OP_FNEG:
    case IR_OP_FABS:
    case IR_OP_FMIN:
    case IR_OP_FMAX:
    case IR_OP_FCLAMP: break;
    default: return false;
    }
    bool holds = depth > 0;
    for (uint32_t i = 0; holds && i < ir_operand_count(inst); i++)
        holds = is_narrow(fn, inst->arg[i], may_round, depth - 1);
    return holds;
}

static ir_ref on_halves(ir_builder *b, ir_op op, ir_ref x, ir_ref y)
{
    ir_inst inst = {.op = IR_OP_ON_HALVES, .type = IR_B32, .imm = op, .arg = {x, y}};
    return ir_build_in_place(b, &inst);
}

/* The word that two values both come straight from, or none. */
static ir_ref common_word(const ir_function *fn, ir_ref x, ir_ref y)
{
    const ir_inst *low = ir_at(fn, x), *high = ir_at(fn, y);
    bool are_halves = low->op == IR_OP_UNPACK_HALF && high->op == IR_OP_UNPACK_HALF;
    return are_halves && low->arg[0] == high->arg[0] ? low->arg[0] : IR_NONE;
}

/* A word of two narrow values. Where `y` is none, its high half is anything. */
static ir_ref word_of(ir_builder *b, ir_ref x, ir_ref y)
{
    const ir_inst low = *ir_at(b->fn, x);
    ir_inst high = *ir_at(b->fn, y);
    if (low.op == IR_OP_CONST && (!y || high.op == IR_OP_CONST))
        return ir_binary(b, IR_OP_PACK_HALF, x, y ? y : IR_ZERO);
    if (low.op == IR_OP_UNPACK_HALF && (!y || (common_word(b->fn, x, y) && low.imm < high.imm)))
        return ir_binary_u32(b, IR_OP_SHR, low.arg[0], low.imm * HALF_BITS);
    if (y && (low.op != high.op || low.op == IR_OP_UNPACK_HALF)) {
        ir_ref first = word_of(b, x, IR_NONE);
        return ir_insert_field(b, first, word_of(b, y, IR_NONE), HALF_BITS, HALF_BITS);
    }
    /* The builder may have put the operands of the two in different orders. */
    bool swaps = y && ir_has(&high, IR_COMMUTES) &&
                 (common_word(b->fn, low.arg[0], high.arg[1]) ||
                  common_word(b->fn, low.arg[1], high.arg[0]));
    ir_ref words[IR_MAX_OPERANDS] = {IR_NONE};
    for (uint32_t i = 0; i < ir_operand_count(&low); i++)
        words[i] = word_of(b, low.arg[i], high.arg[i ^ swaps]);
    switch (low.op) {
    case IR_OP_FNEG: return ir_binary_u32(b, IR_OP_XOR, words[0], BOTH_SIGNS);
    case IR_OP_FABS: return ir_binary_u32(b, IR_OP_AND, words[0], ~BOTH_SIGNS);
    case IR_OP_FCLAMP:
        return on_halves(b, IR_OP_FMIN, on_halves(b, IR_OP_FMAX, words[0], words[1]), words[2]);
    default: return on_halves(b, (ir_op)low.op, words[0], words[1]);
    }
}

/* NOLINTEND(misc-no-recursion) */

static bool packs_narrow_values(const ir_function *fn, const ir_inst *inst)
{
    return is_narrow(fn, inst->arg[0], true, DEPTH) && is_narrow(fn, inst->arg[1], true, DEPTH);
}

static ir_ref narrow(void *user, ir_builder *b, ir_inst *inst)
{
    (void)user;
    if (!ir_unmark(inst) || !packs_narrow_values(b->fn, inst))
        return ir_build_in_place(b, inst);
    if (inst->arg[1] == IR_ZERO)
        return ir_binary_u32(b, IR_OP_AND, word_of(b, inst->arg[0], IR_NONE), UINT16_MAX);
    return word_of(b, inst->arg[0], inst->arg[1]);
}

ir_function *ir_narrow_halves(workspace *space, ir_function *fn)
{
    if (!ir_may_have(fn, IR_OP_PACK_HALF) || !ir_may_have(fn, IR_OP_UNPACK_HALF))
        return fn;
    bool has_any = false;
    IR_FOR_EACH_WITH (fn, IR_OP_PACK_HALF, ref) {
        if (packs_narrow_values(fn, ir_at(fn, ref))) {
            ir_mark(ir_at(fn, ref));
            has_any = true;
        }
    }
    bool unfinished = false;
    return has_any ? ir_rebuild(space, fn, narrow, NULL, &unfinished) : fn;
}
