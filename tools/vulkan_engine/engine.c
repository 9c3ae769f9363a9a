/* The calls that an emulator makes: lift, resolve, place its buffers, emit. */
#include "tools/vulkan_engine/engine.h"

#include "tools/vulkan_engine/bindings.h"
#include "tools/vulkan_engine/dispatch.h"

#include <stdlib.h>
#include <string.h>

struct vulkan_engine {
    vulkan_instance instance;
    vulkan_device device;
    gcnspv_context *context;
    uint32_t error_offset; /* of the context's latest error */
    gcnspv_result *result; /* of the latest run */
};

typedef struct case_run {
    vulkan_run_options options;
    vulkan_memory memory;
    gcnspv_program *program;
    gcnspv_state *state;
} case_run;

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
        vulkan_instance_is_valid(&engine->instance, error))
        return engine;
    vulkan_engine_destroy(engine);
    return NULL;
}

void vulkan_engine_destroy(vulkan_engine *engine)
{
    if (!engine)
        return;
    gcnspv_result_destroy(engine->result);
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

bool vulkan_engine_validates(const vulkan_engine *engine)
{
    return engine->instance.messenger != VK_NULL_HANDLE;
}

const gcnspv_host *vulkan_engine_host(const vulkan_engine *engine)
{
    return gcnspv_vulkan_profile_host(engine->device.profile);
}

const gcnspv_module *vulkan_engine_module(const vulkan_engine *engine)
{
    return engine->result ? gcnspv_result_module(engine->result, 0) : NULL;
}

static gcnspv_status emit(vulkan_engine *engine, const case_run *run)
{
    const gcnspv_emit_stage stage = {
        .struct_size = sizeof stage,
        .program = run->program,
        .state = run->options.generic ? NULL : run->state,
        .layout = run->options.layout,
    };
    const gcnspv_emit_stage *const stages[] = {&stage};
    const gcnspv_emit_info info = {
        .struct_size = sizeof info,
        .stage_count = 1,
        .stages = stages,
        .host = vulkan_engine_host(engine),
        .flags = run->options.emit_flags,
    };
    return gcnspv_emit(engine->context, &info, &engine->result);
}

static gcnspv_status translate(vulkan_engine *engine, case_run *run, const case_stage *stage)
{
    gcnspv_lift_info lift;
    gcnspv_resolve_info resolve;
    case_stage_info(run->memory.guest, stage, &lift, &resolve);
    resolve.buffer_alignment = vulkan_engine_host(engine)->storage_buffer_alignment;
    memcpy(resolve.group_counts, run->memory.guest->dispatch, sizeof resolve.group_counts);

    gcnspv_status status = gcnspv_lift(engine->context, &lift, &run->program);
    if (status == GCNSPV_OK)
        status = gcnspv_state_create(run->program, &run->state);
    if (status == GCNSPV_OK)
        status = gcnspv_resolve(run->state, &resolve);
    if (status == GCNSPV_OK)
        status = vulkan_place_resources(&run->memory, run->state);
    return status == GCNSPV_OK ? emit(engine, run) : status;
}

static vulkan_outcome run_stage(vulkan_engine *engine, case_run *run, const case_stage *stage,
                                vulkan_report *report)
{
    case_error *error = &report->error;
    engine->error_offset = GCNSPV_NO_OFFSET;
    report->status = translate(engine, run, stage);
    if (report->status != GCNSPV_OK) {
        /* The calls on a state have no context to hold a message. */
        const char *cause = gcnspv_context_error(engine->context);
        case_fail(error, "%s: %s", gcnspv_status_name(report->status),
                  *cause ? cause : "resolving the case's resources failed");
        report->offset = engine->error_offset;
        return VULKAN_REFUSED;
    }
    const gcnspv_module *module = gcnspv_result_module(engine->result, 0);
    bool ran =
        vulkan_memory_upload(&run->memory, vulkan_bindings_size(&run->memory, module), error) &&
        vulkan_dispatch(&engine->device, &run->memory, module, run->state, error) &&
        vulkan_memory_download(&run->memory, error);
    if (ran)
        report->unmapped_pages =
            vulkan_count_faults(&run->memory, module, &report->unmapped_address);
    return ran ? VULKAN_RAN : VULKAN_FAILED;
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
    const case_stage *stage = case_compute_stage(guest, &report->error);
    if (!stage) {
        report->status = GCNSPV_ERROR_UNSUPPORTED;
        return VULKAN_REFUSED;
    }

    vulkan_instance_select(&engine->instance);
    case_run run = {.options = options ? *options : (vulkan_run_options){0}};
    vulkan_outcome outcome = VULKAN_FAILED;
    if (vulkan_memory_plan(&run.memory, &engine->device, guest, &report->error))
        outcome = run_stage(engine, &run, stage, report);
    vulkan_memory_destroy(&run.memory);
    gcnspv_state_destroy(run.state);
    gcnspv_program_destroy(run.program);
    /* What the layers say explains a failed call best, and must not be left for the next case. */
    return vulkan_instance_is_valid(&engine->instance, &report->error) ? outcome : VULKAN_FAILED;
}
