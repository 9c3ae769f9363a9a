/* The input of the code target: a pipeline, its guest memory and its host.
 *
 * Its bytes are lists of words, each after its count, and any bytes are a job. A missing word is 0,
 * which is always the usual choice. So add settings at the end, and kept findings stay the same. */
#ifndef GCNSPV_TESTS_FUZZ_JOB_H
#define GCNSPV_TESTS_FUZZ_JOB_H

#include "decoder/decoder.h"
#include "tests/fuzz/fuzz.h"

enum {
    JOB_ISA,
    JOB_EMIT_FLAGS,
    JOB_FEATURES, /* two words, of those that differ from the default host's */
    JOB_WORKAROUNDS = JOB_FEATURES + 2,
    JOB_SPIRV_VERSION,
    JOB_SUBGROUP_SIZE,
    JOB_SUBGROUP_RANGE,
    JOB_SUBGROUP_STAGES,
    JOB_HOST_LIMITS,
    JOB_ALIGNMENT,
    JOB_SKIPPED_PASS,
    JOB_ROUTE,
    JOB_UNMAPPED,
    JOB_DRAW, /* three words */
    JOB_SETTINGS = JOB_DRAW + 3
};

enum {
    STAGE_KIND,
    STAGE_IS_WAVE32,
    STAGE_ADDRESS, /* two words */
    STAGE_LIFT_FLAGS = STAGE_ADDRESS + 2,
    STAGE_RESOLVE_FLAGS,
    STAGE_IS_GENERIC,
    STAGE_LAYOUT,
    STAGE_DRAW_SGPRS,
    STAGE_ATTRIBUTES,
    STAGE_PLACEMENT,
    STAGE_SETTINGS
};

enum { JOB_LIST_WORDS = 1024, JOB_CHUNKS = 48 };

typedef struct job_list {
    uint32_t count;
    uint32_t words[JOB_LIST_WORDS];
} job_list;

typedef struct job_stage {
    job_list settings;
    job_list user_data;
    job_list registers; /* offsets and values */
    job_list code;
} job_stage;

typedef struct job {
    job_list settings;
    uint32_t stage_count;
    uint32_t chunk_count;
    job_stage stages[CASE_MAX_STAGES];
    job_list chunks[JOB_CHUNKS]; /* of guest memory: two words of address, then the contents */
} job;

void read_job(job *j, const uint8_t *bytes, size_t size);
/* Into FUZZ_MAX_SIZE bytes. Returns the size. */
size_t write_job(const job *j, uint8_t *bytes);

/* With the guest memory that compiling the case reads. */
void job_from_case(job *j, guest_case *guest);

static inline uint64_t two_words(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

gcn_target job_target(const job *j, const job_stage *stage);

/* A gcnspv_read_fn. Unless JOB_UNMAPPED is set, the chunks repeat through all of memory. */
bool job_read(void *user, uint64_t address, void *out, size_t size);

/* mutate_job.c and mutate_code.c */
size_t mutate_job(uint8_t *bytes, size_t size);
void mutate_code(gcn_target target, job_list *code);

#endif
