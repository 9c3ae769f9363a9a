#include "tools/shaderdump/parallel.h"

#include "tools/shaderdump/options.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct pool {
    job_fn job;
    void *user;
    size_t count;
    const char *activity;
    atomic_size_t next_job;
    atomic_uint next_thread;
    size_t done; /* under standard error's lock */
} pool;

unsigned core_count(void)
{
    cpu_set_t cores;
    long count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                                 : sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : count > DUMP_MAX_THREADS ? DUMP_MAX_THREADS : (unsigned)count;
}

static void count_job(pool *p)
{
    flockfile(stderr);
    size_t before = 100 * p->done / p->count, percent = 100 * ++p->done / p->count;
    if (percent != before || p->done == 1)
        fprintf(stderr, "\r%s: %zu%%", p->activity, percent);
    funlockfile(stderr);
}

static void *work(void *argument)
{
    pool *p = argument;
    unsigned thread = p->next_thread++;
    for (size_t job; (job = p->next_job++) < p->count;) {
        p->job(p->user, thread, job);
        if (p->activity)
            count_job(p);
    }
    return NULL;
}

void run_jobs(unsigned threads, size_t job_count, job_fn job, void *user, const char *activity)
{
    if (!job_count)
        return;
    pool p = {.job = job, .user = user, .count = job_count};
    p.activity = isatty(STDERR_FILENO) ? activity : NULL;
    pthread_t others[DUMP_MAX_THREADS];
    unsigned started = 0;
    while (started + 1 < threads && started + 1 < job_count &&
           pthread_create(&others[started], NULL, work, &p) == 0)
        started++;
    work(&p);
    while (started)
        pthread_join(others[--started], NULL);
    if (p.done)
        fputs("\r\033[K", stderr);
}
