/* Runs passes by name on the workbench, and validates what each leaves. */
#ifndef GCNSPV_TESTS_PASSES_RUNNER_H
#define GCNSPV_TESTS_PASSES_RUNNER_H

#include "tests/ir_text/workbench.h"

typedef struct pass_run {
    ir_function *fn;
    uint32_t group_size[3];
    const char *report; /* what a pass refused or assumed, or NULL */
    uint32_t origin;    /* that the report is about, or 0 */
} pass_run;

/* Parses a function. Unless it is `unordered`, it must be in flow order. */
pass_run begin_run(const char *text, bool unordered);

/* The names are in runner.c. Fails the test if the pass fails, or leaves an invalid function. */
void run_pass(pass_run *run, const char *name);

/* The same sequence in every run. */
uint32_t random_bits(void);

static inline uint32_t random_below(uint32_t limit)
{
    return random_bits() % limit;
}

#endif
