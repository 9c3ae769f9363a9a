#include "tests/ir_text/workbench.h"

static const char *reprint(const char *text)
{
    return ir_print(&bench, workbench_parse(text));
}

static void printed_text_reads_back(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "wave 32\n"
        "b0:\n"
        "  %1 = get b32 #7\n"
        "  %2 = vector b32x4 user_sgpr.0, user_sgpr.31, code_address.high, undef\n"
        "  %3 = buffer_address.scalar address %2, _, lane, 0\n"
        "  %4 = load.byte.coherent b32 launched, %3\n"
        "  %5 = atomic.swap b64 true, %3, 0x100000000L\n"
        "  %6 = fma b32 1.5, -0.0, 0x7fc00001\n"
        "  %7 = fadd b64 0.1L, undef.b64\n"
        "  %8 = fmul b32 0x3eaaaaab, 1e+10\n"
        "  %9 = iadd.0x3 b32 #9 wave, input.15\n"
        "  barrier.shared.subgroup_only\n"
        "  set #0 false\n"
        "  return\n",

        "wave 64 decided structured\n"
        "b0:\n"
        "  jump b1\n"
        "b1: merge b4 continue b3\n"
        "  %1 = phi b32 [b0: constant.3], [b3: %3]\n"
        "  %2 = ult bool %1, group_id.z\n"
        "  branch %2, b2, b3 merge b2\n"
        "b2:\n"
        "  %3 = modify.compare_swap b32 #0 %2, 1024, 0x401, local_index\n"
        "  jump b3\n"
        "b3:\n"
        "  branch %2, b1, b4\n"
        "b4:\n"
        "  return\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_string_equal(reprint(texts[i]), texts[i]);
}

static void every_operation_and_flag_reads_back(void **state)
{
    (void)state;
    for (unsigned op = IR_OP_NONE + 1; op < IR_OP_COUNT; op++) {
        if ((ir_ops[op].properties & IR_HAS_NO_BLOCK) || op == IR_OP_COPY)
            continue;
        for (unsigned flags = 0; flags <= UINT8_MAX;
             flags += ir_ops[op].properties & IR_MEMORY ? 1 : 85) {
            ir_function *fn = workbench_parse("b0:\nreturn");
            ir_inst inst = {.op = (uint8_t)op,
                            .type = IR_B32,
                            .flags = (uint8_t)flags,
                            .imm = op == IR_OP_PHI ? 0 : flags};
            ir_insert(&bench, fn, 0, IR_NONE, inst);
            fn = workbench_parse(ir_print(&bench, fn));
            const ir_inst *read = ir_at(fn, ir_block_at(fn, 0)->first);
            assert_int_equal(read->op, op);
            assert_int_equal(read->flags, flags);
            assert_int_equal(read->imm, inst.imm);
        }
    }
}

static void text_may_be_typed_freely(void **state)
{
    (void)state;
    assert_string_equal(reprint("\xef\xbb\xbf; a comment\r\n\r\nWave 32\r\n"
                                "Entry:\r\n\tJUMP top ; another\r\n"
                                "top :\r"
                                "%i=PHI B32 [ top : %Next ] [entry:-1]\n\n"
                                "%next = IAdd b32 %I,0X10\n"
                                "branch TRUE top out\nout:\nreturn"),
                        "wave 32\nb0:\n  jump b1\nb1:\n"
                        "  %1 = phi b32 [b0: 0xffffffff], [b1: %2]\n"
                        "  %2 = iadd b32 %1, 16\n"
                        "  branch true, b1, b2\nb2:\n  return\n");
}

static void the_parser_shares_leaves_and_folds_nothing(void **state)
{
    (void)state;
    ir_function *fn = workbench_parse(
        "a:\n%x = iadd b32 1.0, 0x3f800000\n%y = select b32 true, 0, lane\nset #4 lane\nreturn");
    const ir_inst *sum = ir_at(fn, ir_block_at(fn, 0)->first);
    const ir_inst *choice = ir_at(fn, sum->next);
    assert_int_equal(sum->op, IR_OP_IADD);
    assert_int_equal(sum->arg[0], sum->arg[1]);
    assert_int_equal(sum->max, UINT32_MAX);
    assert_int_equal(sum->origin, 2);
    assert_int_equal(ir_at(fn, sum->arg[0])->max, 0x3f800000);
    assert_int_equal(choice->arg[0], IR_TRUE);
    assert_int_equal(choice->arg[1], IR_ZERO);
    assert_int_equal(choice->arg[2], ir_at(fn, choice->next)->arg[0]);
    assert_int_equal(fn->variable_count, 5);
    assert_true(ir_may_have(fn, IR_OP_SET) && ir_may_have(fn, IR_OP_INPUT) &&
                !ir_may_have(fn, IR_OP_GET));
}

static void copies_are_skipped(void **state)
{
    (void)state;
    assert_string_equal(
        reprint("a:\n%c = copy b32 lane\n%d = copy b32 %c\n%e = not b32 %d\nreturn"),
        "wave 64\nb0:\n  %1 = not b32 lane\n  return\n");
}

