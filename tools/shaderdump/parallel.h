/* Runs numbered jobs on several threads, and shows their progress on a terminal. */
#ifndef GCNSPV_TOOLS_SHADERDUMP_PARALLEL_H
#define GCNSPV_TOOLS_SHADERDUMP_PARALLEL_H

#include <stddef.h>

/* `thread` is below the count of threads, and no two jobs with the same one run at once. */
typedef void (*job_fn)(void *user, unsigned thread, size_t job);

unsigned core_count(void);

/* With one thread the jobs run in order. A NULL `activity` shows no progress. */
void run_jobs(unsigned threads, size_t job_count, job_fn job, void *user, const char *activity);

#endif
