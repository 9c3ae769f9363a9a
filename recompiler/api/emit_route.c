/* Emits a draw with geometry or tessellation. */
#include <string.h>

#include "recompiler/api/emit_job.h"
#include "recompiler/geometry/route.h"

/* What the last stage writes, counting a whole location for each varying. */
static uint32_t count_output_words(const draw_link *link, const gcnspv_program *last,
                                   const vertex_key *key)
{
    enum { POSITION = 4, DISTANCES_AND_PLANES = 8 };
    uint32_t words = POSITION + (key->outputs & OUTPUT_MISC_VECTOR ? 4 : 0);
    if (key->outputs & UINT16_MAX || key->clipping & ((1 << CLIP_PLANES) - 1))
        words += DISTANCES_AND_PLANES;
    for (uint32_t n = 0; !link->pixels && n < PIXEL_INPUTS; n++)
        words += last->draw->exports.words[GCN_EXPORT_PARAM0 + n] ? 4 : 0;
    return words + (link->pixels ? 4 * link->pixels->inputs.count : 0);
}

/* The program that the rest of emit sees. */
static const gcnspv_program *disguise(workspace *space, const route_module *module, bool exports,
                                      const draw_program *last)
{
    static const draw_program exports_nothing;
    gcnspv_program *program = NEW_LASTING(space, gcnspv_program, 1);
    *program = *module->stage->program;
    program->shader = module->shader;
    program->waves = module->waves;
    program->fn = module->fn;
    program->usage = NULL;
    program->draw = module->shader.stage == GCNSPV_STAGE_COMPUTE ? NULL
                    : exports                                    ? last
                                                                 : &exports_nothing;
    if (module->is_auxiliary)
        program->plan = (resource_plan){.resource_count = 0};
    return program;
}

/* Stages of one Vulkan pipeline that were given the same place take it in turn. */
static void follow_layout(const emitted_stage *earlier, const gcnspv_layout *its_own,
                          const gcnspv_layout *given, gcnspv_layout *layout)
{
    if (its_own->set == given->set && its_own->first_binding == given->first_binding)
        layout->first_binding += earlier->memory.bindings.count;
    if (its_own->push_constant_offset == given->push_constant_offset) {
        uint32_t taken = 4 * earlier->memory.pushed_words;
        layout->push_constant_offset += taken;
        layout->push_constant_size -=
            taken < layout->push_constant_size ? taken : layout->push_constant_size;
    }
}

static void emit_modules(const emit_job *job, const route *r, const draw_key *key, draw_link *link,
                         emitted_pipeline *out)
{
    static const draw_key passing_key = {
        .vertex = {.primitive = PRIMITIVE_TRIANGLES, .transform = TRANSFORM_ALL}};
    draw_link passing_link = {.has_vertex_shader = true};
    for (uint32_t i = 0; i < r->module_count; i++) {
        const route_module *module = &r->modules[i];
        const emitted_stage *given = &out->stages[module->stage - r->first];
        emitted_stage *stage = &out->modules[i];
        bool is_pass = module->shader.stage == GCNSPV_STAGE_COMPUTE;
        bool exports = i + 1 == r->module_count;
        *stage = (emitted_stage){disguise(job->space, module, exports, r->last->program->draw),
                                 given->state,
                                 given->layout,
                                 given->index,
                                 given->guest_stage,
                                 .is_auxiliary = module->is_auxiliary};
        if (module->links.vulkan_stage)
            stage->links = memcpy(NEW_LASTING(job->space, spirv_links, 1), &module->links,
                                  sizeof(module->links));
        for (uint32_t k = 0; stage->links && k < i; k++)
            follow_layout(&out->modules[k], &out->stages[r->modules[k].stage - r->first].layout,
                          &given->layout, &stage->layout);
        emit_stage(job, stage,
                   is_pass   ? NULL
                   : exports ? key
                             : &passing_key,
                   is_pass   ? NULL
                   : exports ? link
                             : &passing_link);
        keep_words(job->space, stage);
    }
}

static const char *find_obstacle(const emit_job *job, const draw_link *link)
{
    if (job->flags & GCNSPV_EMIT_GENERAL_ROUTE)
        return "it was asked for";
    return link->needs_bridge ? "the host needs a generated stage before the pixel shader" : NULL;
}

void emit_route(const emit_job *job, emitted_pipeline *out)
{
    emitted_stage *pixels = &out->stages[out->stage_count - 1];
    pixels = pixels->guest_stage == GCNSPV_STAGE_PIXEL ? pixels : NULL;
    uint32_t count = out->stage_count - (pixels != NULL);
    route_stage stages[MAX_STAGES];
    for (uint32_t i = 0; i < count; i++) {
        const gcnspv_program *program = out->stages[i].program;
        stages[i] = (route_stage){program,        &program->shader,        program->fn,
                                  &program->plan, &program->draw->exports, &program->waves};
    }
    const emitted_stage *last = &out->stages[count - 1];
    draw_key key = *key_of_stage(job, last);
    route *r = NEW_LASTING(job->space, route, 1);
    *r = (route){job->space, &job->context->options, job->host, .subject = &job->context->subject};
    open_route(r, stages, count, &key.shape, !last->state, !pixels);

    draw_link link;
    key.vertex.primitive = r->shape.output_type;
    link_begin(job->space, job->host, &key.vertex, &link);
    if (pixels) {
        emit_stage(job, pixels, key_of_stage(job, pixels), &link);
        keep_words(job->space, pixels);
    }
    r->output_words = count_output_words(&link, last->program, &key.vertex);
    choose_route(r, find_obstacle(job, &link));

    out->modules = NEW_LASTING(job->space, emitted_stage, r->module_count + 1);
    out->module_count = out->bridge_place = r->module_count;
    emit_modules(job, r, &key, &link, out);
    link_emit_bridge(job->space, job->host, &link, &out->modules[r->module_count - 1].memory.stage,
                     &out->bridge);
    if (pixels)
        out->modules[out->module_count++] = *pixels;
    if (r->shown.kind == GCNSPV_ROUTE_NATIVE) {
        out->bridge.topology = r->shape.input_topology;
        out->bridge.patch_control_points = r->hull ? r->shape.input_corners : 0;
    }
    route_record *record = NEW_LASTING(job->space, route_record, 1);
    *record = (route_record){r->shown, r->work};
    out->route = record;
}
