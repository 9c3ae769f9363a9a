/* The arguments of gcnspv_recompile for every stage of a case. */
#ifndef GCNSPV_TOOLS_COMMON_REQUEST_H
#define GCNSPV_TOOLS_COMMON_REQUEST_H

#include "tools/common/case.h"

/* It points into itself and into the case, so neither may move. */
typedef struct case_request {
    gcnspv_recompile_info info;
    gcnspv_host host; /* starts as the default host, or a capture's */
    gcnspv_lift_info lifts[CASE_MAX_STAGES];
    gcnspv_resolve_info resolves[CASE_MAX_STAGES];
    gcnspv_recompile_stage stages[CASE_MAX_STAGES];
    const gcnspv_recompile_stage *stage_pointers[CASE_MAX_STAGES];
} case_request;

void case_request_init(case_request *request, const guest_case *guest);

#endif
