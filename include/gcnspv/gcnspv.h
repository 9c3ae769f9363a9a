/* gcnspv: recompiles AMD GCN and RDNA machine code into Vulkan SPIR-V.
 *
 *   gcnspv_lift      once per guest shader    code -> program
 *   gcnspv_resolve   at every draw            program + user SGPRs + guest memory -> state
 *   gcnspv_emit      once per variant key     programs + states + host -> SPIR-V and reflection
 *
 * gcnspv_recompile does all three.
 *
 * Structs only ever grow at the end. One that the caller fills starts with `struct_size`: set it to
 * sizeof the struct, and zero what you don't use, since zero selects a field's default. One that
 * the library fills is reached through a pointer, and lives as long as the handle it came from.
 * The library keeps no pointer to the caller's structs or code after a call returns.
 *
 * There is no global state, and no function prints, exits or aborts. */
#ifndef GCNSPV_GCNSPV_H
#define GCNSPV_GCNSPV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(GCNSPV_BUILDING_DLL)
#define GCNSPV_API __declspec(dllexport)
#elif (defined(__GNUC__) || defined(__clang__)) && !defined(_WIN32)
#define GCNSPV_API __attribute__((visibility("default")))
#else
#define GCNSPV_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses and messages ---- */

typedef enum gcnspv_status {
    GCNSPV_OK = 0,
    GCNSPV_ERROR_ARGUMENT = 1,        /* the call itself is wrong */
    GCNSPV_ERROR_OUT_OF_MEMORY = 2,   /* the allocator returned NULL */
    GCNSPV_ERROR_INVALID_CODE = 3,    /* not a program that the hardware could run */
    GCNSPV_ERROR_UNSUPPORTED = 4,     /* valid, but this version can't translate it exactly */
    GCNSPV_ERROR_MISSING_FEATURE = 5, /* the host lacks a feature, or a limit of it is too low */
    GCNSPV_ERROR_LIMIT = 6,           /* past a limit of the library */
    GCNSPV_ERROR_INTERNAL = 7,        /* a fault of the library */
    GCNSPV_ERROR_INEXACT = 8,         /* under GCNSPV_EMIT_STRICT, the module has a caveat */
    GCNSPV_ERROR_STALE = 9,           /* the fetch shader is not the one that was lifted */
    GCNSPV_ERROR_DAMAGED = 10,        /* the bytes are not what the library stored */
    GCNSPV_ERROR_FILE = 11,           /* a file can't be read or written */
    GCNSPV_STATUS_MAX_ENUM = 0x7fffffff
} gcnspv_status;

GCNSPV_API const char *gcnspv_status_name(gcnspv_status status);

typedef enum gcnspv_message_kind {
    GCNSPV_MESSAGE_ERROR = 0, /* why the running call fails */
    GCNSPV_MESSAGE_IR = 1,    /* the IR that gcnspv_context_info.print_after asked for */
    GCNSPV_MESSAGE_KIND_MAX_ENUM = 0x7fffffff
} gcnspv_message_kind;

#define GCNSPV_NO_OFFSET 0xffffffffu

typedef struct gcnspv_message {
    gcnspv_message_kind kind;
    gcnspv_status status;
    uint32_t offset; /* in bytes, of the guest instruction at fault, or GCNSPV_NO_OFFSET */
    const char *text;
} gcnspv_message;

/* The message is valid until the callback returns. */
typedef void (*gcnspv_message_fn)(void *user, const gcnspv_message *message);

/* ---- Contexts ---- */

/* Returns memory aligned as malloc's is, or NULL. */
typedef void *(*gcnspv_allocate_fn)(void *user, size_t size);
typedef void (*gcnspv_release_fn)(void *user, void *memory);

/* Past one of these, a call fails with GCNSPV_ERROR_LIMIT. docs/limits.md gives each one's default,
 * which 0 selects, and the most that it may be. */
typedef struct gcnspv_limits {
    uint32_t struct_size;
    uint32_t code_size;    /* in bytes, with the code's tables */
    uint32_t instructions; /* these two count with calls inlined */
    uint32_t blocks;
    uint32_t nesting; /* of selections and loops */
    uint32_t irreducible_loops;
    uint32_t call_depth;
    uint32_t inlined_calls;
    uint32_t indirect_jumps;     /* and returns, on one path */
    uint32_t descriptors;        /* and pointers */
    uint32_t working_memory_mib; /* that one call has in use at a time */
} gcnspv_limits;

#define GCNSPV_CONTEXT_VALIDATE_IR 0x1u /* check the IR after every pass */

typedef struct gcnspv_context_info {
    uint32_t struct_size;
    uint32_t flags; /* GCNSPV_CONTEXT_* */
    /* Both or neither; the default is malloc and free. Programs, states and results use the
     * allocator of the context that made them, and may outlive that context. */
    gcnspv_allocate_fn allocate;
    gcnspv_release_fn release;
    void *allocator_user;
    gcnspv_message_fn message;
    void *message_user;
    /* Names from gcnspv_pass_name, separated by commas, or "all". */
    const char *print_after;
    /* Names of optional passes that must not run, separated by commas. */
    const char *skip_passes;
    const gcnspv_limits *limits; /* NULL for the defaults */
} gcnspv_context_info;

/* Owns the working memory of compiles, and reuses it. One thread at a time may use a context. */
typedef struct gcnspv_context gcnspv_context;

/* `info` may be NULL. Every destroy function accepts NULL. */
GCNSPV_API gcnspv_status gcnspv_context_create(const gcnspv_context_info *info,
                                               gcnspv_context **context);
GCNSPV_API void gcnspv_context_destroy(gcnspv_context *context);

/* Why the context's latest call failed, or "" if it did not. */
GCNSPV_API const char *gcnspv_context_error(const gcnspv_context *context);

/* The passes in pipeline order, then NULL. Their names and the IR's text may change. */
GCNSPV_API const char *gcnspv_pass_name(uint32_t index);

/* ---- Lift ---- */

typedef enum gcnspv_isa {
    GCNSPV_ISA_GFX7 = 1,     /* GCN 2: PS4 */
    GCNSPV_ISA_GFX10_1 = 2,  /* RDNA 1 */
    GCNSPV_ISA_GFX1013 = 3,  /* RDNA 1 with ray intersection: PS5 */
    GCNSPV_ISA_GFX10_3 = 4,  /* RDNA 2 */
    GCNSPV_ISA_GFX7_PRO = 5, /* GCN 2 with the PS4 Pro's additions */
    GCNSPV_ISA_MAX_ENUM = 0x7fffffff
} gcnspv_isa;

