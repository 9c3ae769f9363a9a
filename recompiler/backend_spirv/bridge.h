/* The stages that go between a vertex and a pixel shader, to make rectangles and quads out of
 * vertices, and to hand out barycentrics and each vertex's values on a host that has no fragment
 * barycentrics. They are a geometry shader or, on a host that has none, two tessellation shaders.
 *
 * Winding is kept, and a FLAT input has the first vertex's value. A quad is the triangles 0 1 2 and
 * 0 2 3, each with its own barycentrics and vertices. A rectangle has those of its three given
 * corners all over, so a barycentric leaves 0..1 in the other half. The last vertex of a point or a
 * line stands in for those that it lacks.
 *
 * A tessellator orders each triangle's vertices as it likes, and shares them. So without geometry
 * shaders there are no points, strips or fans, no PER_VERTEX inputs, and in quads no BARYCENTRIC,
 * VERTEX_1 or VERTEX_2. */
#ifndef GCNSPV_BACKEND_SPIRV_BRIDGE_H
#define GCNSPV_BACKEND_SPIRV_BRIDGE_H

#include "recompiler/support/workspace.h"

typedef enum bridge_primitive {
    BRIDGE_POINTS,
    BRIDGE_LINES,
    BRIDGE_TRIANGLES,
    BRIDGE_RECTANGLES, /* three corners each, in any order */
    BRIDGE_QUADS
} bridge_primitive;

typedef struct bridge_plan {
    const gcnspv_host *host;
    bridge_primitive primitive;
    /* The VkPrimitiveTopology of points, lines or triangles: list, strip or fan. */
    uint32_t topology;
    /* The vertex shader's outputs, of floats. A LAYER or VIEWPORT holds an integer's bits, and goes
     * to that built-in from the first vertex. */
    const gcnspv_varying *inputs;
    uint32_t input_count;
    /* The pixel shader's inputs. A PARAMETER comes from the first input of that kind and index,
     * which has as many components or more. A BARYCENTRIC is (i, j): the weights of vertices 1, 2.
     */
    const gcnspv_varying *outputs;
    uint32_t output_count;
    /* The vertex shader's built-ins are variables of their own, in no block. */
    uint32_t clip_distance_count;
    uint32_t cull_distance_count;
    /* It is not passed on, since that needs shaderTessellationAndGeometryPointSize: a point that
     * goes through a bridge is one pixel wide. */
    bool has_point_size;
} bridge_plan;

typedef struct bridge_stage {
    uint32_t vulkan_stage;
    const uint32_t *words; /* in the lasting arena */
    size_t word_count;
    uint64_t required_features;
} bridge_stage;

typedef struct bridge {
    bridge_stage stages[2];
    uint32_t stage_count;
    uint32_t topology; /* to draw with */
    uint32_t patch_control_points;
} bridge;

/* Fails with GCNSPV_ERROR_MISSING_FEATURE if the host has no stage that can do it. */
void bridge_emit(workspace *space, const bridge_plan *plan, bridge *out);

#endif
