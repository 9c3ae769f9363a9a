#include "tools/vulkan_engine/pipeline.h"

bool vulkan_dispatch(const vulkan_pipeline *pipeline)
{
    vulkan_job *job = pipeline->memory->job;
    const uint32_t *groups = pipeline->memory->guest->dispatch;
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = pipeline->stage_infos[0],
        .layout = pipeline->layout,
    };
    for (int axis = 0; axis < 3; axis++)
        if (!job_within(job, groups[axis],
                        job->device->properties.limits.maxComputeWorkGroupCount[axis],
                        "workgroups along an axis"))
            return false;
    VkPipeline handle;
    if (!job_create_compute_pipeline(job, &info, &handle) || !job_begin(job))
        return false;
    vulkan_pipeline_bind(pipeline, VK_PIPELINE_BIND_POINT_COMPUTE, handle);
    vkCmdDispatch(job->commands, groups[0], groups[1], groups[2]);
    return job_submit(job);
}
