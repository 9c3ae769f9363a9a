/* Whether two lanes of a wave can touch the same bytes, by the footprints of two accesses. */
#ifndef GCNSPV_IR_MEETING_H
#define GCNSPV_IR_MEETING_H

#include "recompiler/ir/footprint.h"

/* The bytes or texels of an access: `size` of them, `skip` after an offset. */
typedef struct ir_extent {
    const ir_footprint *footprint;
    int32_t skip;
    uint32_t size;
} ir_extent;

/* The axes on which two lanes of a wave agree if one's x overlaps the other's y. That is all of
 * them if nothing overlaps. */
uint32_t ir_axes_of_meeting(ir_extent x, ir_extent y);

/* Whether they would lie apart if no index were negative. */
bool ir_are_likely_apart(ir_extent x, ir_extent y);

#endif
