/* ir_evaluate's floats, against this machine's. */
#include "portable/fused.h"
#include "recompiler/ir/evaluate.h"
#include "tests/alu/values.h"
#include "tools/common/floats.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static bool evaluate(ir_op op, ir_type type, uint64_t x, uint64_t y, uint64_t z, uint64_t *result)
{
    ir_inst inst = {.op = (uint8_t)op, .type = (uint8_t)type};
    if (ir_has(&inst, IR_COMPARES))
        inst.type = IR_BOOL;
    const uint64_t operands[IR_MAX_OPERANDS] = {x, y, z};
    return ir_evaluate(&inst, type, operands, result);
}

static double expected_value(ir_op op, double x, double y, double z)
{
    switch (op) {
    case IR_OP_FADD: return x + y;
    case IR_OP_FSUB: return x - y;
    case IR_OP_FMUL: return x * y;
    case IR_OP_FDIV: return x / y;
    case IR_OP_FMA: return fused_64(x, y, z);
    case IR_OP_FFLOOR: return floor(x);
    case IR_OP_FCEIL: return ceil(x);
    case IR_OP_FTRUNC: return trunc(x);
    case IR_OP_FFRACT: return x - floor(x);
    default: return nearbyint(x);
    }
}

static void check_against_host(ir_op op, value_kind kind)
{
    bool is_double = kind == DOUBLES || kind == SHORT_DOUBLES;
    float_format format = is_double ? FLOAT64 : FLOAT32;
    generator g = {op};
    unsigned folded = 0;
    for (unsigned i = 0; i < 20000; i++) {
        uint64_t x = random_value(&g, kind);
        uint64_t y = random_value(&g, kind);
        uint64_t z = random_value(&g, kind);
        uint64_t result;
        if (!evaluate(op, is_double ? IR_B64 : IR_B32, x, y, z, &result))
            continue;
        double expected = expected_value(op, float_decode(format, x), float_decode(format, y),
                                         float_decode(format, z));
        assert_int_equal(result, float_encode(format, expected, ROUND_UP));
        assert_int_equal(result, float_encode(format, expected, ROUND_DOWN));
        folded++;
    }
    assert_true(folded >= 20);
}

static void what_is_folded_is_exact(void **state)
{
    (void)state;
    static const ir_op ops[] = {IR_OP_FADD,   IR_OP_FSUB,       IR_OP_FMUL,  IR_OP_FDIV,
                                IR_OP_FMA,    IR_OP_FFLOOR,     IR_OP_FCEIL, IR_OP_FTRUNC,
                                IR_OP_FFRACT, IR_OP_FROUND_EVEN};
    for (size_t i = 0; i < sizeof ops / sizeof ops[0]; i++)
        for (value_kind kind = SINGLES; kind < VALUE_KINDS; kind++)
            check_against_host(ops[i], kind);
}

/* Each sum lies just beside a tie, on which a first rounding would put it. */
static void the_hosts_multiply_add_rounds_once(void **state)
{
    (void)state;
    volatile float single = 1 + 0x1p-12F;
    volatile double wide = 1 + 0x1p-26;
    for (int sign = -1; sign <= 1; sign += 2) {
        float s = (float)sign;
        assert_true(fused_32(s * single, single, s * 0x1p-80F) == s * (1 + 0x1p-11F + 0x1p-23F));
        assert_true(fused_32(s * single, single, s * -0x1p-80F) == s * (1 + 0x1p-11F));
        assert_true(fused_64(sign * wide, 1 + 0x1p-27, sign * 0x1p-200) ==
                    sign * (1 + 0x3p-27 + 0x1p-52));
        assert_true(fused_64(sign * wide, 1 + 0x1p-27, sign * -0x1p-200) == sign * (1 + 0x3p-27));
    }
    assert_true(fused_32(single, INFINITY, 1) == INFINITY);
    assert_true(signbit(fused_64(wide, -0.0, -0.0)));
}

static void what_the_mode_decides_is_left(void **state)
{
    (void)state;
    enum { DENORMAL = 1, SMALLEST = 0x800000, HALF = 0x3f000000, ONE = 0x3f800000 };
    uint64_t result;
    assert_false(evaluate(IR_OP_FADD, IR_B32, ONE, SMALLEST, 0, &result));
    assert_false(evaluate(IR_OP_FSUB, IR_B32, ONE, ONE, 0, &result));
    assert_false(evaluate(IR_OP_FMUL, IR_B32, SMALLEST, HALF, 0, &result));
    assert_false(evaluate(IR_OP_FMUL, IR_B32, 0x7fc00001, ONE, 0, &result));
    assert_false(evaluate(IR_OP_FEQ, IR_B32, DENORMAL, 0, 0, &result));
    assert_false(evaluate(IR_OP_FCEIL, IR_B32, DENORMAL, 0, 0, &result));
    assert_false(evaluate(IR_OP_U_TO_F, IR_B32, 0x1000001, 0, 0, &result));
}

static void halves_are_converted(void **state)
{
    (void)state;
    uint64_t single;
    uint64_t result;
    for (uint64_t half = 0; half <= 0xfc00; half += half == 0x7c00 ? 0x400 : 1) {
        assert_true(evaluate(IR_OP_UNPACK_HALF, IR_B32, half, 0, 0, &single));
        assert_int_equal(single, float_encode(FLOAT32, float_decode(FLOAT16, half), ROUND_UP));
        /* Steps over the ties and their neighbours, for all but the smallest halves. */
        for (uint64_t x = single; x <= single + 0x2000 && (half & 0x7fff) != 0x7c00; x += 0x1000) {
            for (uint64_t near = x; near <= x + 1; near++) {
                assert_true(evaluate(IR_OP_PACK_HALF, IR_B32, 0, near, 0, &result));
                double value = float_decode(FLOAT32, near);
                assert_int_equal(result, float_encode(FLOAT16, value, ROUND_NEAREST_EVEN) << 16);
            }
        }
    }
}

/* Any value will do. The sanitizers catch undefined behaviour. */
static void unspecified_results_fit_their_type(void **state)
{
    (void)state;
    static const ir_op ops[] = {IR_OP_SHL,  IR_OP_SHR,  IR_OP_SAR, IR_OP_UDIV,   IR_OP_UMOD,
                                IR_OP_UBFE, IR_OP_SBFE, IR_OP_BFI, IR_OP_F_TO_U, IR_OP_F_TO_S};
    static const uint32_t values[] = {0, 32, 64, 0x7f7fffff, 0xff800000, UINT32_MAX};
    enum { VALUES = sizeof values / sizeof values[0] };
    for (size_t i = 0; i < sizeof ops / sizeof ops[0]; i++) {
        for (size_t k = 0; k < VALUES * VALUES; k++) {
            uint64_t result;
            uint32_t other = values[k % VALUES];
            assert_true(evaluate(ops[i], IR_B32, values[k / VALUES], other, other, &result));
            assert_true(result <= UINT32_MAX);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_folded_is_exact),
                                       cmocka_unit_test(the_hosts_multiply_add_rounds_once),
                                       cmocka_unit_test(what_the_mode_decides_is_left),
                                       cmocka_unit_test(halves_are_converted),
                                       cmocka_unit_test(unspecified_results_fit_their_type)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
