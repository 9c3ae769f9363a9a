/* The hardware's choice of levels and texels, done in the module: for a gather at a LOD, an offset
 * that is no small constant, and a depth comparison on a colour format.
 *
 * Each texel or level is read through a twin of the S# that leaves the choice to us, so the host
 * still wraps coordinates and supplies the border. The S#'s own fields are data. */
#include "recompiler/descriptors/descriptor.h"
#include "recompiler/lowering/images/sampling.h"
#include "recompiler/support/bits.h"

enum { MIP_NONE, MIP_POINT };
enum { COMPARE_LESS = 1, COMPARE_EQUAL = 2, COMPARE_GREATER = 4, COMPARE_NOT_EQUAL = 5 };

static ir_ref sampler_field(sampling *s, uint32_t word, uint32_t first_bit, uint32_t bit_count)
{
    return descriptor_bits(s->l, &s->sampler, word, first_bit, bit_count);
}

static ir_ref from_fixed_point(ir_builder *b, ir_ref value)
{
    return ir_binary_f32(b, IR_OP_FMUL, ir_unary(b, IR_OP_S_TO_F, value), 1.0F / 256);
}

ir_ref sampler_bias(sampling *s)
{
    return from_fixed_point(s->b, ir_field(s->b, IR_OP_SBFE, sampler_field(s, 2, 0, 14), 0, 14));
}

static ir_ref lod_of_gradients(sampling *s)
{
    ir_builder *b = s->b;
    ir_ref size[3];
    ir_ref squares[2] = {IR_NONE, IR_NONE};
    sampling_size(s, IR_ZERO, size);
    for (uint32_t way = 0; way < 2; way++) {
        for (uint32_t axis = 0; axis < s->image.axes; axis++) {
            ir_ref texels = ir_fmul(b, s->gradients[way][axis], size[axis]);
            ir_ref square = ir_fmul(b, texels, texels);
            squares[way] = axis ? ir_fadd(b, squares[way], square) : square;
        }
    }
    /* The floor keeps the logarithm of 0 finite. */
    ir_ref longest =
        ir_binary_f32(b, IR_OP_FMAX, ir_binary(b, IR_OP_FMAX, squares[0], squares[1]), 0x1p-64F);
    return ir_binary_f32(b, IR_OP_FMUL, ir_unary(b, IR_OP_FLOG2, longest), 0.5F);
}

ir_ref unclamped_lod(sampling *s)
{
    sampling_take_gradients(s);
    ir_ref lod = s->gradients[0][0] ? lod_of_gradients(s) : s->lod;
    ir_ref bias = s->bias ? ir_fadd(s->b, sampler_bias(s), s->bias) : sampler_bias(s);
    return lod ? ir_fadd(s->b, lod, bias) : bias;
}

static ir_ref clamp_by_sampler(sampling *s, ir_ref lod)
{
    ir_builder *b = s->b;
    lod = ir_binary(b, IR_OP_FMAX, lod, from_fixed_point(b, sampler_field(s, 1, 0, 12)));
    lod = s->min_lod ? ir_binary(b, IR_OP_FMAX, lod, s->min_lod) : lod;
    return ir_binary(b, IR_OP_FMIN, lod, from_fixed_point(b, sampler_field(s, 1, 12, 12)));
}

/* Vulkan leaves a minimum above the sampler's maximum undefined. With no mip filter, that maximum
 * is within the first level. */
ir_ref host_min_lod(sampling *s)
{
    ir_builder *b = s->b;
    if (!s->min_lod)
        return IR_NONE;
    ir_ref most = from_fixed_point(b, sampler_field(s, 1, 12, 12));
    ir_ref has_one_level = ir_binary_u32(b, IR_OP_IEQ, sampler_field(s, 2, 26, 2), MIP_NONE);
    ir_ref within_first = ir_binary_f32(b, IR_OP_FMIN, most, 0.25F);
    return ir_binary(b, IR_OP_FMIN, s->min_lod, ir_select(b, has_one_level, within_first, most));
}

