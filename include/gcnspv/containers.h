/* Reads the files that the PS4 and the PS5 keep shaders in. docs/containers.md gives the rules.
 *
 * Every function is safe on any bytes at any alignment, and none allocates. */
#ifndef GCNSPV_CONTAINERS_H
#define GCNSPV_CONTAINERS_H

#include <gcnspv/gcnspv.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The outermost wrapper of a shader. */
typedef enum gcnspv_container_kind {
    GCNSPV_CONTAINER_NONE = 0,
    GCNSPV_CONTAINER_PIGLET = 1,     /* GLSL source, then a .sb file */
    GCNSPV_CONTAINER_PS4_SB = 2,     /* an outer header, then a Shdr */
    GCNSPV_CONTAINER_PS4_SHDR = 3,   /* registers and semantics, then code */
    GCNSPV_CONTAINER_PS4_CODE = 4,   /* code and its OrbShdr trailer, with no registers */
    GCNSPV_CONTAINER_PS5_ELF = 5,    /* a header and a code block, as sections */
    GCNSPV_CONTAINER_PS5_PAIR = 6,   /* a header and a code block, from two places */
    GCNSPV_CONTAINER_PS5_HEADER = 7, /* alone, so it has no code */
    GCNSPV_CONTAINER_PS5_CODE = 8,   /* alone, so it has no stage and no registers */
    GCNSPV_CONTAINER_KIND_MAX_ENUM = 0x7fffffff
} gcnspv_container_kind;

/* What the programmer wrote, which the hardware stage doesn't always tell. */
typedef enum gcnspv_role {
    GCNSPV_ROLE_UNKNOWN = 0,
    GCNSPV_ROLE_VERTEX = 1,
    GCNSPV_ROLE_PIXEL = 2,
    GCNSPV_ROLE_COMPUTE = 3,
    GCNSPV_ROLE_GEOMETRY = 4, /* or its copy shader */
    GCNSPV_ROLE_HULL = 5,
    GCNSPV_ROLE_DOMAIN = 6,
    GCNSPV_ROLE_MAX_ENUM = 0x7fffffff
} gcnspv_role;

#define GCNSPV_SEMANTIC_FLAT 0x1u
#define GCNSPV_SEMANTIC_LINEAR 0x2u
#define GCNSPV_SEMANTIC_CUSTOM 0x4u   /* the shader reads each vertex's own value */
#define GCNSPV_SEMANTIC_HALF_LOW 0x8u /* the low 16 bits hold a half float */
#define GCNSPV_SEMANTIC_HALF_HIGH 0x10u

/* An input or an output. This struct is used in arrays, and never grows. */
typedef struct gcnspv_semantic {
    uint8_t number; /* stages are linked by it, unless both have names */
    /* A vertex input's first VGPR, an output's parameter, or a pixel input's attribute. */
    uint8_t index;
    uint8_t components; /* of a vertex input */
    uint8_t flags;      /* GCNSPV_SEMANTIC_* */
    /* Of a pixel input and of its high half: DEFAULT_VAL, for when no output has the number. */
    uint8_t defaults[2];
} gcnspv_semantic;

/* The PS4's numbers, which a PS5 shader's resources are given too. */
typedef enum gcnspv_usage {
    GCNSPV_USAGE_RESOURCE = 0x00,
    GCNSPV_USAGE_SAMPLER = 0x01,
    GCNSPV_USAGE_CONSTANT_BUFFER = 0x02,
    GCNSPV_USAGE_VERTEX_BUFFER = 0x03,
    GCNSPV_USAGE_WRITABLE_RESOURCE = 0x04,
    GCNSPV_USAGE_FLOAT_CONSTANT = 0x05,
    GCNSPV_USAGE_BOOLEANS = 0x06,
    GCNSPV_USAGE_GDS_COUNTER_RANGE = 0x07,
    GCNSPV_USAGE_GDS_MEMORY_RANGE = 0x08,
    GCNSPV_USAGE_WAVE_SYNC_BASE = 0x09,
    GCNSPV_USAGE_SRT = 0x0a,
    GCNSPV_USAGE_ES_GS_LDS_SIZE = 0x0d,
    /* Addresses. */
    GCNSPV_USAGE_FETCH_SHADER = 0x12,
    GCNSPV_USAGE_RESOURCE_TABLE = 0x13,
    GCNSPV_USAGE_INTERNAL_RESOURCE_TABLE = 0x14,
    GCNSPV_USAGE_SAMPLER_TABLE = 0x15,
    GCNSPV_USAGE_CONSTANT_BUFFER_TABLE = 0x16,
    GCNSPV_USAGE_VERTEX_BUFFER_TABLE = 0x17,
    GCNSPV_USAGE_STREAM_OUT_TABLE = 0x18,
    GCNSPV_USAGE_WRITABLE_RESOURCE_TABLE = 0x19,
    GCNSPV_USAGE_INTERNAL_GLOBAL_TABLE = 0x1a,
    GCNSPV_USAGE_EXTENDED_USER_DATA = 0x1b,
    GCNSPV_USAGE_INDIRECT_RESOURCE_TABLE = 0x1c,
    GCNSPV_USAGE_INDIRECT_INTERNAL_TABLE = 0x1d,
    GCNSPV_USAGE_INDIRECT_WRITABLE_TABLE = 0x1e,
    /* The PS5's own. */
    GCNSPV_USAGE_GS_FLAGS = 0x100,
    GCNSPV_USAGE_STEREO_OFFSET = 0x101,
    GCNSPV_USAGE_VERTEX_ATTRIBUTE_TABLE = 0x102,
    GCNSPV_USAGE_MAX_ENUM = 0x7fffffff
} gcnspv_usage;

