/* Draw state: the registers that change while a shader stays the same, and the part of them that
 * its module depends on. */
#ifndef GCNSPV_DRAW_STATE_DRAW_STATE_H
#define GCNSPV_DRAW_STATE_DRAW_STATE_H

#include "recompiler/code.h"
#include "recompiler/ir/ir.h"
#include "recompiler/shader.h"

enum { COLOR_TARGETS = 8, PIXEL_INPUTS = 32, CLIP_PLANES = 6, DISTANCES = 8 };

/* The registers that shape a draw with geometry or tessellation. */
enum {
    SHAPE_STAGES,
    SHAPE_PATCHES,
    SHAPE_TESSELLATOR,
    SHAPE_MAX_LEVEL,
    SHAPE_OFF_CHIP,
    SHAPE_MAX_VERTICES,
    SHAPE_INVOCATIONS,
    SHAPE_OUTPUT,
    SHAPE_ESGS_ITEM,
    SHAPE_VERTEX_ITEM,
    SHAPE_GSVS_ITEM,
    SHAPE_MODE,
    SHAPE_ON_CHIP,
    SHAPE_MAX_OUTPUT,
    SHAPE_COUNT
};

/* Places in draw_registers. Those before DRAW_SINGLES have no constant default. */
enum {
    DRAW_SHADER_MASK,
    DRAW_COLOR_FORMAT,
    DRAW_Z_FORMAT,
    DRAW_DEPTH_CONTROL,
    DRAW_COLOR_INFO,
    DRAW_SINGLES = DRAW_COLOR_INFO + COLOR_TARGETS,
    DRAW_OUTPUT_CONTROL = DRAW_SINGLES,
    DRAW_BARYCENTRIC_CONTROL,
    DRAW_SPRITE_CONTROL,
    DRAW_CLIP_CONTROL,
    DRAW_TRANSFORM_CONTROL,
    DRAW_PRIMITIVE,
    DRAW_POINT_SIZE,
    DRAW_STEP_RATES,
    DRAW_VIEWPORT = DRAW_STEP_RATES + 2,
    DRAW_BLEND = DRAW_VIEWPORT + 6,
    DRAW_PLANES = DRAW_BLEND + COLOR_TARGETS,
    DRAW_INPUTS = DRAW_PLANES + 4 * CLIP_PLANES,
    DRAW_SHAPE = DRAW_INPUTS + PIXEL_INPUTS,
    DRAW_USER_ADDRESSES = DRAW_SHAPE + SHAPE_COUNT, /* two words for the GS, then for the HS */
    DRAW_REGISTER_COUNT = DRAW_USER_ADDRESSES + 4
};

typedef struct draw_registers {
    uint32_t given; /* a bit for each of the first 32 places */
    uint32_t values[DRAW_REGISTER_COUNT];
} draw_registers;

/* What lift learns of a vertex or pixel shader's interface. Plain data, which a program keeps. */
typedef struct draw_program {
    export_survey exports;
    uint32_t parameters_read; /* a bit for each */
    uint32_t inputs_read;     /* a bit for each ir_stage_input below 32 */
    draw_registers registers; /* the defaults, under those that lift was given */
} draw_program;

/* VGT_PRIMITIVE_TYPE */
enum { PRIMITIVE_POINTS = 1, PRIMITIVE_TRIANGLES = 4 };

/* PA_CL_VS_OUT_CNTL, after 8 bits of clip distances and 8 of cull distances. */
enum {
    OUTPUT_POINT_SIZE = 1 << 16,
    OUTPUT_LAYER = 1 << 18,
    OUTPUT_VIEWPORT = 1 << 19,
    OUTPUT_KILL_FLAG = 1 << 20,
    OUTPUT_MISC_VECTOR = 1 << 21,
    OUTPUT_DISTANCE_VECTOR = 1 << 22 /* and the next bit, for distances 4 to 7 */
};

/* PA_CL_CLIP_CNTL, after a bit for each plane. */
enum { CLIP_DISABLED = 1 << 16, CLIP_FROM_ZERO_DEPTH = 1 << 19 };

/* PA_CL_VTE_CNTL, after a bit for the scale and one for the offset of each axis. */
enum {
    TRANSFORM_ALL = 0x3f,
    TRANSFORM_XY_IS_DIVIDED = 1 << 8,
    TRANSFORM_Z_IS_DIVIDED = 1 << 9,
    TRANSFORM_W_IS_PLAIN = 1 << 10
};

typedef struct vertex_key {
    uint32_t primitive;
    uint32_t outputs;
    uint32_t clipping;
    uint32_t transform;
} vertex_key;

