/* Measures gcnspv_recompile from inside the process.
 *
 *   recompile time CASE        the median nanoseconds on a warm context
 *   recompile memory CASE      the peak bytes of a new context and one compile, then how many
 *                              allocations of a second compile are no part of its result
 *   recompile threads CASE...  cases per second on one thread, and on two */
#include "tools/common/request.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WARM_UPS = 10, SAMPLES = 101, ROUNDS = 9, SECOND = 1000000000, ROUND_TIME = SECOND / 4 };

typedef struct loaded_case {
    guest_case guest;
    case_request request;
} loaded_case;

typedef struct workload {
    loaded_case *cases;
    size_t count;
} workload;

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "recompile: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * SECOND + time.tv_nsec;
}

static gcnspv_context *new_context(const gcnspv_context_info *info)
{
    gcnspv_context *context = NULL;
    require(gcnspv_context_create(info, &context) == GCNSPV_OK, "out of memory");
    return context;
}

static gcnspv_result *recompile(gcnspv_context *context, const loaded_case *loaded)
{
    gcnspv_result *result = NULL;
    gcnspv_status status = gcnspv_recompile(context, &loaded->request.info, &result);
    require(status == GCNSPV_OK, gcnspv_context_error(context));
    return result;
}

static int compare_times(const void *a, const void *b)
{
    int64_t difference = *(const int64_t *)a - *(const int64_t *)b;
    return (difference > 0) - (difference < 0);
}

static void print_time(const workload *work)
{
    gcnspv_context *context = new_context(NULL);
    int64_t times[WARM_UPS + SAMPLES];
    for (int i = 0; i < WARM_UPS + SAMPLES; i++) {
        int64_t start = now();
        gcnspv_result *result = recompile(context, work->cases);
        times[i] = now() - start;
        gcnspv_result_destroy(result);
    }
    qsort(times + WARM_UPS, SAMPLES, sizeof *times, compare_times);
    printf("%" PRId64 "\n", times[WARM_UPS + SAMPLES / 2]);
    gcnspv_context_destroy(context);
}

typedef struct heap {
    size_t bytes, peak, allocations, releases;
} heap;

typedef union block_header {
    size_t size;
    max_align_t alignment;
} block_header;

static void *allocate(void *user, size_t size)
{
    heap *counts = user;
    block_header *block = malloc(sizeof *block + size);
    if (!block)
        return NULL;
    block->size = size;
    counts->allocations++;
    counts->bytes += size;
    if (counts->bytes > counts->peak)
        counts->peak = counts->bytes;
    return block + 1;
}

static void release(void *user, void *memory)
{
    if (!memory)
        return;
    heap *counts = user;
    block_header *block = (block_header *)memory - 1;
    counts->releases++;
    counts->bytes -= block->size;
    free(block);
}

static void print_memory(const workload *work)
{
    heap counts = {0};
    gcnspv_context *context = new_context(&(gcnspv_context_info){
        .struct_size = sizeof(gcnspv_context_info),
        .allocate = allocate,
        .release = release,
        .allocator_user = &counts,
    });
    gcnspv_result_destroy(recompile(context, work->cases));
    size_t peak = counts.peak;

    counts.allocations = 0;
    gcnspv_result *result = recompile(context, work->cases);
    counts.releases = 0;
    gcnspv_result_destroy(result);
    printf("%zu %zu\n", peak, counts.allocations - counts.releases);
    gcnspv_context_destroy(context);
}

typedef struct worker {
    pthread_t thread;
    const workload *work;
    int64_t rate;
} worker;

static void *work_for_a_round(void *argument)
{
    worker *self = argument;
    gcnspv_context *context = new_context(NULL);
    int64_t start = now(), done = 0;
    do {
        for (size_t i = 0; i < self->work->count; i++, done++)
            gcnspv_result_destroy(recompile(context, &self->work->cases[i]));
    } while (now() - start < ROUND_TIME);
    self->rate = done * SECOND / (now() - start);
    gcnspv_context_destroy(context);
    return NULL;
}

/* The best of several rounds, taken in turns so that a busy moment slows both alike. */
static void print_rates(const workload *work)
{
    int64_t best[2] = {0, 0};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        worker workers[2] = {{.work = work}, {.work = work}};
        int last = round % 2;
        for (int i = 0; i <= last; i++)
            require(pthread_create(&workers[i].thread, NULL, work_for_a_round, &workers[i]) == 0,
                    "no thread could be started");
        for (int i = 0; i <= last; i++)
            pthread_join(workers[i].thread, NULL);
        if (workers[0].rate + workers[1].rate > best[last])
            best[last] = workers[0].rate + workers[1].rate;
    }
    printf("%" PRId64 " %" PRId64 "\n", best[0], best[1]);
}

int main(int argc, char **argv)
{
    void (*measure)(const workload *) = NULL;
    if (argc == 3 && strcmp(argv[1], "time") == 0)
        measure = print_time;
    else if (argc == 3 && strcmp(argv[1], "memory") == 0)
        measure = print_memory;
    else if (argc >= 3 && strcmp(argv[1], "threads") == 0)
        measure = print_rates;
    if (!measure) {
        fputs("usage: recompile time CASE | memory CASE | threads CASE...\n", stderr);
        return 2;
    }

    workload work = {calloc((size_t)argc, sizeof *work.cases), (size_t)argc - 2};
    require(work.cases, "out of memory");
    for (size_t i = 0; i < work.count; i++) {
        case_error error;
        require(case_load(&work.cases[i].guest, argv[i + 2], &error), error.text);
        case_request_init(&work.cases[i].request, &work.cases[i].guest);
    }
    measure(&work);
    for (size_t i = 0; i < work.count; i++)
        case_free(&work.cases[i].guest);
    free(work.cases);
    return EXIT_SUCCESS;
}
