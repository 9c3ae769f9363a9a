#include "tests/ir_text/workbench.h"

typedef const char *const fault[2]; /* a text, and a part of the message */

static void assert_invalid(const ir_function *fn, ir_shape shape, const char *cause)
{
    assert_holds(workbench_validate(fn, shape), cause);
    assert_int_equal(bench.status, GCNSPV_ERROR_INTERNAL);
}

static void assert_faults(const char *heading, const fault *faults, size_t count, ir_shape shape)
{
    for (size_t i = 0; i < count; i++) {
        ir_function *fn =
            workbench_parse(workbench_format("%s\n%s\nreturn", heading, faults[i][0]));
        if (shape == IR_SHAPE_ORDERED)
            ir_analyze_flow(fn);
        assert_invalid(fn, shape, faults[i][1]);
    }
}

static void types_and_operands(void **state)
{
    (void)state;
    static fault faults[] = {
        {"%x = iadd b32 lane, 1L",
         "after the test: operand 2 has the wrong type (in b0: %1 = iadd b32 lane, 1L)"},
        {"%x = iadd b32 lane", "operand 2 is missing"},
        {"%x = iadd bool true, true", "the result has the wrong type"},
        {"%x = umin b64 1L, 2L", "the result has the wrong type"},
        {"%x = ult b32 1, 2", "the result has the wrong type"},
        {"%x = flt bool 1, 2L", "operand 2 has the wrong type"},
        {"%x = shl b64 1L, 2L", "operand 2 has the wrong type"},
        {"%x = select b32 1, 2, 3", "operand 1 has the wrong type"},
        {"%x = u_to_f b64 true", "operand 1 has the wrong type"},
        {"%x = f_to_f b32 1", "changes no width"},
        {"%x = unpack_half b32 #2 1", "no such half"},
        {"%x = vector b32x3 1, 2", "words don't match its type"},
        {"%x = extract b32 #2 undef.b32x2", "no such word"},
        {"%x = ballot b32 #2 true", "no such lanes"},
        {"%x = lane_bit bool 1", "don't match the wave size"},
        {"%x = read.byte b64 true, 0", "size doesn't fit its type"},
        {"write.byte.short true, 0, 1", "size doesn't fit its type"},
        {"%x = load b32 true, 0", "operand 2 has the wrong type"},
        {"%x = read.0x8 b32 true, 0", "no such atomic"},
        {"%x = modify.0xf8 b32 true, 0, 1", "no such atomic"},
        {"%x = modify.wrap b32 true, 0, 1", "lacks its second value"},
        {"%x = not b32 %x", "used before its definition"},
        {"%x = not b32 1\nbranch true, b, c\nb:\njump c\nc:\nset %x", "past a join"},
        {"jump b\nb:\n%x = phi b32 [a: 1]", "unordered code has a phi"},
        {"branch 1, b, c\nb:\nreturn\nc:", "the condition is no boolean"},
        {"branch _, b, c\nb:\nreturn\nc:", "a condition must go with two successors"},
        {"branch true, b, b\nb:", "both successors are the same"},
        {"jump a\nb:", "an edge goes to the entry"},
    };
    assert_faults("a:", faults, COUNT_OF(faults), IR_SHAPE_UNORDERED);
}

static void flow_order_and_dominance(void **state)
{
    (void)state;
    static fault faults[] = {
        {"return\nb:", "the block is unreachable (in b1)"},
        {"%x = phi b32", "a phi has no predecessor"},
        {"jump b\nb:\n%x = phi b32", "the phi lacks an operand"},
        {"jump b\nb:\n%x = phi b32 [a: true]", "type is not the phi's"},
        {"jump b\nb:\nbarrier\n%x = phi b32 [a: 1]", "a phi follows another operation"},
        {"branch launched, b, c\nb:\n%x = not b32 1\njump c\nc:\nset %x",
         "doesn't dominate its use"},
        {"branch launched, b, c\nb:\n%x = not b32 1\njump c\nc:\n%y = phi b32 [a: %x], [b: %x]",
         "doesn't dominate its use"},
        {"branch launched, b, c\nb:\njump c\nc:\nbranch launched, b, d\nd:",
         "entered past its header"},
        {"jump b\nb:\njump c\nc:\nbranch launched, b, d\nd:\nbranch launched, c, e\ne:",
         "two loops overlap"},
    };
    assert_faults("a:", faults, COUNT_OF(faults), IR_SHAPE_ORDERED);
    /* ir_analyze_flow can't take this one. */
    const char *two_back_edges = "a:\njump b\nb:\nbranch true, b, c\nc:\njump b";
    assert_invalid(workbench_parse(two_back_edges), IR_SHAPE_ORDERED, "and then one back edge");
}

