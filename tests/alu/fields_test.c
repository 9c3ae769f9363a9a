/* The builder's rules for bit fields: that they fire, and that they keep every value. */
#include "recompiler/ir/builder.h"
#include "recompiler/ir/evaluate.h"
#include "tests/alu/values.h"

#include <stdarg.h>

#include <cmocka.h>

enum { INPUTS = 3, STEPS = 24, PROGRAMS = 3000, MAX_VALUES = 4096 };

typedef struct bench {
    workspace space;
    ir_builder b;
    ir_ref inputs[INPUTS];
} bench;

static ir_builder *open_bench(bench *t)
{
    workspace_init(&t->space, allocator_default());
    ir_function *fn = ir_function_create(&t->space, 64, 64, 1);
    ir_builder_init(&t->b, &t->space, fn);
    ir_builder_enter(&t->b, ir_add_block(&t->space, fn));
    for (uint32_t i = 0; i < INPUTS; i++)
        t->inputs[i] = ir_read_input(&t->b, IR_INPUT_USER_SGPR + i, UINT32_MAX);
    return &t->b;
}

static ir_ref unpack(ir_builder *b, ir_ref x, uint32_t half)
{
    return ir_with_imm(b, IR_OP_UNPACK_HALF, IR_B32, x, half);
}

static void halves_are_read_where_they_were_written(void **state)
{
    (void)state;
    bench t;
    ir_builder *b = open_bench(&t);
    ir_ref old = t.inputs[0];
    ir_ref x = t.inputs[1];
    ir_ref y = t.inputs[2];
    ir_ref both = ir_insert_field(b, x, y, 16, 16);
    assert_int_equal(ir_insert_field(b, ir_insert_field(b, old, x, 0, 16), y, 16, 16), both);
    assert_int_equal(ir_insert_field(b, ir_insert_field(b, old, y, 16, 16), x, 0, 16), both);
    assert_int_equal(ir_insert_field(b, x, ir_binary_u32(b, IR_OP_SHR, x, 16), 16, 16), x);
    assert_int_equal(ir_insert_field(b, ir_undef(b, IR_B32), x, 0, 16), x);
    assert_int_equal(ir_binary_u32(b, IR_OP_SHR, both, 16), ir_binary_u32(b, IR_OP_AND, y, 0xffff));
    assert_int_equal(unpack(b, both, 0), unpack(b, x, 0));
    assert_int_equal(unpack(b, both, 1), unpack(b, y, 0));
    assert_int_equal(unpack(b, ir_binary_u32(b, IR_OP_SHR, x, 16), 0), unpack(b, x, 1));
    ir_ref low = ir_binary(b, IR_OP_PACK_HALF, x, old);
    ir_ref high = ir_binary(b, IR_OP_PACK_HALF, y, old);
    assert_int_equal(ir_insert_field(b, low, high, 16, 16), ir_binary(b, IR_OP_PACK_HALF, x, y));

    /* A field that straddles two writes, and a rounding to a half, must stay. */
    assert_int_equal(ir_at(b->fn, ir_field(b, IR_OP_UBFE, both, 12, 8))->arg[0], both);
    assert_int_equal(ir_at(b->fn, unpack(b, low, 0))->arg[0], low);
    ir_ref off_centre = ir_insert_field(b, x, y, 8, 24);
    assert_int_equal(ir_at(b->fn, unpack(b, off_centre, 1))->arg[0], off_centre);
    workspace_release(&t.space);
}

static uint64_t evaluate(const ir_inst *inst, const uint64_t *values)
{
    uint64_t operands[IR_MAX_OPERANDS];
    uint64_t result = 0;
    for (uint32_t i = 0; i < IR_MAX_OPERANDS; i++)
        operands[i] = values[inst->arg[i]];
    assert_true(ir_evaluate(inst, IR_B32, operands, &result));
    return result;
}

static void evaluate_all(const ir_function *fn, uint64_t *values)
{
    assert_true(fn->insts.count <= MAX_VALUES);
    for (ir_ref ref = IR_ZERO; ref < fn->insts.count; ref++) {
        const ir_inst *inst = ir_at(fn, ref);
        if (inst->op != IR_OP_INPUT)
            values[ref] = inst->op == IR_OP_CONST ? inst->arg[0] : evaluate(inst, values);
    }
}

static ir_inst random_step(generator *g, ir_builder *b, ir_ref x, ir_ref y)
{
    static const uint8_t ops[] = {IR_OP_BFI,  IR_OP_BFI, IR_OP_BFI, IR_OP_UBFE,
                                  IR_OP_SBFE, IR_OP_SHR, IR_OP_SAR, IR_OP_AND};
    uint32_t first = 8 * random_below(g, 4);
    uint32_t count = 8 + 8 * random_below(g, 4 - first / 8);
    ir_inst inst = {.op = ops[random_below(g, COUNT_OF(ops))], .type = IR_B32, .arg = {x, y}};
    ir_ref *rest = inst.arg + (inst.op == IR_OP_BFI ? 2 : 1);
    rest[0] = ir_u32(b, inst.op == IR_OP_AND ? UINT32_MAX >> (32 - count) << first : first);
    if (ir_operand_count(&inst) > 2)
        rest[1] = ir_u32(b, count);
    return inst;
}

static void folded_fields_keep_their_values(void **state)
{
    (void)state;
    static uint64_t values[MAX_VALUES];
    generator g = {1};
    for (uint32_t program = 0; program < PROGRAMS; program++) {
        bench t;
        ir_builder *b = open_bench(&t);
        ir_ref results[INPUTS];
        for (uint32_t i = 0; i < INPUTS; i++) {
            results[i] = t.inputs[i];
            values[t.inputs[i]] = random_below(&g, UINT32_MAX);
        }
        for (uint32_t step = 0; step < STEPS; step++) {
            ir_ref x = results[random_below(&g, INPUTS)];
            ir_ref y = (step % 2 ? results : t.inputs)[random_below(&g, INPUTS)];
            ir_inst inst = random_step(&g, b, x, y);
            ir_ref folded = results[random_below(&g, INPUTS)] = ir_build(b, &inst);
            evaluate_all(b->fn, values);
            assert_int_equal(values[folded], evaluate(&inst, values));
        }
        workspace_release(&t.space);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(halves_are_read_where_they_were_written),
                                       cmocka_unit_test(folded_fields_keep_their_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
