#include "tests/memory/trial.h"

#include "tests/opcodes/ledger.h"
#include "tests/vulkan/support.h"
#include "tools/reference/reference.h"
#include "tools/vm_engine/engine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 64, RESULT_BYTES = 1024 };

static uint64_t random_state;

void seed_random(uint64_t seed)
{
    random_state = seed;
}

uint32_t random_word(void)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(random_state >> 32 ^ random_state >> 45);
}

/* Some are far past the end, and some wrap when a constant is added. */
static uint32_t random_offset(uint32_t span)
{
    uint32_t near = random_word() % span;
    return PICK(near, near, near, near, near, near % 24, near % 24, 0u - near % 24,
                0x80000000u - near % 24, random_word()) &
           ~3u;
}

void begin_trial(trial *t, gcnspv_isa isa, const char *route, const char *body, uint32_t groups,
                 uint32_t span)
{
    *t = (trial){0};
    snprintf(t->pieces, sizeof t->pieces, "start %s %s", route, body);
    t->stage = join_pieces(&t->guest, isa, t->pieces);
    t->guest.dispatch[0] = groups;
    t->views = add_memory(&t->guest, TABLE_ADDRESS, MAX_VIEWS * sizeof *t->views);
    t->subject = add_memory(&t->guest, SUBJECT_ADDRESS, SUBJECT_SIZE);
    for (uint32_t i = 0; i < SUBJECT_SIZE / 4; i++)
        t->subject[i] = random_word();

    uint32_t threads = groups * THREADS;
    buffer_view results = plain_view(isa, RESULT_ADDRESS, 0, threads * RESULT_BYTES);
    buffer_view inputs = plain_view(isa, INPUT_ADDRESS, 0, threads * sizeof *t->inputs);
    encode_view(isa, &results, t->stage->user_data + 4);
    encode_view(isa, &inputs, t->stage->user_data + 8);
    add_memory(&t->guest, RESULT_ADDRESS, results.records);
    t->inputs = add_memory(&t->guest, INPUT_ADDRESS, inputs.records);
    for (uint32_t i = 0; i < threads; i++) {
        uint32_t near = random_word() % 48;
        t->inputs[i][0] = PICK(near, near, near, near, 0u - near, near + 0x40000000u);
        t->inputs[i][1] = random_offset(span);
        t->inputs[i][2] = random_word();
        t->inputs[i][3] = random_word();
    }
}

void set_view(trial *t, uint32_t entry, const buffer_view *view)
{
    encode_view(t->guest.isa, view, t->views[entry]);
    if (entry == 0)
        encode_view(t->guest.isa, view, t->stage->user_data);
}

void run_alone(trial *t)
{
    case_set_register(t->stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X, 1);
}

static void compare_segments(const trial *t, const char *remark, const case_segment *found,
                             const case_segment *wanted)
{
    const uint32_t *user = t->stage->user_data;
    for (size_t at = 0; at < found->size; at += 4) {
        uint32_t words[2];
        memcpy(&words[0], found->bytes + at, 4);
        memcpy(&words[1], wanted->bytes + at, 4);
        if (words[0] != words[1])
            fail_msg("%s%s, V# %08x %08x %08x %08x, scalar offset %#x: %#" PRIx64
                     " holds %08x, but the reference has %08x",
                     t->pieces, remark, user[0], user[1], user[2], user[3],
                     user[SCALAR_OFFSET_SGPR], found->address + at, words[0], words[1]);
    }
}

static void copy_case(const trial *t, guest_case *copy)
{
    case_error error;
    *copy = t->guest;
    copy->segments = NULL;
    copy->segment_count = 0;
    for (size_t i = 0; i < t->guest.segment_count; i++) {
        const case_segment *segment = &t->guest.segments[i];
        assert_true(
            case_add_segment(copy, segment->address, segment->bytes, segment->size, &error));
    }
}

void finish_trial(trial *t, vulkan_engine *engine)
{
    case_error error;
    guest_case expected;
    guest_case on_vm;
    copy_case(t, &expected);
    copy_case(t, &on_vm);
    if (!reference_run(&expected, &(reference_options){.executed = ledger_ops(expected.isa)},
                       &error))
        fail_msg("%s: %s", t->pieces, error.text);
    if (vulkan_engine_run(engine, &t->guest, &t->options, &t->report) != VULKAN_RAN)
        fail_msg("%s: %s", t->pieces, t->report.error.text);
    if (!vm_engine_run(&on_vm, NULL, &error))
        fail_msg("%s (VM): %s", t->pieces, error.text);
    for (size_t i = 0; i < expected.segment_count; i++) {
        compare_segments(t, t->options.generic ? " (generic)" : "", &t->guest.segments[i],
                         &expected.segments[i]);
        compare_segments(t, " (VM)", &on_vm.segments[i], &expected.segments[i]);
    }
    case_free(&on_vm);
    case_free(&expected);
    case_free(&t->guest);
}
