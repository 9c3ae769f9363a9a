/* gcnspv_capture, and what shaderdump does with captures and caches. */
#include "tests/cache/samples.h"

#include <fcntl.h>
#include <gcnspv/capture.h>
#include <gcnspv/containers.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static const char archive_path[] = GCNSPV_SOURCE_DIR "/examples/archive.bin";
static const char quad_path[] = CASES "textured_quad/gfx7-aco";

static gcnspv_context *context;

/* The tool's output goes to the file "log". */
static int run_tool(const char *const *arguments)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    assert_int_equal(posix_spawn(&child, arguments[0], &actions, NULL, (char **)arguments, environ),
                     0);
    posix_spawn_file_actions_destroy(&actions);
    assert_true(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

#define SHADERDUMP(...) run_tool((const char *[]){SHADERDUMP_PATH, __VA_ARGS__, NULL})

static void assert_file_says(const char *path, const char *text)
{
    blob b = read_blob(path);
    if (!strstr((char *)b.bytes, text))
        fail_msg("no \"%s\" in %s", text, (char *)b.bytes);
    free(b.bytes);
}

static void capture_and_replay(sample *s)
{
    blob text = {0}, again = {0};
    assert_ok(context, gcnspv_capture_write(context, &s->request.info, append_to_blob, &text));
    write_blob("case.json", text);
    sample *replayed = open_sample(".");
    gcnspv_result *result = recompile_sample(replayed);
    assert_is_fresh(result, s);
    assert_ok(context,
              gcnspv_capture_write(context, &replayed->request.info, append_to_blob, &again));
    assert_string_equal(text.bytes, again.bytes);
    gcnspv_result_destroy(result);
    close_sample(replayed);
    free(text.bytes);
    free(again.bytes);
}

static void every_case_replays_to_the_same_modules(void **unused)
{
    (void)unused;
    for_each_sample(capture_and_replay);
}

static void assert_dumped(const char *path, const gcnspv_module *module)
{
    blob words = read_blob(path);
    assert_true(blobs_are_equal(words, (blob){(uint8_t *)module->words, 4 * module->word_count}));
    free(words.bytes);
}

static void shaderdump_replays_all_that_an_emulator_may_give(void **unused)
{
    (void)unused;
    sample *s = open_sample("asm_fetch_shader/gfx7");
    case_request *r = &s->request;
    const gcnspv_layout layout = {sizeof layout, 2, 7, 16, 8, 4};
    gcnspv_register all[1024] = {{GCNSPV_REG_VGT_PRIMITIVE_TYPE, 2}};
    for (uint32_t i = 1; i < COUNT(all); i++)
        all[i] = (gcnspv_register){0xb000 + i, i};
    all[9] = (gcnspv_register){GCNSPV_REG_VGT_PRIMITIVE_TYPE, 1};
    r->resolves[0].registers = all;
    r->resolves[0].register_count = COUNT(all);
    r->resolves[0].buffer_alignment = 0;
    r->resolves[0].buffer_address_bits = 40;
    r->resolves[1].flags = GCNSPV_RESOLVE_SCALED;
    r->resolves[1].target_scale[0] = 1.1f;
    r->resolves[1].code_address = r->resolves[0].code_address + 8;
    r->lifts[0].read = NULL;
    r->lifts[0].wave_size = 0;
    r->stages[0].layout = &layout;
    r->host.spirv_version = 0x00010400;
    r->host.features = UINT64_MAX;
    r->info.flags = GCNSPV_EMIT_RELAXED_FLOATS;
    capture_and_replay(s);

    assert_ok(context, gcnspv_capture(context, &r->info, "bug 17.txt"));
    assert_int_equal(SHADERDUMP("bug 17.txt", "-o", "out", "--cache", "game.cache"), 0);
    gcnspv_result *result = recompile_sample(s);
    const gcnspv_module *vertex = gcnspv_result_module(result, 0);
    char hash[24];
    assert_dumped("out/vertex.spv", vertex);
    assert_dumped("out/pixel.spv", gcnspv_result_module(result, 1));
    (void)snprintf(hash, sizeof hash, "0x%016" PRIx64,
                   gcnspv_hash(vertex->words, 4 * vertex->word_count));
    assert_file_says("out/vertex.json", hash);
    (void)snprintf(hash, sizeof hash, "0x%016" PRIx64,
                   gcnspv_hash(r->lifts[0].code, r->lifts[0].code_size));
    assert_file_says("out/vertex.json", hash);

    session player;
    open_session(&player);
    assert_ok(player.context,
              gcnspv_cache_load(player.context, player.cache, "game.cache", 0, NULL));
    assert_is_fresh(gcnspv_entry_result(gcnspv_cache_next_entry(player.cache, NULL)), s);
    close_session(&player);

    r->stages[0].resolve = r->stages[1].resolve = NULL;
    r->lifts[0].vertex_inputs = (const gcnspv_vertex_input[]){{1, 4, 2}, {5, 8, 3}};
    r->lifts[0].vertex_input_count = 2;
    r->lifts[1].flags = GCNSPV_LIFT_ASSUME_REGISTERS;
    capture_and_replay(s);
    gcnspv_result_destroy(result);
    close_sample(s);
}

static void a_shader_that_fails_is_captured_with_its_failure(void **unused)
{
    (void)unused;
    sample *s = open_sample("collatz/gfx7-aco");
    gcnspv_result *result = NULL;
    memset((void *)(s->guest.stages[0].code + 8), 0xff, 8);
    assert_ok(context, gcnspv_capture(context, &s->request.info, "case.json"));
    assert_int_equal(SHADERDUMP("."), 1);
    assert_int_equal(gcnspv_recompile(context, &s->request.info, &result),
                     GCNSPV_ERROR_INVALID_CODE);
    assert_file_says("log", gcnspv_context_error(context));

    s->request.lifts[0].stage = (gcnspv_stage)99;
    assert_int_equal(gcnspv_capture(context, &s->request.info, "other.json"),
                     GCNSPV_ERROR_ARGUMENT);
    assert_true(access("other.json", F_OK) != 0 && access("other.json.tmp", F_OK) != 0);
    close_sample(s);
}

static void a_capture_is_read_as_people_save_it(void **unused)
{
    (void)unused;
    sample *s = open_sample("collatz/gfx7-aco");
    blob text = {0}, saved = copy_blob((blob){(uint8_t *)"\xef\xbb\xbf", 3});
    assert_ok(context, gcnspv_capture_write(context, &s->request.info, append_to_blob, &text));
    for (const uint8_t *c = text.bytes; *c; c++)
        assert_true(*c == '\n' ? append_to_blob(&saved, "\r\n", 2) : append_to_blob(&saved, c, 1));
    write_blob("reports/a.JSON", saved);
    assert_int_equal(SHADERDUMP("reports", "-o", "out"), 0);
    gcnspv_result *result = recompile_sample(s);
    assert_dumped("out/compute.spv", gcnspv_result_module(result, 0));

    strchr(strstr((char *)text.bytes, "\"code\": [") + 8, '"')[3] = 'g';
    write_blob("b", text);
    assert_int_equal(SHADERDUMP("b"), 1);
    assert_file_says("log", "./b: compute.lift.code[0]: must be a string of pairs of hexadecimal");
    gcnspv_result_destroy(result);
    free(text.bytes);
    free(saved.bytes);
    close_sample(s);
}

/* The emulator meets each shader of the archive, and asks for its generic module. */
static unsigned use_containers(const session *player)
{
    blob archive = read_blob(archive_path);
    gcnspv_container container = {.struct_size = sizeof container};
    unsigned count = 0;
    for (size_t at = 0;
         gcnspv_container_find(archive.bytes, archive.size, &at, archive.size, &container);
         count++) {
        gcnspv_lift_info info = {.struct_size = sizeof info};
        bound_stages bound = {1, .stages = {{.struct_size = sizeof(gcnspv_entry_stage)}}};
        gcnspv_entry *entry = NULL;
        assert_int_equal(gcnspv_container_lift_info(&container, &info), GCNSPV_OK);
        assert_ok(player->context, gcnspv_cache_lift(player->context, player->cache, &info,
                                                     container.hash, &bound.stages[0].program));
        assert_ok(player->context, add_bound(player, &bound, &entry));
        assert_non_null(gcnspv_entry_result(entry));
    }
    free(archive.bytes);
    return count;
}

static void draws_reuse_what_shaderdump_stored(void **unused)
{
    (void)unused;
    sample *s = open_sample("textured_quad/gfx7-aco");
    session player;
    assert_int_equal(SHADERDUMP(archive_path, "--cache", "game.cache"), 0);
    assert_int_equal(SHADERDUMP(quad_path, "--cache", "game.cache"), 0);
    open_session(&player);
    assert_ok(player.context,
              gcnspv_cache_load(player.context, player.cache, "game.cache", 0, NULL));
    assert_int_equal(count_entries(player.cache), 5);
    assert_int_equal(use_containers(&player), 5);
    assert_is_fresh(gcnspv_entry_result(draw(&player, s)), s);
    assert_int_equal(player.lifts + player.emits, 0);

    write_blob("notes", (blob){(uint8_t *)"no cache", 8});
    assert_int_equal(SHADERDUMP(archive_path, "--cache", "notes"), 1);
    assert_file_says("log", "notes: this is no shader cache");
    assert_file_says("notes", "no cache");
    close_session(&player);
    close_sample(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(every_case_replays_to_the_same_modules),
        TEST_IN_FOLDER(shaderdump_replays_all_that_an_emulator_may_give),
        TEST_IN_FOLDER(a_shader_that_fails_is_captured_with_its_failure),
        TEST_IN_FOLDER(a_capture_is_read_as_people_save_it),
        TEST_IN_FOLDER(draws_reuse_what_shaderdump_stored),
    };
    if (gcnspv_context_create(NULL, &context) != GCNSPV_OK)
        return EXIT_FAILURE;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gcnspv_context_destroy(context);
    return failures;
}
