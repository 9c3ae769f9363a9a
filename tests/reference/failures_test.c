/* Code that the reference engine can't run gets an error, and no code crashes or hangs it. */
#include "decoder/decoder.h"
#include "tests/reference/testing.h"

#define S_NOP 0xbf800000u
#define S_ENDPGM 0xbf810000u
#define S_BRANCH(words) (0xbf820000u | (uint16_t)(words))

static bool run_words(gcn_target target, const uint32_t *words, size_t count, case_error *error)
{
    guest_case guest;
    make_case(&guest, target.isa, target.wave_size, words, 4 * count);
    bool ran = reference_run(&guest, &(reference_options){.step_limit = 100}, error);
    case_free(&guest);
    return ran;
}

static void bad_code_is_named(void **state)
{
    static const struct {
        uint32_t words[3];
        const char *message;
    } rows[] = {
        {{S_NOP, 0xffffffff, S_ENDPGM}, "unknown opcode at offset 0x4: words 0xffffffff"},
        {{S_NOP, S_NOP, 0xbe8003ff}, "at offset 0x8: words 0xbe8003ff"},
        {{S_NOP, S_NOP, S_NOP}, "at offset 0xc: there is no instruction"},
        {{S_NOP, S_BRANCH(5), S_ENDPGM}, "at offset 0x4: it branches out of the code"},
        {{S_NOP, S_BRANCH(-1), S_ENDPGM}, "at offset 0x4: step limit"},
        {{S_NOP, 0xf800000f, 0}, "exp mrt0 v0, v0, v0, v0 at offset 0x4"},
        {{S_NOP, 0xc8000000, S_ENDPGM}, "v_interp_p1_f32"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++) {
        case_error error;
        assert_false(run_words((gcn_target){GCNSPV_ISA_GFX7, 64}, rows[i].words, 3, &error));
        assert_mentions(&error, rows[i].message);
    }
}

static void a_group_needs_threads(void **state)
{
    guest_case guest;
    case_error error;
    (void)state;
    make_case(&guest, GCNSPV_ISA_GFX7, 64, &(uint32_t){S_ENDPGM}, 4);
    case_set_register(&guest.stages[0], GCNSPV_REG_COMPUTE_NUM_THREAD_Z, 0);
    assert_false(reference_run(&guest, NULL, &error));
    assert_mentions(&error, "COMPUTE_NUM_THREAD_X, _Y and _Z give 0 threads");
    case_free(&guest);
}

/* The instructions that docs/cases.md lists as missing. */
static bool may_be_refused(const char *message)
{
    static const char *const prefixes[] = {"exp ",   "v_interp_", "ds_gws_",   "ds_ordered_count",
                                           "s_trap", "s_sendmsg", "s_sethalt", "s_setkill",
                                           "s_rfe_", "s_code_end"};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (strncmp(message, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* Most words have their operands thinned out, or few would be valid. */
static uint32_t random_word(uint64_t *seed)
{
    static const uint32_t short_encodings[] = {0x7e000000, 0xbe800000, 0xbf000000, 0xbf800000};
    uint64_t bits = next_random(seed);
    if (bits >> 60 < COUNT(short_encodings))
        return short_encodings[bits >> 60] | (uint32_t)(bits & 0x7fffff);
    for (uint64_t rounds = bits >> 32 & 3; rounds; rounds--)
        bits &= next_random(seed) | 0xffff0000;
    return (uint32_t)bits;
}

static void every_other_instruction_runs(void **state)
{
    enum { TRIES = 5000000, RUNS_OF_EACH = 3 };
    static const gcn_target targets[] = {{GCNSPV_ISA_GFX7, 64},
                                         {GCNSPV_ISA_GFX1013, 64},
                                         {GCNSPV_ISA_GFX10_3, 32},
                                         {GCNSPV_ISA_GFX7_PRO, 64}};
    static uint8_t runs[COUNT(targets)][GCN_OP_COUNT];
    uint64_t seed = 1;
    (void)state;
    for (size_t i = 0; i < TRIES; i++) {
        size_t which = i % COUNT(targets);
        uint32_t words[] = {random_word(&seed), random_word(&seed), random_word(&seed), 0, 0, 0};
        gcn_inst inst;
        if (gcn_decode(targets[which], words, 5, 0, &inst) != GCN_OK ||
            runs[which][inst.op] == RUNS_OF_EACH)
            continue;
        runs[which][inst.op]++;
        words[inst.size / 4] = S_ENDPGM;
        case_error error;
        if (!run_words(targets[which], words, inst.size / 4 + 1u, &error) &&
            strstr(error.text, "can't run") && !may_be_refused(error.text))
            fail_msg("%s", error.text);
    }
    for (size_t op = GCN_OP_INVALID + 1; op < GCN_OP_COUNT; op++)
        if (!runs[0][op] && !runs[1][op] && !runs[2][op] && !runs[3][op] &&
            !may_be_refused(gcn_op_table[op].name))
            fail_msg("no random word was a %s", gcn_op_table[op].name);
}

/* The T# is in s[0:7], and the S# in s[4:7]. */
static bool run_on_image(gcnspv_isa isa, uint32_t instruction, const uint32_t descriptor[8],
                         case_error *error)
{
    const uint32_t words[] = {instruction, 0x00200400, S_ENDPGM};
    guest_case guest;
    make_case(&guest, isa, 64, words, sizeof words);
    memcpy(guest.stages[0].user_data, descriptor, 32);
    bool ran = reference_run(&guest, NULL, error);
    case_free(&guest);
    return ran;
}

static void images_without_a_defined_result_are_named(void **state)
{
    static const struct {
        uint32_t opcode, data_format, type;
        const char *message;
    } rows[] = {
        {0x00, 41, 9, "doesn't know BC7 formats"},
        {0x20, 40, 9, "doesn't know BC6H formats"},
        {0x20, 10, 14, "a multisampled image can't be sampled"},
        {0x08, 35, 9, "a format of blocks can't be stored to"},
        {0x11, 2, 9, "dmask doesn't fit texels of 2 bytes"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT(rows); i++) {
        case_error error;
        const uint32_t descriptor[8] = {0, rows[i].data_format << 20, 0, rows[i].type << 28};
        assert_false(
            run_on_image(GCNSPV_ISA_GFX7, 0xf0000100 | rows[i].opcode << 18, descriptor, &error));
        assert_mentions(&error, rows[i].message);
    }
}

/* The sanitizers do most of the checking. */
static void any_descriptor_is_survived(void **state)
{
    enum { TRIES = 1500 };
    uint64_t seed = 2;
    unsigned ran = 0;
    (void)state;
    for (unsigned i = 0; i < TRIES; i++) {
        case_error error;
        uint32_t descriptor[8] = {DATA_ADDRESS >> 8};
        for (unsigned word = 1; word < 8; word++)
            descriptor[word] = (uint32_t)next_random(&seed);
        descriptor[1] &= 0xefffff00;
        descriptor[2] &= i % 3 ? 0x3c00f : UINT32_MAX;
        descriptor[3] |= 1u << 31;
        uint32_t instruction = 0xf0000000 | ((uint32_t)next_random(&seed) & 0x01ffff38);
        ran += run_on_image(i % 2 ? GCNSPV_ISA_GFX7 : GCNSPV_ISA_GFX10_3, instruction, descriptor,
                            &error);
    }
    assert_true(ran > TRIES / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_code_is_named),
        cmocka_unit_test(a_group_needs_threads),
        cmocka_unit_test(every_other_instruction_runs),
        cmocka_unit_test(images_without_a_defined_result_are_named),
        cmocka_unit_test(any_descriptor_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
