/* Runs any compute or fragment module on Vulkan, for tests that compare two modules' results.
 *
 * Standard input is a list of words, whose paths have no spaces:
 *
 *   constant ID BITS       for the driver to apply
 *   bind SET KIND FILE     the set's next binding: uniform, storage, texture, shadow or cube
 *   dispatch X Y MODULE OUT    writes the last storage buffer to OUT
 *   draw VERTEX MODULE OUT     draws one triangle, and writes its RGBA floats to OUT
 *
 * A dispatch or a draw forgets the constants and the bindings. Images are SIDE texels square. */
#include "tools/vulkan_engine/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 32, SETS = 2, MAX_BINDINGS = 8, MAX_CONSTANTS = 64, FILE_BYTES = 1 << 20 };

typedef struct binding {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
} binding;

typedef struct run {
    vulkan_job job;
    VkSpecializationMapEntry entries[MAX_CONSTANTS];
    uint32_t values[MAX_CONSTANTS];
    VkSpecializationInfo constants;
    VkDescriptorSetLayoutBinding layouts[SETS][MAX_BINDINGS];
    binding bindings[SETS][MAX_BINDINGS];
    uint32_t binding_counts[SETS];
    VkPipelineLayout layout;
    const uint8_t *result;
    size_t result_size;
} run;

static case_error error;

static void need(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "runner: %s: %s\n", what, error.text);
        _Exit(EXIT_FAILURE);
    }
}
#define MUST(call) need(call, #call)

/* Valid until the next call. NULL at the end. */
static const char *next_word(void)
{
    static char word[1024];
    return scanf("%1023s", word) == 1 ? word : NULL;
}

static const char *operand(void)
{
    const char *word = next_word();
    need(word, "an operand is missing");
    return word;
}

static uint32_t number(void)
{
    return (uint32_t)strtoul(operand(), NULL, 0);
}

static size_t read_file(void *bytes)
{
    FILE *file = fopen(operand(), "rb");
    need(file && bytes, "can't open an input");
    size_t size = fread(bytes, 1, FILE_BYTES, file);
    need(feof(file), "an input is too large");
    fclose(file);
    return size;
}

static void wait_for_all(run *r)
{
    const VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(r->job.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all, 0, NULL, 0, NULL);
}

static VkBufferImageCopy whole_image(VkFormat format, uint32_t layers)
{
    VkImageAspectFlags aspect =
        format == VK_FORMAT_D16_UNORM ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    return (VkBufferImageCopy){.imageSubresource = {aspect, 0, 0, layers},
                               .imageExtent = {SIDE, SIDE, 1}};
}

/* In the general layout. Six layers make a cube. */
static VkImage create_image(run *r, VkFormat format, uint32_t layers, VkImageUsageFlags usage,
                            VkImageView *view)
{
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = layers == 6 ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {SIDE, SIDE, 1},
        .mipLevels = 1,
        .arrayLayers = layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    VkImage image;
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    MUST(job_create_Image(&r->job, &info, &image));
    vkGetImageMemoryRequirements(r->job.device->handle, image, &needs);
    MUST(job_allocate_device_memory(&r->job, &needs, 0, 0, &memory));
    MUST(vkBindImageMemory(r->job.device->handle, image, memory, 0) == VK_SUCCESS);
    const VkImageViewCreateInfo view_info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image,
        .viewType = layers == 6 ? VK_IMAGE_VIEW_TYPE_CUBE : VK_IMAGE_VIEW_TYPE_2D,
        .format = format,
        .subresourceRange = {whole_image(format, 1).imageSubresource.aspectMask, 0, 1, 0, layers},
    };
    MUST(job_create_ImageView(&r->job, &view_info, view));
    const VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = image,
        .subresourceRange = view_info.subresourceRange,
    };
    vkCmdPipelineBarrier(r->job.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    return image;
}

