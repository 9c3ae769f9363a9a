/* vm_speed CASE GROUPS: the least CPU nanoseconds, on one thread, of each of these:
 *
 *   - the case's dispatch on the reference interpreter, on the VM, and on its portable loops;
 *   - everything from a new context to the result of the first workgroup;
 *   - about GROUPS workgroups on the VM, which repeat the dispatch along z.
 *
 * They take turns, so that a busy moment slows all alike. Each starts from the case's memory. */
#include "tools/reference/reference.h"
#include "tools/vm_engine/engine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 7, LARGE_ROUNDS = 3 };
typedef enum figure { REFERENCE, VM, PORTABLE, FIRST_RESULT, LARGE, FIGURES } figure;

typedef struct subject {
    guest_case guest;
    guest_case original;
    vm_job job;
    uint32_t large_groups;
} subject;

static case_error error;

static void require(bool holds)
{
    if (!holds) {
        fprintf(stderr, "vm_speed: %s\n", error.text);
        exit(EXIT_FAILURE);
    }
}

static int64_t cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void reset(subject *s, figure which)
{
    const uint32_t *counts = s->guest.dispatch;
    for (size_t i = 0; i < s->guest.segment_count; i++)
        memcpy(s->guest.segments[i].bytes, s->original.segments[i].bytes,
               s->guest.segments[i].size);
    memset(s->job.run.gds, 0, GCNSPV_GDS_SIZE);
    s->job.run.flags = which == PORTABLE ? GCNSPV_RUN_PORTABLE : 0;
    s->job.run.group_counts[2] =
        which == LARGE ? s->large_groups / (counts[0] * counts[1]) : counts[2];
}

static int64_t time_once(subject *s, figure which)
{
    vm_job cold = {0};
    reset(s, which);
    int64_t start = cpu_time();
    if (which == REFERENCE) {
        require(reference_run(&s->guest, NULL, &error));
    } else if (which == FIRST_RESULT) {
        require(vm_job_prepare(&cold, &s->guest, NULL, &error));
        cold.run.group_count = 1;
        require(vm_job_run(&cold, &error));
    } else {
        require(vm_job_run(&s->job, &error));
    }
    int64_t time = cpu_time() - start;
    vm_job_release(&cold);
    for (size_t i = 0; which <= PORTABLE && i < s->guest.expectation_count; i++)
        require(case_compare(&s->guest, i, &error));
    return time;
}

int main(int argc, char **argv)
{
    static subject s;
    if (argc != 3) {
        fputs("usage: vm_speed CASE GROUPS\n", stderr);
        return 2;
    }
    s.large_groups = (uint32_t)strtoul(argv[2], NULL, 10);
    require(case_load(&s.guest, argv[1], &error) && case_load(&s.original, argv[1], &error) &&
            vm_job_prepare(&s.job, &s.guest, NULL, &error));
    int64_t least[FIGURES] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (figure which = REFERENCE; which < (round < LARGE_ROUNDS ? FIGURES : LARGE); which++) {
            int64_t time = time_once(&s, which);
            least[which] = round && least[which] < time ? least[which] : time;
        }
    }
    for (figure which = REFERENCE; which < FIGURES; which++)
        printf("%" PRId64 "\n", least[which]);
    vm_job_release(&s.job);
    case_free(&s.guest);
    case_free(&s.original);
    return EXIT_SUCCESS;
}
