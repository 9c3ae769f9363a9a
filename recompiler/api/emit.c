/* gcnspv_emit, and gcnspv_recompile, which emits straight from the workspace. */
#include "recompiler/api/objects.h"
#include "recompiler/ir/waiting.h"
#include "recompiler/support/bits.h"

#define FIRST_SPIRV_VERSION 0x00010300u
#define LAST_SPIRV_VERSION 0x00010600u
enum { DEFAULT_PUSH_CONSTANT_SIZE = 128, MAX_LAYOUT_NUMBER = 1 << 30 };

static void or_default(uint32_t *field, uint32_t value)
{
    *field = *field ? *field : value;
}

static void fill_host_defaults(gcnspv_host *host, const gcnspv_host *usual)
{
    or_default(&host->spirv_version, usual->spirv_version);
    or_default(&host->subgroup_size, usual->subgroup_size);
    or_default(&host->min_subgroup_size, host->subgroup_size);
    or_default(&host->max_subgroup_size, host->subgroup_size);
    or_default(&host->max_workgroup_invocations, usual->max_workgroup_invocations);
    for (uint32_t axis = 0; axis < 3; axis++)
        or_default(&host->max_workgroup_size[axis], usual->max_workgroup_size[axis]);
    or_default(&host->max_shared_memory, usual->max_shared_memory);
    or_default(&host->storage_buffer_alignment, usual->storage_buffer_alignment);
}

static gcnspv_host read_host(gcnspv_context *context, const gcnspv_host *given)
{
    gcnspv_host usual = {.struct_size = sizeof(usual)};
    gcnspv_host_default(&usual);
    if (!given)
        return usual;
    gcnspv_host host;
    REQUIRE_STRUCT(context, gcnspv_host, given, &host);
    fill_host_defaults(&host, &usual);
    if (host.spirv_version < FIRST_SPIRV_VERSION)
        reject(context, "the host's spirv_version must be 0x00010300 or later");
    if (!is_power_of_two(host.subgroup_size) || !is_power_of_two(host.min_subgroup_size) ||
        !is_power_of_two(host.max_subgroup_size) || !is_power_of_two(host.storage_buffer_alignment))
        reject(context, "the host's subgroup sizes and buffer alignment must be powers of two");
    host.spirv_version = min_u32(host.spirv_version, LAST_SPIRV_VERSION);
    return host;
}

static gcnspv_layout read_layout(gcnspv_context *context, const gcnspv_layout *given)
{
    gcnspv_layout layout = {.push_constant_size = DEFAULT_PUSH_CONSTANT_SIZE};
    if (given)
        REQUIRE_STRUCT(context, gcnspv_layout, given, &layout);
    if ((layout.push_constant_offset | layout.push_constant_size) % 4)
        reject(context, "the layout's push constant offset and size must be multiples of 4");
    if (layout.first_binding > MAX_LAYOUT_NUMBER || layout.push_constant_offset > MAX_LAYOUT_NUMBER)
        reject(context, "the layout's first binding and push constant offset must not exceed 2^30");
    return layout;
}

static void check_stages(gcnspv_context *context, const void *stages, uint32_t count)
{
    if (!stages || !count)
        reject(context, "there must be at least one stage");
}

static void check_pipeline(gcnspv_context *context, uint32_t stage_count)
{
    if (stage_count > 1)
        reject(context, "a compute shader must be the only stage of its pipeline");
}

static void describe_guest(workspace *space, const gcnspv_program *program, spirv_target *target)
{
    const shader_info *shader = &program->shader;
    for (uint32_t i = 0; i < 2; i++) {
        bool inputs = shader->keeps_input_denormals[i];
        bool outputs = shader->keeps_output_denormals[i];
        target->floats[i] =
            (spirv_float_mode){shader->rounding[i], inputs || outputs, inputs != outputs};
    }
    ir_memory_loops loops = ir_find_memory_loops(space, program->fn);
    target->looping_access = loops.any ? ir_at(program->fn, loops.any) : NULL;
    target->waiting_access = loops.waiting ? ir_at(program->fn, loops.waiting) : NULL;
}

static void refuse_caveats(workspace *space, const gcnspv_caveat *caveats, uint32_t count)
{
    if (count)
        workspace_fail(space, GCNSPV_ERROR_INEXACT, caveats->offset, "%s", caveats->text);
}

