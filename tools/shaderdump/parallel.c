#include "tools/shaderdump/parallel.h"

#include "tools/common/system.h"

#include <stdatomic.h>

typedef struct pool {
    job_fn job;
    void *user;
    size_t count;
    const char *activity;
    atomic_size_t next_job;
    atomic_uint next_thread;
    atomic_size_t done;
} pool;

unsigned core_count(void)
{
    unsigned count = system_core_count();
    return count > SYSTEM_MAX_THREADS ? SYSTEM_MAX_THREADS : count;
}

static void count_job(pool *p)
{
    size_t before = p->done++, percent = 100 * (before + 1) / p->count;
    if (!before || percent != 100 * before / p->count)
        fprintf(stderr, "\r%s: %zu%%", p->activity, percent);
}

static void work(void *argument)
{
    pool *p = argument;
    unsigned thread = p->next_thread++;
    for (size_t job; (job = p->next_job++) < p->count;) {
        p->job(p->user, thread, job);
        if (p->activity)
            count_job(p);
    }
}

void run_jobs(unsigned threads, size_t job_count, job_fn job, void *user, const char *activity)
{
    if (!job_count)
        return;
    pool p = {.job = job, .user = user, .count = job_count};
    p.activity = system_is_terminal(stderr) ? activity : NULL;
    system_run_threads(threads < job_count ? threads : (unsigned)job_count, work, &p);
    if (p.done)
        fputs("\r\033[K", stderr);
}
