#include "recompiler/ir/passes/passes.h"
#include "recompiler/ir/rebuild.h"

/* Compiled code needs two or three. The limit keeps a contrived chain of branches, each of which
 * dies only with the one before, from costing a rebuild for each. */
enum { MAX_REBUILDS = 16 };

static ir_function *simplify(workspace *space, const ir_function *fn, uint32_t rebuilds)
{
    const arena_level level = space->scratch.level;
    ir_function *result = NULL;
    bool unfinished = true;
    for (uint32_t count = 0; unfinished && count < rebuilds; count++, fn = result) {
        result = ir_rebuild(space, fn, NULL, NULL, &unfinished);
        arena_rewind(&space->scratch, &level);
        ir_function_recycle(space, fn);
    }
    if (unfinished)
        ir_forward_copies(result);
    return result;
}

ir_function *ir_simplify(workspace *space, ir_function *fn)
{
    return simplify(space, fn, MAX_REBUILDS);
}

ir_function *ir_simplify_once(workspace *space, ir_function *fn)
{
    return simplify(space, fn, 1);
}
