/* How far a result on Vulkan may be from the reference interpreter's. */
#ifndef GCNSPV_TESTS_ALU_BOUNDS_H
#define GCNSPV_TESTS_ALU_BOUNDS_H

#include "tests/alu/probes.h"

/* Each points at the probe's first result. */
bool results_agree(const probe *tried, bool has_doubles, const uint32_t *expected,
                   const uint32_t *actual);

#endif
