/* T#s and S#s, and where an image's texels lie. */
#include "tools/reference/image.h"

#include <string.h>

enum { FIRST_IMAGE_TYPE = 8, MAX_SAMPLES_LOG2 = 4 };
enum { BORDER_TRANSPARENT, BORDER_BLACK, BORDER_WHITE, BORDER_TABLE };

unsigned axis_count(image_shape shape)
{
    if (shape == SHAPE_1D || shape == SHAPE_1D_ARRAY)
        return 1;
    return shape == SHAPE_3D ? 3 : 2;
}

static bool has_layers(image_shape shape)
{
    return shape >= SHAPE_CUBE && shape != SHAPE_MSAA;
}

static void read_layers(const wave *w, const uint32_t words[8], image *view)
{
    uint32_t depth = field(words[4], 0, 13) + 1;
    view->size[2] = view->shape == SHAPE_3D ? depth : 1;
    view->layers = view->stored_layers = 1;
    if (view->shape == SHAPE_3D)
        return;
    view->base_layer = is_gfx7(w) ? field(words[5], 0, 13) : field(words[4], 16, 13);
    uint32_t end = is_gfx7(w) ? field(words[5], 13, 13) + 1 : depth;
    if (has_layers(view->shape) && end > view->base_layer)
        view->layers = end - view->base_layer;
    if (is_gfx7(w) && view->shape == SHAPE_CUBE)
        depth *= CUBE_FACES;
    else if (w->machine->target.isa == GCNSPV_ISA_GFX10_3 && !has_layers(view->shape))
        depth = 1; /* the field holds a pitch */
    view->stored_layers = (uint32_t)larger(depth, view->base_layer + view->layers);
}

/* gfx7 has no field for it, and undoes the selects. */
static void read_border_order(const wave *w, uint32_t word, image *view)
{
    static const uint8_t orders[8][4] = {{0, 1, 2, 3}, {0, 3, 1, 2}, {3, 2, 1, 0}, {3, 0, 1, 2},
                                         {2, 1, 0, 3}, {1, 0, 3, 2}, {0, 1, 2, 3}, {0, 1, 2, 3}};
    memcpy(view->border_order, orders[is_gfx7(w) ? 0 : field(word, 25, 3)], 4);
    for (uint8_t i = 4; is_gfx7(w) && i-- > 0;)
        if (view->selects[i] >= SELECT_X)
            view->border_order[view->selects[i] - SELECT_X] = i;
}

image fetch_image(const wave *w)
{
    uint32_t words[8] = {0};
    for (unsigned i = 0; i < w->inst.memory.base_dwords; i++)
        words[i] = read_scalar(w, w->inst.memory.base, i);
    if (field(words[3], 28, 4) < FIRST_IMAGE_TYPE)
        return (image){.is_null = true};
    image view = {.shape = (image_shape)field(words[3], 28, 3),
                  .format = image_format(w, words[1]),
                  .address = ((uint64_t)field(words[1], 0, 8) << 32 | words[0]) << 8,
                  .levels = 1,
                  .samples = 1};
    view.is_null = view.format.layout.channels == 0;
    view.size[0] = 1 + (is_gfx7(w) ? field(words[2], 0, 14)
                                   : field(words[2], 0, 12) << 2 | field(words[1], 30, 2));
    view.size[1] = 1 + (axis_count(view.shape) > 1 ? field(words[2], 14, 14) : 0);
    uint32_t last_level = field(words[3], 16, 4);
    if (view.shape >= SHAPE_MSAA) {
        view.samples = 1u << smaller(last_level, MAX_SAMPLES_LOG2);
    } else {
        view.base_level = field(words[3], 12, 4);
        view.levels += (uint32_t)larger((int64_t)last_level - view.base_level, 0);
    }
    view.min_lod = field(words[1], 8, 12) / 256.0 - view.base_level;
    for (unsigned i = 0; i < 4; i++)
        view.selects[i] = (uint8_t)field(words[3], 3 * i, 3);
    read_layers(w, words, &view);
    read_border_order(w, words[3], &view);
    return view;
}

