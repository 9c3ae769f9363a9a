#include "tools/vulkan_engine/textures.h"

#include "tools/vulkan_engine/resources.h"
#include "tools/vulkan_engine/texture_data.h"

#include <inttypes.h>
#include <string.h>

enum { STAND_IN_SAMPLES = 4 }; /* every device has images of that many */

typedef struct texture_view {
    struct texture_view *next;
    const gcnspv_binding *binding;
    uint32_t element;
    texture *texture;
    VkImageViewCreateInfo info;
    VkImageViewUsageCreateInfo usage;
    VkImageView handle;
} texture_view;

static gcnspv_image_type type_for(const gcnspv_binding *binding)
{
    switch (binding->view_type) {
    case VK_IMAGE_VIEW_TYPE_1D:
    case VK_IMAGE_VIEW_TYPE_1D_ARRAY: return GCNSPV_IMAGE_1D;
    case VK_IMAGE_VIEW_TYPE_3D: return GCNSPV_IMAGE_3D;
    default: return GCNSPV_IMAGE_2D;
    }
}

/* A storage image may declare its format, which is then the model's. */
static gcnspv_image stand_in(const gcnspv_binding *binding, const gcnspv_image *model)
{
    static const uint32_t numbers[] = {[GCNSPV_SCALAR_FLOAT] = GCNSPV_NUMBER_UNORM,
                                       [GCNSPV_SCALAR_UINT] = GCNSPV_NUMBER_UINT,
                                       [GCNSPV_SCALAR_SINT] = GCNSPV_NUMBER_SINT};
    gcnspv_image image = {
        .struct_size = sizeof image,
        .type = type_for(binding),
        .data_format =
            binding->type == GCNSPV_SCALAR_FLOAT ? GCNSPV_FORMAT_8_8_8_8 : GCNSPV_FORMAT_32,
        .number_format = numbers[binding->type],
        .block_bytes = binding->flags & GCNSPV_VIEW_64_BITS ? 8 : 4,
        .block_size = {1, 1},
        .size = {1, 1, 1},
        .level_count = 1,
        .layer_count = 1,
        .total_layers = 1,
        .samples = binding->flags & GCNSPV_VIEW_MULTISAMPLED ? STAND_IN_SAMPLES : 1,
    };
    if (binding->flags & GCNSPV_VIEW_DEPTH) {
        image.data_format = GCNSPV_FORMAT_32;
        image.number_format = GCNSPV_NUMBER_FLOAT;
    } else if (binding->kind == GCNSPV_BINDING_STORAGE_IMAGE && model) {
        image.data_format = model->data_format;
        image.number_format = model->number_format;
        image.block_bytes = model->block_bytes;
    }
    return image;
}

