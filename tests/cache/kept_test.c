/* The files in kept/ are what users of a release have stored. They must open for ever, so never
 * write them again. A release that changes a format adds its own, with `cache_kept PREFIX`. */
#include "tests/cache/samples.h"

#include <gcnspv/capture.h>
#include <stdio.h>

#define KEPT GCNSPV_SOURCE_DIR "/tests/cache/kept/"
#define DRAW "asm_fetch_shader/gfx7"

enum { PROGRAMS = 7, ENTRIES = 5 };

static void add_and_attach(const session *s, bound_stages *bound, const char *text, bool is_known)
{
    gcnspv_entry *entry = NULL;
    gcnspv_attachment *attachment = NULL;
    const gcnspv_result *result = NULL;
    assert_ok(s->context, add_bound(s, bound, &entry));
    assert_ok(s->context, gcnspv_entry_compile(s->context, entry, &result));
    const gcnspv_attachment *known = gcnspv_entry_next_attachment(entry, NULL);
    assert_int_equal(gcnspv_entry_attach(entry, text, strlen(text), &attachment), GCNSPV_OK);
    assert_ptr_equal(known, is_known ? attachment : NULL);
    unbind_stages(bound);
}

static void play(session *s, bool is_known)
{
    sample *compute = open_sample("collatz/gfx7-aco"), *fetching = open_sample(DRAW);
    sample *shadows = open_sample("shadow_pcf/gfx10.1-aco");
    sample *table = open_sample("descriptor_nonuniform/gfx10.1-aco");
    bound_stages bound;
    assert_ok(s->context, bind_stages(s, fetching, &bound));
    add_and_attach(s, &bound, "fetch shader", is_known);
    bind_and_tell(s, shadows, &bound);
    add_and_attach(s, &bound, "colour image", is_known);
    bind_and_tell(s, table, &bound);
    add_and_attach(s, &bound, "model", is_known);

    gcnspv_lift_info *vertex = &fetching->request.lifts[0];
    vertex->read = NULL;
    vertex->vertex_inputs = (const gcnspv_vertex_input[]){{0, 4, 2}, {3, 8, 4}};
    vertex->vertex_input_count = 2;
    vertex->base_instance_sgpr = 3;
    assert_ok(s->context, bind_stages(s, fetching, &bound));
    bound.stages[0].state = bound.stages[1].state = NULL;
    add_and_attach(s, &bound, "generic", is_known);

    const gcnspv_host host = {
        sizeof host, 0x00010300, GCNSPV_FEATURE_INT64,
        8,           4,          16,
        0x20,        512,        {512, 256, 64},
        16384,       32,         .workarounds = GCNSPV_WORKAROUND_MEMORY_BARRIERS};
    const gcnspv_layout layout = {sizeof layout, 2, 3, 16, 32, .table_capacity = 5};
    const gcnspv_layout *layouts[] = {[GCNSPV_STAGE_COMPUTE] = &layout};
    const gcnspv_target_info target = {sizeof target, GCNSPV_EMIT_RELAXED_FLOATS, &host, layouts,
                                       .layout_count = 2};
    assert_ok(s->context, gcnspv_cache_target(s->context, s->cache, &target, &s->target));
    bind_and_tell(s, compute, &bound);
    add_and_attach(s, &bound, "placed", is_known);
    close_sample(compute);
    close_sample(fetching);
    close_sample(shadows);
    close_sample(table);
}

/* The default host may gain features, so the stored one is spelled out. */
static void open_kept_session(session *s)
{
    const gcnspv_host host = {sizeof host,
                              0x00010600,
                              0x1fffffffffffff,
                              32,
                              32,
                              32,
                              0x3f,
                              1024,
                              {1024, 1024, 64},
                              32768,
                              .storage_buffer_alignment = 16};
    const gcnspv_target_info target = {sizeof target, .host = &host};
    open_session(s);
    assert_ok(s->context, gcnspv_cache_target(s->context, s->cache, &target, &s->target));
}