static void structure(void **state)
{
    (void)state;
    static fault faults[] = {
        {"%x = copy b32 1", "structured code has a copy"},
        {"jump c\nb:\nreturn\nc:\njump b\nd:", "before its dominator"},
        {"branch launched, b, c\nb:\njump c\nc:", "no break, and has no merge"},
        {"jump b merge b\nb:", "a selection has no branch"},
        {"branch launched, b, c merge a\nb:\njump c\nc:", "its own merge"},
        {"jump b\nb: merge c\nbranch launched, b, c\nc:", "both a merge and a continue target"},
        {"jump b\nb:\nbranch launched, b, c\nc:", "not its loop's one back edge"},
        {"jump b\nb: merge d continue c\nbranch launched, b, c\nc:\nbranch launched, b, d\nd:",
         "not its loop's one back edge"},
        {"jump b\nb: merge c continue c\njump c\nc:", "ends two constructs"},
        {"branch launched, b, d merge d\nb:\nbranch launched, c, d merge d\nc:\njump d\nd:",
         "doesn't dominate its merge"},
        {"branch launched, b, e merge e\nb:\nbranch launched, c, d merge d\nc:\njump e\nd:\njump "
         "e\ne:",
         "in a way that SPIR-V forbids"},
    };
    assert_faults("wave 64 structured\na:", faults, COUNT_OF(faults), IR_SHAPE_STRUCTURED);
}

/* The instructions are, from IR_FIRST_FREE_REF on: */
enum { PHI = IR_FIRST_FREE_REF, ONE, SUM, LANE, TEST, SET };

static ir_function *sound_loop(ir_shape shape)
{
    ir_function *fn = workbench_parse(
        "wave 64 structured\na:\njump b\n"
        "b: merge d continue c\n%i = phi b32 [a: 0], [c: %n]\n%n = iadd b32 %i, 1\njump c\n"
        "c:\n%t = ult bool %n, lane\nbranch %t, b, d\n"
        "d:\nset #0 %n\nreturn");
    ir_analyze_flow(fn);
    fn->compact = true;
    assert_string_equal(workbench_validate(fn, shape), "");
    return fn;
}

