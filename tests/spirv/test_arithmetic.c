#include "recompiler/ir/syntax.h"
#include "tests/spirv/emitted.h"

/* An operation, its signatures, and its instruction. A signature is the result and then the
 * operands: w for a word, d for a b64 and b for a boolean. */
static const char *const operations[][3] = {
    {"not", "ww dd", "OpNot "},
    {"not", "bb", "OpLogicalNot "},
    {"and", "www ddd", "OpBitwiseAnd "},
    {"and", "bbb", "OpLogicalAnd "},
    {"or", "www ddd", "OpBitwiseOr "},
    {"or", "bbb", "OpLogicalOr "},
    {"xor", "www ddd", "OpBitwiseXor "},
    {"xor", "bbb", "OpLogicalNotEqual "},
    {"select", "wbww dbdd bbbb", "OpSelect "},
    {"iadd", "www ddd", "OpIAdd "},
    {"isub", "www ddd", "OpISub "},
    {"imul", "www ddd", "OpIMul "},
    {"shl", "www ddw", "OpShiftLeftLogical "},
    {"shr", "www ddw", "OpShiftRightLogical "},
    {"sar", "www ddw", "OpShiftRightArithmetic "},
    {"ieq", "bww bdd", "OpIEqual "},
    {"ult", "bww bdd", "OpULessThan "},
    {"slt", "bww bdd", "OpSLessThan "},
    {"umul_high", "www", "OpUMulExtended "},
    {"smul_high", "www", "OpSMulExtended "},
    {"udiv", "www", "OpUDiv "},
    {"umod", "www", "OpUMod "},
    {"umin", "www", " UMin "},
    {"umax", "www", " UMax "},
    {"smin", "www", " SMin "},
    {"smax", "www", " SMax "},
    {"sclamp", "wwww", " SClamp "},
    {"sabs", "ww", " SAbs "},
    {"ubfe", "wwww", "OpBitFieldUExtract "},
    {"sbfe", "wwww", "OpBitFieldSExtract "},
    {"bfi", "wwwww", "OpBitFieldInsert "},
    {"bit_count", "ww", "OpBitCount "},
    {"bit_reverse", "ww", "OpBitReverse "},
    {"find_lsb", "ww", " FindILsb "},
    {"find_umsb", "ww", " FindUMsb "},
    {"find_smsb", "ww", " FindSMsb "},
    {"fadd", "www ddd", "OpFAdd "},
    {"fsub", "www ddd", "OpFSub "},
    {"fmul", "www ddd", "OpFMul "},
    {"fdiv", "www ddd", "OpFDiv "},
    {"fma", "wwww dddd", " Fma "},
    {"fneg", "ww dd", "OpFNegate "},
    {"fabs", "ww dd", " FAbs "},
    {"fmin", "www ddd", " NMin "},
    {"fmax", "www ddd", " NMax "},
    {"fclamp", "wwww dddd", " NClamp "},
    {"ffloor", "ww dd", " Floor "},
    {"ffract", "ww dd", " Fract "},
    {"fceil", "ww dd", " Ceil "},
    {"ftrunc", "ww dd", " Trunc "},
    {"fround_even", "ww dd", " RoundEven "},
    {"fsqrt", "ww dd", " Sqrt "},
    {"frsq", "ww dd", " InverseSqrt "},
    {"feq", "bww bdd", "OpFOrdEqual "},
    {"fne", "bww bdd", "OpFOrdNotEqual "},
    {"flt", "bww bdd", "OpFOrdLessThan "},
    {"fle", "bww bdd", "OpFOrdLessThanEqual "},
    {"fis_nan", "bw bd", "OpIsNan "},
    {"ftrunc_half", "ww", "OpFConvert %half "},
    {"fexp2", "ww", " Exp2 "},
    {"flog2", "ww", " Log2 "},
    {"fsin", "ww", " Sin "},
    {"fcos", "ww", " Cos "},
    {"u_to_f", "ww dw", "OpConvertUToF "},
    {"s_to_f", "ww dw", "OpConvertSToF "},
    {"f_to_u", "ww wd", "OpConvertFToU "},
    {"f_to_s", "ww wd", "OpConvertFToS "},
    {"f_to_f", "wd dw", "OpFConvert "},
    {"unpack_half", "ww", " UnpackHalf2x16 "},
    {"pack_half", "www", "OpFConvert %v2half "},
};

