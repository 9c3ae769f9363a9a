#include "device.h"

enum { MOST = 16, MOST_SETS = 1024 };

static const VkImageSubresourceRange whole_target = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static bool choose_device(device *d)
{
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkPhysicalDevice all[MOST];
    uint32_t count = MOST;
    if (vkEnumeratePhysicalDevices(d->instance, &count, all) < 0)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        VkQueueFamilyProperties families[MOST];
        uint32_t family_count = MOST;
        d->physical = all[i];
        vkGetPhysicalDeviceProperties(d->physical, &properties);
        vkGetPhysicalDeviceQueueFamilyProperties(d->physical, &family_count, families);
        for (d->queue_family = 0; d->queue_family < family_count; d->queue_family++)
            if (properties.apiVersion >= VK_API_VERSION_1_3 &&
                (families[d->queue_family].queueFlags & needed) == needed)
                return true;
    }
    return false;
}

/* The profile adds what gcnspv can use to the features that the renderer wants itself. This one
 * binds no texel buffers. */
static void create_device(device *d)
{
    const gcnspv_vulkan_profile_info wanted = {sizeof wanted,
                                               VK_API_VERSION_1_3,
                                               vkGetInstanceProcAddr,
                                               d->instance,
                                               .physical_device = d->physical,
                                               .excluded_features = GCNSPV_FEATURE_TEXEL_BUFFERS};
    require(gcnspv_vulkan_profile_create(&wanted, &d->profile) == GCNSPV_OK, "no profile");
    d->host = gcnspv_vulkan_profile_host(d->profile);
    VkPhysicalDeviceVulkan13Features own = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                            .dynamicRendering = VK_TRUE};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &own};
    gcnspv_vulkan_profile_enable(d->profile, &features);

    const VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO),
                                           .queueFamilyIndex = d->queue_family, .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &features,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    info.ppEnabledExtensionNames =
        gcnspv_vulkan_profile_extensions(d->profile, &info.enabledExtensionCount);
    CHECK(vkCreateDevice(d->physical, &info, NULL, &d->handle));
}

static VkDeviceMemory allocate(const device *d, VkMemoryRequirements needs, VkFlags flags)
{
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(d->physical, &offered);
    /* Vulkan promises a type that fits. */
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || flags & ~offered.memoryTypes[type].propertyFlags)
        type++;
    const VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size,
                                       .memoryTypeIndex = type};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(d->handle, &info, NULL, &memory));
    return memory;
}

static void create_buffer(device *d)
{
    const VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO), .size = GUEST_SIZE + 4 * TARGET_SIDE * TARGET_SIDE,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    CHECK(vkCreateBuffer(d->handle, &info, NULL, &d->buffer));
    vkGetBufferMemoryRequirements(d->handle, d->buffer, &needs);
    d->buffer_memory = allocate(
        d, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK(vkBindBufferMemory(d->handle, d->buffer, d->buffer_memory, 0));
    CHECK(vkMapMemory(d->handle, d->buffer_memory, 0, VK_WHOLE_SIZE, 0, (void **)&d->mapped));
}

static void create_target(device *d)
{
    const VkImageCreateInfo info = {
        TYPE(IMAGE_CREATE_INFO),
        .imageType = VK_IMAGE_TYPE_2D,
        .format = TARGET_FORMAT,
        .extent = {TARGET_SIDE, TARGET_SIDE, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                 VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    VkMemoryRequirements needs;
    CHECK(vkCreateImage(d->handle, &info, NULL, &d->target));
    vkGetImageMemoryRequirements(d->handle, d->target, &needs);
    d->target_memory = allocate(d, needs, 0);
    CHECK(vkBindImageMemory(d->handle, d->target, d->target_memory, 0));
    const VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .image = d->target,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = TARGET_FORMAT,
                                        .subresourceRange = whole_target};
    CHECK(vkCreateImageView(d->handle, &view, NULL, &d->target_view));
}

static void create_pools(device *d)
{
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MOST * MOST_SETS},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MOST * MOST_SETS}};
    const VkDescriptorPoolCreateInfo sets = {TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                             .maxSets = MOST_SETS, .poolSizeCount = 2,
                                             .pPoolSizes = sizes};
    CHECK(vkCreateDescriptorPool(d->handle, &sets, NULL, &d->descriptors));
    const VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                          .queueFamilyIndex = d->queue_family};
    CHECK(vkCreateCommandPool(d->handle, &pool, NULL, &d->command_pool));
    const VkCommandBufferAllocateInfo one = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                             .commandPool = d->command_pool,
                                             .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(d->handle, &one, &d->commands));
}

void device_open(device *d)
{
    const VkApplicationInfo application = {TYPE(APPLICATION_INFO),
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO),
                                       .pApplicationInfo = &application};
    CHECK(volkInitialize());
    CHECK(vkCreateInstance(&info, NULL, &d->instance));
    volkLoadInstance(d->instance);
    require(choose_device(d), "there is no Vulkan 1.3 device");
    create_device(d);
    create_buffer(d);
    create_target(d);
    create_pools(d);
}

void device_close(device *d)
{
    vkDestroyCommandPool(d->handle, d->command_pool, NULL);
    vkDestroyDescriptorPool(d->handle, d->descriptors, NULL);
    vkDestroyImageView(d->handle, d->target_view, NULL);
    vkDestroyImage(d->handle, d->target, NULL);
    vkDestroyBuffer(d->handle, d->buffer, NULL);
    vkFreeMemory(d->handle, d->target_memory, NULL);
    vkFreeMemory(d->handle, d->buffer_memory, NULL);
    vkDestroyDevice(d->handle, NULL);
    gcnspv_vulkan_profile_destroy(d->profile);
    vkDestroyInstance(d->instance, NULL);
}

void device_barrier(const device *d)
{
    const VkMemoryBarrier barrier = {
        TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(d->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void device_begin_frame(device *d)
{
    const VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    CHECK(vkResetDescriptorPool(d->handle, d->descriptors, 0));
    CHECK(vkResetCommandPool(d->handle, d->command_pool, 0));
    CHECK(vkBeginCommandBuffer(d->commands, &begin));
    const VkImageMemoryBarrier barrier = {
        TYPE(IMAGE_MEMORY_BARRIER), .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = d->target, .subresourceRange = whole_target};
    vkCmdPipelineBarrier(d->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    const VkClearColorValue black = {.float32 = {0, 0, 0, 1}};
    vkCmdClearColorImage(d->commands, d->target, VK_IMAGE_LAYOUT_GENERAL, &black, 1, &whole_target);
    device_barrier(d);
}

const uint8_t *device_end_frame(device *d)
{
    const VkBufferImageCopy copy = {.bufferOffset = GUEST_SIZE,
                                    .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    .imageExtent = {TARGET_SIDE, TARGET_SIDE, 1}};
    vkCmdCopyImageToBuffer(d->commands, d->target, VK_IMAGE_LAYOUT_GENERAL, d->buffer, 1, &copy);
    device_barrier(d);
    CHECK(vkEndCommandBuffer(d->commands));
    const VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                                 .pCommandBuffers = &d->commands};
    VkQueue queue;
    vkGetDeviceQueue(d->handle, d->queue_family, 0, &queue);
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    return d->mapped + GUEST_SIZE;
}
