/* The companion library on made-up devices, which it reaches through our vkGetInstanceProcAddr. */
#include "tests/vulkan/support.h"

#include <gcnspv/vulkan.h>
#include <stdio.h>
#include <stdlib.h>

#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
#define OTHER_DENORMALS \
    (GCNSPV_FEATURE_PRESERVE_DENORMALS_64 | GCNSPV_FEATURE_PRESERVE_DENORMALS_16)
#define TO_ZERO                                                          \
    (GCNSPV_FEATURE_ROUND_TO_ZERO_16 | GCNSPV_FEATURE_ROUND_TO_ZERO_32 | \
     GCNSPV_FEATURE_ROUND_TO_ZERO_64)
#define OF_NEWER_EXTENSIONS                                                                        \
    (GCNSPV_FEATURE_FUSED_FMA_32 | GCNSPV_FEATURE_FUSED_FMA_64 | GCNSPV_FEATURE_FLOAT_CONTROLS_2 | \
     GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE | GCNSPV_FEATURE_SUBGROUP_UNIFORM_FLOW)
#define OF_DRAW_EXTENSIONS                                                                         \
    (GCNSPV_FEATURE_IMAGE_ATOMICS_64 | GCNSPV_FEATURE_BARYCENTRICS | GCNSPV_FEATURE_VERTEX_LAYER | \
     GCNSPV_FEATURE_STENCIL_EXPORT)
#define DESKTOP_FEATURES                                                    \
    (GCNSPV_FEATURE_SUBGROUP_ARITHMETIC | GCNSPV_FEATURE_ROUND_NEAREST_16 | \
     GCNSPV_FEATURE_ROUND_TO_ZERO_16 |                                      \
     ((2 * GCNSPV_FEATURE_FULL_SUBGROUPS - 1) & ~(OF_NEWER_EXTENSIONS | OF_DRAW_EXTENSIONS)))
#define DRAW_FEATURES_OF_1_1                                                                    \
    (GCNSPV_FEATURE_IMAGE_ARRAYS | GCNSPV_FEATURE_READ_WITHOUT_FORMAT |                         \
     GCNSPV_FEATURE_WRITE_WITHOUT_FORMAT | GCNSPV_FEATURE_CUBE_ARRAYS |                         \
     GCNSPV_FEATURE_STORAGE_MULTISAMPLE | GCNSPV_FEATURE_MIN_LOD | GCNSPV_FEATURE_GEOMETRY |    \
     GCNSPV_FEATURE_TESSELLATION | GCNSPV_FEATURE_SAMPLE_SHADING | GCNSPV_FEATURE_DUAL_SOURCE | \
     GCNSPV_FEATURE_CLIP_DISTANCE | GCNSPV_FEATURE_CULL_DISTANCE | GCNSPV_FEATURE_VIEWPORTS |   \
     GCNSPV_FEATURE_DRAW_PARAMETERS | GCNSPV_FEATURE_VERTEX_STORES |                            \
     GCNSPV_FEATURE_FRAGMENT_STORES | GCNSPV_FEATURE_SUBGROUP_QUAD)
#define CORE_EXTRAS                                                                               \
    (GCNSPV_VULKAN_BLOCK_COMPRESSION | GCNSPV_VULKAN_ANISOTROPY | GCNSPV_VULKAN_STORAGE_FORMATS | \
     GCNSPV_VULKAN_GEOMETRY_POINT_SIZE)
#define SUBGROUP_STAGES (VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

/* It has every feature that it is asked about, but for those that these fields take away. */
struct VkPhysicalDevice_T {
    uint32_t api_version;
    const char *extensions[12];
    VkShaderFloatControlsIndependence independence;
    VkDeviceSize robust_alignment;
    bool lacks_full_subgroups;
    uint32_t uniform_range;
    VkDeviceSize uniform_alignment;
    VkDeviceSize robust_uniform_alignment;
};

