/* A case: one dispatch or draw as the guest GPU sees it. docs/cases.md gives the file format.
 *
 * case_load reads one from a folder. To build one in memory, zero a guest_case, set isa and
 * dispatch, and call the case_add_* functions. Either way, case_free releases it. */
#ifndef GCNSPV_TOOLS_COMMON_CASE_H
#define GCNSPV_TOOLS_COMMON_CASE_H

#include "tools/common/error.h"
#include "tools/common/target_formats.h"

#define CASE_MAX_STAGES 8
#define CASE_MAX_USER_DATA 32
#define CASE_MAX_REGISTERS 320
#define CASE_MAX_IMAGE_NOTES 32
#define CASE_MAX_ATTRIBUTES 32
#define CASE_ADDRESS_MASK 0xffffffffffffull /* higher bits of a pointer are ignored */

typedef struct case_segment {
    uint64_t address;
    size_t size;
    uint8_t *bytes; /* stays at one place until case_free */
} case_segment;

typedef struct case_stage {
    gcnspv_stage stage;
    uint32_t wave_size;
    uint64_t address;
    const uint8_t *code; /* the bytes of the segment at `address` */
    size_t code_size;
    uint32_t user_data[CASE_MAX_USER_DATA];
    uint32_t user_data_count;
    gcnspv_register registers[CASE_MAX_REGISTERS];
    uint32_t register_count;
    /* As in gcnspv_lift_info: counted from 1, or 0 for none. */
    uint32_t base_vertex_sgpr;
    uint32_t base_instance_sgpr;
    uint32_t draw_index_sgpr;
} case_stage;

/* The colour targets come first. */
enum { CASE_COLOR_TARGETS = 8, CASE_DEPTH = 8, CASE_STENCIL = 9, CASE_TARGETS = 10 };

typedef struct case_target {
    target_format format; /* with no channels if the draw lacks this target */
    double clear[4];
    uint8_t *bytes; /* what an engine rendered, or NULL. case_free releases it */
} case_target;

/* Where the host fetches a vertex attribute from. */
typedef struct case_attribute {
    uint64_t address;
    uint32_t stride;
    target_format format;
    bool is_instanced;
} case_attribute;

typedef struct case_draw {
    uint32_t vertices; /* or indices */
    uint32_t instances;
    uint32_t base_vertex;
    uint32_t base_instance;
    uint32_t index_size; /* in bytes, or 0 for none */
    uint64_t index_address;
    uint32_t indirect_count; /* 0 for a direct draw */
    uint32_t indirect_stride;
    uint64_t indirect_address;
    uint32_t size[2]; /* in the guest's pixels */
    float scale[2];   /* 0 if the draw isn't scaled */
    uint32_t layers;
    uint32_t samples;
    case_target targets[CASE_TARGETS];
    uint32_t attribute_count; /* these stand in for the fetch shader, by location */
    case_attribute attributes[CASE_MAX_ATTRIBUTES];
    gcnspv_vertex_input vertex_inputs[CASE_MAX_ATTRIBUTES];
} case_draw;

/* How the host keeps the image at an address, where that is not the usual way. */
typedef struct case_image_note {
    uint64_t address;
    bool is_color;  /* even where it is depth-compared */
    float scale[2]; /* 0 if it isn't scaled */
} case_image_note;

typedef enum case_type { CASE_U8, CASE_U32, CASE_F16, CASE_F32, CASE_F64 } case_type;

typedef struct case_expectation {
    bool is_target; /* the draw's `target`, not memory at `address` */
    uint32_t target;
    uint64_t address;
    size_t size;
    uint8_t *bytes; /* NULL in a blind case */
    case_type type;
    double absolute_tolerance;
    double relative_tolerance;
} case_expectation;

/* What the library was given for a stage of a capture. An absent struct has no struct_size. The
 * case owns what they point to, and a reader's `user` is still to be set. */
typedef struct case_call {
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    gcnspv_layout layout;
} case_call;

typedef struct case_capture {
    uint32_t flags; /* GCNSPV_EMIT_* */
    gcnspv_host host;
    case_call calls[CASE_MAX_STAGES];
} case_capture;

