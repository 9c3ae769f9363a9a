/* Runs every ALU opcode of one generation on Vulkan and on the reference interpreter.
 *
 *     alu_differential gfx7|gfx10.1|gfx10.3 [SEED]
 *
 * Another seed gives other values, modifiers and constants. */
#include "tests/alu/bounds.h"
#include "tools/reference/reference.h"
#include "tools/vulkan_engine/engine.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static const gcn_op refused_ops[] = {GCN_OP_V_TRIG_PREOP_F64, GCN_OP_V_INTERP_P1LL_F16,
                                     GCN_OP_V_INTERP_P1LV_F16, GCN_OP_V_INTERP_P2_F16,
                                     GCN_OP_S_SETVSKIP};

/* These have an ALU encoding, but work on EXEC, the PC or other state of the wave. */
static const char *const control_stems[] = {"exec_b", "movrel",    "swaprel",   "s_getpc",
                                            "etreg_", "s_waitcnt", "s_version", NULL};

/* COMPUTE_PGM_RSRC1. */
enum {
    ALL_REGISTERS = 0x3f | 12 << 6,
    ROUND_F32_UP = 1 << 12,
    ROUND_OTHERS_UP = 4 << 12,
    KEEP_F32_DENORMALS = 0x30 << 12,
    KEEP_OTHER_DENORMALS = 0xc0 << 12,
    DX10_CLAMP = 1 << 21,
    IEEE_MODE = 1 << 23,
    USUAL_MODE = KEEP_OTHER_DENORMALS | DX10_CLAMP
};

enum { INPUT_SGPR = 0, OUTPUT_SGPR = 4, GROUP_SGPR = 8, OFFSET_SGPR = 9, RESULT_WORDS = 64 };

static const uint64_t code_address = 0x100000000;
static const uint64_t input_address = 0x200000000;
static const uint64_t output_address = 0x300000000;

static gcn_target target;
static generator chance;
static vulkan_engine *engine;
static uint32_t rows[ROWS][ROW_WORDS];

/* Probes that share a dispatch. Scalar ones run in groups of one thread, to see every row. */
typedef struct batch {
    uint32_t mode;
    uint32_t threads;
    unsigned result_count;
    unsigned probe_count;
    probe probes[RESULT_WORDS];
    program code;
} batch;

static void begin(batch *b, uint32_t mode, bool is_scalar)
{
    *b = (batch){.mode = mode, .threads = is_scalar ? 1 : 64, .code.target = target};
    program *p = &b->code;
    gcn_inst index =
        plain_inst(target.isa, GCN_OP_V_MAD_U32_U24, GCN_VGPR0, GROUP_SGPR, GCN_INT_0 + b->threads);
    index.src[2] = GCN_VGPR0;
    add_inst(p, &index);
    for (unsigned i = 0; i < ROW_WORDS && !is_scalar; i += 4)
        add_buffer_access(p, GCN_OP_BUFFER_LOAD_DWORDX4, ROW_VGPR + i, INPUT_SGPR, 4 * i);

    add_constant(p, OFFSET_SGPR, sizeof rows[0]);
    add_plain(p, GCN_OP_S_MUL_I32, OFFSET_SGPR, OFFSET_SGPR, GROUP_SGPR);
    for (unsigned i = 0; i < ROW_WORDS; i += 8) {
        add_scalar_load(p, ROW_SGPR + i, OFFSET_SGPR);
        add_plain(p, GCN_OP_S_ADD_U32, OFFSET_SGPR, OFFSET_SGPR, GCN_INT_0 + 32);
    }
    add_control(p, GCN_OP_S_WAITCNT);
}

static void append(batch *b, gcn_op op, probe_style style)
{
    probe tried = add_probe(&b->code, &chance, op, style, b->result_count);
    b->probes[b->probe_count++] = tried;
    b->result_count += tried.result_count;
}

static void finish(batch *b)
{
    for (unsigned i = b->result_count; i % 4 != 0; i++)
        add_move(&b->code, RESULT_VGPR + i, GCN_INT_0);
    for (unsigned i = 0; i < b->result_count; i += 4)
        add_buffer_access(&b->code, GCN_OP_BUFFER_STORE_DWORDX4, RESULT_VGPR + i, OUTPUT_SGPR,
                          4 * i);
    add_control(&b->code, GCN_OP_S_ENDPGM);
}

static void describe_buffer(uint32_t *descriptor, uint64_t address, uint32_t row_words)
{
    descriptor[0] = (uint32_t)address;
    descriptor[1] = (uint32_t)(address >> 32) | 4 * row_words << 16;
    descriptor[2] = ROWS;
    descriptor[3] = target.isa == GCNSPV_ISA_GFX7 ? 0x00027fac : 0x01016fac;
}