#define ASSERT_BREAKS(shape, edit, cause) \
    (fn = sound_loop(IR_SHAPE_##shape), (edit), assert_invalid(fn, IR_SHAPE_##shape, cause))

static void damaged_instructions(void **state)
{
    (void)state;
    ir_function *fn;
    ASSERT_BREAKS(ORDERED, fn->wave_size = 0, "wave size");
    ASSERT_BREAKS(ORDERED, fn->blocks.count = 0, "no block");
    ASSERT_BREAKS(ORDERED, ir_at(fn, IR_TRUE)->arg[0] = 0, "fixed constants");
    ASSERT_BREAKS(ORDERED, ir_at(fn, SUM)->op = IR_OP_COUNT, "unknown operation");
    ASSERT_BREAKS(ORDERED, ir_at(fn, ONE)->block = 1, "a leaf's block");
    ASSERT_BREAKS(ORDERED, ir_at(fn, ONE)->type = IR_VOID, "a leaf has no type");
    ASSERT_BREAKS(ORDERED, ir_at(fn, ONE)->arg[1] = 1, "doesn't fit its type");
    ASSERT_BREAKS(ORDERED, ir_at(fn, ONE)->max = 0, "above its own max");
    ASSERT_BREAKS(ORDERED, ir_at(fn, LANE)->type = IR_BOOL, "has the wrong type");
    ASSERT_BREAKS(ORDERED, ir_at(fn, SUM)->next = 1000, "leaves the array");
    ASSERT_BREAKS(ORDERED, ir_at(fn, SUM)->next = PHI, "listed twice");
    ASSERT_BREAKS(ORDERED, ir_at(fn, SUM)->next = ONE, "can't be in a block");
    ASSERT_BREAKS(ORDERED, ir_at(fn, SUM)->block = 2, "names another block");
    ASSERT_BREAKS(ORDERED, ir_at(fn, SUM)->arg[2] = ONE, "an operand too many");
    ASSERT_BREAKS(ORDERED, ir_at(fn, SUM)->arg[1] = 1000, "outside the array");
    ASSERT_BREAKS(ORDERED, ir_at(fn, PHI)->imm = 1000, "operands leave the pool");
    ASSERT_BREAKS(ORDERED, fn->last_of[IR_OP_IADD]--, "last_of");
    ASSERT_BREAKS(ORDERED, fn->variable_count = 0, "no such variable");
    assert_int_equal(bench.origin, ir_at(fn, SET)->origin);
}

static void empty_block(ir_function *fn, uint32_t block)
{
    ir_block_at(fn, block)->first = ir_block_at(fn, block)->last = IR_NONE;
}

static void insert_early_but_stay_compact(ir_function *fn)
{
    ir_insert(&bench, fn, 1, SUM, *ir_at(fn, SUM));
    fn->compact = true;
}

static void damaged_blocks(void **state)
{
    (void)state;
    ir_function *fn;
    ASSERT_BREAKS(ORDERED, ir_block_at(fn, 1)->last = PHI, "`last`");
    ASSERT_BREAKS(ORDERED, empty_block(fn, 2), "an operand is in no block");
    ASSERT_BREAKS(ORDERED, empty_block(fn, 3), "an instruction of no block");
    ASSERT_BREAKS(ORDERED, insert_early_but_stay_compact(fn), "out of order");
    ASSERT_BREAKS(ORDERED, ir_block_at(fn, 3)->next[1] = 1, "no first");
    ASSERT_BREAKS(ORDERED, ir_block_at(fn, 3)->next[0] = 9, "a successor is no block");
    ASSERT_BREAKS(ORDERED, ir_block_at(fn, 3)->next[0] = 2, "1 predecessors are listed for 2");
    ASSERT_BREAKS(ORDERED, ir_block_at(fn, 3)->predecessors = 1000, "predecessors leave the pool");
    ASSERT_BREAKS(ORDERED, ir_predecessors(fn, ir_block_at(fn, 3))[0] = 1, "has no edge to here");
    ASSERT_BREAKS(ORDERED, ir_predecessors(fn, ir_block_at(fn, 1))[1] = 0, "listed twice");
    ASSERT_BREAKS(ORDERED, ir_block_at(fn, 3)->dominator = 1, "cached dominator");
    ASSERT_BREAKS(ORDERED, ir_block_at(fn, 2)->dominance_last = 2, "cached dominance interval");
    ASSERT_BREAKS(ORDERED, ir_block_at(fn, 1)->loop_end = 3, "cached loop");
    ASSERT_BREAKS(ORDERED, ir_block_at(fn, 3)->loop = 1, "cached loop");
    ASSERT_BREAKS(STRUCTURED, fn->order.count = 0, "doesn't start at the entry");
    ASSERT_BREAKS(STRUCTURED, fn->order.count = 3, "lacks the block");
    ASSERT_BREAKS(STRUCTURED, fn->order.items[3] = 1, "one twice");
    ASSERT_BREAKS(STRUCTURED, ir_block_at(fn, 1)->loop_merge = 9, "not in `order`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_and_operands), cmocka_unit_test(flow_order_and_dominance),
        cmocka_unit_test(structure),          cmocka_unit_test(damaged_instructions),
        cmocka_unit_test(damaged_blocks),
    };
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
