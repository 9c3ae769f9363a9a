/* What the files of the SPIR-V back end share.
 *
 * usage.c finds the live values and carriers.c their types, blocks.c writes the function, and
 * module.c joins the sections. Types, constants and variables are declared when they are first
 * asked for, so none is unused. Asking may take an id, and C leaves the order of arguments open:
 * at most one argument of a call may declare anything. */
#ifndef GCNSPV_BACKEND_SPIRV_EMITTER_H
#define GCNSPV_BACKEND_SPIRV_EMITTER_H

#include <spirv/unified1/spirv.h>

#include "recompiler/backend_spirv/alu_table.h"
#include "recompiler/backend_spirv/spirv.h"

/* From extensions that are newer than the oldest SPIRV-Headers that we build with. */
enum { SPIRV_OP_FMA_KHR = 4427, SPIRV_CAPABILITY_FMA_KHR = 6030 };
enum { SPIRV_MODE_FAST_MATH_DEFAULT = 6028, SPIRV_CAPABILITY_FLOAT_CONTROLS_2 = 6029 };
enum { SPIRV_MODE_MAXIMALLY_RECONVERGES = 6023 };

enum { SPIRV_1_4 = 0x10400, SPIRV_1_5 = 0x10500, SPIRV_1_6 = 0x10600 };
enum { SPIRV_MAX_INSTRUCTION_WORDS = 0xffff };

/* An IR type is the same number as an unsigned type, and SPIRV_AS_FLOAT more as a float. */
typedef enum spirv_type {
    SPIRV_VOID = IR_VOID,
    SPIRV_BOOL = IR_BOOL,
    SPIRV_U32 = IR_B32,
    SPIRV_U32X2,
    SPIRV_U32X3,
    SPIRV_U32X4,
    SPIRV_U64 = IR_B64,
    SPIRV_AS_FLOAT = IR_TYPE_COUNT,
    SPIRV_F32 = SPIRV_AS_FLOAT + IR_B32,
    SPIRV_F32X2,
    SPIRV_F32X3,
    SPIRV_F32X4,
    SPIRV_F64 = SPIRV_AS_FLOAT + IR_B64,
    SPIRV_U8 = SPIRV_AS_FLOAT + IR_TYPE_COUNT,
    SPIRV_U16,
    SPIRV_S32, /* only for the host's signed texels and targets */
    SPIRV_S32X2,
    SPIRV_S32X3,
    SPIRV_S32X4,
    SPIRV_F16, /* no value of the IR has these: they live within one instruction */
    SPIRV_F16X2,
    SPIRV_F16X3,
    SPIRV_F16X4,
    SPIRV_BOOLX2,
    SPIRV_BOOLX3,
    SPIRV_BOOLX4,
    SPIRV_PRODUCT, /* a struct of two u32 */
    SPIRV_TYPE_COUNT
} spirv_type;

typedef enum spirv_storage {
    SPIRV_IN_BUFFER = SPIRV_MEMORY_BUFFER,
    SPIRV_IN_PUSH = SPIRV_MEMORY_PUSH,
    SPIRV_IN_SHARED = SPIRV_MEMORY_SHARED,
    SPIRV_IN_FUNCTION = SPIRV_MEMORY_PRIVATE,
    SPIRV_IN_DEVICE = SPIRV_MEMORY_DEVICE,
    SPIRV_IN_UNIFORM = SPIRV_MEMORY_UNIFORM,
    SPIRV_IN_INPUT,
    SPIRV_IN_OUTPUT,
    SPIRV_IN_HANDLE,
    SPIRV_IN_IMAGE,
    SPIRV_STORAGE_COUNT
} spirv_storage;

