/* The operands of an image instruction, for each lane. */
#ifndef GCNSPV_TESTS_IMAGES_INPUTS_H
#define GCNSPV_TESTS_IMAGES_INPUTS_H

#include "tests/images/textures.h"

enum { LANES = 64 };

/* An instruction takes those that it has a use for. */
typedef struct lane_input {
    /* With a sampler. */
    int offsets[3];
    double bias;
    double reference;
    double gradients[2][3];
    double at[3]; /* x, y, and z or the slice */
    double lod;
    double clamp;
    /* Without. */
    uint32_t texel[3];
    uint32_t sample;
    uint32_t mip;
    uint32_t data[4];
} lane_input;

typedef struct inputs {
    lane_input lanes[LANES];
} inputs;

/* Inputs whose results don't hang on rounding. Coordinates are 1/32 texel or more from the edges
 * and centres of every level's texels, and pass the image's sides. Gradients are powers of two,
 * along the axes, and agree with the quad's coordinates. A LOD, with any bias, is never near a
 * half. No two lanes have the same texel, and where a level has too few, the rest lie outside it.
 * Offsets are small constants. Textures of one size get the same inputs. */
inputs usual_inputs(const texture *t, gcn_op op);

/* For a sampler that blends levels. lavapipe's LOD of a gradient is right only at halves, and in a
 * compute shader a bias scales the gradients. */
void round_biases_to_halves(inputs *in);

#endif
