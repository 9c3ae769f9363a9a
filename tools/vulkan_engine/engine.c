/* The calls that an emulator makes: lift, resolve, place its buffers, emit. */
#include "tools/vulkan_engine/engine.h"

#include "tools/vulkan_engine/bindings.h"
#include "tools/vulkan_engine/passes.h"
#include "tools/vulkan_engine/resources.h"

#include <stdlib.h>
#include <strings.h>

/* The defaults of gcnspv_layout. */
enum { TABLE_CAPACITY = 16, PUSH_CONSTANT_BYTES = 128 };

struct vulkan_engine {
    vulkan_instance instance;
    vulkan_device device;
    gcnspv_host host;
    gcnspv_context *context;
    uint32_t error_offset;                     /* of the context's latest error */
    gcnspv_result *result;                     /* of the latest run */
    gcnspv_program *programs[CASE_MAX_STAGES]; /* of the latest run that lifted */
};

typedef struct case_run {
    vulkan_run_options options;
    guest_case *guest;
    vulkan_memory memory;
    gcnspv_state *states[CASE_MAX_STAGES];
    gcnspv_result *unlinked_pixels;
} case_run;

uint64_t vulkan_feature_named(const char *name)
{
    for (uint64_t feature = 1; feature; feature <<= 1)
        if (gcnspv_feature_name(feature) && strcasecmp(name, gcnspv_feature_name(feature)) == 0)
            return feature;
    return 0;
}

static void note_error_offset(void *user, const gcnspv_message *message)
{
    vulkan_engine *engine = user;
    if (message->kind == GCNSPV_MESSAGE_ERROR)
        engine->error_offset = message->offset;
}

static bool create_context(vulkan_engine *engine, const vulkan_engine_options *options,
                           case_error *error)
{
    const gcnspv_context_info info = {
        .struct_size = sizeof info,
        .flags = options->context_flags,
        .message = note_error_offset,
        .message_user = engine,
        .skip_passes = options->skip_passes,
    };
    gcnspv_status status = gcnspv_context_create(&info, &engine->context);
    return status == GCNSPV_OK ||
           case_fail(error, "gcnspv_context_create: %s", gcnspv_status_name(status));
}

vulkan_engine *vulkan_engine_create(const vulkan_engine_options *options, case_error *error)
{
    vulkan_engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        case_fail(error, "out of memory");
        return NULL;
    }
    if (create_context(engine, options, error) &&
        vulkan_instance_create(&engine->instance, options->validate, error) &&
        vulkan_device_create(&engine->device, &engine->instance, options->hidden_features, error) &&
        vulkan_instance_is_valid(&engine->instance, error)) {
        engine->host = *gcnspv_vulkan_profile_host(engine->device.profile);
        engine->host.features |= options->added_features;
        return engine;
    }
    vulkan_engine_destroy(engine);
    return NULL;
}

static void destroy_programs(vulkan_engine *engine)
{
    for (size_t i = 0; i < CASE_MAX_STAGES; i++) {
        gcnspv_program_destroy(engine->programs[i]);
        engine->programs[i] = NULL;
    }
}

void vulkan_engine_destroy(vulkan_engine *engine)
{
    if (!engine)
        return;
    gcnspv_result_destroy(engine->result);
    destroy_programs(engine);
    gcnspv_context_destroy(engine->context);
    vulkan_instance_select(&engine->instance);
    vulkan_device_destroy(&engine->device);
    if (!engine->device.is_stuck)
        vulkan_instance_destroy(&engine->instance);
    free(engine);
}

const char *vulkan_engine_device_name(const vulkan_engine *engine)
{
    return engine->device.properties.deviceName;
}

uint32_t vulkan_engine_subpixel_bits(const vulkan_engine *engine)
{
    return engine->device.properties.limits.subPixelPrecisionBits;
}

bool vulkan_engine_validates(const vulkan_engine *engine)
{
    return engine->instance.messenger != VK_NULL_HANDLE;
}

const gcnspv_host *vulkan_engine_host(const vulkan_engine *engine)
{
    return &engine->host;
}

const gcnspv_result *vulkan_engine_result(const vulkan_engine *engine)
{
    return engine->result;
}

