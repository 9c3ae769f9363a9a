/* Gives jobs to the first Vulkan device, for the benchmark and for making cases.
 *
 *   driver_job count JOB      each stage's bit, and the instructions that the driver made of it
 *   driver_job compile JOB    writes the pipeline cache that creating the pipeline leaves
 *   driver_job execute JOB    runs it, and saves its results
 *   driver_job create JOB...  the least CPU nanoseconds that creating each pipeline took
 *   driver_job run JOB...     the same for each job's dispatch */
#include "bench/driver/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 5, MOST_STATISTICS = 64 };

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

static void print_instructions(const driver *d, const job *j)
{
    const VkPipelineInfoKHR pipeline = {TYPE(PIPELINE_INFO_KHR),
                                        .pipeline = create_pipeline(d, j, VK_NULL_HANDLE)};
    VkPipelineExecutablePropertiesKHR parts[CASE_MAX_STAGES];
    uint32_t part_count = CASE_MAX_STAGES;
    for (uint32_t i = 0; i < part_count; i++)
        parts[i] = (VkPipelineExecutablePropertiesKHR){TYPE(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
    CHECK(vkGetPipelineExecutablePropertiesKHR(d->device, &pipeline, &part_count, parts));
    for (uint32_t i = 0; i < part_count; i++) {
        const VkPipelineExecutableInfoKHR part = {TYPE(PIPELINE_EXECUTABLE_INFO_KHR),
                                                  .pipeline = pipeline.pipeline,
                                                  .executableIndex = i};
        VkPipelineExecutableStatisticKHR rows[MOST_STATISTICS];
        uint32_t count = MOST_STATISTICS;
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
    VkPipeline pipeline = create_pipeline(d, j, VK_NULL_HANDLE);
    int64_t time = cpu_time() - start;
    vkDestroyPipeline(d->device, pipeline, NULL);
    return time;
}

static int64_t time_run(const driver *d, job *j)
{
    prepare_run(d, j);
    int64_t start = cpu_time();
    run(d, j);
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

static void save_cache(const driver *d, const job *j)
{
    const VkPipelineCacheCreateInfo info = {TYPE(PIPELINE_CACHE_CREATE_INFO)};
    VkPipelineCache cache;
    CHECK(vkCreatePipelineCache(d->device, &info, NULL, &cache));
    create_pipeline(d, j, cache);
    size_t size;
    CHECK(vkGetPipelineCacheData(d->device, cache, &size, NULL));
    void *bytes = malloc(size);
    require(bytes, "out of memory");
    CHECK(vkGetPipelineCacheData(d->device, cache, &size, bytes));
    require(j->cache_path, "the job names no cache");
    write_file(j->cache_path, bytes, size);
    free(bytes);
}

static void save_results(const driver *d, job *j)
{
    prepare_run(d, j);
    run(d, j);
    for (const resource *r = j->resources; r < j->resources + j->resource_count; r++)
        if (r->saved_as)
            write_file(r->saved_as, r->mapped, r->size);
}

int main(int argc, char **argv)
{
    enum { COUNT, COMPILE, EXECUTE, CREATE, RUN, NO_COMMAND };
    static const char *const commands[] = {"count", "compile", "execute", "create", "run"};
    size_t command = argc < 3 ? NO_COMMAND : 0, count = (size_t)argc - 2;
    while (command < NO_COMMAND && strcmp(argv[1], commands[command]) != 0)
        command++;
    if (command == NO_COMMAND || (command < CREATE && count != 1)) {
        fputs("usage: driver_job count|compile|execute JOB, or create|run JOB...\n", stderr);
        return 2;
    }
    const driver opened = open_driver(command == COUNT || command == COMPILE);
    job *jobs = calloc(count, sizeof *jobs);
    require(jobs, "out of memory");
    for (size_t i = 0; i < count; i++)
        read_job(&opened, &jobs[i], argv[i + 2]);
    switch (command) {
    case COUNT: print_instructions(&opened, jobs); break;
    case COMPILE: save_cache(&opened, jobs); break;
    case EXECUTE: save_results(&opened, jobs); break;
    default: print_times(&opened, jobs, count, command == CREATE ? time_creation : time_run);
    }
    free(jobs);
    return EXIT_SUCCESS;
}