static void the_first_cache_opens_whole(void **unused)
{
    (void)unused;
    session s;
    blob b = read_blob(KEPT "1.cache");
    open_kept_session(&s);
    gcnspv_load_report report = read_cache(&s, b, 0);
    assert_int_equal(report.programs, PROGRAMS);
    assert_int_equal(report.entries, ENTRIES);
    assert_int_equal(report.not_compiled + report.set_aside + report.is_damaged, 0);
    s.lifts = s.emits = 0;
    play(&s, true);
    assert_int_equal(s.lifts + s.emits, 0);
    free(b.bytes);
    close_session(&s);
}

static blob freeze(gcnspv_context *context, const gcnspv_program *program)
{
    blob b = {malloc(1 << 16), 1 << 16};
    assert_ok(context, gcnspv_freeze(context, program, b.bytes, &b.size));
    return b;
}

static blob freeze_vertex_shader(const session *s, const sample *drawn)
{
    const gcnspv_program *program = NULL;
    assert_ok(s->context,
              gcnspv_cache_lift(s->context, s->cache, drawn->request.lifts, 0, &program));
    return freeze(s->context, program);
}

static void the_first_frozen_program_thaws(void **unused)
{
    (void)unused;
    session s;
    sample *drawn = open_sample(DRAW);
    blob b = read_blob(KEPT "1.frozen");
    gcnspv_program *program = NULL;
    gcnspv_state *state = NULL;
    gcnspv_result *result = NULL;
    open_session(&s);
    assert_ok(s.context, gcnspv_thaw(s.context, b.bytes, b.size, &program, NULL));
    assert_int_equal(gcnspv_state_create(program, &state), GCNSPV_OK);
    assert_int_equal(gcnspv_resolve(state, drawn->request.resolves), GCNSPV_OK);
    const gcnspv_emit_stage stage = {sizeof stage, program, .state = state};
    const gcnspv_emit_info info = {sizeof info, 1, .stages = &(const gcnspv_emit_stage *){&stage}};
    assert_ok(s.context, gcnspv_emit(s.context, &info, &result));
    drawn->request.info.stage_count = 1;
    assert_is_fresh(result, drawn);
    gcnspv_result_destroy(result);
    gcnspv_state_destroy(state);
    gcnspv_program_destroy(program);
    free(b.bytes);
    close_sample(drawn);
    close_session(&s);
}

static void the_first_capture_replays(void **unused)
{
    (void)unused;
    sample *drawn = open_sample(DRAW), *captured = open_sample("../cache/kept/1.json");
    gcnspv_result *result = recompile_sample(captured);
    drawn->request.host = captured->request.host;
    assert_is_fresh(result, drawn);
    gcnspv_result_destroy(result);
    close_sample(drawn);
    close_sample(captured);
}

static void write_kept(const char *prefix, const char *extension, blob b)
{
    char path[4096];
    (void)snprintf(path, sizeof path, "%s.%s", prefix, extension);
    write_blob(path, b);
    free(b.bytes);
}

/* No later build reads the derived records, so a few small ones do. */
static blob without_large_records(blob whole)
{
    blob b = {0};
    uint8_t *record = whole.bytes;
    for (; record + record_size(record) < whole.bytes + whole.size; record += record_size(record))
        if (record[KIND_OFFSET] < KIND_FIRST_DERIVED || record_size(record) < 2048)
            assert_true(append_to_blob(&b, record, record_size(record)));
    memcpy(record + HEADER_SIZE + 8, &(uint64_t){b.size}, 8);
    seal_record(record);
    assert_true(append_to_blob(&b, record, record_size(record)));
    free(whole.bytes);
    return b;
}

static void write_kept_files(const char *prefix)
{
    session s;
    sample *drawn = open_sample(DRAW);
    blob text = {0};
    open_kept_session(&s);
    play(&s, false);
    assert_ok(s.context,
              gcnspv_capture_write(s.context, &drawn->request.info, append_to_blob, &text));
    write_kept(prefix, "cache", without_large_records(write_cache(&s)));
    write_kept(prefix, "frozen", freeze_vertex_shader(&s, drawn));
    write_kept(prefix, "json", text);
    close_sample(drawn);
    close_session(&s);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_cache_opens_whole),
        cmocka_unit_test(the_first_frozen_program_thaws),
        cmocka_unit_test(the_first_capture_replays),
    };
    if (argc > 1)
        write_kept_files(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
