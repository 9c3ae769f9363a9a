/* A pixel's reads of its quad, made of derivatives, which every host has. */
#ifndef GCNSPV_IR_NEIGHBOURS_H
#define GCNSPV_IR_NEIGHBOURS_H

#include "recompiler/ir/builder.h"

/* The pixel's place in its quad: x, and above it y. */
ir_ref ir_quad_lane(ir_builder *b);

/* A word or a boolean as the pixel beside this one has it, along axis 0 or 1. */
ir_ref ir_neighbours_value(ir_builder *b, ir_ref value, uint32_t axis);

#endif