/* Something optional: a capability, a host feature, an extension, or several of those. */
typedef enum spirv_need {
    SPIRV_NEED_INT64,
    SPIRV_NEED_FLOAT64,
    SPIRV_NEED_FLOAT16,
    SPIRV_NEED_STORAGE_8BIT,
    SPIRV_NEED_STORAGE_16BIT,
    SPIRV_NEED_ATOMICS_64,
    SPIRV_NEED_DEVICE_ADDRESS,
    SPIRV_NEED_BUFFER_ARRAYS,
    SPIRV_NEED_NON_UNIFORM,
    SPIRV_NEED_NON_UNIFORM_BUFFER_ARRAYS,
    SPIRV_NEED_SUBGROUP,
    SPIRV_NEED_BALLOT,
    SPIRV_NEED_VOTE,
    SPIRV_NEED_SHUFFLE,
    SPIRV_NEED_ARITHMETIC,
    SPIRV_NEED_FMA,
    SPIRV_NEED_SPECIALS,
    SPIRV_NEED_KEEP_DENORMALS,
    SPIRV_NEED_FLUSH_DENORMALS,
    SPIRV_NEED_ROUND_NEAREST,
    SPIRV_NEED_ROUND_TO_ZERO,
    SPIRV_NEED_FLOAT_CONTROLS_2,
    SPIRV_NEED_MAXIMAL_RECONVERGENCE,
    SPIRV_NEED_UNIFORM_FLOW,
    SPIRV_NEED_QUAD,
    SPIRV_NEED_SAMPLED_1D,
    SPIRV_NEED_STORAGE_1D,
    SPIRV_NEED_UNIFORM_TEXELS,
    SPIRV_NEED_STORAGE_TEXELS,
    SPIRV_NEED_IMAGE_QUERY,
    SPIRV_NEED_EXTENDED_FORMATS,
    SPIRV_NEED_CUBE_ARRAYS,
    SPIRV_NEED_STORAGE_MULTISAMPLE,
    SPIRV_NEED_MULTISAMPLE_ARRAY,
    SPIRV_NEED_READ_WITHOUT_FORMAT,
    SPIRV_NEED_WRITE_WITHOUT_FORMAT,
    SPIRV_NEED_MIN_LOD,
    SPIRV_NEED_IMAGES_64,
    SPIRV_NEED_SAMPLED_ARRAYS,
    SPIRV_NEED_STORAGE_ARRAYS,
    SPIRV_NEED_NON_UNIFORM_SAMPLED_ARRAYS,
    SPIRV_NEED_NON_UNIFORM_STORAGE_ARRAYS,
    SPIRV_NEED_DERIVATIVES,
    SPIRV_NEED_INTERPOLATION,
    SPIRV_NEED_SAMPLE_SHADING,
    SPIRV_NEED_BARYCENTRICS,
    SPIRV_NEED_CLIP_DISTANCE,
    SPIRV_NEED_CULL_DISTANCE,
    SPIRV_NEED_GEOMETRY,
    SPIRV_NEED_VERTEX_LAYER,
    SPIRV_NEED_VIEWPORTS,
    SPIRV_NEED_DRAW_PARAMETERS,
    SPIRV_NEED_STENCIL_EXPORT,
    SPIRV_NEED_DEMOTE,
    SPIRV_NEED_DUAL_SOURCE,
    SPIRV_NEED_VERTEX_STORES,
    SPIRV_NEED_FRAGMENT_STORES,
    SPIRV_NEED_TESSELLATION,
    SPIRV_NEED_COUNT
} spirv_need;

#define SPIRV_NEED_BIT(name) ((uint64_t)1 << SPIRV_NEED_##name)

typedef enum spirv_caveat {
    SPIRV_CAVEAT_UNFUSED,
    SPIRV_CAVEAT_CONTRACTED,
    SPIRV_CAVEAT_DENORMALS,
    SPIRV_CAVEAT_SPECIALS,
    SPIRV_CAVEAT_HALF_ROUNDING,
    SPIRV_CAVEAT_APPROXIMATE,
    SPIRV_CAVEAT_ROUNDING,
    SPIRV_CAVEAT_HALF_DENORMALS,
    SPIRV_CAVEAT_UNDOCUMENTED,
    SPIRV_CAVEAT_COARSE,
    SPIRV_CAVEAT_NAN_BITS,
    SPIRV_CAVEAT_RECONVERGENCE,
    SPIRV_CAVEAT_PROGRESS,
    SPIRV_CAVEAT_COUNT
} spirv_caveat;

typedef struct spirv_float_width {
    uint32_t settled; /* SPIRV_ALU_* concerns */
    bool has_denormal_mode;
} spirv_float_width;

