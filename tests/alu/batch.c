#include "tests/alu/batch.h"

#include "tests/opcodes/ledger.h"
#include "tools/reference/reference.h"
#include "tools/vm_engine/engine.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { INPUT_SGPR = 0, OUTPUT_SGPR = 4, GROUP_SGPR = 8, OFFSET_SGPR = 9 };

static const uint64_t code_address = 0x100000000;
static const uint64_t input_address = 0x200000000;
static const uint64_t output_address = 0x300000000;

gcn_target target;
generator chance;
vulkan_engine *engine;
host_kind vulkan_host = HOST_WITH_DOUBLES;
bool host_may_flush;
uint32_t rows[ROWS][ROW_WORDS];

void begin_batch(batch *b, uint32_t mode, bool is_scalar)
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

unsigned run_batch(batch *b)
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

unsigned append_or_run(batch *b, gcn_op op, probe_style style)
{
    unsigned failures = 0;
    if (b->result_count + MAX_PROBE_RESULTS > RESULT_WORDS) {
        failures = run_batch(b);
        begin_batch(b, b->mode, b->threads == 1);
    }
    append(b, op, style);
    return failures;
}
