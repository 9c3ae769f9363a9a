/* A cache's file, under all that may happen to it. */
#include "tests/cache/samples.h"

#include <errno.h>
#include <gcnspv/capture.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/resource.h>
#include <sys/wait.h>
#endif

#define FILE_NAME "game.cache"
#define TEMPORARY FILE_NAME ".tmp"

enum { SAMPLES = 3, OLD_SAMPLES = 2 };

static sample *samples[SAMPLES];
static gcnspv_result *fresh[SAMPLES];

static int open_samples(void **unused)
{
    static const char *const names[] = {"collatz/gfx7-aco", "asm_user_data/gfx10.3",
                                        "asm_fetch_shader/gfx7"};
    (void)unused;
    for (int i = 0; i < SAMPLES; i++) {
        samples[i] = open_sample(names[i]);
        fresh[i] = recompile_sample(samples[i]);
    }
    return 0;
}

static int close_samples(void **unused)
{
    (void)unused;
    for (int i = 0; i < SAMPLES; i++) {
        close_sample(samples[i]);
        gcnspv_result_destroy(fresh[i]);
    }
    return 0;
}

static void play(session *s, int from, int to)
{
    open_session(s);
    for (int i = from; i < to; i++) {
        gcnspv_attachment *attachment = NULL;
        assert_int_equal(gcnspv_entry_attach(draw(s, samples[i]), &i, sizeof i, &attachment),
                         GCNSPV_OK);
    }
}

static void play_and_save(int from, int to)
{
    session s;
    play(&s, from, to);
    assert_ok(s.context, gcnspv_cache_save(s.context, s.cache, FILE_NAME));
    close_session(&s);
}

static blob play_and_write(int from, int to)
{
    session s;
    play(&s, from, to);
    blob b = write_cache(&s);
    close_session(&s);
    return b;
}

/* How many entries and attachments there are. Each must be right. */
static unsigned count_survivors(const session *s)
{
    unsigned entries = 0, attachments = 0, listed = count_entries(s->cache);
    for (int i = 0; i < SAMPLES && entries < listed; i++) {
        const gcnspv_entry *entry = look_up(s, samples[i]);
        const gcnspv_attachment *attachment = gcnspv_entry_next_attachment(entry, NULL);
        assert_true(!entry || results_are_equal(gcnspv_entry_result(entry), fresh[i]));
        if (attachment)
            assert_memory_equal(gcnspv_attachment_bytes(attachment, NULL), &i, sizeof i);
        entries += entry != NULL;
        attachments += attachment != NULL;
    }
    assert_int_equal(entries, listed);
    return entries + attachments;
}

static unsigned survivors_in(blob b, bool is_damaged)
{
    session s;
    open_session(&s);
    assert_int_equal(read_cache(&s, b, 0).is_damaged, is_damaged);
    unsigned count = count_survivors(&s);
    close_session(&s);
    return count;
}

static unsigned survivors_in_file(void)
{
    session s;
    gcnspv_load_report report = {.struct_size = sizeof report};
    open_session(&s);
    assert_ok(s.context, gcnspv_cache_load(s.context, s.cache, FILE_NAME, 0, &report));
    assert_int_equal(report.is_damaged + report.lifted_again + report.compiled_again, 0);
    unsigned count = count_survivors(&s);
    close_session(&s);
    return count;
}

/* ---- Damage ---- */

/* Every byte of a header, and some of the rest. */
static size_t next_place(blob b, size_t at)
{
    size_t start = 0;
    while (start + record_size(b.bytes + start) <= at)
        start += record_size(b.bytes + start);
    size_t end = start + record_size(b.bytes + start);
    return at - start < HEADER_SIZE ? at + 1 : at + 61 < end ? at + 61 : end;
}

static void a_flipped_byte_loses_nothing(void **unused)
{
    (void)unused;
    blob whole = play_and_write(0, SAMPLES), b = copy_blob(whole);
    for (size_t at = 0; at < b.size; at = next_place(whole, at)) {
        b.bytes[at] ^= (uint8_t)(1u << at % 8);
        assert_int_equal(survivors_in(b, true), 2 * SAMPLES);
        b.bytes[at] = whole.bytes[at];
    }
    free(whole.bytes);
    free(b.bytes);
}

