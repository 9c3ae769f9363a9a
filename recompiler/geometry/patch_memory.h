/* Finds a place among Vulkan's inputs and outputs for each word that the stages of one patch pass
 * through LDS and their rings. */
#ifndef GCNSPV_GEOMETRY_PATCH_MEMORY_H
#define GCNSPV_GEOMETRY_PATCH_MEMORY_H

#include "recompiler/geometry/native.h"

enum { MAX_POINTS = 32, NOWHERE = IR_LINK_COUNT };

typedef struct word_place {
    uint8_t link; /* an ir_link as the control stage sees it, or NOWHERE */
    uint8_t word;
    uint8_t vertex;
} word_place;

/* One load or store. */
typedef struct patch_access {
    ir_ref ref;
    ir_ring ring;
    uint32_t words;
    bool is_store;
    uint32_t threads; /* a bit for each that may make it */
    uint32_t first_words[MAX_POINTS];
    word_place places[IR_MAX_OPERANDS][MAX_POINTS];
} patch_access;

/* The caller sets the first three fields. A thread's number is the function's lane. */
typedef struct patch_stage {
    const route_stage *stage;
    ir_function *fn; /* per-lane, or NULL where LS is part of the hull shader */
    uint32_t threads;
    LIST(patch_access) accesses;
    uint32_t *access_of; /* by value: the index there, plus 1 */
} patch_stage;

typedef struct patch_memory {
    patch_stage local, hull, domain;
    uint32_t word_counts[IR_LINK_PATCH + 1];
} patch_memory;

/* Also adds to the hull shader the barriers that its threads need. */
const char *place_patch_memory(route *r, patch_memory *memory);

#endif