/* What is known of a value's use. A float's bit is one to the left of the integer's. */
enum {
    SPIRV_LIVE = 1 << 0,
    SPIRV_READ = 1 << 1,    /* something takes its result */
    SPIRV_HAS_INT = 1 << 2, /* it must exist in that type, by a bitcast if need be */
    SPIRV_HAS_FLOAT = 1 << 3,
    SPIRV_HAS_BOTH = SPIRV_HAS_INT | SPIRV_HAS_FLOAT,
    SPIRV_LIKES_INT = 1 << 4, /* it flows into a value that must */
    SPIRV_LIKES_FLOAT = 1 << 5,
    SPIRV_IS_FLOAT = 1 << 6,      /* the type that its own instruction gives */
    SPIRV_DEFERRED = 1 << 7,      /* an access that waits for its guard */
    SPIRV_READ_APART = 1 << 8,    /* by something that is not in its list of readers */
    SPIRV_IN_VECTOR = 1 << 9,     /* it is a word of a group's result: see vectors.h */
    SPIRV_AFTER_VECTORS = 1 << 10 /* some groups are written just before it */
};

typedef struct spirv_value {
    uint32_t place;        /* its group's number times four, plus which word it is; or 0 */
    uint32_t latest_chain; /* of an index: counted from 1 */
} spirv_value;

/* A reader of a value: four times the instruction, plus which operand it is. 0 ends a list. */
typedef uint32_t spirv_link;

/* The elements through which memory can be seen. */
typedef enum spirv_element {
    SPIRV_ELEMENT_8,
    SPIRV_ELEMENT_16,
    SPIRV_ELEMENT_32,
    SPIRV_ELEMENT_32X2,
    SPIRV_ELEMENT_32X4,
    SPIRV_ELEMENT_64,
    SPIRV_ELEMENT_COUNT
} spirv_element;

/* An access chain, which serves the blocks that its own dominates too. */
typedef struct spirv_pointer {
    uint32_t view;
    uint32_t id;
    uint32_t block;
    uint32_t earlier; /* with the same index, counted from 1 */
} spirv_pointer;

/* One variable of a memory. */
typedef struct spirv_view {
    uint32_t variable;
    uint32_t pointer_type; /* to one element */
    int32_t float_votes;   /* the bitcasts that float elements would save */
    uint8_t element;       /* spirv_element */
    bool is_invariant;
    bool is_integer; /* whatever the votes say */
    bool is_float;
    bool is_polled;
    uint32_t memory;
    uint32_t next; /* the memory's next view, or 0 */
    /* Of push constants. */
    uint32_t first_word;
    uint32_t last_word;
    uint32_t member;
} spirv_view;

typedef struct spirv_block {
    uint32_t exit_label;       /* guards and atomics split a block; this is its last piece */
    uint32_t continued_header; /* of an unreachable continue target: its loop's header, or 0 */
    uint32_t above;            /* a block that dominates it, or 0 */
    bool is_shuffled;          /* apart from phis, its order is not that of the array */
} spirv_block;

typedef struct spirv_phi {
    ir_ref ref;
    uint32_t position; /* of its operands, in the body */
} spirv_phi;

/* An input or an output. */
typedef struct spirv_port {
    uint32_t variable;
    uint32_t type;
    uint32_t loaded[3]; /* by IR_PLACE_* */
} spirv_port;

/* An image or a sampler, or an array of them. */
typedef struct spirv_handle {
    uint32_t variable;
    uint32_t type;   /* of one */
    uint32_t loaded; /* unless it is an array */
    /* Of an image: its latest OpSampledImage, which serves only in its own block. */
    uint32_t sampled;
    uint32_t sampler;
    uint32_t sampled_label;
} spirv_handle;

/* The two halves of a word, as floats. */
typedef struct spirv_unpacked {
    ir_ref word;
    uint32_t block;
    uint32_t id;
} spirv_unpacked;

/* How to write an operation on one type, or all zero: see patterns.h. */
typedef struct spirv_pattern {
    uint32_t head; /* the instruction's first word */
    uint8_t type;  /* ir_type */
    uint8_t glsl_opcode;
    bool is_binary; /* as in spirv_alu, and on words */
    bool reads_floats : 1;
    bool forbids_contraction : 1;
} spirv_pattern;

enum { SPIRV_CONTRACTION_WORDS = 3 };
enum { SPIRV_KEPT_PAIRS = 8, SPIRV_SMALL_CONSTANTS = 65, SPIRV_BUILT_IN_COUNT = 6 };