static const char *type_of(char letter)
{
    return letter == 'w' ? "b32" : letter == 'd' ? "b64" : "bool";
}

static void emit_operation(const char *name, const char *signature)
{
    const char *body =
        workbench_format("%%w = get b32 #0\n%%d = get b64 #1\n%%b = get bool #2\n%%r = %s %s", name,
                         type_of(*signature));
    for (const char *letter = signature + 1; *letter > ' '; letter++)
        body = workbench_format("%s %%%c", body, *letter);
    emit(workbench_format("%s\nset #3 %%r", body));
}

static void every_operation_has_its_instruction(void **state)
{
    (void)state;
    bool seen[IR_OP_COUNT] = {false};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        for (const char *signature = operations[i][1]; *signature;
             signature += strspn(signature, " ")) {
            emit_operation(operations[i][0], signature);
            assert_count(operations[i][2], 1);
            signature += strcspn(signature, " ");
        }
        const ir_function *fn =
            workbench_parse(workbench_format("a:\n%s\nreturn", operations[i][0]));
        seen[ir_at(fn, IR_FIRST_FREE_REF)->op] = true;
    }
    for (unsigned op = 0; op < IR_OP_COUNT; op++) {
        bool is_joined_before = op >= IR_OP_PACK && op <= IR_OP_HIGH;
        if ((ir_ops[op].properties & IR_ARITHMETIC) && !seen[op] && !is_joined_before)
            fail_msg("%s has no row in this test", ir_op_names[op]);
    }
}

static void a_negated_compare_is_its_opposite(void **state)
{
    (void)state;
    static const char *const opposites[][2] = {
        {"ieq bool 1, 2", "OpINotEqual %bool %uint_1 %uint_2"},
        {"ult bool 1, 2", "OpUGreaterThanEqual %bool %uint_1 %uint_2"},
        {"slt bool 1, 2", "OpSGreaterThanEqual %bool %uint_1 %uint_2"},
        {"feq bool 1.0, 2.0", "OpFUnordNotEqual %bool %float_1 %float_2"},
        {"fne bool 1.0, 2.0", "OpFUnordEqual %bool %float_1 %float_2"},
        {"flt bool 1.0, 2.0", "OpFUnordGreaterThanEqual %bool %float_1 %float_2"},
        {"fle bool 1.0, 2.0", "OpFUnordGreaterThan %bool %float_1 %float_2"},
        {"xor bool true, false", "OpLogicalEqual %bool %true %false"},
    };
    for (size_t i = 0; i < COUNT_OF(opposites); i++) {
        emit(workbench_format("%%c = %s\n%%n = not bool %%c\nset %%n", opposites[i][0]));
        assert_count(opposites[i][1], 1);
        assert_count("OpLogicalNot ", 0);
        assert_count("Than %bool", strstr(opposites[i][1], "Than %bool") != NULL);
    }
    emit("%c = ult bool 1, 2\n%n = not bool %c\nset #0 %n\nset #1 %c");
    assert_count("OpLogicalNot ", 1);
}

static void both_parts_come_from_one_split(void **state)
{
    (void)state;
    emit("%l = unpack_half b32 #0 5\n%o = unpack_half b32 #1 6\n%h = unpack_half b32 #1 5\n"
         "%v = vector b32x3 %l, %h, %o\nset %v");
    assert_count("UnpackHalf2x16", 2);
    assert_count("OpBitcast", 1);
}

static const char floats[] = "%x = read b32 #1 true, 0\n"
                             "%a = fmul b32 %x, %x\n"
                             "%b = fadd b32 %a, 1.0\n"
                             "%c = fsub b32 %b, %x\n"
                             "%d = fma b32 %c, %x, %a\n"
                             "%e = fma b32 %d, %x, %a\n"
                             "write #0 true, 0, %e";

/* The line of the caveat that holds these words, or 0. */
static uint32_t caveat_line(const char *part)
{
    for (uint32_t i = 0; i < module.caveat_count; i++)
        if (strstr(module.caveats[i].text, part))
            return module.caveats[i].offset;
    return 0;
}

