/* gcnspv_capture: lifts and resolves each stage through a reader that remembers what it gave. */
#include <gcnspv/capture.h>
#include <string.h>

#include "recompiler/api/objects.h"
#include "recompiler/stored/capture_text.h"
#include "recompiler/stored/files.h"

typedef struct capture_job {
    captured_stage stages[MAX_STAGES];
    captured_pipeline captured;
    arena memory; /* the workspace's arenas don't outlast a lift */
    size_t memory_capacity;
    bool is_out_of_memory;
    gcnspv_read_fn read; /* of the running lift or resolve */
    void *read_user;
    gcnspv_write_fn write;
    void *write_user;
} capture_job;

static void read_stage(gcnspv_context *context, const gcnspv_recompile_stage *given,
                       captured_stage *stage)
{
    gcnspv_recompile_stage request;
    REQUIRE_STRUCT(context, gcnspv_recompile_stage, given, &request);
    stage->lift = read_stage_lift(context, &request);
    check_lift_info(context, &stage->lift);
    if (!captured_isa_name(stage->lift.isa) || !gcnspv_stage_name(stage->lift.stage))
        reject(context, "a stage's isa is no gcnspv_isa, or its stage no gcnspv_stage");
    if (request.layout)
        REQUIRE_STRUCT(context, gcnspv_layout, request.layout, &stage->layout);
    if (request.resolve)
        read_resolve_info(context, request.resolve, &stage->resolve);
}

static bool can_be_linked(const gcnspv_lift_info *a, const gcnspv_lift_info *b)
{
    return a->isa == b->isa && a->stage != b->stage && a->stage != GCNSPV_STAGE_COMPUTE &&
           b->stage != GCNSPV_STAGE_COMPUTE;
}

static void read_request(gcnspv_context *context, const void *given, void *out)
{
    capture_job *job = out;
    gcnspv_recompile_info info;
    REQUIRE_STRUCT(context, gcnspv_recompile_info, given, &info);
    if (!job->write || !info.stages || !info.stage_count || info.stage_count > MAX_STAGES)
        reject(context, "there must be the stages of one pipeline, and a place to write them to");
    job->captured = (captured_pipeline){.stages = job->stages,
                                        .stage_count = info.stage_count,
                                        .flags = info.flags,
                                        .host = read_host(context, info.host)};
    for (uint32_t i = 0; i < info.stage_count; i++) {
        read_stage(context, info.stages[i], &job->stages[i]);
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (!can_be_linked(&job->stages[i].lift, &job->stages[earlier].lift))
                reject(context, "the stages must be different ones of one draw, with one ISA");
    }
}

static bool make_room(capture_job *job, size_t count)
{
    captured_pipeline *captured = &job->captured;
    if (captured->memory_count + count <= job->memory_capacity)
        return true;
    size_t capacity = 2 * (captured->memory_count + count);
    uint64_t *grown = arena_try_allocate(&job->memory, capacity * sizeof(*grown));
    if (!grown)
        return false;
    if (captured->memory)
        memcpy(grown, captured->memory, captured->memory_count * sizeof(*grown));
    captured->memory = grown;
    job->memory_capacity = capacity;
    return true;
}

static bool read_and_remember(void *user, uint64_t address, void *out, size_t size)
{
    capture_job *job = user;
    if (!job->read(job->read_user, address, out, size))
        return false;
    job->is_out_of_memory |= !make_room(job, size);
    for (size_t i = 0; i < size && !job->is_out_of_memory; i++) {
        uint64_t place = guest_address(SPLIT_WORDS(address + i), POINTER_BITS);
        job->captured.memory[job->captured.memory_count++] = place << 8 | ((uint8_t *)out)[i];
    }
    return true;
}

static void listen_to(capture_job *job, gcnspv_read_fn *read, void **user)
{
    job->read = *read;
    job->read_user = *user;
    *read = *read ? read_and_remember : NULL;
    *user = job;
}

/* Any failure but a lack of memory is what the capture is for. */
static void gather_memory(gcnspv_context *context, capture_job *job, captured_stage stage)
{
    gcnspv_program *program = NULL;
    gcnspv_state *state = NULL;
    listen_to(job, &stage.lift.read, &stage.lift.read_user);
    context->quiet_calls++;
    gcnspv_status status = gcnspv_lift(context, &stage.lift, &program);
    context->quiet_calls--;
    if (program && stage.resolve.struct_size)
        status = gcnspv_state_create(program, &state);
    listen_to(job, &stage.resolve.read, &stage.resolve.read_user);
    if (state)
        gcnspv_resolve(state, &stage.resolve);
    job->is_out_of_memory |= status == GCNSPV_ERROR_OUT_OF_MEMORY;
    gcnspv_state_destroy(state);
    gcnspv_program_destroy(program);
}

static void write_text(gcnspv_context *context, const void *fault, void *out)
{
    const capture_job *job = out;
    writer w = {.space = &context->space};
    if (job->is_out_of_memory)
        fail_for_memory(context);
    write_capture(&w, &job->captured);
    if (!job->write(job->write_user, w.bytes, w.size))
        workspace_fail(w.space, GCNSPV_ERROR_FILE, GCNSPV_NO_OFFSET, "%s",
                       why_writing_failed(fault));
}

static gcnspv_status capture(gcnspv_context *context, const gcnspv_recompile_info *info,
                             gcnspv_write_fn write, void *user, const file_fault *fault)
{
    capture_job job = {.write = write, .write_user = user};
    gcnspv_status status = run_call(context, read_request, info, &job);
    if (status != GCNSPV_OK)
        return status;
    heap memory = {.allocator = context->allocator};
    job.memory.heap = &memory;
    for (uint32_t i = 0; i < job.captured.stage_count; i++)
        gather_memory(context, &job, job.stages[i]);
    status = run_call(context, write_text, fault, &job);
    arena_reset(&job.memory);
    heap_release(&memory);
    return status;
}

gcnspv_status gcnspv_capture_write(gcnspv_context *context, const gcnspv_recompile_info *info,
                                   gcnspv_write_fn write, void *user)
{
    return capture(context, info, write, user, NULL);
}

gcnspv_status gcnspv_capture(gcnspv_context *context, const gcnspv_recompile_info *info,
                             const char *path)
{
    file_fault fault = {0};
    replacement file;
    if (!context || !path)
        return fail_call(context, GCNSPV_ERROR_ARGUMENT, "the path is NULL");
    if (!begin_replacement(&file, path, &fault))
        return fail_call(context, fault.status, fault.text);
    gcnspv_status status = capture(context, info, write_replacement, &file, &fault);
    if (status != GCNSPV_OK) {
        abandon_replacement(&file);
        return status;
    }
    return commit_replacement(&file) ? GCNSPV_OK : fail_call(context, fault.status, fault.text);
}
