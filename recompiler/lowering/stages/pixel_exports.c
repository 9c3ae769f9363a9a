/* From a pixel shader's exports to its targets, its depth, its stencil and its sample mask. */
#include "recompiler/descriptors/descriptor.h"
#include "recompiler/ir/float_marks.h"
#include "recompiler/lowering/formats.h"
#include "recompiler/lowering/stages/stages.h"
#include "recompiler/support/bits.h"

static ir_ref unpack_float(ir_builder *b, ir_ref word, uint32_t half)
{
    ir_ref value = ir_with_imm(b, IR_OP_UNPACK_HALF, IR_B32, word, half);
    ir_inst truncated = *ir_at(b->fn, value);
    truncated.flags = IR_FLOAT_INTERMEDIATE;
    return truncated.op == IR_OP_FTRUNC_HALF ? ir_build_in_place(b, &truncated) : value;
}

static ir_ref unpack_half(lowering *l, export_format format, ir_ref word, uint32_t half)
{
    ir_builder *b = l->b;
    if (format == EXPORT_FLOAT16)
        return unpack_float(b, word, half);
    static const uint8_t numbers[] = {GCNSPV_NUMBER_UNORM, GCNSPV_NUMBER_SNORM, GCNSPV_NUMBER_UINT,
                                      GCNSPV_NUMBER_SINT};
    known_channel channel = {.number = numbers[format - EXPORT_UNORM16], .width = 16};
    return unpack_known(b, channel, word, 16 * half);
}

/* A component that the format or the export lacks is 0, and alpha is 1. */
static void unpack_color(lowering *l, uint32_t export, const ir_ref words[4], ir_ref color[4])
{
    enum { NONE = 4 };
    const target_key *target = &l->draw->key->pixel.targets[export];
    uint32_t exported = l->draw->program->exports.words[export];
    export_format format = (export_format)target->format;
    bool is_packed = format >= EXPORT_FLOAT16 && format <= EXPORT_SINT16;
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t word = is_packed ? i / 2 : i;
        if ((format == EXPORT_R32 && i > 0) || (format == EXPORT_GR32 && i > 1) ||
            (format == EXPORT_AR32 && i % ALPHA))
            word = NONE;
        else if (format == EXPORT_AR32 && i == ALPHA && l->shader->isa != GCNSPV_ISA_GFX7)
            word = 1;
        if (exported >> word & 1)
            color[i] = is_packed ? unpack_half(l, format, words[word], i % 2) : words[word];
        else if (i == ALPHA)
            color[i] = target->type == GCNSPV_SCALAR_FLOAT ? ir_f32(l->b, 1) : ir_u32(l->b, 1);
        else
            color[i] = IR_ZERO;
    }
}

static ir_ref apply_factor(ir_builder *b, uint32_t factor, ir_ref value, ir_ref alpha)
{
    if (factor <= FACTOR_ONE)
        return factor == FACTOR_ONE ? value : IR_ZERO;
    ir_ref weight = factor >= FACTOR_SOURCE_ALPHA ? alpha : value;
    if (factor & FACTOR_INVERSE)
        weight = ir_fsub(b, ir_f32(b, 1), weight);
    return ir_fmul(b, value, weight);
}

static uint32_t open_target(lowering *l, const target_key *target)
{
    spirv_interface *stage = &l->out->stage;
    bool is_second = target->flags & TARGET_SECOND_SOURCE;
    for (uint32_t i = 0; i < stage->outputs.count; i++)
        if (stage->outputs.items[i].location == target->location &&
            stage->outputs.items[i].index == is_second)
            return IR_PORT_VARYING + i;
    LIST_ADD_LASTING(l->space, stage->outputs) =
        (gcnspv_varying){.kind = GCNSPV_VARYING_TARGET,
                         .location = target->location,
                         .index = is_second,
                         .components = 4,
                         .type = (gcnspv_scalar_type)target->type};
    stage->flags |= is_second ? GCNSPV_MODULE_DUAL_SOURCE : 0;
    for (uint32_t i = 0; i < 4; i++)
        stage->targets_written |= (target->mask >> bit_field(target->order, 2 * i, 2) & 1u)
                                  << (4 * target->location + i);
    if (target->flags & TARGET_BLENDS_INEXACTLY)
        add_caveat(l, GCNSPV_CAVEAT_DRAW_STATE,
                   "Vulkan ignores blend factors under MIN and MAX, and takes alpha from the last "
                   "channel whatever the swap is");
    if (target->flags & TARGET_MISMATCHED)
        add_caveat(
            l, GCNSPV_CAVEAT_DRAW_STATE,
            "SPI_SHADER_COL_FORMAT and the export disagree on compression, and the export counts");
    return IR_PORT_VARYING + stage->outputs.count - 1;
}

static void write_color(lowering *l, uint32_t export, const ir_ref words[4])
{
    const target_key *target = &l->draw->key->pixel.targets[export];
    if (!target->format)
        return;
    ir_ref color[4];
    ir_ref channels[4];
    unpack_color(l, export, words, color);
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t component = bit_field(target->order, 2 * i, 2);
        channels[i] =
            apply_factor(l->b, target->factors[component == ALPHA], color[component], color[ALPHA]);
    }
    uint32_t port = open_target(l, target);
    write_port(l, port, 0, ir_vector(l->b, channels, 4));
}

static void write_depth(lowering *l, const ir_ref words[4])
{
    spirv_interface *stage = &l->out->stage;
    uint32_t control = l->draw->key->pixel.depth;
    bool is_packed = l->draw->program->exports.compressed >> GCN_EXPORT_MRTZ & 1;
    if (control & DEPTH_EXPORTED) {
        stage->flags |= GCNSPV_MODULE_WRITES_DEPTH;
        stage->depth_bound =
            (spirv_depth_bound)(bit_field(control, DEPTH_CONSERVATIVE_SHIFT, 2) % 3);
        write_port(l, IR_PORT_DEPTH, 0, words[0]);
    }
    if (control & DEPTH_STENCIL_EXPORTED) {
        stage->flags |= GCNSPV_MODULE_WRITES_STENCIL;
        write_port(l, IR_PORT_STENCIL, 0,
                   ir_field(l->b, IR_OP_UBFE, words[!is_packed], is_packed ? 16 : 0, 8));
    }
    if (control & DEPTH_MASK_EXPORTED) {
        stage->flags |= GCNSPV_MODULE_WRITES_SAMPLE_MASK;
        write_port(l, IR_PORT_SAMPLE_MASK, 0, words[is_packed ? 1 : 2]);
    }
}

void open_pixel_outputs(lowering *l)
{
    if (l->draw->key->pixel.depth & DEPTH_BEFORE_SHADER)
        l->out->stage.flags |= GCNSPV_MODULE_EARLY_TESTS;
}

uint32_t needed_pixel_words(const lowering *l, uint32_t target)
{
    const pixel_key *key = &l->draw->key->pixel;
    if (target == GCN_EXPORT_MRTZ) {
        uint32_t words = (key->depth & (DEPTH_EXPORTED | DEPTH_STENCIL_EXPORTED)) |
                         (key->depth & DEPTH_MASK_EXPORTED ? 4 : 0);
        return words >> (l->draw->program->exports.compressed >> target & 1);
    }
    export_format format = (export_format)key->targets[target].format;
    return format <= EXPORT_GR32 ? low_bits(format) : 15;
}

void lower_pixel_export(lowering *l, uint32_t target, ir_ref words[4])
{
    if (target == GCN_EXPORT_MRTZ)
        write_depth(l, words);
    else
        write_color(l, target, words);
}
