/* Runs every ALU opcode of one generation on Vulkan, the wave VM and the reference interpreter.
 *
 *     alu_differential TARGET [SEED [GLOB]]
 *
 * `targets` below has the names. Another seed gives other values, modifiers and constants. */
#include "tests/alu/sweep.h"
#include "tests/opcodes/ledger.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* An ISA that adds to another runs only what that lacks in its wave size. */
static const struct setup {
    const char *name;
    gcn_target target;
    gcnspv_isa adds_to;
} targets[] = {{"gfx7", {GCNSPV_ISA_GFX7, 64}, 0},
               {"gfx7-pro", {GCNSPV_ISA_GFX7_PRO, 64}, GCNSPV_ISA_GFX7},
               {"gfx10.1", {GCNSPV_ISA_GFX10_1, 64}, 0},
               {"gfx10.3", {GCNSPV_ISA_GFX10_3, 32}, 0},
               {"gfx10.3-w64", {GCNSPV_ISA_GFX10_3, 64}, GCNSPV_ISA_GFX10_1},
               {"gfx1013-w32", {GCNSPV_ISA_GFX1013, 32}, GCNSPV_ISA_GFX10_3}};

static bool is_typical(gcn_op op)
{
    return gcn_info(op)->kind != GCN_KIND_COMPARE || gcn_info(op)->condition == GCN_COND_LT;
}

/* The float mode can't show in the others. Compares differ only in their sources' widths. */
static bool is_worth_another_mode(gcn_op op)
{
    const gcn_op_info *info = gcn_info(op);
    if (!is_typical(op))
        return false;
    return gcn_type_is_float((gcn_type)info->dst) || gcn_type_is_float((gcn_type)info->src[0]);
}

static bool is_vector_op(gcn_op op)
{
    return !is_scalar_op(op);
}

static void scalar_ops(void **state)
{
    (void)state;
    try_ops(is_scalar_op, PROBE_PLAIN, USUAL_MODE);
}

static void scalar_ops_on_constants(void **state)
{
    (void)state;
    try_ops(is_scalar_op, PROBE_CONSTANTS, USUAL_MODE);
}

static void vector_ops(void **state)
{
    (void)state;
    try_ops(is_vector_op, PROBE_PLAIN, USUAL_MODE);
}

static void vector_ops_on_constants(void **state)
{
    (void)state;
    try_ops(is_vector_op, PROBE_CONSTANTS, USUAL_MODE);
}

static void vector_ops_with_modifiers(void **state)
{
    (void)state;
    try_ops(is_vector_op, PROBE_MODIFIED, USUAL_MODE);
}

static void vector_ops_with_sdwa(void **state)
{
    (void)state;
    try_ops(is_vector_op, PROBE_SDWA, USUAL_MODE);
}

static void vector_ops_with_dpp(void **state)
{
    (void)state;
    /* A wave64 is eight copies of the code on lavapipe, so there one condition stands for all. */
    try_ops(target.wave_size == 64 ? is_typical : is_vector_op, PROBE_DPP, USUAL_MODE);
}

static void flushing_without_dx10_clamp(void **state)
{
    (void)state;
    try_ops(is_worth_another_mode, PROBE_MODIFIED, 0);
}

static void ieee_mode_with_denormals(void **state)
{
    (void)state;
    try_ops(is_worth_another_mode, PROBE_MODIFIED, USUAL_MODE | KEEP_F32_DENORMALS | IEEE_MODE);
}

/* ---- Denormals, rounding modes, and hosts that lack a type ---- */

static int restore_rows(void **state)
{
    (void)state;
    host_may_flush = false;
    fill_rows(&chance, rows);
    return 0;
}

static bool has_source_type(gcn_op op, gcn_type type)
{
    return gcn_info(op)->src[0] == type;
}

static bool reads_singles_or_doubles(gcn_op op)
{
    return has_source_type(op, GCN_TYPE_F32) || has_source_type(op, GCN_TYPE_F64);
}

/* Vulkan lets a host keep or flush them, so a result may be that of either mode. */
static void denormal_sources(void **state)
{
    (void)state;
    host_may_flush = true;
    add_denormals(&chance, rows, false);
    try_ops(reads_singles_or_doubles, PROBE_PLAIN, USUAL_MODE | KEEP_F32_DENORMALS);
}

static bool rounds(gcn_op op)
{
    static const char *const stems[] = {
        "add_f", "sub_f", "mul_f",   "mul_legacy",  "v_mad_f",     "mad_mix",     "fma_",
        "ldexp", "fract", "cvt_f16", "cvt_f32_f64", "cvt_f32_i32", "cvt_f32_u32", NULL};
    return has_stem(op, stems);
}

