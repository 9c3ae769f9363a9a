/* libFuzzer's entry points.
 *
 *   libfuzzer --target=NAME [--seeds=DIR] [libFuzzer's arguments]
 *
 * --seeds writes the target's seeds into that folder first. libFuzzer passes over both options. */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <string.h>

static const fuzz_target *target;
static const char *seed_folder;

static void write_seed(const void *bytes, size_t size)
{
    static unsigned count;
    char name[32];
    case_error error;
    (void)snprintf(name, sizeof name, "seed-%u", count++);
    if (!case_write_file(seed_folder, name, bytes, size, &error))
        finding("%s", error.text);
}

static const char *option(char **arguments, const char *prefix)
{
    for (; *arguments; arguments++)
        if (strncmp(*arguments, prefix, strlen(prefix)) == 0)
            return *arguments + strlen(prefix);
    return "";
}

/* NOLINTBEGIN: libFuzzer chooses these names and types. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    target = find_target(option(*arguments, "--target="));
    seed_folder = option(*arguments, "--seeds=");
    if (*seed_folder)
        target->give_seeds(write_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->run(bytes, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    static uint8_t changed[FUZZ_MAX_SIZE];
    seed_random(seed);
    if (size > sizeof changed || one_in(16))
        return LLVMFuzzerMutate(bytes, size, room);
    size = target->mutate(memcpy(changed, bytes, size), size);
    while (one_in(2))
        size = target->mutate(changed, size);
    size = size < room ? size : room;
    memcpy(bytes, changed, size);
    return size ? size : 1;
}
/* NOLINTEND */
