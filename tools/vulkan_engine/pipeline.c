#include "tools/vulkan_engine/pipeline.h"

#include "tools/vulkan_engine/bindings.h"
#include "tools/vulkan_engine/resources.h"

#include <gcnspv/specializer.h>

#include <string.h>

static uint32_t count_descriptors(const gcnspv_module *module, VkDescriptorType type)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->binding_count; i++) {
        const VkDescriptorSetLayoutBinding binding =
            gcnspv_vulkan_layout_binding(module, gcnspv_module_binding(module, i));
        count += binding.descriptorType == type ? binding.descriptorCount : 0;
    }
    return count;
}

static bool check_limits(const vulkan_job *job, const gcnspv_module *module)
{
    const VkPhysicalDeviceLimits *limits = &job->device->properties.limits;
    uint32_t sets = limits->maxBoundDescriptorSets;
    return job_within(job, module->binding_count ? gcnspv_module_binding(module, 0)->set + 1ull : 0,
                      sets < VULKAN_MAX_SETS ? sets : VULKAN_MAX_SETS, "descriptor sets") &&
           job_within(job, count_descriptors(module, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER),
                      limits->maxPerStageDescriptorStorageBuffers, "storage buffers") &&
           job_within(job, count_descriptors(module, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE),
                      limits->maxPerStageDescriptorSampledImages, "sampled images") &&
           job_within(job, count_descriptors(module, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE),
                      limits->maxPerStageDescriptorStorageImages, "storage images") &&
           job_within(job, count_descriptors(module, VK_DESCRIPTOR_TYPE_SAMPLER),
                      limits->maxPerStageDescriptorSamplers, "samplers") &&
           job_within(job, (uint64_t)module->push_constant_offset + module->push_constant_size,
                      limits->maxPushConstantsSize, "bytes of push constants");
}

static bool create_specialized_shader(vulkan_job *job, const vulkan_stage *stage,
                                      VkShaderModule *shader)
{
    const gcnspv_module *module = stage->module;
    VkShaderModuleCreateInfo code = gcnspv_vulkan_module_info(module);
    gcnspv_constant_value *values = job_allocate(job, module->constant_count, sizeof *values);
    if (!values)
        return false;
    gcnspv_module_write_constants(module, stage->state, values);
    const gcnspv_specializer_info source = {
        .struct_size = sizeof source, .words = code.pCode, .word_count = code.codeSize / 4};
    const gcnspv_specialize_info variant = {sizeof variant, GCNSPV_SPECIALIZE_STRIP_DEBUG, values,
                                            module->constant_count};
    gcnspv_specializer *specializer;
    gcnspv_spirv *spirv = NULL;
    gcnspv_specializer_error why;
    bool is_made = gcnspv_specializer_create(&source, &specializer, &why) == GCNSPV_OK &&
                   gcnspv_specialize(specializer, &variant, &spirv, &why) == GCNSPV_OK;
    if (is_made) {
        code.pCode = spirv->words;
        code.codeSize = spirv->word_count * 4;
        is_made = job_create_ShaderModule(job, &code, shader);
    } else {
        case_fail(job->error, "the specializer failed: %s", why.text);
    }
    gcnspv_spirv_destroy(spirv);
    gcnspv_specializer_destroy(specializer);
    return is_made;
}

