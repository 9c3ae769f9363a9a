/* What the files of the MIMG family share. docs/cases.md gives the layout of an image in memory. */
#ifndef GCNSPV_TOOLS_REFERENCE_IMAGE_H
#define GCNSPV_TOOLS_REFERENCE_IMAGE_H

#include "tools/reference/texel.h"

enum { CUBE_FACES = 6 };

/* gfx10's DIM, and a T#'s TYPE less 8. */
typedef enum image_shape {
    SHAPE_1D,
    SHAPE_2D,
    SHAPE_3D,
    SHAPE_CUBE,
    SHAPE_1D_ARRAY,
    SHAPE_2D_ARRAY,
    SHAPE_MSAA,
    SHAPE_MSAA_ARRAY
} image_shape;

/* A T#. Outside image_descriptor.c, levels and layers count from the view's first. */
typedef struct image {
    bool is_null;
    image_shape shape;
    texel_format format;
    uint64_t address;
    uint32_t size[3];
    uint32_t base_level;
    uint32_t levels;
    uint32_t base_layer;
    uint32_t layers;
    uint32_t stored_layers;
    uint32_t samples;
    double min_lod;
    uint8_t selects[4];
    uint8_t border_order[4]; /* the border colour's component for each channel */
} image;

typedef enum clamp_mode {
    CLAMP_WRAP,
    CLAMP_MIRROR,
    CLAMP_EDGE, /* this and the next two each have a mode after them that mirrors once at 0 */
    CLAMP_HALF_BORDER = 4,
    CLAMP_BORDER = 6
} clamp_mode;

typedef enum filter_mode { FILTER_NONE, FILTER_POINT, FILTER_LINEAR } filter_mode;
typedef enum reduction { REDUCE_BLEND, REDUCE_MIN, REDUCE_MAX } reduction;

/* An S#. */
typedef struct sampler {
    unsigned clamps[3];
    filter_mode magnify;
    filter_mode minify;
    filter_mode depth_filter; /* FILTER_NONE for that of x and y */
    filter_mode mip_filter;
    reduction reduction;
    unsigned max_anisotropy;
    gcn_condition compare;
    double min_lod;
    double max_lod;
    double bias;
    bool unnormalized;
    bool forces_degamma;
    bool skips_degamma;
    bool seamless;
    texel border;
} sampler;

/* One lane's address operands. They are whole numbers in an instruction that has no sampler. */
typedef struct image_address {
    int offsets[3];
    double bias;
    double reference;
    double gradients[2][3];
    double at[3]; /* x, y, and z or the slice. In a 1D array the slice is last too */
    double sample;
    double lod; /* or the mip level, or the clamp */
} image_address;

/* ---- image_descriptor.c ---- */

/* These are the running instruction's. */
image fetch_image(const wave *w);
sampler fetch_sampler(const wave *w, const image *view);

/* How many of the axes are filtered. */
unsigned axis_count(image_shape shape);
uint32_t level_size(const image *view, uint32_t level, unsigned axis);

/* The block that holds a texel, or NULL if it is out of range or unmapped. */
uint8_t *locate_texel(const wave *w, const image *view, uint32_t level, const uint32_t at[3],
                      uint32_t sample);
texel fetch_texel(const wave *w, const image *view, uint32_t level, const uint32_t at[3],
                  uint32_t sample);
texel apply_selects(const image *view, texel value);

/* ---- image_address.c ---- */

image_address read_image_address(wave *w, const image *view, unsigned lane);

/* ---- image_cube.c ---- */

/* Coordinates on a face run from 0 to 1. Gives where the direction through a point of one face's
 * plane meets that of another. */
void project_onto_face(unsigned from, unsigned to, double at[2]);

/* Moves a texel that lies past one edge of its face to the face beyond. */
void cross_cube_edge(uint32_t size, int64_t at[2], unsigned *face);

/* ---- image_filter.c ---- */

typedef struct lookup {
    const wave *w;
    const image *view;
    const sampler *sampler;
    bool compares;
    double reference;
    double at[3]; /* normalized */
    int offsets[3];
    uint32_t layer; /* of a cube: that of its face */
} lookup;

/* Both give texels before the selects. */
texel filter_level(const lookup *l, uint32_t level, filter_mode filter);
void gather_level(const lookup *l, uint32_t level, bool is_row, texel out[4]);

/* Weighs float texels, or takes the least or greatest of those that have any weight. */
typedef struct mixture {
    reduction reduction;
    unsigned count;
    texel first;
    double channels[4];
} mixture;

void mix_in(mixture *m, texel value, double weight);
texel mixture_result(const mixture *m);

/* ---- image_sample.c ---- */

/* The four components of a sample, a gather or image_get_lod. `quad` has the addresses of the four
 * lanes that `lane` is among. */
texel run_sampler(const wave *w, const image *view, const sampler *s, const image_address quad[4],
                  unsigned lane);

#endif