static void upload_texture(run *r, binding *to, bool is_shadow, uint32_t layers)
{
    VkFormat format = is_shadow ? VK_FORMAT_D16_UNORM : VK_FORMAT_R8G8B8A8_UNORM;
    VkImage image =
        create_image(r, format, layers, VK_IMAGE_USAGE_SAMPLED_BIT, &to->image.imageView);
    const VkBufferImageCopy copy = whole_image(format, layers);
    vkCmdCopyBufferToImage(r->job.commands, to->buffer.buffer, image, VK_IMAGE_LAYOUT_GENERAL, 1,
                           &copy);
    const VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                         .compareEnable = is_shadow,
                                         .compareOp = VK_COMPARE_OP_LESS};
    MUST(job_create_Sampler(&r->job, &sampler, &to->image.sampler));
    to->image.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
}

static void add_binding(run *r)
{
    uint32_t set = number();
    need(set < SETS && r->binding_counts[set] < MAX_BINDINGS, "too many bindings");
    uint32_t index = r->binding_counts[set]++;
    binding *to = &r->bindings[set][index];
    const char *kind = operand();
    bool is_shadow = !strcmp(kind, "shadow");
    uint32_t layers = !strcmp(kind, "cube") ? 6 : 1;
    VkDescriptorType type = !strcmp(kind, "uniform")   ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                            : !strcmp(kind, "storage") ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                                       : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    r->layouts[set][index] =
        (VkDescriptorSetLayoutBinding){index, type, 1, VK_SHADER_STAGE_ALL, NULL};
    uint8_t *bytes = job_create_mapped_buffer(&r->job, FILE_BYTES,
                                              VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                                  VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                  VK_BUFFER_USAGE_TRANSFER_SRC_BIT,
                                              &to->buffer.buffer);
    to->buffer.range = read_file(bytes);
    if (type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        upload_texture(r, to, is_shadow, layers);
    if (type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) {
        r->result = bytes;
        r->result_size = to->buffer.range;
    }
}

static void add_constant(run *r)
{
    uint32_t index = r->constants.mapEntryCount;
    need(index < MAX_CONSTANTS, "too many constants");
    r->entries[index] = (VkSpecializationMapEntry){number(), 4 * index, 4};
    r->values[index] = number();
    r->constants = (VkSpecializationInfo){index + 1, r->entries, sizeof r->values, r->values};
}

static void bind_sets(run *r, VkPipelineBindPoint point)
{
    VkDescriptorSetLayout layouts[SETS];
    VkDescriptorSet sets[SETS];
    for (uint32_t set = 0; set < SETS; set++) {
        MUST(job_create_set(&r->job, r->layouts[set], r->binding_counts[set], &layouts[set],
                            &sets[set]));
        for (uint32_t i = 0; i < r->binding_counts[set]; i++) {
            const VkWriteDescriptorSet write = {
                .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                .dstSet = sets[set],
                .dstBinding = i,
                .descriptorCount = 1,
                .descriptorType = r->layouts[set][i].descriptorType,
                .pImageInfo = &r->bindings[set][i].image,
                .pBufferInfo = &r->bindings[set][i].buffer,
            };
            vkUpdateDescriptorSets(r->job.device->handle, 1, &write, 0, NULL);
        }
    }
    const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = SETS,
                                             .pSetLayouts = layouts};
    MUST(job_create_PipelineLayout(&r->job, &info, &r->layout));
    wait_for_all(r);
    vkCmdBindDescriptorSets(r->job.commands, point, r->layout, 0, SETS, sets, 0, NULL);
}

static VkPipelineShaderStageCreateInfo read_stage(run *r, VkShaderStageFlagBits stage)
{
    uint32_t *words = job_allocate(&r->job, FILE_BYTES, 1);
    const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = read_file(words),
                                           .pCode = words};
    VkPipelineShaderStageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .pName = "main",
        .pSpecializationInfo = &r->constants,
    };
    MUST(job_create_ShaderModule(&r->job, &code, &info.module));
    return info;
}

static void dispatch(run *r)
{
    uint32_t x = number();
    uint32_t y = number();
    bind_sets(r, VK_PIPELINE_BIND_POINT_COMPUTE);
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = read_stage(r, VK_SHADER_STAGE_COMPUTE_BIT),
        .layout = r->layout,
    };
    VkPipeline pipeline;
    MUST(job_create_compute_pipeline(&r->job, &info, &pipeline));
    vkCmdBindPipeline(r->job.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdDispatch(r->job.commands, x, y, 1);
}

