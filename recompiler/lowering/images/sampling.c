/* Samples and gathers: takes the address apart, and uses the host's instruction where it has one.
 */
#include "recompiler/lowering/images/sampling.h"

#include <string.h>

#include "recompiler/ir/stage.h"
#include "recompiler/lowering/images/conversions.h"
#include "recompiler/support/bits.h"

enum { OFFSET_BITS = 6, SURE_OFFSET_RANGE = 8, FACES_PER_SLICE = 8 };

/* The words of an address, in order. */
typedef struct address_reader {
    ir_builder *b;
    const ir_ref *vectors;
    uint32_t half; /* the next one, counted in 16 bits */
} address_reader;

static ir_ref take_float(address_reader *r, bool is_half)
{
    uint32_t word = r->half / 2;
    ir_ref vector = word < 3 * CHANNELS ? r->vectors[word / 4] : IR_NONE;
    bool exists = vector && word % 4 < ir_type_words(ir_type_of(r->b, vector));
    ir_ref value = exists ? ir_extract(r->b, vector, word % 4) : IR_ZERO;
    value = is_half ? ir_with_imm(r->b, IR_OP_UNPACK_HALF, IR_B32, value, r->half % 2) : value;
    r->half += is_half ? 1 : 2;
    return value;
}

static void read_address(sampling *s, const ir_ref *vectors)
{
    const image_site *image = &s->image;
    address_reader r = {s->b, vectors, 0};
    bool a16 = image->mode & IMAGE_A16;
    uint32_t gradient_axes = image->mode & IMAGE_FULL_GRADIENTS ? 3 : image->given_axes;
    for (uint32_t way = 0; image->mode & IMAGE_GRADIENTS && way < 2; way++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            ir_ref value = axis < gradient_axes ? take_float(&r, image->mode & IMAGE_G16) : IR_ZERO;
            s->gradients[way][axis] = axis < image->given_axes ? value : IR_ZERO;
        }
        r.half += r.half % 2;
    }
    for (uint32_t axis = 0; axis < 3; axis++)
        s->at[axis] = axis < image->given_axes ? take_float(&r, a16) : IR_ZERO;
    if (image->gives_layer)
        s->at[2] = take_float(&r, a16);
    s->layer = s->at[2];
    if (image->mode & (IMAGE_LOD | IMAGE_CLAMP))
        *(image->mode & IMAGE_LOD ? &s->lod : &s->min_lod) = take_float(&r, a16);
}

static void read_cube_address(sampling *s)
{
    ir_builder *b = s->b;
    bool has_direction = find_cube_direction(b, s->at, &s->cube);
    ir_ref id = ir_binary_f32(b, IR_OP_FMIN, ir_binary(b, IR_OP_FMAX, s->layer, IR_ZERO), 1 << 20);
    id = ir_unary(b, IR_OP_F_TO_U, ir_unary(b, IR_OP_FROUND_EVEN, id));
    s->face = ir_binary_u32(b, IR_OP_UMOD, id, FACES_PER_SLICE);
    s->layer = ir_unary(b, IR_OP_U_TO_F, ir_binary_u32(b, IR_OP_UDIV, id, FACES_PER_SLICE));
    for (uint32_t axis = 0; axis < 2; axis++)
        s->at[axis] = ir_binary_f32(b, IR_OP_FSUB, s->at[axis], 1);
    s->offset = IR_NONE;
    s->layer = has_direction ? s->cube.slice : s->layer;
    for (uint32_t axis = 0; has_direction && axis < 2; axis++)
        s->cube_at[axis] = s->at[axis];
}

/* Undoes v_cubesc, v_cubetc and v_cubema. */
static void cube_direction(const sampling *s, ir_ref u, ir_ref v, ir_ref major, ir_ref out[3])
{
    ir_builder *b = s->b;
    ir_ref is_positive = ir_binary(b, IR_OP_IEQ, ir_binary_u32(b, IR_OP_AND, s->face, 1), IR_ZERO);
    ir_ref is_x = ir_binary_u32(b, IR_OP_ULT, s->face, 2);
    ir_ref is_x_or_y = ir_binary_u32(b, IR_OP_ULT, s->face, 4);
    ir_ref minus_v = ir_unary(b, IR_OP_FNEG, v);
    ir_ref signed_u = ir_select(b, is_positive, u, ir_unary(b, IR_OP_FNEG, u));
    ir_ref signed_v = ir_select(b, is_positive, v, minus_v);
    major = ir_select(b, is_positive, major, ir_unary(b, IR_OP_FNEG, major));
    out[0] = ir_select(b, is_x, major, ir_select(b, is_x_or_y, u, signed_u));
    out[1] = ir_select(b, is_x, minus_v, ir_select(b, is_x_or_y, major, minus_v));
    ir_ref across = ir_select(b, is_x_or_y, signed_v, major);
    out[2] = ir_select(b, is_x, ir_unary(b, IR_OP_FNEG, signed_u), across);
}