/* Hardware stages. <gcnspv/geometry.h> has what a draw with geometry or tessellation needs. */
typedef enum gcnspv_stage {
    GCNSPV_STAGE_COMPUTE = 1,
    GCNSPV_STAGE_VERTEX = 2,
    GCNSPV_STAGE_PIXEL = 3,
    GCNSPV_STAGE_PRIMITIVE = 4,
    GCNSPV_STAGE_LOCAL = 5,
    GCNSPV_STAGE_HULL = 6,
    GCNSPV_STAGE_EXPORT = 7,
    GCNSPV_STAGE_GEOMETRY = 8,
    GCNSPV_STAGE_MAX_ENUM = 0x7fffffff
} gcnspv_stage;

/* "compute", "vertex" and so on, or NULL for a value that is no stage. */
GCNSPV_API const char *gcnspv_stage_name(gcnspv_stage stage);

/* A register's offset counts dwords: a SET_SH_REG packet's offset plus 0x2c00, a SET_CONTEXT_REG
 * packet's plus 0xa000, or a SET_UCONFIG_REG packet's plus 0xc000. This struct is used in arrays,
 * and never grows. */
typedef struct gcnspv_register {
    uint32_t offset;
    uint32_t value;
} gcnspv_register;

/* Registers that describe the code, which lift takes. */
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC1_PS 0x2c0au
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC2_PS 0x2c0bu
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC1_VS 0x2c4au
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC2_VS 0x2c4bu
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC1_GS 0x2c8au
#define GCNSPV_REG_SPI_SHADER_PGM_RSRC2_GS 0x2c8bu
#define GCNSPV_REG_COMPUTE_NUM_THREAD_X 0x2e07u
#define GCNSPV_REG_COMPUTE_NUM_THREAD_Y 0x2e08u
#define GCNSPV_REG_COMPUTE_NUM_THREAD_Z 0x2e09u
#define GCNSPV_REG_COMPUTE_PGM_RSRC1 0x2e12u
#define GCNSPV_REG_COMPUTE_PGM_RSRC2 0x2e13u
#define GCNSPV_REG_COMPUTE_TMPRING_SIZE 0x2e18u
#define GCNSPV_REG_COMPUTE_PGM_RSRC3 0x2e28u
#define GCNSPV_REG_SPI_PS_INPUT_ENA 0xa1b3u
#define GCNSPV_REG_SPI_PS_INPUT_ADDR 0xa1b4u
#define GCNSPV_REG_SPI_TMPRING_SIZE 0xa1bau
#define GCNSPV_REG_VGT_SHADER_STAGES_EN 0xa2d5u

/* Draw state, which resolve takes. docs/graphics.md says what each does, and what holds where one
 * is absent. */
#define GCNSPV_REG_CB_SHADER_MASK 0xa08fu
#define GCNSPV_REG_PA_CL_VPORT_XSCALE 0xa10fu  /* then XOFFSET, and the same two for Y and Z */
#define GCNSPV_REG_PA_CL_UCP_0_X 0xa16fu       /* X, Y, Z and W of each of 6 planes */
#define GCNSPV_REG_SPI_PS_INPUT_CNTL_0 0xa191u /* 32 in a row */
#define GCNSPV_REG_SPI_INTERP_CONTROL_0 0xa1b5u
#define GCNSPV_REG_SPI_BARYC_CNTL 0xa1b8u
#define GCNSPV_REG_SPI_SHADER_POS_FORMAT 0xa1c3u
#define GCNSPV_REG_SPI_SHADER_Z_FORMAT 0xa1c4u
#define GCNSPV_REG_SPI_SHADER_COL_FORMAT 0xa1c5u
#define GCNSPV_REG_CB_BLEND0_CONTROL 0xa1e0u /* 8 in a row */
#define GCNSPV_REG_DB_SHADER_CONTROL 0xa203u
#define GCNSPV_REG_PA_CL_CLIP_CNTL 0xa204u
#define GCNSPV_REG_PA_CL_VTE_CNTL 0xa206u
#define GCNSPV_REG_PA_CL_VS_OUT_CNTL 0xa207u
#define GCNSPV_REG_PA_SU_POINT_SIZE 0xa280u
#define GCNSPV_REG_VGT_INSTANCE_STEP_RATE_0 0xa2a8u
#define GCNSPV_REG_VGT_INSTANCE_STEP_RATE_1 0xa2a9u
#define GCNSPV_REG_CB_COLOR0_INFO 0xa31cu /* 8 of them, 15 apart */
#define GCNSPV_REG_VGT_PRIMITIVE_TYPE 0xc242u

/* Copies guest memory, and returns false if any of it is unmapped. */
typedef bool (*gcnspv_read_fn)(void *user, uint64_t address, void *out, size_t size);

/* What a fetch shader would load. This struct is used in arrays, and never grows. */
typedef struct gcnspv_vertex_input {
    uint32_t location;
    uint32_t first_vgpr;
    uint32_t components; /* 1 to 4 */
} gcnspv_vertex_input;

/* The code came without registers. Where one is absent, lift assumes 16 user SGPRs, every VGPR, the
 * largest LDS, a group of 64 x 1 x 1, centre barycentrics in v0 and v1, and the inputs and exports
 * that the code uses. Each assumption is a caveat. */
#define GCNSPV_LIFT_ASSUME_REGISTERS 0x1u
/* Lift passes over the draw state among the registers. A caller may then give lift and resolve its
 * whole register file, and gcnspv_cache_lift finds one program under every viewport and target. */
#define GCNSPV_LIFT_IGNORE_DRAW_STATE 0x2u

typedef struct gcnspv_lift_info {
    uint32_t struct_size;
    gcnspv_isa isa;
    gcnspv_stage stage;
    uint32_t wave_size; /* 32 or 64; the default is 64 */
    /* At any alignment. Only reachable instructions are decoded, so the size may include the
     * constant tables that follow the code. */
    const void *code;
    size_t code_size;
    /* An absent register is 0, one that the stage doesn't use is ignored, and the last value
     * given for an offset counts. Draw state that is given here serves a generic module, and
     * wherever resolve is not given that register. */
    const gcnspv_register *registers;
    uint32_t register_count;
    uint32_t flags; /* GCNSPV_LIFT_* */

    /* Used only to read a fetch shader: code that the shader calls through two user SGPRs.
     * gcnspv_recompile takes these four from the stage's resolve info if there is neither `read`
     * nor vertex_inputs. */
    const uint32_t *user_data;
    gcnspv_read_fn read;
    void *read_user;
    uint32_t user_data_count;
    /* With no `read`, a vertex shader's call gives these from Vulkan's vertex attributes, as
     * floats. With none of these either, they are assumed, which is a caveat. */
    uint32_t vertex_input_count;
    const gcnspv_vertex_input *vertex_inputs;

    /* The user SGPRs that the GPU fills in an indirect draw, counted from 1, or 0 for none. Each
     * comes from Vulkan's built-in, and a base is then left out of the vertex or instance id. */
    uint32_t base_vertex_sgpr;
    uint32_t base_instance_sgpr;
    uint32_t draw_index_sgpr;
} gcnspv_lift_info;

