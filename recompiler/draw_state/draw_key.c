/* Boils draw state down to what one program's module depends on. */
#include <string.h>

#include "recompiler/draw_state/draw_state.h"
#include "recompiler/ir/stage.h"
#include "recompiler/support/bits.h"

enum { PLAIN_ORDER = 0xe4, ALPHA = 3 };
enum { BLEND_SEPARATE_ALPHA = 1 << 29, BLEND_ENABLED = 1 << 30, BLEND_MIN = 2, BLEND_MAX = 3 };
enum { FIRST_SECOND_SOURCE_FACTOR = 15, SECOND_SOURCE_FACTORS = 4 };

static bool is_given(const draw_registers *registers, uint32_t place)
{
    return registers->given >> place & 1;
}

static uint32_t nibble(uint32_t word, uint32_t index)
{
    return word >> 4 * index & 15;
}

static void key_vertices(const draw_registers *registers, vertex_key *key)
{
    const uint32_t *values = registers->values;
    key->primitive = bit_field(values[DRAW_PRIMITIVE], 0, 6);
    key->outputs = values[DRAW_OUTPUT_CONTROL] & low_bits(24);
    key->clipping =
        values[DRAW_CLIP_CONTROL] & (low_bits(CLIP_PLANES) | CLIP_DISABLED | CLIP_FROM_ZERO_DEPTH);
    key->transform =
        values[DRAW_TRANSFORM_CONTROL] &
        (TRANSFORM_ALL | TRANSFORM_XY_IS_DIVIDED | TRANSFORM_Z_IS_DIVIDED | TRANSFORM_W_IS_PLAIN);
    if (key->clipping & CLIP_DISABLED) {
        key->clipping = CLIP_DISABLED;
        key->outputs &= ~low_bits(DISTANCES);
    }
}

static void key_shape(const draw_registers *registers, route_key *key)
{
    /* The rest only tunes the hardware. */
    static const uint32_t masks[SHAPE_COUNT] = {
        [SHAPE_STAGES] = 0x100,       [SHAPE_PATCHES] = 0xfffff,  [SHAPE_TESSELLATOR] = 0xff,
        [SHAPE_MAX_LEVEL] = ~0u,      [SHAPE_OFF_CHIP] = 0x1e00,  [SHAPE_MAX_VERTICES] = 0x7ff,
        [SHAPE_INVOCATIONS] = 0x1fd,  [SHAPE_OUTPUT] = 0x3f,      [SHAPE_ESGS_ITEM] = 0x7fff,
        [SHAPE_VERTEX_ITEM] = 0x7fff, [SHAPE_GSVS_ITEM] = 0x7fff, [SHAPE_MODE] = 3u << 21,
        [SHAPE_ON_CHIP] = ~0u,        [SHAPE_MAX_OUTPUT] = 0x7ff};
    for (uint32_t i = 0; i < SHAPE_COUNT; i++)
        key->registers[i] = registers->values[DRAW_SHAPE + i] & masks[i];
    memcpy(key->step_rates, registers->values + DRAW_STEP_RATES, sizeof(key->step_rates));
}

/* ---- Colour targets ---- */

/* Channels that the format lacks keep their components, since blending may still read alpha. */
static uint8_t channel_order(uint32_t info)
{
#define ORDER(x, y, z, w) ((x) | (y) << 2 | (z) << 4 | (w) << 6)
    static const uint8_t channels[32] = {0, 1, 1, 2, 1, 2, 3, 3, 4, 4, 4, 2,
                                         4, 3, 4, 0, 3, 4, 4, 4, 2, 2, 2};
    static const uint8_t orders[5][4] = {
        {PLAIN_ORDER, PLAIN_ORDER, PLAIN_ORDER, PLAIN_ORDER},
        {PLAIN_ORDER, ORDER(1, 1, 2, 3), ORDER(2, 1, 2, 3), ORDER(3, 1, 2, 3)},
        {PLAIN_ORDER, ORDER(0, 3, 2, 3), ORDER(1, 0, 2, 3), ORDER(3, 0, 2, 3)},
        {PLAIN_ORDER, ORDER(0, 1, 3, 3), ORDER(2, 1, 0, 3), ORDER(3, 1, 0, 3)},
        {PLAIN_ORDER, ORDER(2, 1, 0, 3), ORDER(3, 2, 1, 0), ORDER(3, 0, 1, 2)},
    };
#undef ORDER
    return orders[channels[bit_field(info, 2, 5)]][bit_field(info, 11, 2)];
}

/* The colour's half of CB_BLENDn_CONTROL, or the alpha's. */
static uint32_t equation(uint32_t blend, bool of_alpha)
{
    return of_alpha && blend & BLEND_SEPARATE_ALPHA ? blend >> 16 : blend;
}

