/* A buffer that is only ever indexed, by elements that lie side by side, is a texel buffer. The
 * host then converts its format, which takes the module several instructions for each channel. */
#include <spirv/unified1/spirv.h>

#include "recompiler/descriptors/descriptor.h"
#include "recompiler/lowering/images/images.h"
#include "recompiler/support/bits.h"

typedef struct texel_layout {
    uint8_t bytes;
    uint8_t first_format; /* a VkFormat, which those of the other numbers follow */
    uint8_t declared[GCNSPV_NUMBER_FLOAT +
                     1]; /* a SpvImageFormat by number, or 0 where it has no twin */
} texel_layout;

#define FIXED(name)                                      \
    [GCNSPV_NUMBER_UNORM] = SpvImageFormat##name,        \
    [GCNSPV_NUMBER_SNORM] = SpvImageFormat##name##Snorm, \
    [GCNSPV_NUMBER_UINT] = SpvImageFormat##name##ui,     \
    [GCNSPV_NUMBER_SINT] = SpvImageFormat##name##i
#define HALVES(name) FIXED(name), [GCNSPV_NUMBER_FLOAT] = SpvImageFormat##name##f

/* Channels of 32 bits need no conversion. */
static const texel_layout layouts[LAYOUT_COUNT] = {
    [GCNSPV_FORMAT_8] = {1, 9, {FIXED(R8)}},
    [GCNSPV_FORMAT_8_8] = {2, 16, {FIXED(Rg8)}},
    [GCNSPV_FORMAT_8_8_8_8] = {4, 37, {FIXED(Rgba8)}},
    [GCNSPV_FORMAT_2_10_10_10] = {4,
                                  64,
                                  {[GCNSPV_NUMBER_UNORM] = SpvImageFormatRgb10A2,
                                   [GCNSPV_NUMBER_UINT] = SpvImageFormatRgb10a2ui}},
    [GCNSPV_FORMAT_16] = {2, 70, {HALVES(R16)}},
    [GCNSPV_FORMAT_16_16] = {4, 77, {HALVES(Rg16)}},
    [GCNSPV_FORMAT_16_16_16_16] = {8, 91, {HALVES(Rgba16)}},
};

static uint32_t format_of(const site *s)
{
    return bit_field(s->facts, KEY_FORMAT, V_FORMAT_BITS);
}

bool is_texel_buffer(const lowering *l, const site *s)
{
    const uint64_t needed = GCNSPV_FEATURE_TEXEL_BUFFERS | GCNSPV_FEATURE_ROBUST_BUFFERS;
    if ((l->host->features & needed) != needed || !l->keys || l->is_cpu ||
        s->target != TARGET_BINDING)
        return false;
    const planned_resource *planned = &l->plan->resources[s->resource];
    const texel_layout *layout = &layouts[format_of(s) / 8];
    uint32_t alignment = 1u << bit_field(s->facts, KEY_ALIGNMENT, 3);
    return layout->declared[format_of(s) % 8] && planned->source == SOURCE_BUFFER &&
           !(planned->uses & USE_BYTES) && !(l->plan->uses & USE_ORDER) &&
           !may_be_aliased(l, s->resource) &&
           !(s->facts & (KEY_HAS_OFFSET | KEY_LARGE | KEY_SWIZZLES | KEY_ADDS_LANE)) &&
           max_of(l, s->buffer.stride) == layout->bytes && alignment >= layout->bytes &&
           bit_field(s->facts, KEY_CHECK, 2) <= CHECK_INDEX;
}

static uint32_t texel_memory(lowering *l, const site *s)
{
    lazy_memory *memory = &l->resource_memories[s->resource];
    if (*memory)
        return *memory - 1;
    uint32_t access = l->plan->resources[s->resource].access;
    bool is_written = access & GCNSPV_ACCESS_WRITE;
    const texel_layout *layout = &layouts[format_of(s) / 8];
    uint32_t number = format_of(s) % 8;
    *memory = 1 + add_buffer(l,
                             is_written ? GCNSPV_BINDING_STORAGE_TEXEL_BUFFER
                                        : GCNSPV_BINDING_UNIFORM_TEXEL_BUFFER,
                             s->resource, access);
    spirv_memory *added = &LIST_LAST(l->out->memories);
    added->kind = is_written ? SPIRV_MEMORY_STORAGE_IMAGE : SPIRV_MEMORY_SAMPLED_IMAGE;
    added->view_type = SPIRV_VIEW_BUFFER;
    added->is_read = access & GCNSPV_ACCESS_READ;
    added->format = is_written ? layout->declared[number] : SpvImageFormatUnknown;
    added->scalar = number == GCNSPV_NUMBER_UINT   ? GCNSPV_SCALAR_UINT
                    : number == GCNSPV_NUMBER_SINT ? GCNSPV_SCALAR_SINT
                                                   : GCNSPV_SCALAR_FLOAT;
    gcnspv_binding *binding = &LIST_LAST(l->out->bindings);
    binding->type = added->scalar;
    binding->view_type = layout->first_format + min_u32(number, GCNSPV_NUMBER_SINT + 1);
    l->out->required_features |= GCNSPV_FEATURE_TEXEL_BUFFERS | GCNSPV_FEATURE_ROBUST_BUFFERS;
    return *memory - 1;
}

ir_ref move_texel(lowering *l, const ir_inst *access, const site *s, ir_ref ok, ir_ref data)
{
    uint32_t memory = texel_memory(l, s);
    ir_ref index = ir_select(l->b, ok, s->index, ir_u32(l->b, INT32_MAX));
    if (!l->out->memories.items[memory].written)
        return build_texture(l, &(texture_op){.kind = IR_TEXTURE_FETCH,
                                              .type = IR_B32X4,
                                              .image = memory,
                                              .coordinates = index});
    if (data && l->out->memories.items[memory].scalar == GCNSPV_SCALAR_FLOAT)
        add_caveat(
            l, GCNSPV_CAVEAT_FLOAT,
            "a store to a texel buffer is rounded by the host, which Vulkan lets take either "
            "neighbour");
    ir_inst place = {.op = IR_OP_OPERANDS, .type = IR_ADDRESS, .arg[IR_TEXEL_COORDINATES] = index};
    ir_inst move = data ? (ir_inst){.op = IR_OP_WRITE, .arg[2] = data}
                        : (ir_inst){.op = IR_OP_READ, .type = IR_B32X4};
    return host_access(l, move, data ? access->arg[0] : IR_TRUE,
                       (slot){memory, ir_build_in_place(l->b, &place), IR_TRUE});
}
