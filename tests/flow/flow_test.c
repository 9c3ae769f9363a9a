/* Control flow and masks on Vulkan against the reference interpreter, and the form of each module.
 *
 *   flow gfx7|gfx10 [GLOB] */
#include "tests/flow/compile.h"
#include "tests/memory/trial.h"
#include "tests/vulkan/support.h"

#include <stdio.h>

#include <spirv/unified1/spirv.h>

enum { GROUPS = 6, NUMBER = 5, FULL_WAVE = 64, PARTIAL_WAVE = 45 };
enum { PACKED = 1, ONLY_GFX10 = 2, WAVE32 = 4, SETS_ALL_LANES = 8 };

typedef struct shader {
    const char *piece;
    unsigned flags;
    const char *refusal; /* a part of the message */
} shader;

static shader shaders[] = {
    {"nested_calls", 0, NULL},
    {"direct_calls", ONLY_GFX10, NULL},
    {"call_in_if_in_loop", 0, NULL},
    {"chosen_callee", 0, NULL},
    {"recursion", 0, "32 nested calls"},
    {"table_after_min", 0, NULL},
    {"table_after_branch", 0, NULL},
    {"table_after_signed_tests", 0, NULL},
    {"table_in_loop", 0, NULL},
    {"table_at_an_offset", 0, NULL},
    {"table_by_last_round", 0, NULL},
    {"unbounded_table", 0, "s_setpc_b64"},
    {"computed_jump", 0, NULL},
    {"indexed_vgprs", 0, NULL},
    {"indexed_sgprs", 0, NULL},

    {"dead_code", 0, NULL},
    {"several_back_edges", 0, NULL},
    {"latch_before_body", 0, NULL},
    {"reducible", 0, NULL},
    {"irreducible", 0, NULL},
    {"break_from_inner_loop", 0, NULL},
    {"if_else", 0, NULL},
    {"break_with_counter", 0, NULL},
    {"break_from_counted_loop", 0, NULL},
    {"break_inside_if", 0, NULL},
    {"scalar_loop_inside_if", 0, NULL},
    {"value_from_last_round", 0, NULL},
    {"scalar_in_skipped_if", PACKED, NULL},
    {"counter_after_loop", PACKED, NULL},

    {"spilled_scalar", 0, NULL},
    {"spilled_mask", 0, NULL},
    {"spilled_exec", 0, NULL},
    {"first_of_uniform", 0, NULL},
    {"first_after_empty_write", PACKED, NULL},
    {"first_after_rare_write", PACKED, NULL},
    {"first_of_varying", PACKED, NULL},
    {"count_of_constant", 0, NULL},
    {"waterfall", 0, NULL},
    {"waterfall_of_pairs", 0, NULL},
    {"waterfall_with_flag", 0, NULL},
    {"flag_that_is_always_set", PACKED, NULL},
    {"flag_set_in_some_lanes", PACKED, NULL},
    {"masks_swapped_in_a_region", 0, NULL},
    {"invariant_after_loop", 0, NULL},
    {"product_after_loop", PACKED, NULL},
    {"counted_waterfall", PACKED, NULL},
    {"counted_mask", PACKED, NULL},
    {"compared_mask", PACKED, NULL},
    {"mask_in_halves", SETS_ALL_LANES, NULL},
    {"swapped_halves", PACKED | SETS_ALL_LANES, NULL},
    {"cmpx_only_narrows", 0, NULL},
    {"scalars_without_lanes", 0, NULL},
    {"free_vcc_hi", ONLY_GFX10 | WAVE32, NULL},

    {"indexed_write_in_loop", 0, NULL},
    {"swap_in_loop", ONLY_GFX10, NULL},
    {"carry_to_exec", ONLY_GFX10, NULL},
    {"choice_by_narrower_compare", 0, NULL},
    {"halves_swapped_after_join", PACKED, NULL},
    {"vote_chooses_a_value", PACKED, NULL},
    {"many_masked_writes", 0, NULL},
};

static gcnspv_isa isa;
static vulkan_engine *engine;

