/* A case.json, after a line that names the folder under tests/ that has its files. */
#include "tests/fuzz/fuzz.h"

#include <gcnspv/capture.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/common/request.h"

enum { PATH_SIZE = 4096 };

static void use_case(const guest_case *guest)
{
    enum { WORTH_COMPARING = 4096 };
    case_request request;
    case_error error;
    case_request_init(&request, guest);
    for (size_t i = 0; i < guest->expectation_count; i++)
        if (guest->expectations[i].size <= WORTH_COMPARING)
            case_compare(guest, i, &error);
}

static bool run(const uint8_t *bytes, size_t size)
{
    static guest_case guest;
    char folder[PATH_SIZE], *text = copy_of(bytes, size, 1);
    size_t name = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_-./");
    case_error error = {""};
    (void)snprintf(folder, sizeof folder, CASES "%.*s", (int)(name % 256), text);
    /* The files that it names stay under tests/. */
    const char *up = strstr(text, "..");
    bool is_fit = name && name < size && (!up || up > text + name) && !strstr(text, "/..");
    bool loaded =
        is_fit && case_parse(&guest, folder, "case.json", text + name + 1, size - name - 1, &error);
    if (loaded) {
        use_case(&guest);
        case_free(&guest);
    } else if (is_fit) {
        REQUIRE(strstr(error.text, "case.json: "));
        for (const char *c = error.text; *c; c++)
            REQUIRE((uint8_t)*c >= ' ' && *c != 0x7f);
    }
    free(text);
    return loaded;
}

static void give_case(guest_case *guest, const char *name, seed_fn take)
{
    static char seed[FUZZ_MAX_SIZE];
    char file[PATH_SIZE];
    case_error error;
    size_t size = 0;
    (void)guest;
    (void)snprintf(file, sizeof file, "%s/case.json", name);
    char *text = (char *)case_read_file(CASES, file, &size, &error);
    REQUIRE(text);
    (void)snprintf(seed, sizeof seed, "%s\n%s", name, text);
    take(seed, strlen(seed));
    free(text);
}

static void give_capture(guest_case *guest, const char *name, seed_fn take)
{
    static blob text;
    case_request request;
    gcnspv_context *context = NULL;
    (void)name;
    case_request_init(&request, guest);
    text.size = 0;
    append_to_blob(&text, "cases\n", 6);
    REQUIRE(gcnspv_context_create(NULL, &context) == GCNSPV_OK);
    REQUIRE(gcnspv_capture_write(context, &request.info, append_to_blob, &text) == GCNSPV_OK);
    gcnspv_context_destroy(context);
    take(text.bytes, text.size);
}

static void give_seeds(seed_fn take)
{
    give_files(GCNSPV_SOURCE_DIR "/tests/fuzz/seeds/case/*", take);
    for_each_case(1600, give_case, take);
    for_each_case(400, give_capture, take);
}

const fuzz_target case_json_target = {"case", give_seeds, mutate_text, run};
