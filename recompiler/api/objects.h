/* The public handles, and what the files of the API share. */
#ifndef GCNSPV_API_OBJECTS_H
#define GCNSPV_API_OBJECTS_H

#include <gcnspv/vm.h>
#include <string.h>

#include "portable/struct_size.h"
#include "recompiler/geometry/work.h"
#include "recompiler/lowering/lower.h"
#include "recompiler/resources/resolve.h"
#include "recompiler/support/bits.h"

enum { ERROR_TEXT_SIZE = 896, MAX_STAGES = 6 };

struct gcnspv_context {
    workspace space;
    allocator allocator;
    pipeline_options options;

    /* Of the running call: the code that an error's offset lies in, and what a failure frees. */
    const gcnspv_program *subject;
    gcnspv_program *unowned_programs[MAX_STAGES];
    gcnspv_state *unowned_states[MAX_STAGES];
    uint32_t quiet_calls; /* while not 0, a failure is not the caller's, and gives no message */
    char error[ERROR_TEXT_SIZE];
};

/* What a pointer to a gcnspv_bytecode leads to. */
typedef struct shown_bytecode {
    gcnspv_bytecode sizes;
    const vm_code *code;
} shown_bytecode;

static inline shown_bytecode show_bytecode(const vm_code *code)
{
    return (shown_bytecode){{code->instruction_count, code->slots[false][VM_CONSTANT],
                             code->slots[false][VM_REGISTER], code->slots[true][VM_REGISTER]},
                            code};
}

/* One block of memory, with its arrays after it. */
struct gcnspv_program {
    allocator allocator;
    shader_info shader;
    wave_report waves;
    resource_plan plan;
    shown_bytecode shown_plan;
    fetch_shader fetch;
    const draw_program *draw; /* NULL in compute */
    const ir_function *fn;    /* NULL in the program of a result, which is never emitted again */
    const value_usage *usage; /* of fn, and only in the workspace that lifted it */
    const void *code;
    size_t code_size;

    /* Only a program that has its code has these. `given` has no reader and no user data. */
    gcnspv_lift_info given;
    uint32_t skipped_passes;
    const struct cached_program *cached; /* NULL unless a cache owns it */
};

struct gcnspv_state {
    allocator allocator;
    const gcnspv_program *program;
    bool is_resolved;
    uint32_t key_words;
    uint32_t default_alignment;
    gcnspv_resolve_info accepted; /* the latest whose settings were checked, as it was given */
    size_t user_data_bytes;
    resolution found;
    gcnspv_resource table_entry; /* the latest that was asked for */
};

/* source.c. The program has its code, and the result is in the scratch arena. */
const spirv_source *describe_source(workspace *space, const gcnspv_program *program);

/* ---- Blocks (blocks.c) ---- */

/* Lays arrays out in one block. With no memory it only measures. */
typedef struct block_writer {
    char *memory;
    size_t size;
} block_writer;

/* Copies `items` unless that is NULL. */
static inline void *block_add(block_writer *block, const void *items, size_t count, size_t size)
{
    enum { ALIGNMENT = 8 };
    size_t start = block->size;
    block->size += (count * size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!block->memory)
        return NULL;
    return items && count ? memcpy(block->memory + start, items, count * size)
                          : block->memory + start;
}

#define BLOCK_COPY(block, items, count) block_add(block, items, count, sizeof(*(items)))

/* Gives caveats their own copies of their texts. `kept` is NULL while measuring. */
void block_add_texts(block_writer *block, gcnspv_caveat *kept, const gcnspv_caveat *caveats,
                     uint32_t count);

/* Gives a measured block its memory, and starts it again. Fails through the workspace. */
void block_allocate(gcnspv_context *context, block_writer *block);

/* ---- Calls (context.c) ---- */

typedef void (*call_fn)(gcnspv_context *context, const void *info, void *out);

/* Runs `call`, and turns a failure of the workspace into a status and a message. */
gcnspv_status run_call(gcnspv_context *context, call_fn call, const void *info, void *out);

/* Likewise, for a call that has another to fall back on: its failure gives no message. */
gcnspv_status try_call(gcnspv_context *context, call_fn call, const void *info, void *out);

/* Ends a public function that fails outside run_call. `reason` may not be the context's own. */
gcnspv_status fail_call(gcnspv_context *context, gcnspv_status status, const char *reason);

_Noreturn void reject(gcnspv_context *context, const char *reason);
_Noreturn void fail_for_memory(gcnspv_context *context);

/* read_struct, or else a failure that names the type. */
void require_struct(gcnspv_context *context, const void *given, void *ours, size_t size,
                    const char *type);
