#include "recompiler/ir/syntax.h"
#include "tests/spirv/emitted.h"

static void each_element_has_a_variable(void **state)
{
    (void)state;
    static const char *const elements[][3] = {
        {".byte", "b32", "ArrayStride 1\n"}, {".short", "b32", "ArrayStride 2\n"},
        {"", "b32", "ArrayStride 4\n"},      {"", "b32x2", "ArrayStride 8\n"},
        {"", "b32x4", "ArrayStride 16\n"},   {"", "b64", "ArrayStride 8\n"},
    };
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        emit(workbench_format("%%x = read%s %s #1 true, 1\nwrite%s #0 true, 2, %%x", elements[i][0],
                              elements[i][1], elements[i][0]));
        assert_count(elements[i][2], 1);
        assert_count("OpVariable", 2);
        assert_count("DescriptorSet 2", 1);
        assert_count("Binding 1", 1);
        assert_count("NonWritable", 1);
        assert_count("Aliased", 0);
        assert_count("Coherent", 0);
    }
}

static void the_other_memories(void **state)
{
    (void)state;
    emit("%p = read_invariant b32 #4 true, 3\nwrite #5 true, 1, %p\n"
         "%s = read b32 #5 true, 0\n%f = fneg b32 %s\nwrite #6 true, %s, %f");
    assert_count(" 0 Offset 32", 1);
    assert_count("OpVariable", 3);
    assert_count("OpTypePointer PushConstant", 1);
    assert_count("OpTypePointer Workgroup", 2);
    assert_count("OpTypePointer Function", 2);
    assert_count("ArrayStride", 0);
}

/* They start at byte 20. */
static void push_constants_are_vectors_within_16_bytes(void **state)
{
    (void)state;
    emit("%d = read_invariant b32 #4 true, 3\n%c = read_invariant b32 #4 true, 2\n"
         "%a = read_invariant b32 #4 true, 0\n%f = fneg b32 %d\nset #0 %a\nset #1 %c\nset #2 %f");
    assert_count("OpTypeStruct %v3uint %float", 1);
    assert_count(" 0 Offset 20", 1);
    assert_count(" 1 Offset 32", 1);
    assert_count("OpLoad", 1);
    assert_count(" 0 2\n", 1);
    assert_holds(try_emit("%p = read_invariant b32 #4 true, 8\nset %p"), "push constants");
}

static void a_pointer_serves_the_blocks_that_it_dominates(void **state)
{
    (void)state;
    const char *start = "%i = get b32\n%c = get bool #1\n";
    const char *rest = "branch %c, then, end merge end\nthen:\nwrite #0 true, %i, 1\njump end\n"
                       "end:\nwrite #0 true, %i, 2";
    emit(workbench_format("%swrite #0 true, %%i, 0\n%s", start, rest));
    assert_count("OpAccessChain", 1);
    emit(workbench_format("%swrite #0 %%c, %%i, 0\n%s", start, rest));
    assert_count("OpAccessChain", 3);
}

static void what_may_overlap_is_aliased(void **state)
{
    (void)state;
    emit("write #2 true, 0, 1");
    assert_count("Aliased", 1);
    emit("write #0 true, 0, 1\nwrite.byte #0 true, 1, 2");
    assert_count("Aliased", 2);
    emit("%a = read b32 #1 true, 0\n%b = read_invariant b32 #1 true, %a\n%c = read b32x2 #1 true, "
         "%b\nset %c");
    assert_count("Aliased", 0);
    assert_count("Binding 1", 2);
    emit("%x = read_invariant b32 #2 true, 0\nwrite #2 true, 1, %x");
    assert_count("Binding 2", 2);
    assert_count("Aliased", 1);
    assert_count("NonWritable", 1);
}

static void coherent_loads_are_volatile(void **state)
{
    (void)state;
    emit("%x = read.coherent b32 #3 true, 0\nset %x");
    assert_count("Coherent", 1);
    assert_count("Volatile", 2);
    emit("write.coherent #3 true, 0, 1");
    assert_count("Coherent", 1);
    assert_count("Volatile", 0);
}

