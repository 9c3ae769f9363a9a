/* Runs a script on both engines, and shrinks and saves one that fails. */
#ifndef GCNSPV_TESTS_GENERATED_TRIAL_H
#define GCNSPV_TESTS_GENERATED_TRIAL_H

#include "tests/generated/script.h"
#include "tools/vulkan_engine/engine.h"

typedef enum verdict {
    VERDICT_PER_LANE,
    VERDICT_PACKED,
    VERDICT_PASSED_ON_VM,
    VERDICT_DIFFERS, /* the failures start here */
    VERDICT_REFUSED,
    VERDICT_VULKAN_FAILED,
    VERDICT_INVALID, /* the interpreter did not finish it: a fault of the generator */
    VERDICT_COUNT
} verdict;

typedef struct trial {
    verdict verdict;
    uint32_t instructions;
    case_error cause;
} trial;

/* Builds the case, with the interpreter's results as its expectation. The caller frees it. */
bool build_case(const script *s, guest_case *guest, uint32_t *instructions, case_error *error);

/* With no engine, it runs on the wave VM. */
trial run_trial(vulkan_engine *engine, const script *s);

/* Removes statements for as long as the verdict stays that of `failure`, which it updates. */
void shrink(vulkan_engine *engine, script *s, trial *failure);

/* Writes a case folder, with the disassembly under a line of `remark`. */
bool save_case(const script *s, const char *folder, const char *remark, case_error *error);

#endif
