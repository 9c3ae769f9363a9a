/* What the branches on the way to a place say of values. */
#ifndef GCNSPV_IR_CONDITIONS_H
#define GCNSPV_IR_CONDITIONS_H

#include "recompiler/ir/ir.h"

enum { IR_MAX_CONDITIONS = 32 };

/* A compare of a value with a constant, and its result. */
typedef struct ir_condition {
    ir_ref value;
    uint32_t constant;
    uint8_t op;
    bool value_is_first;
    bool holds;
} ir_condition;

/* The nearest ones. They are about what a value holds in a loop's latest round. */
typedef struct ir_conditions {
    const ir_function *fn;
    uint32_t count;
    ir_condition items[IR_MAX_CONDITIONS];
} ir_conditions;

/* For the lanes in the block that have `guard` on. Needs flow order. */
void ir_find_conditions(const ir_function *fn, uint32_t block, ir_ref guard, ir_conditions *found);

/* No such lane has the value above this, unsigned. */
uint32_t ir_bound_under(const ir_conditions *conditions, ir_ref value);

/* The mask that the one way into a block has shown not to be empty, or IR_NONE. */
ir_ref ir_mask_that_led_to(const ir_function *fn, uint32_t index);

/* `filled` is such a mask, or IR_NONE. Every wave has a live pixel. */
bool ir_has_a_lane(const ir_function *fn, ir_ref mask, ir_ref filled);

/* Likewise, by the ways into the block and its nearest dominators. */
bool ir_has_a_lane_in(const ir_function *fn, ir_ref mask, uint32_t block);

/* Whether it is a loop's phi that each round adds a constant to. If so, sets `step`. */
bool ir_match_counter(const ir_function *fn, ir_ref value, uint32_t *step);

#endif
