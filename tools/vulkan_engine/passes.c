#include "tools/vulkan_engine/passes.h"

#include "tools/vulkan_engine/fixed_state.h"

#include <string.h>

/* The harness's own memory is the limit, long before a device's. */
enum { MAX_WORK_SIZE = 128 << 20, MAX_TESSELLATED = 1 << 24 };

/* An emulator would know bounds on an indirect draw. Here they are its own counts. */
static gcnspv_draw_info describe_draw(const guest_case *guest)
{
    const case_draw *draw = &guest->draw;
    gcnspv_draw_info info = {
        .struct_size = sizeof info,
        .flags = vulkan_restarts_primitives(guest) ? GCNSPV_DRAW_PRIMITIVE_RESTART : 0,
        .vertex_count = draw->vertices,
        .instance_count = draw->instances,
        .first_vertex = draw->base_vertex,
        .first_instance = draw->base_instance,
        .index_size = draw->index_size,
    };
    uint32_t command[3];
    if (draw->indirect_count &&
        case_read((void *)guest, draw->indirect_address, command, sizeof command)) {
        info.flags |= GCNSPV_DRAW_INDIRECT;
        info.vertex_count = command[0];
        info.instance_count = command[1];
    }
    return info;
}

static bool plan(const vulkan_memory *memory, const gcnspv_result *result, gcnspv_work *work)
{
    const case_draw *draw = &memory->guest->draw;
    gcnspv_draw_info info = describe_draw(memory->guest);
    if (draw->indirect_count > 1)
        return case_fail(memory->job->error,
                         "this engine runs only one indirect command through compute passes");
    if (draw->index_size)
        info.index_count =
            (uint32_t)(vulkan_memory_mapped_size(memory, draw->index_address) / draw->index_size);
    work->struct_size = sizeof *work;
    for (uint32_t room = MAX_TESSELLATED; room; info.max_tessellated = room /= 2)
        if (gcnspv_result_plan_work(result, &info, work) == GCNSPV_OK &&
            work->size <= MAX_WORK_SIZE)
            return true;
    return case_fail(memory->job->error, "the draw's passes need more than %d MiB",
                     MAX_WORK_SIZE >> 20);
}

static bool create_pass(vulkan_passes *passes, const vulkan_pipeline *draw, uint32_t index)
{
    vulkan_pipeline *pass = &passes->pipelines[index];
    *pass = (vulkan_pipeline){.memory = draw->memory,
                              .stages = {{draw->stages.list[index]}, 1},
                              .textures = draw->textures,
                              .specialize = draw->specialize};
    if (!vulkan_pipeline_prepare(pass))
        return false;
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = pass->stage_infos[0],
        .layout = pass->layout,
    };
    return job_create_compute_pipeline(draw->memory->job, &info, &passes->handles[index]);
}

vulkan_passes *vulkan_passes_create(vulkan_memory *memory, const gcnspv_result *result,
                                    vulkan_pipeline *draw)
{
    enum { GARBAGE = 0xcd };
    vulkan_passes *passes = job_allocate(memory->job, 1, sizeof *passes);
    if (!passes || !plan(memory, result, &passes->work))
        return NULL;
    memory->work.range = passes->work.size;
    uint8_t *bytes = job_create_mapped_buffer(memory->job, passes->work.size,
                                              GCNSPV_VULKAN_WORK_USAGE, &memory->work.buffer);
    if (!bytes)
        return NULL;
    passes->bytes = memset(bytes, GARBAGE, passes->work.size);
    uint32_t count = passes->work.pass_count;
    for (uint32_t i = 0; i < count; i++)
        if (!create_pass(passes, draw, i))
            return NULL;
    draw->stages.count -= count;
    memmove(draw->stages.list, draw->stages.list + count,
            draw->stages.count * sizeof *draw->stages.list);
    return passes;
}

static void bind_pass(void *user, VkCommandBuffer commands, uint32_t index)
{
    const vulkan_passes *passes = user;
    (void)commands;
    vulkan_pipeline_bind(&passes->pipelines[index], VK_PIPELINE_BIND_POINT_COMPUTE,
                         passes->handles[index]);
}

bool vulkan_passes_record(vulkan_passes *passes, const vulkan_memory *memory, VkBuffer indices)
{
    const case_draw *draw = &memory->guest->draw;
    passes->commands.struct_size = sizeof passes->commands;
    passes->info = (gcnspv_vulkan_work_info){
        .struct_size = sizeof passes->info,
        .commands = &passes->commands,
        .command_buffer = memory->job->commands,
        .work = &passes->work,
        .work_buffer = memory->work.buffer,
        .index_buffer = indices,
        .indirect_buffer = memory->buffer,
        .indirect_offset =
            draw->indirect_count ? vulkan_memory_offset(memory, draw->indirect_address) : 0,
        .bind_pass = bind_pass,
        .user = passes,
    };
    return (gcnspv_vulkan_load_commands(vkGetDeviceProcAddr, memory->job->device->handle,
                                        &passes->commands) == GCNSPV_OK &&
            gcnspv_vulkan_record_passes(&passes->info) == GCNSPV_OK) ||
           case_fail(memory->job->error, "the passes could not be recorded");
}

bool vulkan_passes_check(const vulkan_passes *passes, case_error *error)
{
    uint32_t status;
    memcpy(&status, passes->bytes + passes->work.status_offset, sizeof status);
    return !status || case_fail(error, "the draw dropped primitives: %s",
                                status & GCNSPV_WORK_PAST_BOUNDS
                                    ? "its indices lie past the mapped memory"
                                    : "tessellation made more than this engine has room for");
}
