#include "bench/driver/job.h"

static VkPipeline create_draw(const driver *d, const job *j, VkPipelineCreateFlags flags,
                              VkPipelineCache cache)
{
    VkPipelineColorBlendAttachmentState blends[CASE_COLOR_TARGETS];
    for (size_t i = 0; i < CASE_COLOR_TARGETS; i++)
        blends[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf};
    const VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                                     .colorAttachmentCount = j->target_count,
                                                     .pColorAttachmentFormats = j->targets};
    const VkPipelineVertexInputStateCreateInfo input = {
        TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .vertexBindingDescriptionCount = j->attribute_count,
        .pVertexBindingDescriptions = j->streams,
        .vertexAttributeDescriptionCount = j->attribute_count,
        .pVertexAttributeDescriptions = j->attributes,
    };
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO), .topology = j->topology};
    const VkPipelineTessellationStateCreateInfo patches = {
        TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO), .patchControlPoints = j->control_points};
    const VkViewport whole = {0, 0, (float)j->area.extent.width, (float)j->area.extent.height,
                              0, 1};
    const VkPipelineViewportStateCreateInfo viewport = {
        TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
        .viewportCount = 1,
        .pViewports = &whole,
        .scissorCount = 1,
        .pScissors = &j->area,
    };
    const VkPipelineRasterizationStateCreateInfo raster = {
        TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples = {
        TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO), .rasterizationSamples = 1};
    const VkPipelineDepthStencilStateCreateInfo depth = {
        TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)};
    const VkPipelineColorBlendStateCreateInfo blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                       .attachmentCount = j->target_count,
                                                       .pAttachments = blends};
    const VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = &rendering,
        .flags = flags,
        .stageCount = j->stage_count,
        .pStages = j->stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pTessellationState = j->control_points ? &patches : NULL,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .layout = j->layout,
    };
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(d->device, cache, 1, &info, NULL, &pipeline));
    return pipeline;
}

VkPipeline create_pipeline(const driver *d, const job *j, VkPipelineCache cache)
{
    VkPipelineCreateFlags flags =
        d->keeps_statistics ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0;
    if (!is_dispatch(j))
        return create_draw(d, j, flags, cache);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave = {
        TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
        .requiredSubgroupSize = j->wave_size};
    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = flags,
                                        .stage = j->stages[0], .layout = j->layout};
    info.stage.pNext = j->wave_size ? &wave : NULL;
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(d->device, cache, 1, &info, NULL, &pipeline));
    return pipeline;
}