/* Immutable, so any number of threads may use it at once. */
typedef struct gcnspv_program gcnspv_program;

GCNSPV_API gcnspv_status gcnspv_lift(gcnspv_context *context, const gcnspv_lift_info *info,
                                     gcnspv_program **program);
GCNSPV_API void gcnspv_program_destroy(gcnspv_program *program);

/* Resources are numbered from 0, and a number means the same in every state and module. */
GCNSPV_API uint32_t gcnspv_program_resource_count(const gcnspv_program *program);

/* Receives one line of text, without its line end. `offset` is in bytes. */
typedef void (*gcnspv_line_fn)(void *user, uint32_t offset, const char *line);

/* Prints the code in LLVM's syntax, up to the end of its last reachable instruction. Words that
 * are no instruction are printed as data. Uses isa, wave_size, code and code_size. */
GCNSPV_API gcnspv_status gcnspv_disassemble(const gcnspv_lift_info *info, gcnspv_line_fn line,
                                            void *user);

/* ---- Resolve ---- */

/* The host's targets and images may be larger than the guest's. The factors are data, so one
 * variant serves them all. */
#define GCNSPV_RESOLVE_SCALED 0x1u

typedef struct gcnspv_resolve_info {
    uint32_t struct_size;
    uint32_t user_data_count; /* user SGPRs past this count are 0 */
    const uint32_t *user_data;
    uint64_t code_address;
    /* How many bytes from code_address the shader's constant tables may lie in. The default is
     * the code_size that was given to lift. */
    uint64_t code_size;
    gcnspv_read_fn read;
    void *read_user;
    /* A power of two, 4 or more. Each buffer's host_offset starts as its guest address modulo
     * this, which is right where host buffers keep the guest's alignment. The default is 4, or in
     * gcnspv_recompile the host's storage_buffer_alignment. */
    uint32_t buffer_alignment;
    /* The low bits of a V#'s base address that count. The default is 48; a PS4 has 40. */
    uint32_t buffer_address_bits;
    /* Draw state. A compute shader has none. */
    const gcnspv_register *registers;
    uint32_t register_count;
    /* The dispatch's workgroup counts, or for an indirect one bounds on them. A module with a
     * GCNSPV_BINDING_LDS needs them, and any other gets simpler addresses if none is 0 or above
     * 65536. The dispatch must then keep within that too. */
    uint32_t group_counts[3];
    uint32_t flags; /* GCNSPV_RESOLVE_* */
    /* 0, or a count that the caller raises whenever the draw state changes. A state that has seen
     * this number at its latest resolve doesn't look at `registers` again. */
    uint32_t registers_version;
    uint64_t border_color_table; /* its guest address, from TA_BC_BASE_ADDR */
    /* Under GCNSPV_RESOLVE_SCALED: the host's pixels for each of the guest's. The default is 1. */
    float target_scale[2];
    /* In the guest's pixels, the viewport that a GCNSPV_MODULE_WINDOW_SPACE is drawn with. The
     * default is 4096, which every device allows. */
    uint32_t window_size[2];
} gcnspv_resolve_info;

typedef enum gcnspv_resource_kind {
    GCNSPV_RESOURCE_BUFFER = 1,  /* a V# */
    GCNSPV_RESOURCE_POINTER = 2, /* memory at an address that is known before the dispatch */
    GCNSPV_RESOURCE_CODE = 3,    /* the shader's own code, for the constant tables in it */
    GCNSPV_RESOURCE_SCRATCH = 4, /* a V# of per-lane scratch: it needs no binding */
    GCNSPV_RESOURCE_TABLE = 5, /* V#s at `address` and every `stride` bytes on: the GPU picks one */
    GCNSPV_RESOURCE_IMAGE = 6, /* a T#, for gcnspv_decode_image. `size` is 0 */
    GCNSPV_RESOURCE_SAMPLER = 7, /* an S#, for gcnspv_decode_sampler */
    /* Tables like that of V#s. `descriptor` is the model that all entries are taken to be like. */
    GCNSPV_RESOURCE_IMAGE_TABLE = 8,
    GCNSPV_RESOURCE_SAMPLER_TABLE = 9,
    GCNSPV_RESOURCE_KIND_MAX_ENUM = 0x7fffffff
} gcnspv_resource_kind;

#define GCNSPV_ACCESS_READ 0x1u
#define GCNSPV_ACCESS_WRITE 0x2u
#define GCNSPV_ACCESS_ATOMIC 0x4u /* always with READ and WRITE */
#define GCNSPV_ACCESS_FORMATTED 0x8u
#define GCNSPV_ACCESS_DEPTH_COMPARE 0x10u

/* Empty or invalid: reads give 0, writes are dropped, and it has no binding. */
#define GCNSPV_RESOURCE_NULL 0x1u
/* Null because the memory that holds its descriptor could not be read. */
#define GCNSPV_RESOURCE_UNREADABLE 0x2u
/* The shader alone decides how far it reads, so `size` is only a bound: bind what is mapped. */
#define GCNSPV_RESOURCE_OPEN_ENDED 0x4u
/* An image of the FMASK format. The host's samples are not compressed, so it has no binding. */
#define GCNSPV_RESOURCE_FMASK 0x8u

typedef struct gcnspv_resource {
    gcnspv_resource_kind kind;
    uint32_t access; /* GCNSPV_ACCESS_* */
    uint32_t flags;  /* GCNSPV_RESOURCE_* */
    uint32_t descriptor_words;
    uint32_t descriptor[8]; /* as the shader sees it */
    uint64_t address;       /* the guest range */
    uint64_t size;
    /* The host binding must start host_offset bytes before `address`, and be host_range long. */
    uint32_t host_offset;
    uint64_t host_range;
    uint32_t stride;          /* of a table */
    uint32_t border_color[4]; /* of a sampler that takes it from the border colour table */
    uint32_t model_entry; /* of a table of images or samplers: the one that an index of 0 picks */
} gcnspv_resource;

typedef struct gcnspv_range {
    uint64_t address;
    uint64_t size;
} gcnspv_range;

/* What resolve found for one program. Reuse it: resolving allocates nothing. One thread at a time
 * may use a state, and its program must outlive it. */
typedef struct gcnspv_state gcnspv_state;

GCNSPV_API gcnspv_status gcnspv_state_create(const gcnspv_program *program, gcnspv_state **state);
GCNSPV_API void gcnspv_state_destroy(gcnspv_state *state);

/* Fails only with GCNSPV_ERROR_ARGUMENT, or with GCNSPV_ERROR_STALE, which asks for another lift.
 * Memory that can't be read makes null resources. */
GCNSPV_API gcnspv_status gcnspv_resolve(gcnspv_state *state, const gcnspv_resolve_info *info);