typedef struct guest_case {
    gcnspv_isa isa;
    case_stage stages[CASE_MAX_STAGES]; /* in pipeline order; a dispatch has one */
    uint32_t stage_count;
    uint32_t dispatch[3];
    case_draw draw;
    uint64_t border_color_table;
    case_image_note image_notes[CASE_MAX_IMAGE_NOTES];
    uint32_t image_note_count;
    case_segment *segments; /* disjoint, and the stages' code is among them */
    size_t segment_count;
    case_expectation *expectations;
    size_t expectation_count;
    case_capture *capture; /* NULL unless gcnspv_capture wrote it */
} guest_case;

/* Reads PATH/case.json, or the file PATH, and the files that it names. A failure leaves `guest`
 * empty. */
bool case_load(guest_case *guest, const char *path, case_error *error);
/* The same, from the text of DIRECTORY/NAME, which has a NUL after its `size` bytes. */
bool case_parse(guest_case *guest, const char *directory, const char *name, const char *text,
                size_t size, case_error *error);
void case_free(guest_case *guest);

/* ---- Building. Each function copies what it is given. ---- */

/* NULL `bytes` gives zeros. Fails if the segment is empty or overlaps another. */
bool case_add_segment(guest_case *guest, uint64_t address, const void *bytes, size_t size,
                      case_error *error);

/* Maps the code too. Returns NULL on failure. The caller fills in user data and registers. */
case_stage *case_add_stage(guest_case *guest, gcnspv_stage stage, uint32_t wave_size,
                           uint64_t address, const void *code, size_t code_size, case_error *error);

/* Fails unless the expectation is whole elements that lie inside one segment, or fill a target. */
bool case_add_expectation(guest_case *guest, const case_expectation *expectation,
                          case_error *error);

/* Returns false if the stage has no room for another register. */
bool case_set_register(case_stage *stage, uint32_t offset, uint32_t value);

/* ---- Running. An engine changes the segments' bytes in place. ---- */

/* 0 for an absent register. */
uint32_t case_register(const case_stage *stage, uint32_t offset);

/* Leaves `value` alone, and returns false, if the register is absent. */
bool case_find_register(const case_stage *stage, uint32_t offset, uint32_t *value);

static inline bool case_is_draw(const guest_case *guest)
{
    return guest->stage_count && guest->stages[0].stage != GCNSPV_STAGE_COMPUTE;
}

/* The host's pixels or texels for `size` of the guest's. A scale of 0 is 1. */
uint32_t case_scaled(uint32_t size, float scale);

/* The bytes of a target, at the host's size. */
size_t case_target_size(const case_draw *draw, uint32_t target);

/* Zeros if the case has no note for that address. */
case_image_note case_image_at(const guest_case *guest, uint64_t address);

/* The stage of a dispatch. For a draw it returns NULL, with an error that names its first stage. */
const case_stage *case_compute_stage(const guest_case *guest, case_error *error);

/* The segment that holds `address`, or NULL. */
case_segment *case_find_segment(const guest_case *guest, uint64_t address);

/* The `size` bytes at `address`, or NULL unless one segment holds them all. */
uint8_t *case_memory(const guest_case *guest, uint64_t address, size_t size);

/* A gcnspv_read_fn whose `user` is the guest_case. It reads across adjacent segments. */
bool case_read(void *user, uint64_t address, void *out, size_t size);

/* Fills both structs for any stage, with its fetch shader and draw state. They then point into the
 * case. buffer_alignment is left at its default. */
void case_stage_info(const guest_case *guest, const case_stage *stage, gcnspv_lift_info *lift,
                     gcnspv_resolve_info *resolve);

/* "compute", "vertex" and so on, as in case.json. */
const char *case_stage_key(gcnspv_stage stage);

size_t case_type_size(case_type type);

/* The actual bytes that an expectation is about. NULL for a target that was not rendered. */
const uint8_t *case_result(const guest_case *guest, const case_expectation *expectation);

/* Whether one element of a result that has both actual and expected bytes is right. */
bool case_element_passes(const guest_case *guest, const case_expectation *expectation,
                         size_t element_index);

/* Checks one expectation. The error says what differs. */
bool case_compare(const guest_case *guest, size_t index, case_error *error);

/* ---- Files ---- */

/* Reads DIRECTORY/NAME, and puts a NUL after its bytes. The caller frees it. NULL on failure. */
uint8_t *case_read_file(const char *directory, const char *name, size_t *size, case_error *error);

/* Makes the folder and its parents where they are missing, then writes DIRECTORY/NAME. */
bool case_write_file(const char *directory, const char *name, const void *bytes, size_t size,
                     case_error *error);

#endif