/* With half the guest's scale, a face spans one unit, so gradients keep theirs. */
static ir_ref position(const sampling *s, const ir_ref at[3], bool with_layer)
{
    ir_builder *b = s->b;
    ir_ref words[4] = {at[0], at[1], at[2]};
    uint32_t count = s->image.is_cube ? 3 : s->image.axes;
    if (s->image.is_cube && at[0] == s->cube_at[0] && at[1] == s->cube_at[1] &&
        !s->gradients[0][0]) {
        memcpy(words, s->cube.direction, sizeof(s->cube.direction));
    } else if (s->image.is_cube) {
        ir_ref u = ir_binary_f32(b, IR_OP_FSUB, at[0], 0.5F);
        ir_ref v = ir_binary_f32(b, IR_OP_FSUB, at[1], 0.5F);
        cube_direction(s, u, v, ir_f32(b, 0.5F), words);
    }
    if (s->image.is_arrayed && with_layer)
        words[count++] = s->layer;
    return ir_vector(b, words, count);
}

static ir_ref gradient(const sampling *s, uint32_t way)
{
    ir_ref words[3];
    ir_ref factor = s->bias ? ir_unary(s->b, IR_OP_FEXP2, s->bias) : IR_NONE;
    for (uint32_t axis = 0; axis < 3; axis++)
        words[axis] =
            factor ? ir_fmul(s->b, s->gradients[way][axis], factor) : s->gradients[way][axis];
    if (s->image.is_cube)
        cube_direction(s, words[0], words[1], IR_ZERO, words);
    return ir_vector(s->b, words, s->image.is_cube ? 3 : s->image.axes);
}

static uint32_t memory_of_sampler(sampling *s, uint32_t flags)
{
    /* Neither the hardware nor Vulkan filters integers. */
    flags |= (s->host_compares ? GCNSPV_SAMPLER_COMPARES : 0) |
             (s->image.scalar != GCNSPV_SCALAR_FLOAT ? GCNSPV_SAMPLER_NEAREST : 0);
    return sampler_memory(s->l, &s->sampler, flags, s->image.scalar);
}

texture_op sampling_op(sampling *s, ir_texture_kind kind, const ir_ref at[3], uint32_t flags)
{
    bool gives_one = s->host_compares && kind < IR_TEXTURE_LOD;
    texture_op op = {.kind = kind,
                     .type = kind == IR_TEXTURE_LOD ? IR_B32X2
                             : gives_one            ? IR_B32
                                                    : IR_B32X4,
                     .image = s->view,
                     .in_step = s->in_step,
                     .reference = s->host_compares ? s->reference : IR_NONE,
                     .elements = {s->image.at.element, s->sampler.element}};
    op.sampler = memory_of_sampler(s, flags);
    op.coordinates = position(s, at, kind != IR_TEXTURE_LOD);
    return op;
}

void sampling_size(sampling *s, ir_ref level, ir_ref size[3])
{
    ir_ref sizes = query_size(s->l, &s->image, s->view, s->image.at.element, level);
    for (uint32_t axis = 0; axis < s->image.axes; axis++)
        size[axis] = ir_unary(s->b, IR_OP_U_TO_F, ir_extract(s->b, sizes, axis));
}

ir_ref sampling_offset(sampling *s, uint32_t axis)
{
    if (!s->offset)
        return IR_ZERO;
    ir_ref texels = ir_field(s->b, IR_OP_SBFE, s->offset, 8 * axis, OFFSET_BITS);
    texels = ir_unary(s->b, IR_OP_S_TO_F, texels);
    ir_ref scale = image_scale(s->l, &s->image, axis);
    return scale ? ir_fmul(s->b, texels, scale) : texels;
}

void sampling_take_gradients(sampling *s)
{
    if (s->is_implicit && s->image.is_cube)
        add_caveat(s->l, GCNSPV_CAVEAT_IMAGE,
                   "a quad that lies on two faces of a cube reads too small a level");
    for (uint32_t way = 0; s->is_implicit && way < 2; way++)
        for (uint32_t axis = 0; axis < 3; axis++)
            s->gradients[way][axis] = axis < s->image.axes
                                          ? ir_with_imm(s->b, IR_OP_DERIVATIVE, IR_B32, s->at[axis],
                                                        IR_DERIVATIVE_COARSE | way)
                                          : IR_ZERO;
    s->is_implicit = false;
}