const gcnspv_module *vulkan_engine_module(const vulkan_engine *engine)
{
    return engine->result ? gcnspv_result_module(engine->result, 0) : NULL;
}

/* Returns NULL where the library's default serves, and otherwise fills `layout`. */
static const gcnspv_layout *choose_layout(const case_run *run, uint32_t index,
                                          gcnspv_layout *layout)
{
    uint32_t table_length = vulkan_image_table_length(&run->memory, run->states[index]);
    if (run->options.layout)
        *layout = *run->options.layout;
    else if (table_length > TABLE_CAPACITY)
        *layout = (gcnspv_layout){
            .struct_size = sizeof *layout,
            .push_constant_size =
                case_is_draw(run->guest) ? PUSH_CONSTANT_BYTES / 2 : PUSH_CONSTANT_BYTES,
            .table_capacity = table_length,
        };
    else
        return NULL;
    if (run->guest->stages[index].stage == GCNSPV_STAGE_PIXEL) {
        layout->set++;
        layout->push_constant_offset += layout->push_constant_size;
    }
    return layout;
}

static gcnspv_status emit(vulkan_engine *engine, case_run *run)
{
    gcnspv_layout layouts[CASE_MAX_STAGES];
    gcnspv_emit_stage stages[CASE_MAX_STAGES];
    const gcnspv_emit_stage *pointers[CASE_MAX_STAGES];
    for (uint32_t i = 0; i < run->guest->stage_count; i++) {
        stages[i] = (gcnspv_emit_stage){
            .struct_size = sizeof stages[i],
            .program = engine->programs[i],
            .state = run->options.generic ? NULL : run->states[i],
            .layout = choose_layout(run, i, &layouts[i]),
        };
        pointers[i] = &stages[i];
    }
    gcnspv_emit_info info = {
        .struct_size = sizeof info,
        .stage_count = run->guest->stage_count,
        .stages = pointers,
        .host = vulkan_engine_host(engine),
        .flags = run->options.emit_flags,
    };
    uint32_t last = info.stage_count - 1;
    if (run->options.unlinked && last && run->guest->stages[last].stage == GCNSPV_STAGE_PIXEL) {
        gcnspv_emit_info alone = info;
        alone.stages += --info.stage_count;
        alone.stage_count = 1;
        gcnspv_status status = gcnspv_emit(engine->context, &alone, &run->unlinked_pixels);
        if (status != GCNSPV_OK)
            return status;
    }
    return gcnspv_emit(engine->context, &info, &engine->result);
}

static gcnspv_status lift_and_resolve(vulkan_engine *engine, case_run *run, uint32_t index)
{
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    case_stage_info(run->guest, &run->guest->stages[index], &lift, &resolve);
    resolve.buffer_alignment = vulkan_engine_host(engine)->storage_buffer_alignment;

    gcnspv_status status = GCNSPV_OK;
    if (!run->options.reuse_programs)
        status = gcnspv_lift(engine->context, &lift, &engine->programs[index]);
    if (status == GCNSPV_OK)
        status = gcnspv_state_create(engine->programs[index], &run->states[index]);
    if (status == GCNSPV_OK)
        status = gcnspv_resolve(run->states[index], &resolve);
    return status == GCNSPV_OK ? vulkan_place_resources(&run->memory, run->states[index]) : status;
}

static bool translate(vulkan_engine *engine, case_run *run, vulkan_report *report)
{
    engine->error_offset = GCNSPV_NO_OFFSET;
    if (!run->options.reuse_programs)
        destroy_programs(engine);
    for (uint32_t i = 0; i < run->guest->stage_count && report->status == GCNSPV_OK; i++)
        report->status = lift_and_resolve(engine, run, i);
    if (report->status == GCNSPV_OK)
        report->status = emit(engine, run);
    if (report->status == GCNSPV_OK)
        return true;
    /* The calls on a state have no context to hold a message. */
    const char *cause = gcnspv_context_error(engine->context);
    report->offset = engine->error_offset;
    return case_fail(&report->error, "%s: %s", gcnspv_status_name(report->status),
                     *cause ? cause : "resolving the case's resources failed");
}

