/* A T# as an image and its views. */
#include "vulkan/formats.h"

enum { CUBE_FACES = 6, FIRST_CHANNEL_SELECT = 4 };

static const gcnspv_binding for_sampling = {.kind = GCNSPV_BINDING_SAMPLED_IMAGE};

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static bool is_storage(const gcnspv_binding *binding)
{
    return binding->kind == GCNSPV_BINDING_STORAGE_IMAGE;
}

static bool is_raw(const gcnspv_binding *binding)
{
    return binding->flags & (GCNSPV_VIEW_RAW | GCNSPV_VIEW_64_BITS);
}

static bool is_cube(const gcnspv_binding *binding)
{
    return binding->view_type == VK_IMAGE_VIEW_TYPE_CUBE ||
           binding->view_type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
}

static bool is_compressed(const gcnspv_image *image)
{
    return image->data_format >= GCNSPV_FORMAT_BC1 && image->data_format <= GCNSPV_FORMAT_BC7;
}

static VkImageUsageFlags usage_of(const gcnspv_binding *binding)
{
    return is_storage(binding) ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
}

static VkImageType dimension_of_image(const gcnspv_image *image)
{
    if (image->type == GCNSPV_IMAGE_1D || image->type == GCNSPV_IMAGE_1D_ARRAY)
        return VK_IMAGE_TYPE_1D;
    return image->type == GCNSPV_IMAGE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

static VkImageType dimension_of_view(uint32_t view_type)
{
    if (view_type == VK_IMAGE_VIEW_TYPE_1D || view_type == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
        return VK_IMAGE_TYPE_1D;
    return view_type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

/* A T# may name levels past the one of a single texel, and Vulkan has none there. */
static uint32_t level_total(const gcnspv_image *image)
{
    uint32_t count = 0;
    for (uint32_t size = image->size[0] | image->size[1] | image->size[2]; size; size >>= 1)
        count++;
    return smaller(count, image->base_level + image->level_count);
}

static gcnspv_scalar_type texel_type(const gcnspv_image *image, const gcnspv_binding *binding)
{
    if (is_raw(binding) || image->number_format == GCNSPV_NUMBER_UINT)
        return GCNSPV_SCALAR_UINT;
    return image->number_format == GCNSPV_NUMBER_SINT ? GCNSPV_SCALAR_SINT : GCNSPV_SCALAR_FLOAT;
}

static VkFormat view_format(const gcnspv_image *image, const gcnspv_binding *binding)
{
    if (!is_storage(binding) || is_raw(binding))
        return gcnspv_vulkan_format(image, binding->flags);
    /* A storage view has no mapping that could put the channels in order. */
    if (is_compressed(image) ||
        gcnspv_vulkan_channel(image->data_format, 0) != VK_COMPONENT_SWIZZLE_R)
        return VK_FORMAT_UNDEFINED;
    const gcnspv_image linear = {
        .data_format = image->data_format,
        .number_format =
            image->number_format == GCNSPV_NUMBER_SRGB ? GCNSPV_NUMBER_UNORM : image->number_format,
    };
    return gcnspv_vulkan_format(&linear, 0);
}

gcnspv_status gcnspv_vulkan_image_info(const gcnspv_image *image, const gcnspv_binding *binding,
                                       VkImageCreateInfo *info)
{
    if (!image || !info || image->type == GCNSPV_IMAGE_NULL)
        return GCNSPV_ERROR_ARGUMENT;
    binding = binding ? binding : &for_sampling;
    bool views_blocks = is_raw(binding) && is_compressed(image);
    *info = (VkImageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = dimension_of_image(image),
        .format = views_blocks ? gcnspv_vulkan_format(image, 0) : view_format(image, binding),
        .extent = {image->size[0], image->size[1], image->size[2]},
        .mipLevels = level_total(image),
        .arrayLayers = image->total_layers,
        .samples = (VkSampleCountFlagBits)image->samples,
        .usage = usage_of(binding),
    };
    if (!(binding->flags & GCNSPV_VIEW_DEPTH))
        info->flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
    if (views_blocks)
        info->flags |= VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
    if (is_cube(binding)) {
        info->flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
        if (info->arrayLayers < image->base_layer + CUBE_FACES)
            info->arrayLayers = image->base_layer + CUBE_FACES;
    }
    bool has_odd_blocks = image->block_size[0] > 1 && !is_compressed(image);
    bool has_odd_faces = is_cube(binding) && image->size[0] != image->size[1];
    return info->format && !has_odd_blocks && !has_odd_faces ? GCNSPV_OK : GCNSPV_ERROR_UNSUPPORTED;
}

static VkComponentSwizzle component(const gcnspv_image *image, const gcnspv_binding *binding,
                                    uint32_t index)
{
    if (is_storage(binding) || is_raw(binding))
        return VK_COMPONENT_SWIZZLE_IDENTITY;
    if (binding->flags & GCNSPV_VIEW_NO_SELECTS)
        return gcnspv_vulkan_channel(image->data_format, index);
    uint32_t select = image->selects[index];
    if (select >= FIRST_CHANNEL_SELECT)
        return gcnspv_vulkan_channel(image->data_format, select % 4);
    return select == 1 ? VK_COMPONENT_SWIZZLE_ONE : VK_COMPONENT_SWIZZLE_ZERO;
}

static uint32_t view_layers(const gcnspv_image *image, const gcnspv_binding *binding)
{
    uint32_t layers = image->layer_count;
    switch (binding->view_type) {
    case VK_IMAGE_VIEW_TYPE_1D_ARRAY:
    case VK_IMAGE_VIEW_TYPE_2D_ARRAY: return layers;
    case VK_IMAGE_VIEW_TYPE_CUBE: return CUBE_FACES;
    case VK_IMAGE_VIEW_TYPE_CUBE_ARRAY:
        return layers < CUBE_FACES ? CUBE_FACES : layers - layers % CUBE_FACES;
    default: return 1;
    }
}

static VkImageSubresourceRange view_range(const gcnspv_image *image, const gcnspv_binding *binding,
                                          uint32_t element)
{
    uint32_t levels = level_total(image);
    uint32_t step = binding->level_count > 1 ? element % binding->level_count : 0;
    uint32_t first = smaller(image->base_level + step, levels - 1);
    return (VkImageSubresourceRange){
        .aspectMask = binding->flags & GCNSPV_VIEW_DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                         : VK_IMAGE_ASPECT_COLOR_BIT,
        .baseMipLevel = first,
        .levelCount = is_storage(binding) ? 1 : levels - first,
        .baseArrayLayer = image->base_layer,
        .layerCount = view_layers(image, binding),
    };
}

gcnspv_status gcnspv_vulkan_view_info(const gcnspv_image *image, const gcnspv_binding *binding,
                                      uint32_t element, VkImage handle, VkImageViewCreateInfo *info,
                                      VkImageViewUsageCreateInfo *usage)
{
    if (!image || !binding || !info || !usage || image->type == GCNSPV_IMAGE_NULL)
        return GCNSPV_ERROR_ARGUMENT;
    if (dimension_of_image(image) != dimension_of_view(binding->view_type) ||
        (image->samples > 1) != ((binding->flags & GCNSPV_VIEW_MULTISAMPLED) != 0) ||
        texel_type(image, binding) != binding->type)
        return GCNSPV_ERROR_ARGUMENT;
    *usage = (VkImageViewUsageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
        .usage = usage_of(binding),
    };
    *info = (VkImageViewCreateInfo){
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext = usage,
        .image = handle,
        .viewType = (VkImageViewType)binding->view_type,
        .format = view_format(image, binding),
        .components = {component(image, binding, 0), component(image, binding, 1),
                       component(image, binding, 2), component(image, binding, 3)},
        .subresourceRange = view_range(image, binding, element),
    };
    return info->format ? GCNSPV_OK : GCNSPV_ERROR_UNSUPPORTED;
}
