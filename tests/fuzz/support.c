#include "tests/fuzz/fuzz.h"

#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A case.json may ask for 4 GiB of zeros. Like malloc, ASan must then say no. */
const char *__asan_default_options(void) /* NOLINT */
{
    return "allocator_may_return_null=1:max_allocation_size_mb=512:quarantine_size_mb=32:"
           "malloc_context_size=2";
}

const fuzz_target *find_target(const char *name)
{
    static const fuzz_target *const targets[] = {
        &code_target, &containers_target, &stored_target, &specializer_target,
        &ir_target,   &case_json_target,  &hex_target,    NULL};
    for (uint32_t i = 0; targets[i]; i++)
        if (strcmp(targets[i]->name, name) == 0)
            return targets[i];
    fputs("the targets are", stderr);
    for (uint32_t i = 0; targets[i]; i++)
        fprintf(stderr, " %s", targets[i]->name);
    fputs("\n", stderr);
    _Exit(2);
}

_Noreturn void finding(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("finding: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    abort();
}

bool is_verbose(void)
{
    return getenv("GCNSPV_FUZZ_VERBOSE") != NULL;
}

void *copy_of(const void *bytes, size_t size, size_t zeros)
{
    void *copy = calloc(size + zeros ? size + zeros : 1, 1);
    REQUIRE(copy);
    return size ? memcpy(copy, bytes, size) : copy;
}

bool append_to_blob(void *user, const void *bytes, size_t size)
{
    blob *b = user;
    b->size = replace_bytes(b->bytes, b->size, b->size, 0, bytes, size);
    return true;
}

void give_files(const char *pattern, seed_fn take)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        case_error error;
        size_t size = 0;
        uint8_t *bytes = case_read_file(*path == '/' ? "/" : ".", path, &size, &error);
        if (!bytes)
            finding("%s", error.text);
        if (is_verbose())
            fprintf(stderr, "%s\n", path);
        take(bytes, size);
        free(bytes);
    }
    globfree(&found);
}

void for_each_case(size_t code_size, void (*visit)(guest_case *, const char *name, seed_fn),
                   seed_fn take)
{
    static guest_case guest;
    glob_t found;
    REQUIRE(glob(CASES "{,geometry/}cases/*/*/case.json", GLOB_BRACE, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        case_error error;
        *strrchr(found.gl_pathv[i], '/') = '\0';
        if (!case_load(&guest, found.gl_pathv[i], &error))
            finding("%s", error.text);
        size_t size = 0;
        for (uint32_t s = 0; s < guest.stage_count; s++)
            size += guest.stages[s].code_size;
        if (size <= code_size * (found.gl_pathv[i][strlen(CASES)] == 'g' ? 3 : 1))
            visit(&guest, found.gl_pathv[i] + strlen(CASES), take);
        case_free(&guest);
    }
    globfree(&found);
}
