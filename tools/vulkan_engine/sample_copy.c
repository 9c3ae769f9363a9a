#include "tools/vulkan_engine/sample_copy.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#define SAMPLE_BYTES 16u /* each has a uvec4 in the buffer */
#define MAX_WORDS 256

/* The shader's ids. */
/* clang-format off */
enum {
    MAIN = 1, VOID, FUNCTION, UINT, FLOAT, UVEC3, UVEC4, VEC4, IMAGE_TYPE, ARRAY, BLOCK,
    TO_INPUT, TO_IMAGE, TO_BLOCK, TO_ELEMENT, ID, IMAGE, BUFFER, ZERO, SAMPLES, ROW_SIZE, HEIGHT,
    LABEL, AT, COLUMN, X, Y, LAYER, SAMPLE, COORDINATE, FIRST_ROW, ROW, ROW_START, INDEX, ELEMENT,
    HANDLE, TEXEL, BITS, BOUND
};
/* clang-format on */

typedef struct shader {
    uint32_t words[MAX_WORDS];
    size_t count;
} shader;

typedef struct sample_copy {
    const vulkan_surface *surface;
    const surface_part *part;
    bool writes;
} sample_copy;

static void put(shader *s, const uint32_t *words, size_t size)
{
    memcpy(s->words + s->count, words, size);
    s->words[s->count] |= (uint32_t)(size / sizeof *words) << SpvWordCountShift;
    s->count += size / sizeof *words;
}

#define OP(s, ...) put(s, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))

static bool is_depth(const sample_copy *copy)
{
    return copy->part->aspect == VK_IMAGE_ASPECT_DEPTH_BIT;
}

static SpvImageFormat storage_format(uint32_t bytes)
{
    switch (bytes) {
    case 1: return SpvImageFormatR8ui;
    case 2: return SpvImageFormatR16ui;
    case 4: return SpvImageFormatR32ui;
    case 8: return SpvImageFormatRg32ui;
    default: return SpvImageFormatRgba32ui;
    }
}

