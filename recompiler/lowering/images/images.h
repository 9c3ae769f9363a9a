/* What the files that lower guest images share. */
#ifndef GCNSPV_LOWERING_IMAGES_IMAGES_H
#define GCNSPV_LOWERING_IMAGES_IMAGES_H

#include <gcnspv/descriptors.h>

#include "recompiler/ir/guest_image.h"
#include "recompiler/ir/texture.h"
#include "recompiler/lowering/formats.h"
#include "recompiler/lowering/lowering.h"

/* A T# or an S#, as one instruction sees it. */
typedef struct descriptor_site {
    uint32_t resource;
    resource_key key;
    ir_ref offset;  /* these two are none outside a table */
    ir_ref element; /* within the binding, whatever the offset is */
    ir_ref valid;
} descriptor_site;

typedef struct image_site {
    descriptor_site at;
    uint32_t mode; /* IMAGE_* */
    gcnspv_scalar_type scalar;
    /* The view. */
    uint32_t axes; /* a cube has two */
    bool is_arrayed;
    bool is_cube;
    bool has_samples;
    /* The instruction's address. */
    uint32_t given_axes;
    bool gives_layer; /* or a cube's face */
    bool gives_sample;
} image_site;

/* One TEXTURE. What it lacks is none. */
typedef struct texture_op {
    ir_texture_kind kind;
    ir_type type;
    uint32_t image; /* memories */
    uint32_t sampler;
    uint32_t constant_offset;
    uint32_t in_step; /* IR_ELEMENTS_IN_STEP with its distance, or 0 */
    ir_ref coordinates;
    ir_ref level;
    ir_ref reference;
    ir_ref min_lod;
    ir_ref gradients[2];
    ir_ref elements[2];
} texture_op;

/* image_site.c. `resource` is one of the descriptor's options. */
void open_descriptor(lowering *l, const ir_inst *descriptor, uint32_t resource,
                     descriptor_site *at);
void open_image(lowering *l, const ir_inst *descriptor, uint32_t resource, uint32_t mode,
                bool is_sampled, image_site *image);
ir_ref descriptor_bits(lowering *l, const descriptor_site *at, uint32_t word, uint32_t first_bit,
                       uint32_t bit_count);

/* The host's texels for each of the guest's, or none if that is 1. */
ir_ref image_scale(lowering *l, const image_site *image, uint32_t axis);

/* Whether the descriptor's choice is that option. */
ir_ref is_option(lowering *l, const ir_inst *descriptor, uint32_t option);

/* bindings.c. All but the first return a memory. */
uint32_t table_capacity(const lowering *l);
uint32_t sampled_memory(lowering *l, const image_site *image, uint32_t view_flags);
uint32_t storage_memory(lowering *l, const image_site *image, uint32_t view_flags, uint32_t format);
uint32_t sampler_memory(lowering *l, const descriptor_site *sampler, uint32_t flags,
                        gcnspv_scalar_type border);

/* textures.c */
ir_ref build_texture(lowering *l, const texture_op *op);

/* The view's sizes and layers. `level` is none where it has only one. */
ir_ref query_size(lowering *l, const image_site *image, uint32_t memory, ir_ref element,
                  ir_ref level);
ir_ref query_levels(lowering *l, const image_site *image, uint32_t memory);

static inline bool image_has(const image_site *image, uint32_t facts)
{
    return (image->at.key.facts & facts) != 0;
}

static inline uint32_t image_select(const image_site *image, uint32_t component)
{
    return image->at.key.layout >> (KEY_IMAGE_SELECTS + 3 * component) & 7;
}

static inline uint32_t image_data_format(const image_site *image)
{
    return image->at.key.layout & ((1u << KEY_NUMBER_FORMAT) - 1);
}

static inline uint32_t image_number_format(const image_site *image)
{
    return image->at.key.layout >> KEY_NUMBER_FORMAT & 15;
}

#endif
