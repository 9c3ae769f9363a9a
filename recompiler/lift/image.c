/* MIMG. */
#include "recompiler/ir/guest_image.h"
#include "recompiler/lift/memory.h"
#include "recompiler/lift/ray_intersection.h"
#include "recompiler/lift/stages.h"
#include "recompiler/support/bits.h"

enum { CHANNELS = 4, FULL_GRADIENT_WORDS = 6, DIM_2D_MSAA_ARRAY = 7 };

static bool is_gfx7(const lifter *l)
{
    return l->shader->isa == GCNSPV_ISA_GFX7;
}

static ir_ref read_image(lifter *l)
{
    gcn_operand base = l->inst->memory.base;
    ir_ref first = lift_read_vector(l, base, 4);
    ir_ref rest = l->inst->image.r128
                      ? ir_vector(l->b, (ir_ref[]){IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO}, 4)
                      : lift_read_vector(l, operand_word(base, 4), 4);
    return ir_typed(l->b, IR_OP_IMAGE, IR_ADDRESS, first, rest, IR_NONE);
}

/* How many words follow the first `skipped`. On gfx7, the most that any T# would take. */
static uint32_t remaining_words(const lifter *l, uint32_t skipped)
{
    const gcn_op_info *info = lift_op_info(l);
    if (!is_gfx7(l))
        return l->inst->memory.address_dwords - skipped;
    bool has_level = info->address & (GCN_ADDRESS_LOD | GCN_ADDRESS_CLAMP);
    bool may_have_sample = !(info->flags & GCN_SAMPLER) && l->inst->image.da;
    uint32_t body = has_level || may_have_sample ? 4 : 3;
    return (l->inst->image.a16 ? 2 : body) +
           (info->address & GCN_ADDRESS_DERIVATIVES ? FULL_GRADIENT_WORDS : 0);
}

static uint32_t common_mode(const lifter *l)
{
    static const struct {
        uint32_t part;
        uint32_t mode;
    } parts[] = {{GCN_ADDRESS_OFFSET, IMAGE_OFFSET},   {GCN_ADDRESS_BIAS, IMAGE_BIAS},
                 {GCN_ADDRESS_COMPARE, IMAGE_COMPARE}, {GCN_ADDRESS_DERIVATIVES, IMAGE_GRADIENTS},
                 {GCN_ADDRESS_G16, IMAGE_G16},         {GCN_ADDRESS_LOD, IMAGE_LOD},
                 {GCN_ADDRESS_CLAMP, IMAGE_CLAMP}};
    const gcn_image *image = &l->inst->image;
    uint32_t mode = (image->a16 ? IMAGE_A16 : 0) | (image->d16 ? IMAGE_D16 : 0);
    mode |= !is_gfx7(l) ? IMAGE_HAS_DIM | image->dim : image->da ? IMAGE_ARRAYED : 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        mode |= lift_op_info(l)->address & parts[i].part ? parts[i].mode : 0;
    return mode;
}

static uint32_t channel_mask(const lifter *l)
{
    return l->inst->image.dmask ? l->inst->image.dmask : 1;
}

static void write_channels(lifter *l, const ir_ref channels[CHANNELS], uint32_t mask)
{
    const gcn_inst *inst = l->inst;
    ir_ref words[CHANNELS + 1] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    uint32_t count = 0;
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        if (!(mask >> channel & 1))
            continue;
        ir_ref value = channels[channel];
        if (inst->image.d16) {
            value = count % 2 ? ir_binary_u32(l->b, IR_OP_SHL, value, 16)
                              : ir_binary_u32(l->b, IR_OP_AND, value, UINT16_MAX);
            value = ir_or(l->b, words[count / 2], value);
        }
        words[count++ >> inst->image.d16] = value;
    }
    /* A last word asks whether the texels were resident, and 0 says that they were. */
    for (uint32_t i = 0; i < inst->dst_dwords; i++)
        lift_write(l, operand_word(inst->dst, i), words[i]);
}

