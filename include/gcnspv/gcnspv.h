/* gcnspv: recompiles AMD GCN and RDNA machine code into Vulkan SPIR-V.
 *
 *   gcnspv_lift      once per guest shader    code -> program
 *   gcnspv_resolve   at every dispatch        program + user SGPRs + guest memory -> state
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

#if defined(__GNUC__) && !defined(_WIN32)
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
    GCNSPV_ISA_GFX7 = 1,    /* GCN 2: PS4 */
    GCNSPV_ISA_GFX10_1 = 2, /* RDNA 1 */
    GCNSPV_ISA_GFX1013 = 3, /* RDNA 1 with ray intersection: PS5 */
    GCNSPV_ISA_GFX10_3 = 4, /* RDNA 2 */
    GCNSPV_ISA_MAX_ENUM = 0x7fffffff
} gcnspv_isa;

/* Hardware stages. Only compute is translated; the others give GCNSPV_ERROR_UNSUPPORTED. */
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

/* A register's offset counts dwords: a SET_SH_REG packet's offset plus 0x2c00, or a
 * SET_CONTEXT_REG packet's plus 0xa000. This struct is used in arrays, and never grows. */
typedef struct gcnspv_register {
    uint32_t offset;
    uint32_t value;
} gcnspv_register;

#define GCNSPV_REG_COMPUTE_NUM_THREAD_X 0x2e07u
#define GCNSPV_REG_COMPUTE_NUM_THREAD_Y 0x2e08u
#define GCNSPV_REG_COMPUTE_NUM_THREAD_Z 0x2e09u
#define GCNSPV_REG_COMPUTE_PGM_RSRC1 0x2e12u
#define GCNSPV_REG_COMPUTE_PGM_RSRC2 0x2e13u
#define GCNSPV_REG_COMPUTE_TMPRING_SIZE 0x2e18u
#define GCNSPV_REG_COMPUTE_PGM_RSRC3 0x2e28u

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
     * given for an offset counts. */
    const gcnspv_register *registers;
    uint32_t register_count;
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

/* Copies guest memory, and returns false if any of it is unmapped. */
typedef bool (*gcnspv_read_fn)(void *user, uint64_t address, void *out, size_t size);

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
    /* The dispatch's workgroup counts, or for an indirect one bounds on them. Only a module with a
     * GCNSPV_BINDING_LDS needs them. */
    uint32_t group_counts[3];
} gcnspv_resolve_info;

typedef enum gcnspv_resource_kind {
    GCNSPV_RESOURCE_BUFFER = 1,  /* a V# */
    GCNSPV_RESOURCE_POINTER = 2, /* memory at an address that is known before the dispatch */
    GCNSPV_RESOURCE_CODE = 3,    /* the shader's own code, for the constant tables in it */
    GCNSPV_RESOURCE_SCRATCH = 4, /* a V# of per-lane scratch: it needs no binding */
    GCNSPV_RESOURCE_TABLE = 5, /* V#s at `address` and every `stride` bytes on: the GPU picks one */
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
    uint32_t stride; /* of a table */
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

/* Fails only with GCNSPV_ERROR_ARGUMENT. Memory that can't be read makes null resources. */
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

/* For a GCNSPV_BINDING_BUFFER_ARRAY: says how many entries the table has. Resolve sets it to 0,
 * and entries past it are null. It is data, and no part of the key. */
GCNSPV_API gcnspv_status gcnspv_state_set_table_size(gcnspv_state *state, uint32_t index,
                                                     uint32_t entry_count);

/* Describes the buffer that one of the table's V#s needs bound. Its host_offset can't be changed.
 * The answer holds until the next call on the state. NULL if the resource is no table. */
GCNSPV_API const gcnspv_resource *gcnspv_state_table_entry(gcnspv_state *state, uint32_t index,
                                                           const uint32_t descriptor[4]);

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

/* The name of one GCNSPV_FEATURE_* bit, or NULL. */
GCNSPV_API const char *gcnspv_feature_name(uint64_t feature);

/* The driver loses a loop's values for the invocations that left it early, unless a phi takes them
 * out. lavapipe of Mesa 22.3 does. */
#define GCNSPV_WORKAROUND_VALUES_AFTER_LOOPS (1ull << 0)
/* The driver takes a subgroup's control barrier for a workgroup's, and its subgroups run in
 * lockstep, so a memory barrier is used in its place. lavapipe does. */
#define GCNSPV_WORKAROUND_SUBGROUP_BARRIERS (1ull << 1)
/* The driver takes a device's memory barrier for a workgroup's control barrier, and drops the
 * subgroups that reach it more often than others. So none is used. lavapipe of Mesa 22.3 does. */
#define GCNSPV_WORKAROUND_MEMORY_BARRIERS (1ull << 2)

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
    /* The descriptor_count of each GCNSPV_BINDING_BUFFER_ARRAY. With 0 there are none, and the
     * buffers of a table are reached through the page table. */
    uint32_t table_capacity;
} gcnspv_layout;

