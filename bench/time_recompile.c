/* Prints the median time of a case's gcnspv_recompile on a warm context, in nanoseconds. */
#include "tools/shaderdump/request.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define WARM_UPS 10
#define SAMPLES 101

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static int compare_times(const void *a, const void *b)
{
    int64_t difference = *(const int64_t *)a - *(const int64_t *)b;
    return (difference > 0) - (difference < 0);
}

static bool print_median(gcnspv_context *context, const guest_case *guest, case_error *error)
{
    case_request request;
    case_request_init(&request, guest);
    int64_t times[WARM_UPS + SAMPLES];
    for (int i = 0; i < WARM_UPS + SAMPLES; i++) {
        gcnspv_result *result;
        int64_t start = now();
        gcnspv_status status = gcnspv_recompile(context, &request.info, &result);
        times[i] = now() - start;
        if (status != GCNSPV_OK)
            return case_fail(error, "%s", gcnspv_context_error(context));
        gcnspv_result_destroy(result);
    }
    qsort(times + WARM_UPS, SAMPLES, sizeof *times, compare_times);
    printf("%" PRId64 "\n", times[WARM_UPS + SAMPLES / 2]);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: time_recompile CASE_DIR\n", stderr);
        return 2;
    }
    guest_case guest = {0};
    gcnspv_context *context = NULL;
    case_error error = {"out of memory"};
    bool timed = gcnspv_context_create(NULL, &context) == GCNSPV_OK &&
                 case_load(&guest, argv[1], &error) && print_median(context, &guest, &error);
    if (!timed)
        fprintf(stderr, "time_recompile: %s\n", error.text);
    case_free(&guest);
    gcnspv_context_destroy(context);
    return timed ? EXIT_SUCCESS : EXIT_FAILURE;
}