static void floats_are_exact_where_the_host_allows(void **state)
{
    (void)state;
    emit(floats);
    assert_count("NoContraction", 5);
    assert_count("OpBitcast", 0);
    assert_count("SignedZeroInfNanPreserve 32", 1);
    assert_count("DenormFlushToZero 32", 1);
    assert_count(" 64\n", 0);
    assert_count("OpExtension", 0);
    assert_int_equal(module.required_features, GCNSPV_FEATURE_PRESERVE_SPECIALS_32 |
                                                   GCNSPV_FEATURE_FLUSH_DENORMALS_32 |
                                                   GCNSPV_FEATURE_ROUND_NEAREST_32);
    assert_int_equal(caveat_line("fused"), 5);

    target.floats[1].keeps_denormals = true;
    emit("%x = f_to_f b64 1.0\nset %x");
    assert_count("DenormFlushToZero 32", 1);
    assert_count("DenormPreserve 64", 1);
    assert_count("SignedZeroInfNanPreserve 64", 1);
    assert_int_equal(module.caveat_count, 0);

    target.allow_contraction = true;
    emit(floats);
    assert_count("NoContraction", 0);
    assert_int_equal(caveat_line("contraction"), 2);
}

static void what_the_host_does_not_promise_is_a_caveat(void **state)
{
    (void)state;
    host.features = 0;
    emit("%x = iadd b32 local_index, 1\n%a = fsin b32 %x\n%b = fsqrt b32 %a\n%c = pack_half b32 "
         "%a, %b\nset %c");
    assert_count("OpCapability", 1);
    assert_int_equal(module.required_features, 0);
    assert_int_equal(module.caveat_count, 6);
    assert_int_equal(caveat_line("signed zeros"), 2);
    assert_int_equal(caveat_line("denormals"), 2);
    assert_int_equal(caveat_line("precision"), 2);
    assert_int_equal(caveat_line("payload"), 2);
    assert_int_equal(caveat_line("16-bit results"), 4);
    assert_int_equal(caveat_line("denormal 16-bit"), 4);
}

static unsigned instructions_starting(uint32_t first_word, uint32_t operand)
{
    unsigned count = 0;
    for (uint32_t i = 5; i < module.word_count; i += module.words[i] >> 16)
        count += module.words[i] == first_word && (!operand || module.words[i + 1] == operand);
    return count;
}

static void fma_is_fused_where_the_host_can(void **state)
{
    (void)state;
    host.features |= GCNSPV_FEATURE_FUSED_FMA_32;
    assert_string_equal(try_emit(floats), "");
    assert_int_equal(instructions_starting(6 << 16 | 4427, 0), 2);
    assert_int_equal(instructions_starting(2 << 16 | 17, 6030), 1);
    assert_int_equal(instructions_starting(4 << 16 | 10, 0), 1); /* OpExtension "SPV_KHR_fma" */
    assert_true(module.required_features & GCNSPV_FEATURE_FUSED_FMA_32);
    assert_int_equal(caveat_line("fused"), 0);
    emit("%x = fma b64 1.0L, 2.0L, 3.0L\nset %x");
    assert_int_equal(caveat_line("fused"), 1);
}

