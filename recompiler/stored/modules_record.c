/* A result in this build's own structs. The checksum vouches for the SPIR-V. What a caller would
 * index or switch by is checked too. */
#include <string.h>

#include "recompiler/stored/stored.h"

enum { SPIRV_HEADER_WORDS = 5 };

static bool is_from_one_to(uint32_t value, uint32_t last)
{
    return value >= 1 && value <= last;
}

void write_caveats(writer *w, const gcnspv_caveat *caveats, uint32_t count)
{
    size_t start = begin_part(w);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t fields[] = {caveats[i].kind, caveats[i].offset};
        PUT_ARRAY(w, fields, COUNT_OF(fields));
        put_text(w, caveats[i].text);
    }
    end_part(w, start);
}

const gcnspv_caveat *read_caveats(workspace *space, stored_bytes *parts, uint32_t *count)
{
    LIST(gcnspv_caveat) caveats = {0};
    for (stored_bytes left = take_part(space, parts); left.size;) {
        uint32_t fields[2];
        take_fields(space, &left, fields, COUNT_OF(fields));
        STORED_REQUIRE(space, is_from_one_to(fields[0], GCNSPV_CAVEAT_DRAW_STATE),
                       "a caveat's kind");
        LIST_ADD(space, caveats) =
            (gcnspv_caveat){(gcnspv_caveat_kind)fields[0], fields[1], take_text(space, &left)};
    }
    *count = caveats.count;
    return caveats.items;
}

/* An empty part stands for none. */
static void write_route(writer *w, const route_record *route)
{
    size_t start = begin_part(w);
    if (route) {
        const uint32_t fields[] = {route->shown.kind, route->shown.pass_count};
        PUT_ARRAY(w, fields, COUNT_OF(fields));
        put_text(w, route->shown.reason);
        PUT_ARRAY(w, &route->work, 1);
    }
    end_part(w, start);
}

static const route_record *read_route(workspace *space, stored_bytes parts, route_record *route)
{
    uint32_t fields[2];
    if (!parts.size)
        return NULL;
    take_fields(space, &parts, fields, COUNT_OF(fields));
    route->shown =
        (gcnspv_route){(gcnspv_route_kind)fields[0], fields[1], take_text(space, &parts)};
    route->work = *TAKE_STRUCT(space, &parts, work_plan);
    STORED_REQUIRE(space,
                   fields[0] == GCNSPV_ROUTE_GENERAL
                       ? fields[1] == route->work.pass_count && work_plan_is_sound(&route->work)
                       : fields[0] <= GCNSPV_ROUTE_LONE_STAGE && !fields[1],
                   "the route");
    return route;
}

void write_modules(writer *w, const gcnspv_result *result, uint64_t entry_id)
{
    size_t start = begin_derived_record(w, entry_id);
    write_route(w, result->route);
    for (uint32_t i = 0; i < result->module_count; i++) {
        const module_record *module = &result->modules[i];
        gcnspv_module shown;
        memcpy(&shown, &module->shown, sizeof(shown));
        shown.words = NULL;
        PUT_ARRAY(w, &shown, 1);
        PUT_ARRAY(w, module->shown.words, shown.word_count);
        PUT_ARRAY(w, module->bindings, shown.binding_count);
        PUT_ARRAY(w, module->inputs, shown.input_count);
        PUT_ARRAY(w, module->outputs, shown.output_count);
        PUT_ARRAY(w, module->data, shown.data_size / 4);
        PUT_ARRAY(w, module->constants, shown.constant_count);
        write_caveats(w, module->caveats, shown.caveat_count);
    }
    end_record(w, start, RECORD_MODULES);
}

