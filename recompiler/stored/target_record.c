/* A host, flags and layouts, as numbered fields. */
#include <string.h>

#include "recompiler/stored/stored.h"

enum { TARGET_FIELDS = 16, LAYOUT_FIELDS = 6 };

void settle_target(gcnspv_context *context, const gcnspv_target_info *info, target_settings *out)
{
    if (info->layout_count && !info->layouts)
        reject(context, "the layouts of a gcnspv_target_info are NULL");
    check_emit_flags(context, info->flags);
    out->flags = info->flags;
    out->host = read_host(context, info->host);
    out->host.struct_size = sizeof(out->host);
    for (uint32_t stage = GCNSPV_STAGE_COMPUTE; stage < STAGE_NUMBERS; stage++) {
        const gcnspv_layout *given = stage < info->layout_count ? info->layouts[stage] : NULL;
        out->layouts[stage] = read_layout(context, given, (gcnspv_stage)stage);
        out->layouts[stage].struct_size = given ? sizeof(gcnspv_layout) : 0;
    }
}

void write_target(writer *w, const target_settings *settings)
{
    const gcnspv_host *host = &settings->host;
    const uint32_t fields[TARGET_FIELDS] = {settings->flags,
                                            host->spirv_version,
                                            SPLIT_WORDS(host->features),
                                            host->subgroup_size,
                                            host->min_subgroup_size,
                                            host->max_subgroup_size,
                                            host->subgroup_stages,
                                            host->max_workgroup_invocations,
                                            host->max_workgroup_size[0],
                                            host->max_workgroup_size[1],
                                            host->max_workgroup_size[2],
                                            host->max_shared_memory,
                                            host->storage_buffer_alignment,
                                            SPLIT_WORDS(host->workarounds)};
    PUT_ARRAY(w, fields, TARGET_FIELDS);
    size_t layouts = begin_part(w);
    for (uint32_t stage = GCNSPV_STAGE_COMPUTE; stage < STAGE_NUMBERS; stage++) {
        const gcnspv_layout *own = &settings->layouts[stage];
        const uint32_t row[LAYOUT_FIELDS] = {stage,
                                             own->set,
                                             own->first_binding,
                                             own->push_constant_offset,
                                             own->push_constant_size,
                                             own->table_capacity};
        if (own->struct_size)
            PUT_ARRAY(w, row, LAYOUT_FIELDS);
    }
    end_part(w, layouts);
}

/* The structs are filled by position, so that the compiler names a field that is not stored yet. */
void read_target(gcnspv_context *context, stored_bytes parts, target_settings *out)
{
    workspace *space = &context->space;
    uint32_t f[TARGET_FIELDS];
    take_fields(space, &parts, f, TARGET_FIELDS);
    const gcnspv_host host = {
        sizeof(host), f[1], join_words(f + 2),    f[4],  f[5],  f[6],
        f[7],         f[8], {f[9], f[10], f[11]}, f[12], f[13], join_words(f + 14)};
    gcnspv_layout layouts[STAGE_NUMBERS];
    const gcnspv_layout *given[STAGE_NUMBERS] = {NULL};
    for (stored_bytes rows = take_part(space, &parts); rows.size;) {
        uint32_t row[LAYOUT_FIELDS];
        take_fields(space, &rows, row, LAYOUT_FIELDS);
        if (row[0] >= STAGE_NUMBERS)
            fail_as_newer(space);
        layouts[row[0]] =
            (gcnspv_layout){sizeof(gcnspv_layout), row[1], row[2], row[3], row[4], row[5]};
        given[row[0]] = &layouts[row[0]];
    }
    finish_parts(space, parts);
    const gcnspv_target_info info = {sizeof(info), f[0], &host, given, STAGE_NUMBERS};
    settle_target(context, &info, out);
}