/* Each getter that takes an index returns NULL past the last one. */
GCNSPV_API const gcnspv_resource *gcnspv_state_resource(const gcnspv_state *state, uint32_t index);

/* The guest memory that resolve read. The state holds while that and the user SGPRs don't change.
 */
GCNSPV_API const gcnspv_range *gcnspv_state_read_range(const gcnspv_state *state, uint32_t index);

/* Says that the host binding starts `host_offset` bytes before the resource, and that only
 * `mapped_size` bytes of the resource exist. Call it after resolve and before taking the key.
 * host_offset must equal the guest address modulo 4, or modulo 8 under 64-bit atomics. */
GCNSPV_API gcnspv_status gcnspv_state_place_buffer(gcnspv_state *state, uint32_t index,
                                                   uint32_t host_offset, uint64_t mapped_size);

/* Says how many entries a table has. Resolve sets it to 0, and entries past it are null. It is
 * data, and no part of the key. */
GCNSPV_API gcnspv_status gcnspv_state_set_table_size(gcnspv_state *state, uint32_t index,
                                                     uint32_t entry_count);

/* Describes the buffer that one of the table's V#s needs bound. Its host_offset can't be changed.
 * The answer holds until the next call on the state. NULL if the resource is no table. */
GCNSPV_API const gcnspv_resource *gcnspv_state_table_entry(gcnspv_state *state, uint32_t index,
                                                           const uint32_t descriptor[4]);

/* Gives a table of images or samplers another model than its model_entry, before taking the key. It
 * reads the resource's descriptor_words. */
GCNSPV_API gcnspv_status gcnspv_state_set_table_model(gcnspv_state *state, uint32_t index,
                                                      const uint32_t *descriptor);

/* Resolve takes an image that is depth-compared, and has one channel of 32-bit floats or 16-bit
 * UNORM, to have a depth format on the host. Say before taking the key if it has a colour format:
 * the module then compares by itself. */
GCNSPV_API gcnspv_status gcnspv_state_set_color_image(gcnspv_state *state, uint32_t index);

/* Under GCNSPV_RESOLVE_SCALED: the host's texels for each of the guest's. Resolve sets both to 1.
 */
GCNSPV_API gcnspv_status gcnspv_state_set_image_scale(gcnspv_state *state, uint32_t index, float x,
                                                      float y);

/* The variant key. States of one program with equal keys can share a module. It holds no address
 * and no size, and its length is the same for every state of the program. */
GCNSPV_API const uint32_t *gcnspv_state_key(const gcnspv_state *state, uint32_t *word_count);

/* ---- Hosts ---- */

#define GCNSPV_FEATURE_INT64 (1ull << 0)
#define GCNSPV_FEATURE_FLOAT64 (1ull << 1)
#define GCNSPV_FEATURE_FLOAT16 (1ull << 2)
/* robustBufferAccess2, with a robustStorageBufferAccessSizeAlignment of at most 4 */
#define GCNSPV_FEATURE_ROBUST_BUFFERS (1ull << 3)
#define GCNSPV_FEATURE_STORAGE_8BIT (1ull << 4)  /* storageBuffer8BitAccess */
#define GCNSPV_FEATURE_STORAGE_16BIT (1ull << 5) /* storageBuffer16BitAccess */
#define GCNSPV_FEATURE_BUFFER_ATOMICS_64 (1ull << 6)
#define GCNSPV_FEATURE_SUBGROUP_BALLOT (1ull << 7) /* with the basic and vote operations */
#define GCNSPV_FEATURE_SUBGROUP_SHUFFLE (1ull << 8)
#define GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL (1ull << 9) /* with computeFullSubgroups */
/* shaderSignedZeroInfNanPreserve, for each width */
#define GCNSPV_FEATURE_PRESERVE_SPECIALS_32 (1ull << 10)
#define GCNSPV_FEATURE_PRESERVE_SPECIALS_64 (1ull << 11)
/* shaderDenormPreserve and shaderDenormFlushToZero. Of these and of the rounding modes, a host
 * lists only as many as it can combine freely. */
#define GCNSPV_FEATURE_PRESERVE_DENORMALS_32 (1ull << 12)
#define GCNSPV_FEATURE_PRESERVE_DENORMALS_64 (1ull << 13)
#define GCNSPV_FEATURE_FLUSH_DENORMALS_32 (1ull << 14)
#define GCNSPV_FEATURE_FLUSH_DENORMALS_64 (1ull << 15)
#define GCNSPV_FEATURE_FUSED_FMA_32 (1ull << 16) /* VK_KHR_shader_fma, for each width */
#define GCNSPV_FEATURE_FUSED_FMA_64 (1ull << 17)
#define GCNSPV_FEATURE_DEVICE_ADDRESS (1ull << 18) /* bufferDeviceAddress */
/* shaderStorageBufferArrayDynamicIndexing, and shaderStorageBufferArrayNonUniformIndexing */
#define GCNSPV_FEATURE_BUFFER_ARRAYS (1ull << 19)
#define GCNSPV_FEATURE_NON_UNIFORM_BUFFER_ARRAYS (1ull << 20)
#define GCNSPV_FEATURE_PRESERVE_DENORMALS_16 (1ull << 21)
#define GCNSPV_FEATURE_ROUND_NEAREST_32 (1ull << 22) /* shaderRoundingModeRTE */
#define GCNSPV_FEATURE_ROUND_NEAREST_64 (1ull << 23)
#define GCNSPV_FEATURE_ROUND_TO_ZERO_32 (1ull << 24) /* shaderRoundingModeRTZ */
#define GCNSPV_FEATURE_ROUND_TO_ZERO_64 (1ull << 25)
#define GCNSPV_FEATURE_FLOAT_CONTROLS_2 (1ull << 26)      /* shaderFloatControls2 */
#define GCNSPV_FEATURE_MAXIMAL_RECONVERGENCE (1ull << 27) /* shaderMaximalReconvergence */
#define GCNSPV_FEATURE_SUBGROUP_UNIFORM_FLOW (1ull << 28) /* shaderSubgroupUniformControlFlow */
#define GCNSPV_FEATURE_ROBUST_IMAGES (1ull << 29)         /* robustImageAccess2 */
/* shader{Sampled,Storage}ImageArrayDynamicIndexing, and their NonUniformIndexing twins */
#define GCNSPV_FEATURE_IMAGE_ARRAYS (1ull << 30)
#define GCNSPV_FEATURE_NON_UNIFORM_IMAGE_ARRAYS (1ull << 31)
#define GCNSPV_FEATURE_READ_WITHOUT_FORMAT (1ull << 32) /* shaderStorageImageReadWithoutFormat */
#define GCNSPV_FEATURE_WRITE_WITHOUT_FORMAT (1ull << 33)
#define GCNSPV_FEATURE_CUBE_ARRAYS (1ull << 34)         /* imageCubeArray */
#define GCNSPV_FEATURE_STORAGE_MULTISAMPLE (1ull << 35) /* shaderStorageImageMultisample */
#define GCNSPV_FEATURE_MIN_LOD (1ull << 36)             /* shaderResourceMinLod */
#define GCNSPV_FEATURE_IMAGE_ATOMICS_64 (1ull << 37)    /* shaderImageInt64Atomics */
#define GCNSPV_FEATURE_GEOMETRY (1ull << 38)            /* geometryShader */
#define GCNSPV_FEATURE_TESSELLATION (1ull << 39)        /* tessellationShader */
#define GCNSPV_FEATURE_BARYCENTRICS (1ull << 40)        /* fragmentShaderBarycentric */
#define GCNSPV_FEATURE_SAMPLE_SHADING (1ull << 41)      /* sampleRateShading */
#define GCNSPV_FEATURE_DUAL_SOURCE (1ull << 42)         /* dualSrcBlend */
#define GCNSPV_FEATURE_CLIP_DISTANCE (1ull << 43)       /* shaderClipDistance */
#define GCNSPV_FEATURE_CULL_DISTANCE (1ull << 44)
#define GCNSPV_FEATURE_VERTEX_LAYER (1ull << 45)    /* VK_EXT_shader_viewport_index_layer */
#define GCNSPV_FEATURE_VIEWPORTS (1ull << 46)       /* multiViewport */
#define GCNSPV_FEATURE_DRAW_PARAMETERS (1ull << 47) /* shaderDrawParameters */
#define GCNSPV_FEATURE_STENCIL_EXPORT (1ull << 48)  /* VK_EXT_shader_stencil_export */
#define GCNSPV_FEATURE_DEMOTE (1ull << 49)          /* shaderDemoteToHelperInvocation */
#define GCNSPV_FEATURE_VERTEX_STORES (1ull << 50)   /* vertexPipelineStoresAndAtomics */
#define GCNSPV_FEATURE_FRAGMENT_STORES (1ull << 51) /* fragmentStoresAndAtomics */
#define GCNSPV_FEATURE_SUBGROUP_QUAD (1ull << 52)   /* in fragment and compute shaders */
/* computeFullSubgroups. It matters only to a host without GCNSPV_FEATURE_SUBGROUP_SIZE_CONTROL. */
#define GCNSPV_FEATURE_FULL_SUBGROUPS (1ull << 53)
/* Texel buffers as the guest's own: they have its formats, hold 2 GiB, and may start wherever a
 * storage buffer may. Without it, modules convert formats themselves. */