static bool uses_second_source(uint32_t blend)
{
    bool uses = false;
    for (uint32_t i = 0; i < 4 && blend & BLEND_ENABLED; i++)
        uses |= bit_field(equation(blend, i / 2), 8 * (i % 2), 5) - FIRST_SECOND_SOURCE_FACTOR <
                SECOND_SOURCE_FACTORS;
    return uses;
}

/* Vulkan ignores both factors under MIN and MAX. The shader can apply one that it knows. */
static void key_blending(uint32_t blend, target_key *target)
{
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t bits = equation(blend, i);
        uint32_t function = bit_field(bits, 5, 3);
        uint32_t source = bit_field(bits, 0, 5);
        if (function != BLEND_MIN && function != BLEND_MAX)
            continue;
        bool is_known = source <= (FACTOR_SOURCE_ALPHA | FACTOR_INVERSE);
        target->factors[i] = (uint8_t)(is_known ? source : FACTOR_ONE);
        if (!is_known || bit_field(bits, 8, 5) != FACTOR_ONE)
            target->flags |= TARGET_BLENDS_INEXACTLY;
    }
    /* The host's own factors would see the alpha that the shader has scaled or moved. */
    bool blends_color_itself = bit_field(blend, 5, 3) - BLEND_MIN >= 2;
    if ((blends_color_itself && target->factors[1] != FACTOR_ONE) ||
        target->order >> 2 * ALPHA != ALPHA)
        target->flags |= TARGET_BLENDS_INEXACTLY;
}

/* Returns false if there is no such target. */
static bool key_surface(const draw_registers *registers, target_key *target)
{
    enum { NUMBER_UINT = 4, NUMBER_SINT = 5 };
    uint32_t info = registers->values[DRAW_COLOR_INFO + target->location];
    uint32_t blend = registers->values[DRAW_BLEND + target->location];
    bool has_info = is_given(registers, DRAW_COLOR_INFO + target->location);
    uint32_t number = bit_field(info, 8, 3);
    bool is_unsigned = has_info ? number == NUMBER_UINT : target->format == EXPORT_UINT16;
    bool is_signed = has_info ? number == NUMBER_SINT : target->format == EXPORT_SINT16;
    target->type = is_unsigned ? GCNSPV_SCALAR_UINT
                   : is_signed ? GCNSPV_SCALAR_SINT
                               : GCNSPV_SCALAR_FLOAT;
    target->order = channel_order(info);
    target->factors[0] = target->factors[1] = FACTOR_ONE;
    if (blend & BLEND_ENABLED && target->type == GCNSPV_SCALAR_FLOAT &&
        !(target->flags & TARGET_SECOND_SOURCE))
        key_blending(blend, target);
    return !has_info || bit_field(info, 2, 5);
}

static uint32_t count_nibbles(uint32_t word)
{
    uint32_t count = 0;
    for (; word; word >>= 4)
        count += (word & 15) != 0;
    return count;
}

/* The hardware gives the nth export that has a format to the nth target that has a mask. Compilers
 * that fill the gaps among the formats instead leave more formats than masks. */
static uint32_t find_location(uint32_t formats, uint32_t masks, uint32_t export)
{
    if (count_nibbles(formats) != count_nibbles(masks))
        return export;
    uint32_t location = 0;
    for (uint32_t skipped = count_nibbles(formats & low_bits(4 * export));
         skipped || !nibble(masks, location); location++)
        skipped -= nibble(masks, location) != 0;
    return location;
}

static void key_target(const draw_program *program, const draw_registers *registers,
                       uint32_t export, target_key *key)
{
    bool is_compressed = program->exports.compressed >> export & 1;
    bool has_formats = is_given(registers, DRAW_COLOR_FORMAT);
    bool has_masks = is_given(registers, DRAW_SHADER_MASK);
    uint32_t formats = registers->values[DRAW_COLOR_FORMAT];
    uint32_t masks = has_masks ? registers->values[DRAW_SHADER_MASK] : UINT32_MAX;
    uint8_t usual = is_compressed ? EXPORT_FLOAT16 : EXPORT_ABGR32;
    target_key target = {.format = has_formats ? (uint8_t)nibble(formats, export) : usual};
    if (!target.format || target.format > EXPORT_ABGR32)
        return;
    if (is_compressed != (target.format >= EXPORT_FLOAT16 && target.format <= EXPORT_SINT16))
        target = (target_key){.format = usual, .flags = TARGET_MISMATCHED};
    if (uses_second_source(registers->values[DRAW_BLEND])) {
        if (export > 1)
            return;
        target.flags |= export ? TARGET_SECOND_SOURCE : 0;
    } else {
        target.location =
            (uint8_t)(has_formats && has_masks ? find_location(formats, masks, export) : export);
    }
    target.mask = (uint8_t)nibble(masks, target.location);
    if (target.mask && key_surface(registers, &target))
        *key = target;
}

/* ---- The rest of a pixel shader ---- */