typedef struct spirv_emitter {
    workspace *space;
    const ir_function *fn;
    const spirv_target *target;
    spirv_module *module;
    uint32_t version;
    uint32_t next_id;
    uint32_t origin; /* of the instruction being written */
    uint64_t needs;  /* a bit for each spirv_need */
    uint32_t caveats;
    spirv_float_width floats[2]; /* f32, f64 */
    uint32_t routine;            /* the concerns that are settled for all widths in use */
    bool forbids_each_contraction;

    /* The sections, in the module's order. */
    word_list interface;
    word_list modes;
    word_list decorations;
    word_list contractions; /* the decorations of patterns.h, with room for one for each value */
    uint32_t *next_contraction;
    word_list globals;
    word_list locals;
    word_list inputs;
    word_list body;
    word_list room; /* just before the body, until that grows */

    /* By value. */
    uint16_t *uses;
    uint32_t (*ids)[2]; /* as an integer and as a float */
    spirv_value *values;
    uint32_t *view_of;         /* set only for a live access */
    spirv_link *first_readers; /* these list the live arithmetic and VECTORs */
    spirv_link *next_readers;  /* by link */
    word_list vector_roots;    /* the live values at which groups may start or end */

    LIST(spirv_pointer) chains;
    LIST(spirv_view) views; /* the first is none */
    uint32_t *first_views;  /* by memory */
    bool orders_buffers;    /* some barrier does */
    bool reads_changing_buffer;
    bool has_storage_images;
    spirv_handle *handles; /* by memory */
    spirv_port *ports;     /* the built-ins, then the inputs, then the outputs */
    struct link_variables *link_variables;
    struct spirv_vectors *vectors; /* or NULL */

    spirv_block *blocks;
    uint32_t first_label;
    uint32_t label; /* of the SPIR-V block being written */
    uint32_t block; /* of the IR */
    LIST(spirv_phi) phis;
    word_list deferred;
    uint32_t *variables; /* those of GET and SET */

    spirv_unpacked unpacked[SPIRV_KEPT_PAIRS]; /* the latest, by the word */

    uint32_t entry_point;
    uint32_t glsl;
    uint32_t push_constants;     /* as they were loaded, or 0 */
    uint32_t source_file;        /* or 0 */
    struct spirv_halves *halves; /* or NULL before the first conversion to a half */
    uint32_t types[SPIRV_TYPE_COUNT];
    uint32_t zeros[SPIRV_TYPE_COUNT];
    uint32_t buffer_blocks[SPIRV_TYPE_COUNT];
    uint32_t uniform_blocks[2]; /* of integers, and of floats */
    word_list pointers;         /* pairs of a key and an id; a module has few */
    word_list constants;
    word_list unique_types; /* their places among the globals */
    uint32_t small_constants[SPIRV_SMALL_CONSTANTS];
    uint32_t built_ins[SPIRV_BUILT_IN_COUNT];
    spirv_pattern patterns[IR_OP_COUNT];
} spirv_emitter;

/* ---- Words ---- */

SELDOM_CALLED void spirv_grow(spirv_emitter *e, word_list *section, uint32_t count);

/* An instruction that holds a string. Returns its operands, with those around it left unset. */
uint32_t *spirv_put_string(spirv_emitter *e, word_list *section, uint32_t opcode, uint32_t before,
                           const char *text, uint32_t after);

/* Starts an instruction of `count` words after its first, and returns those for filling in. */
static inline uint32_t *spirv_begin(spirv_emitter *e, word_list *section, uint32_t opcode,
                                    uint32_t count)
{
    const size_t start = section->count, end = start + count + 1;
    if (end > section->capacity)
        spirv_grow(e, section, count + 1);
    uint32_t *words = section->items + start;
    section->count = (uint32_t)end;
    words[0] = (count + 1) << SpvWordCountShift | opcode;
    return words + 1;
}