static void begin_shader(trial *t, const char *piece)
{
    seed_random(1);
    begin_trial(t, isa, "", piece, GROUPS, 4);
    t->stage->user_data[NUMBER_SGPR] = NUMBER;
}

static void check_refusal(const shader *s)
{
    trial t;
    begin_shader(&t, s->piece);
    assert_int_equal(vulkan_engine_run(engine, &t.guest, NULL, &t.report), VULKAN_REFUSED);
    assert_mentions(t.report.error.text, s->refusal);
    assert_int_not_equal(t.report.offset, GCNSPV_NO_OFFSET);
    case_free(&t.guest);
}

static void check_run(const shader *s, uint32_t threads)
{
    trial t;
    begin_shader(&t, s->piece);
    t.stage->wave_size = s->flags & WAVE32 ? 32 : 64;
    case_set_register(t.stage, GCNSPV_REG_COMPUTE_NUM_THREAD_X, threads);
    finish_trial(&t, engine);
    const gcnspv_module *module = vulkan_engine_module(engine);
    if (!(s->flags & PACKED) && module->form != GCNSPV_FORM_PER_LANE)
        fail_msg("with %u threads it is packed, because of the instruction at %#x", threads,
                 module->form_offset);
    uint32_t uses = count_opcodes(module, SpvOpGroupNonUniformElect, SpvOpGroupNonUniformQuadSwap);
    assert_int_equal(uses != 0, s->flags & PACKED);
}

static void test_shader(void **state)
{
    const shader *s = *state;
    if (s->refusal) {
        check_refusal(s);
        return;
    }
    check_run(s, FULL_WAVE);
    if (!(s->flags & SETS_ALL_LANES))
        check_run(s, PARTIAL_WAVE);
}

static uint32_t count_in_piece(const char *piece, uint32_t loops, SpvOp opcode)
{
    trial t;
    begin_shader(&t, piece);
    compilation c = {.guest = &t.guest};
    compile_case(&c);
    assert_int_equal(c.status, GCNSPV_OK);
    const gcnspv_module *module = gcnspv_result_module(c.result, 0);
    assert_int_equal(count_opcodes(module, SpvOpLoopMerge, SpvOpLoopMerge), loops);
    uint32_t count = count_opcodes(module, opcode, opcode);
    gcnspv_result_destroy(c.result);
    case_free(&t.guest);
    return count;
}

static void test_a_masked_write_is_merged_once(void **state)
{
    (void)state;
    assert_int_equal(count_in_piece("many_masked_writes", 0, SpvOpSelect), 20);
}

static void test_only_an_irreducible_loop_has_a_dispatcher(void **state)
{
    (void)state;
    /* Each loop carries its counter and v5, and the second v1 too. */
    assert_int_equal(count_in_piece("reducible", 2, SpvOpPhi), 5);
    /* The dispatcher's variable, and v1 where the two ways through the loop meet. */
    assert_in_range(count_in_piece("irreducible", 2, SpvOpPhi), 6, 7);
}

static int set_up(void **state)
{
    (void)state;
    engine = create_strict_engine(0);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    vulkan_engine_destroy(engine);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2 || (strcmp(argv[1], "gfx7") != 0 && strcmp(argv[1], "gfx10") != 0)) {
        fprintf(stderr, "usage: flow gfx7|gfx10 [GLOB]\n");
        return 2;
    }
    isa = strcmp(argv[1], "gfx7") == 0 ? GCNSPV_ISA_GFX7 : GCNSPV_ISA_GFX10_3;
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);

    struct CMUnitTest tests[COUNT(shaders) + 2] = {
        cmocka_unit_test(test_a_masked_write_is_merged_once),
        cmocka_unit_test(test_only_an_irreducible_loop_has_a_dispatcher)};
    size_t count = 2;
    for (shader *s = shaders; s < shaders + COUNT(shaders); s++)
        if (isa != GCNSPV_ISA_GFX7 || !(s->flags & ONLY_GFX10))
            tests[count++] = (struct CMUnitTest){s->piece, test_shader, .initial_state = s};
    return _cmocka_run_group_tests("flow", tests, count, set_up, tear_down);
}