static void a_structured_function_is_printed_in_its_order(void **state)
{
    (void)state;
    ir_function *fn =
        workbench_parse("wave 64 structured\na:\nbranch launched, b, c merge d\n"
                        "d:\n%p = phi b32 [b: 1], [c: 2]\nreturn\nb:\njump d\nc:\njump d");
    memcpy(fn->order.items, (const uint32_t[]){0, 3, 2, 1}, 4 * sizeof(uint32_t));
    const char *text = ir_print(&bench, fn);
    assert_holds(text, "branch launched, b2, b1 merge b3");
    assert_holds(text, "phi b32 [b1: 2], [b2: 1]");
    assert_string_equal(reprint(text), text);
}

static void a_broken_function_is_printed(void **state)
{
    (void)state;
    ir_function *fn = workbench_parse(
        "a:\n%p = phi b32\n%c = copy b32 %c\n%x = iadd b32 %c, 1\n%y = not b32 %x\nreturn");
    ir_block *block = ir_block_at(fn, 0);
    ir_inst *last = ir_at(fn, block->last);
    ir_at(fn, block->first)->imm = 5000;
    *last = (ir_inst){.op = 250, .type = 99, .arg = {9999}, .next = block->first};
    block->next[0] = 77;
    assert_string_equal(ir_print(&bench, fn), "wave 64\nb0:\n  %1 = phi b32 [?]\n  %2 = iadd b32 "
                                              "%?5, 1\n  %3 = none ? %?9999\n  jump b?77\n");
}

static void parse(void *text)
{
    ir_parse(&bench, *(const char **)text);
}

static void errors_name_the_line_and_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "line 0: the text ends without"},
        {"a:\n", "line 1: the text ends without"},
        {"wave 48", "line 1: a wave has 32 or 64 lanes, not '48'"},
        {"wave", "expected a number, not the end of the line"},
        {"return", "expected a label and ':', not 'return'"},
        {"a:\r\n\r\nb:", "line 3: expected return, jump or branch before 'b'"},
        {"a:\nreturn\nA:", "line 3: a second definition of 'a'"},
        {"a:\njump b\nc:\nreturn", "line 2: nothing defines 'b'"},
        {"a:\njump %b", "expected a label, not '%b'"},
        {"a:\nreturn 5", "expected the end of the line, not '5'"},
        {"a:\n%x not b32 1", "expected '=', not 'not'"},
        {"a:\n%x = frob b32", "expected an operation, not 'frob'"},
        {"a:\n%x = const b32", "expected an operation, not 'const'"},
        {"a:\n%x = not 1", "expected a type, not '1'"},
        {"a:\n%x = not b32 1, 2", "an operand too many: '2'"},
        {"a:\n%x = not b32 %y\nreturn", "line 2: nothing defines '%y'"},
        {"a:\n%x = not b32 lanes", "expected an operand, not 'lanes'"},
        {"a:\n%x = not b32 12z", "expected a number, not '12z'"},
        {"a:\n%x = not b32 1.5q", "expected a number, not '1.5q'"},
        {"a:\n%x = not b32 0x100000000", "out of range: '0x100000000'"},
        {"a:\n%x = not b32 -2147483649", "out of range"},
        {"a:\n%x = not b64 0x10000000000000000L", "out of range"},
        {"a:\n%x = not b32 user_sgpr.32", "out of range: 'user_sgpr.32'"},
        {"a:\n%x = not.byte b32 1", "flag in 'not.byte'"},
        {"a:\nmodify.add.sub b32", "flag in 'modify.add.sub'"},
        {"a:\n%x = phi b32 1", "expected '[', not '1'"},
        {"a:\n%x = phi b32 [a 1]", "expected ':', not '1'"},
        {"a:\n%x = phi b32 [a: 1", "expected ']', not the end of the line"},
        {"a:\n%x = phi b32 [a: 1]\nreturn", "line 2: no edge comes here from 'a'"},
        {"a:\njump b\nb:\n%x = phi b32 [a: 1], [a: 2]\nreturn", "a second operand for 'a'"},
        {"a:\nbranch true, b, b\nb:\n%x = phi b32 [a: 1]\nreturn", "line 2: a phi can't tell"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = cases[i][0];
        assert_holds(workbench_try(parse, &text), cases[i][1]);
        assert_int_equal(bench.status, GCNSPV_ERROR_ARGUMENT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_text_reads_back),
        cmocka_unit_test(every_operation_and_flag_reads_back),
        cmocka_unit_test(text_may_be_typed_freely),
        cmocka_unit_test(the_parser_shares_leaves_and_folds_nothing),
        cmocka_unit_test(copies_are_skipped),
        cmocka_unit_test(a_structured_function_is_printed_in_its_order),
        cmocka_unit_test(a_broken_function_is_printed),
        cmocka_unit_test(errors_name_the_line_and_the_cause),
    };
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
