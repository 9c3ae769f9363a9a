/* What a cache finds, and what it tells apart. */
#include "tests/cache/samples.h"

#define COLLATZ "collatz/gfx7-aco"
#define QUAD "textured_quad/gfx7-aco"

static session first, second;

static int open_sessions(void **unused)
{
    (void)unused;
    open_session(&first);
    open_session(&second);
    return 0;
}

static int close_sessions(void **unused)
{
    (void)unused;
    close_session(&first);
    close_session(&second);
    return 0;
}

static gcnspv_load_report copy_cache(const session *from, const session *to)
{
    blob b = write_cache(from);
    gcnspv_load_report report = read_cache(to, b, 0);
    free(b.bytes);
    return report;
}

/* A cache for each, since some cases differ only in their data. */
static void store_and_find(sample *s)
{
    session writer, reader;
    open_session(&writer);
    open_session(&reader);
    assert_null(look_up(&writer, s));
    gcnspv_entry *entry = draw(&writer, s);
    assert_ptr_equal(look_up(&writer, s), entry);
    gcnspv_load_report report = copy_cache(&writer, &reader);
    const gcnspv_load_report expected = {sizeof report, s->guest.stage_count, .entries = 1};
    assert_memory_equal(&report, &expected, sizeof report);
    assert_is_fresh(gcnspv_entry_result(look_up(&reader, s)), s);
    assert_int_equal(reader.lifts + reader.emits, 0);
    close_session(&writer);
    close_session(&reader);
}

static void every_case_is_stored_and_found(void **unused)
{
    (void)unused;
    for_each_sample(store_and_find);
}

static void a_dispatch_of_any_size_or_none_is_stored_and_found(void **unused)
{
    (void)unused;
    static const uint32_t counts[][3] = {{0, 0, 0}, {4, 0, 0}, {0x10000, 1, 1}, {1, 0x10001, 1}};
    sample *s = open_sample(COLLATZ);
    for (size_t i = 0; i < COUNT(counts); i++) {
        memcpy(s->request.resolves[0].group_counts, counts[i], sizeof counts[i]);
        store_and_find(s);
    }
    close_sample(s);
}

static const gcnspv_program *lift(const gcnspv_lift_info *info, uint64_t hash)
{
    const gcnspv_program *program = NULL;
    assert_ok(first.context, gcnspv_cache_lift(first.context, first.cache, info, hash, &program));
    return program;
}

static void a_program_is_known_by_what_lift_heeds(void **unused)
{
    (void)unused;
    sample *s = open_sample(COLLATZ);
    case_stage *stage = s->guest.stages;
    gcnspv_lift_info info = s->request.lifts[0];
    const gcnspv_program *program = lift(&info, 0);

    enum { COMPUTE_PGM_LO = 0x2e0c };
    gcnspv_register registers[CASE_MAX_REGISTERS + 2] = {{COMPUTE_PGM_LO, 0x1234},
                                                         {GCNSPV_REG_COMPUTE_NUM_THREAD_X, 3}};
    for (uint32_t i = 0; i < stage->register_count; i++)
        registers[2 + i] = stage->registers[stage->register_count - 1 - i];
    blob code = copy_blob((blob){(uint8_t *)stage->code, stage->code_size});
    info.code = code.bytes;
    info.registers = registers;
    info.register_count += 2;
    assert_ptr_equal(lift(&info, 0), program);
    assert_ptr_equal(lift(&info, 77), program);
    assert_ptr_equal(lift(&info, 77), program);
    assert_int_equal(first.lifts, 1);

    registers[info.register_count++] = registers[1];
    assert_ptr_not_equal(lift(&info, 77), program);
    info.register_count--;
    info.flags = GCNSPV_LIFT_ASSUME_REGISTERS;
    assert_ptr_not_equal(lift(&info, 77), program);
    info.flags = 0;
    info.isa = GCNSPV_ISA_GFX7_PRO;
    assert_ptr_not_equal(lift(&info, 77), program);
    info.isa = GCNSPV_ISA_GFX7;
    memcpy(code.bytes, &(uint32_t){0xbf810000}, 4); /* s_endpgm */
    assert_ptr_not_equal(lift(&info, 77), program);
    assert_int_equal(first.lifts, 5);
    assert_int_equal(copy_cache(&first, &second).programs, 5);

    session plain = first;
    const gcnspv_context_info skipping = {sizeof skipping, .skip_passes = "per-lane"};
    const gcnspv_program *other = NULL;
    assert_int_equal(gcnspv_context_create(&skipping, &plain.context), GCNSPV_OK);
    assert_ok(plain.context,
              gcnspv_cache_lift(plain.context, plain.cache, s->request.lifts, 0, &other));
    assert_ptr_not_equal(other, program);
    gcnspv_context_destroy(plain.context);
    free(code.bytes);
    close_sample(s);
}

