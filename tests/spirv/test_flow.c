#include "tests/spirv/emitted.h"

static void inputs_are_loaded_once(void **state)
{
    (void)state;
    emit("%c = ult bool local_id.x, constant.3\nbranch %c, then, end merge end\n"
         "then:\n%f = fadd b32 local_id.y, constant.3\nset %f\njump end\n"
         "end:\n%v = vector b32x4 local_id.y, local_index, group_id.z, undef\nset #1 %v");
    assert_count("BuiltIn", 3);
    assert_count("OpLoad", 3);
    assert_count("OpCompositeExtract", 3);
    assert_count("OpSpecConstant %uint 0", 1);
    assert_count("SpecId 3", 1);
    assert_count("LocalSize 8 4 2", 1);
    assert_count("OpUndef", 0);
    assert_count("OpName", 0);
}

static void carriers_take_the_type_of_their_neighbours(void **state)
{
    (void)state;
    emit("%v = read b32x4 #1 true, local_index\n%x = extract b32 #0 %v\n%y = extract b32 #3 "
         "%v\njump loop\n"
         "loop: merge end continue loop\n"
         "%sum = phi b32 [entry: 0], [loop: %kept]\n%i = phi b32 [entry: 0], [loop: %next]\n"
         "%more = fma b32 %x, %y, %sum\n%next = iadd b32 %i, 1\n%c = ult bool %next, 9\n"
         "%kept = select b32 %c, %more, %sum\nbranch %c, loop, end\n"
         "end:\n%out = vector b32x4 %kept, %x, 1.0, undef\nwrite #0 true, local_index, %out");
    assert_count("OpBitcast", 0);
    assert_count("OpPhi %float", 1);
    assert_count("OpPhi %uint", 1);
    assert_count("OpLabel", 3);
}

static void a_value_is_cast_once(void **state)
{
    (void)state;
    emit("%x = iadd b32 local_index, 1\n%c = ult bool %x, 5\nbranch %c, a, b merge end\n"
         "a:\n%p = fneg b32 %x\njump end\nb:\n%q = fmul b32 %x, %x\njump end\n"
         "end:\n%r = phi b32 [a: %p], [b: %q]\nwrite #0 true, 0, %r");
    assert_count("OpBitcast", 1);
}

static void vectors_are_selected_in_every_version(void **state)
{
    (void)state;
    const char *body =
        "%c = get bool\n%v = get b32x3 #1\n%s = select b32x3 %c, %v, undef.b32x3\nset #1 %s";
    emit_for_version(body, 0x10300);
    assert_count("OpCompositeConstruct %v3bool", 1);
    emit(body);
    assert_count("OpCompositeConstruct", 0);
}

static void a_loop_header_is_split_for_a_guard_or_a_selection(void **state)
{
    (void)state;
    emit("jump loop\nloop: merge end continue loop\n%i = phi b32 [entry: 0], [loop: %x]\n"
         "%c = ult bool %i, 9\n%x = read b32 #0 %c, %i\nbranch %c, loop, end\nend:\nset %x");
    assert_count("OpSelectionMerge", 1);
    emit("jump loop\nloop: merge end continue latch\n%i = phi b32 [entry: 0], [latch: %x]\n"
         "%c = ult bool %i, 9\nbranch %c, then, join merge join\nthen:\nbranch %c, end, join\n"
         "join:\njump latch\nlatch:\n%x = modify.increment b32 #0 %c, %i, 7\njump loop\nend:");
    assert_count("OpLoopMerge", 2);
    assert_count("OpSelectionMerge", 2);
    emit("jump loop\nloop: merge end continue loop\n%x = modify.fmin b32 #0 true, 0, 7\n"
         "%c = ult bool %x, 9\nbranch %c, loop, end\nend:");
    assert_count("OpLoopMerge", 2);
}

static void unreachable_blocks_are_marked(void **state)
{
    (void)state;
    emit("%c = get bool\nbranch %c, a, b merge end\na:\nreturn\nb:\nreturn\nend:");
    assert_count("OpReturn", 2);
    assert_count("OpUnreachable", 1);
    /* A loop that only serves to be broken out of. */
    emit("jump once\nonce: merge end continue never\n%p = phi b32 [entry: 5]\n%c = ult bool %p, "
         "local_index\n"
         "branch %c, end, body\nbody:\nbarrier\njump end\nnever:\nreturn\nend:");
    assert_count("OpUnreachable", 0);
    assert_count("OpReturn", 1);
}

static void a_branch_on_a_negation_swaps_its_targets(void **state)
{
    (void)state;
    const char *form =
        "%%c = get bool\n%%n = not bool %%c\nbranch %s merge end\nthen:\nbarrier\njump end\nend:";
    emit(workbench_format(form, "%n, then, end"));
    const char *negated = disassembly();
    emit(workbench_format(form, "%c, end, then"));
    assert_string_equal(negated, disassembly());
}

static void what_is_not_lowered_is_an_internal_error(void **state)
{
    (void)state;
    static const char *const bodies[] = {
        "%x = ballot b32 true\nset %x",
        "set lane",
        "set undef.address",
        "%a = lds_address address 0\nstore true, %a, 1",
        "write #7 true, 0, 1",
        "write #0 true, 0, undef.b32x3",
        "write #5 true, 0, 1L",
        "modify.add b32 #6 true, 0, 1",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        assert_holds(try_emit(bodies[i]), "the SPIR-V back end was given");
        assert_int_equal(bench.status, GCNSPV_ERROR_INTERNAL);
    }
}

int run_flow_tests(void)
{
    const struct CMUnitTest tests[] = {
        EMITTER_TEST(inputs_are_loaded_once),
        EMITTER_TEST(carriers_take_the_type_of_their_neighbours),
        EMITTER_TEST(a_value_is_cast_once),
        EMITTER_TEST(vectors_are_selected_in_every_version),
        EMITTER_TEST(a_loop_header_is_split_for_a_guard_or_a_selection),
        EMITTER_TEST(unreachable_blocks_are_marked),
        EMITTER_TEST(a_branch_on_a_negation_swaps_its_targets),
        EMITTER_TEST(what_is_not_lowered_is_an_internal_error),
    };
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
