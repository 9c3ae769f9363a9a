/* Results, and their modules' reflection. */
#include <gcnspv/specializer.h>
#include <string.h>

#include "recompiler/api/objects.h"

static gcnspv_module describe_module(const emitted_stage *stage)
{
    const wave_report *waves = &stage->program->waves;
    const memory_interface *memory = &stage->memory;
    const uint32_t *group = stage->waves.workgroup_size;
    return (gcnspv_module){
        .stage = stage->guest_stage,
        .stage_index = stage->index,
        .vulkan_stage = vulkan_stage_of(stage),
        .form = waves->form,
        .form_offset =
            waves->form == GCNSPV_FORM_PER_LANE ? GCNSPV_NO_OFFSET : waves->crossing_origin,
        .words = stage->spirv.words,
        .word_count = stage->spirv.word_count,
        .required_features = stage->spirv.required_features | stage->waves.required_features |
                             memory->required_features,
        .required_subgroup_size = stage->waves.subgroup_size,
        .workgroup_size = {group[0], group[1], group[2]},
        .shared_memory_size = memory->shared_size,
        .binding_count = memory->bindings.count,
        .constant_count = memory->constants.count,
        .caveat_count = waves->caveat_count + memory->caveats.count + stage->spirv.caveat_count,
        .data_size = 4 * memory->data.count,
        .push_constant_offset = stage->layout.push_constant_offset,
        .push_constant_size = 4 * memory->pushed_words,
        .paged_access = memory->paged_access,
        .lds_buffer_size = memory->lds_buffer_size,
        .flags = memory->stage.flags | (stage->spirv.discards ? GCNSPV_MODULE_DISCARDS : 0) |
                 (stage->is_auxiliary ? GCNSPV_MODULE_AUXILIARY : 0),
        .input_count = memory->stage.inputs.count,
        .output_count = memory->stage.outputs.count,
        .targets_written = memory->stage.targets_written,
        .clip_distance_count = memory->stage.clip_distance_count,
        .cull_distance_count = memory->stage.cull_distance_count,
    };
}

static gcnspv_caveat *copy_caveats(gcnspv_caveat *to, const gcnspv_caveat *from, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        *to++ = from[i];
    return to;
}

/* These two give records that still point into the workspace. */
static module_record record_stage(workspace *space, const emitted_stage *stage)
{
    const memory_interface *memory = &stage->memory;
    const wave_report *waves = &stage->program->waves;
    gcnspv_module shown = describe_module(stage);
    gcnspv_caveat *caveats = NEW_SCRATCH(space, gcnspv_caveat, shown.caveat_count);
    gcnspv_caveat *next = copy_caveats(caveats, waves->caveats, waves->caveat_count);
    next = copy_caveats(next, memory->caveats.items, memory->caveats.count);
    copy_caveats(next, stage->spirv.caveats, stage->spirv.caveat_count);
    return (module_record){.shown = shown,
                           .bindings = memory->bindings.items,
                           .caveats = caveats,
                           .inputs = memory->stage.inputs.items,
                           .outputs = memory->stage.outputs.items,
                           .data = memory->data.items,
                           .constants = memory->constants.items};
}

static module_record record_bridge_stage(const bridge_stage *stage)
{
    return (module_record){.shown = {.stage_index = GCNSPV_NO_STAGE,
                                     .vulkan_stage = stage->vulkan_stage,
                                     .form = GCNSPV_FORM_PER_LANE,
                                     .form_offset = GCNSPV_NO_OFFSET,
                                     .words = stage->words,
                                     .word_count = stage->word_count,
                                     .required_features = stage->required_features}};
}

static const route_record *copy_route(block_writer *block, const route_record *route)
{
    if (!route)
        return NULL;
    route_record *copy = BLOCK_COPY(block, route, 1);
    const char *reason = block_add(block, route->shown.reason, strlen(route->shown.reason) + 1, 1);
    if (copy)
        copy->shown.reason = reason;
    return copy;
}

static module_record copy_module(block_writer *block, const module_record *from)
{
    const gcnspv_module *shown = &from->shown;
    module_record copy = *from;
    copy.shown.words = BLOCK_COPY(block, shown->words, shown->word_count);
    copy.bindings = BLOCK_COPY(block, from->bindings, shown->binding_count);
    copy.inputs = BLOCK_COPY(block, from->inputs, shown->input_count);
    copy.outputs = BLOCK_COPY(block, from->outputs, shown->output_count);
    copy.data = BLOCK_COPY(block, from->data, shown->data_size / 4);
    copy.constants = BLOCK_COPY(block, from->constants, shown->constant_count);
    gcnspv_caveat *caveats = BLOCK_COPY(block, from->caveats, shown->caveat_count);
    block_add_texts(block, caveats, from->caveats, shown->caveat_count);
    copy.caveats = caveats;
    return copy;
}

static gcnspv_result *copy_modules(block_writer *block, const gcnspv_result *from)
{
    gcnspv_result *result = block_add(block, NULL, 1, sizeof(*result));
    module_record *modules = block_add(block, NULL, from->module_count, sizeof(*modules));
    for (uint32_t i = 0; i < from->module_count; i++) {
        module_record copy = copy_module(block, &from->modules[i]);
        if (modules)
            modules[i] = copy;
    }
    const route_record *route = copy_route(block, from->route);
    if (result)
        *result =
            (gcnspv_result){.modules = modules, .module_count = from->module_count, .route = route};
    return result;
}

