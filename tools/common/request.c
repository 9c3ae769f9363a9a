#include "tools/common/request.h"

static void repeat_capture(case_request *request, const guest_case *guest)
{
    request->host = guest->capture->host;
    request->info.flags = guest->capture->flags;
    for (uint32_t i = 0; i < guest->stage_count; i++) {
        const case_call *call = &guest->capture->calls[i];
        request->lifts[i] = call->lift;
        request->resolves[i] = call->resolve;
        request->lifts[i].read_user = request->resolves[i].read_user = (void *)guest;
        request->stages[i].resolve = call->resolve.struct_size ? &request->resolves[i] : NULL;
        request->stages[i].layout = call->layout.struct_size ? &call->layout : NULL;
    }
}

void case_request_init(case_request *request, const guest_case *guest)
{
    request->host = (gcnspv_host){.struct_size = sizeof request->host};
    gcnspv_host_default(&request->host);
    for (uint32_t i = 0; i < guest->stage_count; i++) {
        case_stage_info(guest, &guest->stages[i], &request->lifts[i], &request->resolves[i]);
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
    if (guest->capture)
        repeat_capture(request, guest);
}
