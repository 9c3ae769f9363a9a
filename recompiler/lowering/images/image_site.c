/* From a T# or an S# to the host's view of it, and to the binding that holds that. */
#include "recompiler/descriptors/descriptor.h"
#include "recompiler/lowering/images/images.h"
#include "recompiler/support/bits.h"

enum { DEFAULT_CAPACITY = 16, MAX_CAPACITY = 1 << 20, MAX_SWITCHED_ELEMENTS = 1024 };
enum { VIEW_CUBE = 3, VIEW_1D_ARRAY = 4, VIEW_CUBE_ARRAY = 6 };
enum { IDENTITY_SELECTS = 4 | 5 << 3 | 6 << 6 | 7 << 9 };

static uint32_t table_capacity(const lowering *l)
{
    return l->layout->table_capacity ? min_u32(l->layout->table_capacity, MAX_CAPACITY)
                                     : DEFAULT_CAPACITY;
}

void open_descriptor(lowering *l, const ir_inst *descriptor, uint32_t resource, descriptor_site *at)
{
    ir_builder *b = l->b;
    const planned_resource *planned = &l->plan->resources[resource];
    *at = (descriptor_site){.resource = resource, .valid = IR_TRUE};
    at->key = l->keys ? l->keys[resource] : (resource_key){KEY_UNKNOWN_IMAGE, 0};
    if (!is_image_table(planned) || at->key.facts & KEY_NULL)
        return;
    add_caveat(l, GCNSPV_CAVEAT_DESCRIPTOR,
               "every entry of a table of images or samplers is taken to be like its model, in its "
               "type and in all that the module works out by itself, and one outside it is null");
    uint32_t stride = table_stride(planned);
    at->offset = plus(l, descriptor->arg[0], planned->model_entry * stride);
    ir_ref entry = ir_binary_u32(b, IR_OP_UDIV, at->offset, stride);
    ir_ref count = read_datum(l, GCNSPV_DATA_TABLE_SIZE, resource);
    at->valid =
        ir_binary(b, IR_OP_ULT, entry, ir_binary_u32(b, IR_OP_UMIN, count, table_capacity(l)));
    at->element = ir_binary_u32(b, IR_OP_UMIN, entry, table_capacity(l) - 1);
}

static resource_key assumed_key(lowering *l, uint32_t resource, uint32_t mode)
{
    const planned_resource *planned = &l->plan->resources[resource];
    uint32_t type = mode & IMAGE_HAS_DIM   ? mode & IMAGE_DIM
                    : mode & IMAGE_ARRAYED ? GCNSPV_IMAGE_2D_ARRAY & 7
                                           : GCNSPV_IMAGE_2D & 7;
    uint32_t scalar =
        planned->access & GCNSPV_ACCESS_ATOMIC ? GCNSPV_SCALAR_UINT : GCNSPV_SCALAR_FLOAT;
    resource_key key = {KEY_UNKNOWN_IMAGE | KEY_HAS_LEVELS | type << KEY_IMAGE_TYPE |
                            scalar << KEY_SCALAR_TYPE | 4u << KEY_SAMPLES,
                        (uint32_t)IDENTITY_SELECTS << KEY_IMAGE_SELECTS};
    if (planned->access & GCNSPV_ACCESS_WRITE)
        key.facts |= KEY_STORED | (planned->uses & USE_LEVELS ? 15u << KEY_LAST_LEVEL : 0);
    if (planned->access & GCNSPV_ACCESS_ATOMIC || planned->uses & USE_OWN_FORMAT)
        key.layout |= (planned->uses & USE_ATOMIC_64 ? IMAGE_FORMAT_32_32 : IMAGE_FORMAT_32) |
                      NUMBER_UINT << KEY_NUMBER_FORMAT;
    add_caveat(
        l, GCNSPV_CAVEAT_DESCRIPTOR,
        "an image is taken to have the view type and texel type that its binding gives, a "
        "depth format where it is compared, plain selects where it is stored to or compared, "
        "and samplers with normalized coordinates and no forced degamma");
    return key;
}