static uint32_t key_depth(const draw_program *program, const draw_registers *registers)
{
    enum { ALL = DEPTH_EXPORTED | DEPTH_STENCIL_EXPORTED | DEPTH_MASK_EXPORTED };
    uint32_t words = program->exports.words[GCN_EXPORT_MRTZ];
    if (program->exports.compressed >> GCN_EXPORT_MRTZ & 1)
        words <<= 1;
    uint32_t exported = (words & 3) | (words & 4 ? DEPTH_MASK_EXPORTED : 0);
    uint32_t format = is_given(registers, DRAW_Z_FORMAT)
                          ? nibble(registers->values[DRAW_Z_FORMAT], 0)
                          : EXPORT_ABGR32;
    exported &= format == EXPORT_NOTHING                        ? 0
                : format == EXPORT_R32 || format == EXPORT_AR32 ? DEPTH_EXPORTED
                : format == EXPORT_GR32 ? DEPTH_EXPORTED | DEPTH_STENCIL_EXPORTED
                                        : ALL;
    uint32_t control =
        is_given(registers, DRAW_DEPTH_CONTROL) ? registers->values[DRAW_DEPTH_CONTROL] : ALL;
    uint32_t conservative =
        control & exported & DEPTH_EXPORTED ? 3u << DEPTH_CONSERVATIVE_SHIFT : 0;
    return control & (exported | DEPTH_BEFORE_SHADER | conservative);
}

static uint16_t key_input(uint32_t control, bool draws_sprites)
{
    enum { POINT_SPRITE = 1 << 17, HALVES = 1 << 19 };
    uint32_t key = control & (INPUT_IS_DEFAULT | INPUT_IS_FLAT);
    key |= control & (key == INPUT_IS_DEFAULT ? 3u << INPUT_DEFAULT_SHIFT : INPUT_PARAMETER);
    if (control & HALVES && bit_field(control, 20, 1))
        key |= INPUT_HIGH_IS_DEFAULT | bit_field(control, 21, 2) << INPUT_HIGH_DEFAULT_SHIFT;
    return (uint16_t)(key | (draws_sprites && control & POINT_SPRITE ? INPUT_IS_POINT_COORD : 0));
}

static bool reads_position(const draw_program *program)
{
    return program->inputs_read & 0xfu << IR_STAGE_POSITION;
}

static void key_pixels(const draw_program *program, const draw_registers *registers, pixel_key *key)
{
    const uint32_t *values = registers->values;
    key->depth = key_depth(program, registers);
    key->system_values =
        values[DRAW_BARYCENTRIC_CONTROL] &
        ((reads_position(program) ? 3u << POSITION_PLACE_SHIFT | POSITION_IS_CORNER : 0) |
         (program->inputs_read >> IR_STAGE_FRONT_FACE & 1 ? FACE_IS_INTEGER : 0));
    for (uint32_t i = 0; i < COLOR_TARGETS; i++)
        if (program->exports.words[i])
            key_target(program, registers, i, &key->targets[i]);
    bool draws_sprites = bit_field(values[DRAW_PRIMITIVE], 0, 6) == PRIMITIVE_POINTS &&
                         values[DRAW_SPRITE_CONTROL] & SPRITES_ENABLED;
    for (uint32_t left = program->parameters_read; left; left &= left - 1) {
        uint32_t n = trailing_zeros(left);
        key->inputs[n] = key_input(values[DRAW_INPUTS + n], draws_sprites);
        if (key->inputs[n] & INPUT_IS_POINT_COORD)
            key->system_values |=
                values[DRAW_SPRITE_CONTROL] & (2 * SPRITE_IS_FLIPPED - SPRITES_ENABLED);
    }
}

void make_draw_key(const shader_info *shader, const draw_program *program,
                   const draw_registers *registers, bool is_scaled, draw_key *key)
{
    memset(key, 0, sizeof(*key));
    if (shader_is_vertex(shader)) {
        key_vertices(registers, &key->vertex);
        key->is_scaled = is_scaled && (key->vertex.primitive == PRIMITIVE_POINTS || shader->parts);
        if (shader->parts)
            key_shape(registers, &key->shape);
    } else {
        key_pixels(program, registers, &key->pixel);
        key->is_scaled = is_scaled && (reads_position(program) ||
                                       program->inputs_read >> IR_STAGE_FIXED_POSITION & 1);
    }
}

uint32_t draw_key_words(const shader_info *shader, const draw_program *program)
{
    if (shader->parts)
        return (offsetof(draw_key, shape) + sizeof(route_key)) / 4;
    if (shader_is_vertex(shader))
        return (offsetof(draw_key, vertex) + sizeof(vertex_key)) / 4;
    uint32_t inputs = trailing_zeros(~fill_below(program->parameters_read));
    return offsetof(draw_key, pixel.inputs) / 4 + (inputs + 1) / 2;
}
