/* Turns each launch of the guest into Vulkan commands. */
#ifndef EMULATOR_RENDERER_H
#define EMULATOR_RENDERER_H

#include "worker.h"

enum { MOST_PROGRAMS = 1024 };

typedef struct renderer {
    guest *guest;
    const device *device;
    gcnspv_context *context;
    gcnspv_cache *cache;
    const gcnspv_target *target;
    worker worker;
    /* A state is reused for every launch of its program. */
    const gcnspv_program *programs[MOST_PROGRAMS];
    gcnspv_state *states[MOST_PROGRAMS];
    uint32_t program_count;
    uint32_t skipped_draws; /* whose pipelines were not ready */
} renderer;

/* Loads the cache, and builds the pipelines of earlier runs. */
void renderer_start(renderer *r, guest *g, const device *d, const char *cache_path);

/* A launch_fn, whose `user` is the renderer. */
void renderer_launch(void *user, const launch *launch);

void renderer_stop(renderer *r, const char *cache_path);

#endif