/* Vulkan's unnormalized coordinates allow no levels, arrays, offsets or comparison. The nudge keeps
 * a whole coordinate from being rounded into the texel before. */
static void normalize(sampling *s)
{
    const float nudge = 1 + 0x1p-21F;
    ir_builder *b = s->b;
    ir_ref size[3];
    sampling_size(s, IR_ZERO, size);
    for (uint32_t axis = 0; axis < s->image.axes; axis++) {
        ir_ref scale = image_scale(s->l, &s->image, axis);
        ir_ref factor = scale ? ir_binary_f32(b, IR_OP_FMUL, scale, nudge) : ir_f32(b, nudge);
        factor = ir_binary(b, IR_OP_FDIV, factor, size[axis]);
        s->at[axis] = ir_fmul(b, s->at[axis], factor);
        for (uint32_t way = 0; way < 2 && s->gradients[0][0]; way++)
            s->gradients[way][axis] = ir_fmul(b, s->gradients[way][axis], factor);
    }
}

/* Takes the offset away, if every host has it as a constant. */
static uint32_t take_constant_offset(sampling *s)
{
    uint32_t bits = 0;
    uint32_t bytes = 0;
    if (!s->offset || !ir_match_u32(s->b, s->offset, &bits) || image_has(&s->image, KEY_SCALED))
        return 0;
    for (uint32_t axis = 0; axis < s->image.axes; axis++) {
        uint32_t shifted =
            (bit_field(bits, 8 * axis, OFFSET_BITS) + SURE_OFFSET_RANGE) % (1u << OFFSET_BITS);
        if (shifted >= 2 * SURE_OFFSET_RANGE)
            return 0;
        bytes |= ((shifted - SURE_OFFSET_RANGE) & 0xff) << 8 * axis;
    }
    s->offset = IR_NONE;
    return bytes;
}

/* Moves the coordinates by the offset and by `extra` texels of level 0. */
static void move_coordinates(sampling *s, float extra)
{
    ir_ref size[3];
    if (!s->offset && extra == 0)
        return;
    sampling_size(s, IR_ZERO, size);
    for (uint32_t axis = 0; axis < s->image.axes; axis++) {
        ir_ref texels = sampling_offset(s, axis);
        texels = extra == 0 ? texels : ir_binary_f32(s->b, IR_OP_FADD, texels, extra);
        s->at[axis] = ir_fadd(s->b, s->at[axis], ir_binary(s->b, IR_OP_FDIV, texels, size[axis]));
    }
}

static void take_result(sampling *s, const texture_op *op, ir_ref channels[CHANNELS])
{
    ir_ref result = build_texture(s->l, op);
    if (s->takes_result_whole) {
        s->whole_result = result;
        return;
    }
    for (uint32_t i = 0; i < ir_type_words(op->type); i++)
        channels[i] = ir_extract(s->b, result, i);
}

static void sample_at_level(sampling *s, texture_op *op)
{
    ir_builder *b = s->b;
    op->kind = IR_TEXTURE_AT_LEVEL;
    if (s->is_implicit || s->gradients[0][0]) {
        add_caveat(
            s->l, GCNSPV_CAVEAT_IMAGE,
            "the host has no minimum LOD, so the module works the level out, without anisotropy");
        ir_ref lod = unclamped_lod(s);
        ir_ref bias = sampler_bias(s);
        op->level = ir_fsub(b, ir_binary(b, IR_OP_FMAX, lod, s->min_lod), bias);
        return;
    }
    op->level = s->lod ? s->lod : s->bias ? s->bias : IR_ZERO;
    if (s->min_lod)
        op->level = ir_binary(b, IR_OP_FMAX, op->level, ir_fsub(b, s->min_lod, sampler_bias(s)));
}

static bool has_levels(const sampling *s)
{
    return image_has(&s->image, KEY_HAS_LEVELS);
}