static ir_ref last_level(sampling *s)
{
    ir_ref count = query_levels(s->l, &s->image, s->view);
    return ir_unary(s->b, IR_OP_U_TO_F, ir_binary_u32(s->b, IR_OP_ISUB, count, 1));
}

ir_ref clamp_lod(sampling *s, ir_ref lod)
{
    lod = clamp_by_sampler(s, lod);
    return ir_binary(s->b, IR_OP_FMIN, lod, last_level(s));
}

static ir_ref round_half_up(ir_builder *b, ir_ref x)
{
    return ir_unary(b, IR_OP_FFLOOR, ir_binary_f32(b, IR_OP_FADD, x, 0.5F));
}

/* The level as the mip filter takes it: with a fraction where it blends two. */
static ir_ref filtered_level(sampling *s, ir_ref lod, bool may_blend)
{
    ir_builder *b = s->b;
    ir_ref filter = sampler_field(s, 2, 26, 2);
    ir_ref level = clamp_lod(s, lod);
    ir_ref is_point = may_blend ? ir_binary_u32(b, IR_OP_IEQ, filter, MIP_POINT) : IR_TRUE;
    level = ir_select(b, is_point, round_half_up(b, level), level);
    return ir_select(b, ir_binary_u32(b, IR_OP_IEQ, filter, MIP_NONE), IR_ZERO, level);
}

static ir_ref compare(sampling *s, ir_ref depth)
{
    ir_builder *b = s->b;
    ir_ref reference = s->reference;
    if (image_number_format(&s->image) == GCNSPV_NUMBER_UNORM)
        reference = ir_ternary(b, IR_OP_FCLAMP, reference, IR_ZERO, ir_f32(b, 1));
    ir_ref function = sampler_field(s, 0, 12, 3);
    /* Where the two are unordered, only a function that has both less and greater passes. */
    ir_ref outcome = ir_u32(b, COMPARE_NOT_EQUAL);
    ir_ref holds = ir_binary(b, IR_OP_FLT, reference, depth);
    outcome = ir_select(b, holds, ir_u32(b, COMPARE_LESS), outcome);
    holds = ir_binary(b, IR_OP_FEQ, reference, depth);
    outcome = ir_select(b, holds, ir_u32(b, COMPARE_EQUAL), outcome);
    holds = ir_binary(b, IR_OP_FLT, depth, reference);
    outcome = ir_select(b, holds, ir_u32(b, COMPARE_GREATER), outcome);
    ir_ref passes = ir_binary(b, IR_OP_IEQ, ir_and(b, function, outcome), outcome);
    return ir_select(b, passes, ir_f32(b, 1), IR_ZERO);
}

/* The texels round a place in one level. */
typedef struct footprint {
    ir_ref level; /* a float */
    ir_ref size[3];
    ir_ref first[3];  /* the lowest texel's index, as a float */
    ir_ref weight[3]; /* of the next one */
} footprint;

static footprint find_footprint(sampling *s, ir_ref level, const float before[3])
{
    ir_builder *b = s->b;
    footprint f = {.level = level};
    sampling_size(s, ir_unary(b, IR_OP_F_TO_U, level), f.size);
    for (uint32_t axis = 0; axis < s->image.axes; axis++) {
        ir_ref place =
            ir_binary_f32(b, IR_OP_FSUB, ir_fmul(b, s->at[axis], f.size[axis]), before[axis]);
        place = s->offset ? ir_fadd(b, place, sampling_offset(s, axis)) : place;
        f.first[axis] = ir_unary(b, IR_OP_FFLOOR, place);
        f.weight[axis] = ir_fsub(b, place, f.first[axis]);
    }
    return f;
}

