/* The tessellator as arithmetic: any vertex of any primitive of a patch, from its factors alone. */
#ifndef GCNSPV_GEOMETRY_TESSELLATOR_H
#define GCNSPV_GEOMETRY_TESSELLATOR_H

#include "recompiler/geometry/shape.h"
#include "recompiler/ir/builder.h"

enum { MAX_FACTORS = 6 };

/* `factors` are floats, in the order of their ring. A culled patch has no primitives. */
ir_ref tessellator_count(ir_builder *b, const tessellator_shape *shape, const ir_ref *factors);

/* Gives u and v, as floats. */
void tessellator_locate(ir_builder *b, const tessellator_shape *shape, const ir_ref *factors,
                        ir_ref primitive, ir_ref corner, ir_ref coordinates[2]);

/* The most primitives that a patch can have. */
uint32_t tessellator_most(const tessellator_shape *shape);

#endif
