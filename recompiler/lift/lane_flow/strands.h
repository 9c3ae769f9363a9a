/* A *strand* is the lanes that have come one way to a place in the wave's code. Several go through
 * the same moves and mask logic apart, so that each knows its bits. They join for any other work.
 */
#ifndef GCNSPV_LIFT_LANE_FLOW_STRANDS_H
#define GCNSPV_LIFT_LANE_FLOW_STRANDS_H

#include "recompiler/lift/lane_flow/bits.h"

enum { STRAND_IN_BLOCK = 2 };

/* Of the latest of each kind, by the layout's clock. */
typedef struct access_times {
    uint32_t read;
    uint32_t write;
} access_times;

typedef struct strand {
    struct strand *next;
    register_set untold; /* the registers that the lifter has wrong. GCN_NULL stands for SCC */
    register_set kept;   /* the masks among those whose bit it has right */
    uint32_t block;
    uint32_t edge;   /* out of that block, or STRAND_IN_BLOCK */
    uint32_t target; /* the wave's block that it goes to, once its loop is laid out */
    uint32_t fork;   /* the last edge that all its lanes took: see lane_fork. 0 is none */
    access_times past;
    /* The wave's block in which it left another strand to go on after those, counted from 1. */
    uint32_t relieved_at;
    bdd spared;         /* the pixels that are not known to be idle */
    bool has_discarded; /* some of the others are no helpers */
    uint8_t discard;    /* of a strand of idle pixels: as in a lift_step */
    bool is_chosen;     /* from its list, for the moment */
    lane_bits bits;
} strand;

typedef struct lane_block {
    lift_block plan;
    uint32_t next[2];
    uint32_t origin;
    uint32_t loop; /* the wave's, in which it was begun */
    uint32_t last_step;
    uint32_t fork;     /* of the strand that branches at its end */
    uint32_t joins_at; /* the block that a strand on an edge out of it has gone to */
} lane_block;

typedef struct lane_layout {
    workspace *space;
    uint32_t wave_size;
    bit_namer namer;
    LIST(lane_block) blocks;
    LIST(lift_step) steps; /* the first is none */
    strand *spare;
    uint32_t clock;
    bool has_mixed_idle; /* strands with different idle pixels were joined, which spoils all */
    const ir_block *at;  /* the wave's block that is being laid out */
} lane_layout;

/* In a new block, which is the entry. */
strand *lane_first_strand(lane_layout *l, const mask_event *first);
strand *lane_copy_strand(lane_layout *l, const strand *s, register_set live);
void lane_drop_strands(lane_layout *l, strand *list);

/* The two strands leave the block that the first is in, by its edges 0 and 1. */
void lane_fork(const lane_layout *l, strand *taken, strand *other);

/* The block whose two edges led to the strands, or IR_NO_BLOCK if none is near. */
uint32_t lane_where_they_forked(const lane_layout *l, const strand *x, const strand *y);

/* Makes one strand of a list, in a new block. */
strand *lane_join_strands(lane_layout *l, strand *list, register_set live);

/* Goes on in a new block. */
void lane_begin_block(lane_layout *l, strand *s);

/* Brings the lifter up to date, in a step with no instructions yet. */
lift_step *lane_add_step(lane_layout *l, strand *s, register_set live);

/* Likewise, if there is any news. */
void lane_tell_lifter(lane_layout *l, strand *s, register_set live);

/* Has the event lifted, with no question about other lanes. */
void lane_lift_event(lane_layout *l, strand *s, const mask_event *event);

/* Reads may have no order, so that neither strand has all of them. */
static inline void lane_add_past(lane_layout *l, strand *s, const strand *other)
{
    s->past.read = other->past.read == s->past.read ? s->past.read : ++l->clock;
    s->past.write = max_u32(s->past.write, other->past.write);
}

/* The lifter will not see these registers being written. */
static inline void lane_hide_writes(const lane_layout *l, strand *s, register_set written)
{
    s->untold = registers_or(s->untold, written);
    s->kept = registers_without(s->kept, registers_as_masks(written, l->wave_size));
}

#endif
