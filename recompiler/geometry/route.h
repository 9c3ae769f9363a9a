/* Turns the stages of a draw with geometry or tessellation into functions that the rest of emit
 * takes as plain compute or vertex shaders. docs/geometry.md explains the routes. */
#ifndef GCNSPV_GEOMETRY_ROUTE_H
#define GCNSPV_GEOMETRY_ROUTE_H

#include "recompiler/geometry/shape.h"
#include "recompiler/geometry/work.h"
#include "recompiler/pipeline.h"
#include "recompiler/resources/plan.h"

enum { MAX_ROUTE_MODULES = GCNSPV_MAX_PASSES + 1 };

/* What a route needs of a program. */
typedef struct route_stage {
    const gcnspv_program *program;
    const shader_info *shader;
    const ir_function *fn;
    const resource_plan *plan;
    const export_survey *exports;
    const wave_report *waves;
} route_stage;

typedef struct route_module {
    const route_stage *stage; /* whose resources, layout and state it has */
    bool is_auxiliary;        /* it uses none of those resources */
    shader_info shader;       /* of a compute or a vertex shader */
    ir_function *fn;
    wave_report waves;
    spirv_links links; /* all zeros on the general route */
} route_module;

typedef struct route {
    workspace *space;
    const pipeline_options *options;
    const gcnspv_host *host;
    const gcnspv_program **subject; /* is set to the program that an error's offset lies in */

    /* A merged stage stands in each of its places. Those that the draw lacks are NULL. */
    const route_stage *local, *hull, *domain, *export, *geometry;
    const route_stage *first; /* it reads the vertices */
    const route_stage *last;  /* it exports them */
    const route_stage *lone;  /* if it is emitted alone, the only one of all these that is given */
    draw_shape shape;
    uint32_t output_words; /* what the last stage gives the rasterizer, at most */

    gcnspv_route shown;
    work_plan work;
    route_module modules[MAX_ROUTE_MODULES];
    uint32_t module_count;
} route;

/* Takes a route with its first four fields set, and the stages before the rasterizer in their
 * order. Fails if they make no pipeline. With `assumes`, absent registers get usual values. */
void open_route(route *r, const route_stage *stages, uint32_t count, const route_key *key,
                bool assumes, bool may_be_lone);

/* Fills in the modules. `obstacle` is NULL, or the reason why the route can't be native. */
void choose_route(route *r, const char *obstacle);

#endif