static void write_texel(lifter *l, ir_ref texel, uint32_t mask)
{
    ir_ref channels[CHANNELS] = {IR_NONE};
    bool is_new = texel == l->b->fn->insts.count - 1 && ir_at(l->b->fn, texel)->op != IR_OP_UNDEF;
    for (uint32_t i = 0; i < CHANNELS; i++)
        if (mask >> i & 1)
            channels[i] = is_new ? ir_fresh(l->b, IR_OP_EXTRACT, texel, IR_NONE, IR_NONE, i)
                                 : ir_extract(l->b, texel, i);
    write_channels(l, channels, mask);
}

/* ---- Sizes ---- */

static ir_ref descriptor_field(lifter *l, uint32_t word, uint32_t first_bit, uint32_t bit_count)
{
    if (word >= 4 && l->inst->image.r128)
        return IR_ZERO;
    ir_ref value = lift_read(l, operand_word(l->inst->memory.base, word));
    return ir_field(l->b, IR_OP_UBFE, value, first_bit, bit_count);
}

/* The odd types from the cube on. */
static ir_ref has_layers_in_z(ir_builder *b, ir_ref type)
{
    ir_ref is_odd = ir_has_bit(b, type, 0);
    return ir_and(b, is_odd, ir_not(b, ir_binary_u32(b, IR_OP_ULT, type, GCNSPV_IMAGE_CUBE)));
}

/* `last` is the size of level 0, less one. */
static ir_ref size_at(ir_builder *b, ir_ref last, ir_ref level)
{
    ir_ref size = ir_binary(b, IR_OP_SHR, ir_binary_u32(b, IR_OP_IADD, last, 1), level);
    return ir_binary_u32(b, IR_OP_UMAX, size, 1);
}

static ir_ref count_after(ir_builder *b, ir_ref first, ir_ref last)
{
    return ir_sub(b, ir_binary(b, IR_OP_UMAX, last, first), first);
}

/* The hardware reads only the T# for this, so it needs no binding, and upscaling can't show. */
static void lift_size_query(lifter *l)
{
    ir_builder *b = l->b;
    ir_ref one = ir_u32(b, 1);
    ir_ref type = descriptor_field(l, 3, 28, 4);
    ir_ref has_samples = ir_not(b, ir_binary_u32(b, IR_OP_ULT, type, GCNSPV_IMAGE_2D_MSAA));
    ir_ref base = ir_select(b, has_samples, IR_ZERO, descriptor_field(l, 3, 12, 4));
    ir_ref last_level =
        ir_select(b, has_samples, IR_ZERO, count_after(b, base, descriptor_field(l, 3, 16, 4)));
    ir_ref asked =
        ir_field(b, IR_OP_UBFE, lift_read_image_address(l, 0), 0, l->inst->image.a16 ? 16 : 32);
    asked = ir_select(b, has_samples, IR_ZERO, asked);
    ir_ref level = ir_binary_u32(b, IR_OP_AND, ir_add(b, base, asked), 15);

    ir_ref width = descriptor_field(l, 2, 0, is_gfx7(l) ? 14 : 12);
    if (!is_gfx7(l)) {
        width = ir_binary_u32(b, IR_OP_SHL, width, 2);
        width = ir_or(b, width, descriptor_field(l, 1, 30, 2));
    }
    ir_ref depth = descriptor_field(l, 4, 0, 13);
    ir_ref layers = is_gfx7(l) ? descriptor_field(l, 5, 0, 13) : descriptor_field(l, 4, 16, 13);
    layers = count_after(b, layers, is_gfx7(l) ? descriptor_field(l, 5, 13, 13) : depth);
    layers = ir_add(b, layers, one);
    ir_ref sizes[CHANNELS] = {size_at(b, width, level)};
    sizes[1] = size_at(b, descriptor_field(l, 2, 14, 14), level);
    sizes[1] = ir_select(b, ir_binary_u32(b, IR_OP_IEQ, type, GCNSPV_IMAGE_1D), one, sizes[1]);
    sizes[1] =
        ir_select(b, ir_binary_u32(b, IR_OP_IEQ, type, GCNSPV_IMAGE_1D_ARRAY), layers, sizes[1]);
    sizes[2] = ir_select(b, has_layers_in_z(b, type), layers, one);
    depth = size_at(b, depth, level);
    sizes[2] = ir_select(b, ir_binary_u32(b, IR_OP_IEQ, type, GCNSPV_IMAGE_3D), depth, sizes[2]);
    sizes[3] = ir_add(b, last_level, one);
    ir_ref is_image = ir_not(b, ir_binary_u32(b, IR_OP_ULT, type, GCNSPV_IMAGE_1D));
    ir_ref format = descriptor_field(l, 1, 20, is_gfx7(l) ? 6 : 9);
    is_image = ir_and(b, is_image, ir_not(b, ir_binary(b, IR_OP_IEQ, format, IR_ZERO)));
    ir_ref has_level = ir_and(b, is_image, ir_not(b, ir_binary(b, IR_OP_ULT, last_level, asked)));
    for (uint32_t i = 0; i < CHANNELS; i++)
        sizes[i] = ir_select(b, i < 3 ? has_level : is_image, sizes[i], IR_ZERO);
    write_channels(l, sizes, channel_mask(l));
}