static void make_case(guest_case *guest, const batch *b)
{
    enum { LOADS_GROUP_ID = 1 << 7 };
    case_error error;
    *guest = (guest_case){.isa = target.isa, .dispatch = {ROWS / b->threads, 1, 1}};
    case_stage *stage = case_add_stage(guest, GCNSPV_STAGE_COMPUTE, target.wave_size, code_address,
                                       b->code.words, 4 * b->code.count, &error);
    assert_non_null(stage);
    assert_true(case_add_segment(guest, input_address, rows, sizeof rows, &error));
    assert_true(case_add_segment(guest, output_address, NULL, ROWS * RESULT_WORDS * 4, &error));
    describe_buffer(stage->user_data + INPUT_SGPR, input_address, ROW_WORDS);
    describe_buffer(stage->user_data + OUTPUT_SGPR, output_address, RESULT_WORDS);
    stage->user_data_count = GROUP_SGPR;
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, ALL_REGISTERS | b->mode);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC2, GROUP_SGPR << 1 | LOADS_GROUP_ID);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X, b->threads);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_Y, 1);
    case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_Z, 1);
}

static const uint32_t *results_of(const guest_case *guest, const probe *tried, uint32_t row)
{
    const uint32_t *words = (const uint32_t *)case_find_segment(guest, output_address)->bytes;
    return words + row * RESULT_WORDS + tried->first_result;
}

static void report(const batch *b, const probe *tried, uint32_t row, const uint32_t *expected,
                   const uint32_t *actual)
{
    char text[GCN_FORMAT_SIZE];
    gcn_format(target, &tried->inst, text, sizeof text);
    print_error("%s\n    of", text);
    for (unsigned i = 0; i < 3 && tried->inst.src[i] != GCN_NONE; i++)
        print_error(" %" PRIx64, probe_source(tried, i, rows[row], rows[row / b->threads]));
    print_error(" gives");
    for (unsigned i = 0; i < tried->result_count; i++)
        print_error(" %08x", actual[i]);
    print_error(", not");
    for (unsigned i = 0; i < tried->result_count; i++)
        print_error(" %08x", expected[i]);
    print_error("\n");
}

static bool probe_passes(const batch *b, const probe *tried, const guest_case *reference,
                         const guest_case *recompiled)
{
    for (uint32_t row = 0; row < ROWS; row++) {
        const uint32_t *expected = results_of(reference, tried, row);
        const uint32_t *actual = results_of(recompiled, tried, row);
        if (!results_agree(tried, expected, actual)) {
            report(b, tried, row, expected, actual);
            return false;
        }
    }
    return true;
}

static unsigned count_failures(batch *b)
{
    guest_case reference;
    guest_case recompiled;
    case_error error;
    vulkan_report outcome;
    finish(b);
    make_case(&reference, b);
    make_case(&recompiled, b);
    if (!reference_run(&reference, NULL, &error))
        fail_msg("reference: %s", error.text);
    if (vulkan_engine_run(engine, &recompiled, NULL, &outcome) != VULKAN_RAN)
        fail_msg("Vulkan: %s", outcome.error.text);

    unsigned failures = 0;
    for (unsigned i = 0; i < b->probe_count; i++)
        failures += !probe_passes(b, &b->probes[i], &reference, &recompiled);
    case_free(&reference);
    case_free(&recompiled);
    return failures;
}

/* Runs the batch first if it is full, and returns how many of its probes failed. */
static unsigned append_or_run(batch *b, gcn_op op, probe_style style)
{
    unsigned failures = 0;
    if (b->result_count + MAX_PROBE_RESULTS > RESULT_WORDS) {
        failures = count_failures(b);
        begin(b, b->mode, b->threads == 1);
    }
    append(b, op, style);
    return failures;
}

static bool is_executed(gcn_op op)
{
    if (shortest_encoding(target.isa, op) == GCN_ENC_INVALID || gcn_info(op)->flow != GCN_FLOW_NEXT)
        return false;
    for (size_t i = 0; i < COUNT(refused_ops); i++)
        if (op == refused_ops[i])
            return false;
    return !has_stem(op, control_stems);
}

/* The float mode can't show in the others. Compares differ only in their sources' widths. */
static bool is_worth_another_mode(gcn_op op)
{
    const gcn_op_info *info = gcn_info(op);
    if (info->kind == GCN_KIND_COMPARE && info->condition != GCN_COND_LT)
        return false;
    return gcn_type_is_float((gcn_type)info->dst) || gcn_type_is_float((gcn_type)info->src[0]);
}

