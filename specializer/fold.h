/* Constant folding and the algebraic rules.
 *
 * A rule gets a pending node whose operands are final. It returns that node, a value that exists,
 * or a new pending node that is simpler. It keeps the type, and changes no node. */
#ifndef GCNSPV_SPECIALIZER_FOLD_H
#define GCNSPV_SPECIALIZER_FOLD_H

#include "specializer/constants.h"

/* Applies the rules until none fits. */
sp_node *sp_fold(sp_job *job, sp_node *node);

/* For the rules up to SP_RULE_REDUCE, with constant operands. NULL where the result is undefined,
 * or where drivers may differ. */
sp_node *sp_evaluate(sp_job *job, const sp_node *node);

/* One lane of a float operation, a float test, or a conversion from or to floats. */
bool sp_evaluate_float(const sp_node *node, const uint64_t operands[4], uint64_t *result);
/* False unless the format has exactly that value, as a zero or a normal number. */
bool sp_encode_float(double value, uint32_t width, uint64_t *bits);

sp_node *sp_fold_composite(sp_job *job, sp_node *node);

/* A pending node that takes the place of another. Its operands are left unset. */
sp_node *sp_rewrite(sp_job *job, const sp_node *old, uint32_t op, sp_rule rule, uint32_t count);
/* The caller fills in the lanes. */
uint32_t *sp_rewrite_as_shuffle(sp_job *job, sp_ref *node, sp_node *a, sp_node *b);

#endif