/* ---- Texels ---- */

static uint32_t texel_mode(const lifter *l)
{
    switch (l->inst->op) {
    case GCN_OP_IMAGE_LOAD_PCK:
    case GCN_OP_IMAGE_LOAD_MIP_PCK:
    case GCN_OP_IMAGE_STORE_PCK:
    case GCN_OP_IMAGE_STORE_MIP_PCK: return IMAGE_PACKED;
    case GCN_OP_IMAGE_LOAD_PCK_SGN:
    case GCN_OP_IMAGE_LOAD_MIP_PCK_SGN: return IMAGE_PACKED | IMAGE_SIGNED;
    case GCN_OP_IMAGE_MSAA_LOAD: return IMAGE_FOUR_SAMPLES;
    default: return 0;
    }
}

static ir_ref texel_address(lifter *l)
{
    ir_ref words[IMAGE_MAX_BODY_WORDS];
    uint32_t count = min_u32(remaining_words(l, 0), IMAGE_MAX_BODY_WORDS);
    for (uint32_t i = 0; i < count; i++)
        words[i] = lift_read_image_address(l, i);
    ir_inst address = {
        .op = IR_OP_TEXEL_ADDRESS, .type = IR_ADDRESS, .imm = common_mode(l) | texel_mode(l)};
    address.arg[0] = read_image(l);
    address.arg[1] = ir_vector(l->b, words, count);
    return ir_build_in_place(l->b, &address);
}

static void lift_texel_load(lifter *l)
{
    ir_inst load = {.op = IR_OP_LOAD,
                    .type = IR_B32X4,
                    .flags = l->inst->memory.glc ? IR_ACCESS_COHERENT : 0,
                    .arg = {lift_exec(l)}};
    load.arg[1] = texel_address(l);
    write_texel(l, ir_build_in_place(l->b, &load), channel_mask(l));
}

static void lift_texel_store(lifter *l)
{
    bool d16 = l->inst->image.d16;
    ir_ref channels[CHANNELS] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    for (uint32_t channel = 0, count = 0; channel < CHANNELS; channel++) {
        if (!(channel_mask(l) >> channel & 1))
            continue;
        ir_ref word = lift_read(l, operand_word(l->inst->memory.data, count >> d16));
        channels[channel] = d16 ? ir_field(l->b, IR_OP_UBFE, word, 16 * (count % 2), 16) : word;
        count++;
    }
    ir_ref on = lift_exec(l);
    ir_ref address = texel_address(l);
    ir_typed(l->b, IR_OP_STORE, IR_VOID, on, address, ir_vector(l->b, channels, CHANNELS));
}

