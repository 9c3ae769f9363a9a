/* What a draw's registers say about its patches and primitives, checked and decoded. */
#ifndef GCNSPV_GEOMETRY_SHAPE_H
#define GCNSPV_GEOMETRY_SHAPE_H

#include "recompiler/backend_spirv/spirv.h"
#include "recompiler/draw_state/draw_state.h"

enum { MAX_CORNERS = 6, MAX_LEVEL = 64 };

/* VGT_PRIMITIVE_TYPE */
enum {
    PRIMITIVE_LINES = 2,
    PRIMITIVE_FAN = 5,
    PRIMITIVE_TRIANGLE_STRIP = 6,
    PRIMITIVE_PATCHES = 9,
    PRIMITIVE_STRIP_WITH_ADJACENCY = 13, /* of triangles */
    PRIMITIVE_RECTANGLES = 17
};

typedef struct tessellator_shape {
    uint32_t domain, spacing, makes; /* as in spirv_links */
    float max_level;
    uint32_t outer_count;
    uint32_t inner_count;
    uint32_t first_factor; /* a group's, in bytes */
} tessellator_shape;

typedef struct draw_shape {
    uint32_t parts; /* of all its stages */
    uint32_t step_rates[2];

    uint32_t input_type;
    uint32_t input_topology;
    uint32_t input_corners; /* or control points */
    uint32_t input_step;    /* from one primitive's first vertex to the next one's */

    uint32_t output_points; /* of a patch */
    uint32_t most_patches;  /* in a group */
    uint32_t off_chip_size; /* in bytes */
    tessellator_shape tessellator;

    uint32_t corners; /* of the primitives that the tessellator, or else the input, gives */
    uint32_t invocations;
    uint32_t most_vertices; /* from one invocation */
    uint32_t export_item;   /* these three count words */
    uint32_t vertex_item;
    uint32_t geometry_item;
    bool is_on_chip;
    /* The limits of a group of ES and GS threads. */
    uint32_t group_vertices, group_primitives, group_invocations, group_outputs;

    uint32_t output_type; /* a VGT_PRIMITIVE_TYPE */
    uint32_t output_corners;
} draw_shape;

/* Fills in the registers that a stage which is emitted alone can't do without. */
void assume_shape(uint32_t parts, route_key *key);

/* Fails on what no hardware could draw, or we can't. */
void read_shape(workspace *space, gcnspv_isa isa, uint32_t parts, const route_key *key,
                draw_shape *shape);

static inline bool is_tessellated(const draw_shape *shape)
{
    return shape->parts & (PART_LOCAL | PART_HULL | PART_DOMAIN);
}

#endif
