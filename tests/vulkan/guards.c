/* The parts of the engine that judge a module: they must notice a faulty one, and read back what it
 * did. The recompiler makes no faulty module, so these tests go around it. */
#include "tests/vulkan/support.h"
#include "tools/vulkan_engine/pipeline.h"
#include "tools/vulkan_engine/surface.h"

#define ADDRESS 0x200000010ull
#define SIZE 16

static vulkan_instance instance;
static vulkan_device device;
static guest_case guest;
static vulkan_memory memory;
static case_error error;
static vulkan_job job = {.device = &device, .error = &error};

static int set_up(void **state)
{
    (void)state;
    if (!vulkan_instance_create(&instance, true, &error) ||
        !vulkan_device_create(&device, &instance, 0, &error) ||
        !case_add_segment(&guest, ADDRESS, NULL, SIZE, &error) ||
        !vulkan_memory_plan(&memory, &job, &guest) || !vulkan_memory_upload(&memory, 0))
        fail_msg("%s", error.text);
    return instance.messenger ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    job_release(&job);
    vulkan_device_destroy(&device);
    vulkan_instance_destroy(&instance);
    case_free(&guest);
    return instance.has_complaint ? -1 : 0;
}

static void test_a_validation_error_fails_the_run(void **state)
{
    (void)state;
    /* A header, OpCapability Shader and OpMemoryModel, but no entry point. */
    const uint32_t words[] = {0x07230203, 0x00010300, 0, 1, 0, 0x00020011, 1, 0x0003000e, 0, 1};
    const gcnspv_module module = {
        .vulkan_stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .words = words,
        .word_count = COUNT(words),
    };
    vulkan_pipeline pipeline = {.memory = &memory, .stages = {{{.module = &module}}, 1}};
    assert_false(vulkan_pipeline_prepare(&pipeline));
    assert_mentions(error.text, "validation layers");
    assert_mentions(error.text, "OpEntryPoint");
    assert_true(vulkan_instance_is_valid(&instance, &error));
}

static void test_a_write_beside_a_segment_is_caught(void **state)
{
    (void)state;
    uint8_t *segment = memory.bytes + memory.regions[0].offset;
    for (int at = -1; at <= SIZE; at++) {
        bool inside = at >= 0 && at < SIZE;
        segment[at] ^= 1;
        assert_int_equal(vulkan_memory_download(&memory), inside);
        if (inside)
            assert_int_equal(guest.segments[0].bytes[at], 1);
        else
            assert_mentions(error.text, "unmapped");
        segment[at] ^= 1;
    }
}

static void test_every_sample_survives_a_copy(void **state)
{
    (void)state;
    enum { SAMPLES = 3 * 2 * 2 * 4 };
    for (uint32_t size = 1; size <= 16; size *= 2) {
        uint8_t written[SAMPLES * 16];
        uint8_t read[sizeof written] = {0};
        for (size_t i = 0; i < sizeof written; i++)
            written[i] = (uint8_t)(i % 251 + 1);
        vulkan_surface surface = {
            {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
             .format = gcnspv_vulkan_format(&(gcnspv_image){.block_bytes = size}, GCNSPV_VIEW_RAW),
             .extent = {3, 2, 1}, .mipLevels = 1, .arrayLayers = 2,
             .samples = VK_SAMPLE_COUNT_4_BIT, .usage = VK_IMAGE_USAGE_STORAGE_BIT},
            .aspects = VK_IMAGE_ASPECT_COLOR_BIT};
        const surface_part part = {surface.aspects, 0, size, (size_t)SAMPLES * size};
        if (!vulkan_surface_create(&job, &surface) ||
            !vulkan_surface_write(&job, &surface, &part, written) ||
            !vulkan_surface_read(&job, &surface, &part, read))
            fail_msg("%s", error.text);
        assert_memory_equal(read, written, part.size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_validation_error_fails_the_run),
        cmocka_unit_test(test_a_write_beside_a_segment_is_caught),
        cmocka_unit_test(test_every_sample_survives_a_copy),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
