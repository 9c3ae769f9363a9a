#include "pipeline.h"

#include <stdlib.h>

static void create_layouts(pipeline *p, const device *d)
{
    VkDescriptorSetLayoutBinding bindings[SETS][MOST_BINDINGS];
    VkPushConstantRange ranges[MOST_MODULES];
    uint32_t counts[SETS] = {0}, range_count = 0;
    const gcnspv_module *module;
    for (uint32_t m = 0; (module = gcnspv_result_module(p->result, m)); m++) {
        for (uint32_t i = 0; i < module->binding_count; i++) {
            const gcnspv_binding *binding = gcnspv_module_binding(module, i);
            require(binding->kind == GCNSPV_BINDING_STORAGE_BUFFER ||
                        binding->kind == GCNSPV_BINDING_UNIFORM_BUFFER,
                    "this example binds only buffers");
            require(counts[binding->set] < MOST_BINDINGS, "a set has too many bindings");
            bindings[binding->set][counts[binding->set]++] =
                gcnspv_vulkan_layout_binding(module, binding);
        }
        if (module->push_constant_size)
            ranges[range_count++] = gcnspv_vulkan_push_constant_range(module);
    }
    for (uint32_t set = 0; set < SETS; set++) {
        const VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                      .bindingCount = counts[set],
                                                      .pBindings = bindings[set]};
        CHECK(vkCreateDescriptorSetLayout(d->handle, &info, NULL, &p->set_layouts[set]));
    }
    const VkPipelineLayoutCreateInfo info = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = SETS, .pSetLayouts = p->set_layouts,
        .pushConstantRangeCount = range_count, .pPushConstantRanges = ranges};
    CHECK(vkCreatePipelineLayout(d->handle, &info, NULL, &p->layout));
}

static VkBlendFactor blend_factor(uint32_t field)
{
    static const VkBlendFactor factors[] = {
        VK_BLEND_FACTOR_ZERO,      VK_BLEND_FACTOR_ONE,
        VK_BLEND_FACTOR_SRC_COLOR, VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
        VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA};
    require(field < sizeof factors / sizeof *factors, "this example lacks a way of blending");
    return factors[field];
}

static void create_draw(pipeline *p, const device *d, const VkPipelineShaderStageCreateInfo *stages,
                        uint32_t count)
{
    const gcnspv_module *last = gcnspv_result_module(p->result, count - 1);
    /* The source's field is read with the function that follows it, which must be 0: a sum. */
    uint32_t control = p->fixed.blend_control;
    VkBlendFactor source = blend_factor(control & 0xff), old = blend_factor(control >> 8 & 0x1f);
    const VkPipelineColorBlendAttachmentState target = {
        control >> 30 & 1,          source, old, VK_BLEND_OP_ADD, source, old, VK_BLEND_OP_ADD,
        last->targets_written & 0xf};
    const VkPipelineColorBlendStateCreateInfo blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                       .attachmentCount = 1,
                                                       .pAttachments = &target};
    const VkPipelineRenderingCreateInfo rendering = {
        TYPE(PIPELINE_RENDERING_CREATE_INFO), .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){TARGET_FORMAT}};
    /* Vertex shaders load their own attributes. */
    const VkPipelineVertexInputStateCreateInfo input = {
        TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = (VkPrimitiveTopology)last->topology};
    const VkPipelineTessellationStateCreateInfo patches = {
        TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO),
        .patchControlPoints = last->patch_control_points};
    const VkPipelineViewportStateCreateInfo viewport = {
        TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1, .scissorCount = 1,
        .pScissors = &(VkRect2D){{0, 0}, {TARGET_SIDE, TARGET_SIDE}}};
    const VkPipelineDynamicStateCreateInfo dynamic = {
        TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), .dynamicStateCount = 1,
        .pDynamicStates = &(VkDynamicState){VK_DYNAMIC_STATE_VIEWPORT}};
    const VkPipelineRasterizationStateCreateInfo raster = {
        TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples = {
        TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = &rendering,
        .stageCount = count,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pTessellationState = last->patch_control_points ? &patches : NULL,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = p->layout,
    };
    CHECK(vkCreateGraphicsPipelines(d->handle, VK_NULL_HANDLE, 1, &info, NULL, &p->handle));
}

void pipeline_build(pipeline *p, const device *d, gcnspv_context *context)
{
    if (gcnspv_entry_compile(context, p->entry, &p->result) != GCNSPV_OK)
        require(false, gcnspv_context_error(context));
    create_layouts(p, d);

    VkPipelineShaderStageCreateInfo stages[MOST_MODULES] = {0};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo sizes[MOST_MODULES];
    uint32_t count = 0;
    for (const gcnspv_module *module; (module = gcnspv_result_module(p->result, count)); count++) {
        const VkShaderModuleCreateInfo code = gcnspv_vulkan_module_info(module);
        VkShaderModule handle;
        CHECK(vkCreateShaderModule(d->handle, &code, NULL, &handle));
        stages[count] = gcnspv_vulkan_stage_info(module, d->host, handle, &sizes[count]);
    }
    if (stages[0].stage == VK_SHADER_STAGE_COMPUTE_BIT) {
        const VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                                  .stage = stages[0], .layout = p->layout};
        CHECK(vkCreateComputePipelines(d->handle, VK_NULL_HANDLE, 1, &info, NULL, &p->handle));
    } else {
        create_draw(p, d, stages, count);
    }
    for (uint32_t i = 0; i < count; i++)
        vkDestroyShaderModule(d->handle, stages[i].module, NULL);
}

void pipeline_destroy(pipeline *p, const device *d)
{
    vkDestroyPipeline(d->handle, p->handle, NULL);
    vkDestroyPipelineLayout(d->handle, p->layout, NULL);
    for (uint32_t set = 0; set < SETS; set++)
        vkDestroyDescriptorSetLayout(d->handle, p->set_layouts[set], NULL);
    free(p);
}