#define GCNSPV_FEATURE_TEXEL_BUFFERS (1ull << 54)
/* Uniform buffers hold 64 KiB, may start wherever a storage buffer may, and are checked as exactly
 * under GCNSPV_FEATURE_ROBUST_BUFFERS. Without it, a shader's constants are storage buffers. */
#define GCNSPV_FEATURE_UNIFORM_BUFFERS (1ull << 55)
/* Without it, reductions and scans stay the shuffles that the guest has. */
#define GCNSPV_FEATURE_SUBGROUP_ARITHMETIC (1ull << 56)
/* These two include shaderSignedZeroInfNanPreserveFloat16, and need GCNSPV_FEATURE_FLOAT16. No
 * module rounds f16 to zero if it has f64, so only f32's mode must be free. */
#define GCNSPV_FEATURE_ROUND_NEAREST_16 (1ull << 57)
#define GCNSPV_FEATURE_ROUND_TO_ZERO_16 (1ull << 58)

/* The name of one GCNSPV_FEATURE_* bit, or NULL. */
GCNSPV_API const char *gcnspv_feature_name(uint64_t feature);

/* The driver loses a loop's values for the invocations that left it early, unless a phi takes them
 * out. SwiftShader and lavapipe of Mesa 22.3 do. */
#define GCNSPV_WORKAROUND_VALUES_AFTER_LOOPS (1ull << 0)
/* The driver takes a subgroup's control barrier for a workgroup's, and its subgroups run in
 * lockstep, so a memory barrier is used in its place. lavapipe does. */
#define GCNSPV_WORKAROUND_SUBGROUP_BARRIERS (1ull << 1)
/* The driver takes a device's memory barrier for a workgroup's control barrier, and drops the
 * subgroups that reach it more often than others. So none is used. lavapipe of Mesa 22.3 does. */
#define GCNSPV_WORKAROUND_MEMORY_BARRIERS (1ull << 2)
/* The driver's coarse derivatives are fine ones, so the module reads the quad itself. lavapipe's
 * are. */
#define GCNSPV_WORKAROUND_COARSE_DERIVATIVES (1ull << 3)
/* The driver packs a float that is too large for a half as a NaN, and lets a NaN change the other
 * half. SwiftShader does. */
#define GCNSPV_WORKAROUND_HALF_OVERFLOW (1ull << 4)
/* The driver's Fract gives a number for a NaN or an infinity. SwiftShader's does. */
#define GCNSPV_WORKAROUND_FRACT (1ull << 5)
/* The driver's helper invocations have no vote in a subgroup, so a pixel shader that reads its quad
 * gets waves of one quad. Those of lavapipe have none. */
#define GCNSPV_WORKAROUND_HELPER_VOTES (1ull << 6)
/* The driver's helper invocations read zeros from storage buffers, so live pixels load for them.
 * Those of lavapipe of Mesa 22.3 do. */
#define GCNSPV_WORKAROUND_HELPER_LOADS (1ull << 7)
/* The driver crashes on a very large module, as whole waves make on small subgroups. So one of over
 * 160,000 words is GCNSPV_ERROR_MISSING_FEATURE. SwiftShader does. */
#define GCNSPV_WORKAROUND_LARGE_MODULES (1ull << 8)
/* The driver compiles in what a uniform buffer holds at constant offsets, with no range check, and
 * may crash doing so. So no offset is constant. lavapipe of Mesa 22.3 does. */
#define GCNSPV_WORKAROUND_INLINED_UNIFORMS (1ull << 9)
/* The driver folds the high half of a constant to 0 as it unpacks it. So that half is shifted down
 * first. lavapipe of Mesa 22.3 does. */
#define GCNSPV_WORKAROUND_HIGH_HALVES (1ull << 10)
/* The driver gives every lane the size of the first lane's element of an array of images, which
 * spoils range checks. So a per-lane module switches on such an index. SwiftShader does. */
#define GCNSPV_WORKAROUND_IMAGE_SIZES (1ull << 11)
/* The driver loads through a pointer that all lanes share even in a branch that none takes, and so
 * crashes on an unmapped page. So no pointer seems shared. lavapipe of Mesa 26.2 does. */
#define GCNSPV_WORKAROUND_UNIFORM_POINTERS (1ull << 12)

