/* From the words of a T# or an S# to Vulkan's structs. The words are written out from the fields in
 * AMD's register references. */
#include "tests/vulkan/support.h"
#include "vulkan/profile.h"

#define SWIZZLES(r, g, b, a)                                                         \
    (&(const VkComponentMapping){VK_COMPONENT_SWIZZLE_##r, VK_COMPONENT_SWIZZLE_##g, \
                                 VK_COMPONENT_SWIZZLE_##b, VK_COMPONENT_SWIZZLE_##a})

enum { XYZW = 0xfac, TYPE_2D = 9, TYPE_CUBE = 11 };

static gcnspv_image decode(gcnspv_isa isa, const uint32_t words[8])
{
    gcnspv_image image = {.struct_size = sizeof image};
    assert_int_equal(gcnspv_decode_image(isa, words, &image), GCNSPV_OK);
    return image;
}

/* Of 16 x 16 texels. */
static gcnspv_image gfx7_image(uint32_t data, uint32_t number, uint32_t selects)
{
    return decode(GCNSPV_ISA_GFX7, (uint32_t[8]){1, data << 20 | number << 26, 15 << 14 | 15,
                                                 (uint32_t)TYPE_2D << 28 | selects});
}

static void test_both_generations_give_the_same_fields(void **state)
{
    (void)state;
    /* Levels 2 to 5 and faces 6 to 17 of three sRGB BC3 cubes of 1000 x 1000, as ZYX1. */
    const uint32_t gfx7[8] = {0x23456789, 0x26518001, 0x00f9c3e7,
                              0xb0d5232e, 0x007fe002, 0x00022006};
    const uint32_t gfx10[8] = {0x23456789, 0xcae18001, 0x80f9c0f9, 0xb0d5232e, 0x00060011};
    for (gcnspv_isa isa = GCNSPV_ISA_GFX7; isa <= GCNSPV_ISA_GFX7_PRO; isa++) {
        bool is_gcn = isa == GCNSPV_ISA_GFX7 || isa == GCNSPV_ISA_GFX7_PRO;
        const gcnspv_image image = decode(isa, is_gcn ? gfx7 : gfx10);
        const uint32_t actual[] = {image.type,        image.data_format, image.number_format,
                                   image.block_bytes, image.size[0],     image.size[1],
                                   image.size[2],     image.base_level,  image.level_count,
                                   image.base_layer,  image.layer_count, image.total_layers,
                                   image.samples,     image.selects[0],  image.selects[3],
                                   image.tiling,      image.pitch};
        const uint32_t expected[] = {
            TYPE_CUBE, 37, 9, 16, 1000, 1000, 1, 2, 4, 6, 12, 18, 1, 6, 1, 13, is_gcn ? 1024 : 0};
        assert_memory_equal(actual, expected, sizeof expected);
        assert_int_equal(image.address, 0x12345678900);
        assert_true(image.min_lod == 1.5f);
    }
}

static void test_samples_fmasks_and_null_images(void **state)
{
    (void)state;
    gcnspv_image image = decode(GCNSPV_ISA_GFX1013, (uint32_t[8]){1, 56 << 20, 0, 0xe0030000});
    assert_true(image.samples == 8 && image.level_count == 1 && !image.is_fmask);
    assert_true(decode(GCNSPV_ISA_GFX1013, (uint32_t[8]){1, 168 << 20, 0, 0x90000000}).is_fmask);
    assert_true(gfx7_image(44, 4, XYZW).is_fmask);
    const gcnspv_image nulls[] = {
        gfx7_image(0, 0, XYZW),
        gfx7_image(15, 0, XYZW),
        gfx7_image(10, 8, XYZW),
        gfx7_image(10, 7, XYZW),
        decode(GCNSPV_ISA_GFX7, (uint32_t[8]){1, 10 << 20, 0, 0x70000000}),
        decode(GCNSPV_ISA_GFX10_3, (uint32_t[8]){1, 78 << 20, 0, 0x90000000}),
        decode(GCNSPV_ISA_GFX10_3, (uint32_t[8]){1, 183 << 20, 0, 0x90000000})};
    for (size_t i = 0; i < COUNT(nulls); i++)
        assert_true(nulls[i].type == GCNSPV_IMAGE_NULL && nulls[i].address == 0);
}

static void test_only_the_caller_s_size_is_written(void **state)
{
    (void)state;
    const uint32_t words[8] = {1, 10 << 20, 0, 0x90000000};
    gcnspv_image image = {.struct_size = offsetof(gcnspv_image, data_format), .data_format = 77};
    assert_int_equal(gcnspv_decode_image(GCNSPV_ISA_GFX7, words, &image), GCNSPV_OK);
    assert_true(image.address == 256 && image.data_format == 77);
    assert_int_equal(gcnspv_decode_image(0, words, &image), GCNSPV_ERROR_ARGUMENT);
    assert_int_equal(gcnspv_decode_sampler(GCNSPV_ISA_GFX7, words, &(gcnspv_sampler){0}),
                     GCNSPV_ERROR_ARGUMENT);
}

static void test_formats(void **state)
{
    (void)state;
    static const struct {
        uint32_t unified, flags;
        VkFormat twin;
    } rows[] = {{1, 0, VK_FORMAT_R8_UNORM},
                {17, 0, VK_FORMAT_R8G8_SSCALED},
                {36, 0, VK_FORMAT_B10G11R11_UFLOAT_PACK32},
                {50, 0, VK_FORMAT_A2B10G10R10_UNORM_PACK32},
                {74, 0, VK_FORMAT_R32G32B32_SFLOAT},
                {130, 0, VK_FORMAT_R8G8B8A8_SRGB},
                {132, 0, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32},
                {133, 0, VK_FORMAT_B5G6R5_UNORM_PACK16},
                {169, 0, VK_FORMAT_BC1_RGBA_UNORM_BLOCK},
                {172, 0, VK_FORMAT_BC2_SRGB_BLOCK},
                {176, 0, VK_FORMAT_BC4_SNORM_BLOCK},
                {177, 0, VK_FORMAT_BC5_UNORM_BLOCK},
                {180, 0, VK_FORMAT_BC6H_SFLOAT_BLOCK},
                {182, 0, VK_FORMAT_BC7_SRGB_BLOCK},
                {22, GCNSPV_VIEW_DEPTH, VK_FORMAT_D32_SFLOAT},
                {7, GCNSPV_VIEW_DEPTH, VK_FORMAT_D16_UNORM},
                {173, GCNSPV_VIEW_SRGB, VK_FORMAT_BC3_SRGB_BLOCK},
                {7, GCNSPV_VIEW_SRGB, VK_FORMAT_R16_UNORM},
                {71, GCNSPV_VIEW_RAW, VK_FORMAT_R32G32_UINT},
                {62, GCNSPV_VIEW_64_BITS, VK_FORMAT_R64_UINT},
                {56, GCNSPV_VIEW_DEPTH, VK_FORMAT_UNDEFINED},
                {43, 0, VK_FORMAT_UNDEFINED},
                {44, 0, VK_FORMAT_UNDEFINED},
                {147, 0, VK_FORMAT_UNDEFINED},
                {0, GCNSPV_VIEW_RAW, VK_FORMAT_UNDEFINED}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        const gcnspv_image image =
            decode(GCNSPV_ISA_GFX10_3, (uint32_t[8]){1, rows[i].unified << 20, 0, 0x90000000});
        assert_int_equal(gcnspv_vulkan_format(&image, rows[i].flags), rows[i].twin);
    }
}

static gcnspv_status view_of(gcnspv_image image, gcnspv_binding binding, uint32_t element,
                             VkImageViewCreateInfo *info)
{
    static VkImageViewUsageCreateInfo usage;
    return gcnspv_vulkan_view_info(&image, &binding, element, VK_NULL_HANDLE, info, &usage);
}

static void test_views(void **state)
{
    (void)state;
    gcnspv_binding binding = {GCNSPV_BINDING_SAMPLED_IMAGE, .view_type = VK_IMAGE_VIEW_TYPE_2D};
    VkImageViewCreateInfo view;
    /* A1R5G5B5 has its lowest channel in B. */
    assert_int_equal(view_of(gfx7_image(17, 0, 01056), binding, 0, &view), GCNSPV_OK);
    assert_memory_equal(&view.components, SWIZZLES(R, G, ZERO, ONE), sizeof view.components);
    binding.flags = GCNSPV_VIEW_NO_SELECTS;
    assert_int_equal(view_of(gfx7_image(17, 0, 01056), binding, 0, &view), GCNSPV_OK);
    assert_memory_equal(&view.components, SWIZZLES(B, G, R, A), sizeof view.components);
    assert_int_equal(view_of(gfx7_image(10, 4, XYZW), binding, 0, &view), GCNSPV_ERROR_ARGUMENT);

    binding = (gcnspv_binding){GCNSPV_BINDING_STORAGE_IMAGE, .view_type = VK_IMAGE_VIEW_TYPE_2D,
                               .level_count = 16};
    assert_int_equal(view_of(gfx7_image(17, 0, XYZW), binding, 0, &view), GCNSPV_ERROR_UNSUPPORTED);
    const gcnspv_image levels =
        gfx7_image(10, 9, 9 << 16 | 2 << 12 | 07456); /* of which 5 to 9 can't exist */
    for (uint32_t element = 0; element < 32; element++) {
        assert_int_equal(view_of(levels, binding, element, &view), GCNSPV_OK);
        assert_int_equal(view.subresourceRange.baseMipLevel,
                         element % 16 < 2 ? 2 + element % 16 : 4);
        assert_true(view.subresourceRange.levelCount == 1 &&
                    view.format == VK_FORMAT_R8G8B8A8_UNORM);
        assert_int_equal(view.components.r, VK_COMPONENT_SWIZZLE_IDENTITY);
    }
    VkImageCreateInfo image;
    assert_int_equal(gcnspv_vulkan_image_info(&levels, &binding, &image), GCNSPV_OK);
    assert_true(image.mipLevels == 5 && image.usage == VK_IMAGE_USAGE_STORAGE_BIT);
    binding.view_type = VK_IMAGE_VIEW_TYPE_3D;
    assert_int_equal(view_of(levels, binding, 0, &view), GCNSPV_ERROR_ARGUMENT);
}

static gcnspv_vulkan_sampler made;

static const VkSamplerCreateInfo *sampler_of(uint64_t extras, const uint32_t words[4],
                                             gcnspv_binding binding, const uint32_t *border)
{
    static gcnspv_vulkan_profile profile = {.max_anisotropy = 16, .max_lod_bias = 15};
    gcnspv_sampler sampler = {.struct_size = sizeof sampler};
    profile.extras = extras;
    made.struct_size = sizeof made;
    assert_int_equal(gcnspv_decode_sampler(GCNSPV_ISA_GFX7, words, &sampler), GCNSPV_OK);
    assert_int_equal(gcnspv_vulkan_sampler_info(&profile, &sampler, &binding, border, &made),
                     GCNSPV_OK);
    return &made.info;
}

static void test_samplers(void **state)
{
    (void)state;
    /* Mirror, mirror once and border; 8x; GREATER; no cube wrap; MAX. LODs 1.25 to 6.5, bias -2.5.
     * Linear and anisotropic linear, linear between levels. A border from the table. */
    const uint32_t words[] = {0x50004799, 0x00680140, 0x08d03d80, 0xc0000005};
    const uint32_t color[] = {0, 0, 0x3f000000, 0x3f800000};
    const VkSamplerCreateInfo *info = sampler_of(UINT64_MAX, words, (gcnspv_binding){0}, color);
    assert_int_equal(made.inexact, 0);
    assert_int_equal(info->addressModeU, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT);
    assert_int_equal(info->addressModeV, VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE);
    assert_int_equal(info->addressModeW, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER);
    assert_true(info->minFilter == VK_FILTER_LINEAR &&
                info->mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR);
    assert_true(info->minLod == 1.25f && info->maxLod == 6.5f && info->mipLodBias == -2.5f);
    assert_true(info->anisotropyEnable && info->maxAnisotropy == 8 && !info->compareEnable);
    assert_int_equal(info->flags, CUBE_SEAMS_SAMPLER_FLAG);
    assert_true(info->pNext == &made.border && made.border.pNext == &made.reduction);
    assert_int_equal(made.reduction.reductionMode, VK_SAMPLER_REDUCTION_MODE_MAX);
    assert_memory_equal(&made.border.customBorderColor, color, sizeof color);

    sampler_of(0, words, (gcnspv_binding){0}, color);
    assert_int_equal(made.inexact, GCNSPV_VULKAN_INEXACT_CLAMP | GCNSPV_VULKAN_INEXACT_BORDER |
                                       GCNSPV_VULKAN_INEXACT_FILTER |
                                       GCNSPV_VULKAN_INEXACT_CUBE_SEAMS);
    assert_true(!info->pNext && !info->flags && !info->anisotropyEnable);
    assert_int_equal(info->borderColor, VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK);

    sampler_of(UINT64_MAX, words,
               (gcnspv_binding){.flags = GCNSPV_SAMPLER_COMPARES | GCNSPV_SAMPLER_ONE_LEVEL}, NULL);
    assert_true(info->compareEnable && info->compareOp == VK_COMPARE_OP_GREATER && !info->pNext);
    assert_true(info->minLod == 0 && info->mipLodBias == 0 && info->maxLod == VK_LOD_CLAMP_NONE);
    assert_true(info->mipmapMode == VK_SAMPLER_MIPMAP_MODE_NEAREST && !info->anisotropyEnable);

    sampler_of(UINT64_MAX, words, (gcnspv_binding){.type = GCNSPV_SCALAR_UINT},
               (uint32_t[]){1, 1, 1, 1});
    assert_true(info->minFilter == VK_FILTER_NEAREST &&
                info->borderColor == VK_BORDER_COLOR_INT_OPAQUE_WHITE);
}

static void test_a_half_border_is_exact_only_under_a_point_filter(void **state)
{
    (void)state;
    for (uint32_t linear = 0; linear < 2; linear++) {
        const VkSamplerCreateInfo *info =
            sampler_of(0, (uint32_t[4]){4, 0xfff000, linear << 20}, (gcnspv_binding){0}, NULL);
        assert_int_equal(info->addressModeU, linear ? VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER
                                                    : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE);
        assert_int_equal(made.inexact, linear ? GCNSPV_VULKAN_INEXACT_CLAMP : 0);
        assert_true(info->maxLod > 0 && info->maxLod < 0.5f); /* it has no mip filter */
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_both_generations_give_the_same_fields),
        cmocka_unit_test(test_samples_fmasks_and_null_images),
        cmocka_unit_test(test_only_the_caller_s_size_is_written),
        cmocka_unit_test(test_formats),
        cmocka_unit_test(test_views),
        cmocka_unit_test(test_samplers),
        cmocka_unit_test(test_a_half_border_is_exact_only_under_a_point_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