static void features_are_required_only_when_used(void **state)
{
    (void)state;
    static const struct {
        const char *line;
        uint64_t feature;
        const char *name;
    } uses[] = {
        {"%x = iadd b64 1L, 2L", GCNSPV_FEATURE_INT64, "INT64"},
        {"%x = f_to_u b32 1.0L", GCNSPV_FEATURE_FLOAT64, "FLOAT64"},
        {"%x = read.byte b32 #1 true, 0", GCNSPV_FEATURE_STORAGE_8BIT, "STORAGE_8BIT"},
        {"%x = read.short b32 #1 true, 0", GCNSPV_FEATURE_STORAGE_16BIT, "STORAGE_16BIT"},
        {"%x = modify.add b64 #0 true, 0, 1L", GCNSPV_FEATURE_BUFFER_ATOMICS_64, "ATOMICS_64"},
        {"%x = subgroup_ballot b32x4 true", GCNSPV_FEATURE_SUBGROUP_BALLOT, "BALLOT"},
        {"%x = subgroup_any bool true", GCNSPV_FEATURE_SUBGROUP_BALLOT, "BALLOT"},
        {"%x = subgroup_shuffle b32 subgroup_id, subgroup_invocation",
         GCNSPV_FEATURE_SUBGROUP_SHUFFLE, "SHUFFLE"},
    };
    const uint64_t all = host.features;
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        const char *body = workbench_format("barrier\n%s\nset %%x", uses[i].line);
        host.features = all;
        emit(body);
        assert_true(module.required_features & uses[i].feature);
        host.features = all & ~uses[i].feature;
        assert_holds(try_emit(body), uses[i].name);
        assert_int_equal(bench.status, GCNSPV_ERROR_MISSING_FEATURE);
        assert_int_equal(bench.origin, 2);
    }
    host.features = 0;
    emit("%x = fadd b64 1.0L, 2.0L\n%y = read.byte b32 #1 true, group_id.x");
    assert_int_equal(module.word_count, 35);
    assert_int_equal(module.caveat_count, 0);
}

static void doubles_need_no_64_bit_integers(void **state)
{
    (void)state;
    for (unsigned has_int64 = 0; has_int64 < 2; has_int64++) {
        host.features = GCNSPV_FEATURE_FLOAT64 | (has_int64 ? GCNSPV_FEATURE_INT64 : 0);
        emit("%v = vector b32x2 local_id.x, local_id.y\n%d = as_whole b64 %v\n"
             "%s = fadd b64 %d, 1.0L\n%b = get bool\n%c = select b64 %b, %s, undef.b64\n"
             "%w = as_words b32x2 %c\nset #1 %w\n%u = vector b32x2 local_id.y, local_id.x\n"
             "%e = as_whole b64 %u\n%x = as_words b32x2 %e\nset #2 %x");
        assert_count("OpBitcast %double", 2);
        assert_int_equal(module.required_features, GCNSPV_FEATURE_FLOAT64);
    }
}

/* A workgroup is 8 x 4 x 2. */
static void a_global_id_is_an_input(void **state)
{
    (void)state;
    static const struct {
        const char *product, *sum;
        unsigned is_global;
    } rows[] = {
        {"shl b32 group_id.x, 3", "iadd b32 %p, local_id.x", 1},
        {"imul b32 group_id.y, 4", "or b32 local_id.y, %p", 1},
        {"shl b32 group_id.x, 2", "iadd b32 %p, local_id.x", 0},
        {"shl b32 group_id.x, 2", "iadd b32 %p, local_id.y", 0},
        {"shl b32 group_id.x, 3", "isub b32 %p, local_id.x", 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        emit(workbench_format("%%p = %s\n%%g = %s\n%%f = fneg b32 %%g\nset #0 %%g\nset #1 %%f",
                              rows[i].product, rows[i].sum));
        assert_count("BuiltIn GlobalInvocationId", rows[i].is_global);
        assert_count("BuiltIn", 2 - rows[i].is_global);
    }
    emit("%p = shl b32 group_id.x, 3\n%g = iadd b32 %p, local_id.x\nset #0 %g\nset #1 %p");
    assert_count("OpShiftLeftLogical", 1);
    assert_count("BuiltIn LocalInvocationId", 0);
}

int run_arithmetic_tests(void)
{
    const struct CMUnitTest tests[] = {
        EMITTER_TEST(a_global_id_is_an_input),
        EMITTER_TEST(every_operation_has_its_instruction),
        EMITTER_TEST(a_negated_compare_is_its_opposite),
        EMITTER_TEST(both_parts_come_from_one_split),
        EMITTER_TEST(floats_are_exact_where_the_host_allows),
        EMITTER_TEST(what_the_host_does_not_promise_is_a_caveat),
        EMITTER_TEST(fma_is_fused_where_the_host_can),
        EMITTER_TEST(features_are_required_only_when_used),
        EMITTER_TEST(doubles_need_no_64_bit_integers),
    };
    return cmocka_run_group_tests(tests, workbench_set_up, workbench_tear_down);
}
