/* Finds the direction from which a guest worked out a cube map's face and coordinates, since the
 * host takes a direction and works them out itself. */
#ifndef GCNSPV_LOWERING_IMAGES_CUBE_DIRECTION_H
#define GCNSPV_LOWERING_IMAGES_CUBE_DIRECTION_H

#include "recompiler/ir/builder.h"

typedef struct cube_address {
    ir_ref direction[3];
    ir_ref slice; /* a float */
} cube_address;

/* `at` is the address's two coordinates, then its face plus 8 times its slice. */
bool find_cube_direction(const ir_builder *b, const ir_ref at[3], cube_address *found);

#endif