static void sample(sampling *s, ir_ref channels[CHANNELS])
{
    bool compares_itself = s->reference && !s->host_compares;
    uint32_t offset = compares_itself ? 0 : take_constant_offset(s);
    if (compares_itself || (s->offset && has_levels(s))) {
        sample_by_levels(s, channels);
        return;
    }
    if (s->offset)
        sampling_take_gradients(s);
    move_coordinates(s, 0);
    texture_op op = sampling_op(s, IR_TEXTURE_IMPLICIT, s->at, 0);
    op.constant_offset = offset;
    bool can_clamp = !s->min_lod || s->l->host->features & GCNSPV_FEATURE_MIN_LOD;
    if (can_clamp && s->is_implicit) {
        op.level = s->bias;
        op.min_lod = host_min_lod(s);
    } else if (can_clamp && s->gradients[0][0]) {
        op.kind = IR_TEXTURE_GRADIENTS;
        op.gradients[0] = gradient(s, 0);
        op.gradients[1] = gradient(s, 1);
        op.min_lod = host_min_lod(s);
    } else {
        sample_at_level(s, &op);
    }
    take_result(s, &op, channels);
}

static void gather(sampling *s, ir_ref channels[CHANNELS])
{
    bool has_lod = s->is_implicit || s->gradients[0][0] || s->lod || s->bias || s->min_lod ||
                   s->sampler.key.facts & KEY_LEAVES_LEVEL_0;
    if (s->image.axes != 2 || s->image.mode & IMAGE_GATHERS_ROW || (has_lod && has_levels(s)) ||
        (s->reference && !s->host_compares)) {
        gather_by_texels(s, channels);
        return;
    }
    uint32_t offset = take_constant_offset(s);
    move_coordinates(s, gathers_from_nearest(s) ? 0.5F : 0);
    uint32_t channel = s->reference ? 0 : bit_field(s->image.mode, IMAGE_CHANNEL_SHIFT, 2);
    texture_op op = sampling_op(s, (ir_texture_kind)(IR_TEXTURE_GATHER + channel), s->at, 0);
    op.constant_offset = offset;
    take_result(s, &op, channels);
}

static void ask_for_lod(sampling *s, ir_ref channels[CHANNELS])
{
    if (s->is_implicit) {
        texture_op op = sampling_op(s, IR_TEXTURE_LOD, s->at, 0);
        take_result(s, &op, channels);
        return;
    }
    s->image.at.key.facts |= KEY_HAS_LEVELS;
    channels[1] = unclamped_lod(s);
    channels[0] = clamp_lod(s, channels[1]);
}

/* Two tables that one index goes through need one switch on a host that can't index them. */
static uint32_t find_step(const sampling *s)
{
    const lowering *l = s->l;
    const descriptor_site *sites[2] = {&s->image.at, &s->sampler};
    ir_ref bases[2];
    uint32_t entries[2];
    uint32_t strides[2];
    for (uint32_t i = 0; i < 2; i++) {
        if (!sites[i]->offset)
            return 0;
        const ir_inst *sum = inst_of(l, sites[i]->offset);
        uint32_t constant = 0;
        bool is_sum = sum->op == IR_OP_IADD && ir_match_u32(s->b, sum->arg[1], &constant);
        strides[i] = table_stride(&l->plan->resources[sites[i]->resource]);
        bases[i] = is_sum ? sum->arg[0] : sites[i]->offset;
        entries[i] = is_sum ? constant / strides[i] : 0;
        if (is_sum && constant % strides[i])
            return 0;
    }
    bool are_near = entries[0] <= INT8_MAX && entries[1] <= INT8_MAX;
    if (bases[0] != bases[1] || strides[0] != strides[1] || !are_near)
        return 0;
    return IR_ELEMENTS_IN_STEP | ((entries[1] - entries[0]) & 0xff);
}

static void open_view(sampling *s)
{
    uint32_t flags = s->sampler.key.facts & KEY_DEGAMMA ? GCNSPV_VIEW_SRGB : 0;
    s->host_compares = s->reference && !image_has(&s->image, KEY_COLOR) && s->image.axes < 3;
    if (s->reference)
        flags = GCNSPV_VIEW_NO_SELECTS | (s->host_compares ? GCNSPV_VIEW_DEPTH : flags);
    s->view = sampled_memory(s->l, &s->image, flags);
    s->in_step = find_step(s);
    const uint64_t arrays = GCNSPV_FEATURE_IMAGE_ARRAYS | GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS;
    s->may_part = s->l->out->memories.items[s->view].is_switched ||
                  (s->sampler.element && (s->l->host->features & arrays) != arrays);
}

static ir_inst body_of(const lowering *l, const ir_inst *inst)
{
    return inst->op == IR_OP_SAMPLE_IN_QUAD ? (ir_inst){.arg = {inst->arg[3]}}
                                            : l->addresses.items[inst->arg[3]];
}

/* gfx7's instructions don't say that they read a cube, and gfx10's not whether it is in an array.
 */
