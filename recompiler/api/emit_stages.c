/* Takes each stage of a pipeline from its program to its module. */
#include <string.h>

#include "recompiler/api/emit_job.h"
#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/passes/split_wide.h"
#include "recompiler/ir/waiting.h"
#include "recompiler/support/bits.h"

static void add_stage_caveat(const emit_job *job, emitted_stage *stage, gcnspv_caveat_kind kind,
                             const char *text)
{
    LIST_ADD_LASTING(job->space, stage->memory.caveats) =
        (gcnspv_caveat){kind, GCNSPV_NO_OFFSET, text};
}

static void list_assumptions(const emit_job *job, emitted_stage *stage)
{
    for (uint32_t left = stage->program->shader.assumed; left; left &= left - 1)
        add_stage_caveat(job, stage, GCNSPV_CAVEAT_ASSUMED,
                         shader_assumptions[trailing_zeros(left)]);
    if (stage->program->draw && !stage->state)
        add_stage_caveat(
            job, stage, GCNSPV_CAVEAT_ASSUMED,
            "no resolved draw state: assumed what lift was given, and otherwise triangles, "
            "no upscaling, and the inputs and exports that the code uses");
}

static void fit_wide_types(pipeline *p, const gcnspv_host *host)
{
    ir_splitting what = {
        !(host->features & GCNSPV_FEATURE_INT64), !(host->features & GCNSPV_FEATURE_FLOAT64),
        !p->shader->keeps_input_denormals[1], !p->shader->keeps_output_denormals[1]};
    pipeline_replace(p, ir_recover_long_division(p->space, p->fn, !what.splits_integers));
    if (what.splits_integers || what.splits_doubles)
        p->fn = ir_split_wide(p->space, p->fn, &what);
}

/* A position must come out the same in every pipeline that has its shader. */
static bool may_contract(const emit_job *job, const emitted_stage *stage)
{
    return job->flags & GCNSPV_EMIT_RELAXED_FLOATS &&
           (stage->guest_stage == GCNSPV_STAGE_COMPUTE || stage->guest_stage == GCNSPV_STAGE_PIXEL);
}

static void contract_floats(pipeline *p, emitted_stage *stage)
{
    uint32_t origin = ir_contract_floats(p->fn);
    if (origin == GCNSPV_NO_OFFSET)
        return;
    pipeline_simplify(p);
    LIST_ADD_LASTING(p->space, stage->memory.caveats) =
        (gcnspv_caveat){GCNSPV_CAVEAT_FLOAT, origin,
                        "relaxed floats: colours reach their targets without being truncated to "
                        "halves first, and angles keep their whole turns"};
}

static void describe_guest(workspace *space, const gcnspv_program *program, spirv_target *target)
{
    const shader_info *shader = &program->shader;
    for (uint32_t i = 0; i < 2; i++) {
        bool inputs = shader->keeps_input_denormals[i];
        bool outputs = shader->keeps_output_denormals[i];
        target->floats[i] = (spirv_float_mode){inputs || outputs, inputs != outputs};
    }
    ir_memory_loops loops = ir_find_memory_loops(space, program->fn);
    target->looping_access = loops.any ? ir_at(program->fn, loops.any) : NULL;
    target->waiting_access = loops.waiting ? ir_at(program->fn, loops.waiting) : NULL;
}

static void write_module(const emit_job *job, const ir_function *fn, emitted_stage *stage)
{
    const gcnspv_program *program = stage->program;
    spirv_target target = {.host = job->host,
                           .vulkan_stage = vulkan_stage_of(stage),
                           .links = stage->links,
                           .stage = program->draw ? &stage->memory.stage : NULL,
                           .memories = stage->memory.memories.items,
                           .memory_count = stage->memory.memories.count};
    target.allow_contraction = may_contract(job, stage);
    target.keeps_scalars = stage->waves.keeps_scalars;
    if (job->flags & GCNSPV_EMIT_DEBUG_INFO)
        target.source = describe_source(job->space, program);
    for (uint32_t i = 0; i < target.memory_count; i++)
        if (target.memories[i].kind == SPIRV_MEMORY_PRIVATE)
            stage->memory.memories.items[i].words *= max_u32(stage->waves.lanes_per_invocation, 1);
    memcpy(target.workgroup_size, stage->waves.workgroup_size, sizeof(target.workgroup_size));
    describe_guest(job->space, program, &target);
    spirv_emit(job->space, fn, &target, &stage->spirv);
}

static void refuse_caveats(workspace *space, const gcnspv_caveat *caveats, uint32_t count)
{
    if (count)
        workspace_fail(space, GCNSPV_ERROR_INEXACT, caveats->offset, "%s", caveats->text);
}