static bool launch(const gcnspv_result *result, case_run *run, vulkan_pipeline *pipeline)
{
    gcnspv_route_kind route = gcnspv_result_route(result)->kind;
    vulkan_passes *passes = NULL;
    if (route == GCNSPV_ROUTE_LONE_STAGE)
        return case_fail(run->memory.job->error, "the draw lacks some of its stages");
    if (route == GCNSPV_ROUTE_GENERAL) {
        passes = vulkan_passes_create(&run->memory, result, pipeline);
        if (!passes)
            return false;
    }
    return vulkan_pipeline_prepare(pipeline) &&
           (case_is_draw(run->guest) ? vulkan_draw(pipeline, passes, &run->guest->draw)
                                     : vulkan_dispatch(pipeline));
}

static bool execute(const gcnspv_result *result, case_run *run, vulkan_report *report)
{
    vulkan_textures textures = {.memory = &run->memory};
    vulkan_pipeline pipeline = {
        .memory = &run->memory, .textures = &textures, .specialize = run->options.specialize};
    vulkan_stages all = {.count = 0};
    vulkan_stages *stages = &all;
    size_t data_size = 0;
    for (const gcnspv_module *module; stages->count < VULKAN_MAX_STAGES &&
                                      (module = gcnspv_result_module(result, stages->count));) {
        bool is_generated = module->stage_index == GCNSPV_NO_STAGE;
        stages->list[stages->count++] = (vulkan_stage){
            module, is_generated ? NULL : run->states[module->stage_index], data_size};
        data_size += vulkan_bindings_size(&run->memory, module);
    }
    if (run->unlinked_pixels) {
        const gcnspv_module *module = gcnspv_result_module(run->unlinked_pixels, 0);
        stages->list[stages->count++] =
            (vulkan_stage){module, run->states[run->guest->stage_count - 1], data_size};
        data_size += vulkan_bindings_size(&run->memory, module);
    }
    pipeline.stages = all; /* a copy, since the general route takes its passes out */
    if (!vulkan_memory_upload(&run->memory, data_size) ||
        !vulkan_textures_upload(&textures, stages) || !launch(result, run, &pipeline) ||
        !vulkan_memory_download(&run->memory) || !vulkan_textures_download(&textures))
        return false;
    for (uint32_t i = 0; i < stages->count; i++)
        report->unmapped_pages +=
            vulkan_count_faults(&run->memory, &stages->list[i], &report->unmapped_address);
    return true;
}

static vulkan_outcome run_case(vulkan_engine *engine, vulkan_job *job, case_run *run,
                               vulkan_report *report)
{
    if (!vulkan_memory_plan(&run->memory, job, run->guest))
        return VULKAN_FAILED;
    if (!translate(engine, run, report))
        return VULKAN_REFUSED;
    return execute(engine->result, run, report) ? VULKAN_RAN : VULKAN_FAILED;
}

vulkan_outcome vulkan_engine_run(vulkan_engine *engine, guest_case *guest,
                                 const vulkan_run_options *options, vulkan_report *report)
{
    *report = (vulkan_report){.status = GCNSPV_OK, .offset = GCNSPV_NO_OFFSET};
    gcnspv_result_destroy(engine->result);
    engine->result = NULL;
    if (engine->device.is_stuck) {
        case_fail(&report->error, "the device has not finished an earlier case");
        return VULKAN_FAILED;
    }

    vulkan_instance_select(&engine->instance);
    vulkan_job job = {.device = &engine->device, .error = &report->error};
    case_run run = {.options = options ? *options : (vulkan_run_options){0}, .guest = guest};
    job.timed_draws = run.options.timed_draws;
    vulkan_outcome outcome = run_case(engine, &job, &run, report);
    report->nanoseconds = job.nanoseconds;
    job_release(&job);
    gcnspv_result_destroy(run.unlinked_pixels);
    for (size_t i = 0; i < CASE_MAX_STAGES; i++)
        gcnspv_state_destroy(run.states[i]);
    /* What the layers say explains a failed call best, and must not be left for the next case. */
    return vulkan_instance_is_valid(&engine->instance, &report->error) ? outcome : VULKAN_FAILED;
}
