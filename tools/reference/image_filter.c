/* Filters and gathers within one level. Weights are exact, where hardware keeps 8 bits of them. */
#include "tools/reference/image.h"

#include <math.h>

enum { IN_BORDER = -1 };

void mix_in(mixture *m, texel value, double weight)
{
    if (weight == 0)
        return;
    for (unsigned i = 0; i < 4; i++) {
        double channel = single_value(value.channels[i]);
        if (m->reduction == REDUCE_BLEND)
            m->channels[i] += weight * channel;
        else if (m->count == 0)
            m->channels[i] = channel;
        else
            m->channels[i] = (m->reduction == REDUCE_MIN ? fmin : fmax)(m->channels[i], channel);
    }
    if (m->count++ == 0)
        m->first = value;
}

/* One texel keeps its bits, so that integers pass through. */
texel mixture_result(const mixture *m)
{
    texel result = m->first;
    for (unsigned i = 0; i < 4 && m->count > 1; i++)
        result.channels[i] = single_bits(m->channels[i]);
    return result;
}

static bool is_seamless(const lookup *l)
{
    return l->view->shape == SHAPE_CUBE && l->sampler->seamless;
}

/* In texels from the level's corner. */
static double texel_coordinate(const lookup *l, uint32_t level, unsigned axis)
{
    const double far = 0x1p40;
    double size = level_size(l->view, level, axis);
    double at = l->at[axis] * size + l->offsets[axis];
    at = isnan(at) ? 0 : fmin(fmax(at, -far), far);
    unsigned clamp = l->sampler->clamps[axis];
    if (is_seamless(l) || clamp == CLAMP_HALF_BORDER)
        return fmin(fmax(at, 0), nextafter(size, 0));
    return clamp == CLAMP_HALF_BORDER + 1 ? fmin(fmax(at, -size), nextafter(size, 0)) : at;
}

static int64_t wrap(unsigned clamp, int64_t index, int64_t size)
{
    if (clamp == CLAMP_WRAP)
        return (index % size + size) % size;
    if (clamp == CLAMP_MIRROR) {
        index = (index % (2 * size) + 2 * size) % (2 * size);
        return index < size ? index : 2 * size - 1 - index;
    }
    if (clamp % 2 && index < 0)
        index = -1 - index;
    if (clamp < CLAMP_HALF_BORDER)
        return smaller(larger(index, 0), size - 1);
    return index >= 0 && index < size ? index : IN_BORDER;
}

static texel compared(const lookup *l, texel value)
{
    if (!l->compares)
        return value;
    double depth = single_value(value.channels[0]);
    gcn_condition test = l->sampler->compare;
    bool passes = (test & GCN_COND_LT && l->reference < depth) ||
                  (test & GCN_COND_EQ && l->reference == depth) ||
                  (test & GCN_COND_GT && l->reference > depth);
    if (isunordered(l->reference, depth))
        passes = test == GCN_COND_LG || test == GCN_COND_O;
    return (texel){{single_bits(passes), 0, 0, single_bits(1)}};
}

static texel face_texel(const lookup *l, uint32_t level, int64_t x, int64_t y)
{
    int64_t size = level_size(l->view, level, 0);
    int64_t at[2] = {x, y};
    unsigned face = l->layer % CUBE_FACES;
    if (x < 0 || y < 0 || x >= size || y >= size)
        cross_cube_edge((uint32_t)size, at, &face);
    const uint32_t place[3] = {(uint32_t)at[0], (uint32_t)at[1],
                               l->layer / CUBE_FACES * CUBE_FACES + face};
    return compared(l, fetch_texel(l->w, l->view, level, place, 0));
}

/* The texel past a corner is the mean of the three that meet there. */
static texel cube_texel(const lookup *l, uint32_t level, const int64_t at[3])
{
    int64_t size = level_size(l->view, level, 0);
    int64_t x = wrap(CLAMP_EDGE, at[0], size);
    int64_t y = wrap(CLAMP_EDGE, at[1], size);
    if (x == at[0] || y == at[1])
        return face_texel(l, level, at[0], at[1]);
    if (has_integers(&l->view->format))
        return face_texel(l, level, x, y);
    mixture corner = {.reduction = l->sampler->reduction};
    mix_in(&corner, face_texel(l, level, x, y), 1.0 / 3);
    mix_in(&corner, face_texel(l, level, at[0], y), 1.0 / 3);
    mix_in(&corner, face_texel(l, level, x, at[1]), 1.0 / 3);
    return mixture_result(&corner);
}

static texel wrapped_texel(const lookup *l, uint32_t level, const int64_t at[3])
{
    if (is_seamless(l))
        return cube_texel(l, level, at);
    uint32_t place[3] = {0, 0, l->layer};
    for (unsigned axis = 0; axis < axis_count(l->view->shape); axis++) {
        int64_t index = wrap(l->sampler->clamps[axis], at[axis], level_size(l->view, level, axis));
        if (index == IN_BORDER)
            return compared(l, l->sampler->border);
        place[axis] = (uint32_t)index;
    }
    return compared(l, fetch_texel(l->w, l->view, level, place, 0));
}

texel filter_level(const lookup *l, uint32_t level, filter_mode filter)
{
    unsigned axes = axis_count(l->view->shape);
    int64_t first[3] = {0};
    double fractions[3] = {0};
    for (unsigned axis = 0; axis < axes; axis++) {
        if (axis == 2 && l->sampler->depth_filter != FILTER_NONE)
            filter = l->sampler->depth_filter;
        bool is_linear = filter == FILTER_LINEAR && !has_integers(&l->view->format);
        double at = texel_coordinate(l, level, axis) - (is_linear ? 0.5 : 0);
        first[axis] = (int64_t)floor(at);
        fractions[axis] = is_linear ? at - floor(at) : 0;
    }
    mixture m = {.reduction = l->sampler->reduction};
    for (unsigned corner = 0; corner < 1u << axes; corner++) {
        int64_t at[3];
        double weight = 1;
        for (unsigned axis = 0; axis < 3; axis++) {
            at[axis] = first[axis] + bit(corner, axis);
            weight *= bit(corner, axis) ? fractions[axis] : 1 - fractions[axis];
        }
        if (weight > 0)
            mix_in(&m, wrapped_texel(l, level, at), weight);
    }
    return mixture_result(&m);
}

void gather_level(const lookup *l, uint32_t level, bool is_row, texel out[4])
{
    static const int8_t square[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    static const int8_t row[4][2] = {{-1, 0}, {0, 0}, {1, 0}, {2, 0}};
    /* gfx7 takes the texel that point sampling would for the first, if the format has integers. */
    double shift = is_gfx7(l->w) && has_integers(&l->view->format) ? 0 : 0.5;
    double x = texel_coordinate(l, level, 0) - shift;
    double y = texel_coordinate(l, level, 1) - (is_row ? 0 : shift);
    double z = texel_coordinate(l, level, 2);
    for (unsigned i = 0; i < 4; i++) {
        const int8_t *step = is_row ? row[i] : square[i];
        const int64_t at[3] = {(int64_t)floor(x) + step[0], (int64_t)floor(y) + step[1],
                               (int64_t)floor(z)};
        out[i] = wrapped_texel(l, level, at);
    }
}