/* One channel of a texel that lies `steps` from the first, or its comparison. */
static ir_ref read_texel(sampling *s, const footprint *f, const int steps[3], uint32_t channel)
{
    ir_builder *b = s->b;
    ir_ref at[3] = {IR_ZERO, IR_ZERO, IR_ZERO};
    for (uint32_t axis = 0; axis < s->image.axes; axis++) {
        ir_ref centre = ir_binary_f32(b, IR_OP_FADD, f->first[axis], (float)steps[axis] + 0.5F);
        at[axis] = ir_binary(b, IR_OP_FDIV, centre, f->size[axis]);
    }
    texture_op op =
        sampling_op(s, IR_TEXTURE_AT_LEVEL, at, GCNSPV_SAMPLER_ONE_LEVEL | GCNSPV_SAMPLER_NEAREST);
    op.level = f->level;
    ir_ref value = ir_extract(b, build_texture(s->l, &op), s->reference ? 0 : channel);
    if (!s->reference || s->host_compares)
        return value;
    if (s->image.scalar != GCNSPV_SCALAR_FLOAT)
        value =
            ir_unary(b, s->image.scalar == GCNSPV_SCALAR_UINT ? IR_OP_U_TO_F : IR_OP_S_TO_F, value);
    return compare(s, value);
}

static void note_own_choice(sampling *s)
{
    add_caveat(s->l, GCNSPV_CAVEAT_IMAGE,
               "the module chooses levels and texels itself, without anisotropy, and as if a cube "
               "had no seams");
}

/* No face has the texel past a cube's corner. It is the mean of the three that meet there. */
static void mend_corner(sampling *s, const footprint *f, const int steps[CHANNELS][3],
                        ir_ref texels[CHANNELS])
{
    ir_builder *b = s->b;
    const ir_ref read[CHANNELS] = {texels[0], texels[1], texels[2], texels[3]};
    for (uint32_t i = 0; i < CHANNELS; i++) {
        ir_ref is_past = IR_TRUE;
        for (uint32_t axis = 0; axis < 2; axis++) {
            ir_ref last = ir_binary_f32(b, IR_OP_FSUB, f->size[axis], 1);
            ir_ref is_outside = steps[i][axis] ? ir_binary(b, IR_OP_FLE, last, f->first[axis])
                                               : ir_binary(b, IR_OP_FLT, f->first[axis], IR_ZERO);
            is_past = ir_and(s->b, is_past, is_outside);
        }
        ir_ref others = ir_fadd(b, read[i ^ 2], read[i ^ 3]);
        others = ir_binary_f32(b, IR_OP_FMUL, ir_fadd(b, others, read[i ^ 1]), 1.0F / 3);
        texels[i] = ir_select(b, is_past, others, read[i]);
    }
}

void gather_by_texels(sampling *s, ir_ref channels[CHANNELS])
{
    static const int square[CHANNELS][3] = {{0, 1, 0}, {1, 1, 0}, {1, 0, 0}, {0, 0, 0}};
    static const int row[CHANNELS][3] = {{-1, 0, 0}, {0, 0, 0}, {1, 0, 0}, {2, 0, 0}};
    bool is_row = s->image.mode & IMAGE_GATHERS_ROW;
    float half = gathers_from_nearest(s) ? 0 : 0.5F;
    note_own_choice(s);
    ir_ref level =
        image_has(&s->image, KEY_HAS_LEVELS) ? filtered_level(s, unclamped_lod(s), false) : IR_ZERO;
    footprint f = find_footprint(s, level, (const float[]){half, is_row ? 0 : half, 0});
    for (uint32_t i = 0; i < CHANNELS; i++)
        channels[i] = read_texel(s, &f, is_row ? row[i] : square[i],
                                 bit_field(s->image.mode, IMAGE_CHANNEL_SHIFT, 2));
    if (s->image.is_cube && !is_row && s->image.scalar == GCNSPV_SCALAR_FLOAT)
        mend_corner(s, &f, square, channels);
}

static ir_ref blend(ir_builder *b, ir_ref x, ir_ref y, ir_ref weight)
{
    return ir_fadd(b, x, ir_fmul(b, ir_fsub(b, y, x), weight));
}

