/* Which accesses of a wave *conflict*: one writes, and they may touch the same bytes from different
 * lanes. */
#ifndef GCNSPV_IR_CONFLICTS_H
#define GCNSPV_IR_CONFLICTS_H

#include "recompiler/ir/footprint.h"

enum { IR_MAX_PLACE_TERMS = 3 };

/* Where an access goes, as far as its memory is known. */
typedef struct ir_place {
    uint64_t regions; /* accesses with none in common never meet */
    uint64_t frame;   /* equal terms name the same place only in one frame; 0 is none */
    uint32_t size;    /* in bytes, or 0 if each term is a coordinate of a texel */
    uint32_t count;
    ir_term terms[IR_MAX_PLACE_TERMS];
} ir_place;

/* Returns false for an access that takes no part. */
typedef bool (*ir_place_fn)(void *user, ir_ref access, ir_place *place);

/* A set of accesses is a word, in which several may share a bit. */
typedef struct ir_access {
    ir_ref inst;
    uint32_t block;
    uint32_t barriers; /* how many come before it in its block */
    /* Of the barriers outside loops, counted in flow order: the latest, and the latest that is on
     * every way here. */
    uint32_t latest_barrier;
    uint32_t sure_barrier;
    bool writes;
    ir_place place;
    uint64_t bit;
    uint64_t conflicts;
    uint64_t reads_from;    /* those in which it seems meant to read what the other wrote */
    struct ir_reach *reach; /* once it is needed */
    int32_t skip;           /* the constants that were then taken out of its terms */
} ir_access;

typedef struct ir_conflicts {
    LIST(ir_access) accesses; /* in flow order */
    uint32_t *barriers;       /* by block: how many it has */
} ir_conflicts;

/* Returns whether there is any. Needs flow order. The result is in the scratch arena. */
bool ir_find_conflicts(workspace *space, const ir_function *fn, const uint32_t group_size[3],
                       ir_place_fn find_place, void *user, ir_conflicts *found);

#endif
