#include "tools/vulkan_engine/instance.h"

#include <string.h>

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define MAX_LAYERS 128

#ifdef __SANITIZE_ADDRESS__
/* What a driver's globals point to looks leaked once the loader has unloaded the driver. Keeping
 * drivers loaded needs no suppressions, which would also hide Vulkan objects that we leak. */
__attribute__((visibility("default"))) int dlclose(void *library)
{
    (void)library;
    return 0;
}
#endif

static const char *result_text(VkResult result)
{
    switch (result) {
    case VK_TIMEOUT: return "the device took too long";
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory";
    case VK_ERROR_INITIALIZATION_FAILED: return "initialization failed";
    case VK_ERROR_DEVICE_LOST: return "the device was lost";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no working Vulkan driver is installed";
    default: return "failed";
    }
}

bool vulkan_succeeded(VkResult result, const char *function, case_error *error)
{
    return result == VK_SUCCESS ||
           case_fail(error, "%s: %s (VkResult %d)", function, result_text(result), (int)result);
}

static VKAPI_ATTR VkBool32 VKAPI_CALL note_complaint(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
    const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity;
    (void)types;
    vulkan_instance *instance = user;
    if (!instance->has_complaint) {
        instance->has_complaint = true;
        case_fail(&instance->complaint, "validation layers: %s", data->pMessage);
        for (char *c = instance->complaint.text; *c; c++)
            if (*c == '\n')
                *c = ' ';
    }
    return VK_FALSE;
}

static bool create_messenger(vulkan_instance *instance, case_error *error)
{
    /* Errors of the general type are the loader's, about drivers that we then don't use. */
    const VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = note_complaint,
        .pUserData = instance,
    };
    return VULKAN_CALL(error, vkCreateDebugUtilsMessengerEXT, instance->handle, &info, NULL,
                       &instance->messenger);
}

static VkResult create_handle(bool validate, VkInstance *handle)
{
    const char *const layer = VALIDATION_LAYER;
    const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                      VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    /* The layers' cache is a file of modules that they won't check again. */
    const VkValidationFeatureDisableEXT cache =
        VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
    const VkValidationFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .disabledValidationFeatureCount = 1,
        .pDisabledValidationFeatures = &cache,
    };
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "gcnspv",
        .apiVersion = VULKAN_API_VERSION,
    };
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validate ? &features : NULL,
        .pApplicationInfo = &application,
        .enabledLayerCount = validate ? 1 : 0,
        .ppEnabledLayerNames = &layer,
        .enabledExtensionCount = validate ? 2 : 0,
        .ppEnabledExtensionNames = extensions,
    };
    return vkCreateInstance(&info, NULL, handle);
}

bool vulkan_instance_create(vulkan_instance *instance, bool validate, case_error *error)
{
    if (volkInitialize() != VK_SUCCESS)
        return case_fail(error, "the Vulkan loader (libvulkan) is not installed");
    VkInstance handle;
    VkResult result = create_handle(validate, &handle);
    if (validate && result == VK_ERROR_LAYER_NOT_PRESENT) {
        validate = false;
        result = create_handle(validate, &handle);
    }
    if (!vulkan_succeeded(result, "vkCreateInstance", error))
        return false;
    instance->handle = handle;
    volkLoadInstance(handle);
    return !validate || create_messenger(instance, error);
}

void vulkan_instance_destroy(vulkan_instance *instance)
{
    if (instance->messenger)
        vkDestroyDebugUtilsMessengerEXT(instance->handle, instance->messenger, NULL);
    if (instance->handle)
        vkDestroyInstance(instance->handle, NULL);
}

uint64_t vulkan_instance_unknown_features(const vulkan_instance *instance)
{
    VkLayerProperties layers[MAX_LAYERS];
    uint32_t count = MAX_LAYERS;
    uint64_t unknown = 0;
    if (!instance->messenger || vkEnumerateInstanceLayerProperties(&count, layers) < 0)
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(layers[i].layerName, VALIDATION_LAYER) != 0)
            continue;
        if (layers[i].specVersion < VK_MAKE_API_VERSION(0, 1, 3, 280))
            unknown |= GCNSPV_FEATURE_FLOAT_CONTROLS_2 | GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE;
        if (layers[i].specVersion < VK_MAKE_API_VERSION(0, 1, 4, 335))
            unknown |= GCNSPV_FEATURE_FUSED_FMA_32 | GCNSPV_FEATURE_FUSED_FMA_64;
    }
    return unknown;
}

void vulkan_instance_select(const vulkan_instance *instance)
{
    if (instance->handle && volkGetLoadedInstance() != instance->handle)
        volkLoadInstance(instance->handle);
}

bool vulkan_instance_is_valid(vulkan_instance *instance, case_error *error)
{
    if (!instance->has_complaint)
        return true;
    instance->has_complaint = false;
    *error = instance->complaint;
    return false;
}
