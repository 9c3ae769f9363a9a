/* One sample or gather, with its address taken apart. */
#ifndef GCNSPV_LOWERING_IMAGES_SAMPLING_H
#define GCNSPV_LOWERING_IMAGES_SAMPLING_H

#include "recompiler/lowering/images/cube_direction.h"
#include "recompiler/lowering/images/images.h"

typedef struct sampling {
    lowering *l;
    ir_builder *b;
    image_site image;
    descriptor_site sampler;
    uint32_t view;    /* the image's memory */
    uint32_t in_step; /* as in texture_op */
    bool is_implicit; /* the host takes the gradients from the quad */
    bool host_compares;
    bool may_part; /* the quad's lanes may take different cases of a switch over a table */

    ir_ref at[3]; /* normalized. A cube's lie in 0..1 on its face */
    ir_ref layer; /* a float; of a cube, its slice */
    ir_ref face;
    cube_address cube;
    ir_ref cube_at[2]; /* the place that its direction leads to, or none if it was not found */
    /* What it lacks of these is none. */
    ir_ref gradients[2][3];
    ir_ref offset;
    ir_ref bias;
    ir_ref reference;
    ir_ref lod;
    ir_ref min_lod;
    bool takes_result_whole; /* nothing more is to be done to what one host operation gives */
    ir_ref whole_result;
} sampling;

/* gfx7 gathers integers as if its filter were nearest: from half a texel further on. */
static inline bool gathers_from_nearest(const sampling *s)
{
    return s->l->shader->isa == GCNSPV_ISA_GFX7 && s->image.scalar != GCNSPV_SCALAR_FLOAT;
}

/* sampling.c */

/* An operation at that place, with a sampler of those GCNSPV_SAMPLER_* flags. */
texture_op sampling_op(sampling *s, ir_texture_kind kind, const ir_ref at[3], uint32_t flags);

/* A level's size in the host's texels, as floats. */
void sampling_size(sampling *s, ir_ref level, ir_ref size[3]);

/* The instruction's offset along an axis in the host's texels, as a float. */
ir_ref sampling_offset(sampling *s, uint32_t axis);

/* Makes the gradients explicit, if they are implicit. */
void sampling_take_gradients(sampling *s);

/* cube_guess.c. It takes the words of the address that a cube would have these in. */
typedef enum cube_guess { NO_CUBE, ONE_CUBE, CUBE_ARRAY } cube_guess;
cube_guess guess_cube(const lowering *l, ir_ref x, ir_ref face);

/* filtering.c: what Vulkan has no instruction for. A depth comparison gives only channel 0. */
ir_ref unclamped_lod(sampling *s);
ir_ref host_min_lod(sampling *s); /* or none */
ir_ref sampler_bias(sampling *s);
ir_ref clamp_lod(sampling *s, ir_ref lod);
void gather_by_texels(sampling *s, ir_ref channels[CHANNELS]);
void sample_by_levels(sampling *s, ir_ref channels[CHANNELS]);

#endif