static gcnspv_result *emit_stage(gcnspv_context *context, const gcnspv_emit_stage *request,
                                 const gcnspv_host *host, uint32_t flags)
{
    if (flags & ~(GCNSPV_EMIT_RELAXED_FLOATS | GCNSPV_EMIT_STRICT))
        reject(context, "the flags hold a bit that is no GCNSPV_EMIT_* flag");
    const gcnspv_program *program = request->program;
    const shader_info *shader = &program->shader;
    emitted_stage stage = {.program = program, .layout = read_layout(context, request->layout)};
    memory_target memory = {&program->plan, request->state ? request->state->found.keys : NULL,
                            host, &stage.layout};
    /* Lowering makes a new function, so the program's own is never written. */
    pipeline p = {.space = &context->space,
                  .options = &context->options,
                  .shader = shader,
                  .fn = (ir_function *)program->fn,
                  .waves = program->waves};
    context->subject = program;
    lower_memory(&p, &memory, &stage.memory);
    if (stage.memory.lds_buffer_size && request->state && !request->state->found.group_counts[0])
        reject(context, "this shader's LDS goes in a buffer, so resolve needs its group_counts");
    pipeline_shape(&p, host, stage.memory.memories.items, &stage.waves);

    spirv_target target = {.host = host,
                           .memories = stage.memory.memories.items,
                           .memory_count = stage.memory.memories.count,
                           .allow_contraction = flags & GCNSPV_EMIT_RELAXED_FLOATS};
    for (uint32_t i = 0; i < target.memory_count; i++)
        if (target.memories[i].kind == SPIRV_MEMORY_PRIVATE)
            stage.memory.memories.items[i].words *= max_u32(stage.waves.lanes_per_invocation, 1);
    for (uint32_t axis = 0; axis < 3; axis++)
        target.workgroup_size[axis] = stage.waves.workgroup_size[axis];
    describe_guest(&context->space, program, &target);
    spirv_emit(&context->space, p.fn, &target, &stage.spirv);
    if (flags & GCNSPV_EMIT_STRICT) {
        refuse_caveats(&context->space, p.waves.caveats, p.waves.caveat_count);
        refuse_caveats(&context->space, stage.memory.caveats.items, stage.memory.caveats.count);
        refuse_caveats(&context->space, stage.spirv.caveats, stage.spirv.caveat_count);
    }
    return keep_result(context, &stage, &p.waves);
}

static void emit(gcnspv_context *context, const void *given, void *out)
{
    gcnspv_emit_info info;
    gcnspv_emit_stage stage;
    REQUIRE_STRUCT(context, gcnspv_emit_info, given, &info);
    check_stages(context, info.stages, info.stage_count);
    REQUIRE_STRUCT(context, gcnspv_emit_stage, info.stages[0], &stage);
    if (!stage.program)
        reject(context, "a stage's program is NULL");
    if (stage.state && (stage.state->program != stage.program || !stage.state->is_resolved))
        reject(context, "a stage's state must be resolved, and belong to the stage's program");
    check_pipeline(context, info.stage_count);
    gcnspv_host host = read_host(context, info.host);
    *(gcnspv_result **)out = emit_stage(context, &stage, &host, info.flags);
}

gcnspv_status gcnspv_emit(gcnspv_context *context, const gcnspv_emit_info *info,
                          gcnspv_result **result)
{
    if (result)
        *result = NULL;
    return run_call(context, emit, info, result);
}

/* The state outlives the call, so it gets a copy of the program that holds only the plan. */
static const gcnspv_state *resolve_for_result(gcnspv_context *context,
                                              const gcnspv_program *program,
                                              const gcnspv_resolve_info *info,
                                              const gcnspv_host *host)
{
    context->unowned_program = keep_program(context, program, false);
    if (gcnspv_state_create(context->unowned_program, &context->unowned_state) != GCNSPV_OK)
        workspace_fail(&context->space, GCNSPV_ERROR_OUT_OF_MEMORY, GCNSPV_NO_OFFSET,
                       "out of memory");
    const char *fault =
        resolve_state(context->unowned_state, info, max_u32(host->storage_buffer_alignment, 4));
    if (fault)
        reject(context, fault);
    return context->unowned_state;
}

static void recompile(gcnspv_context *context, const void *given, void *out)
{
    gcnspv_recompile_info info;
    gcnspv_recompile_stage stage;
    REQUIRE_STRUCT(context, gcnspv_recompile_info, given, &info);
    check_stages(context, info.stages, info.stage_count);
    REQUIRE_STRUCT(context, gcnspv_recompile_stage, info.stages[0], &stage);
    gcnspv_host host = read_host(context, info.host);
    gcnspv_emit_stage request = {.program = lift_in_workspace(context, stage.lift),
                                 .layout = stage.layout};
    check_pipeline(context, info.stage_count);
    if (stage.resolve)
        request.state = resolve_for_result(context, request.program, stage.resolve, &host);
    *(gcnspv_result **)out = emit_stage(context, &request, &host, info.flags);
}

gcnspv_status gcnspv_recompile(gcnspv_context *context, const gcnspv_recompile_info *info,
                               gcnspv_result **result)
{
    if (result)
        *result = NULL;
    return run_call(context, recompile, info, result);
}