static ir_ref filter_comparisons(sampling *s, ir_ref level, ir_ref is_magnified)
{
    ir_builder *b = s->b;
    ir_ref magnifies = sampler_field(s, 2, 20, 1);
    ir_ref is_linear = ir_select(b, is_magnified, magnifies, sampler_field(s, 2, 22, 1));
    is_linear = ir_binary_u32(b, IR_OP_IEQ, is_linear, 1);
    footprint f = find_footprint(s, level, (const float[]){0.5F, 0.5F, 0.5F});
    ir_ref results[8] = {IR_NONE};
    uint32_t count = 1u << s->image.axes;
    for (int i = 0; i < (int)count; i++)
        results[i] = read_texel(s, &f, (const int[]){i & 1, i >> 1 & 1, i >> 2}, 0);
    if (s->image.is_cube)
        mend_corner(s, &f, (const int[CHANNELS][3]){{0, 0}, {1, 0}, {0, 1}, {1, 1}}, results);
    for (uint32_t axis = 0; axis < s->image.axes; axis++) {
        ir_ref weight = ir_select(b, is_linear, f.weight[axis], round_half_up(b, f.weight[axis]));
        count /= 2;
        for (size_t i = 0; i < count; i++)
            results[i] = blend(b, results[2 * i], results[2 * i + 1], weight);
    }
    return results[0];
}

/* An offset counts the texels of the level that is read. Returns how many channels there are. */
static uint32_t sample_level(sampling *s, ir_ref level, ir_ref is_magnified,
                             ir_ref channels[CHANNELS])
{
    ir_builder *b = s->b;
    if (s->reference && !s->host_compares) {
        channels[0] = filter_comparisons(s, level, is_magnified);
        return 1;
    }
    ir_ref size[3];
    ir_ref at[3] = {IR_ZERO, IR_ZERO, IR_ZERO};
    sampling_size(s, ir_unary(b, IR_OP_F_TO_U, level), size);
    for (uint32_t axis = 0; axis < s->image.axes; axis++)
        at[axis] =
            ir_fadd(b, s->at[axis], ir_binary(b, IR_OP_FDIV, sampling_offset(s, axis), size[axis]));
    texture_op op = sampling_op(s, IR_TEXTURE_AT_LEVEL, at, GCNSPV_SAMPLER_ONE_LEVEL);
    /* A little above the level picks the filter that minifies. */
    op.level = ir_select(b, is_magnified, level, ir_binary_f32(b, IR_OP_FADD, level, 0.25F));
    ir_ref result = build_texture(s->l, &op);
    for (uint32_t i = 0; i < ir_type_words(op.type); i++)
        channels[i] = ir_extract(b, result, i);
    return ir_type_words(op.type);
}

void sample_by_levels(sampling *s, ir_ref channels[CHANNELS])
{
    ir_builder *b = s->b;
    note_own_choice(s);
    ir_ref lod = unclamped_lod(s);
    ir_ref is_magnified = ir_binary(b, IR_OP_FLE, clamp_by_sampler(s, lod), IR_ZERO);
    bool has_levels = image_has(&s->image, KEY_HAS_LEVELS);
    bool may_blend = has_levels && (s->image.scalar == GCNSPV_SCALAR_FLOAT || s->reference);
    ir_ref level = has_levels ? filtered_level(s, lod, may_blend) : IR_ZERO;
    ir_ref first = ir_unary(b, IR_OP_FFLOOR, level);
    uint32_t count = sample_level(s, first, is_magnified, channels);
    if (!may_blend)
        return;
    ir_ref next[CHANNELS];
    sample_level(s, ir_unary(b, IR_OP_FCEIL, level), is_magnified, next);
    ir_ref weight = ir_fsub(b, level, first);
    ir_ref is_whole = ir_binary(b, IR_OP_FEQ, weight, IR_ZERO);
    for (uint32_t i = 0; i < count; i++)
        channels[i] = ir_select(b, is_whole, channels[i], blend(b, channels[i], next[i], weight));
}
