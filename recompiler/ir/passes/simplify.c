#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/rebuild.h"

/* Compiled code needs two or three. The limit keeps a contrived chain of branches, each of which
 * dies only with the one before, from costing a rebuild for each. */
enum { MAX_REBUILDS = 16 };

ir_function *ir_simplify(workspace *space, const ir_function *fn)
{
    bool unfinished = false;
    ir_function *result = ir_rebuild(space, fn, NULL, NULL, &unfinished);
    for (uint32_t count = 1; unfinished && count < MAX_REBUILDS; count++)
        result = ir_rebuild(space, result, NULL, NULL, &unfinished);
    if (unfinished)
        ir_forward_copies(result);
    return result;
}

ir_function *ir_simplify_once(workspace *space, const ir_function *fn)
{
    bool unfinished = false;
    ir_function *result = ir_rebuild(space, fn, NULL, NULL, &unfinished);
    if (unfinished)
        ir_forward_copies(result);
    return result;
}