static void try_every_op(bool scalar, probe_style style, uint32_t mode)
{
    static batch b;
    unsigned failures = 0;
    begin(&b, mode, scalar);
    for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++) {
        if (!is_executed(op) || names_lanes(op) || is_scalar_op(op) != scalar ||
            !has_style(target.isa, op, style) || (mode != USUAL_MODE && !is_worth_another_mode(op)))
            continue;
        failures += append_or_run(&b, op, style);
    }
    assert_int_not_equal(b.probe_count, 0);
    assert_int_equal(failures + count_failures(&b), 0);
}

static void scalar_ops(void **state)
{
    (void)state;
    try_every_op(true, PROBE_PLAIN, USUAL_MODE);
}

static void scalar_ops_on_constants(void **state)
{
    (void)state;
    try_every_op(true, PROBE_CONSTANTS, USUAL_MODE);
}

static void vector_ops(void **state)
{
    (void)state;
    try_every_op(false, PROBE_PLAIN, USUAL_MODE);
}

static void vector_ops_on_constants(void **state)
{
    (void)state;
    try_every_op(false, PROBE_CONSTANTS, USUAL_MODE);
}

static void vector_ops_with_modifiers(void **state)
{
    (void)state;
    try_every_op(false, PROBE_MODIFIED, USUAL_MODE);
    if (target.isa != GCNSPV_ISA_GFX7)
        try_every_op(false, PROBE_SDWA, USUAL_MODE);
}

static void flushing_without_dx10_clamp(void **state)
{
    (void)state;
    try_every_op(false, PROBE_MODIFIED, 0);
}

static void ieee_mode_with_denormals(void **state)
{
    (void)state;
    try_every_op(false, PROBE_MODIFIED, USUAL_MODE | KEEP_F32_DENORMALS | IEEE_MODE);
}

/* A module that crosses lanes is slow to compile, so DPP is tried on one op of each shape. */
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
    begin(&b, USUAL_MODE, false);
    for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++)
        for (unsigned i = 0; i < probes_across_lanes(op) && is_executed(op); i++)
            failures += append_or_run(&b, op, PROBE_DPP);
    assert_int_equal(failures + count_failures(&b), 0);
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
    begin(&b, USUAL_MODE, false);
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
    assert_int_equal(count_failures(&b), 0);
}

static void expect_refusal(gcn_op op, uint32_t mode)
{
    static batch b;
    guest_case guest;
    vulkan_report outcome;
    begin(&b, mode, false);
    append(&b, op, PROBE_PLAIN);
    finish(&b);
    make_case(&guest, &b);
    if (vulkan_engine_run(engine, &guest, NULL, &outcome) != VULKAN_REFUSED)
        fail_msg("%s was not refused", gcn_info(op)->name);
    assert_int_equal(outcome.status, GCNSPV_ERROR_UNSUPPORTED);
    assert_int_equal(outcome.offset, b.probes[0].inst.offset);
    case_free(&guest);
}

static void the_rest_is_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(refused_ops); i++)
        if (shortest_encoding(target.isa, refused_ops[i]) != GCN_ENC_INVALID)
            expect_refusal(refused_ops[i], USUAL_MODE);
    expect_refusal(GCN_OP_V_ADD_F32, USUAL_MODE | ROUND_F32_UP);
    expect_refusal(GCN_OP_V_ADD_F64, USUAL_MODE | ROUND_OTHERS_UP);
}

static bool choose_target(const char *name)
{
    static const struct {
        const char *name;
        gcn_target target;
    } targets[] = {{"gfx7", {GCNSPV_ISA_GFX7, 64}},
                   {"gfx10.1", {GCNSPV_ISA_GFX10_1, 64}},
                   {"gfx10.3", {GCNSPV_ISA_GFX10_3, 32}}};
    for (size_t i = 0; i < COUNT(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            target = targets[i].target;
    return target.wave_size != 0;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !choose_target(argv[1])) {
        fprintf(stderr, "usage: %s gfx7|gfx10.1|gfx10.3 [SEED]\n", argv[0]);
        return 2;
    }
    chance.state = (argc > 2 ? strtoull(argv[2], NULL, 0) << 8 : 0) + (uint64_t)target.isa;
    fill_rows(&chance, rows);

    case_error error;
    engine = vulkan_engine_create(&(vulkan_engine_options){.validate = true}, &error);
    if (!engine) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(scalar_ops),
                                       cmocka_unit_test(scalar_ops_on_constants),
                                       cmocka_unit_test(vector_ops),
                                       cmocka_unit_test(vector_ops_on_constants),
                                       cmocka_unit_test(vector_ops_with_modifiers),
                                       cmocka_unit_test(flushing_without_dx10_clamp),
                                       cmocka_unit_test(ieee_mode_with_denormals),
                                       cmocka_unit_test(conversions_of_clamped_values),
                                       cmocka_unit_test(ops_that_cross_lanes),
                                       cmocka_unit_test(the_rest_is_refused)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    vulkan_engine_destroy(engine);
    return failures != 0;
}
