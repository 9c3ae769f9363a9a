/* Reflection as Vulkan's structs. */
#include <gcnspv/vulkan.h>

VkShaderModuleCreateInfo gcnspv_vulkan_module_info(const gcnspv_module *module)
{
    return (VkShaderModuleCreateInfo){
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = module->word_count * sizeof *module->words,
        .pCode = module->words,
    };
}

static VkDescriptorType descriptor_type(gcnspv_binding_kind kind)
{
    switch (kind) {
    case GCNSPV_BINDING_SAMPLED_IMAGE: return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case GCNSPV_BINDING_STORAGE_IMAGE: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case GCNSPV_BINDING_UNIFORM_TEXEL_BUFFER: return VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    case GCNSPV_BINDING_STORAGE_TEXEL_BUFFER: return VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    case GCNSPV_BINDING_UNIFORM_BUFFER: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case GCNSPV_BINDING_SAMPLER: return VK_DESCRIPTOR_TYPE_SAMPLER;
    default: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    }
}

VkDescriptorSetLayoutBinding gcnspv_vulkan_layout_binding(const gcnspv_module *module,
                                                          const gcnspv_binding *binding)
{
    return (VkDescriptorSetLayoutBinding){
        .binding = binding->binding,
        .descriptorType = descriptor_type(binding->kind),
        .descriptorCount = binding->descriptor_count,
        .stageFlags = module->vulkan_stage,
    };
}

VkPushConstantRange gcnspv_vulkan_push_constant_range(const gcnspv_module *module)
{
    return (VkPushConstantRange){
        .stageFlags = module->vulkan_stage,
        .offset = module->push_constant_offset,
        .size = module->push_constant_size,
    };
}

VkPipelineShaderStageCreateInfo
gcnspv_vulkan_stage_info(const gcnspv_module *module, const gcnspv_host *host,
                         VkShaderModule handle,
                         VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT *size)
{
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = (VkShaderStageFlagBits)module->vulkan_stage,
        .module = handle,
        .pName = "main",
    };
    /* Vulkan has full subgroups only in compute, and no other module asks for a size. */
    if (module->required_subgroup_size && (host->features & GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL)) {
        *size = (VkPipelineShaderStageRequiredSubgroupSizeCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
            .requiredSubgroupSize = module->required_subgroup_size,
        };
        stage.pNext = size;
    }
    if (module->required_subgroup_size &&
        (host->features & (GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL | GCNSPV_FEATURE_FULL_SUBGROUPS)))
        stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    return stage;
}

VkSpecializationInfo gcnspv_vulkan_specialization_info(const gcnspv_module *module,
                                                       const gcnspv_state *state,
                                                       VkSpecializationMapEntry *entries,
                                                       uint32_t *values)
{
    for (uint32_t i = 0; i < module->constant_count; i++) {
        entries[i] = (VkSpecializationMapEntry){i, i * (uint32_t)sizeof *values, sizeof *values};
        values[i] = gcnspv_state_datum(state, gcnspv_module_constant(module, i));
    }
    return (VkSpecializationInfo){
        .mapEntryCount = module->constant_count,
        .pMapEntries = entries,
        .dataSize = module->constant_count * sizeof *values,
        .pData = values,
    };
}

VkDescriptorBufferInfo gcnspv_vulkan_buffer_info(const gcnspv_resource *resource, VkBuffer buffer,
                                                 VkDeviceSize offset)
{
    return (VkDescriptorBufferInfo){
        .buffer = buffer,
        .offset = offset - resource->host_offset,
        .range = resource->host_range,
    };
}

VkBufferViewCreateInfo gcnspv_vulkan_buffer_view_info(const gcnspv_resource *resource,
                                                      const gcnspv_binding *binding,
                                                      VkBuffer buffer, VkDeviceSize offset)
{
    return (VkBufferViewCreateInfo){
        .sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
        .buffer = buffer,
        .format = (VkFormat)binding->view_type,
        .offset = offset,
        .range = resource->size,
    };
}