/* Those of the file's first half, which come after all sources. */
static unsigned whole_records_before(blob b, size_t end)
{
    unsigned count = 0;
    for (size_t at = 0; at + record_size(b.bytes + at) <= end; at += record_size(b.bytes + at))
        count +=
            b.bytes[at + KIND_OFFSET] == KIND_ENTRY || b.bytes[at + KIND_OFFSET] == KIND_ATTACHMENT;
    return count < 2 * SAMPLES ? count : 2 * SAMPLES;
}

static void a_cut_loses_only_what_is_cut_off(void **unused)
{
    (void)unused;
    blob whole = play_and_write(0, SAMPLES);
    for (size_t at = 0; at < whole.size; at = next_place(whole, at)) {
        blob cut = copy_blob((blob){whole.bytes, at});
        assert_int_equal(survivors_in(cut, at != 0), whole_records_before(whole, at));
        if (at % 3 == 0 && at + 13 < whole.size) {
            assert_true(append_to_blob(&cut, whole.bytes + at + 13, whole.size - at - 13));
            assert_int_equal(survivors_in(cut, true), 2 * SAMPLES);
        }
        free(cut.bytes);
    }
    free(whole.bytes);
}

static void damage_to_both_copies_loses_only_their_entry(void **unused)
{
    (void)unused;
    blob b = play_and_write(0, SAMPLES), source = copy_blob((blob){b.bytes, record_size(b.bytes)});
    for (size_t at = 0; at + source.size <= b.size; at++)
        if (!memcmp(b.bytes + at, source.bytes, source.size))
            b.bytes[at + source.size / 2] ^= 1;
    assert_int_equal(survivors_in(b, true), 2 * (SAMPLES - 1));
    write_blob(FILE_NAME, b);
    play_and_save(0, 1);
    assert_int_equal(survivors_in_file(), 2 * SAMPLES);
    free(source.bytes);
    free(b.bytes);
}

/* ---- Saving ---- */

static void assert_file_is(blob expected)
{
    blob now = read_blob(FILE_NAME);
    assert_true(blobs_are_equal(now, expected));
    free(now.bytes);
}

#ifndef _WIN32 /* these need fork, signals and links */
typedef enum mishap { NO_MISHAP, KILLED_IN_SYNC, FULL_IN_SYNC } mishap;

static mishap next_mishap;

/* Takes the place of libc's: a file system that allocates late says only here that it is full. */
__attribute__((visibility("default"))) int fsync(int fd)
{
    (void)fd;
    if (next_mishap == KILLED_IN_SYNC)
        (void)raise(SIGKILL);
    errno = ENOSPC;
    return next_mishap == FULL_IN_SYNC ? -1 : 0;
}

static void kill_self(int number)
{
    (void)number;
    (void)raise(SIGKILL);
}

/* The child's files can't grow past `room`, and a write that tries it gets a signal. Its exit code
 * is the save's status. */
static pid_t save_in_child(const session *s, rlim_t room, void (*on_full)(int), mishap planned)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child)
        return child;
    next_mishap = planned;
    (void)signal(SIGXFSZ, on_full);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, room});
    _exit((int)gcnspv_cache_save(s->context, s->cache, FILE_NAME));
}

/* Its exit code, or the negative of its signal. */
static int end_of(pid_t child)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static void fail_to_save(void (*on_full)(int), mishap in_sync, int ending)
{
    session s;
    play_and_save(0, OLD_SAMPLES);
    play(&s, OLD_SAMPLES, SAMPLES);
    blob before = read_blob(FILE_NAME), after = play_and_write(0, SAMPLES);
    for (rlim_t step = 0; step <= 16; step++) {
        pid_t child = save_in_child(&s, after.size * step / 16, on_full, in_sync);
        assert_int_equal(end_of(child), ending);
        assert_file_is(before);
        assert_int_equal(access(TEMPORARY, F_OK) == 0, ending < 0);
    }
    assert_int_equal(end_of(save_in_child(&s, after.size, on_full, NO_MISHAP)), GCNSPV_OK);
    assert_int_equal(survivors_in_file(), 2 * SAMPLES);
    assert_int_not_equal(access(TEMPORARY, F_OK), 0);
    free(before.bytes);
    free(after.bytes);
    close_session(&s);
}

