/* Builds a function around a stage's code, which gives that its system registers and its rings. */
#ifndef GCNSPV_GEOMETRY_LAUNCH_H
#define GCNSPV_GEOMETRY_LAUNCH_H

#include "recompiler/geometry/arithmetic.h"
#include "recompiler/geometry/route.h"
#include "recompiler/ir/composer.h"
#include "recompiler/lift/rings.h"
#include "recompiler/support/bits.h"

typedef struct launch launch;

/* Is given each access to a ring, and each EMIT and EXPORT. Returns the value that replaces it. */
typedef ir_ref (*launch_hook)(launch *l, ir_inst *inst);

/* It points into itself, so don't move it. An input that is left as none stays in the code. */
struct launch {
    route *route;
    ir_composer c;
    ir_builder *b;

    ir_ref launched;
    ir_ref lane;
    ir_ref wave;
    ir_ref inputs[IR_STAGE_ATTRIBUTE];
    ir_ref system[IR_SYSTEM_RING_OFFSET];
    /* If not 0, a merged stage has just so many threads, and a mask of those means `launched`. */
    uint32_t merged_threads;
    bool drops_barriers;
    launch_hook hook; /* or NULL */
    launch_hook attribute_hook;
    void *user;
};

/* `model` is the function that will be inlined, or NULL for per-lane code of our own. */
void begin_launch(launch *l, route *r, const route_stage *stage, const ir_function *model);
void run_stage(launch *l, const ir_function *fn);

/* Gives the function, simplified, and frees the scratch arena. */
ir_function *end_launch(launch *l);

/* Adds a module of the stage. The function that is chosen for it is per-lane until said otherwise.
 */
route_module *add_module(route *r, const route_stage *stage, gcnspv_stage runs_as, ir_function *fn);

/* Says that it holds none of its stage's code. */
void mark_auxiliary(route_module *module);

/* Returns NULL if the lanes of `fn`, which has the wave's control flow, depend on one another.
 * Either way `fn` is recycled. */
ir_function *make_per_lane(route *r, const route_stage *stage, ir_function *fn);

/* Gives the module, whose function has the wave's control flow, the cheapest form that it allows.
 */
void choose_module_form(route *r, route_module *module);

/* A per-lane function for a primitive shader with no GS, if it leaves its primitives as they are
 * and so can run as a plain vertex stage. Otherwise NULL. */
ir_function *without_primitives(route *r, const route_stage *stage);

/* Whether it writes a buffer or an image of the guest's. */
bool writes_guest_memory(const route_stage *stage);

/* A bit for each STAGE_INPUT that is live. The top one stands for all attributes. */
uint64_t live_inputs(workspace *space, const ir_function *fn);

static inline uint64_t input_bit(uint32_t input)
{
    return (uint64_t)1 << min_u32(input, 63);
}

static inline ir_ref read_stage_input(ir_builder *b, uint32_t input)
{
    return ir_with_imm(b, IR_OP_STAGE_INPUT, IR_B32, IR_NONE, input);
}

/* The LDS_ADDRESS of an access that a hook is given. Building may move it. */
static inline ir_inst address_of(const launch *l, const ir_inst *access)
{
    return *ir_at(l->b->fn, access->arg[1]);
}

#endif