static void put_preamble(shader *s, const sample_copy *copy)
{
    enum { NAME_MAIN = 0x6e69616d };
    OP(s, SpvOpCapability, SpvCapabilityShader);
    if (copy->writes) {
        OP(s, SpvOpCapability, SpvCapabilityStorageImageMultisample);
        OP(s, SpvOpCapability, SpvCapabilityImageMSArray);
        OP(s, SpvOpCapability, SpvCapabilityStorageImageExtendedFormats);
    }
    OP(s, SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
    OP(s, SpvOpEntryPoint, SpvExecutionModelGLCompute, MAIN, NAME_MAIN, 0, ID);
    OP(s, SpvOpExecutionMode, MAIN, SpvExecutionModeLocalSize, 1, 1, 1);
    OP(s, SpvOpDecorate, ID, SpvDecorationBuiltIn, SpvBuiltInGlobalInvocationId);
    OP(s, SpvOpDecorate, IMAGE, SpvDecorationDescriptorSet, 0);
    OP(s, SpvOpDecorate, IMAGE, SpvDecorationBinding, 0);
    OP(s, SpvOpDecorate, BUFFER, SpvDecorationDescriptorSet, 0);
    OP(s, SpvOpDecorate, BUFFER, SpvDecorationBinding, 1);
    OP(s, SpvOpDecorate, ARRAY, SpvDecorationArrayStride, SAMPLE_BYTES);
    OP(s, SpvOpDecorate, BLOCK, SpvDecorationBlock);
    OP(s, SpvOpMemberDecorate, BLOCK, 0, SpvDecorationOffset, 0);
}

static void put_declarations(shader *s, const sample_copy *copy)
{
    const VkImageCreateInfo *image = &copy->surface->info;
    OP(s, SpvOpTypeVoid, VOID);
    OP(s, SpvOpTypeFunction, FUNCTION, VOID);
    OP(s, SpvOpTypeInt, UINT, 32, 0);
    OP(s, SpvOpTypeFloat, FLOAT, 32);
    OP(s, SpvOpTypeVector, UVEC3, UINT, 3);
    OP(s, SpvOpTypeVector, UVEC4, UINT, 4);
    OP(s, SpvOpTypeVector, VEC4, FLOAT, 4);
    OP(s, SpvOpTypeImage, IMAGE_TYPE, is_depth(copy) ? FLOAT : UINT, SpvDim2D, 0, 1, 1,
       copy->writes ? 2 : 1,
       copy->writes ? storage_format(copy->part->block_bytes) : SpvImageFormatUnknown);
    OP(s, SpvOpTypeRuntimeArray, ARRAY, UVEC4);
    OP(s, SpvOpTypeStruct, BLOCK, ARRAY);
    OP(s, SpvOpTypePointer, TO_INPUT, SpvStorageClassInput, UVEC3);
    OP(s, SpvOpTypePointer, TO_IMAGE, SpvStorageClassUniformConstant, IMAGE_TYPE);
    OP(s, SpvOpTypePointer, TO_BLOCK, SpvStorageClassStorageBuffer, BLOCK);
    OP(s, SpvOpTypePointer, TO_ELEMENT, SpvStorageClassStorageBuffer, UVEC4);
    OP(s, SpvOpVariable, TO_INPUT, ID, SpvStorageClassInput);
    OP(s, SpvOpVariable, TO_IMAGE, IMAGE, SpvStorageClassUniformConstant);
    OP(s, SpvOpVariable, TO_BLOCK, BUFFER, SpvStorageClassStorageBuffer);
    OP(s, SpvOpConstant, UINT, ZERO, 0);
    OP(s, SpvOpConstant, UINT, SAMPLES, image->samples);
    OP(s, SpvOpConstant, UINT, ROW_SIZE, image->extent.width * image->samples);
    OP(s, SpvOpConstant, UINT, HEIGHT, image->extent.height);
}

/* An invocation copies one sample. Its id is the sample's place in its row, the row, and the layer.
 */
static void put_main(shader *s, const sample_copy *copy)
{
    OP(s, SpvOpFunction, VOID, MAIN, SpvFunctionControlMaskNone, FUNCTION);
    OP(s, SpvOpLabel, LABEL);
    OP(s, SpvOpLoad, UVEC3, AT, ID);
    OP(s, SpvOpCompositeExtract, UINT, COLUMN, AT, 0);
    OP(s, SpvOpCompositeExtract, UINT, Y, AT, 1);
    OP(s, SpvOpCompositeExtract, UINT, LAYER, AT, 2);
    OP(s, SpvOpUDiv, UINT, X, COLUMN, SAMPLES);
    OP(s, SpvOpUMod, UINT, SAMPLE, COLUMN, SAMPLES);
    OP(s, SpvOpCompositeConstruct, UVEC3, COORDINATE, X, Y, LAYER);
    OP(s, SpvOpIMul, UINT, FIRST_ROW, LAYER, HEIGHT);
    OP(s, SpvOpIAdd, UINT, ROW, FIRST_ROW, Y);
    OP(s, SpvOpIMul, UINT, ROW_START, ROW, ROW_SIZE);
    OP(s, SpvOpIAdd, UINT, INDEX, ROW_START, COLUMN);
    OP(s, SpvOpAccessChain, TO_ELEMENT, ELEMENT, BUFFER, ZERO, INDEX);
    OP(s, SpvOpLoad, IMAGE_TYPE, HANDLE, IMAGE);
    if (copy->writes) {
        OP(s, SpvOpLoad, UVEC4, TEXEL, ELEMENT);
        OP(s, SpvOpImageWrite, HANDLE, COORDINATE, TEXEL, SpvImageOperandsSampleMask, SAMPLE);
    } else {
        OP(s, SpvOpImageFetch, is_depth(copy) ? VEC4 : UVEC4, TEXEL, HANDLE, COORDINATE,
           SpvImageOperandsSampleMask, SAMPLE);
        OP(s, is_depth(copy) ? SpvOpBitcast : SpvOpCopyObject, UVEC4, BITS, TEXEL);
        OP(s, SpvOpStore, ELEMENT, BITS);
    }
    OP(s, SpvOpReturn);
    OP(s, SpvOpFunctionEnd);
}

static bool create_pipeline(vulkan_job *job, const sample_copy *copy,
                            VkDescriptorSetLayout set_layout, VkPipelineLayout *layout,
                            VkPipeline *pipeline)
{
    shader s = {{SpvMagicNumber, 0x00010300, 0, BOUND, 0}, 5};
    put_preamble(&s, copy);
    put_declarations(&s, copy);
    put_main(&s, copy);
    const VkShaderModuleCreateInfo code =
        gcnspv_vulkan_module_info(&(gcnspv_module){.words = s.words, .word_count = s.count});
    const VkPipelineLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout,
    };
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
    };
    if (!job_create_ShaderModule(job, &code, &info.stage.module) ||
        !job_create_PipelineLayout(job, &layout_info, layout))
        return false;
    info.layout = *layout;
    return job_create_compute_pipeline(job, &info, pipeline);
}

