/* One shader and its memory, run on Vulkan, the wave VM and the reference interpreter. */
#ifndef GCNSPV_TESTS_MEMORY_TRIAL_H
#define GCNSPV_TESTS_MEMORY_TRIAL_H

#include "tests/memory/pieces.h"
#include "tools/vulkan_engine/engine.h"

enum { SUBJECT_SIZE = 1 << 18, MAX_VIEWS = 128, MAX_GROUPS = MAX_VIEWS };

typedef struct trial {
    guest_case guest;
    case_stage *stage;
    char pieces[96];
    uint32_t (*views)[4];  /* the table */
    uint32_t (*inputs)[4]; /* 64 for each group: an index, an offset, and two words of data */
    uint32_t *subject;     /* random at first */
    vulkan_run_options options;
    vulkan_report report;
} trial;

void seed_random(uint64_t seed);
uint32_t random_word(void);

#define PICK(...) \
    ((const uint32_t[]){__VA_ARGS__})[random_word() % (sizeof((const uint32_t[]){__VA_ARGS__}) / 4)]

/* The shader is "start", `route` and `body`. Most offsets are below `span`. */
void begin_trial(trial *t, gcnspv_isa isa, const char *route, const char *body, uint32_t groups,
                 uint32_t span);

/* Entry 0 is the V# under test as well. */
void set_view(trial *t, uint32_t entry, const buffer_view *view);

/* Runs one thread in each group. */
void run_alone(trial *t);

/* Fails unless all engines leave the same bytes everywhere, and ends the trial. Its opcodes go
 * into the ledger. */
void finish_trial(trial *t, vulkan_engine *engine);

#endif