static void barriers(void **state)
{
    (void)state;
    static const char *const kinds[][2] = {
        {"", "OpControlBarrier %uint_2 %uint_2 %uint_0"},
        {".shared", "OpControlBarrier %uint_2 %uint_2 %uint_264"},
        {".shared.buffers", "OpControlBarrier %uint_2 %uint_2 %uint_328"},
        {".shared.subgroup_only", "OpControlBarrier %uint_3 %uint_3 %uint_264"},
        {".buffers.without_waiting", "OpMemoryBarrier %uint_1 %uint_72"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        emit(workbench_format("write #0 true, 0, 1\nbarrier%s\n%%x = read b32 #0 true, 1\nset %%x",
                              kinds[i][0]));
        assert_count(kinds[i][1], 1);
        assert_count("Coherent", strstr(kinds[i][0], "buffers") != NULL);
    }
}

static void assert_guards(const char *accesses, unsigned guards, unsigned phis)
{
    emit(workbench_format("%%on = get bool #1\n%%other = get bool #2\n%s", accesses));
    assert_count("OpSelectionMerge", guards);
    assert_count("OpPhi", phis);
}

static void accesses_share_a_guard_when_they_can(void **state)
{
    (void)state;
    assert_guards(
        "%a = read b32 #1 %on, 0\n%i = iadd b32 local_index, 1\n%b = read b32 #1 %on, %i\n"
        "write #0 %on, %i, 7\n%s = fadd b32 %a, %b\nset %s",
        1, 2);
    assert_guards("modify.add b32 #0 %on, 0, 1\nmodify.add b32 #0 %on, 1, 1", 1, 0);
    assert_guards("write #0 %on, 0, 1\nwrite #0 %other, 0, 2\nwrite #0 %on, 0, 3", 3, 0);
    assert_guards("write #0 %on, 0, 1\nwrite #0 true, 0, 2\nwrite #0 %on, 0, 3", 2, 0);
    assert_guards("write #5 %on, 0, 1\nbarrier.shared\nwrite #5 %on, 0, 3", 2, 0);
    assert_guards("%a = read b32 #1 %on, 0\n%b = read b32 #1 %on, %a\nset %b", 2, 2);
    assert_guards("%a = read b32 #1 %on, 0\n%c = ieq bool %a, 1\n%n = not bool %c\nset %n", 1, 1);
    assert_guards("%a = read b32 #1 %on, 0", 0, 0);
}

static void a_lane_that_is_off_reads_zero(void **state)
{
    (void)state;
    emit("%on = ult bool local_index, 5\n%a = read b32 #1 %on, 1\nwrite #0 true, 1, %a");
    const char *phi = strstr(disassembly(), "OpPhi");
    assert_non_null(phi);
    assert_holds(workbench_format("%.*s", (int)strcspn(phi, "\n"), phi), " %uint_0 ");
    assert_true(strstr(disassembly(), "OpBranchConditional") <
                strstr(disassembly(), "OpAccessChain"));
}

static void every_atomic(void **state)
{
    (void)state;
    static const char *const instructions[IR_ATOMIC_COUNT] = {
        "OpAtomicExchange", "OpAtomicCompareExchange",
        "OpAtomicIAdd",     "OpAtomicISub",
        "OpAtomicSMin",     "OpAtomicUMin",
        "OpAtomicSMax",     "OpAtomicUMax",
        "OpAtomicAnd",      "OpAtomicOr",
        "OpAtomicXor",      "OpISub",
        "OpIAdd",           "OpISub",
        "OpBitwiseOr",      "OpISub",
        "OpIAdd",           "OpFAdd",
        "OpFOrdLessThan",   "OpFOrdGreaterThan",
        "OpFOrdEqual",
    };
    static const char *const places[][2] = {
        {"b32 #0 %on, 4, 7, 9", "%uint_1 %uint_0"},
        {"b64 #0 true, 4, 7L, 9L", "%uint_1 %uint_0"},
        {"b32 #5 true, 4, 7, 9", "%uint_2 %uint_0"},
    };
    for (unsigned kind = 0; kind < IR_ATOMIC_COUNT; kind++) {
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            unsigned loops = kind >= IR_ATOMIC_REVERSE_SUB;
            emit(workbench_format("%%on = get bool #1\n%%old = modify.%s %s\nset %%old",
                                  ir_suffixes(IR_OP_MODIFY)[kind].name, places[i][0]));
            assert_count(instructions[kind], 1);
            assert_count("OpLoopMerge", loops);
            assert_count(places[i][1], 1 + loops);
        }
    }
    emit("modify.compare_swap b32 #0 true, 4, 7, 9");
    assert_count("%uint_1 %uint_0 %uint_0 %uint_7 %uint_9", 1);
}

int run_memory_tests(void)
{
    const struct CMUnitTest tests[] = {
        EMITTER_TEST(each_element_has_a_variable),
        EMITTER_TEST(the_other_memories),
        EMITTER_TEST(a_pointer_serves_the_blocks_that_it_dominates),
        EMITTER_TEST(push_constants_are_vectors_within_16_bytes),
        EMITTER_TEST(what_may_overlap_is_aliased),
        EMITTER_TEST(coherent_loads_are_volatile),
        EMITTER_TEST(barriers),
        EMITTER_TEST(accesses_share_a_guard_when_they_can),
        EMITTER_TEST(a_lane_that_is_off_reads_zero),
        EMITTER_TEST(every_atomic),
    };
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