/* Whatever register the lifter comes to heed, the key must heed too. */
static void no_register_gives_a_wrong_program(void **unused)
{
    static const char *const names[] = {COLLATZ, "asm_fetch_shader/gfx7",
                                        "textured_quad/gfx10.1-aco"};
    static const uint32_t ranges[][2] = {{0x2c00, 0x2e40}, {0xa000, 0xa400}, {0xc240, 0xc260}};
    (void)unused;
    for (size_t n = 0; n < COUNT(names); n++) {
        sample *s = open_sample(names[n]);
        const gcnspv_entry *entry = draw(&first, s);
        for (uint32_t i = 0; i < s->guest.stage_count; i++) {
            gcnspv_register registers[2048];
            gcnspv_lift_info *info = &s->request.lifts[i];
            info->registers =
                memcpy(registers, info->registers, info->register_count * sizeof *registers);
            for (size_t r = 0; r < COUNT(ranges); r++)
                for (uint32_t offset = ranges[r][0]; offset < ranges[r][1]; offset++) {
                    const gcnspv_program *program = NULL;
                    registers[info->register_count++] =
                        (gcnspv_register){offset, ~case_register(&s->guest.stages[i], offset)};
                    gcnspv_cache_lift(first.context, first.cache, info, 0, &program);
                    info->register_count -= program != gcnspv_entry_program(entry, i);
                }
            assert_true(info->register_count > 1000);
            assert_is_fresh(gcnspv_entry_result(entry), s);
            describe_sample(s);
        }
        close_sample(s);
    }
}

static void a_fetch_shader_is_part_of_its_program(void **unused)
{
    (void)unused;
    sample *s = open_sample("asm_fetch_shader/gfx7");
    gcnspv_entry *before = draw(&first, s);
    uint32_t *user_data = s->guest.stages[0].user_data;
    const case_segment *fetch =
        case_find_segment(&s->guest, user_data[0] | (uint64_t)user_data[1] << 32);
    assert_non_null(fetch);
    uint64_t address = user_data[0] | (uint64_t)user_data[1] << 32;
    size_t size = fetch->size - (size_t)(address - fetch->address);
    blob moved = copy_blob((blob){(uint8_t *)&(uint32_t){0xbf800000}, 4}); /* s_nop */
    assert_true(append_to_blob(&moved, case_memory(&s->guest, address, size), size));
    case_error error;
    assert_true(case_add_segment(&s->guest, 0x7700000000, moved.bytes, moved.size, &error));
    user_data[1] = 0x77;
    user_data[0] = 4;
    assert_ptr_equal(draw(&first, s), before);
    user_data[0] = 0;
    gcnspv_entry *after = draw(&first, s);
    assert_ptr_not_equal(gcnspv_entry_program(after, 0), gcnspv_entry_program(before, 0));
    assert_ptr_equal(gcnspv_entry_program(after, 1), gcnspv_entry_program(before, 1));
    assert_int_equal(copy_cache(&first, &second).programs, 3);
    assert_non_null(look_up(&second, s));
    free(moved.bytes);
    close_sample(s);
}

static void assert_is_new_entry(const sample *s)
{
    unsigned count = count_entries(first.cache);
    assert_null(look_up(&first, s));
    assert_is_fresh(gcnspv_entry_result(draw(&first, s)), s);
    assert_int_equal(count_entries(first.cache), count + 1);
}

static uint32_t *first_descriptor(const sample *s)
{
    bound_stages bound;
    assert_ok(first.context, bind_stages(&first, s, &bound));
    uint64_t address = gcnspv_state_read_range(bound.states[0], 0)->address;
    uint8_t *words = case_memory(&s->guest, address, 16);
    assert_memory_equal(words, gcnspv_state_resource(bound.states[0], 0)->descriptor, 16);
    unbind_stages(&bound);
    return (uint32_t *)(void *)words;
}

