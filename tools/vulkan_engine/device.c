#include "tools/vulkan_engine/device.h"

#include <string.h>

#define MAX_DEVICES 64
#define MAX_QUEUE_FAMILIES 32

static const VkPhysicalDeviceType preferred_types[] = {
    VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
    VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU,  VK_PHYSICAL_DEVICE_TYPE_CPU,
    VK_PHYSICAL_DEVICE_TYPE_OTHER,
};

/* Under RADV_FORCE_FAMILY, RADV offers a GPU that compiles shaders and can't run them. */
static bool is_null_device(const VkPhysicalDeviceProperties *properties)
{
    return strstr(properties->deviceName, "Null hardware") != NULL;
}

static bool find_queue_family(vulkan_device *device, case_error *error)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    for (uint32_t i = 0; i < count && !(device->queue_flags & VK_QUEUE_GRAPHICS_BIT); i++) {
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            device->queue_family = i;
            device->queue_flags = families[i].queueFlags;
        }
    }
    return device->queue_flags || case_fail(error, "it has no compute queue");
}

static bool create_profile(vulkan_device *device, uint64_t hidden_features, case_error *error)
{
    const gcnspv_vulkan_profile_info info = {
        .struct_size = sizeof info,
        .api_version = VULKAN_API_VERSION,
        .get_instance_proc_addr = vkGetInstanceProcAddr,
        .instance = device->instance->handle,
        .physical_device = device->physical,
        .excluded_features = hidden_features | vulkan_instance_unknown_features(device->instance),
    };
    gcnspv_status status = gcnspv_vulkan_profile_create(&info, &device->profile);
    if (status == GCNSPV_ERROR_MISSING_FEATURE)
        return case_fail(error, "it is older than Vulkan 1.1");
    return status == GCNSPV_OK || case_fail(error, "%s", gcnspv_status_name(status));
}

/* What the fixed stages of a draw may need. */
static VkPhysicalDeviceFeatures renderer_features(VkPhysicalDevice physical)
{
    VkPhysicalDeviceFeatures offered;
    vkGetPhysicalDeviceFeatures(physical, &offered);
    return (VkPhysicalDeviceFeatures){
        .fullDrawIndexUint32 = offered.fullDrawIndexUint32,
        .independentBlend = offered.independentBlend,
        .multiDrawIndirect = offered.multiDrawIndirect,
        .drawIndirectFirstInstance = offered.drawIndirectFirstInstance,
        .depthClamp = offered.depthClamp,
        .largePoints = offered.largePoints,
    };
}

static bool create_handle(vulkan_device *device, case_error *error)
{
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .features = renderer_features(device->physical)};
    /* Some validation layers look only here for what an extension alone would switch on. */
    VkPhysicalDeviceVulkan12Features promoted = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    if (device->properties.apiVersion >= VK_API_VERSION_1_2)
        features.pNext = &promoted;
    gcnspv_vulkan_profile_enable(device->profile, &features);
    device->features = features.features;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = device->queue_family,
        .queueCount = 1,
        .pQueuePriorities = &priority,
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
    };
    info.ppEnabledExtensionNames =
        gcnspv_vulkan_profile_extensions(device->profile, &info.enabledExtensionCount);
    VkDevice handle;
    if (!VULKAN_CALL(error, vkCreateDevice, device->physical, &info, NULL, &handle))
        return false;
    device->handle = handle;
    vkGetDeviceQueue(handle, device->queue_family, 0, &device->queue);
    return true;
}

static bool open_device(vulkan_device *device, uint64_t hidden_features, case_error *error)
{
    if (find_queue_family(device, error) && create_profile(device, hidden_features, error) &&
        create_handle(device, error))
        return true;
    vulkan_device_destroy(device);
    return case_fail(error, "can't use %s: %s", device->properties.deviceName, error->text);
}

bool vulkan_device_create(vulkan_device *device, vulkan_instance *instance,
                          uint64_t hidden_features, case_error *error)
{
    VkPhysicalDevice candidates[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (vkEnumeratePhysicalDevices(instance->handle, &count, candidates) < 0)
        count = 0;

    case_fail(error, "there is no Vulkan device: install a GPU's driver, or lavapipe");
    for (size_t rank = 0; rank < sizeof preferred_types / sizeof *preferred_types; rank++) {
        for (uint32_t i = 0; i < count; i++) {
            *device = (vulkan_device){.instance = instance, .physical = candidates[i]};
            vkGetPhysicalDeviceProperties(device->physical, &device->properties);
            if (device->properties.deviceType == preferred_types[rank] &&
                !is_null_device(&device->properties) && open_device(device, hidden_features, error))
                return true;
        }
    }
    return false;
}

void vulkan_device_destroy(vulkan_device *device)
{
    if (device->handle && !device->is_stuck)
        vkDestroyDevice(device->handle, NULL);
    gcnspv_vulkan_profile_destroy(device->profile);
    device->handle = VK_NULL_HANDLE;
    device->profile = NULL;
}
