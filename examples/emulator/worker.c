#include "worker.h"

#include <stdlib.h>

static void *work(void *argument)
{
    worker *w = argument;
    gcnspv_context *context; /* each thread needs its own */
    require(gcnspv_context_create(NULL, &context) == GCNSPV_OK, "out of memory");
    pthread_mutex_lock(&w->lock);
    while (w->unbuilt || !w->is_stopping) {
        pipeline *p = w->unbuilt;
        if (!p) {
            pthread_cond_wait(&w->changed, &w->lock);
            continue;
        }
        pthread_mutex_unlock(&w->lock);
        pipeline_build(p, w->device, context);
        pthread_mutex_lock(&w->lock);
        p->is_ready = true;
        w->unbuilt = p->next;
        pthread_cond_broadcast(&w->changed);
    }
    pthread_mutex_unlock(&w->lock);
    gcnspv_context_destroy(context);
    return NULL;
}

void worker_start(worker *w, const device *d)
{
    *w = (worker){.device = d};
    require(!pthread_mutex_init(&w->lock, NULL) && !pthread_cond_init(&w->changed, NULL) &&
                !pthread_create(&w->thread, NULL, work, w),
            "can't start a thread");
}

pipeline *worker_request(worker *w, gcnspv_entry *entry, fixed_state fixed)
{
    gcnspv_attachment *attachment;
    require(gcnspv_entry_attach(entry, &fixed, sizeof fixed, &attachment) == GCNSPV_OK,
            "out of memory");
    pipeline *p = gcnspv_attachment_handle(attachment);
    if (p)
        return p;
    p = malloc(sizeof *p);
    require(p, "out of memory");
    *p = (pipeline){.entry = entry, .fixed = fixed};
    gcnspv_attachment_set_handle(attachment, p);

    pthread_mutex_lock(&w->lock);
    *(w->last ? &w->last->next : &w->first) = p;
    w->last = p;
    w->count++;
    if (!w->unbuilt)
        w->unbuilt = p;
    pthread_cond_broadcast(&w->changed);
    pthread_mutex_unlock(&w->lock);
    return p;
}

bool worker_is_ready(worker *w, const pipeline *p)
{
    pthread_mutex_lock(&w->lock);
    bool is_ready = p->is_ready;
    pthread_mutex_unlock(&w->lock);
    return is_ready;
}

void worker_wait(worker *w, const pipeline *p)
{
    pthread_mutex_lock(&w->lock);
    while (p && !p->is_ready)
        pthread_cond_wait(&w->changed, &w->lock);
    pthread_mutex_unlock(&w->lock);
}

void worker_stop(worker *w)
{
    pthread_mutex_lock(&w->lock);
    w->is_stopping = true;
    pthread_cond_broadcast(&w->changed);
    pthread_mutex_unlock(&w->lock);
    pthread_join(w->thread, NULL);
    pthread_cond_destroy(&w->changed);
    pthread_mutex_destroy(&w->lock);
    for (pipeline *p = w->first, *next; p; p = next) {
        next = p->next;
        pipeline_destroy(p, w->device);
    }
}