static void an_entry_is_known_by_its_variant_and_stages(void **unused)
{
    (void)unused;
    sample *s = open_sample(COLLATZ), *quad = open_sample(QUAD);
    gcnspv_entry *entry = draw(&first, s);
    uint32_t *descriptor = first_descriptor(s);
    descriptor[0] += 0x10000;
    descriptor[2] *= 2;
    s->request.resolves[0].code_address += 0x1000;
    assert_ptr_equal(look_up(&first, s), entry);
    descriptor[2] = 0;
    assert_is_new_entry(s);

    assert_is_new_entry(quad);
    gcnspv_register points = {GCNSPV_REG_VGT_PRIMITIVE_TYPE, 1};
    quad->request.resolves[0].registers = &points;
    quad->request.resolves[0].register_count = 1;
    assert_is_new_entry(quad);
    quad->request.info.stage_count = 1;
    assert_is_new_entry(quad);
    close_sample(s);
    close_sample(quad);
}

static void aim(session *s, const gcnspv_target_info *info)
{
    assert_ok(s->context, gcnspv_cache_target(s->context, s->cache, info, &s->target));
}

/* Changes each word of a struct in turn, so that no field can be left out. */
static void assert_each_word_counts(const gcnspv_target_info *info, void *object, size_t size)
{
    aim(&first, info);
    const gcnspv_target *usual = first.target;
    for (uint32_t *word = (uint32_t *)object + 1; (char *)word < (char *)object + size; word++) {
        uint32_t old = *word;
        *word = old == 0x00010600 ? 0x00010300 : old ? 2 * old : 4;
        aim(&first, info);
        assert_ptr_not_equal(first.target, usual);
        *word = old;
    }
    aim(&first, info);
    assert_ptr_equal(first.target, usual);
}

static void an_entry_is_known_by_its_target(void **unused)
{
    (void)unused;
    sample *s = open_sample(COLLATZ);
    gcnspv_layout layout = {sizeof layout, .set = 3, .first_binding = 5, .push_constant_size = 16};
    const gcnspv_layout *layouts[] = {[GCNSPV_STAGE_COMPUTE] = &layout};
    gcnspv_target_info info = {sizeof info, 0, &s->request.host, NULL, 0};
    gcnspv_entry *entry = draw(&first, s), *twin = NULL;
    gcnspv_attachment *attachment = NULL;
    assert_int_equal(gcnspv_entry_attach(entry, "blend", 5, &attachment), GCNSPV_OK);
    aim(&first, &info);
    assert_ptr_equal(first.target, gcnspv_entry_target(entry));
    info.flags = s->request.info.flags = GCNSPV_EMIT_RELAXED_FLOATS;
    aim(&first, &info);
    assert_is_new_entry(s);
    info.layouts = layouts;
    info.layout_count = GCNSPV_STAGE_COMPUTE + 1;
    s->request.stages[0].layout = &layout;
    assert_each_word_counts(&info, &layout, sizeof layout);
    assert_each_word_counts(&info, &s->request.host, sizeof s->request.host);
    assert_is_new_entry(s);

    s->request.host.spirv_version = 0x00010300;
    aim(&first, &info);
    assert_ok(first.context, gcnspv_entry_retarget(first.context, entry, first.target, &twin));
    assert_null(gcnspv_entry_result(twin));
    assert_int_equal(copy_cache(&first, &second).compiled_again, 1);
    aim(&second, &info);
    twin = look_up(&second, s);
    assert_is_fresh(gcnspv_entry_result(twin), s);
    assert_memory_equal(gcnspv_attachment_bytes(gcnspv_entry_next_attachment(twin, NULL), NULL),
                        "blend", 5);
    close_sample(s);
}

static void assert_another_version_knows_what_was_told(sample *s)
{
    bound_stages bound;
    gcnspv_entry *entry = NULL;
    const gcnspv_result *result = NULL;
    open_sessions(NULL);
    bind_and_tell(&first, s, &bound);
    assert_ok(first.context, add_bound(&first, &bound, &entry));
    assert_ok(first.context, gcnspv_entry_compile(first.context, entry, &result));
    unbind_stages(&bound);
    assert_null(look_up(&first, s));

    blob b = write_cache(&first);
    change_build(b);
    gcnspv_load_report report = read_cache(&second, b, 0);
    assert_int_equal(report.lifted_again, s->guest.stage_count);
    assert_int_equal(report.compiled_again, 1);
    bind_and_tell(&second, s, &bound);
    assert_true(results_are_equal(gcnspv_entry_result(find_bound(&second, &bound)), result));
    unbind_stages(&bound);
    free(b.bytes);
    close_sessions(NULL);
    close_sample(s);
}

