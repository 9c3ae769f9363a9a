/* A guest skips code when none of its wave's lanes is on. A *skip* is *private* if a lane that is
 * off may take it by itself, since nothing in it has an effect for that lane or looks at it. */
#ifndef GCNSPV_IR_SKIPS_H
#define GCNSPV_IR_SKIPS_H

#include "recompiler/ir/uniformity.h"

typedef struct ir_skip {
    ir_ref own_mask; /* if the block ends in a private skip, the mask that it votes on */
    ir_ref is_on;    /* the mask of the innermost one that holds the block */
} ir_skip;

/* By block, for a function with the wave's control flow, whose memory is lowered. It only looks at
 * short regions without loops, where the vote is a good part of the cost. */
const ir_skip *ir_find_private_skips(workspace *space, const ir_uniformity *u, const bool *live);

#endif