/* By position, so that the compiler names an array that is not stored yet. */
static module_record read_module(workspace *space, stored_bytes *parts)
{
    gcnspv_module shown;
    uint32_t words = 0, data_words = 0;
    memcpy(&shown, TAKE_STRUCT(space, parts, gcnspv_module), sizeof(shown));
    shown.words = TAKE_ARRAY(space, parts, uint32_t, &words);
    const gcnspv_binding *bindings = TAKE_ARRAY(space, parts, gcnspv_binding, &shown.binding_count);
    const gcnspv_varying *inputs = TAKE_ARRAY(space, parts, gcnspv_varying, &shown.input_count);
    const gcnspv_varying *outputs = TAKE_ARRAY(space, parts, gcnspv_varying, &shown.output_count);
    const gcnspv_datum *data = TAKE_ARRAY(space, parts, gcnspv_datum, &data_words);
    const gcnspv_datum *constants = TAKE_ARRAY(space, parts, gcnspv_datum, &shown.constant_count);
    const gcnspv_caveat *caveats = read_caveats(space, parts, &shown.caveat_count);
    STORED_REQUIRE(space,
                   shown.word_count == words && words >= SPIRV_HEADER_WORDS &&
                       shown.data_size == 4 * data_words &&
                       shown.push_constant_size <= shown.data_size,
                   "a module's sizes");
    return (module_record){shown, bindings, caveats, inputs, outputs, data, constants};
}

static void check_varyings(workspace *space, const gcnspv_varying *varyings, uint32_t count)
{
    for (const gcnspv_varying *v = varyings; count--; v++)
        STORED_REQUIRE(space,
                       is_from_one_to(v->kind, GCNSPV_VARYING_VIEWPORT) && v->components <= 4 &&
                           (uint32_t)v->type <= GCNSPV_SCALAR_SINT &&
                           (uint32_t)v->interpolation <= GCNSPV_INTERPOLATION_VERTEX_2,
                       "an input or output");
}

static void check_data(workspace *space, const gcnspv_datum *data, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        STORED_REQUIRE(space, is_from_one_to(data[i].source, GCNSPV_DATA_ADDRESS), "a datum");
}

static void check_enums(workspace *space, const module_record *module)
{
    const gcnspv_module *shown = &module->shown;
    STORED_REQUIRE(space,
                   (uint32_t)shown->stage <= GCNSPV_STAGE_GEOMETRY &&
                       (uint32_t)shown->form <= GCNSPV_FORM_PARTIAL_WAVE,
                   "a module's kind");
    for (uint32_t i = 0; i < shown->binding_count; i++)
        STORED_REQUIRE(space,
                       is_from_one_to(module->bindings[i].kind, GCNSPV_BINDING_UNIFORM_BUFFER) &&
                           (uint32_t)module->bindings[i].type <= GCNSPV_SCALAR_SINT,
                       "a binding's kind");
    check_varyings(space, module->inputs, shown->input_count);
    check_varyings(space, module->outputs, shown->output_count);
    check_data(space, module->data, shown->data_size / 4);
    check_data(space, module->constants, shown->constant_count);
}

static void check_module(workspace *space, const module_record *module,
                         const gcnspv_program *const *programs, uint32_t program_count)
{
    uint32_t stage = module->shown.stage_index;
    STORED_REQUIRE(space, stage < program_count || stage == GCNSPV_NO_STAGE, "a module's stage");
    uint32_t resources = stage < program_count ? gcnspv_program_resource_count(programs[stage]) : 0;
    for (uint32_t i = 0; i < module->shown.binding_count; i++)
        STORED_REQUIRE(space,
                       module->bindings[i].resource < resources ||
                           module->bindings[i].resource == GCNSPV_NO_RESOURCE,
                       "a binding's resource");
}

gcnspv_result *read_modules(gcnspv_context *context, const record *r,
                            const gcnspv_program *const *programs, uint32_t program_count)
{
    workspace *space = &context->space;
    stored_bytes parts = open_record(space, r);
    take_part(space, &parts);
    route_record room;
    const route_record *route = read_route(space, take_part(space, &parts), &room);
    LIST(module_record) modules = {0};
    while (parts.size) {
        module_record module = read_module(space, &parts);
        check_enums(space, &module);
        check_module(space, &module, programs, program_count);
        LIST_ADD(space, modules) = module;
    }
    /* A native route may have no module for the copy shader. */
    STORED_REQUIRE(space,
                   modules.count + (route != NULL) >= program_count &&
                       modules.count > (route ? route->shown.pass_count : 0),
                   "a module is missing");
    return copy_result(
        context,
        &(gcnspv_result){.modules = modules.items, .module_count = modules.count, .route = route});
}
