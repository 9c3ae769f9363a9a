/* From a T# or an S# to the host's view of it. */
#include "recompiler/descriptors/descriptor.h"
#include "recompiler/lowering/images/images.h"
#include "recompiler/support/bits.h"

void open_descriptor(lowering *l, const ir_inst *descriptor, uint32_t resource, descriptor_site *at)
{
    ir_builder *b = l->b;
    const planned_resource *planned = &l->plan->resources[resource];
    *at = (descriptor_site){.resource = resource, .valid = IR_TRUE};
    at->key = l->keys ? l->keys[resource] : (resource_key){KEY_UNKNOWN_IMAGE, 0};
    if (planned->uses & USE_AMONG_STALE && address_route_of(descriptor) == ROUTE_CHOICE)
        add_caveat(l, GCNSPV_CAVEAT_DESCRIPTOR,
                   "on some paths a descriptor's registers hold a mask or a float, and those paths "
                   "are taken not to lead here");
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
        key.layout |= (planned->uses & USE_ATOMIC_64 ? GCNSPV_FORMAT_32_32 : GCNSPV_FORMAT_32) |
                      GCNSPV_NUMBER_UINT << KEY_NUMBER_FORMAT;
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

ir_ref descriptor_bits(lowering *l, const descriptor_site *at, uint32_t word, uint32_t first_bit,
                       uint32_t bit_count)
{
    ir_ref value = read_datum(l, GCNSPV_DATA_DESCRIPTOR_WORD, 8 * at->resource + word);
    return ir_field(l->b, IR_OP_UBFE, value, first_bit, bit_count);
}

ir_ref image_scale(lowering *l, const image_site *image, uint32_t axis)
{
    if (!image_has(image, KEY_SCALED) || axis > 1)
        return IR_NONE;
    return read_datum(l, GCNSPV_DATA_IMAGE_SCALE, 2 * image->at.resource + axis);
}

ir_ref is_option(lowering *l, const ir_inst *descriptor, uint32_t option)
{
    if (address_route_of(descriptor) != ROUTE_CHOICE)
        return IR_TRUE;
    return ir_binary_u32(l->b, IR_OP_IEQ, descriptor->arg[0], option);
}
