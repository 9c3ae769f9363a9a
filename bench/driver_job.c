/* Gives jobs to the first Vulkan device, and measures the driver.
 *
 *   driver_job count JOB      each stage's bit, and the instructions that the driver made of it
 *   driver_job create JOB...  the least CPU nanoseconds that creating each pipeline took
 *   driver_job run JOB...     the same for each job's dispatch
 *
 * A job has one line for each of these, with Vulkan's numbers. Only `run` reads the last three.
 *
 *   shader STAGE FILE                attribute LOCATION FORMAT STRIDE    buffer BINDING FILE
 *   binding BINDING TYPE COUNT       targets COUNT                       push 0 FILE
 *   wave SIZE                                                            dispatch X Y Z
 *
 * The process is short-lived, so it destroys only what it creates again and again. */
#include "tools/common/case.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <volk.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) require((call) == VK_SUCCESS, #call)

enum { MOST = 128, ROUNDS = 5, PUSH_BYTES = 128 };

typedef struct job_buffer {
    uint32_t binding;
    size_t size;
    uint8_t *contents;
    void *mapped;
} job_buffer;

typedef struct job {
    VkPipelineShaderStageCreateInfo stages[MOST];
    VkDescriptorSetLayoutBinding bindings[MOST];
    VkVertexInputAttributeDescription attributes[MOST];
    VkVertexInputBindingDescription streams[MOST];
    job_buffer buffers[MOST];
    uint32_t stage_count, binding_count, attribute_count, buffer_count, target_count;
    uint32_t wave_size, groups[3];
    uint8_t push[PUSH_BYTES];
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkCommandBuffer commands;
    int64_t least_time;
} job;

typedef struct driver {
    VkDevice device;
    VkPhysicalDeviceProperties properties;
    bool keeps_statistics;
} driver;

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "driver_job: failed: %.200s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static int64_t cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* With every core feature but robustness, as the guest's code was compiled. */
static driver open_driver(bool keeps_statistics)
{
    driver opened = {.keeps_statistics = keeps_statistics};
    const VkApplicationInfo application = {TYPE(APPLICATION_INFO),
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance_info = {TYPE(INSTANCE_CREATE_INFO),
                                                .pApplicationInfo = &application};
    VkInstance instance;
    CHECK(volkInitialize());
    CHECK(vkCreateInstance(&instance_info, NULL, &instance));
    volkLoadInstance(instance);
    VkPhysicalDevice physical;
    uint32_t count = 1;
    require(vkEnumeratePhysicalDevices(instance, &count, &physical) >= 0 && count, "no device");
    vkGetPhysicalDeviceProperties(physical, &opened.properties);

    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        TYPE(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)};
    VkPhysicalDeviceVulkan13Features features_13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                                    .pNext = keeps_statistics ? &statistics : NULL};
    VkPhysicalDeviceVulkan12Features features_12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                    .pNext = &features_13};
    VkPhysicalDeviceVulkan11Features features_11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                                    .pNext = &features_12};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &features_11};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = features_13.robustImageAccess = VK_FALSE;
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    const VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = keeps_statistics,
        .ppEnabledExtensionNames = &extension,
    };
    CHECK(vkCreateDevice(physical, &info, NULL, &opened.device));
    return opened;
}

static uint8_t *read_file(const char *path, size_t *size)
{
    case_error error;
    uint8_t *bytes = case_read_file(path[0] == '/' ? "/" : ".", path, size, &error);
    require(bytes, error.text);
    return bytes;
}

static void add_shader(const driver *d, job *j, uint32_t stage, const char *path)
{
    VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO)};
    void *code = read_file(path, &info.codeSize);
    info.pCode = code;
    VkPipelineShaderStageCreateInfo *added = &j->stages[j->stage_count++];
    *added =
        (VkPipelineShaderStageCreateInfo){TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                          .stage = (VkShaderStageFlagBits)stage, .pName = "main"};
    CHECK(vkCreateShaderModule(d->device, &info, NULL, &added->module));
    free(code);
}

static void read_line(const driver *d, job *j, char *line)
{
    char *rest = line + strcspn(line, " ");
    require(*rest, line);
    *rest++ = '\0';
    uint32_t first = (uint32_t)strtoul(rest, &rest, 10);
    const char *path = rest + strspn(rest, " ");
    uint32_t second = (uint32_t)strtoul(rest, &rest, 10), third = (uint32_t)strtoul(rest, NULL, 10);
    if (strcmp(line, "shader") == 0) {
        add_shader(d, j, first, path);
    } else if (strcmp(line, "binding") == 0) {
        j->bindings[j->binding_count++] = (VkDescriptorSetLayoutBinding){
            first, (VkDescriptorType)second, third, VK_SHADER_STAGE_ALL, NULL};
    } else if (strcmp(line, "attribute") == 0) {
        uint32_t stream = j->attribute_count++;
        j->attributes[stream] =
            (VkVertexInputAttributeDescription){first, stream, (VkFormat)second, 0};
        j->streams[stream] = (VkVertexInputBindingDescription){.binding = stream, .stride = third};
    } else if (strcmp(line, "buffer") == 0) {
        job_buffer *buffer = &j->buffers[j->buffer_count++];
        buffer->binding = first;
        buffer->contents = read_file(path, &buffer->size);
    } else if (strcmp(line, "push") == 0) {
        size_t size;
        uint8_t *bytes = read_file(path, &size);
        require(size <= PUSH_BYTES, "too many push constants");
        memcpy(j->push, bytes, size);
        free(bytes);
    } else if (strcmp(line, "dispatch") == 0) {
        memcpy(j->groups, (uint32_t[]){first, second, third}, sizeof j->groups);
    } else if (strcmp(line, "targets") == 0) {
        require(first <= CASE_COLOR_TARGETS, "too many targets");
        j->target_count = first;
    } else {
        require(strcmp(line, "wave") == 0, line);
        j->wave_size = first;
    }
}

