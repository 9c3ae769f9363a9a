/* How far a result on Vulkan may be from the reference interpreter's. */
#ifndef GCNSPV_TESTS_ALU_BOUNDS_H
#define GCNSPV_TESTS_ALU_BOUNDS_H

#include "tests/alu/probes.h"

/* The VM must keep and flush denormals just as the mode says. */
typedef enum host_kind { HOST_WITH_DOUBLES, HOST_WITHOUT_DOUBLES, HOST_VM } host_kind;

/* Each points at the probe's first result. */
bool results_agree(const probe *tried, host_kind host, const uint32_t *expected,
                   const uint32_t *actual);

#endif