static void describe_address(image_site *image, gcnspv_image_type type)
{
    static const uint8_t axes[8] = {1, 2, 3, 2, 1, 2, 2, 2};
    bool has_dim = image->mode & IMAGE_HAS_DIM;
    gcnspv_image_type given =
        has_dim ? (gcnspv_image_type)(GCNSPV_IMAGE_1D + (image->mode & IMAGE_DIM)) : type;
    image->axes = axes[type & 7];
    image->given_axes = axes[given & 7];
    image->gives_sample = given >= GCNSPV_IMAGE_2D_MSAA;
    image->gives_layer = has_dim ? given > GCNSPV_IMAGE_CUBE && given != GCNSPV_IMAGE_2D_MSAA
                                 : image->mode & IMAGE_ARRAYED && given != GCNSPV_IMAGE_3D;
    image->gives_layer |= given == GCNSPV_IMAGE_CUBE;
    image->is_cube = image->is_cube && given == GCNSPV_IMAGE_CUBE;
}

void open_image(lowering *l, const ir_inst *descriptor, uint32_t resource, uint32_t mode,
                bool is_sampled, image_site *image)
{
    *image = (image_site){.mode = mode};
    open_descriptor(l, descriptor, resource, &image->at);
    if (image_has(image, KEY_UNKNOWN_IMAGE))
        image->at.key = assumed_key(l, resource, mode);
    uint32_t facts = image->at.key.facts;
    gcnspv_image_type type =
        (gcnspv_image_type)(GCNSPV_IMAGE_1D + bit_field(facts, KEY_IMAGE_TYPE, 3));
    image->scalar = (gcnspv_scalar_type)bit_field(facts, KEY_SCALAR_TYPE, 2);
    image->has_samples = type >= GCNSPV_IMAGE_2D_MSAA;
    image->is_cube = type == GCNSPV_IMAGE_CUBE && is_sampled;
    describe_address(image, type);
    image->is_arrayed = image->is_cube ? facts & KEY_CUBE_ARRAY
                                       : type >= GCNSPV_IMAGE_CUBE && type != GCNSPV_IMAGE_2D_MSAA;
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
    if (memory->is_switched && memory->reach > MAX_SWITCHED_ELEMENTS)
        workspace_fail(l->space, GCNSPV_ERROR_MISSING_FEATURE, l->b->origin,
                       "an array of more than %d images or samplers needs %s, which the host lacks",
                       MAX_SWITCHED_ELEMENTS, gcnspv_feature_name(indexing_feature(memory)));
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
    memory.is_switched = memory.elements && (l->host->features & needed) != needed;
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

ir_ref descriptor_bits(lowering *l, const descriptor_site *at, uint32_t word, uint32_t first_bit,
                       uint32_t bit_count)
{
    ir_ref value = read_datum(l, GCNSPV_DATA_DESCRIPTOR_WORD, 8 * at->resource + word);
    return ir_field(l->b, IR_OP_UBFE, value, first_bit, bit_count);
}

ir_ref build_texture(lowering *l, const texture_op *op)
{
    ir_inst first = {.op = IR_OP_OPERANDS,
                     .type = IR_ADDRESS,
                     .flags = op->kind < IR_TEXTURE_FETCH ? 0xf : 0,
                     .imm = op->constant_offset,
                     .arg = {op->coordinates, op->level, op->reference, op->min_lod}};
    ir_inst second = {
        .op = IR_OP_OPERANDS,
        .type = IR_ADDRESS,
        .flags = 1 << IR_TEXTURE_DX | 1 << IR_TEXTURE_DY,
        .imm = op->in_step,
        .arg = {op->gradients[0], op->gradients[1], op->elements[0], op->elements[1]}};
    ir_inst texture = {.op = IR_OP_TEXTURE,
                       .type = (uint8_t)op->type,
                       .flags = (uint8_t)op->kind,
                       .imm = op->image | op->sampler << IR_TEXTURE_SAMPLER_SHIFT};
    texture.arg[0] = ir_build_in_place(l->b, &first);
    texture.arg[1] = ir_build_in_place(l->b, &second);
    return ir_build_in_place(l->b, &texture);
}

/* A level's size is worked out from the first one's, since lavapipe answers for one lane only. */
ir_ref query_size(lowering *l, const image_site *image, uint32_t memory, ir_ref element,
                  ir_ref level)
{
    ir_builder *b = l->b;
    uint32_t count = image->axes + image->is_arrayed;
    ir_ref first = build_texture(l, &(texture_op){.kind = IR_TEXTURE_SIZE,
                                                  .type = ir_vector_type(count),
                                                  .image = memory,
                                                  .level = level ? IR_ZERO : IR_NONE,
                                                  .elements = {element}});
    if (!level || level == IR_ZERO)
        return first;
    ir_ref sizes[CHANNELS];
    level = ir_binary_u32(b, IR_OP_AND, level, 31);
    for (uint32_t i = 0; i < count; i++) {
        sizes[i] = ir_extract(b, first, i);
        if (i < image->axes)
            sizes[i] = ir_binary_u32(b, IR_OP_UMAX, ir_binary(b, IR_OP_SHR, sizes[i], level), 1);
    }
    return ir_vector(b, sizes, count);
}

ir_ref query_levels(lowering *l, const image_site *image, uint32_t memory)
{
    return build_texture(l, &(texture_op){.kind = IR_TEXTURE_LEVELS,
                                          .type = IR_B32,
                                          .image = memory,
                                          .elements = {image->at.element}});
}

ir_ref image_scale(lowering *l, const image_site *image, uint32_t axis)
{
    if (!image_has(image, KEY_SCALED) || axis > 1)
        return IR_NONE;
    return read_datum(l, GCNSPV_DATA_IMAGE_SCALE, 2 * image->at.resource + axis);
}

ir_ref image_one(lowering *l, const image_site *image)
{
    return image->scalar == GCNSPV_SCALAR_FLOAT ? ir_f32(l->b, 1) : ir_u32(l->b, 1);
}

void apply_selects(lowering *l, const image_site *image, ir_ref channels[CHANNELS])
{
    const ir_ref sources[8] = {IR_ZERO,     image_one(l, image), IR_ZERO,     IR_ZERO,
                               channels[0], channels[1],         channels[2], channels[3]};
    for (uint32_t i = 0; i < CHANNELS; i++)
        channels[i] = sources[image_select(image, i)];
}

ir_ref finish_texel(lowering *l, const image_site *image, ir_ref channels[CHANNELS], ir_ref valid)
{
    bool packs =
        image->mode & IMAGE_D16 && !(image->mode & IMAGE_PACKED) &&
        (image->scalar == GCNSPV_SCALAR_FLOAT || image->mode & (IMAGE_COMPARE | IMAGE_ASKS_LOD));
    for (uint32_t i = 0; i < CHANNELS; i++) {
        ir_ref value = packs ? ir_binary(l->b, IR_OP_PACK_HALF, channels[i], IR_ZERO) : channels[i];
        channels[i] = ir_select(l->b, valid, value, IR_ZERO);
    }
    return ir_vector(l->b, channels, CHANNELS);
}

ir_ref is_option(lowering *l, const ir_inst *descriptor, uint32_t option)
{
    if (address_route_of(descriptor) != ROUTE_CHOICE)
        return IR_TRUE;
    return ir_binary_u32(l->b, IR_OP_IEQ, descriptor->arg[0], option);
}

/* Word by word, so that the channels that nobody reads cost nothing. */
ir_ref choose_texel(lowering *l, ir_ref is_chosen, ir_ref value, ir_ref so_far)
{
    ir_builder *b = l->b;
    if (!so_far || ir_type_of(b, value) != IR_B32X4)
        return so_far ? ir_select(b, is_chosen, value, so_far) : value;
    ir_ref words[CHANNELS];
    for (uint32_t i = 0; i < CHANNELS; i++) {
        ir_ref taken = ir_extract(b, value, i);
        words[i] = ir_select(b, is_chosen, taken, ir_extract(b, so_far, i));
    }
    return ir_vector(b, words, CHANNELS);
}