static const struct VkPhysicalDevice_T desktop = {
    .api_version = VK_API_VERSION_1_3,
    .extensions = {VK_EXT_ROBUSTNESS_2_EXTENSION_NAME, VK_KHR_8BIT_STORAGE_EXTENSION_NAME},
    .independence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
    .robust_alignment = 4,
};

static struct VkPhysicalDevice_T device;
static gcnspv_vulkan_profile_info info;
static gcnspv_vulkan_profile *profile;

static void *find(void *chain, VkStructureType type)
{
    VkBaseOutStructure header;
    for (; chain; chain = header.pNext) {
        memcpy(&header, chain, sizeof header);
        if (header.sType == type)
            break;
    }
    return chain;
}

static VKAPI_ATTR void VKAPI_CALL get_properties(VkPhysicalDevice physical,
                                                 VkPhysicalDeviceProperties *properties)
{
    *properties = (VkPhysicalDeviceProperties){
        .apiVersion = physical->api_version,
        .limits = {.maxComputeWorkGroupInvocations = 512,
                   .maxComputeWorkGroupSize = {512, 256, 64},
                   .maxComputeSharedMemorySize = 49152,
                   .maxUniformBufferRange = physical->uniform_range,
                   .minUniformBufferOffsetAlignment = physical->uniform_alignment,
                   .minStorageBufferOffsetAlignment = 1},
    };
}

static VKAPI_ATTR void VKAPI_CALL get_properties2(VkPhysicalDevice physical,
                                                  VkPhysicalDeviceProperties2 *chain)
{
    get_properties(physical, &chain->properties);
    VkPhysicalDeviceSubgroupProperties *subgroup = find(chain, TYPE(SUBGROUP_PROPERTIES));
    VkPhysicalDeviceSubgroupSizeControlProperties *sizes =
        find(chain, TYPE(SUBGROUP_SIZE_CONTROL_PROPERTIES));
    VkPhysicalDeviceFloatControlsProperties *floats = find(chain, TYPE(FLOAT_CONTROLS_PROPERTIES));
    VkPhysicalDeviceRobustness2PropertiesEXT *robustness =
        find(chain, TYPE(ROBUSTNESS_2_PROPERTIES_EXT));
    if (subgroup) {
        subgroup->subgroupSize = 64;
        subgroup->supportedStages = SUBGROUP_STAGES;
        subgroup->supportedOperations = 0xff;
    }
    if (sizes) {
        sizes->minSubgroupSize = 32;
        sizes->maxSubgroupSize = 64;
        sizes->requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
    }
    if (floats) {
        floats->denormBehaviorIndependence = physical->independence;
        floats->roundingModeIndependence = physical->independence;
        floats->shaderDenormPreserveFloat16 = floats->shaderRoundingModeRTZFloat16 = VK_TRUE;
        floats->shaderSignedZeroInfNanPreserveFloat16 = floats->shaderRoundingModeRTEFloat16 =
            VK_TRUE;
        floats->shaderRoundingModeRTEFloat32 = floats->shaderRoundingModeRTEFloat64 = VK_TRUE;
        floats->shaderRoundingModeRTZFloat32 = floats->shaderRoundingModeRTZFloat64 = VK_TRUE;
        floats->shaderSignedZeroInfNanPreserveFloat32 = VK_TRUE;
        floats->shaderSignedZeroInfNanPreserveFloat64 = VK_TRUE;
        floats->shaderDenormPreserveFloat32 = floats->shaderDenormFlushToZeroFloat32 = VK_TRUE;
        floats->shaderDenormPreserveFloat64 = floats->shaderDenormFlushToZeroFloat64 = VK_TRUE;
    }
    if (robustness) {
        robustness->robustStorageBufferAccessSizeAlignment = physical->robust_alignment;
        robustness->robustUniformBufferAccessSizeAlignment = physical->robust_uniform_alignment;
    }
}

