/* The IR's TEXTURE operations: the host's samples, fetches and queries. */
#include "recompiler/lowering/images/images.h"

ir_ref build_texture(lowering *l, const texture_op *op)
{
    ir_inst first = {.op = IR_OP_OPERANDS,
                     .type = IR_ADDRESS,
                     .flags = op->kind < IR_TEXTURE_FETCH ? 0xf : 0,
                     .imm = op->constant_offset,
                     .arg = {op->coordinates, op->level, op->reference, op->min_lod}};
    ir_inst second = {
        .op = IR_OP_OPERANDS,
        .type = IR_ADDRESS,
        .flags = 1 << IR_TEXTURE_DX | 1 << IR_TEXTURE_DY,
        .imm = op->in_step,
        .arg = {op->gradients[0], op->gradients[1], op->elements[0], op->elements[1]}};
    ir_inst texture = {.op = IR_OP_TEXTURE,
                       .type = (uint8_t)op->type,
                       .flags = (uint8_t)op->kind,
                       .imm = op->image | op->sampler << IR_TEXTURE_SAMPLER_SHIFT};
    texture.arg[0] = ir_build_in_place(l->b, &first);
    texture.arg[1] = ir_build_in_place(l->b, &second);
    return ir_build_in_place(l->b, &texture);
}

/* A level's size is worked out from the first one's, since lavapipe answers for one lane only. */
ir_ref query_size(lowering *l, const image_site *image, uint32_t memory, ir_ref element,
                  ir_ref level)
{
    ir_builder *b = l->b;
    uint32_t count = image->axes + image->is_arrayed;
    ir_ref first = build_texture(l, &(texture_op){.kind = IR_TEXTURE_SIZE,
                                                  .type = ir_vector_type(count),
                                                  .image = memory,
                                                  .level = level ? IR_ZERO : IR_NONE,
                                                  .elements = {element}});
    if (!level || level == IR_ZERO)
        return first;
    ir_ref sizes[CHANNELS];
    level = ir_binary_u32(b, IR_OP_AND, level, 31);
    for (uint32_t i = 0; i < count; i++) {
        sizes[i] = ir_extract(b, first, i);
        if (i < image->axes)
            sizes[i] = ir_binary_u32(b, IR_OP_UMAX, ir_binary(b, IR_OP_SHR, sizes[i], level), 1);
    }
    return ir_vector(b, sizes, count);
}

ir_ref query_levels(lowering *l, const image_site *image, uint32_t memory)
{
    return build_texture(l, &(texture_op){.kind = IR_TEXTURE_LEVELS,
                                          .type = IR_B32,
                                          .image = memory,
                                          .elements = {image->at.element}});
}
