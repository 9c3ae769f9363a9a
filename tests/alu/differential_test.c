/* Runs every ALU opcode of one generation on Vulkan, the wave VM and the reference interpreter.
 *
 *     alu_differential TARGET [SEED [GLOB]]
 *
 * `targets` below has the names. Another seed gives other values, modifiers and constants. */
#include "tests/alu/bounds.h"
#include "tests/opcodes/ledger.h"
#include "tools/reference/reference.h"
#include "tools/vm_engine/engine.h"
#include "tools/vulkan_engine/engine.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* These have an ALU encoding, but work on EXEC, the PC or other state of the wave. */
static const char *const control_stems[] = {"exec_b",   "movrel",    "swaprel",   "s_getpc",
                                            "etreg_",   "s_waitcnt", "s_version", "s_setvskip",
                                            "v_interp", NULL};

/* COMPUTE_PGM_RSRC1. */
enum {
    ALL_REGISTERS = 0x3f | 12 << 6,
    ROUNDING_SHIFT = 12,
    KEEP_F32_DENORMALS = 0x30 << 12,
    KEEP_OTHER_DENORMALS = 0xc0 << 12,
    DX10_CLAMP = 1 << 21,
    IEEE_MODE = 1 << 23,
    FP16_OVERFLOW = 1 << 26,
    USUAL_MODE = KEEP_OTHER_DENORMALS | DX10_CLAMP
};

enum { INPUT_SGPR = 0, OUTPUT_SGPR = 4, GROUP_SGPR = 8, OFFSET_SGPR = 9, RESULT_WORDS = 64 };

static const uint64_t code_address = 0x100000000;
static const uint64_t input_address = 0x200000000;
static const uint64_t output_address = 0x300000000;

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

static gcn_target target;
static gcnspv_isa adds_to;
static generator chance;
static vulkan_engine *engine;
static host_kind vulkan_host = HOST_WITH_DOUBLES;
static bool host_may_flush; /* or keep denormals, whatever the mode */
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
    descriptor[3] = gcn_is_gfx7(target.isa) ? 0x00027fac : 0x01016fac;
}

static void make_case(guest_case *guest, const batch *b, uint32_t mode)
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
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, ALL_REGISTERS | mode);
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

static bool probe_passes(const batch *b, const probe *tried, const guest_case *references,
                         unsigned count, host_kind host, const guest_case *recompiled)
{
    for (uint32_t row = 0; row < ROWS; row++) {
        const uint32_t *actual = results_of(recompiled, tried, row);
        bool agrees = false;
        for (unsigned i = 0; i < count && !agrees; i++)
            agrees = results_agree(tried, host, results_of(&references[i], tried, row), actual);
        if (!agrees) {
            report(b, tried, row, results_of(references, tried, row), actual);
            return false;
        }
    }
    return true;
}

static unsigned count_failures_on_vm(const batch *b, const guest_case *reference, uint32_t flags)
{
    guest_case guest;
    case_error error;
    make_case(&guest, b, b->mode);
    if (!vm_engine_run(&guest, &(vm_engine_options){.run_flags = flags}, &error))
        fail_msg("VM: %s", error.text);
    unsigned failures = 0;
    for (unsigned i = 0; i < b->probe_count; i++)
        failures += !probe_passes(b, &b->probes[i], reference, 1, HOST_VM, &guest);
    if (failures)
        print_error("Those %u ran on the VM, with the flags %#x.\n", failures, flags);
    case_free(&guest);
    return failures;
}

static unsigned count_failures(batch *b)
{
    guest_case references[2];
    unsigned count = host_may_flush ? 2 : 1;
    guest_case recompiled;
    case_error error;
    vulkan_report outcome;
    finish(b);
    make_case(&recompiled, b, b->mode);
    for (unsigned i = 0; i < count; i++) {
        make_case(&references[i], b, b->mode ^ i * (KEEP_F32_DENORMALS | KEEP_OTHER_DENORMALS));
        if (!reference_run(&references[i], NULL, &error))
            fail_msg("reference: %s", error.text);
    }
    ledger_add_code(target, b->code.words, 4 * b->code.count);
    if (vulkan_engine_run(engine, &recompiled, NULL, &outcome) != VULKAN_RAN)
        fail_msg("Vulkan: %s", outcome.error.text);

    unsigned failures = count_failures_on_vm(b, references, 0);
    failures += count_failures_on_vm(b, references, GCNSPV_RUN_PORTABLE);
    for (unsigned i = 0; i < b->probe_count; i++)
        failures += !probe_passes(b, &b->probes[i], references, count, vulkan_host, &recompiled);
    for (unsigned i = 0; i < count; i++)
        case_free(&references[i]);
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
    return !has_stem(op, control_stems);
}