static void lift_texel_atomic(lifter *l)
{
    const gcn_inst *inst = l->inst;
    gcn_atomic kind = (gcn_atomic)lift_op_info(l)->atomic;
    bool has_second = kind == GCN_ATOMIC_CMPSWAP || kind == GCN_ATOMIC_FCMPSWAP;
    uint32_t words = (uint32_t)inst->memory.data_dwords >> has_second;
    if (inst->image.d16 || words < 1 || words > 2 ||
        words << has_second != inst->memory.data_dwords)
        workspace_fail(l->b->space, GCNSPV_ERROR_INVALID_CODE, inst->offset,
                       "an image atomic's dmask must give it 32 or 64 bits");
    ir_ref data = lift_read_number(l, inst->memory.data, 4 * words);
    ir_ref second = has_second
                        ? lift_read_number(l, operand_word(inst->memory.data, words), 4 * words)
                        : IR_NONE;
    ir_ref on = lift_exec(l);
    ir_ref old = lift_atomic(l, on, texel_address(l), kind, data, second);
    if (inst->dst_dwords)
        lift_write_vector(l, inst->dst, old);
    if (inst->dst_dwords && (inst->memory.tfe || inst->image.lwe))
        lift_write(l, operand_word(inst->dst, inst->dst_dwords - 1u), IR_ZERO);
}

/* ---- Samples ---- */

bool lift_has_implicit_level(const gcn_inst *sample)
{
    switch (sample->op) {
    case GCN_OP_IMAGE_SAMPLE_LZ:
    case GCN_OP_IMAGE_SAMPLE_LZ_O:
    case GCN_OP_IMAGE_SAMPLE_C_LZ:
    case GCN_OP_IMAGE_SAMPLE_C_LZ_O:
    case GCN_OP_IMAGE_GATHER4_LZ:
    case GCN_OP_IMAGE_GATHER4_LZ_O:
    case GCN_OP_IMAGE_GATHER4_C_LZ:
    case GCN_OP_IMAGE_GATHER4_C_LZ_O: return false;
    default:
        return !(gcn_info((gcn_op)sample->op)->address &
                 (GCN_ADDRESS_LOD | GCN_ADDRESS_DERIVATIVES));
    }
}

static uint32_t sample_mode(const lifter *l)
{
    const gcn_inst *inst = l->inst;
    uint32_t mode = common_mode(l) | (inst->image.unorm ? IMAGE_UNNORMALIZED : 0);
    if (lift_op_info(l)->kind == GCN_KIND_GATHER)
        mode |= IMAGE_GATHERS | trailing_zeros(channel_mask(l)) << IMAGE_CHANNEL_SHIFT;
    return mode | (inst->op == GCN_OP_IMAGE_GATHER4H ? IMAGE_GATHERS_ROW : 0) |
           (inst->op == GCN_OP_IMAGE_GET_LOD ? IMAGE_ASKS_LOD : 0);
}

/* Returns how many words they took. */
static uint32_t read_extras(lifter *l, uint32_t mode, ir_ref *vector)
{
    ir_ref extras[3] = {IR_ZERO, IR_ZERO, IR_ZERO};
    uint32_t count = 0;
    for (uint32_t i = 0; i < 3; i++)
        if (mode & (uint32_t)IMAGE_OFFSET << i)
            extras[i] = lift_read_image_address(l, count++);
    if (mode & IMAGE_BIAS && mode & IMAGE_A16)
        extras[IMAGE_EXTRA_BIAS] =
            ir_with_imm(l->b, IR_OP_UNPACK_HALF, IR_B32, extras[IMAGE_EXTRA_BIAS], 0);
    *vector = count ? ir_vector(l->b, extras, 3) : IR_NONE;
    return count;
}

/* A compute shader's quads are its lanes in fours. Turns the body in `words` into gradients and a
 * body of whole words, and returns how many those are. */