static void open_sampled_image(sampling *s, const ir_inst *inst, const ir_inst *descriptor,
                               uint32_t resource)
{
    uint32_t mode = inst->imm;
    cube_guess guess = NO_CUBE;
    if ((!s->l->keys || s->l->keys[resource].facts & KEY_UNKNOWN_IMAGE) && !(mode & IMAGE_A16)) {
        const ir_inst body = body_of(s->l, inst);
        uint32_t gradients = mode & IMAGE_FULL_GRADIENTS ? 6 : mode & IMAGE_G16 ? 2 : 4;
        address_reader r = {s->b, body.arg, mode & IMAGE_GRADIENTS ? 2 * gradients : 0};
        ir_ref x = take_float(&r, false);
        r.half += 2;
        guess = guess_cube(s->l, x, take_float(&r, false));
    }
    if (guess && !(mode & IMAGE_HAS_DIM))
        mode |= IMAGE_HAS_DIM | (GCNSPV_IMAGE_CUBE & IMAGE_DIM);
    open_image(s->l, descriptor, resource, mode, true, &s->image);
    s->image.is_arrayed |= s->image.is_cube && guess == CUBE_ARRAY;
}

static ir_ref lower_option(sampling *s, const ir_inst *inst)
{
    ir_ref channels[CHANNELS] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    if (image_has(&s->image, KEY_NULL) || s->sampler.key.facts & KEY_NULL)
        return ir_vector(s->b, channels, CHANNELS);
    if (s->image.has_samples || image_has(&s->image, KEY_FMASK))
        lowering_refuse(s->l, "a multisampled image and its FMASK can be loaded, but not sampled");
    ir_ref *const extras[] = {&s->offset, &s->bias, &s->reference};
    for (uint32_t i = 0; i < COUNT_OF(extras); i++)
        *extras[i] =
            inst->imm & (uint32_t)IMAGE_OFFSET << i ? ir_extract(s->b, inst->arg[2], i) : IR_NONE;
    s->is_implicit = inst->op == IR_OP_SAMPLE_IN_QUAD;
    const ir_inst body = body_of(s->l, inst);
    read_address(s, body.arg);
    open_view(s);
    if (s->image.is_cube)
        read_cube_address(s);
    else if (inst->imm & IMAGE_UNNORMALIZED || s->sampler.key.facts & KEY_UNNORMALIZED)
        normalize(s);
    if (s->may_part)
        sampling_take_gradients(s);

    ir_ref valid = ir_and(s->b, s->image.at.valid, s->sampler.valid);
    s->takes_result_whole =
        valid == IR_TRUE && !s->reference && !(inst->imm & (IMAGE_ASKS_LOD | IMAGE_D16));
    if (inst->imm & IMAGE_ASKS_LOD)
        ask_for_lod(s, channels);
    else if (inst->imm & IMAGE_GATHERS)
        gather(s, channels);
    else
        sample(s, channels);
    if (s->whole_result)
        return s->whole_result;
    if (s->reference && !(inst->imm & IMAGE_GATHERS)) {
        s->image.scalar = GCNSPV_SCALAR_FLOAT;
        channels[3] = image_one(s->l, &s->image);
        apply_selects(s->l, &s->image, channels);
    }
    return finish_texel(s->l, &s->image, channels, valid);
}

ir_ref lower_sample(lowering *l, const ir_inst *inst)
{
    const ir_inst image = l->addresses.items[inst->arg[0]];
    const ir_inst sampler = l->addresses.items[inst->arg[1]];
    uint32_t counts[2];
    const uint32_t *images = route_options(&image, l->plan->choices, &counts[0]);
    const uint32_t *samplers = route_options(&sampler, l->plan->choices, &counts[1]);
    bool are_chosen_together = counts[0] > 1 && counts[1] > 1 && image.arg[0] == sampler.arg[0];
    ir_ref result = IR_NONE;
    for (uint32_t pair = 0; pair < counts[0] * counts[1]; pair++) {
        uint32_t i = pair / counts[1];
        uint32_t j = pair % counts[1];
        if (are_chosen_together && i != j)
            continue;
        sampling s = {.l = l, .b = l->b};
        open_sampled_image(&s, inst, &image, images[i]);
        open_descriptor(l, &sampler, samplers[j], &s.sampler);
        ir_ref value = lower_option(&s, inst);
        ir_ref is_chosen = is_option(l, &image, i);
        result = take_option(l, ir_and(l->b, is_chosen, is_option(l, &sampler, j)), value, result);
    }
    return result;
}