/* What the device has enabled. Start from gcnspv_host_default or the companion library. */
typedef struct gcnspv_host {
    uint32_t struct_size;
    uint32_t spirv_version; /* as in a module's header; 0x00010300 (Vulkan 1.1) or later */
    uint64_t features;      /* GCNSPV_FEATURE_* */
    uint32_t subgroup_size;
    uint32_t min_subgroup_size;
    uint32_t max_subgroup_size;
    uint32_t subgroup_stages; /* VkShaderStageFlags */
    uint32_t max_workgroup_invocations;
    uint32_t max_workgroup_size[3];
    uint32_t max_shared_memory;
    uint32_t storage_buffer_alignment;
    uint64_t workarounds; /* GCNSPV_WORKAROUND_* */
} gcnspv_host;

/* Fills the first host->struct_size bytes with a desktop GPU: Vulkan 1.3 and a subgroup of 32. */
GCNSPV_API void gcnspv_host_default(gcnspv_host *host);

/* ---- Emit ---- */

/* Where one stage's bindings and data go. */
typedef struct gcnspv_layout {
    uint32_t struct_size;
    uint32_t set;
    uint32_t first_binding;
    /* In bytes, multiples of 4. A size of 0 means none. Data that doesn't fit goes in a
     * GCNSPV_BINDING_DATA buffer. */
    uint32_t push_constant_offset;
    uint32_t push_constant_size;
    /* The descriptor_count of each table's binding. With 0, the buffers of a table are reached
     * through the page table, and a table of images or samplers has 16 elements. */
    uint32_t table_capacity;
} gcnspv_layout;

typedef struct gcnspv_emit_stage {
    uint32_t struct_size;
    const gcnspv_program *program;
    const gcnspv_state *state; /* NULL for a generic module */
    /* NULL for binding 0 of set 0, or of set 1 in a pixel shader. A compute shader then has 128
     * bytes of push constants, a vertex shader the first 64 of them, and a pixel shader the rest.
     * The stages before it have a vertex shader's. Those of one Vulkan pipeline that are given the
     * same first binding, or the same push constant offset, go on where the one before ends.
     */
    const gcnspv_layout *layout;
} gcnspv_emit_stage;

#define GCNSPV_EMIT_RELAXED_FLOATS 0x1u /* the host may contract float arithmetic */
#define GCNSPV_EMIT_STRICT 0x2u         /* a caveat is GCNSPV_ERROR_INEXACT */
#define GCNSPV_EMIT_GENERAL_ROUTE 0x4u  /* geometry and tessellation run as compute passes */
/* For RenderDoc: a module holds the guest's disassembly as its source, with a line for each
 * instruction, and its values are named after the registers that they go to. */
#define GCNSPV_EMIT_DEBUG_INFO 0x8u

typedef struct gcnspv_emit_info {
    uint32_t struct_size;
    uint32_t stage_count;
    const gcnspv_emit_stage *const *stages; /* those of one pipeline, in any order */
    const gcnspv_host *host;                /* NULL for gcnspv_host_default's */
    uint32_t flags;                         /* GCNSPV_EMIT_* */
} gcnspv_emit_info;

typedef enum gcnspv_form {
    GCNSPV_FORM_PER_LANE = 1, /* an invocation is a lane, and no subgroup operation is used */
    GCNSPV_FORM_PACKED = 2,   /* a subgroup is a whole wave, and an invocation one lane or more */
    GCNSPV_FORM_PARTIAL_WAVE = 3, /* an invocation is a lane of a wave that is not full */
    GCNSPV_FORM_MAX_ENUM = 0x7fffffff
} gcnspv_form;

/* The stage_index of a module that the library adds between the guest's stages. It has no `stage`,
 * no bindings and no data. */
#define GCNSPV_NO_STAGE 0xffffffffu

#define GCNSPV_MODULE_WRITES_POINT_SIZE 0x1u
#define GCNSPV_MODULE_WRITES_LAYER 0x2u
#define GCNSPV_MODULE_WRITES_VIEWPORT 0x4u
/* It makes the guest's viewport transform itself. Draw it with depth clamping, and a viewport from
 * (0, 0) of resolve's window_size, with depths from 0 to 1. */
#define GCNSPV_MODULE_WINDOW_SPACE 0x8u
#define GCNSPV_MODULE_WRITES_DEPTH 0x10u
#define GCNSPV_MODULE_WRITES_STENCIL 0x20u
#define GCNSPV_MODULE_WRITES_SAMPLE_MASK 0x40u
#define GCNSPV_MODULE_DISCARDS 0x80u
#define GCNSPV_MODULE_PER_SAMPLE 0x100u
#define GCNSPV_MODULE_EARLY_TESTS 0x200u
#define GCNSPV_MODULE_DUAL_SOURCE 0x400u
/* It holds none of the code of its stage, but has that stage's layout and takes its state. */
#define GCNSPV_MODULE_AUXILIARY 0x800u

typedef struct gcnspv_module {
    gcnspv_stage stage;
    uint32_t stage_index;  /* among the stages given to emit */
    uint32_t vulkan_stage; /* a VkShaderStageFlagBits */
    gcnspv_form form;
    const uint32_t *words; /* the entry point is "main" */
    size_t word_count;
    uint64_t required_features;      /* GCNSPV_FEATURE_* */
    uint32_t required_subgroup_size; /* 0 for any; otherwise subgroups must be full too */
    uint32_t workgroup_size[3];      /* of the module; dispatch the guest's workgroup counts */
    uint32_t shared_memory_size;
    uint32_t binding_count;
    uint32_t constant_count;
    uint32_t caveat_count;
    /* gcnspv_module_write_data gives data_size bytes. The first push_constant_size of them are
     * pushed at push_constant_offset, and the rest fill the GCNSPV_BINDING_DATA buffer. */
    uint32_t data_size;
    uint32_t push_constant_offset;
    uint32_t push_constant_size;
    uint32_t paged_access;    /* GCNSPV_ACCESS_*, of all that may go through the page table */
    uint32_t lds_buffer_size; /* the bytes of the GCNSPV_BINDING_LDS for each workgroup */
    /* The guest instruction that rules out the per-lane form, or GCNSPV_NO_OFFSET. */
    uint32_t form_offset;

    uint32_t flags; /* GCNSPV_MODULE_* */
    uint32_t input_count;
    uint32_t output_count;
    uint32_t targets_written; /* 4 bits for each colour target, as in its colorWriteMask */
    uint32_t clip_distance_count;
    uint32_t cull_distance_count;
    /* The same in all modules of a draw: the VkPrimitiveTopology to draw with, and for a patch list
     * its size. */
    uint32_t topology;
    uint32_t patch_control_points;
} gcnspv_module;

/* How a shader reads the bits of a value. */
typedef enum gcnspv_scalar_type {
    GCNSPV_SCALAR_FLOAT = 0,
    GCNSPV_SCALAR_UINT = 1,
    GCNSPV_SCALAR_SINT = 2,
    GCNSPV_SCALAR_TYPE_MAX_ENUM = 0x7fffffff
} gcnspv_scalar_type;

