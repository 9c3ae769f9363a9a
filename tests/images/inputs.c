#include "tests/images/inputs.h"

#include <math.h>

static bool is_clear_of_edges(const texture *t, unsigned axis, double at)
{
    if (t->shape == CUBE && (at <= 1 || at >= 2))
        return false;
    for (unsigned level = 0; level < view_levels(t); level++) {
        double halves = 2 * at * view_size(t, level, axis);
        if (fabs(halves - rint(halves)) < 1.0 / 16)
            return false;
    }
    return true;
}

/* It is exact as a half, and so is the next lane's if the size is a power of two. */
static double choose_coordinate(const texture *t, unsigned axis, double step)
{
    for (;;) {
        double at = random_below(640) / 256.0 - 0.5;
        if (is_clear_of_edges(t, axis, at) && is_clear_of_edges(t, axis, at + step))
            return at;
    }
}

static double choose_slice(const texture *t)
{
    unsigned layers = view_size(t, 0, 2);
    if (t->shape == CUBE) {
        unsigned face = random_below(6);
        return face + 8 * random_below(layers / 6);
    }
    double slice = (double)random_below(layers + 2) - 1;
    return slice + (random_below(2) ? 0.25 : -0.25);
}

/* One axis changes from left to right, and the next one from top to bottom. */
static void fill_quad(const texture *t, lane_input quad[4])
{
    unsigned axes = axes_of(t->shape);
    unsigned longest = random_below(axes);
    unsigned direction = random_below(2);
    int lod = (int)random_below(view_levels(t) + (t->shape != CUBE)) - 1;
    for (unsigned i = 0; i < axes; i++) {
        unsigned axis = (longest + i) % axes;
        double step = i == 2 ? 0 : ldexp(1.0 / view_size(t, 0, axis), lod - (int)i);
        step = random_below(2) ? step : -step;
        double first = choose_coordinate(t, axis, step);
        unsigned along = (direction + i) % 2;
        for (unsigned lane = 0; lane < 4; lane++) {
            quad[lane].gradients[along][axis] = step;
            quad[lane].at[axis] = first + (lane >> along & 1) * step;
        }
    }
    double slice = choose_slice(t);
    for (unsigned lane = 0; lane < 4 && has_layers(t->shape); lane++)
        quad[lane].at[2] = slice;
}

static void choose_texel(const texture *t, unsigned lane, bool has_mip, lane_input *in)
{
    enum { COPRIME = 37 };
    unsigned levels = has_mip ? view_levels(t) : 1;
    in->mip = lane % levels;
    unsigned count = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        count *= view_size(t, in->mip, axis);
    unsigned turn = lane / levels;
    unsigned index = turn < count ? turn * COPRIME % count : turn;
    unsigned last = has_layers(t->shape) ? 2 : axes_of(t->shape) - 1;
    for (unsigned axis = 0; axis < last; axis++) {
        in->texel[axis] = index % view_size(t, in->mip, axis);
        index /= view_size(t, in->mip, axis);
    }
    in->texel[last] = index;
}

/* A float is exact in every float format, and is no tie in any normalized one. An integer fits. */
static uint32_t choose_data(const format *f)
{
    uint32_t word = random_word();
    if (f->number == UINT || f->number == USCALED)
        word >>= 32 - f->narrowest;
    else if (f->number == SINT || f->number == SSCALED)
        word = (word >> (32 - f->narrowest)) - (1u << (f->narrowest - 1));
    else
        return float_bits((2.0 * (word >> 16 & 63) - 63) / 32);
    return has_integers(f) ? word : float_bits((int32_t)word);
}

inputs usual_inputs(const texture *t, gcn_op op)
{
    inputs made = {0};
    seed_random(1);
    for (unsigned lane = 0; lane < LANES; lane++) {
        lane_input *in = &made.lanes[lane];
        *in = (lane_input){.offsets = {2, -3, 1}};
        in->bias = random_below(4) - 1.25;
        in->reference = (random_below(2400) + 0.5) / 2048 - 0.0625;
        in->lod = (double)random_below(6) - 1;
        in->lod += random_below(2) ? 0.25 : -0.25;
        in->clamp = random_below(3) + 0.25;
        in->sample = random_below(t->samples);
        choose_texel(t, lane, gcn_info(op)->address & GCN_ADDRESS_LOD, &made.lanes[lane]);
    }
    for (unsigned lane = 0; lane < LANES && t->format; lane++)
        for (unsigned i = 0; i < 4; i++)
            made.lanes[lane].data[i] = choose_data(format_named(t->format));
    for (unsigned lane = 0; lane < LANES && gcn_info(op)->flags & GCN_SAMPLER; lane += 4)
        fill_quad(t, &made.lanes[lane]);
    return made;
}

void round_biases_to_halves(inputs *in)
{
    for (lane_input *lane = in->lanes; lane < in->lanes + LANES; lane++)
        lane->bias = floor(2 * lane->bias) / 2;
}
