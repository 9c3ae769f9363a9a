/* What the module does to a texel where the host's view does not: the T#'s selects, sRGB, and for
 * a raw view the format itself. All go by the key's format. */
#ifndef GCNSPV_LOWERING_IMAGES_CONVERSIONS_H
#define GCNSPV_LOWERING_IMAGES_CONVERSIONS_H

#include "recompiler/lowering/images/images.h"

/* 0 for a format that the module can't convert. */
uint32_t texel_bits(const image_site *image);

/* A store leaves sRGB values as they are. */
uint32_t stored_number(const image_site *image);

void require_plain_texels(const lowering *l, const image_site *image);

ir_ref image_one(lowering *l, const image_site *image);
void apply_selects(lowering *l, const image_site *image, ir_ref channels[CHANNELS]);

/* Narrows the channels for D16, and clears them unless `valid`. */
ir_ref finish_texel(lowering *l, const image_site *image, ir_ref channels[CHANNELS], ir_ref valid);

/* From the view's channels or words to the instruction's components, and back. */
void decode_texel(lowering *l, const image_site *image, bool is_raw, ir_ref channels[CHANNELS]);
void encode_texel(lowering *l, const image_site *image, bool is_raw, ir_ref channels[CHANNELS]);

#endif