/* What a part of the user data holds. This struct is used in arrays, and never grows. */
typedef struct gcnspv_usage_slot {
    uint16_t usage;    /* a gcnspv_usage, or a number that we don't know */
    uint16_t api_slot; /* what the game binds it as */
    /* On the PS4, words from 16 on lie in the extended user data. */
    uint16_t first_word;
    uint16_t word_count; /* 0 where it is not known */
} gcnspv_usage_slot;

#define GCNSPV_CONTAINER_MAX_REGISTERS 128
#define GCNSPV_CONTAINER_MAX_SEMANTICS 64
#define GCNSPV_CONTAINER_MAX_SLOTS 256

/* The caller sets struct_size, and the library fills the rest. The pointers point into the
 * caller's bytes and never into the struct, so it may be copied. */
typedef struct gcnspv_container {
    uint32_t struct_size;
    gcnspv_container_kind kind;
    /* GCNSPV_ERROR_INVALID_CODE for a damaged container, GCNSPV_ERROR_LIMIT for one that doesn't
     * fit this struct, GCNSPV_ERROR_UNSUPPORTED for a PS5 function. The fields then hold what was
     * read before the fault. */
    gcnspv_status status;
    char message[160]; /* names the fault, and holds no text from the file */

    /* Where it lies in the bytes that were given. For a pair, where its header does. */
    size_t offset;
    size_t size;
    size_t signature_offset; /* a search from here finds it again */

    gcnspv_isa isa;
    gcnspv_stage stage; /* 0 if it is not known */
    gcnspv_role role;
    uint32_t wave_size;
    uint32_t lift_flags; /* GCNSPV_LIFT_* */
    uint64_t hash;       /* the compiler's, or 0. Different shaders may share one */

    const void *code;
    size_t code_size;
    size_t block_size;  /* the bytes from `code` that the console loads: tables and trailer too */
    const char *source; /* a Piglet blob's GLSL, with no NUL after it, or NULL */
    size_t source_size;

    uint32_t register_count;
    uint32_t input_count;
    uint32_t output_count;
    uint32_t vertex_input_count;
    uint32_t slot_count;
    gcnspv_register registers[GCNSPV_CONTAINER_MAX_REGISTERS]; /* each offset once */
    gcnspv_semantic inputs[GCNSPV_CONTAINER_MAX_SEMANTICS];
    gcnspv_semantic outputs[GCNSPV_CONTAINER_MAX_SEMANTICS];
    /* The GLSL names of those two, or NULL. Only the OpenGL ES compiler's files have them. */
    const char *input_names[GCNSPV_CONTAINER_MAX_SEMANTICS];
    const char *output_names[GCNSPV_CONTAINER_MAX_SEMANTICS];
    /* The location of each is its index in `inputs`. */
    gcnspv_vertex_input vertex_inputs[GCNSPV_CONTAINER_MAX_SEMANTICS];
    gcnspv_usage_slot slots[GCNSPV_CONTAINER_MAX_SLOTS];
} gcnspv_container;

/* Reads the container that starts at `bytes`, and returns its status. More bytes may follow it,
 * except after a PS5 code block, which is known by its end. */
GCNSPV_API gcnspv_status gcnspv_container_parse(const void *bytes, size_t size,
                                                gcnspv_container *container);

/* Reads a PS5 shader from the two pointers that a game hands over. The sizes are upper bounds.
 * `header_address` is 0 for a header as files hold it, and the guest address of one whose pointers
 * were made absolute. */
GCNSPV_API gcnspv_status gcnspv_container_parse_ps5(const void *header, size_t header_size,
                                                    uint64_t header_address, const void *code,
                                                    size_t code_size, gcnspv_container *container);

/* Finds the next container, whole or damaged, whose signature starts at a byte from *cursor up to
 * but not at `limit`, and moves the cursor past it. Returns false when there is none. The container
 * may reach outside that range. So threads can search parts of the same bytes, if they drop a find
 * whose signature lies before the cursor that an earlier find left. */
GCNSPV_API bool gcnspv_container_find(const void *bytes, size_t size, size_t *cursor, size_t limit,
                                      gcnspv_container *container);

/* Makes a pair of a GCNSPV_CONTAINER_PS5_HEADER, with the first code block that has the header's
 * size and hash, and whose signature starts from `from` up to `limit`. Returns false, and changes
 * nothing, when there is none. */
GCNSPV_API bool gcnspv_container_find_code(const void *bytes, size_t size, size_t from,
                                           size_t limit, gcnspv_container *header);

/* Fills all of `info` but its struct_size. It then points into the container. */
GCNSPV_API gcnspv_status gcnspv_container_lift_info(const gcnspv_container *container,
                                                    gcnspv_lift_info *info);

#define GCNSPV_MAX_PIXEL_INPUTS 32

/* Writes SPI_PS_INPUT_CNTL_n for each input of the pixel shader, as draw state for this pair, and
 * returns their count. That is 0 unless both are whole, and `pixel` is a pixel shader. It reads the
 * names, so the bytes of both must still exist. */
GCNSPV_API uint32_t gcnspv_container_link(const gcnspv_container *vertex,
                                          const gcnspv_container *pixel,
                                          gcnspv_register registers[GCNSPV_MAX_PIXEL_INPUTS]);

#ifdef __cplusplus
}
#endif

#endif