static void read_job(const driver *d, job *j, const char *path)
{
    size_t size, lines = 0;
    char *text = (char *)read_file(path, &size), *position = NULL;
    for (char *line = strtok_r(text, "\n", &position); line;
         line = strtok_r(NULL, "\n", &position)) {
        require(++lines <= MOST, "too many lines");
        read_line(d, j, line);
    }
    free(text);

    const VkDescriptorSetLayoutCreateInfo set = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                 .bindingCount = j->binding_count,
                                                 .pBindings = j->bindings};
    CHECK(vkCreateDescriptorSetLayout(d->device, &set, NULL, &j->set_layout));
    const VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0,
                                       d->properties.limits.maxPushConstantsSize};
    const VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
        .pSetLayouts = &j->set_layout,     .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range,
    };
    CHECK(vkCreatePipelineLayout(d->device, &layout, NULL, &j->layout));
    j->least_time = INT64_MAX;
}

static VkPipeline create_draw(const driver *d, const job *j, VkPipelineCreateFlags flags)
{
    VkFormat formats[CASE_COLOR_TARGETS];
    VkPipelineColorBlendAttachmentState blends[CASE_COLOR_TARGETS];
    for (size_t i = 0; i < CASE_COLOR_TARGETS; i++) {
        formats[i] = VK_FORMAT_R32G32B32A32_SFLOAT;
        blends[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf};
    }
    const VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                                     .colorAttachmentCount = j->target_count,
                                                     .pColorAttachmentFormats = formats};
    const VkPipelineVertexInputStateCreateInfo input = {
        TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .vertexBindingDescriptionCount = j->attribute_count,
        .pVertexBindingDescriptions = j->streams,
        .vertexAttributeDescriptionCount = j->attribute_count,
        .pVertexAttributeDescriptions = j->attributes,
    };
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport = {
        TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),     .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, 8, 8, 0, 1}, .scissorCount = 1,
        .pScissors = &(VkRect2D){{0, 0}, {8, 8}},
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
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .layout = j->layout,
    };
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(d->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

static VkPipeline create_pipeline(const driver *d, const job *j)
{
    VkPipelineCreateFlags flags =
        d->keeps_statistics ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0;
    if (j->stages[0].stage != VK_SHADER_STAGE_COMPUTE_BIT)
        return create_draw(d, j, flags);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave = {
        TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
        .requiredSubgroupSize = j->wave_size};
    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = flags,
                                        .stage = j->stages[0], .layout = j->layout};
    info.stage.pNext = j->wave_size ? &wave : NULL;
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(d->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

static void print_instructions(const driver *d, const job *j)
{
    const VkPipelineInfoKHR pipeline = {TYPE(PIPELINE_INFO_KHR), .pipeline = create_pipeline(d, j)};
    VkPipelineExecutablePropertiesKHR parts[CASE_MAX_STAGES];
    uint32_t part_count = CASE_MAX_STAGES;
    for (uint32_t i = 0; i < part_count; i++)
        parts[i] = (VkPipelineExecutablePropertiesKHR){TYPE(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
    CHECK(vkGetPipelineExecutablePropertiesKHR(d->device, &pipeline, &part_count, parts));
    for (uint32_t i = 0; i < part_count; i++) {
        const VkPipelineExecutableInfoKHR part = {TYPE(PIPELINE_EXECUTABLE_INFO_KHR),
                                                  .pipeline = pipeline.pipeline,
                                                  .executableIndex = i};
        VkPipelineExecutableStatisticKHR rows[MOST / 2];
        uint32_t count = MOST / 2;
        for (uint32_t k = 0; k < count; k++)
            rows[k] = (VkPipelineExecutableStatisticKHR){TYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
        CHECK(vkGetPipelineExecutableStatisticsKHR(d->device, &part, &count, rows));
        for (uint32_t k = 0; k < count; k++)
            if (strcmp(rows[k].name, "Instructions") == 0)
                printf("%" PRIu32 " %" PRIu64 "\n", parts[i].stages, rows[k].value.u64);
    }
}

static int64_t time_creation(const driver *d, job *j)
{
    int64_t start = cpu_time();
    VkPipeline pipeline = create_pipeline(d, j);
    int64_t time = cpu_time() - start;
    vkDestroyPipeline(d->device, pipeline, NULL);
    return time;
}

/* lavapipe has one type of memory, which the host can map. */
static void bind_buffer(const driver *d, const job *j, job_buffer *buffer, VkDescriptorSet set)
{
    const VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = buffer->size,
                                     .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                              VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    VkDescriptorBufferInfo range = {.range = VK_WHOLE_SIZE};
    CHECK(vkCreateBuffer(d->device, &info, NULL, &range.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(d->device, range.buffer, &needs);
    const VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO),
                                             .allocationSize = needs.size};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(d->device, &allocation, NULL, &memory));
    CHECK(vkBindBufferMemory(d->device, range.buffer, memory, 0));
    CHECK(vkMapMemory(d->device, memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped));
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set,
                                  .dstBinding = buffer->binding, .descriptorCount = 1,
                                  .pBufferInfo = &range};
    for (uint32_t i = 0; i < j->binding_count; i++)
        if (j->bindings[i].binding == buffer->binding)
            write.descriptorType = j->bindings[i].descriptorType;
    vkUpdateDescriptorSets(d->device, 1, &write, 0, NULL);
}

static VkDescriptorSet create_set(const driver *d, job *j)
{
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MOST},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MOST}};
    const VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                             .poolSizeCount = 2, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo allocation = {
        TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1, .pSetLayouts = &j->set_layout};
    VkDescriptorSet set;
    CHECK(vkCreateDescriptorPool(d->device, &pool, NULL, &allocation.descriptorPool));
    CHECK(vkAllocateDescriptorSets(d->device, &allocation, &set));
    for (uint32_t i = 0; i < j->buffer_count; i++)
        bind_buffer(d, j, &j->buffers[i], set);
    return set;
}

