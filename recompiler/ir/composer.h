/* Puts a function together from structured code of our own and from other functions. */
#ifndef GCNSPV_IR_COMPOSER_H
#define GCNSPV_IR_COMPOSER_H

#include "recompiler/ir/rebuild.h"

/* Like the builder, it lives in the scratch arena. Values are built at the end of the last block.
 */
typedef struct ir_composer {
    ir_builder b;
    ir_rebuild_view view; /* while a function is inlined */
} ir_composer;

/* An `if` or a loop that is open. */
typedef struct ir_scope {
    uint32_t header; /* of a loop */
    uint32_t test;
} ir_scope;

void ir_compose(ir_composer *c, workspace *space, uint32_t wave_size);

/* Gives the function in SSA form and flow order, for a rebuild to make compact. */
ir_function *ir_finish_composing(ir_composer *c);

/* A b32 variable. */
uint32_t ir_new_variable(ir_composer *c, ir_ref value);
ir_ref ir_get(ir_composer *c, uint32_t variable);
void ir_set(ir_composer *c, uint32_t variable, ir_ref value);

/* Unless the function is per-lane, a condition must be the same in all lanes. */
ir_scope ir_begin_if(ir_composer *c, ir_ref condition);
void ir_end_if(ir_composer *c, ir_scope scope);

/* The test goes between the first two calls, and the body between the last two. */
ir_scope ir_begin_loop(ir_composer *c);
void ir_loop_while(ir_composer *c, ir_scope *scope, ir_ref condition);
void ir_end_loop(ir_composer *c, ir_scope scope);

/* A loop whose `index` goes from `first` up to `end`. */
typedef struct ir_counted_loop {
    ir_scope scope;
    uint32_t counter;
    ir_ref index;
} ir_counted_loop;

ir_counted_loop ir_begin_for(ir_composer *c, ir_ref first, ir_ref end);
void ir_end_for(ir_composer *c, ir_counted_loop loop);

/* Copies what is live of a function in flow order, and goes on where that returns. `lower` is
 * called as by a rebuild, but may itself compose anything. */
void ir_inline(ir_composer *c, const ir_function *fn, ir_lower_fn lower, void *user);

#endif