static uint32_t add_quad_gradients(lifter *l, bool a16, ir_ref *words, uint32_t count)
{
    ir_builder *b = l->b;
    ir_ref body[IMAGE_MAX_BODY_WORDS] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    for (uint32_t i = 0; i < IMAGE_MAX_BODY_WORDS && i >> a16 < count; i++)
        body[i] = a16 ? ir_with_imm(b, IR_OP_UNPACK_HALF, IR_B32, words[i / 2], i % 2) : words[i];
    ir_ref first = ir_binary_u32(b, IR_OP_AND, lift_lane(l), ~3u);
    for (uint32_t i = 0; i < FULL_GRADIENT_WORDS; i++) {
        ir_ref from = ir_binary(b, IR_OP_SHUFFLE, body[i % 3], first);
        ir_ref lane = ir_binary_u32(b, IR_OP_OR, first, 1 + i / 3);
        words[i] = ir_fsub(b, ir_binary(b, IR_OP_SHUFFLE, body[i % 3], lane), from);
    }
    for (uint32_t i = 0; i < IMAGE_MAX_BODY_WORDS; i++)
        words[FULL_GRADIENT_WORDS + i] = body[i];
    return IMAGE_MAX_ADDRESS_WORDS;
}

static ir_ref operands_of(ir_builder *b, const ir_ref *words, uint32_t count)
{
    ir_inst list = {.op = IR_OP_OPERANDS, .type = IR_ADDRESS};
    for (uint32_t i = 0; 4 * i < count; i++)
        list.arg[i] = ir_vector(b, words + 4 * (size_t)i, min_u32(count - 4 * i, 4));
    return ir_build_in_place(b, &list);
}

static void lift_sample(lifter *l)
{
    ir_builder *b = l->b;
    ir_inst sample = {.op = IR_OP_SAMPLE, .type = IR_B32X4, .imm = sample_mode(l)};
    /* With a level, its address would also be longer than any that has a meaning. */
    if (!is_gfx7(l) && l->inst->image.dim == DIM_2D_MSAA_ARRAY)
        lift_refuse(l, "a multisampled image can be loaded, but not sampled");
    /* A vertex may have a wave to itself, and then no neighbour's coordinates count. */
    bool reads_quad = lift_has_implicit_level(l->inst) && !shader_is_vertex(l->shader);
    uint32_t first = read_extras(l, sample.imm, &sample.arg[2]);
    uint32_t count = remaining_words(l, first);
    ir_ref words[IMAGE_MAX_ADDRESS_WORDS] = {IR_NONE};
    for (uint32_t i = 0; i < count; i++) {
        gcn_operand vgpr = image_address_vgpr(l->inst, first + i);
        words[i] = reads_quad && vgpr != GCN_NONE ? lift_read_all_lanes(l, vgpr)
                                                  : lift_read_optional(l, vgpr);
    }
    sample.arg[0] = read_image(l);
    sample.arg[1] = ir_typed(b, IR_OP_SAMPLER, IR_ADDRESS,
                             lift_read_vector(l, l->inst->image.sampler, 4), IR_NONE, IR_NONE);
    if (reads_quad && l->shader->stage == GCNSPV_STAGE_PIXEL) {
        sample.op = IR_OP_SAMPLE_IN_QUAD;
        sample.arg[3] = ir_vector(b, words, count);
    } else {
        if (reads_quad) {
            count = add_quad_gradients(l, sample.imm & IMAGE_A16, words, count);
            sample.imm =
                (sample.imm & ~(uint32_t)IMAGE_A16) | IMAGE_GRADIENTS | IMAGE_FULL_GRADIENTS;
        }
        sample.arg[3] = operands_of(b, words, count);
    }
    uint32_t mask = sample.imm & IMAGE_GATHERS ? 0xf : channel_mask(l);
    write_texel(l, ir_build_in_place(b, &sample), mask);
}

void lift_image(lifter *l)
{
    const gcn_op_info *info = lift_op_info(l);
    if (info->flags & GCN_RAY_QUERY)
        lift_ray_intersection(l);
    else if (info->flags & GCN_SAMPLER)
        lift_sample(l);
    else if (info->kind == GCN_KIND_LOAD_FORMAT)
        lift_texel_load(l);
    else if (info->kind == GCN_KIND_STORE_FORMAT)
        lift_texel_store(l);
    else if (info->kind == GCN_KIND_ATOMIC)
        lift_texel_atomic(l);
    else
        lift_size_query(l);
}
