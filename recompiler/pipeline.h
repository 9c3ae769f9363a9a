/* The order of the passes, and the switches that print, check or skip each. */
#ifndef GCNSPV_RECOMPILER_PIPELINE_H
#define GCNSPV_RECOMPILER_PIPELINE_H

#include "recompiler/backend_spirv/spirv.h"
#include "recompiler/lift/fetch.h"
#include "recompiler/shader.h"

/* X(id, name, whether it may be skipped) */
#define PIPELINE_PASSES(X)                 \
    X(FLOW, "flow", false)                 \
    X(LANE_FLOW, "lane-flow", true)        \
    X(LIFT, "lift", false)                 \
    X(SSA, "ssa", false)                   \
    X(MASKS, "masks", true)                \
    X(ATOMICS, "atomics", true)            \
    X(SIMPLIFY, "simplify", false)         \
    X(PER_LANE, "per-lane", true)          \
    X(LOCKSTEP, "lockstep", false)         \
    X(RESOURCES, "resources", false)       \
    X(LOWER_MEMORY, "lower-memory", false) \
    X(LOWER_WAVES, "lower-waves", false)   \
    X(GATHER, "gather", true)              \
    X(VECTORS, "vectors", true)            \
    X(STRUCTURIZE, "structurize", false)   \
    X(VM_FLATTEN, "vm-flatten", true)      \
    X(VM_SCALARIZE, "vm-scalarize", false) \
    X(VM_MERGE, "vm-merge", true)          \
    X(VM_FUSE, "vm-fuse", true)            \
    X(VM_SINK, "vm-sink", true)            \
    X(VM_OUTPUTS, "vm-outputs", true)      \
    X(VM_COPIES, "vm-copies", true)        \
    X(VM_CONSTANTS, "vm-constants", true)  \
    X(VM_REGISTERS, "vm-registers", true)

typedef enum pipeline_pass {
#define X(id, name, optional) PASS_##id,
    PIPELINE_PASSES(X)
#undef X
        PASS_COUNT
} pipeline_pass;

/* The bytecode compiler's passes, which come last, as a set. */
#define VM_PASSES (UINT32_MAX << PASS_VM_FLATTEN)

typedef struct pipeline_options {
    uint32_t print_after; /* a bit for each pipeline_pass */
    uint32_t skip;
    bool validate;
    gcnspv_message_fn message;
    void *message_user;
} pipeline_options;

/* Reads the context's lists of pass names. Returns false for a name that is unknown, or that
 * may not be skipped. gcnspv_pass_name lives beside this. */
bool pipeline_read_options(const gcnspv_context_info *info, pipeline_options *options);

/* What lifting learns about a shader's waves. Plain data, which a program keeps. */
typedef struct wave_report {
    gcnspv_form form;
    uint32_t crossing_origin; /* the instruction that rules out the per-lane form */
    uint32_t caveat_count;
    gcnspv_caveat caveats[5]; /* their texts are string literals */
} wave_report;

typedef struct pipeline {
    workspace *space;
    const pipeline_options *options;
    const shader_info *shader;
    ir_function *fn; /* the latest; passes may replace it */
    wave_report waves;
    bool has_spread_atomics;
    /* From lowering memory, for ir_gather_lanes. */
    bool gathers;
    uint32_t vote_memory;
} pipeline;

static inline bool pipeline_runs(const pipeline *p, pipeline_pass pass)
{
    return !(p->options->skip >> pass & 1);
}

/* Checks and prints p->fn as the options ask, and frees the scratch arena. */
void pipeline_end_pass(pipeline *p, pipeline_pass pass);

/* Decodes into `code`, and runs the passes up to PASS_LOCKSTEP. Sets `fetch`, p->waves and p->fn,
 * which is in the lasting arena and may hold dead values. Returns false for a
 * primitive shader that turns out to need PART_PRIMITIVE. Only the survey of `code` outlasts it. */
bool pipeline_lift(pipeline *p, const gcnspv_lift_info *info, guest_code *code,
                   fetch_shader *fetch);

/* For a function with the wave's control flow that emit has put together. Returns whether it is now
 * per-lane. If not, it is of use only with `may_keep_waves`. */
bool pipeline_choose_form(pipeline *p, bool may_keep_waves);

/* Makes `fn` the latest, and recycles the one before. */
void pipeline_replace(pipeline *p, ir_function *fn);

/* Rebuilds p->fn until nothing more comes of it. */
void pipeline_simplify(pipeline *p);

/* How the host must launch a module. */
typedef struct wave_layout {
    uint32_t workgroup_size[3];    /* of compute */
    uint32_t subgroup_size;        /* 0 for any */
    uint32_t lanes_per_invocation; /* each private memory must be this many times its size */
    uint64_t required_features;
    bool keeps_scalars; /* PASS_VECTORS, which is the back end's, is skipped */
} wave_layout;

/* Runs the passes after PASS_LOWER_MEMORY, changing p->fn in place, so that spirv_emit can take
 * it. `memories` are those that its READ, WRITE and MODIFY name. Fails if the host's limits or
 * features rule the workgroup out. */
void pipeline_shape(pipeline *p, const gcnspv_host *host, const spirv_memory *memories,
                    wave_layout *layout);

#endif
