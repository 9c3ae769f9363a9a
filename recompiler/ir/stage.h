/* The immediates and flags of the operations that only the stages of a draw have. */
#ifndef GCNSPV_IR_STAGE_H
#define GCNSPV_IR_STAGE_H

#include "recompiler/ir/builder.h"

/* What a STAGE_INPUT reads: the guest's system registers. */
typedef enum ir_stage_input {
    /* A pixel's VGPRs, as if SPI_PS_INPUT_ADDR had every bit. A barycentric is i, then j. */
    IR_STAGE_PERSPECTIVE = 0, /* at the sample, the centre and the centroid */
    IR_STAGE_PULL_MODEL = 6,  /* i / w, j / w and 1 / w */
    IR_STAGE_LINEAR = 9,
    IR_STAGE_LINE_STIPPLE = 15,
    IR_STAGE_POSITION,
    IR_STAGE_FRONT_FACE = IR_STAGE_POSITION + 4,
    IR_STAGE_ANCILLARY,
    IR_STAGE_COVERAGE,
    IR_STAGE_FIXED_POSITION,
    IR_STAGE_INVERSE_W, /* the reciprocal of the position's w, which is what the host has */

    IR_STAGE_VERTEX_ID,
    IR_STAGE_INSTANCE_ID,
    IR_STAGE_STEPPED_INSTANCE, /* by each of the two step rates */
    IR_STAGE_BASE_VERTEX = IR_STAGE_STEPPED_INSTANCE + 2,
    IR_STAGE_BASE_INSTANCE,
    IR_STAGE_DRAW_INDEX,

    /* Of geometry and tessellation. */
    IR_STAGE_LOCAL_VERTEX = 32, /* its number in its group */
    IR_STAGE_HULL_IDS,          /* the patch's number in its group, and the control point */
    IR_STAGE_LOCAL_PATCH,
    IR_STAGE_PATCH_ID,
    IR_STAGE_DOMAIN, /* u, v */
    IR_STAGE_PRIMITIVE_ID = IR_STAGE_DOMAIN + 2,
    IR_STAGE_INVOCATION,
    IR_STAGE_PRIMITIVE,     /* as it is exported */
    IR_STAGE_COPY_OFFSET,   /* of a copy shader's vertex */
    IR_STAGE_VERTEX_OFFSET, /* six of them */

    IR_STAGE_ATTRIBUTE = 64 /* four words for each location */
} ir_stage_input;

/* The memories through which stages talk. An LDS_ADDRESS has one in its flags, and then counts from
 * the start of the part that belongs to the vertex, the thread or the group. */
typedef enum ir_ring {
    IR_RING_LDS,
    IR_RING_ESGS, /* the GS finds word k of vertex n at 256 * k + 4 * n */
    IR_RING_GSVS, /* word k of the nth vertex is at 4 * (k * VGT_GS_MAX_VERT_OUT + n) */
    IR_RING_FACTORS,
    IR_RING_OFF_CHIP,
    IR_RING_COUNT
} ir_ring;

/* Counted from IR_INPUT_SYSTEM_SGPR. Only the first differs between the waves of a group. */
typedef enum ir_system_sgpr {
    IR_SYSTEM_WAVE_INFO,
    IR_SYSTEM_GROUP_INFO,
    IR_SYSTEM_WAVE_COUNT,
    IR_SYSTEM_RING_OFFSET, /* for each ir_ring */
    IR_SYSTEM_COUNT = IR_SYSTEM_RING_OFFSET + IR_RING_COUNT
} ir_system_sgpr;

/* An EMIT's flags. A vertex comes before a cut. */
enum { IR_EMIT_CUT = 1 << 0, IR_EMIT_VERTEX = 1 << 1 };

