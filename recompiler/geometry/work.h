/* The work buffer of the general route: a header, and then regions whose places the header gives.
 *
 * The CPU knows only bounds, and sizes the regions by them. The first pass reads the draw's command
 * and works out the real counts, so that direct and indirect draws take the same path. */
#ifndef GCNSPV_GEOMETRY_WORK_H
#define GCNSPV_GEOMETRY_WORK_H

#include <gcnspv/geometry.h>
#include <stdbool.h>

/* What a pass has a workgroup for. A batch is BATCH_THREADS of something, with a thread for each.
 */
typedef enum work_dispatch {
    DISPATCH_PATCH_GROUPS,
    DISPATCH_PATCH_BATCHES,
    DISPATCH_GROUPS,
    DISPATCH_GROUP_BATCHES,
    DISPATCH_ONCE
} work_dispatch;

/* Every host allows a workgroup of SUM_THREADS, and rows of so many workgroups. */
enum { BATCH_THREADS = 64, SUM_THREADS = 128, DISPATCH_ROW = 32768, MOST_PRIMITIVES = 1 << 30 };

typedef enum work_word {
    WORK_COMMAND, /* a VkDrawIndirectCommand, or with indices a VkDrawIndexedIndirectCommand */
    WORK_INDEX_SIZE = 5,
    WORK_RESTARTS,
    WORK_DRAW_INDEX,
    WORK_MOST_VERTICES,
    WORK_MOST_INSTANCES,
    WORK_INDEX_COUNT,
    WORK_MOST_TESSELLATED,
    WORK_STATUS,

    /* Where the regions start, in bytes. */
    WORK_INDICES,
    WORK_STRIPS, /* under restart, for each primitive: its strip's start, and its number there */
    WORK_PATCH_SLABS, /* the rings of each group of patches */
    WORK_PATCH_SUMS,  /* how many primitives the patches before each one make, and the total */
    WORK_GROUP_SLABS, /* the rings and outputs of each group of ES and GS threads */
    WORK_OUTPUT_SUMS, /* likewise, for each GS thread, or each group of a primitive shader */

    /* The passes write the rest. */
    WORK_VERTICES = GCNSPV_WORK_HEADER_WORDS,
    WORK_FIRST_INDEX,
    WORK_BASE_VERTEX,
    WORK_BASE_INSTANCE,
    WORK_PER_INSTANCE, /* input primitives or patches */
    WORK_INPUTS,       /* of all instances */
    WORK_GROUPS,
    WORK_DRAW,
    WORK_DISPATCHES = WORK_DRAW + 4,
    WORK_WORDS = WORK_DISPATCHES + 3 * DISPATCH_ONCE
} work_word;

/* What a result keeps, to size the buffer for each draw. */
typedef struct work_plan {
    uint32_t input_corners;
    uint32_t input_step;

    uint32_t group_patches; /* 0 without tessellation */
    uint32_t patch_slab;    /* in bytes */
    uint32_t most_tessellated;

    uint32_t group_primitives; /* 0 if the draw's own vertex stage runs the domain shader */
    uint32_t group_splits;     /* the groups that share a primitive, each for one invocation */
    uint32_t group_slab;
    uint32_t group_items; /* in WORK_OUTPUT_SUMS */

    uint32_t pass_count;
    work_dispatch dispatches[GCNSPV_MAX_PASSES];
} work_plan;

/* For one that was stored. */
bool work_plan_is_sound(const work_plan *plan);

/* Both structs have all of this version's fields. */
gcnspv_status plan_work(const work_plan *plan, const gcnspv_draw_info *draw, gcnspv_work *work);

#endif
