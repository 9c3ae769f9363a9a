/* Every value of every normalized channel, against a division. */
#include "recompiler/descriptors/descriptor.h"
#include "recompiler/ir/evaluate.h"
#include "recompiler/lowering/formats.h"
#include "tests/ir_text/workbench.h"

#include <math.h>

enum { MAX_VALUES = 32 };

typedef union word {
    uint32_t bits;
    int32_t integer;
    float real;
} word;

static word compute(const ir_inst *inst, const word *values)
{
    word x = values[inst->arg[0]];
    word y = values[inst->arg[1]];
    const uint64_t operands[IR_MAX_OPERANDS] = {x.bits, y.bits, values[inst->arg[2]].bits};
    uint64_t result = 0;
    switch (inst->op) {
    case IR_OP_S_TO_F: return (word){.real = (float)x.integer};
    case IR_OP_FMUL: return (word){.real = x.real * y.real};
    case IR_OP_FADD: return (word){.real = x.real + y.real};
    case IR_OP_FMAX: return (word){.real = fmaxf(x.real, y.real)};
    default:
        assert_true(ir_evaluate(inst, IR_B32, operands, &result));
        return (word){(uint32_t)result};
    }
}

static word run(const ir_function *fn, ir_ref result, uint32_t input)
{
    word values[MAX_VALUES] = {{0}};
    for (ir_ref ref = IR_FIRST_FREE_REF; ref <= result; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        if (ir_has(inst, IR_HAS_NO_BLOCK))
            values[ref].bits = inst->op == IR_OP_CONST ? inst->arg[0] : input;
        else
            values[ref] = compute(inst, values);
    }
    return values[result];
}

static void check_channel(uint32_t number, uint32_t width)
{
    ir_builder b;
    ir_function *fn = ir_function_create(&bench, 64, MAX_VALUES, 1);
    ir_add_block(&bench, fn);
    ir_builder_init(&b, &bench, fn);
    ir_ref input = ir_read_input(&b, IR_INPUT_USER_SGPR, UINT32_MAX);
    ir_ref result = unpack_known(&b, (known_channel){number, width, false}, input, 0);
    assert_in_range(result, input, MAX_VALUES - 1);

    int32_t lowest = number == GCNSPV_NUMBER_SNORM ? -(1 << (width - 1)) : 0;
    int32_t highest = lowest + (1 << width) - 1;
    for (int32_t x = lowest; x <= highest; x++) {
        word expected = {.real = fmaxf((float)x / (float)highest, -1)};
        assert_int_equal(run(fn, result, (uint32_t)x).bits, expected.bits);
    }
}

static void round_once(void **state)
{
    (void)state;
    static const uint32_t widths[] = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16};
    check_channel(GCNSPV_NUMBER_UNORM, 1);
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        check_channel(GCNSPV_NUMBER_UNORM, widths[i]);
        check_channel(GCNSPV_NUMBER_SNORM, widths[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(round_once)};
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