static texel read_border(const wave *w, const image *view, uint32_t word)
{
    uint32_t one = texel_channel_one(view->format.layout.number, false);
    unsigned type = field(word, 30, 2);
    texel color = {{0}};
    if (type == BORDER_TABLE) {
        guest_case *guest = w->machine->guest;
        if (!case_read(guest, guest->border_color_table + sizeof color * field(word, 0, 12), &color,
                       sizeof color))
            color = (texel){{0}};
    } else if (type != BORDER_TRANSPARENT) {
        uint32_t grey = type == BORDER_WHITE ? one : 0;
        color = (texel){{grey, grey, grey, one}};
    }
    texel border;
    for (unsigned i = 0; i < 4; i++)
        border.channels[i] = color.channels[view->border_order[i]];
    return fill_missing_channels(&view->format, border);
}

sampler fetch_sampler(const wave *w, const image *view)
{
    uint32_t words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = read_scalar(w, w->inst.image.sampler, i);
    bool is_anisotropic = bit(words[2], 23);
    return (sampler){
        .clamps = {field(words[0], 0, 3), field(words[0], 3, 3), field(words[0], 6, 3)},
        .magnify = bit(words[2], 20) ? FILTER_LINEAR : FILTER_POINT,
        .minify = bit(words[2], 22) ? FILTER_LINEAR : FILTER_POINT,
        .depth_filter = (filter_mode)smaller(field(words[2], 24, 2), FILTER_LINEAR),
        .mip_filter = (filter_mode)smaller(field(words[2], 26, 2), FILTER_LINEAR),
        .reduction = (reduction)(field(words[0], 29, 2) % 3),
        .max_anisotropy = is_anisotropic ? 1u << smaller(field(words[0], 9, 3), 4) : 1,
        .compare = (gcn_condition)field(words[0], 12, 3),
        .min_lod = field(words[1], 0, 12) / 256.0,
        .max_lod = field(words[1], 12, 12) / 256.0,
        .bias = (double)sign_extend(words[2], 14) / 256,
        .unnormalized = bit(words[0], 15) || w->inst.image.unorm,
        .forces_degamma = bit(words[0], 20),
        .skips_degamma = !is_gfx7(w) && bit(words[0], 31),
        .seamless = !bit(words[0], 28),
        .border = read_border(w, view, words[3])};
}

static uint32_t stored_size(const image *view, uint32_t stored_level, unsigned axis)
{
    return (uint32_t)larger(view->size[axis] >> stored_level, 1);
}

uint32_t level_size(const image *view, uint32_t level, unsigned axis)
{
    return stored_size(view, view->base_level + level, axis);
}

static uint64_t block_count(const image *view, uint32_t stored_level, unsigned axis)
{
    return (stored_size(view, stored_level, axis) - 1) / view->format.block_size[axis] + 1;
}

uint8_t *locate_texel(const wave *w, const image *view, uint32_t level, const uint32_t at[3],
                      uint32_t sample)
{
    if (level >= view->levels || at[0] >= level_size(view, level, 0) ||
        at[1] >= level_size(view, level, 1) || at[2] >= level_size(view, level, 2) * view->layers)
        return NULL;
    level += view->base_level;
    uint64_t block = 0;
    for (uint32_t larger_level = 0; larger_level < level; larger_level++)
        block += block_count(view, larger_level, 0) * block_count(view, larger_level, 1) *
                 stored_size(view, larger_level, 2) * view->stored_layers;
    uint64_t row = (view->base_layer + at[2]) * block_count(view, level, 1) +
                   at[1] / view->format.block_size[1];
    block += row * block_count(view, level, 0) + at[0] / view->format.block_size[0];
    unsigned size = view->format.layout.size;
    return case_memory(w->machine->guest,
                       view->address + (block * view->samples + sample % view->samples) * size,
                       size);
}

texel fetch_texel(const wave *w, const image *view, uint32_t level, const uint32_t at[3],
                  uint32_t sample)
{
    const texel_format *format = &view->format;
    return read_texel(format, locate_texel(w, view, level, at, sample),
                      at[0] % format->block_size[0], at[1] % format->block_size[1]);
}

texel apply_selects(const image *view, texel value)
{
    texel selected = {{0}};
    for (unsigned i = 0; i < 4; i++) {
        if (view->selects[i] >= SELECT_X)
            selected.channels[i] = value.channels[view->selects[i] - SELECT_X];
        else if (view->selects[i] == SELECT_ONE)
            selected.channels[i] = texel_channel_one(view->format.layout.number, false);
    }
    return selected;
}
