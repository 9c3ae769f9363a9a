/* The Vulkan instance, and the errors of its validation layers. */
#ifndef GCNSPV_TOOLS_VULKAN_ENGINE_INSTANCE_H
#define GCNSPV_TOOLS_VULKAN_ENGINE_INSTANCE_H

#include "tools/common/case.h"

#include <gcnspv/vulkan.h>
#include <volk.h>

#define VULKAN_API_VERSION VK_API_VERSION_1_3

/* The layers hold its address, so it must not move. */
typedef struct vulkan_instance {
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger; /* null without the validation layers */
    bool has_complaint;
    case_error complaint; /* the layers' first error since vulkan_instance_is_valid */
} vulkan_instance;

/* Start from a zeroed instance, and destroy it even if this fails. */
bool vulkan_instance_create(vulkan_instance *instance, bool validate, case_error *error);
void vulkan_instance_destroy(vulkan_instance *instance);

/* The GCNSPV_FEATURE_* bits that the instance's validation layers are too old to accept. */
uint64_t vulkan_instance_unknown_features(const vulkan_instance *instance);

/* Points volk at this instance. */
void vulkan_instance_select(const vulkan_instance *instance);

/* Fails if the layers have reported an error since the last call. */
bool vulkan_instance_is_valid(vulkan_instance *instance, case_error *error);

bool vulkan_succeeded(VkResult result, const char *function, case_error *error);

#define VULKAN_CALL(error, function, ...) vulkan_succeeded(function(__VA_ARGS__), #function, error)

#endif