#define REQUIRE_STRUCT(context, type, given, ours) \
    require_struct(context, given, ours, sizeof(type), #type)

/* ---- Programs (program.c) ---- */

/* The program and all that it points to are in the lasting arena, but for the caller's code. `info`
 * has all of this version's fields. A plan that will run once isn't worth improving. */
gcnspv_program *lift_in_workspace(gcnspv_context *context, const gcnspv_lift_info *info,
                                  bool resolves_once);
gcnspv_program *keep_program(gcnspv_context *context, const gcnspv_program *program,
                             bool with_code);

void check_lift_info(gcnspv_context *context, const gcnspv_lift_info *info);
void remember_lift_info(gcnspv_program *program, const gcnspv_lift_info *info,
                        uint32_t skipped_passes);
gcnspv_program *lift_and_keep(gcnspv_context *context, const gcnspv_lift_info *info);

/* ---- States (state.c and resolve.c) ---- */

/* REQUIRE_STRUCT, and then a failure if an array that it counts is NULL. */
void read_resolve_info(gcnspv_context *context, const gcnspv_resolve_info *given,
                       gcnspv_resolve_info *info);

/* Fails unless a stage's state is NULL, or a resolved one of that program. */
void check_stage_state(gcnspv_context *context, const gcnspv_program *program,
                       const gcnspv_state *state);

/* Whether guest memory has the words of a fetch shader that was lifted. */
static inline bool holds_fetch_shader(gcnspv_read_fn read, void *user, uint64_t address,
                                      const fetch_shader *fetch)
{
    char piece[256];
    for (uint32_t done = 0; done < fetch->size; done += sizeof(piece)) {
        uint32_t size = min_u32(fetch->size - done, sizeof(piece));
        if (!read(user, address + done, piece, size) ||
            memcmp(piece, fetch->words + done / 4, size) != 0)
            return false;
    }
    return true;
}

/* Why gcnspv_resolve failed with that status. */
const char *explain_resolve(const gcnspv_state *state, const gcnspv_resolve_info *given,
                            gcnspv_status status);

/* ---- What emit is given (emit_settings.c). NULL gives the default. ---- */

gcnspv_host read_host(gcnspv_context *context, const gcnspv_host *given);
gcnspv_layout read_layout(gcnspv_context *context, const gcnspv_layout *given, gcnspv_stage stage);
void check_emit_flags(gcnspv_context *context, uint32_t flags);

/* emit.c. A fetch shader is found as resolve would find it, unless lift has its own way. */
gcnspv_lift_info read_stage_lift(gcnspv_context *context, const gcnspv_recompile_stage *stage);

/* ---- Pipelines (emit_stages.c) ---- */

typedef struct emitted_stage {
    const gcnspv_program *program;
    const gcnspv_state *state;
    gcnspv_layout layout;
    uint32_t index; /* among those that the caller gave */
    gcnspv_stage guest_stage;
    /* A route's modules have programs of their own making, and these. */
    bool is_auxiliary;
    const spirv_links *links;
    memory_interface memory;
    wave_layout waves;
    spirv_module spirv;
} emitted_stage;

typedef struct route_record {
    gcnspv_route shown;
    work_plan work;
} route_record;

typedef struct emitted_pipeline {
    emitted_stage stages[MAX_STAGES]; /* in the hardware's order */
    uint32_t stage_count;
    emitted_stage *modules; /* the stages themselves, unless there is a route */
    uint32_t module_count;
    uint32_t bridge_place; /* how many modules come before it */
    bridge bridge;
    const route_record *route; /* or NULL */
} emitted_pipeline;

/* Fills in the rest from each stage's first seven fields. */
void emit_stages(gcnspv_context *context, const gcnspv_host *host, uint32_t flags,
                 emitted_pipeline *out);

static inline uint32_t vulkan_stage_of(const emitted_stage *stage)
{
    const shader_info *shader = &stage->program->shader;
    if (stage->links)
        return stage->links->vulkan_stage;
    return shader_is_vertex(shader)              ? SPIRV_STAGE_VERTEX
           : shader->stage == GCNSPV_STAGE_PIXEL ? SPIRV_STAGE_FRAGMENT
                                                 : SPIRV_STAGE_COMPUTE;
}

/* ---- Results (result.c) ---- */

/* The getters find this from the public part. */
typedef struct module_record {
    gcnspv_module shown;
    const gcnspv_binding *bindings;
    const gcnspv_caveat *caveats;
    const gcnspv_varying *inputs;
    const gcnspv_varying *outputs;
    const gcnspv_datum *data;
    const gcnspv_datum *constants;
} module_record;

struct gcnspv_result {
    allocator allocator;
    gcnspv_program *programs[MAX_STAGES]; /* these two are gcnspv_recompile's */
    gcnspv_state *states[MAX_STAGES];
    module_record *modules;
    uint32_t module_count;
    const route_record *route; /* or NULL */
};

/* Takes over the context's unowned programs and states. */
gcnspv_result *keep_result(gcnspv_context *context, const emitted_pipeline *emitted);

/* With all that it points to. It has no programs and no states. */
gcnspv_result *copy_result(gcnspv_context *context, const gcnspv_result *from);

#endif