typedef struct gcnspv_emit_stage {
    uint32_t struct_size;
    const gcnspv_program *program;
    const gcnspv_state *state;   /* NULL for a generic module */
    const gcnspv_layout *layout; /* NULL for set 0, binding 0 and 128 bytes of push constants */
} gcnspv_emit_stage;

#define GCNSPV_EMIT_RELAXED_FLOATS 0x1u /* the host may contract float arithmetic */
#define GCNSPV_EMIT_STRICT 0x2u         /* a caveat is GCNSPV_ERROR_INEXACT */

typedef struct gcnspv_emit_info {
    uint32_t struct_size;
    uint32_t stage_count;
    const gcnspv_emit_stage *const *stages; /* those of one pipeline */
    const gcnspv_host *host;                /* NULL for gcnspv_host_default's */
    uint32_t flags;                         /* GCNSPV_EMIT_* */
} gcnspv_emit_info;

typedef enum gcnspv_form {
    GCNSPV_FORM_PER_LANE = 1, /* an invocation is a lane, and no subgroup operation is used */
    GCNSPV_FORM_PACKED = 2,   /* a subgroup is a whole wave, and an invocation one lane or more */
    GCNSPV_FORM_MAX_ENUM = 0x7fffffff
} gcnspv_form;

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
} gcnspv_module;

/* Every kind is a storage buffer. */
typedef enum gcnspv_binding_kind {
    GCNSPV_BINDING_STORAGE_BUFFER = 1, /* holds a resource */
    GCNSPV_BINDING_DATA = 2,           /* data past the push constants */
    GCNSPV_BINDING_BUFFER_ARRAY = 3,   /* element i holds the buffer of a table's entry i */
    GCNSPV_BINDING_PAGE_TABLE = 4,
    GCNSPV_BINDING_FAULTS = 5, /* receives the unmapped pages that the shader tried to use */
    GCNSPV_BINDING_GDS = 6,    /* GCNSPV_GDS_SIZE bytes, which last from dispatch to dispatch */
    GCNSPV_BINDING_LDS = 7,    /* lds_buffer_size times the product of the group_counts */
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

typedef struct gcnspv_binding {
    gcnspv_binding_kind kind;
    uint32_t set;
    uint32_t binding;
    uint32_t descriptor_count;
    uint32_t resource; /* its index, or GCNSPV_NO_RESOURCE */
    uint32_t access;   /* GCNSPV_ACCESS_* */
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
    GCNSPV_CAVEAT_KIND_MAX_ENUM = 0x7fffffff
} gcnspv_caveat_kind;

/* A way in which the module may differ from the hardware. */
typedef struct gcnspv_caveat {
    gcnspv_caveat_kind kind;
    uint32_t offset; /* of the first guest instruction that it concerns, or GCNSPV_NO_OFFSET */
    const char *text;
} gcnspv_caveat;

/* The modules of one pipeline. Immutable, and independent of its programs and states. */
typedef struct gcnspv_result gcnspv_result;

GCNSPV_API gcnspv_status gcnspv_emit(gcnspv_context *context, const gcnspv_emit_info *info,
                                     gcnspv_result **result);
GCNSPV_API void gcnspv_result_destroy(gcnspv_result *result);

GCNSPV_API const gcnspv_module *gcnspv_result_module(const gcnspv_result *result, uint32_t index);
GCNSPV_API const gcnspv_binding *gcnspv_module_binding(const gcnspv_module *module, uint32_t index);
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