static bool create_stage(vulkan_pipeline *pipeline, uint32_t index)
{
    vulkan_job *job = pipeline->memory->job;
    const vulkan_stage *stage = &pipeline->stages.list[index];
    const gcnspv_module *module = stage->module;
    const VkShaderModuleCreateInfo code = gcnspv_vulkan_module_info(module);
    VkSpecializationMapEntry *entries = job_allocate(job, module->constant_count, sizeof *entries);
    uint32_t *values = job_allocate(job, module->constant_count, sizeof *values);
    VkShaderModule shader;
    pipeline->data[index] = job_allocate(job, module->data_size, 1);
    if (!entries || !values || !pipeline->data[index] || !check_limits(job, module) ||
        !(pipeline->specialize ? create_specialized_shader(job, stage, &shader)
                               : job_create_ShaderModule(job, &code, &shader)))
        return false;

    if (stage->state)
        gcnspv_module_write_data(module, stage->state, pipeline->data[index]);
    pipeline->stage_infos[index] =
        gcnspv_vulkan_stage_info(module, gcnspv_vulkan_profile_host(job->device->profile), shader,
                                 &pipeline->subgroup_sizes[index]);
    if (module->constant_count && !pipeline->specialize) {
        pipeline->constants[index] =
            gcnspv_vulkan_specialization_info(module, stage->state, entries, values);
        pipeline->stage_infos[index].pSpecializationInfo = &pipeline->constants[index];
    }
    if (module->binding_count && gcnspv_module_binding(module, 0)->set >= pipeline->set_count)
        pipeline->set_count = gcnspv_module_binding(module, 0)->set + 1;
    return true;
}

static bool create_set(vulkan_pipeline *pipeline, uint32_t set, VkDescriptorSetLayout *layout)
{
    const vulkan_stages *stages = &pipeline->stages;
    uint32_t most = 0;
    for (uint32_t i = 0; i < stages->count; i++)
        most += stages->list[i].module->binding_count;
    VkDescriptorSetLayoutBinding *bindings =
        job_allocate(pipeline->memory->job, most, sizeof *bindings);
    if (!bindings)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < stages->count; i++) {
        const gcnspv_module *module = stages->list[i].module;
        for (uint32_t k = 0; k < module->binding_count; k++)
            if (gcnspv_module_binding(module, k)->set == set)
                bindings[count++] =
                    gcnspv_vulkan_layout_binding(module, gcnspv_module_binding(module, k));
    }
    return job_create_set(pipeline->memory->job, bindings, count, layout, &pipeline->sets[set]);
}

static bool create_layout(vulkan_pipeline *pipeline)
{
    VkDescriptorSetLayout sets[VULKAN_MAX_SETS];
    VkPushConstantRange ranges[VULKAN_MAX_STAGES];
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = pipeline->set_count,
        .pSetLayouts = sets,
        .pPushConstantRanges = ranges,
    };
    for (uint32_t set = 0; set < pipeline->set_count; set++)
        if (!create_set(pipeline, set, &sets[set]))
            return false;
    for (uint32_t i = 0; i < pipeline->stages.count; i++) {
        const VkPushConstantRange range =
            gcnspv_vulkan_push_constant_range(pipeline->stages.list[i].module);
        if (range.size)
            ranges[info.pushConstantRangeCount++] = range;
    }
    return job_create_PipelineLayout(pipeline->memory->job, &info, &pipeline->layout);
}

static bool create_sampler(const vulkan_memory *memory, const gcnspv_resource *resource,
                           const gcnspv_binding *binding, uint32_t entry, VkSampler *handle)
{
    const guest_case *guest = memory->guest;
    uint32_t words[8];
    uint32_t border[4];
    gcnspv_sampler sampler = {.struct_size = sizeof sampler};
    gcnspv_vulkan_sampler made = {.struct_size = sizeof made};
    vulkan_read_descriptor(guest, resource, entry, words);
    gcnspv_decode_sampler(guest->isa, words, &sampler);
    memcpy(border, resource->border_color, sizeof border);
    if (resource->kind == GCNSPV_RESOURCE_SAMPLER_TABLE &&
        !case_read((void *)guest, guest->border_color_table + sampler.border_index * sizeof border,
                   border, sizeof border))
        memset(border, 0, sizeof border);
    gcnspv_vulkan_sampler_info(memory->job->device->profile, &sampler, binding, border, &made);
    return job_create_Sampler(memory->job, &made.info, handle);
}

