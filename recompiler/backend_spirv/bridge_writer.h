/* What the files of the generated stages share. Their code is one block, of floats and vectors. */
#ifndef GCNSPV_BACKEND_SPIRV_BRIDGE_WRITER_H
#define GCNSPV_BACKEND_SPIRV_BRIDGE_WRITER_H

#include "recompiler/backend_spirv/bridge.h"
#include "recompiler/backend_spirv/emitter.h"
#include "recompiler/support/pair_map.h"

enum { BRIDGE_MAX_VERTICES = 4 };

typedef struct bridge_writer {
    spirv_emitter e; /* for its sections and types */
    const bridge_plan *plan;
    word_list capabilities;
    const char *extension;
    uint64_t features;
    pair_map floats; /* the ids of constants, by their bits */
} bridge_writer;

/* A scalar or a vector of floats, or as many booleans. */
typedef struct bridge_value {
    uint32_t id;
    uint32_t components;
} bridge_value;

/* An input or output variable. */
typedef struct bridge_port {
    uint32_t variable;
    SpvStorageClass storage;
    gcnspv_scalar_type type;
    uint32_t components;
    uint32_t elements; /* of a built-in that is an array, or 0 */
    uint32_t vertices; /* 0 if it holds one vertex's value alone */
} bridge_port;

/* ---- bridge_writer.c ---- */

void bridge_begin(bridge_writer *w, workspace *space, const bridge_plan *plan);
void bridge_finish(bridge_writer *w, SpvExecutionModel model, bridge_stage *out);

/* Fails when the host lacks the feature. */
void bridge_require(bridge_writer *w, SpvCapability capability, uint64_t feature);

/* Sets port->variable. The decoration is Location or BuiltIn. */
void bridge_declare(bridge_writer *w, bridge_port *port, SpvDecoration decoration, uint32_t value);

/* `vertex` is an id. It and `element` count only where the port has such a dimension. */
bridge_value bridge_load(bridge_writer *w, const bridge_port *port, uint32_t vertex,
                         uint32_t element);
void bridge_store(bridge_writer *w, const bridge_port *port, uint32_t vertex, uint32_t element,
                  bridge_value value);

bridge_value bridge_constant(bridge_writer *w, float value);
bridge_value bridge_pair(bridge_writer *w, float first, float second);
bridge_value bridge_component(bridge_writer *w, bridge_value vector, uint32_t index);
bridge_value bridge_leading(bridge_writer *w, bridge_value vector, uint32_t components);

/* A scalar `b` or `condition` goes with every component. */
bridge_value bridge_compute(bridge_writer *w, SpvOp opcode, bridge_value a, bridge_value b);
bridge_value bridge_test(bridge_writer *w, SpvOp opcode, bridge_value a, bridge_value b);
bridge_value bridge_select(bridge_writer *w, bridge_value condition, bridge_value if_true,
                           bridge_value if_false);

/* ---- bridge_rectangle.c ---- */

typedef struct bridge_rectangle {
    bridge_value has_right_angle[3]; /* true at one vertex */
    bridge_value has_one_w;
    bridge_value weights[3]; /* under perspective, of the right angle and the two after it */
} bridge_rectangle;

void bridge_measure_rectangle(bridge_writer *w, const bridge_value positions[3],
                              bridge_rectangle *out);

/* Turns three vertices' values into those of the four corners, in order round the rectangle from
 * vertex 0, and with the winding of the three. */
void bridge_complete_rectangle(bridge_writer *w, const bridge_rectangle *rectangle, bool is_linear,
                               bridge_value *values);

#endif