static void record_dispatch(const driver *d, job *j)
{
    VkDescriptorSet set = create_set(d, j);
    const VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO)};
    VkCommandBufferAllocateInfo allocation = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                              .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    CHECK(vkCreateCommandPool(d->device, &pool, NULL, &allocation.commandPool));
    CHECK(vkAllocateCommandBuffers(d->device, &allocation, &j->commands));
    CHECK(vkBeginCommandBuffer(j->commands, &begin));
    vkCmdBindPipeline(j->commands, VK_PIPELINE_BIND_POINT_COMPUTE, create_pipeline(d, j));
    vkCmdBindDescriptorSets(j->commands, VK_PIPELINE_BIND_POINT_COMPUTE, j->layout, 0, 1, &set, 0,
                            NULL);
    vkCmdPushConstants(j->commands, j->layout, VK_SHADER_STAGE_ALL, 0, PUSH_BYTES, j->push);
    vkCmdDispatch(j->commands, j->groups[0], j->groups[1], j->groups[2]);
    CHECK(vkEndCommandBuffer(j->commands));
}

static int64_t time_dispatch(const driver *d, job *j)
{
    if (!j->commands)
        record_dispatch(d, j);
    for (uint32_t i = 0; i < j->buffer_count; i++)
        memcpy(j->buffers[i].mapped, j->buffers[i].contents, j->buffers[i].size);
    VkQueue queue;
    vkGetDeviceQueue(d->device, 0, 0, &queue);
    const VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                                 .pCommandBuffers = &j->commands};
    int64_t start = cpu_time();
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    return cpu_time() - start;
}

/* In turns, so that a busy moment slows all jobs alike. */
static void print_times(const driver *d, job *jobs, size_t count,
                        int64_t (*measure)(const driver *, job *))
{
    for (size_t turn = 0; turn < ROUNDS * count; turn++) {
        job *j = &jobs[turn % count];
        int64_t time = measure(d, j);
        if (time < j->least_time)
            j->least_time = time;
    }
    for (size_t i = 0; i < count; i++)
        printf("%" PRId64 "\n", jobs[i].least_time);
}

int main(int argc, char **argv)
{
    bool counts = argc == 3 && strcmp(argv[1], "count") == 0;
    bool creates = argc >= 3 && strcmp(argv[1], "create") == 0;
    if (!counts && !creates && (argc < 3 || strcmp(argv[1], "run") != 0)) {
        fputs("usage: driver_job count JOB | create JOB... | run JOB...\n", stderr);
        return 2;
    }
    const driver opened = open_driver(counts);
    size_t count = (size_t)argc - 2;
    job *jobs = calloc(count, sizeof *jobs);
    require(jobs, "out of memory");
    for (size_t i = 0; i < count; i++)
        read_job(&opened, &jobs[i], argv[i + 2]);
    if (counts)
        print_instructions(&opened, jobs);
    else
        print_times(&opened, jobs, count, creates ? time_creation : time_dispatch);
    free(jobs);
    return EXIT_SUCCESS;
}