static void directed_rounding(void **state)
{
    (void)state;
    /* Each width gets each direction, and never the other's. */
    enum { UP = 1, DOWN, TO_ZERO };
    bool tried = try_any_ops(rounds, PROBE_MODIFIED, (UP | DOWN << 2) << ROUNDING_SHIFT);
    tried |= try_any_ops(rounds, PROBE_PLAIN, (TO_ZERO | UP << 2) << ROUNDING_SHIFT | USUAL_MODE);
    add_denormals(&chance, rows, true);
    tried |= try_any_ops(rounds, PROBE_PLAIN,
                         (DOWN | TO_ZERO << 2) << ROUNDING_SHIFT | USUAL_MODE | KEEP_F32_DENORMALS);
    if (!tried)
        skip();
}

static bool may_overflow_a_half(gcn_op op)
{
    static const char *const stems[] = {"add_f16", "mul_f16", "fma_f16", "cvt_f16", NULL};
    return has_stem(op, stems);
}

static void halves_that_overflow_stay_finite(void **state)
{
    (void)state;
    try_ops(may_overflow_a_half, PROBE_PLAIN, USUAL_MODE | FP16_OVERFLOW);
}

static vulkan_engine *create_engine(uint64_t hidden_features)
{
    case_error error;
    vulkan_engine *made = vulkan_engine_create(
        &(vulkan_engine_options){.validate = true, .hidden_features = hidden_features}, &error);
    if (!made)
        fprintf(stderr, "%s\n", error.text);
    return made;
}

static int hide_types(void **state)
{
    *state = engine;
    engine = create_engine(GCNSPV_FEATURE_FLOAT64 | GCNSPV_FEATURE_INT64 |
                           GCNSPV_FEATURE_BUFFER_ATOMICS_64 | GCNSPV_FEATURE_IMAGE_ATOMICS_64 |
                           GCNSPV_FEATURE_FLOAT16 | GCNSPV_FEATURE_STORAGE_16BIT);
    vulkan_host = HOST_WITHOUT_DOUBLES;
    return !engine;
}

static int show_types(void **state)
{
    vulkan_engine_destroy(engine);
    engine = *state;
    vulkan_host = HOST_WITH_DOUBLES;
    return restore_rows(state);
}

static bool has_doubles_in_it(gcn_op op)
{
    return has_source_type(op, GCN_TYPE_F64) || gcn_info(op)->dst == GCN_TYPE_F64;
}

static bool is_of_another_width(gcn_op op)
{
    const gcn_op_info *info = gcn_info(op);
    bool repeats =
        info->flags & GCN_WRITES_EXEC || has_stem(op, (const char *const[]){"cmps", NULL});
    /* A result and a first source, and nothing but 32-bit numbers. */
    bool is_on_words = (info->signature | GCN_SIGNATURE(0, 0, 1, 1)) == GCN_SIGNATURE(1, 1, 1, 1);
    return is_vector_op(op) && !repeats && !is_on_words &&
           (info->kind == GCN_KIND_OTHER || has_doubles_in_it(op));
}

static bool is_exact_on_doubles(gcn_op op)
{
    static const char *const stems[] = {"add_f64",    "mul_f64", "fma_f64", "floor_f64",
                                        "cmp_lt_f64", "min_f64", NULL};
    return has_stem(op, stems);
}

static void a_host_with_only_words(void **state)
{
    (void)state;
    bool tried = try_any_ops(is_of_another_width, PROBE_PLAIN, USUAL_MODE);
    add_denormals(&chance, rows, true);
    tried |= try_any_ops(is_exact_on_doubles, PROBE_MODIFIED, USUAL_MODE | IEEE_MODE);
    if (!tried)
        skip();
}

/* A module that crosses lanes is slow to compile, so the controls are tried on one op of each
 * shape. */
static unsigned probes_across_lanes(gcn_op op)
{
    switch (op) {
    case GCN_OP_V_MOV_B32: return has_style(target.isa, op, PROBE_DPP) ? 32 : 0;
    case GCN_OP_V_SUB_F32:
    case GCN_OP_V_MUL_F16:
    case GCN_OP_V_ADD_CO_CI_U32:
    case GCN_OP_V_CMP_LT_U32: return has_style(target.isa, op, PROBE_DPP) ? 4 : 0;
    default: return names_lanes(op) ? 6 : 0;
    }
}