static bool is_new(gcn_op op, probe_style style)
{
    if (!adds_to || !gcn_has_op(adds_to, op) || !has_style(adds_to, op, style))
        return true;
    /* The PS4 Pro's op_sel is new to these. */
    return gcn_is_gfx7(adds_to) && style == PROBE_MODIFIED &&
           (op == GCN_OP_V_CVT_F16_F32 || op == GCN_OP_V_CVT_F32_F16);
}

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

/* A bit for each modifier of each operand. */
static uint32_t modifiers_of(const gcn_inst *inst)
{
    const gcn_sdwa *sdwa = &inst->sdwa;
    const unsigned groups[] = {inst->abs,
                               inst->neg,
                               inst->neg_hi,
                               inst->op_sel,
                               inst->op_sel_hi,
                               sdwa->sext,
                               (unsigned)inst->clamp | (unsigned)(inst->omod != 0) << 1,
                               (unsigned)(sdwa->src_sel[0] != GCN_SEL_DWORD) |
                                   (unsigned)(sdwa->src_sel[1] != GCN_SEL_DWORD) << 1 |
                                   (unsigned)(sdwa->dst_sel != GCN_SEL_DWORD) << 2};
    uint32_t bits = 0;
    for (size_t i = 0; i < COUNT(groups); i++)
        bits = bits << 4 | groups[i];
    return bits;
}

/* Of the probe that the generator would make next. */
static uint32_t next_modifiers(generator *g, gcn_op op, probe_style style)
{
    static program spare;
    spare.target = target;
    spare.count = 0;
    probe tried = add_probe(&spare, g, op, style, 0);
    return modifiers_of(&tried.inst);
}

/* Adds random probes until every modifier that the op takes has been set in one. */
static unsigned append_each_modifier(batch *b, gcn_op op, probe_style style)
{
    enum { DRAWS = 24 };
    unsigned failures = 0;
    uint32_t tried = 0;
    for (bool is_first = true;; is_first = false) {
        generator best = chance;
        uint32_t most = 0;
        for (unsigned i = 0; i < DRAWS; i++) {
            generator start = chance;
            uint32_t fresh = next_modifiers(&chance, op, style) & ~tried;
            if (__builtin_popcount(fresh) > __builtin_popcount(most)) {
                best = start;
                most = fresh;
            }
        }
        if (!most && !is_first)
            return failures;
        chance = best;
        failures += append_or_run(b, op, style);
        tried |= most;
    }
}

static void try_ops(bool (*is_wanted)(gcn_op), probe_style style, uint32_t mode)
{
    static batch b;
    unsigned failures = 0;
    bool is_thorough = mode == USUAL_MODE && (style == PROBE_MODIFIED || style == PROBE_SDWA);
    begin(&b, mode, is_wanted == is_scalar_op);
    for (gcn_op op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++)
        if (is_executed(op) && is_wanted(op) && !names_lanes(op) &&
            has_style(target.isa, op, style) && is_new(op, style))
            failures += (is_thorough ? append_each_modifier : append_or_run)(&b, op, style);
    if (b.probe_count == 0 && adds_to)
        return;
    assert_int_not_equal(b.probe_count, 0);
    assert_int_equal(failures + count_failures(&b), 0);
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
    try_ops(rounds, PROBE_MODIFIED, (UP | DOWN << 2) << ROUNDING_SHIFT);
    try_ops(rounds, PROBE_PLAIN, (TO_ZERO | UP << 2) << ROUNDING_SHIFT | USUAL_MODE);
    add_denormals(&chance, rows, true);
    try_ops(rounds, PROBE_PLAIN,
            (DOWN | TO_ZERO << 2) << ROUNDING_SHIFT | USUAL_MODE | KEEP_F32_DENORMALS);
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
    return is_vector_op(op) && !repeats && !info->is_on_words &&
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
    try_ops(is_of_another_width, PROBE_PLAIN, USUAL_MODE);
    add_denormals(&chance, rows, true);
    try_ops(is_exact_on_doubles, PROBE_MODIFIED, USUAL_MODE | IEEE_MODE);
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
