/* Uniformity takes a lane that is off to load what the others do, though it may get nothing. That
 * is harmless until a wave operation on the result is dropped, and such a lane uses its own. */
#ifndef GCNSPV_IR_SHARED_LOADS_H
#define GCNSPV_IR_SHARED_LOADS_H

#include "recompiler/ir/uniformity.h"

/* Has all lanes make the loads behind those uniform values, if any lane does. That takes a vote,
 * unless the caller knows that `some_lane_is_on`. It uses up the list. */
void ir_share_loads(ir_function *fn, ir_lazy_uniformity *u, word_list values, bool some_lane_is_on);

#endif