/* Of a stage that has parts. */
typedef struct route_key {
    vertex_key vertex;
    uint32_t step_rates[2];
    uint32_t registers[SHAPE_COUNT];
} route_key;

/* SPI_SHADER_COL_FORMAT */
typedef enum export_format {
    EXPORT_NOTHING,
    EXPORT_R32,
    EXPORT_GR32,
    EXPORT_AR32,
    EXPORT_FLOAT16,
    EXPORT_UNORM16,
    EXPORT_SNORM16,
    EXPORT_UINT16,
    EXPORT_SINT16,
    EXPORT_ABGR32
} export_format;

/* CB_BLENDn_CONTROL's factors */
enum { FACTOR_ZERO, FACTOR_ONE, FACTOR_SOURCE, FACTOR_SOURCE_ALPHA = 4, FACTOR_INVERSE = 1 };

enum {
    TARGET_SECOND_SOURCE = 1 << 0,
    TARGET_BLENDS_INEXACTLY = 1 << 1,
    TARGET_MISMATCHED = 1 << 2 /* its format and its export disagree on compression */
};

/* What becomes of one colour export. All zeros if nothing does. */
typedef struct target_key {
    uint8_t format; /* an export_format */
    uint8_t location;
    uint8_t type;       /* a gcnspv_scalar_type */
    uint8_t order;      /* 2 bits for each of the target's channels: the component that it takes */
    uint8_t mask;       /* of components */
    uint8_t flags;      /* TARGET_* */
    uint8_t factors[2]; /* that the shader applies to its colour and its alpha */
} target_key;

/* SPI_PS_INPUT_CNTL_n, with the fields from bit 17 up moved down. */
enum {
    INPUT_PARAMETER = 0x1f,
    INPUT_IS_DEFAULT = 1 << 5, /* or with INPUT_IS_FLAT, each vertex's value is passed through */
    INPUT_DEFAULT_SHIFT = 8,
    INPUT_IS_FLAT = 1 << 10,
    INPUT_IS_POINT_COORD = 1 << 11,
    INPUT_HIGH_IS_DEFAULT = 1 << 12,
    INPUT_HIGH_DEFAULT_SHIFT = 13
};

/* DB_SHADER_CONTROL */
enum {
    DEPTH_EXPORTED = 1 << 0,
    DEPTH_STENCIL_EXPORTED = 1 << 1,
    DEPTH_MASK_EXPORTED = 1 << 8,
    DEPTH_BEFORE_SHADER = 1 << 12,
    DEPTH_CONSERVATIVE_SHIFT = 13
};

/* SPI_BARYC_CNTL */
enum {
    POSITION_PLACE_SHIFT = 16, /* 2 bits: centre, centroid or sample */
    POSITION_IS_CORNER = 1 << 20,
    FACE_IS_INTEGER = 1 << 24
};

/* SPI_INTERP_CONTROL_0 */
enum {
    SPRITES_ENABLED = 1 << 1,
    SPRITE_SELECTS_SHIFT = 2, /* 3 bits for each component */
    SPRITE_IS_FLIPPED = 1 << 14
};
enum { SPRITE_ZERO, SPRITE_ONE, SPRITE_S, SPRITE_T };

typedef struct pixel_key {
    uint32_t depth;
    uint32_t system_values; /* from those two registers, whose fields don't overlap */
    target_key targets[COLOR_TARGETS];
    uint16_t inputs[PIXEL_INPUTS];
} pixel_key;

/* A field that the program does not depend on is 0. */
typedef struct draw_key {
    uint32_t is_scaled;
    union {
        vertex_key vertex;
        route_key shape;
        pixel_key pixel;
    };
} draw_key;

/* draw_registers.c. It may add to shader->assumed. */
void describe_draw_program(const gcnspv_lift_info *info, const guest_code *code,
                           shader_info *shader, draw_program *program);
void note_pixel_reads(const ir_function *fn, const word_list *inputs, const bool *live,
                      draw_program *program);
void set_draw_registers(draw_registers *registers, const gcnspv_register *given, uint32_t count);

bool is_draw_register(uint32_t offset);

/* 0 for an offset that is no draw state. */
uint32_t draw_register(const draw_registers *registers, uint32_t offset);

/* draw_key.c */
void make_draw_key(const shader_info *shader, const draw_program *program,
                   const draw_registers *registers, bool is_scaled, draw_key *key);

/* How many of the key's first words may be other than 0. */
uint32_t draw_key_words(const shader_info *shader, const draw_program *program);

#endif