gcnspv_result *copy_result(gcnspv_context *context, const gcnspv_result *from)
{
    block_writer block = {0};
    copy_modules(&block, from);
    block_allocate(context, &block);
    gcnspv_result *result = copy_modules(&block, from);
    result->allocator = context->allocator;
    return result;
}

gcnspv_result *keep_result(gcnspv_context *context, const emitted_pipeline *emitted)
{
    workspace *space = &context->space;
    const bridge *bridge = &emitted->bridge;
    uint32_t count = emitted->module_count + bridge->stage_count;
    module_record *modules = NEW_SCRATCH(space, module_record, count);
    for (uint32_t i = 0; i < count; i++) {
        if (i < emitted->bridge_place)
            modules[i] = record_stage(space, &emitted->modules[i]);
        else if (i - emitted->bridge_place < bridge->stage_count)
            modules[i] = record_bridge_stage(&bridge->stages[i - emitted->bridge_place]);
        else
            modules[i] = record_stage(space, &emitted->modules[i - bridge->stage_count]);
        modules[i].shown.topology = bridge->topology;
        modules[i].shown.patch_control_points = bridge->patch_control_points;
    }
    const gcnspv_result model = {
        .modules = modules, .module_count = count, .route = emitted->route};
    gcnspv_result *result = copy_result(context, &model);
    memcpy(result->programs, context->unowned_programs, sizeof(result->programs));
    memcpy(result->states, context->unowned_states, sizeof(result->states));
    return result;
}

void gcnspv_result_destroy(gcnspv_result *result)
{
    if (!result)
        return;
    for (uint32_t i = 0; i < MAX_STAGES; i++) {
        gcnspv_state_destroy(result->states[i]);
        gcnspv_program_destroy(result->programs[i]);
    }
    result->allocator.release(result->allocator.user, result);
}

const gcnspv_module *gcnspv_result_module(const gcnspv_result *result, uint32_t index)
{
    return result && index < result->module_count ? &result->modules[index].shown : NULL;
}

const gcnspv_state *gcnspv_result_state(const gcnspv_result *result, uint32_t stage_index)
{
    return result && stage_index < MAX_STAGES ? result->states[stage_index] : NULL;
}

const gcnspv_route *gcnspv_result_route(const gcnspv_result *result)
{
    static const gcnspv_route plain = {GCNSPV_ROUTE_PLAIN, 0,
                                       "there is neither geometry nor tessellation"};
    return !result ? NULL : result->route ? &result->route->shown : &plain;
}

gcnspv_status gcnspv_result_plan_work(const gcnspv_result *result, const gcnspv_draw_info *draw,
                                      gcnspv_work *work)
{
    gcnspv_draw_info info;
    gcnspv_work planned;
    if (!result || gcnspv_result_route(result)->kind != GCNSPV_ROUTE_GENERAL ||
        !read_struct(draw, &info, sizeof(info)) || !work || work->struct_size < sizeof(planned))
        return GCNSPV_ERROR_ARGUMENT;
    gcnspv_status status = plan_work(&result->route->work, &info, &planned);
    planned.struct_size = work->struct_size;
    if (status == GCNSPV_OK)
        *work = planned;
    return status;
}

static const module_record *record_of(const gcnspv_module *module)
{
    return (const module_record *)module;
}

const gcnspv_binding *gcnspv_module_binding(const gcnspv_module *module, uint32_t index)
{
    return module && index < module->binding_count ? &record_of(module)->bindings[index] : NULL;
}

const gcnspv_varying *gcnspv_module_input(const gcnspv_module *module, uint32_t index)
{
    return module && index < module->input_count ? &record_of(module)->inputs[index] : NULL;
}

const gcnspv_varying *gcnspv_module_output(const gcnspv_module *module, uint32_t index)
{
    return module && index < module->output_count ? &record_of(module)->outputs[index] : NULL;
}

const gcnspv_caveat *gcnspv_module_caveat(const gcnspv_module *module, uint32_t index)
{
    return module && index < module->caveat_count ? &record_of(module)->caveats[index] : NULL;
}

const gcnspv_datum *gcnspv_module_data_word(const gcnspv_module *module, uint32_t index)
{
    return module && index < module->data_size / 4 ? &record_of(module)->data[index] : NULL;
}

const gcnspv_datum *gcnspv_module_constant(const gcnspv_module *module, uint32_t index)
{
    return module && index < module->constant_count ? &record_of(module)->constants[index] : NULL;
}

void gcnspv_module_write_constants(const gcnspv_module *module, const gcnspv_state *state,
                                   gcnspv_constant_value *values)
{
    for (uint32_t i = 0; module && values && i < module->constant_count; i++)
        values[i] =
            (gcnspv_constant_value){i, gcnspv_state_datum(state, &record_of(module)->constants[i])};
}

void gcnspv_module_write_data(const gcnspv_module *module, const gcnspv_state *state, void *out)
{
    for (uint32_t i = 0; module && out && i < module->data_size / 4; i++) {
        uint32_t word = gcnspv_state_datum(state, &record_of(module)->data[i]);
        memcpy((char *)out + 4 * i, &word, sizeof(word));
    }
}
