/* Records the general route of a draw with geometry or tessellation. */
#include "portable/struct_size.h"

#include <gcnspv/vulkan.h>

gcnspv_status gcnspv_vulkan_load_commands(PFN_vkGetDeviceProcAddr get_device_proc_addr,
                                          VkDevice device, gcnspv_vulkan_commands *commands)
{
    if (!get_device_proc_addr || !device || !commands || commands->struct_size < sizeof *commands)
        return GCNSPV_ERROR_ARGUMENT;
#define LOAD(field, name) (commands->field = (PFN_##name)get_device_proc_addr(device, #name))
    bool has_all = LOAD(update_buffer, vkCmdUpdateBuffer) && LOAD(copy_buffer, vkCmdCopyBuffer) &&
                   LOAD(pipeline_barrier, vkCmdPipelineBarrier) && LOAD(dispatch, vkCmdDispatch) &&
                   LOAD(dispatch_indirect, vkCmdDispatchIndirect) &&
                   LOAD(draw_indirect, vkCmdDrawIndirect);
#undef LOAD
    return has_all ? GCNSPV_OK : GCNSPV_ERROR_ARGUMENT;
}

static bool is_usable(const gcnspv_vulkan_work_info *info)
{
    return is_known_struct(info, sizeof *info, sizeof *info) && info->commands &&
           info->command_buffer && info->work && info->work_buffer &&
           info->work->pass_count <= GCNSPV_MAX_PASSES &&
           info->work->command_size < sizeof info->work->header;
}

static void wait_for(const gcnspv_vulkan_work_info *info, VkPipelineStageFlags earlier,
                     VkAccessFlags writes, VkPipelineStageFlags later, VkAccessFlags accesses)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = writes,
        .dstAccessMask = accesses,
    };
    info->commands->pipeline_barrier(info->command_buffer, earlier, later, 0, 1, &barrier, 0, NULL,
                                     0, NULL);
}

static void copy_in(const gcnspv_vulkan_work_info *info, VkBuffer source, VkDeviceSize from,
                    uint32_t to, uint32_t size)
{
    const VkBufferCopy region = {from, info->work_offset + to, size};
    if (size)
        info->commands->copy_buffer(info->command_buffer, source, info->work_buffer, 1, &region);
}

static void fill_work_buffer(const gcnspv_vulkan_work_info *info)
{
    const gcnspv_work *work = info->work;
    /* An earlier draw may have had the same bytes. */
    wait_for(info,
             VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                 VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_VERTEX_SHADER_BIT,
             VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_WRITE_BIT,
             VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
    info->commands->update_buffer(
        info->command_buffer, info->work_buffer, info->work_offset + work->command_size,
        sizeof work->header - work->command_size, work->header + work->command_size / 4);
    copy_in(info, info->indirect_buffer, info->indirect_offset, 0, work->command_size);
    copy_in(info, info->index_buffer, info->index_offset + work->index_source, work->index_offset,
            work->index_bytes);
}

gcnspv_status gcnspv_vulkan_record_passes(const gcnspv_vulkan_work_info *info)
{
    const VkAccessFlags accesses = VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_SHADER_READ_BIT |
                                   VK_ACCESS_SHADER_WRITE_BIT;
    const VkPipelineStageFlags passes =
        VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkPipelineStageFlags draw = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT |
                                      VK_PIPELINE_STAGE_VERTEX_SHADER_BIT |
                                      VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT;
    if (!is_usable(info) || !info->bind_pass || (info->work->index_bytes && !info->index_buffer) ||
        (info->work->command_size && !info->indirect_buffer))
        return GCNSPV_ERROR_ARGUMENT;
    fill_work_buffer(info);
    wait_for(info, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, passes | draw,
             accesses);
    for (uint32_t i = 0; i < info->work->pass_count; i++) {
        const gcnspv_dispatch *pass = &info->work->passes[i];
        info->bind_pass(info->user, info->command_buffer, i);
        if (pass->indirect_offset)
            info->commands->dispatch_indirect(info->command_buffer, info->work_buffer,
                                              info->work_offset + pass->indirect_offset);
        else
            info->commands->dispatch(info->command_buffer, pass->group_counts[0],
                                     pass->group_counts[1], pass->group_counts[2]);
        wait_for(info, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                 i + 1 < info->work->pass_count ? passes : draw, accesses);
    }
    return GCNSPV_OK;
}

gcnspv_status gcnspv_vulkan_record_draw(const gcnspv_vulkan_work_info *info)
{
    if (!is_usable(info))
        return GCNSPV_ERROR_ARGUMENT;
    info->commands->draw_indirect(info->command_buffer, info->work_buffer,
                                  info->work_offset + info->work->draw_offset, 1, 0);
    return GCNSPV_OK;
}
