/* Takes a pipeline through every public function that allocates or reads guest memory. */
#ifndef GCNSPV_TESTS_LIMITS_JOURNEY_H
#define GCNSPV_TESTS_LIMITS_JOURNEY_H

#include "tests/cache/samples.h"

typedef struct journey {
    gcnspv_context *context;
    const sample *drawn;
    uint64_t digest; /* of all that the calls gave */
} journey;

typedef struct leg {
    const char *name;
    /* Stops at the first failure, and destroys what it made. It asserts nothing, so any thread may
     * call it. */
    gcnspv_status (*travel)(journey *j);
} leg;

/* Ends with a NULL name. */
extern const leg legs[];

#endif
