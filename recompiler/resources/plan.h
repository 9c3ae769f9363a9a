/* The resource plan: the part of a shader that computes its descriptors and pointers, which
 * resolve runs on the CPU, and how the rest of the shader uses each. */
#ifndef GCNSPV_RESOURCES_PLAN_H
#define GCNSPV_RESOURCES_PLAN_H

#include "recompiler/backend_vm/bytecode.h"
#include "recompiler/descriptors/descriptor.h"
#include "recompiler/ir/guest_memory.h"
#include "recompiler/ir/liveness.h"
#include "recompiler/pipeline.h"

typedef enum resource_source {
    SOURCE_BUFFER,        /* the words are a V# */
    SOURCE_CODE_BUFFER,   /* likewise, with a base that comes from the PC */
    SOURCE_POINTER,       /* (low, high, offset) */
    SOURCE_CODE,          /* none: the shader computes its own offsets into the code */
    SOURCE_POINTER_TABLE, /* (low, high, offset, a constant stride) */
    SOURCE_BUFFER_TABLE,  /* likewise, with the first two words of a V# */
    SOURCE_IMAGE,         /* a T#, as two steps of four words */
    SOURCE_SAMPLER,       /* an S#, as one */
    SOURCE_IMAGE_TABLE,   /* these two are like the other tables */
    SOURCE_SAMPLER_TABLE
} resource_source;

/* How a shader uses a resource, or all of its memory. */
enum {
    USE_SCALAR = 1 << 0,
    USE_VECTOR = 1 << 1,
    USE_CHECKED = 1 << 2,    /* by a vector access with the V#'s range check */
    USE_UNCHECKED = 1 << 3,  /* by addr64 */
    USE_INDEXED = 1 << 4,    /* by a checked access with an index */
    USE_UNINDEXED = 1 << 5,  /* by one without */
    USE_OWN_FORMAT = 1 << 6, /* the V#'s format and selects */
    USE_CHANGING = 1 << 7,   /* by anything but an invariant load */
    USE_LOAD = 1 << 8,       /* by a load that is not invariant */
    USE_ATOMIC_64 = 1 << 9,
    USE_VARYING_ENTRY = 1 << 10, /* of a table: a workgroup may pick several entries at once */
    USE_ORDER = 1 << 11,         /* a fence or a glc load expects to see other workgroups' stores */

    /* Of images and samplers. */
    USE_TEXELS = 1 << 12,        /* by a load, a store or an atomic */
    USE_LEVELS = 1 << 13,        /* by one of those that names a level */
    USE_CHOSEN_LEVELS = 1 << 14, /* by a sample whose level the module may have to choose */
    USE_IN_BUFFER = 1 << 15,     /* of a table: it is reached through a V# */
    USE_FOUR_WORDS = 1 << 16,    /* of a table: its entries have no more */
    USE_SAMPLES = 1 << 17,       /* by a sample or a gather */
    USE_AMONG_STALE = 1 << 18,   /* by a choice, some of whose ways give no descriptor */

    USE_BYTES = 1 << 19 /* of a buffer: by anything but an index, in the V#'s own format */
};

typedef struct planned_resource {
    resource_source source;
    uint32_t first_output;   /* where the bytecode leaves its words */
    uint32_t constant_words; /* a bit for each of these that is known; a T# or S# has none */
    uint32_t constants[4];
    uint32_t access;      /* GCNSPV_ACCESS_* */
    uint32_t uses;        /* USE_* */
    uint32_t widest;      /* log2 of the bytes of the widest access that could be one host access */
    uint32_t max_skip;    /* the largest scalar offset */
    uint32_t model_entry; /* of a table of images or samplers: how many lie before its words */
    uint64_t max_end;     /* the largest offset, plus the bytes of its access */
} planned_resource;

static inline uint32_t planned_word_count(const planned_resource *resource)
{
    return resource->source == SOURCE_IMAGE ? 8 : 4;
}

/* Beside the bytecode's: a table's model, or a border colour. */
static inline uint32_t planned_read_count(const planned_resource *resource)
{
    return resource->source > SOURCE_IMAGE;
}

static inline bool has_constant_word(const planned_resource *resource, uint32_t word)
{
    return resource->constant_words >> word & 1;
}

static inline uint32_t table_stride(const planned_resource *resource)
{
    return resource->constants[3];
}

/* Compilers for gfx7 wrap a pointer in a V#, for addr64 or with as many records as can be. The
 * V# of scratch has as many, and is told apart by adding the lane. */
static inline bool is_used_as_pointer(const planned_resource *planned)
{
    bool has_no_end = has_constant_word(planned, 2) && planned->constants[2] == UINT32_MAX &&
                      !(planned->constants[3] >> V_ADD_LANE & 1);
    return planned->source == SOURCE_POINTER ||
           (planned->source == SOURCE_BUFFER && (planned->uses & USE_UNCHECKED || has_no_end));
}

static inline bool is_table(const planned_resource *resource)
{
    return resource->source == SOURCE_POINTER_TABLE || resource->source == SOURCE_BUFFER_TABLE;
}

static inline bool is_image_or_sampler(const planned_resource *resource)
{
    return resource->source >= SOURCE_IMAGE;
}

static inline bool is_image_table(const planned_resource *resource)
{
    return resource->source >= SOURCE_IMAGE_TABLE;
}

/* Memory that lives in the module. */
typedef struct local_use {
    uint32_t zeros_needed; /* the most words in a row that a read past its end may want */
    bool has_wide_atomics;
    bool is_in_pairs; /* of a compute shader's LDS: every access is of aligned pairs of words */
} local_use;

typedef struct resource_plan {
    vm_code code;
    const planned_resource *resources;
    const uint32_t *choices; /* lists: a count, then that many resources */
    uint32_t load_count;     /* the ranges that resolve may read */
    uint32_t resource_count;
    uint32_t choice_words;

    uint32_t uses;   /* of all buffers and pointers together */
    uint32_t access; /* likewise */
    uint32_t paged_access;
    bool reads_code_address;
    bool has_images;
    local_use lds;
    local_use scratch;
    local_use registers; /* the VGPRs that v_movrel indexes */
    uint32_t register_words;
    bool has_own_shared_word;
} resource_plan;

/* What is live once the addresses have their routes, if every word of each export is. */
typedef struct value_usage {
    ir_liveness liveness;
    word_list exports;
    word_list stage_inputs; /* all that is IR_PER_INVOCATION, even if it is dead */
} value_usage;

/* Gives each live address of a lifted function its route. All results are in the lasting arena.
 * `options` are for the plan's bytecode, and NULL if that will run only once. */
void plan_resources(const pipeline *lifted, const pipeline_options *options, resource_plan *plan,
                    value_usage *usage);

/* For a plan that came from outside, whose arrays have the lengths that it gives. Checks all that
 * resolve trusts, and returns what is wrong, or NULL. */
const char *verify_plan(const resource_plan *plan);

#endif