static inline void spirv_put(spirv_emitter *e, word_list *section, uint32_t opcode,
                             const uint32_t *operands, uint32_t count)
{
    uint32_t *words = spirv_begin(e, section, opcode, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = operands[i];
}

/* An instruction with a result, whose id is returned. */
static inline uint32_t spirv_make(spirv_emitter *e, word_list *section, uint32_t opcode,
                                  uint32_t type, const uint32_t *operands, uint32_t count)
{
    uint32_t id = e->next_id++;
    uint32_t *words = spirv_begin(e, section, opcode, count + 2);
    words[0] = type;
    words[1] = id;
    for (uint32_t i = 0; i < count; i++)
        words[i + 2] = operands[i];
    return id;
}

#define SPIRV_WORDS(...) \
    (const uint32_t[]){__VA_ARGS__}, (uint32_t)(sizeof((const uint32_t[]){__VA_ARGS__}) / 4)
#define SPIRV_PUT(e, section, opcode, ...) \
    spirv_put(e, &(e)->section, opcode, SPIRV_WORDS(__VA_ARGS__))
#define SPIRV_MAKE(e, section, opcode, type, ...) \
    spirv_make(e, &(e)->section, opcode, type, SPIRV_WORDS(__VA_ARGS__))
#define SPIRV_DECORATE(e, ...) SPIRV_PUT(e, decorations, SpvOpDecorate, __VA_ARGS__)

static inline void spirv_start_block(spirv_emitter *e, uint32_t label)
{
    SPIRV_PUT(e, body, SpvOpLabel, label);
    e->label = label;
}

static inline bool spirv_is_fragment(const spirv_emitter *e)
{
    return e->target->vulkan_stage == SPIRV_STAGE_FRAGMENT;
}

static inline uint32_t spirv_glsl(spirv_emitter *e)
{
    if (!e->glsl)
        e->glsl = e->next_id++;
    return e->glsl;
}

/* ---- features.c ---- */

/* Fails when the host lacks it. */
void spirv_require(spirv_emitter *e, spirv_need need);

/* Whether the host has the GCNSPV_FEATURE_* bit. If so, the module now requires it. */
bool spirv_use_if_present(spirv_emitter *e, spirv_need need, uint64_t feature);
void spirv_add_caveat(spirv_emitter *e, spirv_caveat caveat);
void spirv_write_capabilities(spirv_emitter *e, word_list *section);
_Noreturn void spirv_fail(spirv_emitter *e, const char *what);

/* ---- floats.c and reconvergence.c ---- */

/* For each instruction that reads or gives a float. */
void spirv_note_float(spirv_emitter *e, const ir_inst *inst);

/* For one that has been noted, and written as `id`. */
static inline void spirv_forbid_contraction(spirv_emitter *e, unsigned notes, uint32_t id)
{
    if (notes & SPIRV_ALU_CONTRACTS && e->forbids_each_contraction)
        SPIRV_DECORATE(e, id, SpvDecorationNoContraction);
}

/* Likewise for the FADD or the compare inside an atomic. */
void spirv_note_float_atomic(spirv_emitter *e, ir_op op, ir_type type, uint32_t id);

/* For an operation on f16. */
void spirv_note_halves(spirv_emitter *e, ir_op op, uint32_t id);

/* For a module that has f16. The host has that GCNSPV_FEATURE_ROUND_*_16. */
void spirv_set_half_modes(spirv_emitter *e, uint64_t rounding);

/* For when the body is written. */
void spirv_keep_converged(spirv_emitter *e);

/* ---- declarations.c ---- */

uint32_t spirv_declare_type(spirv_emitter *e, spirv_type type);
uint32_t spirv_declare_leaf(spirv_emitter *e, ir_ref ref, bool as_float);
void spirv_define_as_global_id(spirv_emitter *e, ir_ref ref, uint32_t axis);
uint32_t spirv_pointer_type(spirv_emitter *e, spirv_storage storage, uint32_t pointee);
uint32_t spirv_variable(spirv_emitter *e, spirv_storage storage, uint32_t pointer_type);
uint32_t spirv_array_type(spirv_emitter *e, uint32_t element, uint32_t length);

/* For the types that a module may not declare twice, and that have no spirv_type. */
uint32_t spirv_unique_type(spirv_emitter *e, SpvOp opcode, const uint32_t *operands,
                           uint32_t count);
uint32_t spirv_zero(spirv_emitter *e, spirv_type type);

/* For the few constants that the back end itself needs. */
uint32_t spirv_u32(spirv_emitter *e, uint32_t value);

static inline spirv_type spirv_type_of(unsigned type, bool as_float)
{
    return (spirv_type)(type + (as_float ? SPIRV_AS_FLOAT : 0));
}

static inline spirv_type spirv_vector_of(gcnspv_scalar_type scalar, uint32_t components)
{
    spirv_type first = scalar == GCNSPV_SCALAR_FLOAT  ? SPIRV_F32
                       : scalar == GCNSPV_SCALAR_UINT ? SPIRV_U32
                                                      : SPIRV_S32;
    return (spirv_type)(first + components - 1);
}

static inline uint32_t spirv_type_id(spirv_emitter *e, spirv_type type)
{
    return USUALLY(e->types[type]) ? e->types[type] : spirv_declare_type(e, type);
}

static inline spirv_type spirv_vector_type(spirv_type scalar, uint32_t width)
{
    return (spirv_type)(scalar == SPIRV_BOOL && width > 1 ? SPIRV_BOOLX2 + width - 2
                                                          : scalar + width - 1);
}

static inline uint32_t spirv_vector_type_id(spirv_emitter *e, spirv_type scalar, uint32_t width)
{
    return spirv_type_id(e, spirv_vector_type(scalar, width));
}

static inline bool spirv_is_float(const spirv_emitter *e, ir_ref ref)
{
    return (e->uses[ref] & SPIRV_IS_FLOAT) != 0;
}

/* The type that the value's own instruction gives. */
static inline spirv_type spirv_own_type(const spirv_emitter *e, ir_ref ref)
{
    return spirv_type_of(ir_at(e->fn, ref)->type, spirv_is_float(e, ref));
}

static inline uint32_t spirv_id(spirv_emitter *e, ir_ref ref, bool as_float)
{
    uint32_t id = e->ids[ref][as_float];
    return USUALLY(id) ? id : spirv_declare_leaf(e, ref, as_float);
}

/* ---- usage.c ---- */

void spirv_analyze_usage(spirv_emitter *e);

/* The compare under a NOT, if one instruction gives its opposite. */
static inline const ir_inst *spirv_negated_compare(const spirv_emitter *e, const ir_inst *inst)
{
    if (inst->op != IR_OP_NOT || inst->type != IR_BOOL)
        return NULL;
    const ir_inst *compare = ir_at(e->fn, inst->arg[0]);
    return spirv_alu_table[compare->op].opposite ? compare : NULL;
}

/* What a branch tests: a NOT that would cost an instruction swaps the targets instead. */
static inline ir_ref spirv_tested(const spirv_emitter *e, ir_ref condition)
{
    const ir_inst *inst = ir_at(e->fn, condition);
    return inst->op == IR_OP_NOT ? inst->arg[0] : condition;
}

/* ---- global_ids.c ---- */

/* For each live input that is a local id, once the uses are known. */
void spirv_find_global_id(spirv_emitter *e, ir_ref local_id);

/* ---- values.c ---- */

/* For what spirv_write_by_pattern has left. */
void spirv_write_arithmetic(spirv_emitter *e, ir_ref ref);

/* The one instruction of arithmetic that has no other form, on scalars or on vectors. */
uint32_t spirv_write_operation(spirv_emitter *e, const ir_inst *inst, uint32_t type,
                               const uint32_t *operands);

/* Returns the id of the value in its own type. */
uint32_t spirv_write_other_value(spirv_emitter *e, ir_ref ref);
uint32_t spirv_write_subgroup(spirv_emitter *e, ir_ref ref, uint32_t type);
void spirv_write_bitcast(spirv_emitter *e, ir_ref ref);

static inline void spirv_cast_if_needed(spirv_emitter *e, ir_ref ref)
{
    if ((e->uses[ref] & SPIRV_HAS_BOTH) == SPIRV_HAS_BOTH)
        spirv_write_bitcast(e, ref);
}

/* The one bitcast goes beside the definition, where it dominates every use. */
static inline void spirv_define(spirv_emitter *e, ir_ref ref, uint32_t id)
{
    e->ids[ref][spirv_is_float(e, ref)] = id;
    spirv_cast_if_needed(e, ref);
}

/* ---- write_vectors.c ---- */

/* For when the uses are known. */
void spirv_join_vectors(spirv_emitter *e);
void spirv_write_vectors_before(spirv_emitter *e, ir_ref ref);
void spirv_write_member(spirv_emitter *e, ir_ref ref);

/* ---- halves.c ---- */

/* The vector of f16 that a word was made of, or 0. */
uint32_t spirv_pair_of_halves(const spirv_emitter *e, ir_ref word);
uint32_t spirv_write_halves(spirv_emitter *e, ir_ref ref);
uint32_t spirv_write_on_halves(spirv_emitter *e, ir_ref ref);
uint32_t spirv_write_high_half(spirv_emitter *e, const ir_inst *inst);

/* Of `width` floats at once. */
uint32_t spirv_write_truncated_halves(spirv_emitter *e, uint32_t floats, uint32_t width);

/* ---- debug_info.c: only for a target that has a source ---- */

void spirv_write_line(spirv_emitter *e, uint32_t origin);

/* For when all else is written. */
void spirv_write_debug_info(spirv_emitter *e);

/* ---- views.c ---- */

spirv_view *spirv_assign_view(spirv_emitter *e, ir_ref access);
void spirv_choose_view_types(spirv_emitter *e);
spirv_type spirv_element_type(const spirv_view *view);

bool spirv_is_coherent(const spirv_emitter *e, const spirv_memory *memory);

/* A pointer to the element that the access names. */
uint32_t spirv_write_pointer(spirv_emitter *e, ir_ref access);

/* ---- push_constants.c ---- */

uint32_t spirv_write_push_constant(spirv_emitter *e, const spirv_view *view, uint32_t word);

/* ---- access.c and atomics.c ---- */

/* A guarded access is deferred, so that the next ones can share its guard. */
void spirv_write_access(spirv_emitter *e, ir_ref ref);
void spirv_write_deferred(spirv_emitter *e);
bool spirv_must_precede(const spirv_emitter *e, const ir_inst *inst);
void spirv_write_barrier(spirv_emitter *e, uint32_t order);
uint32_t spirv_write_atomic(spirv_emitter *e, const ir_inst *inst, uint32_t pointer);

static inline ir_atomic spirv_atomic_of(const ir_inst *inst)
{
    return (ir_atomic)(inst->flags >> IR_ATOMIC_SHIFT);
}

/* ---- images.c and image_variables.c ---- */

/* A TEXTURE, or an access to a storage image without its guard. Returns its value, if it has one.
 */
uint32_t spirv_write_image(spirv_emitter *e, ir_ref ref);
bool spirv_image_has_switch(spirv_emitter *e, const ir_inst *inst);
bool spirv_texture_is_float(spirv_emitter *e, const ir_inst *inst);
spirv_handle *spirv_handle_of(spirv_emitter *e, uint32_t index);
uint32_t spirv_image_axes(const spirv_memory *memory);

static inline bool spirv_is_image_access(const spirv_emitter *e, const ir_inst *access)
{
    return e->target->memories[access->imm].kind == SPIRV_MEMORY_STORAGE_IMAGE;
}

/* ---- ports.c ---- */

bool spirv_port_is_float(spirv_emitter *e, const ir_inst *inst);

/* How many words the vector has that this reads one of. */
uint32_t spirv_port_width(spirv_emitter *e, const ir_inst *read);
uint32_t spirv_load_whole_port(spirv_emitter *e, const ir_inst *read);
uint32_t spirv_write_port_read(spirv_emitter *e, const ir_inst *inst, uint32_t type);
void spirv_write_port(spirv_emitter *e, const ir_inst *inst);
uint32_t spirv_write_derivative(spirv_emitter *e, const ir_inst *inst, uint32_t type);
void spirv_write_discard(spirv_emitter *e, const ir_inst *inst);

/* For when the body of a vertex or fragment shader is written. */
void spirv_finish_stage(spirv_emitter *e);

/* ---- links.c ---- */

/* A LINK_READ, a LINK_WRITE or an EMIT. Returns its value, if it has one. */
uint32_t spirv_write_link(spirv_emitter *e, const ir_inst *inst);
void spirv_finish_links(spirv_emitter *e);
SpvExecutionModel spirv_links_model(const spirv_links *links);

/* ---- blocks.c ---- */

void spirv_write_blocks(spirv_emitter *e);
void spirv_write_branch(spirv_emitter *e, ir_ref condition, uint32_t if_true, uint32_t if_false);

#endif
