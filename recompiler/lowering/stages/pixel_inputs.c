/* A pixel shader's parameters, barycentrics and system values. */
#include "recompiler/lowering/stages/stages.h"
#include "recompiler/support/bits.h"

enum { X, Y, Z, W };

static const pixel_key *key_of(const lowering *l)
{
    return &l->draw->key->pixel;
}

static bool is_sample_kind(gcnspv_interpolation kind)
{
    return kind == GCNSPV_INTERPOLATION_SAMPLE || kind == GCNSPV_INTERPOLATION_LINEAR_SAMPLE;
}

static void survey_input(lowering *l, const ir_inst *inst)
{
    uint32_t half = 0;
    l->may_drop_inputs |= inst->op == IR_OP_STAGE_INPUT
                              ? inst->imm < IR_STAGE_POSITION || inst->imm == IR_STAGE_ANCILLARY
                              : inst->op != IR_OP_INTERPOLATE && inst->op != IR_OP_PARAMETER;
    if (inst->op == IR_OP_STAGE_INPUT)
        l->may_run_per_sample |= inst->imm == IR_STAGE_ANCILLARY ||
                                 is_sample_kind(ir_barycentric_kind(inst->imm, &half));
    else if (inst->op == IR_OP_INTERPOLATE)
        l->may_run_per_sample |= is_sample_kind((gcnspv_interpolation)inst->flags);
    else if (inst->op != IR_OP_PARAMETER || (inst->flags & IR_PARAMETER_TERM) != IR_PARAMETER_P0)
        l->manual_inputs |= 1u << inst->imm / 4;
}

void survey_pixel_inputs(lowering *l, const word_list *inputs, const bool *live)
{
    for (uint32_t i = 0; inputs && i < inputs->count; i++)
        if (live[inputs->items[i]])
            survey_input(l, ir_at(l->old, inputs->items[i]));
    for (ir_ref ref = IR_FIRST_FREE_REF; !inputs && ref < l->old->insts.count; ref++)
        if (live[ref] && ir_has(ir_at(l->old, ref), IR_PER_INVOCATION))
            survey_input(l, ir_at(l->old, ref));
}

/* ---- Parameters ---- */

static bool has_host_barycentrics(const lowering *l)
{
    return l->host->features & GCNSPV_FEATURE_BARYCENTRICS && !l->draw->link->needs_bridge;
}

static ir_ref read_barycentric(lowering *l, gcnspv_interpolation kind, uint32_t half)
{
    static const uint8_t places[] = {IR_PLACE_SAMPLE, IR_PLACE_CENTER, IR_PLACE_CENTROID};
    if (l->draw->link->primitive == BRIDGE_POINTS)
        return IR_ZERO;
    if (!has_host_barycentrics(l))
        return ir_read_port(l->b,
                            find_input(l, (gcnspv_varying){.kind = GCNSPV_VARYING_BARYCENTRIC,
                                                           .interpolation = kind}),
                            half);
    uint32_t port = kind < GCNSPV_INTERPOLATION_LINEAR_SAMPLE ? IR_PORT_BARYCENTRICS
                                                              : IR_PORT_LINEAR_BARYCENTRICS;
    ir_inst read = ir_port_read(port, 1 + half, places[(kind - GCNSPV_INTERPOLATION_SAMPLE) % 3]);
    return ir_build_in_place(l->b, &read);
}

/* `channel` is 4 times the pixel shader's number for the input, plus the component. */
static uint32_t control_of(const lowering *l, uint32_t channel)
{
    return key_of(l)->inputs[channel / 4];
}

static ir_ref read_parameter(lowering *l, uint32_t channel, gcnspv_interpolation kind,
                             uint32_t vertex)
{
    gcnspv_varying wanted = {.kind = GCNSPV_VARYING_PARAMETER,
                             .index = control_of(l, channel) & INPUT_PARAMETER,
                             .interpolation = kind};
    ir_inst read = ir_port_read(find_input(l, wanted), channel % 4, vertex);
    return ir_build_in_place(l->b, &read);
}

static ir_ref default_value(lowering *l, uint32_t channel, uint32_t which)
{
    return which >> (channel % 4 == W ? 0 : 1) & 1 ? ir_f32(l->b, 1) : IR_ZERO;
}

static bool passes_through(const lowering *l, uint32_t channel)
{
    return (control_of(l, channel) & (INPUT_IS_DEFAULT | INPUT_IS_FLAT)) ==
           (INPUT_IS_DEFAULT | INPUT_IS_FLAT);
}

