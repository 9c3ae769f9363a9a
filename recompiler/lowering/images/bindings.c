/* The bindings that hold views and samplers, each added when the code first needs it. */
#include "recompiler/lowering/images/images.h"
#include "recompiler/support/bits.h"

enum { DEFAULT_CAPACITY = 16, MAX_CAPACITY = 1 << 20, MAX_SWITCHED_ELEMENTS = 1024 };
enum { VIEW_CUBE = 3, VIEW_1D_ARRAY = 4, VIEW_CUBE_ARRAY = 6 };

uint32_t table_capacity(const lowering *l)
{
    return l->layout->table_capacity ? min_u32(l->layout->table_capacity, MAX_CAPACITY)
                                     : DEFAULT_CAPACITY;
}

static uint32_t view_type(const image_site *image)
{
    if (image->is_cube)
        return image->is_arrayed ? VIEW_CUBE_ARRAY : VIEW_CUBE;
    return image->axes - 1 + (image->is_arrayed ? VIEW_1D_ARRAY : 0);
}

static bool same_binding(const gcnspv_binding *x, const gcnspv_binding *y)
{
    return x->resource == y->resource && x->kind == y->kind && x->flags == y->flags &&
           x->view_type == y->view_type && x->type == y->type;
}

static uint64_t indexing_feature(const spirv_memory *memory)
{
    return memory->non_uniform ? GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS
                               : GCNSPV_FEATURE_IMAGE_ARRAYS;
}

static void check_reach(const lowering *l, const spirv_memory *memory)
{
    if (!memory->is_switched || memory->reach <= MAX_SWITCHED_ELEMENTS)
        return;
    uint64_t indexing = indexing_feature(memory);
    uint64_t needed = l->host->features & indexing ? GCNSPV_FEATURE_IMAGE_ARRAYS : indexing;
    if (!(l->host->features & needed))
        workspace_fail(l->space, GCNSPV_ERROR_MISSING_FEATURE, l->b->origin,
                       "an array of more than %d images or samplers needs %s, which the host lacks",
                       MAX_SWITCHED_ELEMENTS, gcnspv_feature_name(needed));
    workspace_fail(
        l->space, GCNSPV_ERROR_MISSING_FEATURE, l->b->origin,
        "the host's driver mixes up the sizes of images in an array, and the switch that "
        "avoids this can't have more than %d",
        MAX_SWITCHED_ELEMENTS);
}

static uint32_t find_memory(lowering *l, const descriptor_site *at, gcnspv_binding wanted,
                            spirv_memory memory)
{
    memory_interface *out = l->out;
    uint32_t last = at->element ? min_u32(inst_of(l, at->element)->max, table_capacity(l) - 1) : 0;
    memory.reach = (last + 1) * wanted.level_count;
    for (uint32_t i = 0; i < out->memories.count; i++) {
        spirv_memory *known = &out->memories.items[i];
        if (known->kind == memory.kind &&
            same_binding(&out->bindings.items[known->binding - l->layout->first_binding],
                         &wanted)) {
            known->reach = max_u32(known->reach, memory.reach);
            check_reach(l, known);
            return i;
        }
    }
    const planned_resource *planned = &l->plan->resources[wanted.resource];
    bool is_table = is_image_table(planned);
    memory.set = wanted.set = l->layout->set;
    memory.binding = wanted.binding = l->layout->first_binding + out->bindings.count;
    wanted.descriptor_count = wanted.level_count * (is_table ? table_capacity(l) : 1);
    memory.elements = is_table || wanted.level_count > 1 ? wanted.descriptor_count : 0;
    memory.non_uniform = planned->uses & USE_VARYING_ENTRY || wanted.level_count > 1;
    uint64_t needed = GCNSPV_FEATURE_IMAGE_ARRAYS | indexing_feature(&memory);
    /* In a wave's own flow the lanes share an index, and a switch in each slot would be huge. */
    bool mixes_sizes = l->host->workarounds & GCNSPV_WORKAROUND_IMAGE_SIZES && memory.non_uniform &&
                       memory.kind != SPIRV_MEMORY_SAMPLER && l->old->is_per_lane;
    memory.is_switched = memory.elements && ((l->host->features & needed) != needed || mixes_sizes);
    check_reach(l, &memory);
    if (out->memories.count >= 1u << IR_TEXTURE_SAMPLER_SHIFT)
        workspace_fail(l->space, GCNSPV_ERROR_LIMIT, l->b->origin,
                       "the module has too many bindings");
    memory.view_type = wanted.view_type;
    memory.scalar = wanted.type;
    memory.has_samples = wanted.flags & GCNSPV_VIEW_MULTISAMPLED;
    LIST_ADD_LASTING(l->space, out->bindings) = wanted;
    return add_memory(l, memory);
}

