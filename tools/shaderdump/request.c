#include "tools/shaderdump/request.h"

#include <string.h>

void case_request_init(case_request *request, const guest_case *guest)
{
    request->host = (gcnspv_host){.struct_size = sizeof request->host};
    gcnspv_host_default(&request->host);
    for (uint32_t i = 0; i < guest->stage_count; i++) {
        case_stage_info(guest, &guest->stages[i], &request->lifts[i], &request->resolves[i]);
        memcpy(request->resolves[i].group_counts, guest->dispatch, sizeof guest->dispatch);
        request->stages[i] = (gcnspv_recompile_stage){
            .struct_size = sizeof request->stages[i],
            .lift = &request->lifts[i],
            .resolve = &request->resolves[i],
        };
        request->stage_pointers[i] = &request->stages[i];
    }
    request->info = (gcnspv_recompile_info){
        .struct_size = sizeof request->info,
        .stage_count = guest->stage_count,
        .stages = request->stage_pointers,
        .host = &request->host,
    };
}
