#include "bench/driver/job.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "driver_job: failed: %.200s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static uint8_t *read_file(const char *path, size_t *size)
{
    case_error error;
    uint8_t *bytes = case_read_file(path[0] == '/' ? "/" : ".", path, size, &error);
    require(bytes, error.text);
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    case_error error;
    require(case_write_file(path[0] == '/' ? "/" : ".", path, bytes, size, &error), error.text);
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

static resource *add_resource(job *j, resource added, const char *path)
{
    if (*path)
        added.contents = read_file(path, &added.size);
    j->resources[j->resource_count] = added;
    return &j->resources[j->resource_count++];
}

static resource *last_resource(job *j)
{
    require(j->resource_count, "no resource comes before that line");
    return &j->resources[j->resource_count - 1];
}

/* It joins an image that has the same place and comes just before it. */
static void add_sampler(job *j, const uint32_t *n)
{
    resource *r = j->resource_count ? last_resource(j) : NULL;
    if (!r || r->kind != IMAGE || r->binding != n[0] || r->element != n[1])
        r = add_resource(j, (resource){SAMPLER, .binding = n[0], .element = n[1]}, "");
    r->sampler = (VkSamplerCreateInfo){TYPE(SAMPLER_CREATE_INFO), .magFilter = n[2],
                                       .minFilter = n[2],         .mipmapMode = n[3],
                                       .addressModeU = n[4],      .addressModeV = n[4],
                                       .addressModeW = n[4],      .compareEnable = n[5] != 0,
                                       .compareOp = n[5],         .maxLod = 15};
}

static bool read_resource(job *j, const char *key, const uint32_t *n, const char *path)
{
    if (strcmp(key, "buffer") == 0) {
        add_resource(j, (resource){BUFFER, n[0], n[1], .format = n[2]}, path);
    } else if (strcmp(key, "image") == 0) {
        add_resource(j,
                     (resource){IMAGE, n[0], n[1], .view_type = n[2], .format = n[3],
                                .extent = {n[4], n[5], n[6]}, n[7], n[8], n[9]},
                     path);
    } else if (strcmp(key, "sampler") == 0) {
        add_sampler(j, n);
    } else if (strcmp(key, "attribute") == 0) {
        uint32_t stream = j->attribute_count++;
        j->attributes[stream] = (VkVertexInputAttributeDescription){n[0], stream, n[1], 0};
        j->streams[stream] = (VkVertexInputBindingDescription){stream, n[2], n[3]};
        add_resource(j, (resource){ATTRIBUTE, .binding = stream}, path);
    } else if (strcmp(key, "target") == 0) {
        require(j->target_count < CASE_COLOR_TARGETS, "too many targets");
        j->targets[j->target_count++] = n[0];
        add_resource(j,
                     (resource){TARGET, .format = n[0], .view_type = VK_IMAGE_VIEW_TYPE_2D,
                                .layers = 1, .levels = 1, .texel_size = n[1]},
                     "");
    } else if (strcmp(key, "save") == 0) {
        last_resource(j)->saved_as = path;
    } else {
        return false;
    }
    return true;
}

static void read_line(const driver *d, job *j, char *key)
{
    char *rest = key + strcspn(key, " ");
    require(*rest, key);
    *rest++ = '\0';
    uint32_t n[MOST_NUMBERS] = {0};
    for (size_t i = 0; i < MOST_NUMBERS && isdigit((unsigned char)*rest); i++) {
        n[i] = (uint32_t)strtoul(rest, &rest, 10);
        rest += strspn(rest, " ");
    }
    if (strcmp(key, "shader") == 0) {
        add_shader(d, j, n[0], rest);
    } else if (strcmp(key, "binding") == 0) {
        j->bindings[j->binding_count++] =
            (VkDescriptorSetLayoutBinding){n[0], n[1], n[2], VK_SHADER_STAGE_ALL, NULL};
    } else if (strcmp(key, "push") == 0) {
        size_t size;
        uint8_t *bytes = read_file(rest, &size);
        require(size <= PUSH_BYTES, "too many push constants");
        memcpy(j->push, bytes, size);
        free(bytes);
    } else if (strcmp(key, "dispatch") == 0) {
        memcpy(j->counts, n, sizeof j->counts);
    } else if (strcmp(key, "draw") == 0) {
        memcpy(j->counts, n, sizeof j->counts);
        j->area.extent = (VkExtent2D){n[2], n[3]};
        j->repeats = n[4];
    } else if (strcmp(key, "topology") == 0) {
        j->topology = n[0];
        j->control_points = n[1];
    } else if (strcmp(key, "wave") == 0) {
        j->wave_size = n[0];
    } else if (strcmp(key, "cache") == 0) {
        j->cache_path = rest;
    } else {
        require(read_resource(j, key, n, rest), key);
    }
}

void read_job(const driver *d, job *j, const char *path)
{
    size_t size, lines = 0;
    char *position = NULL;
    j->text = (char *)read_file(path, &size);
    j->topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    j->area.extent = (VkExtent2D){8, 8};
    for (char *line = strtok_r(j->text, "\n", &position); line;
         line = strtok_r(NULL, "\n", &position)) {
        require(++lines <= MOST, "too many lines");
        read_line(d, j, line);
    }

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
