#include "recompiler/geometry/route.h"

#include "recompiler/geometry/general.h"
#include "recompiler/geometry/native.h"

enum {
    TESSELLATION = PART_LOCAL | PART_HULL | PART_DOMAIN,
    OLD_GEOMETRY = PART_EXPORT | PART_GEOMETRY | PART_COPY
};

/* The parts of the smallest draw that has these. */
static uint32_t complete_parts(uint32_t parts)
{
    parts |= parts & TESSELLATION ? TESSELLATION : 0;
    return parts | (parts & OLD_GEOMETRY && !(parts & PART_PRIMITIVE) ? OLD_GEOMETRY : 0);
}

static void place_stage(route *r, const route_stage *stage, uint32_t *parts)
{
    const shader_info *shader = stage->shader;
    if (!shader->parts || shader->parts & *parts || shader->isa != r->first->shader->isa ||
        (*parts && shader->parts & PART_PRIMITIVE && *parts & OLD_GEOMETRY))
        workspace_fail(r->space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "the %s stage doesn't fit the others: lift each for the same ISA, and with "
                       "the draw's VGT_SHADER_STAGES_EN",
                       gcnspv_stage_name(shader->stage));
    *parts |= shader->parts;
    r->local = shader->parts & PART_LOCAL ? stage : r->local;
    r->hull = shader->parts & PART_HULL ? stage : r->hull;
    r->domain = shader->parts & PART_DOMAIN ? stage : r->domain;
    r->export = shader->parts & (PART_EXPORT | PART_PRIMITIVE) ? stage : r->export;
    r->geometry = shader->parts & (PART_GEOMETRY | PART_PRIMITIVE) ? stage : r->geometry;
}

static const char *name_of_missing(const route *r, uint32_t missing)
{
    if (missing & TESSELLATION)
        return missing & PART_HULL ? "hull" : missing & PART_LOCAL ? "local" : "domain";
    if (is_tessellated(&r->shape) && r->export && r->export != r->domain)
        return "tessellated export";
    return missing & PART_EXPORT ? "export" : missing & PART_GEOMETRY ? "geometry" : "copy";
}

void open_route(route *r, const route_stage *stages, uint32_t count, const route_key *key,
                bool assumes, bool may_be_lone)
{
    uint32_t parts = 0;
    r->first = stages;
    r->last = stages + count - 1;
    for (uint32_t i = 0; i < count; i++)
        place_stage(r, &stages[i], &parts);
    uint32_t whole = r->shape.parts = complete_parts(parts);
    r->lone = may_be_lone && count == 1 && whole != parts ? stages : NULL;
    if (!r->lone && (whole != parts || (r->domain && r->export && r->export != r->domain)))
        workspace_fail(r->space, GCNSPV_ERROR_ARGUMENT, GCNSPV_NO_OFFSET,
                       "the draw lacks its %s shader", name_of_missing(r, whole & ~parts));
    route_key known = *key;
    if (r->lone && !r->export && key->vertex.primitive == PRIMITIVE_PATCHES)
        whole |= TESSELLATION;
    if (assumes || r->lone)
        assume_shape(whole, &known);
    read_shape(r->space, stages->shader->isa, whole, &known, &r->shape);
}

void choose_route(route *r, const char *obstacle)
{
    if (r->lone)
        obstacle = "the other stages of its draw were not given";
    if (!obstacle)
        obstacle = take_native_route(r);
    if (!obstacle) {
        r->shown =
            (gcnspv_route){GCNSPV_ROUTE_NATIVE, 0,
                           "what passes between its stages fits Vulkan's inputs and outputs"};
        return;
    }
    r->module_count = 0;
    take_general_route(r);
    r->shown = (gcnspv_route){r->lone ? GCNSPV_ROUTE_LONE_STAGE : GCNSPV_ROUTE_GENERAL,
                              r->lone ? 0 : r->work.pass_count, obstacle};
}
