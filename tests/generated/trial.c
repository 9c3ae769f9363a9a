#include "tests/generated/trial.h"

#include "tests/alu/values.h"
#include "tools/reference/reference.h"
#include "tools/vm_engine/engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A turn of a loop takes several instructions, so this keeps far below lavapipe's 65,535 turns. */
enum { STEP_LIMIT = 100000 };

enum { VGPRS_FIELD = 7, SGPRS_FIELD = 12 << 6 };
enum { GROUP_ID_X = 1 << 7, WAVE_INFO = 1 << 10, THREE_THREAD_IDS = 2 << 11, LDS_GRANULE = 512 };

static const uint64_t code_address = 0x100000000;
static const uint64_t input_address = 0x200000000;
static const uint64_t table_address = 0x280000000;
static const uint64_t output_address = 0x300000000;

/* Mostly small, so that lanes are often equal and compares go both ways. */
static uint32_t random_word(generator *g)
{
    return random_below(g, 3) ? random_below(g, 8) : (uint32_t)random_value(g, INTEGERS);
}

static void describe_raw_buffer(const script *s, uint32_t *words, uint64_t address, uint32_t size)
{
    words[0] = (uint32_t)address;
    words[1] = (uint32_t)(address >> 32);
    words[2] = size;
    words[3] = s->target.isa == GCNSPV_ISA_GFX7 ? 0x00027fac : 0x31016fac;
}

static uint32_t output_size(const script *s)
{
    return s->group_count * group_lanes(s) * ROW_BYTES;
}

static void describe_launch(const script *s, case_stage *stage, generator *g)
{
    describe_raw_buffer(s, &stage->user_data[S_INPUT], input_address, INPUT_BYTES);
    describe_raw_buffer(s, &stage->user_data[S_OUTPUT], output_address, output_size(s));
    stage->user_data[S_TABLE] = (uint32_t)table_address;
    stage->user_data[S_TABLE + 1] = (uint32_t)(table_address >> 32);
    for (uint32_t i = S_USER_VALUES; i < USER_SGPRS; i++)
        stage->user_data[i] = random_word(g);
    stage->user_data_count = USER_SGPRS;

    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC1, VGPRS_FIELD | SGPRS_FIELD);
    case_set_register(stage, GCNSPV_REG_COMPUTE_PGM_RSRC2,
                      USER_SGPRS << 1 | GROUP_ID_X | WAVE_INFO | THREE_THREAD_IDS |
                          LDS_BYTES / LDS_GRANULE << 15);
    for (uint32_t axis = 0; axis < 3; axis++)
        case_set_register(stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X + axis, s->group_size[axis]);
}

static bool add_memory(const script *s, guest_case *guest, case_error *error)
{
    /* The same for every seed, so that the cases in found/ add one such file to the history. */
    generator g = {0};
    uint32_t input[INPUT_BYTES / 4];
    uint32_t table[TABLE_ENTRIES][4];
    for (uint32_t i = 0; i < COUNT(input); i++)
        input[i] = random_word(&g);
    for (uint32_t i = 0; i < TABLE_ENTRIES; i++)
        describe_raw_buffer(s, table[i], input_address + 1024 * i, 1024 >> i);
    return case_add_segment(guest, input_address, input, sizeof input, error) &&
           case_add_segment(guest, table_address, table, sizeof table, error) &&
           case_add_segment(guest, output_address, NULL, output_size(s), error);
}

static bool expect_reference_results(const script *s, guest_case *guest, case_error *error)
{
    case_expectation results = {
        .address = output_address, .size = output_size(s), .type = CASE_U32};
    results.bytes = case_memory(guest, results.address, results.size);
    if (!reference_run(guest, &(reference_options){.step_limit = STEP_LIMIT}, error) ||
        !case_add_expectation(guest, &results, error))
        return false;
    memset(results.bytes, 0, results.size);
    return true;
}

bool build_case(const script *s, guest_case *guest, uint32_t *instructions, case_error *error)
{
    program code;
    *instructions = script_assemble(s, &code);
    *guest = (guest_case){.isa = s->target.isa, .dispatch = {s->group_count, 1, 1}};
    case_stage *stage = case_add_stage(guest, GCNSPV_STAGE_COMPUTE, s->target.wave_size,
                                       code_address, code.words, 4 * code.count, error);
    if (!stage)
        return false;
    describe_launch(s, stage, &(generator){~s->seed});
    return add_memory(s, guest, error) && expect_reference_results(s, guest, error);
}

static verdict judge(vulkan_engine *engine, guest_case *guest, case_error *cause)
{
    vulkan_report report;
    vulkan_outcome outcome = vulkan_engine_run(engine, guest, NULL, &report);
    *cause = report.error;
    if (outcome == VULKAN_FAILED)
        return VERDICT_VULKAN_FAILED;
    if (outcome == VULKAN_REFUSED)
        return VERDICT_REFUSED;
    bool is_packed = vulkan_engine_module(engine)->form == GCNSPV_FORM_PACKED;
    if (case_compare(guest, 0, cause))
        return is_packed ? VERDICT_PACKED : VERDICT_PER_LANE;
    case_fail(cause, "%s form: %s", is_packed ? "packed" : "per-lane", cause->text);
    return VERDICT_DIFFERS;
}

static verdict judge_on_vm(guest_case *guest, const vm_engine_options *options, case_error *cause)
{
    const case_expectation *results = &guest->expectations[0];
    memset(case_memory(guest, results->address, results->size), 0, results->size);
    if (!vm_engine_run(guest, options, cause))
        return VERDICT_REFUSED;
    if (case_compare(guest, 0, cause))
        return VERDICT_PASSED_ON_VM;
    case_fail(cause, "skipping '%s': %s", options->skip_passes, cause->text);
    return VERDICT_DIFFERS;
}

/* As it usually runs, and then on the portable loops, without the passes that the seed picks. */
static verdict judge_twice_on_vm(const script *s, guest_case *guest, case_error *cause)
{
    static const char *const optional[] = {
        "per-lane",   "vm-flatten",   "vm-merge",     "vm-fuse",   "vm-sink",
        "vm-outputs", "vm-constants", "vm-registers", "vm-copies", "lane-flow"};
    char skipped[256] = "";
    vm_engine_options options = {GCNSPV_CONTEXT_VALIDATE_IR, skipped, .loop_limit = STEP_LIMIT};
    verdict usual = judge_on_vm(guest, &options, cause);
    if (usual != VERDICT_PASSED_ON_VM)
        return usual;
    generator g = {s->seed};
    for (size_t i = 0, length = 0; i < COUNT(optional); i++)
        if (!random_below(&g, 4))
            length += (size_t)snprintf(skipped + length, sizeof skipped - length, "%s%s",
                                       length ? "," : "", optional[i]);
    options.run_flags = GCNSPV_RUN_PORTABLE;
    return judge_on_vm(guest, &options, cause);
}

trial run_trial(vulkan_engine *engine, const script *s)
{
    trial t = {.verdict = VERDICT_INVALID};
    guest_case guest;
    if (build_case(s, &guest, &t.instructions, &t.cause))
        t.verdict =
            engine ? judge(engine, &guest, &t.cause) : judge_twice_on_vm(s, &guest, &t.cause);
    case_free(&guest);
    return t;
}