static bool can_share(const texture *a, const texture *b)
{
    const gcnspv_image *x = &a->image;
    const gcnspv_image *y = &b->image;
    return x->address == y->address && x->block_bytes == y->block_bytes &&
           x->samples == y->samples && memcmp(x->size, y->size, sizeof x->size) == 0 &&
           (x->data_format == y->data_format || x->block_size[0] * y->block_size[0] == 1) &&
           a->surface.info.imageType == b->surface.info.imageType &&
           a->surface.aspects == b->surface.aspects && a->is_stand_in == b->is_stand_in &&
           (!a->is_stand_in || a->is_written == b->is_written);
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static texture *find_or_add(vulkan_textures *textures, const texture *wanted)
{
    const VkImageCreateInfo *needs = &wanted->surface.info;
    for (texture *t = textures->textures; t; t = t->next) {
        if (!can_share(t, wanted))
            continue;
        VkImageCreateInfo *info = &t->surface.info;
        if (needs->usage & VK_IMAGE_USAGE_STORAGE_BIT) /* fewer formats allow this usage */
            info->format = needs->format;
        info->flags |= needs->flags;
        info->usage |= needs->usage;
        info->mipLevels = larger(info->mipLevels, needs->mipLevels);
        info->arrayLayers = larger(info->arrayLayers, needs->arrayLayers);
        t->guest_layers = larger(t->guest_layers, wanted->guest_layers);
        t->is_written |= wanted->is_written;
        return t;
    }
    texture *added = job_allocate(textures->memory->job, 1, sizeof *added);
    if (added) {
        *added = *wanted;
        added->next = textures->textures;
        textures->textures = added;
    }
    return added;
}

static gcnspv_status describe(const gcnspv_image *image, texture_view *view, texture *wanted)
{
    *wanted = (texture){
        .image = *image,
        .is_written = view->binding->access & GCNSPV_ACCESS_WRITE,
        .guest_layers = image->total_layers,
    };
    gcnspv_status status = gcnspv_vulkan_view_info(image, view->binding, view->element,
                                                   VK_NULL_HANDLE, &view->info, &view->usage);
    if (status != GCNSPV_OK)
        return status;
    wanted->surface.aspects = view->info.subresourceRange.aspectMask;
    return gcnspv_vulkan_image_info(image, view->binding, &wanted->surface.info);
}

static bool explain(const vulkan_job *job, const gcnspv_image *image, gcnspv_status status)
{
    return case_fail(
        job->error, "the image at 0x%" PRIx64 " (type %d, data format %u, number format %u): %s",
        image->address, (int)image->type, image->data_format, image->number_format,
        status == GCNSPV_ERROR_UNSUPPORTED ? "Vulkan has no twin for it"
                                           : "it is not of the kind that the module assumes");
}

static bool choose_texture(vulkan_textures *textures, const gcnspv_resource *resource,
                           texture_view *view)
{
    const vulkan_memory *memory = textures->memory;
    const gcnspv_binding *binding = view->binding;
    bool is_table = resource->kind == GCNSPV_RESOURCE_IMAGE_TABLE;
    gcnspv_image model = {.struct_size = sizeof model};
    texture wanted;
    gcnspv_decode_image(memory->guest->isa, resource->descriptor, &model);
    bool model_fits = describe(&model, view, &wanted) == GCNSPV_OK;

    gcnspv_image image =
        vulkan_read_image(memory->guest, resource, view->element / larger(binding->level_count, 1));
    gcnspv_status status = describe(&image, view, &wanted);
    bool lacks_level = view->element % larger(binding->level_count, 1) >= image.level_count;
    bool is_absent =
        is_table ? status != GCNSPV_OK || lacks_level || !vulkan_is_real_image(memory, &image)
                 : image.type == GCNSPV_IMAGE_NULL || image.is_fmask;
    if (is_absent) {
        image = stand_in(binding, model_fits ? &model : NULL);
        status = describe(&image, view, &wanted);
        wanted.is_stand_in = true;
    }
    if (status != GCNSPV_OK)
        return explain(memory->job, &image, status);
    view->texture = find_or_add(textures, &wanted);
    return view->texture != NULL;
}

static bool add_views(vulkan_textures *textures, const gcnspv_state *state,
                      const gcnspv_binding *binding)
{
    if (binding->kind != GCNSPV_BINDING_SAMPLED_IMAGE &&
        binding->kind != GCNSPV_BINDING_STORAGE_IMAGE)
        return true;
    for (uint32_t element = 0; element < binding->descriptor_count; element++) {
        texture_view *view = job_allocate(textures->memory->job, 1, sizeof *view);
        if (!view)
            return false;
        *view = (texture_view){.next = textures->views, .binding = binding, .element = element};
        textures->views = view;
        if (!choose_texture(textures, gcnspv_state_resource(state, binding->resource), view))
            return false;
    }
    return true;
}

bool vulkan_textures_upload(vulkan_textures *textures, const vulkan_stages *stages)
{
    vulkan_job *job = textures->memory->job;
    for (const vulkan_stage *stage = stages->list; stage < stages->list + stages->count; stage++)
        for (uint32_t i = 0; i < stage->module->binding_count; i++)
            if (!add_views(textures, stage->state, gcnspv_module_binding(stage->module, i)))
                return false;
    for (texture *t = textures->textures; t; t = t->next)
        if (!vulkan_texture_upload(job, textures->memory->guest, t))
            return false;
    for (texture_view *view = textures->views; view; view = view->next) {
        view->info.image = view->texture->surface.handle;
        if (!job_create_ImageView(job, &view->info, &view->handle))
            return false;
    }
    return true;
}

VkImageView vulkan_textures_view(const vulkan_textures *textures, const gcnspv_binding *binding,
                                 uint32_t element)
{
    const texture_view *view = textures->views;
    while (view->binding != binding || view->element != element)
        view = view->next;
    return view->handle;
}

bool vulkan_textures_download(const vulkan_textures *textures)
{
    for (const texture *t = textures->textures; t; t = t->next)
        if (t->is_written &&
            !vulkan_texture_download(textures->memory->job, textures->memory->guest, t))
            return false;
    return true;
}
