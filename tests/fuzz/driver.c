/* Runs a fuzz target without libFuzzer, so with any compiler.
 *
 *   fuzz TARGET RUNS [SEED]    the kept findings, then so many changed inputs
 *   fuzz TARGET FILE           one input
 *
 * It has no coverage to go by, so it goes on from each input that was accepted. An input that
 * crashes is left in TARGET.crash. */
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POOL_SIZE = 1024, WALK_LENGTH = 100, PATH_SIZE = 4096 };

typedef struct input {
    uint8_t *bytes;
    size_t size;
} input;

static const fuzz_target *target;
static input seeds[POOL_SIZE];
static uint32_t seed_count, file_count;

static void keep_seed(const void *bytes, size_t size)
{
    if (seed_count < POOL_SIZE && size <= FUZZ_MAX_SIZE)
        seeds[seed_count++] = (input){copy_of(bytes, size, 0), size};
}

static bool run_copy(const void *bytes, size_t size)
{
    uint8_t *copy = copy_of(bytes, size, 0);
    bool accepted = target->run(copy, size);
    free(copy);
    return accepted;
}

static void run_file(const void *bytes, size_t size)
{
    file_count++;
    run_copy(bytes, size);
}

/* Returns how many inputs were accepted. */
static unsigned long walk(unsigned long runs, int crash_file)
{
    static uint8_t good[FUZZ_MAX_SIZE], tried[FUZZ_MAX_SIZE];
    unsigned long accepted = 0;
    size_t good_size = 0;
    for (unsigned long i = 0; i < runs; i++) {
        if (i % WALK_LENGTH == 0) {
            const input *seed = &seeds[random_below(seed_count)];
            good_size = replace_bytes(good, 0, 0, 0, seed->bytes, seed->size);
        }
        size_t size = target->mutate(memcpy(tried, good, good_size), good_size);
        while (one_in(2))
            size = target->mutate(tried, size);
        REQUIRE(pwrite(crash_file, tried, size, 0) >= 0 && ftruncate(crash_file, (off_t)size) == 0);
        if (run_copy(tried, size)) {
            accepted++;
            good_size = replace_bytes(good, 0, 0, 0, tried, size);
        }
    }
    return accepted;
}

int main(int argc, char **argv)
{
    char path[PATH_SIZE], *end = NULL;
    target = find_target(argc > 2 ? argv[1] : "");
    unsigned long runs = strtoul(argv[2], &end, 10);
    if (*end) {
        give_files(argv[2], run_file);
        return !file_count;
    }
    (void)snprintf(path, sizeof path, GCNSPV_SOURCE_DIR "/tests/fuzz/found/%s/*", target->name);
    give_files(path, run_file);
    target->give_seeds(keep_seed);
    REQUIRE(seed_count);
    seed_random(argc > 3 ? strtoul(argv[3], NULL, 10) : 0);
    (void)snprintf(path, sizeof path, "%s.crash", target->name);
    int crash_file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    unsigned long accepted = walk(runs, crash_file);
    close(crash_file);
    unlink(path);
    printf("%u kept findings, %u seeds, %lu of %lu inputs accepted\n", file_count, seed_count,
           accepted, runs);
    /* Inputs that stop at the first check would test nothing. */
    return accepted < runs / 20;
}
