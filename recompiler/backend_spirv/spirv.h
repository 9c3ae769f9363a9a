/* Writes a lowered, structured function as a SPIR-V module. */
#ifndef GCNSPV_BACKEND_SPIRV_SPIRV_H
#define GCNSPV_BACKEND_SPIRV_SPIRV_H

#include "recompiler/ir/ir.h"

typedef enum spirv_memory_kind {
    SPIRV_MEMORY_BUFFER,  /* a storage buffer, seen through one variable for each element type */
    SPIRV_MEMORY_PUSH,    /* push constants: b32 elements at constant indices */
    SPIRV_MEMORY_SHARED,  /* b32 elements, or only b32x2 ones */
    SPIRV_MEMORY_PRIVATE, /* b32 elements */
    SPIRV_MEMORY_DEVICE,  /* the index is an OPERANDS: a device address, and which b32 or b64 */
    SPIRV_MEMORY_UNIFORM, /* the index is an OPERANDS: a b32x4 row, and none or a word of it */
    SPIRV_MEMORY_STORAGE_IMAGE, /* the index is an OPERANDS: see ir/texture.h */
    SPIRV_MEMORY_SAMPLED_IMAGE, /* only a TEXTURE names these two */
    SPIRV_MEMORY_SAMPLER
} spirv_memory_kind;

enum { SPIRV_VIEW_BUFFER = 8 };
enum { SPIRV_UNIFORM_ROWS = 4096 };

/* What the imm of a READ, WRITE or MODIFY names. READ_INVARIANT goes through a variable of its
 * own, read-only and unaliased, so that a driver may make it a scalar load. */
typedef struct spirv_memory {
    spirv_memory_kind kind;
    uint32_t set;     /* of a buffer */
    uint32_t binding; /* of a buffer */
    uint32_t offset;  /* of push constants, in bytes */
    uint32_t words;   /* the size of all but a buffer */
    /* Of an array of buffers, whose index is a b32x2: the usual one, then the array's element. */
    uint32_t elements;
    uint32_t reach;   /* of an array of images or samplers: no index is as high as this */
    bool non_uniform; /* the element may differ within a workgroup */
    bool written;     /* of a buffer: otherwise it is NonWritable */
    bool aliased;     /* of a buffer: another binding may hold the same bytes */
    bool coherent;    /* of a buffer: some access is IR_ACCESS_COHERENT */
    /* Of images. All that holds of a buffer holds of them too. */
    bool is_read;
    bool has_samples;
    bool is_switched;   /* the host can't index the array, so each element gets its own code */
    uint32_t view_type; /* a VkImageViewType, or SPIRV_VIEW_BUFFER */
    uint32_t format;    /* a SpvImageFormat */
    gcnspv_scalar_type scalar;
} spirv_memory;

static inline bool spirv_may_change(const spirv_memory *memory)
{
    return memory->written || memory->aliased || memory->coherent;
}

/* VkShaderStageFlagBits */
enum {
    SPIRV_STAGE_VERTEX = 0x1,
    SPIRV_STAGE_CONTROL = 0x2,
    SPIRV_STAGE_EVALUATION = 0x4,
    SPIRV_STAGE_GEOMETRY = 0x8,
    SPIRV_STAGE_FRAGMENT = 0x10,
    SPIRV_STAGE_COMPUTE = 0x20
};

/* As VGT_TF_PARAM numbers them. */
enum { SPIRV_ISOLINES, SPIRV_TRIANGLES, SPIRV_QUADS };
enum { SPIRV_EQUAL_SPACING, SPIRV_ODD_SPACING = 2, SPIRV_EVEN_SPACING };
enum { SPIRV_MAKES_POINTS, SPIRV_MAKES_LINES, SPIRV_MAKES_CLOCKWISE, SPIRV_MAKES_COUNTERCLOCKWISE };

/* A stage before the rasterizer that passes bare words to or from another, four to a location.
 * A patch's locations follow those of its vertices. */
typedef struct spirv_links {
    uint32_t vulkan_stage;
    bool feeds_rasterizer;
    uint32_t input_words;
    uint32_t input_vertices;
    uint32_t output_words;
    uint32_t output_vertices; /* of a patch, or the most that a geometry stage emits */
    uint32_t patch_words;
    uint32_t domain, spacing, makes; /* of the evaluation stage */
    uint32_t invocations;            /* these two are of the geometry stage */
    uint32_t output_corners;
} spirv_links;

/* How an exported depth lies to the rasterizer's, as DB_SHADER_CONTROL numbers it. */
typedef enum spirv_depth_bound {
    SPIRV_DEPTH_ANY,
    SPIRV_DEPTH_LESS,
    SPIRV_DEPTH_GREATER
} spirv_depth_bound;

typedef LIST(gcnspv_varying) spirv_varying_list;

/* What the ports of a vertex or fragment shader name. The lists are in the lasting arena. */
typedef struct spirv_interface {
    spirv_varying_list inputs;
    spirv_varying_list outputs;
    uint32_t flags; /* GCNSPV_MODULE_* */
    uint32_t targets_written;
    uint32_t clip_distance_count;
    uint32_t cull_distance_count;
    spirv_depth_bound depth_bound;
} spirv_interface;

typedef struct spirv_float_mode {
    bool keeps_denormals;
    bool flushes_one_way; /* it keeps only those that it reads, or only those that it makes */
} spirv_float_mode;

/* One guest instruction. */
typedef struct spirv_line {
    uint32_t origin;
    bool writes_several; /* registers */
    char name[23];       /* for its result, or "" */
} spirv_line;

typedef struct spirv_source {
    const char *file;
    const char *text;
    const spirv_line *lines; /* those of the text, in the order of their origins */
    uint32_t line_count;
} spirv_source;

typedef struct spirv_target {
    const gcnspv_host *host;
    uint32_t vulkan_stage;        /* SPIRV_STAGE_* */
    const spirv_interface *stage; /* NULL in compute */
    const spirv_links *links;     /* or NULL */
    uint32_t workgroup_size[3];
    const spirv_memory *memories;
    uint32_t memory_count;
    /* The guest's float mode, for f32 and f64. It is set where the host can. */
    spirv_float_mode floats[2];
    bool allow_contraction;
    bool keeps_scalars;         /* joins no operations into vectors */
    const spirv_source *source; /* or NULL, for no debug information */
    /* A guest access that decides whether a loop ends, and one that waits there. Or NULL. */
    const ir_inst *looping_access;
    const ir_inst *waiting_access;
} spirv_target;

enum { SPIRV_MAX_CAVEATS = 16 };

typedef struct spirv_module {
    uint32_t *words; /* in the scratch arena */
    uint32_t word_count;
    uint64_t required_features;
    gcnspv_caveat caveats[SPIRV_MAX_CAVEATS]; /* their texts are string literals */
    uint32_t caveat_count;
    bool discards;
} spirv_module;

/* Unused values are left out. Fails with GCNSPV_ERROR_MISSING_FEATURE, naming the feature and the
 * instruction's origin, when the host lacks something that the function needs. */
void spirv_emit(workspace *space, const ir_function *fn, const spirv_target *target,
                spirv_module *module);

#endif
