/* Guest code to IR in SSA form: one block for each guest block in each call of it. */
#ifndef GCNSPV_LIFT_LIFT_H
#define GCNSPV_LIFT_LIFT_H

#include "recompiler/code.h"
#include "recompiler/lift/definitions.h"
#include "recompiler/lift/fetch.h"
#include "recompiler/shader.h"

/* A call in progress. Calls are inlined, so the same code under another frame is other blocks.
 * Frames are counted from 1, and 0 is the shader's own. */
typedef struct lift_frame {
    uint32_t caller;
    uint32_t return_offset;
} lift_frame;

/* An s_setpc_b64 or s_swappc_b64 in one frame, with the targets that are known so far. */
typedef struct lift_jump {
    uint32_t offset;
    uint32_t frame;
    word_list targets;
    bool loads_attributes; /* it calls a fetch shader that we don't have */
} lift_jump;

/* What only the lifted shader can tell. Lifting leaves a QUESTION wherever it relies on this, and
 * is run again if an answer adds to it. It lives in the lasting arena. */
typedef struct lift_knowledge {
    const gcnspv_lift_info *info;
    fetch_shader *fetch;
    LIST(lift_frame) frames;
    LIST(lift_jump) jumps;
    lift_set hidden_loop_writes; /* what some loop writes, though no operand says so */
    uint32_t indexed_vgpr_end;   /* v_movrel reaches no VGPR from this one up */
    uint32_t mode_change;        /* an instruction that changes the denormal mode, or no offset */
    uint32_t ordered_count;      /* a ds_ordered_count, or no offset */
    bool has_predicates;         /* some lane may be off at some time, and leave a select behind */
    bool tries_lane_flow;        /* in the next lift */
    bool has_decided_branch;     /* some condition is a constant */
    bool has_uneven_barriers;    /* see even_barriers.c */
    bool has_absent_lanes;       /* a vertex or pixel shader can tell that its wave is not full */
    bool makes_primitives;       /* a primitive shader is more than a vertex shader */
} lift_knowledge;

/* A QUESTION's flags. Its imm is a lift_jump's index, or the number of the indexed VGPR. A call
 * asks about the high word of its target just before the low one. */
enum { LIFT_ASKS_JUMP_TARGET, LIFT_ASKS_VGPR_INDEX, LIFT_ASKS_HIGH_WORD, LIFT_ASKS_PRIMITIVE };

typedef struct lift_block lift_block;
typedef struct lift_step lift_step;

/* A function whose blocks are in flow order and empty, but for the dispatchers of irreducible
 * loops. Both parts are in the lasting arena. */
typedef struct lift_graph {
    ir_function *fn;
    const lift_block *blocks;
    const lift_step *steps;   /* NULL unless the flow is one lane's: see lane_flow/lane_flow.h */
    bool has_only_live_lanes; /* such a lane is one that was launched, and no helper */
} lift_graph;

lift_graph lift_find_graph(workspace *space, const shader_info *shader, const guest_code *code,
                           lift_knowledge *known);

/* Fills the graph's function. Returns false if that added to `known`, so that it is of no use. */
bool lift_shader(workspace *space, const shader_info *shader, const guest_code *code,
                 lift_knowledge *known, const lift_graph *graph);

/* Answers the QUESTIONs of a simplified function and removes them. Returns false if that added
 * to `known`, so that the function is incomplete. */
bool lift_answer_questions(workspace *space, const shader_info *shader, guest_code *code,
                           ir_function *fn, lift_knowledge *known);

#endif
