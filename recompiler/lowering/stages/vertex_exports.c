/* Positions and parameters, and the fixed work on them that Vulkan leaves to the shader. */
#include "recompiler/lowering/stages/stages.h"
#include "recompiler/support/bits.h"

enum { X, Y, Z, W };

static const vertex_key *key_of(const lowering *l)
{
    return &l->draw->key->vertex;
}

static uint32_t count_bits(uint32_t bits)
{
    uint32_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

/* The vectors that are enabled follow the position with no gaps. Returns an export target, or 0 if
 * the vector is disabled or never exported. */
static uint32_t target_of(const lowering *l, uint32_t vector)
{
    uint32_t enabled = key_of(l)->outputs & ~(OUTPUT_MISC_VECTOR - 1u);
    uint32_t target = GCN_EXPORT_POS0 + 1 + count_bits(enabled & (vector - 1));
    return enabled & vector && l->draw->program->exports.words[target] ? target : 0;
}

static uint32_t clip_mask(const lowering *l)
{
    return bit_field(key_of(l)->outputs, 0, DISTANCES);
}

/* A clip distance culls too. */
static uint32_t cull_mask(const lowering *l)
{
    return bit_field(key_of(l)->outputs, DISTANCES, DISTANCES) & ~clip_mask(l);
}

static uint32_t plane_mask(const lowering *l)
{
    return bit_field(key_of(l)->clipping, 0, CLIP_PLANES) & ~clip_mask(l);
}

static bool has_misc_output(const lowering *l, uint32_t output)
{
    return key_of(l)->outputs & output && target_of(l, OUTPUT_MISC_VECTOR);
}

static bool is_in_window_space(const lowering *l)
{
    return (key_of(l)->transform & TRANSFORM_ALL) != TRANSFORM_ALL ||
           key_of(l)->clipping & CLIP_DISABLED;
}

static void open_routed_output(lowering *l, gcnspv_varying_kind kind)
{
    spirv_interface *stage = &l->out->stage;
    uint32_t location = stage->outputs.count ? LIST_LAST(stage->outputs).location + 1 : 0;
    if (l->draw->link->needs_bridge)
        LIST_ADD_LASTING(l->space, stage->outputs) =
            (gcnspv_varying){.kind = kind, .location = location, .components = 1};
    stage->flags |=
        kind == GCNSPV_VARYING_LAYER ? GCNSPV_MODULE_WRITES_LAYER : GCNSPV_MODULE_WRITES_VIEWPORT;
}

void open_vertex_outputs(lowering *l)
{
    spirv_interface *stage = &l->out->stage;
    link_add_parameters(l->space, l->draw, stage);
    stage->clip_distance_count = count_bits(clip_mask(l) | plane_mask(l));
    stage->cull_distance_count = count_bits(cull_mask(l));
    if (stage->clip_distance_count + stage->cull_distance_count > DISTANCES)
        workspace_fail(l->space, GCNSPV_ERROR_UNSUPPORTED, GCNSPV_NO_OFFSET,
                       "the draw has more than %d clip planes and cull distances", DISTANCES);
    if (key_of(l)->primitive == PRIMITIVE_POINTS) {
        stage->flags |= GCNSPV_MODULE_WRITES_POINT_SIZE;
        if (l->draw->link->needs_bridge)
            add_caveat(l, GCNSPV_CAVEAT_DRAW_STATE,
                       "points that pass a generated stage are one pixel wide");
    }
    if (has_misc_output(l, OUTPUT_LAYER))
        open_routed_output(l, GCNSPV_VARYING_LAYER);
    if (has_misc_output(l, OUTPUT_VIEWPORT))
        open_routed_output(l, GCNSPV_VARYING_VIEWPORT);
    if (has_misc_output(l, OUTPUT_KILL_FLAG))
        add_caveat(l, GCNSPV_CAVEAT_DRAW_STATE, "a vertex's kill flag is ignored");
    if (is_in_window_space(l))
        stage->flags |= GCNSPV_MODULE_WINDOW_SPACE;
    if (is_in_window_space(l) && stage->flags & GCNSPV_MODULE_WRITES_VIEWPORT)
        add_caveat(l, GCNSPV_CAVEAT_DRAW_STATE,
                   "with clipping off, every viewport has the first one's transform");
}

static void write_varyings(lowering *l, gcnspv_varying_kind kind, uint32_t index,
                           const ir_ref words[4])
{
    const spirv_interface *stage = &l->out->stage;
    for (uint32_t i = 0; i < stage->outputs.count; i++) {
        const gcnspv_varying *output = &stage->outputs.items[i];
        if (output->kind == kind && output->index == index)
            write_port(l, IR_PORT_VARYING + i, 0, ir_vector(l->b, words, output->components));
    }
}

static void write_distances(lowering *l, uint32_t first, const ir_ref words[4])
{
    for (uint32_t i = first; i < first + 4; i++) {
        if (clip_mask(l) >> i & 1)
            write_port(l, IR_PORT_CLIP_DISTANCE,
                       count_bits((clip_mask(l) | plane_mask(l)) & low_bits(i)), words[i - first]);
        if (cull_mask(l) >> i & 1)
            write_port(l, IR_PORT_CULL_DISTANCE, count_bits(cull_mask(l) & low_bits(i)),
                       words[i - first]);
    }
}

static void write_point_size(lowering *l, ir_ref size)
{
    if (l->draw->key->is_scaled)
        size = ir_fmul(l->b, size, read_datum(l, GCNSPV_DATA_TARGET_SCALE, 0));
    write_port(l, IR_PORT_POINT_SIZE, 0, size);
}

static void write_routed(lowering *l, gcnspv_varying_kind kind, ir_port port, ir_ref value)
{
    if (l->draw->link->needs_bridge)
        write_varyings(l, kind, 0, (const ir_ref[4]){value});
    else
        write_port(l, port, 0, value);
}

static void write_misc_vector(lowering *l, const ir_ref words[4])
{
    enum { LAYER_BITS = 11, VIEWPORT_BITS = 4 };
    bool is_gfx7 = l->shader->isa == GCNSPV_ISA_GFX7;
    if (has_misc_output(l, OUTPUT_POINT_SIZE) && key_of(l)->primitive == PRIMITIVE_POINTS)
        write_point_size(l, words[X]);
    if (has_misc_output(l, OUTPUT_LAYER))
        write_routed(l, GCNSPV_VARYING_LAYER, IR_PORT_LAYER,
                     ir_field(l->b, IR_OP_UBFE, words[Z], 0, LAYER_BITS));
    if (has_misc_output(l, OUTPUT_VIEWPORT))
        write_routed(
            l, GCNSPV_VARYING_VIEWPORT, IR_PORT_VIEWPORT,
            ir_field(l->b, IR_OP_UBFE, words[is_gfx7 ? W : Z], is_gfx7 ? 0 : 16, VIEWPORT_BITS));
}

/* What is enabled or read, but which no export gives. */
static void write_absent_outputs(lowering *l)
{
    const ir_ref zeros[4] = {IR_ZERO, IR_ZERO, IR_ZERO, IR_ZERO};
    for (uint32_t i = 0; i < l->out->stage.outputs.count; i++) {
        const gcnspv_varying *output = &l->out->stage.outputs.items[i];
        if (output->kind == GCNSPV_VARYING_PARAMETER &&
            !l->draw->program->exports.words[GCN_EXPORT_PARAM0 + output->index])
            write_port(l, IR_PORT_VARYING + i, 0, ir_vector(l->b, zeros, output->components));
    }
    for (uint32_t i = 0; i < 2 && clip_mask(l) | cull_mask(l); i++)
        if (!target_of(l, (uint32_t)OUTPUT_DISTANCE_VECTOR << i))
            write_distances(l, 4 * i, zeros);
    if (key_of(l)->primitive == PRIMITIVE_POINTS && !has_misc_output(l, OUTPUT_POINT_SIZE)) {
        /* The register has half the height, with four bits of fraction. */
        ir_ref eighths =
            ir_field(l->b, IR_OP_UBFE, read_register(l, GCNSPV_REG_PA_SU_POINT_SIZE), 0, 16);
        write_point_size(
            l, ir_binary_f32(l->b, IR_OP_FMUL, ir_unary(l->b, IR_OP_U_TO_F, eighths), 0.125F));
    }
}

static void write_plane_distances(lowering *l, const ir_ref position[4])
{
    for (uint32_t left = plane_mask(l); left; left &= left - 1) {
        uint32_t plane = trailing_zeros(left);
        ir_ref sum = IR_NONE;
        for (uint32_t i = 0; i < 4; i++) {
            ir_ref term = ir_fmul(l->b, position[i],
                                  read_register(l, GCNSPV_REG_PA_CL_UCP_0_X + 4 * plane + i));
            sum = i ? ir_fadd(l->b, sum, term) : term;
        }
        write_port(l, IR_PORT_CLIP_DISTANCE,
                   count_bits((clip_mask(l) | plane_mask(l)) & low_bits(plane)), sum);
    }
}

/* The guest's viewport transform, then the inverse of the host's. All is multiplied by w. */
static void transform_to_window(lowering *l, ir_ref position[4])
{
    ir_builder *b = l->b;
    for (uint32_t axis = X; axis <= Z; axis++) {
        uint32_t scale = GCNSPV_REG_PA_CL_VPORT_XSCALE + 2 * axis;
        ir_ref value = position[axis];
        if (key_of(l)->transform >> 2 * axis & 1)
            value = ir_fmul(b, value, read_register(l, scale));
        if (key_of(l)->transform >> 2 * axis & 2)
            value = ir_fadd(b, value, ir_fmul(b, position[W], read_register(l, scale + 1)));
        if (axis != Z) {
            ir_ref size = ir_unary(b, IR_OP_U_TO_F, read_datum(l, GCNSPV_DATA_WINDOW_SIZE, axis));
            value =
                ir_fsub(b, ir_binary(b, IR_OP_FDIV, ir_fadd(b, value, value), size), position[W]);
        }
        position[axis] = value;
    }
}

static void write_position(lowering *l, ir_ref position[4])
{
    ir_builder *b = l->b;
    uint32_t transform = key_of(l)->transform;
    if (!(l->draw->program->exports.words[GCN_EXPORT_POS0] >> W & 1))
        position[W] = ir_f32(b, 1);
    else if (!(transform & TRANSFORM_W_IS_PLAIN))
        position[W] = ir_binary(b, IR_OP_FDIV, ir_f32(b, 1), position[W]);
    for (uint32_t axis = X; axis <= Z; axis++)
        if (transform & (axis == Z ? TRANSFORM_Z_IS_DIVIDED : TRANSFORM_XY_IS_DIVIDED))
            position[axis] = ir_fmul(b, position[axis], position[W]);
    write_plane_distances(l, position);
    if (is_in_window_space(l))
        transform_to_window(l, position);
    else if (!(key_of(l)->clipping & CLIP_FROM_ZERO_DEPTH))
        position[Z] = ir_binary_f32(b, IR_OP_FMUL, ir_fadd(b, position[Z], position[W]), 0.5F);
    write_port(l, IR_PORT_POSITION, 0, ir_vector(b, position, 4));
}

uint32_t needed_vertex_words(const lowering *l, uint32_t target)
{
    const spirv_interface *stage = &l->out->stage;
    uint32_t words =
        target == GCN_EXPORT_POS0 || target == target_of(l, OUTPUT_MISC_VECTOR) ? 15 : 0;
    for (uint32_t i = 0; i < stage->outputs.count; i++) {
        const gcnspv_varying *output = &stage->outputs.items[i];
        if (output->kind == GCNSPV_VARYING_PARAMETER && GCN_EXPORT_PARAM0 + output->index == target)
            words |= low_bits(output->components);
    }
    for (uint32_t i = 0; i < 2 && target < GCN_EXPORT_PARAM0; i++)
        if (target == target_of(l, (uint32_t)OUTPUT_DISTANCE_VECTOR << i))
            words |= bit_field(clip_mask(l) | cull_mask(l), 4 * i, 4);
    return words;
}

void lower_vertex_export(lowering *l, uint32_t target, ir_ref words[4])
{
    if (target >= GCN_EXPORT_PARAM0) {
        write_varyings(l, GCNSPV_VARYING_PARAMETER, target - GCN_EXPORT_PARAM0, words);
    } else if (target == GCN_EXPORT_POS0) {
        write_position(l, words);
        write_absent_outputs(l);
    } else if (target == target_of(l, OUTPUT_MISC_VECTOR)) {
        write_misc_vector(l, words);
    }
    for (uint32_t i = 0; i < 2; i++)
        if (target == target_of(l, (uint32_t)OUTPUT_DISTANCE_VECTOR << i))
            write_distances(l, 4 * i, words);
}
