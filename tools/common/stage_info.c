/* A stage of a case as the arguments of lift and resolve. */
#include "tools/common/case.h"

#include <string.h>

static bool is_scaled(const guest_case *guest)
{
    for (uint32_t i = 0; i < guest->image_note_count; i++)
        if (guest->image_notes[i].scale[0] != 0)
            return true;
    return guest->draw.scale[0] != 0;
}

void case_stage_info(const guest_case *guest, const case_stage *stage, gcnspv_lift_info *lift,
                     gcnspv_resolve_info *resolve)
{
    *lift = (gcnspv_lift_info){.struct_size = sizeof *lift,
                               .isa = guest->isa,
                               .stage = stage->stage,
                               .wave_size = stage->wave_size,
                               .code = stage->code,
                               .code_size = stage->code_size,
                               .registers = stage->registers,
                               .register_count = stage->register_count,
                               .user_data = stage->user_data,
                               .read = case_read,
                               .read_user = (void *)guest,
                               .user_data_count = stage->user_data_count,
                               .base_vertex_sgpr = stage->base_vertex_sgpr,
                               .base_instance_sgpr = stage->base_instance_sgpr,
                               .draw_index_sgpr = stage->draw_index_sgpr};
    *resolve = (gcnspv_resolve_info){.struct_size = sizeof *resolve,
                                     .user_data_count = stage->user_data_count,
                                     .user_data = stage->user_data,
                                     .code_address = stage->address,
                                     .code_size = stage->code_size,
                                     .read = case_read,
                                     .read_user = (void *)guest,
                                     .flags = is_scaled(guest) ? GCNSPV_RESOLVE_SCALED : 0,
                                     .border_color_table = guest->border_color_table};
    memcpy(resolve->group_counts, guest->dispatch, sizeof guest->dispatch);
    if (stage->stage == GCNSPV_STAGE_COMPUTE)
        return;
    if (stage == guest->stages && guest->draw.attribute_count) {
        lift->read = NULL;
        lift->vertex_inputs = guest->draw.vertex_inputs;
        lift->vertex_input_count = guest->draw.attribute_count;
    }
    resolve->registers = stage->registers;
    resolve->register_count = stage->register_count;
    memcpy(resolve->target_scale, guest->draw.scale, sizeof guest->draw.scale);
    memcpy(resolve->window_size, guest->draw.size, sizeof guest->draw.size);
}