typedef enum gcnspv_varying_kind {
    GCNSPV_VARYING_ATTRIBUTE = 1,   /* a vertex attribute, in place of a fetch shader's load */
    GCNSPV_VARYING_PARAMETER = 2,   /* `index` is the number that the vertex shader exports it by */
    GCNSPV_VARYING_TARGET = 3,      /* `index` is 1 for the second source of blending, or else 0 */
    GCNSPV_VARYING_BARYCENTRIC = 4, /* from a generated stage */
    GCNSPV_VARYING_LAYER = 5,       /* these two are on their way to a generated stage */
    GCNSPV_VARYING_VIEWPORT = 6,
    GCNSPV_VARYING_KIND_MAX_ENUM = 0x7fffffff
} gcnspv_varying_kind;

typedef enum gcnspv_interpolation {
    GCNSPV_INTERPOLATION_NONE = 0, /* it is no input of a pixel shader */
    GCNSPV_INTERPOLATION_SAMPLE = 1,
    GCNSPV_INTERPOLATION_CENTER = 2,
    GCNSPV_INTERPOLATION_CENTROID = 3,
    GCNSPV_INTERPOLATION_LINEAR_SAMPLE = 4,
    GCNSPV_INTERPOLATION_LINEAR_CENTER = 5,
    GCNSPV_INTERPOLATION_LINEAR_CENTROID = 6,
    GCNSPV_INTERPOLATION_FLAT = 7,
    GCNSPV_INTERPOLATION_PER_VERTEX = 8, /* all three vertices' values, through barycentrics */
    GCNSPV_INTERPOLATION_VERTEX_0 = 9,   /* one vertex's value, through a generated stage */
    GCNSPV_INTERPOLATION_VERTEX_1 = 10,
    GCNSPV_INTERPOLATION_VERTEX_2 = 11,
    GCNSPV_INTERPOLATION_MAX_ENUM = 0x7fffffff
} gcnspv_interpolation;

/* An input or output that has a location. */
typedef struct gcnspv_varying {
    gcnspv_varying_kind kind;
    uint32_t location;
    uint32_t index;
    uint32_t components; /* how many its type has */
    gcnspv_scalar_type type;
    gcnspv_interpolation interpolation;
} gcnspv_varying;

typedef enum gcnspv_binding_kind {
    /* Storage buffers. */
    GCNSPV_BINDING_STORAGE_BUFFER = 1, /* holds a resource */
    GCNSPV_BINDING_DATA = 2,           /* data past the push constants */
    GCNSPV_BINDING_BUFFER_ARRAY = 3,   /* element i holds the buffer of a table's entry i */
    GCNSPV_BINDING_PAGE_TABLE = 4,
    GCNSPV_BINDING_FAULTS = 5, /* receives the unmapped pages that the shader tried to use */
    GCNSPV_BINDING_GDS = 6,    /* GCNSPV_GDS_SIZE bytes, which last from dispatch to dispatch */
    GCNSPV_BINDING_LDS = 7,    /* lds_buffer_size times the product of the group_counts */
    /* The others. An array holds a table's entries, or an image's levels, or the levels of each
     * entry in turn. */
    GCNSPV_BINDING_SAMPLED_IMAGE = 8,
    GCNSPV_BINDING_STORAGE_IMAGE = 9,
    GCNSPV_BINDING_SAMPLER = 10,
    GCNSPV_BINDING_WORK = 11, /* a storage buffer: the whole of a gcnspv_work */
    /* The `size` bytes from a resource's address, whose host_offset is 0. */
    GCNSPV_BINDING_UNIFORM_TEXEL_BUFFER = 12,
    GCNSPV_BINDING_STORAGE_TEXEL_BUFFER = 13,
    GCNSPV_BINDING_UNIFORM_BUFFER = 14, /* holds a resource, as a storage buffer would */
    GCNSPV_BINDING_KIND_MAX_ENUM = 0x7fffffff
} gcnspv_binding_kind;

#define GCNSPV_GDS_SIZE 65536u

/* A guest address is a directory index, a leaf index and an offset into its page, from bit 47 down.
 * The page table starts with the directory, of 32-bit entries: 0, or where a leaf starts in the
 * table, in units of 8 bytes. A leaf has 64-bit entries: 0, or the page's device address, which
 * must be a multiple of 8. */
#define GCNSPV_PAGE_DIRECTORY_BITS 18
#define GCNSPV_PAGE_LEAF_BITS 16
#define GCNSPV_PAGE_BITS 14

/* The faults are 2^GCNSPV_FAULT_SLOT_BITS 32-bit slots, which the caller zeroes. Where slot i holds
 * v and not 0, page number (v - 1) << GCNSPV_FAULT_SLOT_BITS | i was unmapped. */
#define GCNSPV_FAULT_SLOT_BITS 8

#define GCNSPV_NO_RESOURCE 0xffffffffu

/* A view has the T#'s format, selects, levels and layers, but for what these say. A storage image's
 * view has no selects, only the first level, and UNORM in place of sRGB. */
#define GCNSPV_VIEW_NO_SELECTS 0x1u
#define GCNSPV_VIEW_DEPTH 0x2u /* D32_SFLOAT or D16_UNORM */
#define GCNSPV_VIEW_SRGB 0x4u  /* the S# forces degamma: sRGB, if the format has such a twin */
/* Unsigned integers of the texel's size: R8, R16, R32, R32G32, R32G32B32 or R32G32B32A32_UINT */
#define GCNSPV_VIEW_RAW 0x8u
#define GCNSPV_VIEW_64_BITS 0x10u /* R64_UINT */
#define GCNSPV_VIEW_MULTISAMPLED 0x20u

/* A sampler is the S#'s, with normalized coordinates and no comparison, but for what these say. */
#define GCNSPV_SAMPLER_COMPARES 0x100u
/* The module chooses the level: mipmap mode NEAREST, and no bias, LOD clamp or anisotropy. */
#define GCNSPV_SAMPLER_ONE_LEVEL 0x200u
#define GCNSPV_SAMPLER_NEAREST 0x400u /* both filters */

typedef struct gcnspv_binding {
    gcnspv_binding_kind kind;
    uint32_t set;
    uint32_t binding;
    uint32_t descriptor_count;
    uint32_t resource; /* its index, or GCNSPV_NO_RESOURCE */
    uint32_t access;   /* GCNSPV_ACCESS_* */
    /* Of images and samplers. */
    uint32_t flags;          /* GCNSPV_VIEW_* or GCNSPV_SAMPLER_* */
    uint32_t view_type;      /* a VkImageViewType, or a texel buffer's VkFormat */
    gcnspv_scalar_type type; /* of the texels, or of a sampler's border colour */
    /* 1, or how many views a storage image has, one for each level from its first. Those past its
     * last level need any view of the right type, but in a table one that may be stored to and
     * that nothing else reads. */
    uint32_t level_count;
} gcnspv_binding;