static gcnspv_binding view_binding(const image_site *image, gcnspv_binding_kind kind,
                                   uint32_t flags, uint32_t access)
{
    bool is_raw = flags & (GCNSPV_VIEW_RAW | GCNSPV_VIEW_64_BITS);
    return (gcnspv_binding){.kind = kind,
                            .resource = image->at.resource,
                            .access = access,
                            .flags = flags | (image->has_samples ? GCNSPV_VIEW_MULTISAMPLED : 0),
                            .view_type = view_type(image),
                            .type = is_raw ? GCNSPV_SCALAR_UINT : image->scalar,
                            .level_count = 1};
}

uint32_t sampled_memory(lowering *l, const image_site *image, uint32_t view_flags)
{
    uint32_t access = l->plan->resources[image->at.resource].access &
                      ~(GCNSPV_ACCESS_WRITE | GCNSPV_ACCESS_ATOMIC);
    return find_memory(l, &image->at,
                       view_binding(image, GCNSPV_BINDING_SAMPLED_IMAGE, view_flags, access),
                       (spirv_memory){.kind = SPIRV_MEMORY_SAMPLED_IMAGE});
}

static bool has_other_texels(const resource_plan *plan, uint32_t resource)
{
    for (uint32_t i = 0; i < plan->resource_count; i++)
        if (i != resource && plan->resources[i].uses & USE_TEXELS)
            return true;
    return plan->resources[resource].uses & (USE_OWN_FORMAT | USE_ATOMIC_64 | USE_LEVELS);
}

uint32_t storage_memory(lowering *l, const image_site *image, uint32_t view_flags, uint32_t format)
{
    const planned_resource *planned = &l->plan->resources[image->at.resource];
    gcnspv_binding binding = view_binding(image, GCNSPV_BINDING_STORAGE_IMAGE, view_flags,
                                          planned->access & ~GCNSPV_ACCESS_DEPTH_COMPARE);
    binding.level_count = 1 + bit_field(image->at.key.facts, KEY_LAST_LEVEL, 4);
    return find_memory(l, &image->at, binding,
                       (spirv_memory){.kind = SPIRV_MEMORY_STORAGE_IMAGE,
                                      .format = format,
                                      .written = planned->access & GCNSPV_ACCESS_WRITE,
                                      .is_read = planned->access & GCNSPV_ACCESS_READ,
                                      .aliased = has_other_texels(l->plan, image->at.resource),
                                      .coherent = l->plan->uses & USE_ORDER});
}

uint32_t sampler_memory(lowering *l, const descriptor_site *sampler, uint32_t flags,
                        gcnspv_scalar_type border)
{
    gcnspv_binding binding = {
        .kind = GCNSPV_BINDING_SAMPLER,
        .resource = sampler->resource,
        .access = GCNSPV_ACCESS_READ |
                  (flags & GCNSPV_SAMPLER_COMPARES ? GCNSPV_ACCESS_DEPTH_COMPARE : 0),
        .flags = flags,
        .type = border,
        .level_count = 1};
    return find_memory(l, sampler, binding, (spirv_memory){.kind = SPIRV_MEMORY_SAMPLER});
}