static void a_process_that_is_killed_as_it_writes_leaves_the_file(void **unused)
{
    (void)unused;
    fail_to_save(kill_self, KILLED_IN_SYNC, -SIGKILL);
}

static void a_full_disk_leaves_the_file(void **unused)
{
    (void)unused;
    fail_to_save(SIG_IGN, FULL_IN_SYNC, GCNSPV_ERROR_FILE);
}

static void a_kill_at_any_moment_leaves_one_whole_file(void **unused)
{
    (void)unused;
    session s;
    blob before = play_and_write(0, OLD_SAMPLES);
    play(&s, OLD_SAMPLES, SAMPLES);
    for (useconds_t delay = 0; delay < 3000; delay += 50) {
        write_blob(FILE_NAME, before);
        pid_t child = save_in_child(&s, RLIM_INFINITY, SIG_IGN, NO_MISHAP);
        usleep(delay);
        kill(child, SIGKILL);
        int ending = end_of(child);
        unsigned count = survivors_in_file();
        assert_true(count == 2 * SAMPLES || (count == 2 * OLD_SAMPLES && ending == -SIGKILL));
    }
    free(before.bytes);
    close_session(&s);
}

static void processes_that_save_at_once_keep_each_others_entries(void **unused)
{
    (void)unused;
    session sessions[SAMPLES];
    pid_t children[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        play(&sessions[i], i, i + 1);
    for (int round = 0; round < 8; round++) {
        (void)remove(FILE_NAME);
        for (int i = 0; i < SAMPLES; i++)
            children[i] = save_in_child(&sessions[i], RLIM_INFINITY, SIG_IGN, NO_MISHAP);
        for (int i = 0; i < SAMPLES; i++)
            assert_int_equal(end_of(children[i]), GCNSPV_OK);
        assert_int_equal(survivors_in_file(), 2 * SAMPLES);
    }
    for (int i = 0; i < SAMPLES; i++)
        close_session(&sessions[i]);
}

static void other_files_are_left_alone(void **unused)
{
    (void)unused;
    session s;
    blob text = {(uint8_t *)"a saved game", 12};
    struct stat status;
    play(&s, 0, 1);
    assert_int_equal(survivors_in_file(), 0);
    write_blob("notes", text);
    assert_int_equal(symlink("notes", FILE_NAME), 0);
    assert_int_equal(gcnspv_cache_load(s.context, s.cache, FILE_NAME, 0, NULL),
                     GCNSPV_ERROR_DAMAGED);
    assert_int_equal(gcnspv_cache_save(s.context, s.cache, FILE_NAME), GCNSPV_ERROR_DAMAGED);
    assert_file_is(text);
    assert_int_equal(gcnspv_cache_save(s.context, s.cache, "."), GCNSPV_ERROR_FILE);
    assert_int_equal(gcnspv_cache_save(s.context, s.cache, "no/folder"), GCNSPV_ERROR_FILE);
    assert_string_equal(gcnspv_context_error(s.context),
                        "can't create no/folder.tmp: No such file or directory");

    write_blob("notes", (blob){(uint8_t[64]){0}, 64});
    assert_ok(s.context, gcnspv_cache_save(s.context, s.cache, FILE_NAME));
    assert_true(lstat(FILE_NAME, &status) == 0 && S_ISLNK(status.st_mode));
    assert_int_equal(survivors_in_file(), 2);
    close_session(&s);
}
#endif

static void what_a_later_version_stored_is_saved_again(void **unused)
{
    (void)unused;
    session s;
    blob b = play_and_write(0, 1);
    for (uint8_t *record = b.bytes; record < b.bytes + b.size; record += record_size(record)) {
        record[FORMAT_OFFSET] = record[KIND_OFFSET] == KIND_ENTRY ? 2 : 1;
        seal_record(record);
    }
    open_session(&s);
    gcnspv_load_report report = read_cache(&s, b, 0);
    assert_true(report.set_aside == 1 && !report.entries && !report.is_damaged);
    close_session(&s);
    write_blob(FILE_NAME, b);
    play_and_save(1, SAMPLES);
    free(b.bytes);

    b = read_blob(FILE_NAME);
    for (uint8_t *record = b.bytes; record < b.bytes + b.size; record += record_size(record)) {
        record[FORMAT_OFFSET] = 1;
        seal_record(record);
    }
    assert_int_equal(survivors_in(b, false), 2 * SAMPLES);
    free(b.bytes);
}

/* ---- Memory that runs out ---- */

typedef struct heap {
    long until_failure;
    long live;
} heap;

static void *allocate(void *user, size_t size)
{
    heap *h = user;
    if (h->until_failure-- == 0)
        return NULL;
    h->live++;
    return malloc(size);
}

static void release(void *user, void *memory)
{
    ((heap *)user)->live -= memory != NULL;
    free(memory);
}

static gcnspv_status use_everything(session *s)
{
    const gcnspv_target_info target = {.struct_size = sizeof target};
    const gcnspv_module *module = gcnspv_result_module(fresh[0], 0);
    const gcnspv_replacement patch = {sizeof patch, 0,
                                      gcnspv_hash(module->words, 4 * module->word_count),
                                      module->words, module->word_count};
    gcnspv_entry *entry = NULL;
    gcnspv_status status = s->cache ? GCNSPV_OK : gcnspv_cache_create(s->context, &s->cache);
    status = status ? status : gcnspv_cache_target(s->context, s->cache, &target, &s->target);
    status = status ? status : gcnspv_cache_replace(s->context, s->cache, &patch);
    status = status ? status : gcnspv_cache_load(s->context, s->cache, FILE_NAME, 0, NULL);
    status = status ? status : try_to_draw(s, samples[OLD_SAMPLES], &entry);
    status =
        status ? status : gcnspv_capture(s->context, &samples[OLD_SAMPLES]->request.info, "bug");
    return status ? status : gcnspv_cache_save(s->context, s->cache, FILE_NAME);
}

static void each_allocation_may_fail(void **unused)
{
    (void)unused;
    blob before = play_and_write(0, OLD_SAMPLES);
    long failures = 0;
    for (bool has_failed = true; has_failed; failures++) {
        heap h = {-1, 0};
        const gcnspv_context_info info = {sizeof info, .allocate = allocate, .release = release,
                                          .allocator_user = &h};
        session s = {0};
        write_blob(FILE_NAME, before);
        assert_int_equal(gcnspv_context_create(&info, &s.context), GCNSPV_OK);
        h.until_failure = failures;
        gcnspv_status status = use_everything(&s);
        has_failed = h.until_failure < 0;
        assert_int_equal(status, has_failed ? GCNSPV_ERROR_OUT_OF_MEMORY : GCNSPV_OK);
        if (has_failed) {
            assert_file_is(before);
            assert_ok(s.context, use_everything(&s));
        }
        assert_int_equal(survivors_in_file(), 2 * SAMPLES - 1);
        close_session(&s);
        assert_int_equal(h.live, 0);
    }
    assert_true(failures > 30);
    free(before.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flipped_byte_loses_nothing),
        cmocka_unit_test(a_cut_loses_only_what_is_cut_off),
        TEST_IN_FOLDER(damage_to_both_copies_loses_only_their_entry),
#ifndef _WIN32
        TEST_IN_FOLDER(a_process_that_is_killed_as_it_writes_leaves_the_file),
        TEST_IN_FOLDER(a_full_disk_leaves_the_file),
        TEST_IN_FOLDER(a_kill_at_any_moment_leaves_one_whole_file),
        TEST_IN_FOLDER(processes_that_save_at_once_keep_each_others_entries),
        TEST_IN_FOLDER(other_files_are_left_alone),
#endif
        TEST_IN_FOLDER(what_a_later_version_stored_is_saved_again),
        TEST_IN_FOLDER(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, open_samples, close_samples);
}
