/* A job: one pipeline, and perhaps a dispatch or draw with it. Its file has lines of a key,
 * Vulkan's numbers and a path. Numbers that are left out are 0.
 *
 *   shader STAGE FILE                     buffer BINDING ELEMENT FORMAT FILE
 *   binding BINDING TYPE COUNT            image BINDING ELEMENT VIEW_TYPE FORMAT WIDTH HEIGHT DEPTH
 *   wave SIZE                                   LAYERS LEVELS TEXEL_SIZE FILE
 *   topology TOPOLOGY CONTROL_POINTS      sampler BINDING ELEMENT FILTER MIP_MODE WRAP COMPARE
 *   target FORMAT TEXEL_SIZE              attribute LOCATION FORMAT STRIDE PER_INSTANCE FILE
 *   dispatch X Y Z                        push 0 FILE
 *   draw VERTICES INSTANCES WIDTH HEIGHT  cache FILE
 *        REPEATS
 *   save FILE: where the buffer, image or target before it goes after a run
 *
 * The process is short-lived, so it destroys only what it creates again and again. */
#ifndef GCNSPV_BENCH_DRIVER_JOB_H
#define GCNSPV_BENCH_DRIVER_JOB_H

#include "tools/common/case.h"

#include <volk.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) require((call) == VK_SUCCESS, #call)

enum { MOST = 256, MOST_NUMBERS = 10, PUSH_BYTES = 128 };

typedef enum resource_kind { BUFFER, IMAGE, SAMPLER, ATTRIBUTE, TARGET } resource_kind;

typedef struct resource {
    resource_kind kind;
    uint32_t binding, element;
    VkFormat format;
    VkImageViewType view_type;
    VkExtent3D extent;
    uint32_t layers, levels, texel_size;
    VkSamplerCreateInfo sampler; /* with no sType if there is none */
    const char *saved_as;
    size_t size;
    uint8_t *contents; /* NULL for zeros */
    /* Once the job is recorded. An image's texels come and go through the buffer. */
    VkBuffer buffer;
    void *mapped;
    VkImage image;
} resource;

typedef struct job {
    VkPipelineShaderStageCreateInfo stages[MOST];
    VkDescriptorSetLayoutBinding bindings[MOST];
    VkVertexInputAttributeDescription attributes[MOST];
    VkVertexInputBindingDescription streams[MOST];
    VkFormat targets[CASE_COLOR_TARGETS];
    resource resources[MOST];
    uint32_t stage_count, binding_count, attribute_count, target_count, resource_count;
    VkPrimitiveTopology topology;
    uint32_t control_points, wave_size;
    uint32_t counts[3]; /* of groups, or of vertices and instances */
    uint32_t repeats;   /* of a draw, after the first */
    VkRect2D area;
    uint8_t push[PUSH_BYTES];
    const char *cache_path;
    char *text; /* which the paths point into */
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

/* Exits unless it holds. */
void require(bool holds, const char *otherwise);

void read_job(const driver *d, job *j, const char *path);
void write_file(const char *path, const void *bytes, size_t size);

static inline bool is_dispatch(const job *j)
{
    return j->stages[0].stage == VK_SHADER_STAGE_COMPUTE_BIT;
}

VkPipeline create_pipeline(const driver *d, const job *j, VkPipelineCache cache);

/* Records the job if that is still to do, and gives its buffers their first contents. */
void prepare_run(const driver *d, job *j);
void run(const driver *d, const job *j);

#endif