static bool create_texel_view(const vulkan_memory *memory, const gcnspv_state *state,
                              const gcnspv_binding *binding, VkBufferView *handle)
{
    const gcnspv_resource *resource = gcnspv_state_resource(state, binding->resource);
    const VkBufferViewCreateInfo info = gcnspv_vulkan_buffer_view_info(
        resource, binding, memory->buffer, vulkan_memory_offset(memory, resource->address));
    return job_create_BufferView(memory->job, &info, handle);
}

static bool write_descriptor(const vulkan_pipeline *pipeline, uint32_t stage_index, uint32_t index,
                             uint32_t element)
{
    const vulkan_job *job = pipeline->memory->job;
    const vulkan_stage *stage = &pipeline->stages.list[stage_index];
    const gcnspv_binding *binding = gcnspv_module_binding(stage->module, index);
    VkDescriptorBufferInfo buffer = {0};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = pipeline->sets[binding->set],
        .dstBinding = binding->binding,
        .dstArrayElement = element,
        .descriptorCount = 1,
        .descriptorType = gcnspv_vulkan_layout_binding(stage->module, binding).descriptorType,
        .pImageInfo = &image,
        .pBufferInfo = &buffer,
        .pTexelBufferView = &texels,
    };
    bool has_texels = write.descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
                      write.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    if (has_texels && !create_texel_view(pipeline->memory, stage->state, binding, &texels))
        return false;
    if (write.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
        write.descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
        buffer = vulkan_bind(pipeline->memory, stage, index, element, pipeline->data[stage_index]);
    else if (!has_texels && write.descriptorType != VK_DESCRIPTOR_TYPE_SAMPLER)
        image.imageView = vulkan_textures_view(pipeline->textures, binding, element);
    else if (!has_texels && !create_sampler(pipeline->memory,
                                            gcnspv_state_resource(stage->state, binding->resource),
                                            binding, element, &image.sampler))
        return false;
    if (!job_within(job, buffer.range, job->device->properties.limits.maxStorageBufferRange,
                    "bytes in one buffer"))
        return false;
    vkUpdateDescriptorSets(job->device->handle, 1, &write, 0, NULL);
    return true;
}

static bool write_descriptors(const vulkan_pipeline *pipeline, uint32_t stage_index)
{
    const gcnspv_module *module = pipeline->stages.list[stage_index].module;
    for (uint32_t i = 0; i < module->binding_count; i++)
        for (uint32_t element = 0; element < gcnspv_module_binding(module, i)->descriptor_count;
             element++)
            if (!write_descriptor(pipeline, stage_index, i, element))
                return false;
    return job_is_valid(pipeline->memory->job);
}

bool vulkan_pipeline_prepare(vulkan_pipeline *pipeline)
{
    for (uint32_t i = 0; i < pipeline->stages.count; i++)
        if (!create_stage(pipeline, i))
            return false;
    if (!create_layout(pipeline))
        return false;
    for (uint32_t i = 0; i < pipeline->stages.count; i++)
        if (!write_descriptors(pipeline, i))
            return false;
    return true;
}

void vulkan_pipeline_bind(const vulkan_pipeline *pipeline, VkPipelineBindPoint point,
                          VkPipeline handle)
{
    VkCommandBuffer commands = pipeline->memory->job->commands;
    vkCmdBindPipeline(commands, point, handle);
    if (pipeline->set_count)
        vkCmdBindDescriptorSets(commands, point, pipeline->layout, 0, pipeline->set_count,
                                pipeline->sets, 0, NULL);
    for (uint32_t i = 0; i < pipeline->stages.count; i++) {
        const VkPushConstantRange range =
            gcnspv_vulkan_push_constant_range(pipeline->stages.list[i].module);
        if (range.size)
            vkCmdPushConstants(commands, pipeline->layout, range.stageFlags, range.offset,
                               range.size, pipeline->data[i]);
    }
}