/* What a point sprite has in place of the parameter, or else none. */
static ir_ref read_sprite(lowering *l, uint32_t channel)
{
    uint32_t control = key_of(l)->system_values;
    uint32_t select = bit_field(control, SPRITE_SELECTS_SHIFT + 3 * (channel % 4), 3);
    if (!(control_of(l, channel) & INPUT_IS_POINT_COORD) || select > SPRITE_T)
        return IR_NONE;
    if (select < SPRITE_S)
        return ir_f32(l->b, (float)select);
    ir_ref place = ir_read_port(l->b, IR_PORT_POINT_COORD, select - SPRITE_S);
    bool is_flipped = select == SPRITE_T && control & SPRITE_IS_FLIPPED;
    return is_flipped ? ir_fsub(l->b, ir_f32(l->b, 1), place) : place;
}

/* The value of an input that has no differences between its vertices, or else none. */
static ir_ref read_even_input(lowering *l, uint32_t channel)
{
    uint32_t control = control_of(l, channel);
    ir_ref sprite = read_sprite(l, channel);
    if (sprite || passes_through(l, channel))
        return sprite;
    if (control & INPUT_IS_DEFAULT)
        return default_value(l, channel, bit_field(control, INPUT_DEFAULT_SHIFT, 2));
    return control & INPUT_IS_FLAT ? read_parameter(l, channel, GCNSPV_INTERPOLATION_FLAT, 0)
                                   : IR_NONE;
}

static ir_ref read_vertex(lowering *l, uint32_t channel, uint32_t vertex, uint32_t halves)
{
    bridge_primitive primitive = l->draw->link->primitive;
    vertex = primitive == BRIDGE_LINES ? min_u32(vertex, 1) : vertex;
    ir_ref value = IR_NONE;
    /* The first vertex alone needs neither barycentrics nor a bridge. */
    if (primitive == BRIDGE_POINTS || (!vertex && !(l->manual_inputs >> channel / 4 & 1)))
        value = read_parameter(l, channel, GCNSPV_INTERPOLATION_FLAT, 0);
    else if (has_host_barycentrics(l))
        value = read_parameter(l, channel, GCNSPV_INTERPOLATION_PER_VERTEX, vertex);
    else
        value = read_parameter(l, channel,
                               (gcnspv_interpolation)(GCNSPV_INTERPOLATION_VERTEX_0 + vertex), 0);
    return halves ? ir_with_imm(l->b, IR_OP_UNPACK_HALF, IR_B32, value,
                                halves == IR_PARAMETER_HIGH_HALF)
                  : value;
}

/* `flags` are a PARAMETER's. */
static ir_ref read_term(lowering *l, uint32_t channel, uint32_t flags)
{
    uint32_t vertex = flags & IR_PARAMETER_TERM;
    uint32_t halves = flags & ~(uint32_t)IR_PARAMETER_TERM;
    uint32_t control = control_of(l, channel);
    if (halves == IR_PARAMETER_HIGH_HALF && control & INPUT_HIGH_IS_DEFAULT)
        return vertex ? IR_ZERO
                      : default_value(l, channel, bit_field(control, INPUT_HIGH_DEFAULT_SHIFT, 2));
    ir_ref even = read_even_input(l, channel);
    if (even && vertex)
        return IR_ZERO;
    if (even)
        return halves && control & INPUT_IS_FLAT && !read_sprite(l, channel)
                   ? ir_with_imm(l->b, IR_OP_UNPACK_HALF, IR_B32, even,
                                 halves == IR_PARAMETER_HIGH_HALF)
                   : even;
    ir_ref value = read_vertex(l, channel, vertex, halves);
    return vertex && !passes_through(l, channel)
               ? ir_fsub(l->b, value, read_vertex(l, channel, 0, halves))
               : value;
}

static ir_ref add_term(lowering *l, uint32_t channel, uint32_t term, ir_ref start, ir_ref weight)
{
    ir_ref difference = read_term(l, channel, term);
    return difference == IR_ZERO ? start : ir_fadd(l->b, ir_fmul(l->b, weight, difference), start);
}

static ir_ref interpolate(lowering *l, uint32_t channel, gcnspv_interpolation kind)
{
    ir_ref value = read_even_input(l, channel);
    if (value)
        return value;
    if (!passes_through(l, channel))
        return read_parameter(l, channel, kind, 0);
    value = read_term(l, channel, IR_PARAMETER_P0);
    for (uint32_t half = 0; half < 2; half++)
        value =
            add_term(l, channel, IR_PARAMETER_P10 + half, value, read_barycentric(l, kind, half));
    return value;
}

/* ---- System values ---- */

static ir_ref read_scaled_position(lowering *l, ir_ref position, uint32_t axis)
{
    if (!l->draw->key->is_scaled)
        return position;
    return ir_binary(l->b, IR_OP_FDIV, position, read_datum(l, GCNSPV_DATA_TARGET_SCALE, axis));
}

