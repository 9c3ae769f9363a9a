/* The instructions that have a sampler: their level of detail, and the levels that it picks. */
#include "tools/reference/image.h"

#include <math.h>
#include <string.h>

enum { FACE_STRIDE = 8 }; /* a cube's third coordinate is its face, plus this times its slice */

/* The part of the image that a lane covers. */
typedef struct footprint {
    double lod; /* before any bias or clamp */
    unsigned taps;
    double long_axis[3]; /* normalized */
} footprint;

static double limited(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}

static uint32_t choose_layer(const image *view, double coordinate)
{
    if (view->shape == SHAPE_3D)
        return 0;
    double whole = limited(rint(coordinate), 0, UINT16_MAX);
    if (view->shape != SHAPE_CUBE)
        return (uint32_t)fmin(whole, view->layers - 1);
    uint32_t last_slice = (view->layers - 1) / CUBE_FACES;
    return (uint32_t)(smaller((uint32_t)whole / FACE_STRIDE, last_slice) * CUBE_FACES +
                      smaller((uint32_t)whole % FACE_STRIDE, CUBE_FACES - 1));
}

static double to_normalized(const image *view, const sampler *s, unsigned axis, double value)
{
    return s->unnormalized ? value / level_size(view, 0, axis) : value;
}

static void normalize(const image *view, const sampler *s, const image_address *address,
                      double at[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_used = axis < axis_count(view->shape);
        at[axis] = is_used ? to_normalized(view, s, axis, address->at[axis]) : 0;
        if (is_used && view->shape == SHAPE_CUBE && !s->unnormalized)
            at[axis] -= 1;
    }
}

/* Differences from the quad's first lane, on its face if the image is a cube. */
static void quad_gradients(const image *view, const sampler *s, const image_address quad[4],
                           double gradients[2][3])
{
    double origin[3];
    normalize(view, s, &quad[0], origin);
    for (unsigned direction = 0; direction < 2; direction++) {
        const image_address *neighbour = &quad[1 + direction];
        normalize(view, s, neighbour, gradients[direction]);
        if (view->shape == SHAPE_CUBE)
            project_onto_face(choose_layer(view, neighbour->at[2]) % CUBE_FACES,
                              choose_layer(view, quad[0].at[2]) % CUBE_FACES, gradients[direction]);
        for (unsigned axis = 0; axis < 3; axis++)
            gradients[direction][axis] -= origin[axis];
    }
}

static footprint measure(const image *view, const sampler *s, double gradients[2][3])
{
    double lengths[2] = {0, 0};
    for (unsigned direction = 0; direction < 2; direction++)
        for (unsigned axis = 0; axis < axis_count(view->shape); axis++)
            lengths[direction] =
                hypot(lengths[direction], gradients[direction][axis] * level_size(view, 0, axis));
    bool longer = lengths[1] > lengths[0];
    footprint f = {.taps = 1};
    if (lengths[longer] > 1)
        f.taps = (unsigned)limited(ceil(lengths[longer] / lengths[!longer]), 1, s->max_anisotropy);
    f.lod = log2(lengths[longer] / f.taps);
    memcpy(f.long_axis, gradients[longer], sizeof f.long_axis);
    return f;
}

static footprint find_footprint(const wave *w, const image *view, const sampler *s,
                                const image_address quad[4], const image_address *own)
{
    unsigned parts = op_info(w)->address;
    if (parts & GCN_ADDRESS_LOD || strstr(op_info(w)->name, "_lz"))
        return (footprint){.lod = own->lod, .taps = 1};
    double gradients[2][3];
    if (parts & GCN_ADDRESS_DERIVATIVES) {
        for (unsigned direction = 0; direction < 2; direction++)
            for (unsigned axis = 0; axis < 3; axis++)
                gradients[direction][axis] =
                    to_normalized(view, s, axis, own->gradients[direction][axis]);
    } else {
        quad_gradients(view, s, quad, gradients);
    }
    return measure(view, s, gradients);
}

static double level_in_view(const image *view, double lod)
{
    return limited(fmax(lod, view->min_lod), 0, view->levels - 1);
}

static uint32_t nearest_level(const lookup *l, double lod)
{
    if (l->sampler->mip_filter == FILTER_NONE)
        return 0;
    return (uint32_t)(ceil(level_in_view(l->view, lod) + 0.5) - 1);
}

static texel filter_levels(const lookup *l, double lod)
{
    filter_mode filter = lod > 0 ? l->sampler->minify : l->sampler->magnify;
    if (l->sampler->mip_filter != FILTER_LINEAR || has_integers(&l->view->format))
        return filter_level(l, nearest_level(l, lod), filter);
    double level = level_in_view(l->view, lod);
    double fraction = level - floor(level);
    mixture m = {.reduction = l->sampler->reduction};
    mix_in(&m, filter_level(l, (uint32_t)level, filter), 1 - fraction);
    if (fraction > 0)
        mix_in(&m, filter_level(l, (uint32_t)level + 1, filter), fraction);
    return mixture_result(&m);
}

/* Anisotropy is Vulkan's example of it: even taps along the longer gradient. */
static texel filter_footprint(const lookup *centre, const footprint *f, double lod)
{
    if (f->taps == 1 || has_integers(&centre->view->format))
        return filter_levels(centre, lod);
    mixture m = {.reduction = centre->sampler->reduction};
    for (unsigned tap = 0; tap < f->taps; tap++) {
        lookup l = *centre;
        for (unsigned axis = 0; axis < 3; axis++)
            l.at[axis] += f->long_axis[axis] * ((tap + 1.0) / (f->taps + 1) - 0.5);
        mix_in(&m, filter_levels(&l, lod), 1.0 / f->taps);
    }
    return mixture_result(&m);
}

static texel gather(const lookup *l, double lod)
{
    texel texels[4];
    texel result;
    int component = (int)larger(first_one(l->w->inst.image.dmask), 0);
    gather_level(l, nearest_level(l, lod), l->w->inst.op == GCN_OP_IMAGE_GATHER4H, texels);
    for (unsigned i = 0; i < 4; i++)
        result.channels[i] = apply_selects(l->view, texels[i]).channels[component];
    return result;
}

texel run_sampler(const wave *w, const image *view, const sampler *s, const image_address quad[4],
                  unsigned lane)
{
    const image_address *own = &quad[lane % 4];
    unsigned parts = op_info(w)->address;
    footprint f = find_footprint(w, view, s, quad, own);
    double biased = f.lod + s->bias + own->bias;
    double least = parts & GCN_ADDRESS_CLAMP ? fmax(s->min_lod, own->lod) : s->min_lod;
    double lod = limited(biased, least, s->max_lod);
    if (w->inst.op == GCN_OP_IMAGE_GET_LOD)
        return (texel){{single_bits(level_in_view(view, lod)), single_bits(biased)}};

    lookup l = {.w = w,
                .view = view,
                .sampler = s,
                .compares = parts & GCN_ADDRESS_COMPARE,
                .reference =
                    view->format.clamps_reference ? limited(own->reference, 0, 1) : own->reference,
                .layer = choose_layer(view, own->at[2])};
    normalize(view, s, own, l.at);
    for (unsigned axis = 0; axis < axis_count(view->shape); axis++)
        l.offsets[axis] = own->offsets[axis];
    if (op_info(w)->kind == GCN_KIND_GATHER)
        return gather(&l, lod);
    return apply_selects(view, filter_footprint(&l, &f, lod));
}