typedef enum gcnspv_data_source {
    GCNSPV_DATA_USER_SGPR = 1,      /* index is the SGPR's */
    GCNSPV_DATA_CODE_ADDRESS = 2,   /* index is 0 for the low word, 1 for the high */
    GCNSPV_DATA_BUFFER_OFFSET = 3,  /* from the start of a resource's binding to its base */
    GCNSPV_DATA_BUFFER_SIZE = 4,    /* the bytes of a resource that are bound, from its base */
    GCNSPV_DATA_BUFFER_RECORDS = 5, /* NUM_RECORDS of a resource's V# */
    GCNSPV_DATA_BUFFER_STRIDE = 6,  /* STRIDE of a resource's V# */
    GCNSPV_DATA_BUFFER_MODE = 7,    /* word 3 of a resource's V#, with SWIZZLE_ENABLE in bit 27 */
    GCNSPV_DATA_TABLE_SIZE = 8,     /* from gcnspv_state_set_table_size */
    GCNSPV_DATA_ALIGNMENT_MASK = 9, /* buffer_alignment - 1 */
    GCNSPV_DATA_ADDRESS_MASK = 10,  /* the bits of a V#'s word 1 that buffer_address_bits covers */
    GCNSPV_DATA_GROUP_COUNT = 11,   /* index is the axis */
    GCNSPV_DATA_DESCRIPTOR_WORD = 12, /* index is 8 times a resource's, plus the word's */
    GCNSPV_DATA_IMAGE_SCALE = 13,     /* a float; index is twice a resource's, plus the axis */
    GCNSPV_DATA_TARGET_SCALE = 14,    /* a float; index is the axis */
    GCNSPV_DATA_WINDOW_SIZE = 15,     /* index is the axis */
    GCNSPV_DATA_REGISTER = 16,        /* of the draw state; index is its offset */
    GCNSPV_DATA_ADDRESS = 17,         /* index is twice a resource's, plus 1 for the high word */
    GCNSPV_DATA_SOURCE_MAX_ENUM = 0x7fffffff
} gcnspv_data_source;

/* Where a word of a module's data, or a specialization constant, gets its value. */
typedef struct gcnspv_datum {
    gcnspv_data_source source;
    uint32_t index;
} gcnspv_datum;

typedef enum gcnspv_caveat_kind {
    GCNSPV_CAVEAT_FLOAT = 1,         /* the host may round or flush differently */
    GCNSPV_CAVEAT_LOCKSTEP = 2,      /* the guest's own barriers are assumed to be enough */
    GCNSPV_CAVEAT_DESCRIPTOR = 3,    /* something is assumed of a descriptor or an address */
    GCNSPV_CAVEAT_PROGRESS = 4,      /* a loop waits on memory, and the host promises no progress */
    GCNSPV_CAVEAT_RECONVERGENCE = 5, /* the host doesn't promise that lanes come together again */
    GCNSPV_CAVEAT_NAN_BITS = 6,      /* a NaN is a NaN, but its sign and payload are the host's */
    GCNSPV_CAVEAT_ASSUMED = 7,       /* a register or draw state was not given */
    GCNSPV_CAVEAT_PARTIAL_WAVE = 8,  /* a wave has fewer lanes than the guest may count on */
    GCNSPV_CAVEAT_IMAGE = 9,         /* a texel may be chosen or filtered differently */
    GCNSPV_CAVEAT_DRAW_STATE = 10,   /* Vulkan has no twin for a part of it */
    GCNSPV_CAVEAT_KIND_MAX_ENUM = 0x7fffffff
} gcnspv_caveat_kind;

/* A way in which the module may differ from the hardware. */
typedef struct gcnspv_caveat {
    gcnspv_caveat_kind kind;
    uint32_t offset;  /* of the first guest instruction that it concerns, or GCNSPV_NO_OFFSET */
    const char *text; /* lasts as long as the result */
} gcnspv_caveat;

/* The modules of one pipeline. Immutable, and independent of its programs and states. */
typedef struct gcnspv_result gcnspv_result;

GCNSPV_API gcnspv_status gcnspv_emit(gcnspv_context *context, const gcnspv_emit_info *info,
                                     gcnspv_result **result);
GCNSPV_API void gcnspv_result_destroy(gcnspv_result *result);

/* In the order of Vulkan's stages, after the passes of a gcnspv_route. */
GCNSPV_API const gcnspv_module *gcnspv_result_module(const gcnspv_result *result, uint32_t index);
GCNSPV_API const gcnspv_binding *gcnspv_module_binding(const gcnspv_module *module, uint32_t index);
GCNSPV_API const gcnspv_varying *gcnspv_module_input(const gcnspv_module *module, uint32_t index);
GCNSPV_API const gcnspv_varying *gcnspv_module_output(const gcnspv_module *module, uint32_t index);
GCNSPV_API const gcnspv_caveat *gcnspv_module_caveat(const gcnspv_module *module, uint32_t index);
GCNSPV_API const gcnspv_datum *gcnspv_module_data_word(const gcnspv_module *module, uint32_t index);
/* The index is the constant's SpecId. Only a generic module has any. */
GCNSPV_API const gcnspv_datum *gcnspv_module_constant(const gcnspv_module *module, uint32_t index);

/* The value of a data word or a specialization constant in this state. */
GCNSPV_API uint32_t gcnspv_state_datum(const gcnspv_state *state, const gcnspv_datum *datum);

/* Writes module->data_size bytes: what the module must be given to run in this state. */
GCNSPV_API void gcnspv_module_write_data(const gcnspv_module *module, const gcnspv_state *state,
                                         void *out);

/* ---- All in one call ---- */

typedef struct gcnspv_recompile_stage {
    uint32_t struct_size;
    const gcnspv_lift_info *lift;
    const gcnspv_resolve_info *resolve; /* NULL for a generic module */
    const gcnspv_layout *layout;
} gcnspv_recompile_stage;

typedef struct gcnspv_recompile_info {
    uint32_t struct_size;
    uint32_t stage_count;
    const gcnspv_recompile_stage *const *stages;
    const gcnspv_host *host;
    uint32_t flags; /* GCNSPV_EMIT_* */
} gcnspv_recompile_info;

GCNSPV_API gcnspv_status gcnspv_recompile(gcnspv_context *context,
                                          const gcnspv_recompile_info *info,
                                          gcnspv_result **result);

/* The state that gcnspv_recompile resolved for a stage, which the result owns. NULL for a generic
 * stage, and for a result of gcnspv_emit. */
GCNSPV_API const gcnspv_state *gcnspv_result_state(const gcnspv_result *result,
                                                   uint32_t stage_index);

#ifdef __cplusplus
}
#endif

#endif