static bool create_descriptors(vulkan_job *job, const sample_copy *copy, VkBuffer buffer,
                               VkDescriptorSetLayout *layout, VkDescriptorSet *set)
{
    const surface_part *part = copy->part;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, copy->writes ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1,
         VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    VkFormat format = copy->surface->info.format;
    if (part->aspect == VK_IMAGE_ASPECT_COLOR_BIT)
        format = gcnspv_vulkan_format(&(gcnspv_image){.block_bytes = part->block_bytes},
                                      GCNSPV_VIEW_RAW);
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkDescriptorBufferInfo whole = {buffer, 0, VK_WHOLE_SIZE};
    if (!vulkan_surface_view(job, copy->surface, format, part->aspect,
                             copy->writes ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT,
                             &image.imageView) ||
        !job_create_set(job, bindings, 2, layout, set))
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        const VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = *set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = bindings[i].descriptorType,
            .pImageInfo = &image,
            .pBufferInfo = &whole,
        };
        vkUpdateDescriptorSets(job->device->handle, 1, &write, 0, NULL);
    }
    return true;
}

static bool run_copy(vulkan_job *job, const sample_copy *copy, VkBuffer buffer)
{
    const VkImageCreateInfo *image = &copy->surface->info;
    uint32_t row_size = image->extent.width * image->samples;
    VkDescriptorSetLayout set_layout;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    if (!job_within(job, row_size, job->device->properties.limits.maxComputeWorkGroupCount[0],
                    "samples in a row") ||
        !create_descriptors(job, copy, buffer, &set_layout, &set) ||
        !create_pipeline(job, copy, set_layout, &layout, &pipeline) || !job_begin(job))
        return false;
    vkCmdBindPipeline(job->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(job->commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0,
                            NULL);
    vkCmdDispatch(job->commands, row_size, image->extent.height, image->arrayLayers);
    return job_submit(job);
}

static uint8_t *create_staging(vulkan_job *job, const surface_part *part, VkBuffer *buffer)
{
    size_t size = part->size / part->block_bytes * SAMPLE_BYTES;
    if (!job_within(job, size, job->device->properties.limits.maxStorageBufferRange,
                    "bytes in one buffer"))
        return NULL;
    uint8_t *staged =
        job_create_mapped_buffer(job, size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, buffer);
    return staged ? memset(staged, 0, size) : NULL;
}

bool vulkan_write_samples(vulkan_job *job, const vulkan_surface *surface, const surface_part *part,
                          const uint8_t *bytes)
{
    VkBuffer buffer;
    if (!job->device->features.shaderStorageImageMultisample)
        return case_fail(job->error,
                         "filling a multisampled image needs shaderStorageImageMultisample");
    uint8_t *staged = create_staging(job, part, &buffer);
    if (!staged)
        return false;
    for (size_t i = 0; i < part->size / part->block_bytes; i++)
        memcpy(staged + i * SAMPLE_BYTES, bytes + i * part->block_bytes, part->block_bytes);
    return run_copy(job, &(sample_copy){surface, part, true}, buffer);
}

bool vulkan_read_samples(vulkan_job *job, const vulkan_surface *surface, const surface_part *part,
                         uint8_t *bytes)
{
    VkBuffer buffer;
    const uint8_t *staged = create_staging(job, part, &buffer);
    if (!staged || !run_copy(job, &(sample_copy){surface, part, false}, buffer))
        return false;
    for (size_t i = 0; i < part->size / part->block_bytes; i++)
        memcpy(bytes + i * part->block_bytes, staged + i * SAMPLE_BYTES, part->block_bytes);
    return true;
}