/* The library asks with the switches that it wants set, so leaving them means "yes". */
static VKAPI_ATTR void VKAPI_CALL get_features2(VkPhysicalDevice physical,
                                                VkPhysicalDeviceFeatures2 *chain)
{
    VkPhysicalDeviceSubgroupSizeControlFeatures *sizes =
        find(chain, TYPE(SUBGROUP_SIZE_CONTROL_FEATURES));
    if (sizes)
        sizes->computeFullSubgroups = !physical->lacks_full_subgroups;
}

static VKAPI_ATTR VkResult VKAPI_CALL get_extensions(VkPhysicalDevice physical, const char *layer,
                                                     uint32_t *count, VkExtensionProperties *list)
{
    assert_null(layer);
    for (*count = 0; physical->extensions[*count]; ++*count)
        if (list)
            snprintf(list[*count].extensionName, VK_MAX_EXTENSION_NAME_SIZE, "%s",
                     physical->extensions[*count]);
    return VK_SUCCESS;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_function(VkInstance instance, const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } functions[] = {
        {"vkGetPhysicalDeviceProperties", (PFN_vkVoidFunction)get_properties},
        {"vkGetPhysicalDeviceProperties2", (PFN_vkVoidFunction)get_properties2},
        {"vkGetPhysicalDeviceFeatures2", (PFN_vkVoidFunction)get_features2},
        {"vkEnumerateDeviceExtensionProperties", (PFN_vkVoidFunction)get_extensions},
    };
    assert_ptr_equal(instance, info.instance);
    for (size_t i = 0; i < COUNT(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    return NULL;
}

static gcnspv_status create(void)
{
    gcnspv_vulkan_profile_destroy(profile);
    return gcnspv_vulkan_profile_create(&info, &profile);
}

static const gcnspv_host *host(void)
{
    assert_int_equal(create(), GCNSPV_OK);
    return gcnspv_vulkan_profile_host(profile);
}

static int reset(void **state)
{
    (void)state;
    device = desktop;
    info = (gcnspv_vulkan_profile_info){sizeof info, VK_API_VERSION_1_3, get_function,
                                        (VkInstance)&info, .physical_device = &device};
    return 0;
}

static void test_a_desktop_gpu(void **state)
{
    (void)state;
    const gcnspv_host expected = {sizeof expected, 0x00010600, DESKTOP_FEATURES, 64,    32, 64,
                                  SUBGROUP_STAGES, 512,        {512, 256, 64},   49152, 4,  0};
    assert_memory_equal(host(), &expected, sizeof expected);
    uint32_t count;
    const char *const *names = gcnspv_vulkan_profile_extensions(profile, &count);
    assert_int_equal(count, 1);
    assert_string_equal(names[0], VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
}

static bool has_uniform_buffers(uint32_t range, uint32_t alignment, uint32_t robust_alignment)
{
    device.uniform_range = range;
    device.uniform_alignment = alignment;
    device.robust_uniform_alignment = robust_alignment;
    return host()->features & GCNSPV_FEATURE_UNIFORM_BUFFERS;
}

static void test_uniform_buffers_must_be_as_good_as_storage_ones(void **state)
{
    (void)state;
    assert_true(has_uniform_buffers(65536, 1, 4));
    assert_false(has_uniform_buffers(16384, 1, 4));
    assert_false(has_uniform_buffers(65536, 64, 4));
    assert_false(has_uniform_buffers(65536, 1, 16));
}

static void test_an_old_instance_needs_extensions(void **state)
{
    (void)state;
    info.api_version = 0;
    info.excluded_features = GCNSPV_FEATURE_ROBUST_BUFFERS | GCNSPV_FEATURE_ROBUST_IMAGES;
    const gcnspv_host *old = host();
    assert_int_equal(old->spirv_version, 0x00010300);
    assert_int_equal(old->min_subgroup_size, 64);
    assert_int_equal(old->features,
                     GCNSPV_FEATURE_INT64 | GCNSPV_FEATURE_FLOAT64 | GCNSPV_FEATURE_STORAGE_8BIT |
                         GCNSPV_FEATURE_STORAGE_16BIT | GCNSPV_FEATURE_SUBGROUP_BALLOT |
                         GCNSPV_FEATURE_SUBGROUP_SHUFFLE | GCNSPV_FEATURE_SUBGROUP_ARITHMETIC |
                         GCNSPV_FEATURE_BUFFER_ARRAYS | DRAW_FEATURES_OF_1_1);
    uint32_t count;
    const char *const *names = gcnspv_vulkan_profile_extensions(profile, &count);
    assert_int_equal(count, 1);
    assert_string_equal(names[0], VK_KHR_8BIT_STORAGE_EXTENSION_NAME);
}

static void test_a_feature_needs_all_of_its_parts(void **state)
{
    (void)state;
    uint64_t left = DESKTOP_FEATURES;
    device.robust_alignment = 16;
    assert_int_equal(host()->features, left &= ~GCNSPV_FEATURE_ROBUST_BUFFERS);
    device.lacks_full_subgroups = true;
    assert_int_equal(host()->features, left &= ~(GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL |
                                                 GCNSPV_FEATURE_FULL_SUBGROUPS));
    device.independence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY;
    assert_int_equal(host()->features, left &= ~GCNSPV_FEATURE_FLUSH_DENORMALS_64);
    device.independence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    assert_int_equal(host()->features, left &= ~(OTHER_DENORMALS | TO_ZERO));
    info.excluded_features = GCNSPV_FEATURE_INT64;
    assert_int_equal(host()->features,
                     left & ~(GCNSPV_FEATURE_INT64 | GCNSPV_FEATURE_BUFFER_ATOMICS_64));
}

static void test_features_join_the_callers_chain(void **state)
{
    (void)state;
    VkPhysicalDeviceVulkan12Features own = {TYPE(VULKAN_1_2_FEATURES),
                                            .timelineSemaphore = VK_TRUE};
    VkPhysicalDeviceFeatures2 chain = {TYPE(FEATURES_2), .pNext = &own};
    info.excluded_features = GCNSPV_FEATURE_FLOAT64;
    host();
    gcnspv_vulkan_profile_enable(profile, &chain);
    gcnspv_vulkan_profile_enable(profile, &chain); /* must not link a struct in twice */

    assert_true(chain.features.shaderInt64 && chain.features.robustBufferAccess);
    assert_false(chain.features.shaderFloat64);
    assert_ptr_equal(find(&chain, TYPE(VULKAN_1_2_FEATURES)), &own);
    assert_true(own.timelineSemaphore && own.shaderFloat16 && own.storageBuffer8BitAccess &&
                own.shaderBufferInt64Atomics);
    assert_null(find(&chain, TYPE(8BIT_STORAGE_FEATURES)));
    const VkPhysicalDeviceSubgroupSizeControlFeatures *sizes =
        find(&chain, TYPE(SUBGROUP_SIZE_CONTROL_FEATURES));
    assert_true(sizes && sizes->subgroupSizeControl && sizes->computeFullSubgroups);
}

/* The numbers are the registry's. */
static void test_extensions_newer_than_the_headers(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t type;
        VkBool32 switches[3];
    } newer[] = {
        {"VK_KHR_shader_subgroup_uniform_control_flow", 1000323000, {1}},
        {"VK_KHR_shader_maximal_reconvergence", 1000434000, {1}},
        {"VK_KHR_shader_float_controls2", 1000528000, {1}},
        {"VK_KHR_shader_fma", 1000579000, {0, 1, 1}},
    };
    for (size_t i = 0; i < COUNT(newer); i++)
        device.extensions[2 + i] = newer[i].name;
    assert_int_equal(host()->features, DESKTOP_FEATURES | OF_NEWER_EXTENSIONS);
    uint32_t count;
    gcnspv_vulkan_profile_extensions(profile, &count);
    assert_int_equal(count, 1 + COUNT(newer));

    VkPhysicalDeviceFeatures2 chain = {.sType = TYPE(FEATURES_2)};
    gcnspv_vulkan_profile_enable(profile, &chain);
    for (size_t i = 0; i < COUNT(newer); i++) {
        const VkBaseOutStructure *found = find(&chain, (VkStructureType)newer[i].type);
        assert_non_null(found);
        assert_memory_equal(found + 1, newer[i].switches, sizeof newer[i].switches);
    }
}

static void test_extensions_of_images_and_draws(void **state)
{
    (void)state;
    static const char *const names[] = {
        "VK_EXT_shader_image_atomic_int64",    "VK_KHR_fragment_shader_barycentric",
        "VK_EXT_shader_viewport_index_layer",  "VK_EXT_shader_stencil_export",
        "VK_KHR_sampler_mirror_clamp_to_edge", "VK_EXT_sampler_filter_minmax",
        "VK_EXT_custom_border_color",          "VK_EXT_non_seamless_cube_map"};
    host();
    assert_int_equal(gcnspv_vulkan_profile_extras(profile), CORE_EXTRAS);
    for (size_t i = 0; i < COUNT(names); i++)
        device.extensions[2 + i] = names[i];
    info.excluded_extras = GCNSPV_VULKAN_ANISOTROPY;
    assert_int_equal(host()->features, DESKTOP_FEATURES | OF_DRAW_EXTENSIONS);
    assert_int_equal(gcnspv_vulkan_profile_extras(profile), 0xff & ~GCNSPV_VULKAN_ANISOTROPY);
    uint32_t count;
    gcnspv_vulkan_profile_extensions(profile, &count);
    assert_int_equal(count, 1 + COUNT(names));

    /* Vulkan 1.2's struct is never added, but must agree with the extensions where it is there. */
    VkPhysicalDeviceVulkan12Features own = {.sType = TYPE(VULKAN_1_2_FEATURES)};
    VkPhysicalDeviceFeatures2 chain = {.sType = TYPE(FEATURES_2)};
    gcnspv_vulkan_profile_enable(profile, &chain);
    assert_null(find(&chain, TYPE(VULKAN_1_2_FEATURES)));
    assert_true(chain.features.shaderStorageImageExtendedFormats &&
                !chain.features.samplerAnisotropy);
    chain = (VkPhysicalDeviceFeatures2){TYPE(FEATURES_2), .pNext = &own};
    gcnspv_vulkan_profile_enable(profile, &chain);
    assert_true(own.shaderOutputLayer && own.shaderOutputViewportIndex && own.samplerFilterMinmax &&
                own.samplerMirrorClampToEdge);
}

static void test_moltenvk_has_no_usable_barycentrics(void **state)
{
    (void)state;
    device.extensions[2] = "VK_KHR_fragment_shader_barycentric";
    assert_int_equal(host()->features, DESKTOP_FEATURES | GCNSPV_FEATURE_BARYCENTRICS);
    device.extensions[3] = "VK_KHR_portability_subset";
    assert_int_equal(host()->features, DESKTOP_FEATURES);
}

static void *allocate_counted(void *user, size_t size)
{
    int *left = user;
    return (*left)-- > 0 ? malloc(size) : NULL;
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static void test_failures_have_a_status(void **state)
{
    static int allocations;
    info.struct_size = 0;
    assert_int_equal(create(), GCNSPV_ERROR_ARGUMENT);
    reset(state);
    device.api_version = VK_API_VERSION_1_0;
    assert_int_equal(create(), GCNSPV_ERROR_MISSING_FEATURE);
    reset(state);
    info.allocate = allocate_counted;
    assert_int_equal(create(), GCNSPV_ERROR_ARGUMENT);
    info.release = release;
    info.allocator_user = &allocations;
    for (int allowed = 0; allowed <= 2; allowed++) {
        assert_null(profile);
        allocations = allowed;
        assert_int_equal(create(), allowed < 2 ? GCNSPV_ERROR_OUT_OF_MEMORY : GCNSPV_OK);
    }
}

static void test_a_newer_info_is_taken_while_its_new_fields_are_zero(void **state)
{
    (void)state;
    struct {
        gcnspv_vulkan_profile_info info;
        uint64_t later;
    } newer = {info, 0};
    gcnspv_vulkan_profile *made;
    newer.info.struct_size = sizeof newer;
    assert_int_equal(gcnspv_vulkan_profile_create(&newer.info, &made), GCNSPV_OK);
    gcnspv_vulkan_profile_destroy(made);
    newer.later = 1;
    assert_int_equal(gcnspv_vulkan_profile_create(&newer.info, &made), GCNSPV_ERROR_ARGUMENT);
    info.struct_size = UINT32_MAX - 3;
    assert_int_equal(create(), GCNSPV_ERROR_ARGUMENT);
}

struct VkCommandBuffer_T {
    int draws;
};

static VKAPI_ATTR void VKAPI_CALL count_draw(VkCommandBuffer commands, VkBuffer buffer,
                                             VkDeviceSize offset, uint32_t count, uint32_t stride)
{
    (void)buffer, (void)offset, (void)count, (void)stride;
    commands->draws++;
}

static void test_nothing_is_recorded_for_a_field_that_is_newer(void **state)
{
    (void)state;
    struct VkCommandBuffer_T recorded = {0};
    const gcnspv_vulkan_commands commands = {sizeof commands, .draw_indirect = count_draw};
    const gcnspv_work work = {.struct_size = sizeof work};
    struct {
        gcnspv_vulkan_work_info info;
        uint64_t later;
    } newer = {{sizeof newer, &commands, &recorded, &work, .work_buffer = (VkBuffer)&recorded}, 0};
    assert_int_equal(gcnspv_vulkan_record_draw(&newer.info), GCNSPV_OK);
    newer.later = 1;
    assert_int_equal(gcnspv_vulkan_record_draw(&newer.info), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(recorded.draws, 1);
}

static void test_a_subgroup_size_is_pinned_only_where_needed_and_possible(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 4; i++) {
        const gcnspv_module module = {.required_subgroup_size = i & 1 ? 32 : 0};
        device.lacks_full_subgroups = !(i & 2);
        VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {0};
        VkPipelineShaderStageCreateInfo stage =
            gcnspv_vulkan_stage_info(&module, host(), VK_NULL_HANDLE, &size);
        bool pinned = i == 3;
        assert_ptr_equal(stage.pNext, pinned ? &size : NULL);
        assert_int_equal(size.requiredSubgroupSize, pinned ? 32 : 0);
        assert_int_equal(stage.flags,
                         pinned ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_a_desktop_gpu, reset),
        cmocka_unit_test_setup(test_uniform_buffers_must_be_as_good_as_storage_ones, reset),
        cmocka_unit_test_setup(test_an_old_instance_needs_extensions, reset),
        cmocka_unit_test_setup(test_a_feature_needs_all_of_its_parts, reset),
        cmocka_unit_test_setup(test_features_join_the_callers_chain, reset),
        cmocka_unit_test_setup(test_extensions_newer_than_the_headers, reset),
        cmocka_unit_test_setup(test_extensions_of_images_and_draws, reset),
        cmocka_unit_test_setup(test_moltenvk_has_no_usable_barycentrics, reset),
        cmocka_unit_test_setup(test_failures_have_a_status, reset),
        cmocka_unit_test_setup(test_a_newer_info_is_taken_while_its_new_fields_are_zero, reset),
        cmocka_unit_test(test_nothing_is_recorded_for_a_field_that_is_newer),
        cmocka_unit_test_setup(test_a_subgroup_size_is_pinned_only_where_needed_and_possible,
                               reset),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gcnspv_vulkan_profile_destroy(profile);
    return failures;
}
