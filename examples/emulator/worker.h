/* The thread that builds pipelines, so that no frame has to. */
#ifndef EMULATOR_WORKER_H
#define EMULATOR_WORKER_H

#include "pipeline.h"

#include <pthread.h>

typedef struct worker {
    const device *device;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pipeline *first, *unbuilt, *last; /* of one list, with all that it was ever given */
    uint32_t count;
    bool is_stopping;
} worker;

void worker_start(worker *w, const device *d);

/* The pipeline of that entry and state. A new one is queued. */
pipeline *worker_request(worker *w, gcnspv_entry *entry, fixed_state fixed);

bool worker_is_ready(worker *w, const pipeline *p);
void worker_wait(worker *w, const pipeline *p);

/* Destroys the pipelines too. */
void worker_stop(worker *w);

#endif