static void ops_that_cross_lanes(void **state)
{
    (void)state;
    static batch b;
    unsigned failures = 0;
    if (adds_to && target.isa != GCNSPV_ISA_GFX7_PRO)
        skip();
    begin_batch(&b, USUAL_MODE, false);
    for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++)
        for (unsigned i = 0; i < probes_across_lanes(op) && is_executed(op); i++)
            failures += append_or_run(&b, op, PROBE_DPP);
    assert_int_equal(failures + run_batch(&b), 0);
}

static void add_on_result(program *p, gcn_op op, unsigned result, uint32_t literal)
{
    gcn_inst inst = plain_inst(target.isa, op, result, GCN_LITERAL, result);
    inst.literal = literal;
    add_inst(p, &inst);
}

/* The lifter leaves saturation out where a clamp makes it needless. The first scale is such a case,
 * and the others are near misses. */
static void conversions_of_clamped_values(void **state)
{
    (void)state;
    static const uint32_t scales[] = {0x437f0000, 0xc37f0000, 0x4f000000, 0x4f800000, 0x7f800000};
    static batch b;
    begin_batch(&b, USUAL_MODE, false);
    for (unsigned i = 0; i < 4 * COUNT(scales); i++) {
        unsigned result = RESULT_VGPR + b.result_count;
        unsigned low = i % 2 ? GCN_INT_0 : GCN_FLOAT_HALF + 3;
        gcn_inst inst = plain_inst(target.isa, GCN_OP_V_MED3_F32, result, low, GCN_FLOAT_HALF + 2);
        inst.src[2] = (gcn_operand)(ROW_VGPR + column_of(SINGLES, 0));
        add_inst(&b.code, &inst);
        add_on_result(&b.code, GCN_OP_V_MUL_F32, result, scales[i / 4]);
        add_plain(&b.code, GCN_OP_V_FLOOR_F32, result, result, 0);
        inst = plain_inst(target.isa, i & 2 ? GCN_OP_V_CVT_I32_F32 : GCN_OP_V_CVT_U32_F32, result,
                          result, 0);
        b.probes[b.probe_count++] = (probe){
            .inst = add_inst(&b.code, &inst), .first_result = b.result_count++, .result_count = 1};
    }
    assert_int_equal(run_batch(&b), 0);
}

static bool choose_target(const char *name)
{
    for (size_t i = 0; i < COUNT(targets); i++) {
        if (strcmp(name, targets[i].name) == 0) {
            target = targets[i].target;
            adds_to = targets[i].adds_to;
        }
    }
    return target.wave_size != 0;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !choose_target(argv[1])) {
        fprintf(stderr, "usage: %s TARGET [SEED [GLOB]]\n", argv[0]);
        return 2;
    }
    chance.state = (argc > 2 ? strtoull(argv[2], NULL, 0) << 8 : 0) + (uint64_t)target.isa;
    fill_rows(&chance, rows);

    engine = create_engine(0);
    if (!engine)
        return 1;
    if (argc > 3)
        cmocka_set_test_filter(argv[3]);
    const struct CMUnitTest tests[] = {cmocka_unit_test(scalar_ops),
                                       cmocka_unit_test(scalar_ops_on_constants),
                                       cmocka_unit_test(vector_ops),
                                       cmocka_unit_test(vector_ops_on_constants),
                                       cmocka_unit_test(vector_ops_with_modifiers),
                                       cmocka_unit_test(flushing_without_dx10_clamp),
                                       cmocka_unit_test(ieee_mode_with_denormals),
                                       cmocka_unit_test(conversions_of_clamped_values),
                                       cmocka_unit_test(ops_that_cross_lanes)};
    const struct CMUnitTest extensions[] = {cmocka_unit_test(vector_ops_with_sdwa),
                                            cmocka_unit_test(vector_ops_with_dpp)};
    const struct CMUnitTest modes[] = {
        cmocka_unit_test_teardown(denormal_sources, restore_rows),
        cmocka_unit_test_teardown(directed_rounding, restore_rows),
        cmocka_unit_test(halves_that_overflow_stay_finite),
        cmocka_unit_test_setup_teardown(a_host_with_only_words, hide_types, show_types)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (target.isa != GCNSPV_ISA_GFX7)
        failures += cmocka_run_group_tests(extensions, NULL, NULL);
    /* The wave's size plays no part in the rest, so gfx10.3 speaks for the ops that it has. */
    if (target.isa == GCNSPV_ISA_GFX10_1)
        adds_to = GCNSPV_ISA_GFX10_3;
    failures += cmocka_run_group_tests(modes, NULL, NULL);
    vulkan_engine_destroy(engine);
    char name[32];
    snprintf(name, sizeof name, "alu-%s", argv[1]);
    return ledger_close(name, failures);
}
