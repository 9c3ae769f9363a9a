#include "tools/shaderdump/cache.h"

#include "tools/shaderdump/support.h"

/* It prints no IR, since the shader's own recompile does. */
static gcnspv_context *create_context(const dump_options *options)
{
    const gcnspv_context_info info = {.struct_size = sizeof info,
                                      .skip_passes = options->skip_passes};
    gcnspv_context *context = NULL;
    gcnspv_context_create(&info, &context);
    return checked(context);
}

static bool finish(dump_cache *c, const dump_options *options, gcnspv_status status)
{
    if (status == GCNSPV_ERROR_DAMAGED)
        complain("%s: %s", options->cache_path, gcnspv_context_error(c->context));
    else if (status != GCNSPV_OK)
        complain("%s", gcnspv_context_error(c->context));
    gcnspv_cache_destroy(c->cache);
    gcnspv_context_destroy(c->context);
    return status == GCNSPV_OK;
}

bool dump_cache_open(dump_cache *c, const dump_options *options)
{
    gcnspv_load_report report = {.struct_size = sizeof report};
    *c = (dump_cache){.context = create_context(options)};
    gcnspv_status status = gcnspv_cache_create(c->context, &c->cache);
    if (status == GCNSPV_OK)
        status = gcnspv_cache_load(c->context, c->cache, options->cache_path, 0, &report);
    if (report.is_damaged && status == GCNSPV_OK)
        complain("%s is damaged: keeping the %u programs and %u entries that are whole",
                 options->cache_path, report.programs, report.entries);
    return status == GCNSPV_OK || finish(c, options, status);
}

bool dump_cache_close(dump_cache *c, const dump_options *options)
{
    return finish(c, options, gcnspv_cache_save(c->context, c->cache, options->cache_path));
}

/* A stage with the defaults that gcnspv_recompile gives it. */
typedef struct cached_stage {
    gcnspv_entry_stage stage;
    gcnspv_resolve_info resolve;
    gcnspv_state *state;
} cached_stage;

static gcnspv_status add_stage(gcnspv_context *context, const dump_options *options,
                               const gcnspv_host *host, const gcnspv_recompile_stage *request,
                               cached_stage *out)
{
    out->stage.struct_size = sizeof out->stage;
    gcnspv_status status =
        gcnspv_cache_lift(context, options->cache->cache, request->lift, 0, &out->stage.program);
    if (status != GCNSPV_OK || !request->resolve)
        return status;
    out->resolve = *request->resolve;
    if (!out->resolve.buffer_alignment && host->storage_buffer_alignment > 4)
        out->resolve.buffer_alignment = host->storage_buffer_alignment;
    status = gcnspv_state_create(out->stage.program, &out->state);
    out->stage.state = out->state;
    out->stage.resolve = &out->resolve;
    return status == GCNSPV_OK ? gcnspv_resolve(out->state, &out->resolve) : status;
}

static gcnspv_status find_target(gcnspv_context *context, const dump_options *options,
                                 const gcnspv_host *host, const gcnspv_recompile_info *request,
                                 const gcnspv_target **target)
{
    const gcnspv_layout *layouts[GCNSPV_STAGE_GEOMETRY + 1] = {NULL};
    for (uint32_t i = 0; i < request->stage_count; i++)
        layouts[request->stages[i]->lift->stage] = request->stages[i]->layout;
    const gcnspv_target_info info = {sizeof info, request->flags | options->emit_flags, host,
                                     layouts, sizeof layouts / sizeof(void *)};
    return gcnspv_cache_target(context, options->cache->cache, &info, target);
}

bool dump_cache_add(const dump_options *options, const gcnspv_recompile_info *request,
                    case_error *error)
{
    gcnspv_context *context = create_context(options);
    cached_stage stages[CASE_MAX_STAGES] = {0};
    const gcnspv_entry_stage *pointers[CASE_MAX_STAGES];
    const gcnspv_host host = dump_host(options, request->host);
    const gcnspv_target *target = NULL;
    gcnspv_status status = find_target(context, options, &host, request, &target);
    for (uint32_t i = 0; i < request->stage_count && status == GCNSPV_OK; i++) {
        status = add_stage(context, options, &host, request->stages[i], &stages[i]);
        pointers[i] = &stages[i].stage;
    }
    gcnspv_entry *entry = NULL;
    const gcnspv_result *result = NULL;
    if (status == GCNSPV_OK)
        status = gcnspv_cache_add(context, target, pointers, request->stage_count, &entry);
    if (status == GCNSPV_OK)
        status = gcnspv_entry_compile(context, entry, &result);
    if (status != GCNSPV_OK)
        case_fail(error, "%s: %s", gcnspv_status_name(status), gcnspv_context_error(context));
    for (uint32_t i = 0; i < request->stage_count; i++)
        gcnspv_state_destroy(stages[i].state);
    gcnspv_context_destroy(context);
    return status == GCNSPV_OK;
}
