#include "recompiler/ir/phis.h"

/* A phi that is not trivial can only become so when one of two distinct operands is replaced. So
 * it watches just those two, and the function needs no use lists. */
typedef struct watch {
    ir_ref phi;
    uint32_t next;
} watch;

typedef struct remover {
    workspace *space;
    ir_function *fn;
    uint32_t *first_watch; /* by value: an index into watches plus 1, or 0 */
    LIST(watch) watches;
} remover;

/* Finds up to two distinct operands other than the phi itself, and returns how many. */
static uint32_t find_distinct(const ir_function *fn, ir_ref phi, ir_ref distinct[2])
{
    uint32_t count = 0;
    uint32_t found = 0;
    const ir_ref *operands = ir_operands(fn, ir_at(fn, phi), &count);
    for (uint32_t i = 0; i < count && found < 2; i++) {
        ir_ref operand = ir_skip_copies(fn, operands[i]);
        if (operand != phi && (!found || operand != distinct[0]))
            distinct[found++] = operand;
    }
    return found;
}

ir_ref ir_only_phi_operand(const ir_function *fn, ir_ref phi)
{
    ir_ref distinct[2] = {IR_NONE, IR_NONE};
    return find_distinct(fn, phi, distinct) == 1 ? distinct[0] : IR_NONE;
}

static void add_watch(remover *r, ir_ref phi, ir_ref operand)
{
    if (ir_at(r->fn, operand)->op != IR_OP_PHI)
        return;
    LIST_ADD(r->space, r->watches) = (watch){phi, r->first_watch[operand]};
    r->first_watch[operand] = r->watches.count;
}

static bool any_is_trivial(const ir_function *fn, const word_list *phis)
{
    for (uint32_t i = 0; i < phis->count; i++)
        if (ir_at(fn, phis->items[i])->op == IR_OP_PHI && ir_only_phi_operand(fn, phis->items[i]))
            return true;
    return false;
}

bool ir_remove_trivial_phis(workspace *space, ir_function *fn, const word_list *phis)
{
    if (!any_is_trivial(fn, phis))
        return false;
    remover r = {space, fn, NEW_ZEROED(space, uint32_t, fn->insts.count), {0}};
    word_list pending = {0};
    for (uint32_t i = 0; i < phis->count; i++) {
        LIST_ADD(space, pending) = phis->items[i];
        while (pending.count) {
            ir_ref phi = LIST_POP(pending);
            ir_ref distinct[2] = {IR_NONE, IR_NONE};
            if (ir_at(fn, phi)->op != IR_OP_PHI)
                continue;
            if (find_distinct(fn, phi, distinct) == 2) {
                add_watch(&r, phi, distinct[0]);
                add_watch(&r, phi, distinct[1]);
                continue;
            }
            ir_replace(fn, phi, distinct[0]);
            if (!r.watches.count)
                continue;
            for (uint32_t w = r.first_watch[phi]; w; w = r.watches.items[w - 1].next)
                LIST_ADD(space, pending) = r.watches.items[w - 1].phi;
        }
    }
    return true;
}