/* What a LINK_READ or LINK_WRITE names in its flags. Its imm is the word. */
typedef enum ir_link {
    IR_LINK_INPUT,  /* of a vertex */
    IR_LINK_OUTPUT, /* likewise */
    IR_LINK_PATCH,
    IR_LINK_OUTER_LEVEL,
    IR_LINK_INNER_LEVEL,
    IR_LINK_DOMAIN,
    IR_LINK_PRIMITIVE_ID,
    IR_LINK_INVOCATION,
    IR_LINK_COUNT
} ir_link;

/* The kind of barycentric that a stage input is half of, or GCNSPV_INTERPOLATION_NONE. */
static inline gcnspv_interpolation ir_barycentric_kind(uint32_t input, uint32_t *half)
{
    bool is_linear = input >= IR_STAGE_LINEAR;
    uint32_t word = is_linear ? input - IR_STAGE_LINEAR : input;
    *half = word % 2;
    if (word >= 6)
        return GCNSPV_INTERPOLATION_NONE;
    return (gcnspv_interpolation)(GCNSPV_INTERPOLATION_SAMPLE + (is_linear ? 3u : 0) + word / 2);
}

/* A PARAMETER's flags. */
enum {
    IR_PARAMETER_P0,
    IR_PARAMETER_P10,
    IR_PARAMETER_P20,
    IR_PARAMETER_TERM = 3,
    IR_PARAMETER_LOW_HALF =
        4, /* each vertex holds two f16, and the term is that of one, as an f32 */
    IR_PARAMETER_HIGH_HALF = 8
};

/* A DERIVATIVE's imm. A fine one is within the lane's own row or column, and a coarse one within
 * the quad's first. */
enum { IR_DERIVATIVE_Y = 1 << 0, IR_DERIVATIVE_COARSE = 1 << 1 };

/* The host's inputs and outputs, which PORT_READ and PORT_WRITE name. */
typedef enum ir_port {
    IR_PORT_VERTEX_INDEX,
    IR_PORT_INSTANCE_INDEX,
    IR_PORT_BASE_VERTEX,
    IR_PORT_BASE_INSTANCE,
    IR_PORT_DRAW_INDEX,
    IR_PORT_HELPER,
    IR_PORT_FRAG_COORD,
    IR_PORT_FRONT_FACING,
    IR_PORT_SAMPLE_ID,
    IR_PORT_COVERAGE,
    IR_PORT_FRAGMENT_LAYER,
    IR_PORT_POINT_COORD,
    IR_PORT_BARYCENTRICS,
    IR_PORT_LINEAR_BARYCENTRICS,

    IR_PORT_POSITION,
    IR_PORT_POINT_SIZE,
    IR_PORT_CLIP_DISTANCE,
    IR_PORT_CULL_DISTANCE,
    IR_PORT_LAYER,
    IR_PORT_VIEWPORT,
    IR_PORT_DEPTH,
    IR_PORT_STENCIL,
    IR_PORT_SAMPLE_MASK,

    IR_PORT_VARYING /* and up: an index into the module's inputs, or into its outputs */
} ir_port;

/* A PORT_READ's flags hold the component, and above it which vertex of a per-vertex input, or where
 * barycentrics are taken. A PORT_WRITE's hold the element of an array. */
enum { IR_PORT_COMPONENT = 3, IR_PORT_PLACE_SHIFT = 2 };
enum { IR_PLACE_CENTER, IR_PLACE_CENTROID, IR_PLACE_SAMPLE };

static inline ir_inst ir_port_read(uint32_t port, uint32_t component, uint32_t place)
{
    bool is_boolean = port == IR_PORT_HELPER || port == IR_PORT_FRONT_FACING;
    return (ir_inst){.op = IR_OP_PORT_READ,
                     .type = is_boolean ? IR_BOOL : IR_B32,
                     .flags = (uint8_t)(component | place << IR_PORT_PLACE_SHIFT),
                     .imm = port};
}

static inline ir_ref ir_read_port(ir_builder *b, uint32_t port, uint32_t component)
{
    ir_inst read = ir_port_read(port, component, IR_PLACE_CENTER);
    return ir_build_in_place(b, &read);
}

#endif
