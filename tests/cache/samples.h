/* Cases as an emulator would draw them through a cache, and what the tests compare. */
#ifndef GCNSPV_TESTS_CACHE_SAMPLES_H
#define GCNSPV_TESTS_CACHE_SAMPLES_H

#include "tools/common/request.h"

#include <gcnspv/cache.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define CASES GCNSPV_SOURCE_DIR "/tests/cases/"
#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct sample {
    char name[128];
    guest_case guest;
    case_request request;
} sample;

/* A name with a slash is a path from tests/cases, and any other one from the working folder. */
sample *open_sample(const char *name);
/* Undoes changes to the request. */
void describe_sample(sample *s);
void close_sample(sample *s);
void for_each_sample(void (*visit)(sample *));

/* A failure prints the context's error. */
#define assert_ok(context, call)                           \
    do {                                                   \
        if ((call) != GCNSPV_OK)                           \
            fail_msg("%s", gcnspv_context_error(context)); \
    } while (0)

/* An emulator's thread, with a cache and the default target. */
typedef struct session {
    gcnspv_context *context;
    gcnspv_cache *cache;
    const gcnspv_target *target;
    unsigned lifts; /* that the context has done */
    unsigned emits;
} session;

/* It may not move. */
void open_session(session *s);
void close_session(session *s);

/* A sample's programs from a cache, and their resolved states. */
typedef struct bound_stages {
    uint32_t count;
    gcnspv_state *states[CASE_MAX_STAGES];
    gcnspv_entry_stage stages[CASE_MAX_STAGES];
} bound_stages;

/* These assert nothing, so that any thread may call them. Unbind after a failure too. */
gcnspv_status bind_stages(const session *s, const sample *drawn, bound_stages *out);
void unbind_stages(bound_stages *bound);
gcnspv_entry *find_bound(const session *s, const bound_stages *bound);
gcnspv_status add_bound(const session *s, const bound_stages *bound, gcnspv_entry **entry);
gcnspv_status try_to_draw(const session *s, const sample *drawn, gcnspv_entry **entry);

/* Also places each buffer, and gives each image a colour format and each table another model. */
void bind_and_tell(const session *s, const sample *drawn, bound_stages *bound);

/* Finds the sample's entry, or adds and compiles it. */
gcnspv_entry *draw(const session *s, const sample *drawn);
/* Adds no entry. */
gcnspv_entry *look_up(const session *s, const sample *drawn);
unsigned count_entries(const gcnspv_cache *cache);

/* With no cache, and a context of its own. */
gcnspv_result *recompile_sample(const sample *drawn);

/* The words and all of the reflection. */
bool results_are_equal(const gcnspv_result *a, const gcnspv_result *b);
void assert_is_fresh(const gcnspv_result *result, const sample *drawn);

/* A cmocka fixture: the test runs in a new, empty folder. */
int enter_folder(void **state);
int remove_folder(void **state);
#define TEST_IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, remove_folder)

/* ---- Stored bytes, by the formats of docs/cache.md ---- */

typedef struct blob {
    uint8_t *bytes;
    size_t size;
} blob;

/* A gcnspv_write_fn. */
bool append_to_blob(void *user, const void *bytes, size_t size);
blob copy_blob(blob b);
bool blobs_are_equal(blob a, blob b);
blob read_blob(const char *path);
void write_blob(const char *path, blob b);
blob write_cache(const session *s);
gcnspv_load_report read_cache(const session *s, blob b, uint32_t flags);

enum { HEADER_SIZE = 24, KIND_OFFSET = 6, FORMAT_OFFSET = 7 };
enum {
    KIND_SOURCE = 1,
    KIND_ENTRY,
    KIND_ATTACHMENT,
    KIND_FIRST_DERIVED = 128,
    KIND_MODULES,
    KIND_LIFTED
};

size_t record_size(const uint8_t *record);
/* Makes a changed record's checksums right. */
void seal_record(uint8_t *record);
/* As another version of the recompiler would have written it. */
void change_build(blob b);

#endif
