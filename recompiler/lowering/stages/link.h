/* Joins a vertex shader to a pixel shader. The pixel shader is lowered first, and the vertex shader
 * then makes only what that reads. */
#ifndef GCNSPV_LOWERING_STAGES_LINK_H
#define GCNSPV_LOWERING_STAGES_LINK_H

#include "recompiler/backend_spirv/bridge.h"
#include "recompiler/backend_spirv/spirv.h"
#include "recompiler/draw_state/draw_state.h"

typedef struct draw_link {
    bool has_vertex_shader;
    bool has_layer;
    bool needs_bridge;
    bridge_primitive primitive;
    uint32_t topology;
    const spirv_interface *pixels; /* once they are lowered; NULL if there is no pixel shader */
} draw_link;

typedef struct draw_target {
    const draw_program *program;
    const draw_key *key;
    const draw_link *link;
} draw_target;

/* `vertices` is NULL for a pixel shader on its own. */
void link_begin(workspace *space, const gcnspv_host *host, const vertex_key *vertices,
                draw_link *link);

/* Drops the inputs that a lowered function doesn't read, and narrows the others. Each read
 * counts as live unless `may_be_dead`. */
void link_trim_inputs(workspace *space, ir_function *fn, bool may_be_dead, spirv_interface *stage);

/* Gives the pixel shader's inputs their locations. Returns false if a vertex shader that is emitted
 * on its own would not fill them all. */
bool link_place_inputs(workspace *space, draw_link *link, spirv_interface *pixels);

/* Adds the parameters to the vertex shader's outputs. */
void link_add_parameters(workspace *space, const draw_target *draw, spirv_interface *vertices);

/* With no bridge, it has no stages and only gives the topology. */
void link_emit_bridge(workspace *space, const gcnspv_host *host, const draw_link *link,
                      const spirv_interface *vertices, bridge *out);

#endif
