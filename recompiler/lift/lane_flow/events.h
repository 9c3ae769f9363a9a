/* The wave's blocks as *events*: each move of a mask or logic on masks, and each run of other
 * instructions between those. A block's last event is its exit. */
#ifndef GCNSPV_LIFT_LANE_FLOW_EVENTS_H
#define GCNSPV_LIFT_LANE_FLOW_EVENTS_H

#include "recompiler/lift/lane_flow/lane_flow.h"
#include "recompiler/lift/mask_logic.h"

typedef enum event_kind {
    EVENT_RUN,
    EVENT_MOVE,
    EVENT_LOGIC,
    /* Exits. */
    EVENT_GO_ON,    /* a jump, or the end */
    EVENT_BRANCH,   /* on a scalar condition */
    EVENT_ELECTION, /* round an atomic that one lane may make for the others */
    EVENT_SCC_VOTE, /* the rest branch on whether any bit of the mask `x` is on */
    EVENT_VCC_VOTE,
    EVENT_EXEC_VOTE
} event_kind;

/* mask_event.traits */
enum {
    HAS_VECTOR = 1 << 0,
    HAS_SCALAR = 1 << 1,
    IS_WORK = 1 << 2, /* more than moves, so that it is lifted only once */
    READS_MEMORY = 1 << 3,
    WRITES_MEMORY = 1 << 4,
    HAS_ATOMIC = 1 << 5, /* that returns nothing */
    HAS_BARRIER = 1 << 6,
    READS_FIRST_LANE = 1 << 7,
    READS_ANY_LANE = 1 << 8,
    COUNTS_LANES = 1 << 9,
    VOTES = 1 << 10,    /* its SCC is read */
    IN_COUNT = 1 << 11, /* lifted as for a wave, since its block counts lanes or reads others */
    OPENS_COUNT = 1 << 12,
    READS_QUAD = 1 << 13,
    EXPORTS = 1 << 14,
    SETS_VALID = 1 << 15, /* exports EXEC as the pixels that are kept */
    LISTENS = 1 << 16     /* uses LDS, or loads with glc: other lanes may talk to it */
};

/* More of them, for all that may follow an event. */
enum { BRANCHES = 1 << 17, LOOPS = 1 << 18, MAY_STAY_VALID = 1 << 19 };

/* The operands that are no register. */
enum { MASK_OF_NONE = GCN_SCALAR_COUNT, MASK_OF_ALL };

typedef struct mask_event {
    register_set written;  /* registers */
    register_set changed;  /* the same, as masks */
    register_set compared; /* those masks that vector instructions wrote last */
    register_set read;     /* masks */
    register_set live;     /* masks, before it */
    uint32_t first_inst;
    uint32_t inst_count;
    uint32_t traits;
    uint8_t kind; /* event_kind */
    uint8_t dst;
    uint8_t x;
    uint8_t y;
    mask_logic logic;
    uint8_t truth;     /* of that, for known operands: bit 2 * x + y is its result */
    uint8_t way_on;    /* of a vote: the edge that the wave takes if a bit is on */
    bool is_disturbed; /* of a vote: a lane on a detour may have its bit on */
} mask_event;

typedef struct event_block {
    mask_event *first;
    mask_event *exit;
    /* Masks. A header has those of its whole loop. */
    register_set changed;
    register_set replaced; /* other than by taking lanes in or out */
    uint32_t traits;
    bool is_passed; /* a lane on a detour may go through it */
} event_block;

typedef struct shader_events {
    const ir_function *wave;
    event_block *blocks; /* with one more, which stands for the shader's end */
    uint32_t count;
    uint32_t traits;
} shader_events;

/* Returns false for a shader that has what no lane can do by itself, or that is never masked. */
bool lane_find_events(workspace *space, const shader_info *shader, const guest_code *code,
                      const lift_graph *graph, shader_events *found);

/* Of a block that branches. */
static inline bool lane_leaves_loop(const ir_function *wave, const ir_block *block)
{
    return block->loop != IR_NO_BLOCK &&
           max_u32(block->next[0], block->next[1]) > ir_block_at(wave, block->loop)->loop_end;
}

static inline register_set lane_live_at(const shader_events *events, uint32_t block)
{
    return events->blocks[block].first->live;
}

/* Steps of lane_find_events. The first returns false if lanes are counted or read for anything but
 * an aggregated atomic, as far as that is plain. */
bool lane_find_counts(const shader_events *events);
void lane_find_live_masks(const shader_events *events);

#endif
