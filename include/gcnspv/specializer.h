/* Turns a SPIR-V module with specialization constants into small modules without them.
 *
 *   gcnspv_specializer_create   once per module    SPIR-V -> specializer
 *   gcnspv_specialize           once per variant   specializer + values -> SPIR-V
 *
 * It takes any Vulkan module, and needs no context. Structs follow the rules of gcnspv.h.
 * docs/specializer.md says what is folded and what is kept. */
#ifndef GCNSPV_SPECIALIZER_H
#define GCNSPV_SPECIALIZER_H

#include <gcnspv/gcnspv.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Why a call failed. This struct never grows. */
typedef struct gcnspv_specializer_error {
    uint32_t word;  /* the offset in words of the instruction at fault, or GCNSPV_NO_OFFSET */
    char text[252]; /* starts with that offset, if there is one */
} gcnspv_specializer_error;

typedef struct gcnspv_specializer_info {
    uint32_t struct_size;
    uint32_t flags; /* none yet */
    const uint32_t *words;
    size_t word_count;
    /* Both or neither; the default is malloc and free. gcnspv_specialize uses them too, on
     * whichever thread calls it. */
    gcnspv_allocate_fn allocate;
    gcnspv_release_fn release;
    void *allocator_user;
} gcnspv_specializer_info;

/* Immutable, so any number of threads may use one at a time. */
typedef struct gcnspv_specializer gcnspv_specializer;

/* A malformed module gives GCNSPV_ERROR_INVALID_CODE. `error` may be NULL. */
GCNSPV_API gcnspv_status gcnspv_specializer_create(const gcnspv_specializer_info *info,
                                                   gcnspv_specializer **specializer,
                                                   gcnspv_specializer_error *error);
GCNSPV_API void gcnspv_specializer_destroy(gcnspv_specializer *specializer);

typedef enum gcnspv_constant_kind {
    GCNSPV_CONSTANT_BOOL = 1,
    GCNSPV_CONSTANT_SIGNED = 2,
    GCNSPV_CONSTANT_UNSIGNED = 3,
    GCNSPV_CONSTANT_FLOAT = 4,       /* IEEE 754 */
    GCNSPV_CONSTANT_OTHER_FLOAT = 5, /* such as bfloat16 */
    GCNSPV_CONSTANT_KIND_MAX_ENUM = 0x7fffffff
} gcnspv_constant_kind;

typedef struct gcnspv_constant {
    uint32_t id; /* its SpecId */
    gcnspv_constant_kind kind;
    uint32_t width; /* in bits; 1 for a boolean */
    uint64_t default_bits;
    const char *name; /* "" if the module gives none */
} gcnspv_constant;

/* In the order of their IDs, then NULL. Several may have one ID. */
GCNSPV_API const gcnspv_constant *gcnspv_specializer_constant(const gcnspv_specializer *specializer,
                                                              uint32_t index);

/* A constant takes as many low bits as it is wide, and a boolean is true unless all are 0. This
 * struct is used in arrays, and never grows. */
typedef struct gcnspv_constant_value {
    uint32_t id;
    uint64_t bits;
} gcnspv_constant_value;

#define GCNSPV_SPECIALIZE_LEAVE_OPEN 0x1u /* a constant that is given no value stays a constant */
#define GCNSPV_SPECIALIZE_STRIP_DEBUG 0x2u
#define GCNSPV_SPECIALIZE_KEEP_INTERFACE 0x4u /* unused inputs, descriptors and push constants */

typedef struct gcnspv_specialize_info {
    uint32_t struct_size;
    uint32_t flags; /* GCNSPV_SPECIALIZE_* */
    /* As in Vulkan, an ID that the module lacks is ignored. Of two values for one, the last holds.
     */
    const gcnspv_constant_value *values;
    uint32_t value_count;
} gcnspv_specialize_info;

/* Independent of the specializer that wrote it. */
typedef struct gcnspv_spirv {
    const uint32_t *words;
    size_t word_count;
} gcnspv_spirv;

/* `info` and `error` may be NULL. Values that leave a workgroup or an array that is in use with no
 * elements give GCNSPV_ERROR_ARGUMENT. */
GCNSPV_API gcnspv_status gcnspv_specialize(const gcnspv_specializer *specializer,
                                           const gcnspv_specialize_info *info, gcnspv_spirv **spirv,
                                           gcnspv_specializer_error *error);
GCNSPV_API void gcnspv_spirv_destroy(gcnspv_spirv *spirv);

/* Writes module->constant_count values: those of a generic module in a resolved state. It is in the
 * whole library, and not in the specializer's own. */
GCNSPV_API void gcnspv_module_write_constants(const gcnspv_module *module,
                                              const gcnspv_state *state,
                                              gcnspv_constant_value *values);

#ifdef __cplusplus
}
#endif

#endif
