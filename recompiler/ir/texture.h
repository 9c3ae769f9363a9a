/* The host's operations on sampled images: the flags and operands of a TEXTURE. */
#ifndef GCNSPV_IR_TEXTURE_H
#define GCNSPV_IR_TEXTURE_H

/* Its flags. Its imm is the image's memory, and above that the sampler's. */
typedef enum ir_texture_kind {
    IR_TEXTURE_IMPLICIT, /* the level is a bias */
    IR_TEXTURE_AT_LEVEL,
    IR_TEXTURE_GRADIENTS,
    IR_TEXTURE_LOD,    /* asks for the level that is used, and the unclamped one */
    IR_TEXTURE_GATHER, /* and one more for each channel */
    /* These have no sampler, and take integers. */
    IR_TEXTURE_FETCH = IR_TEXTURE_GATHER + 4, /* the level is a sample's index, if it has samples */
    IR_TEXTURE_SIZE,
    IR_TEXTURE_LEVELS
} ir_texture_kind;

enum { IR_TEXTURE_SAMPLER_SHIFT = 16 };

/* The first OPERANDS. Its imm holds a constant offset, in a signed byte for each axis. */
enum { IR_TEXTURE_COORDINATES, IR_TEXTURE_LEVEL, IR_TEXTURE_REFERENCE, IR_TEXTURE_MIN_LOD };

/* The second. With IR_ELEMENTS_IN_STEP in its imm, the sampler's element is the image's plus the
 * imm's signed low byte, wherever both are in range. */
enum { IR_TEXTURE_DX, IR_TEXTURE_DY, IR_TEXTURE_IMAGE_ELEMENT, IR_TEXTURE_SAMPLER_ELEMENT };
enum { IR_ELEMENTS_IN_STEP = 1 << 8 };

/* The OPERANDS that is the index of a READ, WRITE or MODIFY of a storage image. */
enum { IR_TEXEL_COORDINATES, IR_TEXEL_SAMPLE, IR_TEXEL_ELEMENT };

#endif