static void another_version_compiles_the_same_variant(void **unused)
{
    (void)unused;
    assert_another_version_knows_what_was_told(open_sample(COLLATZ));
    assert_another_version_knows_what_was_told(open_sample("game_particles/gfx10.3-llvm"));
    assert_another_version_knows_what_was_told(open_sample("shadow_pcf/gfx7-aco"));
    assert_another_version_knows_what_was_told(open_sample("descriptor_nonuniform/gfx10.1-aco"));
}

static void an_entry_needs_no_guest_memory_once_it_is_added(void **unused)
{
    (void)unused;
    sample *s = open_sample(QUAD), *intact = open_sample(QUAD);
    bound_stages bound;
    gcnspv_entry *entry = NULL, *none = NULL;
    const gcnspv_result *result = NULL;
    assert_ok(first.context, bind_stages(&first, s, &bound));
    assert_ok(first.context, add_bound(&first, &bound, &entry));
    unbind_stages(&bound);
    assert_ok(second.context, bind_stages(&second, s, &bound));
    for (size_t i = 0; i < s->guest.segment_count; i++)
        memset(s->guest.segments[i].bytes, 0, s->guest.segments[i].size);
    assert_int_equal(add_bound(&second, &bound, &none), GCNSPV_ERROR_STALE);
    assert_int_equal(add_bound(&first, &bound, &none), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(count_entries(second.cache), 0);
    unbind_stages(&bound);
    close_sample(s);
    assert_int_equal(first.emits, 0);
    assert_ok(second.context, gcnspv_entry_compile(second.context, entry, &result));
    assert_is_fresh(result, intact);
    close_sample(intact);
}

static void attachments_are_saved_without_their_handles(void **unused)
{
    (void)unused;
    sample *s = open_sample(COLLATZ), *quad = open_sample(QUAD);
    gcnspv_entry *entry = draw(&first, s);
    gcnspv_attachment *opaque = NULL, *empty = NULL, *again = NULL;
    assert_int_equal(gcnspv_entry_attach(entry, "opaque", 7, &opaque), GCNSPV_OK);
    assert_int_equal(gcnspv_entry_attach(entry, NULL, 0, &empty), GCNSPV_OK);
    assert_int_equal(gcnspv_entry_attach(entry, "opaque", 7, &again), GCNSPV_OK);
    assert_true(again == opaque && empty != opaque);
    assert_ptr_equal(gcnspv_attachment_set_handle(opaque, s), s);
    assert_ptr_equal(gcnspv_attachment_set_handle(opaque, quad), s);
    gcnspv_entry_forget(draw(&first, quad));

    assert_int_equal(copy_cache(&first, &second).entries, 1);
    entry = gcnspv_cache_next_entry(second.cache, NULL);
    opaque = gcnspv_entry_next_attachment(entry, NULL);
    empty = gcnspv_entry_next_attachment(entry, opaque);
    size_t size = 1;
    assert_string_equal(gcnspv_attachment_bytes(opaque, NULL), "opaque");
    assert_null(gcnspv_attachment_handle(opaque));
    assert_true(gcnspv_attachment_bytes(empty, &size) && size == 0);
    assert_null(gcnspv_entry_next_attachment(entry, empty));
    close_sample(s);
    close_sample(quad);
}

/* ---- Patches ---- */

static const gcnspv_module *module_of(const gcnspv_entry *entry, uint32_t index)
{
    return gcnspv_result_module(gcnspv_entry_result(entry), index);
}

static bool has_words(const gcnspv_module *module, const gcnspv_module *of)
{
    return module->word_count == of->word_count &&
           !memcmp(module->words, of->words, of->word_count * sizeof *of->words) &&
           module->flags & GCNSPV_MODULE_REPLACED;
}

static gcnspv_status replace(const session *s, uint64_t shader, uint64_t module,
                             const gcnspv_module *with)
{
    const gcnspv_replacement info = {sizeof info, shader, module, with ? with->words : NULL,
                                     with ? with->word_count : 0};
    return gcnspv_cache_replace(s->context, s->cache, &info);
}

static void the_hash_is_xxh64(void **unused)
{
    static const char text[] = "Nobody inspects the spammish repetition";
    (void)unused;
    assert_int_equal(gcnspv_hash(NULL, 0), 0xef46db3751d8e999u);
    assert_int_equal(gcnspv_hash("a", 1), 0xd24ec4f1a98c6e5bu);
    assert_int_equal(gcnspv_hash(text, strlen(text)), 0xfbcea83c8a378bf1u);
}

static void a_module_is_replaced_by_its_hash(void **unused)
{
    (void)unused;
    sample *quad = open_sample(QUAD), *donor = open_sample("gbuffer/gfx7-aco");
    gcnspv_entry *entry = draw(&first, quad), *other = draw(&first, donor);
    const gcnspv_result *original = gcnspv_entry_result(entry);
    const gcnspv_module *vertex = module_of(entry, 0), *patch = module_of(other, 1);
    uint64_t shader = gcnspv_hash(quad->request.lifts[1].code, quad->request.lifts[1].code_size);
    uint64_t module = gcnspv_hash(vertex->words, vertex->word_count * sizeof *vertex->words);

    assert_ok(first.context, replace(&first, shader, module, patch));
    assert_ok(first.context, replace(&first, shader, 0, vertex));
    assert_ptr_equal(gcnspv_entry_result(entry), original);
    assert_ok(first.context, replace(&first, shader, 0, patch));
    assert_true(has_words(module_of(entry, 1), patch));
    assert_false(module_of(entry, 0)->flags & GCNSPV_MODULE_REPLACED);
    assert_int_equal(module_of(entry, 1)->output_count,
                     gcnspv_result_module(original, 1)->output_count);
    assert_is_fresh(original, quad);
    assert_is_fresh(gcnspv_entry_result(other), donor);

    assert_ok(second.context, replace(&second, 0, module, module_of(other, 0)));
    copy_cache(&first, &second);
    assert_true(has_words(module_of(look_up(&second, quad), 0), module_of(other, 0)));
    assert_ok(second.context, replace(&second, 0, module, NULL));
    assert_is_fresh(gcnspv_entry_result(look_up(&second, quad)), quad);

    quad->request.resolves[1].flags = GCNSPV_RESOLVE_SCALED;
    assert_null(look_up(&first, quad));
    assert_true(has_words(module_of(draw(&first, quad), 1), patch));

    gcnspv_module cut = *patch;
    cut.word_count = 6;
    assert_int_equal(replace(&first, shader, 0, &cut), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(replace(&first, 0, 0, patch), GCNSPV_ERROR_ARGUMENT);
    close_sample(quad);
    close_sample(donor);
}

static void a_shaders_hash_leaves_the_modules_that_hold_none_of_it(void **unused)
{
    (void)unused;
    sample *s = open_sample("../geometry/cases/tess_gs_ribbons/gfx7-aco"),
           *donor = open_sample(COLLATZ);
    const gcnspv_module *patch = module_of(draw(&first, donor), 0), *module = NULL;
    aim(&first,
        &(gcnspv_target_info){sizeof(gcnspv_target_info), .flags = GCNSPV_EMIT_GENERAL_ROUTE});
    const gcnspv_entry *entry = draw(&first, s);
    for (const case_stage *stage = s->guest.stages; stage->code; stage++)
        assert_ok(first.context,
                  replace(&first, gcnspv_hash(stage->code, stage->code_size), 0, patch));
    unsigned spared = 0, replaced = 0;
    for (uint32_t i = 0; (module = module_of(entry, i)); i++) {
        bool is_pass = module->vulkan_stage == patch->vulkan_stage;
        bool is_auxiliary = module->flags & GCNSPV_MODULE_AUXILIARY;
        assert_int_equal(has_words(module, patch), is_pass && !is_auxiliary);
        spared += is_pass && is_auxiliary;
        replaced += has_words(module, patch);
    }
    assert_true(spared && replaced);
    close_sample(s);
    close_sample(donor);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, open_sessions, close_sessions)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_is_stored_and_found),
        cmocka_unit_test(a_dispatch_of_any_size_or_none_is_stored_and_found),
        TEST(a_program_is_known_by_what_lift_heeds),
        TEST(no_register_gives_a_wrong_program),
        TEST(a_fetch_shader_is_part_of_its_program),
        TEST(an_entry_is_known_by_its_variant_and_stages),
        TEST(an_entry_is_known_by_its_target),
        cmocka_unit_test(another_version_compiles_the_same_variant),
        TEST(an_entry_needs_no_guest_memory_once_it_is_added),
        TEST(attachments_are_saved_without_their_handles),
        cmocka_unit_test(the_hash_is_xxh64),
        TEST(a_module_is_replaced_by_its_hash),
        TEST(a_shaders_hash_leaves_the_modules_that_hold_none_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