static VkPipeline create_draw_pipeline(run *r, VkRenderPass pass)
{
    VkPipelineShaderStageCreateInfo stages[2];
    stages[0] = read_stage(r, VK_SHADER_STAGE_VERTEX_BIT);
    stages[1] = read_stage(r, VK_SHADER_STAGE_FRAGMENT_BIT);
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                .viewportCount = 1,
                .pViewports = &(VkViewport){0, 0, SIDE, SIDE, 0, 1},
                .scissorCount = 1,
                .pScissors = &(VkRect2D){.extent = {SIDE, SIDE}}},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                .attachmentCount = 1,
                .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}},
        .layout = r->layout,
        .renderPass = pass,
    };
    VkPipeline pipeline;
    MUST(job_create_graphics_pipeline(&r->job, &info, &pipeline));
    return pipeline;
}

static VkRenderPass begin_pass(run *r, VkFormat format, VkImageView view)
{
    const VkAttachmentDescription attachment = {.format = format,
                                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                                .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkAttachmentReference reference = {0, VK_IMAGE_LAYOUT_GENERAL};
    const VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                          .pColorAttachments = &reference};
    const VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                         .attachmentCount = 1,
                                         .pAttachments = &attachment,
                                         .subpassCount = 1,
                                         .pSubpasses = &subpass};
    const VkClearValue clear = {.color = {.float32 = {-1, -1, -1, -1}}};
    VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderArea.extent = {SIDE, SIDE},
                                   .clearValueCount = 1,
                                   .pClearValues = &clear};
    MUST(job_create_RenderPass(&r->job, &pass, &begin.renderPass));
    const VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 .renderPass = begin.renderPass,
                                                 .attachmentCount = 1,
                                                 .pAttachments = &view,
                                                 .width = SIDE,
                                                 .height = SIDE,
                                                 .layers = 1};
    MUST(job_create_Framebuffer(&r->job, &framebuffer, &begin.framebuffer));
    vkCmdBeginRenderPass(r->job.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    return begin.renderPass;
}

static void draw(run *r)
{
    const VkFormat format = VK_FORMAT_R32G32B32A32_SFLOAT;
    VkImageView view;
    VkImage target = create_image(r, format, 1, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, &view);
    bind_sets(r, VK_PIPELINE_BIND_POINT_GRAPHICS);
    VkRenderPass pass = begin_pass(r, format, view);
    vkCmdBindPipeline(r->job.commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      create_draw_pipeline(r, pass));
    vkCmdDraw(r->job.commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(r->job.commands);
    wait_for_all(r);
    VkBuffer buffer;
    r->result_size = sizeof(float[SIDE][SIDE][4]);
    r->result = job_create_mapped_buffer(&r->job, r->result_size, VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                                         &buffer);
    MUST(r->result);
    const VkBufferImageCopy copy = whole_image(format, 1);
    vkCmdCopyImageToBuffer(r->job.commands, target, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &copy);
}

static void run_one(vulkan_device *device, const char *word)
{
    run r = {.job = {.device = device, .error = &error}};
    MUST(job_begin(&r.job));
    for (; strcmp(word, "draw") != 0 && strcmp(word, "dispatch") != 0; word = operand()) {
        need(!strcmp(word, "bind") || !strcmp(word, "constant"), word);
        (!strcmp(word, "bind") ? add_binding : add_constant)(&r);
    }
    (!strcmp(word, "draw") ? draw : dispatch)(&r);
    MUST(job_submit(&r.job));
    FILE *file = fopen(operand(), "wb");
    need(file && r.result && fwrite(r.result, r.result_size, 1, file) == 1 && fclose(file) == 0,
         "can't write the result");
    job_release(&r.job);
}

int main(void)
{
    vulkan_instance instance = {0};
    vulkan_device device = {0};
    MUST(vulkan_instance_create(&instance, false, &error));
    MUST(vulkan_device_create(&device, &instance, 0, &error));
    for (const char *word; (word = next_word());)
        run_one(&device, word);
    vulkan_device_destroy(&device);
    vulkan_instance_destroy(&instance);
    return 0;
}
