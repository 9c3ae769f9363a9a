/* The passes, in the order in which they run. api.c calls them. */
#ifndef GCNSPV_SPECIALIZER_PASSES_H
#define GCNSPV_SPECIALIZER_PASSES_H

#include "specializer/ir.h"

/* Reads and checks a module. No later pass finds fault with its input, but for recursion. */
void sp_parse(sp_job *job, const uint32_t *words, size_t count);

/* Leaves each function that is called with one return, and decides whether it can be inlined. */
void sp_merge_returns(sp_job *job);

/* Inlines calls, and empties the functions that nothing needs any more. */
void sp_inline(sp_job *job);

/* Splits local variables, and replaces them with values. Returns whether it replaced any. */
bool sp_promote(sp_job *job);

/* Gives the specialization constants their values, and folds the globals that depend on them. */
void sp_freeze(sp_job *job, const gcnspv_constant_value *values, uint32_t count);

/* Copies the reachable code through the folder. Returns whether to do so again would fold more. */
bool sp_rebuild(sp_job *job);

typedef struct sp_liveness {
    uint32_t *ids; /* by index: 0 for a dead node */
    uint32_t bound;
    sp_nodes noted; /* the live nodes that have notes to write */
} sp_liveness;

/* Follows a rebuild. Removes dead nodes and constructs, joins blocks, and numbers what is left. */
sp_liveness sp_prune(sp_job *job);

/* The part of sp_prune that changes a function. */
void sp_tidy(sp_job *job, sp_function *function, const uint32_t *ids);

typedef SP_LIST(uint32_t) sp_words;

sp_words sp_write(sp_job *job, const sp_liveness *liveness);

#endif
