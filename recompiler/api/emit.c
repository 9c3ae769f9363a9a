/* gcnspv_emit, and gcnspv_recompile, which emits straight from the workspace. */
#include "recompiler/api/objects.h"
#include "recompiler/support/bits.h"

static void check_request(gcnspv_context *context, const void *stages, uint32_t count,
                          uint32_t flags)
{
    if (!stages || !count)
        reject(context, "there must be at least one stage");
    check_emit_flags(context, flags);
}

static uint32_t place_in_pipeline(gcnspv_stage stage)
{
    static const uint8_t places[] = {
        [GCNSPV_STAGE_LOCAL] = 1,    [GCNSPV_STAGE_HULL] = 2,   [GCNSPV_STAGE_EXPORT] = 3,
        [GCNSPV_STAGE_GEOMETRY] = 4, [GCNSPV_STAGE_VERTEX] = 5, [GCNSPV_STAGE_PRIMITIVE] = 5,
        [GCNSPV_STAGE_PIXEL] = 6};
    return places[stage];
}

/* Keeps the stages in the hardware's order. */
static emitted_stage *add_stage(gcnspv_context *context, emitted_pipeline *pipeline,
                                const gcnspv_program *program, const gcnspv_layout *layout)
{
    uint32_t index = pipeline->stage_count;
    uint32_t place = place_in_pipeline(program->shader.stage);
    for (uint32_t i = 0; i < index; i++) {
        uint32_t other = place_in_pipeline(pipeline->stages[i].guest_stage);
        if (!place || !other)
            reject(context, "a compute shader must be the only stage of its pipeline");
        if (place == other)
            reject(context, "a draw has at most one vertex or primitive shader and one pixel "
                            "shader, and no other stage twice");
    }
    emitted_stage *stage = &pipeline->stages[pipeline->stage_count++];
    for (; stage != pipeline->stages && place_in_pipeline(stage[-1].guest_stage) > place; stage--)
        *stage = stage[-1];
    stage->guest_stage = program->shader.stage;
    stage->is_auxiliary = false;
    stage->links = NULL;
    stage->program = program;
    stage->state = NULL;
    stage->layout = read_layout(context, layout, program->shader.stage);
    stage->index = index;
    return stage;
}

static void emit(gcnspv_context *context, const void *given, void *out)
{
    gcnspv_emit_info info;
    emitted_pipeline pipeline;
    pipeline.stage_count = 0;
    REQUIRE_STRUCT(context, gcnspv_emit_info, given, &info);
    check_request(context, info.stages, info.stage_count, info.flags);
    for (uint32_t i = 0; i < info.stage_count; i++) {
        gcnspv_emit_stage stage;
        REQUIRE_STRUCT(context, gcnspv_emit_stage, info.stages[i], &stage);
        if (!stage.program)
            reject(context, "a stage's program is NULL");
        check_stage_state(context, stage.program, stage.state);
        add_stage(context, &pipeline, stage.program, stage.layout)->state = stage.state;
    }
    gcnspv_host host = read_host(context, info.host);
    emit_stages(context, &host, info.flags, &pipeline);
    *(gcnspv_result **)out = keep_result(context, &pipeline);
}

gcnspv_status gcnspv_emit(gcnspv_context *context, const gcnspv_emit_info *info,
                          gcnspv_result **result)
{
    if (result)
        *result = NULL;
    return run_call(context, emit, info, result);
}

static bool has_taken_registers(const gcnspv_lift_info *lift, const gcnspv_resolve_info *resolve)
{
    return resolve->registers == lift->registers &&
           resolve->register_count == lift->register_count &&
           !(lift->flags & GCNSPV_LIFT_IGNORE_DRAW_STATE);
}

/* The state outlives the call, so it gets a copy of the program that holds only the plan. */
static void resolve_for_result(gcnspv_context *context, emitted_stage *stage,
                               const gcnspv_lift_info *lift, const gcnspv_resolve_info *info,
                               const gcnspv_host *host)
{
    gcnspv_resolve_info without_registers;
    if (lift->stage != GCNSPV_STAGE_COMPUTE &&
        read_struct(info, &without_registers, sizeof(without_registers)) &&
        has_taken_registers(lift, &without_registers)) {
        without_registers.struct_size = sizeof(without_registers);
        without_registers.register_count = 0;
        info = &without_registers;
    }
    gcnspv_state **state = &context->unowned_states[stage->index];
    context->unowned_programs[stage->index] = keep_program(context, stage->program, false);
    const char *fault = "out of memory";
    gcnspv_status status = gcnspv_state_create(context->unowned_programs[stage->index], state);
    if (status == GCNSPV_OK) {
        (*state)->default_alignment = max_u32(host->storage_buffer_alignment, 4);
        (*state)->found.is_last_draw = true;
        status = gcnspv_resolve(*state, info);
        fault = status == GCNSPV_OK ? NULL : explain_resolve(*state, info, status);
    }
    if (status != GCNSPV_OK)
        workspace_fail(&context->space, status, GCNSPV_NO_OFFSET, "%s", fault);
    stage->state = *state;
}

gcnspv_lift_info read_stage_lift(gcnspv_context *context, const gcnspv_recompile_stage *stage)
{
    gcnspv_lift_info lift;
    REQUIRE_STRUCT(context, gcnspv_lift_info, stage->lift, &lift);
    if (stage->resolve && !lift.read && !lift.vertex_input_count) {
        gcnspv_resolve_info resolve;
        REQUIRE_STRUCT(context, gcnspv_resolve_info, stage->resolve, &resolve);
        lift.read = resolve.read;
        lift.read_user = resolve.read_user;
        lift.user_data = resolve.user_data;
        lift.user_data_count = resolve.user_data ? resolve.user_data_count : 0;
    }
    return lift;
}

static void recompile(gcnspv_context *context, const void *given, void *out)
{
    gcnspv_recompile_info info;
    emitted_pipeline pipeline;
    pipeline.stage_count = 0;
    REQUIRE_STRUCT(context, gcnspv_recompile_info, given, &info);
    check_request(context, info.stages, info.stage_count, info.flags);
    gcnspv_host host = read_host(context, info.host);
    for (uint32_t i = 0; i < info.stage_count; i++) {
        gcnspv_recompile_stage request;
        REQUIRE_STRUCT(context, gcnspv_recompile_stage, info.stages[i], &request);
        gcnspv_lift_info lift = read_stage_lift(context, &request);
        emitted_stage *stage =
            add_stage(context, &pipeline, lift_in_workspace(context, &lift, true), request.layout);
        if (request.resolve)
            resolve_for_result(context, stage, &lift, request.resolve, &host);
    }
    emit_stages(context, &host, info.flags, &pipeline);
    *(gcnspv_result **)out = keep_result(context, &pipeline);
}

gcnspv_status gcnspv_recompile(gcnspv_context *context, const gcnspv_recompile_info *info,
                               gcnspv_result **result)
{
    if (result)
        *result = NULL;
    return run_call(context, recompile, info, result);
}
