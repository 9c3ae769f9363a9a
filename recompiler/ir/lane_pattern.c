#include "recompiler/ir/lane_pattern.h"

#include "recompiler/ir/evaluate.h"
#include "recompiler/ir/match.h"
#include "recompiler/support/bits.h"

enum { MAX_STEPS = 64, MAX_DEPTH = 16 };

static void apply_slowly(const ir_function *fn, const ir_inst *inst, ir_lane_values *x,
                         const ir_lane_values *others)
{
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++) {
        uint64_t operands[IR_MAX_OPERANDS] = {x->of[lane]};
        uint64_t result = 0;
        for (uint32_t i = 1; i < ir_operand_count(inst); i++)
            operands[i] = others[i - 1].of[lane];
        ir_evaluate(inst, (ir_type)ir_at(fn, inst->arg[0])->type, operands, &result);
        x->of[lane] = (uint32_t)result;
    }
}

#define IN_EACH_LANE(value)                              \
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++) \
    x->of[lane] = (value)

/* What DPP and swizzles are made of gets loops that a compiler can vectorize. */
static void apply(const ir_function *fn, const ir_inst *inst, ir_lane_values *restrict x,
                  const ir_lane_values *restrict y)
{
    uint32_t field = low_bits(min_u32(y[2].of[0], 32)) << y[1].of[0] % 32;
    uint32_t ones = inst->type == IR_BOOL ? 1 : UINT32_MAX;
    bool is_fixed = ir_is_const(fn, inst->arg[2]) && ir_is_const(fn, inst->arg[3]);
    switch (inst->op != IR_OP_BFI || is_fixed ? inst->op : IR_OP_NONE) {
    case IR_OP_ULT: IN_EACH_LANE(x->of[lane] < y->of[lane]); break;
    case IR_OP_IEQ: IN_EACH_LANE(x->of[lane] == y->of[lane]); break;
    case IR_OP_NOT: IN_EACH_LANE(x->of[lane] ^ ones); break;
    case IR_OP_LANE_BIT:
        IN_EACH_LANE((lane >= 32 && inst->arg[1] ? y : x)->of[lane] >> lane % 32 & 1);
        break;
    case IR_OP_AND: IN_EACH_LANE(x->of[lane] & y->of[lane]); break;
    case IR_OP_OR: IN_EACH_LANE(x->of[lane] | y->of[lane]); break;
    case IR_OP_XOR: IN_EACH_LANE(x->of[lane] ^ y->of[lane]); break;
    case IR_OP_IADD: IN_EACH_LANE(x->of[lane] + y->of[lane]); break;
    case IR_OP_SHL: IN_EACH_LANE(x->of[lane] << y->of[lane] % 32); break;
    case IR_OP_SHR: IN_EACH_LANE(x->of[lane] >> y->of[lane] % 32); break;
    case IR_OP_BFI:
        IN_EACH_LANE((x->of[lane] & ~field) | (y->of[lane] << y[1].of[0] % 32 & field));
        break;
    default: apply_slowly(fn, inst, x, y); break;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static bool evaluate(const ir_function *fn, ir_ref ref, uint32_t depth, uint32_t *steps,
                     ir_lane_values *x)
{
    const ir_inst *inst = ir_at(fn, ir_skip_copies(fn, ref));
    if (inst->type == IR_B64 || ++*steps > MAX_STEPS || depth == MAX_DEPTH)
        return false;
    if (inst->op == IR_OP_CONST) {
        uint32_t bits = inst->arg[0];
        IN_EACH_LANE(bits);
        return true;
    }
    if (ir_is_input(inst, IR_INPUT_LANE)) {
        uint32_t last = fn->wave_size - 1;
        IN_EACH_LANE(lane & last);
        return true;
    }
    if ((!ir_has(inst, IR_ARITHMETIC) && inst->op != IR_OP_LANE_BIT) ||
        ir_has(inst, IR_READS_FLOAT | IR_GIVES_FLOAT))
        return false;
    ir_lane_values others[IR_MAX_OPERANDS - 1];
    others[1].of[0] = others[2].of[0] = 0;
    for (uint32_t i = 0; i < IR_MAX_OPERANDS && inst->arg[i]; i++)
        if (!evaluate(fn, inst->arg[i], depth + 1, steps, i ? &others[i - 1] : x))
            return false;
    apply(fn, inst, x, others);
    return true;
}

bool ir_evaluate_for_lanes(const ir_function *fn, ir_ref value, ir_lane_values *result)
{
    uint32_t steps = 0;
    return evaluate(fn, value, 0, &steps, result);
}

/* Gives the four words of `test` ? (x, y) : (z, w), whether masks or their words are selected. */
static ir_ref split_selected_mask(const ir_builder *b, ir_ref mask, ir_ref words[4])
{
    bool selects_words = ir_at(b->fn, mask)->op == IR_OP_LANE_BIT;
    ir_ref tests[2];
    for (uint32_t half = 0; half < 2; half++) {
        ir_ref select = selects_words ? part_of(b, mask, IR_OP_LANE_BIT, half) : mask;
        tests[half] = part_of(b, select, IR_OP_SELECT, 0);
        for (uint32_t arm = 0; arm < 2; arm++) {
            ir_ref chosen = part_of(b, select, IR_OP_SELECT, 1 + arm);
            words[2 * arm + half] =
                selects_words ? chosen : part_of(b, chosen, IR_OP_LANE_BIT, half);
        }
    }
    return tests[0] == tests[1] ? tests[0] : IR_NONE;
}

ir_ref ir_index_of_one_lane(const ir_function *fn, ir_ref ref)
{
    const ir_builder *b = &(ir_builder){.fn = (ir_function *)fn};
    ir_ref words[4] = {part_of(b, ref, IR_OP_LANE_BIT, 0)};
    ir_ref test = fn->wave_size == 64 ? split_selected_mask(b, ref, words) : IR_NONE;
    ir_ref index = without_constant(b, part_of(b, words[0], IR_OP_SHL, 1), IR_OP_AND, 31);
    if (!is_constant(b, part_of(b, words[0], IR_OP_SHL, 0), 1))
        return IR_NONE;
    if (fn->wave_size == 32)
        return index;
    ir_ref half = without_constant(b, test, IR_OP_IEQ, 0);
    bool matches = without_constant(b, half, IR_OP_AND, 32) == index && words[1] == IR_ZERO &&
                   words[2] == IR_ZERO && words[3] == words[0];
    return matches ? index : IR_NONE;
}
