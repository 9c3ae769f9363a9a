/* The types and variables of images and samplers. */
#include "recompiler/backend_spirv/emitter.h"

enum { VIEW_CUBE = 3, VIEW_1D_ARRAY = 4, VIEW_CUBE_ARRAY = 6 };

static SpvDim dimension_of(const spirv_memory *memory)
{
    if (memory->view_type == SPIRV_VIEW_BUFFER)
        return SpvDimBuffer;
    if (memory->view_type == VIEW_CUBE || memory->view_type == VIEW_CUBE_ARRAY)
        return SpvDimCube;
    return (SpvDim)(SpvDim1D + memory->view_type % VIEW_1D_ARRAY);
}

uint32_t spirv_image_axes(const spirv_memory *memory)
{
    return dimension_of(memory) == SpvDimCube ? 3 : 1 + (uint32_t)dimension_of(memory) - SpvDim1D;
}

static bool is_extended(uint32_t format)
{
    return (format >= SpvImageFormatRg32f && format <= SpvImageFormatR8Snorm) ||
           (format >= SpvImageFormatRg32i && format <= SpvImageFormatR8i) ||
           (format >= SpvImageFormatRgb10a2ui && format <= SpvImageFormatR8ui);
}

static void require_for_storage(spirv_emitter *e, const spirv_memory *memory)
{
    if (memory->has_samples)
        spirv_require(e, SPIRV_NEED_STORAGE_MULTISAMPLE);
    if (memory->has_samples && memory->view_type >= VIEW_1D_ARRAY)
        spirv_require(e, SPIRV_NEED_MULTISAMPLE_ARRAY);
    if (is_extended(memory->format))
        spirv_require(e, SPIRV_NEED_EXTENDED_FORMATS);
    if (memory->format == SpvImageFormatR64ui)
        spirv_require(e, SPIRV_NEED_IMAGES_64);
    if (memory->format == SpvImageFormatUnknown && memory->is_read)
        spirv_require(e, SPIRV_NEED_READ_WITHOUT_FORMAT);
    if (memory->format == SpvImageFormatUnknown && memory->written)
        spirv_require(e, SPIRV_NEED_WRITE_WITHOUT_FORMAT);
}

static uint32_t image_type(spirv_emitter *e, const spirv_memory *memory)
{
    bool is_storage = memory->kind == SPIRV_MEMORY_STORAGE_IMAGE;
    if (is_storage)
        require_for_storage(e, memory);
    if (dimension_of(memory) == SpvDim1D)
        spirv_require(e, is_storage ? SPIRV_NEED_STORAGE_1D : SPIRV_NEED_SAMPLED_1D);
    bool is_buffer = memory->view_type == SPIRV_VIEW_BUFFER;
    if (is_buffer)
        spirv_require(e, is_storage ? SPIRV_NEED_STORAGE_TEXELS : SPIRV_NEED_UNIFORM_TEXELS);
    if (memory->view_type == VIEW_CUBE_ARRAY)
        spirv_require(e, SPIRV_NEED_CUBE_ARRAYS);
    uint32_t texel = spirv_type_id(
        e, memory->format == SpvImageFormatR64ui ? SPIRV_U64 : spirv_vector_of(memory->scalar, 1));
    return spirv_unique_type(e, SpvOpTypeImage,
                             SPIRV_WORDS(texel, dimension_of(memory), 0,
                                         memory->view_type >= VIEW_1D_ARRAY && !is_buffer,
                                         memory->has_samples, 1u + is_storage, memory->format));
}

static void decorate_storage(spirv_emitter *e, uint32_t index, uint32_t id)
{
    const spirv_memory *memory = &e->target->memories[index];
    bool is_polled = false;
    for (uint32_t i = e->first_views[index]; i; i = e->views.items[i].next)
        is_polled |= e->views.items[i].is_polled;
    if (!memory->written)
        SPIRV_DECORATE(e, id, SpvDecorationNonWritable);
    if (!memory->is_read)
        SPIRV_DECORATE(e, id, SpvDecorationNonReadable);
    if (memory->aliased)
        SPIRV_DECORATE(e, id, SpvDecorationAliased);
    if (spirv_is_coherent(e, memory))
        SPIRV_DECORATE(e, id, SpvDecorationCoherent);
    if (is_polled)
        SPIRV_DECORATE(e, id, SpvDecorationVolatile);
}

spirv_handle *spirv_handle_of(spirv_emitter *e, uint32_t index)
{
    const spirv_memory *memory = &e->target->memories[index];
    if (!e->handles)
        e->handles = NEW_ZEROED(e->space, spirv_handle, e->target->memory_count);
    spirv_handle *handle = &e->handles[index];
    if (handle->variable)
        return handle;
    handle->type = memory->kind == SPIRV_MEMORY_SAMPLER
                       ? spirv_unique_type(e, SpvOpTypeSampler, NULL, 0)
                       : image_type(e, memory);
    uint32_t whole =
        memory->elements ? spirv_array_type(e, handle->type, memory->elements) : handle->type;
    handle->variable =
        spirv_variable(e, SPIRV_IN_HANDLE, spirv_pointer_type(e, SPIRV_IN_HANDLE, whole));
    SPIRV_DECORATE(e, handle->variable, SpvDecorationDescriptorSet, memory->set);
    SPIRV_DECORATE(e, handle->variable, SpvDecorationBinding, memory->binding);
    if (memory->kind == SPIRV_MEMORY_STORAGE_IMAGE)
        decorate_storage(e, index, handle->variable);
    return handle;
}