void emit_stage(const emit_job *job, emitted_stage *stage, const draw_key *key, draw_link *link)
{
    const gcnspv_program *program = stage->program;
    const gcnspv_state *state = stage->state;
    draw_target draw = {program->draw, key, link};
    memory_target memory = {.plan = &program->plan,
                            .keys = state ? state->found.keys : NULL,
                            .host = job->host,
                            .layout = &stage->layout,
                            .draw = link ? &draw : NULL,
                            .dispatch =
                                state && !state->program->draw ? *state->found.dispatch_key : 0};
    /* Lowering makes a new function, so the program's own is never written. */
    pipeline p = {.space = job->space,
                  .options = &job->context->options,
                  .shader = &program->shader,
                  .fn = (ir_function *)program->fn,
                  .waves = program->waves};
    job->context->subject = program;
    if (job->host->features & GCNSPV_FEATURE_DEMOTE && ir_may_have(p.fn, IR_OP_DISCARD)) {
        bool helpers_can_load = !(job->host->workarounds & GCNSPV_WORKAROUND_HELPER_LOADS);
        memory.discards_early = ir_may_discard_early(p.fn, helpers_can_load);
        p.fn = ir_discard_early(p.space, p.fn, helpers_can_load);
    }
    memory.usage = p.fn == program->fn ? program->usage : NULL;
    lower_memory(&p, &memory, &stage->memory);
    if (may_contract(job, stage))
        contract_floats(&p, stage);
    fit_wide_types(&p, job->host);
    list_assumptions(job, stage);
    if (stage->memory.lds_buffer_size && state && !state->found.group_counts[0])
        reject(job->context,
               "this shader's LDS goes in a buffer, so resolve needs its group_counts");
    if (link && program->shader.stage == GCNSPV_STAGE_PIXEL &&
        !link_place_inputs(job->space, link, &stage->memory.stage))
        add_stage_caveat(job, stage, GCNSPV_CAVEAT_ASSUMED,
                         "a parameter is read in several ways, and the vertex shader is assumed to "
                         "give it at each of their locations");
    pipeline_shape(&p, job->host, stage->memory.memories.items, &stage->waves);
    write_module(job, p.fn, stage);
    if (job->flags & GCNSPV_EMIT_STRICT) {
        refuse_caveats(job->space, p.waves.caveats, p.waves.caveat_count);
        refuse_caveats(job->space, stage->memory.caveats.items, stage->memory.caveats.count);
        refuse_caveats(job->space, stage->spirv.caveats, stage->spirv.caveat_count);
    }
}

void keep_words(workspace *space, emitted_stage *stage)
{
    uint32_t count = stage->spirv.word_count;
    if (arena_hand_over_around(&space->scratch, stage->spirv.words, &space->lasting))
        return;
    stage->spirv.words =
        memcpy(NEW_LASTING(space, uint32_t, count), stage->spirv.words, count * sizeof(uint32_t));
}

const draw_key *key_of_stage(const emit_job *job, const emitted_stage *stage)
{
    if (stage->state)
        return stage->state->found.draw_key;
    const gcnspv_program *program = stage->program;
    draw_key *key = NEW_LASTING(job->space, draw_key, 1);
    make_draw_key(&program->shader, program->draw, &program->draw->registers, false, key);
    return key;
}

static void emit_draw(const emit_job *job, emitted_pipeline *out)
{
    emitted_stage *vertices = &out->stages[0];
    emitted_stage *pixels = &out->stages[out->stage_count - 1];
    const draw_key *vertex_key =
        shader_is_vertex(&vertices->program->shader) ? key_of_stage(job, vertices) : NULL;
    draw_link link;
    link_begin(job->space, job->host, vertex_key ? &vertex_key->vertex : NULL, &link);
    out->bridge.topology = link.topology;
    if (pixels->program->shader.stage == GCNSPV_STAGE_PIXEL)
        emit_stage(job, pixels, key_of_stage(job, pixels), &link);
    if (!vertex_key)
        return;
    if (link.pixels)
        keep_words(job->space, pixels);
    emit_stage(job, vertices, vertex_key, &link);
    link_emit_bridge(job->space, job->host, &link, &vertices->memory.stage, &out->bridge);
}

void emit_stages(gcnspv_context *context, const gcnspv_host *host, uint32_t flags,
                 emitted_pipeline *out)
{
    emit_job job = {context, &context->space, host, flags};
    out->bridge = (bridge){.stage_count = 0};
    out->modules = out->stages;
    out->module_count = out->stage_count;
    out->bridge_place = 1;
    out->route = NULL;
    if (out->stages[0].program->shader.parts)
        emit_route(&job, out);
    else if (out->stages[0].program->draw)
        emit_draw(&job, out);
    else
        emit_stage(&job, &out->stages[0], NULL, NULL);
}