static ir_ref read_position(lowering *l, uint32_t axis)
{
    ir_builder *b = l->b;
    uint32_t control = key_of(l)->system_values;
    uint32_t place = bit_field(control, POSITION_PLACE_SHIFT, 2);
    ir_ref value = ir_read_port(b, IR_PORT_FRAG_COORD, axis);
    if (place == IR_PLACE_SAMPLE)
        l->out->stage.flags |= GCNSPV_MODULE_PER_SAMPLE;
    else if (place == IR_PLACE_CENTROID)
        add_caveat(l, GCNSPV_CAVEAT_DRAW_STATE,
                   "the position is the pixel's centre, and not its centroid");
    if (axis > Y)
        return value;
    /* Where the host shades each sample, its position is that sample's. */
    if (control & POSITION_IS_CORNER)
        value = ir_unary(b, IR_OP_FFLOOR, value);
    else if (place != IR_PLACE_SAMPLE && l->may_run_per_sample)
        value = ir_binary_f32(b, IR_OP_FADD, ir_unary(b, IR_OP_FFLOOR, value), 0.5F);
    return read_scaled_position(l, value, axis);
}

/* Fields go in by BFI, which a later extraction sees through. So an unused one is not read. */
static ir_ref read_fixed_position(lowering *l)
{
    ir_ref packed = IR_ZERO;
    for (uint32_t axis = X; axis <= Y; axis++) {
        ir_ref position =
            read_scaled_position(l, ir_read_port(l->b, IR_PORT_FRAG_COORD, axis), axis);
        packed =
            ir_insert_field(l->b, packed, ir_unary(l->b, IR_OP_F_TO_U, position), 16 * axis, 16);
    }
    return packed;
}

static ir_ref read_ancillary(lowering *l)
{
    enum { SAMPLE = 8, SAMPLE_BITS = 4, LAYER = 16, LAYER_BITS = 11 };
    ir_ref word = ir_insert_field(l->b, IR_ZERO, ir_read_port(l->b, IR_PORT_SAMPLE_ID, 0), SAMPLE,
                                  SAMPLE_BITS);
    if (!l->draw->link->has_layer)
        return word;
    return ir_insert_field(l->b, word, ir_read_port(l->b, IR_PORT_FRAGMENT_LAYER, 0), LAYER,
                           LAYER_BITS);
}

static ir_ref read_face(lowering *l)
{
    ir_builder *b = l->b;
    bool is_integer = key_of(l)->system_values & FACE_IS_INTEGER;
    ir_ref front = is_integer ? ir_u32(b, 1) : ir_f32(b, 1);
    ir_ref back = is_integer ? IR_ZERO : ir_f32(b, -1);
    return ir_select(b, ir_read_port(b, IR_PORT_FRONT_FACING, 0), front, back);
}

static ir_ref read_pull_model(lowering *l, uint32_t word)
{
    ir_ref inverse_w = ir_read_port(l->b, IR_PORT_FRAG_COORD, W);
    if (word == 2)
        return inverse_w;
    return ir_fmul(l->b, inverse_w, read_barycentric(l, GCNSPV_INTERPOLATION_CENTER, word));
}

static ir_ref read_system_value(lowering *l, uint32_t input)
{
    uint32_t half = 0;
    gcnspv_interpolation kind = ir_barycentric_kind(input, &half);
    if (kind)
        return read_barycentric(l, kind, half);
    switch (input) {
    case IR_STAGE_LINE_STIPPLE:
        add_caveat(l, GCNSPV_CAVEAT_DRAW_STATE,
                   "Vulkan has no line stipple coordinate, so it is 0");
        return IR_ZERO;
    case IR_STAGE_INVERSE_W: return read_position(l, W);
    case IR_STAGE_POSITION + W: {
        ir_ref inverse = read_position(l, W);
        return ir_binary(l->b, IR_OP_FDIV, ir_f32(l->b, 1), inverse);
    }
    case IR_STAGE_FRONT_FACE: return read_face(l);
    case IR_STAGE_ANCILLARY: return read_ancillary(l);
    case IR_STAGE_COVERAGE: return ir_read_port(l->b, IR_PORT_COVERAGE, 0);
    case IR_STAGE_FIXED_POSITION: return read_fixed_position(l);
    default:
        return input < IR_STAGE_LINEAR ? read_pull_model(l, input - IR_STAGE_PULL_MODEL)
                                       : read_position(l, input - IR_STAGE_POSITION);
    }
}

ir_ref lower_pixel_input(lowering *l, const ir_inst *inst)
{
    switch (inst->op) {
    case IR_OP_STAGE_INPUT: return read_system_value(l, inst->imm);
    case IR_OP_PARAMETER: return read_term(l, inst->imm, inst->flags);
    case IR_OP_INTERPOLATE_I:
        return add_term(l, inst->imm, IR_PARAMETER_P10, read_term(l, inst->imm, IR_PARAMETER_P0),
                        inst->arg[0]);
    case IR_OP_INTERPOLATE_J:
        return add_term(l, inst->imm, IR_PARAMETER_P20, inst->arg[0], inst->arg[1]);
    default: return interpolate(l, inst->imm, (gcnspv_interpolation)inst->flags);
    }
}
